"""What each game knows of a seat."""

import copy
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.games.cheese import features as cheese
from montecard.sim.games.cheese.cards import PICK, UNKNOWN
from montecard.sim.games.moustache import features as moustache
from montecard.sim.games.rummy111 import features as rummy
from montecard.sim.games.rummy111.hands import put
from montecard.sim.games.rummy111.state import ADD_LEFT, REPLACE
from montecard.sim.games.spicy import features as spicy
from montecard.sim.games.spicy import state
from montecard.sim.games.spicy.cards import CHALLENGE_SPICE
from tests.sim.games.cheese.positions import table
from tests.sim.games.moustache import building
from tests.sim.games.rummy111 import positions as rummy_positions
from tests.sim.games.spicy.positions import position, unchallenged


def by_seat(game, name, view, *move):
    (fact,) = (each for each in game.FACTS if each.name == name)
    return [fact.value(view, seat, *move) for seat in range(view.players)]


def seats(game, name, view, *move):
    (word,) = (each for each in game.SEAT_WORDS if each.name == name)
    return [seat for seat in range(view.players) if word.value(view, *move) >> seat & 1]


def test_spicy_remembers_who_passed_on_what_and_who_challenges():
    game = position("chili 1, chili 2, pepper 9", "wasabi 7, wasabi 8", "wasabi 1, pepper 2")
    unchallenged(game, "play chili 1 as chili 1", "pass")
    game.play("play wasabi 1 as chili 4")
    assert by_seat(spicy, "passed_on_spice", game.view(), CHALLENGE_SPICE) == [0, 1, 0]
    assert seats(spicy, "owner", game.view()) == [2]
    game.play("challenge spice")
    assert seats(spicy, "owner", game.view()) == []
    game.play("play pepper 2 as pepper 2")
    assert by_seat(spicy, "passed_on_spice", game.view(), CHALLENGE_SPICE) == [0, 0, 0]
    assert by_seat(spicy, "challenge_rate", game.view()) == [1 / 2, 0, 0]
    assert [by_seat(spicy, name, game.view()) for name in ("lies", "passes")] == [[0, 0, 1], [0, 1, 0]]


def plain_counts(view, seat):
    """Passes, challenges, the others' plays, lies, truths and the spices passed on, from one entry after another."""
    counts, spices, play, has_pile = Counter(), 0, None, False
    for index in range(state.oldest_entry(view), view.history_length):
        entry = state.entry_at(view, index)
        kind, is_own = state.entry_kind(entry), state.entry_seat(entry) == seat
        counts[kind] += is_own
        if kind <= state.COPIED:
            play, has_pile, counts["plays"] = entry, True, counts["plays"] + (not is_own)
        elif kind == state.CHALLENGED and play is not None and state.entry_seat(play) == seat:
            counts["truths" if state.entry_card(play) == state.entry_card(entry) else "lies"] += 1
        spices |= int(kind == state.PASSED and is_own and has_pile) << state.entry_card(play or 0) // 10
        has_pile &= kind != state.CHALLENGED
    rate = counts[state.CHALLENGED] / max(counts["plays"], 1)
    return [counts[state.PASSED], counts[state.CHALLENGED], rate, counts["lies"], counts["truths"], spices]


@settings(max_examples=30)
@given(st.integers(0, 3 * state.HISTORY), st.randoms(use_true_random=True))
def test_spicy_counts_all_that_its_history_holds(length, rng):
    view = position("chili 1", "wasabi 7", "pepper 2").view()
    for _ in range(length):
        state.remember(view, rng.choice([*range(6), state.PLAYED]), rng.randrange(3), rng.choice([0, 11, 22]), 0)
    facts = [by_seat(spicy, name, view) for name in ("passes", "challenges", "challenge_rate", "lies", "truths")]
    for seat in range(3):
        assert [*(each[seat] for each in facts), spicy.spices_passed_on(view, seat)] == plain_counts(view, seat)


@pytest.mark.parametrize("size", [2, 14, 15, 32])
def test_rummy_measures_every_placing_as_it_would_the_hand_that_is_left(size):
    cards = random.Random(size).sample(range(2, 100), size)
    view = rummy_positions.position([50, 60], market=(100, 101, 105)).view()
    view.hand.size, view.hand.cards[:size] = size, cards
    view.taken, moves = 110, np.arange(ADD_LEFT, REPLACE + size)
    features, found = {feature.name: feature for feature in rummy.FEATURES}, np.zeros(len(moves))
    for name in ("missing_down", "run_clowns", "keepers"):
        features[f"{name}_after"].values(view, moves.tolist(), len(moves), found)
        for place in {0, 1, 2, len(moves) // 2, len(moves) - 1}:
            after = copy.copy(view)
            put(after.hand.cards, size, int(moves[place]), view.taken)
            assert found[place] == features[name].value(after)


def test_cheese_scores_the_queues_as_they_look():
    game = table("1 fat_mouse, 2 mouse, 0 mouse, 1 mouse", "1 mouse, 1 mouse, 2 cat")
    assert by_seat(cheese, "score", game.view()) == [1, 2, 3]
    assert by_seat(cheese, "mice", game.view(), PICK) == [1, 2, 1]
    assert by_seat(cheese, "prey", game.view(), PICK) == [0, 2, 1]
    assert by_seat(cheese, "prey", game.view(), PICK + 1) == [0, 0, 0]
    assert [seats(cheese, "in_front", game.view(), PICK + queue) for queue in range(3)] == [[1], [2], []]
    game.state.view.queues[1].cards[2] = UNKNOWN
    assert by_seat(cheese, "score", game.view()) == [1, 4, 2]


def test_moustache_knows_who_failed_to_follow():
    hands = ("g5 g1 p2 p3", "o7 o1 o2 o3", "g4 g9 p5 p6", "b1 b2 b3 g2")
    view = building.play(building.position(*hands), "g5 o7").view()
    assert by_seat(moustache, "lacks", view, building.card("g4")) == [0, 1, 0, 0]
    assert by_seat(moustache, "lacks", view, building.card("p5")) == [0, 0, 0, 0]
    assert by_seat(moustache, "has_played", view) == [1, 1, 0, 0]
    assert [seats(moustache, name, view) for name in ("partner", "rivals", "opener", "winner")] == [
        [0],
        [1, 3],
        [0],
        [1],
    ]


def test_rummy_reads_a_players_order_from_the_cards_taken_face_up():
    game = rummy_positions.position([50, 60, 70, 80, 90], market=(100, 20, 105))
    assert by_seat(rummy, "wants", game.view(), 1) == [0, 0]
    game.play("take slot 0", "replace position 0")  # it sorts downwards, and has its first card
    assert by_seat(rummy, "known", game.view()) == [1, 0]
    assert [by_seat(rummy, "wants", game.view(), slot)[0] for slot in range(3)] == [1, 1, 0]
