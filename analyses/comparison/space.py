"""The search space of a sweep or a tuning: the settings that vary, and the set-ups for each choice of values."""

import contextvars
import functools
import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from montecard.analyses.commands import Specs, SweepRequest, TuneRequest
from montecard.analyses.experiment import varying
from montecard.analyses.experiment.question import read_seed
from montecard.analyses.experiment.setup import Setup, player_from, set_up, shared_conditions
from montecard.analyses.experiment.varying import GAME, filled, rules_for
from montecard.analyses.request import as_list
from montecard.analyses.results.shared import Values
from montecard.analyses.results.tuning import SkippedPoint, SpaceConditions, Varied
from montecard.analyses.training.on_demand import Coverage
from montecard.sim.cards.options import EveryCell
from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.kernel.records import RecordField
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Names, Option, Switch, Whole
from montecard.sim.model.pace import read_pace
from montecard.sim.model.rules import Rules, read_players
from montecard.sim.parsing.ranges import MAX_POINTS, read_values, spread
from montecard.sim.parsing.values import format_value, normalize
from montecard.strategies.contract import settle_params
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.crowd.ranges import middle
from montecard.strategies.spec import MAX_LAYERS, Player, strategy_names
from montecard.strategies.spec_syntax import label_text, split_arguments, split_spec
from montecard.strategies.text.tokens import LARGEST_NUMBER

PLAYERS, RULE, PARAMETER, PLACEHOLDER = "players", "rule", "parameter", "placeholder"
EVERY_PARAMETER = "parameters"
COVERED_POINTS = 400  # of a larger space, for a training that is to cover it


@dataclass(frozen=True)
class Setting:
    """A rule, parameter or placeholder that is varied. Its values are `implied` if the user gave only its name."""

    name: str
    kind: str
    values: Sequence[Any]
    implied: bool = False
    usual: Any = None  # its value when it is not varied

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(value, int | float) and not isinstance(value, bool) for value in self.values)

    @property
    def is_switch(self) -> bool:
        return len(self.values) == 2 and all(isinstance(value, bool) for value in self.values)

    def about(self) -> Varied:
        return {"name": self.name, "kind": self.kind, "values": [shown(value) for value in self.values]}


class SpacePoint(NamedTuple):
    """One choice of values, with its set-up for each field."""

    values: Values
    setups: list[Setup]


class InvalidPoint(NamedTuple):
    """A choice of values that cannot be played, and why."""

    values: Values
    error: InputError

    def about(self) -> SkippedPoint:
        return {"values": shown_values(self.values), "reason": str(self.error)}

    def refusal(self, advice: str) -> InputError:
        """The point's error, with a line on what to do about it."""
        error = self.error
        return InputError(f"{error}\n{advice}", error.option, error.value, error.nearest, code=error.code)


def shown(value: Any) -> Any:
    """A setting's value as JSON data that `--rule` would take back."""
    return "random" if value is None else value if isinstance(value, int | float) else format_value(value)


def shown_values(values: Values) -> Values:
    """A point's values as JSON data."""
    return {name: shown(value) for name, value in values.items()}


def with_parameters(game: Game, spec: str, values: Values) -> str:
    """A SPEC with some of the parameters in its brackets set."""
    return split_spec(spec, strategy_names(game)).with_arguments(values).text


def parameters_of(game: Game, spec: str) -> dict[str, tuple[RecordField, float]]:
    """The parameters that a SPEC's brackets can set, each with its definition and its value in this SPEC."""
    head = replace(split_spec(spec, strategy_names(game)), layers=())
    fields, typed = player_from(game, head.text).policy.parameters, split_arguments(head.arguments)
    given = {name: middle(typed[normalize(name)]) for name in fields if normalize(name) in typed}
    return {name: (fields[name], value) for name, value in settle_params(head.text, fields, given).items()}


def _arguments_in(game: Game, spec: str, depth: int = 0) -> set[str]:
    """The values in a SPEC's brackets, and in those of the strategies among them."""
    try:
        values = set(split_arguments(split_spec(spec, strategy_names(game)).arguments).values())
    except InputError:  # it is no SPEC, or not before its placeholders are filled in
        return set()
    return values.union(*(_arguments_in(game, value, depth + 1) for value in values if depth < MAX_LAYERS))


