"""A recipe: what a training is asked for, which together with the machine fixes the player."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from montecard.analyses.training.league import rule_sets
from montecard.sim.model.rules import Rules, settle_rules
from montecard.strategies.contract import Plan

VERSION = 2  # it rises whenever a recipe would give another player, so that the cache's old ones are not used


@dataclass(frozen=True)
class Recipe:
    """`rules` are the usual ones, with the number of players that gets the most training.

    With `fields` it learns a reply to them. `games` is the budget; with none, it is `effort` times the usual one.
    """

    rules: Rules
    counts: Sequence[int]
    seed: int
    varied: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    fields: Sequence[Plan] = ()
    start: Plan | None = None
    metric: str = "win_rate"
    games: int | None = None
    effort: float = 1.0

    @cached_property
    def rule_sets(self) -> list[Rules]:
        return rule_sets(self.rules, self.counts, self.varied, self.seed)

    @cached_property
    def about(self) -> dict[str, Any]:
        """As a player's file records it."""
        rules = {count: settle_rules(self.rules.game, count, self.rules.given).values for count in self.counts}
        about = {"rules": rules, "varied": self.varied, "against": [str(plan.spec) for plan in self.fields]}
        about |= {"start": self.start and str(self.start.spec), "metric": self.metric, "seed": self.seed}
        return dict(json.loads(json.dumps(about)))

    @cached_property
    def key(self) -> str:
        plans = [plan and plan.identity for plan in (self.start, *self.fields)]
        parts = [VERSION, self.rules.game.identity, self.rules.players, plans, self.games, self.effort]
        parts += [self.about[name] for name in ("rules", "varied", "metric", "seed")]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
