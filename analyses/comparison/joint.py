"""Plays candidates that differ only in their first player together, by forking their games, if that is quicker."""

import functools
import math
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from montecard.analyses.experiment.family import Family
from montecard.analyses.experiment.question import digest
from montecard.analyses.metrics.terms import events_for, needs_leads
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.parallel.joining import JointTally

if TYPE_CHECKING:
    from montecard.analyses.comparison.batch_means import BatchMeansTask

TRIAL_SHARE = 0.02  # of the time, for the way that has seemed slower


@dataclass
class _Way:
    """The processor time of one way of playing some kind of task: in all, and lately for each game."""

    spent: float = 0.0
    each: float = math.inf
    most: int = 0  # games in one call

    def note(self, games: int, seconds: float) -> None:
        self.spent += seconds
        if 2 * games >= self.most:  # a small call's time is mostly overhead
            latest = seconds / games
            self.each, self.most = latest if games > 2 * self.most else (self.each + latest) / 2, max(self.most, games)


@functools.lru_cache(maxsize=256)
def _ways(pace: Hashable) -> tuple[_Way, _Way]:
    return _Way(), _Way()


@dataclass(frozen=True)
class JointTask:
    """Gives each of its tasks the sums that it would have had alone.

    Forking loses where strategies are very quick and nearly always differ early, so both ways are timed.
    """

    tasks: Sequence["BatchMeansTask"]

    @functools.cached_property
    def key(self) -> str:
        return digest([task.key for task in self.tasks])

    @functools.cached_property
    def games_per_block(self) -> int:
        return sum(task.games_per_block for task in self.tasks)

    @functools.cached_property
    def pace(self) -> Hashable:
        return "joint", frozenset(task.pace for task in self.tasks)

    @functools.cached_property
    def _family(self) -> Family:
        return Family(tuple(task.setup for task in self.tasks))

    def _forked(self, first_block: int, blocks: int) -> list[Tally]:
        first, parts = self.tasks[0], [Tally() for _ in self.tasks]
        events, leads = events_for(first.setup.game, first.terms), first.leads or needs_leads(first.terms)
        for batch in self._family.batches(first_block, blocks, events, leads):
            for task, part, (outcomes, _) in zip(self.tasks, parts, batch, strict=True):
                add_to(part, task.sums(first_block, [outcomes]))
            first_block += len(batch[0].leaves)
        return parts

    def _alone(self, first_block: int, blocks: int) -> list[Tally]:
        return [task(first_block, blocks) for task in self.tasks]

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally, (forked, alone) = JointTally(), _ways(self.pace)
        if not blocks:
            self._alone(0, 0)
            tally.parts = self._forked(0, 0)
            return tally
        quicker, slower = (forked, alone) if forked.each <= alone.each else (alone, forked)
        way = slower if slower.spent < TRIAL_SHARE * quicker.spent else quicker
        began = time.thread_time()
        tally.parts = (self._forked if way is forked else self._alone)(first_block, blocks)
        way.note(blocks * self.games_per_block, time.thread_time() - began)
        return tally
