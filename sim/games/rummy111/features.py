"""The features and facts that text strategies have for MyRummy 111."""

from collections.abc import Callable
from typing import Any

import numpy as np

from montecard.sim.games.rummy111 import hands
from montecard.sim.games.rummy111.events import DIRECTIONS, PLACINGS
from montecard.sim.games.rummy111.hands import AT_ONCE, LANE, Hands
from montecard.sim.games.rummy111.moves import legal_moves, may_refresh
from montecard.sim.games.rummy111.state import (
    ADD_LEFT,
    CALL,
    CALLING,
    CARDS,
    MAX_HAND,
    PLACING,
    PLAY_ON,
    REFRESH,
    REPLACE,
    SLOTS,
    TAKING,
    View,
    turn_number,
)
from montecard.sim.kit import (
    Action,
    BulkFeature,
    Fact,
    Feature,
    Lanes,
    Record,
    Row,
    blank,
    count_bits,
    either,
    kernel,
    lane_max,
    lane_set,
    lane_sum,
    lanes_of,
    outlined,
    read_lanes,
    smaller,
    unwritten,
    wholes,
)

WITH_A_CARD = ("take", "place")
POSITIONS = lanes_of(range(MAX_HAND), np.int16)

Measure = Callable[[View, Hands], Lanes]


@kernel
def takes(view: View, moves: Row) -> int:
    """Lists the market's slots, when a card is to be taken."""
    moves[0], moves[1], moves[2] = 0, 1, 2
    return SLOTS if view.phase == TAKING else 0


@kernel
def refreshes(view: View, moves: Row) -> int:
    """Lists the refresh, when it is allowed."""
    moves[0] = REFRESH
    return int(view.phase == TAKING and may_refresh(view))


@kernel
def places(view: View, moves: Row) -> int:
    """Lists the ways to place the card taken."""
    return legal_moves(view, moves) if view.phase == PLACING else 0


@kernel
def calls(view: View, moves: Row) -> int:
    """Lists the call, for a sorted hand."""
    moves[0] = CALL
    return int(view.phase == CALLING)


@kernel
def plays_on(view: View, moves: Row) -> int:
    """Lists playing on, for a sorted hand."""
    moves[0] = PLAY_ON
    return int(view.phase == CALLING)


@kernel
def card_of(view: View, move: int) -> int:
    """The card that a move takes or places; 0 if it is still face down."""
    return max(view.market[move], 0) if move < SLOTS else view.taken


@kernel
def dropped(view: View, move: int) -> int:
    """The card that a placing pushes out."""
    return view.hand.cards[hands.leaving(view.hand.size, move)]


@kernel
def rival_total(view: View) -> int:
    """The highest total of the other seats."""
    best = 0
    for seat in range(view.players):
        best = max(best, view.totals[seat] * (seat != view.seat))
    return best


@kernel
def known_hand(view: View, seat: int) -> Lanes:
    """By position, the card if the seat took it face up, and otherwise 0 or less."""
    return either(view.hand_sizes[seat] > POSITIONS, read_lanes(view.known[seat].cards, 0, MAX_HAND), 0)


@kernel
def known_cards(view: View, seat: int) -> int:
    """The cards that a seat took face up and still holds."""
    return count_bits(lane_set(known_hand(view, seat) > 0))


@kernel
def rival_known(view: View) -> int:
    """The most cards that any other seat took face up and still holds."""
    most = 0
    for seat in range(view.players):
        most = max(most, known_cards(view, seat) * (seat != view.seat))
    return most


@kernel
def gap(view: View, move: int) -> int:
    """The difference between the card placed and the closer in value of its new neighbours."""
    hand, nearest = view.hand, CARDS
    left, right = (move - REPLACE - 1, move - REPLACE + 1) if move >= REPLACE else (hand.size - 1, hand.size)
    if move == ADD_LEFT:
        left, right = -1, 0
    if left >= 0:
        nearest = abs(view.taken - hand.cards[left])
    if right < hand.size:
        nearest = min(nearest, abs(view.taken - hand.cards[right]))
    return nearest


@kernel
def off_band(view: View, move: int, card: int) -> int:
    """The positions between where a placing leaves a card and where an evenly spread hand has it."""
    return abs(hands.landing(view.hand.size, move) - hands.band_of(card, view.hand.size))


class _Listed(Record):
    """One move, and a feature's value for it."""

    moves: Row = wholes(1)
    values: Row = wholes(1)


