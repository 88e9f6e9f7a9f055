"""Paired intervals between any number of tables, from sums alone.

Block `b` belongs to lane `b % LANES`. Tables with one seed get the same deals in the same lane, and lanes are
independent, so the scatter of any weighted sum of tables from lane to lane gives its interval.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.rule_usage import count_firings
from montecard.analyses.play.run import RunTask
from montecard.analyses.stats.blocks import WHOLE_WIN, block_rows, columns_of, is_signed
from montecard.analyses.stats.intervals import CONFIDENCE, Estimate, critical_value, shared_confidence
from montecard.sim.engine.moments import Tally, add_to, moments_of
from montecard.sim.parallel.runner import Played

LANES = 64  # a power of two
RISK = 1 - CONFIDENCE


def _add_lanes(rows: np.ndarray, first_block: int, columns: np.ndarray, sums: np.ndarray) -> None:
    for block in range(len(rows)):
        row, lane = rows[block], sums[(first_block + block) & (LANES - 1)]
        lane[0] += 1
        for place in range(len(columns)):
            lane[1 + place] += row[columns[place]]


@functools.cache
def _compiled_add_lanes() -> Callable[..., None]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_add_lanes)


@dataclass(frozen=True)
class BatchMeansTask(RunTask):
    """A run that also keeps, for each lane, its count of blocks and its totals of some columns."""

    columns: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        return digest([super().key, LANES, self.columns])

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        columns, lanes = np.array(self.columns, np.uint64), np.zeros((LANES, 1 + len(self.columns)), np.int64)
        for outcomes in self.setup.batches(first_block, blocks, leads=self.leads):
            rows = block_rows(self.setup, outcomes, tally)
            add_to(tally, {"blocks": moments_of(rows, len(self.setup.players))})
            count_firings(tally, self.setup, outcomes)
            _compiled_add_lanes()(rows, first_block, columns, lanes)
            first_block += len(rows)
        return {**tally, "lanes": lanes.T.ravel().tolist()}


@functools.lru_cache(maxsize=1024)
def _quantiles(lanes: int, risk: float) -> tuple[float, float]:
    """Student's, which must be exact far into the tail, and the normal one."""
    from scipy.special import stdtrit

    return -float(stdtrit(lanes - 1, risk / 2)), critical_value(1 - risk)


@dataclass(frozen=True)
class Statistic:
    """A figure, NaN if the games leave it undefined, and each lane's part in its error.

    The squares of `errors` add up to its variance, and `blocks` counts those that bear on it. Noise may also have
    pushed it up by as much as `lifted`, or down by `lowered`, where it was picked as the largest of several.
    """

    value: float
    errors: np.ndarray
    blocks: int
    lifted: float = 0.0
    lowered: float = 0.0

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(
            self.value - other.value,
            self.errors - other.errors,
            min(self.blocks, other.blocks),
            self.lifted + other.lowered,
            self.lowered + other.lifted,
        )

    def __neg__(self) -> "Statistic":
        return Statistic(-self.value, -self.errors, self.blocks, self.lowered, self.lifted)

    def less(self, amount: float) -> "Statistic":
        return Statistic(self.value - amount, self.errors, self.blocks, self.lifted, self.lowered)

    def half_width(self, risk: float = RISK) -> float:
        """Half the width of an interval that misses with the chance `risk`."""
        if self.blocks < 2 or math.isnan(self.value):
            return math.inf
        student, normal = _quantiles(min(self.blocks, LANES), risk)
        # As for any mean, it is never narrower than outcomes of size 1 that all the blocks may have missed.
        return math.hypot(student * math.sqrt(self.errors @ self.errors), normal**2 / self.blocks)

    def bounds(self, risk: float = RISK) -> tuple[float, float]:
        if math.isinf(half_width := self.half_width(risk)):
            return -math.inf, math.inf
        return self.value - half_width - self.lifted, self.value + half_width + self.lowered

    def estimate(self, risk: float = RISK) -> Estimate:
        low, high = self.bounds(risk)
        return Estimate(self.value, None, None) if math.isinf(low) else Estimate(self.value, low, high)


def average(statistics: Sequence[Statistic]) -> Statistic:
    if len(statistics) == 1:
        return statistics[0]
    count = len(statistics)
    return Statistic(
        sum(each.value for each in statistics) / count,
        np.mean([each.errors for each in statistics], axis=0),
        min(each.blocks for each in statistics),
        sum(each.lifted for each in statistics) / count,
        sum(each.lowered for each in statistics) / count,
    )


class BatchMeans:
    """What a BatchMeansTask has played, which is at least one block."""

    def __init__(self, task: BatchMeansTask, played: Played) -> None:
        self.task, self.moments = task, task.moments(played)
        self._tally = played.tally
        sums = np.array(played.tally["lanes"], float).reshape(-1, LANES)
        self.blocks, lanes = played.blocks, min(played.blocks, LANES)
        means = sums[1:].sum(axis=1, keepdims=True) / played.blocks
        self._errors = (sums[1:] - means * sums[0]) * (math.sqrt(lanes / max(lanes - 1, 1)) / played.blocks)

    def is_signed(self, column: int) -> bool:
        return is_signed(self._tally, column)

    def mean(self, column: int, scale: float) -> Statistic:
        """Of one of the task's columns, divided by `scale`."""
        errors = self._errors[self.task.columns.index(column)]
        return Statistic(self.moments.mean(column) / scale, errors / scale, self.blocks)

    @functools.cached_property
    def seat_gaps(self) -> tuple[list[float], list[list[float]]]:
        """Each seat's win rate, and for each pair of seats how far their gap may be out."""
        moments, layout = self.moments, columns_of(self.task.setup)
        wins, scale = [layout.seat_win(seat) for seat in range(layout.seats)], layout.seats * WHOLE_WIN
        critical = critical_value(shared_confidence(math.comb(layout.seats, 2)))
        variances, half_widths = [moments.covariance(win, win) for win in wins], [[0.0] * layout.seats for _ in wins]
        for a, b in itertools.combinations(range(layout.seats), 2):
            variance = max(variances[a] + variances[b] - 2 * moments.covariance(wins[a], wins[b]), 0) / scale**2
            # The second term keeps a handful of games, all won by one seat, from passing for proof.
            half_width = critical * math.sqrt(variance / self.blocks + (critical / self.blocks) ** 2)
            half_widths[a][b] = half_widths[b][a] = half_width
        return [moments.mean(win) / scale for win in wins], half_widths
