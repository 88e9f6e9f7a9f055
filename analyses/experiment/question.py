"""A question: an analysis whose input has been checked, and which has not yet played a game."""

import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.analyses.commands import CheckRequest
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_whole

MAX_GAMES = 10**12
MAX_SEED = 2**63 - 1

Data = dict[str, Any]


@dataclass(frozen=True)
class Question:
    """`answer` gives the result as JSON data, the same for any runner, with at least `kind` and `partial`.

    It raises KeyboardInterrupt if the user interrupted before there was anything to report.
    `identity` is all that makes this experiment differ from another, except for how many games it is given.
    """

    kind: str
    identity: Data
    answer: Callable[[Runner], Data]


def read_games(games: Any, name: str = "games") -> int:
    return read_whole(name, games, 1, MAX_GAMES)


def read_seed(seed: Any) -> int:
    return read_whole("seed", seed, 0, MAX_SEED)


def drawn_seed() -> int:
    """For when none is given: short enough to type again."""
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
