"""The `tune` command: finds the best settings for an objective at each player count, and checks them afresh."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecard.analyses.commands import TuneRequest
from montecard.analyses.comparison.candidates import (
    Candidate,
    MeasureSet,
    do_nothing_row,
    play_up_to,
    spent_on,
    teams_by_strength,
    training_noise,
)
from montecard.analyses.comparison.measures import Measure, distinct, read_measures
from montecard.analyses.comparison.space import PLAYERS, RULE, InvalidPoint, Setting, Space, SpacePoint, shown_values
from montecard.analyses.experiment.question import derived_seed, digest, read_games
from montecard.analyses.experiment.setup import Setup, player_from
from montecard.analyses.request import Question
from montecard.analyses.results.shared import Values
from montecard.analyses.results.tuning import PassedOver, RequirementRow, TriedPoint, TunedPick, TuneResult
from montecard.analyses.stats.intervals import CONFIDENCE, PATIENCE
from montecard.analyses.stats.sampling import run_races
from montecard.analyses.tuning.even_cards import evened, is_steered, save_sheet, steered
from montecard.analyses.tuning.objectives import TARGET, Objective, read_objective
from montecard.analyses.tuning.searches import Combination, TuningRace, evolve, usual_choice
from montecard.sim.errors import InputError, refusal
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_real, read_switch
from montecard.strategies.learned.policy import learned_in, strongest

STEPS = 50  # in a range of fractions that gives no step
MOST_RACED = 500
LARGEST_BUDGET = 50  # by default, in multiples of `games`
FINAL_SHARE = 0.25  # of the budget, for the race among the optimiser's finalists
MOST_RUNNERS_UP = 20
TEAM_GAMES = 20_000
SETTLING_SHARE, MOST_SETTLING = 256, 500_000  # for undecided requirements: in multiples of `games`, and in games


@dataclass(frozen=True)
class _SearchGrid:
    """One player count's search. It has all its `points` if they are few enough to race, and else a few valid ones."""

    fixed: Values
    points: Sequence[SpacePoint]
    invalid: Sequence[InvalidPoint]


