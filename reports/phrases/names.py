"""Display names for a game's things and for any strategy SPEC, and for the settings that a result varies."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PureWindowsPath  # which takes either kind of slash
from typing import Any, cast

from montecard.analyses.experiment.varying import PLACEHOLDER_PATTERN
from montecard.analyses.results.shared import GameNaming
from montecard.reports.numbers import span, with_detail
from montecard.reports.phrases.comparisons import HOLE, with_holes
from montecard.reports.phrases.conditions import Speaker, amount_name
from montecard.reports.phrases.grammar import capital as capital
from montecard.reports.phrases.grammar import in_digits, phrase
from montecard.reports.phrases.lexicon import entries, entry, filled_in, label_name, name_of, seat_name, spaced
from montecard.reports.phrases.metrics import event_name, metric_name
from montecard.reports.phrases.rules import parse_rules, plain_order, rule_list, rule_name
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.language import language, ordinal, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import format_value, normalize
from montecard.strategies.crowd.person import CROWD, PERSON
from montecard.strategies.spec_syntax import Parts, split_arguments, split_label, split_parts
from montecard.strategies.text.expressions import Node

MOST_RULES_NAMED = 2  # in a player's name, unless more are needed to tell it from another
_SUFFIXES = (".strategy", ".txt", ".py", ".player", ".crowd")
_NUMBERED_GROUP = re.compile(r"(.+) \(player (\d)\)", re.DOTALL)  # as `Setup.group_names` writes it


@functools.lru_cache(1000)
def parsed(player: str) -> Parts:
    """Parses a player's name as a strategy SPEC. A label that does not parse is kept whole, as the name."""
    try:
        return split_parts(with_holes(player))
    except InputError:
        return replace(split_parts("label"), name=player)


def base_of(player: str) -> Parts:
    """A player's strategy, without the rules that are laid over it."""
    return replace(parsed(player), layers=())


def display_name(data: GameNaming, kind: str, name: str) -> str:
    """The display name for a code name. `kind` is a table of `names.toml`; "field" has names for opponents."""
    match kind:
        case "strategy" | "field":
            return _player(data, name, kind)[0]
        case "metric":
            return metric_name(data, name)
        case "event":
            return event_name(data, name)
        case "feature" | "event_field":
            is_label = kind == "feature" and name in entries(data, "label").keys() - entries(data, kind)
            return label_name(data, name) if is_label else amount_name(data, name, "" if kind == "feature" else None)
        case "move":
            return _move_name(data, name)
    return name_of(data, kind, name)


def _move_name(data: GameNaming, move: str) -> str:
    """A key such as `play {card}` stands for all moves of that form, and `{nth}` is a place that counts from 0."""
    if "{" not in move and (words := entry(data, "move", move)):
        return words
    for form in entries(data, "move"):
        pattern = r"(?P<\1>(?!an? |the )[\\w .]+?)"  # one that has an article is in words already
        if found := re.fullmatch(re.sub(r"\\{(\w+)\\}", pattern, re.escape(form)), move):
            values = {key: label_name(data, value) for key, value in found.groupdict().items()}
            nth = {"nth": ordinal(int(values["nth"]) + 1)} if values.get("nth", "").isdigit() else {}
            return filled_in(entry(data, "move", form), **values | nth)
    return move


def _strategies(data: GameNaming) -> list[str]:
    own = data.get("descriptions", {}).get("strategy", {})
    return [*entries(data, "strategy"), *own]


def _typed_number(text: str, is_share: bool) -> str:
    """A parameter's value or range, which may be a placeholder."""
    ends = []
    for end in text.split(":"):
        try:
            number = float(end)
        except ValueError:
            return "N" if text.startswith(HOLE) else spaced(text)
        ends.append(f"{in_digits(100 * number)}%" if is_share else in_digits(number))
    return span(*ends) if len(ends) == 2 else ends[0]


def parameter_name(data: GameNaming, strategy: str, name: str) -> str:
    """The name of a strategy's parameter."""
    return name_of(data, "parameter", f"{strategy}.{name}", name)


def _head(data: GameNaming, parts: Parts, kind: str, is_full: bool) -> tuple[str, bool]:
    """The name of a SPEC's strategy or file, without its parameters, and whether it takes an article."""
    if parts.name.startswith(HOLE):
        return phrase("each strategy") if kind == "strategy" else phrase("each kind of opponent"), False
    if not parts.is_file:
        name = as_english(parts.name, _strategies(data))
        words = entry(data, kind, normalize(name)) or entry(data, "strategy", normalize(name))
        return words or spaced(name), bool(words)
    path = PureWindowsPath(parts.name)
    name = spaced(
        " ".join([*path.parts[-2:-1] * is_full, *[path.stem] * (is_full or not parts.function), parts.function or ""])
    )
    if path.suffix.casefold() == ".crowd":
        return phrase("player like “{club}”", club=name) if kind == "strategy" else phrase(
            "players like “{club}”", club=name
        ), True
    if path.suffix.casefold() == ".player":
        return phrase("{learned} “{name}”", learned=entry(data, kind, "learned"), name=name), True
    return phrase("“{name}”", name=name), False


