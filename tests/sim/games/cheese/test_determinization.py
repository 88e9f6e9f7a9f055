import copy
import random
from collections import Counter

import pytest

from montecard.sim.games.cheese import GAME
from montecard.sim.games.cheese.cards import CARDS, MARKED_CAT, MARKED_MOUSE, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.state import true_card
from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream, open_stream
from tests.sim.games.cheese.positions import hold, played, table


def sampled(position, key):
    world, rng = GAME.state(), Stream()
    open_stream(rng, key)
    copy_record(world.view, position.view())
    world.mover = position.mover
    GAME.sample(world, rng)
    return world


def scrambled(position, key):
    position.view()
    world = copy.copy(position.state)
    GAME.scramble(world, position.mover, random.Random(key))
    return world


@pytest.mark.parametrize("make", [sampled, scrambled])
@pytest.mark.parametrize("moves", [0, 7, 22, 41, 63, 80, 101])
def test_a_world_keeps_the_cards_and_all_that_was_shown(make, moves):
    position = played(moves, 4, seed=moves)
    for key in range(5):
        world = make(position, key)
        GAME.observe(world, position.mover)
        assert bytes(world.view) == bytes(position.view())
        assert Counter(GAME.all_cards(world)) == Counter(GAME.all_cards(position.state))
        assert [sum(hand.copies) for hand in world.hands] == [seat.hand for seat in world.view.seats]
        for queue in world.view.queues:
            for place in range(queue.length):
                shows = queue.cards[place]
                fitting = {UNKNOWN: range(len(CARDS)), UNKNOWN_MARKED: (MARKED_MOUSE, MARKED_CAT)}.get(shows, [shows])
                assert true_card(world, queue, place) in fitting


@pytest.mark.parametrize("make", [sampled, scrambled])
def test_every_arrangement_that_fits_is_equally_likely(make):
    rules = {"copies.mouse": 1, "copies.fat_mouse": 0, "copies.king_mouse": 0}
    position = hold(table(rules=rules), "dog marked_mouse mouse")
    position.state.decks[0].cards[:3] = [CARDS.index(card) for card in ("marked_mouse", "cat", "marked_cat")]
    position.play("place", "pick queue 0", "lay dog", "lay marked mouse", "hide", "lay mouse")
    first, second = zip(*(make(position, key).hands[0].laid[:2] for key in range(1200)), strict=True)
    # The second card is one of three marked ones, and the first is one of the four cards then left.
    shares = {"marked_mouse": 1 / 3, "marked_cat": 1 / 6, "cat": 1 / 4, "dog": 1 / 4}
    assert {CARDS[card]: count / 1200 for card, count in Counter(first).items()} == pytest.approx(shares, abs=0.04)
    assert second.count(MARKED_CAT) / 1200 == pytest.approx(1 / 3, abs=0.04)


@pytest.mark.parametrize("make", [sampled, scrambled])
def test_a_player_does_not_know_the_order_of_their_own_deck(make):
    position = table()
    assert len({make(position, key).decks[0].cards[11] for key in range(30)}) > 2
