"""The public API for writing a game and its strategies. See `your-game.md` and `kit.md` in the manual."""

from montecard.position import Position
from montecard.sim import kit as _kit
from montecard.sim.house.rules import house_rules, steps
from montecard.sim.kit import *  # noqa: F403, since that list is the one to keep up
from montecard.strategies.contract import Strategy, param
from montecard.strategy import uncompiled, words

__all__ = ["Position", "Strategy", "house_rules", "param", "steps", "uncompiled", "words"]
__all__ += _kit.__all__