def _with_article(name: str, takes_one: bool) -> str:
    return tr("the {player}", player=name) if takes_one else name


def _with_arguments(data: GameNaming, parts: Parts, kind: str, is_full: bool) -> tuple[str, bool, list[str]]:
    """A strategy's name, whether it takes an article, and the parameters that the name does not say."""
    given, strategy = split_arguments(parts.arguments), normalize(as_english(parts.name, _strategies(data)))
    for form in entries(data, kind) if given else ():
        if "{" in form and (parsed(form).name, split_arguments(parsed(form).arguments).keys()) == (
            strategy,
            given.keys(),
        ):
            values = {name: _typed_number(value, False) for name, value in given.items()}
            return filled_in(entry(data, kind, form), **values), True, []
    are_shares = strategy in (CROWD, PERSON) or strategy.endswith(".crowd")
    details = []
    for name, value in given.items():
        if name == "base":
            base = _with_article(*_worded(data, value, "strategy", is_full))
            details.append(phrase("based on {player}", player=base))
        elif words := entry(data, "setting", f"{name}={normalize(value)}"):
            details.append(words)
        elif value.startswith(HOLE):
            details.append(phrase("{parameter} varied", parameter=parameter_name(data, strategy, name)))
        else:
            told = {"parameter": parameter_name(data, strategy, name), "value": _typed_number(value, are_shares)}
            details.append(phrase("{parameter} {value}", **told))
    return *_head(data, parts, kind, is_full), details


def added_rules(data: GameNaming, layers: tuple[str, ...]) -> list[str]:
    """The rules of some layers as instructions, in the order in which they are tried. Empty if they are no rules."""
    naming = json.dumps({key: value for key, value in data.items() if key in GameNaming.__annotations__})
    said = [_layer_in_words(naming, layer, language()) for layer in reversed(layers)]
    return [rule for each in said for rule in each] if all(said) else []


@functools.lru_cache(100)
def _layer_in_words(naming: str, layer: str, _language: str) -> list[str]:
    """Cached, since a page names a player once for each of its rules, and each name needs all of them."""
    return rule_list(json.loads(naming), layer)


def _worded(data: GameNaming, spec: str, kind: str, is_full: bool) -> tuple[str, bool]:
    if numbered := _NUMBERED_GROUP.fullmatch(spec):
        name, has_article = _worded(data, numbered[1], kind, is_full)
        return with_detail(name, phrase("listed {nth}", nth=ordinal(int(numbered[2]) + 1))), has_article
    holes = [HOLE + normalize(name) for name in PLACEHOLDER_PATTERN.findall(spec)]
    label, rest = split_label(with_holes(spec), [*_strategies(data), *holes])
    if label is not None and _is_spec(data, rest):
        return re.sub(rf"{HOLE}\w+", "N", label), False
    if not _is_spec(data, spec):
        mixed = (
            [_worded(data, each, kind, is_full)[0] for each in spec.split(" + ")]
            if " + " in spec and kind == "field"
            else [spec]
        )
        return phrase(" and ").join(mixed), False
    parts = parsed(spec)
    name, has_article, details = _with_arguments(data, parts, kind, is_full)
    rules = added_rules(data, parts.layers)
    if len(rules) > MOST_RULES_NAMED and not is_full:
        rules = [rules[0], phrase("and {count} more rules", count=len(rules) - 1)]
    return with_detail(name, phrase("; ").join(filter(None, [tr(", ").join(details), *rules]))), has_article


def _is_spec(data: GameNaming, text: str) -> bool:
    """Whether a player's name is a SPEC. Any other is a label, or the name of a function, and is the user's own."""
    parts = parsed(text)
    try:
        has_arguments = bool(split_arguments(parts.arguments))
    except InputError:
        return False
    is_known = normalize(as_english(parts.name, _strategies(data))) in _strategies(data) or parts.name.startswith(HOLE)
    is_file = parts.is_file and PureWindowsPath(parts.name).suffix.casefold() in _SUFFIXES
    return bool(added_rules(data, parts.layers)) if parts.layers else is_known or is_file or has_arguments


def _specs_in(data: GameNaming) -> Iterator[str]:
    """The players that a result of any kind names."""
    for key in ("strategy", "beats", "start", "strategies", "against", "players", "ranking", "fields"):
        found = cast(Mapping[str, Any], data).get(key)
        for each in found if isinstance(found, list) else [found]:
            spec = each.get("name", each.get("against")) if isinstance(each, dict) else each
            if isinstance(spec, str):
                yield spec


def _player(data: GameNaming, spec: str, kind: str) -> tuple[str, bool]:
    """A player's short name, or its full one if another player of the result has the same short one."""
    short, full = (_worded(data, spec, kind, is_full) for is_full in (False, True))
    others = {*_specs_in(data)} - {spec} if short != full else ()
    is_shared = any(
        _worded(data, each, kind, False) == short and _worded(data, each, kind, True) != full for each in others
    )
    return full if is_shared else short


