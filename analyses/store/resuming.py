"""A runner that plays only what its folder lacks, and saves as it goes.

An analysis is a function of its seed and of its sums, so it resumes by being run again from the start.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from montecard.analyses.store.disk import SaveError, writing
from montecard.analyses.store.ledger import Ledger, Span
from montecard.sim.parallel.runner import BlockRange, Played, Progress, Runner, Workers

if TYPE_CHECKING:
    from montecard.analyses.store.rows import RowBatch, RowStore

SAVE_SECONDS = 1.0
# These bound the rows that wait to be written: a piece's bytes, its games until their size is known, and the pieces.
KEPT_BYTES, FIRST_KEPT_GAMES, KEPT_BACKLOG = 2 * 2**20, 16.0, 4
GAMES_WITHOUT_ROWS = 4096.0  # in a piece of a task that keeps none, such as training


def _games_in_a_piece(batches: "Sequence[RowBatch]", games: int) -> float:
    """How many games to ask for at a time, now that so many games have given these rows."""
    size = sum(batch.rows.get_total_buffer_size() for batch in batches)
    return KEPT_BYTES * games / size if size else GAMES_WITHOUT_ROWS


class StoringRunner(Runner):
    """A runner that keeps sums in a folder's `ledger`, rows in a store, or both.

    If the folder cannot be written, it stops as for Ctrl-C, and `failure` says why.
    """

    def __init__(
        self, workers: Workers, progress: Progress, ledger: Ledger | None, rows: "RowStore | None" = None
    ) -> None:
        super().__init__(workers, progress)
        self.ledger, self.rows = ledger, rows
        self.failure: SaveError | None = None
        self._guard, self._closed, self._games_left = threading.Lock(), False, 0
        self._save_at = time.monotonic() + SAVE_SECONDS
        if rows:
            self.most_games, self.backlog = FIRST_KEPT_GAMES, KEPT_BACKLOG

    def play(self, requests: Sequence[BlockRange]) -> list[Played]:
        if self.interrupted:
            return [Played() for _ in requests]
        with self._guard:
            plans = [self._plan(request) for request in requests]
        gaps = [step for plan in plans for step in plan if isinstance(step, BlockRange)]
        self._games_left = _games_in(gaps)
        self.progress.expect(stored := _games_in(requests) - self._games_left)
        self.progress.advance(stored)
        fresh = iter(super().play(gaps))
        return [
            _joined(plan, [step.played() if isinstance(step, Span) else next(fresh) for step in plan]) for plan in plans
        ]

    def _plan(self, request: BlockRange) -> list[Span | BlockRange]:
        """A range of blocks as stored spans, and the gaps between them."""
        task, reached = request.task, request.start
        if self.rows:
            from montecard.analyses.store.rows import RowKeepingTask

            task = RowKeepingTask(task, self.rows.kinds, self.rows.all_seats)
        steps: list[Span | BlockRange] = []
        has_rows = self.rows.holds if self.rows else None
        for span in self.ledger.within(task.key, request.start, request.stop, has_rows) if self.ledger else ():
            steps += [BlockRange(task, reached, span.start), span] if reached < span.start else [span]
            reached = span.stop
        return [*steps, BlockRange(task, reached, request.stop)] if reached < request.stop else steps

    def _arrived(self, request: BlockRange, first_block: int, part: Played) -> None:
        batches, games = getattr(part.tally, "batches", []), part.blocks * request.task.games_per_block
        part.tally = dict(part.tally)  # without its rows
        with self._guard, self._writing():
            if self._closed or self.failure:
                return
            if self.ledger:
                self.ledger.add(request, first_block, part)
            if self.rows:
                self.most_games, self._games_left = _games_in_a_piece(batches, games), self._games_left - games
                self.rows.add(request.task.key, first_block, first_block + part.blocks, batches)
                self.rows.require_room(batches, games, self._games_left)
            if time.monotonic() >= self._save_at:
                self._save()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with writing(self.ledger.path.parent) if self.ledger else nullcontext():
                yield
        except SaveError as error:
            self.failure, self.interrupted = error, True

    def _save(self) -> None:
        began = time.monotonic()
        if self.rows:  # first, since sums whose rows were lost would be played again from the start of their span
            self.rows.save()
        if self.ledger:
            self.ledger.save()
        # Saving many tables on a busy machine may be slow, and must leave most of the time for playing.
        ended = time.monotonic()
        self._save_at = ended + SAVE_SECONDS * max(1.0, 10 * (ended - began))

    def close(self, save: bool = True) -> None:
        """Saves for the last time. Nothing is written after this, though workers may still be playing."""
        with self._guard:
            self._closed = True
            try:
                if save and not self.failure:
                    with self._writing():
                        self._save()
            finally:
                if self.rows:
                    self.rows.abandon()


def _games_in(ranges: Sequence[BlockRange]) -> int:
    return sum(max(each.stop - each.start, 0) * each.task.games_per_block for each in ranges)


def _joined(steps: Sequence[Span | BlockRange], parts: Sequence[Played]) -> Played:
    """The sums of some steps, up to the first gap that was not played to its end."""
    whole = Played()
    for step, part in zip(steps, parts, strict=True):
        whole.add(part)
        if part.blocks < step.stop - step.start:
            break
    return whole