def _as_it_is(measure: Measure) -> Callable[[View], int]:
    return outlined(lambda view: measure(view, hands.spread(view.rules, view.hand, unwritten(Hands)))[0])


def _once_placed(name: str, doc: str, measure: Measure, actions: tuple[str, ...], sign: int, gain: bool) -> BulkFeature:
    """A measure of the hand as a move leaves it, or else its `gain`. A take has the highest, times `sign`, of any."""
    now = _as_it_is(measure)

    @outlined
    def from_move(view: View, card: int, first: int) -> Lanes:
        return measure(view, hands.placed(view.rules, view.hand, card, first, unwritten(Hands)))

    @kernel
    def best_placed(view: View, card: int) -> int:
        most, end = -CARDS * CARDS, REPLACE + view.hand.size
        for first in range(ADD_LEFT, end, AT_ONCE):
            most = max(most, lane_max(either(LANE + first < end, sign * from_move(view, card, first), most)))
        return sign * most

    @outlined
    def values(view: View, moves: Row, count: int, found: Row) -> None:
        first, measured, before, is_measured = -AT_ONCE, LANE, 0, False
        for place in range(count):
            move, card = moves[place], card_of(view, moves[place])
            if gain != (card == 0) and not is_measured:
                before, is_measured = now(view), True
            if move >= SLOTS and not first <= move < first + AT_ONCE:
                first, measured = move, from_move(view, card, move)
            after = measured[move - first] if move >= SLOTS else best_placed(view, card) if card else before
            found[place] = after - gain * before

    @kernel
    def value(view: View, move: int) -> int:
        listed = blank(_Listed)
        listed.moves[0] = move
        values(view, listed.moves, 1, listed.values)
        return listed.values[0]

    return BulkFeature(name, doc, value, actions, values=values)


def _now_and_after(name: str, doc: str, measure: Measure, best: str, now: Any = None) -> tuple[Feature, Feature]:
    """A measure of the hand as it is, and as a move would leave it. `best` is "lowest" or "highest"."""
    after_doc = f"{name} once the card is placed; for a take, the {best} possible, or {name} itself if face down"
    after = _once_placed(
        f"{name}_after", after_doc, kernel(measure), WITH_A_CARD, 1 if best == "highest" else -1, False
    )
    return Feature(name, doc, now or _as_it_is(measure)), after


@kernel
def _keepers(view: View, placed: Hands) -> Lanes:
    return hands.keepers_in(placed)[0]


@kernel
def _clowns(view: View, placed: Hands) -> Lanes:
    clowns = 0 * LANE
    for position in range(placed.size):
        clowns += placed.at[position].clowns
    return clowns


ACTIONS = (
    Action("take", "take a card from the market, face up or face down", takes),
    Action("refresh", "set three face-up cards aside, and lay three new ones face down", refreshes),
    Action("place", "put the card taken into your hand", places),
    Action("call", "end the round with a sorted hand", calls),
    Action("play_on", "do not call, though your hand is sorted", plays_on),
)

