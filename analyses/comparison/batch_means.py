"""Paired intervals between any number of set-ups, from sums alone: the method of batch means.

Block `b` belongs to lane `b % LANES`. Set-ups with one seed get the same deals in the same lane, and lanes are
independent, so the scatter of any weighted sum of set-ups from lane to lane gives its interval.
"""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.rule_usage import count_firings
from montecard.analyses.metrics.expressions import Term
from montecard.analyses.metrics.terms import term_games, term_rows
from montecard.analyses.play.run import RunTask
from montecard.analyses.stats.blocks import WHOLE_WIN, columns_of, count_negatives, is_signed
from montecard.analyses.stats.intervals import (
    ANYTHING,
    CONFIDENCE,
    UNSEEN_SIZE,
    ConfidenceInterval,
    Limits,
    critical_value,
    gap_reaches,
    half_widths,
    rare_jump,
    total_jump,
)
from montecard.sim.engine.moments import Moments, Tally, add_to, moments_of
from montecard.sim.parallel.runner import Played

BATCHES = 64  # a power of two
FEW_BATCHES = 8  # if no more than these make a column's scatter, where 21 is usual, it has rare large values
RISK = 1 - CONFIDENCE


def _add_lanes(rows: np.ndarray, first_block: int, columns: np.ndarray, sums: np.ndarray) -> None:
    for block in range(len(rows)):
        row, lane = rows[block], sums[(first_block + block) & (BATCHES - 1)]
        lane[0] += 1
        for place in range(len(columns)):
            lane[1 + place] += row[columns[place]]


@functools.cache
def _compiled_add_lanes() -> Callable[..., None]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_add_lanes)


