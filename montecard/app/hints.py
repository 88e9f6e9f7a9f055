"""A hint in play: `advise` on the very view that the player has."""

from collections.abc import Iterator, Mapping
from typing import Any

from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.ask import USUAL_TABLE
from montecard.analyses.advice.positions import advise_on_decision
from montecard.analyses.advice.review import weighed_decisions
from montecard.analyses.experiment.setup import set_up
from montecard.app.sessions import Seated, Session, in_background
from montecard.app.waiting import JobMonitor
from montecard.sim.model.position import Position
from montecard.sim.parallel.runner import Runner


def adviser(session: Session) -> str:
    """How the player is taken to play on."""
    return USUAL_TABLE[0] if session.setup.game.extras.master else session.saved.opponents


def _past(position: Position, moves: list[int], seat: int) -> Iterator[tuple[Any, int]]:
    for move in moves:
        if position.mover == seat:
            yield position.view(), move
        position.play(move)


def start_hint(session: Session, view: Any) -> JobMonitor:
    """Starts a hint, whose result has `options`. With no worlds that fit the play, it is a bare move."""
    game, saved = session.setup.game, session.saved
    setup = set_up(game, [adviser(session), saved.opponents], saved.players, saved.rules, session.advice_seed)

    def hint(runner: Runner) -> Mapping[str, object]:
        if game.sample is not None:
            choices = [*(() if game.take_back else _past(session.dealt(), saved.moves, session.seat)), (view, 0)]
            if len(decisions := weighed_decisions(runner, setup, choices)) == len(choices):
                return dict(advise_on_decision(runner, setup, view, decisions[-1], read_aim(game, None)))
        move = Seated(session.setup.match.programs[0], setup.seed, session.seat).choose(view)
        return {"options": [{"name": game.name_move(view, move), "value": None}]}

    return in_background(hint)
