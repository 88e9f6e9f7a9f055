"""Estimates with intervals, from the sums of blocks. docs/method.md gives the reasons."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

from montecard.sim.engine.moments import Moments

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are None where the blocks are too few to tell."""

    value: float
    low: float | None
    high: float | None

    def within(self, least: float, most: float = math.inf) -> "Estimate":
        """With its interval cut to what is possible."""
        if self.low is None or self.high is None or (least <= self.low and self.high <= most):
            return self
        return Estimate(self.value, max(self.low, least), min(self.high, most))


@functools.lru_cache(maxsize=1024)
def critical_value(confidence: float = CONFIDENCE, blocks: float = math.inf) -> float:
    """The two-sided quantile of Student's t for a mean of so many blocks, to within 1% at usual levels."""
    z, freedom = NormalDist().inv_cdf((1 + confidence) / 2), blocks - 1
    if math.isinf(freedom):
        return z
    if freedom < 2:
        return math.tan(math.pi * confidence / 2)
    if freedom < 3:
        return confidence * math.sqrt(2 / (1 - confidence**2))
    series = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(series, 1))


def shared_confidence(comparisons: int) -> float:
    """The level for each of several intervals, so that all hold together with CONFIDENCE."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)


def _around(value: float, error: float, trials: float, confidence: float) -> Estimate:
    """Student's interval, but never narrower than outcomes of size 1 that so many trials may all have missed."""
    unseen = critical_value(confidence) ** 2 / trials
    reach = math.hypot(critical_value(confidence, trials) * error, unseen)
    return Estimate(value, value - reach, value + reach)


def _wilson(rate: float, error: float, trials: float, confidence: float) -> Estimate:
    """Wilson's interval, for as many trials as would give this standard error, or for `trials` if it is 0."""
    # A sample variance has n - 1 degrees of freedom, and Wilson's formula expects none to be lost.
    z = critical_value(confidence, max(trials, 2) + 1) if error > 0 else critical_value(confidence)
    worth = rate * (1 - rate) / error**2 if error > 0 and 0 < rate < 1 else trials
    middle = (rate + z * z / (2 * worth)) / (1 + z * z / worth)
    reach = z * math.sqrt(max(rate * (1 - rate), 0) / worth + z * z / (4 * worth**2)) / (1 + z * z / worth)
    return Estimate(rate, max(0.0, min(rate, middle - reach)), min(1.0, max(rate, middle + reach)))


def _error(moments: Moments, column: int, other: int, factor: float) -> float:
    """The standard error of the mean of one column less `factor` times another."""
    spread = moments.covariance(column, column)
    if factor:
        spread += factor**2 * moments.covariance(other, other) - 2 * factor * moments.covariance(column, other)
    return math.sqrt(max(spread, 0) / moments.blocks)


def mean_of(moments: Moments, column: int, scale: float, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of a column divided by `scale`."""
    return _mean(moments, column, column, 0, scale, confidence)


def difference_of(moments: Moments, first: int, second: int, scale: float, confidence: float = CONFIDENCE) -> Estimate:
    """The same for one column less another, block by block."""
    return _mean(moments, first, second, 1, scale, confidence)


def _mean(moments: Moments, column: int, other: int, factor: int, scale: float, confidence: float) -> Estimate:
    value = (moments.total(column) - factor * moments.total(other)) / moments.blocks / scale
    if moments.blocks < 2:
        return Estimate(value, None, None)
    return _around(value, _error(moments, column, other, factor) / scale, moments.blocks, confidence)


def rate_of(moments: Moments, column: int, scale: float, confidence: float = CONFIDENCE) -> Estimate:
    """The same for a mean between 0 and 1."""
    error = _error(moments, column, column, 0) / scale
    return _wilson(moments.mean(column) / scale, error, moments.blocks, confidence)


def effective_blocks(moments: Moments, bottom: int) -> float:
    """How many blocks bear on a ratio, in effect: few, if its denominator is mostly 0."""
    return moments.total(bottom) ** 2 / moments.product(bottom, bottom)


def ratio_of(moments: Moments, top: int, bottom: int, is_rate: bool = False) -> Estimate:
    """The total of one column over that of another, which must not be 0, by the delta method.

    With `is_rate`, the top counts some of what the bottom counts, and the interval stays between 0 and 1.
    """
    ratio = moments.total(top) / moments.total(bottom)
    trials = effective_blocks(moments, bottom)
    error = _error(moments, top, bottom, ratio) / abs(moments.mean(bottom))
    if is_rate:
        return _wilson(ratio, error, trials, CONFIDENCE)
    return _around(ratio, error, trials, CONFIDENCE) if trials > 1 else Estimate(ratio, None, None)
