"""Estimates with intervals, from the sums of blocks. docs/method.md gives the reasons."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from montecard.sim.engine.moments import Moments

CONFIDENCE = 0.95
FEW_BLOCKS = 200
LEAST_SEEN = 30  # a quantity whose spread comes from fewer blocks has hardly been seen
PATIENCE = 100_000  # games, before anything is concluded from what has hardly been seen
UNSEEN_SIZE = 100.0  # what is then allowed, in one block, for a quantity that has never been seen

Limits = tuple[float, float]  # the least and the most that a figure could be
ANYTHING = (-math.inf, math.inf)


@dataclass(frozen=True)
class ConfidenceInterval:
    """`low` and `high` are None where the blocks are too few to tell."""

    value: float
    low: float | None
    high: float | None

    def within(self, least: float, most: float = math.inf) -> "ConfidenceInterval":
        """With its interval cut to what is possible."""
        if self.low is None or self.high is None or (least <= self.low and self.high <= most):
            return self
        return ConfidenceInterval(self.value, max(self.low, least), min(self.high, most))


@functools.lru_cache(maxsize=1024)
def critical_value(confidence: float = CONFIDENCE, blocks: float = math.inf) -> float:
    """The two-sided quantile of Student's t for a mean of so many blocks."""
    if blocks < FEW_BLOCKS:
        from scipy.special import stdtrit

        return -float(stdtrit(max(blocks - 1, 1), (1 - confidence) / 2))
    # Fisher's expansion has six digits right here, and importing SciPy would add a sixth to a short run's time.
    z, small = -NormalDist().inv_cdf((1 - confidence) / 2), 1 / (blocks - 1)
    second, third = (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + small * ((z**3 + z) / 4 + small * (second + small * third))


def win_rate_margin(players: int) -> float:
    """The smallest change in a win rate that matters, unless the user says: a twenty-fifth of the fair share."""
    return 1 / (25 * players)


def shared_confidence(comparisons: int) -> float:
    """The level for each of several intervals, so that all hold together with CONFIDENCE."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)


def rare_jump(size: float, seen: float, blocks: float) -> float:
    """How large the next rare block may be, if in effect `seen` blocks of about `size` have made all the spread.

    It is 0 for what is common, or no larger than the outcome of size 1 that every interval leaves room for.
    """
    is_rare = seen < max(min(LEAST_SEEN, blocks / 8), blocks / 100)
    return size * math.sqrt(max(LEAST_SEEN / seen, 1)) if size >= 2 and is_rare else 0.0


def total_jump(moments: Moments, column: int, scale: float) -> float:
    """The same for a column that is never below 0, divided by `scale`."""
    if not (total := moments.total(column)):
        return 0.0
    return rare_jump(moments.product(column, column) / total / scale, effective_blocks(moments, column), moments.blocks)


def score_half_width(critical: float, error: float, jump: float, blocks: float) -> float:
    """Solves h² = critical² (error² + jump × h / blocks): were the truth h away because of rare blocks of the size
    `jump`, they would add that much variance.
    """
    unseen = critical**2 * jump / (2 * blocks)
    return unseen + math.hypot(unseen, critical * error)


def half_widths(error: float, student: float, trials: float, confidence: float, jumps: Limits) -> Limits:
    """Down and up: Student's, with room for outcomes of size 1 that all the trials have missed, and for the jumps."""
    usual = math.hypot(student * error, critical_value(confidence) ** 2 / trials)
    down, up = (max(usual, score_half_width(student, error, jump, trials)) if jump else usual for jump in jumps)
    return down, up


def _around(value: float, error: float, trials: float, confidence: float, jump: float = 0.0) -> ConfidenceInterval:
    down, up = half_widths(error, critical_value(confidence, trials), trials, confidence, (0.0, jump))
    return ConfidenceInterval(value, value - down, value + up)


def worth_of(moments: Moments, column: int, scale: float) -> float:
    """The independent trials that would give a rate its standard error, or the blocks if that is 0."""
    return _worth(moments.mean(column) / scale, _error(moments, column, column, 0) / scale, moments.blocks)


def _worth(rate: float, error: float, trials: float) -> float:
    return rate * (1 - rate) / error**2 if error > 0 and 0 < rate < 1 else trials


def _wilson(rate: float, error: float, trials: float, confidence: float) -> ConfidenceInterval:
    """Wilson's interval, for as many trials as these are worth."""
    # A sample variance has n - 1 degrees of freedom, and Wilson's formula expects none to be lost.
    z = critical_value(confidence, max(trials, 2) + 1) if error > 0 else critical_value(confidence)
    worth = _worth(rate, error, trials)
    middle = (rate + z * z / (2 * worth)) / (1 + z * z / worth)
    reach = z * math.sqrt(max(rate * (1 - rate), 0) / worth + z * z / (4 * worth**2)) / (1 + z * z / worth)
    return ConfidenceInterval(rate, max(0.0, min(rate, middle - reach)), min(1.0, max(rate, middle + reach)))


def _error(moments: Moments, column: int, other: int, factor: float) -> float:
    """The standard error of the mean of one column less `factor` times another."""
    spread = moments.covariance(column, column)
    if factor:
        spread += factor**2 * moments.covariance(other, other) - 2 * factor * moments.covariance(column, other)
    return math.sqrt(max(spread, 0) / moments.blocks)


def mean_of(moments: Moments, column: int, scale: float, signed: bool = True) -> ConfidenceInterval:
    """The mean of a column divided by `scale`. One that is not `signed` was never below 0."""
    value, error = moments.mean(column) / scale, _error(moments, column, column, 0) / scale
    if moments.blocks < 2:
        return ConfidenceInterval(value, None, None)
    if signed:
        return _around(value, error, moments.blocks, CONFIDENCE)
    return _around(value, error, moments.blocks, CONFIDENCE, total_jump(moments, column, scale)).within(0.0)


def gap_of(
    moments: Moments, first: int, second: int, scale: float, confidence: float = CONFIDENCE
) -> ConfidenceInterval:
    """One rate less another, block by block.

    A block may hold many games. Where the room for unseen blocks would hide what those show, it goes by their worth.
    """
    blocks, gap = moments.blocks, (moments.total(first) - moments.total(second)) / moments.blocks / scale
    if blocks < 2:
        return ConfidenceInterval(gap, None, None)
    error, student = _error(moments, first, second, 1) / scale, critical_value(confidence, blocks)
    reach, _ = half_widths(error, student, blocks, confidence, (0.0, 0.0))
    if blocks >= LEAST_SEEN and (student * error < abs(gap) <= reach or reach > math.sqrt(2) * student * error):
        trials = max(blocks, *(worth_of(moments, column, scale) for column in (first, second)))
        reach, _ = half_widths(error, student, trials, confidence, (0.0, 0.0))
    return ConfidenceInterval(gap, gap - reach, gap + reach).within(-1.0, 1.0)


def gap_reaches(
    moments: Moments, columns: Sequence[int], scales: Sequence[int], crossed: bool = True
) -> list[list[float]]:
    """For each two of some rates, how far their gap may be out. All these hold together.

    Unless the columns were `crossed`, it assumes the worst: that one gains just what the other loses.
    """
    critical, blocks = critical_value(shared_confidence(math.comb(len(columns), 2))), moments.blocks
    reaches = [[0.0] * len(columns) for _ in columns]
    for a, b in itertools.combinations(range(len(columns)), 2):
        if crossed:
            error = _error(moments, columns[a], columns[b], scales[a] / scales[b]) / scales[a]
        else:
            error = sum(_error(moments, columns[at], columns[at], 0) / scales[at] for at in (a, b))
        # The second term keeps a handful of games, all won by one seat, from passing for proof.
        reaches[a][b] = reaches[b][a] = critical * math.hypot(error, critical / blocks)
    return reaches


def rate_of(
    moments: Moments, column: int, scale: float, confidence: float = CONFIDENCE, worth: float = 0
) -> ConfidenceInterval:
    """The mean of a column divided by `scale`, which lies between 0 and 1.

    If it never varied, its blocks count as `worth` trials, and at least as one each.
    """
    error = _error(moments, column, column, 0) / scale
    trials = moments.blocks if error else max(moments.blocks, worth)
    return _wilson(moments.mean(column) / scale, error, trials, confidence)


def effective_blocks(moments: Moments, bottom: int) -> float:
    """How many blocks bear on a ratio, in effect: few, if its denominator is mostly 0."""
    return moments.total(bottom) ** 2 / moments.product(bottom, bottom)


def ratio_of(moments: Moments, top: int, bottom: int, is_rate: bool = False, signed: bool = True) -> ConfidenceInterval:
    """The total of one column over that of another, which must not be 0, by the delta method.

    With `is_rate`, the top counts some of what the bottom counts, and the interval stays between 0 and 1.
    """
    ratio = moments.total(top) / moments.total(bottom)
    trials = effective_blocks(moments, bottom)
    error = _error(moments, top, bottom, ratio) / abs(moments.mean(bottom))
    if is_rate:
        return _wilson(ratio, error, trials, CONFIDENCE)
    if trials <= 1:
        return ConfidenceInterval(ratio, None, None)
    if signed or not ratio:
        return _around(ratio, error, trials, CONFIDENCE).within(-math.inf if signed else 0.0)
    size = moments.product(top, top) / moments.total(top) * trials / moments.total(bottom)
    return _around(ratio, error, trials, CONFIDENCE, rare_jump(size, effective_blocks(moments, top), trials)).within(0)
