"""How often intervals hold the truth, and verdicts are wrong, over many seeds

The truth comes from symmetry where there is one, and otherwise from one long run on a seed of its own.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.measure import report
from benchmarks.raffle import RAFFLE
from benchmarks.rare_verdicts import DECIDABLE, HARD, record
from montecard.analyses.commands import ClaimRequest, RunRequest
from montecard.analyses.results.shared import Values
from montecard.sim.parallel.runner import Runner

GAME, TRUTH_SEED = "spicy", 10**9
RUN_GAMES = 2000


@dataclass(frozen=True)
class CalibratedClaim:
    """A claim to repeat. `at_truth` puts its bound on the true value, where stopping early does the most harm."""

    name: str
    options: dict[str, Any]
    at_truth: bool = False
    symmetric: bool = False


RUNS = {
    "": ["threshold(pile=3)", "threshold"],
    " near 0": ["threshold(pile=6)", "threshold"],
}
CLAIMS = (
    CalibratedClaim(
        "comparison, effect at the margin",
        {"strategy": "threshold", "beats": "threshold(pile=4)", "margin": 0.035, "max_games": 20_000},
    ),
    CalibratedClaim(
        "two equal players (0 by symmetry)",
        {"strategies": ["threshold", "threshold", "honest"], "players": 3, "metric": "win_rate(0) - win_rate(1)"}
        | {"above": 0, "margin": 0.1, "max_games": 6000},
        symmetric=True,
    ),
    CalibratedClaim(
        "win rate near 0, bound at the truth",
        {"strategies": RUNS[" near 0"], "players": 4, "metric": "win_rate", "margin": 0.02, "max_games": 8000},
        at_truth=True,
    ),
    CalibratedClaim(
        "ratio, bound at the truth",
        {"strategies": "threshold", "metric": "challenges_won / challenges", "margin": 0.02, "max_games": 4000},
        at_truth=True,
    ),
    CalibratedClaim(
        "mean of a rare event, bound at the truth",
        {"strategies": "threshold", "metric": "mean(challenge.won where is_wild and declared_number == 10)"}
        | {"margin": 0.15, "max_games": 3000},
        at_truth=True,
    ),
    CalibratedClaim(
        "advice that seldom applies",
        {"strategy": "threshold but challenge when pile == 4 and hand == 7 and owner_hand == 1", "beats": "threshold"}
        | {"max_games": 8000},
    ),
    CalibratedClaim(
        "score under two rules, bound at the truth",
        {"strategies": RUNS[""], "players": 4, "metric": "score", "versus_rules": {"end_depth": 25}}
        | {"margin": 0.3, "max_games": 8000},
        at_truth=True,
    ),
    CalibratedClaim(
        "four fields, all together",
        {"strategy": "threshold", "beats": "threshold(pile=4)", "against": ["threshold(pile=4)", "threshold(pile=6)"]}
        | {"players": "3:4", "margin": 0.08, "max_games": 12_000},
    ),
)
# The true effect in hundredths of the margin, and its verdict. 66 and 134 are a third of it from an edge.
ZONES = {
    -134: "refuted",
    -66: "no practical difference",
    0: "no practical difference",
    40: "no practical difference",
    66: "no practical difference",
    100: "on the margin",
    134: "supported",
    300: "supported",
}


def _run_figures(data: Values) -> dict[str, tuple[float, float, float]]:
    player, seat = data["players"][0], data["seats"][0]
    return {
        "win rate": (player["win_rate"], player["win_low"], player["win_high"]),
        "score": (player["score"], player["score_low"], player["score_high"]),
        "seat's win rate": (seat["win_rate"], seat["win_low"], seat["win_high"]),
        "length": (data["metrics"]["plays"], *data["metric_intervals"]["plays"]),
    }


def run_coverage(strategies: Sequence[str], repetitions: int, truth_games: int) -> dict[str, float]:
    """The share of repeated runs whose interval holds the truth, for each figure of a run."""
    truth = _run_figures(
        RunRequest(GAME, strategies, players=4, games=truth_games, seed=TRUTH_SEED).ask().answer(Runner(1))
    )
    held = dict.fromkeys(truth, 0)
    for seed in range(repetitions):
        data = RunRequest(GAME, strategies, players=4, games=RUN_GAMES, seed=seed).ask().answer(Runner(1))
        for name, (_, low, high) in _run_figures(data).items():
            held[name] += low <= truth[name][0] <= high
    return {name: count / repetitions for name, count in held.items()}


def _is_wrong(verdict: str, beyond_bound: float, margin: float) -> bool:
    """Whether a verdict is wrong. On a zone's edge, supported and refuted both are. Only a comparison has a margin."""
    return {
        "supported": beyond_bound <= margin,
        "refuted": beyond_bound >= -margin,
        "no practical difference": abs(beyond_bound) > margin,
        "undecided": False,
    }[verdict]


