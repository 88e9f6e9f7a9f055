"""A learned player's inputs in MyRummy 111: the expert's plan, each move's effect on it, and the standings."""

from montecard.sim.games.rummy111 import hands
from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.features import rival_known, rival_total
from montecard.sim.games.rummy111.state import Hand, View
from montecard.sim.kit import (
    Record,
    Stream,
    blank,
    copy_record,
    count_bits,
    either,
    highest_bit,
    kernel,
    left_of,
    lowest_bit,
    nested,
    outlined,
    whole,
)
from montecard.strategies.games.rummy111 import expert
from montecard.strategies.games.rummy111.expert import SortingPlan
from montecard.strategies.learned.observation import Observation


class Memory(Record):
    """What `look` works out for `look_at`, and the expert's plans."""

    plans: expert.Memory = nested(expert.Memory)
    advice: int = whole()
    height: int = whole("of the card being placed")
    lower: int = whole("the set of kept places before it")
    best: int = whole("the worth of the hand with it placed as well as can be")
    next_order: int = whole("1 if the next player's known cards rise, -1 if they fall, or 0")
    run_clowns: int = whole()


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
    size = abs(amount) * 16 // expert.UNIT
    size = min(size, 6 + size // 4, 14 + size // 12)
    return min(max(either(amount < 0, -size, size), low), high)


@kernel
def _see_next(view: View, memory: Memory, facts: Facts) -> None:
    seat, slant = left_of(view, view.seat), 0
    for position in range(view.hand_sizes[seat]):
        card = view.known[seat].cards[position]
        facts.next_known += card > 0
        slant += (card > 0) * (2 * card - rummy.LOWEST - rummy.HIGHEST) * (2 * position + 1 - view.hand_sizes[seat])
    memory.next_order = int(slant > 0) - int(slant < 0)


@outlined
def _use_to_next(view: View, memory: Memory, card: int) -> int:
    """0 if nothing is known of the next player; else 1, plus the unknown places in its hand that the card suits."""
    seat = left_of(view, view.seat)
    size, known, suited = view.hand_sizes[seat], view.known[seat].cards, 0
    if memory.next_order == 0:
        return 0
    band = hands.band_of(card if memory.next_order > 0 else hands.mirrored(card), size)
    for position in range(max(band - 1, 0), min(band + 2, size)):
        before = known[position - 1] if position else 0
        after = known[position + 1] if position + 1 < size else 0
        fits = (before <= 0 or (card - before) * memory.next_order > 0) and (
            after <= 0 or (after - card) * memory.next_order > 0
        )
        suited += known[position] <= 0 and fits
    return 1 + suited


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
    value, hand = expert.value_of(view, weights, view.taken), blank(Hand)
    if move >= rummy.REPLACE:
        after, kept = _after_replacing(plan, memory, value, move - rummy.REPLACE + 1)
    else:
        after, kept = _after_adding(plan, memory, value, either(move == rummy.ADD_LEFT, 1, -1))
    facts.gain, facts.fills = _steps(after - memory.best, -24, 0), max(kept - count_bits(plan.kept), -2)
    facts.at_end = move < rummy.REPLACE
    if facts.gain > -24 or facts.advised:  # the rest is not worth working out for a move that wrecks the hand
        copy_record(hand, view.hand)
        dropped = hands.put(hand.cards, hand.size, move, view.taken)
        facts.clowns, facts.use_to_next = view.rules.clowns[dropped], _use_to_next(view, memory, dropped)
        length, clowns = hands.scoring_run(view.rules, hand)
        facts.run_gain, facts.sorts = clowns - memory.run_clowns, length == hand.size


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
