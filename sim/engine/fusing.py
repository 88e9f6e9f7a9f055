"""Speeds up long runs with fused drivers: game loops that have one set of rules and strategies compiled in."""

import functools
import math
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from montecard.sim.engine import driver
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import record_at
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.model.rules import Rules

# Decisions for each worker, past and to come. Fusing saves about 5 ns on each. Compiling takes a second or two, and
# loading from the cache a few hundredths.
WORTH_COMPILING, WORTH_LOADING = 300e6, 10e6
USERS_WEIGHT = 6  # a user's function saves so many times as much
FEWEST_GAMES = 64  # in a batch by which to judge

outlook = ContextVar("outlook", default=(0, 1))  # the blocks of this task that are yet to be played, and the workers


def _chooser(number: int, choose: Any, params: Any, memory: Any, others: Any) -> Callable[..., int]:
    @kernel
    def only(kind: int, view: Any, params_at: int, memory_at: int, rng: Stream) -> int:
        return int(choose(view, record_at(params, params_at), record_at(memory, memory_at), rng))

    @kernel
    def one_of(kind: int, view: Any, params_at: int, memory_at: int, rng: Stream) -> int:
        if kind == number:
            return only(kind, view, params_at, memory_at, rng)
        return others(kind, view, params_at, memory_at, rng)

    return one_of if others else only


class Fusion:
    """The fused driver for one set of strategies and rules, and the count of work that decides when to compile it.

    `drive` is None until it is ready. It identifies each strategy by its index in `addresses`.
    """

    def __init__(self, game: Game, prepared: bytes, addresses: tuple[int, ...], watched: bool) -> None:
        self.game, self.prepared, self.addresses, self.watched = game, prepared, addresses, watched
        self.drive: Callable[..., int] | None = None
        self._lock, self._played, self._due = threading.Lock(), 0.0, WORTH_LOADING

    @functools.cached_property
    def _compiled(self) -> Any:
        from montecard.sim.compiler.graph import compiled, program_at

        choose = None
        for number, address in enumerate(self.addresses):
            if not (found := program_at(address)):
                return None
            choose = _chooser(number, found.kernel, found.layouts[1], found.layouts[2], choose)
        built = driver.build_driver(self.game, False, choose, np.frombuffer(self.prepared, np.int64), self.watched)
        return compiled(built, self.game.is_checked)

    def consider(self, rows: np.ndarray, rotations: int, agrees: Callable[[Any], bool]) -> None:
        """Counts a batch that the usual driver played, and compiles the fused one once that is worth it.

        `agrees(drive)` tells whether a driver plays the same games. Other threads play on while one compiles.
        """
        if self._due == math.inf or len(rows) < FEWEST_GAMES or not self._lock.acquire(blocking=False):
            return
        try:
            blocks, workers = outlook.get()
            each = rows[:FEWEST_GAMES, driver.DECISIONS].mean() * (USERS_WEIGHT if self.watched else 1) / workers
            self._played += each * len(rows)
            if (worth := self._played + each * blocks * rotations) < self._due:
                return
            from montecard.sim.compiler.graph import is_cached

            self._due = WORTH_COMPILING
            if self._compiled and (worth >= WORTH_COMPILING or is_cached(self._compiled, 0, rows, rows)):
                self._due = math.inf
                self.drive = self._compiled if agrees(self._compiled) else None
        finally:
            self._lock.release()


_fusion = functools.lru_cache(maxsize=256)(Fusion)


def fusion_for(rules: Rules, programs: Sequence[CompiledPolicy]) -> Fusion | None:
    """The Fusion shared by matches that differ only in seed and strategy parameters; None if they cannot fuse."""
    if rules.game.uncompiled or not all(program.fusible for program in programs):
        return None
    watched = any(each.written_by_user for each in programs)
    return _fusion(rules.game, bytes(rules.prepared), kinds_among(programs), watched)


def kinds_among(programs: Sequence[CompiledPolicy]) -> tuple[int, ...]:
    """The strategies' distinct code addresses. A fused driver identifies a strategy by its index among them."""
    return tuple(dict.fromkeys(program.address for program in programs))
