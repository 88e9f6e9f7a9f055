"""A tuning: finds the settings that best meet a goal, for each player count, and measures them on fresh seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from montecard.analyses.comparison.candidates import Gauge, Trial, gauge_for, play_up_to
from montecard.analyses.comparison.measures import read_measures
from montecard.analyses.comparison.space import PLAYERS, RULE, Setting, Space, Values, shown_values
from montecard.analyses.experiment.question import Data, Question, derived_seed, digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.play.run import DEFAULT_GAMES
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.analyses.tuning.cma_es import Choice, evolve, usual_choice
from montecard.analyses.tuning.objectives import TARGET, Goal, read_goal
from montecard.analyses.tuning.racing import Finish, race, spread_the_rest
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
class _Course:
    """One player count's search. It has all its `points` if they are few enough to race, and else a few valid ones."""

    fixed: Values
    points: Sequence[Point]
    invalid: Sequence[tuple[Values, InputError]]


@dataclass(frozen=True)
class _Tuning:
    space: Space
    goal: Goal
    gauge: Gauge
    games: int
    budget: int | None
    precision: float | None
    wants_curves: bool

    def search(self, runner: Runner, course: _Course) -> tuple[Finish, list[Trial], list[Trial]]:
        """How the race ended, the trials in it, and those played before it."""
        trials = [Trial(values, setups, self.gauge) for values, setups in course.points]
        tables, settings = len(trials[0].tables), _searched(self.space)
        if _is_raced(self.space):
            usual = min(max(len(trials) / 4 - 1, 1), LARGEST_BUDGET)
            budget = self.budget or int(usual * self.games * tables)
            finish = race(runner, self.goal, trials, self.games, budget, self.precision)
            if self.wants_curves:
                spread_the_rest(runner, trials, self.games, budget)
            return finish, trials, []

        def trial_for(choice: Choice, seed: int) -> Trial | None:
            values = _values(settings, course.fixed, choice)
            try:
                return Trial(values, self.space.setups(values, seed), self.gauge)
            except InputError:
                return None

        budget, seed = self.budget or LARGEST_BUDGET * self.games * tables, self.space.seed
        finalists, earlier = evolve(
            runner, self.goal, settings, trial_for, int(budget * (1 - FINAL_SHARE)) // tables, seed
        )
        trials = [trial for choice in finalists if (trial := trial_for(choice, seed))] or trials
        if runner.interrupted:
            return Finish(trials[:1], math.inf), trials[:1], earlier
        return race(runner, self.goal, trials, self.games, int(budget * FINAL_SHARE), self.precision), trials, earlier

    def answer(self, runner: Runner, course: _Course) -> Data:
        players = len(course.points[0][1][0].players)
        runner.progress.describe(f"Tuning for {players} players")
        finish, trials, earlier = self.search(runner, course)
        pick = finish.standing[0]
        check = Trial(pick.label, self.space.setups(pick.label, derived_seed(self.space.seed, "check")), self.gauge)
        play_up_to(runner, [check], self.games)
        if not any(trial.has_played for trial in (*trials, *earlier)):
            raise KeyboardInterrupt
        every, tried = [*earlier, *trials, check], [trial for trial in trials if trial.has_played]
        return {
            "players": players,
            "best": shown_values(pick.label),
            "strategy": pick.setups[0].players[0].plan.spec,
            **self._checked(check, [trial for trial in (*earlier, *trials) if trial.has_played]),
            "precision": finish.precision if math.isfinite(finish.precision) else None,
            "as_good": len(finish.standing) - 1,
            "runners_up": [_row(trial) for trial in finish.standing[1 : 1 + MOST_RUNNERS_UP]],
            "tried": [_row(trial) for trial in tried],
            "at_edge": [each.name for each in _searched(self.space) if _is_edge(each, pick.label, course, self.space)],
            "games": sum(trial.games for trial in every),
            "seconds": sum(trial.seconds for trial in every),
        }

    def _checked(self, check: Trial, tried: Sequence[Trial]) -> Data:
        target = self.goal.target(check) if self.goal.aim == TARGET else None
        if not check.has_played:
            empty: Data = {"check": None, "checks": [], "measures": {}, "requirements": []}
            return {"outcome": "unchecked", "target": target, **empty}
        runs = check.checks(self.games)
        met = [each.verdict(check.estimate(each.measure)) for each in self.goal.requirements]
        return {
            "outcome": "requirements not met" if False in met else self._outcome(check, tried),
            "target": target,
            "check": runs[0],
            "checks": runs,
            "measures": check.figures(),
            "requirements": [
                {"requirement": each.text, "met": verdict}
                for each, verdict in zip(self.goal.requirements, met, strict=True)
            ],
        }

    def _outcome(self, check: Trial, tried: Sequence[Trial]) -> str:
        goal, found = self.goal, check.estimate(self.goal.measure)
        if math.isnan(found.value):
            return "undefined"
        if goal.aim != TARGET:
            return "best"
        target, slack = goal.target(check), self.precision or 0
        if found.low is None or found.high is None:
            return "nearest"
        if found.low - slack <= target <= found.high + slack:
            return "reached"
        others = [trial.read(goal.measure).value for trial in tried if not goal.rank(trial)[0]]
        return "nearest" if any((value - target) * (found.value - target) <= 0 for value in others) else "out of reach"


