"""What a player calls a game's strategies, options, metrics, actions and features.

A built-in game lists them in its `names.toml`. Whatever has no entry keeps the name that commands know it by.
"""

import functools
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any

from montecard.sim.games import BUILT_IN
from montecard.sim.language import tr


@functools.cache
def names_in(game: str) -> dict[str, dict[str, str]]:
    """By kind and code name."""
    file = resources.files("montecard.sim.games") / game / "names.toml"
    return tomllib.loads(file.read_text("utf-8")) if game in BUILT_IN and file.is_file() else {}


def human(data: Mapping[str, Any], kind: str, name: str) -> str:
    """`data` is a result, and `kind` is strategy, option, metric, action or feature."""
    found = names_in(str(data.get("game"))).get(kind, {}).get(name)
    return tr(found) if found else name
