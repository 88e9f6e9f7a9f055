"""The features and facts that a game with zones has without declaring them, for text rules and learned players."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from montecard.sim.cards.reading import COUNT
from montecard.sim.kernel.marks import kernel
from montecard.sim.model.game import Game
from montecard.sim.model.parts import Fact, Feature, FieldFeature, action_names
from montecard.sim.parsing.values import normalize
from montecard.sim.zones.fields import ALL, NOBODY, OTHERS, ZoneField
from montecard.sim.zones.layout import Zoning
from montecard.sim.zones.story import field_title, singular


def _reading(game: Game, code: str) -> Callable[..., Any]:
    return kernel(eval(code, {"__name__": __name__, "CARD_OF": np.array(game.zoning.card_of)}))


def _of_moves(game: Game) -> Iterator[Feature]:
    """The card that a move names, its columns, and how many of it lie in each zone that the mover sees."""
    zoning: Zoning = game.zoning
    named = list(zip(action_names(game.moves), zoning.card_of, strict=True))
    actions = list(dict.fromkeys(action for action, _ in named if (action, -1) not in named))
    if not actions or game.actions:
        return
    card = "lambda view, move: CARD_OF[move]"
    yield Feature("card", "the card", _reading(game, card), actions, game.cards.names)
    for column in (each for each in game.cards.columns if each != COUNT):
        value = _reading(game, f"lambda view, move: view.sheet.{column}[CARD_OF[move]]")
        yield Feature(column, f"its {column}", value, actions, game.cards.labels.get(column, ()))
    for name, field in zoning.fields.items():
        is_seen = isinstance(field, ZoneField) and field.seen_by not in (NOBODY, OTHERS)
        if is_seen and (name in zoning.by_seat or field.length is None):
            own, doc = ("[view.seat]", "your") if field.length else ("", "the")
            value = _reading(game, f"lambda view, move: view.{name}{own}.count(CARD_OF[move])")
            word = singular(name) if field.length else name
            yield Feature(f"in_{word}", f"copies of the card in {doc} {field_title(game, name)}", value, actions)


def _of_seats(game: Game) -> Iterator[Feature | Fact]:
    """The size of each seat's zones, and its numbers: the mover's own, and any seat's if all can see them."""
    zoning: Zoning = game.zoning
    for name, field in zoning.fields.items():
        is_zone = isinstance(field, ZoneField)
        if name in zoning.by_seat and (is_zone or not (field.holds_records or field.width)):
            word, size = (singular(name), ".size") if is_zone else (name, "")
            doc = f"cards in {field_title(game, name)}" if is_zone else field.doc or name
            if is_zone or field.seen_by not in (NOBODY, OTHERS):
                yield FieldFeature(word, doc, _reading(game, f"lambda view: view.{name}[view.seat]{size}"))
            if (is_zone or field.seen_by == ALL) and word.isascii() and word.islower():
                yield Fact(word, doc, _reading(game, f"lambda view, seat: view.{name}[seat]{size}"))


def words_of(game: Game) -> tuple[list[Feature], list[Fact]]:
    """The game's own features and facts, and those that follow from its zones where their names are free."""
    features, facts = list(game.features), list(game.facts)
    fields = {name for name, field in game.view.layout.items() if field.length is None}
    for word in (*_of_moves(game), *_of_seats(game)):
        own: list[Any] = facts if isinstance(word, Fact) else features
        if normalize(word.name) not in {*fields, *(normalize(each.name) for each in own)}:
            own.append(word)
    return features, facts
