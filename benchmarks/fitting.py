"""Whether `fit` finds a hidden person's dials as often as it says, and owns up to tables that it cannot reproduce"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import montecard
from benchmarks.measure import report
from montecard.analyses.experiment.setup import set_up
from montecard.sim.loading.registry import find_game
from montecard.sim.parsing.values import call_text
from montecard.strategies.crowd.person import dials_of

COUNTED = {
    "spicy": ("plays", "passes", "challenges", "challenges_won", "lies", "trophies"),
    "rummy111": ("rounds", "turns", "refreshes", "blind_takes", "calls_declined"),
    "moustache": ("stars", "leader_tricks", "crown_round_wins"),
    "cheese": ("cat_points", "catch_points", "cheese_points", "cheese_left"),
}
# By the number of games noted, how many people are hidden.
HIDDEN = {"spicy": {300: 8, 30: 12}, "cheese": {30: 3}, "moustache": {30: 3}, "rummy111": {30: 3}}
OTHERS = ("casual(suspicion=0.1)", "crowd")


def fitted(game: str, spec: str, games: int, seed: int) -> montecard.Result:
    """A fit to the notes of so many games at a table of four."""
    outcomes = set_up(game, spec, 4, None, 10**6 + seed).play(0, games)
    with tempfile.TemporaryDirectory() as folder:
        notes, rows = Path(folder, "club.csv"), np.column_stack([outcomes.metric(name) for name in COUNTED[game]])
        np.savetxt(notes, rows, "%d", ",", header=",".join(COUNTED[game]), comments="")
        return montecard.fit(game, notes, players=4, seed=seed)


def hidden_people(game: str, games: int, people: int) -> None:
    """Each person's dials are drawn from the spread of `crowd`."""
    dials, rng, results, covered = dials_of(find_game(game)), np.random.default_rng(games), [], []
    for seed in range(people):
        truth = {name: round(rng.uniform(*dial.spread), 3) for name, dial in dials.items()}
        results.append(fitted(game, call_text("person", truth), games, seed))
        covered.append([row.low <= truth[row.name] <= row.high for row in results[-1].dials.itertuples()])
    report(f"{game}, {games} games, {people} people: dials covered", np.mean(covered), ".0%")
    report("  notes reproduced", np.mean([result.fits for result in results]), ".0%")
    for place, (name, dial) in enumerate(dials.items()):
        widths = [(result.dials.high - result.dials.low)[place] / np.ptp(dial.spread) for result in results]
        report(
            f"  {name} (covered {np.mean(covered, 0)[place]:.0%}): median width, of crowd's", np.median(widths), ".2f"
        )


def other_tables(games: int) -> None:
    """Prints how far a fit misses the notes of tables that no crowd produced."""
    for spec in OTHERS:
        result = fitted("spicy", spec, games, 1)
        errors = (result.metrics.simulated - result.metrics.observed).abs()
        worst = (errors / (result.metrics.observed_high - result.metrics.observed) * 1.96).max()
        report(
            f"{spec}, {games} games, {'fits' if result.fits else 'no fit'}: worst miss, in standard errors",
            worst,
            ".1f",
        )


def main(games: tuple[str, ...] = tuple(HIDDEN)) -> None:
    for game in games:
        for noted, people in HIDDEN[game].items():
            hidden_people(game, noted, people)
    if "spicy" in games:
        other_tables(300)


if __name__ == "__main__":
    main(tuple(sys.argv[1:] or HIDDEN))