FEATURES = (
    Feature("round", "1 in the first round", lambda view: view.round),
    Feature("turn", "1 in your first turn of the round", turn_number),
    Feature("hand", "cards in your hand", lambda view: view.hand.size),
    Feature("total", "your points from finished rounds", lambda view: view.totals[view.seat]),
    Feature("rival_total", "the highest total of the other players", rival_total),
    Feature("to_target", "the points that you lack", lambda view: view.rules.target - view.totals[view.seat]),
    Feature(
        "call_points",
        "what a call would score with the clowns now in your hand",
        lambda view: hands.all_clowns(view.rules, view.hand) + view.rules.finish_bonus,
    ),
    Feature("rival_known", "the most cards that any other player took face up and still holds", rival_known),
    Feature("deck_left", "cards in the draw pile", lambda view: view.pile),
    Feature(
        "leaning", "the order in which fewer cards are missing", lambda view: hands.leaning(view.hand), (), DIRECTIONS
    ),
    *_now_and_after(
        "missing",
        "the fewest cards that you must replace, where they stand, to sort your hand",
        lambda view, placed: smaller(hands.missing_in(placed, False), hands.missing_in(placed, True)),
        "lowest",
        lambda view: hands.fewest_missing(view.hand),
    ),
    *_now_and_after(
        "missing_up", "missing, for ascending order", lambda view, placed: hands.missing_in(placed, False), "lowest"
    ),
    *_now_and_after(
        "missing_down", "missing, for descending order", lambda view, placed: hands.missing_in(placed, True), "lowest"
    ),
    *_now_and_after(
        "run_length",
        "cards in the run that would score",
        lambda view, placed: hands.scoring_runs(view.rules, placed)[0],
        "highest",
    ),
    *_now_and_after(
        "run_clowns",
        "clowns in the run that would score",
        lambda view, placed: hands.scoring_runs(view.rules, placed)[1],
        "highest",
    ),
    *_now_and_after("hand_clowns", "clowns in your hand", _clowns, "highest"),
    Feature("card", "the card's number; 0 if it is still face down", card_of, WITH_A_CARD),
    Feature(
        "clowns",
        "the card's clowns; 0 if it is still face down",
        lambda view, move: view.rules.clowns[card_of(view, move)],
        WITH_A_CARD,
    ),
    Feature(
        "face_up",
        "1 if the card lies, or lay, face up",
        lambda view, move: int(view.market[move if move < SLOTS else view.slot] > 0),
        WITH_A_CARD,
    ),
    Feature("slot", "the market's slot, 0 to 2", lambda view, move: move, ("take",)),
    Feature("placing", "the kind of move", lambda view, move: min(move, REPLACE) - ADD_LEFT, ("place",), PLACINGS),
    Feature(
        "position",
        "where the card will stand, from 0 at the left",
        lambda view, move: hands.landing(view.hand.size, move),
        ("place",),
    ),
    Feature("dropped", "the card pushed out", dropped, ("place",)),
    Feature("dropped_clowns", "its clowns", lambda view, move: view.rules.clowns[dropped(view, move)], ("place",)),
    Feature("gap", "the difference between the card and the closer in value of its new neighbours", gap, ("place",)),
    Feature(
        "off_band_up",
        "positions between the card and its place in an evenly spread ascending hand",
        lambda view, move: off_band(view, move, view.taken),
        ("place",),
    ),
    Feature(
        "off_band_down",
        "positions between the card and its place in an evenly spread descending hand",
        lambda view, move: off_band(view, move, hands.mirrored(view.taken)),
        ("place",),
    ),
    *_now_and_after(
        "keepers",
        "the most cards that are in one order and leave room in their gaps: 6 numbers a position, in a hand of 12",
        _keepers,
        "highest",
    ),
    _once_placed("new_keepers", "keepers_after less keepers", _keepers, WITH_A_CARD, 1, True),
    _once_placed(
        "fitting_after",
        "the numbers in the gaps between keepers, once the card is placed",
        kernel(lambda view, placed: hands.keepers_in(placed)[1]),
        ("place",),
        1,
        False,
    ),
)


@kernel
def slope(view: View, seat: int) -> int:
    """Above 0 if the cards that the seat is known to hold suit an ascending hand better than a descending one."""
    size, known = view.hand_sizes[seat], known_hand(view, seat)
    off_down, off_up = hands.band_of(hands.mirrored(known), size) - POSITIONS, hands.band_of(known, size) - POSITIONS
    return lane_sum(either(known > 0, abs(off_down) - abs(off_up), 0))


@kernel
def wants(view: View, seat: int, card: int) -> int:
    """Whether the card's place in an evenly spread hand is free of the known cards, and in order with them all."""
    known, lean = known_hand(view, seat), slope(view, seat)
    place = hands.band_of(either(lean > 0, card, hands.mirrored(card)), view.hand_sizes[seat])
    clashes = (known > 0) & ((known - card) * (POSITIONS - place) * either(lean > 0, 1, -1) <= 0)
    return int((card != 0) & (lean != 0) & (lane_set(clashes) == 0))


FACTS = (
    Fact("score", "its points from finished rounds", lambda view, seat: view.totals[seat]),
    Fact("to_target", "the points that it lacks", lambda view, seat: view.rules.target - view.totals[seat]),
    Fact("hand", "cards in its hand", lambda view, seat: view.hand_sizes[seat]),
    Fact("known", "cards that it took face up and still holds", known_cards),
    Fact(
        "wants",
        "1 if the card lies face up and would fill a gap among the cards that it took face up, in the order they show",
        lambda view, seat, move: wants(view, seat, card_of(view, move)),
        ("take",),
    ),
    Fact(
        "wants_dropped",
        "1 if the card pushed out would fill such a gap",
        lambda view, seat, move: wants(view, seat, dropped(view, move)),
        ("place",),
    ),
)
