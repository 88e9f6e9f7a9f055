"""Evaluates a MyRummy hand: how nearly it is sorted, its runs, and its clowns (the cards' points)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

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
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    blank,
    either,
    kernel,
    lane_set,
    lanes,
    lanes_of,
    larger,
    many,
    outlined,
    unwritten,
    whole,
)

_RANK = 2**16  # runs are ranked by one number: so many times what counts first, plus what breaks a tie
_KEEPER = 128  # outweighs all the numbers in the gaps
_NO_CHAIN = -10_000


AT_ONCE = 16
LANE = lanes_of(range(AT_ONCE), np.int32)


class _Place(Record):
    """What stands at one place in each of several hands."""

    card: Lanes = lanes(AT_ONCE, np.int32)
    clowns: Lanes = lanes(AT_ONCE, np.int32)
    height: Lanes = lanes(AT_ONCE, np.int32, "scratch: the card as the order in question counts it")
    best: Lanes = lanes(AT_ONCE, np.int32, "scratch: the worth of the best cards to keep that end here")


class Hands(Record):
    """Several hands of one size, one to a lane, such as those that a card's placings would leave."""

    at: Sequence[_Place] = many(_Place, MAX_HAND + 1, "by position")
    size: int = whole()


@kernel
def spread(rules: Rules, hand: Hand, hands: Hands) -> Hands:
    """Puts a hand into every lane."""
    hands.size = hand.size
    for position in range(hand.size):
        hands.at[position].card, hands.at[position].clowns = hand.cards[position], rules.clowns[hand.cards[position]]
    return hands


@kernel
def placed(rules: Rules, hand: Hand, card: int, first: int, hands: Hands) -> Hands:
    """Fills the lanes with the hand as each placing move from `first` on leaves it; spare lanes get it as it is."""
    hands.size, moves, last = hand.size, LANE + first, hand.size - 1
    for position in range(hand.size):
        left = either(position > 0, hand.cards[max(position - 1, 0)], card)
        right = either(position < last, hand.cards[min(position + 1, last)], card)
        own, place = hand.cards[position], hands.at[position]
        place.card = _by_move(moves, position, left, right, card, own)
        clowns = rules.clowns
        place.clowns = _by_move(moves, position, clowns[left], clowns[right], clowns[card], clowns[own])
    return hands


@kernel
def _by_move(moves: Lanes, position: int, left: int, right: int, new: int, own: int) -> Lanes:
    staying = either(moves == REPLACE + position, new, own + 0 * moves)
    return either(moves == ADD_LEFT, left, either(moves == ADD_RIGHT, right, staying))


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


def _run_finder(read: Callable[[Rules, Any, int], tuple[int, int]]) -> Callable[[Rules, Any], tuple[int, int]]:
    @kernel
    def scoring_run(rules: Rules, hand: Any) -> tuple[int, int]:
        """The length and the clowns of the run that scores. A card at a turning point belongs to both its runs."""
        by_riches, (before, clowns) = rules.richest_run != 0, read(rules, hand, 0)
        by_length, by_clowns = either(by_riches, 1, _RANK), either(by_riches, _RANK, 1)
        last = by_length + by_clowns * clowns
        best, run, rose = last, last, read(rules, hand, 1)[0] > before
        for position in range(1, hand.size):
            card, clowns = read(rules, hand, position)
            is_up, own = card > before, by_length + by_clowns * clowns
            run = either(is_up == rose, run, last) + own
            best, last, rose, before = larger(best, run), own, is_up, card
        first, second = best // _RANK, best & _RANK - 1
        return either(by_riches, second, first), either(by_riches, first, second)

    return scoring_run


scoring_run = _run_finder(kernel(lambda rules, hand, at: (hand.cards[at], rules.clowns[hand.cards[at]])))
scoring_runs = _run_finder(kernel(lambda rules, hands, at: (hands.at[at].card, hands.at[at].clowns)))


