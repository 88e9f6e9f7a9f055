"""Compiles a plain function with all that it calls.

Each function is copied, with the functions that it names replaced by their compiled copies. Its fingerprint covers
its bytecode and every value that it can reach, so that no edit, to it, a helper or a constant, leaves old code running.
"""

import functools
import hashlib
import types
import uuid
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numba
import numpy as np

from montecard.sim.cards.cards import Cards
from montecard.sim.compiler import internals
from montecard.sim.compiler.internals import pile_types, python_calls  # noqa: F401, since importing adds an intrinsic
from montecard.sim.compiler.reach import plain_function, read_code
from montecard.sim.kernel.lanes import LaneArray, lanes_of
from montecard.sim.kernel.records import Record
from montecard.sim.model.events import Event
from montecard.sim.model.programs import uncompiled_address

# Numba has versions of its own of what is in these.
LIBRARIES = {"builtins", "cmath", "collections", "heapq", "math", "_heapq", "numba", "numpy", "operator", "_operator"}

_dispatchers: dict[tuple[object, ...], Any] = {}


@dataclass(frozen=True)
class _Linked:
    """A value prepared for compiled code. It is `lasting` (cacheable) if its fingerprint is valid across runs."""

    value: Any
    fingerprint: str
    lasting: bool = True


@dataclass(frozen=True)
class CompiledProgram:
    """A strategy that has been compiled to an address, with the layouts of its four records."""

    entry: _Linked
    layouts: Sequence[type[Record]]
    checked: bool

    @functools.cached_property
    def kernel(self) -> Any:
        """The strategy as an inlinable kernel. It keeps its bounds checks, and its globals as first compiled."""
        old, label = self.entry.value.py_func, f"{self.entry.fingerprint} inline"
        copy = types.FunctionType(old.__code__, old.__globals__, old.__name__, old.__defaults__, old.__closure__)
        made = internals.dispatcher(copy, label, "inline", lasting=self.entry.lasting, checked=self.checked)
        return _Linked(made, label, self.entry.lasting)


_programs: dict[int, CompiledProgram] = {}  # by address
program_at = _programs.get
is_cached = internals.is_cached


def _joined(value: Any, label: str, parts: Iterable[_Linked]) -> _Linked:
    parts = list(parts)
    text = " ".join([label, *(part.fingerprint for part in parts)])
    return _Linked(value, hashlib.sha256(text.encode()).hexdigest(), all(part.lasting for part in parts))


def _is_library(value: Any) -> bool:
    home = value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", None)
    return isinstance(value, np.ufunc) or (isinstance(home, str) and home.partition(".")[0] in LIBRARIES)


