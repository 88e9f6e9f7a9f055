"""A tuning: finds the settings that best meet an objective, for each player count, and measures them on fresh seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from montecard.analyses.comparison.candidates import Candidate, MeasureSet, measure_set, play_up_to
from montecard.analyses.comparison.measures import read_measures
from montecard.analyses.comparison.space import PLAYERS, RULE, Setting, Space, Values, shown_values
from montecard.analyses.experiment.question import Data, Question, derived_seed, digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.play.run import DEFAULT_GAMES
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.analyses.tuning.cma_es import Choice, evolve, usual_choice
from montecard.analyses.tuning.objectives import TARGET, Objective, read_objective
from montecard.analyses.tuning.racing import Standings, race, spread_the_rest
from montecard.sim.errors import InputError
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_real, read_switch

STEPS = 50  # in a range of fractions that gives no step
MOST_RACED = 500
LARGEST_BUDGET = 50  # by default, in multiples of `games`
FINAL_SHARE = 0.25  # of the budget, for the race among the optimiser's finalists
MOST_RUNNERS_UP = 20

Point = tuple[Values, list[Setup]]


@dataclass(frozen=True)
class _Grid:
    """One player count's search. It has all its `points` if they are few enough to race, and else a few valid ones."""

    fixed: Values
    points: Sequence[Point]
    invalid: Sequence[tuple[Values, InputError]]


@dataclass(frozen=True)
class _Tuning:
    space: Space
    objective: Objective
    measured: MeasureSet
    games: int
    budget: int | None
    precision: float | None
    wants_curves: bool

    def search(self, runner: Runner, grid: _Grid) -> tuple[Standings, list[Candidate], list[Candidate]]:
        """How the race ended, the candidates in it, and those played before it."""
        candidates = [Candidate(values, setups, self.measured) for values, setups in grid.points]
        arms, settings = len(candidates[0].arms), _searched(self.space)
        if _is_raced(self.space):
            usual = min(max(len(candidates) / 4 - 1, 1), LARGEST_BUDGET)
            budget = self.budget or int(usual * self.games * arms)
            standings = race(runner, self.objective, candidates, self.games, budget, self.precision)
            if self.wants_curves:
                spread_the_rest(runner, candidates, self.games, budget)
            return standings, candidates, []

        def candidate_for(choice: Choice, seed: int) -> Candidate | None:
            values = _values(settings, grid.fixed, choice)
            try:
                return Candidate(values, self.space.setups(values, seed), self.measured)
            except InputError:
                return None

        budget, seed = self.budget or LARGEST_BUDGET * self.games * arms, self.space.seed
        finalists, earlier = evolve(
            runner, self.objective, settings, candidate_for, int(budget * (1 - FINAL_SHARE)) // arms, seed
        )
        candidates = [candidate for choice in finalists if (candidate := candidate_for(choice, seed))] or candidates
        if runner.interrupted:
            return Standings(candidates[:1], math.inf), candidates[:1], earlier
        return (
            race(runner, self.objective, candidates, self.games, int(budget * FINAL_SHARE), self.precision),
            candidates,
            earlier,
        )

    def answer(self, runner: Runner, grid: _Grid) -> Data:
        players = len(grid.points[0][1][0].players)
        runner.progress.describe(f"Tuning for {players} players")
        standings, candidates, earlier = self.search(runner, grid)
        pick = standings.standing[0]
        check = Candidate(
            pick.label, self.space.setups(pick.label, derived_seed(self.space.seed, "check")), self.measured
        )
        play_up_to(runner, [check], self.games)
        if not any(candidate.has_played for candidate in (*candidates, *earlier)):
            raise KeyboardInterrupt
        every, tried = [*earlier, *candidates, check], [candidate for candidate in candidates if candidate.has_played]
        return {
            "players": players,
            "best": shown_values(pick.label),
            "strategy": pick.setups[0].players[0].plan.spec,
            **self._checked(check, [candidate for candidate in (*earlier, *candidates) if candidate.has_played]),
            "precision": standings.precision if math.isfinite(standings.precision) else None,
            "as_good": len(standings.standing) - 1,
            "runners_up": [_row(candidate) for candidate in standings.standing[1 : 1 + MOST_RUNNERS_UP]],
            "tried": [_row(candidate) for candidate in tried],
            "at_edge": [each.name for each in _searched(self.space) if _is_edge(each, pick.label, grid, self.space)],
            "games": sum(candidate.games for candidate in every),
            "seconds": sum(candidate.seconds for candidate in every),
        }

    def _checked(self, check: Candidate, tried: Sequence[Candidate]) -> Data:
        target = self.objective.target(check) if self.objective.aim == TARGET else None
        if not check.has_played:
            empty: Data = {"check": None, "checks": [], "measures": {}, "requirements": []}
            return {"outcome": "unchecked", "target": target, **empty}
        runs = check.checks(self.games)
        met = [each.verdict(check.estimate(each.measure)) for each in self.objective.requirements]
        return {
            "outcome": "requirements not met" if False in met else self._outcome(check, tried),
            "target": target,
            "check": runs[0],
            "checks": runs,
            "measures": check.figures(),
            "requirements": [
                {"requirement": each.text, "met": verdict}
                for each, verdict in zip(self.objective.requirements, met, strict=True)
            ],
        }

    def _outcome(self, check: Candidate, tried: Sequence[Candidate]) -> str:
        objective, found = self.objective, check.estimate(self.objective.measure)
        if math.isnan(found.value):
            return "undefined"
        if objective.aim != TARGET:
            return "best"
        target, slack = objective.target(check), self.precision or 0
        if found.low is None or found.high is None:
            return "nearest"
        if found.low - slack <= target <= found.high + slack:
            return "reached"
        others = [candidate.read(objective.measure).value for candidate in tried if not objective.rank(candidate)[0]]
        return "nearest" if any((value - target) * (found.value - target) <= 0 for value in others) else "out of reach"


