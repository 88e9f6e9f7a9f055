"""A runner that plays only what its folder lacks, and saves as it goes.

An analysis is a function of its seed and of its sums, so it resumes by being run again from the start.
"""

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from montecard.analyses.store.disk import SaveError, writing
from montecard.analyses.store.ledger import Ledger, Span
from montecard.sim.parallel.runner import BlockRange, Played, Progress, Runner, Workers

if TYPE_CHECKING:
    from montecard.analyses.store.parquet_rows import KeptRows
    from montecard.analyses.store.rows import Batch

SAVE_SECONDS = 1.0
# These bound the rows that wait to be written: a piece's bytes, its games until their size is known, and the pieces.
KEPT_BYTES, FIRST_KEPT_GAMES, KEPT_BACKLOG = 2 * 2**20, 16.0, 4
GAMES_WITHOUT_ROWS = 4096.0  # in a piece of a task that keeps none, such as training


def games_in_a_piece(batches: "Sequence[Batch]", games: int) -> float:
    """How many to ask for at a time, now that so many games have given these rows."""
    size = sum(batch.rows.get_total_buffer_size() for batch in batches)
    return KEPT_BYTES * games / size if size else GAMES_WITHOUT_ROWS


class ResumingRunner(Runner):
    """If the folder cannot be written, it stops as for Ctrl-C, and `failure` says why."""

    def __init__(self, workers: Workers, progress: Progress, ledger: Ledger) -> None:
        super().__init__(workers, progress)
        self.ledger = ledger
        self.failure: SaveError | None = None
        self._kept: KeptRows | None = None
        self._all_seats = False
        self._guard = threading.Lock()
        self._closed = False
        self._save_at = time.monotonic() + SAVE_SECONDS

    def keep(self, kept: "KeptRows", all_seats: bool) -> None:
        self._kept, self._all_seats = kept, all_seats
        self.most_games, self.backlog = FIRST_KEPT_GAMES, KEPT_BACKLOG

    def play(self, requests: Sequence[BlockRange]) -> list[Played]:
        if self.interrupted:
            return [Played() for _ in requests]
        with self._guard:
            plans = [self._plan(request) for request in requests]
        stored = sum(
            (step.stop - step.start) * request.task.games_per_block
            for request, plan in zip(requests, plans, strict=True)
            for step in plan
            if isinstance(step, Span)
        )
        self.progress.expect(stored)
        self.progress.advance(stored)
        fresh = iter(super().play([step for plan in plans for step in plan if isinstance(step, BlockRange)]))
        return [
            _joined(plan, [step.played() if isinstance(step, Span) else next(fresh) for step in plan]) for plan in plans
        ]

    def _plan(self, request: BlockRange) -> list[Span | BlockRange]:
        """A request as stored spans, and requests for the gaps between them."""
        task, key, reached = request.task, request.task.key, request.start
        if self._kept is not None:
            from montecard.analyses.store.rows import Keeping

            task = Keeping(task, self._kept.kinds, self._all_seats)
        steps: list[Span | BlockRange] = []
        for span in self.ledger.within(key, request.start, request.stop, self._kept.holds if self._kept else None):
            steps += [BlockRange(task, reached, span.start), span] if reached < span.start else [span]
            reached = span.stop
        return [*steps, BlockRange(task, reached, request.stop)] if reached < request.stop else steps

    def _arrived(self, request: BlockRange, first_block: int, part: Played) -> None:
        tally: Any = part.tally
        part.tally = dict(tally)  # without its rows
        with self._guard:
            if self._closed or self.failure:
                return
            self.ledger.add(request, first_block, part)
            try:
                with writing(self.ledger.path.parent):
                    if self._kept is not None:
                        self.most_games = games_in_a_piece(tally.batches, part.blocks * request.task.games_per_block)
                        self._kept.add(request.task.key, first_block, first_block + part.blocks, tally.batches)
                    if time.monotonic() >= self._save_at:
                        self._save()
            except SaveError as error:
                self.failure, self.interrupted = error, True

    def _save(self) -> None:
        began = time.monotonic()
        # Games first: sums whose games were lost would be played again from the start of their span.
        if self._kept is not None:
            self._kept.save()
        self.ledger.save()
        # Saving many tables on a busy machine may be slow, and must leave most of the time for playing.
        ended = time.monotonic()
        self._save_at = ended + SAVE_SECONDS * max(1.0, 10 * (ended - began))

    def close(self, save: bool = True) -> None:
        """Nothing is written after this, though workers may still be playing."""
        with self._guard:
            self._closed = True
            try:
                if save and not self.failure:
                    with writing(self.ledger.path.parent):
                        self._save()
            except SaveError as error:
                self.failure = error
            finally:
                if self._kept is not None:
                    self._kept.abandon()


def _joined(steps: Sequence[Span | BlockRange], parts: Sequence[Played]) -> Played:
    """Up to the first gap that was not played to its end."""
    whole = Played()
    for step, part in zip(steps, parts, strict=True):
        whole.add(part)
        if part.blocks < step.stop - step.start:
            break
    return whole
