"""`person`: a simulated, fallible human. It wraps a strong player (its base), and has style parameters (dials)."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.streams import Stream, chance
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy, ask, layered
from montecard.sim.parsing.values import call_text
from montecard.strategies.contract import (
    Policy,
    PolicyWrapper,
    Strategy,
    given_values,
    settle_params,
    strategy_program,
    versioned,
)
from montecard.strategies.crowd.dials import Dial, Style
from montecard.strategies.crowd.ranges import Range

PERSON, CROWD = "person", "crowd"
VERSION = 1  # it rises whenever a seed comes to give another game with any game's person
# In a cooperative game one blunder can lose for all, and a team that made half its moves at random would never win.
TEAM_LAPSES = 0.1  # so there, only this share of the moves that are not thought through are random


@functools.lru_cache(maxsize=64)
def person_of(game: Game) -> Strategy:
    """A game's `person` strategy, or a generic one that mixes strong and random moves.

    Its parameters are a `Style`. It calls its base only at the share of decisions that `skill` sets.
    """
    if own := game.extra("person"):
        return own
    any_move, lapses = game.any_move, TEAM_LAPSES if game.is_cooperative else 1.0

    def person(view: Any, style: Style, memory: Any, rng: Stream) -> int:
        is_sound = chance(rng, style.skill + (1 - style.skill) * (1 - lapses))
        return ask(style.base, view, memory, 0, rng) if is_sound else any_move(view, rng)

    return Strategy(PERSON, "plays some of its moves as a strong player would, and the rest at random", person, Style)


def dials_of(game: Game) -> dict[str, Dial]:
    """The dials of a game's `person`, by name."""
    return {name: field for name, field in person_of(game).params.layout.items() if isinstance(field, Dial)}


def spread_of(game: Game) -> dict[str, Range]:
    """The ranges from which `crowd` draws. Each has its peak at the dial's default, which is an ordinary player's."""
    return {name: Range(name, *each.spread, False, each.default) for name, each in dials_of(game).items()}


def crowd_doc(game: Game) -> str:
    """What `montecard games` says of `crowd`."""
    spread = call_text(PERSON, {name: str(each) for name, each in spread_of(game).items()})
    return f"{spread}: a style drawn anew for each seat and game, mostly near the defaults: an assumption, not data"


@dataclass(frozen=True)
class Person(PolicyWrapper):
    """A `person` with its dials set, laid over the strong player that its skill draws on."""

    text: str
    base: Policy
    dials: Mapping[str, Dial]
    values: Mapping[str, float]

    @property
    def spec(self) -> str:
        return self.text

    @property
    def identity(self) -> Any:
        return {**versioned(PERSON, VERSION), "params": dict(self.values), "base": self.base.identity}

    @property
    def parameters(self) -> Mapping[str, Dial]:
        return self.dials

    @property
    def asked_always(self) -> bool:
        return True

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        return layered(strategy_program(game, person_of(game), self.values), Style.layout["base"].offset, base)


def person_policy(game: Game, base: Policy, given: Mapping[str, Any], names_base: bool) -> Person:
    """A `person` with the given dials, checked. Its SPEC shows the base only if the user named one."""
    values = settle_params(PERSON, dials_of(game), given)
    arguments = {**given_values(values, given), **({"base": base.spec} if names_base else {})}
    return Person(call_text(PERSON, arguments), base, dials_of(game), values)
