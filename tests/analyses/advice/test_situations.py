import dataclasses
from pathlib import Path

import pytest

import montecard
from montecard.sim.loading.registry import find_game
from tests.findings import findings
from tests.refusals import refused

EXAMPLES = Path(__file__).parents[3] / "examples"
KUHN, EQUILIBRIUM = str(EXAMPLES / "kuhn.py"), str(EXAMPLES / "kuhn_equilibrium.strategy")


def advice(field="random", game=KUHN, **options):
    options = {"metric": "score", "games": 60_000, "seed": 1, "jobs": 1, **options}
    return montecard.advise(game, field, **options).to_dict()


def assert_values(options, exact):
    assert {each["action"] for each in options} == set(exact)
    for each in options:
        reach = each["high"] - each["low"]  # twice the interval's, since so many are tested at once
        assert abs(each["value"] - exact[each["action"]]) <= reach < 0.15


@pytest.mark.parametrize(
    ("field", "action", "when", "exact"),
    [
        ("random", "call", "card == queen and seat == 1", {"call": 0, "fold": -1}),
        # The equilibrium bets the king three times as often as the jack.
        (EQUILIBRIUM, "call", "card == queen and seat == 1", {"call": -1, "fold": -1}),
        (EQUILIBRIUM, "call", "card == king", {"call": 2, "fold": -1}),
        ("random", "bet", "card == king and seat == 0", {"bet": 1.5, "check": 0.75}),
        (EQUILIBRIUM, "bet", "card == queen and seat == 0", {"bet": -1 / 2, "check": -1 / 3}),
    ],
)
def test_kuhn_poker_has_its_exact_values(field, action, when, exact):
    assert_values(advice(field, action=action, when=when)["options"], exact)


def test_the_first_player_is_advised_in_both_seats_against_the_others():
    result = advice(["random", "random but never check"], action="call", when="card == queen")
    assert_values(result["options"], {"call": 0, "fold": -1})
    # It has the queen in a third of its games. The other always bets, unless the first seat has.
    assert result["per_game"]["value"] == pytest.approx(1 / 3 * (1 + 1 / 2) / 2, abs=0.006)


def test_options_come_best_first_with_paired_differences():
    result = advice(action="call", when="card == jack")
    fold, call = result["options"]
    assert (fold["name"], call["name"], result["is_clear"]) == ("fold", "call", True)
    assert call["behind"]["value"] == -1
    assert call["chosen"] == pytest.approx(0.5, abs=0.02)
    assert result["usual"]["value"] == pytest.approx(-1 - call["chosen"])


def test_a_tie_is_not_called_clear():
    result = montecard.advise(
        KUHN, EQUILIBRIUM, action="call", when="card == queen and seat == 1", metric="score", seed=1
    )
    assert not result.is_clear
    assert "close_choice" in findings(result)


@pytest.mark.slow
def test_where_the_lowest_score_wins_the_lowest_comes_first():
    game = dataclasses.replace(find_game(KUHN).origin.game, lowest_wins=True)
    assert advice(game=game, action="call", when="card == jack", games=500)["options"][0]["name"] == "call"


def test_by_gives_the_values_of_each_cell():
    result = advice(action="call", by=["card", "seat"])
    assert [each["name"] for each in result["by"][0]["bins"]] == ["jack", "queen", "king"]
    assert sum(cell["situations"] for cell in result["cells"]) == result["situations"]
    for cell in result["cells"]:
        (call,) = (each for each in cell["options"] if each["name"] == "call")
        assert call["gain"]["value"] == pytest.approx(2 * cell["bins"][0] - 1, abs=0.12)
    assert len(result["cells"]) == 6


@pytest.mark.parametrize("by", [["seat"], ["card", "seat"]])
def test_its_charts_are_drawn(by):
    result = montecard.advise(KUHN, "random", action="call", by=by, games=2000, seed=1)
    assert montecard.plot(result).axes
    assert set(result.tables) == {"options", "cells"}


def test_the_answer_opens_with_what_the_choice_depends_on():
    def finding(by):
        return findings(
            montecard.advise(KUHN, "random", action="call", by=by, when="card >= 0", metric="score", games=4000, seed=1)
        )

    assert next(iter(finding("card").items())) == ("depends", {"features": "your card"})
    assert "depends" not in finding("seat")


def test_figures_do_not_depend_on_the_workers():
    one, two = (advice(action="bet", by="card", jobs=jobs) | {"seconds": 0} for jobs in (1, 2))
    assert one == two


def test_a_situation_that_never_arises_is_reported_as_that():
    result = montecard.advise(KUHN, "random but never bet", action="call", games=5000, seed=1)
    assert (result.situations, result.to_dict()["options"]) == (0, [])
    assert findings(result)["never_arose"] == {"n": 5000}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, ["missing_option", "--action"]),
        ({"action": "chalenge"}, ["unknown_name", '"challenge"']),
        ({"action": "challenge", "when": "pille > 3"}, ["bad_text_rule", '"pile"']),
        ({"action": "challenge", "when": "pile > 3; pass"}, ["bad_situation", "--when"]),
        ({"action": "challenge", "by": ["pile", "hand", "score"]}, ["bad_situation", "--by"]),
        ({"action": "challenge", "by": "truth"}, ["bad_text_rule", "truth", "play, copy"]),
        ({"action": "play", "split": "pile"}, ["bad_situation", "--by pile"]),
        ({"action": "play", "metric": "lies"}, ["unknown_name", "win_rate, score"]),
    ],
)
def test_bad_input_is_refused(options, cause):
    with refused(*cause):
        montecard.advise("spicy", "random", **options)


@pytest.mark.parametrize("is_stored", [True, False])
def test_games_that_branch_cannot_be_kept(tmp_path, is_stored):
    with refused("conflicting_options", "advise", "--keep-games"):
        montecard.advise("spicy", "random", action="play", keep_games=True, out=tmp_path if is_stored else None)


@pytest.mark.slow
def test_spicy_has_the_options_that_a_player_thinks_of():
    result = advice("threshold", "spicy", action="play", when="is_wild and pile > 1", metric="win_rate", games=3000)
    options = {each.get("group", each["name"]): each for each in result["options"]}
    assert set(options) == {"play a half-true card", "play, outside the condition", "pass"}
    assert options["pass"]["possible"] == 1 > options["play, outside the condition"]["possible"]
    with refused("bad_situation", "--split truth"):
        advice("threshold", "spicy", action="play", by="truth")
