"""A plan for sorting a hand: the cards to keep, chosen so that the gaps between them are cheap to fill.

A plan sees the hand as a row of points, with a fixed point before the first card and one after the last. A point is
`STRIDE * place + height`, where a card's height is how many cards that can still be had come before it in the planned
order. So the difference of two points tells both the holes between them and the cards that could fill those.
"""

import numpy as np

from montecard.sim.games.rummy111.state import ADD_LEFT, ADD_RIGHT, MAX_HAND, REPLACE, cards_below, mark_card
from montecard.sim.kit import (
    Record,
    Row,
    clear,
    either,
    highest_bit,
    kernel,
    lowest_bit,
    nth_bit,
    outlined,
    whole,
    wholes,
)

STRIDE = 256
PLACES = 64  # worths are multiples of this, which leaves their low bits free to carry a place or a move
UNIT = 1000 * PLACES
IMPOSSIBLE = 10_000 * UNIT


def _gap_costs() -> np.ndarray:
    """The cost of a gap, by the difference of its two points.

    A hole costs more as fewer cards fit it, and far more once none does. The power is below 1 because all gaps wait for
    their cards at the same time.
    """
    steps, rise = np.divmod(np.arange(PLACES * STRIDE) + STRIDE // 2, STRIDE)
    holes, room = np.maximum(steps - 1, 0), rise - STRIDE // 2 - 1
    spare = np.maximum(room - holes + 1, 0)
    cost = holes * (8 * (holes + 0.7) / (spare + 0.3)) ** 0.55 + 5 * np.maximum(holes - room, 0)
    return np.where(room < 0, IMPOSSIBLE, np.rint(cost * UNIT / PLACES) * PLACES).astype(np.int32)


GAP_COSTS = _gap_costs()


class SortingPlan(Record):
    """The cards of a hand to keep for one order, and the chains by which they were found."""

    end: int = whole("the place of the last fixed point; the cards are at the places from 1 up to it")
    kept: int = whole("the set of places kept, both fixed points included")
    heights: Row = wholes(2, "the set of the kept cards' heights, held as a set of cards is")
    points: Row = wholes(MAX_HAND + 2, "by place")
    values: Row = wholes(MAX_HAND + 2, "by place, the worth of keeping its card")
    chains: Row = wholes(MAX_HAND + 2, "by place, the worth of the best chain that ends there, plus that place")
    previous: Row = wholes(MAX_HAND + 2, "by place, the one before it in that chain")


@kernel
def gap_cost(left: int, right: int) -> int:
    """The cost of filling the holes between two points."""
    return GAP_COSTS[right - left & PLACES * STRIDE - 1]  # the mask spares the test for a negative index


@kernel
def worth_to(plan: SortingPlan, place: int) -> int:
    """The worth of the best chain that ends at a place."""
    return plan.chains[place] - place


@kernel
def worth(plan: SortingPlan) -> int:
    """The worth of a whole plan."""
    return worth_to(plan, plan.end)


@kernel
def worth_between(plan: SortingPlan, first: int, last: int) -> int:
    """The worth of the kept cards from one kept place to another, both included."""
    return worth_to(plan, last) - worth_to(plan, first) + plan.values[first]


@kernel
def _link(plan: SortingPlan, place: int, best: int) -> None:
    plan.previous[place] = best & PLACES - 1
    plan.chains[place] = (best & -PLACES) + plan.values[place] + place


@outlined
def choose_kept(plan: SortingPlan) -> None:
    """Finds the best chain to each place, two places at a time, which halves the passes over those before."""
    for place in range(2 - plan.end % 2, plan.end + 1, 2):
        first, second = plan.points[place - 1], plan.points[place]
        to_first = to_second = -2 * IMPOSSIBLE
        for before in range(place - 1):
            point, chain = plan.points[before], plan.chains[before]
            to_first, to_second = (
                max(to_first, chain - gap_cost(point, first)),
                max(to_second, chain - gap_cost(point, second)),
            )
        if place > 1:
            _link(plan, place - 1, to_first)
        _link(plan, place, max(to_second, plan.chains[place - 1] - gap_cost(first, second)))
    place, plan.kept = plan.previous[plan.end], 1 | 1 << plan.end
    clear(plan.heights)
    while place:
        mark_card(plan.heights, plan.points[place] - STRIDE * place, True)
        plan.kept, place = plan.kept | 1 << place, plan.previous[place]


@kernel
def kept_below(plan: SortingPlan, height: int) -> int:
    """The set of kept places whose cards come before a new one."""
    return plan.kept & (1 << nth_bit(plan.kept, cards_below(plan.heights, height) + 1)) - 1


@kernel
def best_replacement(plan: SortingPlan, lower: int, height: int, value: int) -> int:
    """The worth, plus the move, of keeping the new card: in its own gap, or in place of a neighbour or two."""
    higher, best = plan.kept ^ lower, -IMPOSSIBLE + REPLACE
    for place in range(max(highest_bit(lower) - 1, 1), min(lowest_bit(higher) + 2, plan.end)):
        left, right = highest_bit(lower & (1 << place) - 1), lowest_bit(higher & -(2 << place))
        point = STRIDE * place + height
        gaps = gap_cost(plan.points[left], point) + gap_cost(point, plan.points[right])
        stays = worth_to(plan, left) + worth_between(plan, right, plan.end)
        best = max(best, stays + value - gaps + REPLACE + place - 1)
    return best


@kernel
def moved_worth(plan: SortingPlan, kept: int, shift: int, start: int, stop: int) -> int:
    """The worth of some kept cards, moved by `shift` places to stand between the points `start` and `stop`."""
    if kept == 0:
        return -gap_cost(start, stop)
    first, last = lowest_bit(kept), highest_bit(kept)
    gaps = gap_cost(start, plan.points[first] + STRIDE * shift) + gap_cost(plan.points[last] + STRIDE * shift, stop)
    return worth_between(plan, first, last) - gaps


@kernel
def staying(plan: SortingPlan, shift: int) -> int:
    """The set of kept cards that an end move does not push out."""
    return plan.kept & (1 << plan.end) - 2 & ~either(shift > 0, 1 << plan.end - 1, 2)


@kernel
def best_end_move(plan: SortingPlan, lower: int, height: int, value: int) -> int:
    """The worth, plus the move, of keeping the new card at an end."""
    start, stop = plan.points[0], plan.points[plan.end]
    left = moved_worth(plan, staying(plan, 1) & ~lower, 1, STRIDE + height, stop)
    right = moved_worth(plan, staying(plan, -1) & lower, -1, start, STRIDE * (plan.end - 1) + height)
    return value + max(left + ADD_LEFT, right + ADD_RIGHT)


@outlined
def best_use(plan: SortingPlan, height: int, value: int) -> int:
    """The worth, plus the move, of the best way to keep a new card."""
    lower = kept_below(plan, height)
    return max(best_replacement(plan, lower, height, value), best_end_move(plan, lower, height, value))


@kernel
def holes(plan: SortingPlan) -> int:
    """The set of places whose cards are not kept."""
    return ~plan.kept & (1 << plan.end) - 1


@outlined
def best_waste(plan: SortingPlan) -> int:
    """The worth, plus the move, with a card that is not kept: it stops a hole, or moves the hand along by one."""
    start, stop = plan.points[0], plan.points[plan.end]
    left = moved_worth(plan, staying(plan, 1), 1, start, stop) + ADD_LEFT
    right = moved_worth(plan, staying(plan, -1), -1, start, stop) + ADD_RIGHT
    in_hole = worth(plan) + REPLACE + lowest_bit(holes(plan)) - 1 if holes(plan) else -IMPOSSIBLE
    return max(left, right, in_hole)


@kernel
def fitting_cards(plan: SortingPlan) -> int:
    """How many cards lie in gaps that have a hole."""
    count, gaps = 0, plan.kept & holes(plan) << 1
    while gaps:
        right = lowest_bit(gaps)
        left = plan.previous[right]
        count += plan.points[right] - plan.points[left] - STRIDE * (right - left) - 1
        gaps ^= 1 << right
    return count
