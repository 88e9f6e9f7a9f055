"""`Cards`: the kinds of card in a game, numbered from 0, with their names, counts and columns of figures."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from montecard.sim.cards.reading import COUNT, MOST_CARDS, MOST_KINDS, CardSheet, code_name, read_card_sheet
from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.kernel.records import record_type, wholes

SUITS, RANKS = ("clubs", "diamonds", "hearts", "spades"), (*"23456789", "10", *"JQKA")
SPARE_ROOM = 16  # at least, for counts that are raised


def _mistake(message: str) -> InputError:
    return InputError(message, code="bad_game")


@dataclass(frozen=True, eq=False, init=False)
class Cards:
    """A game's cards, from a sheet beside its file, from names, or from a mapping of names to counts.

    Cards("cards.csv")
    Cards({"guard": 5, "priest": 2}, strength=[1, 2])
    Cards(range(3, 36))

    A card is its place in that order, and `CARDS.guard` gives it by name. The columns of a sheet are rule options, so
    a game reads them from its state, as in `state.sheet.points[card]`. Others are also `CARDS.strength[card]`.
    """

    names: tuple[str, ...]
    columns: Mapping[str, tuple[int, ...]]  # by name, a figure for each card. "count" is the first
    labels: Mapping[str, tuple[str, ...]]  # of a column of words: what its figures 0, 1, ... stand for

    def __init__(self, cards: Any, /, *, name: str | None = None, count: Any = None, **columns: Sequence[Any]) -> None:
        path = None
        if isinstance(cards, str | os.PathLike):
            if columns:
                raise _mistake(f"the cards come from a sheet, so {next(iter(columns))} belongs in it as a column")
            path = Path(sys._getframe(1).f_globals.get("__file__", "")).parent / Path(cards).expanduser()
            sheet = read_card_sheet(str(path), name, count)
        else:
            sheet = _listed(cards, count, columns)
        vars(self).update(names=sheet.names, columns=sheet.figures, labels=sheet.labels)
        vars(self).update(path=path, headings=(name, count), faults=sheet.faults)

    @classmethod
    def standard(cls, jokers: int = 0, lowest: int = 2, copies: int = 1) -> "Cards":
        """The French pack, from "2C" to "AS". `rank` runs from `lowest` to 14, the ace, and a joker's is 0."""
        faces = [(suit, rank) for suit in SUITS for rank in range(lowest, 15)]
        counts = {RANKS[rank - 2] + suit[0].upper(): copies for suit, rank in faces}
        suits, ranks = zip(*faces, *[("none", 0)] * bool(jokers), strict=True)
        return cls(counts | ({"joker": jokers} if jokers else {}), suit=suits, rank=ranks)

    @property
    def kinds(self) -> int:
        """How many different cards there are."""
        return len(self.names)

    @property
    def room(self) -> int:
        """The most cards that there can be in all. The counts of a sheet may be raised."""
        total = sum(self.columns[COUNT])
        return min(total + max(total, SPARE_ROOM), MOST_CARDS) if self.path else total

    def __len__(self) -> int:
        return self.kinds

    def __contains__(self, name: str) -> bool:
        return code_name(name) in self._numbers

    def __getitem__(self, name: str) -> int:
        if name not in self:
            raise _mistake(f"there is no card {quoted(name)}. {suggestion(str(name), self.names)}")
        return self._numbers[code_name(name)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "names" not in vars(self):
            raise AttributeError(name)
        if name not in self.constants:
            raise AttributeError(self.why_no(name))
        return self.constants[name]

    def why_no(self, name: str) -> str:
        """The message for a name that is not among the `constants`."""
        if name in self.columns:
            return f"{name} can be changed by --rule, so read it as state.sheet.{name} or view.sheet.{name}"
        return f"the cards have no {quoted(name)}. {suggestion(name, self.constants)}"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {code_name(name): card for card, name in enumerate(self.names)}

    @cached_property
    def constants(self) -> dict[str, Any]:
        """What compiled code may name: each card, each word of a column, and the columns that no option changes."""
        words = [(column, word, at) for column, labels in self.labels.items() for at, word in enumerate(labels)]
        found: dict[str, Any] = {f"{column}_{word}": at for column, word, at in words}
        found |= {word: at for _, word, at in words if {other for _, same, other in words if same == word} == {at}}
        found |= self._numbers
        if not self.path:
            found |= {name: np.array(figures) for name, figures in self.columns.items()}
        return {name: value for name, value in found.items() if not hasattr(Cards, name)} | {"kinds": self.kinds}

    @cached_property
    def sheet(self) -> type[Any]:
        """The record in which a state holds the columns."""
        fields = {name: wholes(self.kinds, f"by card, its {name}", bits=32) for name in self.columns}
        return record_type("Sheet", fields)

    def moves(self, *actions: str) -> list[str]:
        """Names for moves: each action with each card. `divmod(move, CARDS.kinds)` gives the action and the card."""
        return [f"{action} {name}" for action in actions for name in self.names]

    def named_in(self, move: str) -> int:
        """The card that a move's name has first after its action, the longest if several fit, or -1."""
        words, numbers = code_name(move.partition(" ")[2]).split("_"), self._numbers
        for start in range(len(words)):
            for end in range(len(words), start, -1):
                name = "_".join(words[start:end])
                # A card that is named by a number must not be taken for the 2 of "seat 2".
                if name in numbers and (start == 0 or not re.fullmatch(r"\d+", name)):
                    return numbers[name]
        return numbers.get(code_name(move.partition(" ")[0]), -1)


def _listed(cards: Any, count: Any, columns: Mapping[str, Sequence[Any]]) -> CardSheet:
    """The sheet for cards that are given in code."""
    if not isinstance(cards, Iterable) or not (names := tuple(map(str, cards))):
        raise _mistake('Cards takes the path of a sheet, a list of names, or names with counts: {"ace": 4}')
    if len({code_name(name) or None for name in names} - {None}) < len(names):
        raise _mistake("each card needs a name of its own, with a letter or a digit in it. Give copies with count=")
    counts = list(cards.values()) if isinstance(cards, Mapping) else 1 if count is None else count
    figures, labels = {}, {}
    for column, given in {COUNT: counts, **columns}.items():
        values: list[Any] = [given] * len(names) if isinstance(given, int) else list(given)
        if all(isinstance(value, str) for value in values) and column != COUNT:
            labels[column] = tuple(dict.fromkeys(map(code_name, values)))
            values = [labels[column].index(code_name(value)) for value in values]
        if len(values) != len(names) or not all(isinstance(value, int | np.integer) for value in values):
            raise _mistake(f"{column} needs a whole number or a word for each of the {len(names)} cards")
        figures[column] = tuple(map(int, values))
    if len(names) > MOST_KINDS or sum(figures[COUNT]) > MOST_CARDS or min(figures[COUNT]) < 0:
        raise _mistake(f"a game has at most {MOST_CARDS:,} cards, and no count below 0")
    return CardSheet(names, figures, labels)