def _row(candidate: Candidate) -> Data:
    return {"values": shown_values(candidate.label), "games": candidate.games, "measures": candidate.figures()}


def _searched(space: Space) -> list[Setting]:
    return [setting for setting in space.settings if setting.kind != PLAYERS]


def _is_raced(space: Space) -> bool:
    return math.prod(len(setting.values) for setting in _searched(space)) <= MOST_RACED


def _values(settings: Sequence[Setting], fixed: Values, choice: Choice) -> Values:
    return {**fixed, **{setting.name: value for setting, value in zip(settings, choice, strict=True)}}


def _is_edge(setting: Setting, values: Values, grid: _Grid, space: Space) -> bool:
    """Whether a pick is the first or last of a range that the user gave, so that a wider one might do better."""
    offered = [point[setting.name] for point, _ in grid.points] if _is_raced(space) else setting.values
    is_range = setting.is_numeric and len(setting.values) > 2 and not setting.implied
    return is_range and values[setting.name] in {min(setting.values), max(setting.values)} & set(offered)


def _grid(space: Space, fixed: Values) -> _Grid:
    """Checks every point of a small space; of a large one, its middle and the ends of each setting from there."""
    settings = _searched(space)
    if _is_raced(space):
        choices: list[Values] = list(space.grid(fixed))
    else:
        middle = _values(settings, fixed, usual_choice(settings))
        ends = [
            (each.name, (min(each.values), max(each.values)) if each.is_numeric else each.values) for each in settings
        ]
        choices = [middle, *({**middle, name: value} for name, values in ends for value in values)]
    points, invalid = [], []
    for values in choices:
        try:
            points.append((values, space.setups(values)))
        except InputError as error:
            invalid.append((values, error))
    if not points:
        raise invalid[0][1]
    return _Grid(fixed, points, invalid)


def _refuse_invalid(space: Space, grids: Sequence[_Grid]) -> None:
    """A choice may be left out for some player counts, but not for all, unless the user never typed it."""
    settings = _searched(space)
    valid = [values for grid in grids for values, _ in grid.points]
    choices = {tuple(values[each.name] for each in settings) for values in valid}
    for values, error in (pair for grid in grids for pair in grid.invalid):
        untyped = any(
            each.implied and all(values[each.name] != other[each.name] for other in valid) for each in settings
        )
        if not untyped and tuple(values[each.name] for each in settings) not in choices:
            raise InputError(f"{error}\nNarrow the range, or add --skip-invalid to skip what cannot be played")


