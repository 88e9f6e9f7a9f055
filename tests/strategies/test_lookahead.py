import copy
import random
from collections import Counter

import pytest

from benchmarks.worlds import compare
from montecard.sim.games import BUILT_IN
from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position

# What taking back must restore of the view that the mover had.
RESTORED = {
    "spicy": ("phase", "held", "legal", "pile", "owner", "hand_sizes", "history_length", "cards_won"),
    "cheese": ("phase", "queue", "slot"),
    "rummy111": ("phase", "hand", "taken", "refreshed", "market", "turns", "pile", "known", "out_of_reach"),
    "moustache": (
        "phase",
        "legal",
        "own",
        "trick",
        "leader",
        "tricks_left",
        "taken",
        "team_stars",
        "tricks_won",
        "played",
    ),
}


def moments(name, steps):
    """A random game's positions, each with the views and moves that led to it."""
    rng, position, past = random.Random(1), Position(find_game(name), 3, seed=1), []
    for _ in range(steps):
        legal = position.moves()
        past.append((position.view(), legal[-1] if len(legal) <= 4 and rng.random() < 0.7 else rng.choice(legal)))
        position.play(past[-1][1])
        position.view()
        yield position, past


def fields(name, view):
    return [repr(getattr(view, field)) for field in RESTORED[name]]


@pytest.mark.parametrize("name", BUILT_IN)
def test_taking_back_gives_legal_moves_and_the_views_in_which_they_were_made(name):
    game, checked = find_game(name), 0
    for position, past in moments(name, 45):
        state, earlier = copy.copy(position.state), reversed(past)
        # Spicy guesses the cards beneath the top one, and Go da Cheese the order of turns.
        for step in range(1 if name in ("spicy", "cheese") else 6 * (len(past) % 9 == 0)):
            move, alike = game.take_back(state, step)
            if move < 0:
                break
            state.view.seat = state.mover
            game.observe(state, state.mover)
            assert game.allows(state.view, move)
            assert alike > 0
            view = next(view for view, made in earlier if (view.seat, made) == (state.mover, move))
            is_guessed = name == "spicy" and game.name_move(view, move) == "pass"
            assert is_guessed or fields(name, state.view) == fields(name, view)
            checked += 1
    assert checked > 15


@pytest.mark.parametrize("name", BUILT_IN)
def test_varying_a_world_keeps_its_cards_and_what_the_seat_knows(name):
    *_, (position, _) = moments(name, 41)
    game, view, world, rng = position.game, position.view(), position.game.state(), Stream()
    copy_record(world.view, view)
    world.mover = view.seat
    game.sample(world, rng)
    first = bytes(world)
    for _ in range(60):
        game.vary(world, rng)
        game.observe(world, view.seat)
        assert bytes(world.view) == bytes(view)
    assert bytes(world) != first
    assert Counter(game.all_cards(world)) == Counter(game.all_cards(position.state))


@pytest.mark.slow
def test_weighed_worlds_picture_a_rummy_hand_as_far_along_as_it_is():
    figures = compare("rummy111", "expert", games=4)
    assert figures["even"] - figures["truth"] > 2
    assert abs(figures["weighed"] - figures["truth"]) < 1
    assert figures["weighed error"] < figures["even error"] / 2
