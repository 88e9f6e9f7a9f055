"""All that a game and its strategies are written with. The manual's page `your-game.md` explains each name."""

from montecard.sim import kit as _kit
from montecard.sim.kit import *  # noqa: F403, since that list is the one to keep up
from montecard.sim.model.position import Position
from montecard.strategies.contract import Strategy, param
from montecard.strategy import uncompiled, words

__all__ = ["Position", "Strategy", "param", "uncompiled", "words"]
__all__ += _kit.__all__
