"""Where the players of a batch keep their parameters and memories, on cache lines that no other thread writes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from montecard.sim.engine.driver import Chair, Job
from montecard.sim.kernel.records import WORD, address_of
from montecard.sim.model.events import NO_EVENT
from montecard.sim.model.programs import Program
from montecard.sim.model.rules import Rules

CACHE_LINE = 64
_BY_ADDRESS = ("address", "params", "memory")


def kinds_among(programs: Sequence[Program]) -> tuple[int, ...]:
    """The different addresses. A fused driver knows a program by its place among them."""
    return tuple(dict.fromkeys(program.address for program in programs))


class Bench:
    """One block of memory, which starts with the Job. It is planned once, since laying it out holds the GIL."""

    def __init__(self, rules: Rules, programs: Sequence[Program], seed: int, rotations: int) -> None:
        job, self._programs, self._starts, self._size = Job(), programs, [], Job.nbytes
        job.seed, job.rotations, job.trace.wanted = seed, rotations, NO_EVENT
        job.step_limit, job.prepared = rules.game.step_limit, address_of(rules.prepared)
        for program, chair in zip(programs, job.players, strict=False):
            self._starts.append(self._size)
            chair.address, chair.memory_size = program.address, program.memory_size
            chair.params, chair.memory = self._size, self._size + len(program.params)
            self._size = chair.memory + program.memory_size
        self._job = bytes(job)
        chairs = (Job.layout["players"].offset + Chair.nbytes * np.arange(len(programs))) // WORD
        self._codes, params, memories = (chairs + Chair.layout[name].offset // WORD for name in _BY_ADDRESS)
        self._offsets = np.concatenate([params, memories])
        addresses = kinds_among(programs)
        self._kinds = np.array([addresses.index(program.address) for program in programs])

    def laid_out(self, is_fused: bool) -> tuple[np.ndarray, Job]:
        space = np.zeros((self._size + 2 * CACHE_LINE) // WORD, np.int64)[CACHE_LINE // WORD :]
        raw = space.view(np.uint8)
        written = raw.data
        written[: Job.nbytes] = self._job
        for start, program in zip(self._starts, self._programs, strict=True):
            written[start : start + len(program.params)] = program.params
        space[self._offsets] += space.ctypes.data
        if is_fused:
            space[self._codes] = self._kinds
        return space, Job(raw)

    def counts(self, space: np.ndarray) -> list[dict[str, int]]:
        return [
            {name: int(space[(start + offset) // WORD]) for name, offset in program.counters.items()}
            for start, program in zip(self._starts, self._programs, strict=True)
        ]


def seat_program(program: Program, chair: Any) -> np.ndarray:
    """The same for one player, outside a batch."""
    margin, params = CACHE_LINE // WORD, len(program.params) // WORD
    space = np.zeros(2 * margin + params + program.memory_size // WORD, np.int64)[margin:]
    space[:params] = np.frombuffer(program.params, np.int64)
    chair.address, chair.memory_size = program.address, program.memory_size
    chair.params = space.ctypes.data
    chair.memory = chair.params + len(program.params)
    return space
