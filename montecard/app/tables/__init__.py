"""Each built-in game's table and card faces, as its `LOOK`. Any other game is played from its named moves."""

import importlib

from montecard.app.tables.look import Look
from montecard.app.tables.own_game import plain_look
from montecard.sim.model.game import Game


def look_of(game: Game) -> Look:
    """House rules are played at the table of the game that they change."""
    return importlib.import_module(f"{__name__}.{game.home.name}").LOOK if game.home.built_in else plain_look(game)
