import copy
import random
from collections import Counter

import pytest

from montecard.sim.games.rummy111 import GAME
from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.model.position import Position
from tests.sim.games.rummy111.positions import NEARLY, hand_of, play_at_random, position


def sampled(table, seed):
    world, rng = copy.copy(table), Stream()
    world.state = GAME.recording_state()
    copy_record(world.state.view, table.view())
    world.state.mover = table.mover
    open_stream(rng, seed)
    GAME.sample(world.state, rng)
    return world


def scrambled(table, seed):
    world = copy.copy(table)
    GAME.scramble(world.state, table.mover, random.Random(seed))
    return world


WORLDS = pytest.mark.parametrize("other_world", [sampled, scrambled])


@WORLDS
def test_a_card_taken_face_up_stays_where_it_was_put_and_the_others_vary(other_world):
    table = position(NEARLY)
    table.play("take slot 0", "replace position 0")
    hands = [hand_of(other_world(table, seed), 0) for seed in range(10)]
    assert [len(set(cards)) > 1 for cards in zip(*hands, strict=True)] == [False, True, True, True, True]
    assert hands[0][0] == 31


@WORLDS
def test_reshuffled_cards_never_turn_up_among_those_dealt(other_world):
    table = position(NEARLY, pile=[2])
    table.play("refresh")
    never_seen = sorted([2, *hand_of(table, 1)])
    for seed in range(10):
        world = other_world(table, seed)
        assert sorted([world.state.market[0], *hand_of(world, 1)]) == never_seen


@WORLDS
def test_a_world_fits_the_view_through_many_reshuffles(other_world):
    table = Position(GAME, 5, {"hand_size": 21})
    for step in range(60):
        play_at_random(table, 7, step)
        world, view = other_world(table, step), table.view()
        assert bytes(world.view()) == bytes(view)
        assert sorted(GAME.all_cards(world.state)) == list(range(2, 112))
        for seat in range(5):
            for card, known in zip(hand_of(world, seat), view.known[seat].cards, strict=False):
                assert known in (card, -view.reshuffled_in[card])
    assert view.reshuffles > 3


def test_each_unseen_card_is_as_likely_to_be_the_face_down_one():
    table = position(NEARLY, face_up=(0, 1), pile=[2, 3])
    counts = Counter(sampled(table, seed).state.market[2] for seed in range(320))
    assert sorted(counts) == sorted([2, 3, 33, *hand_of(table, 1)])
    assert all(20 <= count <= 60 for count in counts.values())
