"""The data layouts of Spicy: its state, a seat's view, its options and its metrics."""

from collections.abc import Sequence

from montecard.sim.games.spicy.cards import KINDS
from montecard.sim.kit import BaseState, BaseView, Record, Row, kernel, many, nested, small, whole, wholes

SEATS = 6
MAX_COPIES, MAX_WILDS = 10, 30
MAX_CARDS = 30 * MAX_COPIES + 2 * MAX_WILDS
NOBODY = -1

TURN, CHALLENGING, COPYING, TUCKING = range(4)

HISTORY = 256
PLAYED, COPIED, PASSED, TUCKED, CHALLENGED, TOOK_TROPHY = range(6)


class Rules(Record):
    """Spicy's options, as kernels read them."""

    hand_size: int = whole("cards dealt, and drawn after a trophy")
    penalty_draw: int = whole("cards drawn by the loser of a challenge")
    pass_draw: int = whole("cards drawn for a pass")
    trophy_points: int = whole("points for a trophy")
    trophies: int = whole("trophies in the game")
    trophies_to_win: int = whole("trophies that win at once")
    copies: int = whole("of each plain card")
    spice_wilds: int = whole("in the deck")
    number_wilds: int = whole("in the deck")
    end_depth: int = whole("nominal: without the jitter")
    end_jitter: int = whole("how far World's End may lie from its nominal depth")
    we_love_chili: int = whole("1 if in play")
    start_it_up: int = whole("1 if in play")
    turn_it_up: int = whole("1 if in play")
    spice_raider: int = whole("1 if in play")
    change_your_luck: int = whole("1 if in play")
    copy_cat: int = whole("1 if in play")
    deck_size: int = whole("all cards, those dealt included")
    ask_orders: int = whole("how many orders of asking there are to draw from: 1 if clockwise")
    legal_after: Row = wholes(KINDS, "by declaration, the set of those that may follow it", bits=32)
    spice_right: Row = wholes(KINDS, "by declaration, the set of cards that are right on its spice")
    number_right: Row = wholes(KINDS, "by declaration, the set of cards that are right on its number")


class Hand(Record):
    """What only one seat knows."""

    copies: Row = small(KINDS, "by card, how many are held")
    laid: Row = small(KINDS, "by card, how many this seat has put in a pile and no challenge has shown")


class View(BaseView):
    """What a seat knows in Spicy."""

    phase: int = whole("the decision: TURN, CHALLENGING, COPYING or TUCKING")
    held: int = whole("the set of cards in your hand")
    legal: int = whole("the set of declarations that may be made next")
    pile: int = whole("cards in the pile")
    declaration: int = whole("what the top card was declared as, if the pile has cards")
    owner: int = whole("who laid the top card, or NOBODY if no card can be challenged")
    is_copy: int = whole("1 if the top card is a copy")
    passer: int = whole("who passed last since the top card was laid, or NOBODY")
    raider: int = whole("who raids when the next card is laid, or NOBODY")
    tucked: int = whole("cards tucked beneath the top card")
    drawn: int = whole("cards drawn so far, the deal included")
    own: Hand = nested(Hand, "your cards")
    hand_sizes: Row = wholes(SEATS, "by seat")
    cards_won: Row = wholes(SEATS, "by seat")
    trophies: Row = wholes(SEATS, "by seat")
    shown: Row = small(KINDS, "by card, how many challenges have shown")
    history_length: int = whole("entries so far; entry i is history[i % HISTORY]")
    history: Row = wholes(HISTORY, "what was done, for entry_kind, entry_seat, entry_card and entry_trait", bits=16)
    rules: Rules = nested(Rules, "the options")


class Metrics(Record):
    """What is counted in each game of Spicy."""

    plays: int = whole("cards played, copies included")
    passes: int = whole("passes")
    challenges: int = whole("challenges made")
    challenges_won: int = whole("challenges that the challenger won")
    trophies: int = whole("trophies taken")
    end_two_trophies: int = whole("1 if one player's trophies ended the game")
    end_all_trophies: int = whole("1 if the last trophy ended the game")
    end_worlds_end: int = whole("1 if World's End ended the game")
    lies: int = whole("cards played that were wrong on a trait, wilds included")


class State(BaseState):
    """A game of Spicy, with its hidden cards."""

    view: View = nested(View)
    metrics: Metrics = nested(Metrics)
    top_card: int = whole()
    to_ask: int = whole("the seats still to be asked, each plus 1, in 3 bits apiece")
    worlds_end: int = whole("the count of cards drawn at which World's End shows")
    held: Row = wholes(SEATS, "by seat, the set of cards in hand")
    hands: Sequence[Hand] = many(Hand, SEATS)
    deck: Row = small(MAX_CARDS, "those from view.drawn on are still to be drawn, in no order")


@kernel
def remember(view: View, kind: int, seat: int, card: int, trait: int) -> None:
    """Adds an entry to the history, packed for the `entry_` functions."""
    view.history[view.history_length & HISTORY - 1] = kind | seat << 3 | card << 6 | trait << 11
    view.history_length += 1


@kernel
def oldest_entry(view: View) -> int:
    """The index of the first entry that the history still holds."""
    return max(view.history_length - HISTORY, 0)


@kernel
def entry_at(view: View, index: int) -> int:
    # The history's entry of that index.
    return view.history[index & HISTORY - 1]


@kernel
def entry_kind(entry: int) -> int:
    """PLAYED, COPIED, PASSED, TUCKED, CHALLENGED or TOOK_TROPHY."""
    return entry & 7


@kernel
def entry_seat(entry: int) -> int:
    # The seat that acted.
    return entry >> 3 & 7


@kernel
def entry_card(entry: int) -> int:
    """The declaration of a play or a copy; the card that a challenge showed."""
    return entry >> 6 & 31


@kernel
def entry_trait(entry: int) -> int:
    """What a challenge named: 0 the spice, 1 the number, 2 both (of a copy)."""
    return entry >> 11
