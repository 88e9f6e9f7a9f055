"""How often a claim's turning point is found, and its interval holds the truth: on known curves, and in Kuhn poker

To call with the queen wins 3 chips more than to fold against a bluffed jack, and loses 1 more against the king. So the
advice turns where the opponent bets a third of its jacks.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import report
from montecard.analyses.claim.curves import FURTHER, LEVELS, Reading, Tracing, trace
from montecard.analyses.claim.task import BINS
from montecard.analyses.commands import ClaimRequest
from montecard.analyses.results.shared import Values
from montecard.sim.parallel.runner import Runner

KUHN = str(Path(__file__).parents[1] / "examples" / "kuhn.py")
CAREFUL = "random but call when card == 2; check; fold"
OPPONENT = """param bluff = 0.5 from 0 to 1
param idle = 0.5 from 0 to 1
bet when card == 2 and idle >= 0
bet when card == 0 and {bluffs}
call when card == 2
check
fold
"""
SHAPES = {
    "a straight line": ("chance(bluff)", 1 / 3),
    "a curve": ("chance(bluff * bluff * bluff * bluff)", 3**-0.25),
    "a step": ("bluff > 0.44", 0.44),
}
Shape = Callable[[np.ndarray], np.ndarray]
# From 0 to 1, with the level at which each crosses 0. They are tried with each of ERRORS, and margins of 0 and MARGIN.
TURNING: dict[str, tuple[Shape, float]] = {
    "straight": (lambda x: x - 0.3, 0.3),
    "bent": (lambda x: 0.2 - x**4, 0.2**0.25),
    "stepped": (lambda x: np.sign(x - 0.44) / 2, 0.44),
    "saturating": (lambda x: 0.3 - np.exp(-8 * x), -np.log(0.3) / 8),
    "saturating at both ends": (lambda x: np.tanh(9 * (x - 0.6)) / 2, 0.6),
}
# These lie on the edge of the lowest zone for a stretch, and never below it.
NOT_TURNING: dict[str, Shape] = {
    "flat": lambda x: 0 * x,
    "flat, then rising": lambda x: np.maximum(x - 0.6, 0) * 3,
    "flat, then a step": lambda x: (x > 0.9) / 2,
    "fading": lambda x: np.exp(-12 * x),
}
ERRORS, MARGIN, TRAITS = (0.005, 0.02, 0.05), 0.05, 5


def _tracing(shape: Shape, error: float, margin: float, rng: np.random.Generator) -> Tracing:
    """A trait whose games are normal noise round a curve. The claim's own games give each level about `error`."""
    truths = shape((np.arange(8 * BINS) + 0.5) / (8 * BINS)).reshape(BINS, -1).mean(axis=1)
    bin_error = error * (BINS / (LEVELS - 1)) ** 0.5
    bins = rng.normal(truths, bin_error)

    def window(start: int, stop: int) -> tuple[float, float]:
        return bins[start:stop].mean(), bin_error / (stop - start) ** 0.5

    def measure(levels: np.ndarray, multiples: Sequence[float], deals: str) -> list[Reading]:
        errors = error / np.sqrt(multiples)
        return list(map(Reading, levels, rng.normal(shape(levels), errors), errors))

    return Tracing(window, measure, np.linspace(0, 1, LEVELS), margin, TRAITS, error, error / FURTHER**0.5)


def searched(shape: Shape, error: float, margin: float, repetitions: int) -> list[Values]:
    """What the search finds among several traits, of which one has this curve, and the others its average."""
    rng, average = np.random.default_rng(1), shape(np.linspace(0, 1, 1000)).mean()
    shapes = [shape, *[lambda x: average + 0 * x] * (TRAITS - 1)]
    traced = [trace([_tracing(each, error, margin, rng) for each in shapes]) for _ in range(repetitions)]
    return [found for _, _, found in filter(None, traced)]


def coverage(name: str, error: float, margin: float, repetitions: int) -> float:
    """The share of searches that found the turn, and held the truth in its interval."""
    shape, truth = TURNING[name]
    found = searched(shape, error, margin, repetitions)
    return sum(each["status"] == "turns" and each["low"] <= truth <= each["high"] for each in found) / repetitions


def false_turns(name: str, error: float, margin: float, repetitions: int) -> float:
    """The share of searches that find a turn in a curve that has none."""
    found = searched(lambda x: NOT_TURNING[name](x) - margin, error, margin, repetitions)
    return sum(each["status"] == "turns" for each in found) / repetitions


def claim(
    game: Any, folder: Path, bluffs: str, seed: int, drawn: str = "bluff=0:1, idle=0:1", margin: float = 0.03
) -> Values:
    """The result of the claim about calling with the queen, against an opponent who `bluffs`."""
    (path := folder / "opponent.strategy").write_text(OPPONENT.format(bluffs=bluffs), encoding="utf-8")
    options = {"strategy": f"{CAREFUL} but call when card == 1", "beats": CAREFUL, "metric": "score", "margin": margin}
    return ClaimRequest(game, **options, against=f"{path}({drawn})", seed=seed).ask().answer(Runner(1))


def record(game: Any, folder: Path, shape: str, repetitions: int) -> tuple[float, float]:
    """The share of seeds that found the turn and held the truth in its interval, and that interval's mean width."""
    bluffs, truth = SHAPES[shape]
    turns = [claim(game, folder, bluffs, seed)["fields"][0]["turning_point"] for seed in range(repetitions)]
    found = [each for each in turns if (each["trait"], each["status"], each["holds"]) == ("bluff", "turns", "above")]
    held = sum(each["low"] <= truth <= each["high"] for each in found)
    return held / repetitions, sum(each["high"] - each["low"] for each in found) / max(len(found), 1)


def main(repetitions: int = 200) -> None:
    trials = [(error, margin, 10 * repetitions) for error in ERRORS for margin in (0, MARGIN)]
    for name in TURNING:
        report(
            f"{name}: found, and covered, at worst", min(coverage(name, *each) for each in trials), ".1%", least=0.95
        )
    for name in NOT_TURNING:
        report(f"{name}: a false turn, at worst", max(false_turns(name, *each) for each in trials), ".1%", most=0.05)
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            held, width = record(KUHN, Path(folder), shape, repetitions)
            report(f"{shape}: found, and covered", held, ".1%", least=0.95)
            report(f"{shape}: the interval's width, in a range of 1", width, ".3f")
