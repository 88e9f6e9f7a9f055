"""Takes back the moves so far, so that determinizations can be weighed by how likely they were.

The view keeps no order of turns. Each placing is taken to be as late as the queues allow.
"""

from montecard.sim.games.cheese import state as cheese
from montecard.sim.games.cheese.cards import HIDE, MARKED, PICK, SHOW, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.rules import take
from montecard.sim.games.cheese.state import Hand, State, View
from montecard.sim.kit import (
    NO_MORE,
    Record,
    Row,
    Stream,
    below,
    blank,
    has_bit,
    kernel,
    nth_card,
    outlined,
    random_rival,
    shuffle,
    small,
)


class Hidden(Record):
    """The face-down cards of one seat."""

    serials: Row = small(cheese.MAX_DECK)
    is_marked: Row = small(cheese.MAX_DECK, "1 if all can see that it is a marked one")


@kernel
def _give_up(hand: Hand, card: int) -> None:
    hand.copies[card] -= 1
    hand.held ^= int(hand.copies[card] == 0) << card


@kernel
def _last_placing(view: View, seat: int) -> int:
    """The queue that got the seat's last card, if nothing has been laid behind its last three; else -1."""
    on_top, last = 0, -1
    for number in range(view.queue_count):
        queue = view.queues[number]
        if queue.length and queue.owners[queue.length - 1] == seat:
            age = view.seats[seat].laid - queue.serials[queue.length - 1]
            on_top += age <= cheese.BATCH
            last = number if age == 1 else last
    return last if on_top == cheese.BATCH else -1


@outlined
def _reopen_turn(state: State) -> bool:
    """Goes back over turns of drawing, to the last card of the last placing."""
    view = state.view
    while True:
        seat = state.mover = (state.mover or view.players) - 1
        sizes, queue = view.seats[seat], _last_placing(view, seat)
        if queue >= 0 and sizes.hand + cheese.BATCH <= view.rules.hand_limit:
            view.queue, view.slot = queue, cheese.BATCH - 1
            return True
        if sizes.hand < cheese.BATCH or sizes.deck + cheese.BATCH >= view.rules.deck_size:
            return False
        for _ in range(cheese.BATCH):
            _give_up(state.hands[seat], nth_card(state.hands[seat].copies, below(state.order, sizes.hand)))
            sizes.hand, sizes.deck = sizes.hand - 1, sizes.deck + 1


def take_back(state: State, step: int) -> tuple[int, int]:
    """Undoes the last pick, card laid or choice of side, and returns that move with how many cards were alike."""
    view = state.view
    if view.phase == cheese.LAYING and view.slot == 0:
        first, view.phase, view.queue = view.queue, cheese.PICKING, 0
        return PICK + first, 1
    if view.phase == cheese.LAYING:
        view.queue, view.slot = (view.queue or view.queue_count) - 1, view.slot - 1
    elif view.phase in (cheese.TURN, cheese.PICKING) and not _reopen_turn(state):
        return NO_MORE
    queue, sizes, hand = view.queues[view.queue], view.seats[state.mover], state.hands[state.mover]
    place = queue.length - 1
    card, shows = cheese.true_card(state, queue, place), queue.cards[place]
    sizes.shown[shows] -= 1
    if view.phase != cheese.FACING and view.slot and has_bit(MARKED, card) and not view.rules.must_hide:
        view.phase, queue.cards[place] = cheese.FACING, UNKNOWN_MARKED
        sizes.shown[UNKNOWN_MARKED] += 1
        return HIDE if shows == UNKNOWN_MARKED else SHOW, 1
    view.phase, queue.length, sizes.hand, sizes.laid = cheese.LAYING, place, sizes.hand + 1, sizes.laid - 1
    queue.cards[place] = queue.owners[place] = queue.serials[place] = hand.laid[sizes.laid] = 0
    take(hand, card)
    return card, int(hand.copies[card])


@kernel
def _list_hidden(view: View, seat: int, hidden: Hidden) -> int:
    count = 0
    for number in range(view.queue_count):
        queue = view.queues[number]
        for place in range(queue.length):
            if queue.owners[place] == seat and cheese.is_face_down(queue, place):
                hidden.serials[count], hidden.is_marked[count] = queue.serials[place], queue.cards[place] != UNKNOWN
                count += 1
    return count


@outlined
def _exchange(state: State, seat: int, hidden: Hidden, laid: int, place: int, card: int) -> int:
    """What lies at one of a seat's hidden places: those laid, the hand, the deck. A `card` from 0 up replaces it."""
    hand, held = state.hands[seat], state.view.seats[seat].hand
    if laid <= place < laid + held:
        old = nth_card(hand.copies, place - laid)
        if card >= 0:
            _give_up(hand, old)
            take(hand, card)
        return old
    row, at = (
        (hand.laid, int(hidden.serials[place])) if place < laid else (state.decks[seat].cards, place - laid - held)
    )
    old = row[at]
    row[at] = card if card >= 0 else old
    return old


def vary(state: State, rng: Stream) -> int:
    """Swaps two of a rival's hidden cards."""
    view, hidden = state.view, blank(Hidden)
    if below(rng, 8) == 0:
        state.order.position = below(rng, 1 << 62)
        return (1 << view.players) - 1
    for seat in range(view.players):
        shuffle(state.decks[seat].cards, view.seats[seat].deck, rng)
    seat = random_rival(view, rng)
    laid, sizes = _list_hidden(view, seat, hidden), view.seats[seat]
    first, second = below(rng, laid + sizes.hand), below(rng, laid + sizes.hand + sizes.deck)
    one, other = _exchange(state, seat, hidden, laid, first, -1), _exchange(state, seat, hidden, laid, second, -1)
    both_held = laid <= first and laid <= second < laid + sizes.hand
    needs_mark = (first < laid and hidden.is_marked[first]) or (second < laid and hidden.is_marked[second])
    if one == other or both_held or (needs_mark and not (has_bit(MARKED, one) and has_bit(MARKED, other))):
        return 0
    _exchange(state, seat, hidden, laid, first, other)
    _exchange(state, seat, hidden, laid, second, one)
    return 1 << seat
