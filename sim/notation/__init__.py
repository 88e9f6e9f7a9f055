"""The text formats for game records and typed positions, and the `Notation` by which a game defines its own."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.notation.documents import (
    HIDDEN,
    Document,
    check_count,
    impossible,
    is_none,
    read_card,
    read_cards,
    read_items,
)
from montecard.sim.notation.japanese import BREAK
from montecard.sim.notation.position_lines import PositionLines
from montecard.sim.notation.record_reader import RecordedChoice, RecordReader
from montecard.sim.parsing.values import read_whole

__all__ = [
    "BREAK", "HIDDEN", "Happening", "Notation", "PositionLines", "RecordReader", "SeatRecords", "check_count",
    "impossible", "is_none", "notation_of", "read_card", "read_cards", "read_items", "read_whole",
]  # fmt: skip

Happening = tuple[str, SimpleNamespace]  # an event's name and fields; or "move", with `seat`, `move` and `view`


class SeatRecords(NamedTuple):
    """How the records of a game with zones are written and read, which have only what one seat knew.

    write(position, moves, seat)   the lines, from a fresh position
    read(document, seat)           that seat's choices
    reach(document)                the view at the end of a position that is written as a record, or else None
    """

    write: Callable[[Position, Sequence[int], int], Iterable[str]]
    read: Callable[[Document, int], list[RecordedChoice]]
    reach: Callable[[Document], Any]


@dataclass(frozen=True, kw_only=True)
class Notation:
    """How a game's records and positions are written and read.

    options                       by action: the feature that parts its moves into options, and those options' names
                                  by its value, or one name with {value} in it
    write(happenings, knows)      the lines of a record, with the secrets of those seats for which `knows(seat)`
    verbs, secret_verbs           the words that begin its lines; and those whose lines only their own seat knows
    cards                         the names of its cards
    reword(verb, words)           the line that a Japanese one stands for, from its words in English, in their own order
    follow(reader)                plays a record through the rules, until the game is over
    keys                          the words that begin the lines of a position
    position(lines, state, rng)   fills a prepared state's view, with plausible guesses by `rng` for what is left out,
                                  and gives the number of last moves that were told
    seat_records                  in a game with zones, in place of all that is about records
    """

    options: Mapping[str, tuple[str, Sequence[str]]] = field(default_factory=dict)
    write: Callable[[Sequence[Happening], Callable[[int], bool]], Iterable[str]] | None = None
    verbs: Sequence[str] = ()
    secret_verbs: Sequence[str] = ()
    cards: Sequence[str] = ()
    reword: Callable[[str, Sequence[str]], str] | None = None
    follow: Callable[[RecordReader], None] | None = None
    seat_records: SeatRecords | None = None
    keys: Sequence[str]
    position: Callable[[PositionLines, Any, random.Random], int]


def notation_of(game: Game) -> Notation | None:
    """The game's notation, if it has one. House rules have none, since a line may mean something else under them."""
    return game.extra("notation")
