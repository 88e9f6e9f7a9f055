"""What a player calls a game's strategies, options, metrics, actions, features and moves.

`names.toml` here and in `sim/model/` have those that all games share, and a game may bring its own. A key
with `{values}` stands for all names of that form. Whatever has no entry keeps the name that commands know it by.
"""

import functools
import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any

from montecard.sim.games import BUILT_IN
from montecard.sim.language import tr
from montecard.sim.parsing.values import format_value

Names = dict[str, dict[str, str]]


@functools.cache
def names_in(game: str) -> Names:
    """By kind and code name."""
    files = [
        resources.files("montecard.reports.phrases"),
        resources.files("montecard.sim.model"),
        *[resources.files("montecard.sim.games") / game] * (game in BUILT_IN),
    ]
    found: Names = {}
    for folder in files:
        for kind, names in tomllib.loads((folder / "names.toml").read_text("utf-8")).items():
            found[kind] = found.get(kind, {}) | names
    return found


def display_name(data: Mapping[str, Any], kind: str, name: str) -> str:
    """`data` is a result. `kind` is a table of `names.toml`: a field is a strategy that all the others play."""
    names = names_in(str(data.get("house_rules_of") or data.get("game"))).get(kind, {})
    names = names | data.get("display_names", {}).get(kind, {})
    if name in names and "{" not in name:
        return tr(names[name])
    for form, words in names.items():
        if "{" in form and (found := re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[\\w .]+?)", re.escape(form)), name)):
            return tr(words, **{key: tr(value) for key, value in found.groupdict().items()})
    base, bracket, settings = name.removesuffix(")").partition("(")
    if kind in ("strategy", "field") and bracket and base in names and not any(f"{base}(" in form for form in names):
        return tr("{name} ({detail})", name=tr(names[base]), detail=settings)
    return name


def value_name(data: Mapping[str, Any], setting: str, value: Any) -> str:
    """Any value but one of a built-in game's choices is written as it is typed."""
    typed = f"{setting}={format_value(value)}"
    return name if (name := display_name(data, "value", typed)) != typed else format_value(value)


def the_player(data: Mapping[str, Any], spec: str, first: bool = False) -> str:
    """With an article, unless it goes by a code name or a label. It may stand `first` in a sentence."""
    name = display_name(data, "strategy", spec)
    if name == spec and spec not in names_in(str(data.get("game")))["strategy"]:
        return name
    return capital(tr("the {player}", player=name)) if first else tr("the {player}", player=name)


def capital(words: str) -> str:
    """For the start of a sentence or a label. A code name keeps its letters."""
    return words if re.match(r"[^ ]*[_(.=]", words) else words[:1].upper() + words[1:]
