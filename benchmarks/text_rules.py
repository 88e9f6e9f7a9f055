"""Text and Python strategies against a built-in one, and the wait for a line that was never seen."""

import os
import statistics
import tempfile
import time
from functools import partial
from unittest import mock

from benchmarks.measure import MONTECARD, games_a_second, report, side_by_side, wall_seconds
from montecard.sim.loading.registry import find_game
from montecard.strategies.spec import read_player
from montecard.strategy import below, words

GAMES = 200_000
BUILT_IN = "threshold(pile=3)"
ONE_RULE = "threshold but challenge only when pile >= 3"
THREE_RULES = (
    "threshold(pile=3) but play when truth == 2 prefer -declared_number;"
    " play when truth == 1 prefer -declared_number; play prefer -card_number"
)
NEW_LINES = (
    "threshold but challenge when owner_hand <= 2 and pile > 1",
    "threshold but play when is_wild and hand > 2 prefer -declared_number",
    "threshold but challenge only when owner_offset == 1 or chance(0.1)",
)

spicy = words("spicy")


def in_python(view: object, moves: list[int], rng: object, pile: int = 3) -> int:
    challenges, plays = spicy.challenge_moves(view), spicy.play_moves(view)
    if len(challenges) > 0 and spicy.pile(view) >= pile:
        return challenges[below(rng, len(challenges))]
    best, best_truth = moves[-1], -1
    for move in plays:
        if spicy.truth(view, move) > best_truth:
            best, best_truth = move, spicy.truth(view, move)
    return best


def _speeds() -> None:
    tables = {
        "built in": (BUILT_IN, GAMES),
        "one": (ONE_RULE, GAMES),
        "three": (THREE_RULES, GAMES // 4),
        "python": (in_python, GAMES // 10),
    }
    speed = side_by_side(
        {name: partial(games_a_second, "spicy", [spec], games, players=4) for name, (spec, games) in tables.items()}
    )
    report("one challenge rule in all seats / the built-in's speed", speed["one"] / speed["built in"], least=0.70)
    report("three play rules in all seats / the built-in's speed", speed["three"] / speed["built in"], least=0.25)
    report("a Python strategy that rates each play / the built-in's speed", speed["python"] / speed["built in"])


def _start_up(spec: str) -> float:
    return wall_seconds(*MONTECARD, "run", "spicy", "-p", spec, "-p", "threshold", "--games", "100", "--seed", "1")


def _new_lines() -> None:
    """In a cache of its own, which has seen the game and one other line."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        _start_up(ONE_RULE)
        times = [(_start_up(line), _start_up(line)) for line in NEW_LINES]
    added = statistics.median((new - warm) / warm for new, warm in times)
    report("time added by a line never seen / warm start-up", added, most=2)


def _sweeping() -> None:
    game = find_game("spicy")
    read_player(game, ONE_RULE).plan.program(game)
    began = time.thread_time()
    for pile in range(1000):
        read_player(game, f"threshold but challenge only when pile >= {pile}").plan.program(game)
    report("milliseconds to read and seat a line with another number", time.thread_time() - began, most=1)


def main() -> None:
    _speeds()
    _new_lines()
    _sweeping()
