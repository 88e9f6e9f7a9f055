import numpy as np
import pytest

from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.pairs import Pairs, pair_sums


def pairs_of(worths, shares, sign=1, count=4000):
    """Scores that depend far more on the position than on the choice. The rarer an option, the better its positions."""
    rng = np.random.default_rng(1)
    position = rng.random((count, 1))
    offered = (position >= 1 - np.array([*shares, 1])).astype(np.int64)
    outcomes = (100 * position + [*worths, 0] + rng.normal(0, 3, offered.shape)).round().astype(np.int64)
    return Pairs(Aim("score", sign), count, pair_sums(outcomes, offered, np.arange(count)), len(worths))


@pytest.mark.parametrize(("sign", "order"), [(1, [3, 0, 1, 2]), (-1, [2, 1, 0, 3])])
def test_neither_how_rarely_nor_where_a_choice_is_offered_changes_its_rank(sign, order):
    assert pairs_of([2, -2, -6, 5], [1, 0.9, 0.03, 0.05], sign).ranked == order


def test_a_difference_is_measured_where_both_are_on_offer():
    pairs = pairs_of([2, -6], [1, 0.05])
    behind = pairs.difference(1, 0)
    assert behind.low < -8 < behind.high < behind.low + 1.5
    assert pairs.level(1).value == pytest.approx(pairs.value(0).value + behind.value)


def test_a_choice_that_was_lucky_a_few_times_does_not_come_first():
    pairs = pairs_of([0, 1], [1, 0.001])
    assert (pairs.ranked, pairs.rivals()) == ([0, 1], [1])
