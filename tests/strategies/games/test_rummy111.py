import numpy as np
import pytest

from montecard.sim.engine.match import Match
from montecard.sim.games.rummy111 import GAME
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.position import Position
from montecard.sim.model.rules import settle_rules
from montecard.strategies.games.rummy111 import BANDS, CASUAL, EXPERT
from montecard.strategies.spec import read_player
from tests.sim.games.rummy111.positions import NEARLY, play_at_random, position

RIVAL = [2, 111, 3]


def move_of(strategy, table, memory=None, **given):
    params = strategy.params()
    for name, field in strategy.parameters.items():
        setattr(params, name, given.get(name, field.default))
    view = table.view()
    move = strategy.choose(view, params, memory or strategy.memory(), Stream())
    assert move in table.moves()
    assert bytes(view) == bytes(table.view())
    return GAME.name_move(view, move)


def holding(hand, card):
    table = position(hand, RIVAL, market=(card, 108, 109))
    table.play("take slot 0")
    return table


def play(specs, games, **rules):
    programs = [read_player(GAME, spec).policy.program(GAME) for spec in specs]
    return Match(settle_rules(GAME, len(specs), rules), programs, 1, len(specs)).play(0, games)


def win_rate(spec, field, players, games):
    outcomes = play([spec, *[field] * (players - 1)], games)
    shares = outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True)
    return np.mean(shares[outcomes.seating == 0])


# With five cards the bands start at 2, 24, 46, 68 and 90. Positions 1 and 3 of this hand are not home.
TWO_AWAY = [10, 95, 50, 20, 100]


@pytest.mark.parametrize(
    ("market", "face_up", "move"),
    [
        ((23, 68, 24), (0, 1, 2), "take slot 1"),
        ((24, 23, 45), (1, 2), "take slot 2"),
        ((23, 24, 68), (0,), "take slot 1"),
        ((23, 46, 67), (0, 1, 2), "refresh"),
        ((23, 24, 68), (), "take slot 0"),
    ],
)
def test_bands_takes_the_first_card_that_it_needs_then_a_face_down_one_then_refreshes(market, face_up, move):
    assert move_of(BANDS, position(TWO_AWAY, market=market, face_up=face_up)) == move


@pytest.mark.parametrize(
    ("hand", "card", "place"), [(TWO_AWAY, 89, 3), (TWO_AWAY, 90, 1), ([10, 30, 50, 70, 100], 67, 2)]
)
def test_bands_places_a_card_where_it_belongs_or_else_at_the_leftmost_position_not_home(hand, card, place):
    assert move_of(BANDS, holding(hand, card)) == f"replace position {place}"


@pytest.mark.parametrize("strategy", [BANDS, CASUAL, EXPERT], ids=lambda strategy: strategy.name)
def test_a_sorted_hand_is_called(strategy):
    table = position(NEARLY)
    table.play("take slot 0", "replace position 2")
    assert move_of(strategy, table) == "call"


def test_casual_keeps_a_card_that_is_one_position_from_its_band():
    assert move_of(CASUAL, holding([10, 95, 80, 85, 100], 60)) == "replace position 1"


@pytest.mark.parametrize(
    ("hand", "card", "move"),
    [
        ([90, 70, 5, 30, 10], 50, "replace position 2"),
        ([5, 30, 50, 70, 20], 90, "replace position 4"),
        ([6, 30, 50, 70, 20], 5, "add left"),
        ([90, 30, 50, 70, 106], 107, "add right"),
    ],
)
def test_expert_finishes_in_either_direction_and_with_end_moves(hand, card, move):
    assert move_of(EXPERT, holding(hand, card)) == move


def test_expert_keeps_to_the_order_that_it_is_given():
    table = holding([90, 70, 5, 30, 10], 100)
    assert move_of(EXPERT, table, order=0) != move_of(EXPERT, table, order=1)


def test_expert_does_not_wait_for_cards_that_are_set_aside():
    hand, market = [10, 30, 100, 60, 90], (70, 108, 109)
    others = set(range(2, 112)).difference(hand, RIVAL, market)
    assert move_of(EXPERT, position(hand, RIVAL, market=market)) == "refresh"
    assert move_of(EXPERT, position(hand, RIVAL, market=market, pile=sorted(others - set(range(31, 60))))) != "refresh"


@pytest.mark.parametrize(("loyalty", "direction"), [(0, 1), (100, 0)])
def test_expert_changes_direction_unless_it_is_loyal(loyalty, direction):
    memory = EXPERT.memory()
    move_of(EXPERT, position([10, 30, 50, 70, 20]), memory, loyalty=loyalty)
    move_of(EXPERT, position([90, 70, 50, 30, 40]), memory, loyalty=loyalty)
    assert memory.direction == direction


def test_expert_copes_with_moves_that_it_did_not_choose_and_decisions_that_it_missed():
    table, memory = Position(GAME, 3, {"hand_size": 6, "max_turns": 8, "target": 200}), EXPERT.memory()
    for step in range(60):
        move_of(EXPERT, table, memory)
        play_at_random(table, 1 + step % 3, step)


def test_expert_beats_bands_nineteen_times_in_twenty():
    assert win_rate("expert", "bands", 2, 4000) > 0.95


@pytest.mark.parametrize("players", GAME.players)
@pytest.mark.parametrize(("better", "worse"), [("expert", "casual"), ("casual", "random")])
def test_each_rung_of_the_ladder_beats_the_one_below(better, worse, players):
    assert win_rate(better, worse, players, 300) > 1 / players + 0.2


@pytest.mark.parametrize(("players", "size"), [(2, 2), (2, 32), (4, 14), (5, 18)])
def test_experts_finish_their_rounds_at_any_hand_size(players, size):
    outcomes = play(["expert"] * players, 100, hand_size=size)
    assert outcomes.metric("stalled_rounds").sum() <= 0.02 * outcomes.metric("rounds").sum()
