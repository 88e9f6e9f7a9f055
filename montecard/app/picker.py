"""A typed position as cards and lists to click. The text is all that is kept: they are drawn from it, and edit it.

A line that the game's `Look` does not describe stays as it was typed. `advise` judges whether it is all legal.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from montecard.app.tables import look_of
from montecard.app.tables.pieces import CardsLine, Face, Line, NumbersLine, WordsLine, seat_choices, seat_names
from montecard.reports.phrases.wording import labelled
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.model.rules import Rules
from montecard.sim.notation import HIDDEN, PositionLines, is_none, notation_of, read_card, read_items
from montecard.sim.notation.documents import Document, DocumentLine, with_commas
from montecard.sim.notation.japanese import meaning
from montecard.sim.parsing.values import normalize

SEAT = "seat"


@dataclass
class _Typed:
    """A line of the text, with its key if it is one that can be clicked."""

    key: str
    typed: str
    text: str


class Picker:
    """A position's text, line by line, under the rules of a form."""

    def __init__(self, rules: Rules, text: str) -> None:
        own = WordsLine(SEAT, tr("Your seat"), seat_choices(rules.players))
        self.lines: dict[str, Line] = {line.key: line for line in (*look_of(rules.game).lines(rules), own)}
        self._document = Document("", "position", [], rules, [], 0)
        self._typed = [self._read(typed) for typed in text.splitlines()]
        with suppress(InputError):
            self._document.seat = self._document.read_seat(self.text_of(SEAT) or "0")

    def _read(self, typed: str) -> _Typed:
        head, _, text = map(str.strip, with_commas(normalize(typed.partition("#")[0]).rstrip(".。")).partition(":"))
        if meaning("header", head) == SEAT:
            return _Typed(SEAT, typed, text)
        self._document.lines = [DocumentLine(0, f"{head}: {text}", head, text)]
        with suppress(InputError):
            if notation := notation_of(self._document.rules.game):
                found = PositionLines(self._document, notation.keys)
                return _Typed(next((key for key in self.lines if key in found), ""), typed, text)
        return _Typed("", typed, text)

    def __str__(self) -> str:
        return "\n".join(each.typed for each in self._typed)

    @property
    def others(self) -> list[str]:
        """The lines that cannot be clicked."""
        return [each.typed for each in self._typed if not each.key and each.typed.strip()]

    @property
    def told(self) -> list[str]:
        """The keys that the text has."""
        return [each.key for each in self._typed if each.key]

    def key_at(self, number: int) -> str:
        """The key on a line of the text, counted from 1."""
        return self._typed[number - 1].key if 0 < number <= len(self._typed) else ""

    def text_of(self, key: str) -> str:
        return next((each.text for each in self._typed if each.key == key), "")

    def seat_name(self, label: str) -> str:
        """A label that names a seat, with where that is from the player's own. Any other stays as it is."""
        players, own = self._document.rules.players, self._document.seat
        if label not in (names := seat_names(players)):
            return label
        sides = {1: tr("on your left"), players - 1: tr("on your right")} if players > 2 else {}
        side = sides.get((names.index(label) - own) % players)
        return (
            tr("{name} ({detail})", name=label, detail=side) if side else seat_names(players, own)[names.index(label)]
        )

    def _word(self, line: Line, known: Mapping[str, object], item: str) -> str:
        """The word in `known` that an item stands for, in any spelling that a position takes; or else the item."""
        words, item = list(known), "?" if item in HIDDEN else item
        with suppress(InputError):
            return words[read_card(meaning(f"{self._document.rules.game.name}.{line.key}", item), words)]
        with suppress(InputError):  # a seat, alone or before a card
            seat, _, rest = item.removeprefix("seat ").partition(" ")
            return word if (word := f"{self._document.read_seat(seat)} {rest}".strip()) in known else item
        return item

    def items(self, line: Line, text: str | None = None) -> list[str]:
        """What a line holds, each item by its word in the line's description if it has one."""
        text = self.text_of(line.key) if text is None else text
        items = [] if is_none(text) else read_items(text)
        if isinstance(line, NumbersLine) or all(
            each.isdigit() or each == "?" for each in text.replace(",", " ").split()
        ):
            items = [word for item in items for word in item.split()]
        known = getattr(line, "faces", None) or getattr(line, "choices", {})
        return [item if item in known or not known else self._word(line, known, item) for item in items]

    def face(self, line: CardsLine, item: str) -> Face:
        return line.faces.get(item) or Face(item, "black")

    def in_words(self, key: str, text: str | None = None) -> str:
        """A key in a player's words and, given its text, what it holds."""
        if not (line := self.lines.get(key)):
            return key if text is None else f"{key}: {text}"
        if text is None:
            return line.title
        return labelled(line.title, self.said(line, text))

    def said(self, line: Line, text: str | None = None) -> str:
        """What a line holds, in a player's words."""
        names = [self.item_name(line, place, item) for place, item in enumerate(self.items(line, text))]
        return tr(", ").join(filter(None, names)) or tr("none")

    def item_name(self, line: Line, place: int, item: str) -> str:
        """One item of a line in a player's words. A number that is not known has none."""
        if isinstance(line, CardsLine):
            return self.face(line, item).name
        if isinstance(line, WordsLine):
            return self.seat_name(line.choices.get(item, item))
        label = next(iter(getattr(line, "labels", ())[place:]), "")
        return "" if item == "?" else f"{self.seat_name(label)} {item}".strip()

    def _write(self, key: str, items: list[str]) -> None:
        place = next((at for at, each in enumerate(self._typed) if each.key == key), len(self._typed))
        text = ", ".join(items)
        self._typed[place : place + 1] = [_Typed(key, f"{key}: {text}", text)] if items else []

    def change(self, key: str, verb: str, to: str, afresh: bool = False) -> None:
        """Does `add`, `remove` or `clear` to a line, or sets the item whose place is the verb. Other lines are kept."""
        line = self.lines[key]
        items, most = [] if afresh and verb == "add" else self.items(line), getattr(line, "most", None)
        if verb == "add" and to:
            items = [*(items[: most - 1] if most else items), to]
        elif verb == "remove":
            del items[int(to)]
        elif verb == "clear":
            items = []
        elif isinstance(line, NumbersLine):
            count = len(line.labels) or 1
            items = [*items, *["?"] * count][:count]
            items[int(verb)] = normalize(to) or "?"
            items *= set(items) != {"?"}
        elif verb != "add":
            items = [to] * bool(to)
        self._write(key, items)
