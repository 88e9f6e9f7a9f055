import copy
import random
from collections import Counter

import pytest

from montecard.sim.games.spicy import GAME
from montecard.sim.games.spicy.cards import CARD_NAMES
from montecard.sim.games.spicy.state import HISTORY, NOBODY
from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream, open_stream, subkey
from montecard.sim.model.position import Position
from tests.sim.games.spicy.positions import SPICE_IT_UP, position, unchallenged, wander

TWO = "chili 1, pepper 7"


def sampled(table, count=1):
    for key in range(count):
        state, rng = GAME.state(), Stream()
        copy_record(state.view, table.view())
        state.mover = table.mover
        open_stream(rng, subkey(1, key))
        GAME.sample(state, rng)
        yield state


def sizes(state):
    return [(sum(hand.copies), sum(hand.laid)) for hand in state.hands]


@pytest.mark.parametrize("players", [2, 5])
def test_a_world_has_the_same_cards_counts_trophies_and_clockwise_order(players):
    rules = {**dict.fromkeys(SPICE_IT_UP, True), "hand_size": 3, "end_depth": 25, "challenge_order": "clockwise"}
    for table in wander(Position(GAME, players, rules, seed=1), random.Random(1)):
        (world,), real = sampled(table), table.state
        assert Counter(GAME.all_cards(world)) == Counter(GAME.all_cards(real))
        assert (sizes(world), world.metrics.trophies) == (sizes(real), real.metrics.trophies)
        assert world.view.owner == NOBODY or world.hands[world.view.owner].laid[world.top_card]
        assert "decline" not in table.named_moves() or world.to_ask == real.to_ask


def test_cards_older_than_the_history_are_still_conserved():
    table = position(TWO, after="chili 2", pile=9)
    table.state.view.history_length = 3 * HISTORY
    table.play("play pepper 7 as chili 5")
    for world in sampled(table, 5):
        assert Counter(GAME.all_cards(world)) == Counter(GAME.all_cards(table.state))
        assert world.hands[0].laid[world.top_card]


def test_anothers_top_card_is_an_unseen_one_and_likelier_half_true_than_false():
    table = position(TWO, "chili 2, chili 2, chili 2", players=2)
    table.play("play pepper 7 as chili 2")
    tops = Counter(CARD_NAMES[world.top_card] for world in sampled(table, 400))
    assert "chili 2" not in tops
    half_true = 0.8 / (0.8 + 0.2)
    assert tops["spice wild"] + tops["number wild"] == pytest.approx(400 * half_true * 10 / 43, abs=24)


def test_lies_that_were_shown_make_a_lie_likelier():
    table = position("pepper 7, pepper 8, pepper 9, pepper 10", "wasabi 5, wasabi 6", players=2)
    table.play("play pepper 7 as chili 2")
    trusted = sum(CARD_NAMES[world.top_card] == "chili 2" for world in sampled(table, 200))
    table.play("challenge spice", "play pepper 8 as chili 2", "challenge spice", "play pepper 9 as chili 2")
    doubted = sum(CARD_NAMES[world.top_card] == "chili 2" for world in sampled(table, 200))
    assert (trusted, doubted) == pytest.approx((200 * 2 / 3, 200 * 2 / 5), abs=25)


def test_a_seats_own_top_card_is_one_that_it_laid():
    table = position(TWO, players=2)
    unchallenged(table, "play pepper 7 as chili 2", "pass")
    assert {CARD_NAMES[world.top_card] for world in sampled(table, 5)} == {"pepper 7"}


def test_worlds_end_lies_within_the_jitter_and_has_not_shown():
    table = Position(GAME, 2, {"end_depth": 4, "end_jitter": 3})
    table.state.worlds_end = 12 + 7
    table.play("pass", "pass")
    assert {world.worlds_end - 12 for world in sampled(table, 50)} == {3, 4, 5, 6, 7}


def test_in_a_random_order_any_of_the_others_may_still_be_asked():
    table = position(TWO, players=4, challenge_order="random")
    table.play("play pepper 7 as chili 2")
    one, other = (seat + 1 for seat in (1, 2, 3) if seat != table.mover)
    assert {world.to_ask for world in sampled(table, 40)} == {0, one, other, one << 3 | other, other << 3 | one}


def test_scrambling_changes_every_secret():
    table = Position(GAME, 4, {"end_jitter": 5})
    table.play(table.moves()[0])

    def secrets(state):
        return bytes(state.hands[0]), state.top_card, state.worlds_end, state.to_ask, bytes(state.cards)

    seen = []
    for seed in range(12):
        state = copy.copy(table.state)
        GAME.scramble(state, table.mover, random.Random(seed))
        assert Counter(GAME.all_cards(state)) == Counter(GAME.all_cards(table.state))
        seen.append(secrets(state))
    assert all(len(set(values)) > 1 for values in zip(*seen, strict=True))
