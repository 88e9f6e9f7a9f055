"""The lines of a typed position, by their keys, and what had to be assumed for those left out."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

from montecard.sim.errors import refusal, unknown, within
from montecard.sim.language import msg
from montecard.sim.notation.documents import HEADER, HIDDEN, Document, DocumentLine, read_card, read_cards, read_items
from montecard.sim.notation.japanese import meaning, numbered
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import read_whole


def _typed(value: Any) -> str:
    return ", ".join("?" if each is None else str(each) for each in (value if isinstance(value, list) else [value]))


class PositionLines:
    """The lines of a typed position, by key. An error is reported at the line that was read last.

    A key that ends in N stands for several lines, such as `queue 0` and `queue 1`. `assumed` maps each omitted key to
    the value filled in, as typed text, or to None if that is not worth typing. `supposed` maps some of those keys to
    plausible extreme values, which test whether the guess matters.
    """

    def __init__(self, document: Document, keys: Sequence[str]) -> None:
        self.document, self.seat, self.players = document, document.seat, document.rules.players
        self.assumed: dict[str, str | None] = {}
        self.supposed: dict[str, list[str]] = {}
        self._lines: dict[str, DocumentLine] = {}
        table = f"{document.rules.game.name}.keys"
        for line in document.lines:
            document.line, key = line, as_english(meaning(table, line.head), keys).replace("_", " ")
            if key not in keys:
                key = numbered(table, key, [each.removesuffix(" N") for each in keys if each.endswith(" N")])
            if ":" not in line.typed:
                raise refusal(
                    "bad_line", 'a line of a position reads "KEY: value". Put # in front of a title or a note'
                )
            if key not in keys and f"{key.partition(' ')[0]} N" not in keys:
                raise unknown("key", key, [*keys, *HEADER], within(document.rules.game.name))
            if self._lines.setdefault(key, line) is not line:
                raise refusal(
                    "given_twice", '"{key}" is already on line {number}', key=key, number=self._lines[key].number
                )
        document.line = None

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def blame(self, key: str = "") -> None:
        """Reports later errors at that key's line, or for the whole file if there is no such line."""
        self.document.line = self._lines.get(key)

    def text(self, key: str) -> str:
        self.blame(key)
        if key not in self:
            raise refusal("bad_line", 'this position needs a line that begins "{key}:"', key=key)
        return self._lines[key].text

    def each(self, word: str) -> list[tuple[str, str]]:
        """The keys that begin with a word, each with what follows that word."""
        return [(key, key.partition(" ")[2]) for key in self._lines if key.partition(" ")[0] == word]

    def with_line(self, key: str, text: str) -> Self:
        """The same position, with one line added or replaced."""
        twin = copy.copy(self)
        twin._lines = self._lines | {key: DocumentLine(0, f"{key}: {text}", key, text)}
        return twin

    def assume(self, key: str, value: Any = None) -> None:
        self.assumed[key] = None if value is None else _typed(value)

    def suppose(self, key: str, *values: Any) -> None:
        """Names values that a missing line might have, to see whether they change the advice."""
        if key not in self:
            self.supposed[key] = list(map(_typed, values))

    def suppose_by_seat(self, key: str, told: Sequence[int | None], *cases: Mapping[int, int]) -> None:
        """Like `suppose`, for a list by seat that has gaps. Each case gives numbers for some seats."""
        lists = ([case.get(seat) if each is None else each for seat, each in enumerate(told)] for case in cases)
        self.supposed[key] = [_typed(each) for each in lists if each != list(told)]

    def whole(self, key: str, low: int, high: int, default: int) -> int:
        if key not in self:
            self.assume(key, default)
            return default
        return read_whole(key, self.text(key), low, high)

    def wholes(self, key: str, count: int, low: int, high: int) -> list[int | None]:
        """The `count` numbers of a line, with None for each that is left out or written as ?."""
        if key not in self:
            return [None] * count
        items = [word for item in read_items(self.text(key)) for word in item.split()]
        if len(items) != count:
            message = msg("{key} needs {count} numbers, and has {given}. Write ? for one that you do not know")
            raise refusal("bad_line", message, key=key, count=count, given=len(items))
        return [None if item in HIDDEN else read_whole(key, item, low, high) for item in items]

    def filled(self, key: str, low: int, high: int, defaults: list[int]) -> list[int]:
        """The numbers of a line, with a default for each that is left out."""
        told = self.wholes(key, len(defaults), low, high)
        values = [default if value is None else value for value, default in zip(told, defaults, strict=True)]
        if None in told:
            self.assume(key, values)
        return values

    def seat_of(self, key: str, default: int) -> int:
        if key not in self:
            self.assume(key, f"seat {default}")
            return default
        return self.document.read_seat(self.text(key))

    def seats(self, key: str) -> set[int]:
        return {self.document.read_seat(item) for item in read_items(self.text(key))}

    def word(self, key: str, words: Sequence[str], default: str) -> str:
        if key not in self:
            self.assume(key, default)
            return default
        return words[read_card(meaning(f"{self.document.rules.game.name}.{key}", self.text(key)), words, "value")]

    def cards(self, key: str, names: Sequence[str], kind: str = "card") -> list[int]:
        """The cards of a line, or none if it is left out."""
        return read_cards(self.text(key), names, kind) if key in self else []
