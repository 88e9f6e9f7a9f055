"""Kuhn poker's answers are known exactly, so they test the whole engine."""

import itertools
import random
from fractions import Fraction
from pathlib import Path

import pytest

import montecard
from montecard.kit import Position
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.loading.registry import find_game

EXAMPLES = Path(__file__).parents[2] / "examples"
KUHN, EQUILIBRIUM = EXAMPLES / "kuhn.py", EXAMPLES / "kuhn_equilibrium.strategy"
GAME = find_game(KUHN)


def best_reply_to_random(seat, card, moves=()):
    """Chips summed over the other's two cards, by going through the whole tree."""
    chips = 0
    for other in {0, 1, 2} - {card}:
        position = Position(GAME, 2)
        position.state.dealt[seat], position.state.dealt[1 - seat] = card, other
        position.play(*moves)
        chips += position.scores[seat]
    if position.over:
        return Fraction(chips)
    by_move = [best_reply_to_random(seat, card, (*moves, move)) for move in position.moves()]
    return max(by_move) if position.mover == seat else sum(by_move) / 2


BEST_REPLY = sum(itertools.starmap(best_reply_to_random, itertools.product(range(2), range(3)))) / 12


def test_keeps_the_contract():
    for seed in range(20):
        check_playthrough(GAME, 2, {}, seed, random.Random(seed))


@pytest.mark.parametrize(
    ("strategy", "chips"),
    [("random", 1 / 8), *((f'"{EQUILIBRIUM}"(bluff={bluff})', -1 / 18) for bluff in (0, 0.2, 0.333))],
)
def test_the_first_seat_wins_what_theory_says(strategy, chips):
    seat = montecard.run(KUHN, [strategy], games=2e6, seed=1, jobs=1).to_dict()["seats"][0]
    assert seat["score_low"] < chips < seat["score_high"] < seat["score_low"] + 0.005


def test_the_best_reply_to_random_wins_eleven_chips_in_24_hands():
    result = montecard.run(KUHN, [EXAMPLES / "kuhn_against_random.strategy", "random"], games=1e6, seed=1, jobs=1)
    player = result.to_dict()["players"][0]
    assert player["score_low"] < BEST_REPLY == Fraction(11, 24) < player["score_high"]


def exploited(field):
    return montecard.exploit(KUHN, against=field, metric="score", budget=1e6, games=1e6, seed=1, jobs=1).to_dict()


def test_exploit_finds_the_best_reply_to_random():
    assert exploited("random")["check"]["players"][0]["score"] == pytest.approx(float(BEST_REPLY), abs=0.01)


def test_exploit_finds_no_gain_against_the_equilibrium():
    assert exploited(EQUILIBRIUM)["check"]["players"][0]["score_low"] <= 0
