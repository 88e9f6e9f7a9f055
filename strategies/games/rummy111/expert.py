"""The expert: it plans for both orders, counts the cards that are out of reach, and uses the end moves."""

from collections.abc import Sequence

from montecard.sim.games.rummy111.state import (
    ASCENDING,
    CALL,
    CALLING,
    DESCENDING,
    EITHER,
    HALF,
    HIGHEST,
    LOWEST,
    MAX_HAND,
    SLOTS,
    TAKING,
    View,
    cards_below,
    mark_card,
)
from montecard.sim.kit import Record, Row, Stream, clear, count_bits, either, kernel, many, outlined, whole, wholes
from montecard.strategies.contract import Strategy, param
from montecard.strategies.games.rummy111.plans import (
    IMPOSSIBLE,
    PLACES,
    STRIDE,
    UNIT,
    SortingPlan,
    best_use,
    best_waste,
    choose_kept,
    fitting_cards,
    holes,
    worth,
)
from montecard.strategies.games.rummy111.reference import take_blind

LOWER_CARDS, UPPER_CARDS = (1 << HALF) - (1 << LOWEST), (1 << HIGHEST + 1 - HALF) - 1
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
    order: int = param(EITHER, 0, 2, "0 always sorts ascending, 1 descending, 2 whichever suits the hand")


class Memory(Record):
    """The expert's plans for the hand, in both orders."""

    round: int = whole("of the plans")
    turns: int = whole("of the plans")
    direction: int = whole("the one being followed")
    considered: int = whole("the set of directions whose plans are up to date and within reach")
    supply: Row = wholes(2, "the set of cards that are in hand or can still be had")
    below: Row = wholes(MAX_HAND + 1, "by place, how many of those are lower than its card")
    placings: Row = wholes(SLOTS, "by slot, best_placing for its face-up card, or 0 if that is not known")
    wastes: Row = wholes(2, "by direction, best_waste")
    plans: Sequence[SortingPlan] = many(SortingPlan, 2, "by direction")


@kernel
def supply_size(memory: Memory) -> int:
    """How many cards are in hand or can still be had."""
    return count_bits(memory.supply[0]) + count_bits(memory.supply[1])


@kernel
def height_of(memory: Memory, card: int, direction: int) -> int:
    """A card's rank among those that can still be had, in the planned order."""
    lower = cards_below(memory.supply, card)
    return either(direction == DESCENDING, supply_size(memory) - lower, lower + 1)


@kernel
def in_units(weight: float) -> int:
    """A weight in the whole numbers of a plan."""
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
    start, sign = (top, -1) if direction == DESCENDING else (1, 1)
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
        mark_card(memory.supply, view.hand.cards[position], True)
    for position in range(view.hand.size):
        memory.below[position + 1] = cards_below(memory.supply, view.hand.cards[position])
    clear(memory.placings)
    is_new = memory.round != view.round
    memory.round, memory.turns = view.round, view.turns
    if is_new:
        memory.direction = ASCENDING if weights.order == EITHER else weights.order
    followed, other = memory.direction, 1 - memory.direction
    make_plan(view, weights, memory, followed)
    memory.considered = 1 << followed
    is_settled = 5 * count_bits(holes(memory.plans[followed])) <= 2 * view.hand.size
    if weights.order != EITHER or (not is_new and (is_settled or weights.loyalty >= NEVER)):
        return
    make_plan(view, weights, memory, other)
    lead = worth(memory.plans[other]) - worth(memory.plans[followed])
    if lead > (0 if is_new else in_units(weights.loyalty)):
        memory.direction = other
    is_close = abs(lead) + in_units(weights.loyalty) < WITHIN_REACH
    memory.considered = 0b11 if is_close else 1 << memory.direction


@outlined
def best_placing(view: View, weights: Weights, memory: Memory, card: int) -> int:
    """The worth of the hand with the card placed as well as it can be, plus that move."""
    best = -IMPOSSIBLE
    for direction in range(2):
        if memory.considered >> direction & 1:
            use = best_use(memory.plans[direction], height_of(memory, card, direction), value_of(view, weights, card))
            change = in_units(weights.loyalty) * (direction != memory.direction)
            best = max(best, max(use, memory.wastes[direction]) - change)
    return best


@kernel
def choose_card(view: View, weights: Weights, memory: Memory) -> int:
    """The face-up card that gains most, if it beats the hope of a face-down one."""
    plan, move = memory.plans[memory.direction], take_blind(view)
    hope = weights.picky * (weights.keep + 1) * fitting_cards(plan) / supply_size(memory)
    best = max(worth(plan), memory.wastes[memory.direction]) + in_units(hope) + PLACES
    for slot in range(SLOTS):
        if view.market[slot] > 0:
            placed = memory.placings[slot] = best_placing(view, weights, memory, view.market[slot])
            best, move = max(best, placed), either(placed > best, slot, move)
    return move


def expert(view: View, weights: Weights, memory: Memory, rng: Stream) -> int:
    """Takes and places the card that does most for its plan, and calls at once."""
    if view.phase == CALLING:
        return CALL
    if view.phase == TAKING and max(view.market[0], view.market[1], view.market[2]) <= 0:
        return 0
    if view.phase == TAKING or memory.round != view.round or memory.turns != view.turns:
        make_plans(view, weights, memory)
    if view.phase == TAKING:
        return choose_card(view, weights, memory)
    known = memory.placings[view.slot] if view.market[view.slot] > 0 else 0
    return (known or best_placing(view, weights, memory, view.taken)) & PLACES - 1


EXPERT = Strategy(
    "expert", "keeps the ordered cards whose gaps are cheapest to fill, in either direction", expert, Weights, Memory
)
