"""A claim: that one strategy beats another, or that a quantity, or the change in it, lies within bounds."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from montecard.analyses.claim.divergence import NEVER_PARTS, conditional_effect
from montecard.analyses.claim.sequential import DEPENDS, UNDECIDED, Bounds, SequentialTest, play_tests, usual_margins
from montecard.analyses.claim.turning_point import turning_point
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.rule_usage import pooled_firings
from montecard.analyses.experiment.setup import (
    Setup,
    shared_conditions,
)
from montecard.analyses.metrics.expressions import Expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import CONFIDENCE, shared_confidence
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.strategies.spec import SEARCH
from montecard.strategies.text.plan import TextPlan

USUAL_MAX_GAMES, SLOW_MAX_GAMES = 2_000_000, 20_000  # for each field and player count; the first also for each side


@dataclass(frozen=True)
class Scenario:
    """One field at one player count: the set-up that the claim is about, then any that it is compared with."""

    against: str
    setups: tuple[Setup, ...]

    @property
    def sides_alike(self) -> bool:
        conduct = [([player.plan.identity for player in each.players], each.rules.values) for each in self.setups]
        return (
            len(conduct) == 2
            and conduct[0] == conduct[1]
            and self.setups[0].game.identity == self.setups[1].game.identity
        )

    def is_certain(self, expression: Expression) -> bool:
        """Whether symmetry gives the value: the sides play the same games, or it is the win rate of equal players."""
        all_equal = all(setup.games_per_block == 1 for setup in self.setups)
        return self.sides_alike or (all_equal and all(term.kind == "win_rate" for term in expression.terms))

    @property
    def is_advice(self) -> bool:
        """Whether either side's first player is the other's with some rules on top."""
        own, other = (self.setups[side].players[0] for side in (0, -1))
        return _is_laid_over(own, other) or _is_laid_over(other, own)

    @property
    def is_slow(self) -> bool:
        return any(_is_slow(player.plan) for setup in self.setups for player in setup.players)


@dataclass(frozen=True)
class Claim:
    """`about` has the result's keys that say what was claimed."""

    scenarios: Sequence[Scenario]
    expression: Expression
    bounds: Bounds
    margin: float | None
    min_games: int | None
    max_games: int | None
    about: Data
    command: str
    explained: Collection[int]  # the player counts at which it also finds when it holds


def _is_slow(plan: Any) -> bool:
    """Whether a plan, or one beneath it, searches or runs uncompiled, at hundreds of times the usual cost."""
    if plan is None:
        return False
    searches = isinstance(plan.identity, Mapping) and plan.identity.get("built_in") == SEARCH
    return searches or not getattr(plan, "is_compiled", True) or _is_slow(getattr(plan, "base", None))


