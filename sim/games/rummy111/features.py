"""The features and facts that text strategies have for MyRummy 111."""

from collections.abc import Callable

from montecard.sim.games.rummy111 import hands
from montecard.sim.games.rummy111.events import DIRECTIONS, PLACINGS
from montecard.sim.games.rummy111.moves import legal_moves, may_refresh
from montecard.sim.games.rummy111.state import (
    ADD_LEFT,
    CALL,
    CALLING,
    CARDS,
    PLACING,
    PLAY_ON,
    REFRESH,
    REPLACE,
    SLOTS,
    TAKING,
    Hand,
    View,
    turn_number,
)
from montecard.sim.kit import Action, Fact, Feature, Row, blank, copy_record, kernel, outlined

WITH_A_CARD = ("take", "place")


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
def known_cards(view: View, seat: int) -> int:
    """The cards that a seat took face up and still holds."""
    count = 0
    for position in range(view.hand_sizes[seat]):
        count += view.known[seat].cards[position] > 0
    return count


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


def _once_placed(measure: Callable[[View, Hand], int]) -> Callable[[View, int, int], int]:
    @outlined
    def once_placed(view: View, card: int, move: int) -> int:
        hand = blank(Hand)
        copy_record(hand, view.hand)
        hands.put(hand.cards, hand.size, move, card)
        return measure(view, hand)

    return once_placed


def _now_and_after(name: str, doc: str, measure: Callable[[View, Hand], int], best: str) -> tuple[Feature, Feature]:
    """A measure of the hand as it is, and as a move would leave it. `best` is "lowest" or "highest"."""
    sign = 1 if best == "highest" else -1
    once_placed = _once_placed(measure)

    @kernel
    def after(view: View, move: int) -> int:
        card = card_of(view, move)
        if move >= SLOTS:
            return once_placed(view, card, move)
        if card == 0:
            return measure(view, view.hand)
        most = sign * once_placed(view, card, ADD_LEFT)
        for placing in range(ADD_LEFT + 1, REPLACE + view.hand.size):
            most = max(most, sign * once_placed(view, card, placing))
        return sign * most

    after_doc = f"{name} once the card is placed; for a take, the {best} possible, or {name} itself if face down"
    return (
        Feature(name, doc, lambda view: measure(view, view.hand)),
        Feature(f"{name}_after", after_doc, after, WITH_A_CARD),
    )


_KEEPERS, _KEEPERS_AFTER = _now_and_after(
    "keepers",
    "the most cards that are in one order and leave room in their gaps: 6 numbers a position, in a hand of 12",
    lambda view, hand: hands.keepers(hand)[0],
    "highest",
)
keepers_after = _KEEPERS_AFTER.value
fitting_once_placed = _once_placed(lambda view, hand: hands.keepers(hand)[1])


@kernel
def new_keepers(view: View, move: int) -> int:
    """The keepers that a move adds to the hand."""
    return int(keepers_after(view, move)) - hands.keepers(view.hand)[0] if card_of(view, move) else 0


@kernel
def fitting_after(view: View, move: int) -> int:
    """The numbers in the gaps between keepers, once the card is placed."""
    return fitting_once_placed(view, view.taken, move)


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
        lambda view, hand: hands.fewest_missing(hand),
        "lowest",
    ),
    *_now_and_after(
        "missing_up", "missing, for ascending order", lambda view, hand: hands.missing(hand, False), "lowest"
    ),
    *_now_and_after(
        "missing_down", "missing, for descending order", lambda view, hand: hands.missing(hand, True), "lowest"
    ),
    *_now_and_after(
        "run_length",
        "cards in the run that would score",
        lambda view, hand: hands.scoring_run(view.rules, hand)[0],
        "highest",
    ),
    *_now_and_after(
        "run_clowns",
        "clowns in the run that would score",
        lambda view, hand: hands.scoring_run(view.rules, hand)[1],
        "highest",
    ),
    *_now_and_after(
        "hand_clowns", "clowns in your hand", lambda view, hand: hands.all_clowns(view.rules, hand), "highest"
    ),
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
    _KEEPERS,
    _KEEPERS_AFTER,
    Feature("new_keepers", "keepers_after less keepers", new_keepers, WITH_A_CARD),
    Feature(
        "fitting_after", "the numbers in the gaps between keepers, once the card is placed", fitting_after, ("place",)
    ),
)


@kernel
def slope(view: View, seat: int) -> int:
    """Above 0 if the cards that the seat is known to hold suit an ascending hand better than a descending one."""
    size, lean = view.hand_sizes[seat], 0
    for position in range(size):
        card = int(view.known[seat].cards[position])
        if card > 0:
            lean += abs(hands.band_of(hands.mirrored(card), size) - position) - abs(
                hands.band_of(card, size) - position
            )
    return lean


@outlined
def wants(view: View, seat: int, card: int) -> int:
    """Whether the card's place in an evenly spread hand is free of the known cards, and in order with them all."""
    size, lean = view.hand_sizes[seat], slope(view, seat)
    if card == 0 or lean == 0:
        return 0
    place = hands.band_of(card if lean > 0 else hands.mirrored(card), size)
    for position in range(size):
        known = int(view.known[seat].cards[position])
        if known > 0 and (known - card) * (position - place) * lean <= 0:
            return 0
    return 1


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
