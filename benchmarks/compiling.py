"""The wait for text rules that were never seen, from one line to a hundred."""

import os
import random
import statistics
import sys
import tempfile
import time
from functools import partial
from unittest import mock

from benchmarks.measure import report, wall_seconds
from benchmarks.text_rules import ONE_RULE
from montecard.sim.loading.registry import find_game
from montecard.strategies.spec import read_player

NEW_LINES = (
    "threshold but challenge when owner_hand <= 2 and pile > 1",
    "threshold but play when is_wild and hand > 2 prefer -declared_number",
    "threshold but challenge only when owner_offset == 1 or chance(0.1)",
)
OF_THE_VIEW = ("pile", "hand", "owner_hand", "deck_left", "score", "lead", "trophies", "wilds")
OF_A_MOVE = ("truth", "declared_number", "card_number", "unseen")


def _made_up(count: int, seed: int) -> str:
    rng = random.Random(seed)

    def test(words: tuple[str, ...]) -> str:
        return f"{rng.choice(words)} {rng.choice(['<', '>', '=='])} {rng.randint(1, 9)}"

    def rule() -> str:
        when = f"when {test(OF_THE_VIEW)} and {test(OF_THE_VIEW)} and"
        play = f"play {when} {test(OF_A_MOVE)} prefer -{rng.choice(OF_A_MOVE)}"
        return rng.choice([play, f"challenge {when} {test(OF_THE_VIEW)}"])

    return "threshold but " + "; ".join(rule() for _ in range(count))


def _start_up(spec: str) -> partial[float]:
    flags = "-p", spec, "-p", "threshold", "--games", "100", "--seed", "1"
    return partial(wall_seconds, sys.executable, "-P", "-m", "montecard", "run", "spicy", *flags)


def _new_rules() -> None:
    """Times unseen rules in a cache of its own, which has seen the game and one other line."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        _start_up(ONE_RULE)()
        times = [(_start_up(line)(), _start_up(line)()) for line in NEW_LINES]
        added = statistics.median((new - warm) / warm for new, warm in times)
        report("time added by a line never seen / warm start-up", added, most=2)
        report("seconds for 10 new rules", _start_up(_made_up(10, 0))(), ".1f")
        for seed, which in enumerate(("a game's first strategy of 100 rules", "another of 100"), 1):
            report(f"seconds for {which}", _start_up(_made_up(100, seed))(), ".1f")


def _sweeping() -> None:
    game = find_game("spicy")
    read_player(game, ONE_RULE).policy.program(game)
    began = time.thread_time()
    for pile in range(1000):
        read_player(game, f"threshold but challenge only when pile >= {pile}").policy.program(game)
    report("milliseconds to read and seat a line with another number", time.thread_time() - began, most=1)


def main() -> None:
    _new_rules()
    _sweeping()
