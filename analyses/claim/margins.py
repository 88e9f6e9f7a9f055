"""The margin of a claim that gives none: the smallest difference that matters. It never depends on the seed."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import FIRST_LOOK
from montecard.analyses.metrics.arithmetic import sloped
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.intervals import PATIENCE, win_rate_margin
from montecard.sim.parallel.runner import BlockRange, Played, Runner

RATE_MARGIN = 0.005  # for a rate that is not a win rate, and the least for any other metric
PILOT_SEED = 0


def _for_win_rates(task: TermTask) -> float:
    """How far that of one win rate would move a metric that is made of win rates alone; 0 for any other."""
    terms, players = task.expression.terms, len(task.setups[0].players)
    with suppress(ZeroDivisionError):
        if all(term.kind.endswith("win_rate") for term in terms):
            _, slopes = sloped(task.expression.tree, [1 / players] * len(terms), players, [])
            return float(max(abs(slopes), default=0)) * win_rate_margin(players)
    return 0.0


def _pilot(runner: Runner, task: TermTask, most_blocks: int) -> DeltaMethod:
    """A few games on fixed deals, or more until the metric has a value."""
    task = TermTask(tuple(replace(each, seed=PILOT_SEED) for each in task.setups), task.expression, is_kept=False)
    played, most = Played(), min(most_blocks, PATIENCE // task.games_per_block)
    while not played.blocks or (played.blocks < most and not DeltaMethod(task, played.tally).levels):
        played.add(*runner.play([BlockRange(task, played.blocks, min(4 * played.blocks or FIRST_LOOK, most))]))
        if runner.interrupted:
            raise KeyboardInterrupt
    return DeltaMethod(task, played.tally)


def usual_margins(runner: Runner, tasks: Sequence[TermTask], most_blocks: Sequence[int]) -> list[float]:
    """One for each task. Win rates go by the fair share, and other rates have RATE_MARGIN. Any other metric has 1% of
    its typical size, rounded down to 1, 2 or 5 times a power of ten.
    """
    if all(margins := list(map(_for_win_rates, tasks))):
        return margins
    samples = [_pilot(runner, *each) for each in zip(tasks, most_blocks, strict=True)]
    hundredth = max(each.size for each in samples) / 100
    if not RATE_MARGIN < hundredth < math.inf or all(each.is_rate for each in samples):
        return [RATE_MARGIN] * len(tasks)
    digit, _, power = f"{hundredth:.9e}".replace(".", "e").split("e")
    return [float(f"{max(step for step in (1, 2, 5) if step <= int(digit))}e{power}")] * len(tasks)
