from dataclasses import replace

import numpy as np
import pytest

import montecard
from montecard.analyses.best_reply.coach import FULL_MARKS, Agreement, Coach
from montecard.analyses.best_reply.decision_log import ACTION, HEAD, TEACHER_CHANCE, log_decisions
from montecard.analyses.best_reply.guide import share_of
from montecard.analyses.best_reply.replies import (
    NEVER,
    ONLY,
    FeatureTest,
    Reply,
    RulesPolicy,
    SimpleRule,
    simpler,
    text_policy,
)
from montecard.analyses.best_reply.search import ReplySearch, read_search_metric
from montecard.analyses.commands import GuideRequest
from montecard.analyses.comparison.batch_means import BATCHES
from montecard.analyses.experiment.setup import player_from, set_up
from montecard.analyses.play.recorder import with_first
from montecard.analyses.stats.intervals import Estimate
from montecard.reports.pages import page_of
from montecard.sim.parallel.runner import Runner
from tests.analyses.best_reply.test_exploit import BEST_AGAINST_RANDOM
from tests.analyses.toy_games import KUHN, LOW_KUHN
from tests.analyses.tuning.test_sweep import timeless
from tests.analyses.tuning.test_tune import Tiring
from tests.refusals import refused

BEST = "random but bet; call only when card >= 1"
KUHN_TABLE = {"against": "random", "teacher": BEST, "metric": "score", "budget": 4e5, "seed": 1}


@pytest.fixture(scope="module")
def guide():
    return montecard.guide(KUHN, **KUHN_TABLE, games=200_000, jobs=1)


def test_it_recovers_the_best_reply_to_random_in_kuhn_poker(guide):
    assert guide.guide_figure["value"] == pytest.approx(BEST_AGAINST_RANDOM, abs=0.015)
    assert guide.gap_closed["value"] == pytest.approx(1, abs=0.03)
    assert len(guide.advice) <= 3


def test_its_strategy_repeats_its_check_which_is_on_fresh_seeds(guide):
    assert guide.check["seed"] != guide.seed
    again = montecard.run(KUHN, [guide.strategy, "random"], games=200_000, seed=guide.check["seed"], jobs=1)
    assert again.to_dict()["players"] == guide.check["players"]


def test_a_rules_worth_is_what_is_lost_without_it_alone(guide):
    first, *others = guide.advice
    shorter = "random but " + "; ".join(rule["text"] for rule in others)
    without = montecard.run(KUHN, [shorter, "random"], games=200_000, seed=guide.check["seed"], jobs=1).to_dict()
    assert first["worth"]["value"] == pytest.approx(guide.guide_figure["value"] - without["players"][0]["score"])


@pytest.mark.slow
def test_the_result_does_not_depend_on_jobs(guide):
    assert timeless(montecard.guide(KUHN, **KUHN_TABLE, games=200_000, jobs=2).to_dict()) == timeless(guide.to_dict())


@pytest.mark.slow
def test_a_teacher_that_misleads_is_not_followed():
    result = montecard.guide(KUHN, **KUHN_TABLE | {"teacher": "random but check; fold", "start": BEST}, jobs=1)
    assert result.gain["value"] >= -0.001
    assert result.gap_closed is None


@pytest.mark.slow
def test_where_the_lowest_score_wins_a_guide_lowers_the_score():
    loser = "random but bet only when card == 0; call only when card == 0"
    result = montecard.guide(LOW_KUHN, **KUHN_TABLE | {"teacher": loser, "budget": 1e5}, jobs=1)
    assert result.guide_figure["high"] < -0.2
    assert result.gain["low"] > 0.2
    assert result.gap_closed["low"] > 0.5


def test_the_search_drops_an_idle_rule_and_keeps_a_useful_one_unless_it_must():
    search = ReplySearch(Runner(1), set_up(KUHN, ["random", "random"], 2, None, 1), read_search_metric(KUHN, "score"))
    useful, idle = SimpleRule("bet"), SimpleRule("fold", tests=(FeatureTest("card", ">=", 9),))
    search.reply = Reply(rules=(useful, idle))
    for _ in range(2):
        search.drop_trifle(dict.fromkeys(simpler(search.reply), 0.0), 20_000)
        assert search.reply.rules == (useful,)
    search.drop_least({Reply(): 0.0}, 20_000)
    assert not search.reply.rules


def test_a_guide_never_has_more_rules_than_the_limit(monkeypatch):
    monkeypatch.setattr("montecard.analyses.best_reply.guide.MOST_RULES", 1)
    monkeypatch.setattr("montecard.analyses.best_reply.guide.ROUNDS", 3)
    result = montecard.guide(KUHN, **KUHN_TABLE, jobs=1)
    assert len(result.advice) == 1
    assert result.gain["low"] > 0.2


def test_an_opening_proposes_the_teachers_rules_together():
    setup = set_up(KUHN, ["random", "random"], 2, None, 1)
    teacher = RulesPolicy((SimpleRule("bet"), SimpleRule("call")), setup.players[0].policy)
    openings = Coach().openings(log_decisions(setup, setup.players[0].policy, teacher))
    assert set(teacher.rules) in [set(reply.rules) for reply in openings]


