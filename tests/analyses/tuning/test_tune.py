import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import montecard
from benchmarks.lottery import LOTTERY
from montecard.analyses.commands import TuneRequest
from montecard.cli import invoke
from montecard.reports.pages import page_of
from montecard.sim.parallel.runner import Runner
from tests.analyses.toy_games import DICE
from tests.analyses.tuning.test_sweep import timeless
from tests.findings import codes, findings
from tests.refusals import refused


def tune(game, strategies="random", games=8000, seed=1, **options):
    return montecard.tune(game, strategies, games=games, seed=seed, jobs=1, **options)


def test_a_target_is_found_with_a_quarter_of_a_sweeps_games_and_checked_on_fresh_seeds():
    result = tune(DICE, vary="base=0:60", target="steps=30.4")
    assert result.best == {"base": 26}
    assert result.games <= 61 * 8000 / 4
    assert result.check["seed"] != result.seed
    assert result.check["metrics"]["steps"] == pytest.approx(30.5, abs=0.1)


def test_the_pick_is_within_its_stated_precision_where_noise_hides_the_best():
    answers = [tune(DICE, vary="tilt=10:60:2", target="seat_advantage=30%", seed=seed).answers[0] for seed in range(20)]
    assert sum(abs(each["best"]["tilt"] - 30) / 100 <= each["precision"] for each in answers) >= 19
    assert max(each["precision"] for each in answers) < 0.15


def test_values_as_good_as_the_pick_are_its_runners_up():
    (answer,) = tune(DICE, vary=["base=0:3", "idle"], maximize="steps").answers
    assert [row["values"] for row in answer["runners_up"]] == [{"base": 3, "idle": True}]


@pytest.mark.parametrize(("target", "outcome"), [(7.5, "reached"), (8, "nearest"), (99, "out of reach")])
def test_the_outcome_says_whether_the_target_can_be_reached(target, outcome):
    result = tune(DICE, vary="base=0:9", target={"steps": target})
    assert result.answers[0]["outcome"] == outcome
    assert ("out_of_reach" in findings(result)) == (outcome == "out of reach")


def test_a_requirement_bounds_the_pick_and_an_impossible_one_is_reported():
    assert tune(DICE, vary="base=0:20", maximize="steps", require="cost<=25").best == {"base": 12}
    assert tune(DICE, vary="base=0:20", minimize="steps", require=["cost=9:25"]).best == {"base": 5}
    result = tune(DICE, vary="base=0:20", maximize="steps", require="cost>=99")
    assert "requirements_not_met" in findings(result)


def test_each_player_count_gets_its_answer_from_the_values_valid_for_it():
    result = tune("spicy", "threshold", players="5:6", vary="end_depth=11,15,65", target="plays=29.5", games=1000)
    assert [each["best"] for each in result.answers] == [
        {"players": 5, "end_depth": 15},
        {"players": 6, "end_depth": 11},
    ]
    assert [each["values"] for each in result.skipped] == [{"players": 6, "end_depth": 65}]


def test_several_fields_are_averaged_and_the_command_repeats_the_result(capsys):
    data = tune("spicy", "threshold", against=["threshold", "random"], vary="pile=3:6", maximize="win_rate", games=800)
    (answer,) = data.answers
    rates = [run["players"][0]["win_rate"] for run in answer["checks"]]
    assert answer["measures"]["win_rate"]["value"] == pytest.approx(sum(rates) / 2)
    assert invoke([*shlex.split(data.command)[1:], "--json"]) == 0
    assert timeless(json.loads(capsys.readouterr().out)) == timeless(data.to_dict())


def test_a_large_space_goes_to_the_optimiser_which_is_seeded_and_leaves_no_trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = {"vary": ["base=0:100", "tilt=0:100"], "maximize": "seat_advantage", "require": "cost=60:80"}
    before = np.random.get_state()[1].copy()
    first, second = (tune(DICE, games=1000, **options).to_dict() for _ in range(2))
    assert first["method"] == "cma"
    assert first["best"]["tilt"] >= 95 and 30 <= first["best"]["base"] <= 40
    assert timeless(first) == timeless(second)
    assert (np.random.get_state()[1] == before).all()
    assert not list(tmp_path.iterdir()) and capsys.readouterr() == ("", "")


def test_one_long_range_goes_to_the_optimiser_too():
    assert abs(tune(DICE, vary="base=0:1000", target="steps=704.5", games=1000).best["base"] - 700) <= 1


class Tiring(Runner):
    def __init__(self, calls):
        super().__init__(1)
        self.calls = calls

    def play(self, requests):
        played, self.calls = super().play(requests), self.calls - 1
        self.interrupted = self.calls <= 0
        return played


