"""What a MyRummy player sees and may do."""

from montecard.sim.games.rummy111.state import (
    ADD_LEFT,
    ADD_RIGHT,
    CALL,
    MAX_HAND,
    PLACING,
    PLAY_ON,
    REFRESH,
    REPLACE,
    SLOTS,
    TAKING,
    State,
    View,
)
from montecard.sim.kit import Row, Stream, below, copy_record, either, kernel

MAX_MOVES = MAX_HAND + 2
_NAMES = {REFRESH: "refresh", CALL: "call", PLAY_ON: "play on", ADD_LEFT: "add left", ADD_RIGHT: "add right"}


@kernel
def observe(state: State, seat: int) -> None:
    """Shows a seat its hand, and the card that it is placing."""
    view = state.view
    copy_record(view.hand, state.hands[seat])
    view.taken = either(view.phase == PLACING and seat == state.mover, state.market[view.slot], 0)


@kernel
def may_refresh(view: View) -> bool:
    """Whether all the market's cards lie face up."""
    return min(view.market[0], view.market[1], view.market[2]) > 0


@kernel
def move_range(view: View) -> tuple[int, int]:
    """The first legal move, and how many there are."""
    if view.phase == TAKING:
        return 0, SLOTS + int(may_refresh(view))
    if view.phase == PLACING:
        return ADD_LEFT, view.hand.size + 2
    return CALL, 2


@kernel
def legal_moves(view: View, moves: Row) -> int:
    """Lists the legal moves."""
    first, count = move_range(view)
    for place in range(count):
        moves[place] = first + place
    return count


@kernel
def is_legal(view: View, move: int) -> bool:
    """Whether a number is a legal move."""
    first, count = move_range(view)
    return first <= move < first + count


@kernel
def random_move(view: View, rng: Stream) -> int:
    """A uniform pick among the legal moves."""
    first, count = move_range(view)
    return first + below(rng, count)


def name_move(view: View, move: int) -> str:
    """A move in words."""
    return _NAMES.get(move) or (f"take slot {move}" if move < SLOTS else f"replace position {move - REPLACE}")


def tell_move(view: View, move: int) -> str:
    """A move by the card that it takes or replaces, if that can be seen."""
    if move >= REPLACE:
        return f"replace the {view.hand.cards[move - REPLACE]}"
    return f"take the {view.market[move]}" if move < SLOTS and view.market[move] > 0 else name_move(view, move)
