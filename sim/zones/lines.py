"""The lines that positions and records of a game with zones share: one for each zone, and one for each number field."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.cards.cards import Cards
from montecard.sim.cards.reading import MOST_CARDS
from montecard.sim.errors import refusal, unknown
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.notation.documents import HIDDEN, is_none
from montecard.sim.parsing.values import normalize, read_whole
from montecard.sim.zones.layout import ZoneInfo, Zoning
from montecard.sim.zones.story import singular

UNKNOWN = -1
_TIMES = re.compile(r"(\d+) ?[x×*] (.+)|(.+?) ?(?: x|[×*]) ?(\d+)")


class NumberLine(NamedTuple):
    """A field of whole numbers, or one `row` of it. `owners` has the seat of each number, or -1."""

    field: str
    row: int | None
    owners: tuple[int, ...]
    seen_by: str

    def of(self, state: Any) -> np.ndarray:
        """Its numbers in a state, which writing changes."""
        field = state.layout[self.field]
        values = state.raw[field.offset : field.offset + field.nbytes].view(field.item)
        return values[(self.row or 0) * (field.width or 0) :][: len(self.owners)]


def _spoken(game: Game, field: str, is_one_of_several: bool) -> str:
    """A field's name in a key. One of several zones goes by the singular, unless another field has that name."""
    is_free = is_one_of_several and singular(field) not in game.zoning.fields
    return normalize(singular(field) if is_free else field).replace("_", " ")


def zone_key(game: Game, zone: ZoneInfo, seat: int | None = None) -> str:
    """The key of a zone's line, such as "deck", "hand 2" or, for the seat's own, "hand"."""
    word = _spoken(game, zone.field, zone.index is not None)
    return word if zone.index is None or zone.owner == seat else f"{word} {normalize(zone.label) or zone.index}"


def sizes_key(game: Game, zone: ZoneInfo) -> str:
    """The key of the line that says how many cards each zone of a field has."""
    return f"{_spoken(game, zone.field, zone.index is not None)} size{'s' * (zone.index is not None)}"


def zones_in_play(game: Game, players: int) -> list[ZoneInfo]:
    """The zones, less those of seats that are empty."""
    return [zone for zone in game.zoning.zones if zone.owner < players]


def zone_keys(game: Game, players: int, seat: int) -> dict[str, ZoneInfo]:
    """The zones, by each key that may be typed for them."""
    found: dict[str, ZoneInfo] = {}
    for zone in zones_in_play(game, players):
        for key in (zone_key(game, zone, seat), zone_key(game, zone)):
            plural = _spoken(game, zone.field, False) + key.removeprefix(_spoken(game, zone.field, True))
            found |= {key: zone, **({plural: zone} if zone.index is not None else {})}
    return found


@functools.lru_cache(maxsize=64)
def number_lines(game: Game, players: int) -> Mapping[str, NumberLine]:
    """The fields of whole numbers, options aside, by key. A table has a line for each row."""
    zoning: Zoning = game.zoning
    found: dict[str, NumberLine] = {}
    for name, field in zoning.number_fields.items():
        if field.holds_records or field.item is np.float64 or normalize(name) in game.option_named:
            continue
        key, count = _spoken(game, name, False), players if name in zoning.by_seat else field.length or 1
        owners = tuple(range(count)) if name in zoning.by_seat else (-1,) * count
        if field.width:
            found |= {
                f"{key} {row}": NumberLine(name, row, (owner,) * field.width, field.seen_by)
                for row, owner in enumerate(owners)
            }
        else:
            found[key] = NumberLine(name, None, owners, field.seen_by)
    return found


def read_numbers(key: str, text: str, line: NumberLine, bounds: np.iinfo) -> list[int | None]:
    """The numbers of a line, with None for each that is written as ?."""
    items = text.replace(",", " ").replace(";", " ").split()
    if len(items) != len(line.owners):
        message = msg("{key} needs {count} numbers, and has {given}. Write ? for one that you do not know")
        raise refusal("bad_line", message, key=key, count=len(line.owners), given=len(items))
    return [None if item in HIDDEN else read_whole(key, item, int(bounds.min), int(bounds.max)) for item in items]


def _is_name(cards: Cards, words: list[str]) -> bool:
    return " ".join(words) in cards and not set(words) & set(HIDDEN)


def _by_words(cards: Cards, text: str) -> Iterator[int]:
    """The cards in text that has no commas, each by the longest name that fits."""
    words = text.split()
    while words:
        size = next((size for size in range(len(words), 0, -1) if _is_name(cards, words[:size])), 0)
        if size:
            yield cards[" ".join(words[:size])]
        elif words[0] in HIDDEN:
            yield UNKNOWN
        elif words[0] != "and":
            raise unknown("card", text, cards.names)
        del words[: size or 1]


def read_cards(cards: Cards, text: str) -> list[int]:
    """The cards of a typed list, with UNKNOWN for each ?. "maki x3" is three."""
    items, found = [] if is_none(text) and text not in cards else re.split("[,;]", text), list[int]()
    while items:
        size = 2 if len(items) > 1 and items[0] not in cards and " ".join(items[:2]) in cards else 1
        item, times = " ".join(items[:size]).strip(), 1
        if item not in cards and (several := _TIMES.fullmatch(item)):
            item, times = several[2] or several[3], read_whole(item, several[1] or several[4], 0, MOST_CARDS)
        found += ([UNKNOWN] if item in HIDDEN else list(_by_words(cards, item))) * times
        del items[:size]
    return found
