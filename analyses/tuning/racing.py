"""The race of a tuning: its rounds double, and a candidate drops out once it is shown to be worse than another."""

import itertools
import math
from collections.abc import Sequence

from montecard.analyses.comparison.candidates import Candidate, goals_for, play_up_to
from montecard.analyses.stats.intervals import RISK
from montecard.analyses.stats.sampling import Goals, Race
from montecard.analyses.tuning.objectives import Objective
from montecard.sim.parallel.runner import Runner

FIRST_SHARE = 16  # the first round has at most this part of the last one's games
FEWEST_GAMES = 512
SETTLING_LOOKS = 8  # about as many as one candidate can get, among which their risk is shared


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
        """After the first round, only as many play as its share of the budget can carry: two, if the rest can."""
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
        usual = min(leader.estimate(self.objective.measure).half_widths())
        usual *= math.sqrt(leader.games / self.arms / self.games)
        is_precise = self.precision <= (usual if self.tolerance is None else self.tolerance) < math.inf
        if not others or (is_precise and self.allows(leader)):
            self.rounds = number + 1
        return standing

    def _behind(self, candidate: Candidate, leader: Candidate) -> float:
        """The least by which one candidate is worse than another, whichever side of a target that other truly lies."""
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
        """Shares what is left of the budget among all, since those that dropped out early are only rough."""
        arms = [arm for candidate in self.candidates for arm in candidate.arms]
        fewest, rounding = min(arm.games for arm in arms), max(arm.task.games_per_block for arm in arms) - 1
        play_up_to(runner, self.candidates, min(fewest + self.games_left // len(arms) - rounding, self.games))
