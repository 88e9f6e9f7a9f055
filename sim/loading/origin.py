"""Where a user's game came from, which is also how it reaches a worker."""

import dataclasses
import sys
from dataclasses import dataclass
from typing import Any

from montecard.sim.errors import InputError
from montecard.sim.loading.guards import guarded
from montecard.sim.loading.reach import Reach
from montecard.sim.loading.sources import Sources, pickled_with
from montecard.sim.model.game import Game


@dataclass(frozen=True)
class Origin:
    """`game` is as its author wrote it. One with no `sources` that is not `installed` was given as an object."""

    game: Game
    spec: str
    reaches: str
    sources: Sources | None = None
    installed: bool = False
    typed: str = ""  # a file's name as the user gave it

    @property
    def identity(self) -> dict[str, str]:
        return {"source": self.sources.digest if self.sources else "", "reaches": self.reaches}

    @property
    def parcel(self) -> "Parcel":
        content = self.sources or (None if self.installed else pickled_with(self.game, Reach(self.game).homes))
        return Parcel(self.spec, self.typed, self.reaches, sys.version_info[:2], content)


@dataclass(frozen=True)
class Parcel:
    """`content` is a file's text, a pickled Game, or None for a game that each worker has installed."""

    spec: str
    typed: str
    reaches: str
    python: tuple[int, int]  # digests cover bytecode, so only those of one Python can be compared
    content: Sources | bytes | None


def admitted(game: Game, spec: str, **whence: Any) -> Game:
    """The game as analyses play it: guarded, and knowing its origin."""
    safe = guarded(game)
    object.__setattr__(safe, "origin", Origin(game, spec, Reach(game).digest, **whence))
    return safe


def game_in(module: Any, place: str, found: Any = None) -> Game:
    """A module's `GAME`, or the one that was found in it, with the module's `STRATEGIES`."""
    game = getattr(module, "GAME", None) if found is None else found
    if not isinstance(game, Game):
        others = [name for name, value in vars(module).items() if isinstance(value, Game)]
        hint = f"Add the line: GAME = {others[0]}" if others else "To start one: montecard new game NAME"
        raise InputError(f"{place} defines no game: it needs GAME = Game(...). {hint}")
    game = game.origin.game if game.origin else game
    strategies = getattr(module, "STRATEGIES", ())
    if not isinstance(strategies, list | tuple):
        raise InputError(f"{place}: STRATEGIES must be a list, as in STRATEGIES = [Strategy(...)]")
    return dataclasses.replace(game, strategies=tuple(dict.fromkeys([*game.strategies, *strategies])))
