"""`person` in each game: its dials do what they say. Its base here is `expert`, whose play is fixed."""

import numpy as np
import pytest

from montecard.analyses.experiment.setup import set_up
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.strategies.crowd.draws import trait_values
from montecard.strategies.crowd.person import dials_of

GAMES = [pytest.param(name, marks=[pytest.mark.slow] * (name != "spicy")) for name in BUILT_IN]


def played(game, specs, games, rules=None):
    return set_up(game, specs, 4, rules, 1).play(0, games)


def ratio(outcomes, above, below):
    return outcomes.metric(above).sum() / outcomes.metric(below).sum()


def win_rate(outcomes):
    return (outcomes.winners / outcomes.winners.sum(1, keepdims=True))[outcomes.seating == 0].mean()


@pytest.mark.parametrize("game", GAMES)
def test_more_skill_wins_more(game):
    rates = [
        win_rate(played(game, [f"person(skill={skill}, base=expert)", "crowd(base=expert)"], 1200))
        for skill in (0, 0.5, 1)
    ]
    assert rates[0] + 0.02 < rates[1] < rates[2] - 0.02


@pytest.mark.parametrize("game", GAMES)
def test_each_counted_dial_raises_its_count(game):
    for name, dial in dials_of(find_game(game)).items():
        assert "{share}" in dial.habit
        if dial.counted:
            low, high = (
                ratio(played(game, f"crowd({name}={end}, base=expert)", 100), *dial.counted) for end in dial.spread
            )
            assert high > low + 0.05, name


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("end", [0, 1])
def test_the_ends_of_the_dials_play_legally(game, end):
    dials = ", ".join(f"{name}={end}" for name in dials_of(find_game(game)) if name != "skill")
    rules = dict.fromkeys(("copy_cat", "change_your_luck", "turn_it_up"), True) if game == "spicy" else None
    assert played(game, f"crowd({dials}, base=expert)", 10, rules).winners.any(1).all()


@pytest.mark.parametrize("bluff", [0, 0.2, 0.7, 1])
def test_by_habit_it_lies_on_the_share_of_its_turns_that_its_dial_says(bluff):
    outcomes = played("spicy", f"person(skill=0, bluff={bluff}, base=expert)", 300)
    turns = outcomes.metric("plays").sum() + outcomes.metric("passes").sum()
    assert outcomes.metric("lies").sum() / turns == pytest.approx(bluff, abs=0.06 if 0 < bluff < 1 else 0.002)


def test_brazen_liars_are_mostly_caught_and_others_half_the_time():
    caught = [
        ratio(
            played("spicy", f"person(skill=0, bluff=1, brazen={brazen}, base=expert)", 300),
            "challenges_won",
            "challenges",
        )
        for brazen in (0, 1)
    ]
    assert caught[0] == pytest.approx(0.5, abs=0.05) and caught[1] > 0.85  # a wild is always half true


def test_rules_over_a_person_that_change_no_move_change_no_game():
    plain = played("spicy", "crowd(challenge=0, base=expert)", 50)
    ruled = played("spicy", "crowd(challenge=0, base=expert) but decline when owner_hand > 0", 50)
    assert plain.rows.tolist() == ruled.rows.tolist()


@pytest.mark.slow
def test_a_users_game_gets_the_skill_dial():
    assert list(dials_of(find_game("examples/kuhn.py"))) == ["skill"]
    base = "examples/kuhn_against_random.strategy"
    scores = [
        (outcomes := set_up("examples/kuhn.py", [spec, "random"], 2, None, 1).play(0, 40_000))
        .scores[outcomes.seating == 0]
        .mean()
        for spec in (f"person(skill=0, base={base})", f"crowd(base={base})", f"person(skill=1, base={base})", base)
    ]
    assert scores[0] == pytest.approx(0, abs=0.03) and scores[2] == pytest.approx(scores[3], abs=0.03)
    assert scores[0] + 0.1 < scores[1] < scores[2] - 0.1


def test_most_of_the_crowd_is_near_the_ordinary_player_and_a_given_range_is_even():
    policy = set_up("spicy", "crowd(base=expert, memory=0.2:0.6)", 4, {}, 1).players[0].policy
    drawn = trait_values(policy, 1, 0, 5000, 4)
    bluff, memory, usual = drawn["bluff"], drawn["memory"], dials_of(find_game("spicy"))["bluff"].default
    assert np.median(bluff) == pytest.approx(usual, abs=0.01) and 0.05 <= bluff.min() < 0.15 and bluff.max() <= 0.7
    assert bluff[bluff < usual].mean() == pytest.approx(usual - (usual - 0.05) / 4, abs=0.01)
    assert np.quantile(memory, [0.25, 0.75]) == pytest.approx([0.3, 0.5], abs=0.01)