@pytest.mark.parametrize("vary", ["base=0:9", "base=0:999"])
def test_an_interrupted_tuning_says_that_its_pick_is_unchecked(vary):
    data = TuneRequest(DICE, "random", vary=vary, players="2:3", target="steps=8", seed=1).ask().answer(Tiring(1))
    assert (data["partial"], data["check"], len(data["answers"])) == (True, None, 1)
    assert "unmeasured" in codes(page_of(data).warnings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, ["missing_option", "--target"]),
        ({"target": "plays=30", "minimize": "ties"}, ["missing_option", "--target"]),
        ({"target": "plays"}, ["bad_aim", "MEASURE=VALUE"]),
        ({"target": "win_rate=50"}, ["bad_aim", "win_rate", "50"]),
        ({"maximize": "win_rate"}, ["conflicting_options", "--against"]),
        ({"minimize": "balance"}, ["bad_metric", "balance"]),
        ({"minimize": "ties", "require": "plays"}, ["bad_aim", "MEASURE<=VALUE"]),
        ({"minimize": "ties", "vary": "end_depth=70:80"}, ["rules_do_not_fit", "end_depth=77"]),
        ({"minimize": "ties", "vary": ["end_depth=1:80", "trophies=1:9"]}, ["rules_do_not_fit", "end_depth=80"]),
        ({"minimize": "ties", "vary": None}, ["missing_option", "--vary"]),
    ],
)
def test_bad_input_is_refused_before_any_game(options, cause):
    with refused(*cause):
        TuneRequest("spicy", "threshold", seed=1, **{"vary": "end_depth=10:20", **options}).ask()


@pytest.mark.parametrize("values", [8, 9, 11, 12])
def test_a_quarter_of_a_sweep_is_enough_from_eight_values_even_if_none_can_be_ruled_out(values):
    assert tune(DICE, vary=f"tilt=1:{values}", maximize="steps", precision=0).games <= values * 8000 / 4


def test_the_finding_says_how_sure_the_pick_is():
    def finding(**options):
        return page_of(tune(DICE, **options).to_dict()).finding.codes

    assert "others_ruled_out" in finding(vary="base=0:3", maximize="steps")
    rivals = finding(vary="idle", maximize="steps")["others_as_good"]
    assert rivals["n"] == 1 and rivals["room"].startswith("0.0")
    pick = finding(vary="base=0:9", target="steps=7.625")["pick"]
    assert pick["aim"].endswith("nearest to 7.625") and pick["pick"] == "3"
    assert "no_value" in finding(vary="tilt=0:3", minimize="steps/cost")


def test_a_target_that_the_optimiser_passed_on_its_way_is_not_out_of_reach():
    tunings = [tune(DICE, vary="base=0:1000", target="cost=601", games=200, seed=seed) for seed in range(3)]
    assert {each.answers[0]["outcome"] for each in tunings} == {"nearest"}


def test_a_named_measure_gets_the_rest_of_the_budget_for_its_curve_and_the_pick_stays():
    quick, full = (tune(DICE, vary="base=0:40", target="steps=30.4", measures=each) for each in (None, "ties"))
    assert quick.best == full.best and quick.games < full.games <= 41 * 8000 / 4
    assert min(row["games"] for row in full.answers[0]["tried"]) > 8000 / 5


def test_no_value_is_recommended_where_none_was_ruled_out():
    page = page_of(tune(DICE, vary="tilt=0:3", maximize="steps").to_dict())
    assert page.finding.code == "cannot_tell" and page.finding.startswith(page.charts[0].title)


@pytest.mark.parametrize(("values", "ends"), [((10, 70), [{"name": "base", "low": "10", "high": "70"}]), ("10:70", [])])
def test_a_target_between_two_distant_values_gets_the_range_to_try(values, ends):
    warnings = page_of(tune(DICE, vary={"base": values}, target="steps=30", games=2000).to_dict()).warnings
    assert [each.codes["untried_gap"] for each in warnings] == ends


def test_an_interrupted_search_recommends_nothing():
    data = tune(DICE, vary="base=0:3", maximize="steps").to_dict()
    data["answers"][0] |= {"outcome": "unchecked", "measures": {}, "check": None, "checks": []}
    page = page_of(data)
    assert page.finding.code == "interrupted" and page.finding.startswith(page.charts[0].title)


TILTED = {"vary": "base=0,30", "target": "steps=4.5", "require": "seat_advantage<=0.05", "rules": {"tilt": 3}}


def test_a_requirement_that_is_undecided_gets_more_games_and_puts_nobody_out():
    answers = [tune(DICE, **TILTED, games=300, seed=seed).answers[0] for seed in range(10)]
    assert {each["best"]["base"] for each in answers} == {0}
    assert sum(each["requirements"][0]["met"] is True for each in answers) >= 8
    assert "out of reach" not in {each["outcome"] for each in answers}


def test_a_budget_that_is_given_also_bounds_the_games_for_a_requirement():
    result = tune(DICE, **TILTED, games=300, budget=900)
    assert result.games <= 900 + 300 and "requirement_unclear" in findings(result)


def test_a_rare_metric_does_not_meet_a_requirement_by_never_turning_up():
    options = {"vary": "prize=100,6400", "maximize": "stake", "require": "jackpot<=0.4", "games": 500}
    assert {tune(LOTTERY, **options, seed=seed).best["prize"] for seed in range(5)} == {100}


