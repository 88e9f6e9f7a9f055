"""What the benchmarks share."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import montecard

MONTECARD = (sys.executable, "-m", "montecard")


def side_by_side(trials: Mapping[str, Callable[[], float]], rounds: int = 7) -> dict[str, float]:
    """Each trial's median figure. They take turns, after a round to warm up, so that all meet the same machine."""
    figures = [{name: trial() for name, trial in trials.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(each[name] for each in figures) for name in trials}


def ratio_of(trial: Callable[[], float], other: Callable[[], float], rounds: int) -> float:
    """The median of one figure over the other, each from the same round: a shared machine changes speed in spells."""
    return statistics.median([trial() / other() for _ in range(rounds + 1)][1:])


def games_a_second(game: str, strategies: Sequence[Any], games: int, jobs: int = 1, **options: Any) -> float:
    """The speed of a run, by the clock."""
    result = montecard.run(game, strategies, games=games, seed=1, jobs=jobs, **options)
    return result.games / result.seconds


def games_a_processor_second(game: str, strategies: Sequence[Any], games: int, **options: Any) -> float:
    """The speed of a run on one core, by processor time, which other work disturbs less than the clock."""
    began = time.process_time()
    played = montecard.run(game, strategies, games=games, seed=1, jobs=1, **options).games
    return played / (time.process_time() - began)


def decisions_a_second(game: str, strategies: Sequence[Any], games: int, **options: Any) -> float:
    """The speed of a run on one core, in decisions."""
    result = montecard.run(game, strategies, games=games, seed=1, jobs=1, **options).to_dict()
    return result["games"] * result["metrics"]["decisions"] / result["seconds"]


def wall_seconds(*command: str) -> float:
    """The seconds that a whole command takes."""
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def report(what: str, figure: float, form: str = ",.2f", least: float | None = None, most: float | None = None) -> None:
    """Prints a figure, and whether it meets its target."""
    bounds = [f"{word} {bound:{form}}" for word, bound in (("at least", least), ("at most", most)) if bound is not None]
    missed = (least is not None and figure < least) or (most is not None and figure > most)
    target = f"  target {' and '.join(bounds)}: {'MISSED' if missed else 'met'}" if bounds else ""
    print(f"{what:<68}{figure:>14{form}}{target}", flush=True)
