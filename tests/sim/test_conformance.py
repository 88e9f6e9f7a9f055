import copy
import dataclasses
import random
import zlib

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from montecard.sim.conformance.batches import check_batches, random_match
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.kernel.records import nested, record_type, whole
from montecard.sim.loading.registry import find_game
from montecard.sim.model.fault import Fault
from montecard.sim.model.parts import BaseState
from montecard.sim.model.rules import settle_rules
from tests.drawn_rules import tables_of

MOST_DECISIONS_WALKED = 2500  # longer games are checked compiled only

each_game = pytest.mark.parametrize("name", BUILT_IN)


def accepted(game, data):
    try:
        return settle_rules(game, *data.draw(tables_of(game)))
    except InputError:
        reject()


@each_game
def test_gives_all_that_the_checks_and_search_need(name):
    game = find_game(name)
    assert all([game.all_cards, game.scramble, game.sample, game.events, game.actions, game.features])


@each_game
@given(data=st.data(), seed=st.integers(0, 2**63 - 1))
@settings(max_examples=15)
def test_keeps_the_contract_under_any_options(name, data, seed):
    rules = accepted(find_game(name), data)
    if random_match(rules, seed).play(0, 1).metric("decisions")[0] > MOST_DECISIONS_WALKED:
        reject()
    check_batches(check_playthrough(rules.game, rules.players, rules.given, seed, random.Random(seed)), seed, 20)


@each_game
@given(data=st.data(), seed=st.integers(0, 2**63 - 1))
@settings(max_examples=120)
def test_no_accepted_options_read_outside_an_array_or_play_for_ever(name, data, seed):
    assert random_match(accepted(find_game(name), data), seed).play(0, 5).winners.any(axis=1).all()


def first_fault(game):
    with pytest.raises(Fault) as caught:
        for seed in range(40):  # one walk finds a leak through a move about one time in seven
            check_playthrough(game, game.usual_players, {}, seed, random.Random(seed))
    return caught.value


@each_game
def test_a_view_that_shows_a_neighbours_secrets_is_caught(name):
    game = find_game(name)
    leaky_view = record_type("Leaky", {"leak": whole()}, game.view)
    fields = {name: copy.copy(field) for name, field in game.state.layout.items() if name not in BaseState.layout}
    leaky_state = record_type("State", {**fields, "view": nested(leaky_view)}, BaseState)

    def observe(state, seat):
        state.view.seat, state.view.leak = (seat + 1) % state.view.players, 0
        game.observe(state, state.view.seat)
        state.view.seat, state.view.leak = seat, zlib.crc32(bytes(state.view))
        game.observe(state, seat)

    fault = first_fault(dataclasses.replace(game, state=leaky_state, observe=observe, sample=None))
    assert fault.check == "leak"
    assert str(fault).endswith("cannot know, in: leak")


def test_a_secret_that_a_move_writes_on_the_open_table_is_caught():
    game = find_game("spicy")

    def apply(state, move):
        game.apply(state, move)
        state.view.tucked = state.top_card

    fault = first_fault(dataclasses.replace(game, apply=apply, sample=None))
    assert fault.check == "leak"
    assert "tucked" in str(fault)


def test_a_sampler_that_loses_cards_is_caught():
    game = find_game("spicy")

    def sample(state, rng):
        game.sample(state, rng)
        state.deck[state.view.drawn :] = 0

    assert first_fault(dataclasses.replace(game, sample=sample)).check == "sampler"
