"""Helpers for every analysis: checked game counts and seeds, derived seeds, and the hashes that identify it."""

import hashlib
import json
import secrets
from typing import Any

from montecard.analyses.commands import CheckRequest
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import read_whole

MAX_GAMES = 10**12
MAX_SEED = 2**63 - 1


def read_games(games: Any, name: str = "games") -> int:
    """A count of games, checked."""
    return read_whole(name, games, 1, MAX_GAMES)


def read_seed(seed: Any) -> int:
    """A seed, checked."""
    return read_whole("seed", seed, 0, MAX_SEED)


def drawn_seed() -> int:
    """A seed for when none is given, short enough to type again."""
    return secrets.randbelow(10**9)


def digest(data: Any) -> str:
    """A short hash of JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


def derived_seed(seed: int, purpose: str) -> int:
    """A seed for fresh deals, such as those on which a search's pick is measured again."""
    return int(digest([seed, purpose]), 16) % 10**12


def check_command(game: Game) -> str:
    """The command that looks for a game's faults."""
    return CheckRequest(game.spec, games=None, seed=None).command
