"""Compiled strategies, called programs for short, in the form in which the game loop calls them.

A program is the address of `choose(view, params, memory, rng) -> move`, with its parameters and the size of its memory.
The loop calls it by address, so new players need no new loop, until a long run inlines (fuses) them. A program may wrap
another one, its base, which it calls through a `Link` among its parameters.
"""

import ctypes
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from montecard.sim.kernel.marks import kernel, primitive
from montecard.sim.kernel.records import Record, address_of, copy_bytes, record_at, whole
from montecard.sim.kernel.streams import Stream

FAILED = -1  # what a call gives if the strategy raised; no move is negative

CONVENTION = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 4)


class Nothing(Record):
    """The parameters or the memory of a strategy that has none."""

    unused: int = whole()


class Link(Record):
    """Locates the base strategy that a program wraps. Data is found by offset, so each worker can have a copy."""

    address: int = whole()
    params_offset: int = whole("from this link to the base's parameters")
    memory_offset: int = whole("from the program's memory to the first of the base's")
    memory_size: int = whole("of each of the base's memories")


@dataclass(frozen=True)
class CompiledPolicy:
    """A compiled strategy: its address, its parameters and the size of its memory.

    `counters` names whole numbers among the parameters, by offset, that the program adds to as it plays.
    """

    address: int
    params: bytes
    memory_size: int
    counters: Mapping[str, int] = field(default_factory=dict)
    owners: tuple[Any, ...] = ()  # whatever must stay alive for the address to be valid
    written_by_user: str = ""  # if a user's function is part of it: that function's name and place
    fusible: bool = False  # whether a long run may compile it into the driver, and play some games twice to test that


def layered(top: CompiledPolicy, link_offset: int, base: CompiledPolicy, memories: int = 1) -> CompiledPolicy:
    """Makes `top`, whose parameters have a Link at `link_offset`, wrap `base`, which gets `memories` memories."""
    link = Link()
    link.address, link.params_offset = base.address, len(top.params) - link_offset
    link.memory_offset, link.memory_size = top.memory_size, base.memory_size
    return CompiledPolicy(
        top.address,
        top.params[:link_offset] + bytes(link) + top.params[link_offset + Link.nbytes :] + base.params,
        top.memory_size + memories * base.memory_size,
        {**top.counters, **{name: len(top.params) + offset for name, offset in base.counters.items()}},
        (*top.owners, *base.owners),
        top.written_by_user or base.written_by_user,
        top.fusible and base.fusible,
    )


def callback(choose: Callable[[int, int, int, int], int]) -> tuple[int, Any]:
    """A C address for a Python function of four addresses, which must not raise, and the object keeping it valid."""
    owner = CONVENTION(choose)
    return ctypes.cast(owner, ctypes.c_void_p).value or 0, owner


@functools.cache
def _uncompiled(function: Callable[..., int], layouts: tuple[Any, ...]) -> tuple[int, Any]:
    def choose(*addresses: int) -> int:
        try:
            return int(function(*map(record_at, layouts, (address or 0 for address in addresses))))
        except BaseException:  # none may cross the driver
            return FAILED

    return callback(choose)


def uncompiled_address(function: Callable[..., int], layouts: tuple[Any, ...]) -> int:
    """The address of a strategy that runs as plain Python. It stays valid for the life of the process."""
    return _uncompiled(function, layouts)[0]


@primitive
def call_program(address: int, view: Record, params: int, memory: int, rng: Stream) -> int:
    """The move of the program at an address, or FAILED."""
    return int(CONVENTION(address)(address_of(view), params, memory, address_of(rng)))


@kernel
def base_memory(base: Link, memory: Record, slot: int) -> int:
    """The address of the base's memory number `slot`."""
    return address_of(memory) + base.memory_offset + slot * base.memory_size


@kernel
def ask(base: Link, view: Record, memory: Record, slot: int, rng: Stream) -> int:
    """The base's move, made with its memory number `slot`. The caller must pass FAILED on."""
    return call_program(base.address, view, address_of(base) + base.params_offset, base_memory(base, memory, slot), rng)


@kernel
def copy_memory(base: Link, memory: Record, target_slot: int, source_slot: int) -> None:
    """Copies one of the base's memories over another."""
    copy_bytes(base_memory(base, memory, target_slot), base_memory(base, memory, source_slot), base.memory_size)