def test_rules_agree_fully_with_a_teacher_that_plays_by_them():
    rules = (
        SimpleRule("fold", NEVER, (FeatureTest("card", ">=", 1),)),
        SimpleRule("call", ONLY, (FeatureTest("card", "!=", 0),)),
        SimpleRule("bet", ONLY, (FeatureTest("card", "<=", 1), FeatureTest("seat", "==", 0))),
    )
    setup = set_up(KUHN, ["random", "random"], 2, None, 1)
    start = setup.players[0].policy
    log = log_decisions(setup, start, RulesPolicy(rules, start))
    agreement = Agreement(log, [test for rule in rules for test in rule.tests], by_odds=False)
    effects = sum(agreement.effects(rules[:place], [rule], ())[0] for place, rule in enumerate(rules))
    missed = np.count_nonzero(log.rows[log.rows[:, ACTION] == HEAD, TEACHER_CHANCE] == 0)
    assert missed > 1000
    assert effects.tolist() == [missed * FULL_MARKS, 0]


@pytest.mark.slow
def test_a_learned_teacher_gives_its_chance_of_each_move():
    setup = set_up("spicy", ["casual", "threshold"], 4, None, 1)
    log = log_decisions(setup, setup.players[0].policy, player_from(setup.game, "master").policy)
    teacher_chance = np.where(log.rows[:, ACTION] == HEAD, 0, log.rows[:, TEACHER_CHANCE])
    sums = np.add.reduceat(teacher_chance, log.starts[:-1])
    assert np.median(sums) == pytest.approx(1)
    assert sums.max() == pytest.approx(1)
    assert np.mean((teacher_chance > 0.01) & (teacher_chance < 0.99)) > 0.01


def test_the_share_of_a_gap_has_an_interval_that_covers():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        start, guide, teacher = rng.normal([[0], [0.6], [1]], 0.7, (3, BATCHES))
        part, whole = (
            Estimate(gains.mean(), (gains - gains.mean()) / np.sqrt(BATCHES * (BATCHES - 1)), 10_000)
            for gains in (guide - start, teacher - start)
        )
        share = share_of(part, whole)
        covered += share["low"] <= 0.6 <= share["high"]
    assert 930 <= covered <= 975
    assert share_of(part, replace(whole, value=0.0)) is None


def test_an_interrupted_search_gives_its_rules_so_far_and_no_figure():
    data = GuideRequest(KUHN, **KUHN_TABLE).ask().answer(Tiring(8))
    assert (data["partial"], data["check"], data["advice"][0]["worth"]) == (True, None, None)
    assert page_of(data).finding.code == "unmeasured"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"against": ["casual", "expert"]}, ["conflicting_options", "--against"]),
        ({"metric": "scor"}, ["unknown_name", '"score"']),
        ({"teacher": "mastr"}, ["unknown_name", '"master"']),
        ({"start": lambda moves: moves[0]}, ["bad_strategy"]),
        ({"budget": 0}, ["bad_value", "budget"]),
    ],
)
def test_bad_input_is_refused_before_any_game(options, cause):
    with refused(*cause):
        GuideRequest("spicy", seed=1, **options).ask()


def test_it_searches_among_the_practice_field_and_measures_among_the_other(monkeypatch):
    monkeypatch.setattr("montecard.analyses.best_reply.guide.ROUNDS", 3)
    caller = "random but call"  # against whom a bet with the lowest card only loses
    result = montecard.guide(KUHN, **KUHN_TABLE | {"against": caller}, practice="random but fold", jobs=1)
    assert not [rule for rule in result.advice if rule["action"] == "bet"]  # "bet when card == 2" was never needed
    assert result.check["players"][-1]["name"] == caller
    assert "practice" in result.command


def test_a_guide_is_for_an_ordinary_player():
    assert (
        GuideRequest("spicy", seed=1).ask().identity["players"][0]["strategy"]
        == (GuideRequest("spicy", seed=1, start="crowd").ask().identity["players"][0]["strategy"])
    )


def test_a_rule_that_helps_only_in_practice_is_dropped():
    practice, real = (set_up(KUHN, ["random", field], 2, None, 1) for field in ("random but fold", "random but call"))
    search = ReplySearch(Runner(1), practice, read_search_metric(KUHN, "score"))
    bluff, sound = (SimpleRule("bet", tests=(FeatureTest("card", "==", card),)) for card in (0, 2))
    search.reply = Reply(rules=(bluff, sound))
    search.drop_unproven(real, 20_000)
    assert search.reply.rules == (sound,)


@pytest.mark.slow
def test_the_search_plays_rules_over_a_crowd_just_as_their_text_does():
    setup, rules = (
        set_up("spicy", ["crowd(base=casual)", "casual"], 2, None, 1),
        (SimpleRule("challenge", NEVER), SimpleRule("pass", ONLY, (FeatureTest("pile", ">=", 3),))),
    )
    base = setup.players[0].policy
    searched, printed = (
        with_first(setup, each).play(0, 200)
        for each in (RulesPolicy(rules, base), text_policy(setup.game, rules, base))
    )
    assert np.array_equal(searched.metric("plays"), printed.metric("plays"))
