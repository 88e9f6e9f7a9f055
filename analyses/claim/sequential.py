"""Plays until a claim can be judged, with intervals that stay valid although play may stop early.

The margin divides a comparison's effects into three zones: it hurts, it makes no practical difference, it helps. Play
ends when the interval lies in one zone, or sits on the edge between two.

A look at which the interval is still wider than the margin, or the quantity has hardly been seen, never ends play, and
only chooses the next count of blocks. Every other look is a test, and spends a part of the allowed chance of error.
docs/method.md has the rest.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.experiment.rule_usage import firings
from montecard.analyses.metrics.expressions import sloped
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import (
    CONFIDENCE,
    LEAST_SEEN,
    PATIENCE,
    ConfidenceInterval,
    critical_value,
    shared_confidence,
    win_rate_margin,
)
from montecard.sim.parallel.runner import BlockRange, Played, Runner

SUPPORTED, REFUTED, EQUAL, UNDECIDED, DEPENDS = (
    "supported",
    "refuted",
    "no practical difference",
    "undecided",
    "depends",
)

FIRST_LOOK = 256  # blocks
MOST_GROWTH = 64  # from one look to the next, since a small sample's variance is itself rough
NEAR = 1 / 3  # of the margin: an interval that lies wholly so near to a zone's edge sits on that edge


RATE_MARGIN = 0.005  # for a rate that is not a win rate, and the least for any other metric
PILOT_SEED = 0


@dataclass(frozen=True)
class Bounds:
    """What is claimed: that the value lies above one number, below another, or both."""

    above: float = -math.inf
    below: float = math.inf

    @property
    def only(self) -> float | None:
        """The bound of a claim that has just one."""
        given = [each for each in (self.above, self.below) if math.isfinite(each)]
        return given[0] if len(given) == 1 else None

    def edges(self, margin: float, is_paired: bool) -> tuple[float, float]:
        """Where the verdict changes: at the margin on both sides of a comparison's one bound, or else at the bounds."""
        if is_paired and self.only is not None:
            return self.only - margin, self.only + margin
        return self.above, self.below

    def verdict(self, estimate: ConfidenceInterval | None, margin: float, is_paired: bool) -> str:
        if estimate is None or estimate.low is None or estimate.high is None:
            return UNDECIDED
        low, high, (start, end) = estimate.low, estimate.high, self.edges(margin, is_paired)
        is_inside, is_outside = start <= low and high <= end, high < start or low > end
        if self.only is None:
            return SUPPORTED if is_inside else REFUTED if is_outside else UNDECIDED
        holds = self.above < low and high < self.below
        if is_paired:
            return EQUAL if is_inside else UNDECIDED if not is_outside else SUPPORTED if holds else REFUTED
        return SUPPORTED if holds else REFUTED if is_outside or low == high else UNDECIDED

    def sits_on_edge(self, estimate: ConfidenceInterval | None, margin: float, is_paired: bool) -> bool:
        if estimate is None or estimate.low is None or estimate.high is None:
            return False
        ends, edges = (estimate.low, estimate.high), self.edges(margin, is_paired)
        return any(all(abs(end - edge) <= NEAR * margin for end in ends) for edge in edges)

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

    One that `persists` plays all its blocks, even for a quantity that has never moved from the bound. `compares` says
    that the sides differ in their first player, and `is_advice` that one of those is the other with more rules.
    """

    task: TermTask
    margin: float
    most_blocks: int
    least_blocks: int = 0
    is_certain: bool = False
    persists: bool = False
    compares: bool = False
    is_advice: bool = False
    played: Played = field(default_factory=Played)
    tests: int = 0
    estimate: ConfidenceInterval | None = None
    verdict: str = UNDECIDED
    confidence: float = CONFIDENCE
    on_edge: bool = False
    depends_on_club: bool = False
    finished: bool = False

    @property
    def sample(self) -> DeltaMethod:
        return DeltaMethod(self.task, self.played.tally)

    @property
    def never_applied(self) -> bool:
        """Whether nothing that sets two strategies apart has come into play, so that the games say nothing of it."""
        if not (self.compares and self.played.blocks) or self.is_certain:
            return False
        own, other = (
            {
                row["rule"]: row["count"]
                for row in firings(self.played.tally, setup, 1, f"{side} ")
                if row["player"] == setup.players[0].name
            }
            for side, setup in enumerate(self.task.setups)
        )
        counts = [(own | other)[rule] for rule in own.keys() ^ other.keys()]
        is_same = not self.sample.differed and not set(self.sample.levels) <= {0, 1}  # any two may always lose, or win
        return not any(counts) and (is_same or (self.is_advice and bool(counts)))

    def look(self, bounds: Bounds, risk: float, interrupted: bool) -> int | None:
        """Judges what has been played. Returns the count of blocks for the next look, if there is to be one."""
        sample, margin, is_idle = self.sample, self.margin, self.never_applied
        self.finished = sample.blocks >= self.most_blocks
        last = self.finished or interrupted
        self.confidence = confidence = 1 - risk * spent(self.tests + 1, last)
        exact = self.is_certain and bool(sample.levels) and not sample.differed
        # Rounding in the last digit must not carry an exact value across a bound.
        self.estimate = ConfidenceInterval(*[round(sample.value, 12)] * 3) if exact else sample.estimate(confidence)
        self.verdict = UNDECIDED if is_idle else bounds.verdict(self.estimate, margin, sample.is_paired)
        is_open = self.verdict == UNDECIDED and not is_idle
        self.on_edge = (
            is_open and not sample.is_constant and bounds.sits_on_edge(self.estimate, margin, sample.is_paired)
        )
        if is_open and not self.on_edge and sample.clubs[1]:
            reach = critical_value() * sample.clubs[0]
            clubs = ConfidenceInterval(sample.value, sample.value - reach, sample.value + reach)
            self.depends_on_club = bounds.verdict(clubs, margin, sample.is_paired) == UNDECIDED
        else:
            self.depends_on_club = False
        is_stuck = (is_idle or (is_open and bounds.touches(sample))) and not self.persists
        if exact or ((is_stuck or not sample.levels) and sample.games >= PATIENCE):
            self.finished = True
        if self.finished or last:
            return None
        wanted = self._blocks_wanted(sample, bounds, confidence)
        self.finished = wanted is None
        return wanted and min(wanted, self.most_blocks)

    def _is_settled(self, sample: DeltaMethod, bounds: Bounds) -> bool:
        if self.verdict == EQUAL and bounds.only is not None:  # it remains to tell which way the effect leans
            reach = sample.half_width(self.confidence, sample.blocks)
            return reach < max(abs(sample.value - bounds.only), NEAR * self.margin)
        # Without zones the margin is only a precision, and a figure that is near its bound may yet be told from it.
        has_zones = sample.is_paired and bounds.only is not None
        return self.verdict != UNDECIDED or self.depends_on_club or (self.on_edge and has_zones)

    def _blocks_wanted(self, sample: DeltaMethod, bounds: Bounds, confidence: float) -> int | None:
        blocks = sample.blocks
        if blocks < self.least_blocks:
            return self.least_blocks
        if not sample.has_interval:
            return 4 * blocks
        if sample.half_width(confidence, blocks) > self.margin:
            return next(
                count
                for count in look_counts(blocks)
                if count >= MOST_GROWTH * blocks or sample.half_width(confidence, count) <= self.margin
            )
        patience = next(look_counts(PATIENCE // self.task.games_per_block))
        if (sample.is_hardly_seen or self.never_applied) and sample.games < PATIENCE:
            return min(4 * blocks, patience)
        self.tests += 1
        if self.verdict == EQUAL and sample.differed < LEAST_SEEN and sample.games < PATIENCE:
            return patience
        return None if self._is_settled(sample, bounds) else 2 * blocks


def play_tests(runner: Runner, tests: Sequence[SequentialTest], bounds: Bounds) -> None:
    """Plays each test until it is finished, or the user interrupts."""
    risk = 1 - shared_confidence(len(tests))
    wanted = [(test, min(FIRST_LOOK, test.most_blocks)) for test in tests]
    while wanted:
        parts = runner.play([BlockRange(test.task, test.played.blocks, stop) for test, stop in wanted])
        for (test, _), part in zip(wanted, parts, strict=True):
            test.played.add(part)
        begun = [test for test in tests if test.played.blocks]
        if not begun:
            raise KeyboardInterrupt
        looks = [(each, each.look(bounds, risk, runner.interrupted)) for each in begun if not each.finished]
        wanted = [(test, stop) for test, stop in looks if stop]


def _for_win_rates(task: TermTask) -> float:
    """How far that of one win rate would move a metric that is made of win rates alone; 0 for any other."""
    terms, players = task.expression.terms, len(task.setups[0].players)
    with suppress(ZeroDivisionError):
        if all(term.kind.endswith("win_rate") for term in terms):
            _, slopes = sloped(task.expression.tree, [1 / players] * len(terms), players, [])
            return float(max(abs(slopes), default=0)) * win_rate_margin(players)
    return 0.0


def _pilot(runner: Runner, task: TermTask, most_blocks: int) -> DeltaMethod:
    """A few games on fixed deals, or more until the metric has a value."""
    task = TermTask(tuple(replace(each, seed=PILOT_SEED) for each in task.setups), task.expression, is_kept=False)
    played, most = Played(), min(most_blocks, PATIENCE // task.games_per_block)
    while not played.blocks or (played.blocks < most and not DeltaMethod(task, played.tally).levels):
        played.add(*runner.play([BlockRange(task, played.blocks, min(4 * played.blocks or FIRST_LOOK, most))]))
        if runner.interrupted:
            raise KeyboardInterrupt
    return DeltaMethod(task, played.tally)


def usual_margins(runner: Runner, tasks: Sequence[TermTask], most_blocks: Sequence[int]) -> list[float]:
    """One for each task. Win rates go by the fair share, and other rates have RATE_MARGIN. Any other metric has 1% of
    its typical size, rounded down to 1, 2 or 5 times a power of ten.
    """
    if all(margins := list(map(_for_win_rates, tasks))):
        return margins
    samples = [_pilot(runner, *each) for each in zip(tasks, most_blocks, strict=True)]
    hundredth = max(each.size for each in samples) / 100
    if not RATE_MARGIN < hundredth < math.inf or all(each.is_rate for each in samples):
        return [RATE_MARGIN] * len(tasks)
    digit, _, power = f"{hundredth:.9e}".replace(".", "e").split("e")
    return [float(f"{max(step for step in (1, 2, 5) if step <= int(digit))}e{power}")] * len(tasks)
