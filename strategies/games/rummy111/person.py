"""A simulated human for MyRummy 111: keeps the cards that are already in order, and fills the gaps by eye."""

import numpy as np

from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.hands import mirrored
from montecard.sim.games.rummy111.moves import is_legal
from montecard.sim.games.rummy111.state import MAX_HAND, Hand, View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    below,
    chance,
    converted,
    either,
    has_bit,
    highest_bit,
    kernel,
    lane_set,
    lanes_of,
    larger,
    lowest_bit,
    nested,
    outlined,
    random_bit,
    read_lanes,
    reals,
    unwritten,
    whole,
    wholes,
    write_lanes,
)
from montecard.sim.language import msg
from montecard.sim.model.programs import ask
from montecard.strategies.contract import Strategy
from montecard.strategies.crowd.dials import Style, dial, lean
from montecard.strategies.games.rummy111.reference import take_blind

NOWHERE = -1
AT_ONCE = 8
LANE = lanes_of(range(AT_ONCE))
ROOM = 0.45  # of an even spread: the numbers that it likes to have for each position still to be filled
USUAL_GAMBLE = 0.3  # about a strong player's. At this setting its takes are left as they are.
SLIPS = 0.2  # the share of its unconsidered cards for which it fails to see a place
BLIND_BY_EYE = 0.45  # the share of turns on which no face-up card seems to help


class Dials(Style):
    """A person's habits at MyRummy."""

    gamble: float = dial(
        USUAL_GAMBLE,
        (0.2, 0.8),
        msg("about the share of its turns on which it takes a face-down card; at 1 it never takes one face up"),
        msg("people take a face-down card on {share} of their turns"),
        ("blind_takes", "turns"),
    )
    greed: float = dial(
        0.0,
        (0, 0.4),
        msg("the share of its sorted hands with which it plays on, though it would do better to call"),
        msg("people with a sorted hand play on for clowns on {share} of their chances"),
    )


class Order(Record):
    """A hand read in one direction, with the cards that are to stay."""

    descending: int = whole()
    kept: int = whole("the set of their positions")


class Chains(Record):
    """The best cards to keep up to each position of a hand, and up to one past its end."""

    ranks: Row = wholes(rummy.MAX_HAND + AT_ONCE)
    worth: Row = reals(rummy.MAX_HAND + AT_ONCE, "of those before it")
    before: Row = wholes(rummy.MAX_HAND + AT_ONCE, "the position of the last of those")


class Turn(Record):
    """What a person keeps in mind through one turn."""

    considers: int = whole("1 if it is thinking this turn through")
    round: int = whole("in which it last read its hand")
    turns: int = whole("of that round")
    order: Order = nested(Order)


@kernel
def rank(card: int, descending: int) -> int:
    """A card's number, mirrored if the hand is read in descending order."""
    return either(descending != 0, mirrored(card), card)


@kernel
def rank_at(hand: Hand, position: int, descending: int) -> int:
    """The rank of the card at a position.

    Just outside the hand stand one below the lowest and one above the highest.
    """
    inside = rank(hand.cards[position & MAX_HAND - 1], descending)
    return either(position < 0, rummy.LOWEST - 1, either(position < hand.size, inside, rummy.HIGHEST + 1))


@kernel
def cramp(hand: Hand, lower: int, higher: int, between: int) -> float:
    """The penalty, in cards, for having too few numbers to fill the positions between two kept cards."""
    wanted = ROOM * rummy.CARDS / hand.size * between
    penalty = between * larger(wanted / larger(higher - lower, 1) - 0.5, 0.0)
    return larger(penalty, 1e9 * (higher - lower <= between))


@kernel
def _extend(hand: Hand, chains: Chains, start: int, earlier: int) -> None:
    """Lets the chains from the position `start` on go through an earlier card, where that is better."""
    positions, ranks = LANE + start, read_lanes(chains.ranks, start, AT_ONCE)
    worth = chains.worth[earlier] + 1 - cramp(hand, chains.ranks[earlier], ranks, positions - earlier - 1)
    best, choice = read_lanes(chains.worth, start, AT_ONCE), read_lanes(chains.before, start, AT_ONCE)
    is_better = (worth > best) & (positions > earlier)
    write_lanes(chains.worth, start, either(is_better, worth, best))
    write_lanes(chains.before, start, either(is_better, earlier, choice))


