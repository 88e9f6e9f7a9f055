"""The expert: it plans for both orders, counts the cards that are out of reach, and uses the end moves.

A plan sees the hand as a row of points, with a fixed point before the first card and one after the last. A point is
`STRIDE * place + height`, where a card's height is how many cards that can still be had come before it in the planned
order. So the difference of two points tells both the holes between them and the cards that could fill those.
"""

from collections.abc import Sequence

import numpy as np

from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.state import View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    clear,
    count_bits,
    either,
    highest_bit,
    kernel,
    lowest_bit,
    many,
    nth_bit,
    outlined,
    whole,
    wholes,
)
from montecard.strategies.contract import Strategy, param
from montecard.strategies.games.rummy111.reference import take_blind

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
    points: Row = wholes(rummy.MAX_HAND + 2, "by place")
    values: Row = wholes(rummy.MAX_HAND + 2, "by place, the worth of keeping its card")
    chains: Row = wholes(rummy.MAX_HAND + 2, "by place, the worth of the best chain that ends there, plus that place")
    previous: Row = wholes(rummy.MAX_HAND + 2, "by place, the one before it in that chain")


@kernel
def gap_cost(left: int, right: int) -> int:
    """The cost of filling the holes between two points."""
    return GAP_COSTS[right - left & PLACES * STRIDE - 1]  # the mask spares the test for a negative index


@kernel
def worth_to(plan: SortingPlan, place: int) -> int:
    """The value of the best chain (an ordered subsequence of the hand) that ends at a place."""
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
    """Finds the best chain to each place by dynamic programming, two places a pass, and marks the cards kept."""
    for place in range(2 - plan.end % 2, plan.end + 1, 2):
        first, second = plan.points[place - 1], plan.points[place]
        to_first = to_second = -2 * IMPOSSIBLE
        for before in range(place - 1):
            point, chain = plan.points[before], plan.chains[before]
            to_first = max(to_first, chain - gap_cost(point, first))
            to_second = max(to_second, chain - gap_cost(point, second))
        if place > 1:
            _link(plan, place - 1, to_first)
        _link(plan, place, max(to_second, plan.chains[place - 1] - gap_cost(first, second)))
    place, plan.kept = plan.previous[plan.end], 1 | 1 << plan.end
    clear(plan.heights)
    while place:
        rummy.mark_card(plan.heights, plan.points[place] - STRIDE * place, True)
        plan.kept, place = plan.kept | 1 << place, plan.previous[place]


@kernel
def kept_below(plan: SortingPlan, height: int) -> int:
    """The set of kept places whose cards come before a new one."""
    return plan.kept & (1 << nth_bit(plan.kept, rummy.cards_below(plan.heights, height) + 1)) - 1


@kernel
def best_replacement(plan: SortingPlan, lower: int, height: int, value: int) -> int:
    """The best way to keep the new card in its own gap or over a neighbour or two, packed as value + move."""
    higher, best = plan.kept ^ lower, -IMPOSSIBLE + rummy.REPLACE
    for place in range(max(highest_bit(lower) - 1, 1), min(lowest_bit(higher) + 2, plan.end)):
        left, right = highest_bit(lower & (1 << place) - 1), lowest_bit(higher & -(2 << place))
        point = STRIDE * place + height
        gaps = gap_cost(plan.points[left], point) + gap_cost(point, plan.points[right])
        stays = worth_to(plan, left) + worth_between(plan, right, plan.end)
        best = max(best, stays + value - gaps + rummy.REPLACE + place - 1)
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
    """The best way to keep the new card at an end of the hand, packed as value + move."""
    start, stop = plan.points[0], plan.points[plan.end]
    left = moved_worth(plan, staying(plan, 1) & ~lower, 1, STRIDE + height, stop)
    right = moved_worth(plan, staying(plan, -1) & lower, -1, start, STRIDE * (plan.end - 1) + height)
    return value + max(left + rummy.ADD_LEFT, right + rummy.ADD_RIGHT)


@outlined
def best_use(plan: SortingPlan, height: int, value: int) -> int:
    """The best way to keep a new card, packed as value + move: the move is in the low bits."""
    lower = kept_below(plan, height)
    return max(best_replacement(plan, lower, height, value), best_end_move(plan, lower, height, value))