def spec_text(game: Game, spec: Any) -> Any:
    """A strategy as text, where it was given as a path or under a label."""
    if isinstance(spec, tuple) and len(spec) == 2 and isinstance(inner := spec_text(game, spec[1]), str):
        return f"{label_text(str(spec[0]))}={inner}"
    return player_from(game, spec).spec if isinstance(spec, os.PathLike) else spec


def is_bounded(field: RecordField) -> bool:
    """Whether a parameter has a range of its own."""
    return max(abs(field.low), abs(field.high)) < LARGEST_NUMBER


def _texts_in(values: Iterable[Any]) -> list[str]:
    return [item for value in values for item in as_list(value) if isinstance(item, str)]


def _placeholders_in(values: Iterable[Any]) -> set[str]:
    return {normalize(name) for text in _texts_in(values) for name in varying.PLACEHOLDER_PATTERN.findall(text)}


def _has_holes(text: str) -> bool:
    return bool(_placeholders_in([text]))


class Space:
    """The settings that a request varies. Each of `fields` gets its own set-up; `steps` divides a real range."""

    def __init__(self, request: SweepRequest | TuneRequest, steps: int, fields: Specs = None) -> None:
        players, rules = request.players, request.rules
        self.game, self.seed, self.steps = find_game(request.game), read_seed(request.seed), steps
        self.specs = [spec_text(self.game, spec) for spec in as_list(request.strategies) or [CROWD]]
        self.fields = [spec_text(self.game, spec) for spec in as_list(fields)]
        if not isinstance(rules, Mapping | None):
            message = msg("rules must map each option's name to its value, and {rules} does not")
            raise refusal("wrong_type", message, rules=quoted(rules))
        self.pace = read_pace(self.game, request.pace)
        self.vary = varying.read_vary(request.vary)
        self.varies_game = self._names_games(rules or {})
        self.games = {varying.label_of(self.game): self.game}
        if self.varies_game:
            self.games = varying.games_compared(self.game, self.vary[GAME])
        self.rules = {
            varying.option_in([*self.games.values()], name).name: value for name, value in (rules or {}).items()
        }
        # Set-ups are also made during a search, and must then find their files as they would now.
        context = contextvars.copy_context()
        self._player = functools.lru_cache(4096)(lambda game, spec: context.run(player_from, game, spec))
        self.settings = self._read_settings(players)
        self.players = None if players is None else read_values(PLAYERS, players, 1)[0]

    def _names_games(self, rules: Mapping[str, Any]) -> bool:
        """Whether `--vary game` names games. An option, placeholder or parameter called `game` takes precedence."""
        if GAME not in self.vary or varying.has_option(self.game, GAME):
            return False
        if GAME in _placeholders_in([*self.specs, *self.fields, *rules.values()]):
            return False
        with suppress(InputError):
            if isinstance(self.specs[0], str):
                return GAME not in map(normalize, parameters_of(self.game, self.specs[0]))
        return True

    def _read_settings(self, players: Any) -> list[Setting]:
        vary = dict(self.vary)
        if players is not None and PLAYERS in vary:
            raise refusal(
                "conflicting_options", "the players are given twice: use --players or --vary players, not both"
            )
        if players is not None and len(set(map(format_value, read_values(PLAYERS, players, 1)))) > 1:
            vary = {PLAYERS: players, **vary}
        holes = _placeholders_in([*self.specs, *self.fields, *self.rules.values()])
        for name in sorted(holes - vary.keys()):
            raise refusal("missing_option", "{{{name}}} has no values: give them as in --vary {name}=1:10", name=name)
        for spec in _texts_in([*self.specs, *self.fields]):
            for name in sorted(_arguments_in(self.game, spec) & (vary.keys() - holes)):
                raise refusal(
                    "bad_placeholder", "write {{{name}}}, with its braces, where the values of {name} go", name=name
                )
        found = {name: [self._placeholder(name, vary[name])] for name in holes - {PLAYERS}}
        firsts = {PLAYERS: self.game.usual_players} | {name: each[0].values[0] for name, each in found.items()}
        settings = [
            each for name, given in vary.items() for each in found.get(name) or self._named(name, given, firsts)
        ]
        return [
            replace(each, values=list({format_value(value): value for value in each.values}.values()))
            for each in settings
        ]

    def _placeholder(self, name: str, given: Any) -> Setting:
        if given is None:
            raise refusal("missing_option", "--vary {name} needs values, as in {name}=1:10", name=name)
        values = [self._item(value) for value in read_values(name, given, self.steps)]
        return Setting(name, PLACEHOLDER, values)

    def _item(self, value: Any) -> Any:
        value = spec_text(self.game, value) if isinstance(value, os.PathLike) else value
        if callable(value):
            raise refusal("wrong_type", 'a placeholder stands for text: name a function as "file.py:function"')
        return {"true": True, "false": False}.get(normalize(value), value)

    def _named(self, name: str, given: Any, firsts: Values) -> list[Setting]:
        if name == PLAYERS:
            counts = self.game.players if given is None else read_values(name, given, 1)
            return [Setting(name, PLAYERS, [read_players(self.game, count) for count in counts])]
        if name == GAME and self.varies_game:
            return [Setting(name, GAME, list(self.games))]
        options = {normalize(option.name): option for game in reversed(self.games.values()) for option in game.options}
        first = self.specs[0]
        known = parameters_of(self.game, filled(first, firsts)) if isinstance(first, str) else {}
        parameters = {normalize(each): each for each in known}
        if name in options and name in parameters:
            message = msg(
                "{name} is both a rule and a parameter of {first}: put a placeholder where it is meant, as "
                "in --rule {name}={{x}} --vary x=..."
            )
            raise refusal("conflicting_options", message, name=name, first=quoted(first))
        if isinstance(every := options.get(name), EveryCell):
            cells = [cell for cell in every.cells if normalize(cell) not in self.vary and cell not in self.rules]
            return [self._rule(options[normalize(cell)], given) for cell in cells]
        if name in options:
            return [self._rule(options[name], given)]
        if name in parameters:
            return [self._parameter(parameters[name], *known[parameters[name]], given)]
        if name == EVERY_PARAMETER and given is None and known:
            return [self._parameter(each, *known[each], None) for each in known if normalize(each) not in self.vary]
        if not isinstance(first, str):
            raise unknown(
                "option", name, options, tr("in {game} (parameters can be varied only in a SPEC)", game=self.game.name)
            )
        for other in (spec for spec in (*self.specs[1:], *self.fields) if isinstance(spec, str)):
            if name in map(normalize, parameters_of(self.game, filled(other, firsts))):
                message = msg(
                    "{name} is a parameter of {other}, and only those of the first -p are varied by name. "
                    "Put a placeholder in its brackets, as in ({name}={{x}}), and give --vary x=..."
                )
                raise refusal("bad_placeholder", message, name=name, other=quoted(other))
        message = msg("to vary in {name} or {first}, and no {{{name2}}} in a SPEC or a rule")
        where = tr(message, name=self.game.name, first=quoted(first), name2=quoted(name)[1:-1])
        raise unknown("option or parameter", name, [*options, *known, PLAYERS], where)

    def _rule(self, option: Option, given: Any) -> Setting:
        if option.name in self.rules:
            message = msg("{option} is both set by --rule and varied by --vary: leave one out")
            raise refusal("conflicting_options", message, option=option.name)
        if given is not None:
            values = read_values(option.name, given, self.steps)
        elif isinstance(option, Switch | Choice | Names):
            names = [False, True] if isinstance(option, Switch) else list(option.choices)
            values = ["none", *names] if isinstance(option, Names) else names
        else:
            hint = "FIRST:LAST" if isinstance(option, Whole) else "[1,2],[3,4]"
            message = msg("--vary {option} needs values, as in {option}={hint}. It takes {allowed}")
            raise refusal("missing_option", message, option=option.name, hint=hint, allowed=option.allowed)
        return Setting(option.name, RULE, [option.read(value) for value in values], given is None, option.default)

    def _parameter(self, name: str, field: RecordField, usual: float, given: Any) -> Setting:
        whole = field.item is np.int64
        if given is not None:
            values = read_values(name, given, self.steps, fractions=not whole)
        elif not is_bounded(field):
            message = msg("the parameter {name} has no range of its own: give one, as in --vary {name}=0:10")
            raise refusal("missing_option", message, name=name)
        elif whole:
            values = read_values(name, range(int(field.low), int(field.high) + 1), self.steps)
        else:
            values = sorted({*spread(field.low, field.high, self.steps), usual})
        values = [settle_params(name, {name: field}, {name: value})[name] for value in values]
        return Setting(name, PARAMETER, values, given is None, usual)

    @property
    def searched(self) -> list[Setting]:
        """The settings other than the player count, which a search never chooses."""
        return [setting for setting in self.settings if setting.kind != PLAYERS]

    @property
    def player_counts(self) -> Sequence[int]:
        """The player counts that are varied, if any."""
        return next((each.values for each in self.settings if each.kind == PLAYERS), ())

    @property
    def fewest_players(self) -> int:
        if self.player_counts:
            return min(self.player_counts)
        if self.players is not None:
            return read_players(self.game, self.players)
        listed = len(self.specs) + bool(self.fields)
        return listed if listed >= max(self.game.players[0], 2) else self.game.usual_players

    def grid(self, fixed: Values | None = None) -> Iterator[Values]:
        """Every choice of values, the last setting's changing fastest."""
        lists = [[fixed[each.name]] if fixed and each.name in fixed else each.values for each in self.settings]
        if (points := math.prod(map(len, lists))) > MAX_POINTS:
            sizes = [tr("{count:,} of {each}", count=len(each.values), each=each.name) for each in self.settings]
            message = msg("{sizes} make {points:,} points, and the limit for a sweep is {max_points:,}")
            raise refusal("over_limit", message, sizes=" × ".join(sizes), points=points, max_points=MAX_POINTS)
        names = [setting.name for setting in self.settings]
        return (dict(zip(names, choice, strict=True)) for choice in itertools.product(*lists))

    def setups(self, values: Values, seed: int | None = None) -> list[Setup]:
        """The set-up for each field. An error names the point."""
        try:
            seed, coverage = self.seed if seed is None else seed, self.coverages.get(self._game_at(values))
            return [self._setup(values, field, seed, coverage) for field in self.fields or [None]]
        except InputError as error:
            point = ", ".join(f"{name}={format_value(shown(value))}" for name, value in values.items())
            raise InputError(tr("at {point}: {error}", point=point, error=error) if values else str(error)) from None

    def setup_alone(self, values: Values, seed: int | None = None) -> Setup:
        """The set-up for the first field, with players who adapt to these very values and not to the whole space."""
        return self._setup(values, next(iter(self.fields), None), self.seed if seed is None else seed, None)

    def points(self, choices: Iterable[Values]) -> tuple[list[SpacePoint], list[InvalidPoint]]:
        """The choices that can be played, and those that cannot. If none can, it raises the first one's error."""
        points, invalid = [], []
        for values in choices:
            try:
                points.append(SpacePoint(values, self.setups(values)))
            except InputError as error:
                invalid.append(InvalidPoint(values, error))
        if not points:
            raise invalid[0].error
        return points, invalid

    def doing_nothing(self, values: Values, seed: int | None = None) -> list[Setup]:
        """A point's set-ups, with a first player that has none of the rules or parameters that vary.

        There are none if anything else varies besides the player count, or if nothing would be left of that player.
        """
        first, elsewhere = self.specs[0], _placeholders_in([*self.specs[1:], *self.fields, *self.rules.values()])
        is_own = [each.kind in (PARAMETER, PLACEHOLDER) and each.name not in elsewhere for each in self.searched]
        if not (is_own and all(is_own) and isinstance(first, str)):
            return []
        try:
            parts = split_spec(first, strategy_names(self.game))
            fixed = {name: text for name, text in split_arguments(parts.arguments).items() if not _has_holes(text)}
            layers = tuple(layer for layer in parts.layers if not _has_holes(layer))
            plain = replace(parts, arguments="", layers=layers, label=None).with_arguments(fixed)
            player = self._player(self.game, plain.text)
        except InputError:
            return []
        is_alone = self.specs[1:] or self.fields or any(each.kind == PARAMETER for each in self.searched)
        return [
            replace(each, players=(player, *(each.players[1:] if is_alone else [player] * (len(each.players) - 1))))
            for each in self.setups(values, seed)
        ]

    def _game_at(self, values: Values) -> Game:
        return self.games[values[GAME]] if self.varies_game else self.game

    @functools.cached_property
    def coverages(self) -> dict[Game, Coverage]:
        """The rules that each game's players are trained for: those of all points, or of a Latin hypercube of many."""
        holes = _placeholders_in(self.rules.values())
        lists = [
            each.values if each.kind in (PLAYERS, RULE, GAME) or each.name in holes else each.values[:1]
            for each in self.settings
        ]
        choices: Iterable[tuple[Any, ...]] = itertools.product(*lists)
        if math.prod(map(len, lists)) > COVERED_POINTS:
            rng = np.random.default_rng(0)
            places = [rng.permutation(np.linspace(0, len(each) - 1e-9, COVERED_POINTS).astype(int)) for each in lists]
            choices = zip(*([each[at] for at in own] for each, own in zip(lists, places, strict=True)), strict=True)
        found: dict[Game, list[Rules]] = {}
        for choice in choices:
            with suppress(InputError):
                values = dict(zip((each.name for each in self.settings), choice, strict=True))
                rules = self.setup_alone(values).rules
                found.setdefault(rules.game, []).append(rules)
        return {game: Coverage(rule_sets) for game, rule_sets in found.items()}

    def _setup(self, values: Values, field: Any, seed: int, coverage: Coverage | None) -> Setup:
        specs = filled([*self.specs, *([] if field is None else [field])], values)
        if parameters := {each.name: values[each.name] for each in self.settings if each.kind == PARAMETER}:
            specs = [with_parameters(self.game, specs[0], parameters), *(specs[1:] or specs)]
        rules = {name: filled(value, values) for name, value in self.rules.items()}
        rules |= {each.name: values[each.name] for each in self.settings if each.kind == RULE}
        players = values.get(PLAYERS, self.players)
        if players is None and (len(self.specs) == 1 and len(specs) == 2):
            players = self.game.usual_players
        game = self._game_at(values)
        if players is None and self.varies_game:  # each game may have another usual count
            players = self.fewest_players
        seated: list[Player] = [self._player(game, spec) for spec in specs]
        return set_up(game, seated, players, rules_for(game, rules), seed, coverage=coverage, pace=self.pace)

    def conditions(self, setups: Sequence[Setup]) -> SpaceConditions:
        """What holds for all these set-ups."""
        shared, counts = shared_conditions(setups), sorted({len(setup.players) for setup in setups})
        titles = dict.fromkeys(game.title for game in self.games.values())
        changed = {name: shared["rules"].get(name, format_value(given)) for name, given in self.rules.items()}
        return {
            **shared,
            "game_title": " / ".join(titles),
            "player_count": counts if len(counts) > 1 else counts[0],
            "changed_rules": changed,
            "seed": self.seed,
            "strategies": self.names(self.specs),
            "varied": [setting.about() for setting in self.settings],
            "adapts": any(setup.adapts for setup in setups) or all(setup.is_trained_for for setup in setups),
        }

    def names(self, specs: Sequence[Any]) -> list[str]:
        return [spec if isinstance(spec, str) else self._player(self.game, spec).spec for spec in specs]

    @property
    def table(self) -> Values:
        """The options of a request that give this space, apart from its fields."""
        counts = self.player_counts or self.players
        varied = self.vary | ({GAME: ",".join(game.spec for game in self.games.values())} if self.varies_game else {})
        vary = [key if given is None else f"{key}={_typed(given)}" for key, given in varied.items()]
        players = None if PLAYERS in self.vary or counts is None else format_value(counts)
        seats, pace = (
            {"strategies": self.names(self.specs), "players": players},
            {"pace": self.pace} if self.pace else {},
        )
        return {"game": self.game.spec, **seats, "rules": self.rules, "vary": vary, "seed": self.seed, **pace}


def _typed(given: Any) -> str:
    if isinstance(given, str):
        return given
    if isinstance(given, range) and len(given) > 1 and given.step > 0:
        return f"{given[0]}:{given[-1]}" + f":{given.step}" * (given.step > 1)
    values = read_values("", given, 1) if not any(":" in str(each) for each in as_list(given)) else as_list(given)
    return ",".join(
        f"[{format_value(each)}]" if isinstance(each, list | tuple) else format_value(shown(each)) for each in values
    )
