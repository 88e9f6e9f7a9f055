"""Turns a SPEC, the text that names a strategy (such as `casual but challenge when pile >= 5`), into a player."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal, unknown, within
from montecard.sim.language import tr
from montecard.sim.loading.sources import untrusted
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import MAX_BYTES, admitted, read_text
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import call_text, normalize
from montecard.strategies.built_in import scripted_policy, strategies_of
from montecard.strategies.contract import InPython, Policy, given_values, settle_params
from montecard.strategies.crowd.clubs import CLUBS_SUFFIX, in_clubs, read_clubs
from montecard.strategies.crowd.draws import with_ranges
from montecard.strategies.crowd.person import CROWD, PERSON, person_policy, spread_of
from montecard.strategies.crowd.ranges import Range, at_lows, read_ranges
from montecard.strategies.learned.file import SUFFIX as PLAYER_SUFFIX
from montecard.strategies.learned.policy import LEARNED, MASTER, learned_policy, master_policy, player_policy
from montecard.strategies.spec_syntax import Parts, file_text, label_text, split_arguments, split_label, split_parts
from montecard.strategies.text.policy import TextPolicy
from montecard.strategies.text.rules import blaming, check_numbers, read_script
from montecard.strategies.text.vocabulary import actions_of

MAX_LAYERS = 50
SEARCH, DEFAULT_BASE = "search", "random"


@dataclass(frozen=True)
class Player:
    """A strategy with the name that results show for it. `spec` is the text that gives both."""

    name: str
    policy: Policy

    @property
    def spec(self) -> str:
        if self.name == (spec := self.policy.spec):
            return spec
        text = f"{label_text(self.name)}={spec}"
        return InPython(text, f"({str(self.name)!r}, {spec.code})") if isinstance(spec, InPython) else text


def strategy_names(game: Game) -> list[str]:
    """Every strategy name that a SPEC can use in this game. A game's own strategy hides a generic namesake."""
    return list(
        dict.fromkeys([*strategies_of(game), *[MASTER] * bool(game.extras.master), LEARNED, PERSON, CROWD, SEARCH])
    )


def read_player(game: Game, spec: Any, *, folder: Path | None = None, trust: bool = True) -> Player:
    """Reads a SPEC, a Path, a Python function, a Policy or a (label, any of these) pair. It compiles nothing.

    Relative files are looked for in `folder`. Without `trust`, Python code is refused before any of it runs.
    """
    if isinstance(spec, Player):
        return spec
    if isinstance(spec, tuple) and len(spec) == 2 and isinstance(spec[0], str):
        return _labelled(spec[0], read_player(game, spec[1], folder=folder, trust=trust).policy)
    if isinstance(spec, Policy):
        return Player(str(spec.spec), spec)
    reader = _Reader(game, folder, trust)
    if isinstance(spec, os.PathLike):
        path = os.fsdecode(spec)
        file, colon, function = path.rpartition(":")
        spec = f"{file_text(file)}:{function}" if colon and file.endswith(".py") else file_text(path)
    if callable(spec):
        from montecard.strategies.python.policy import function_policy

        reader.require_trust(getattr(spec, "__name__", "the function"))
        return read_player(game, function_policy(spec))
    if not isinstance(spec, str):
        raise refusal(
            "wrong_type",
            "a strategy is text, a path, a function or a (label, strategy) pair, not {spec}",
            spec=quoted(spec),
        )
    if len(spec) > MAX_BYTES:
        raise refusal("over_limit", "the strategy {spec} is longer than 1 MB, the limit", spec=quoted(spec))
    label, rest = split_label(spec, strategy_names(game))
    try:
        policy = reader.policy(rest)
    except InputError:
        _refuse_slips(game, spec)
        raise
    if label is not None:
        return _labelled(label, policy)
    return Player(rest.strip() if folder and reader.files else policy.spec, policy)


def _refuse_slips(game: Game, spec: str) -> None:
    """Explains two likely mistakes, rules with no strategy and parameters with no brackets, whose `=` misleads."""
    text, starts = normalize(spec), "|".join(map(re.escape, ["never", *actions_of(game)]))
    rules = re.match(rf"(?:but )?((?:{starts})(?: (?:only|when|prefer|{starts})\b.*)?)$", text, re.DOTALL)
    if rules and " but " not in text and text not in strategies_of(game):
        base = "casual" if "casual" in strategies_of(game) else DEFAULT_BASE
        raise refusal(
            "bad_strategy",
            "rules need a strategy for the decisions that they leave open, as in {value}",
            value=quoted(f"{base} but {rules[1]}"),
        ) from None
    call = re.fullmatch(r"([\w.]+)[ :,\[{]+(\w+) ?= ?(-?[\d.]+)[\]}]?", text)
    if call:
        raise refusal(
            "bad_strategy",
            'parameters go in round brackets: write "{call}({call2}={call3})"',
            call=call[1],
            call2=call[2],
            call3=call[3],
        ) from None


def _labelled(label: str, policy: Policy) -> Player:
    if not label.strip():
        raise refusal(
            "bad_strategy",
            'the label of {spec} is empty: write a name before the "=", or neither',
            spec=quoted(policy.spec),
        )
    return Player(label, policy)


