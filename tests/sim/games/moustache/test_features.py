import pytest

from montecard.sim.games.moustache import GAME
from tests.sim.games.moustache.building import card, play, position, trick

FEATURES = {feature.name: feature for feature in GAME.features}


def third_to_play():
    hands = ("g5 p1 p2 p3", "g7 o1 o2 o3", "g4 g9 c5 Monkey", "b1 b2 b3 b4")
    return play(position(*hands, objectives="orange_double fewest_stars"), "g5 g7").view()


def test_features_of_the_view():
    expected = {
        "round": 2, "hand": 4, "position": 3, "is_last": 0, "rivals_after": 1, "trick_stars": 4, "ally_winning": 0,
        "can_follow": 1, "star_sign": -1, "team_size": 2, "small_team": 0, "crown_team": 1, "left_is_ally": 0,
        "objectives": 2, "orange_double": 1, "twos_win": 0, "pigeon_played": 0,
    }  # fmt: skip
    view = third_to_play()
    assert {name: FEATURES[name].value(view) for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("colour", [0, 0, 4, 5]),
        ("number", [4, 9, 5, -1]),
        ("stars", [2, 0, 3, 0]),
        ("strength", [4, 9, 27, -1]),
        ("stronger_out", [36, 34, 16, 40]),
        ("colour_length", [2, 2, 1, 1]),
        ("is_monkey", [0, 0, 0, 1]),
        ("wins", [0, 1, 0, 0]),
        ("team_wins", [0, 1, 0, 0]),
        ("swing", [6, -4, 7, 4]),
    ],
)
def test_features_of_a_card(name, values):
    view = third_to_play()
    assert [FEATURES[name].value(view, card(each)) for each in ("g4", "g9", "c5", "Monkey")] == values


def test_the_counts_are_those_of_the_seats_own_team():
    view = trick("g4 b5 g1", "most_blue").view()
    assert [FEATURES[name].value(view) for name in ("team_stars", "team_tricks", "rival_tricks")] == [0, 1, 0]
    assert FEATURES["small_team"].value(view) == 1


@pytest.mark.parametrize(
    ("table", "action"),
    [
        (lambda: trick("g4 b5 g1"), "play"),
        (lambda: trick("g0 b5 g1", "zero_passes"), "pass"),
        (lambda: position("g1 g2", "p1 p2", "o1 o2", objectives="reserve_last"), "reserve"),
        (lambda: trick("g4 Monkey g1"), "snatch"),
    ],
)
def test_each_decision_has_one_action(table, action):
    view, moves = table().view(), GAME.move_list().moves
    assert [each.name for each in GAME.actions if each.moves(view, moves)] == [action]
