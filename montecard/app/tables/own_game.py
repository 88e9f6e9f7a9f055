"""The table of a user's game: the numbers and piles of the player's view, with the designer's own words for them."""

from collections.abc import Iterator, Sequence
from typing import Any

from montecard.app.tables.look import Look
from montecard.sim.kernel.piles import Pile
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseView, Feature, FieldFeature
from montecard.strategies.text.vocabulary import actions_of


def _value(feature: Feature, view: Any) -> str:
    value = feature.value(view)
    return feature.labels[int(value)] if 0 <= value < len(feature.labels) else f"{value:g}"


def _lists(game: Game, view: Any, with_arrays: bool) -> Iterator[dict[str, Any]]:
    """Each has rows, of a label and some numbers. One with a place for every possible seat is taken to be by seat."""
    for name, field in game.view.layout.items():
        value, by_seat = getattr(view, name), field.length == game.players[-1]
        are_cards = issubclass(field.item, Pile)
        is_array = with_arrays and field.length and not field.holds_records
        if name in BaseView.layout or not (are_cards or is_array):
            continue
        if field.length is None or not (are_cards or by_seat or field.width):
            rows = [("", list(value))]
        else:
            labels = [tr("Seat {seat}", seat=seat) for seat in range(view.players)] if by_seat else range(field.length)
            rows = [
                (str(label), list(row) if are_cards or field.width else [row])
                for label, row in zip(labels, value, strict=False)
            ]
        yield {"name": name.replace("_", " "), "doc": field.doc, "rows": rows, "are_cards": are_cards}


def plain_look(game: Game) -> Look:
    """A game that declares features is shown by those, since its bare fields may be sets of bits."""
    of_view = [each for each in game.features if not each.actions]
    declared = [each for each in of_view if not isinstance(each, FieldFeature)]
    left_out = {*BaseView.layout, *(option.name for option in game.options)}
    piles = {name for name, field in game.view.layout.items() if issubclass(field.item, Pile)}
    fields = [each for each in of_view if each.name not in left_out | piles]

    def table(view: Any, moves: Sequence[int]) -> dict[str, Any]:
        """A declared feature need have no value once the game is over."""
        shown = declared * bool(moves) if declared else fields
        facts = [{"name": each.name.replace("_", " "), "doc": each.doc, "value": _value(each, view)} for each in shown]
        return {"facts": facts, "lists": list(_lists(game, view, not declared))}

    return Look(template="any", table=table, label=game.name_move, rule=next(iter(actions_of(game)), ""))
