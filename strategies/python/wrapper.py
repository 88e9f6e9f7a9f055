"""Stands between the driver and a user's function: it hands over copies, and checks what comes back."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.kernel.marks import kernel, trusted
from montecard.sim.kernel.records import Record, Row, copy_record, nested, real, record_type, scratch, whole, wholes
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, Nothing
from montecard.strategies.contract import generated
from montecard.strategies.failures import as_move
from montecard.strategies.python.signature import PlainMemory, Signature
from montecard.strategies.python.words import users_view
from montecard.strategies.text.steps import grid_of

MOST_BYTES_ON_STACK = 128 * 1024


@kernel
def _append(copies: Any, moves: Row, count: int) -> None:
    # Most lists are so short that a call to copy memory, which the loop becomes, would cost more than the strategy.
    copies.moves[copies.count], copies.moves[copies.count + 1] = moves[0], moves[1]
    for place in range(2, count):
        copies.moves[copies.count + place] = moves[place]
    copies.count += count


@functools.lru_cache(maxsize=64)
def _copies(game: Game) -> tuple[type[Any], Callable[[Any, Any], None]]:
    """The record of what users' code may touch, and the kernel that fills it. The compiler drops what is not read."""
    names = {"copy_record": copy_record, "append": _append, "legal_moves": game.legal_moves}
    lines = ["seen = copies.view", "copy_record(seen, view)", "seen._place = copies.count = 0"]
    for number, action in enumerate(game.actions):
        names[f"list_{number}"] = action.moves
        lines += [f"seen._count_{number} = count = list_{number}(view, seen._moves_{number})"]
        lines += [f"if count: append(copies, seen._moves_{number}, count)"]
    if grid := grid_of(game):
        names |= {"rows": grid[1].rows, "columns": grid[1].columns}
        lines += ["seen._rows, seen._columns = rows(view), columns(view)"]
    lines += [f"seen._has_grid = {int(bool(grid))}"]
    if not game.actions:
        lines += ["copies.count = legal_moves(view, copies.moves)"]
    fill = generated("\n    ".join(["def fill(view, copies):", *lines]), names)
    fields = {"count": whole(), "view": nested(users_view(game)), "moves": wholes(game.max_moves + 2)}
    return record_type("Copies", fields), kernel(fill) if game.is_checked else trusted(fill)


@dataclass(frozen=True)
class CallAdapter:
    """The kernels round a user's function: `call` gives its result, and `choose` a legal move or FAILED."""

    layouts: tuple[type[Record], ...]
    call: Callable[[Any, Any, Any, Stream], Any]
    choose: Callable[[Any, Any, Any, Stream], int]


_CALL = """\
def call(view, params, memory, rng):
    copies = {copies}
    fill(view, copies)
    return strategy({arguments})
"""


def wrap(game: Game, function: Callable[..., Any], signature: Signature, is_compiled: bool) -> CallAdapter:
    """The parameters are `room`, for the copies unless they are on the stack, and then the function's own."""
    copies, fill = _copies(game)
    on_stack = is_compiled and copies.nbytes <= MOST_BYTES_ON_STACK
    supplied = {
        "view": "copies.view",
        "moves": "copies.moves[: copies.count]",
        "memory": "memory.values" if signature.memory is PlainMemory else "memory",
        "rng": "rng",
    }
    arguments = [f"{name}={supplied[name]}" for name in signature.supplied]
    fields = {"room": whole() if on_stack else nested(copies)}
    for place, (name, field) in enumerate(signature.params.items()):
        fields[f"value_{place}"] = whole() if field.item is np.int64 else real()
        arguments.append(f"{name}=params.value_{place}{' != 0' * (name in signature.switches)}")
    source = _CALL.format(copies="scratch(Copies)" if on_stack else "params.room", arguments=", ".join(arguments))
    call = kernel(generated(source, {"strategy": function, "fill": fill, "scratch": scratch, "Copies": copies}))
    allows = game.allows

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        move = as_move(call(view, params, memory, rng))
        return move if move != FAILED and allows(view, move) else FAILED

    return CallAdapter((game.view, record_type("Params", fields), signature.memory or Nothing, Stream), call, choose)
