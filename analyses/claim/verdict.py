"""A claim: that one strategy beats another, or that a quantity, or the change in it, lies within bounds."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from montecard.analyses.claim.bounds import check_rate, lower_is_better, read_bounds, read_margin
from montecard.analyses.claim.divergence import NEVER_PARTS, effect_where_it_applies
from montecard.analyses.claim.margins import usual_margins
from montecard.analyses.claim.sequential import DEPENDS, UNDECIDED, Bounds, SequentialTest, play_tests
from montecard.analyses.claim.turning_point import turning_point
from montecard.analyses.commands import ClaimRequest
from montecard.analyses.experiment.other_games import label_of, option_in, rules_for
from montecard.analyses.experiment.question import Data, read_games
from montecard.analyses.experiment.rule_usage import pooled_firings
from montecard.analyses.experiment.setup import (
    Setup,
    covering,
    json_values,
    player_from,
    set_up,
    shared_conditions,
)
from montecard.analyses.metrics.expressions import Expression, read_expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.request import Question, as_list
from montecard.analyses.stats.intervals import CONFIDENCE, shared_confidence
from montecard.sim.errors import InputError, given_for, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.rules import find_option, read_player_counts, settle_rules
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_switch
from montecard.strategies.spec import SEARCH, Player
from montecard.strategies.text.plan import TextPlan, refuse_idle_advice

USUAL_MAX_GAMES, SLOW_MAX_GAMES = 2_000_000, 20_000  # for each field and player count; the first also for each side
MAX_FIELDS = 100


@dataclass(frozen=True)
class Case:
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

    cases: Sequence[Case]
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


def _most_blocks(claim: Claim, case: Case, task: TermTask) -> int:
    games = SLOW_MAX_GAMES if case.is_slow else USUAL_MAX_GAMES * len(case.setups)
    games = max(games, (claim.min_games or 0) // len(claim.cases))
    return max((games if claim.max_games is None else claim.max_games // len(claim.cases)) // task.games_per_block, 1)


def _tests(runner: Runner, claim: Claim) -> list[SequentialTest]:
    tasks = [TermTask(case.setups, claim.expression) for case in claim.cases]
    most = [_most_blocks(claim, case, task) for case, task in zip(claim.cases, tasks, strict=True)]
    margins = [claim.margin] * len(tasks) if claim.margin else usual_margins(runner, tasks, most)
    return [
        SequentialTest(
            task,
            margin,
            blocks,
            least_blocks=math.ceil((claim.min_games or 0) / len(tasks) / task.games_per_block),
            is_certain=case.is_certain(claim.expression),
            persists=bool(claim.min_games or claim.max_games),
            compares=claim.about["beats"] is not None,
            is_advice=case.is_advice,
        )
        for case, task, margin, blocks in zip(claim.cases, tasks, margins, most, strict=True)
    ]


def _clubs(test: SequentialTest) -> Data | None:
    if "clubs" not in test.played.tally or not (average := test.sample.estimate(test.confidence, for_one_club=False)):
        return None
    figures = {"estimate": average.value, "low": average.low, "high": average.high}
    return figures | {"spread": test.sample.clubs[0], "depends": test.depends_on_club}


def _conditions_of(runner: Runner, claim: Claim, case: Case, test: SequentialTest) -> Data:
    """When the claim holds: in which games, and at which tables. This takes games of its own."""
    found: Data = {"applies": None, "when_applies": None, "turning_point": None}
    compares = claim.about["beats"] is not None
    if compares and case.sides_alike:
        return found | NEVER_PARTS
    is_wanted = len(case.setups[0].players) in claim.explained and not runner.interrupted
    if not is_wanted or test.is_certain or not test.estimate:
        return found
    if test.never_applied and test.is_advice:
        games = 2 * test.played.blocks * len(case.setups[0].players)
        return found | NEVER_PARTS | {"when_applies": NEVER_PARTS["when_applies"] | {"games": games}}
    if compares:
        runner.progress.describe(tr("Finding where the strategies part"))
        found |= effect_where_it_applies(runner, test, claim.bounds, shared_confidence(len(claim.cases)))
    if not (found["when_applies"] and found["when_applies"]["too_rare"]) and not test.sample.is_never_seen:
        runner.progress.describe(tr("Looking for a turning point"))
        found["turning_point"] = turning_point(runner, test, claim.bounds, compares)
    return found


def _field(case: Case, test: SequentialTest) -> Data:
    estimate, blocks, paired = test.estimate, test.played.blocks, len(case.setups) == 2
    levels = test.sample.levels if blocks else []
    return {
        "against": case.against,
        "players": len(case.setups[0].players),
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
    fields = [_field(case, test) for case, test in zip(claim.cases, tests, strict=True)]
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
    for row, case, test in zip(fields, claim.cases, tests, strict=True):
        row |= _conditions_of(runner, claim, case, test)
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
            [case.setups[0] for case in claim.cases], [each for case in claim.cases for each in case.setups[1:]]
        ),
        "games": games,
        "seconds": sum(test.played.seconds for test in tests),
        "firings": pooled_firings(
            (setup, test.played, f"{side} ") for test in tests for side, setup in enumerate(test.task.setups)
        ),
        "partial": runner.interrupted,
        "command": claim.command,
    }


def _read_fields(game: Game, against: Any) -> list[Player]:
    fields = [player_from(game, spec) for spec in as_list(against)]
    if len(fields) > MAX_FIELDS:
        raise refusal(
            "over_limit",
            "a claim takes at most {max_fields} fields, and this one has {count}",
            max_fields=MAX_FIELDS,
            count=len(fields),
        )
    for name, count in Counter(field.name for field in fields).items():
        if count > 1:
            raise refusal(
                "given_twice",
                "--against names {name} twice: give each field once, under a name of its own",
                name=quoted(name),
            )
    return fields


def _check_form(request: ClaimRequest) -> None:
    if request.beats is not None and request.strategy is None:
        raise refusal("missing_option", "--beats needs --strategy, the one that is claimed to be better")
    if request.beats is not None and request.versus_rules:
        raise refusal("conflicting_options", "a claim compares strategies (--beats) or rules (--versus-rule), not both")
    if request.beats is not None and request.versus_game is not None:
        raise refusal("conflicting_options", "a claim compares strategies (--beats) or games (--versus-game), not both")
    if as_list(request.against) and request.strategy is None and not as_list(request.strategies):
        raise refusal(
            "missing_option", "--against names the opponents of a player: give that player with --strategy or -p"
        )


def _other_rules(setup: Setup, versus_rules: Any) -> Setup:
    if not isinstance(versus_rules, Mapping):
        raise refusal(
            "wrong_type",
            "versus_rules must map each option's name to its value, and {versus_rules} does not",
            versus_rules=quoted(versus_rules),
        )
    return replace(setup, rules=settle_rules(setup.game, len(setup.players), {**setup.rules.given, **versus_rules}))


def _is_laid_over(first: Any, second: Any) -> bool:
    """Whether one player is another with some rules on top."""
    return isinstance(first.plan, TextPlan) and first.plan.base.identity == second.plan.identity


def _in_other_game(setup: Setup, game: Game, specs: Sequence[Any], rules: Any, versus_rules: Any) -> Setup:
    """The strategies are read again, since a word or a name may mean something else there."""
    with given_for("versus_game", game.spec):
        other = set_up(game, list(specs), len(setup.players), rules_for(game, rules or {}), setup.seed)
    other = replace(other, apart=(0,))
    return _other_rules(other, versus_rules) if versus_rules else other


def _require_same_metric(expression: Expression, game: Game, other: Game, players: int) -> None:
    theirs = read_expression(other, expression.text, players)
    if (theirs.tree, theirs.terms) != (expression.tree, expression.terms):
        message = tr(
            "the metric {metric} counts one thing in {game} and another in {other}: name one that they share",
            metric=quoted(expression.text),
            game=game.name,
            other=other.name,
        )
        raise InputError(message, code="bad_metric")


def _case(setup: Setup, rival: Player | None, versus_rules: Any) -> Case:
    setup = replace(setup, apart=(0,))
    setups = [setup]
    if rival is not None:
        setups.append(replace(setup, players=(rival, *setup.players[1:])))
    elif versus_rules:
        setups.append(_other_rules(setup, versus_rules))
    return Case(" + ".join(dict.fromkeys(player.name for player in setup.players[1:] or setup.players)), tuple(setups))


def _explained(game: Game, explain: Any, counts: list[int]) -> list[int]:
    if isinstance(explain, bool) or not str(explain).strip()[:1].isdigit():
        return counts * read_switch("explain", explain)
    if not set(chosen := read_player_counts(game, explain)) <= set(counts):
        raise refusal(
            "conflicting_options", "explain names a number of players that the claim's own players key does not have"
        )
    return chosen


def ask_claim(request: ClaimRequest) -> Question:
    """Checks a claim. The seats hold `strategy`, then `strategies`, then the field; the last fills the rest."""
    game = find_game(request.game)
    _check_form(request)
    with given_for("versus_game", request.versus_game):
        other = None if request.versus_game is None else find_game(request.versus_game)
    own_rules = request.rules
    if other and isinstance(request.rules, Mapping):
        own_rules = rules_for(
            game, {option_in([game, other], name).name: value for name, value in request.rules.items()}
        )
    with given_for("between", request.between) if request.between is not None else nullcontext():
        bounds, bound_options = read_bounds(
            request.between, request.above, request.below, request.metric, request.beats is not None
        )
    first, rival = (None if spec is None else player_from(game, spec) for spec in (request.strategy, request.beats))
    listed, fields = (
        [player_from(game, spec) for spec in as_list(request.strategies)],
        _read_fields(game, request.against),
    )
    named = [first, *listed] if first else listed
    line_ups = [[*named, field] for field in fields] or [[*named, rival] if rival and not listed else named]
    # Two strategies that are compared, or a player and its field, say nothing about the size of the table.
    usual = [None if listed and not (first or fields) else max(game.usual_players, len(line_ups[0]))]
    counts = read_player_counts(game, request.players)
    first_sides = [
        set_up(game, line_up, count, own_rules, request.seed) for line_up in line_ups for count in counts or usual
    ]
    cases = [_case(setup, rival, None if other else request.versus_rules) for setup in first_sides]
    if other:
        given = [*([] if request.strategy is None else [request.strategy]), *as_list(request.strategies)]
        specs = [
            each for each in [[*given, field] for field in as_list(request.against)] or [given] for _ in counts or usual
        ]
        cases = [
            Case(
                case.against,
                (*case.setups, _in_other_game(case.setups[0], other, own, request.rules, request.versus_rules)),
            )
            for case, own in zip(cases, specs, strict=True)
        ]
    covered = iter(covering([setup for case in cases for setup in case.setups]))
    cases = [Case(case.against, tuple(next(covered) for _ in case.setups)) for case in cases]

    counts, setup = list(dict.fromkeys(len(setup.players) for setup in first_sides)), first_sides[0]
    with given_for("metric", request.metric):
        expression = read_expression(game, "win_rate" if request.metric is None else request.metric, min(counts))
        if other:
            _require_same_metric(expression, game, other, min(counts))
    with given_for("margin", request.margin):
        margin = read_margin(request.margin)
    max_games = None if request.max_games is None else read_games(request.max_games, "max_games")
    min_games = None if request.min_games is None else read_games(request.min_games, "min_games")
    if min_games and max_games and min_games > max_games:
        raise refusal("conflicting_options", "--min-games is more than --max-games")
    if first and rival:
        refuse_idle_advice(game, first.plan, rival.plan, counts)
    check_rate(bounds, margin, expression)
    if lower := rival is not None and not bound_options and lower_is_better(game, expression):
        bounds = Bounds(below=0.0)
    names = [find_option(other or game, name).name for name in request.versus_rules or ()]
    changed = {name: cases[0].setups[-1].rules.given[name] for name in names}
    about = {
        "strategy": setup.players[0].name,
        "beats": rival and rival.name,
        "versus_rules": json_values(changed),
        "versus_game": other and {"own": label_of(game), "other": label_of(other)},
        "lower_is_better": lower,
        "is_advice": bool(first and rival) and _is_laid_over(first, rival),
    }
    settled: Data = {
        "game": game.spec,
        **dict.fromkeys(("between", "above", "below")),
        "strategy": first and first.spec,
        "beats": rival and rival.spec,
        "strategies": [player.spec for player in listed],
        "against": [field.spec for field in fields],
        "metric": None if request.metric is None else expression.text,
        **bound_options,
        "versus_rules": {name: "random" if value is None else value for name, value in changed.items()},
        "versus_game": other and other.spec,
        "margin": margin,
        "min_games": min_games,
        "max_games": max_games,
        "players": ",".join(map(str, counts)),
        "rules": {**rules_for(other, request.rules or {}), **setup.rules.given} if other else setup.rules.given,
        "seed": setup.seed,
    }
    explained = _explained(game, request.explain, counts)
    claim = Claim(
        cases, expression, bounds, margin, min_games, max_games, about, replace(request, **settled).command, explained
    )
    identity = {
        "tables": [[setup.identity for setup in case.setups] for case in cases],
        "metric": expression.text,
        "bounds": json_values(bound_options),
        "seed": setup.seed,
    }
    return Question("claim", identity, lambda runner: judge(runner, claim))
