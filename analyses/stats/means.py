"""Estimates of means, rates, gaps and ratios, from the moments of blocks."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.stats import intervals
from montecard.analyses.stats.intervals import ANYTHING, CONFIDENCE, LEAST_SEEN, NOT_NEGATIVE, Estimate
from montecard.sim.engine.moments import Moments


def standard_error(moments: Moments, column: int, other: int = 0, factor: float = 0.0) -> float:
    """The standard error of the mean of one column, less `factor` times another."""
    variance = moments.covariance(column, column)
    if factor:
        variance += factor**2 * moments.covariance(other, other) - 2 * factor * moments.covariance(column, other)
    return math.sqrt(max(variance, 0) / moments.blocks)


def effective_blocks(moments: Moments, column: int) -> float:
    """The effective number of blocks behind a column's total, which is small if the column is mostly 0."""
    return moments.total(column) ** 2 / moments.product(column, column)


def total_jump(moments: Moments, column: int, scale: float) -> float:
    """The `rare_jump` of a column that is never below 0, divided by `scale`."""
    if not (total := moments.total(column)):
        return 0.0
    return intervals.rare_jump(
        moments.product(column, column) / total / scale, effective_blocks(moments, column), moments.blocks
    )


def is_share(moments: Moments, column: int, scale: int) -> bool:
    """Whether the sums of a column that is never below 0 bear out that it is at most 1 in each game."""
    return moments.product(column, column) <= scale * moments.total(column)


def mean_of(moments: Moments, column: int, scale: float, signed: bool = True) -> Estimate:
    """The mean of a column divided by `scale`. One that is not `signed` was never below 0."""
    value, error = moments.mean(column) / scale, standard_error(moments, column) / scale
    mean = Estimate(value, error, moments.blocks, twin_gap=moments.twin_gap(column) / scale)
    return mean if signed else replace(mean, limits=NOT_NEGATIVE, jumps=(0.0, total_jump(moments, column, scale)))


def _rate(rate: float, error: float, blocks: float) -> Estimate:
    """A rate of as many independent trials as would give it that standard error (Korn and Graubard, 1998)."""
    if not error:
        return Estimate(rate, error, trials=blocks, is_rate=True)
    trials = rate * (1 - rate) / error**2 if 0 < rate < 1 else blocks
    # A sample variance has n - 1 degrees of freedom, and Wilson's formula expects none to be lost.
    return Estimate(rate, error, max(blocks, 2) + 1, trials=trials, is_rate=True)


def rate_of(moments: Moments, column: int, scale: float, unvaried_trials: float = 0) -> Estimate:
    """The mean of a column divided by `scale`, which lies between 0 and 1.

    If it never varied, its blocks count as `unvaried_trials`, and at least as one each.
    """
    error = standard_error(moments, column) / scale
    rate = _rate(moments.mean(column) / scale, error, moments.blocks if error else max(moments.blocks, unvaried_trials))
    return replace(rate, twin_gap=moments.twin_gap(column) / scale)


def metric_mean(moments: Moments, column: int, scale: int, is_rate: bool, signed: bool) -> Estimate:
    """The mean of a game's metric. One that is declared to be a rate counts as one only if its sums bear that out."""
    if is_rate and not signed and is_share(moments, column, scale):
        return rate_of(moments, column, scale)
    return mean_of(moments, column, scale, signed)


def ratio_of(moments: Moments, top: int, bottom: int, is_rate: bool = False, signed: bool = True) -> Estimate:
    """The total of one column over that of another, which must not be 0, by the delta method.

    With `is_rate`, the top counts some of what the bottom counts, and the interval stays between 0 and 1.
    """
    ratio, blocks = moments.total(top) / moments.total(bottom), effective_blocks(moments, bottom)
    error = standard_error(moments, top, bottom, ratio) / abs(moments.mean(bottom))
    twin_gap = (moments.twin_gap(top) - ratio * moments.twin_gap(bottom)) / moments.mean(bottom)
    if is_rate:
        return replace(_rate(ratio, error, blocks), twin_gap=twin_gap)
    if signed or not ratio:
        return Estimate(ratio, error, blocks, ANYTHING if signed else NOT_NEGATIVE, twin_gap=twin_gap)
    size = moments.product(top, top) / moments.total(top) * blocks / moments.total(bottom)
    jump = intervals.rare_jump(size, effective_blocks(moments, top), blocks)
    return Estimate(ratio, error, blocks, NOT_NEGATIVE, jumps=(0.0, jump), twin_gap=twin_gap)


def gap_of(moments: Moments, first: int, second: int, scale: float, confidence: float = CONFIDENCE) -> Estimate:
    """One rate less another, paired block by block.

    A block may hold many games. Where the allowance for unseen outcomes would hide a gap that is significant at this
    `confidence`, or would dominate the interval, the allowance uses the rates' effective sample size.
    """
    blocks, error = moments.blocks, standard_error(moments, first, second, 1) / scale
    gap = Estimate((moments.total(first) - moments.total(second)) / blocks / scale, error, blocks, (-1.0, 1.0))
    gap = replace(gap, twin_gap=(moments.twin_gap(first) - moments.twin_gap(second)) / scale)
    plain, (wide, _) = intervals.critical_value(confidence, blocks) * error, gap.half_widths(confidence)
    if blocks >= LEAST_SEEN and (plain < abs(gap.value) <= wide or wide > math.sqrt(2) * plain):
        return replace(gap, trials=max(blocks, *(rate_of(moments, each, scale).trials for each in (first, second))))
    return gap


def gap_half_widths(
    moments: Moments, columns: Sequence[int], scales: Sequence[int], crossed: bool = True
) -> list[list[float]]:
    """The half-width of the gap between each two of some rates. All these intervals hold together.

    Unless the columns were `crossed`, it assumes the worst: that one gains just what the other loses.
    """
    confidence = intervals.shared_confidence(math.comb(len(columns), 2))
    half_widths = [[0.0] * len(columns) for _ in columns]
    for a, b in itertools.combinations(range(len(columns)), 2):
        if crossed:
            error = standard_error(moments, columns[a], columns[b], scales[a] / scales[b]) / scales[a]
        else:
            error = sum(standard_error(moments, columns[at]) / scales[at] for at in (a, b))
        twin_gap = moments.twin_gap(columns[a]) / scales[a] - moments.twin_gap(columns[b]) / scales[b]
        gap = Estimate(0.0, error, trials=moments.blocks, twin_gap=twin_gap)
        half_widths[a][b], half_widths[b][a] = (each + gap.twin_range for each in gap.half_widths(confidence))
    return half_widths
