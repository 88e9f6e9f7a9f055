import copy
import random

import pytest

from montecard.sim.games.spicy import GAME
from montecard.sim.model.position import Position
from montecard.strategies.games.spicy.observation import sure_move
from tests.sim.games.spicy.positions import SPICE_IT_UP, position, wander


def sure(table):
    return next((name for name, move in table.named_moves().items() if move == sure_move(table.view())), None)


@pytest.mark.parametrize(
    ("card", "trophies", "move"), [("chili 2", 1, True), ("chili 7", 1, False), ("chili 2", 0, False)]
)
def test_a_true_last_card_for_a_second_trophy_is_sure(card, trophies, move):
    table = position(card)
    table.state.view.trophies[0] = trophies
    assert sure(table) == (next(name for name in table.named_moves() if name.endswith("as chili 2")) if move else None)


@pytest.mark.parametrize(("won", "jitter", "move"), [(2, 0, "pass"), (1, 0, None), (9, 1, None)])
def test_a_pass_that_ends_the_game_with_a_lead_is_sure(won, jitter, move):
    table = Position(GAME, 3, {"end_depth": 1, "end_jitter": jitter})
    table.state.view.cards_won[0] = won
    assert sure(table) == move


@pytest.mark.parametrize("players", [2, 4])
def test_a_sure_move_wins_whatever_follows(players):
    rng, found = random.Random(players), 0
    for block in range(40):
        rules = {"hand_size": 1, "end_depth": 14, "pass_draw": 2} | dict.fromkeys(rng.sample(SPICE_IT_UP, 3), True)
        for table in wander(Position(GAME, players, rules, block=block), rng):
            if (move := sure_move(table.view())) >= 0:
                seat, found, rest = table.mover, found + 1, copy.copy(table)
                rest.play(move)
                while not rest.over:
                    rest.play(rng.choice(rest.moves()))
                assert rest.winners == [seat]
    assert found > 3
