"""How the app draws a game's table. Each built-in game has a module with its `LOOK`, and any other a generic one."""

import functools

from montecard.app.tables import zones
from montecard.app.tables.look import Look
from montecard.app.tables.plain import plain_look
from montecard.sim.model.game import Game


@functools.cache
def look_of(game: Game) -> Look:
    """How the app displays a game. A game with house rules is displayed as the game that they change."""
    return game.extra("look") or zones.look(game) or plain_look(game)
