"""Each built-in game's table and card faces, as its `LOOK`. Any other game is played from its named moves."""

from montecard.app.tables.look import Look
from montecard.app.tables.own_game import plain_look
from montecard.sim.model.game import Game


def look_of(game: Game) -> Look:
    """House rules are played at the table of the game that they change."""
    return game.extra("look") or plain_look(game)