@dataclass(frozen=True)
class _Reader:
    """Reads one SPEC. `within` has the files whose `extends` led here, and `values` the parameters of the last."""

    game: Game
    folder: Path | None
    trust: bool
    depth: int = 0
    within: tuple[Path, ...] = ()
    values: Mapping[str, float | Range] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    def policy(self, text: str) -> Policy:
        parts = split_parts(text)
        inner = replace(self, depth=self.depth + len(parts.layers) + 1)
        if self.depth + len(parts.layers) > MAX_LAYERS:
            raise refusal(
                "over_limit",
                "more than {max_layers} strategies are laid over one another, which is the limit",
                max_layers=MAX_LAYERS,
            )
        policy = inner._head(parts)
        for layer in parts.layers:
            script = read_script(self.game, layer)
            defaults = settle_params("the rules", script.params, {})
            policy = TextPolicy(f"{policy.spec} but {'; '.join(script.statements)}", script, defaults, policy)
        return policy

    def require_trust(self, name: str) -> None:
        if not self.trust:
            raise untrusted(name)

    def _head(self, parts: Parts) -> Policy:
        typed = split_arguments(parts.arguments)
        given: dict[str, Any] = {name: self.values.get(normalize(value), value) for name, value in typed.items()}
        is_python = parts.is_file and parts.name.casefold().endswith(".py")
        if not is_python and (parts.uncompiled or parts.function is not None):
            what = tr("be run uncompiled") if parts.uncompiled else tr("have a function named after a colon")
            raise refusal(
                "bad_strategy",
                "only a Python file can {what}, and {parts} does not end in .py",
                what=what,
                parts=quoted(parts.name),
            )
        if not parts.is_file:
            name = as_english(parts.name, strategy_names(self.game))
            if normalize(name) == CROWD and CROWD not in strategies_of(self.game):
                return self._clubs(CROWD, [spread_of(self.game)], given)
            return with_ranges(self._named(name, at_lows(given)), given)
        path = Path(os.path.expanduser(parts.name))  # noqa: PTH111, since Path's raises for an unknown user
        path = admitted(self.folder / path if self.folder else path)
        self.files.append(path)
        if path.suffix.casefold() == CLUBS_SUFFIX:
            clubs = read_clubs(self.game, path)
            return self._clubs(file_text(str(path)), clubs, given)
        if path.suffix.casefold() == PLAYER_SUFFIX:
            return player_policy(self.game, file_text(str(path)), path, given)
        if not is_python:
            return self._text_file(path, given)
        from montecard.strategies.python.policy import file_policy

        self.require_trust(parts.name)
        return with_ranges(file_policy(path, parts.function, at_lows(given), parts.uncompiled), given)

    def _named(self, name: str, given: dict[str, Any]) -> Policy:
        strategies = strategies_of(self.game)
        if normalize(name) in strategies:
            return scripted_policy(strategies[normalize(name)], given)
        if normalize(name) == SEARCH:
            from montecard.strategies import search

            for word in given.keys() - {"base", *search.SEARCH_PARAMS}:
                raise unknown("parameter", word, ["base", *search.SEARCH_PARAMS], within("search"))
            base = self.policy(str(given.pop("base", DEFAULT_BASE)))
            return search.search_policy(self.game, base, given)
        if normalize(name) in (MASTER, LEARNED):
            return master_policy(self.game, given) if normalize(name) == MASTER else learned_policy(given)
        if normalize(name) == PERSON:
            return self._person(given)
        files = [f"{name}{suffix}" for suffix in (".strategy", ".py", PLAYER_SUFFIX, CLUBS_SUFFIX)]
        near = [file for file in files if os.path.isfile(Path(self.folder or "", file))]  # noqa: PTH113
        if near:
            raise refusal(
                "no_such_file",
                'no strategy {name} in {name2}. Did you mean the file "{near}"?',
                name=quoted(name),
                name2=self.game.name,
                near=near[0],
            )
        raise unknown("strategy", name, strategy_names(self.game), within(self.game.name))

    def _person(self, given: dict[str, Any]) -> Policy:
        base = given.pop("base", None)
        strongest = MASTER if MASTER in strategy_names(self.game) else LEARNED
        return person_policy(self.game, self.policy(str(base or strongest)), given, names_base=base is not None)

    def _clubs(self, name: str, clubs: list[dict[str, Any]], given: dict[str, Any]) -> Policy:
        """A `person` that draws its parameters from one of `clubs` (sets of ranges), except for those in `given`."""
        shown = with_ranges(self._person(at_lows(given)), given).spec
        people = self._person(at_lows({**clubs[0], **given}))
        return in_clubs(name + shown.removeprefix(PERSON), people, [{**club, **given} for club in clubs])

    def _text_file(self, path: Path, given: Mapping[str, Any]) -> Policy:
        text = read_text(path, "strategy file")
        if any(path.samefile(other) for other in self.within):
            circle = " extends ".join(str(file) for file in (*self.within, path))
            raise refusal("bad_strategy", "a strategy cannot extend itself: {circle}", circle=circle)
        script = read_script(self.game, text, str(path))
        values = settle_params(str(path), script.params, at_lows(given))
        ranges = read_ranges(str(path), script.params, given, typeless=True)
        inner = replace(self, folder=path.parent, within=(*self.within, path), values={**values, **ranges})
        if script.extends:
            with blaming(script.extends):
                base = inner.policy(script.extends.text)
        else:
            base = inner.policy(DEFAULT_BASE)
        policy = TextPolicy(call_text(file_text(str(path)), given_values(values, given)), script, values, base)
        check_numbers(script, values | {name: each.high for name, each in ranges.items()})
        return with_ranges(policy, ranges)
