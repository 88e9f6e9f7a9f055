"""Paired intervals between any number of set-ups, from sums alone: the method of batch means.

Block `b` belongs to batch `b % BATCHES`. Set-ups with one seed get the same deals in the same batch, and batches are
independent, so the scatter of any weighted sum of set-ups from batch to batch gives its interval.
"""

import functools
import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from montecard.analyses.experiment.family import Family, family_of
from montecard.analyses.experiment.question import digest
from montecard.analyses.metrics.expressions import Term
from montecard.analyses.metrics.terms import events_for, needs_clock, needs_leads, term_games, term_rows
from montecard.analyses.play.run import RunTask
from montecard.analyses.stats.blocks import WHOLE_WIN, Columns, columns_of, count_negatives, is_signed
from montecard.analyses.stats.intervals import UNSEEN_SIZE, Estimate, Limits, rare_jump
from montecard.analyses.stats.means import gap_half_widths, total_jump
from montecard.sim.compiler.lazy import compiled_once
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import ODD, Moments, Tally, add_odd_blocks, add_to, moments_of
from montecard.sim.parallel.joining import JointTally
from montecard.sim.parallel.runner import Played

BATCHES = 64  # a power of two
FEW_BATCHES = 8  # if no more than these make a column's scatter, where 21 is usual, it has rare large values


def _add_to_batches(rows: np.ndarray, first_block: int, columns: np.ndarray, sums: np.ndarray) -> None:
    for block in range(len(rows)):
        row, batch = rows[block], sums[(first_block + block) & (BATCHES - 1)]
        batch[0] += 1
        for place in range(len(columns)):
            batch[1 + place] += row[columns[place]]


@dataclass(frozen=True)
class BatchMeansTask(RunTask):
    """A run that also keeps, for each batch, its count of blocks and its totals of some columns.

    Each of the `terms` has a column, after the usual ones.
    """

    columns: tuple[int, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def key(self) -> str:
        return digest([super().key, BATCHES, self.columns, *(term.identity for term in self.terms)])

    @property
    def pace(self) -> Hashable:
        return super().pace, self.terms

    @property
    def kin(self) -> Hashable | None:
        """A key shared by the tasks that can be `joined`."""
        if needs_clock(self.terms):  # forks have none
            return None
        return (family := family_of(self.setup)) and (family, self.leads, self.terms)

    def joined(self, tasks: Sequence["BatchMeansTask"]) -> "JointTask | None":
        """One task for them all, unless the field decides so quickly that forking would cost more than it saves."""
        field = self.setup.match.programs[1:]
        return JointTask(tasks) if any(each.memory_size or each.written_by_user for each in field) else None

    def __call__(self, first_block: int, blocks: int) -> Tally:
        return self.sums(first_block, term_games(self.setup, self.terms, first_block, blocks, self.leads))

    def sums(self, first_block: int, played: Iterable[Outcomes]) -> Tally:
        """The sums of the set-up's games of some consecutive blocks."""
        tally: Tally = {}
        layout, batches = columns_of(self.setup), np.zeros((BATCHES, 1 + len(self.columns)), np.int64)
        for outcomes in played:
            rows, singles = term_rows(self.setup, self.terms, outcomes, tally)
            add_to(tally, {"blocks": moments_of(rows, layout.seats)})
            if self.setup.has_twins:
                add_odd_blocks(tally, rows, first_block)
            count_negatives(tally, [int(np.count_nonzero(each < 0)) for each in singles], layout.width)
            self.setup.count_firings(tally, outcomes)
            compiled_once(_add_to_batches)(rows, first_block, np.array(self.columns, np.uint64), batches)
            first_block += len(rows)
        return {**tally, "lanes": batches.T.ravel().tolist()}  # the key of stored sums

    def moments(self, played: Played) -> Moments:
        return Moments(
            played.tally["blocks"], columns_of(self.setup).width + len(self.terms), played.tally.get(ODD, ())
        )


@dataclass(frozen=True)
class JointTask:
    """Plays the tasks of one `kin` as a family, and gives each the sums that it would have had alone."""

    tasks: Sequence[BatchMeansTask]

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

    def __call__(self, first_block: int, blocks: int) -> Tally:
        first, tally = self.tasks[0], JointTally()
        events, leads = events_for(first.setup.game, first.terms), first.leads or needs_leads(first.terms)
        tally.parts = [{} for _ in self.tasks]
        for batch in self._family.batches(first_block, blocks, events, leads):
            for task, part, (outcomes, _) in zip(self.tasks, tally.parts, batch, strict=True):
                add_to(part, task.sums(first_block, [outcomes]))
            first_block += len(batch[0].leaves)
        return tally


class BatchMeans:
    """The estimates that follow from what a BatchMeansTask has played, which is at least one block."""

    def __init__(self, task: BatchMeansTask, played: Played) -> None:
        self.task, self.moments, self._tally = task, task.moments(played), played.tally
        sums = np.array(played.tally["lanes"], float).reshape(-1, BATCHES)
        self.blocks, batches = played.blocks, min(played.blocks, BATCHES)
        means = sums[1:].sum(axis=1, keepdims=True) / played.blocks
        self._errors = (sums[1:] - means * sums[0]) * (math.sqrt(batches / max(batches - 1, 1)) / played.blocks)

    @functools.cached_property
    def layout(self) -> Columns:
        return columns_of(self.task.setup)

    def is_signed(self, column: int) -> bool:
        return is_signed(self._tally, column)

    def mean(self, column: int, scale: float, limits: Limits) -> Estimate:
        """The mean of one of the task's columns, divided by `scale`."""
        value, errors = self.moments.mean(column) / scale, self._errors[self.task.columns.index(column)] / scale
        is_unseen = math.isinf(limits[1]) and not self.moments.product(column, column)
        jump = UNSEEN_SIZE if is_unseen else self._jump(column, scale, errors, limits)
        jumps, twin_gap = (max(-jump, 0), max(jump, 0)), self.moments.twin_gap(column) / scale
        return Estimate(value, errors, self.blocks, limits, jumps=jumps, is_unseen=is_unseen, twin_gap=twin_gap)

    def _jump(self, column: int, scale: float, errors: np.ndarray, limits: Limits) -> float:
        """A column's `rare_jump`, found from its sums if it is mostly 0, and otherwise from its batches."""
        if math.isfinite(limits[1]):
            return 0.0
        if limits[0] == 0 and (jump := total_jump(self.moments, column, scale)):
            return jump
        squares = errors * errors
        if not (fourth := squares @ squares) or (seen := squares.sum() ** 2 / fourth) > FEW_BATCHES:
            return 0.0
        return rare_jump(errors[squares.argmax()] * self.blocks, seen, self.blocks)

    @functools.cached_property
    def seat_gaps(self) -> tuple[list[float], list[list[float]]]:
        """Each seat's win rate, and for each pair of seats the half-width of their gap's interval."""
        layout = self.layout
        wins, scale = [layout.seat_win(seat) for seat in range(layout.seats)], layout.seats * WHOLE_WIN
        rates = [self.moments.mean(win) / scale for win in wins]
        return rates, gap_half_widths(self.moments, wins, [scale] * len(wins))
