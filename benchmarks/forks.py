"""Comparisons of strategies, in processor time beside another commit's: make bench ONLY=forks COMMIT=NAME

Each claim is among `crowd`, has its turning point, and gets the games that give its interval one half-width at both
commits. A ratio includes the gain of faster players, which a plain run shows alone.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.commits import at_commit

ADVICE = {
    "spicy": ("challenge when pile >= 5",),
    "rummy111": ("never refresh", "call"),
    "moustache": ("play when is_last and wins",),
    "cheese": ("hide",),
}
HALF_WIDTH = 0.0112  # of the fair share: 0.28 points with four players
PILOT_GAMES = 10_000
SEARCHES: dict[str, tuple[str, dict[str, Any]]] = {
    "sweep of a rule's number": (
        "sweep",
        {"strategies": ["crowd but challenge when pile >= {n}", "crowd"], "vary": "n=2:11", "games": 4000},
    ),
    "tune of the same": (
        "tune",
        {"strategies": "crowd but challenge when pile >= {n}", "against": "crowd", "vary": "n=2:11"}
        | {"maximize": "win_rate", "games": 8000},
    ),
    "exploit": ("exploit", {"against": "expert", "budget": 200_000, "games": 4000}),
    "guide": ("guide", {"budget": 100_000, "games": 2000}),
}


def timed(command: str, game: str, **options: Any) -> tuple[float, dict[str, Any]]:
    """A command's processor seconds on one core, and its result."""
    import montecard  # not above, since the other commit's process must find its own

    began = time.process_time()
    result = getattr(montecard, command)(game, **options, seed=1, jobs=1).to_dict()
    return time.process_time() - began, result


def _claim(run: Callable[..., Any], game: str, advice: str) -> tuple[float, float]:
    """The seconds of a claim whose games run out at about HALF_WIDTH, and the half-width that it reached."""

    def played(games: int) -> tuple[float, float, int]:
        sides = {"strategy": f"crowd but {advice}", "beats": "crowd"}
        seconds, result = run("claim", game, **sides, margin=1e-6, max_games=games)
        (row,) = result["fields"]
        return seconds, (row["high"] - row["low"]) / 2 * row["players"], row["games"]

    _, width, games = played(PILOT_GAMES)
    return played(round(games * (width / HALF_WIDTH) ** 2))[:2]


def _players_ratio(old: Callable[..., Any], game: str) -> float:
    """How many times as fast `crowd` is in a plain run."""
    seconds = [[run("run", game, strategies="crowd", games=4000)[0] for run in (old, timed)] for _ in range(4)]
    return sum(each[0] for each in seconds[1:]) / sum(each[1] for each in seconds[1:])


def main() -> None:
    from benchmarks.measure import report

    if not (commit := os.environ.get("COMMIT")):
        print("skipped, since no COMMIT was given")
        return
    with at_commit(commit) as call:
        old = partial(call, timed)
        for game, pieces in ADVICE.items():
            report(f"{game}: crowd's speed, over that at {commit}", _players_ratio(old, game))
            for advice in pieces:
                (then, old_width), (now, width) = (_claim(run, game, advice) for run in (old, timed))
                report(f"{game}, {advice}: seconds", now)
                report("  times as fast, to the same width", then / now * (old_width / width) ** 2, least=4)
        for name, (command, options) in SEARCHES.items():
            runs = [partial(run, command, "spicy", players=4, **options) for run in (old, timed)]
            then, now = ((run(), run())[1][0] for run in runs)
            report(f"spicy, {name}: times as fast", then / now)
