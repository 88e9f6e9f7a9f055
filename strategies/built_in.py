"""Scripted strategies: `random`, those that come with a game, and those in a user's `STRATEGIES`."""

import dataclasses
import functools
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from montecard.sim.compiler.reach import as_written
from montecard.sim.errors import PlayError, quoted, refusal
from montecard.sim.kernel.records import Record, RecordField
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parsing.values import call_text
from montecard.strategies.contract import Policy, Strategy, given_values, settle_params, strategy_program, versioned
from montecard.strategies.failures import plain_program


@functools.lru_cache(maxsize=64)
def strategies_of(game: Game) -> dict[str, Strategy]:
    """The scripted strategies of a game, by name: `random`, those that come with it, and a user's own."""
    found = {"random": Strategy("random", "picks uniformly among the legal moves", game.random_player)}
    found |= {strategy.name: strategy for strategy in game.extra("strategies") or ()}
    for strategy in game.strategies:
        _check_own(game, strategy, [*found, "search"])
        found[strategy.name] = strategy
    return found


@dataclass(frozen=True)
class ScriptedPolicy(Policy):
    """A scripted strategy with its parameters settled. `given` names those that the user set."""

    name: str
    fields: Mapping[str, RecordField]
    values: Mapping[str, float]
    given: tuple[str, ...]
    version: int = 1

    @property
    def spec(self) -> str:
        return call_text(self.name, {name: self.values[name] for name in self.given})

    @property
    def identity(self) -> Any:
        return versioned(self.name, self.version) | {"params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.fields

    def program(self, game: Game) -> CompiledPolicy:
        return strategy_program(game, strategies_of(game)[self.name], self.values)

    def explain_failure(self, game: Game, replay: Callable[[CompiledPolicy], None]) -> str | None:
        strategy = strategies_of(game)[self.name]
        return _why_it_failed(game, strategy, self.program(game), replay) if strategy in game.strategies else None


def scripted_policy(strategy: Strategy, given: Mapping[str, Any]) -> ScriptedPolicy:
    """A scripted strategy with the given parameters, checked."""
    values = settle_params(strategy.name, strategy.parameters, given)
    return ScriptedPolicy(
        strategy.name, strategy.parameters, values, tuple(given_values(values, given)), strategy.version
    )


def _check_own(game: Game, strategy: Any, taken: Collection[str]) -> None:
    """Refuses an entry of a user's `STRATEGIES` that is not a sound Strategy with a free name."""
    if not isinstance(strategy, Strategy):
        raise refusal("bad_game", "{spec}: each of STRATEGIES must be a Strategy(name, doc, choose)", spec=game.spec)
    where = f"{game.spec}: the strategy {quoted(strategy.name)}"
    if strategy.name in taken:
        raise refusal("bad_game", "{where} needs another name, since that one is taken", where=where)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(strategy.name)):
        raise refusal("bad_game", "{where} needs a name of small letters, digits and _", where=where)
    if not (isinstance(strategy.choose, FunctionType) and strategy.choose.__code__.co_argcount == 4):
        raise refusal("bad_game", "{where} needs a function that takes (view, params, memory, rng)", where=where)
    if not all(isinstance(each, type) and issubclass(each, Record) for each in (strategy.params, strategy.memory)):
        raise refusal("bad_game", "{where} needs classes that extend Record for its params and its memory", where=where)
    for name, field in strategy.parameters.items():
        if not float("-inf") < field.low <= field.default <= field.high < float("inf"):
            raise refusal(
                "bad_game",
                "{where} needs {name} = param(default, low, high, doc), with the default in that range",
                where=where,
                name=name,
            )


def _why_it_failed(
    game: Game, strategy: Strategy, program: CompiledPolicy, replay: Callable[[CompiledPolicy], None]
) -> str | None:
    """Replays the failed game with the strategy uncompiled, and returns the cause if one shows."""
    found: list[str] = []
    layouts = (game.view, strategy.params, strategy.memory, Stream)
    address, owner = plain_program(game, choose := as_written(strategy.choose), layouts, choose, found)
    with suppress(PlayError):
        replay(dataclasses.replace(program, address=address, owners=(owner,)))
    return next(iter(found), None)
