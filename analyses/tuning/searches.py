"""The two searches of a tuning: a race, and CMA-ES (from the `cma` package) for spaces too large to race.

The race's rounds double, and a candidate drops out once it is shown to be worse than another. CMA-ES only proposes
finalists: a race picks among them.
"""

import itertools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.analyses.comparison.candidates import Candidate, goals_for, play_up_to
from montecard.analyses.comparison.space import Setting
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.stats.intervals import RISK
from montecard.analyses.stats.sampling import Goals, Race
from montecard.analyses.tuning.objectives import Objective
from montecard.sim.parallel.runner import Runner

FIRST_SHARE = 16  # the first round has at most this part of the last one's games
FEWEST_GAMES = 512
SETTLING_LOOKS = 8  # about as many as one candidate can get, among which their risk is shared

FIRST_SPREAD = 0.2  # of each setting's range
LEAST_SPREAD = 0.3  # of one step, so that a setting with few values is never stuck on one
MOST_GENERATIONS = 80
GENERATION_GAMES = 64  # the fewest for a candidate

Combination = tuple[Any, ...]


def _schedule(games: int, arms: int, budget: int) -> list[int]:
    """The games that each of so many arms has played after each round."""
    first = max(min(games / FIRST_SHARE, budget / 3 / arms), min(FEWEST_GAMES, budget / arms), 1)
    doublings = max(math.ceil(math.log2(games / first)), 0)
    return [math.ceil(games / 2**left) for left in range(doublings, -1, -1)]