@kernel
def holes(plan: SortingPlan) -> int:
    """The set of places whose cards are not kept."""
    return ~plan.kept & (1 << plan.end) - 1


@outlined
def best_waste(plan: SortingPlan) -> int:
    """The best use of a card that is not kept (put in a hole, or shifting the hand), packed as value + move."""
    start, stop = plan.points[0], plan.points[plan.end]
    left = moved_worth(plan, staying(plan, 1), 1, start, stop) + rummy.ADD_LEFT
    right = moved_worth(plan, staying(plan, -1), -1, start, stop) + rummy.ADD_RIGHT
    in_hole = worth(plan) + rummy.REPLACE + lowest_bit(holes(plan)) - 1 if holes(plan) else -IMPOSSIBLE
    return max(left, right, in_hole)


@kernel
def fitting_cards(plan: SortingPlan) -> int:
    """How many obtainable cards would fit between two kept cards that have a hole between them."""
    count, gaps = 0, plan.kept & holes(plan) << 1
    while gaps:
        right = lowest_bit(gaps)
        left = plan.previous[right]
        count += plan.points[right] - plan.points[left] - STRIDE * (right - left) - 1
        gaps ^= 1 << right
    return count


LOWER_CARDS, UPPER_CARDS = (1 << rummy.HALF) - (1 << rummy.LOWEST), (1 << rummy.HIGHEST + 1 - rummy.HALF) - 1
USUAL_CLOWNS = 2
NEVER = 100
WITHIN_REACH = 2 * UNIT  # a plan that lags by more is not worth pricing a card for


class Weights(Record):
    """The expert's parameters."""

    keep: float = param(
        0.1, 0, 20, "the worth of a card in place, against room in the gaps: high values crowd the hand"
    )
    greed: float = param(0.09, 0, 5, "the worth of a clown")
    picky: float = param(
        1.1, 0, 5, "how much a face-up card must gain, as a multiple of a face-down card's chance to fit"
    )
    loyalty: float = param(0.0, 0, NEVER, "how much better the other order must be to change to it; 100 never changes")
    order: int = param(rummy.EITHER, 0, 2, "0 always sorts ascending, 1 descending, 2 whichever suits the hand")


class Memory(Record):
    """The expert's plans for the hand, in both orders."""

    round: int = whole("of the plans")
    turns: int = whole("of the plans")
    direction: int = whole("the one being followed")
    considered: int = whole("the set of directions whose plans are up to date and within reach")
    supply: Row = wholes(2, "the set of cards that are in hand or can still be had")
    below: Row = wholes(rummy.MAX_HAND + 1, "by place, how many of those are lower than its card")
    placings: Row = wholes(rummy.SLOTS, "by slot, best_placing for its face-up card, or 0 if that is not known")
    wastes: Row = wholes(2, "by direction, best_waste")
    plans: Sequence[SortingPlan] = many(SortingPlan, 2, "by direction")


@kernel
def supply_size(memory: Memory) -> int:
    """How many cards are in hand or can still be had."""
    return count_bits(memory.supply[0]) + count_bits(memory.supply[1])


@kernel
def height_of(memory: Memory, card: int, direction: int) -> int:
    """A card's rank among those that can still be had, in the planned order."""
    lower = rummy.cards_below(memory.supply, card)
    return either(direction == rummy.DESCENDING, supply_size(memory) - lower, lower + 1)


