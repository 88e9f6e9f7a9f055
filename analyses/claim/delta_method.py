"""What the sums of a TermTask say about its expression: the value, its error by the delta method, its scale."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import Estimate, critical_value
from montecard.sim.engine.moments import Moments, Tally
from montecard.sim.errors import InputError, quoted
from montecard.strategies.text.expressions import Node

CLEAR_OF_ZERO = 4  # standard errors; a ratio with a divisor nearer to 0 is too skewed for the delta method

Sloped = tuple[float, np.ndarray]  # a value, and its derivative by each column's mean


@dataclass(frozen=True)
class DeltaMethod:
    """Of the expression at one set-up, or of the first set-up's value less the second's."""

    task: TermTask
    tally: Tally

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.tally["blocks"], len(self._scales))

    @cached_property
    def _scales(self) -> np.ndarray:
        return self.task.scales

    @property
    def blocks(self) -> int:
        return self._moments.blocks

    @property
    def games(self) -> int:
        return self.blocks * self.task.games_per_block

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
        slopes = np.zeros(self._moments.width)
        if node.kind == "term":
            column = side * len(self.task.expression.terms) + node.value
            slopes[column] = 1
            return self._moments.total(column) / (self.blocks * int(self._scales[column])), slopes
        if not node.parts:
            return (node.value if node.kind == "number" else len(self.task.setups[side].players)), slopes
        (value, slopes), *rest = (self._work_out(part, side, divisors) for part in node.parts)
        if node.kind == "minus":
            return -value, -slopes
        for sign, (other, its) in zip(node.value or "/", rest, strict=True):
            if sign == "/":
                divisors.append((other, its))
                value, slopes = value / other, (slopes - value / other * its) / other
            elif sign == "*":
                value, slopes = value * other, slopes * other + value * its
            else:
                value, slopes = (value + other, slopes + its) if sign == "+" else (value - other, slopes - its)
        return value, slopes

    @cached_property
    def _worked(self) -> tuple[list[Sloped], list[Sloped]]:
        """Each side's value, and all the divisors. Both are empty if one of those is 0."""
        expression = self.task.expression
        divisors: list[Sloped] = []
        try:
            with np.errstate(all="ignore"):
                sides = [self._work_out(expression.tree, side, divisors) for side in range(len(self.task.setups))]
        except ZeroDivisionError:
            return [], []
        if not all(abs(value) < 1e100 and np.all(np.abs(slopes) < 1e100) for value, slopes in (*sides, *divisors)):
            raise InputError(f"the metric {quoted(expression.text)} comes to more than 1e100, the limit")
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
    def _spread(self) -> tuple[float, float]:
        """The variance of one block, and how far one block of a kind not yet seen might lie from the others."""
        (_, slopes), *others = self._worked[0]
        slopes = slopes - others[0][1] if others else slopes
        sizes = [max(self._root_mean_square(*each), 1.0) for each in enumerate(self.tally["filled"])]
        # A product of terms that are all still 0 has no slope, and is no surer for that.
        return self._variance(slopes), float(np.max(np.abs(slopes) * sizes)) or 1.0

    def half_width(self, confidence: float, blocks: int) -> float:
        """The half-width of the interval, if so many blocks had the spread that has been seen.

        It solves half_width² = z² (variance + jump × half_width) / blocks: were the truth that far away because of rare
        blocks, they would add that much variance.
        """
        (variance, jump), z = self._spread, critical_value(confidence, blocks)
        unseen = z * z * jump / (2 * blocks)
        return unseen + math.sqrt(unseen**2 + z * z * variance / blocks)

    def estimate(self, confidence: float) -> Estimate | None:
        if not self.levels:
            return None
        if not self.has_interval:
            return Estimate(self.value, None, None)
        half_width = self.half_width(confidence, self.blocks)
        return Estimate(self.value, self.value - half_width, self.value + half_width).within(*self._limits())

    def _limits(self) -> tuple[float, float]:
        tree = self.task.expression.tree
        if self._is_share(tree):
            return -1.0 if self.is_paired else 0.0, 1.0
        return -math.inf if self.is_paired or any(map(self._may_be_negative, tree.walk())) else 0.0, math.inf

    def _may_be_negative(self, node: Node) -> bool:
        if node.kind == "term":
            return self.tally["below 0"][node.value] > 0
        if node.kind == "number":
            return bool(node.value < 0)
        return node.kind == "minus" or (node.kind == "arithmetic" and "-" in node.value)

    def _is_share(self, node: Node) -> bool:
        """Whether it is a mean of values that are 0 or 1, by their description and in every game so far."""
        if node.kind == "mean":
            place = node.parts[0].value
        elif node.kind == "term" and self.task.expression.terms[node.value].kind != "event":
            place = node.value
        else:
            return False
        stray = self.tally["above 1"][place] + self.tally["below 0"][place]
        return self.task.expression.terms[place].yes_or_no and not stray

    @property
    def is_rate(self) -> bool:
        """Whether it is a share, or a sum or difference of shares and fixed numbers."""
        tree = self.task.expression.tree
        parts = tree.parts if tree.kind == "arithmetic" and tree.value[0] in "+-" else (tree,)
        return all(self._is_share(part) for part in parts if any(each.kind == "term" for each in part.walk()))

    @property
    def size(self) -> float:
        """How large the expression typically is, with nothing allowed to cancel: a score may average 0."""
        return max(self._size(self.task.expression.tree, side) for side in range(len(self.task.setups)))

    def _size(self, node: Node, side: int) -> float:
        if node.kind == "term":
            return self._root_mean_square(side * len(self.task.expression.terms) + node.value, self.blocks)
        if not node.parts:
            return abs(self._work_out(node, side, [])[0])
        size, *rest = (self._size(part, side) for part in node.parts)
        for sign, other in zip(node.value or "/", rest, strict=False):
            size = size * other if sign == "*" else size / (other or math.inf) if sign == "/" else max(size, other)
        return size