class TuningRace(Race[Candidate]):
    """Plays at most `games` at any one arm, and about `budget` in all. No rival beats its pick by over `precision`.

    It ends once that is within the `tolerance`: by default, the half-width of an interval from `games`. Where the
    budget cannot carry all who are left, the most promising play on, and the others still count against the precision.
    """

    def __init__(
        self, objective: Objective, candidates: Sequence[Candidate], games: int, budget: int, tolerance: float | None
    ) -> None:
        self.objective, self.candidates, self.arms = objective, candidates, len(candidates[0].arms)
        self.games, self.budget, self.tolerance, self.precision = games, budget, tolerance, math.inf
        self.schedule = _schedule(games, len(candidates) * self.arms, budget)
        # One-sided, for each look and each rival that could put the true best out.
        self.risk = min(2 * RISK / (len(self.schedule) * max(len(candidates) - 1, 1)), RISK)
        super().__init__(candidates, len(self.schedule))

    @property
    def pick(self) -> Candidate:
        return self.standing[0]

    @property
    def games_left(self) -> int:
        return self.budget - sum(candidate.games for candidate in self.candidates)

    def allows(self, candidate: Candidate) -> bool | None:
        """Whether a candidate meets all the requirements, or None if that is not yet clear."""
        return self.objective.allows(candidate, self.risk)

    def goals(self, number: int) -> Goals:
        """The round's goals. After round 0, as many play as its share of the budget allows; two if the rest can pay."""
        games, left = self.schedule[number], self.games_left
        playing, cost = list[Candidate](), 0
        for candidate in self.standing:
            cost += self.arms * games - candidate.games
            if number and cost > (left if len(playing) < 2 else left / (self.rounds - number)):
                break
            playing.append(candidate)
        return goals_for(playing, games)

    def survivors(self, number: int) -> list[Candidate]:
        if not (played := [candidate for candidate in self.standing if candidate.has_played]):
            raise KeyboardInterrupt
        leader, *others = standing = self._not_worse(played)
        self.precision = self._most_gained(others, leader)
        usual = min(self.objective.losses(leader)[0].half_widths())
        usual *= math.sqrt(leader.games / self.arms / self.games)
        is_precise = self.precision <= (usual if self.tolerance is None else self.tolerance) < math.inf
        if not others or (is_precise and self.allows(leader)):
            self.rounds = number + 1
        return standing

    def _behind(self, candidate: Candidate, leader: Candidate) -> float:
        """A lower bound on how much worse `candidate` is than `leader`, on either side of a target."""
        own = self.objective.losses(candidate)[0]
        return min((own - loss).bounds(1 - self.risk)[0] for loss in self.objective.losses(leader))

    def _most_gained(self, rivals: Sequence[Candidate], leader: Candidate) -> float:
        return max([0.0, *(-self._behind(each, leader) for each in rivals)])

    def _not_worse(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The candidates that are not shown to be worse, best first. An undecided requirement counts against nobody."""
        allowed = {each: self.allows(each) for each in sorted(candidates, key=self.objective.loss)}
        possible = [each for each in allowed if allowed[each] is not False]
        # Only a candidate that surely meets the requirements can put another out.
        if sure := next((each for each in possible if allowed[each]), None):
            return [each for each in possible if each is sure or self._behind(each, sure) <= 0]
        return possible or [min(candidates, key=self.objective.rank)]

    def settle_requirements(self, runner: Runner, allowance: int) -> None:
        """Spends up to so many more games on those who would win, if only they were known to meet the requirements.

        If that is still not known, the pick is the best that seems to meet them, and the others keep their standing.
        """
        if self.allows(self.pick) is not None:
            return
        self.risk /= SETTLING_LOOKS
        while True:
            standing = self._not_worse(self.standing)
            undecided = itertools.takewhile(lambda each: self.allows(each) is None, standing)
            # The leader gets the most games, but not all: it may lie right on a bound.
            needs = {each: each.games * place**2 for place, each in enumerate(undecided, 1) if each.games <= allowance}
            if not needs or runner.interrupted:
                break
            chosen = min(needs, key=needs.__getitem__)
            allowance -= chosen.games
            play_up_to(runner, [chosen], 2 * chosen.games // self.arms)
        likely = (each for each in standing if all(one.seems_met(each) for one in self.objective.requirements))
        pick = next(likely, min(standing, key=self.objective.rank))
        others = [each for each in standing if each is not pick]
        self.standing, self.precision = [pick, *others], self._most_gained(others, pick)

    def spread_the_rest(self, runner: Runner) -> None:
        """Shares the remaining budget among all candidates, since early drop-outs have only rough figures."""
        arms = [arm for candidate in self.candidates for arm in candidate.arms]
        fewest, rounding = min(arm.games for arm in arms), max(arm.task.games_per_block for arm in arms) - 1
        play_up_to(runner, self.candidates, min(fewest + self.games_left // len(arms) - rounding, self.games))


def usual_choice(settings: Sequence[Setting]) -> Combination:
    """Each setting's present value, or the nearest on offer, or else the middle one."""
    choice = []
    for setting in settings:
        if setting.is_numeric and isinstance(setting.usual, int | float):
            choice.append(setting.values[int(np.abs(np.array(setting.values) - setting.usual).argmin())])
        else:
            middle = setting.values[len(setting.values) // 2]
            choice.append(setting.usual if setting.usual in setting.values else middle)
    return tuple(choice)


def _optimiser(start: Sequence[float], sizes: Sequence[int], population: int, seed: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cma

    generator = np.random.default_rng(seed)
    spare = len(start) == 1  # cma needs two dimensions
    options = {
        "bounds": [0, 1],
        "popsize": population,
        "minstd": [LEAST_SPREAD / size for size in sizes] + [0] * spare,
        "seed": math.nan,  # leaves NumPy's global generator alone
        "randn": lambda *shape: generator.standard_normal(shape),
        "verbose": -9,
        "verb_log": 0,
        "signals_filename": "",
    }
    return cma.CMAEvolutionStrategy([*start, *[0.5] * spare], FIRST_SPREAD, options)


def evolve(
    runner: Runner,
    objective: Objective,
    settings: Sequence[Setting],
    candidate_for: Callable[[Combination, int], Candidate | None],
    budget: int,
    seed: int,
) -> tuple[list[Combination], list[Candidate]]:
    """Runs CMA-ES, and gives its finalists and all the candidates played. A generation shares deals of its own.

    `budget` is in games for each of a candidate's arms. `candidate_for` gives None for what cannot be played.
    """
    lists = [sorted(each.values) if each.is_numeric else list(each.values) for each in settings]

    def choice_at(position: Sequence[float]) -> Combination:
        return tuple(
            each[min(max(int(at * len(each)), 0), len(each) - 1)] for each, at in zip(lists, position, strict=False)
        )

    population = 2 * (4 + int(3 * math.log(len(settings))))
    generations = max(min(12 + 4 * len(settings), MOST_GENERATIONS, budget // (population * GENERATION_GAMES)), 1)
    start = [(each.index(value) + 0.5) / len(each) for each, value in zip(lists, usual_choice(settings), strict=True)]
    optimiser, played, means = _optimiser(start, list(map(len, lists)), population, seed), list[Candidate](), []
    best: list[Combination] = []
    for generation in range(generations):
        # Later generations differ by less, and so get more games.
        games = max(int(budget / population / generations * (0.5 + (generation + 0.5) / generations)), 1)
        positions, deals = optimiser.ask(), derived_seed(seed, f"generation {generation}")
        choices = [choice_at(position) for position in positions]
        candidates = {
            choice: candidate for choice in dict.fromkeys(choices) if (candidate := candidate_for(choice, deals))
        }
        play_up_to(runner, candidates.values(), games)
        played += candidates.values()
        if runner.interrupted:
            break
        ranks = {choice: objective.rank(candidate) for choice, candidate in candidates.items()}
        order = sorted(set(ranks.values()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            optimiser.tell(positions, [order.index(ranks[each]) if each in ranks else len(order) for each in choices])
        best = [*sorted(ranks, key=ranks.__getitem__)[:2], *best]
        means.append(np.array(optimiser.result.xfavorite))
    centres = [np.mean(means[-count:], axis=0) for count in (1, 3, len(means) // 4 + 1, len(means) // 2 + 1) if means]
    finalists = [*map(choice_at, centres), *best[:6], usual_choice(settings)]
    return list(dict.fromkeys(finalists)), played
