"""A question: an analysis whose input has been checked, and which has not yet played a game."""

import hashlib
import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from montecard.analyses.experiment.python_call import needs_python, python_call
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import command_text, read_whole, written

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


def command_line(command: str, game: str, options: Mapping[str, Any]) -> str:
    """The command that repeats an analysis, from its options by flag name.

    A list repeats its flag, a tuple follows one flag, a mapping gives NAME=VALUE pairs; None and False are left out.
    """
    if needs_python(options):
        return python_call(command, game, options)
    words = ["montecard", command, game]
    for name, value in options.items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            value = [f"{key}={written(item)}" for key, item in value.items() if item is not None]
        if value is True:
            words.append(flag)
        elif isinstance(value, tuple):
            words += [flag, *map(written, value)]
        elif value is not None and value is not False:
            words += [
                word for item in (value if isinstance(value, list) else [value]) for word in (flag, written(item))
            ]
    return command_text(*words)
