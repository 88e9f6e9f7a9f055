"""The delta method: a metric expression's value, error and scale, from the sums of a TermTask."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics.expressions import Sloped, limits_of, sloped
from montecard.analyses.metrics.terms import TermTask, term_limits
from montecard.analyses.stats import intervals
from montecard.analyses.stats.intervals import LEAST_SEEN, PATIENCE, UNSEEN_SIZE, ConfidenceInterval, Estimate, Limits
from montecard.analyses.stats.means import total_jump
from montecard.sim.engine.moments import ODD, Moments, Tally
from montecard.sim.errors import quoted, refusal
from montecard.strategies.text.expressions import Node

CLEAR_SPREAD = 3  # standard errors of the variance between clubs
CLEAR_OF_ZERO = 4  # standard errors; a ratio with a divisor nearer to 0 is too skewed for the delta method


def _positive_mean(mean: float, error: float) -> float:
    """The mean of a normal distribution that is truncated at 0."""
    if not error:
        return max(mean, 0.0)
    z = max(mean / error, -30)  # further out, both the density and the tail underflow
    return error * (z + math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2)))


@dataclass(frozen=True)
class DeltaMethod:
    """Estimates an expression at one set-up, or the first set-up's value less the second's.

    A block of a kind not yet seen is taken to add at least `unit` to a term: as if all its games had added 1.
    """

    task: TermTask
    tally: Tally
    unit: float = 1.0

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.tally["blocks"], len(self._scales), self.tally.get(ODD, ()))

    @cached_property
    def _scales(self) -> np.ndarray:
        return self.task.scales

    @property
    def blocks(self) -> int:
        return self._moments.blocks

    @property
    def games(self) -> int:
        return self.blocks * self.task.games_per_block

    def total(self, column: int) -> int:
        """The sum of one set-up's term over all blocks."""
        return self._moments.total(column)

    @property
    def differed(self) -> int:
        return self.tally["differed"][0]

    @property
    def is_paired(self) -> bool:
        return len(self.task.setups) == 2

    @cached_property
    def _covariances(self) -> np.ndarray:
        columns = range(self._moments.width)
        raw = [[self._moments.covariance(first, second) for second in columns] for first in columns]
        return np.array(raw) / np.outer(self._scales, self._scales)

    def _variance(self, slopes: np.ndarray) -> float:
        # Not a matrix product, whose rounding differs from one processor to another.
        return max(math.fsum((self._covariances * np.outer(slopes, slopes)).ravel()), 0.0)

    def _work_out(self, node: Node, side: int, divisors: list[Sloped]) -> Sloped:
        """A node's value and gradient at one set-up. All gradients span the columns of both set-ups."""
        count, own = len(self.task.expression.terms), list[Sloped]()
        columns = range(side * count, (side + 1) * count)
        means = [self._moments.total(column) / (self.blocks * int(self._scales[column])) for column in columns]
        own.append(sloped(node, means, len(self.task.setups[side].players), own))
        *found, whole = [(at, np.pad(by, (columns.start, len(self._scales) - columns.stop))) for at, by in own]
        divisors += found
        return whole

    @cached_property
    def _worked(self) -> tuple[list[Sloped], list[Sloped]]:
        """Each set-up's value, and all the divisors, with their gradients. Both are empty if a divisor is 0."""
        expression = self.task.expression
        divisors: list[Sloped] = []
        try:
            with np.errstate(all="ignore"):
                sides = [self._work_out(expression.tree, side, divisors) for side in range(len(self.task.setups))]
        except ZeroDivisionError:
            return [], []
        if not all(abs(value) < 1e100 and np.all(np.abs(slopes) < 1e100) for value, slopes in (*sides, *divisors)):
            raise refusal(
                "over_limit", "the metric {text} comes to more than 1e100, the limit", text=quoted(expression.text)
            )
        return sides, divisors

    @property
    def levels(self) -> list[float]:
        """Each set-up's own value; none if the expression divides by 0."""
        return [float(value) for value, _ in self._worked[0]]

    @property
    def value(self) -> float:
        return self.levels[0] - sum(self.levels[1:])

    @cached_property
    def has_interval(self) -> bool:
        sides, divisors = self._worked
        errors = [(value, math.sqrt(self._variance(slopes) / self.blocks)) for value, slopes in divisors]
        return bool(sides) and self.blocks > 1 and all(abs(value) >= CLEAR_OF_ZERO * error for value, error in errors)

    def _root_mean_square(self, column: int, blocks: int) -> float:
        return math.sqrt(self._moments.product(column, column) / max(blocks, 1)) / float(self._scales[column])

    @cached_property
    def _slopes(self) -> np.ndarray:
        (_, slopes), *others = self._worked[0]
        return slopes - others[0][1] if others else slopes

    @cached_property
    def _spread(self) -> tuple[float, float]:
        """The variance of one block, and how far one block of a kind not yet seen might lie from the others."""
        sizes = [max(self._root_mean_square(*each), self.unit) for each in enumerate(self.tally["filled"])]
        # A product of terms that are all still 0 has no slope, and is no surer for that.
        return self._variance(self._slopes), float(np.max(np.abs(self._slopes) * sizes)) or 1.0

    def _projected(self, blocks: int) -> Estimate:
        """The estimate after `blocks` blocks, assuming the variance seen so far and no rare large values."""
        variance, unit = self._spread
        gaps = np.array(list(map(self._moments.twin_gap, range(len(self._scales))))) / self._scales
        error, twin_gap = math.sqrt(variance / blocks), math.fsum(gaps * self._slopes)
        return Estimate(self.value, error, blocks, unit=unit, jumps=(unit, unit), twin_gap=twin_gap)

    @property
    def twin_range(self) -> float:
        """How far the values of twin players lie on each side of the value."""
        return self._projected(self.blocks).twin_range if self.has_interval else 0.0

    def half_width(self, confidence: float, blocks: int) -> float:
        """The half-width that so many blocks are expected to give."""
        return self._projected(blocks).half_widths(confidence)[0]

    @property
    def error(self) -> float:
        """The standard error, which is not 0 even if no block has differed."""
        return math.hypot(math.sqrt(self._spread[0] / self.blocks), self._spread[1] / self.blocks)

    @cached_property
    def clubs(self) -> tuple[float, bool]:
        """The standard deviation of the true value from one fitted club to another, and whether it is clearly above 0.

        A one-way analysis of variance takes out the games' sampling noise. That noise can also hide a real spread, so
        the variance is the posterior mean under a flat prior on positive values, which is never 0.
        """
        sums = np.array(self.tally.get("clubs", []), float).reshape(-1, 1 + len(self._scales))
        counts, sums = sums[sums[:, 0] > 0, 0], sums[sums[:, 0] > 0, 1:]
        if not (1 < len(counts) < self.blocks and self.has_interval):
            return 0.0, False
        totals, freedom = np.sum(sums * self._slopes / self._scales, axis=1), len(counts) - 1
        squares = math.fsum(counts * (totals / counts - totals.sum() / self.blocks) ** 2)
        within = max(self._spread[0] * (self.blocks - 1) - squares, 0) / (self.blocks - len(counts))
        excess, size = squares / freedom - within, (self.blocks - math.fsum(counts**2) / self.blocks) / freedom
        error = within * math.sqrt(2 / freedom)
        return math.sqrt(_positive_mean(excess, error) / size), excess > CLEAR_SPREAD * error

    @cached_property
    def _shapes(self) -> dict[int, tuple[float, float]]:
        """The effective count of blocks that made each unbounded term's spread, and their signed distance from the
        mean. Both come from the kurtosis.
        """
        shapes, n = {}, self.blocks
        for place in set(range(len(self.task.expression.terms))) - set(self._shares.values()):
            a, b, c, d = self.tally["powers"][4 * place : 4 * place + 4]
            second, third = n * b - a * a, n * n * c - 3 * n * a * b + 2 * a**3
            fourth = n**3 * d - 4 * n * n * a * c + 6 * n * a * a * b - 3 * a**4
            size = math.sqrt(fourth / (second or 1)) / n / float(self._scales[place])
            shapes[place] = n * second**2 / (fourth or 1), size if third >= 0 else -size
        return shapes

    @property
    def is_hardly_seen(self) -> bool:
        return any(seen < LEAST_SEEN for seen, _ in self._shapes.values())

    @cached_property
    def _unseen(self) -> list[int]:
        """The terms that have been 0 in every block."""
        count = len(self.task.expression.terms)
        return [place for place in range(count) if not any(self.tally["filled"][place::count])]

    @property
    def is_never_seen(self) -> bool:
        """Whether the expression is 0 because something that it counts has never happened."""
        nothing = [place for place in self._unseen if not self.tally["below 0"][place]]
        return bool(nothing and self.levels) and not any(self.levels) and self.is_constant

    @property
    def is_constant(self) -> bool:
        """Whether every block has given the same value."""
        return self.has_interval and self._spread[0] <= 1e-12 * self._spread[1] ** 2

    def _jumps(self) -> Limits:
        """How far down, and up, one more block of a kind that has hardly been seen might move the expression."""
        terms, jumps = self.task.expression.terms, [0.0]
        for place, (seen, size) in self._shapes.items():
            jump = intervals.rare_jump(size, seen, self.blocks)
            if place in self._unseen:
                jump = math.sqrt(LEAST_SEEN) if terms[place].counts else UNSEEN_SIZE
            jumps += [jump * slope for slope in self._slopes[place :: len(terms)]]
        return -min(jumps), max(jumps)

    def interval(self, confidence: float, for_one_club: bool = True) -> ConfidenceInterval:
        """The expression's interval. Against fitted clubs it is for one club, or else for their average."""
        if not self.levels:
            return ConfidenceInterval()
        of_any_size = any(not self.task.expression.terms[place].counts for place in self._unseen)
        if not self.has_interval or (of_any_size and self.games < PATIENCE):
            return ConfidenceInterval(self.value)
        usual = self._projected(self.blocks)
        down, up = (max(jump, usual.unit) for jump in self._jumps())
        spread = self.clubs[0] if for_one_club else 0.0
        return replace(usual, limits=self.limits, jumps=(down, up), spread=spread).interval(confidence)

    @property
    def limits(self) -> Limits:
        (low, high), *others = map(self._limits_at, self.task.setups)
        return (low - others[0][1], high - others[0][0]) if others else (low, high)

    def _limits_at(self, setup: Setup) -> Limits:
        terms = [
            term_limits(setup, term, self.tally["below 0"][place] > 0, Node("term", place) in self._shares)
            for place, term in enumerate(self.task.expression.terms)
        ]
        return limits_of(self.task.expression.tree, terms, len(setup.players), self._shares)

    @cached_property
    def _shares(self) -> dict[Node, int]:
        """The expression's shares whose values have been 0 or 1 in every game so far."""
        stray = np.add(self.tally["above 1"], self.tally["below 0"])
        return {node: place for node, place in self.task.expression.shares.items() if not stray[place]}

    @property
    def is_rate(self) -> bool:
        """Whether the expression is a share, or a sum or difference of shares and constants."""
        parts = self.task.expression.summands
        return all(part in self._shares for part in parts if any(each.kind == "term" for each in part.walk()))

    @property
    def size(self) -> float:
        """How large the expression typically is, with nothing allowed to cancel: a score may average 0."""
        return max(self._size(self.task.expression.tree, side) for side in range(len(self.task.setups)))

    def _size(self, node: Node, side: int) -> float:
        if node.kind == "term":
            column = side * len(self.task.expression.terms) + node.value
            scale, signed = float(self._scales[column]), self.tally["below 0"][node.value]
            # The root mean square of a rare large value says only whether it has turned up yet.
            is_seldom_filled = self.tally["filled"][column] < self.blocks / 8
            is_rare = is_seldom_filled if signed else total_jump(self._moments, column, scale)
            return abs(self._moments.mean(column)) / scale if is_rare else self._root_mean_square(column, self.blocks)
        if not node.parts:
            return abs(self._work_out(node, side, [])[0])
        size, *rest = (self._size(part, side) for part in node.parts)
        for sign, other in zip(node.value or "/", rest, strict=False):
            size = size * other if sign == "*" else size / (other or math.inf) if sign == "/" else max(size, other)
        return size
