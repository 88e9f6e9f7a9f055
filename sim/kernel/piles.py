"""Piles: decks and hands that behave like lists, compiled or not, in a record field of fixed size."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel, primitive
from montecard.sim.kernel.records import Record, RecordField, Row, read_sizes, record_type, whole
from montecard.sim.kernel.streams import Stream, below

LARGEST_CARD = 2**15 - 1


@primitive
def count_equal(cards: Row, card: int) -> int:
    """Counts a card in a row. Compiled, it compares all places at once, with no loop whose end must be guessed."""
    return cards.tolist().count(card)


@primitive
def places_of(cards: Row, card: int) -> int:
    """The set of places at which a row has a card, among its first 32."""
    return sum(1 << place for place, each in enumerate(cards.tolist()[:32]) if each == card)


@kernel
def _place(pile: "Pile", index: int) -> int:
    place = index + pile.size if index < 0 else index
    if rarely(place < 0 or place >= pile.size):
        raise IndexError("the pile has no card at that place: it is empty, or has too few")
    return place


@kernel
def _store(pile: "Pile", place: int, card: int) -> None:
    if rarely(place >= len(pile.cards)):
        raise IndexError("the pile is full: declare it with room for more cards")
    if rarely(abs(card) > LARGEST_CARD or card != int(card)):
        raise ValueError("a card in a pile is a whole number from -32,767 to 32,767")
    pile.cards[place] = card


@kernel
def card_at(pile: "Pile", index: int) -> int:
    """`pile[index]`, as compiled code calls it."""
    return pile.cards[_place(pile, index)] + 0  # the sum widens it to 64 bits


@kernel
def cards_at(pile: "Pile", part: slice) -> list[int]:
    """A slice of a pile, as a list."""
    return list(pile)[part]


@kernel
def put_card(pile: "Pile", index: int, card: int) -> None:
    """Replaces one card of a pile."""
    _store(pile, _place(pile, index), card)


@kernel
def put_cards(pile: "Pile", part: slice, cards: Iterable[int]) -> None:
    """Replaces all the cards of a pile."""
    if rarely(part.indices(pile.size) != (0, pile.size, 1)):
        raise ValueError("only all of a pile can be replaced at once, as in hand[:] = cards")
    size = 0
    for card in cards:
        _store(pile, size, card)
        size += 1
    for place in range(size, pile.size):
        pile.cards[place] = 0
    pile.size = size


@kernel
def total(pile: "Pile") -> int:
    """The sum of a pile's cards."""
    found = 0
    for card in pile:
        found += card
    return found


class Pile(Record):
    """A list of cards, with the top one last.

    Unused places hold 0, so a card that has gone leaves no trace in a view.
    """

    size: int = whole("how many cards it holds")
    cards: Row

    def __getitem__(self, index: Any) -> Any:
        return cards_at(self, index) if isinstance(index, slice) else card_at(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        (put_cards if isinstance(index, slice) else put_card)(self, index, value)

    def __iter__(self) -> Iterator[int]:
        place = 0
        while place < self.size:
            yield self.cards[place]
            place += 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pile | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    @kernel
    def __len__(self) -> int:
        return self.size

    @kernel
    def __contains__(self, card: int) -> bool:
        return self.count(card) > 0

    @kernel
    def count(self, card: int) -> int:
        unused = len(self.cards) - self.size if card == 0 else 0
        return count_equal(self.cards, int(card)) - unused if card == int(card) else 0

    @kernel
    def index(self, card: int) -> int:
        for place in range(self.size):
            if self.cards[place] == card:
                return place
        raise ValueError("that card is not in the pile")

    @kernel
    def append(self, card: int) -> None:
        _store(self, self.size, card)
        self.size += 1

    @kernel
    def extend(self, cards: Iterable[int]) -> None:
        for card in cards:
            self.append(card)

    @kernel
    def insert(self, index: int, card: int) -> None:
        place = min(max(index + self.size if index < 0 else index, 0), self.size)
        self.append(card)
        for later in range(self.size - 1, place, -1):
            self.cards[later] = self.cards[later - 1]
        self.cards[place] = card

    @kernel
    def pop(self, index: int = -1) -> int:
        place, card = _place(self, index), card_at(self, index)
        self.size -= 1
        for later in range(place, self.size):
            self.cards[later] = self.cards[later + 1]
        self.cards[self.size] = 0
        return card

    @kernel
    def remove(self, card: int) -> None:
        self.pop(self.index(card))

    @kernel
    def clear(self) -> None:
        while self.size:
            self.pop()

    @kernel
    def copy(self) -> list[int]:
        return list(self)

    @kernel
    def sort(self) -> None:
        for done in range(1, self.size):
            card, place = self.cards[done], done
            while place > 0 and self.cards[place - 1] > card:
                self.cards[place] = self.cards[place - 1]
                place -= 1
            self.cards[place] = card

    @kernel
    def reverse(self) -> None:
        for place in range(self.size // 2):
            self[place], self[-1 - place] = self[-1 - place], self[place]

    @kernel
    def shuffle(self, stream: Stream) -> None:
        """Shuffles from the top down, so that the same luck gives the same top cards however deep they are drawn."""
        for place in range(self.size - 1, 0, -1):
            other = below(stream, place + 1)
            self.cards[place], self.cards[other] = self.cards[other], self.cards[place]

    @kernel
    def deal(self, to: "Pile", count: int = 1) -> None:
        """Moves cards from the top, one at a time, onto another pile."""
        for _ in range(count):
            to.append(self.pop())

    @kernel
    def swap(self, other: "Pile") -> None:
        """Exchanges all its cards for another pile's."""
        own = list(self)
        self[:] = other
        other[:] = own


@functools.cache
def _layout(room: int) -> type[Pile]:
    return record_type("Pile", {"cards": RecordField(np.int16, room, "from the bottom up")}, Pile)


def pile(room: int, doc: str = "") -> Any:
    """A list of at most `room` cards, each a whole number."""
    return RecordField(_layout(*read_sizes("pile(52)", room)), None, doc)


def piles(count: int, room: int = 0, doc: str = "") -> Any:
    """An array of piles, such as one for each seat."""
    count, room = read_sizes("piles(4, 13), for 4 piles of at most 13 cards", count, room)
    return RecordField(_layout(room), count, doc)
