"""Seats a kernel of an analysis at the table, so that it sees one player's decisions in ordinary games."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from montecard.analyses.experiment.setup import Setup
from montecard.sim.model.game import Game
from montecard.sim.model.programs import Link, Program, layered
from montecard.strategies.contract import Overlay, Plan
from montecard.strategies.spec import Player


@dataclass(frozen=True, eq=False)
class DecisionRecorder(Overlay):
    """Plays as `base` does, through the program that `build` gives, which notes each decision.

    That program's parameters begin with a `Link` to the base, and then have one to each strategy that is `consulted`.
    """

    base: Plan
    build: Callable[[Game], Program]
    consulted: Sequence[Plan] = ()

    @property
    def identity(self) -> object:
        return {"recorded": self.base.identity}

    def over(self, game: Game, base: Program) -> Program:
        program = self.build(game)
        for place, linked in enumerate([base, *(plan.program(game) for plan in self.consulted)]):
            program = layered(program, place * Link.nbytes, linked)
        return program


def with_first(setup: Setup, plan: Plan) -> Setup:
    """The set-up with another strategy as its first player."""
    return replace(setup, players=(Player(plan.spec, plan), *setup.players[1:]))
