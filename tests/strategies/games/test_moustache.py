import pytest

from montecard.sim.engine.match import Match
from montecard.sim.games.moustache import GAME
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.rules import settle_rules
from montecard.strategies.built_in import strategies_of
from montecard.strategies.spec import read_player
from tests.sim.games.moustache.building import card, play, position, trick


def choice(name, table, **given):
    strategy = strategies_of(GAME)[name]
    params = strategy.params()
    for key, field in strategy.parameters.items():
        setattr(params, key, given.get(key, field.default))
    return strategy.choose(table.view(), params, strategy.memory(), Stream())


def win_rate(one, field, players, games, rules=None):
    programs = [read_player(GAME, spec).policy.program(GAME) for spec in [one] + [field] * (players - 1)]
    outcomes = Match(settle_rules(GAME, players, rules), programs, 1, players).play(0, games)
    shares = outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True)
    return shares[outcomes.seating == 0].mean()


def last_to_play(hand, objectives="", crown_team=(0, 2)):
    hands = ("g5 p1 p2", "o5 o1 o2", "g4 p3 p4", hand)
    return play(position(*hands, objectives=objectives, crown_team=crown_team), "g5 o5 g4")


@pytest.mark.parametrize("name", ["casual", "expert"])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        pytest.param(lambda: last_to_play("b0 b10 p9", crown_team=(0, 1)), "b0", id="takes a rich trick cheaply"),
        pytest.param(lambda: last_to_play("g0 g6 p9"), "g6", id="feeds a team-mate's trick"),
        pytest.param(lambda: last_to_play("g0 g6 p9", crown_team=(0, 1)), "g0", id="gives rivals nothing"),
        pytest.param(lambda: last_to_play("b0 b9 p5", "fewest_stars", (0, 1)), "p5", id="ducks under fewest_stars"),
        pytest.param(lambda: trick("g5 Monkey g2"), "g5", id="snatches the most stars"),
        pytest.param(lambda: trick("g5 Monkey g2", "green_negative"), "g2", id="or the least harm"),
    ],
)
def test_plain_good_moves(name, table, expected):
    assert choice(name, table(), slips=0) == card(expected)


def test_the_expert_ducks_a_fourth_trick_at_the_end_under_three_tricks():
    table = play(position("g10 g0", "g1 p0", "g3 p1", "g9 p2", objectives="three_tricks", crown=1), "g1 g3 g9")
    table.state.view.tricks_won[:] = [3, 5]
    assert choice("expert", table) == card("g0")
    assert choice("expert", table, threes=0, power=0, leading=0) == card("g10")


@pytest.mark.parametrize("players", GAME.players)
def test_expert_beats_casual_which_beats_random(players):
    assert win_rate("expert", "casual", players, 3000) > 1.15 / players
    assert win_rate("casual", "random", players, 3000) > 1.15 / players


def test_the_expert_wins_at_least_48_percent_against_three_random_players():
    assert win_rate("expert", "random", 4, 6000) > 0.48


@pytest.mark.parametrize("players", GAME.players)
def test_both_cope_with_the_expansion_and_other_stars(players):
    assert win_rate("expert", "casual", players, 1800, {"chameleons": True, "stars": list(range(11))}) > 1.1 / players
