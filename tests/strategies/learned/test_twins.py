"""Twins that always name different numbers, in a game in which only one of those scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.stats.intervals import Estimate
from montecard.sim.loading.registry import find_game
from montecard.strategies import spec
from montecard.strategies.learned.file import PlayerFile
from montecard.strategies.learned.network import GATES, ONE, VIEW, Input, Network, first_rows, shapes
from montecard.strategies.learned.policy import Trained
from tests.findings import findings

PASSWORD = Path(__file__).parents[2] / "analyses" / "training" / "password.py"
slow = pytest.mark.slow


def always(number, levels=4):
    inputs = {VIEW: (), "name": (Input("move", 0, 1, levels, levels - 1),)}
    weights = {name: np.zeros(shape, np.int16) for name, shape in shapes(inputs).items()}
    weights["outputs_bias"][GATES], weights["move_rows"][first_rows(inputs)["name"][1] + number, 0] = 8 * ONE, 8 * ONE
    training = {"finished": True, "rules": {"2": {}, "3": {}}, "varied": {}}
    return PlayerFile(Network(("move",), inputs, weights), find_game(PASSWORD).identity, training)


def twins(first, second):
    return Trained("twins", {"temperature": 1.0}, replace(always(first), twin=always(second, levels=3)))


@slow
@pytest.mark.parametrize("seed", [1, 2, 2**40 + 5])
def test_twins_take_turns_deal_by_deal_in_all_seats(seed):
    scores = set_up(PASSWORD, [twins(0, 1)], 3, {}, seed).play(0, 10).scores.tolist()
    assert scores in ([[0] * 3, [1] * 3] * 5, [[1] * 3, [0] * 3] * 5)


@slow
def test_an_interval_covers_both_twins_only_where_they_differ():
    apart, alike = (montecard.run(PASSWORD, [twins(0, other)], games=2000, seed=1).players for other in (1, 0))
    assert (apart.score[0], apart.score_low[0] < 0.01, apart.score_high[0] > 0.99) == (0.5, True, True)
    assert alike.score_low[0] > 0.99


@slow
def test_a_verdict_needs_both_twins():
    def claim(above):
        return montecard.claim(PASSWORD, [twins(0, 1), "random"], metric="score", above=above, margin=0.05, seed=1)

    split = claim(0.3)
    assert (split.verdict, split.to_dict()["depends_on"]) == ("depends", ["training"])
    assert "twins_differ" in findings(split) and "games_ran_out" not in findings(split)
    assert claim(-0.5).verdict == "supported"


@slow
def test_a_sweep_and_a_ranking_need_both_twins(monkeypatch):
    monkeypatch.setattr(spec, "learned_policy", lambda given: twins(0, 1))
    rules = {"vary": "asked=0,2", "measures": "score", "games": 2000, "seed": 1}
    right, wrong = montecard.sweep(PASSWORD, "learned", **rules).to_dict()["rows"]
    assert right["measures"]["score"]["low"] < 0.01 and wrong["measures"]["score"]["high"] < 0.01
    (pair,) = montecard.tournament(PASSWORD, [twins(0, 1), "random"], players=2, games=2000, seed=1).to_dict()[
        "differences"
    ]
    assert pair["tie"]


def test_a_gap_between_twins_that_luck_explains_widens_nothing():
    plain = Estimate(5, 0.1)
    assert replace(plain, twin_gap=0.2).interval() == plain.interval()
    wide = replace(plain, twin_gap=-2).interval()
    assert (wide.low, wide.high) == pytest.approx((2.82, 7.18), abs=0.01)
    assert (replace(plain, twin_gap=2) - replace(plain, twin_gap=2)).twin_range == 0
