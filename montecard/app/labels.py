"""Display names for a game's strategies, options and so on, as the app's forms list them."""

import functools
from typing import cast

from montecard.analyses.experiment.setup import json_values
from montecard.analyses.inspection.describe import describe
from montecard.analyses.results.inspection import OptionInfo
from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.reports.phrases.rules import rule_name
from montecard.reports.phrases.wording import rules_in_words
from montecard.sim.cards.options import SHEET, OfSheet
from montecard.sim.language import language, tr
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules, find_option

__all__ = [
    "capital",
    "cell_options",
    "changed_rules",
    "choices",
    "described",
    "lower",
    "name",
    "naming",
    "rule",
    "usual",
]

described = functools.cache(describe)  # what `montecard games NAME` says of a game, from which the forms are made


@functools.cache
def naming(game: Game) -> GameNaming:
    """What reports need to put a game's words into a player's."""
    return cast(GameNaming, game.naming)


@functools.cache
def cell_options(game: Game) -> set[str]:
    """The options for cells of the card sheet, which are edited as a sheet and not one by one."""
    return {each.name for each in game.options if isinstance(each, OfSheet) and each.name != SHEET}


def lower(label: str) -> str:
    """A label as it stands within a sentence."""
    return label[:1].lower() + label[1:]


def rule(game: Game, text: str) -> str:
    """Text rules as a sentence."""
    return rule_name(naming(game), text)


def name(game: Game, kind: str, code: str) -> str:
    """What a list calls a strategy, option, metric, action or feature."""
    return _name(game, kind, code, language())


@functools.lru_cache(maxsize=4096)
def _name(game: Game, kind: str, code: str, language: str) -> str:
    found = display_name(naming(game), kind, code)
    return code.replace("_", " ") if found == code and kind not in ("strategy", "field") else found


def choices(game: Game, option: OptionInfo) -> list[tuple[str, str]]:
    """An option's choices, each as it is sent and as it is shown."""
    return [(each, capital(value_name(naming(game), option["name"], each))) for each in option["choices"]]


def changed_rules(rules: Rules) -> list[tuple[str, str]]:
    """Each rule that was changed, in a player's words, and what it is about."""
    game = rules.game
    return [
        (capital(rules_in_words(naming(game), {option: value})), capital(tr(find_option(game, option).doc)))
        for option, value in json_values(rules.given).items()
    ]


def usual(game: Game, option: OptionInfo) -> str:
    """An option's default in words or, where that depends on the number of players, each of its defaults."""
    values = [each["value"] for each in option["defaults"]]
    if option["type"] == "switch":
        return tr("on") if values[0] else tr("off")
    texts = ["" if value is None else tr(value_name(naming(game), option["name"], value)) for value in values]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
