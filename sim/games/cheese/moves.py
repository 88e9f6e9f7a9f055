"""What a Go da Cheese player sees and may do."""

from montecard.sim.games.cheese.cards import DRAW, HIDE, PICK, PLACE, SHOW
from montecard.sim.games.cheese.state import BATCH, LAYING, MAX_QUEUES, PICKING, TURN, State, View
from montecard.sim.kit import Row, Stream, copy_record, has_bit, kernel, list_bits, random_bit

MAX_MOVES = MAX_QUEUES


@kernel
def observe(state: State, seat: int) -> None:
    """Shows a seat its hand and the cards that it has laid."""
    copy_record(state.view.own, state.hands[seat])


@kernel
def may_draw(view: View) -> bool:
    """Whether the mover has cards to draw, and room in hand for them."""
    seat = view.seats[view.seat]
    return (seat.deck > 0) & (seat.hand + BATCH <= view.rules.hand_limit)


@kernel
def may_place(view: View) -> bool:
    """Whether the mover holds enough cards to place."""
    return view.seats[view.seat].hand >= BATCH


@kernel
def legal_set(view: View) -> int:
    """The legal moves, as a set."""
    if view.phase == LAYING:
        return view.own.held
    if view.phase == TURN:
        return int(may_draw(view)) << DRAW | int(may_place(view)) << PLACE
    return (1 << view.queue_count) - 1 << PICK if view.phase == PICKING else 1 << SHOW | 1 << HIDE


@kernel
def legal_moves(view: View, moves: Row) -> int:
    """Lists the legal moves."""
    return list_bits(legal_set(view), moves)


@kernel
def is_legal(view: View, move: int) -> bool:
    """Whether a number is a legal move."""
    return 0 <= move < PICK + MAX_QUEUES and has_bit(legal_set(view), move)


@kernel
def random_move(view: View, rng: Stream) -> int:
    """A uniform pick among the legal moves."""
    return random_bit(rng, legal_set(view))
