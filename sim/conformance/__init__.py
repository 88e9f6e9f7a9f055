"""What every game must do, checked by playing it at random, both uncompiled and compiled with bounds checks."""

import random
from collections.abc import Mapping
from typing import Any

from montecard.sim.conformance.batches import check_batches
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.model.game import Game


def check_table(game: Game, players: int, rules: Mapping[str, Any], seed: int, games: int = 200) -> None:
    """Raises a Fault if the game breaks its contract under these rules: in one game move by move, or in a batch."""
    check_batches(check_playthrough(game, players, rules, seed, random.Random(seed)), seed, games)
