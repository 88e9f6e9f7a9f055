"""Judges a claim: plays a sequential test for each field and player count, and finds out when the claim holds."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from montecard.analyses.claim import readings
from montecard.analyses.claim.divergence import conditional_effect, too_rare
from montecard.analyses.claim.sequential import Bounds, SequentialTest, play_tests, usual_margins
from montecard.analyses.claim.task import ClaimTask, opponents_traits
from montecard.analyses.claim.turning_point import turning_point
from montecard.analyses.experiment.setup import Setup, pooled_firings, shared_conditions
from montecard.analyses.metrics.expressions import Expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.results.claim import (
    DEPENDS,
    UNDECIDED,
    BestReading,
    ClaimResult,
    ClaimRow,
    ClaimSides,
    ClubAverage,
    TwinsApart,
)
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parallel.runner import Runner
from montecard.strategies.contract import Policy
from montecard.strategies.spec import SEARCH, Player
from montecard.strategies.text.policy import TextPolicy

USUAL_MAX_GAMES, SLOW_MAX_GAMES = 2_000_000, 20_000  # for each field and player count; the first also for each side


def is_laid_over(first: Player, second: Player) -> bool:
    """Whether one player is another with some rules on top."""
    return isinstance(first.policy, TextPolicy) and first.policy.base.identity == second.policy.identity


def _is_slow(policy: Policy | None) -> bool:
    """Whether a policy, or one beneath it, searches or runs uncompiled, at hundreds of times the usual cost."""
    if policy is None:
        return False
    searches = isinstance(policy.identity, Mapping) and policy.identity.get("built_in") == SEARCH
    return searches or not getattr(policy, "is_compiled", True) or _is_slow(getattr(policy, "base", None))


@dataclass(frozen=True)
class Scenario:
    """A claim's set-up against one field at one player count, and then any that it is compared with."""

    setups: tuple[Setup, ...]

    @property
    def players(self) -> int:
        return len(self.setups[0].players)

    @property
    def against(self) -> str:
        """The name of the field."""
        seated = self.setups[0].players
        return " + ".join(dict.fromkeys(player.name for player in seated[1:] or seated))

    @property
    def sides_alike(self) -> bool:
        """Whether the scenario has two set-ups that play exactly the same games."""
        conduct = [
            (each.game.identity, each.rules.values, [player.policy.identity for player in each.players])
            for each in self.setups
        ]
        return len(conduct) == 2 and conduct[0] == conduct[1]

    def is_certain(self, expression: Expression) -> bool:
        """Whether symmetry gives the value: the sides play the same games, or it is the win rate of equal players."""
        all_equal = all(setup.games_per_block == 1 and not setup.game.is_cooperative for setup in self.setups)
        return self.sides_alike or (all_equal and all(term.kind == "win_rate" for term in expression.terms))

    @property
    def is_advice(self) -> bool:
        """Whether either side's first player is the other's with some rules on top."""
        own, other = (self.setups[side].players[0] for side in (0, -1))
        return is_laid_over(own, other) or is_laid_over(other, own)

    @property
    def usual_max_games(self) -> int:
        is_slow = any(_is_slow(player.policy) for setup in self.setups for player in setup.players)
        return SLOW_MAX_GAMES if is_slow else USUAL_MAX_GAMES * len(self.setups)


@dataclass(frozen=True)
class Claim:
    """A claim whose input has been checked: that an expression, or the change in it, lies within bounds."""

    scenarios: Sequence[Scenario]
    expression: Expression
    bounds: Bounds
    margin: float | None
    narrower: float
    min_games: int | None
    max_games: int | None
    sides: ClaimSides
    command: str
    explained: Collection[int]  # the player counts at which it also looks for a turning point


