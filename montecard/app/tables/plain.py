"""The table of a game that describes none: the piles of its view, its features, and a button for each move."""

from collections.abc import Iterator
from typing import Any

from montecard.app.tables.look import Look
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import Face, Spread
from montecard.sim.kernel.piles import Pile
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseView, Feature, FieldFeature
from montecard.strategies.text.vocabulary import actions_of


def _value(feature: Feature, view: Any) -> str:
    value = feature.value(view)
    return feature.labels[int(value)] if 0 <= value < len(feature.labels) else f"{value:g}"


def _spreads(game: Game, view: Any, with_arrays: bool) -> Iterator[Spread]:
    """The view's piles and arrays. An array as long as the most players is taken to be by seat."""
    for name, field in game.view.layout.items():
        value, title, are_cards = getattr(view, name), name.replace("_", " "), issubclass(field.item, Pile)
        if name in BaseView.layout or not (are_cards or (with_arrays and field.length and not field.holds_records)):
            continue
        has_rows = field.length is not None and (are_cards or field.width)
        rows: list[tuple[str, int | None, Any]] = [(title, None, value)]
        if field.length == game.players[-1]:
            rows = [(title, seat, value[seat] if has_rows else [value[seat]]) for seat in range(view.players)]
        elif has_rows:
            rows = [(f"{title} {place}", None, row) for place, row in enumerate(value)]
        colour = "black" if are_cards else "number"
        for heading, seat, numbers in rows:
            yield Spread(heading, seat, [(Face(str(each), colour, str(each)), None) for each in numbers])


def plain_look(game: Game) -> Look:
    """The generic display of any game. It prefers declared features to raw fields, which may be bit sets."""
    of_view = [each for each in game.features if not each.actions]
    declared = [each for each in of_view if not isinstance(each, FieldFeature)]
    left_out = {*BaseView.layout, *(option.name for option in game.options)}
    piles = {name for name, field in game.view.layout.items() if issubclass(field.item, Pile)}
    fields = [each for each in of_view if each.name not in left_out | piles]

    def table(moment: Moment) -> dict[str, object]:
        """The template's values. Declared features are left out with no legal move, as they may be undefined."""
        view, shown = moment.view, declared * bool(moment.moves) if declared else fields
        facts = [{"name": each.name.replace("_", " "), "doc": each.doc, "value": _value(each, view)} for each in shown]
        return {"facts": facts, "spreads": list(_spreads(game, view, not declared)), "buttons": moment.moves}

    return Look(template="any", table=table, label=game.name_move, rule=next(iter(actions_of(game)), ""))
