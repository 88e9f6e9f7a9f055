"""Advice that leaves a move open is tested in its best reading."""

import numpy as np
import pytest

import montecard
from montecard.analyses.claim.readings import may_leave_a_choice, read_as
from montecard.analyses.experiment.setup import set_up
from montecard.reports.pages import page_of

CHALLENGE = "threshold but challenge when pile >= 3"


def row_of(strategy, beats="threshold", **options):
    data = montecard.claim("spicy", strategy=strategy, beats=beats, players=2, seed=1, jobs=1, **options).to_dict()
    return data["fields"][0], page_of(data).finding.codes


def table(strategy):
    return set_up("spicy", [strategy, "threshold"], 2, None, 1)


@pytest.mark.slow
def test_a_challenge_names_the_trait_that_wins_more():
    row, codes = row_of(CHALLENGE)
    assert (row["reading"], codes["best_reading"]["reading"]) == (
        "challenge when trait == spice",
        "challenge the spice",
    )
    by_chance = montecard.run("spicy", [CHALLENGE, "threshold"], players=2, games=20_000, seed=1).to_dict()
    assert 0.5 + row["low"] > by_chance["players"][0]["win_rate"] - 0.005


@pytest.mark.slow
def test_a_player_who_may_not_pass_plays_their_truest_card():
    assert row_of("honest but never pass", "honest", against="casual")[0]["reading"] == "play prefer truth"


@pytest.mark.slow
@pytest.mark.parametrize("advice", ["never challenge", "challenge when pile >= 3 and trait == number"])
def test_advice_that_leaves_nothing_to_chance_is_tested_as_it_is_written(advice):
    assert "reading" not in row_of(f"threshold but {advice}")[0]


def test_with_no_reading_the_rules_play_as_ever_and_a_reading_leaves_the_players_own_moves_alone():
    for strategy, reading in (
        (CHALLENGE, ""),
        ("threshold but challenge when pile >= 5", "challenge when trait == spice"),
    ):
        setup = table(strategy)
        assert np.array_equal(*(each.play(0, 200).metric("plays") for each in (setup, read_as(setup, reading))))


def test_rules_that_all_prefer_a_move_need_no_reading():
    assert may_leave_a_choice(table(CHALLENGE)) and not may_leave_a_choice(table("threshold but play prefer truth"))
