"""Racing: all candidates play the same deals, in rounds that double, and those shown to be worse drop out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from montecard.analyses.comparison.batch_means import RISK, Reading
from montecard.analyses.comparison.candidates import Trial, play_up_to
from montecard.analyses.tuning.objectives import Goal
from montecard.sim.parallel.runner import Runner

FIRST_SHARE = 16  # the first round has at most this part of the last one's games
FEWEST_GAMES = 512


@dataclass(frozen=True)
class Finish:
    """`standing` are the trials not shown to be worse, best first. None beats the first by more than `precision`."""

    standing: Sequence[Trial]
    precision: float


def _rounds(games: int, entrants: int, budget: int) -> list[int]:
    """The games that a trial has played after each round."""
    first = max(min(games / FIRST_SHARE, budget / 3 / entrants), min(FEWEST_GAMES, budget / entrants), 1)
    doublings = max(math.ceil(math.log2(games / first)), 0)
    return [math.ceil(games / 2**left) for left in range(doublings, -1, -1)]


def _behind(losses: Sequence[Reading], leader: Sequence[Reading], risk: float) -> float:
    """The least by which one trial is worse than another, whichever side of a target that other truly lies."""
    return min((losses[0] - loss).bounds(risk)[0] for loss in leader)


def _judge(goal: Goal, trials: Sequence[Trial], risk: float) -> Finish:
    ranked = sorted(trials, key=goal.rank)
    allowed = {trial: goal.allows(trial, risk) for trial in ranked}
    possible = [trial for trial in ranked if allowed[trial] is not False] or ranked[:1]
    losses = {trial: goal.losses(trial) for trial in possible}
    # Only a trial that surely meets the requirements can put another out.
    if sure := next((trial for trial in possible if allowed[trial]), None):
        possible = [trial for trial in possible if trial is sure or _behind(losses[trial], losses[sure], risk) <= 0]
    gaps = [-_behind(losses[trial], losses[possible[0]], risk) for trial in possible[1:]]
    return Finish(possible, max([0.0, *gaps]))


def race(
    runner: Runner, goal: Goal, trials: Sequence[Trial], games: int, budget: int, precision: float | None
) -> Finish:
    """Plays at most `games` at any one table, and about `budget` in all.

    It stops once the leader is within `precision` of the best: by default, the reach of an interval from `games`.
    Where the budget cannot carry all who are left, the most promising play on, and the others still count against the
    precision.
    """
    tables = len(trials[0].tables)
    rounds = _rounds(games, len(trials) * tables, budget)
    # One-sided, for each look and each rival that could put the true best out.
    risk = min(2 * RISK / (len(rounds) * max(len(trials) - 1, 1)), RISK)
    playing, standing = list(trials), list(trials)
    for place, so_far in enumerate(rounds):
        play_up_to(runner, playing, so_far)
        if not (standing := [trial for trial in standing if trial.has_played]):
            raise KeyboardInterrupt
        finish = _judge(goal, standing, risk)
        standing, leader = list(finish.standing), finish.standing[0]
        wanted = leader.read(goal.measure).half_width() * math.sqrt(leader.games / tables / games)
        is_precise = finish.precision <= (wanted if precision is None else precision) < math.inf
        if runner.interrupted or so_far == games or len(standing) == 1 or (is_precise and goal.allows(leader, risk)):
            break
        left = budget - sum(trial.games for trial in trials)
        playing = _affordable(standing, tables * rounds[place + 1], left / (len(rounds) - place - 1), left)
    return finish


def spread_the_rest(runner: Runner, trials: Sequence[Trial], games: int, budget: int) -> None:
    """Shares what a race left of its budget among all its trials, since those that dropped out early are only rough."""
    tables = [table for trial in trials for table in trial.tables]
    share = (budget - sum(trial.games for trial in trials)) // len(tables)
    fewest = min(table.played.blocks * table.task.games_per_block for table in tables)
    rounding = max(table.task.games_per_block for table in tables) - 1
    if not runner.interrupted:
        play_up_to(runner, trials, min(fewest + share - rounding, games))


def _affordable(ranked: Sequence[Trial], games: int, share: float, left: int) -> list[Trial]:
    """The first trials that a round's share of the budget can bring up to so many games: two, if what is left can."""
    chosen: list[Trial] = []
    cost = 0
    for trial in ranked:
        cost += games - trial.games
        if cost > (left if len(chosen) < 2 else share):
            break
        chosen.append(trial)
    return chosen
