"""What the app knows of a game beyond its description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases.names import capital, display_name
from montecard.sim.model.game import Game


@dataclass(frozen=True)
class Face:
    """A card as it is drawn. `colour` is a class of the style sheet, and `icon` a symbol of `icons.svg.jinja`."""

    name: str
    colour: str = "back"
    rank: str = ""
    icon: str = ""
    foot: str = ""


@dataclass(frozen=True, kw_only=True)
class Look:
    """How the app shows a game. `table(view, moves)` gives what `templates/tables/TEMPLATE` draws. It has the player's
    view alone to go on.

    `label(view, move)` is a move in the present language. `rule`, `position` and `tuning` (an option, its lowest and
    highest value, and a length to aim at) are what the forms begin with. `deck` has cards to click for a position.
    """

    template: str
    table: Callable[[Any, Sequence[int]], dict[str, Any]]
    label: Callable[[Any, int], str]
    rule: str = ""
    position: str = ""
    tuning: tuple[str, int, int, int] | None = None
    deck: Callable[[], dict[str, Face]] = dict


def label_in(game: Game) -> Callable[[Any, int], str]:
    """Labels a game's moves by their display names."""
    return lambda view, move: capital(display_name(cast(GameNaming, game.naming), "move", game.name_move(view, move)))


def from_left(view: Any) -> list[int]:
    """The other seats, clockwise."""
    return [(view.seat + step) % view.players for step in range(1, view.players)]