def _row(trial: Trial) -> Data:
    return {"values": shown_values(trial.label), "games": trial.games, "measures": trial.figures()}


def _searched(space: Space) -> list[Setting]:
    return [setting for setting in space.settings if setting.kind != PLAYERS]


def _is_raced(space: Space) -> bool:
    return math.prod(len(setting.values) for setting in _searched(space)) <= MOST_RACED


def _values(settings: Sequence[Setting], fixed: Values, choice: Choice) -> Values:
    return {**fixed, **{setting.name: value for setting, value in zip(settings, choice, strict=True)}}


def _is_edge(setting: Setting, values: Values, course: _Course, space: Space) -> bool:
    """Whether a pick is the first or last of a range that the user gave, so that a wider one might do better."""
    offered = [point[setting.name] for point, _ in course.points] if _is_raced(space) else setting.values
    is_range = setting.is_numeric and len(setting.values) > 2 and not setting.implied
    return is_range and values[setting.name] in {min(setting.values), max(setting.values)} & set(offered)


def _course(space: Space, fixed: Values) -> _Course:
    """Checks every point of a small space; of a large one, its middle and the ends of each setting from there."""
    settings = _searched(space)
    if _is_raced(space):
        candidates: list[Values] = list(space.grid(fixed))
    else:
        middle = _values(settings, fixed, usual_choice(settings))
        ends = [
            (each.name, (min(each.values), max(each.values)) if each.is_numeric else each.values) for each in settings
        ]
        candidates = [middle, *({**middle, name: value} for name, values in ends for value in values)]
    points, invalid = [], []
    for values in candidates:
        try:
            points.append((values, space.setups(values)))
        except InputError as error:
            invalid.append((values, error))
    if not points:
        raise invalid[0][1]
    return _Course(fixed, points, invalid)


def _refuse_invalid(space: Space, courses: Sequence[_Course]) -> None:
    """A choice may be left out for some player counts, but not for all, unless the user never typed it."""
    settings = _searched(space)
    valid = [values for course in courses for values, _ in course.points]
    choices = {tuple(values[each.name] for each in settings) for values in valid}
    for values, error in (pair for course in courses for pair in course.invalid):
        untyped = any(
            each.implied and all(values[each.name] != other[each.name] for other in valid) for each in settings
        )
        if not untyped and tuple(values[each.name] for each in settings) not in choices:
            raise InputError(f"{error}\nNarrow the range, or add --skip-invalid to skip what cannot be played")


def _refuse_alike(goal: Goal, courses: Sequence[_Course]) -> None:
    setups = [setup for course in courses for _, setups in course.points for setup in setups]
    if goal.measure.name == "win_rate" and all(setup.games_per_block == 1 for setup in setups):
        raise InputError("players who are all alike always win a fair share: name opponents with -p or --against")


def _result(runner: Runner, tuning: _Tuning, courses: Sequence[_Course]) -> Data:
    answers: list[Data] = []
    for course in courses:
        try:
            answers.append(tuning.answer(runner, course))
        except KeyboardInterrupt:
            if not answers:
                raise
            runner.interrupted = True
            break
    space, goal = tuning.space, tuning.goal
    main = next((each for each in answers if each["players"] == space.game.usual_players), answers[0])
    return {
        "kind": "tune",
        **space.conditions([setup for course in courses for _, setups in course.points for setup in setups]),
        **tuning.gauge.about(),
        "against": space.names(space.fields),
        "aim": goal.aim,
        "method": "race" if _is_raced(space) else "cma",
        "best": main["best"],
        "check": main["check"],
        "answers": answers,
        "skipped": [
            {"values": shown_values(values), "reason": str(error)}
            for course in courses
            for values, error in course.invalid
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
    goal, chosen = read_goal(space.game, target, minimize, maximize, require), read_measures(space.game, measures)
    usual = [] if chosen or not any(each.kind == RULE for each in space.settings) else ["endings", "seat_advantage"]
    shown = list(dict.fromkeys([*goal.measures, *chosen, *read_measures(space.game, usual)]))
    tuning = _Tuning(
        space,
        goal,
        gauge_for(space.game, shown, stronger, weaker),
        read_games(DEFAULT_GAMES if games is None else games),
        None if budget is None else read_games(budget, "budget"),
        None if precision is None else read_real("precision", precision, 0),
        wants_curves=bool(chosen) and len(_searched(space)) == 1,
    )
    counts = [[{PLAYERS: count} for count in each.values] for each in space.settings if each.kind == PLAYERS]
    courses = [_course(space, fixed) for fixed in (counts[0] if counts else [{}])]
    if not (skip := read_switch("skip_invalid", skip_invalid)):
        _refuse_invalid(space, courses)
    _refuse_alike(goal, courses)
    effort = {"budget": tuning.budget, "precision": tuning.precision, "games": tuning.games}
    command = space.command("tune", **goal.options, **tuning.gauge.options(chosen), skip_invalid=skip, **effort)
    tables = [setup.identity for course in courses for _, setups in course.points for setup in setups]
    identity = {
        "game": space.game.identity,
        "first table": tables[0] if tables else None,
        "varied": digest([setting.about() for setting in space.settings]),
        "points": digest(tables),
        "goal": goal.options,
        "measures": tuning.gauge.identity,
        "seed": space.seed,
    }
    return Question("tune", identity, lambda runner: {**_result(runner, tuning, courses), "command": command})
