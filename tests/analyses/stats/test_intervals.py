import numpy as np
import pytest
from scipy import stats

from montecard.analyses.stats.intervals import Estimate, critical_value
from montecard.analyses.stats.means import gap_of, mean_of, rate_of, ratio_of
from montecard.sim.engine.moments import Moments, moments_of


def moments(*columns):
    return Moments(moments_of(np.column_stack(columns)), len(columns))


@pytest.mark.parametrize("blocks", [2, 3, 4, 6, 30, 199, 200, 10**6])
@pytest.mark.parametrize("confidence", [0.95, 1 - 0.05 / 45, 1 - 1e-6])
def test_the_critical_value_is_students(blocks, confidence):
    exact = stats.t.ppf((1 + confidence) / 2, blocks - 1)
    assert critical_value(confidence, blocks) == pytest.approx(exact, rel=1e-6)


@pytest.mark.parametrize("wins", [0, 1, 30, 999, 1000])
def test_a_rate_of_single_trials_has_wilsons_interval(wins):
    estimate = rate_of(moments(np.arange(1000) < wins), 0, 1).interval()
    wilson = stats.binomtest(wins, 1000).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(wilson, rel=0.005, abs=1e-12)


def test_a_mean_of_few_blocks_has_students_interval():
    values = np.array([100, 300, 250, 900, 20])
    estimate = mean_of(moments(values), 0, 1).interval()
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), rel=0.002)


def test_blocks_that_all_agree_leave_room_for_a_rare_one():
    same = moments(np.full(1000, 7), np.full(1000, 7))
    for estimate in (mean_of(same, 0, 1), gap_of(same, 0, 1, 1), ratio_of(same, 0, 1)):
        assert 3 / 1000 < estimate.interval().high - estimate.value < 5 / 1000


def test_a_ratio_from_one_block_has_no_interval_unless_it_is_a_rate():
    once = moments(np.array([0, 0, 2]), np.array([0, 0, 2]))
    assert ratio_of(once, 0, 1).interval().figure() == {"value": 1, "low": None, "high": None}
    rate = ratio_of(once, 0, 1, is_rate=True).interval()
    assert rate.low < 0.3 and rate.high == 1


def test_a_ratio_covers_the_truth_when_a_blocks_events_go_together():
    rng, held = np.random.default_rng(1), 0
    for _ in range(1000):
        events = rng.poisson(4, 200)
        estimate = ratio_of(
            moments(rng.binomial(events, rng.beta(0.5, 1.5, 200)), events), 0, 1, is_rate=True
        ).interval()
        held += estimate.low <= 0.25 <= estimate.high
    assert 930 <= held <= 970


def test_shared_luck_cancels_only_between_estimates_from_the_same_batches():
    errors = np.random.default_rng(1).normal(size=64)
    assert (Estimate(3, errors, 640) - Estimate(1, errors, 640)).standard_error == 0
    assert (Estimate(3, 0.5, 640) - Estimate(1, 0.5, 640)).standard_error == 1


def test_the_room_for_a_rare_value_is_on_its_own_side_and_turns_with_the_sign():
    estimate = Estimate(0.5, 0.1, 1000, jumps=(0, 500))
    down, up = estimate.half_widths()
    assert up > 5 * down and (-estimate).half_widths() == (up, down)
