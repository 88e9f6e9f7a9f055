import gc
import json
import shlex

import numpy as np
import pytest

import montecard
from benchmarks.lottery import LOTTERY
from montecard.analyses.commands import SweepRequest
from montecard.analyses.comparison.batch_means import BATCHES
from montecard.analyses.stats.intervals import Estimate
from montecard.analyses.tuning.sweep import any_differ
from montecard.cli import invoke
from montecard.reports.pages import page_of
from montecard.sim.compiler.notices import on_compile
from montecard.sim.parallel.runner import Played, Runner
from tests.analyses.toy_games import DICE
from tests.findings import codes, findings
from tests.refusals import refused

PILES = ["threshold(pile={k})", "threshold"]


def sweep(game, strategies="random", games=400, seed=1, jobs=1, **options):
    return montecard.sweep(game, strategies, games=games, seed=seed, jobs=jobs, **options)


def timeless(data):
    if isinstance(data, dict):
        return {key: timeless(value) for key, value in data.items() if key != "seconds"}
    return [timeless(each) for each in data] if isinstance(data, list) else data


def test_each_row_is_the_run_of_that_point():
    for row in sweep("spicy", PILES, players=4, vary={"k": "4:5", "end_depth": [20, 40]}).rows:
        specs, rules = [PILES[0].format(**row["values"]), PILES[1]], {"end_depth": row["values"]["end_depth"]}
        run = montecard.run("spicy", specs, players=4, rules=rules, games=400, seed=1, jobs=1).to_dict()
        del run["metrics"]["minutes"]  # which a sweep measures only if it is asked to
        assert all(row[key] == run[key] for key in ("games", "rules", "players", "seats", "metrics"))


def test_a_parameter_by_name_changes_the_first_player_alone():
    by_name = sweep("spicy", "me=threshold(pile=9)", vary="pile=3").rows[0]["players"]
    assert [(row["strategy"], row["count"]) for row in by_name] == [("threshold(pile=3)", 1), ("threshold(pile=9)", 3)]


def test_placeholders_stand_for_rule_values_and_for_strategies():
    assert sweep(DICE, rules={"base": "1{b}"}, vary="b=2,3").rows[1]["rules"]["base"] == 13
    rows = sweep("spicy", ["threshold", "{field}"], vary="field=random,threshold(pile=2)").rows
    assert [row["players"][1]["strategy"] for row in rows] == ["random", "threshold(pile=2)"]


def test_changes_are_paired_so_a_fixed_shift_has_almost_no_error():
    first, second = sweep(DICE, vary="base=0,1", measures="length", games=4000).rows
    change, alone = second["changes"]["length"], first["measures"]["length"]
    assert change["value"] == pytest.approx(1)
    assert change["high"] - change["low"] < (alone["high"] - alone["low"]) / 20


def test_paired_intervals_hold_together_and_are_not_needlessly_wide():
    held = 0
    for seed in range(100):
        rows = sweep(DICE, vary="tilt=20,40,60", measures="seat_advantage", games=1000, seed=seed).rows
        changes = [(row["changes"]["seat_advantage"], row["values"]["tilt"] / 100 - 0.2) for row in rows[1:]]
        held += all(0 < change["low"] <= truth <= change["high"] for change, truth in changes)
    assert held >= 92


def test_switches_get_their_main_effects_and_interactions():
    result = sweep(DICE, vary="early,late,idle", measures="length")
    effects = {(row["switch"], row["with"]): row["value"] for row in result.to_dict()["effects"]}
    nothing = {("idle", ""): 0, ("early", "idle"): 0, ("late", "idle"): 0}
    assert effects == pytest.approx({("early", ""): 4, ("late", ""): 5, ("early", "late"): 4, **nothing})
    largest = findings(result)["largest_change"]
    assert (largest["name"], largest["measure"], float(largest["size"])) == ("Late", "the length of the game", 5)


def test_noise_in_seat_advantage_is_not_called_an_effect():
    options = {"vary": {"tilt": [0, 1], "players": 6}, "measures": "seat_advantage", "games": 200}
    assert sum("no_effect" not in findings(sweep(DICE, seed=seed, **options)) for seed in range(40)) <= 2


def test_the_title_names_the_best_rule_and_the_chart_has_the_fair_share_and_doing_nothing():
    table = ["honest but challenge when pile >= {k}", "casual"]
    data = sweep("spicy", table, players=4, vary="k=1,6,30", games=4000).to_dict()
    chart = page_of(data).charts[0]
    points, nothing = chart.panels[0].series[0].points, data["do_nothing"][0]["measures"]["win_rate"]["value"]
    assert chart.title.startswith('The best rule is "Challenge once the pile holds six cards".')
    assert [(point.marked, point.share, point.idle) for point in points] == [
        (k == 6, 0.25, nothing) for k in (1, 6, 30)
    ]


