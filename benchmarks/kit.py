"""No Thanks! written with piles and lists, against the same game in sets of bits, and against itself uncompiled."""

import time
from functools import partial
from pathlib import Path

from benchmarks.measure import report, side_by_side
from montecard.analyses.experiment.setup import Setup, set_up

PLAIN = str(Path(__file__).parents[1] / "examples" / "no_thanks.py")
BITS = str(Path(__file__).with_name("no_thanks_bits.py"))
PLAYERS = {"random play": "random", "text rules": "random but take when cost <= 8 but pass when cost > 8"}


def _games_a_second(setup: Setup, games: int) -> float:
    """Of processor time."""
    began = time.process_time()
    setup.play(0, games)
    return games / (time.process_time() - began)


def _speeds(spec: str, sizes: dict[str, int]) -> list[float]:
    trials = {game: partial(_games_a_second, set_up(game, [spec], 3, None, 1), games) for game, games in sizes.items()}
    return list(side_by_side(trials, rounds=15).values())


def main() -> None:
    for name, spec in PLAYERS.items():
        plain, bits = _speeds(spec, {PLAIN: 8000, BITS: 8000})
        report(f"{name}: games a second with piles", plain, ",.0f")
        report(f"{name}: with piles / with sets of bits", plain / bits, least=0.5)
    plain, uncompiled = _speeds("random", {PLAIN: 8000, f"uncompiled {PLAIN}": 20})
    report("random play: games a second uncompiled", uncompiled, ",.0f")
    report("random play: compiled / uncompiled", plain / uncompiled, ",.0f")
