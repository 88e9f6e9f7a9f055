import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import montecard
from montecard.analyses.metrics.expressions import split_name, with_name
from montecard.cli import invoke

TABLE = {"strategies": "threshold", "seed": 1, "jobs": 1}


@pytest.mark.parametrize(
    "text", ["plays=30", "ties<=0.05", "length=25:35", "mean(challenge.won == 0)", 'count(play where card == "a:b")']
)
def test_no_other_syntax_is_taken_for_a_name(text):
    assert split_name(text) == ("", text)


@given(st.text(min_size=1), st.sampled_from(["plays=30", "length=25:35", "lies / plays"]))
def test_any_name_can_be_typed(name, text):
    assert split_name(with_name(name, text)) == (name, text)


def test_a_claims_metric_has_its_name_and_its_figure():
    plain, named = (
        montecard.claim("spicy", **TABLE, metric=f"{name}lies / plays", above=0.1, max_games=400).to_dict()
        for name in ("", "Bluff Rate: ")
    )
    assert named["fields"] == plain["fields"]
    assert "Bluff Rate" in montecard.Result(named)._page.title and "Bluff Rate: lies / plays" in named["command"]


def test_a_tuning_keeps_its_measures_names_in_its_command(capsys):
    aims = {"target": "Game Length：plays=30", "require": '"Ties, all": ties<=0.5', "measures": "plays"}
    tuned = montecard.tune("spicy", **TABLE, vary="end_depth=20,40", **aims, games=200, budget=400).to_dict()
    assert [(each["name"], each["label"]) for each in tuned["measures"]] == [
        ("plays", "Game Length"),
        ("ties", "Ties, all"),
    ]
    assert invoke([*shlex.split(tuned["command"])[1:], "--jobs", "1"]) == 0
    assert "Game Length" in capsys.readouterr().out
