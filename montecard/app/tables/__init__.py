"""Each built-in game's table and card faces, as its `LOOK`. Any other game is played from its named moves."""

import importlib
from collections.abc import Sequence
from typing import Any

from montecard.app.tables.look import Look
from montecard.sim.model.game import Feature, Game
from montecard.strategies.text.vocabulary import actions_of, features_of


def _value(feature: Feature, view: Any) -> str:
    value = feature.value(view)
    return feature.labels[int(value)] if 0 <= value < len(feature.labels) else f"{value:g}"


def look_of(game: Game) -> Look:
    if game.built_in:
        return importlib.import_module(f"{__name__}.{game.name}").LOOK

    def table(view: Any, moves: Sequence[int]) -> dict[str, Any]:
        """What the game's features say of the view, while there is a move to make."""
        known = [(word, each) for word, each in features_of(game).items() if moves and not each.actions]
        return {"facts": [(word.replace("_", " "), _value(each, view)) for word, each in known if word != "seat"]}

    return Look(template="any", table=table, label=game.name_move, rule=next(iter(actions_of(game)), ""))
