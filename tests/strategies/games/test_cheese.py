import pytest

from montecard.sim.engine.match import Match
from montecard.sim.games.cheese import GAME
from montecard.sim.games.cheese.cards import CARDS
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.rules import settle_rules
from montecard.strategies.contract import settle_params
from montecard.strategies.games.cheese import CASUAL, EXPERT
from montecard.strategies.spec import read_player
from tests.sim.games.cheese.positions import hold, played, table


def win_rate(spec, field, players=4, rules=None, games=1800):
    programs = [read_player(GAME, name).policy.program(GAME) for name in [spec, *[field] * (players - 1)]]
    outcomes = Match(settle_rules(GAME, players, rules), programs, 1, players).play(0, games)
    return (outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True))[outcomes.seating == 0].mean()


def choice(strategy, position, memory=None, **given):
    params, view = strategy.params(), position.view()
    for name, value in settle_params(strategy.name, strategy.parameters, given).items():
        setattr(params, name, value)
    return GAME.name_move(view, strategy.choose(view, params, memory or strategy.memory(), Stream()))


def test_the_expert_wins_88_percent_against_three_random_players():
    assert win_rate("expert", "random") > 0.88


@pytest.mark.parametrize("players", [3, 4, 5])
def test_each_rung_of_the_ladder_beats_the_one_below(players):
    assert win_rate("expert", "casual", players) > 0.75
    assert win_rate("casual", "random", players) > 1 / players + 0.06


@pytest.mark.parametrize(
    "rules",
    [
        {"cat_reach": "places", "marked": "must"},
        {"hand_limit": 3},
        {"hand_limit": 36, "copies.mouse": 28},
        {"cat_catch": 0},
        {"cat_catch": 60, "points.cat": 20},
        {"copies.dog": 4, "copies.marked_cat": 4, "copies.king_mouse": 4},
        {"copies.cat": 0, "copies.marked_cat": 0, "copies.dog": 0},
        {"points.mouse": 0},
        {"cheeses": [1] * 8},
    ],
    ids=str,
)
def test_the_expert_beats_casual_players_under_other_rules(rules):
    assert win_rate("expert", "casual", rules=rules, games=600) > 0.35


@pytest.mark.parametrize("card", CARDS)
def test_moves_stay_legal_with_a_deck_of_one_kind(card):
    rules = {f"copies.{other}": 6 * (other == card) for other in CARDS}
    assert 0 < win_rate("expert", "casual", rules=rules, games=40) <= 1


def test_the_expert_chooses_alike_with_a_blank_memory_and_a_used_one():
    used = EXPERT.memory()
    for moves in range(0, 80, 3):
        position = played(moves, seed=moves)
        assert choice(EXPERT, position, used) == choice(EXPERT, position)


def test_the_expert_draws_first_and_the_casual_player_places_first():
    assert (choice(EXPERT, table()), choice(CASUAL, table(), slip=0)) == ("draw", "place")


@pytest.mark.parametrize(
    ("queue", "move"),
    [("1 fat_mouse, 2 fat_mouse, 1 mouse", "lay cat"), ("1 mouse, 1 mouse, 2 cat", "lay dog"), ("", "lay mouse")],
)
def test_hunters_wait_for_their_prey(queue, move):
    position = hold(table(queue), "cat dog mouse mouse mouse mouse")
    position.state.view.seats[0].deck = 3
    position.play("place", "pick queue 0")
    assert choice(EXPERT, position) == choice(CASUAL, position, slip=0) == move
