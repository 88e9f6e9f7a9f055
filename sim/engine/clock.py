"""Times the games of a batch: each move adds the ticks of its action to its game's total."""

from collections.abc import Callable, Sequence
from typing import Any

from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, Record, Row, record_at, scratch, whole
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
def no_clock(job: Any, place: int, view: Any, move: int) -> None:
    """Stands in for a clock in a driver that has none."""


def time_taker(game: Game) -> Callable[[Any], bool]:
    """The kernel that says whether a view's move takes time. Moves that all choose at once take it only once."""

    @kernel
    def always(view: Any) -> bool:
        return True

    @kernel
    def unless_with_others(view: Any) -> bool:
        return not (view._past.is_choosing and view.seat > 0)

    return unless_with_others if game.resolve else always


def clock_of(game: Game) -> Callable[[Any, int, Any, int], None]:
    """The kernel that adds a move's ticks to those of the batch's game at `place`, if the job has a `pace`."""
    # A grid has the most moves, and as the last action it is never listed.
    action_of = _action_finder(sorted(enumerate(game.actions), key=lambda each: isinstance(each[1], GridAction)))
    move_list, takes_time = game.move_list, time_taker(game)

    @outlined
    def ticks_of(pace: int, view: Any, move: int) -> int:
        return record_at(Ticks, pace + WORD * action_of(view, move, scratch(move_list).moves)).count

    @kernel
    def time_move(job: Any, place: int, view: Any, move: int) -> None:
        if rarely(job.pace != 0) and takes_time(view):
            record_at(Ticks, job.ticks + WORD * place).count += ticks_of(job.pace, view, move)

    return time_move
