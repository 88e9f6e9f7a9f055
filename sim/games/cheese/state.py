"""The data layouts of Go da Cheese: its state, a seat's view, its options and its metrics."""

from collections.abc import Sequence

from montecard.sim.games.cheese.cards import KINDS, UNKNOWN
from montecard.sim.kit import BaseState, BaseView, Record, Row, either, kernel, many, nested, small, whole, wholes

SEATS = 5
BATCH = 3  # cards are drawn and placed in threes
CHEESES_A_PLAYER = 2
MAX_QUEUES, MAX_CHEESES = CHEESES_A_PLAYER * SEATS, 32
MAX_DECK = 36
MAX_QUEUE = SEATS * MAX_DECK // BATCH  # a turn adds at most one card to a queue, whose places must fit a bit mask

TURN, PICKING, LAYING, FACING = range(4)


class Rules(Record):
    """Go da Cheese's options, as kernels read them."""

    hand_limit: int = whole()
    cat_catch: int = whole()
    reach_by_places: int = whole("1 under cat_reach=places")
    must_hide: int = whole("1 under marked=must")
    deck_size: int = whole("each player's cards")
    copies: Row = small(KINDS, "by card, how many each player has")
    points: Row = wholes(KINDS, "by card", bits=16)


class Hand(Record):
    """What only one seat knows."""

    held: int = whole("the set of cards in hand")
    copies: Row = small(KINDS, "by card, how many are in hand")
    laid: Row = small(MAX_DECK, "the cards that this seat has laid, in order")


class Seat(Record):
    """What all know of a seat."""

    hand: int = whole("cards in hand")
    deck: int = whole("cards still to be drawn")
    laid: int = whole("cards laid")
    shown: Row = small(KINDS + 2, "how many of the cards laid show as each card, as UNKNOWN and as UNKNOWN_MARKED")


class Queue(Record):
    """The cards that wait at one cheese. Place 0 is at the front."""

    cheese: int = whole("how many mice it feeds")
    length: int = whole("cards in the queue")
    cards: Row = small(MAX_QUEUE, "by place, what all can see: a card, UNKNOWN or UNKNOWN_MARKED")
    owners: Row = small(MAX_QUEUE, "by place, the seat that laid the card")
    serials: Row = small(MAX_QUEUE, "by place, how many cards its owner had laid before it")


class View(BaseView):
    """What a seat knows in Go da Cheese."""

    phase: int = whole("the decision: TURN (draw or place), PICKING a queue, LAYING a card or FACING a marked one")
    queue: int = whole("when LAYING or FACING, the queue that gets the card; else 0")
    slot: int = whole("when LAYING or FACING, 0 for the turn's first card, then 1 and 2; else 0")
    queue_count: int = whole("cheeses in the circle")
    own: Hand = nested(Hand, "your cards")
    seats: Sequence[Seat] = many(Seat, SEATS, "by seat")
    rules: Rules = nested(Rules, "the options")
    queues: Sequence[Queue] = many(Queue, MAX_QUEUES, "clockwise; known_card also tells your own face-down cards")


class Metrics(Record):
    """What is counted in each game of Go da Cheese."""

    turns: int = whole("turns taken")
    cat_points: int = whole("points for cats caught by dogs, over all players")
    catch_points: int = whole("points for mice caught by cats, over all players")
    cheese_points: int = whole("points for mice that ate, over all players")
    cats_caught: int = whole("cats caught by dogs")
    mice_caught: int = whole("mice caught by cats")
    mice_fed: int = whole("mice that ate")
    cheese_left: int = whole("places at the cheeses that no mouse took")


class Deck(Record):
    """One seat's own deck."""

    cards: Row = small(MAX_DECK, "shuffled, and drawn from the end")


class State(BaseState):
    """A game of Go da Cheese, with its hidden cards."""

    view: View = nested(View)
    metrics: Metrics = nested(Metrics)
    hands: Sequence[Hand] = many(Hand, SEATS)
    decks: Sequence[Deck] = many(Deck, SEATS)
    final_scores: Row = wholes(SEATS, "by seat, once the game is over")
    box_size: int = whole("cheeses to draw from")
    box: Row = small(MAX_CHEESES, "the cheeses to draw from")


@kernel
def next_queue(view: View, queue: int) -> int:
    """The next one clockwise."""
    return either(queue + 1 < view.queue_count, queue + 1, 0)


@kernel
def known_card(view: View, queue: Queue, place: int) -> int:
    """The card if it is face up or your own, else UNKNOWN or UNKNOWN_MARKED."""
    return either(queue.owners[place] == view.seat, view.own.laid[queue.serials[place]], queue.cards[place])


@kernel
def true_card(state: State, queue: Queue, place: int) -> int:
    """The card at a place in a queue, face up or not."""
    return state.hands[queue.owners[place]].laid[queue.serials[place]]


@kernel
def is_face_down(queue: Queue, place: int) -> bool:
    # Whether the card at a place in a queue lies face down.
    return queue.cards[place] >= UNKNOWN