class _Linker:
    """Replaces each function, record and constant that a function can reach by its form for compiled code."""

    def __init__(self, checked: bool) -> None:
        self.checked = checked
        self.linked: dict[Any, _Linked] = {}
        self.open: set[Any] = set()

    def value(self, value: Any, names: Sequence[str]) -> _Linked:
        if isinstance(value, _Linked):
            return value
        value = plain_function(value)
        if value is None or type(value) in (bool, int, float, complex, str, bytes) or isinstance(value, np.generic):
            return _Linked(value, repr(value))
        if isinstance(value, np.ndarray | range):
            value = lanes_of(value) if isinstance(value, LaneArray) else np.array(value)
            content = hashlib.sha256(value.tobytes()).hexdigest()
            return _Linked(value, f"{'lanes ' * isinstance(value, LaneArray)}{value.dtype} {value.shape} {content}")
        if type(value) is tuple:
            items = [self.value(item, names) for item in value]
            return _joined(tuple(item.value for item in items), "tuple", items)
        if isinstance(value, type) and issubclass(value, Record):
            layout = internals.numba_type(cast(Any, value))
            return _Linked(layout, str(layout))
        if isinstance(value, type) and issubclass(value, Exception) and value.__module__.startswith("montecard."):
            return _Linked(value, f"{value.__module__}.{value.__name__}")
        if isinstance(value, Event):
            return self.namespace(value, {"emit": value.emit}, names)
        if isinstance(value, Cards):
            return self.namespace(value, value.constants, names)
        if (callable(value) or isinstance(value, types.ModuleType)) and _is_library(value):
            return _Linked(value, f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', value)}")
        if isinstance(value, types.ModuleType) and value not in self.open:
            return self.namespace(value, vars(value), names)
        if isinstance(value, types.FunctionType) and value not in self.open:
            if value not in self.linked:
                self.linked[value] = self.function(value)
            return self.linked[value]
        # Numba may or may not take it; if not, its error names the line.
        return _Linked(value, uuid.uuid4().hex, lasting=False)

    def namespace(self, owner: Any, members: dict[str, Any], names: Sequence[str]) -> _Linked:
        """A stand-in for a module, with those of its members that the code may name."""
        self.open.add(owner)
        used = {name: self.value(members[name], names) for name in names if name in members}
        self.open.discard(owner)
        module = types.ModuleType(getattr(owner, "__name__", "event"))
        vars(module).update({name: member.value for name, member in used.items()})
        return _joined(module, " ".join(used), used.values())

    def function(self, function: Any, role: internals.Role | None = None) -> _Linked:
        mark: Any = role or getattr(function, "compiled_as", "call")
        if mark == "primitive":
            return _Linked(internals.PRIMITIVES[function.__name__], function.__name__)
        if self.checked and getattr(function, "is_trusted", False):
            return _Linker(checked=False).function(function, role)
        code = function.__code__
        digest, read, names = read_code(code)
        outer, self.open = self.open, {item for item in self.open if isinstance(item, types.FunctionType)} | {function}
        scope = {name: self.value(function.__globals__[name], names) for name in read if name in function.__globals__}
        cells = [self.value(cell.cell_contents, names) for cell in function.__closure__ or ()]
        defaults = self.value(function.__defaults__, names)
        self.open = outer

        label = f"{function.__name__} {digest} {list(scope)} {mark} {self.checked}"
        whole = _joined(None, label, [*scope.values(), *cells, defaults])
        # Lines are no part of the machine code, but an error must name today's.
        key = (whole.fingerprint, code.co_filename, code.co_firstlineno, code.co_linetable)
        if key not in _dispatchers:
            # Loading cached code imports its module, which must not be a user's.
            values = {name: linked.value for name, linked in scope.items()} | {"__name__": __name__}
            closure = tuple(types.CellType(cell.value) for cell in cells)
            copy = types.FunctionType(code, values, function.__name__, defaults.value, closure)
            _dispatchers[key] = internals.dispatcher(
                copy, whole.fingerprint, mark, lasting=whole.lasting, checked=self.checked
            )
        return _Linked(_dispatchers[key], whole.fingerprint, whole.lasting)


pile_types.teach_piles(lambda method: _Linker(checked=True).function(method).value)


@functools.cache
def _is_switched_off() -> bool:
    if numba.config.DISABLE_JIT:
        warnings.warn("NUMBA_DISABLE_JIT is set, so games run as plain Python, thousands of times slower", stacklevel=1)
    return bool(numba.config.DISABLE_JIT)


def compiled(function: Callable[..., Any], checked: bool = False) -> Any:
    """Wraps a function for calls from Python with numbers and arrays. It compiles on first call and frees the GIL.

    `checked` is for users' code: it adds bounds checks and Python's errors for division by zero, and allows allocation.
    """
    return function if _is_switched_off() else _Linker(checked).function(function, "python").value


def compiled_sums(function: Callable[..., Any]) -> Any:
    """Like `compiled`, with vector instructions, for a function that adds up arrays."""
    return function if _is_switched_off() else _Linker(checked=False).function(function, "sums").value


def compiled_address(function: Callable[..., Any], layouts: Sequence[type[Record]], checked: bool = False) -> int:
    """Compiles a function of records that returns a whole number. The address holds for the life of the process."""
    if _is_switched_off():
        return uncompiled_address(function, tuple(layouts))
    entry = _Linker(checked).function(function, "address")
    address = internals.address(entry.value, layouts)
    _programs.setdefault(address, CompiledProgram(entry, layouts, checked))
    return address


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash that changes with any edit to the function or to what it reaches."""
    return _Linker(checked=True).function(plain_function(function)).fingerprint