@dataclass(frozen=True)
class BatchMeansTask(RunTask):
    """A run that also keeps, for each lane, its count of blocks and its totals of some columns.

    Each of the `terms` has a column, after the usual ones.
    """

    columns: tuple[int, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def key(self) -> str:
        return digest([super().key, BATCHES, self.columns, *(term.identity for term in self.terms)])

    @property
    def pace(self) -> Hashable:
        return super().pace, self.terms

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        layout, lanes = columns_of(self.setup), np.zeros((BATCHES, 1 + len(self.columns)), np.int64)
        for outcomes in term_games(self.setup, self.terms, first_block, blocks, self.leads):
            rows, singles = term_rows(self.setup, self.terms, outcomes, tally)
            add_to(tally, {"blocks": moments_of(rows, layout.seats)})
            count_negatives(tally, [int(np.count_nonzero(each < 0)) for each in singles], layout.width)
            count_firings(tally, self.setup, outcomes)
            _compiled_add_lanes()(rows, first_block, np.array(self.columns, np.uint64), lanes)
            first_block += len(rows)
        return {**tally, "lanes": lanes.T.ravel().tolist()}

    def moments(self, played: Played) -> Moments:
        return Moments(played.tally["blocks"], columns_of(self.setup).width + len(self.terms))


@dataclass(frozen=True)
class Estimate:
    """A figure, NaN if the games leave it undefined, and each lane's part in its error.

    The squares of `errors` add up to its variance, and `blocks` counts those that bear on it. Noise may also have
    pushed it up by as much as `lifted`, or down by `lowered`, where it was picked as the largest of several. One more
    rare block might lie below or above the others by the `jumps`, which are a guess if it is `unseen`. A figure that
    grows and shrinks with the fair share, as a win rate does, has that share as its `fair`.
    """

    value: float
    errors: np.ndarray
    blocks: int
    lifted: float = 0.0
    lowered: float = 0.0
    limits: Limits = ANYTHING
    jumps: Limits = (0.0, 0.0)
    unseen: bool = False
    fair: float = 1.0

    def __sub__(self, other: "Estimate") -> "Estimate":
        # What one side has never seen is taken to be of the size that the other has seen.
        own, its = (each.jumps if each.unseen <= (self.unseen and other.unseen) else (0, 0) for each in (self, other))
        return Estimate(
            self.value - other.value,
            self.errors - other.errors,
            min(self.blocks, other.blocks),
            self.lifted + other.lowered,
            self.lowered + other.lifted,
            (self.limits[0] - other.limits[1], self.limits[1] - other.limits[0]),
            (max(own[0], its[1]), max(own[1], its[0])),
            self.unseen and other.unseen,
        )

    def __neg__(self) -> "Estimate":
        limits, jumps = (-self.limits[1], -self.limits[0]), self.jumps[::-1]
        shifts = self.lowered, self.lifted
        return Estimate(-self.value, -self.errors, self.blocks, *shifts, limits, jumps, self.unseen, self.fair)

    def beside(self, other: "Estimate") -> "Estimate":
        """What it would be at the other's player count, as the same multiple of the fair share."""
        if (by := other.fair / self.fair) == 1:
            return self
        limits, jumps = ((low * by, high * by) for low, high in (self.limits, self.jumps))
        shifts = self.lifted * by, self.lowered * by
        return Estimate(self.value * by, self.errors * by, self.blocks, *shifts, limits, jumps, self.unseen, other.fair)

    def less(self, amount: float) -> "Estimate":
        return replace(self, value=self.value - amount, limits=(self.limits[0] - amount, self.limits[1] - amount))

    def half_widths(self, risk: float = RISK) -> Limits:
        """Down and up, for an interval that misses with the chance `risk`."""
        if self.blocks < 2 or math.isnan(self.value):
            return math.inf, math.inf
        student = critical_value(1 - risk, min(self.blocks, BATCHES))
        return half_widths(math.sqrt(self.errors @ self.errors), student, self.blocks, 1 - risk, self.jumps)

    def bounds(self, risk: float = RISK) -> Limits:
        down, up = self.half_widths(risk)
        return ANYTHING if math.isinf(up) else (self.value - down - self.lifted, self.value + up + self.lowered)

    def estimate(self, risk: float = RISK) -> ConfidenceInterval:
        low, high = self.bounds(risk)
        if math.isinf(low):
            return ConfidenceInterval(self.value, None, None)
        return ConfidenceInterval(self.value, low, high).within(*self.limits)


def average(statistics: Sequence[Estimate]) -> Estimate:
    if len(statistics) == 1:
        return statistics[0]
    value, lifted, lowered, least, most = np.mean(
        [(each.value, each.lifted, each.lowered, *each.limits) for each in statistics], axis=0
    ).tolist()
    seen = [each for each in statistics if not each.unseen]
    down, up = np.max([each.jumps for each in seen or statistics], axis=0).tolist()
    errors, blocks = np.mean([each.errors for each in statistics], axis=0), min(each.blocks for each in statistics)
    return Estimate(value, errors, blocks, lifted, lowered, (least, most), (down, up), not seen, statistics[0].fair)


class BatchMeans:
    """What a BatchMeansTask has played, which is at least one block."""

    def __init__(self, task: BatchMeansTask, played: Played) -> None:
        self.task, self.moments = task, task.moments(played)
        self._tally = played.tally
        sums = np.array(played.tally["lanes"], float).reshape(-1, BATCHES)
        self.blocks, lanes = played.blocks, min(played.blocks, BATCHES)
        means = sums[1:].sum(axis=1, keepdims=True) / played.blocks
        self._errors = (sums[1:] - means * sums[0]) * (math.sqrt(lanes / max(lanes - 1, 1)) / played.blocks)

    def is_signed(self, column: int) -> bool:
        return is_signed(self._tally, column)

    def mean(self, column: int, scale: float, limits: Limits) -> Estimate:
        """Of one of the task's columns, divided by `scale`."""
        value, errors = self.moments.mean(column) / scale, self._errors[self.task.columns.index(column)] / scale
        unseen = math.isinf(limits[1]) and not self.moments.product(column, column)
        jump = UNSEEN_SIZE if unseen else self._jump(column, scale, errors, limits)
        return Estimate(value, errors, self.blocks, limits=limits, jumps=(max(-jump, 0), max(jump, 0)), unseen=unseen)

    def _jump(self, column: int, scale: float, errors: np.ndarray, limits: Limits) -> float:
        """For a column that is mostly 0, by its sums. For one with rare large values among others, by the lanes."""
        if math.isfinite(limits[1]):
            return 0.0
        if limits[0] == 0 and (jump := total_jump(self.moments, column, scale)):
            return jump
        squares = errors * errors
        if not (fourth := squares @ squares) or (seen := squares.sum() ** 2 / fourth) > FEW_BATCHES:
            return 0.0
        size = errors[squares.argmax()] * self.blocks
        return math.copysign(rare_jump(abs(size), seen, self.blocks), size)

    @functools.cached_property
    def seat_gaps(self) -> tuple[list[float], list[list[float]]]:
        """Each seat's win rate, and for each pair of seats how far their gap may be out."""
        layout = columns_of(self.task.setup)
        wins, scale = [layout.seat_win(seat) for seat in range(layout.seats)], layout.seats * WHOLE_WIN
        return [self.moments.mean(win) / scale for win in wins], gap_reaches(self.moments, wins, [scale] * len(wins))
