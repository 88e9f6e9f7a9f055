"""A learned player's inputs in MyRummy 111: the expert's plan, each move's effect on it, and the standings."""

import numpy as np

from montecard.sim.games.rummy111 import hands
from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.features import POSITIONS, known_cards, known_hand, rival_known, rival_total
from montecard.sim.games.rummy111.state import MAX_HAND, View
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    Stream,
    blank,
    converted,
    count_bits,
    either,
    highest_bit,
    kernel,
    lane_set,
    lane_sum,
    lanes,
    left_of,
    lowest_bit,
    nested,
    read_lanes,
    unwritten,
    whole,
    wholes,
    write_lanes,
)
from montecard.strategies.games.rummy111 import expert
from montecard.strategies.games.rummy111.expert import SortingPlan
from montecard.strategies.learned.observation import Observation

PLACINGS = 3 * hands.AT_ONCE  # room for all of them
STEPS = np.array([min(size, 6 + size // 4, 14 + size // 12) for size in range(256)])  # the last is beyond any clamp
FAR = 1000  # from any card


class _Neighbours(Record):
    """A known hand, with a zero before and after it."""

    cards: Row = wholes(MAX_HAND + 2, bits=16)


class Memory(Record):
    """What `look` works out for `look_at`, and the expert's plans."""

    plans: expert.Memory = nested(expert.Memory)
    advice: int = whole()
    height: int = whole("of the card being placed")
    lower: int = whole("the set of kept places before it")
    best: int = whole("the worth of the hand with it placed as well as can be")
    next_order: int = whole("1 if the next player's known cards rise, -1 if they fall, or 0")
    run_clowns: int = whole()
    floors: Lanes = lanes(MAX_HAND, np.int16, "by the next player's position, what a card there must exceed")
    ceilings: Lanes = lanes(MAX_HAND, np.int16, "and what it must stay below, each times `next_order`")
    lengths: Row = wholes(PLACINGS, "by placing move, from the first: of the run that would then score", bits=32)
    clowns: Row = wholes(PLACINGS, "likewise", bits=32)


class Facts(Record):
    """The learner's inputs about a decision. Stored players know them by these names."""

    phase: int = whole()
    players: int = whole()
    hand_size: int = whole()
    richest_run: int = whole()
    turn: int = whole()
    to_target: int = whole()
    rival_to_target: int = whole()
    lead: int = whole()
    call_points: int = whole()
    call_ends: int = whole("what a call would leave it short of the target, up to 12")
    run_clowns: int = whole()
    holes: int = whole()
    fitting: int = whole()
    worth: int = whole()
    gain: int = whole("from the card being placed")
    clowns: int = whole("on that card")
    face_up: int = whole("cards in the market")
    rival_known: int = whole()
    next_known: int = whole()


@kernel
def _steps(amount: int, low: int, high: int) -> int:
    """Quantizes a value, finely near 0 and more coarsely further out, and clamps it from `low` to `high`."""
    size = STEPS[min(abs(amount) // (expert.UNIT // 16), 255) & 255]  # the mask spares the test for a negative index
    return min(max(either(amount < 0, -size, size), low), high)


@kernel
def _see_next(view: View, memory: Memory, facts: Facts) -> None:
    seat, row = left_of(view, view.seat), blank(_Neighbours).cards
    known, size = known_hand(view, seat), view.hand_sizes[seat]
    slants = (2 * known - rummy.LOWEST - rummy.HIGHEST) * (2 * POSITIONS + 1 - size)
    slant = lane_sum(converted(either(known > 0, slants, 0), np.int32))
    facts.next_known, memory.next_order = known_cards(view, seat), int(slant > 0) - int(slant < 0)
    write_lanes(row, 1, known)
    before, after = read_lanes(row, 0, MAX_HAND), read_lanes(row, 2, MAX_HAND)
    memory.floors = either((known > 0) | (size <= POSITIONS), FAR, either(before > 0, before * memory.next_order, -FAR))
    memory.ceilings = either(after > 0, after * memory.next_order, FAR)


@kernel
def _use_to_next(view: View, memory: Memory, card: int) -> int:
    """0 if nothing is known of the next player; else 1, plus the unknown places in its hand that the card suits."""
    order, size = memory.next_order, view.hand_sizes[left_of(view, view.seat)]
    fits = lane_set((memory.floors < card * order) & (card * order < memory.ceilings))
    near = 0b111 << hands.band_of(either(order > 0, card, hands.mirrored(card)), size) >> 1
    return either(order == 0, 0, 1 + count_bits(fits & near))


@kernel
def look(view: View, weights: expert.Weights, memory: Memory, rng: Stream, facts: Facts) -> None:
    """Works out the inputs about a decision."""
    plans, rules, total = memory.plans, view.rules, view.totals[view.seat]
    if view.phase != rummy.PLACING or plans.round != view.round or plans.turns != view.turns:
        expert.make_plans(view, weights, plans)
    plan = plans.plans[plans.direction]
    if view.phase == rummy.PLACING:
        memory.best = expert.best_placing(view, weights, plans, view.taken)
        memory.advice = memory.best & expert.PLACES - 1
        memory.height = expert.height_of(plans, view.taken, plans.direction)
        for start in range(0, view.hand.size + 2, hands.AT_ONCE):
            placed = hands.placed(rules, view.hand, view.taken, rummy.ADD_LEFT + start, unwritten(hands.Hands))
            lengths, clowns = hands.scoring_runs(rules, placed)
            write_lanes(memory.lengths, start, lengths)
            write_lanes(memory.clowns, start, clowns)
        memory.lower = expert.kept_below(plan, memory.height)
        facts.gain, facts.clowns = _steps(memory.best - expert.worth(plan), -10, 30), rules.clowns[view.taken]
    elif view.phase != rummy.CALLING:
        memory.advice = expert.choose_card(view, weights, plans)
    facts.phase, facts.players, facts.hand_size = view.phase, view.players, view.hand.size
    facts.richest_run, facts.turn = rules.richest_run, min(rummy.turn_number(view), 30)
    facts.to_target, facts.rival_to_target = min(rules.target - total, 60), min(rules.target - rival_total(view), 60)
    facts.lead = min(max(total - rival_total(view), -50), 50) >> 1
    facts.call_points = hands.all_clowns(rules, view.hand) + rules.finish_bonus
    facts.call_ends = min(max(rules.target - total - facts.call_points, -2), 12)
    facts.run_clowns = memory.run_clowns = hands.scoring_run(rules, view.hand)[1]
    facts.holes, facts.fitting = count_bits(expert.holes(plan)), min(expert.fitting_cards(plan) >> 1, 50)
    facts.worth = max(3 * expert.worth(plan) // expert.UNIT, -50)
    facts.face_up = int(view.market[0] > 0) + int(view.market[1] > 0) + int(view.market[2] > 0)
    facts.rival_known = rival_known(view)
    _see_next(view, memory, facts)


class MoveFacts(Record):
    """The learner's inputs about one move."""

    advised: int = whole()
    gain: int = whole("for a take, to the plan's worth; for a placing, against the expert's")
    fills: int = whole("holes, less those that it opens")
    clowns: int = whole("on the card taken, or pushed out; 0 for one that lies face down")
    run_gain: int = whole("in the clowns that would score if another called")
    sorts: int = whole()
    at_end: int = whole()
    use_to_next: int = whole()


@kernel
def _after_replacing(plan: SortingPlan, memory: Memory, value: int, place: int) -> tuple[int, int]:
    """The plan's worth and its kept cards, with the new card kept or not, whichever is better."""
    before, after, point = (1 << place) - 1, -(2 << place), expert.STRIDE * place + memory.height
    lower, higher = memory.lower & before, (plan.kept ^ memory.lower) & after
    left, right = highest_bit(lower), lowest_bit(higher)
    kept = expert.worth_to(plan, left) + expert.worth_between(plan, right, plan.end) + value
    kept -= expert.gap_cost(plan.points[left], point) + expert.gap_cost(point, plan.points[right])
    left, right = highest_bit(plan.kept & before), lowest_bit(plan.kept & after)
    wasted = expert.worth_to(plan, left) + expert.worth_between(plan, right, plan.end)
    wasted -= expert.gap_cost(plan.points[left], plan.points[right])
    return max(kept, wasted), count_bits(either(kept > wasted, lower | higher | 1 << place, plan.kept & ~(1 << place)))


@kernel
def _after_adding(plan: SortingPlan, memory: Memory, value: int, shift: int) -> tuple[int, int]:
    start, stop, stay = plan.points[0], plan.points[plan.end], expert.staying(plan, shift)
    beside = stay & either(shift > 0, ~memory.lower, memory.lower)
    first = either(shift > 0, expert.STRIDE + memory.height, start)
    last = expert.STRIDE * (plan.end - 1) + memory.height
    kept = value + expert.moved_worth(plan, beside, shift, first, either(shift > 0, stop, last))
    wasted = expert.moved_worth(plan, stay, shift, start, stop)
    return max(kept, wasted), 2 + either(kept > wasted, count_bits(beside) + 1, count_bits(stay))


@kernel
def _look_at_placing(view: View, weights: expert.Weights, memory: Memory, move: int, facts: MoveFacts) -> None:
    plan = memory.plans.plans[memory.plans.direction]
    value = expert.value_of(view, weights, view.taken)
    if move >= rummy.REPLACE:
        after, kept = _after_replacing(plan, memory, value, move - rummy.REPLACE + 1)
    else:
        after, kept = _after_adding(plan, memory, value, either(move == rummy.ADD_LEFT, 1, -1))
    facts.gain, facts.fills = _steps(after - memory.best, -24, 0), max(kept - count_bits(plan.kept), -2)
    facts.at_end = move < rummy.REPLACE
    dropped, placing = view.hand.cards[hands.leaving(view.hand.size, move)], move - rummy.ADD_LEFT
    counts = (facts.gain > -24) | facts.advised  # the rest is 0 for a move that wrecks the hand
    facts.clowns, facts.use_to_next = counts * view.rules.clowns[dropped], counts * _use_to_next(view, memory, dropped)
    facts.run_gain = counts * (memory.clowns[placing] - memory.run_clowns)
    facts.sorts = counts & (memory.lengths[placing] == view.hand.size)


@kernel
def look_at(view: View, weights: expert.Weights, memory: Memory, move: int, facts: MoveFacts) -> None:
    """Works out the inputs about one move."""
    facts.advised = move == memory.advice and view.phase != rummy.CALLING
    if move >= rummy.ADD_LEFT:
        _look_at_placing(view, weights, memory, move, facts)
    elif move < rummy.REFRESH and view.market[move] > 0:
        plans, card = memory.plans, view.market[move]
        gain = plans.placings[move] - expert.worth(plans.plans[plans.direction])
        facts.gain, facts.clowns = _steps(gain, -10, 30), view.rules.clowns[card]
        facts.use_to_next = _use_to_next(view, memory, card)


OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory, expert.Weights, "expert", temperature=0.25)
