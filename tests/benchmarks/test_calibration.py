from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.calibration import CLAIMS, RUNS, ZONES, claim_record, raffle_verdicts, run_coverage
from benchmarks.raffle import RAFFLE
from benchmarks.rare_verdicts import DECIDABLE, record
from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.move_racing import RacingRound
from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import Bounds, SequentialTest, play_tests
from montecard.analyses.comparison.batch_means import BATCHES, BatchMeans
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import TermTask, count_strays
from montecard.analyses.stats.blocks import WHOLE_WIN
from montecard.analyses.stats.means import gap_of, mean_of, rate_of, ratio_of
from montecard.sim.engine.moments import Moments, moments_of
from montecard.sim.parallel.runner import Played

# Of 1,500 intervals, those that cover 95% fall short of this about once in 200 times, and those that cover 92% reach
# it about once in 60. The tests that play Spicy have too few repetitions to tell those apart.
REPETITIONS, LEAST_COVERED = 1500, 0.935


def assert_covered(intervals, truths):
    """Each repetition has an interval for each truth."""
    held = [[each.low <= truth <= each.high for each, truth in zip(row, truths, strict=True)] for row in intervals]
    assert len(held) == REPETITIONS
    assert all(LEAST_COVERED <= share <= 0.97 for share in np.mean(held, axis=0)), np.mean(held, axis=0)


def test_the_intervals_of_a_run_hold_an_exact_truth_95_times_in_100():
    rng, found = np.random.default_rng(1), []
    for _ in range(REPETITIONS):
        wins, others, lengths = *rng.binomial(4, [[0.3], [0.25]], (2, 400)), rng.poisson(12, 400)
        sums = Moments(moments_of(np.column_stack([wins, others, lengths, rng.binomial(lengths, 0.4)])), 4)
        found.append([rate_of(sums, 0, 4), gap_of(sums, 0, 1, 4), mean_of(sums, 2, 1), ratio_of(sums, 3, 2, True)])
    assert_covered([[each.interval() for each in row] for row in found], (0.3, 0.05, 12, 0.4))


def batch_mean(values):
    """Of one column of blocks, which fill the batches evenly."""
    totals = values.reshape(-1, BATCHES).sum(axis=0).tolist()
    tally = {"blocks": moments_of(values[:, None]), "lanes": [len(values) // BATCHES] * BATCHES + totals}
    task = SimpleNamespace(columns=(0,), moments=lambda played: Moments(played.tally["blocks"], 1))
    return BatchMeans(task, Played(len(values), tally)).mean(0, 1, (0, np.inf))


def test_batch_means_hold_an_exact_mean_and_paired_difference_95_times_in_100():
    rng, found = np.random.default_rng(1), []
    for _ in range(REPETITIONS):
        shared = rng.poisson(20, 512)
        first, second = (batch_mean(shared + rng.poisson(own, 512)) for own in (3, 2))
        found.append([first.interval(), (first - second).interval()])
    assert_covered(found, (23, 1))


@dataclass(frozen=True)
class Ratios(TermTask):
    """In place of games: on the same deals, one side's first term is 40% of its second, and the other side's 30%."""

    def sides(self, first_block, blocks, tally):
        rng = np.random.default_rng(first_block)
        counts = rng.poisson(40, blocks)
        count_strays(tally, [counts, counts])
        shares = [rng.beta(share, 1 - share, blocks) for share in (0.4, 0.3)[: len(self.setups)]]
        return [np.column_stack([rng.binomial(counts, share), counts]) for share in shares]


def test_the_delta_method_holds_an_exact_ratio_and_difference_of_ratios_95_times_in_100():
    setup, ratio = set_up(RAFFLE, "random", 4, None, 1), read_expression(RAFFLE, "margin / decisions", 4)
    tasks = Ratios((setup,), ratio), Ratios((setup, setup), ratio)
    found = [[DeltaMethod(task, task(seed, 1500)).interval(0.95) for task in tasks] for seed in range(REPETITIONS)]
    assert_covered(found, (0.4, 0.1))


def test_a_racing_round_holds_exact_values_95_times_in_100_though_a_blocks_rollouts_go_together():
    rng, found = np.random.default_rng(1), []
    task = SimpleNamespace(moves=(0, 1), width=3, aim=Aim("win_rate", 1), horizon=None)
    for _ in range(REPETITIONS):
        wins = rng.binomial(32, rng.beta(3, 7, (48, 1)) * [1, 0.5])
        tally = {"blocks": moments_of(np.column_stack([[32] * 48, WHOLE_WIN * wins]))}
        rollouts = RacingRound(task, played=Played(48, tally))
        found.append([rollouts.value(0), rollouts.difference(0, 1)])
    assert_covered(found, (0.3, 0.15))


@dataclass(frozen=True)
class Coins(TermTask):
    """In place of games: the first player wins each of a block's four with a chance of a half."""

    seed: int = 0

    def sides(self, first_block, blocks, tally):
        count_strays(tally, [np.arange(2)])
        return [WHOLE_WIN * np.random.default_rng([self.seed, first_block]).binomial(4, 0.5, (blocks, 1))]


class Tosser:
    interrupted = False

    def play(self, requests):
        return [Played(each.stop - each.start, each.task(each.start, each.stop - each.start)) for each in requests]


@pytest.mark.slow
def test_the_interval_of_a_claim_that_may_stop_at_any_look_holds_an_exact_truth_95_times_in_100():
    setup = set_up(RAFFLE, ["random but bold", "random"], 4, None, 1)
    coins = Coins((setup,), read_expression(RAFFLE, "win_rate", 4))
    tests = [SequentialTest(replace(coins, seed=seed), 0.1, 2048) for seed in range(REPETITIONS)]
    for test in tests:
        play_tests(Tosser(), [test], Bounds(above=0.5))
    assert np.mean([test.interval.low <= 0.5 <= test.interval.high for test in tests]) >= LEAST_COVERED


@pytest.mark.slow
@pytest.mark.parametrize("edge", ZONES)
def test_a_claim_gives_one_verdict_for_19_seeds_of_20(edge):
    found, _ = raffle_verdicts(edge, 4, 20)
    assert found[ZONES[edge]] >= 19, found


def test_a_runs_intervals_in_spicy_are_not_far_out():
    shares = run_coverage(RUNS[""], repetitions=150, truth_games=100_000)
    assert all(0.9 <= share < 1 for share in shares.values()), shares


@pytest.mark.parametrize("case", [CLAIMS[place] for place in (1, 2, 3, -1)], ids=lambda case: case.name)
def test_claims_in_spicy_hold_the_truth_and_are_seldom_wrong(case):
    held, wrong = claim_record(case, repetitions=60, truth_games=150_000)
    assert held >= 0.9 and wrong <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", DECIDABLE)
def test_verdicts_on_rare_and_skewed_quantities_are_given_and_right(name):
    assert record(DECIDABLE[name], 3) == (0, 1)