@kernel
def band_of(card: int, size: int) -> int:
    """A card's position in an ascending hand whose values are evenly spread."""
    return (card - LOWEST) * size // CARDS


@kernel
def mirrored(card: int) -> int:
    """The card that is as far from the highest as this one is from the lowest."""
    return LOWEST + HIGHEST - card


@kernel
def missing_in(hands: Hands, descending: bool) -> Lanes:
    """The fewest cards that must be replaced where they stand to sort each hand, if any card could be had."""
    # Cards can stay together if value less position never falls: there are then numbers for all positions between.
    none = kept = 0 * LANE
    for position in range(hands.size):
        place, follows = hands.at[position], none
        place.height = slack = (mirrored(place.card) if descending else place.card) - position
        for before in range(position):
            follows = either(hands.at[before].height <= slack, larger(follows, hands.at[before].best), follows)
        place.best = either((slack >= LOWEST) & (slack <= HIGHEST + 1 - hands.size), follows + 1, 0)
        kept = larger(kept, place.best)
    return hands.size - kept


@outlined
def missing(hand: Hand, descending: bool) -> int:
    """`missing_in` for one hand."""
    return missing_in(spread(blank(Rules), hand, unwritten(Hands)), descending)[0]


@outlined
def _missing_both_ways(hand: Hand) -> tuple[int, int]:
    hands = spread(blank(Rules), hand, unwritten(Hands))
    for position in range(hand.size):
        hands.at[position].card = either(LANE == 1, mirrored(hands.at[position].card), hands.at[position].card)
    counts = missing_in(hands, False)
    return counts[0], counts[1]


@kernel
def fewest_missing(hand: Hand) -> int:
    """The fewest cards that must be replaced to sort a hand, in either order."""
    upwards, downwards = _missing_both_ways(hand)
    return min(upwards, downwards)


@kernel
def leaning(hand: Hand) -> int:
    """The direction in which fewer cards are missing."""
    upwards, downwards = _missing_both_ways(hand)
    return EITHER if upwards == downwards else ASCENDING if upwards < downwards else DESCENDING


@kernel
def _best_keepers(hands: Hands, descending: Lanes) -> Lanes:
    """Finds the best keepers between a card lower than all and one higher than all."""
    room = 2 * CARDS // (3 * hands.size)
    below, below_best = LOWEST - 1 + 0 * LANE, 0 * LANE
    for position in range(hands.size + 1):
        place = hands.at[position]
        card = either(position < hands.size, either(descending, mirrored(place.card), place.card), HIGHEST + 1)
        # A gap has room if the height does not fall across it, and it then adds the difference of its cards, less 1.
        height, best = card - 1 - position * room, _NO_CHAIN + 0 * LANE
        best = either((position > 0) & (height >= LOWEST - 1), 1 - LOWEST, best)
        for before in range(position - 1):
            best = either(hands.at[before].height <= height, larger(best, hands.at[before].best), best)
        below_best = larger(best + card - 1, either(card > below, below_best, _NO_CHAIN)) + _KEEPER
        place.height, place.best, below = height + 1 - room, below_best - card, card
    return below_best - _KEEPER


@outlined
def keepers_in(hands: Hands) -> tuple[Lanes, Lanes]:
    """The most cards that are in one order and leave room in their gaps, and how many numbers lie in those gaps.

    A gap has room if each of its positions has two thirds of the numbers that it would have in an evenly spread hand.
    """
    slope = 0 * LANE
    for position in range(hands.size):
        slope += hands.at[position].card * (2 * position + 1 - hands.size)
    best = _best_keepers(hands, slope < 0)
    is_open = 2 * (best // _KEEPER) <= hands.size + 1  # the two orders can share only one keeper
    if lane_set(is_open):
        best = either(is_open, larger(best, _best_keepers(hands, slope >= 0)), best)
    return best // _KEEPER, best & _KEEPER - 1