@dataclass(frozen=True)
class _Tuning:
    """A tuning whose input has been checked. `answer` plays it."""

    space: Space
    grids: Sequence[_SearchGrid]
    objective: Objective
    measured: MeasureSet
    games: int
    budget: int | None
    precision: float | None
    wants_curves: bool
    command: str

    def answer(self, runner: Runner) -> TuneResult:
        space, picks = self.space, list[TunedPick]()
        try:
            for grid in self.grids:
                picks.append(self._steered_pick(runner, grid) if self._is_steered else self._pick(runner, grid))
        except KeyboardInterrupt:
            if not picks:
                raise
            runner.interrupted = True
        main = next((each for each in picks if each["players"] == space.game.usual_players), picks[0])
        if main["cards"] and main["cards"]["changes"] and not runner.interrupted:
            save_sheet(space, main["best"], main["cards"])
        return {
            "kind": "tune",
            **space.conditions(_setups_of(self.grids)),
            **self.measured.about(),
            "against": space.names(space.fields),
            "aim": self.objective.aim,
            "lowest_wins": space.game.lowest_wins,
            "method": "steer" if self._is_steered else "race" if _is_raced(space) else "cma",
            "best": main["best"],
            "check": main["check"],
            "answers": picks,
            "skipped": [point.about() for grid in self.grids for point in grid.invalid],
            "games": sum(each["games"] for each in picks),
            "seconds": sum(each["seconds"] for each in picks),
            "confidence": CONFIDENCE,
            "partial": runner.interrupted,
            "command": self.command,
        }

    @property
    def _is_steered(self) -> bool:
        return is_steered(self.space, self.objective)

    def _steered_pick(self, runner: Runner, grid: _SearchGrid) -> TunedPick:
        """Evens out the cards at one player count, and measures the old and the new sheet again on fresh seeds."""
        space, players = self.space, len(grid.points[0].setups[0].players)
        steering = steered(runner, space, grid.fixed, players, self.budget or self.games, self.precision)
        old, new, fresh = steering.first, steering.best, derived_seed(space.seed, "check")
        before, after = (Candidate(each, [space.setup_alone(each, fresh)], self.measured) for each in (old, new))
        played = [before] if old == new else [before, after]
        play_up_to(runner, played, self.games)
        found, check = _unchecked(played[-1], self.objective), played[-1]
        found["games"] = spent_on(played)["games"] + sum(each.games for each in steering.samples)
        found["seconds"] = spent_on(played)["seconds"] + sum(each.played.seconds for each in steering.samples)
        if not all(each.has_played for each in played):
            return found
        met = [each.verdict(check) for each in self.objective.requirements]
        return {**self._checked(found, check, met, "best"), "cards": evened(space, before, check)}

    def _pick(self, runner: Runner, grid: _SearchGrid) -> TunedPick:
        """Searches at one player count, and measures the best settings again on fresh seeds."""
        objective, players = self.objective, len(grid.points[0].setups[0].players)
        runner.progress.describe(tr("Tuning for {players} players", players=players))
        race, evolved = self._search(runner, grid)
        pick, fresh = race.pick, derived_seed(self.space.seed, "check")
        check = Candidate(pick.label, self.space.setups(pick.label, fresh), self.measured)
        unchanged = self.space.doing_nothing(pick.label, fresh) if objective.aim != TARGET else []
        idle = [Candidate(None, unchanged, self.measured)] if unchanged else []
        teams = _teams(check.setups[0])
        play_up_to(runner, [check, *idle], self.games)
        play_up_to(runner, teams.values(), min(self.games, TEAM_GAMES))
        if not (played := [each for each in (*evolved, *race.candidates) if each.has_played]):
            raise KeyboardInterrupt
        tried = [each for each in race.candidates if each.has_played]
        rivals = [each for each in tried if each is not pick and race.allows(each) is not False]
        second = min(rivals, key=objective.loss, default=None)
        lead = objective.loss(second) - objective.loss(pick) if second else math.inf
        found: TunedPick = {
            **_unchecked(pick, objective),
            "teams": {name: each.figures()["win_rate"] for name, each in teams.items() if each.has_played},
            "precision": race.precision if math.isfinite(race.precision) else None,
            "lead": lead if math.isfinite(lead) else None,
            "training_noise": training_noise([pick, second] if second else [], objective.measure),
            "as_good": len(race.standing) - 1,
            "runners_up": [_row(each) for each in race.standing[1 : 1 + MOST_RUNNERS_UP]],
            "tried": [_row(each) for each in tried],
            "at_edge": [each.name for each in self.space.searched if _may_gain(each, race, self.space)],
            **spent_on([*evolved, *race.candidates, check, *idle, *teams.values()]),
        }
        if idle and idle[0].has_played and check.has_played:
            best = {objective.measure.name: check.estimate(objective.measure)}
            found["do_nothing"] = do_nothing_row(idle[0], best, CONFIDENCE)
        return self._with_check(found, check, race, played) if check.has_played else found

    def _search(self, runner: Runner, grid: _SearchGrid) -> tuple[TuningRace, list[Candidate]]:
        """The final race, and the candidates that the optimiser played before it if the space is too large to race."""
        candidates = [Candidate(values, setups, self.measured) for values, setups in grid.points]
        arms, settings, seed = len(candidates[0].arms), self.space.searched, self.space.seed
        if _is_raced(self.space):
            usual = min(max(len(candidates) / 4 - 1, 1), LARGEST_BUDGET)
            race = self._race(runner, candidates, self.budget or int(usual * self.games * arms))
            if self.wants_curves:
                race.spread_the_rest(runner)
            return race, []

        def candidate_for(choice: Combination, seed: int) -> Candidate | None:
            values = _values(settings, grid.fixed, choice)
            try:
                return Candidate(values, self.space.setups(values, seed), self.measured)
            except InputError:
                return None

        budget = self.budget or LARGEST_BUDGET * self.games * arms
        evolving = int(budget * (1 - FINAL_SHARE)) // arms
        finalists, evolved = evolve(runner, self.objective, settings, candidate_for, evolving, seed)
        candidates = [candidate for choice in finalists if (candidate := candidate_for(choice, seed))] or candidates
        if runner.interrupted:
            return TuningRace(self.objective, candidates[:1], self.games, budget, self.precision), evolved
        return self._race(runner, candidates, int(budget * FINAL_SHARE)), evolved

    def _race(self, runner: Runner, candidates: Sequence[Candidate], budget: int) -> TuningRace:
        race = TuningRace(self.objective, candidates, self.games, budget, self.precision)
        run_races(runner, [race])
        allowance = min(SETTLING_SHARE * self.games, max(MOST_SETTLING, self.games)) * race.arms
        race.settle_requirements(runner, allowance if self.budget is None else race.games_left)
        return race

    def _checked(self, found: TunedPick, check: Candidate, met: Sequence[bool | None], outcome: str) -> TunedPick:
        runs = check.runs(self.games)
        return {
            **found,
            "outcome": "requirements not met" if False in met else outcome,
            "check": runs[0],
            "checks": runs,
            "commands": check.commands(self.objective.measure),
            "measures": check.figures(),
            "requirements": self._requirements(met),
        }

    def _with_check(self, found: TunedPick, check: Candidate, race: TuningRace, played: list[Candidate]) -> TunedPick:
        objective = self.objective
        # The search may have spent far more games on a requirement than the check has.
        both = [(each.verdict(check), each.verdict(race.pick, race.risk)) for each in objective.requirements]
        met = [searched if fresh is None else fresh for fresh, searched in both]
        allowed = {each: race.allows(each) for each in played}
        possible = [each for each in played if allowed[each] is not False]
        better = [each for each in played if objective.loss(each) < objective.loss(race.pick)]
        broken = [each for each in better if allowed[each] is False]
        undecided = [each for each in better if allowed[each] is None and each in race.standing]
        return {
            **self._checked(found, check, met, self._outcome(check, race, possible)),
            "others_may_meet": any(allowed[each] is not False for each in race.standing[1:]),
            "passed_over": [self._passed_over(each, race.risk) for each in (undecided, broken) if each],
        }

    def _requirements(self, verdicts: Sequence[bool | None]) -> list[RequirementRow]:
        pairs = zip(self.objective.requirements, verdicts, strict=True)
        return [{"requirement": each.text, "met": verdict} for each, verdict in pairs]

    def _passed_over(self, candidates: Sequence[Candidate], risk: float) -> PassedOver:
        """The best of the candidates that beat the pick on the aim but are not known to meet the requirements."""
        best = min(candidates, key=self.objective.loss)
        requirements = self._requirements([each.verdict(best, risk) for each in self.objective.requirements])
        return {**_row(best), "requirements": requirements, "reaches": self._reaches(best)}

    def _reaches(self, candidate: Candidate) -> bool:
        """Whether there are targets, and each lies within its measure's interval, widened by the precision."""
        targets = self.objective.targets
        for target in targets:
            found = candidate.interval(target.measure)
            slack = (self.precision or 0) * target.size(candidate) / targets[0].size(candidate)
            if not (found.has_ends and found.low - slack <= target.value(candidate) <= found.high + slack):
                return False
        return bool(targets)

    def _outcome(self, check: Candidate, race: TuningRace, possible: Sequence[Candidate]) -> str:
        measure, targets = self.objective.measure, self.objective.targets
        if not (found := check.interval(measure)).has_value:
            return "undefined"
        if self.objective.aim != TARGET:
            return "best"
        if self._reaches(check):
            return "reached"
        if targets[1:]:  # several targets are seldom met at once, and the pick is then the best compromise
            return "nearest"
        target = targets[0].value(check)
        is_unseen = check.estimate(measure).is_unseen and check.games < PATIENCE
        is_crossed = any((each.estimate(measure).value - target) * (found.value - target) <= 0 for each in possible)
        is_open = not found.has_ends or is_unseen or is_crossed or any(map(self._reaches, race.standing))
        return "nearest" if is_open else "out of reach"


