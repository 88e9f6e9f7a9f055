"""How the app draws a game's table. Each built-in game has a module with its `LOOK`, and any other a plain table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases.names import capital, display_name
from montecard.sim.kernel.piles import Pile
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseView, Feature, FieldFeature
from montecard.strategies.text.vocabulary import actions_of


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
    table: Callable[[Any, Sequence[int]], dict[str, object]]
    label: Callable[[Any, int], str]
    rule: str = ""
    position: str = ""
    tuning: tuple[str, int, int, int] | None = None
    deck: Callable[[], dict[str, Face]] = dict


def label_in(game: Game) -> Callable[[Any, int], str]:
    """Labels a game's moves by their display names."""
    return lambda view, move: capital(display_name(cast(GameNaming, game.naming), "move", game.name_move(view, move)))


def from_left(view: Any) -> list[int]:
    """The seats clockwise, with the player's own last."""
    return [(view.seat + step) % view.players for step in range(1, view.players + 1)]


def _value(feature: Feature, view: Any) -> str:
    value = feature.value(view)
    return feature.labels[int(value)] if 0 <= value < len(feature.labels) else f"{value:g}"


def _lists(game: Game, view: Any, with_arrays: bool) -> Iterator[dict[str, object]]:
    """The view's piles and arrays as labelled rows. An array as long as the most players is taken to be by seat."""
    for name, field in game.view.layout.items():
        value, by_seat = getattr(view, name), field.length == game.players[-1]
        are_cards = issubclass(field.item, Pile)
        is_array = with_arrays and field.length and not field.holds_records
        if name in BaseView.layout or not (are_cards or is_array):
            continue
        if field.length is None or not (are_cards or by_seat or field.width):
            rows = [("", list(value))]
        else:
            labels = (
                [tr("{seat:Nth} seat", seat=seat) for seat in range(view.players)] if by_seat else range(field.length)
            )
            rows = [
                (str(label), list(row) if are_cards or field.width else [row])
                for label, row in zip(labels, value, strict=False)
            ]
        yield {"name": name.replace("_", " "), "doc": field.doc, "rows": rows, "are_cards": are_cards}


def plain_look(game: Game) -> Look:
    """The generic display of any game. It prefers declared features to raw fields, which may be bit sets."""
    of_view = [each for each in game.features if not each.actions]
    declared = [each for each in of_view if not isinstance(each, FieldFeature)]
    left_out = {*BaseView.layout, *(option.name for option in game.options)}
    piles = {name for name, field in game.view.layout.items() if issubclass(field.item, Pile)}
    fields = [each for each in of_view if each.name not in left_out | piles]

    def table(view: Any, moves: Sequence[int]) -> dict[str, object]:
        """The template's values. Declared features are left out with no legal move, as they may be undefined."""
        shown = declared * bool(moves) if declared else fields
        facts = [{"name": each.name.replace("_", " "), "doc": each.doc, "value": _value(each, view)} for each in shown]
        return {"facts": facts, "lists": list(_lists(game, view, not declared))}

    return Look(template="any", table=table, label=game.name_move, rule=next(iter(actions_of(game)), ""))


def look_of(game: Game) -> Look:
    """How the app displays a game. A game with house rules is displayed as the game that they change."""
    return game.extra("look") or plain_look(game)
