"""Kept rows with no folder to go to: they are held in memory, up to a limit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from montecard.analyses.store.parquet_rows import Cover, require_same_columns
from montecard.analyses.store.resuming import FIRST_KEPT_GAMES, KEPT_BACKLOG, games_in_a_piece
from montecard.analyses.store.rows import Keeping, TableName
from montecard.sim.errors import refusal
from montecard.sim.parallel.runner import BlockRange, Played, Progress, Runner, Workers

MOST_BYTES = 2 * 10**9  # pandas takes as much again
GAMES_TO_JUDGE_BY = 100


class HoldingRunner(Runner):
    """It holds each game's rows once, however many tasks play it."""

    most_games, backlog = FIRST_KEPT_GAMES, KEPT_BACKLOG

    def __init__(self, workers: Workers, progress: Progress, kinds: tuple[str, ...], all_seats: bool) -> None:
        super().__init__(workers, progress)
        self._kinds, self._all_seats = kinds, all_seats
        self._held: dict[TableName, list[Any]] = {}
        self._covers: dict[TableName, Cover] = defaultdict(Cover)
        self._bytes = self._games = self._games_left = 0

    def play(self, requests: Sequence[BlockRange]) -> list[Played]:
        self._games_left = sum((each.stop - each.start) * each.task.games_per_block for each in requests)
        keeping = [
            BlockRange(Keeping(each.task, self._kinds, self._all_seats), each.start, each.stop) for each in requests
        ]
        return super().play(keeping)

    def _arrived(self, request: BlockRange, first_block: int, part: Played) -> None:
        tally: Any = part.tally
        part.tally, games = dict(tally), part.blocks * request.task.games_per_block
        for batch in tally.batches:
            held, cover = self._held.setdefault(batch.table, [batch.rows.slice(0, 0)]), self._covers[batch.table]
            require_same_columns(held[0].schema, batch)
            for start, stop in list(cover.gaps(batch.setup_key, batch.start, batch.stop)):
                held.append(batch.part(start, stop))
                cover.add(batch.setup_key, start, stop)
                self._bytes += held[-1].nbytes
        self._games, self._games_left = self._games + games, self._games_left - games
        self.most_games = games_in_a_piece(tally.batches, games)
        expected = self._bytes * (1 + self._games_left / self._games * (self._games >= GAMES_TO_JUDGE_BY))
        if expected > MOST_BYTES:
            raise refusal(
                "over_limit",
                "these rows would take about {expected:,.1f} GB, and at most {most_bytes:g} GB are held in "
                'memory. Play fewer games, such as {most_bytes2:,}, or give out="FOLDER", where there is no '
                "limit",
                expected=expected / 1000000000.0,
                most_bytes=MOST_BYTES / 1000000000.0,
                most_bytes2=int(MOST_BYTES * 0.9 * self._games / self._bytes),
            )

    def tables(self) -> dict[TableName, Any]:
        return {name: pa.concat_tables(list(parts)) for name, parts in list(self._held.items())}
