"""The text formats for game records and typed positions, and the `Notation` by which a game defines its own."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from montecard.sim.model.game import Game
from montecard.sim.notation.documents import HIDDEN, check_count, impossible, is_none, read_card, read_cards, read_items
from montecard.sim.notation.japanese import BREAK
from montecard.sim.notation.position_lines import PositionLines
from montecard.sim.notation.record_reader import RecordReader
from montecard.sim.parsing.values import read_whole

__all__ = [
    "BREAK", "HIDDEN", "Happening", "Notation", "PositionLines", "RecordReader", "check_count", "impossible", "is_none",
    "notation_of", "read_card", "read_cards", "read_items", "read_whole",
]  # fmt: skip

Happening = tuple[str, SimpleNamespace]  # an event's name and fields; or "move", with `seat`, `move` and `view`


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
    """

    options: Mapping[str, tuple[str, Sequence[str]]]
    write: Callable[[Sequence[Happening], Callable[[int], bool]], Iterable[str]]
    verbs: Sequence[str]
    secret_verbs: Sequence[str]
    cards: Sequence[str]
    reword: Callable[[str, Sequence[str]], str]
    follow: Callable[[RecordReader], None]
    keys: Sequence[str]
    position: Callable[[PositionLines, Any, random.Random], int]


def notation_of(game: Game) -> Notation | None:
    """The game's notation, if it has one. House rules have none, since a line may mean something else under them."""
    return game.extra("notation")
