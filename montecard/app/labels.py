"""What the things in a game's description are called in a list."""

from montecard.analyses.experiment.question import Data
from montecard.reports.phrases.names import capital, human
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import written

__all__ = ["capital", "name", "usual"]


def name(game: Game, kind: str, code: str) -> str:
    """`kind` is strategy, option, metric, action or feature."""
    found = human({"game": game.home.name}, kind, code)
    return code.replace("_", " ") if found == code and kind not in ("strategy", "field") else found


def usual(option: Data) -> str:
    """Its default or, where that depends on the number of players, each of them."""
    values = [each["value"] for each in option["defaults"]]
    if option["type"] == "switch":
        return tr("on") if values[0] else tr("off")
    texts = ["" if value is None else tr(written(value)) for value in values]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
