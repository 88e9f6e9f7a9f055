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
from montecard.analyses.claim.task import ClaimTask
from montecard.analyses.metrics.expressions import sloped
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.results.claim import EQUAL, REFUTED, SELDOM, SUPPORTED, UNDECIDED
from montecard.analyses.stats import intervals
from montecard.analyses.stats.intervals import CONFIDENCE, LEAST_SEEN, PATIENCE, ConfidenceInterval, Estimate
from montecard.analyses.stats.sampling import BlockSample, play_until_precise
from montecard.sim.parallel.runner import Runner

FIRST_LOOK = 256  # blocks
MOST_GROWTH = 64  # from one look to the next, since a small sample's variance is itself rough
NEAR = 1 / 3  # of the margin: an interval that lies wholly so near to a zone's edge sits on that edge
RATE_MARGIN = 0.005  # for a rate that is not a win rate, and the least for any other metric
PILOT_SEED = 0
LEAST_DIVERGED = 250  # games in which advice that seldom arises must be seen, to say what it is worth in them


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
        """The values at which the verdict changes: a margin either side of a comparison's one bound, or the bounds."""
        if is_paired and self.only is not None:
            return self.only - margin, self.only + margin
        return self.above, self.below

    def verdict(self, interval: ConfidenceInterval, margin: float, is_paired: bool) -> str:
        """What an interval says of the claim."""
        if not interval.has_ends:
            return UNDECIDED
        low, high, (start, end) = interval.low, interval.high, self.edges(margin, is_paired)
        is_inside, is_outside = start <= low and high <= end, high < start or low > end
        if self.only is None:
            return SUPPORTED if is_inside else REFUTED if is_outside else UNDECIDED
        holds = self.above < low and high < self.below
        if is_paired:
            return EQUAL if is_inside else UNDECIDED if not is_outside else SUPPORTED if holds else REFUTED
        return SUPPORTED if holds else REFUTED if is_outside or low == high else UNDECIDED

    def sits_on_edge(self, interval: ConfidenceInterval, margin: float, is_paired: bool) -> bool:
        """Whether the whole interval lies near to one edge."""
        ends, edges = (interval.low, interval.high), self.edges(margin, is_paired)
        return any(all(abs(end - edge) <= NEAR * margin for end in ends) for edge in edges)

    def touches(self, sums: DeltaMethod) -> bool:
        """Whether an unpaired quantity has equalled a bound in every block, so that more such blocks cannot help."""
        on_one = sums.is_constant and any(math.isclose(sums.value, each) for each in (self.above, self.below))
        return on_one and not sums.is_paired


def spent(test: int, is_last: bool) -> float:
    """The share of the error rate that test number `test`, from 1, spends (alpha spending). The last takes the rest."""
    return 1 / test if is_last else 1 / (test * (test + 1))


