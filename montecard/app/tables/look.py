"""The description of how the app shows one game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from montecard.analyses.results.shared import GameNaming
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import Line, Score, Tally
from montecard.reports.phrases.names import capital, display_name
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules


def final_scores(moment: Moment) -> Tally | None:
    """The scores of a game that cannot say how they came about, once it is over."""
    scores = [Score([seat], total) for seat, total in enumerate(moment.scores)]
    return Tally(tr("Scores"), scores, tr("The lowest score wins.") * moment.game.lowest_wins) if scores else None


@dataclass(frozen=True, kw_only=True)
class Look:
    """How the app shows a game. All text is in the present language.

    table(moment)            what `templates/tables/TEMPLATE` draws
    label(view, move)        a move, as its button says it
    scores(moment)           the scores so far, with their parts
    last_round(moment)       how the last finished round was scored, if there is one
    trick_end, round_start   the names of the events at which the table pauses
    how_to_play              the rules in a few sentences, untranslated
    lines(rules)             the lines of a position, to be set by clicking
    rule, position, tuning   what the forms begin with: `tuning` is an option, the ends of its range, and a length
    decisions                about how many a game takes, for estimates of time
    """

    template: str
    table: Callable[[Moment], dict[str, object]]
    label: Callable[[Any, int], str]
    scores: Callable[[Moment], Tally | None] = final_scores
    last_round: Callable[[Moment], Tally | None] = lambda moment: None
    trick_end: str = ""
    round_start: str = ""
    how_to_play: Sequence[str] = ()
    lines: Callable[[Rules], Sequence[Line]] = lambda rules: ()
    rule: str = ""
    position: str = ""
    tuning: tuple[str, int, int, int] | None = None
    decisions: int = 100


def label_in(game: Game) -> Callable[[Any, int], str]:
    """Labels a game's moves by their display names."""
    return lambda view, move: capital(display_name(cast(GameNaming, game.naming), "move", game.name_move(view, move)))


def from_left(view: Any) -> list[int]:
    """The seats clockwise, with the player's own last."""
    return [(view.seat + step) % view.players for step in range(1, view.players + 1)]