def _truths(case: CalibratedClaim, games: int) -> list[float]:
    if case.symmetric:
        return [0.0]
    long = case.options | {"above": 0, "margin": 1e-9, "max_games": games}
    return [row["estimate"] for row in ClaimRequest(GAME, **long, seed=TRUTH_SEED).ask().answer(Runner(1))["fields"]]


def claim_record(case: CalibratedClaim, repetitions: int, truth_games: int) -> tuple[float, float]:
    """The share of claims in which every interval held the truth, and in which any verdict was wrong."""
    held, wrong = 0, 0
    truths = _truths(case, truth_games)
    options = case.options | ({"above": truths[0]} if case.at_truth else {})
    for seed in range(repetitions):
        data = ClaimRequest(GAME, **options, seed=seed).ask().answer(Runner(1))
        rows = list(zip(data["fields"], truths, strict=True))
        held += all(row["low"] <= truth <= row["high"] for row, truth in rows)
        is_paired = data["fields"][0]["baseline"] is not None
        wrong += any(_is_wrong(row["verdict"], truth - data["above"], row["margin"] * is_paired) for row, truth in rows)
    return held / repetitions, wrong / repetitions


def raffle_verdicts(edge: int, players: int, repetitions: int) -> tuple[Counter[str], float]:
    """The verdicts and mean games of a default claim, for an effect of `edge` hundredths of the margin."""
    meek, found, games = "random but meek", Counter[str](), 0
    for seed in range(repetitions):
        options = {"strategy": "random but bold", "beats": meek, "players": players, "rules": {"edge": edge}}
        (row,) = ClaimRequest(RAFFLE, **options, explain=False, seed=seed).ask().answer(Runner(1))["fields"]
        found["on the margin" if row["on_edge"] else row["verdict"]] += 1
        games += row["games"]
    return found, games / repetitions


def main(repetitions: int = 1000, truth_games: int = 3_000_000) -> None:
    print(f"run: {2 * repetitions:,} repetitions of {RUN_GAMES:,} games; claim: {repetitions:,} repetitions")
    for kind, strategies in RUNS.items():
        for name, share in run_coverage(strategies, 2 * repetitions, truth_games).items():
            if not kind or name == "win rate":
                report(f"run, {name}{kind}: covered", share, ".1%", least=0.93, most=0.97)
    sampling_error = 2 * math.sqrt(0.95 * 0.05 / repetitions)
    for case in CLAIMS:
        held, wrong = claim_record(case, repetitions, truth_games)
        report(f"claim, {case.name}: covered", held, ".1%", least=0.95 - sampling_error)
        report(f"claim, {case.name}: wrong", wrong, ".1%", most=0.05)
    print(f"one verdict, in a raffle with a known effect: {repetitions // 10:,} repetitions")
    for players, (edge, verdict) in itertools.product((2, 4, 6), ZONES.items()):
        found, games = raffle_verdicts(edge, players, repetitions // 10)
        name = f"{players} players, {edge / 100:+} margins, {games:,.0f} games: {verdict}"
        report(name, found[verdict] / found.total(), ".1%", least=None if edge == 100 else 0.95)
    print(f"rare and skewed quantities: {repetitions // 10:,} repetitions, or {repetitions // 5:,} of the hard ones")
    for name, question in DECIDABLE.items():
        wrong, decided = record(question, repetitions // 10)
        report(f"{name}: wrong", wrong, ".1%", most=0.05)
        report(f"{name}: decided", decided, ".1%", least=0.8)
    for name, question in HARD.items():
        report(f"{name}: wrong", record(question, repetitions // 5)[0], ".1%", most=0.05)