@pytest.mark.parametrize(
    ("table", "vary", "code"),
    [
        (["honest but challenge when pile >= {k}", "casual"], "k=1,2,6", "best_at_edge"),
        (PILES, "k=3:6", "no_gain"),
    ],
)
def test_a_best_value_is_not_circled_at_the_edge_or_if_doing_nothing_is_as_good(table, vary, code):
    chart = page_of(sweep("spicy", table, players=4, vary=vary, games=2000).to_dict()).charts[0]
    assert chart.title.code == code
    assert not any(point.marked for point in chart.panels[0].series[0].points)


def test_a_straight_line_is_told_as_what_each_step_adds():
    page = page_of(sweep("spicy", "casual", vary="end_depth=19:69:10", games=500).to_dict())
    assert page.opening[0] == "Each card above the end card adds about one play."


def test_switches_are_told_as_how_many_lengthen_the_game_and_how_many_shorten_it():
    data = sweep("spicy", "casual", vary="we_love_chili,start_it_up,copy_cat", measures="plays", games=10).to_dict()
    sizes = {"we_love_chili": 1.0, "start_it_up": 0.5, "copy_cat": -3.0}
    for row in data["effects"]:
        row |= {"value": sizes[row["switch"]], "low": sizes[row["switch"]] - 0.2, "high": sizes[row["switch"]] + 0.2}
    page = page_of(data)
    assert page.finding == (
        "Two cards lengthen the game and one shortens it, Copy Cat most. Copy Cat shortens the game by three plays."
    )
    assert [point.at for point in page.charts[0].points] == ["We Love Chili", "Start It Up", "Copy Cat"]


def test_the_fixed_length_of_a_game_is_not_its_headline():
    assert "length" not in findings(sweep("cheese", "casual", games=300))["one_point"]["what"]


@pytest.mark.parametrize("vary", ["end_depth=10,30", "copy_cat", "players=2,3"])
def test_a_measure_that_did_not_vary_is_never_the_headline(vary):
    page = page_of(sweep("spicy", "honest", vary=vary, measures="win_rate,plays", games=300).to_dict())
    assert page.charts[0].name.startswith("plays")


@pytest.mark.parametrize(
    ("vary", "kind"),
    [
        (["base=0:2"], "Curves"),
        (["players"], "Curves"),
        (["base=0:2", "players=2,3"], "Curves"),
        (["base=0:2", "tilt=0,50"], "HeatMap"),
        (["base=0:2", "tilt=0,50", "early"], "HeatMap"),
        (["early", "late", "players=2,3"], "Curves"),
        (["early", "late"], "Forest"),
    ],
)
@pytest.mark.parametrize("games", [1, 100])
def test_the_chart_suits_what_is_varied(vary, kind, games):
    result = sweep(DICE, vary=vary, games=games, measures="length,win_rate,steps/cost")
    assert type(page_of(result.to_dict()).charts[0]).__name__ == kind
    assert json.dumps(result.to_dict(), allow_nan=False)
    assert len(result.points) == len(result.rows)


def test_figures_do_not_depend_on_jobs_and_the_command_repeats_them(capsys):
    options = {"players": range(3, 5), "vary": {"k": range(3, 5), "copy_cat": None}, "games": 3000}
    data = sweep("spicy", PILES, jobs=2, **options).to_dict()
    assert invoke([*shlex.split(data["command"])[1:], "--jobs", "1", "--json"]) == 0
    assert timeless(json.loads(capsys.readouterr().out)) == timeless(data)


def test_nothing_compiles_after_the_first_point():
    specs, compiles = ["threshold but challenge when pile >= {k}", "threshold"], []
    sweep("spicy", specs, vary="k=1")
    with on_compile(lambda: compiles.append(1)):
        sweep("spicy", specs, vary=["k=-1:2:0.5", "copy_cat", "players=2,6"], games=12)
    assert not compiles


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vary": "end_depth=60:70", "players": "2:6"}, ["rules_do_not_fit", "players=6, end_depth=65"]),
        ({"vary": "end_dept=1:3"}, ["unknown_name", '"end_depth"']),
        ({"vary": "end_depth"}, ["missing_option", "end_depth"]),
        ({"vary": "end_depth=1.5,2"}, ["bad_value", "end_depth"]),
        ({"vary": "players=1:3"}, ["bad_players", "6"]),
        ({"vary": "pile=-1:3"}, ["bad_value", "pile=-1"]),
        ({"vary": "copy_cat", "rules": {"copy_cat": True}}, ["conflicting_options", "copy_cat"]),
        ({"rules": {"end_depth": "{d}"}}, ["missing_option", "{d}"]),
        ({"vary": ["pile=0:999", "trophy_points=0:999"]}, ["over_limit", "1,000,000"]),
    ],
)
def test_bad_input_is_refused_before_any_game(options, cause):
    with refused(*cause):
        SweepRequest("spicy", "threshold", seed=1, **options).ask()