def _most_blocks(claim: Claim, scenario: Scenario, task: TermTask) -> int:
    games = SLOW_MAX_GAMES if scenario.is_slow else USUAL_MAX_GAMES * len(scenario.setups)
    games = max(games, (claim.min_games or 0) // len(claim.scenarios))
    return max(
        (games if claim.max_games is None else claim.max_games // len(claim.scenarios)) // task.games_per_block, 1
    )


def _tests(runner: Runner, claim: Claim) -> list[SequentialTest]:
    tasks = [TermTask(scenario.setups, claim.expression) for scenario in claim.scenarios]
    most = [_most_blocks(claim, scenario, task) for scenario, task in zip(claim.scenarios, tasks, strict=True)]
    margins = [claim.margin] * len(tasks) if claim.margin else usual_margins(runner, tasks, most)
    return [
        SequentialTest(
            task,
            margin,
            blocks,
            least_blocks=math.ceil((claim.min_games or 0) / len(tasks) / task.games_per_block),
            is_certain=scenario.is_certain(claim.expression),
            persists=bool(claim.min_games or claim.max_games),
            compares=claim.about["beats"] is not None,
            is_advice=scenario.is_advice,
        )
        for scenario, task, margin, blocks in zip(claim.scenarios, tasks, margins, most, strict=True)
    ]


def _clubs(test: SequentialTest) -> Data | None:
    if "clubs" not in test.played.tally or not (average := test.sample.estimate(test.confidence, for_one_club=False)):
        return None
    figures = {"estimate": average.value, "low": average.low, "high": average.high}
    return figures | {"spread": test.sample.clubs[0], "depends": test.depends_on_club}


def _conditions_of(runner: Runner, claim: Claim, scenario: Scenario, test: SequentialTest) -> Data:
    """When the claim holds: in which games, and at which tables. This takes games of its own."""
    found: Data = {"applies": None, "when_applies": None, "turning_point": None}
    compares = claim.about["beats"] is not None
    if compares and scenario.sides_alike:
        return found | NEVER_PARTS
    is_wanted = len(scenario.setups[0].players) in claim.explained and not runner.interrupted
    if not is_wanted or test.is_certain or not test.estimate:
        return found
    if test.never_applied and test.is_advice:
        games = 2 * test.played.blocks * len(scenario.setups[0].players)
        return found | NEVER_PARTS | {"when_applies": NEVER_PARTS["when_applies"] | {"games": games}}
    if compares:
        runner.progress.describe(tr("Finding where the strategies part"))
        found |= conditional_effect(runner, test, claim.bounds, shared_confidence(len(claim.scenarios)))
    if not (found["when_applies"] and found["when_applies"]["too_rare"]) and not test.sample.is_never_seen:
        runner.progress.describe(tr("Looking for a turning point"))
        found["turning_point"] = turning_point(runner, test, claim.bounds, compares)
    return found


def _field(scenario: Scenario, test: SequentialTest) -> Data:
    estimate, blocks, paired = test.estimate, test.played.blocks, len(scenario.setups) == 2
    levels = test.sample.levels if blocks else []
    return {
        "against": scenario.against,
        "players": len(scenario.setups[0].players),
        "verdict": test.verdict,
        "margin": test.margin,
        "on_edge": test.on_edge,
        "never_applied": test.never_applied,
        "estimate": estimate and estimate.value,
        "low": estimate and estimate.low,
        "high": estimate and estimate.high,
        "value": levels[0] if levels else None,
        "baseline": levels[1] if levels and paired else None,
        "games": blocks * test.task.games_per_block,
        "blocks": blocks,
        "blocks_differed": test.sample.differed if blocks and paired else None,
        "never_seen": bool(blocks) and test.sample.is_never_seen,
        "never_varied": bool(blocks) and not paired and test.sample.is_constant,
        "clubs": _clubs(test),
    }


def overall_verdict(fields: Sequence[Data]) -> tuple[str, list[str]]:
    """With `depends` comes what it depends on: "field", "players" or both."""
    decided = [row for row in fields if row["verdict"] != UNDECIDED]
    if len({row["verdict"] for row in decided}) < 2:
        return decided[0]["verdict"] if len(decided) == len(fields) else UNDECIDED, []
    # It depends on one thing if the other does not settle it.
    causes = [
        cause
        for cause, other in (("field", "players"), ("players", "against"))
        if len({(row[other], row["verdict"]) for row in decided}) > len({row[other] for row in decided})
    ]
    return DEPENDS, causes or ["field", "players"]


def judge(runner: Runner, claim: Claim) -> Data:
    tests = _tests(runner, claim)
    play_tests(runner, tests, claim.bounds)
    fields = [_field(scenario, test) for scenario, test in zip(claim.scenarios, tests, strict=True)]
    games, partial = sum(row["games"] for row in fields), runner.interrupted
    measured = [test.sample for test in tests if test.estimate]
    if not measured and not partial:
        raise refusal(
            "no_value",
            "the metric {text} has no value: after {games:,} games its denominator is still 0. What "
            "it divides by, or takes the mean of, does not happen with these strategies and rules",
            text=quoted(claim.expression.text),
            games=games,
        )
    for row, scenario, test in zip(fields, claim.scenarios, tests, strict=True):
        row |= _conditions_of(runner, claim, scenario, test)
    verdict, causes = overall_verdict(fields)
    if any(test.depends_on_club for test in tests):
        verdict, causes = DEPENDS, [*causes, "club"]
    return {
        "kind": "claim",
        "verdict": verdict,
        "depends_on": causes,
        **claim.about,
        "metric": claim.expression.text,
        "is_rate": bool(measured) and all(each.is_rate for each in measured),
        "above": claim.bounds.above if math.isfinite(claim.bounds.above) else None,
        "below": claim.bounds.below if math.isfinite(claim.bounds.below) else None,
        "margin": min(test.margin for test in tests),
        "confidence": CONFIDENCE,
        "fields": fields,
        **shared_conditions(
            [scenario.setups[0] for scenario in claim.scenarios],
            [each for scenario in claim.scenarios for each in scenario.setups[1:]],
        ),
        "games": games,
        "seconds": sum(test.played.seconds for test in tests),
        "firings": pooled_firings(
            (setup, test.played, f"{side} ") for test in tests for side, setup in enumerate(test.task.setups)
        ),
        "partial": runner.interrupted,
        "command": claim.command,
    }


def _is_laid_over(first: Any, second: Any) -> bool:
    """Whether one player is another with some rules on top."""
    return isinstance(first.plan, TextPlan) and first.plan.base.identity == second.plan.identity
