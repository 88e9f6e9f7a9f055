"""Plays until a claim can be judged, with intervals that stay valid although play may stop early.

A look at which the interval is still wider than the margin, or the quantity has hardly been seen, never ends play, and
only chooses the next count of blocks. Every other look is a test, and spends a part of the allowed chance of error.
docs/method.md has the rest.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import (
    CONFIDENCE,
    LEAST_SEEN,
    PATIENCE,
    Estimate,
    critical_value,
    shared_confidence,
)
from montecard.sim.parallel.runner import Played, Request, Runner

SUPPORTED, REFUTED, EQUAL, UNDECIDED, DEPENDS = (
    "supported",
    "refuted",
    "no practical difference",
    "undecided",
    "depends",
)

FIRST_LOOK = 256  # blocks
MOST_GROWTH = 64  # from one look to the next, since a small sample's variance is itself rough
RATE_MARGIN = 0.005


@dataclass(frozen=True)
class Bounds:
    """What is claimed: that the value lies above one number, below another, or both."""

    above: float = -math.inf
    below: float = math.inf

    def verdict(self, estimate: Estimate | None, margin: float, is_paired: bool) -> str:
        if estimate is None or estimate.low is None or estimate.high is None:
            return UNDECIDED
        low, high = estimate.low, estimate.high
        if math.isfinite(self.above) and math.isfinite(self.below):
            if self.above <= low and high <= self.below:
                return SUPPORTED
        else:
            bound = self.above if math.isfinite(self.above) else self.below
            if is_paired and bound - margin <= low and high <= bound + margin:
                return EQUAL
            if self.above < low and high < self.below:
                return SUPPORTED
        return REFUTED if high < self.above or low > self.below or low == high else UNDECIDED

    def touches(self, sample: DeltaMethod) -> bool:
        """Whether a quantity has been on a bound in every block, where no number of such blocks can settle it."""
        on_one = sample.is_constant and any(math.isclose(sample.value, each) for each in (self.above, self.below))
        return on_one and not sample.is_paired


def spent(test: int, is_last: bool) -> float:
    """The part of the risk that a test spends, counted from 1. The last spends all that the others have left."""
    return 1 / test if is_last else 1 / (test * (test + 1))


def look_counts(after: int) -> Iterator[int]:
    """The fixed counts of blocks at which a look may be taken, from the first beyond `after`: 256, 384, 512, ..."""
    count = FIRST_LOOK
    while True:
        yield from (each for each in (count, count * 3 // 2) if each > after)
        count *= 2


@dataclass
class SequentialTest:
    """One field at one player count. `is_certain` says that every block is known to give the same value.

    One that `persists` plays all its blocks, even for a quantity that has never moved from the bound.
    """

    task: TermTask
    most_blocks: int
    is_certain: bool = False
    persists: bool = False
    played: Played = field(default_factory=Played)
    tests: int = 0
    estimate: Estimate | None = None
    verdict: str = UNDECIDED
    confidence: float = CONFIDENCE
    depends_on_club: bool = False
    finished: bool = False

    @property
    def sample(self) -> DeltaMethod:
        return DeltaMethod(self.task, self.played.tally)

    def look(self, bounds: Bounds, margin: float, risk: float, interrupted: bool) -> int | None:
        """Judges what has been played. Returns the count of blocks for the next look, if there is to be one."""
        sample = self.sample
        self.finished = sample.blocks >= self.most_blocks
        last = self.finished or interrupted
        self.confidence = confidence = 1 - risk * spent(self.tests + 1, last)
        exact = self.is_certain and bool(sample.levels) and not sample.differed
        # Rounding in the last digit must not carry an exact value across a bound.
        self.estimate = Estimate(*[round(sample.value, 12)] * 3) if exact else sample.estimate(confidence)
        self.verdict = bounds.verdict(self.estimate, margin, sample.is_paired)
        if self.verdict == UNDECIDED and sample.clubs[1]:
            reach = critical_value() * sample.clubs[0]
            clubs = Estimate(sample.value, sample.value - reach, sample.value + reach)
            self.depends_on_club = bounds.verdict(clubs, margin, sample.is_paired) == UNDECIDED
        else:
            self.depends_on_club = False
        on_bound = self.verdict == UNDECIDED and bounds.touches(sample) and not self.persists
        if exact or ((on_bound or not sample.levels) and sample.games >= PATIENCE):
            self.finished = True
        if self.finished or last:
            return None
        wanted = self._blocks_wanted(sample, margin, confidence)
        self.finished = wanted is None
        return wanted and min(wanted, self.most_blocks)

    def _blocks_wanted(self, sample: DeltaMethod, margin: float, confidence: float) -> int | None:
        blocks = sample.blocks
        if not sample.has_interval:
            return 4 * blocks
        if sample.half_width(confidence, blocks) > margin:
            return next(
                count
                for count in look_counts(blocks)
                if count >= MOST_GROWTH * blocks or sample.half_width(confidence, count) <= margin
            )
        patience = next(look_counts(PATIENCE // self.task.games_per_block))
        if sample.is_hardly_seen and sample.games < PATIENCE:
            return min(4 * blocks, patience)
        self.tests += 1
        if self.verdict == EQUAL and sample.differed < LEAST_SEEN and sample.games < PATIENCE:
            return patience
        return 2 * blocks if self.verdict == UNDECIDED and not self.depends_on_club else None


def usual_margin(sample: Sequence[DeltaMethod]) -> float:
    """RATE_MARGIN for a rate; else 1% of the typical size, rounded down to 1, 2 or 5 times a power of ten."""
    hundredth = max(each.size for each in sample) / 100
    if not RATE_MARGIN < hundredth < math.inf or all(each.is_rate for each in sample):
        return RATE_MARGIN
    digit, _, power = f"{hundredth:.9e}".replace(".", "e").split("e")
    return float(f"{max(step for step in (1, 2, 5) if step <= int(digit))}e{power}")


def play_tests(runner: Runner, tests: Sequence[SequentialTest], bounds: Bounds, margin: float | None) -> float:
    """Plays each test until it is finished, or the user interrupts. Returns the margin, which it may have chosen."""
    risk = 1 - shared_confidence(len(tests))
    wanted = [(test, min(FIRST_LOOK, test.most_blocks)) for test in tests]
    while wanted:
        parts = runner.play([Request(test.task, test.played.blocks, stop) for test, stop in wanted])
        for (test, _), part in zip(wanted, parts, strict=True):
            test.played.add(part)
        begun = [test for test in tests if test.played.blocks]
        if not begun:
            raise KeyboardInterrupt
        chosen = margin or usual_margin([test.sample for test in begun])
        if all(test.sample.levels for test in begun):
            margin = chosen
        looks = [(each, each.look(bounds, chosen, risk, runner.interrupted)) for each in begun if not each.finished]
        wanted = [(test, stop) for test, stop in looks if stop]
        if any(test.finished for test in begun):
            margin = chosen
    return chosen
