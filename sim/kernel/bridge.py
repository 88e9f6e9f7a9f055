"""Lets compiled code call plain Python, for the functions of a game that runs uncompiled.

Compiled code names such a function by its index in a table, and not by an address, so that it can be cached.
"""

import _thread
import ctypes
import functools
from collections.abc import Callable, Hashable, Sequence
from numbers import Integral, Real
from typing import Any, cast

import numpy as np

from montecard.sim.kernel.marks import kernel, primitive
from montecard.sim.kernel.records import Record, Row, blank, real, record_at, whole, wholes

# From an argument's value or address, and the size of the first, to what the function is given.
Reader = Callable[[int, int], Any]

_places: dict[Hashable, int] = {}
_functions: dict[int, tuple[Callable[..., Any], Sequence[Reader]]] = {}


class Call(Record):
    """The arguments and the result of one call from compiled code to Python."""

    function: int = whole()
    first_size: int = whole("in bytes, which tells a state that records events from one that does not")
    arguments: Row = wholes(4, "each a number, or the address of a record or an array")
    failed: int = whole()
    result: int = whole()
    second: int = whole("of a pair")
    fraction: float = real("the result, where it need not be whole")


@primitive
def call_python(call: Call, arguments: tuple[Any, ...]) -> None:
    """Calls the function that `call` names, and writes its result there."""
    result = _functions[call.function][0](*arguments)
    first, call.second = result if isinstance(result, tuple) and isinstance(result[-1], Integral) else (result, 0)
    call.result = -1
    if isinstance(first, Real | np.bool_):
        call.fraction = number = float(first)
        call.result = int(cast(Any, first)) if abs(number) < 2**63 and number.is_integer() else -1


# The same few addresses come again and again, and making a record takes longer than most moves.
kept_at: Callable[[Any, int], Any] = functools.lru_cache(maxsize=1024)(record_at)


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def from_compiled(address: int) -> None:
    """The C function through which compiled code reaches `call_python`."""
    call = kept_at(Call, address)
    try:
        readers = _functions[call.function][1]
        call_python(
            call, tuple(read(value, call.first_size) for read, value in zip(readers, call.arguments, strict=False))
        )
    except BaseException as error:  # none may cross compiled code
        call.failed = 1
        if isinstance(error, KeyboardInterrupt):
            _thread.interrupt_main()


@kernel
def _called(function: int, arguments: tuple[Any, ...], call: Call) -> None:
    call.function = function
    call_python(call, arguments)
    if call.failed:
        raise RuntimeError("an uncompiled function failed")


def bridged(key: Hashable, function: Callable[..., Any], readers: Sequence[Reader], gives: str) -> Callable[..., Any]:
    """Builds a kernel that calls a plain function and returns the expression `gives`. A `key` has one function."""
    place = _places.setdefault(key, len(_places))
    _functions[place] = function, readers
    names = ", ".join(f"argument_{number}" for number in range(len(readers)))
    scope: dict[str, Any] = {"__name__": __name__, "blank": blank, "Call": Call, "called": _called}
    exec(f"def bridge({names}): call = blank(Call); called({place}, ({names},), call); return {gives}", scope)
    scope["bridge"].stands_for = function
    return kernel(scope["bridge"])
