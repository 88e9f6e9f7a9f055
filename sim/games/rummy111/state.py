"""The data layouts of MyRummy 111's state and view. A card is its number, from 2 to 111.

In a view's field for a card that may be hidden, a value above 0 is the card. Any other value is minus the number of
reshuffles before the card was drawn, which is all that is publicly known of it.
"""

from collections.abc import Sequence

from montecard.sim.kit import (
    BaseState,
    BaseView,
    Record,
    Row,
    count_bits,
    either,
    kernel,
    many,
    nested,
    small,
    whole,
    wholes,
)

SEATS, SLOTS, MAX_HAND = 5, 3, 32
LOWEST, HIGHEST = 2, 111
CARDS = HIGHEST - LOWEST + 1
NOBODY = -1

TAKING, PLACING, CALLING = range(3)
ASCENDING, DESCENDING, EITHER = range(3)

# The moves of each decision are neighbouring numbers. Taking a card is the number of its slot.
REFRESH, CALL, PLAY_ON, ADD_LEFT, ADD_RIGHT, REPLACE = range(SLOTS, SLOTS + 6)

HISTORY = 512
HALF = 56  # a set of cards is two sets of bits: the cards below this, and the rest


class Rules(Record):
    """MyRummy's options, as kernels read them."""

    finish_bonus: int = whole()
    target: int = whole()
    max_turns: int = whole()
    richest_run: int = whole("1 if the run with most clowns scores, 0 if the longest does")
    clowns: Row = small(HIGHEST + 1, "by card")


class Hand(Record):
    """A seat's row of cards."""

    size: int = whole("cards held")
    cards: Row = small(MAX_HAND, "from the left")


class Known(Record):
    """What the whole table knows of one hand."""

    cards: Row = wholes(MAX_HAND, "from the left: the card if it was taken face up, else 0 or less", bits=16)


class View(BaseView):
    """What a seat knows in MyRummy."""

    phase: int = whole("the decision: TAKING, PLACING or CALLING")
    hand: Hand = nested(Hand, "your cards")
    taken: int = whole("the card that you are placing, else 0")
    slot: int = whole("the slot that was last taken from")
    refreshed: int = whole("1 if the market was refreshed in this turn")
    market: Row = wholes(SLOTS, "by slot: the card, or 0 or less if face down; a taken card stays until it is placed")
    round: int = whole("1 in the first round")
    turns: int = whole("cards placed in this round, by all players")
    pile: int = whole("cards in the draw pile")
    hand_sizes: Row = wholes(SEATS, "by seat")
    totals: Row = wholes(SEATS, "by seat, the points of finished rounds")
    last_scores: Row = wholes(SEATS, "by seat, the points of the last finished round")
    known: Sequence[Known] = many(Known, SEATS, "by seat, what everyone knows of its hand")
    out_of_reach: Row = wholes(2, "the set of cards that are set aside or known to be in a hand, for has_card")
    aside_count: int = whole("cards set aside")
    aside: Row = small(CARDS, "the first aside_count are the cards set aside, in order")
    reshuffles: int = whole("times in this round that the cards set aside became the draw pile")
    reshuffled_in: Row = wholes(HIGHEST + 1, "by card, the last reshuffle that it was in, or 0", bits=16)
    history: Row = wholes(HISTORY, "turn i of this round is history[i % HISTORY], for the entry_ functions", bits=32)
    rules: Rules = nested(Rules, "the options")


class Metrics(Record):
    """What is counted in each game of MyRummy."""

    rounds: int = whole("rounds played")
    turns: int = whole("turns of all players, in all rounds")
    refreshes: int = whole("times that the market was refreshed")
    stalled_rounds: int = whole("rounds that max_turns stopped")
    blind_takes: int = whole("cards taken face down")
    end_moves: int = whole("cards added at one end that pushed out the card at the other")
    calls_declined: int = whole("times that a player with a sorted hand played on")


class State(BaseState):
    """A game of MyRummy, with its hidden cards."""

    view: View = nested(View)
    metrics: Metrics = nested(Metrics)
    sizes_by_player: Row = small(SEATS)
    hands: Sequence[Hand] = many(Hand, SEATS)
    market: Row = wholes(SLOTS, "by slot, face up or not")
    drawn: int = whole("the draw pile is the view.pile cards of the deck from here on, in no order")
    deck: Row = small(CARDS)


@kernel
def has_card(cards: Row, card: int) -> bool:
    # Whether a set of cards holds a card.
    upper = int(card >= HALF)
    return cards[upper] >> card - HALF * upper & 1 != 0


@kernel
def mark_card(cards: Row, card: int, member: bool) -> None:
    """Puts a card into a set, or takes it out."""
    upper = int(card >= HALF)
    bit = card - HALF * upper
    cards[upper] = cards[upper] & ~(1 << bit) | int(member) << bit


@kernel
def cards_below(cards: Row, card: int) -> int:
    """How many members of a set are lower than a card."""
    is_upper = card >= HALF
    lower = count_bits(cards[int(is_upper)] & (1 << card - HALF * is_upper) - 1)
    return lower + either(is_upper, count_bits(cards[0]), 0)


@kernel
def remember_turn(view: View, seat: int, move: int, dropped: int) -> None:
    """Adds a turn to the round's history, packed for the `entry_` functions."""
    entry = seat | view.slot << 3 | view.refreshed << 5 | move << 6 | dropped << 12
    view.history[view.turns & HISTORY - 1] = entry | max(view.market[view.slot], 0) << 19


@kernel
def entry_seat(entry: int) -> int:
    # The seat whose turn it was.
    return entry & 7


@kernel
def entry_slot(entry: int) -> int:
    # The market's slot that it took from.
    return entry >> 3 & 3


@kernel
def entry_refreshed(entry: int) -> int:
    # 1 if it refreshed the market first.
    return entry >> 5 & 1


@kernel
def entry_move(entry: int) -> int:
    """ADD_LEFT, ADD_RIGHT, or REPLACE plus a position."""
    return entry >> 6 & 63


@kernel
def entry_dropped(entry: int) -> int:
    # The card that it pushed out.
    return entry >> 12 & 127


@kernel
def entry_taken(entry: int) -> int:
    """The card taken, or 0 if it lay face down."""
    return entry >> 19


@kernel
def starter(view: View) -> int:
    """The seat that started this round."""
    return (view.round - 1) % view.players


@kernel
def turn_number(view: View) -> int:
    """1 in the mover's first turn of the round. At a call, the turn that has just been counted is still going on."""
    return (view.turns - (view.phase == CALLING)) // view.players + 1
