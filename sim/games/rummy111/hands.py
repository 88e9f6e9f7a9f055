"""Evaluates a MyRummy hand: how nearly it is sorted, its runs, and its clowns (the cards' points)."""

from montecard.sim.games.rummy111.state import (
    ADD_LEFT,
    ADD_RIGHT,
    ASCENDING,
    CARDS,
    DESCENDING,
    EITHER,
    HIGHEST,
    LOWEST,
    MAX_HAND,
    REPLACE,
    Hand,
    Rules,
)
from montecard.sim.kit import Record, Row, blank, either, kernel, outlined, wholes

_RANK = 2**16  # runs are ranked by one number: so many times what counts first, plus what breaks a tie
_KEEPER = 128  # outweighs all the numbers in the gaps
_NO_CHAIN = -10_000


class _Chain(Record):
    """A hand between a card lower than all and one higher than all, by place."""

    cards: Row = wholes(MAX_HAND + 2, bits=16)
    worths: Row = wholes(MAX_HAND + 2, "of the best keepers that end there", bits=16)


@kernel
def put(cards: Row, size: int, move: int, card: int) -> int:
    """Makes a placing move in a row of cards, and returns the card pushed out."""
    if move == ADD_LEFT:
        for position in range(size):
            cards[position], card = card, cards[position]
    elif move == ADD_RIGHT:
        for position in range(size - 1, -1, -1):
            cards[position], card = card, cards[position]
    else:
        cards[move - REPLACE], card = card, cards[move - REPLACE]
    return card


@kernel
def landing(size: int, move: int) -> int:
    """The position at which a placing move leaves its card."""
    return move - REPLACE if move >= REPLACE else (size - 1) * (move == ADD_RIGHT)


@kernel
def leaving(size: int, move: int) -> int:
    """The position whose card a placing move pushes out."""
    return move - REPLACE if move >= REPLACE else (size - 1) * (move == ADD_LEFT)


@kernel
def rises(hand: Hand) -> int:
    """How many cards are higher than their left neighbour."""
    count = 0
    for position in range(1, hand.size):
        count += hand.cards[position] > hand.cards[position - 1]
    return count


@kernel
def is_sorted(hand: Hand) -> bool:
    """Whether a hand is in ascending or descending order."""
    count = rises(hand)
    return count == 0 or count == hand.size - 1


@kernel
def all_clowns(rules: Rules, hand: Hand) -> int:
    """The clowns on all of a hand's cards."""
    clowns = 0
    for position in range(hand.size):
        clowns += rules.clowns[hand.cards[position]]
    return clowns


@kernel
def scoring_run(rules: Rules, hand: Hand) -> tuple[int, int]:
    """The length and the clowns of the run that scores. A card at a turning point belongs to both its runs."""
    cards, by_riches = hand.cards, rules.richest_run != 0
    by_length, by_clowns = either(by_riches, 1, _RANK), either(by_riches, _RANK, 1)
    last = by_length + by_clowns * rules.clowns[cards[0]]
    best, run, rose = 0, last, cards[1] > cards[0]
    for position in range(1, hand.size):
        is_up, own = cards[position] > cards[position - 1], by_length + by_clowns * rules.clowns[cards[position]]
        run = either(is_up == rose, run, last) + own
        best, last, rose = max(best, run), own, is_up
    first, second = best // _RANK, best & _RANK - 1
    return either(by_riches, second, first), either(by_riches, first, second)


@kernel
def band_of(card: int, size: int) -> int:
    """A card's position in an ascending hand whose values are evenly spread."""
    return (card - LOWEST) * size // CARDS


@kernel
def mirrored(card: int) -> int:
    """The card that is as far from the highest as this one is from the lowest."""
    return LOWEST + HIGHEST - card


@kernel
def missing(hand: Hand, descending: bool) -> int:
    """The fewest cards that must be replaced where they stand to sort the hand, if any card could be had."""
    # Cards can stay together if value less position never falls: there are then numbers for all positions between.
    lowest_ends, kept = blank(Hand).cards, 0
    for position in range(hand.size):
        slack = (mirrored(hand.cards[position]) if descending else hand.cards[position]) - position
        if LOWEST <= slack <= HIGHEST + 1 - hand.size:
            follows = 0
            for length in range(kept):
                follows += lowest_ends[length] <= slack
            lowest_ends[follows] = slack
            kept = max(kept, follows + 1)
    return hand.size - kept


@kernel
def fewest_missing(hand: Hand) -> int:
    """The fewest cards that must be replaced to sort a hand, in either order."""
    return min(missing(hand, False), missing(hand, True))


@kernel
def leaning(hand: Hand) -> int:
    """The direction in which fewer cards are missing."""
    upwards, downwards = missing(hand, False), missing(hand, True)
    return EITHER if upwards == downwards else ASCENDING if upwards < downwards else DESCENDING


@outlined
def _best_keepers(hand: Hand, descending: bool) -> int:
    chain, end, room = blank(_Chain), hand.size + 1, 2 * CARDS // (3 * hand.size)
    chain.cards[0], chain.cards[end] = LOWEST - 1, HIGHEST + 1
    for place in range(1, end):
        chain.cards[place] = either(descending, mirrored(hand.cards[place - 1]), hand.cards[place - 1])
    for place in range(1, end + 1):
        card = chain.cards[place]
        best = either(card > chain.cards[place - 1], chain.worths[place - 1], _NO_CHAIN)
        for before in range(place - 1):
            numbers = card - chain.cards[before] - 1
            fits = numbers >= (place - before - 1) * room
            best = max(best, either(fits, chain.worths[before] + numbers, _NO_CHAIN))
        chain.worths[place] = best + _KEEPER
    return chain.worths[end] - _KEEPER


@kernel
def keepers(hand: Hand) -> tuple[int, int]:
    """The most cards that are in one order and leave room in their gaps, and how many numbers lie in those gaps.

    A gap has room if each of its positions has two thirds of the numbers that it would have in an evenly spread hand.
    """
    slope = 0
    for position in range(hand.size):
        slope += hand.cards[position] * (2 * position + 1 - hand.size)
    best = _best_keepers(hand, slope < 0)
    if 2 * (best // _KEEPER) <= hand.size + 1:  # the two orders can share only one keeper
        best = max(best, _best_keepers(hand, slope >= 0))
    return best // _KEEPER, best % _KEEPER
