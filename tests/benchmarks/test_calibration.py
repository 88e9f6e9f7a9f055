import pytest

from benchmarks.calibration import CLAIMS, RUNS, claim_record, run_coverage
from benchmarks.rare_verdicts import DECIDABLE, record


def test_a_runs_intervals_hold_the_truth_about_95_times_in_100():
    shares = run_coverage(RUNS[""], repetitions=150, truth_games=100_000)
    assert all(0.9 <= share < 1 for share in shares.values()), shares


@pytest.mark.parametrize("case", [CLAIMS[place] for place in (1, 2, 3, -1)], ids=lambda case: case.name)
def test_claims_that_may_stop_early_hold_the_truth_and_are_seldom_wrong(case):
    held, wrong = claim_record(case, repetitions=60, truth_games=150_000)
    assert held >= 0.9 and wrong <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", DECIDABLE)
def test_verdicts_on_rare_and_skewed_quantities_are_given_and_right(name):
    assert record(DECIDABLE[name], 3) == (0, 1)
