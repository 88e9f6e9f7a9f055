import dataclasses

import numpy as np
import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.reports.pages import page_of
from tests.analyses.toy_games import DICE
from tests.findings import codes, findings


def figures(*strategies, game="spicy", **options):
    return montecard.run(game, list(strategies), **{"players": 4, "games": 2000, "seed": 5, **options}).to_dict()


def test_figures_are_the_means_of_the_games_played():
    strategies = ["random", "threshold", "honest", "threshold"]
    outcomes, data = set_up("spicy", strategies, 4, {}, 5).play(0, 2000), figures(*strategies)
    shares = outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True)
    assert [(row["name"], row["count"]) for row in data["players"]] == [("random", 1), ("threshold", 2), ("honest", 1)]
    for row, members in zip(data["players"], ([0], [1, 3], [2]), strict=True):
        held = np.isin(outcomes.seating, members)
        assert (row["win_rate"], row["score"]) == pytest.approx((shares[held].mean(), outcomes.scores[held].mean()))
    assert [row["win_rate"] for row in data["seats"]] == pytest.approx(shares.mean(axis=0))
    assert data["metrics"]["plays"] == pytest.approx(outcomes.metric("plays").mean())


def test_the_interval_comes_from_blocks_not_games():
    plays = set_up("spicy", ["honest", "threshold"], 4, {}, 5).play(0, 2000).metric("plays")
    low, high = figures("honest", "threshold")["metric_intervals"]["plays"]
    assert (high - low) / 2 == pytest.approx(1.96 * plays.reshape(-1, 4).mean(axis=1).std() / 500**0.5, rel=0.03)


def test_games_are_rounded_up_to_whole_blocks_of_one_game_where_all_are_alike():
    assert figures("honest", "threshold", games=5)["games"] == 8
    assert figures("threshold", games=5)["games"] == 5


def test_players_who_are_alike_get_what_rotating_them_would_give():
    alike = figures("a=threshold(pile=500)", "threshold(pile=500)", games=500)
    rotated = figures("a=threshold(pile=501)", "threshold(pile=500)", games=2000)
    assert alike["metrics"] == rotated["metrics"]
    for key in ("win_rate", "score"):
        assert [row[key] for row in alike["players"]] == pytest.approx([row[key] for row in rotated["players"]])


def test_a_win_rate_of_zero_has_an_interval_above_zero():
    row = figures("threshold but pass", "threshold", games=400)["players"][0]
    assert row["win_rate"] == row["win_low"] == 0 < row["win_high"] < 0.06


def test_a_handicap_keeps_players_of_one_strategy_apart_and_follows_them():
    rows = figures("bands", game="rummy111", players=2, rules={"hand_sizes": [8, 14]}, games=200)["players"]
    assert [row["handicap"] for row in rows] == [{"hand_sizes": 8}, {"hand_sizes": 14}]
    assert rows[0]["win_low"] > 0.6


@pytest.mark.parametrize(("given", "seats"), [(0, 4), (1, 4), (2, 2), (5, 5)])
def test_the_player_count_is_the_number_of_strategies_unless_that_is_too_few(given, seats):
    assert len(figures(*["random"] * given, players=None, games=1)["seats"]) == seats


def test_a_result_names_its_stand_ins_until_they_are_replaced():
    assert list(figures(games=1)["stand_ins"]) == ["end_depth"]
    assert figures(games=1, rules={"end_depth": 39})["stand_ins"] == {}


def test_a_rule_that_never_applied_is_pointed_out():
    result = montecard.run("spicy", ["threshold but pass when pile > 200; challenge when pile == 2"], games=50, seed=1)
    assert [count > 0 for count in result.firings["count"]] == [False, True]
    assert codes(result._page.warnings) == ["idle_rule"]


def test_a_metric_that_is_never_negative_has_no_negative_bound_and_a_rate_gets_wilsons():
    few, many = figures("threshold", games=3)["metric_intervals"], figures("threshold")["metric_intervals"]
    assert min(low for low, _ in few.values()) == 0
    assert few["end_all_trophies"][1] <= 1
    assert many["end_worlds_end"] == pytest.approx([0, 1.96**2 / (2000 + 1.96**2)], rel=1e-3, abs=1e-12)


def test_a_metric_that_can_be_negative_keeps_its_whole_interval():
    def prepare(state, rules):
        state.extra = -4

    game = dataclasses.replace(DICE, prepare=prepare)
    data = figures("random", game=game, games=20)
    (low, high), mean = data["metric_intervals"]["steps"], data["metrics"]["steps"]
    assert low < 0 and mean - low == pytest.approx(high - mean)


def test_the_finding_names_two_seats_that_differ_though_none_leads_all():
    finding = page_of(montecard.run("spicy", "casual", players=4, games=5000, seed=1, jobs=1).to_dict()).finding
    assert finding.codes["ahead"] == {
        "name": "The first seat",
        "other": "the fourth seat",
        "rate": "27%",
        "less": "23%",
    }


def test_the_finding_names_two_players_that_differ_though_none_leads_all():
    data = montecard.run("spicy", ["a=threshold", "b=threshold", "random"], games=600, seed=1, jobs=1).to_dict()
    assert data["ahead"]["players"] == [[0, 2], [1, 2]] and findings(data)["ahead"]["other"] == "the random player"


def test_each_of_three_like_players_wins_a_third_at_most():
    data = montecard.run("spicy", ["random", "threshold"], players=4, games=40, seed=1, jobs=1).to_dict()
    assert data["players"][1]["win_high"] == 1 / 3
