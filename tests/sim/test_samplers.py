"""Samplers, set against the hidden cards of real games."""

import random
from pathlib import Path

import pytest

import montecard
from montecard.sim.conformance.samplers import check_determinizations
from montecard.sim.loading.registry import find_game
from montecard.sim.model.fault import Fault
from montecard.sim.model.rules import settle_rules

EXAMPLES = Path(__file__).parents[2] / "examples"
KUHN_DEALS = "deal_around(state, state.view.seat, state.view.card, rng)"
SAME_CARD = f"rng.position = rng.key = 0; {KUHN_DEALS}"


def edited(folder, name, edits):
    text = (EXAMPLES / name).read_text()
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text)
    return folder / name


def compare(path, seed=0):
    game = find_game(path)
    check_determinizations(settle_rules(game, game.usual_players), random.Random(seed), 1e-4)


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("kuhn.py", {KUHN_DEALS: SAME_CARD}),
        (
            "kuhn.py",
            {KUHN_DEALS: "state.dealt[state.view.seat] = state.view.card", "all_cards=lambda state: state.dealt,": ""},
        ),
    ],
    ids=["the same card", "no card"],
)
def test_a_sampler_whose_worlds_are_unlike_real_games_fails(tmp_path, name, edits):
    with pytest.raises(Fault, match="unlike real games"):
        compare(edited(tmp_path, name, edits))


@pytest.mark.parametrize("name", ["kuhn.py", "leduc.py"])
def test_a_sound_sampler_passes(name):
    for seed in range(3):
        compare(EXAMPLES / name, seed)


@pytest.mark.slow
def test_check_names_the_sampler(tmp_path):
    checks = montecard.check(edited(tmp_path, "kuhn.py", {KUHN_DEALS: SAME_CARD}), games=10).to_dict()["checks"]
    assert [row["check"] for row in checks if row["status"] == "failed"] == ["sampler"]