@kernel
def _begin(hand: Hand, chains: Chains, start: int, descending: int) -> None:
    """Starts the chains from the position `start` on, each with no card before it."""
    ranks = rank(converted(read_lanes(hand.cards, start & MAX_HAND - 1, AT_ONCE), np.int64), descending)
    ranks = either(LANE + start < hand.size, ranks, rummy.HIGHEST + 1)
    write_lanes(chains.ranks, start, ranks)
    write_lanes(chains.worth, start, -cramp(hand, rummy.LOWEST - 1, ranks, LANE + start))
    write_lanes(chains.before, start, NOWHERE + 0 * LANE)


@outlined
def read_order(hand: Hand, order: Order) -> None:
    """Finds the direction and the cards to keep that give the highest count, less their `cramp` penalties."""
    up, down = unwritten(Chains), unwritten(Chains)
    for start in range(0, hand.size + 1, AT_ONCE):
        _begin(hand, up, start, 0)
        _begin(hand, down, start, 1)
        for earlier in range(min(start + AT_ONCE - 1, hand.size)):  # both ways, so that neither waits for itself
            _extend(hand, up, start, earlier)
            _extend(hand, down, start, earlier)
    order.descending = down.worth[hand.size] + 1 > up.worth[hand.size] + 1
    before = down.before if order.descending else up.before
    order.kept, last = 0, before[hand.size]
    while last != NOWHERE:
        order.kept, last = order.kept | 1 << last, before[last]


@outlined
def place_for(hand: Hand, order: Order, card: int, any_position: bool) -> int:
    """The open position at which a card helps most, or NOWHERE. With `any_position` it may replace a kept card."""
    choice, best, card = NOWHERE, -1e6 if any_position else 0.0, rank(card, order.descending)
    lower_kept = order.kept & lane_set(rank(read_lanes(hand.cards, 0, MAX_HAND), order.descending) < card)
    for position in range(max(highest_bit(lower_kept), 0), min(lowest_bit(order.kept ^ lower_kept) + 1, hand.size)):
        left = highest_bit(order.kept & (1 << position) - 1)
        right = min(lowest_bit(order.kept & -(2 << position)), hand.size)
        lower, higher = rank_at(hand, left, order.descending), rank_at(hand, right, order.descending)
        if any_position or not has_bit(order.kept, position):
            gain = 1 + cramp(hand, lower, higher, right - left - 1)
            gain -= cramp(hand, lower, card, position - left - 1) + cramp(hand, card, higher, right - position - 1)
            choice, best = either(gain > best, position, choice), larger(best, gain)
    return choice


@outlined
def by_eye(view: View, turn: Turn, rng: Stream) -> int:
    """Places the card taken; or takes a face-up card that helps, if there is one."""
    hand, order = view.hand, turn.order
    if turn.round != view.round or turn.turns != view.turns:
        turn.round, turn.turns = view.round, view.turns
        read_order(hand, order)
    if view.phase == rummy.PLACING:
        spare = (1 << hand.size) - 1 - order.kept
        position = place_for(hand, order, view.taken, spare == 0)
        if position == NOWHERE or (spare and chance(rng, SLIPS)):
            position = random_bit(rng, spare) if spare else below(rng, hand.size)
        return rummy.REPLACE + position
    for slot in range(rummy.SLOTS):
        if view.market[slot] > 0 and place_for(hand, order, view.market[slot], False) != NOWHERE:
            return slot
    return take_blind(view)


@kernel
def take(view: View, dials: Dials, move: int, usual: float, rng: Stream) -> int:
    """The chosen move for taking a card, or another, so that it takes face-down cards at the rate `gamble`."""
    is_blind = move >= rummy.SLOTS or view.market[move] <= 0
    if view.refreshed or lean(is_blind, dials.gamble, usual, rng) == is_blind:
        return move
    slot = below(rng, rummy.SLOTS)
    return (slot if view.market[slot] > 0 else move) if is_blind else take_blind(view)


def person(view: View, dials: Dials, turn: Turn, rng: Stream) -> int:
    """Plays a turn by thought or by eye, and gambles and plays on as its habits say."""
    if view.phase == rummy.TAKING and not view.refreshed:
        turn.considers = chance(rng, dials.skill)
    if view.phase == rummy.CALLING and chance(rng, dials.greed):
        return rummy.PLAY_ON
    if turn.considers:
        move = ask(dials.base, view, turn, 0, rng)
    else:
        move = rummy.CALL if view.phase == rummy.CALLING else by_eye(view, turn, rng)
    if view.phase != rummy.TAKING or not is_legal(view, move):
        return move
    return take(view, dials, move, USUAL_GAMBLE if turn.considers else BLIND_BY_EYE, rng)


PERSON = Strategy(
    "person",
    msg("a fallible player, who gambles on face-down cards and plays on as its dials say"),
    person,
    Dials,
    Turn,
)