@kernel
def in_units(weight: float) -> int:
    """Converts a weight to the fixed-point integers that plans use."""
    return int(weight * (UNIT // PLACES)) * PLACES


@kernel
def value_of(view: View, weights: Weights, card: int) -> int:
    """The worth of keeping a card, for its place and its clowns."""
    return in_units(weights.keep) + in_units(weights.greed) * (view.rules.clowns[card] - USUAL_CLOWNS)


@outlined
def make_plan(view: View, weights: Weights, memory: Memory, direction: int) -> None:
    """Chooses the cards to keep for one order."""
    plan, end = memory.plans[direction], view.hand.size + 1
    top = supply_size(memory)
    start, sign = (top, -1) if direction == rummy.DESCENDING else (1, 1)
    keep, greed = in_units(weights.keep), in_units(weights.greed)
    for place in range(1, end):
        plan.points[place] = STRIDE * place + start + sign * memory.below[place]
        plan.values[place] = keep + greed * (view.rules.clowns[view.hand.cards[place - 1]] - USUAL_CLOWNS)
    plan.end, plan.points[end] = end, STRIDE * end + top + 1
    choose_kept(plan)
    memory.wastes[direction] = best_waste(plan)


@outlined
def make_plans(view: View, weights: Weights, memory: Memory) -> None:
    """Plans afresh from the hand as it is, so that it does not matter who chose the earlier moves."""
    memory.supply[0], memory.supply[1] = LOWER_CARDS & ~view.out_of_reach[0], UPPER_CARDS & ~view.out_of_reach[1]
    for position in range(view.hand.size):
        rummy.mark_card(memory.supply, view.hand.cards[position], True)
    for position in range(view.hand.size):
        memory.below[position + 1] = rummy.cards_below(memory.supply, view.hand.cards[position])
    clear(memory.placings)
    is_new = memory.round != view.round
    memory.round, memory.turns = view.round, view.turns
    if is_new:
        memory.direction = rummy.ASCENDING if weights.order == rummy.EITHER else weights.order
    followed, other = memory.direction, 1 - memory.direction
    make_plan(view, weights, memory, followed)
    memory.considered = 1 << followed
    is_settled = 5 * count_bits(holes(memory.plans[followed])) <= 2 * view.hand.size
    if weights.order != rummy.EITHER or (not is_new and (is_settled or weights.loyalty >= NEVER)):
        return
    make_plan(view, weights, memory, other)
    lead = worth(memory.plans[other]) - worth(memory.plans[followed])
    if lead > (0 if is_new else in_units(weights.loyalty)):
        memory.direction = other
    is_close = abs(lead) + in_units(weights.loyalty) < WITHIN_REACH
    memory.considered = 0b11 if is_close else 1 << memory.direction


@outlined
def best_placing(view: View, weights: Weights, memory: Memory, card: int) -> int:
    """The best way to place a card in the hand, packed as value + move: the move is in the low bits."""
    best = -IMPOSSIBLE
    for direction in range(2):
        if memory.considered >> direction & 1:
            use = best_use(memory.plans[direction], height_of(memory, card, direction), value_of(view, weights, card))
            change = in_units(weights.loyalty) * (direction != memory.direction)
            best = max(best, max(use, memory.wastes[direction]) - change)
    return best


@kernel
def choose_card(view: View, weights: Weights, memory: Memory) -> int:
    """The move that takes the best face-up card, or a face-down card if that is expected to gain more."""
    plan, move = memory.plans[memory.direction], take_blind(view)
    hope = weights.picky * (weights.keep + 1) * fitting_cards(plan) / supply_size(memory)
    best = max(worth(plan), memory.wastes[memory.direction]) + in_units(hope) + PLACES
    for slot in range(rummy.SLOTS):
        if view.market[slot] > 0:
            placed = memory.placings[slot] = best_placing(view, weights, memory, view.market[slot])
            best, move = max(best, placed), either(placed > best, slot, move)
    return move


def expert(view: View, weights: Weights, memory: Memory, rng: Stream) -> int:
    """Takes and places the card that does most for its plan, and calls at once."""
    if view.phase == rummy.CALLING:
        return rummy.CALL
    if view.phase == rummy.TAKING and max(view.market[0], view.market[1], view.market[2]) <= 0:
        return 0
    if view.phase == rummy.TAKING or memory.round != view.round or memory.turns != view.turns:
        make_plans(view, weights, memory)
    if view.phase == rummy.TAKING:
        return choose_card(view, weights, memory)
    known = memory.placings[view.slot] if view.market[view.slot] > 0 else 0
    return (known or best_placing(view, weights, memory, view.taken)) & PLACES - 1


EXPERT = Strategy(
    "expert", "keeps the ordered cards whose gaps are cheapest to fill, in either direction", expert, Weights, Memory
)