def player_name(data: GameNaming, spec: str) -> str:
    """What one player of any SPEC is called, such as "casual player" or "mixed crowd (bluffing 5%)"."""
    return display_name(data, "strategy", spec)


def field_name(data: GameNaming, spec: str) -> str:
    """What opponents who all play one SPEC are called, such as "casual players"."""
    return display_name(data, "field", spec)


def the_player(data: GameNaming, spec: str, first: bool = False) -> str:
    """A player's name with an article, unless it is a label or a file's. It may stand `first` in a sentence."""
    name = _with_article(*_player(data, spec, "strategy"))
    return capital(name) if first and name != spec else name


def game_name(label: str) -> str:
    """The name of a game in a comparison of games, from its SPEC."""
    return tr(find_game(label).title) if label in BUILT_IN else spaced(PureWindowsPath(label).stem)


def _roles(data: GameNaming, name: str) -> Iterator[tuple[str, str]]:
    """What a placeholder stands for wherever a result has it: a kind of thing, and its name or the rule's."""
    hole, result = HOLE + normalize(name), cast(Mapping[str, Any], data)
    for option, value in result.get("changed_rules", {}).items():
        if normalize(with_holes(str(value))) == hole:
            yield "option", option
    for place, spec in enumerate([*result.get("strategies", ()), *result.get("against", ())]):
        parts = parsed(split_label(with_holes(spec), [*_strategies(data), hole])[1])
        if normalize(parts.name) == hole:
            yield ("field", phrase("opponents")) if place else ("strategy", phrase("strategy"))
        for parameter, value in split_arguments(parts.arguments).items():
            if normalize(value) == hole:
                yield "strategy" if parameter == "base" else "", parameter_name(data, normalize(parts.name), parameter)
        for rule in parse_rules(";".join(parts.layers)) or ():
            if rule.action == hole:
                yield "rule text", phrase("rule")
            for node in rule.condition.walk() if rule.condition else ():
                if node.kind == "test" and Node("hole", normalize(name)) in node.parts[1:]:
                    yield "label", Speaker(data).name(node.parts[0])
                elif node[:2] == ("call", "chance") and Node("hole", normalize(name)) in node.walk():
                    yield "", phrase("chance to {order}", order=plain_order(data, rule.action))


def _role(data: GameNaming, name: str) -> tuple[str, str]:
    """A placeholder's one role. Both parts are empty if it has none, or several. One in every seat is a strategy."""
    roles = set(_roles(data, name))
    return max(roles) if len(roles) == 1 or {kind for kind, _ in roles} == {"strategy", "field"} else ("", "")


def varied_option(data: GameNaming, placeholder: str) -> str:
    """The option whose value a placeholder is, if it is just that."""
    kind, option = _role(data, placeholder)
    return option if kind == "option" else ""


def placeholder_name(data: GameNaming, name: str) -> str:
    """What a varied `{placeholder}` stands for: for `k` in `pile >= {k}`, that is "cards in the pile"."""
    kind, words = _role(data, name)
    return name_of(data, "option", words) if kind == "option" else words or name_of(data, "parameter", name)


def value_name(data: GameNaming, setting: str, value: object) -> str:
    """The value of a rule, a varied setting, a feature or an event's field, in words. A plain number stays one."""
    varied = cast(Mapping[str, Any], data).get("varied", ())
    kind = next((each["kind"] for each in varied if each["name"] == setting), "")
    is_varied = bool(kind)
    if kind == "placeholder":
        kind, role = _role(data, setting)
        setting = role if kind == "option" else setting
    typed = format_value(value)
    if words := entry(data, "value", f"{setting}={typed}") or entry(data, "rule", f"{setting}={typed}"):
        return words
    if isinstance(value, bool):
        return tr("on") if value else tr("off")
    if isinstance(value, int | float):
        return typed if is_varied else _number_name(data, setting, value)
    if kind in ("strategy", "field") or setting == "player":
        return display_name(data, "field" if kind == "field" else "strategy", typed)
    if kind in ("rule text", "game"):
        return game_name(typed) if kind == "game" else rule_name(data, typed)
    if re.fullmatch(r"[-\d.,]+", typed):
        return typed
    if PureWindowsPath(typed).suffix[1:].isalpha():
        return phrase("“{name}”", name=spaced(PureWindowsPath(typed).stem))
    return tr(", ").join(label_name(data, each) for each in PLACEHOLDER_PATTERN.sub("N", typed).split(","))


def _number_name(data: GameNaming, word: str, value: float) -> str:
    """The value of a feature or an event's field: a seat or a place by its ordinal, and 1 or 0 as yes or no."""
    event = str(data.get("event", ""))
    keys, table = (f"{event}.{word}", word), entries(data, "event_condition" if event else "condition")
    english = next((table[key] for key in keys if key in table), "")
    if "{place}" in english and value in range(99):
        return seat_name(int(value)) if english.endswith("{place} seat") else ordinal(int(value) + 1)
    if (
        value in (0, 1)
        and word not in entries(data, "option")
        and Speaker(data, event).is_yes_or_no(Node("word", word))
    ):
        return tr("yes") if value else tr("no")
    return format_value(value)
