"""Display names for a game's strategies, options, metrics, actions, features and moves.

The files `names.toml` here and in `sim/model/` have the names that all games share, and a game may bring its own. A key
with `{values}` stands for all names of that form. Whatever has no entry keeps the name that commands use.
"""

import functools
import re
import tomllib
from collections import defaultdict
from dataclasses import replace
from importlib import resources

from montecard.analyses.results.shared import GameNaming
from montecard.reports.numbers import with_detail
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.language import tr
from montecard.sim.parsing.values import format_value
from montecard.strategies.spec_syntax import Parts, split_parts


@functools.cache
def names_in(game: str) -> dict[str, dict[str, str]]:
    """The display names of a game's words, by kind and code name. A kind that it has none of is empty."""
    folders = [resources.files("montecard.reports.phrases"), resources.files("montecard.sim.model")]
    if game in BUILT_IN:
        folders.append(resources.files("montecard.sim.games") / game)
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for folder in folders:
        for kind, names in tomllib.loads((folder / "names.toml").read_text("utf-8")).items():
            found[kind] |= names
    return found


@functools.lru_cache(1000)
def parsed(player: str) -> Parts:
    """Parses a player's name as a strategy SPEC. A label that does not parse is kept whole, as the name."""
    try:
        return split_parts(player)
    except InputError:
        return replace(split_parts("label"), name=player)


def base_of(player: str) -> Parts:
    """A player's strategy, without the rules that are laid over it."""
    return replace(parsed(player), layers=())


def display_name(data: GameNaming, kind: str, name: str) -> str:
    """The display name for a code name. `kind` is a table of `names.toml`; "field" has names for opponents."""
    names = names_in(data.get("house_rules_of") or data["game"])[kind] | data.get("display_names", {}).get(kind, {})
    if name in names and "{" not in name:
        return tr(names[name])
    for form, words in names.items():
        if "{" in form and (found := re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[\\w .]+?)", re.escape(form)), name)):
            return tr(words, **{key: tr(value) for key, value in found.groupdict().items()})
    if kind in ("strategy", "field") and (parts := parsed(name)).arguments and not (parts.layers or parts.uncompiled):
        has_forms = any(parsed(form).arguments for form in names if parsed(form).name == parts.name)
        if parts.name in names and not has_forms:
            return with_detail(tr(names[parts.name]), parts.arguments[1:-1])
    return name


def player_name(data: GameNaming, spec: str) -> str:
    """What one player of a strategy is called, such as "casual player"."""
    return display_name(data, "strategy", spec)


def field_name(data: GameNaming, spec: str) -> str:
    """What opponents who all play one strategy are called, such as "casual players"."""
    return display_name(data, "field", spec)


def value_name(data: GameNaming, setting: str, value: object) -> str:
    """A setting's value in the reader's words. Any but one of a game's named choices is written as it is typed."""
    typed = f"{setting}={format_value(value)}"
    return name if (name := display_name(data, "value", typed)) != typed else format_value(value)


def the_player(data: GameNaming, spec: str, first: bool = False) -> str:
    """A player's name with an article, unless it is a code name or a label. It may stand `first` in a sentence."""
    name = player_name(data, spec)
    if name == spec and spec not in names_in(data["game"])["strategy"]:
        return name
    return capital(tr("the {player}", player=name)) if first else tr("the {player}", player=name)


def capital(words: str) -> str:
    """Capitalizes the first letter, unless the first word looks like a code name."""
    return words if re.match(r"[^ ]*[_(.=]", words) else words[:1].upper() + words[1:]