def _unchecked(pick: Candidate, objective: Objective) -> TunedPick:
    """A pick of which nothing has been measured yet."""
    return {
        "players": len(pick.setups[0].players),
        "best": shown_values(pick.label),
        "strategy": pick.setups[0].players[0].policy.spec,
        "outcome": "unchecked",
        "target": objective.targets[0].value(pick) if objective.targets else None,
        "targets": {each.measure.name: each.value(pick) for each in objective.targets},
        "teams": {},
        "check": None,
        "checks": [],
        "measures": {},
        "requirements": [],
        "precision": None,
        "lead": None,
        "training_noise": None,
        "as_good": 0,
        "runners_up": [],
        "tried": [],
        "at_edge": [],
        "do_nothing": None,
        "cards": None,
        "games": 0,
        "seconds": 0.0,
    }


def _teams(setup: Setup) -> dict[str, Candidate[None]]:
    """In a cooperative game, teams of three strengths. They need no training that the set-up's players do not."""
    if not setup.game.is_cooperative:
        return {}
    own, measured = setup.players[0], MeasureSet(read_measures(setup.game, "win_rate", len(setup.players)))
    strong = player_from(setup.game, strongest(setup.game)) if learned_in(own.policy) else own
    return {
        name: Candidate(None, [replace(setup, players=(player,) * len(setup.players))], measured)
        for name, player in teams_by_strength(setup.game, strong).items()
    }


def _row(candidate: Candidate) -> TriedPoint:
    return {"values": shown_values(candidate.label), "games": candidate.games, "measures": candidate.figures()}


def _is_raced(space: Space) -> bool:
    return math.prod(len(setting.values) for setting in space.searched) <= MOST_RACED


def _values(settings: Sequence[Setting], fixed: Values, choice: Combination) -> Values:
    return {**fixed, **{setting.name: value for setting, value in zip(settings, choice, strict=True)}}