def _refuse_alike(objective: Objective, grids: Sequence[_Grid]) -> None:
    setups = [setup for grid in grids for _, setups in grid.points for setup in setups]
    if objective.measure.name == "win_rate" and all(setup.games_per_block == 1 for setup in setups):
        raise InputError("players who are all alike always win a fair share: name opponents with -p or --against")


def _result(runner: Runner, tuning: _Tuning, grids: Sequence[_Grid]) -> Data:
    answers: list[Data] = []
    for grid in grids:
        try:
            answers.append(tuning.answer(runner, grid))
        except KeyboardInterrupt:
            if not answers:
                raise
            runner.interrupted = True
            break
    space, objective = tuning.space, tuning.objective
    main = next((each for each in answers if each["players"] == space.game.usual_players), answers[0])
    return {
        "kind": "tune",
        **space.conditions([setup for grid in grids for _, setups in grid.points for setup in setups]),
        **tuning.measured.about(),
        "against": space.names(space.fields),
        "aim": objective.aim,
        "method": "race" if _is_raced(space) else "cma",
        "best": main["best"],
        "check": main["check"],
        "answers": answers,
        "skipped": [
            {"values": shown_values(values), "reason": str(error)} for grid in grids for values, error in grid.invalid
        ],
        "games": sum(each["games"] for each in answers),
        "seconds": sum(each["seconds"] for each in answers),
        "confidence": CONFIDENCE,
        "partial": runner.interrupted,
    }


def ask_tune(
    game: Any,
    strategies: Any = None,
    *,
    vary: Any = None,
    target: Any = None,
    minimize: Any = None,
    maximize: Any = None,
    require: Any = None,
    against: Any = None,
    measures: Any = None,
    players: Any = None,
    games: Any = None,
    budget: Any = None,
    precision: Any = None,
    rules: Mapping[str, Any] | None = None,
    stronger: Any = None,
    weaker: Any = None,
    skip_invalid: Any = False,
    seed: Any,
) -> Question:
    space = Space(game, strategies, players, rules, vary, seed, STEPS, against)
    if not _searched(space):
        raise InputError("tune needs a rule or a parameter to vary: give --vary NAME=FIRST:LAST")
    objective, chosen = (
        read_objective(space.game, target, minimize, maximize, require),
        read_measures(space.game, measures),
    )
    usual = [] if chosen or not any(each.kind == RULE for each in space.settings) else ["endings", "seat_advantage"]
    shown = list(dict.fromkeys([*objective.measures, *chosen, *read_measures(space.game, usual)]))
    tuning = _Tuning(
        space,
        objective,
        measure_set(space.game, shown, stronger, weaker),
        read_games(DEFAULT_GAMES if games is None else games),
        None if budget is None else read_games(budget, "budget"),
        None if precision is None else read_real("precision", precision, 0),
        wants_curves=bool(chosen) and len(_searched(space)) == 1,
    )
    counts = [[{PLAYERS: count} for count in each.values] for each in space.settings if each.kind == PLAYERS]
    grids = [_grid(space, fixed) for fixed in (counts[0] if counts else [{}])]
    if not (skip := read_switch("skip_invalid", skip_invalid)):
        _refuse_invalid(space, grids)
    _refuse_alike(objective, grids)
    effort = {"budget": tuning.budget, "precision": tuning.precision, "games": tuning.games}
    command = space.command("tune", **objective.options, **tuning.measured.options(chosen), skip_invalid=skip, **effort)
    arms = [setup.identity for grid in grids for _, setups in grid.points for setup in setups]
    identity = {
        "game": space.game.identity,
        "first table": arms[0] if arms else None,
        "varied": digest([setting.about() for setting in space.settings]),
        "points": digest(arms),
        "goal": objective.options,
        "measures": tuning.measured.identity,
        "seed": space.seed,
    }
    return Question("tune", identity, lambda runner: {**_result(runner, tuning, grids), "command": command})
