"""Times the games of a batch: each move adds the ticks of its action to its game's total."""

from collections.abc import Callable, Sequence
from typing import Any

from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, Record, Row, record_at, whole
from montecard.sim.model.game import Game
from montecard.sim.model.parts import Action, GridAction


class Ticks(Record):
    """One entry of an array of ticks."""

    count: int = whole()


def _action_finder(actions: Sequence[tuple[int, Action]]) -> Callable[[Any, int, Row], int]:
    """The kernel that gives the number of a legal move's action. What is of none of the others is of the last."""
    (number, action), *others = actions

    @kernel
    def last(view: Any, move: int, moves: Row) -> int:
        return number

    if not others:
        return last
    list_moves, among_others = action.moves, _action_finder(others)

    @kernel
    def find(view: Any, move: int, moves: Row) -> int:
        for place in range(list_moves(view, moves)):
            if moves[place] == move:
                return number
        return among_others(view, move, moves)

    return find


@kernel
def no_clock(pace: int, total: int, view: Any, move: int, moves: Row) -> None:
    """Stands in for a clock in a driver that has none."""


def clock_of(game: Game) -> Callable[[int, int, Any, int, Row], None]:
    """The kernel that adds a move's ticks, from the array at the address `pace`, to the number at `total`."""
    # A grid has the most moves, and as the last action it is never listed.
    action_of = _action_finder(sorted(enumerate(game.actions), key=lambda each: isinstance(each[1], GridAction)))

    @outlined
    def time_move(pace: int, total: int, view: Any, move: int, moves: Row) -> None:
        record_at(Ticks, total).count += record_at(Ticks, pace + WORD * action_of(view, move, moves)).count

    return time_move
