"""Compares options two at a time, in the situations that offer both, and ranks them by those comparisons."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from montecard.analyses.advice.aims import Aim
from montecard.analyses.stats.intervals import ConfidenceInterval
from montecard.analyses.stats.means import ratio_of
from montecard.sim.engine.moments import Moments, moments_of

SELDOM = 100  # situations: an option that was on offer in fewer goes ahead only of those that it clearly beats
SUMS_A_PAIR = 5


def pair_sums(outcomes: np.ndarray, offered: np.ndarray, blocks: np.ndarray) -> list[int]:
    """The sums that `Pairs` reads, from a row for each situation, in the order of `blocks`, and a column an option."""
    starts, sums = np.unique(blocks, return_index=True)[1], list[int]()
    for second in range(outcomes.shape[1]):
        counts = offered[:, : second + 1] * offered[:, [second]]
        gaps = (outcomes[:, : second + 1] - outcomes[:, [second]]) * counts
        gaps[:, second] = outcomes[:, second] * offered[:, second]
        if len(blocks):
            gaps, counts = np.add.reduceat(gaps, starts), np.add.reduceat(counts, starts)
        moments = Moments(moments_of(np.hstack([gaps, counts, gaps + counts]), 0), 3 * (second + 1))
        for first in range(second + 1):
            gap, count, both = (first + part * (second + 1) for part in range(3))
            squares = moments.product(gap, gap), moments.product(count, count)
            product = (moments.product(both, both) - sum(squares)) // 2
            sums += moments.total(gap), moments.total(count), *squares, product
    return sums


@dataclass(frozen=True)
class Pairs:
    """Options are known by their places. The one after the last is the usual move, which is always on offer."""

    aim: Aim
    blocks: int
    sums: list[int]
    usual: int

    def moments(self, first: int, second: int) -> Moments:
        """Two columns: the earlier option's outcomes less the later one's, or one option's own; and their count."""
        low, high = sorted((first, second))
        start = SUMS_A_PAIR * (high * (high + 1) // 2 + low)
        return Moments([self.blocks, *self.sums[start : start + SUMS_A_PAIR]], 2)

    def offered(self, first: int, second: int) -> int:
        """The number of situations that offer both."""
        return self.moments(first, second).total(1)

    def _ratio(self, first: int, second: int) -> ConfidenceInterval:
        blocks, gap, count, gaps, counts, product = self.moments(first, second).sums
        if not count:
            return ConfidenceInterval()
        sign, scale = 1 if first <= second else -1, self.aim.scale
        pair = Moments([blocks, sign * gap, scale * count, gaps, scale**2 * counts, sign * scale * product], 2)
        return ratio_of(pair, 0, 1, first == second and not self.aim.is_score).interval()

    def value(self, option: int) -> ConfidenceInterval:
        """The mean outcome where the option is on offer."""
        return self._ratio(option, option)

    def difference(self, first: int, second: int) -> ConfidenceInterval:
        """The first less the second, where both are on offer. It has no value if they never are."""
        return ConfidenceInterval.exact(0.0) if first == second else self._ratio(first, second)

    def beats(self, first: int, second: int) -> bool:
        difference = self.difference(first, second)
        return difference.excludes_zero and self.aim.sign * difference.value > 0

    @cached_property
    def ranked(self) -> list[int]:
        """The options that were on offer, best first.

        Next comes the one that the fewest of the rest clearly beat. Ties go by the difference from the best or, failing
        that, by the ratings that fit all the differences by least squares (Massey, 1997).
        """
        left = [option for option in range(self.usual) if self.offered(option, option)]
        counts, leads = np.zeros((self.usual + 1,) * 2), np.zeros(self.usual + 1)
        for first in left:
            for second in (*(each for each in left if each > first), self.usual):
                moments = self.moments(first, second)
                # The usual move only links options that never meet, and must not pull rare ones towards itself.
                weight = 1e-6 if second == self.usual else 1
                counts[first, second] = counts[second, first] = weight * moments.total(1)
                leads[[first, second]] += np.array([weight, -weight]) * float(self.aim.sign * moments.total(0))
        ratings = np.linalg.solve((np.diag(counts.sum(axis=1)) - counts)[np.ix_(left, left)], leads[left])
        seldom = min(SELDOM, max((self.offered(each, each) for each in left), default=0) / 2)
        rating = dict(zip(left, ratings / self.aim.scale, strict=True))
        betters = {option: {other for other in left if self.beats(other, option)} for option in left}
        order: list[int] = []

        def standing(option: int) -> tuple[int, bool, float]:
            lead = rating[option] - (rating[order[0]] if order else 0)
            if order and self.offered(option, order[0]):
                lead = self.aim.sign * self.difference(option, order[0]).value
            return len(betters[option].intersection(left)), self.offered(option, option) < seldom, -float(f"{lead:.9g}")

        while left:
            order.append(min(left, key=standing))
            left.remove(order[-1])
        return order

    def level(self, option: int) -> ConfidenceInterval:
        """An option's value on the best one's footing, so that it gains nothing from where it is offered."""
        best = self.ranked[0]
        own, behind = self.value(option), self.difference(option, best)
        counts = {self.offered(option, option), self.offered(option, best), self.offered(best, best)}
        return own if len(counts) == 1 or not behind.has_value else self.aim.shifted(self.value(best), behind)

    def rivals(self) -> list[int]:
        """The options that meet the best one, and that it does not clearly beat."""
        best, *others = self.ranked
        return [other for other in others if self.offered(best, other) and not self.beats(best, other)]
