"""Racing: all candidates play the same deals, in rounds that double, and those shown to be worse drop out."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from montecard.analyses.comparison.batch_means import RISK, Estimate
from montecard.analyses.comparison.candidates import Candidate, play_up_to
from montecard.analyses.tuning.objectives import Objective
from montecard.sim.parallel.runner import Runner

FIRST_SHARE = 16  # the first round has at most this part of the last one's games
FEWEST_GAMES = 512
SETTLING_LOOKS = 8  # about as many as one candidate can get, among which their risk is shared


@dataclass(frozen=True)
class Standings:
    """`standing` are those not shown to be worse, best first. None beats the first by more than `precision`.

    `risk` is that at which their requirements were last judged.
    """

    standing: Sequence[Candidate]
    precision: float
    risk: float = RISK


def _rounds(games: int, entrants: int, budget: int) -> list[int]:
    """The games that a candidate has played after each round."""
    first = max(min(games / FIRST_SHARE, budget / 3 / entrants), min(FEWEST_GAMES, budget / entrants), 1)
    doublings = max(math.ceil(math.log2(games / first)), 0)
    return [math.ceil(games / 2**left) for left in range(doublings, -1, -1)]


def _behind(losses: Sequence[Estimate], leader: Sequence[Estimate], risk: float) -> float:
    """The least by which one candidate is worse than another, whichever side of a target that other truly lies."""
    return min((losses[0] - loss).bounds(risk)[0] for loss in leader)


def _judge(objective: Objective, candidates: Sequence[Candidate], risk: float) -> Standings:
    """A requirement that is still undecided counts against nobody."""
    allowed = {each: objective.allows(each, risk) for each in sorted(candidates, key=objective.loss)}
    possible = [each for each in allowed if allowed[each] is not False] or [min(candidates, key=objective.rank)]
    # Only a candidate that surely meets the requirements can put another out.
    if sure := next((each for each in possible if allowed[each]), None):
        best = objective.losses(sure)
        possible = [each for each in possible if each is sure or _behind(objective.losses(each), best, risk) <= 0]
    return _led_by(possible[0], objective, possible, risk)


def _led_by(pick: Candidate, objective: Objective, standing: Sequence[Candidate], risk: float) -> Standings:
    others, best = [each for each in standing if each is not pick], objective.losses(pick)
    gaps = [-_behind(objective.losses(each), best, risk) for each in others]
    return Standings([pick, *others], max([0.0, *gaps]), risk)


def settle(runner: Runner, objective: Objective, standings: Standings, allowance: int) -> Standings:
    """Spends up to so many more games on those who would win, if only they were known to meet the requirements.

    If that is still not known, the pick is the best that seems to meet them, and the others keep their standing.
    """
    if objective.allows(standings.standing[0], standings.risk) is not None:
        return standings
    risk = standings.risk / SETTLING_LOOKS
    while True:
        standing = _judge(objective, standings.standing, risk).standing
        undecided = itertools.takewhile(lambda each: objective.allows(each, risk) is None, standing)
        # The leader gets the most games, but not all: it may lie right on a bound.
        needs = {each: each.games * place**2 for place, each in enumerate(undecided, 1) if each.games <= allowance}
        if not needs or runner.interrupted:
            break
        chosen = min(needs, key=needs.__getitem__)
        allowance -= chosen.games
        play_up_to(runner, [chosen], 2 * chosen.games // len(chosen.arms))
    likely = (each for each in standing if all(one.seems_met(each) for one in objective.requirements))
    return _led_by(next(likely, min(standing, key=objective.rank)), objective, standing, risk)


def race(
    runner: Runner,
    objective: Objective,
    candidates: Sequence[Candidate],
    games: int,
    budget: int,
    precision: float | None,
) -> Standings:
    """Plays at most `games` at any one arm, and about `budget` in all.

    It stops once the leader is within `precision` of the best: by default, the reach of an interval from `games`.
    Where the budget cannot carry all who are left, the most promising play on, and the others still count against the
    precision.
    """
    arms = len(candidates[0].arms)
    rounds = _rounds(games, len(candidates) * arms, budget)
    # One-sided, for each look and each rival that could put the true best out.
    risk = min(2 * RISK / (len(rounds) * max(len(candidates) - 1, 1)), RISK)
    playing, standing = list(candidates), list(candidates)
    for place, so_far in enumerate(rounds):
        play_up_to(runner, playing, so_far)
        if not (standing := [candidate for candidate in standing if candidate.has_played]):
            raise KeyboardInterrupt
        standings = _judge(objective, standing, risk)
        standing, leader = list(standings.standing), standings.standing[0]
        wanted = min(leader.read(objective.measure).half_widths()) * math.sqrt(leader.games / arms / games)
        is_precise = standings.precision <= (wanted if precision is None else precision) < math.inf
        is_done = len(standing) == 1 or (is_precise and objective.allows(leader, risk))
        if runner.interrupted or so_far == games or is_done:
            break
        left = budget - sum(candidate.games for candidate in candidates)
        playing = _affordable(standing, arms * rounds[place + 1], left / (len(rounds) - place - 1), left)
    return standings


def spread_the_rest(runner: Runner, candidates: Sequence[Candidate], games: int, budget: int) -> None:
    """Shares what a race left of its budget among all, since those that dropped out early are only rough."""
    arms = [arm for candidate in candidates for arm in candidate.arms]
    share = (budget - sum(candidate.games for candidate in candidates)) // len(arms)
    fewest = min(arm.played.blocks * arm.task.games_per_block for arm in arms)
    rounding = max(arm.task.games_per_block for arm in arms) - 1
    if not runner.interrupted:
        play_up_to(runner, candidates, min(fewest + share - rounding, games))


def _affordable(ranked: Sequence[Candidate], games: int, share: float, left: int) -> list[Candidate]:
    """Those in front that a round's share of the budget can bring up to so many games: two, if the rest can."""
    chosen: list[Candidate] = []
    cost = 0
    for candidate in ranked:
        cost += games - candidate.games
        if cost > (left if len(chosen) < 2 else share):
            break
        chosen.append(candidate)
    return chosen
