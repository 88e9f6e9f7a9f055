"""Events: what a game reports as it is played. They feed replays and event statistics.

A run that records none compiles `emit` to nothing, and its arguments with it.
"""

import ctypes
import itertools
import keyword
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from montecard.sim.errors import refusal
from montecard.sim.kernel.marks import kernel, primitive
from montecard.sim.kernel.records import Record, whole
from montecard.sim.model.metrics import rates_among

MAX_FIELDS = 22
ROW_WIDTH = 2 + MAX_FIELDS  # the event's code, the game's row in the batch, then the fields
EVERY_EVENT, NO_EVENT = -1, -2


class Trace(Record):
    """The buffer into which a recording state writes its events."""

    wanted: int = whole("an event's code, EVERY_EVENT or NO_EVENT")
    rows: int = whole("the address of `capacity` rows of ROW_WIDTH 32-bit numbers")
    capacity: int = whole()
    count: int = whole("events so far, also those for which there was no room")
    game: int = whole("the row of the game being played")


@primitive
def write_event(state: Any, code: int, values: tuple[int, ...]) -> None:
    """Adds a row to the trace of a recording state. Other states have no `trace`."""

    trace = getattr(state, "trace", None)
    if trace is None or trace.wanted not in (code, EVERY_EVENT):
        return
    if trace.count < trace.capacity:
        row = (ctypes.c_int32 * ROW_WIDTH).from_address(trace.rows + trace.count * ROW_WIDTH * 4)
        row[: 2 + len(values)] = [code, trace.game, *map(int, values)]
    trace.count += 1


@primitive
def trace_offset(state: Any) -> int:
    """Where a recording state has its trace, and 0 for any other state."""
    return state.layout["trace"].offset if "trace" in state.layout else 0


def event_code(name: str) -> int:
    """The number by which a trace knows the event of that name."""
    return zlib.crc32(name.encode()) >> 1


@dataclass(frozen=True, eq=False)
class Event:
    """A kind of event. A kernel reports one with `EVENT.emit(state, field=value, ...)`.

    `fields` explains each whole-number field. One named `seat` says who acted, and lets results group by player.
    `tell(event, seat)` puts it in words, with only what `seat` may know (everything if that is None), or returns None.
    `labels` gives names to the values 0, 1, ... of some fields.
    """

    name: str
    doc: str
    fields: Mapping[str, str]
    tell: Callable[[SimpleNamespace, int | None], str | None]
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= len(self.fields) <= MAX_FIELDS:
            raise TypeError(f"the event {self.name} needs from 1 to {MAX_FIELDS} fields")
        for name in self.fields:
            if not name.isidentifier() or keyword.iskeyword(name) or name in ("state", "player", "write_event"):
                raise TypeError(f'the event {self.name} cannot have a field named "{name}"')

    @cached_property
    def rates(self) -> frozenset[str]:
        """The fields that are 1 or 0, for yes or no."""
        return rates_among(self.fields)

    @cached_property
    def code(self) -> int:
        return event_code(self.name)

    @cached_property
    def emit(self) -> Callable[..., None]:
        # Numba takes keywords only where a function spells them out.
        names = ", ".join(self.fields)
        scope: dict[str, Any] = {"write_event": write_event}
        exec(f"def emit(state, {names}): write_event(state, {self.code}, ({names},))", scope)
        return kernel(scope["emit"])

    def read(self, row: Sequence[int]) -> SimpleNamespace:
        """A row of a trace as an object with the event's fields."""
        return SimpleNamespace(**{name: int(value) for name, value in zip(self.fields, row[2:], strict=False)})


@dataclass(frozen=True, eq=False)
class RunEvent(Event):
    """An event that is told together with those of its kind that follow it, by `tell_run(events, seat)`."""

    tell_run: Callable[[Sequence[SimpleNamespace], int | None], list[str]] = lambda events, seat: []


Log = list[tuple[Event, SimpleNamespace]]


def read_trace(events: Sequence[Event], trace: np.ndarray) -> Log:
    """The rows of a trace, each as its kind of event and its fields."""
    kinds = {event.code: event for event in events}
    if any(row[0] not in kinds for row in trace):
        raise refusal("faulty_game", "the game emits an event that is not among the `events` of its Game")
    return [(kinds[row[0]], kinds[row[0]].read(row)) for row in trace.tolist()]


def story(log: Log, seat: int | None) -> list[str]:
    """Events in words, as one seat knows them, or in full."""
    lines: list[str | None] = []
    for event, entries in itertools.groupby(log, lambda entry: entry[0]):
        run = [fields for _, fields in entries]
        lines += event.tell_run(run, seat) if isinstance(event, RunEvent) else [event.tell(each, seat) for each in run]
    return list(filter(None, lines))
