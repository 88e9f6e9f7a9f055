"""How often a claim's turning point is found, and its interval holds the truth, in Kuhn poker

To call with the queen wins 3 chips more than to fold against a bluffed jack, and loses 1 more against the king. So the
advice turns where the opponent bets a third of its jacks.
"""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import report
from montecard.analyses.claim.verdict import ask_claim
from montecard.analyses.experiment.question import Data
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


def claim(game: Any, folder: Path, bluffs: str, seed: int, drawn: str = "bluff=0:1, idle=0:1") -> Data:
    (path := folder / "opponent.strategy").write_text(OPPONENT.format(bluffs=bluffs), encoding="utf-8")
    options = {"strategy": f"{CAREFUL} but call when card == 1", "beats": CAREFUL, "metric": "score", "margin": 0.03}
    return ask_claim(game, **options, against=f"{path}({drawn})", seed=seed).answer(Runner(1))


def record(game: Any, folder: Path, shape: str, repetitions: int) -> tuple[float, float]:
    """The share of seeds that found the turn and held the truth in its interval, and that interval's mean width."""
    bluffs, truth = SHAPES[shape]
    turns = [claim(game, folder, bluffs, seed)["fields"][0]["turning_point"] for seed in range(repetitions)]
    found = [each for each in turns if (each["trait"], each["status"], each["holds"]) == ("bluff", "turns", "above")]
    held = sum(each["low"] <= truth <= each["high"] for each in found)
    return held / repetitions, sum(each["high"] - each["low"] for each in found) / max(len(found), 1)


def main(repetitions: int = 200) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            held, width = record(KUHN, Path(folder), shape, repetitions)
            report(f"{shape}: found, and covered", held, ".1%", least=0.9)
            report(f"{shape}: the interval's width, in a range of 1", width, ".3f")
