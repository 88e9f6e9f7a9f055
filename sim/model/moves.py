"""The plain ways of giving a game's moves: functions that return them, and a list of their names."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Row, blank
from montecard.sim.model.parts import Action

Lister = Callable[[Any, Row], int]


def lister(function: Any) -> Any:
    """`function(view, moves) -> count`, from one that takes only the view and returns or yields its moves."""
    written = getattr(function, "py_func", function)
    if (
        not (inspect.isfunction(written) and written.__code__.co_argcount == 1)
        or written.__code__.co_flags & inspect.CO_VARARGS
    ):
        return function

    @kernel
    def list_returned(view: Any, moves: Row) -> int:
        count = 0
        for move in written(view):
            moves[count] = move
            count += 1
        return count

    vars(list_returned)["stands_for"] = written
    return list_returned


def action_names(moves: Sequence[str]) -> list[str]:
    """For each named move, its action: the first word of its name."""
    return [name.split()[0] for name in moves]


def named_actions(moves: Sequence[str], legal_moves: Lister, move_list: type[Any]) -> list[Action]:
    names = action_names(moves)

    def action(name: str) -> Action:
        is_own = np.array([each == name for each in names])

        @kernel
        def list_own(view: Any, moves: Row) -> int:
            legal, count = blank(move_list).moves, 0
            for place in range(legal_moves(view, legal)):
                if is_own[legal[place]]:
                    moves[count] = legal[place]
                    count += 1
            return count

        first, *others = (move for move, each in zip(moves, names, strict=True) if each == name)
        return Action(name, f'"{first}" and the like' if others else f'the move "{first}"', list_own)

    return [action(name) for name in dict.fromkeys(names)]