@pytest.mark.parametrize("spec", ["threshold(pile=k)", "me=search(base=threshold(pile = k)) but pass"])
def test_a_placeholder_without_its_braces_is_pointed_out(spec):
    with refused("bad_placeholder", "{k}"):
        SweepRequest("spicy", spec, vary="k=1:3", seed=1).ask()


def test_points_are_skipped_only_on_request_and_are_then_named():
    result = sweep("spicy", "threshold", players="5:6", vary="end_depth=64:65", skip_invalid=True, games=10)
    assert len(result.rows) == 3
    skipped = findings(result)["points_skipped"]
    assert (skipped["n"], skipped["named"]) == (1, "players=6, end_depth=65")


class Impatient(Runner):
    def play(self, requests):
        played = super().play(requests[:3])
        self.interrupted = True
        return played + [Played() for _ in requests[3:]]


def test_an_interrupted_sweep_keeps_the_points_played_and_claims_no_main_effects():
    data = SweepRequest(DICE, "random", vary="early,late", games=100, seed=1).ask().answer(Impatient(1))
    assert (data["partial"], len(data["rows"]), data["games"], data["effects"]) == (True, 3, 300, [])
    assert page_of(data).warnings[0].code == "partial"


def test_the_ends_of_many_equal_points_are_seldom_said_to_differ():
    rng, count = np.random.default_rng(1), 60

    def said_to_differ(shift):
        lanes = rng.normal(size=(count, BATCHES)) + shift * (np.arange(count) == 0)[:, None]
        statistics = [
            Estimate(row.mean(), (row - row.mean()) / (BATCHES * (BATCHES - 1)) ** 0.5, 10**6) for row in lanes
        ]
        return any_differ(statistics, range(count), 1)

    assert sum(said_to_differ(0) for _ in range(100)) <= 5
    assert said_to_differ(1)


def test_the_finding_says_how_much_a_measure_moves_and_which_do_not():
    page = page_of(sweep(DICE, players="2:3", vary="base=0,10", measures="ties,cost").to_dict())
    said = page.finding.codes["runs_from"]
    assert page.finding.code == "rises" and (said["least"], said["most"]) == ("0", "20")
    assert page.notes[0].codes["never_seen"]["measures"] == "the share of tied games"
    assert page.notes[1].code == "not_adapted"


def test_a_rule_that_changed_no_game_is_pointed_out():
    (warning,) = page_of(sweep(DICE, vary="early,idle").to_dict()).warnings
    assert warning.codes["idle_setting"]["what"] == "does nothing"


def test_a_seat_advantage_that_is_only_sometimes_clear_is_drawn_at_its_least_and_never_as_negative():
    page = page_of(sweep(DICE, vary="tilt=0,40", measures="length,ties,seat_advantage").to_dict())
    panel = page.charts[0].panels[-1]
    assert panel.axis.label == "Seat advantage, at least"
    assert [point.value for point in panel.series[0].points] == [point.low for point in panel.series[0].points]
    assert page.grids[0].rows[0][-1].endswith("% at most")


def test_garbage_is_collected_again_after_a_sweep_even_a_refused_one():
    sweep(DICE, vary="base=0,1")
    with pytest.raises(montecard.InputError):
        sweep(DICE, vary="base=1:0")
    assert gc.isenabled()


def test_values_may_come_from_a_generator_or_from_linspace():
    assert sweep(DICE, vary={"base": (2 * n for n in range(3))}).points.base.tolist() == [0, 2, 4]
    result = sweep("spicy", "casual", vary={"suspicion": np.linspace(0, 0.3, 4)}, games=4)
    assert result.points.suspicion.tolist() == [0, 0.1, 0.2, 0.3]


def test_a_title_does_not_credit_each_of_several_settings_with_an_effect():
    page = page_of(sweep(DICE, players="2:3", vary=["base=0,10", "tilt=0,1"], measures="cost").to_dict())
    assert page.finding.code == "rises" and "tilt" not in page.opening[0]
    assert "2 and 3 players (random player), otherwise default rules" in page.conditions[0]


