"""Display names for a game's strategies, options and so on, as the app's forms list them."""

import functools
from typing import cast

from montecard.analyses.inspection.describe import describe
from montecard.analyses.results.inspection import OptionInfo
from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.sim.language import tr
from montecard.sim.model.game import Game

__all__ = ["capital", "choices", "described", "name", "usual"]

described = functools.cache(describe)  # what `montecard games NAME` says of a game, from which the forms are made


def _naming(game: Game) -> GameNaming:
    return cast(GameNaming, game.naming)


def name(game: Game, kind: str, code: str) -> str:
    """What a list calls a strategy, option, metric, action or feature."""
    found = display_name(_naming(game), kind, code)
    return code.replace("_", " ") if found == code and kind not in ("strategy", "field") else found


def choices(game: Game, option: OptionInfo) -> list[tuple[str, str]]:
    """An option's choices, each as it is sent and as it is shown."""
    return [(each, capital(value_name(_naming(game), option["name"], each))) for each in option["choices"]]


def usual(game: Game, option: OptionInfo) -> str:
    """An option's default in words or, where that depends on the number of players, each of its defaults."""
    values = [each["value"] for each in option["defaults"]]
    if option["type"] == "switch":
        return tr("on") if values[0] else tr("off")
    texts = ["" if value is None else tr(value_name(_naming(game), option["name"], value)) for value in values]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
