"""A tuning: finds the settings that best meet an objective, for each player count, and measures them on fresh seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecard.analyses.commands import TuneRequest
from montecard.analyses.comparison.candidates import (
    Candidate,
    MeasureSet,
    measure_set,
    play_up_to,
    played_again,
    training_noise,
)
from montecard.analyses.comparison.measures import read_measures
from montecard.analyses.comparison.space import PLAYERS, RULE, Setting, Space, Values, shown_values
from montecard.analyses.experiment.question import Data, derived_seed, digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.request import Question
from montecard.analyses.stats.intervals import CONFIDENCE, PATIENCE
from montecard.analyses.tuning.cma_es import Combination, evolve, usual_choice
from montecard.analyses.tuning.objectives import TARGET, Objective, read_objective
from montecard.analyses.tuning.racing import Standings, race, settle, spread_the_rest
from montecard.sim.errors import InputError, refusal
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_real, read_switch

STEPS = 50  # in a range of fractions that gives no step
MOST_RACED = 500
LARGEST_BUDGET = 50  # by default, in multiples of `games`
FINAL_SHARE = 0.25  # of the budget, for the race among the optimiser's finalists
MOST_RUNNERS_UP = 20
SETTLING_SHARE, MOST_SETTLING = 256, 500_000  # for undecided requirements: in multiples of `games`, and in games

Point = tuple[Values, list[Setup]]


@dataclass(frozen=True)
class _SearchGrid:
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

    def _race(self, runner: Runner, candidates: Sequence[Candidate], budget: int) -> Standings:
        standings = race(runner, self.objective, candidates, self.games, budget, self.precision)
        allowance = min(SETTLING_SHARE * self.games, max(MOST_SETTLING, self.games)) * len(candidates[0].arms)
        left = budget - sum(each.games for each in candidates)
        return settle(runner, self.objective, standings, allowance if self.budget is None else left)

    def search(self, runner: Runner, grid: _SearchGrid) -> tuple[Standings, list[Candidate], list[Candidate]]:
        """How the race ended, the candidates in it, and those played before it."""
        candidates = [Candidate(values, setups, self.measured) for values, setups in grid.points]
        arms, settings = len(candidates[0].arms), _searched(self.space)
        if _is_raced(self.space):
            usual = min(max(len(candidates) / 4 - 1, 1), LARGEST_BUDGET)
            budget = self.budget or int(usual * self.games * arms)
            standings = self._race(runner, candidates, budget)
            if self.wants_curves:
                spread_the_rest(runner, candidates, self.games, budget)
            return standings, candidates, []

        def candidate_for(choice: Combination, seed: int) -> Candidate | None:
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
        return self._race(runner, candidates, int(budget * FINAL_SHARE)), candidates, earlier

    def answer(self, runner: Runner, grid: _SearchGrid) -> Data:
        players = len(grid.points[0][1][0].players)
        runner.progress.describe(tr("Tuning for {players} players", players=players))
        standings, candidates, earlier = self.search(runner, grid)
        pick = standings.standing[0]
        check = Candidate(
            pick.label, self.space.setups(pick.label, derived_seed(self.space.seed, "check")), self.measured
        )
        play_up_to(runner, [check], self.games)
        if not (played := [each for each in (*earlier, *candidates) if each.has_played]):
            raise KeyboardInterrupt
        tried = [each for each in candidates if each.has_played]
        rivals = [
            each for each in tried if each is not pick and self.objective.allows(each, standings.risk) is not False
        ]
        second = min(rivals, key=self.objective.loss, default=None)
        twins = played_again(runner, [pick, second] if second and pick.has_played else [], self.games)
        every = [*earlier, *candidates, check, *twins.values()]
        lead = self.objective.loss(second) - self.objective.loss(pick) if second and pick.has_played else math.inf
        return {
            "players": players,
            "best": shown_values(pick.label),
            "strategy": pick.setups[0].players[0].plan.spec,
            **self._checked(check, standings, played),
            "precision": standings.precision if math.isfinite(standings.precision) else None,
            "lead": lead if math.isfinite(lead) else None,
            "training_noise": training_noise(twins, self.objective.measure),
            "as_good": len(standings.standing) - 1,
            "runners_up": [_row(each) for each in standings.standing[1 : 1 + MOST_RUNNERS_UP]],
            "tried": [_row(each) for each in tried],
            "at_edge": [each.name for each in _searched(self.space) if _may_gain(each, standings, self.space)],
            "games": sum(each.games for each in every),
            "seconds": sum(each.seconds for each in every),
        }

    def _checked(self, check: Candidate, standings: Standings, played: Sequence[Candidate]) -> Data:
        objective, pick = self.objective, standings.standing[0]
        target = objective.target(check) if objective.aim == TARGET else None
        if not check.has_played:
            empty: Data = {"check": None, "checks": [], "measures": {}, "requirements": []}
            return {"outcome": "unchecked", "target": target, **empty}
        runs, allowed = check.checks(self.games), {each: objective.allows(each, standings.risk) for each in played}
        # The search may have spent far more games on a requirement than the check has.
        met = [(each.verdict(check), each.verdict(pick, standings.risk)) for each in objective.requirements]
        requirements = self._requirements([searched if fresh is None else fresh for fresh, searched in met])
        possible = [each for each in played if allowed[each] is not False]
        better = [each for each in played if objective.loss(each) < objective.loss(pick)]
        broken = [each for each in better if allowed[each] is False]
        undecided = [each for each in better if allowed[each] is None and each in standings.standing]
        is_broken = any(each["met"] is False for each in requirements)
        return {
            "outcome": "requirements not met" if is_broken else self._outcome(check, standings, possible),
            "target": target,
            "check": runs[0],
            "checks": runs,
            "commands": check.commands(objective.measure),
            "measures": check.figures(),
            "requirements": requirements,
            "others_may_meet": any(each is not pick and allowed[each] is not False for each in standings.standing),
            "passed_over": [self._passed_over(each, standings.risk) for each in (undecided, broken) if each],
        }

    def _requirements(self, verdicts: Sequence[bool | None]) -> list[Data]:
        pairs = zip(self.objective.requirements, verdicts, strict=True)
        return [{"requirement": each.text, "met": verdict} for each, verdict in pairs]

    def _passed_over(self, candidates: Sequence[Candidate], risk: float) -> Data:
        """The best of some that serve the aim better than the pick, and are not known to meet the requirements."""
        best = min(candidates, key=self.objective.loss)
        requirements = self._requirements([each.verdict(best, risk) for each in self.objective.requirements])
        return _row(best) | {"requirements": requirements, "reaches": self._reaches(best)}

    def _reaches(self, candidate: Candidate) -> bool:
        found, slack = candidate.estimate(self.objective.measure), self.precision or 0
        if self.objective.aim != TARGET or found.low is None or found.high is None:
            return False
        return found.low - slack <= self.objective.target(candidate) <= found.high + slack

    def _outcome(self, check: Candidate, standings: Standings, possible: Sequence[Candidate]) -> str:
        objective, found = self.objective, check.estimate(self.objective.measure)
        if math.isnan(found.value):
            return "undefined"
        if objective.aim != TARGET:
            return "best"
        if self._reaches(check):
            return "reached"
        target, unseen = objective.target(check), check.read(objective.measure).unseen and check.games < PATIENCE
        crossed = any((each.read(objective.measure).value - target) * (found.value - target) <= 0 for each in possible)
        is_open = found.low is None or unseen or crossed or any(map(self._reaches, standings.standing))
        return "nearest" if is_open else "out of reach"


def _row(candidate: Candidate) -> Data:
    return {"values": shown_values(candidate.label), "games": candidate.games, "measures": candidate.figures()}


def _searched(space: Space) -> list[Setting]:
    return [setting for setting in space.settings if setting.kind != PLAYERS]


def _is_raced(space: Space) -> bool:
    return math.prod(len(setting.values) for setting in _searched(space)) <= MOST_RACED


def _values(settings: Sequence[Setting], fixed: Values, choice: Combination) -> Values:
    return {**fixed, **{setting.name: value for setting, value in zip(settings, choice, strict=True)}}


def _may_gain(setting: Setting, standings: Standings, space: Space) -> bool:
    """Whether a wider range might do better: the pick is at one end, the other end is worse, and more can be played."""
    if not setting.is_numeric or len(setting.values) < 3 or setting.implied:
        return False
    pick, low, high = standings.standing[0].label, min(setting.values), max(setting.values)
    value, standing = pick[setting.name], {each.label[setting.name] for each in standings.standing}
    if value not in (low, high) or {low, high} <= standing:
        return False
    step = 1 if all(isinstance(each, int) for each in setting.values) else (high - low) / 1000
    try:
        return bool(space.setups({**pick, setting.name: value + (step if value == high else -step)}))
    except InputError:
        return False


def _grid(space: Space, fixed: Values) -> _SearchGrid:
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
    return _SearchGrid(fixed, points, invalid)


def _refuse_invalid(space: Space, grids: Sequence[_SearchGrid]) -> None:
    """A choice may be left out for some player counts, but not for all, unless the user never typed it."""
    settings = _searched(space)
    valid = [values for grid in grids for values, _ in grid.points]
    choices = {tuple(values[each.name] for each in settings) for values in valid}
    for values, error in (pair for grid in grids for pair in grid.invalid):
        untyped = any(
            each.implied and all(values[each.name] != other[each.name] for other in valid) for each in settings
        )
        if not untyped and tuple(values[each.name] for each in settings) not in choices:
            advice = tr("Narrow the range, or add --skip-invalid to skip what cannot be played")
            raise InputError(f"{error}\n{advice}", error.option, error.value, error.nearest)


def _refuse_alike(objective: Objective, grids: Sequence[_SearchGrid]) -> None:
    setups = [setup for grid in grids for _, setups in grid.points for setup in setups]
    if objective.measure.name == "win_rate" and all(setup.games_per_block == 1 for setup in setups):
        raise refusal(
            "conflicting_options",
            "players who are all alike always win a fair share: name opponents with -p or --against",
        )


def _result(runner: Runner, tuning: _Tuning, grids: Sequence[_SearchGrid]) -> Data:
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
        "lowest_wins": space.game.lowest_wins,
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


def ask_tune(request: TuneRequest) -> Question:
    """Checks the aim, and the values among which it is sought."""
    space = Space(request, STEPS, request.against)
    if not _searched(space):
        raise refusal("missing_option", "tune needs a rule or a parameter to vary: give --vary NAME=FIRST:LAST")
    if space.varies_game:
        raise refusal("conflicting_options", "tune works within one game. To compare games, use sweep with --vary game")
    fewest = space.fewest_players
    objective = read_objective(space.game, request.target, request.minimize, request.maximize, request.require, fewest)
    chosen = read_measures(space.game, request.measures, fewest)
    usual = [] if chosen or not any(each.kind == RULE for each in space.settings) else ["endings", "seat_advantage"]
    shown = [*objective.measures, *chosen, *read_measures(space.game, usual, fewest)]
    tuning = _Tuning(
        space,
        objective,
        measure_set(space.game, list({each.name: each for each in shown}.values()), request.stronger, request.weaker),
        read_games(request.games),
        None if request.budget is None else read_games(request.budget, "budget"),
        None if request.precision is None else read_real("precision", request.precision, 0),
        wants_curves=bool(chosen) and len(_searched(space)) == 1,
    )
    counts = [[{PLAYERS: count} for count in each.values] for each in space.settings if each.kind == PLAYERS]
    grids = [_grid(space, fixed) for fixed in (counts[0] if counts else [{}])]
    if not (skip := read_switch("skip_invalid", request.skip_invalid)):
        _refuse_invalid(space, grids)
    _refuse_alike(objective, grids)
    effort: Data = {"budget": tuning.budget, "precision": tuning.precision, "games": tuning.games}
    settled = space.table | objective.options | tuning.measured.options(chosen) | effort
    command = replace(request, **settled, against=space.names(space.fields), skip_invalid=skip).command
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