def judge(runner: Runner, claim: Claim) -> ClaimResult:
    """Plays a claim until it has a verdict, or its games run out."""
    tests = _tests(runner, claim)
    best = _give_best_readings(runner, claim, tests)
    play_tests(runner, tests, claim.bounds)
    games, measured = sum(test.games for test in tests), [test.sums for test in tests if test.interval.has_value]
    if not measured and not runner.interrupted:
        message = msg(
            "the metric {text} has no value: after {games:,} games its denominator is still 0. What "
            "it divides by, or takes the mean of, does not happen with these strategies and rules"
        )
        raise refusal("no_value", message, text=quoted(claim.expression.text), games=games)
    rows = [_row(*each) for each in zip(claim.scenarios, tests, best, strict=True)]
    for row, scenario, test in zip(rows, claim.scenarios, tests, strict=True):
        _explain(runner, claim, scenario, test, row)
    verdict, causes = overall_verdict(rows)
    if any(test.depends_on_club for test in tests):
        verdict, causes = DEPENDS, [*causes, "club"]
    if any(test.depends_on_training for test in tests):
        verdict, causes = DEPENDS, [*causes, "training"]
    compared = [setup for scenario in claim.scenarios for setup in scenario.setups[1:]]
    return {
        "kind": "claim",
        "verdict": verdict,
        "depends_on": causes,
        **claim.sides,
        "metric": claim.expression.text,
        "is_rate": bool(measured) and all(each.is_rate for each in measured),
        "above": claim.bounds.above if math.isfinite(claim.bounds.above) else None,
        "below": claim.bounds.below if math.isfinite(claim.bounds.below) else None,
        "margin": min(test.margin for test in tests),
        "confidence": CONFIDENCE,
        "fields": rows,
        **shared_conditions([scenario.setups[0] for scenario in claim.scenarios], compared),
        "games": games,
        "seconds": sum(test.played.seconds for test in tests),
        "firings": pooled_firings(
            (setup, test.played, f"{side} ") for test in tests for side, setup in enumerate(test.task.setups)
        ),
        "partial": runner.interrupted,
        "command": claim.command,
    }


