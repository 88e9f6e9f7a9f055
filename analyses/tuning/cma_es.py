"""CMA-ES, from the `cma` package, for spaces too large to race. It only proposes finalists: a race picks among them."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.analyses.comparison.candidates import Candidate, play_up_to
from montecard.analyses.comparison.space import Setting
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.tuning.objectives import Objective
from montecard.sim.parallel.runner import Runner

FIRST_SPREAD = 0.2  # of each setting's range
LEAST_SPREAD = 0.3  # of one step, so that a setting with few values is never stuck on one
MOST_GENERATIONS = 80
FEWEST_GAMES = 64

Combination = tuple[Any, ...]


def usual_choice(settings: Sequence[Setting]) -> Combination:
    """Each setting's present value, or the nearest on offer, or else the middle one."""
    choice = []
    for setting in settings:
        if setting.is_numeric and isinstance(setting.usual, int | float):
            choice.append(setting.values[int(np.abs(np.array(setting.values) - setting.usual).argmin())])
        else:
            choice.append(
                setting.usual if setting.usual in setting.values else setting.values[len(setting.values) // 2]
            )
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
    generations = max(min(12 + 4 * len(settings), MOST_GENERATIONS, budget // (population * FEWEST_GAMES)), 1)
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
