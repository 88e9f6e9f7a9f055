"""How often `tune` picks what an exhaustive sweep shows to be best, and for what share of that sweep's games."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import montecard
from benchmarks.measure import report

SEEDS = 20
GAMES = 20_000
TRUTH = 10  # the sweep that stands for the truth has so many times the games of the one that `tune` is to undercut


@dataclass(frozen=True)
class Problem:
    """A tuning's options, and the loss by which its pick is judged."""

    table: dict[str, Any]
    aim: dict[str, Any]
    measure: str
    loss: Callable[[float], float]


PROBLEMS = {
    "end_depth for 30 plays": Problem(
        {"strategies": ["threshold"], "vary": {"end_depth": "10:70"}, "rules": {"end_jitter": 3}},
        {"target": {"plays": 30}},
        "plays",
        lambda plays: abs(plays - 30),
    ),
    "casual's best suspicion": Problem(
        {"strategies": ["casual", "threshold"], "vary": {"suspicion": "0:0.2:0.005"}},
        {"maximize": "win_rate"},
        "win_rate",
        lambda rate: -rate,
    ),
    "end_depth for even seats": Problem(
        {"strategies": ["threshold"], "vary": {"end_depth": "10:50"}, "rules": {"end_jitter": 3}},
        {"minimize": "seat_advantage"},
        "seat_advantage",
        lambda gap: gap,
    ),
}


def _measure(name: str, problem: Problem, jobs: int | None = None) -> None:
    table = {"game": "spicy", "players": 4, "jobs": jobs, **problem.table}
    rows = montecard.sweep(**table, measures=problem.measure, games=TRUTH * GAMES, seed=SEEDS).to_dict()["rows"]
    losses = {str(row["values"]): problem.loss(row["measures"][problem.measure]["value"]) for row in rows}
    good, shares = 0, []
    for seed in range(SEEDS):
        (answer,) = montecard.tune(**table, **problem.aim, games=GAMES, seed=seed).to_dict()["answers"]
        good += losses[str(answer["best"])] - min(losses.values()) <= answer["precision"]
        shares.append(answer["games"] / (len(rows) * GAMES))
    report(f"{name}: seeds of {SEEDS} within the stated precision", good, "d", least=SEEDS - 1)
    report(f"{name}: largest share of a sweep's games", max(shares), ".3f", most=0.25)


def main() -> None:
    for name, problem in PROBLEMS.items():
        _measure(name, problem)