def _most_blocks(claim: Claim, scenario: Scenario, task: TermTask) -> int:
    count = len(claim.scenarios)
    usual = max(scenario.usual_max_games, (claim.min_games or 0) // count)
    return max((usual if claim.max_games is None else claim.max_games // count) // task.games_per_block, 1)


def _task(claim: Claim, scenario: Scenario) -> TermTask:
    """What plays a scenario. Two strategies are forked, with paired luck, so that they part only where they differ."""
    setups, is_forked = scenario.setups, claim.sides["beats"] is not None
    explains = not scenario.is_certain(claim.expression)
    may_turn = explains and scenario.players in claim.explained and claim.bounds.only is not None
    traits = opponents_traits(setups[0]) if may_turn else ()
    if not (is_forked or traits):
        return TermTask(setups, claim.expression)
    setups = tuple(replace(setup, paired_luck=is_forked) for setup in setups)
    return ClaimTask(setups, claim.expression, is_forked=is_forked, explains=explains, traits=traits)


def _tests(runner: Runner, claim: Claim) -> list[SequentialTest]:
    tasks = [_task(claim, scenario) for scenario in claim.scenarios]
    most = [_most_blocks(claim, scenario, task) for scenario, task in zip(claim.scenarios, tasks, strict=True)]
    margins = [claim.margin] * len(tasks) if claim.margin else usual_margins(runner, tasks, most)
    return [
        SequentialTest(
            task,
            margin,
            blocks,
            least_blocks=math.ceil((claim.min_games or 0) / len(tasks) / task.games_per_block),
            narrower=claim.narrower,
            is_certain=scenario.is_certain(claim.expression),
            persists=bool(claim.min_games or claim.max_games),
            compares=claim.sides["beats"] is not None,
            is_advice=scenario.is_advice,
        )
        for scenario, task, margin, blocks in zip(claim.scenarios, tasks, margins, most, strict=True)
    ]


def _give_best_readings(runner: Runner, claim: Claim, tests: Sequence[SequentialTest]) -> list[BestReading]:
    """Changes each test of advice that leaves moves to chance, so that it plays the reading that does best there."""
    is_advice = claim.sides["is_advice"] and claim.bounds.only == 0 and claim.expression.text in readings.METRICS
    sign = -1 if claim.sides["lower_is_better"] else 1
    races = {
        test: readings.ReadingRace(setup, claim.expression, sign, claim.narrower, test.most_blocks)
        for test in tests
        if is_advice and readings.may_leave_a_choice(setup := test.task.setups[0])
    }
    if races:
        readings.find_readings(runner, list(races.values()))
    won = {test: race.winner for test, race in races.items() if race.winner}
    for test, reading in won.items():
        own, other = test.task.setups
        test.task = replace(test.task, setups=(readings.read_as(own, reading), other))
    return [{"reading": won[test]} if test in won else {} for test in tests]


def _clubs(test: SequentialTest) -> ClubAverage | None:
    if "clubs" not in test.tally or not test.sums.levels:
        return None
    average = test.sums.interval(test.confidence, for_one_club=False)
    return {**average.effect(), "spread": test.sums.clubs[0], "depends": test.depends_on_club}


def _twins(test: SequentialTest) -> TwinsApart:
    if not (test.blocks and (apart := test.sums.twin_range)):
        return {}
    low, high = test.sums.value - apart, test.sums.value + apart
    return {"twins": {"low": low, "high": high, "depends": test.depends_on_training}}


def _row(scenario: Scenario, test: SequentialTest, reading: BestReading) -> ClaimRow:
    sums, has_played = test.sums, test.blocks > 0
    levels = sums.levels if has_played else []
    return {
        "against": scenario.against,
        "players": scenario.players,
        "verdict": test.verdict,
        "margin": test.margin,
        "on_edge": test.on_edge,
        "never_applied": test.never_applied,
        **test.interval.effect(),
        "value": levels[0] if levels else None,
        "baseline": levels[1] if levels[1:] else None,
        "games": test.games,
        "blocks": test.blocks,
        "blocks_differed": sums.differed if has_played and sums.is_paired else None,
        "never_seen": has_played and sums.is_never_seen,
        "never_varied": has_played and not sums.is_paired and sums.is_constant,
        "clubs": _clubs(test),
        **_twins(test),
        **reading,
        "applies": None,
        "when_applies": None,
        "turning_point": None,
    }


def _explain(runner: Runner, claim: Claim, scenario: Scenario, test: SequentialTest, row: ClaimRow) -> None:
    """Adds to a row when the claim holds: in which games, and at which tables."""
    if test.compares and scenario.sides_alike:
        row["applies"], row["when_applies"] = 0.0, too_rare(0, 0)
    if runner.interrupted or test.is_certain or not test.interval.has_value:
        return
    if test.compares:
        row["applies"], row["when_applies"] = conditional_effect(test, claim.bounds)
    is_rare = row["never_seen"] or (row["when_applies"] and row["when_applies"]["too_rare"])
    if scenario.players in claim.explained and not is_rare:
        runner.progress.describe(tr("Looking for a turning point"))
        row["turning_point"] = turning_point(runner, test, claim.bounds)


def overall_verdict(rows: Sequence[ClaimRow]) -> tuple[str, list[str]]:
    """The verdict over all rows. With `depends` comes what it depends on: "field", "players" or both."""
    decided = [row for row in rows if row["verdict"] != UNDECIDED]
    if len({row["verdict"] for row in decided}) < 2:
        return decided[0]["verdict"] if len(decided) == len(rows) else UNDECIDED, []
    disagreeing = [(a, b) for a, b in itertools.combinations(decided, 2) if a["verdict"] != b["verdict"]]
    causes = ["field"] * any(a["players"] == b["players"] for a, b in disagreeing)
    causes += ["players"] * any(a["against"] == b["against"] for a, b in disagreeing)
    return DEPENDS, causes or ["field", "players"]
