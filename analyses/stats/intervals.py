"""An estimate with its standard error, and the confidence interval that follows. docs/method.md gives the reasons.

Moments (`means.py`), batch means and the delta method each only find a variance. All give an `Estimate`.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from montecard.analyses.results.claim import Effect
from montecard.analyses.results.shared import Figure

CONFIDENCE = 0.95
RISK = 1 - CONFIDENCE
FEW_BLOCKS = 200
LEAST_SEEN = 30  # a quantity whose spread comes from fewer blocks has hardly been seen
PATIENCE = 100_000  # games, before anything is concluded from what has hardly been seen
CLEAR_GAP = 2.5  # standard errors, beyond which twin players are taken to give different figures
UNSEEN_SIZE = 100.0  # what is then allowed, in one block, for a quantity that has never been seen
Limits = tuple[float, float]  # the lower and upper bounds on what a figure could be
ANYTHING, NOT_NEGATIVE = (-math.inf, math.inf), (0.0, math.inf)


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


def shared_confidence(comparisons: int) -> float:
    """The level for each of several intervals, so that all hold together with CONFIDENCE (Bonferroni's correction)."""
    return 1 - RISK / max(comparisons, 1)


def win_rate_margin(players: int) -> float:
    """The default for the smallest change in a win rate that matters: 1/25 of the fair share, 1 / players."""
    return 1 / (25 * players)


def rare_jump(size: float, seen: float, blocks: float) -> float:
    """How far off the next rare block may lie, if in effect `seen` blocks at about `size` have made all the spread.

    It is 0 for what is common, or no larger than the outcome of size 1 that every interval leaves room for.
    """
    is_rare = seen < max(min(LEAST_SEEN, blocks / 8), blocks / 100)
    return size * math.sqrt(max(LEAST_SEEN / seen, 1)) if abs(size) >= 2 and is_rare else 0.0


@dataclass(frozen=True)
class ConfidenceInterval:
    """A value and its interval. The ends are infinite with too few games, and the value is NaN with none."""

    value: float = math.nan
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def exact(cls, value: float) -> "ConfidenceInterval":
        """The interval of a value that is known without error, as by symmetry."""
        return cls(value, value, value)

    @property
    def has_value(self) -> bool:
        return not math.isnan(self.value)

    @property
    def has_ends(self) -> bool:
        return math.isfinite(self.low)

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def within(self, least: float, most: float) -> "ConfidenceInterval":
        """The interval clipped to the range from `least` to `most`."""
        return ConfidenceInterval(self.value, max(self.low, least), min(self.high, most)) if self.has_ends else self

    def figure(self) -> Figure:
        """The interval as JSON data, with None for what is not known."""
        low, high = (self.low, self.high) if self.has_ends else (None, None)
        return {"value": self.value if self.has_value else None, "low": low, "high": high}

    def effect(self) -> Effect:
        """The interval as JSON data for a claim, whose key for the value is `estimate`."""
        figure = self.figure()
        return {"estimate": figure["value"], "low": figure["low"], "high": figure["high"]}


@dataclass(frozen=True)
class Estimate:
    """A value, NaN if the games leave it undefined, with all that its interval depends on.

    `errors` is the standard error or, from batch means, each batch's signed part of it. Estimates from the same
    batches can be subtracted and divided, and the noise that they share then cancels.
    """

    value: float
    errors: float | np.ndarray = math.inf
    blocks: float = math.inf  # that bear on it
    limits: Limits = ANYTHING
    trials: float = 0.0  # the effective sample size, if it is other than `blocks`
    is_rate: bool = False  # a share of the trials
    unit: float = 1.0  # the size of an outcome that all the trials may have missed
    jumps: Limits = (0.0, 0.0)  # how far below and above the others one more rare block might lie
    is_unseen: bool = False  # whether it has always been 0, so that the jumps are a guess
    bias: Limits = (0.0, 0.0)  # how far picking it as the largest of several may have pushed it up, and down
    spread: float = 0.0  # the standard deviation of the true value itself, which more games do not reduce
    fair_share: float = 1.0  # of a figure that grows and shrinks with it, as a win rate does
    twin_gap: float = 0.0  # how far one twin player's figure lies from the value. Its error is the value's own

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.errors @ self.errors) if isinstance(self.errors, np.ndarray) else self.errors

    @property
    def twin_range(self) -> float:
        """How far the figures of twin players lie on each side of the value, less what luck explains."""
        return math.sqrt(max(self.twin_gap**2 - (CLEAR_GAP * self.standard_error) ** 2, 0)) if self.twin_gap else 0.0

    def half_widths(self, confidence: float = CONFIDENCE) -> Limits:
        """How far down and up the truth may lie: Student's interval, with room for rare outcomes."""
        if self.blocks <= 1 or math.isnan(self.value):
            return math.inf, math.inf
        batches = len(self.errors) if isinstance(self.errors, np.ndarray) else math.inf
        student, trials = critical_value(confidence, min(self.blocks, batches)), self.trials or self.blocks
        plain = student * self.standard_error
        usual = math.hypot(plain, self.unit * critical_value(confidence) ** 2 / trials)

        def widened(jump: float) -> float:
            # Were the truth h away because of rare blocks of that size, they would add jump × h / trials to the
            # squared error. So this solves h² = student² (error² + jump × h / trials).
            room = student**2 * jump / (2 * trials)
            return math.hypot(max(usual, room + math.hypot(room, plain)), critical_value() * self.spread)

        return widened(self.jumps[0]), widened(self.jumps[1])

    def bounds(self, confidence: float = CONFIDENCE) -> Limits:
        """The ends of the interval, before it is cut to the limits. It covers the figure of either twin player."""
        if self.is_rate:
            low, high = _wilson(self.value, critical_value(confidence, self.blocks), self.trials or self.blocks)
            return max(low - self.twin_range, 0.0), min(high + self.twin_range, 1.0)
        down, up = (each + self.twin_range for each in self.half_widths(confidence))
        return ANYTHING if math.isinf(up) else (self.value - down - self.bias[0], self.value + up + self.bias[1])

    def interval(self, confidence: float = CONFIDENCE) -> ConfidenceInterval:
        """The interval that is reported."""
        return ConfidenceInterval(self.value, *self.bounds(confidence)).within(*self.limits)

    def _errors_less(self, other: "Estimate", weight: float) -> float | np.ndarray:
        """The errors of this less a multiple of the other. Without batches, the worst correlation is assumed."""
        if isinstance(self.errors, np.ndarray) and isinstance(other.errors, np.ndarray):
            return self.errors - weight * other.errors
        return self.standard_error + abs(weight) * other.standard_error

    def __sub__(self, other: "Estimate") -> "Estimate":
        # What one side has never seen is taken to be of the size that the other has seen.
        is_unseen = self.is_unseen and other.is_unseen
        own, its = (each.jumps if each.is_unseen == is_unseen else (0, 0) for each in (self, other))
        return Estimate(
            self.value - other.value,
            self._errors_less(other, 1),
            min(self.blocks, other.blocks),
            (self.limits[0] - other.limits[1], self.limits[1] - other.limits[0]),
            jumps=(max(own[0], its[1]), max(own[1], its[0])),
            is_unseen=is_unseen,
            bias=(self.bias[0] + other.bias[1], self.bias[1] + other.bias[0]),
            twin_gap=self.twin_gap - other.twin_gap,
        )

    def __truediv__(self, other: "Estimate") -> "Estimate":
        """The ratio, by the delta method, which needs a divisor that is clearly not 0."""
        ratio = self.value / other.value
        errors, gap = self._errors_less(other, ratio) / abs(other.value), self.twin_gap - ratio * other.twin_gap
        return Estimate(ratio, errors, min(self.blocks, other.blocks), twin_gap=gap / other.value)

    def __neg__(self) -> "Estimate":
        errors = -self.errors if isinstance(self.errors, np.ndarray) else self.errors
        limits, jumps, bias = (-self.limits[1], -self.limits[0]), self.jumps[::-1], self.bias[::-1]
        turned = replace(self, value=-self.value, errors=errors, twin_gap=-self.twin_gap, is_rate=False)
        return replace(turned, limits=limits, jumps=jumps, bias=bias)

    def less(self, amount: float) -> "Estimate":
        """The estimate less a known number."""
        limits = self.limits[0] - amount, self.limits[1] - amount
        return replace(self, value=self.value - amount, limits=limits, is_rate=False)

    def at_share(self, fair_share: float) -> "Estimate":
        """The estimate rescaled to another player count, as the same multiple of the fair share."""
        if (factor := fair_share / self.fair_share) == 1:
            return self
        limits, jumps, bias = ((low * factor, high * factor) for low, high in (self.limits, self.jumps, self.bias))
        scaled = replace(self, value=self.value * factor, errors=self.errors * factor, twin_gap=self.twin_gap * factor)
        return replace(scaled, limits=limits, jumps=jumps, bias=bias, fair_share=fair_share)


def _wilson(rate: float, z: float, trials: float) -> Limits:
    middle = (rate + z * z / (2 * trials)) / (1 + z * z / trials)
    half_width = z * math.sqrt(max(rate * (1 - rate), 0) / trials + z * z / (4 * trials**2)) / (1 + z * z / trials)
    return max(0.0, min(rate, middle - half_width)), min(1.0, max(rate, middle + half_width))


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of some estimates from the same batches."""
    if len(estimates) == 1:
        return estimates[0]
    value, least, most, lifted, lowered, twin_gap = np.mean(
        [(each.value, *each.limits, *each.bias, each.twin_gap) for each in estimates], axis=0
    ).tolist()
    seen = [each for each in estimates if not each.is_unseen]
    down, up = np.max([each.jumps for each in seen or estimates], axis=0).tolist()
    return Estimate(
        value,
        np.array([each.errors for each in estimates]).mean(axis=0),
        min(each.blocks for each in estimates),
        (least, most),
        jumps=(down, up),
        is_unseen=not seen,
        bias=(lifted, lowered),
        fair_share=estimates[0].fair_share,
        twin_gap=twin_gap,
    )
