"""The set-up and the turns of Go da Cheese."""

from montecard.sim.games.cheese.cards import DRAW, KINDS, MARKED, PICK, PLACE, SHOW, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.events import CHEESE, DRAWING, FACE, LAY, PICKED
from montecard.sim.games.cheese.scoring import finish
from montecard.sim.games.cheese.state import BATCH, FACING, LAYING, PICKING, TURN, Hand, State, next_queue, true_card
from montecard.sim.kit import branch, draw_card, either, has_bit, kernel, left_of, rarely, shuffle


@kernel
def start(state: State) -> None:
    """Lays out the cheeses, shuffles each deck and deals three cards from it."""
    view = state.view
    for queue in range(view.queue_count):
        view.queues[queue].cheese = draw_card(state.box, queue, state.box_size, state.order)
        CHEESE.emit(state, queue=queue, cheese=view.queues[queue].cheese)
    for seat in range(view.players):
        branch(state.cards, seat)
        shuffle(state.decks[seat].cards, view.rules.deck_size, state.cards)
        draw(state, seat, True)
    state.mover = 0


@kernel
def apply(state: State, move: int) -> None:
    """Makes a move: a turn is a draw, or the pick of a queue and three cards laid."""
    view = state.view
    if move < KINDS:
        lay(state, move)
    elif move == DRAW:
        draw(state, state.mover, False)
        end_turn(state)
    elif move == PLACE:
        view.phase = PICKING
    elif move >= PICK:
        pick(state, move - PICK)
    else:
        face(state, move == SHOW)


@kernel
def take(hand: Hand, card: int) -> None:
    """Adds a card to a hand."""
    hand.copies[card] += 1
    hand.held |= 1 << card


@kernel
def draw(state: State, seat: int, dealt: bool) -> None:
    """A seat draws three cards."""
    sizes, deck, hand = state.view.seats[seat], state.decks[seat].cards, state.hands[seat]
    first, second, third = deck[sizes.deck - 1], deck[sizes.deck - 2], deck[sizes.deck - 3]
    take(hand, first)
    take(hand, second)
    take(hand, third)
    sizes.deck -= BATCH
    sizes.hand += BATCH
    DRAWING.emit(state, seat=seat, first=first, second=second, third=third, hand=sizes.hand, dealt=dealt)


@kernel
def pick(state: State, number: int) -> None:
    """The mover picks the queue for the first of three cards."""
    view = state.view
    view.phase, view.queue = LAYING, number
    queue, sizes = view.queues[number], view.seats[state.mover]
    PICKED.emit(
        state, seat=state.mover, queue=number, cheese=queue.cheese, ahead=queue.length, hand=sizes.hand, deck=sizes.deck
    )


@kernel
def lay(state: State, card: int) -> None:
    """The mover lays a card. A marked one laid second or third goes face down, and may then be turned up."""
    view, seat = state.view, state.mover
    hand, sizes, queue = state.hands[seat], view.seats[seat], view.queues[view.queue]
    shows = either(view.slot == 0, UNKNOWN, either(has_bit(MARKED, card), UNKNOWN_MARKED, card))
    place, serial, left = queue.length, sizes.laid, hand.copies[card] - 1
    hand.copies[card], hand.laid[serial] = left, card
    hand.held ^= int(left == 0) << card
    queue.cards[place], queue.owners[place], queue.serials[place], queue.length = shows, seat, serial, place + 1
    sizes.hand, sizes.laid = sizes.hand - 1, serial + 1
    sizes.shown[shows] += 1
    LAY.emit(
        state, seat=seat, card=card, shows=shows, slot=view.slot + 1, queue=view.queue, cheese=queue.cheese, ahead=place
    )
    if shows == UNKNOWN_MARKED and not view.rules.must_hide:
        view.phase = FACING
    else:
        move_along(state)


@kernel
def face(state: State, shown: bool) -> None:
    """The mover turns the marked card up, or leaves it face down."""
    view = state.view
    sizes, queue = view.seats[state.mover], view.queues[view.queue]
    card = true_card(state, queue, queue.length - 1)
    queue.cards[queue.length - 1] = either(shown, card, UNKNOWN_MARKED)
    sizes.shown[UNKNOWN_MARKED] -= shown
    sizes.shown[card] += shown
    FACE.emit(state, seat=state.mover, card=card, hidden=not shown)
    view.phase = LAYING
    move_along(state)


@kernel
def move_along(state: State) -> None:
    """Goes on to the next queue or, after the third card, to the next seat."""
    view = state.view
    if view.slot < BATCH - 1:
        view.slot, view.queue = view.slot + 1, next_queue(view, view.queue)
    else:
        view.phase, view.slot, view.queue = TURN, 0, 0
        end_turn(state)


@kernel
def end_turn(state: State) -> None:
    """Passes the turn left. All have as many turns, so play ends when it comes to a seat with no cards."""
    state.metrics.turns += 1
    state.mover = left_of(state.view, state.mover)
    if rarely(state.view.seats[state.mover].laid == state.view.rules.deck_size):
        finish(state)
