"""Hooks a house rule's functions into a game's kernels. The game's code is copied, and so loses no speed."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from montecard.sim.compiler.reach import SELF_CONTAINED, plain_function, read_code
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, blank, record_type, whole, wholes
from montecard.sim.model.events import Event
from montecard.sim.model.fault import Fault

Hook = Callable[..., None]

MOST_NOTED = 4096
TOO_MANY = f"the events of one move that a house rule comes after hold more than {MOST_NOTED:,} numbers, the limit"


class Noted(Record):
    """A queue of events whose hooks run after the move: for each, the index of its hook and then its fields."""

    count: int = whole()
    numbers: Row = wholes(MOST_NOTED, bits=32)


class Move(Record):
    """The `move` argument of a house rule that runs before or after a move."""

    seat: int = whole("who makes it")
    number: int = whole("the move")


@kernel
def nothing(state: Any, happening: Any = 0) -> None:
    """The hook that stands where a house rule has none."""


def _kernel_of(lines: Sequence[str], **names: Any) -> Any:
    """Makes a kernel from source lines, as Numba needs names spelt out. `Event` has validated the field names."""
    scope = {"__name__": __name__, "_blank": blank, "_rarely": rarely, "_Fault": Fault, **names}
    exec(compile("\n    ".join(lines), "<house rules>", "exec"), scope)
    return kernel(scope["wired"])


def _fields_of(event: Event) -> type[Any]:
    return record_type(event.name, {name: whole(doc) for name, doc in event.fields.items()})


def hooked(event: Event, before: Hook | None, place: int | None, noted: str) -> Event:
    """A copy of the event whose `emit` calls `before`, then queues it for hook `place` in the state's `noted` field."""
    fields = list(event.fields)
    lines = [f"def wired(state, {', '.join(fields)}):"]
    if before:
        lines += ["_event = _blank(_Fields)", *(f"_event.{name} = {name}" for name in fields), "_before(state, _event)"]
    if place is not None:
        lines += [
            f"_noted, _first = state.{noted}, state.{noted}.count",
            f"if _rarely(_first + {len(fields)} >= {MOST_NOTED}): raise _Fault('runs', {TOO_MANY!r}, '')",
            *(f"_noted.numbers[_first + {at}] = {value}" for at, value in enumerate([place, *fields])),
            f"_noted.count = _first + {len(fields) + 1}",
        ]
    lines.append(f"_emit(state, {', '.join(fields)})")
    twin = dataclasses.replace(event)
    vars(twin)["emit"] = _kernel_of(lines, _Fields=_fields_of(event), _before=before, _emit=event.emit)
    return twin


def follower(after: Sequence[tuple[Event, Hook]], noted: str) -> Hook:
    """Builds the kernel that passes each queued event to its `after` hook, in the order in which they happened."""
    if not after:
        return nothing
    names: dict[str, Any] = {}
    lines = ["def wired(state):", f"noted, first = state.{noted}, 0", "while first < noted.count:"]
    for place, (event, hook) in enumerate(after):
        names |= {f"Fields{place}": _fields_of(event), f"hook{place}": hook}
        lines += [
            f"    {'elif' if place else 'if'} noted.numbers[first] == {place}:",
            f"        event{place} = _blank(Fields{place})",
            *(f"        event{place}.{name} = noted.numbers[first + {at}]" for at, name in enumerate(event.fields, 1)),
            f"        hook{place}(state, event{place})",
            f"        first += {len(event.fields) + 1}",
        ]
    return _kernel_of([*lines, "noted.count = 0"], **names)


class Rewiring:
    """Copies the functions that can reach certain events, with those events replaced. `met` names those found."""

    def __init__(self, changes: Mapping[str, Callable[[Event], Event]]) -> None:
        self.changes = changes
        self.met: set[str] = set()
        self._copies: dict[Any, Any] = {}

    def __call__(self, value: Any, names: Sequence[str] = ()) -> Any:
        """A rewired copy, or the value itself if it reaches no such event. `names` are those its reader uses."""
        found = plain_function(value)
        if not isinstance(found, Event | FunctionType | ModuleType):
            return value
        key = (found, tuple(names)) if isinstance(found, ModuleType) else found
        if key not in self._copies:
            self._copies[key] = found  # for code that leads back to itself
            self._copies[key] = self._copy(found, names)
        return value if self._copies[key] is found else self._copies[key]

    def _changed(self, members: Mapping[str, Any], read: Sequence[str], names: Sequence[str]) -> dict[str, Any]:
        copies = {name: self(members[name], names) for name in read if name in members}
        return {name: copy for name, copy in copies.items() if copy is not members[name]}

    def _copy(self, value: Any, names: Sequence[str]) -> Any:
        if isinstance(value, Event):
            if value.name not in self.changes:
                return value
            self.met.add(value.name)
            return self.changes[value.name](value)
        home = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
        if home.partition(".")[0] in SELF_CONTAINED - {"montecard"}:
            return value
        if isinstance(value, FunctionType):
            return self._function(value)
        if not (changed := self._changed(vars(value), names, names)):
            return value
        module = ModuleType(value.__name__)
        vars(module).update(vars(value), **changed)
        module.__name__ += " (rewired)"  # under its own name, it would be pickled as the unchanged module
        return module

    def _function(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        _, read, names = read_code(code)
        cells = dict(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
        in_scope, in_cells = self._changed(function.__globals__, read, names), self._changed(cells, list(cells), names)
        if not (in_scope or in_cells):
            return function
        closure = tuple(map(CellType, (cells | in_cells).values()))
        copy = FunctionType(code, function.__globals__ | in_scope, function.__name__, function.__defaults__, closure)
        copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, dict(vars(function))
        return copy
