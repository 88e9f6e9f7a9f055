"""Keeps the review of a long game from taking the square of its length, by stopping rollouts at a horizon.

A move's effect on the cards has worn off by then, and what is left of it is in the scores. What those are worth is
fitted to whole rollouts, which a run of choices share. A choice that then seems to lose is measured again to the end.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from montecard.analyses.advice.rollouts import (
    DETERMINIZATIONS,
    LOGIT_STEPS,
    SURVEY_STAGE,
    WEIGHT_BITS,
    Horizon,
    RolloutTask,
)
from montecard.analyses.stats.blocks import WHOLE_WIN
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.sim.parallel.runner import Runner

DECISIONS_A_SEAT, FEWEST_DECISIONS = 25, 100  # up to the horizon
LONG_GAME, FAR_END = 3, 2  # horizons that most rollouts must pass: from the first choice, and from any that is cut
CHOICES_A_FIT, FIT_BLOCKS = 48, 32  # the first is divided by the players
RIDGES, NEWTON_STEPS = (0.01, 1.0, 1.0), 8
DRIFT = 1.4  # times a fit's own error: it also serves later choices, whose leads are a little safer


def _passes(survey: BlockSample[RolloutTask], horizons: int) -> bool:
    """Whether most of a survey's rollouts went on past so many horizons."""
    return bool(survey.blocks) and 2 * sum(survey.tally["legs"][horizons:]) > survey.games


def _fitted(survey: BlockSample[RolloutTask], decisions: int) -> Horizon:
    """A logistic regression of a survey's wins on the leads at the horizon, by Newton's method."""
    cells = sorted((tuple(map(int, key.split()[1:])), sums) for key, sums in survey.tally.items() if key[:3] == "at ")
    leads, (counts, totals) = np.array([at for at, _ in cells]), np.array([sums for _, sums in cells], float).T
    middle, wins = np.average(leads, axis=0, weights=counts), totals / WHOLE_WIN
    sizes = np.sqrt(np.average((leads - middle) ** 2, axis=0, weights=counts)).clip(min=1)
    design = np.column_stack([np.ones(len(cells)), (leads - middle) / sizes])
    weights, ridge = np.zeros(len(RIDGES)), np.diag(RIDGES)
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(design @ weights / 2)) / 2
        variances = counts * chances * (1 - chances)
        gradient = design.T @ (wins - counts * chances) - ridge @ weights
        weights += np.linalg.solve(design.T @ (design * variances[:, None]) + ridge, gradient)
    plain = np.append(weights[0] - weights[1:] @ (middle / sizes), weights[1:] / sizes)
    whole = np.rint(plain * 2**WEIGHT_BITS * LOGIT_STEPS).astype(int)
    # Rounded, since processors may differ in a fit's last digits.
    return Horizon(decisions, tuple(whole.tolist()), round(DRIFT * math.sqrt(variances.sum()) / counts.sum(), 4))


def with_horizons(
    runner: Runner, tasks: Sequence[RolloutTask], moves: Sequence[int]
) -> tuple[list[RolloutTask], list[BlockSample[RolloutTask]]]:
    """The tasks of a seat's choices, with a horizon for those far from the end of a long game; and the games it took.

    `moves` are those that were made. Each fit starts from a choice, and serves only that one and later ones. A user's
    game may carry more than its scores from one stretch of play to the next, and so is always played to the end. So
    is a review by score, since what is yet to be scored depends on just how far the game has got.
    """
    setup = tasks[0].setup
    decisions = max(DECISIONS_A_SEAT * len(setup.players), FEWEST_DECISIONS)
    run = CHOICES_A_FIT // len(setup.players)
    surveys = [
        BlockSample(replace(task, moves=(move,), stage=SURVEY_STAGE, horizon=Horizon(decisions)))
        for task, move in list(zip(tasks, moves, strict=True))[::run]
    ]
    extend(runner, {surveys[0]: 1} if setup.game.built_in and not tasks[0].aim.is_score else {})
    if not _passes(surveys[0], LONG_GAME):
        return list(tasks), surveys
    extend(runner, dict.fromkeys(surveys, 1))
    extend(runner, {each: FIT_BLOCKS for each in surveys if _passes(each, FAR_END)})
    horizons = [_fitted(each, decisions) if each.games == FIT_BLOCKS * DETERMINIZATIONS else None for each in surveys]
    return [replace(task, horizon=horizons[place // run]) for place, task in enumerate(tasks)], surveys
