"""The specification of a training (a recipe), which together with the machine determines the trained player."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules
from montecard.strategies.contract import Policy

VERSION = 8  # it rises whenever a recipe would give another player, so that the cache's old ones are not used


@dataclass(frozen=True)
class Recipe:
    """What a training is asked for. Each table of the training draws one of `rule_sets`. The first of each player count
    stands as the usual one.

    With `fields` it learns a reply to them. `games` is the budget; with none, it is `effort` times the usual one.
    Recipes that differ only in `twin` give players that have learned independently.
    """

    rule_sets: Sequence[Rules]
    seed: int
    fields: Sequence[Policy] = ()
    start: Policy | None = None
    metric: str = "win_rate"
    games: int | None = None
    effort: float = 1.0
    twin: int = 0

    @property
    def game(self) -> Game:
        return self.rule_sets[0].game

    @cached_property
    def about(self) -> dict[str, Any]:
        """The recipe as a player's file records it."""
        usual: dict[int, dict[str, Any]] = {}
        varied: dict[str, list[Any]] = {}
        for rules in self.rule_sets:
            for name, value in rules.values.items():
                if value != usual.setdefault(rules.players, rules.values)[name] and value not in varied.get(name, ()):
                    varied.setdefault(name, []).append(value)
        about = {"rules": usual, "varied": varied, "against": [str(policy.spec) for policy in self.fields]}
        about |= {"start": self.start and str(self.start.spec), "metric": self.metric, "seed": self.seed}
        return dict(json.loads(json.dumps(about)))

    @cached_property
    def key(self) -> str:
        policies = [policy and policy.identity for policy in (self.start, *self.fields)]
        tables = [[rules.players, rules.values] for rules in self.rule_sets]
        parts = [VERSION, self.game.identity, tables, policies, self.games, self.effort, self.metric]
        parts += [self.seed, self.twin]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
