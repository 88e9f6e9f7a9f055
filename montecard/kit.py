"""All that a game and its strategies are written with. The manual's page `your-game.md` explains each name."""

from collections.abc import Mapping
from typing import Any

from montecard.sim import kit as _kit
from montecard.sim.kit import *  # noqa: F403, since that list is the one to keep up
from montecard.sim.loading.registry import find_game
from montecard.sim.model import position
from montecard.sim.parsing.values import read_whole
from montecard.strategies.contract import Strategy, param
from montecard.strategy import uncompiled, words

__all__ = ["Position", "Strategy", "param", "uncompiled", "words"]
__all__ += _kit.__all__


class Position(position.Position):
    """One game stepped by hand, uncompiled. Its arguments are given as those of `montecard.run` are."""

    def __init__(
        self, game: Any, players: Any = None, rules: Mapping[str, Any] | None = None, seed: Any = 0, block: Any = 0
    ) -> None:
        found = game if isinstance(game, _kit.Game) else find_game(game)
        seed, block = (read_whole(name, value, 0, 2**63 - 1) for name, value in (("seed", seed), ("block", block)))
        super().__init__(found, found.usual_players if players is None else players, rules, seed, block)
