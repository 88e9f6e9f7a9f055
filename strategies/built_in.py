"""The strategies that come with a game, and `random`, which every game has."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.records import RecordField
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parsing.values import call_text
from montecard.strategies.contract import Policy, Strategy, given_values, settle_params, strategy_program, versioned
from montecard.strategies.own import check_own, why_it_failed


@functools.lru_cache(maxsize=64)
def strategies_of(game: Game) -> dict[str, Strategy]:
    """The scripted strategies of a game, by name: `random`, those that come with it, and a user's own."""
    found = {"random": Strategy("random", "picks uniformly among the legal moves", game.random_player)}
    found |= {strategy.name: strategy for strategy in game.extra("strategies") or ()}
    for strategy in game.strategies:
        check_own(game, strategy, [*found, "search"])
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
        return why_it_failed(game, strategy, self.program(game), replay) if strategy in game.strategies else None


def scripted_policy(strategy: Strategy, given: Mapping[str, Any]) -> ScriptedPolicy:
    """A scripted strategy with the given parameters, checked."""
    values = settle_params(strategy.name, strategy.parameters, given)
    return ScriptedPolicy(
        strategy.name, strategy.parameters, values, tuple(given_values(values, given)), strategy.version
    )
