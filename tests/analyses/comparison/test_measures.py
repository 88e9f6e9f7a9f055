import math

import numpy as np
import pytest

import montecard
from benchmarks.lottery import LOTTERY
from benchmarks.raffle import RAFFLE
from montecard.analyses.experiment.setup import set_up
from montecard.reports.pages import page_of
from tests.analyses.toy_games import DICE
from tests.findings import findings
from tests.refusals import refused


def measured(game, names, strategies="random", seed=1, **options):
    return montecard.sweep(game, strategies, measures=names, seed=seed, jobs=1, **options).rows[0]["measures"]


@pytest.mark.parametrize("name", ["skill_gap", "win_rate", "win_rate(0) - win_rate(1)"])
def test_player_counts_are_compared_as_multiples_of_the_fair_share(name):
    """The bold player wins 1.4 times its share at every count: 70% of two, and 23% of six."""
    bold, meek = "random but bold", "random but meek"
    options = {"measures": name, "players": "2,6", "games": 4000, "rules": {"edge": 1000}, "seed": 1, "jobs": 1}
    rivals = {"stronger": bold, "weaker": meek} if name == "skill_gap" else {}
    data = montecard.sweep(RAFFLE, [bold, meek], **options, **rivals).to_dict()
    (found,), (change,) = data["extremes"], data["rows"][1]["changes"].values()
    if "-" in name:  # 0.8 of the share with two, and 0.48 with six
        assert found["highest"] == [0] and "times the fair share" in findings(data)["highest_and_lowest"]["most"]
        assert change["low"] <= (0.48 - 0.8) / 6 <= change["high"]
    else:
        assert not found["differ"] and change["low"] <= 0 <= change["high"]
        assert [point.value for point in page_of(data).charts[0].panels[0].series[0].points] == pytest.approx(
            [1.4] * 2, abs=0.1
        )


def test_balance_measures_equal_their_definitions_on_the_same_games():
    specs = ["threshold(pile=4)", "threshold"]
    names = "length,length_spread,seat_advantage,ties,margin,lead_changes,comebacks,win_rate,lies/plays"
    found = measured("spicy", names, specs, players=4, games=4000)
    games = set_up("spicy", specs, 4, None, 1).play(0, 4000, leads=True)
    shares, best = games.winners / games.winners.sum(axis=1, keepdims=True), np.sort(games.scores)
    expected = {
        "length": games.metric("plays").mean(),
        "length_spread": games.metric("plays").std(),
        "seat_advantage": np.ptp(shares.mean(axis=0)),
        "ties": (games.winners.sum(axis=1) > 1).mean(),
        "margin": games.metric("margin").mean(),
        "lead_changes": games.metric("lead_changes").mean(),
        "comebacks": games.metric("comebacks").sum() / games.metric("half_time_leads").sum(),
        "win_rate": shares[games.seating == 0].mean(),
        "lies/plays": games.metric("lies").sum() / games.metric("plays").sum(),
    }
    assert {name: figure["value"] for name, figure in found.items()} == pytest.approx(expected)
    assert all(figure["low"] < figure["value"] < figure["high"] for figure in found.values())
    assert expected["margin"] == pytest.approx((best[:, -1] - best[:, -2]).mean(), rel=0.1)


def test_the_skill_gap_is_the_stronger_players_win_rate_among_the_weaker():
    gap = measured("spicy", "skill_gap", "honest", stronger="threshold", weaker="random", games=400)["skill_gap"]
    run = montecard.run("spicy", ["threshold", "random"], players=4, games=400, seed=1, jobs=1)
    assert gap["value"] == run.to_dict()["players"][0]["win_rate"]


@pytest.mark.parametrize("games", [5, 2000])
def test_equal_seats_are_seldom_given_an_advantage(games):
    found = [measured(DICE, "seat_advantage", players=6, games=games, seed=seed) for seed in range(100)]
    assert sum(each["seat_advantage"]["value"] > 0 for each in found) <= 8


def test_intervals_of_seat_advantage_and_spread_hold_the_truth():
    truths = {"seat_advantage": 0.1, "length_spread": math.sqrt(8.25)}
    found = [measured(DICE, list(truths), rules={"tilt": 10}, games=3000, seed=seed) for seed in range(100)]
    for name, truth in truths.items():
        assert sum(each[name]["low"] <= truth <= each[name]["high"] for each in found) >= 90
        assert max(each[name]["high"] - each[name]["low"] for each in found) < truth


def test_a_ratio_with_nothing_beneath_it_is_undefined():
    assert measured(DICE, "steps/cost", games=100)["steps/cost"] == {"value": None, "low": None, "high": None}


def test_the_lead_is_followed_only_when_asked_for():
    assert "lead_changes" not in montecard.sweep(DICE, measures="length", games=10, jobs=1).rows[0]["metrics"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("lenght", ["unknown_name", '"length"']),
        ("steps/x", ["unknown_name", '"x"']),
        ("card_spread", ["game_lacks_part", "Cards"]),
        ("endings", ["game_lacks_part"]),
    ],
)
def test_a_measure_that_cannot_be_had_is_refused(names, cause):
    with refused(*cause):
        measured(DICE, names)


def test_a_ratio_is_only_as_sure_as_its_denominator_is_common():
    table = {"players": 2, "games": 2000, "rules": {"end_depth": 17}}
    games = set_up("spicy", "casual", 2, table["rules"], 1).play(0, 2000)
    seen = games.metric("end_two_trophies").sum()
    assert 2 <= seen <= 30
    found = measured("spicy", "end_all_trophies/end_two_trophies", "casual", **table)[
        "end_all_trophies/end_two_trophies"
    ]
    assert found["value"] == found["low"] == 0 and found["high"] >= 3 / seen


@pytest.mark.parametrize(
    "name",
    [
        "comebacks",
        "comebacks/half_time_leads",
        "length",
        "ties",
        "plays+passes",
        "2 * seat_score(1) - score",
        "mean(challenge.won where min(pile, 6) >= 5)",
    ],
)
def test_a_name_means_the_same_in_a_sweep_and_in_a_claim(name):
    table = {"players": 4, "seed": 1, "jobs": 1}
    claimed = montecard.claim("spicy", "threshold", metric=name, above=0, max_games=200, **table).to_dict()["fields"][0]
    swept = measured("spicy", name, "threshold", players=4, games=claimed["games"])
    assert claimed["estimate"] == pytest.approx(swept[name]["value"])


@pytest.mark.parametrize("name", ["jackpot", "sum(payout.size)", "jackpot + stake - 1000"])
def test_the_interval_of_a_rare_large_value_leaves_room_above(name):
    found = [measured(LOTTERY, name, games=8000, rules={"doubling": True}, seed=seed)[name] for seed in range(40)]
    assert all(each["high"] >= 2 / 3 for each in found if each["value"] > 1e-9)
