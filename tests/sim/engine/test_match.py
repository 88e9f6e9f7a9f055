import dataclasses
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from montecard.analyses.experiment.setup import set_up
from montecard.sim.errors import PlayError
from montecard.sim.kernel.records import record_at
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CompiledPolicy, callback
from montecard.sim.model.rules import settle_rules


def table(*strategies, seed=3):
    return set_up("spicy", strategies, 4, {}, seed).match


def test_a_block_seats_every_player_in_every_seat_and_all_seatings_are_as_likely():
    seating = table("honest", "threshold").play(0, 4 * 2400).seating
    assert (np.sort(seating.reshape(-1, 4, 4), axis=1) == np.arange(4)[:, None]).all()
    first_games = Counter(map(tuple, seating[::4]))
    assert len(first_games) == 24
    assert stats.chisquare(list(first_games.values())).pvalue > 0.001


def test_a_game_does_not_depend_on_the_batch_that_it_is_in():
    mixed = table("random", "threshold")
    assert np.array_equal(mixed.play(0, 20).rows[7:13], mixed.play(7, 6).rows)


def deck_order(strategies, index):
    played = table(*strategies)
    draw = next(event for event in played.rules.game.events if event.name == "draw")
    return played.play(index, 1, [draw]).events(draw)[1]["card"][:40].tolist()


def test_a_block_has_the_same_cards_whoever_plays():
    assert deck_order(["honest"], 2) == deck_order(["random", "honest"], 8) == deck_order(["random", "honest"], 11)
    assert deck_order(["honest"], 2) != deck_order(["honest"], 3)


def test_the_driver_gives_the_same_rows_uncompiled():
    mixed = table("random", "threshold")
    plain = dataclasses.replace(mixed, uncompiled=True)
    assert np.array_equal(plain.play(2, 4, leads=True).rows, mixed.play(2, 4, leads=True).rows)


def test_events_that_outgrow_their_room_are_all_kept():
    long_games = set_up("rummy111", ["random"], 2, {}, 1).match
    events = long_games.rules.game.events
    singly = sum(len(long_games.play(index, 1, events).trace) for index in range(8))
    assert len(long_games.play(0, 8, events).trace) == singly > 128 * 8 + 4096


def with_python_players(choose):
    played = table("threshold")
    address, owner = callback(lambda view, params, memory, rng: choose(record_at(played.rules.game.view, view)))
    return dataclasses.replace(played, programs=[CompiledPolicy(address, bytes(8), 0, owners=(owner,))] * 4)


def test_an_illegal_move_stops_the_batch_and_names_its_game():
    with pytest.raises(PlayError, match="seat 0 made the illegal move 5000 in game 9"):
        with_python_players(lambda view: 5000).play(9, 3)


def test_a_game_past_its_step_limit_is_an_error_that_names_it():
    played = table("threshold")
    short = settle_rules(dataclasses.replace(played.rules.game, step_limit=10), 4)
    with pytest.raises(PlayError, match="game 5 had not ended after 10 decisions"):
        dataclasses.replace(played, rules=short).play(5, 1)


def leads_by_hand(index):
    """The sole leader, or None, after each play of a game in which everyone makes its first legal move."""
    position, leaders = Position(table().rules.game, 4, seed=3, block=index), {}
    while not position.over:
        plays, scores = position.state.metrics.plays, position.scores
        leaders.setdefault(plays, scores.index(max(scores)) if scores.count(max(scores)) == 1 else None)
        position.play(position.moves()[0])
    return leaders, position


def test_lead_changes_comebacks_ties_and_margin_follow_their_definitions():
    game = table().rules.game
    moves = game.move_list().moves
    outcomes = with_python_players(lambda view: moves[0 * game.legal_moves(view, moves)]).play(0, 12, leads=True)
    assert outcomes.metric("comebacks").any()
    for index in range(12):
        leaders, end = leads_by_hand(index)
        sole = [seat for seat in [*leaders.values(), *end.winners * (len(end.winners) == 1)] if seat is not None]
        at_half_time, best_two = leaders[end.state.metrics.plays // 2], sorted(end.scores)[-2:]
        assert outcomes.metric("lead_changes")[index] == np.count_nonzero(np.diff(sole))
        assert outcomes.metric("half_time_leads")[index] == (at_half_time is not None)
        assert outcomes.metric("comebacks")[index] == (at_half_time not in (None, *end.winners))
        assert outcomes.metric("ties")[index] == (len(end.winners) > 1)
        assert outcomes.metric("margin")[index] == best_two[1] - best_two[0]
