"""Decks: arrays of cards that are shuffled as they are drawn, so that cards never drawn cost nothing."""

from collections.abc import Iterable

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Row
from montecard.sim.kernel.streams import Stream, below


@kernel
def draw_card(deck: Row, drawn: int, size: int, stream: Stream) -> int:
    """Swaps a random one of `deck[drawn:size]` to `deck[drawn]` and returns it. The caller then counts it as drawn."""
    pick = drawn + below(stream, size - drawn)
    card = deck[pick]
    deck[pick] = deck[drawn]
    deck[drawn] = card
    return card


@kernel
def shuffle(deck: Row, size: int, stream: Stream) -> None:
    """Shuffles the first `size` cards."""
    for drawn in range(size - 1):
        draw_card(deck, drawn, size, stream)


@kernel
def nth_card(counts: Row, place: int) -> int:
    """The card at a place in a sorted hand, which is given as how many there are of each card."""
    card = 0
    while card < len(counts) - 1 and place >= counts[card]:
        card, place = card + 1, place - counts[card]
    return card


def counted_cards(counts: Iterable[int]) -> list[int]:
    """The cards of a hand that is given as how many there are of each."""
    return [card for card, count in enumerate(counts) for _ in range(count)]
