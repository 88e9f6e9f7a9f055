"""Wraps a player's strategy in an analysis's own compiled code, which sees its decisions in ordinary games."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from montecard.analyses.experiment.setup import Setup
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy, Link, layered
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.spec import Player


@dataclass(frozen=True, eq=False)
class DecisionRecorder(PolicyWrapper):
    """Plays as `base` does, through the compiled wrapper that `build` returns, which records each decision.

    That program's parameters begin with a `Link` to the base, and then have one to each strategy that is `consulted`.
    """

    base: Policy
    build: Callable[[Game], CompiledPolicy]
    consulted: Sequence[Policy] = ()

    @property
    def identity(self) -> object:
        return {"recorded": self.base.identity}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        program = self.build(game)
        for place, linked in enumerate([base, *(policy.program(game) for policy in self.consulted)]):
            program = layered(program, place * Link.nbytes, linked)
        return program


def with_first(setup: Setup, policy: Policy) -> Setup:
    """The set-up with another strategy as its first player."""
    return replace(setup, players=(Player(policy.spec, policy), *setup.players[1:]))
