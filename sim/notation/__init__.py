"""How players speak and write of a game: its options, a record of it, and a position in it."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from montecard.sim.model.game import Game


@dataclass(frozen=True, kw_only=True)
class Notation:
    """What a built-in game keeps in its module `notation`, as NOTATION.

    `options` has, for an action, the feature that parts its moves into options, and those options' names by its value.
    """

    options: Mapping[str, tuple[str, Sequence[str]]]


def notation_of(game: Game) -> Notation | None:
    return importlib.import_module(f"montecard.sim.games.{game.name}.notation").NOTATION if game.built_in else None
