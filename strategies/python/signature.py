"""What a user's function asks for: it is told by the names of its arguments."""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.compiler.reach import place_of
from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.kernel.records import Record, RecordField, reals
from montecard.sim.parsing.values import normalize, read_switch
from montecard.strategies.contract import settle_params

SUPPLIED = ("view", "moves", "memory", "rng")
MEMORY_LENGTH = 256
MAX_MEMORY_BYTES = 1_000_000
LARGEST_WHOLE = 2**63 - 1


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
