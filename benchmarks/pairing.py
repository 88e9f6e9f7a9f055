"""How many games blocks on the same deals save over independent games, for the same precision

Independent games would be split evenly between the two sides, each with a deal and a random seat of its own.
"""

import numpy as np

from benchmarks.measure import report
from montecard.analyses.experiment.setup import Setup, set_up

BLOCKS = 10_000
ADVICE = {
    "spicy": "challenge when pile >= 7",
    "rummy111": "never refresh",
    "moustache": "play when is_last and wins",
    "cheese": "hide",
}


def win_shares(setup: Setup, blocks: int) -> np.ndarray:
    """The first player's share of each win, by block and rotation."""
    batches = []
    for outcomes in setup.batches(0, blocks):
        shares = outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True)
        batches.append(shares if setup.games_per_block == 1 else shares[outcomes.seating == 0])
    return np.concatenate(batches).reshape(blocks, len(setup.players))


def saving(game: str, strategy: str, rival: str, field: str, blocks: int = BLOCKS) -> float:
    """The games that independent samples need, over those that a claim needs."""
    setups = [set_up(game, [first, field], 4, None, 1) for first in (strategy, rival)]
    own, other = (win_shares(setup, blocks) for setup in setups)
    paired = np.var((own - other).mean(axis=1)) * sum(setup.games_per_block for setup in setups)
    return float(2 * (np.var(own) + np.var(other)) / paired)


def main() -> None:
    for game, advice in ADVICE.items():
        advised = f"casual but {advice}"
        report(f"{game}: advice, against casual", saving(game, advised, "casual", "casual"), ".1f")
        report(f"{game}: advice, against expert", saving(game, advised, "casual", "expert"), ".1f")
        report(f"{game}: expert or casual, against casual", saving(game, "expert", "casual", "casual"), ".1f")
