"""`balance`, in a tiny game with faults planted in it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import montecard
from benchmarks.balance import BAZAAR, FAULTS
from montecard.analyses.balance.flags import Check, flag_for, in_order
from montecard.analyses.results.balance import BalanceResult
from montecard.analyses.training import config, on_demand
from montecard.analyses.tuning.surface import fit_surface
from montecard.reports.forms.exports import html_fragment
from tests.analyses.results.conforming import misfits

SCRIPTED = {"strategies": "crowd(base=greedy)", "stronger": "greedy", "jobs": 1}
SUBJECTS = {"strong_card": "coral", "weak_card": "amber", "favoured_seat": "0", "simple_plan": "random but never take"}


def balance(rules=None, **options):
    return montecard.balance(BAZAAR, **{**SCRIPTED, "players": 3, "games": 6000, "seed": 1, **options}, rules=rules)


def flagged(result):
    return [(flag["code"], flag["subject"]) for flag in result.to_dict()["flags"]]


@pytest.mark.parametrize(
    ("code", "figure", "level"),
    [
        ("ties", (0.2, 0.16, 0.24), "over"),
        ("ties", (0.2, 0.14, 0.26), "near"),
        ("ties", (0.13, 0.125, 0.135), "near"),
        ("ties", (0.05, 0.0, 0.16), "near"),
        ("ties", (0.2, None, None), "near"),
        ("ties", (0.1, 0.09, 0.11), ""),
        ("ties", (None, None, None), ""),
        ("unused_move", (0.1, 0.09, 0.11), "over"),
        ("unused_move", (0.17, 0.16, 0.18), "near"),
        ("unused_move", (0.3, 0.2, 0.4), ""),
    ],
)
def test_a_flag_needs_the_whole_interval_and_what_falls_short_is_near(code, figure, level):
    check = Check(code, "", dict(zip(("value", "low", "high"), figure, strict=True)), 0.15)
    assert (check.is_over, check.is_near) == (level == "over", level == "near")


def test_the_last_seat_is_one_fault_at_every_count():
    def favoured(seat, players):
        return flag_for(Check("favoured_seat", str(seat), {"value": 0.2, "low": 0.1, "high": 0.3}, 0.05), players)

    merged = in_order([favoured(2, 3), favoured(3, 4), favoured(2, 5)])
    assert [flag["players"] for flag in merged] == [[3, 4], [5]]


def test_a_sound_game_gets_no_flag_at_any_count():
    result = balance(players=None, games=12_000)
    data = result.to_dict()
    assert misfits(json.loads(json.dumps(data, allow_nan=False)), BalanceResult) == []
    assert data["flags"] == [] and "no_flags" in result._page.codes
    assert [each["player_count"] for each in data["by_players"]] == [2, 3, 4]
    assert data["cards"] == data["by_players"][1]["cards"]
    assert len(data["skill"]["yardsticks"]) == 4
    assert set(result.tables["cards"]["name"]) == {"amber", "basalt", "coral", "diamond"}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_flagged_first(fault):
    result = balance(FAULTS[fault])
    assert flagged(result)[0] == (fault, SUBJECTS.get(fault, ""))
    assert result._page.steps[0].code == fault


def test_a_flagged_card_has_the_figure_of_its_chart_at_whichever_count_it_is_worst():
    result = balance(FAULTS["strong_card"], players="2,3", games=2000)
    flag, page = result.to_dict()["flags"][0], result._page
    charts = {chart.subtitle: chart.points[0] for chart in page.sections[0].charts}
    dot = charts[f"{flag['at']} players"]
    assert (dot.at, dot.marked) == ("coral", True) and f"by {100 * dot.value:+.1f} percentage" in page.steps[0]


def test_blind_choices_do_not_matter_and_the_deal_then_decides():
    data = balance({"die": 10_000}).to_dict()
    assert abs(data["decisions"]["matter"]["value"]) < 0.05
    assert data["skill"]["deal"]["value"] == pytest.approx(3, abs=0.05)
    assert data["minutes_range"] == pytest.approx([1.5, 1.5], rel=0.02)


def test_a_sweep_with_nothing_to_vary_has_the_same_figures():
    swept = montecard.sweep(BAZAAR, SCRIPTED["strategies"], players=3, games=6000, seed=1).to_dict()["rows"][0]
    data = balance().to_dict()
    assert swept["seats"] == data["seats"]
    assert len(swept["measures"]) == 7 and all(
        data["measures"][name] == each for name, each in swept["measures"].items()
    )


@pytest.mark.slow
def test_two_sheets_are_compared(tmp_path):
    (old := tmp_path / "old.csv").write_text(BAZAAR.with_suffix(".csv").read_text().replace("coral,20,4", "coral,20,8"))
    result = balance(versus_rules={"cards": str(old)})
    other = result.to_dict()["versus"]
    assert flagged(result) == [] and other["flags"][0]["subject"] == "coral"
    assert next(each for each in other["changes"] if each["name"] == "coral")["high"] < -0.1
    assert "flags_gone" in result._page.sections[0].codes


def test_a_strong_player_whom_a_plan_beats_is_called_weak():
    page = balance({"wage": 9}, stronger="person(base=greedy, skill=0.6)")._page
    assert "outplayed" in page.codes and "outplayed" not in balance({"wage": 9})._page.codes


def test_it_refuses_unlike_players():
    with pytest.raises(montecard.InputError, match="give one -p"):
        balance(strategies=["greedy", "random"])


@pytest.mark.slow
def test_the_page_is_whole_even_with_hardly_any_games():
    for games in (1, 40):
        page = balance(games=games, players=None, versus_rules={"wage": 9})._page
        assert "no_flags" not in page.codes or page.notes  # what cannot be ruled out is called near
    assert "<details>" not in html_fragment(page)


@pytest.mark.slow
def test_a_cooperative_game_has_teams_and_no_seats():
    climb, player = Path(__file__).parents[3] / "examples" / "climb.py", "random but lay prefer -gap"
    result = montecard.balance(climb, "random", stronger=player, players=2, rules={"size": 98}, games=1000, seed=1)
    assert flagged(result)[0] == ("too_hard", "")
    assert "seat_advantage" not in result.to_dict()["measures"]
    assert "teams" in result._page.sections[1].codes


def tuned(folder, rules=None, **options):
    for path in (BAZAAR, BAZAAR.with_suffix(".csv")):
        shutil.copy(path, folder)
    asked = {"vary": "*.points=0:12", "minimize": "card_spread", "games": 40_000, "seed": 1, "jobs": 1}
    return montecard.tune(
        folder / BAZAAR.name, **{"strategies": SCRIPTED["strategies"], **asked, **options}, rules=rules
    )


@pytest.mark.slow
def test_tuning_mends_the_uneven_cards_alone_and_overwrites_nothing(tmp_path):
    (old := tmp_path / "old.csv").write_text("name;count;points\namber;20;0\nbasalt;20;4\ncoral;20;11\ndiamond;20;4\n")
    (taken := tmp_path / "old-tuned.csv").write_text("the designer's own")
    result = tuned(tmp_path, {"cards": str(old)})
    cards = result.to_dict()["answers"][0]["cards"]
    assert [(each["card"], each["after"]) for each in cards["changes"]] == [("amber", 4), ("coral", 4)]
    assert cards["gain"]["low"] > 0.8 * cards["spread_before"]["value"]
    assert Path(cards["sheet"]).read_text() == old.read_text().replace(";0\n", ";4\n").replace(";11", ";4")
    assert taken.read_text() == "the designer's own"
    assert "sheet_saved" in result._page.codes


@pytest.mark.slow
def test_the_search_adapts_its_players_and_only_the_check_trains_new_ones(tmp_path, monkeypatch):
    recipes, configure = [], config.configure
    monkeypatch.setattr(config, "configure", lambda recipe: recipes.append(recipe) or configure(recipe))
    monkeypatch.setattr(on_demand, "cache_folder", lambda: tmp_path)
    (old := tmp_path / "old.csv").write_text(BAZAAR.with_suffix(".csv").read_text().replace("coral,20,4", "coral,20,7"))
    result = tuned(tmp_path, {"cards": str(old)}, strategies="learned(games=400, twin=1)", vary="coral.points=4,7")
    assert result.to_dict()["best"] == {"coral.points": 4}
    trained = [(each.rule_sets[0].values["coral.points"], bool(each.start)) for each in recipes]
    assert trained == [(7, False), (4, True), (4, False)]


def test_a_surface_pools_the_noise_of_a_card_that_no_cell_is_about():
    points, slopes = np.vstack([np.zeros(4), np.eye(4)]), 0.03 * (np.eye(4, 8) - 1 / 8)
    noisy = points @ slopes
    noisy[0, 7] += 0.01
    surface = fit_surface(points, noisy, np.full((5, 8), 0.01))
    assert surface.at((0, 0, 0, 0))[7] < 0.004
    assert np.diag(surface.slopes) == pytest.approx(np.diag(slopes), rel=0.05)


@pytest.mark.slow
def test_tuning_leaves_even_cards_alone(tmp_path):
    assert "cards_unchanged" in tuned(tmp_path)._page.codes
    assert not list(tmp_path.glob("*tuned*"))


@pytest.mark.slow
def test_card_spread_is_a_measure_of_a_sweep():
    swept = montecard.sweep(BAZAAR, "greedy", vary="coral.points=4,8", measures="card_spread", games=20_000, seed=1)
    even, uneven = (row["measures"]["card_spread"] for row in swept.to_dict()["rows"])
    assert even["low"] == 0 and uneven["low"] > 0.1
