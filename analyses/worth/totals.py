"""Tasks that keep totals by batch of deals, and estimates of any function of those totals, by the jackknife."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.stats.intervals import ANYTHING, Estimate, Limits
from montecard.analyses.stats.sampling import BlockSample
from montecard.analyses.worth.probing import probe_games
from montecard.sim.engine.moments import Tally, add_to

BATCHES = 32
UNIT = 840**2  # in which totals are kept, as whole numbers, so that they add up exactly in any order
GAMES_AT_ONCE, PILOT_GAMES = 512, 32

Sums = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class TotalsTask(ABC):
    """Adds up some quantities of each game, for each batch of deals."""

    version: ClassVar[int] = 1  # it rises whenever a seed would give other sums
    setup: Setup

    @cached_property
    def key(self) -> str:
        return digest([type(self).__name__, self.version, self.setup.key])

    @property
    def games_per_block(self) -> int:
        return self.setup.games_per_block

    @property
    def pace(self) -> Hashable:
        return type(self).__name__, self.setup.pace, len(self.setup.players)

    def rate_for(self, rollouts: float, by_card: bool) -> float:
        """The chance of probing a decision that gives about so many rollouts a game."""
        return min(rollouts * PILOT_GAMES / max(probe_games(self.setup, 0, PILOT_GAMES, 0, by_card).probable, 1), 1)

    @abstractmethod
    def quantities(self, first_game: int, games: int) -> Sums:
        """Plays some games. Each quantity has a row for each."""

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally, size = Tally(), self.games_per_block
        totals: dict[str, np.ndarray] = {}
        for first in range(first_block, first_block + max(blocks, 1), GAMES_AT_ONCE):
            count = min(GAMES_AT_ONCE, first_block + blocks - first)
            batches = (first + np.arange(count * size) // size) % BATCHES
            for name, rows in {"games": np.ones(count * size), **self.quantities(first * size, count * size)}.items():
                units = np.rint(rows.reshape(len(rows), math.prod(rows.shape[1:])) * UNIT).astype(np.int64)
                own = totals.setdefault(name, np.zeros((BATCHES, units.shape[1]), np.int64))
                own += [units[batches == batch].sum(axis=0) for batch in range(BATCHES)]
        add_to(tally, {name: own.ravel().tolist() for name, own in totals.items()})
        return tally


class Totals:
    """The totals that a TotalsTask has played, which is at least one block."""

    def __init__(self, sample: BlockSample[TotalsTask]) -> None:
        self.setup, self.blocks = sample.task.setup, sample.blocks
        by_batch = {name: np.array(each, float).reshape(BATCHES, -1) / UNIT for name, each in sample.tally.items()}
        self.all = {name: each.sum(axis=0) for name, each in by_batch.items()}
        self._samples = {name: np.vstack([self.all[name], self.all[name] - each]) for name, each in by_batch.items()}

    def estimates(
        self, figure: Callable[[Sums], np.ndarray], limits: Limits = ANYTHING, seen: np.ndarray | None = None
    ) -> list[Estimate]:
        """An estimate for each column of a `figure`, which is a function of totals that works row by row.

        `seen` is the number of cases on which each rests, where that may be far fewer than the games.
        """
        with np.errstate(all="ignore"):
            found = figure(self._samples).reshape(1 + BATCHES, -1)
        found[~np.isfinite(found)] = np.nan
        errors = (found[1:].mean(axis=0) - found[1:]) * math.sqrt(1 - 1 / BATCHES)
        cases = np.minimum(self.blocks, np.inf if seen is None else seen) * np.isfinite(errors).all(axis=0)
        errors = np.nan_to_num(errors)
        gaps = (errors[1::2].sum(axis=0) - errors[::2].sum(axis=0)) * self.setup.has_twins  # who take turns by block
        return [
            Estimate(float(value), own, float(count), limits, twin_gap=float(gap))
            for value, own, count, gap in zip(found[0], errors.T, cases, gaps, strict=True)
        ]
