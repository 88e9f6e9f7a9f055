"""Adapts a user's function to the engine: passes copies of the arguments that it names, and checks its result."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.compiler.reach import place_of
from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.kernel.bits import either
from montecard.sim.kernel.lanes import lanes_in, lanes_of, write_lanes
from montecard.sim.kernel.marks import kernel, trusted
from montecard.sim.kernel.records import (
    Record,
    RecordField,
    Row,
    copy_record,
    nested,
    real,
    reals,
    record_type,
    scratch,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.parts import GRID_SIDE
from montecard.sim.model.programs import FAILED, Nothing
from montecard.sim.parsing.values import normalize, read_switch
from montecard.strategies.contract import generated, settle_params
from montecard.strategies.failures import as_move
from montecard.strategies.python.words import users_view
from montecard.strategies.text.steps import grid_of

SUPPLIED = ("view", "moves", "memory", "rng")
MEMORY_LENGTH = 256
MAX_MEMORY_BYTES = 1_000_000
LARGEST_WHOLE = 2**63 - 1
MOST_BYTES_ON_STACK = 128 * 1024
NO_COLUMNS = lanes_of([0] * GRID_SIDE, np.int32)


class PlainMemory(Record):
    """The memory of a function that does not declare a record for it."""

    values: Any = reals(MEMORY_LENGTH)


@dataclass(frozen=True)
class Signature:
    """What a user's function takes. `switches` are the parameters whose defaults are True or False."""

    supplied: tuple[str, ...]
    params: Mapping[str, RecordField]
    switches: tuple[str, ...]
    memory: type[Record] | None

    def settle(self, owner: str, given: Mapping[str, Any]) -> dict[str, float]:
        switches = {normalize(name) for name in self.switches}
        read = {
            word: int(read_switch(word, value)) if normalize(word) in switches else value
            for word, value in given.items()
        }
        return settle_params(owner, self.params, read)


def read_signature(function: Callable[..., Any]) -> Signature:
    """Tells from a function's arguments what it must be handed, and which are its parameters."""
    supplied, params, switches = [], {}, []
    for name, argument in inspect.signature(function, follow_wrapped=False).parameters.items():
        default = argument.default
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise _refusal(function, 'name each argument, with no "*args", "**keywords" or "/"')
        if name in SUPPLIED:
            supplied.append(name)
        elif isinstance(default, bool | np.bool_):
            params[name] = RecordField(np.int64, None, "", int(default), 0, 1)
            switches.append(name)
        elif isinstance(default, numbers.Integral) and abs(int(default)) <= LARGEST_WHOLE:
            params[name] = RecordField(np.int64, None, "", int(default), -LARGEST_WHOLE, LARGEST_WHOLE)
        elif isinstance(default, float | np.floating) and math.isfinite(default):
            params[name] = RecordField(np.float64, None, "", float(default))
        else:
            raise _refusal(
                function,
                f"the argument {quoted(name)} is not one that montecard supplies, nor a parameter, "
                f"which has a number, True or False as its default. {suggestion(name, SUPPLIED)}",
            )
    return Signature(tuple(supplied), params, tuple(switches), _memory(function) if "memory" in supplied else None)


def _memory(function: Callable[..., Any]) -> type[Record]:
    """The record class that `memory` is annotated with, or else a plain array."""
    layout = function.__annotations__.get("memory")
    if isinstance(layout, str):
        first, *rest = layout.strip("'\"").split(".")
        layout = function.__globals__.get(first)
        for name in rest:
            layout = getattr(layout, name, None)
    if not (isinstance(layout, type) and issubclass(layout, Record)):
        return PlainMemory
    if not 0 < layout.nbytes <= MAX_MEMORY_BYTES:
        raise _refusal(function, f'{layout.__name__} needs fields such as "count = whole()", of at most 1 MB in all')
    return layout


def _refusal(function: Callable[..., Any], why: str) -> InputError:
    return InputError(f"{place_of(function)}: {function.__name__} cannot be a strategy: {why}", code="bad_strategy")


@kernel
def _append(copies: Any, moves: Row, count: int) -> None:
    # Most lists are so short that a call to copy memory, which the loop becomes, would cost more than the strategy.
    copies.moves[copies.count], copies.moves[copies.count + 1] = moves[0], moves[1]
    for place in range(2, count):
        copies.moves[copies.count + place] = moves[place]
    copies.count += count


@kernel
def _note_grid(seen: Any, rows: int, columns: int) -> None:
    write_lanes(seen._columns, 0, either(lanes_in(rows, GRID_SIDE), columns, NO_COLUMNS))


@functools.lru_cache(maxsize=64)
def _copies(game: Game) -> tuple[type[Any], Callable[[Any, Any], None]]:
    """The record of what users' code may touch, and the kernel that fills it. The compiler drops what is not read."""
    names = {"copy_record": copy_record, "append": _append, "legal_moves": game.legal_moves}
    lines = ["seen = copies.view", "copy_record(seen, view)", "seen._place = copies.count = 0"]
    for number, action in enumerate(game.actions):
        names[f"list_{number}"] = action.moves
        lines += [f"seen._count_{number} = count = list_{number}(view, seen._moves_{number})"]
        if number == 0 and game.built_in:  # its listers are quicker than a copy
            lines += ["copies.count = list_0(view, copies.moves)"]
        else:
            lines += [f"if count: append(copies, seen._moves_{number}, count)"]
    if grid := grid_of(game):
        names |= {"rows": grid[1].rows, "columns": grid[1].columns, "note_grid": _note_grid}
        lines += ["note_grid(seen, rows(view), columns(view))"]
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
    """Builds the adapter. Its parameters are `room` (for the copies, unless on the stack), then the function's."""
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