def test_no_chart_denies_an_effect_that_another_shows():
    data = sweep("cheese", "casual", vary="cat_reach", measures="cat_points", games=2000).to_dict()
    data["extremes"][0]["differ"] = False
    assert {chart.title.code for chart in page_of(data).charts} == {"largest_change"}


def test_a_win_rate_among_players_who_are_all_alike_gets_a_warning():
    def warnings(strategies):
        return page_of(sweep("spicy", strategies, vary="k=4,5", measures="win_rate", games=8).to_dict()).warnings

    assert codes(warnings(PILES[0])) == ["all_alike"]
    assert warnings(PILES) == []


def test_a_sweep_that_was_cut_short_says_how_many_points_it_covers():
    data = sweep(DICE, vary="base=0:4", measures="cost").to_dict()
    assert page_of(data).warnings == []
    data["varied"][0]["values"] += [5, 6]
    assert findings({**data, "partial": True})["points_unplayed"] == {"played": 5, "n": 7}


def test_a_seat_advantage_names_the_favoured_seat():
    page = page_of(sweep(DICE, vary="tilt=0,30", measures="seat_advantage").to_dict())
    assert "for the first seat over" in page.finding and "for the first seat" in page.grids[0].rows[1][1]
    assert "seat" not in page.grids[0].rows[0][1]


def test_the_change_in_a_rate_stays_within_a_hundred_points():
    changes = montecard.sweep(
        DICE, "random", vary="tilt=0,100", measures="seat_advantage,ties", games=3, seed=1, jobs=1
    ).changes
    assert changes.low.min() >= -1 and changes.high.max() <= 1


def test_a_sweep_of_a_parameter_says_that_one_seat_was_varied():
    result = montecard.sweep("spicy", "threshold", vary="pile=2,4", measures="plays", games=100, seed=1, jobs=1)
    assert findings(result)["one_seat_varied"]["names"] == "pile"


def test_an_effect_no_larger_than_the_noise_of_training_gets_a_warning():
    data = sweep(DICE, vary="base=0,10", measures="cost").to_dict()
    assert page_of({**data, "training_noise": {"cost": 1.0}}).warnings == []
    (warning,) = page_of({**data, "training_noise": {"cost": 15.0}}).warnings
    assert warning.codes == {"training_noise": {"measure": "twice base", "noise": "15", "effect": "20"}}


@pytest.mark.slow
def test_twin_players_measure_the_noise_of_training():
    options = {"vary": "prize=1,9", "rules": {"odds": 3}, "games": 2000, "seed": 1, "jobs": 1}
    swept = montecard.sweep(LOTTERY, "learned(games=3000)", measures="score", **options)
    assert swept.adapts and swept.training_noise["score"] is not None and "not_adapted" not in findings(swept)
    (answer,) = montecard.tune(LOTTERY, "learned(games=3000)", maximize="score", **options).answers
    assert answer["lead"] > answer["training_noise"]


@pytest.mark.parametrize(
    ("first", "vary", "nothing"),
    [
        ("honest but challenge when pile >= {k}", "k=2,4", "honest"),
        ("threshold(pile={k}) but never pass", "k=2,4", "threshold but never pass"),
        ("threshold(pile=3)", "pile=2,4", "threshold(pile=3)"),
    ],
)
def test_doing_nothing_is_the_first_player_without_what_varies(first, vary, nothing):
    table = {"players": 3, "games": 600, "seed": 1}
    result = montecard.sweep("spicy", [first, "random"], vary=vary, **table).to_dict()
    (row,), run = result["do_nothing"], montecard.run("spicy", [nothing, "random"], **table).to_dict()
    assert row["strategy"] == nothing
    assert row["measures"]["win_rate"]["value"] == pytest.approx(run["players"][0]["win_rate"])
    best = max(each["measures"]["win_rate"]["value"] for each in result["rows"])
    assert row["gains"]["win_rate"]["value"] == pytest.approx(best - run["players"][0]["win_rate"])


@pytest.mark.parametrize(
    ("strategies", "vary"),
    [
        (["{style}", "random"], "style=honest,threshold"),
        (["honest", "threshold(pile={k})"], "k=2,4"),
        ("honest", "copy_cat"),
    ],
)
def test_there_is_no_doing_nothing_where_more_than_the_first_players_choice_varies(strategies, vary):
    assert montecard.sweep("spicy", strategies, players=3, vary=vary, games=60, seed=1).do_nothing == []