def look_counts(after: int) -> Iterator[int]:
    """The fixed counts of blocks at which a look may be taken, from the first beyond `after`: 256, 384, 512, ..."""
    count = FIRST_LOOK
    while True:
        yield from (each for each in (count, count * 3 // 2) if each > after)
        count *= 2


@dataclass(eq=False)
class SequentialTest(BlockSample[TermTask]):
    """The test of a claim against one field at one player count, with the state of its last look."""

    margin: float
    most_blocks: int
    least_blocks: int = 0
    narrower: float = 1  # how many times the interval's half-width must go into the margin
    is_certain: bool = False  # whether every block is known to give the same value
    persists: bool = False  # whether it plays all its blocks, even for a quantity that never moves from the bound
    compares: bool = False  # whether the sides differ in their first player
    is_advice: bool = False  # whether one of those is the other with more rules
    tests: int = 0  # the looks that have spent some risk
    interval: ConfidenceInterval = field(default_factory=ConfidenceInterval)
    verdict: str = UNDECIDED
    confidence: float = CONFIDENCE
    on_edge: bool = False
    depends_on_club: bool = False
    depends_on_training: bool = False

    @property
    def sums(self) -> DeltaMethod:
        return DeltaMethod(self.task, self.tally)

    @property
    def diverged(self) -> int:
        """The games in which the two strategies made a different move."""
        return self.task.diverged(self.tally) if isinstance(self.task, ClaimTask) else 0

    @property
    def never_applied(self) -> bool:
        """Whether the difference between two strategies never came into play, so the games cannot measure it."""
        if not (self.compares and self.blocks) or self.is_certain:
            return False
        own, other = self._firings(0), self._firings(1)
        counts = [(own | other)[rule] for rule in own.keys() ^ other.keys()]
        is_same = not self.sums.differed and not set(self.sums.levels) <= {0, 1}  # any two may always lose, or win
        return not any(counts) and (is_same or (self.is_advice and bool(counts)))

    def _firings(self, side: int) -> dict[str, int]:
        """How often each rule of one side's first player decided."""
        setup = self.task.setups[side]
        rows = setup.firings(self.tally, 1, f"{side} ")
        return {row["rule"]: row["count"] for row in rows if row["player"] == setup.players[0].name}

    def look(self, bounds: Bounds, risk: float, interrupted: bool) -> int:
        """Judges what has been played. Returns the count of blocks for the next look, or 0 if this is the last."""
        sums, margin, is_idle = self.sums, self.margin, self.never_applied
        is_last = self.blocks >= self.most_blocks or interrupted
        self.confidence = 1 - risk * spent(self.tests + 1, is_last)
        is_exact = self.is_certain and bool(sums.levels) and not sums.differed
        # Rounding in the last digit must not carry an exact value across a bound.
        self.interval = ConfidenceInterval.exact(round(sums.value, 12)) if is_exact else sums.interval(self.confidence)
        self.verdict = UNDECIDED if is_idle else bounds.verdict(self.interval, margin, sums.is_paired)
        is_open = self.verdict == UNDECIDED and not is_idle
        self.on_edge = is_open and not sums.is_constant and bounds.sits_on_edge(self.interval, margin, sums.is_paired)
        self.depends_on_club = False
        if is_open and not self.on_edge and sums.clubs[1]:
            of_clubs = Estimate(sums.value, sums.clubs[0]).interval()
            self.depends_on_club = bounds.verdict(of_clubs, margin, sums.is_paired) == UNDECIDED
        self.depends_on_training = is_open and not self.on_edge and self._twins_disagree(sums, bounds)
        is_stuck = (is_idle or (is_open and bounds.touches(sums))) and not self.persists
        if is_last or is_exact or ((is_stuck or not sums.levels) and self.games >= PATIENCE):
            return 0
        return min(self._blocks_wanted(sums, bounds), self.most_blocks)

    def _twins_disagree(self, sums: DeltaMethod, bounds: Bounds) -> bool:
        """Whether twin players give different verdicts, or would leave the verdict open however long they played."""
        if not (apart := sums.twin_range):
            return False
        noise = sums.half_width(self.confidence, self.blocks)
        low, high = sums.value - apart + noise, sums.value + apart - noise
        edges = bounds.edges(self.margin, sums.is_paired)
        return any(low < edge < high for edge in edges) or noise <= NEAR * self.margin

    def _is_settled(self, sums: DeltaMethod, bounds: Bounds) -> bool:
        if self.verdict == EQUAL and bounds.only is not None:  # it remains to tell which way the effect leans
            half_width = sums.half_width(self.confidence, self.blocks)
            return half_width < max(abs(sums.value - bounds.only), NEAR * self.margin)
        # Without zones the margin is only a precision, and a figure that is near its bound may yet be told from it.
        has_zones = sums.is_paired and bounds.only is not None
        depends = self.depends_on_club or self.depends_on_training
        return self.verdict != UNDECIDED or depends or (self.on_edge and has_zones)

    def _blocks_wanted(self, sums: DeltaMethod, bounds: Bounds) -> int:
        blocks, precision = self.blocks, self.margin / self.narrower
        if blocks < self.least_blocks:
            return self.least_blocks
        if not sums.has_interval:
            return 4 * blocks
        if sums.half_width(self.confidence, blocks) > precision:
            for count in look_counts(blocks):
                if count >= MOST_GROWTH * blocks or sums.half_width(self.confidence, count) <= precision:
                    return count
        patience = next(look_counts(PATIENCE // self.task.games_per_block))
        if (sums.is_hardly_seen or self.never_applied) and self.games < PATIENCE:
            return min(4 * blocks, patience)
        seen, wanted = self.diverged, LEAST_DIVERGED * self.narrower**2
        if 0 < seen < min(SELDOM * self.games / 2, wanted) and self.games < PATIENCE:
            return min(next(look_counts(int(blocks * wanted / seen))), patience)
        self.tests += 1
        if self.verdict == EQUAL and sums.differed < LEAST_SEEN and self.games < PATIENCE:
            return patience
        return 0 if self._is_settled(sums, bounds) else 2 * blocks


def play_tests(runner: Runner, tests: Sequence[SequentialTest], bounds: Bounds) -> None:
    """Plays each test up to its last look. They share the risk, so that all their intervals hold together."""
    risk = 1 - intervals.shared_confidence(len(tests))
    first_looks = {test: min(FIRST_LOOK, test.most_blocks) for test in tests}
    play_until_precise(runner, first_looks, lambda test: test.look(bounds, risk, runner.interrupted))
    if not any(test.blocks for test in tests):
        raise KeyboardInterrupt


def _for_win_rates(task: TermTask) -> float:
    """How far the margin of one win rate would move a metric that is made of win rates alone; 0 for any other."""
    terms, players = task.expression.terms, len(task.setups[0].players)
    sides = task.setups[0].game.sides.count(players) + task.setups[0].game.is_cooperative  # the game itself is a side
    with suppress(ZeroDivisionError):
        if all(term.is_win_rate for term in terms):
            _, slopes = sloped(task.expression.tree, [1 / sides] * len(terms), players, [])
            return float(max(abs(slopes), default=0)) * intervals.win_rate_margin(sides)
    return 0.0


def _pilot(runner: Runner, task: TermTask, most_blocks: int) -> DeltaMethod:
    """A pilot sample: a few games on fixed deals, extended until the metric has a value."""
    setups = tuple(replace(each, seed=PILOT_SEED, paired_luck=False) for each in task.setups)
    task = TermTask(setups, task.expression, is_kept=False)
    pilot, most = BlockSample(task), min(most_blocks, PATIENCE // task.games_per_block)

    def blocks_needed(_: BlockSample[TermTask]) -> int:
        return 0 if DeltaMethod(task, pilot.tally).levels else min(4 * pilot.blocks, most)

    play_until_precise(runner, {pilot: min(FIRST_LOOK, most)}, blocks_needed)
    if runner.interrupted:
        raise KeyboardInterrupt
    return DeltaMethod(task, pilot.tally)


def usual_margins(runner: Runner, tasks: Sequence[TermTask], most_blocks: Sequence[int]) -> list[float]:
    """Each task's margin, for a claim that gives none. It never depends on the seed.

    Win rates go by the fair share, and other rates have RATE_MARGIN. Any other metric has 1% of its typical size,
    rounded down to 1, 2 or 5 times a power of ten.
    """
    if all(margins := list(map(_for_win_rates, tasks))):
        return margins
    pilots = [_pilot(runner, *each) for each in zip(tasks, most_blocks, strict=True)]
    hundredth = max(each.size for each in pilots) / 100
    if not RATE_MARGIN < hundredth < math.inf or all(each.is_rate for each in pilots):
        return [RATE_MARGIN] * len(tasks)
    digit, _, power = f"{hundredth:.9e}".replace(".", "e").split("e")
    return [float(f"{max(step for step in (1, 2, 5) if step <= int(digit))}e{power}")] * len(tasks)