def _setups_of(grids: Sequence[_SearchGrid]) -> list[Setup]:
    return [setup for grid in grids for point in grid.points for setup in point.setups]


def _may_gain(setting: Setting, race: TuningRace, space: Space) -> bool:
    """Whether a wider range might do better: the pick is at one end, the other end is worse, and more can be played."""
    if not setting.is_numeric or len(setting.values) < 3 or setting.implied:
        return False
    pick, low, high = race.pick.label, min(setting.values), max(setting.values)
    value, standing = pick[setting.name], {each.label[setting.name] for each in race.standing}
    if value not in (low, high) or {low, high} <= standing:
        return False
    step = 1 if all(isinstance(each, int) for each in setting.values) else (high - low) / 1000
    try:
        return bool(space.setups({**pick, setting.name: value + (step if value == high else -step)}))
    except InputError:
        return False


def _grid(space: Space, fixed: Values) -> _SearchGrid:
    """Checks every point of a small space; of a large one, its middle and the ends of each setting from there."""
    if _is_raced(space):
        return _SearchGrid(fixed, *space.points(space.grid(fixed)))
    choices = [middle := _values(space.searched, fixed, usual_choice(space.searched))]
    for setting in space.searched:
        ends = (min(setting.values), max(setting.values)) if setting.is_numeric else setting.values
        choices += [{**middle, setting.name: value} for value in ends]
    return _SearchGrid(fixed, *space.points(choices))


def _refuse_invalid(space: Space, grids: Sequence[_SearchGrid]) -> None:
    """Refuses a choice that cannot be played at any player count, unless a value that was only implied rules it out."""
    names, implied = [each.name for each in space.searched], [each.name for each in space.searched if each.implied]
    valid = [point.values for grid in grids for point in grid.points]
    choices = {tuple(values[name] for name in names) for values in valid}
    for point in (each for grid in grids for each in grid.invalid):
        is_untyped = any(all(point.values[name] != other[name] for other in valid) for name in implied)
        if not is_untyped and tuple(point.values[name] for name in names) not in choices:
            raise point.refusal(tr("Narrow the range, or add --skip-invalid to skip what cannot be played"))


def _measures(space: Space, request: TuneRequest, objective: Objective, chosen: Sequence[Measure]) -> MeasureSet:
    """What the objective needs, then what the user chose or, where rules vary, what they usually upset."""
    usual = [] if chosen or not any(each.kind == RULE for each in space.settings) else ["endings", "seat_advantage"]
    shown = [*objective.measures, *chosen, *read_measures(space.game, usual, space.fewest_players)]
    return MeasureSet.read(space.game, distinct(shown), request.stronger, request.weaker)


def ask_tune(request: TuneRequest) -> Question:
    """Checks the aim, and the values among which it is sought."""
    space = Space(request, STEPS, request.against)
    if not space.searched:
        raise refusal("missing_option", "tune needs a rule or a parameter to vary: give --vary NAME=FIRST:LAST")
    if space.varies_game:
        raise refusal("conflicting_options", "tune works within one game. To compare games, use sweep with --vary game")

    objective = read_objective(space.game, request, space.fewest_players)
    chosen = read_measures(space.game, request.measures, space.fewest_players)
    measured = _measures(space, request, objective, chosen)
    games = read_games(request.games)
    budget = None if request.budget is None else read_games(request.budget, "budget")
    precision = None if request.precision is None else read_real("precision", request.precision, 0)

    grids = [_grid(space, {PLAYERS: count}) for count in space.player_counts] or [_grid(space, {})]
    if not (skip := read_switch("skip_invalid", request.skip_invalid)):
        _refuse_invalid(space, grids)
    are_alike = all(setup.games_per_block == 1 for setup in _setups_of(grids)) and not space.game.is_cooperative
    if are_alike and "win_rate" in {objective.measure.name, *(each.measure.name for each in objective.targets)}:
        raise refusal(
            "conflicting_options",
            "players who are all alike always win a fair share: name opponents with -p or --against",
        )

    settled = replace(request, **space.table, **objective.options, **measured.options(chosen), skip_invalid=skip)
    settled = replace(settled, against=space.names(space.fields), budget=budget, precision=precision, games=games)
    wants_curves = bool(chosen) and len(space.searched) == 1
    tuning = _Tuning(space, grids, objective, measured, games, budget, precision, wants_curves, settled.command)
    tables = [setup.identity for setup in _setups_of(grids)]
    identity = {
        "game": space.game.identity,
        "first table": tables[0],
        "varied": digest([setting.about() for setting in space.settings]),
        "points": digest(tables),
        "goal": objective.options,
        "measures": measured.identity,
        "seed": space.seed,
    }
    return Question("tune", identity, tuning.answer)