@pytest.mark.parametrize(("target", "choice", "reaches"), [(7.5, "base: 3", True), (2, "base: 0", False)])
def test_a_value_that_only_a_requirement_rules_out_is_named(target, choice, reaches):
    page = page_of(tune(DICE, vary="base=0:9", target={"steps": target}, require="cost>=13").to_dict())
    said = page.finding.codes["blocked_by_requirement"]
    assert (said["choice"], said["reaches"], said["broken"]) == (choice, reaches, "the twice base is at least 13")
    assert not page.warnings


@pytest.mark.parametrize("measure", ["challenges", "challenges/plays"])
def test_a_pick_comes_with_the_command_that_shows_it_and_says_that_one_seat_was_varied(measure, capsys):
    result = tune("spicy", "threshold", vary="pile=2:4", maximize=measure, games=400)
    (answer,), said = result.answers, findings(result)
    assert "pick_for_one_seat" in said and said["command"]["command"] == answer["commands"][0]
    assert invoke([*shlex.split(answer["commands"][0])[1:], "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    value = shown["rows"][0]["measures"][measure]["value"] if "rows" in shown else shown["metrics"][measure]
    assert value == answer["measures"][measure]["value"]


@pytest.mark.parametrize(
    ("options", "edges"),
    [
        ({"vary": "base=3:7", "maximize": "steps"}, ["base"]),
        ({"vary": "base=0:7", "minimize": "steps"}, []),
        ({"vary": "tilt=3:7", "maximize": "cost"}, []),
        ({"vary": "tilt=3:7", "target": "steps=50"}, []),
    ],
)
def test_a_wider_range_is_advised_only_where_it_could_help(options, edges):
    assert tune(DICE, **options, games=500).answers[0]["at_edge"] == edges


def test_a_measure_that_was_never_seen_is_said_to_be():
    assert findings(tune(DICE, vary="tilt=3:7", maximize="cost", games=500))["never_seen"] == {"measure": "twice base"}


def test_aims_and_requirements_take_the_arithmetic_of_a_claim():
    assert tune(DICE, vary="base=0:9", target="steps + cost = 19.5", require="cost / 2 - 1 <= 6").best == {"base": 5}
    options = {"target": "sum(payout.size where size >= 1)=3", "require": "count(payout where size >= 50)<=0.01"}
    assert tune(LOTTERY, vary="prize=10:60:10", rules={"odds": 10}, **options).best == {"prize": 30}


def test_counts_that_have_a_pick_lead_the_headline_though_another_is_out_of_reach():
    data = tune(DICE, vary="base=0:9", target="steps=7.5", players="2:3").to_dict()
    data["answers"][0]["outcome"] = "out of reach"
    page = page_of(data)
    assert list(page.finding.codes)[:2] == ["pick", "out_of_reach"]
    assert "3 players" in page.finding.codes["pick"]["aim"] and page.finding.codes["out_of_reach"]["players"] == "2"


def test_several_targets_are_met_together():
    # A game has 4.5 + base steps, 2 more with early, and costs twice base. Either target alone has other answers.
    asked = {"vary": ["base=0:12", "early"], "target": {"steps": 11.5, "cost": 10}, "games": 4000, "seed": 1}
    result = montecard.tune(DICE, "random", **asked)
    assert result.best == {"base": 5, "early": True}
    assert result.answers[0]["outcome"] == "reached" and result.answers[0]["targets"] == {"steps": 11.5, "cost": 10}
    assert result.command.count("--target") == 2 and "targets_weighed" in result._page.codes
    assert (
        montecard.tune(DICE, "random", **asked | {"target": ["steps=30", "cost=10"]}).answers[0]["outcome"] == "nearest"
    )


@pytest.mark.slow
def test_the_difficulty_of_a_cooperative_game_is_quoted_for_three_teams():
    climb, player = Path(__file__).parents[3] / "examples" / "climb.py", "random but lay prefer -gap"
    result = montecard.tune(climb, player, vary="size=20:60", target="win_rate=50%", games=4000, seed=1)
    beginner, ordinary, strong = (each["value"] for each in result.answers[0]["teams"].values())
    assert beginner < ordinary < strong == pytest.approx(0.5, abs=0.04)
    assert "teams" in result._page.codes and "fair_share" not in result._page.codes


@pytest.mark.slow
def test_an_aim_can_average_how_the_game_ended_for_an_event():
    table = {"players": 3, "games": 3000, "seed": 1}
    counted = montecard.events("spicy", "casual", event="challenge", mean=["win", "final_score"], **table)
    aims = ["mean(challenge.win)", "mean(challenge.final_score)"]
    swept = montecard.sweep("spicy", "casual", measures=aims, **table).to_dict()["rows"][0]["measures"]
    means = counted.to_dict()["rows"][0]["means"]
    assert [each["value"] for each in swept.values()] == pytest.approx([each["value"] for each in means.values()])
