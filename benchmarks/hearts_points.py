"""The distribution of points in Hearts with random players, and the test that compares two of them.

`python -m benchmarks.hearts_points` measures OpenSpiel's afresh and writes the file that the tests compare with.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.stats import chi2_contingency

from montecard.analyses.experiment.setup import set_up

ROOT = Path(__file__).parents[1]
HEARTS = ROOT / "examples" / "hearts.py"
STORED = ROOT / "tests" / "examples" / "open_spiel_hearts.json"
ALL_POINTS, MOON = 26, 27
STORED_GAMES = 200_000
FEWEST_IN_A_CELL = 20

Counts = dict[str, list[int]]


def counts_of(scores: np.ndarray) -> Counts:
    """Each histogram has one entry a game, so that its entries are independent. A shot moon has a cell of its own."""
    points = ALL_POINTS - scores.astype(np.int64)
    shot = points.sum(axis=1) > ALL_POINTS
    figures = {
        "the first seat's points": np.where(shot & (points[:, 0] == 0), MOON, points[:, 0]),
        "the most points": np.where(shot, MOON, points.max(axis=1)),
        "the fewest points": np.where(shot, MOON, points.min(axis=1)),
    }
    counts = {name: np.bincount(values, minlength=MOON + 1).tolist() for name, values in figures.items()}
    return counts | {"moons": [int((~shot).sum()), int(shot.sum())]}


def p_values(first: Counts, second: Counts) -> dict[str, float]:
    """Pearson's chi-squared test of homogeneity, on the cells that are full enough for it."""
    tables = {name: np.array([first[name], second[name]]) for name in first}
    return {
        name: float(chi2_contingency(table[:, table.sum(axis=0) >= FEWEST_IN_A_CELL], correction=False).pvalue)
        for name, table in tables.items()
    }


def own_scores(games: int, seed: int, **rules: bool) -> np.ndarray:
    """The scores of random players in montecard's Hearts, with a row for each game."""
    return np.concatenate([batch.scores for batch in set_up(HEARTS, "random", 4, rules, seed).batches(0, games)])


def open_spiel_scores(games: int, seed: int) -> np.ndarray:
    """The scores in OpenSpiel's Hearts, from its own C++ loop and random bots."""
    import pyspiel

    game, rng = pyspiel.load_game("hearts"), np.random.default_rng(seed)
    bots = [pyspiel.make_uniform_random_bot(seat, int(rng.integers(2**31))) for seat in range(4)]
    seeds = rng.choice(2**31, games, replace=False).tolist()
    return np.array([pyspiel.evaluate_bots(game.new_initial_state(), bots, each) for each in seeds])


if __name__ == "__main__":
    about = {
        "open_spiel": version("open-spiel"),
        "games": STORED_GAMES,
        "made_by": "python -m benchmarks.hearts_points",
    }
    STORED.write_text(json.dumps(about | {"counts": counts_of(open_spiel_scores(STORED_GAMES, seed=1))}) + "\n")
