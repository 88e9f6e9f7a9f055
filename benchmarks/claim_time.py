"""A whole claim command beside a warm run of 1,000 games, and a claim among people with its turning point."""

from functools import partial

from benchmarks.measure import MONTECARD, report, side_by_side, wall_seconds

RUN = ("run", "spicy", "-p", "threshold(pile=3)", "-p", "threshold", "--players", "4", "--games", "1000")
CLAIM = ("claim", "spicy", "--strategy", "threshold(pile=3)", "--beats", "threshold")
AMONG_PEOPLE = ("claim", "spicy", "--strategy", "crowd but challenge when pile >= 5", "--beats", "crowd")


def main() -> None:
    commands = {"run": RUN, "claim": CLAIM}
    seconds = side_by_side(
        {name: partial(wall_seconds, *MONTECARD, *words, "--seed", "1") for name, words in commands.items()}
    )
    report("run of 1,000 games, seconds", seconds["run"])
    report("claim that threshold(pile=3) beats threshold, seconds", seconds["claim"])
    report("claim / run", seconds["claim"] / seconds["run"], most=2)
    wall_seconds(*MONTECARD, *AMONG_PEOPLE, "--max-games", "3000")  # compiles
    waits = [wall_seconds(*MONTECARD, *AMONG_PEOPLE, "--seed", str(seed)) for seed in (1, 2, 3)]
    report("claim among crowd with its turning point, slowest of 3 seeds, seconds", max(waits), ".1f", most=30)
