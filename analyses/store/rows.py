"""The store of the rows that `--keep-games`, `--keep-events` and `--keep-decisions` ask for."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup, watching
from montecard.analyses.store.columns import decision_rows, event_rows, game_rows
from montecard.analyses.store.disk import DECISIONS, EVENTS, GAMES
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally
from montecard.sim.errors import refusal
from montecard.sim.parallel.runner import Task

MOST_BYTES = 2 * 10**9  # in memory; pandas takes as much again
GAMES_TO_JUDGE_BY = 100

TableName = tuple[str, str]  # GAMES, EVENTS or DECISIONS; and the event's name, or nothing


class RowBatch(NamedTuple):
    """The rows of one table for games `start` to `stop` - 1 of one set-up, in the order of the games."""

    table: TableName
    setup_key: str
    start: int
    stop: int
    rows: pa.Table

    def part(self, start: int, stop: int) -> pa.Table:
        if (start, stop) == (self.start, self.stop):
            return self.rows
        first, last = np.searchsorted(self.rows["game_index"].to_numpy(), [start, stop])
        return self.rows.slice(first, last - first)


class TallyWithRows(dict[str, list[int]]):
    """A task's sums, with the rows of the same games."""

    batches: list[RowBatch]


@dataclass(frozen=True)
class RowKeepingTask:
    """A task that also hands back rows of some `kinds`, which are made where the games are played."""

    task: Task
    kinds: tuple[str, ...]
    all_seats: bool

    @property
    def key(self) -> str:
        return self.task.key

    @property
    def games_per_block(self) -> int:
        return self.task.games_per_block

    @property
    def pace(self) -> Hashable:
        return self.task.pace

    def __call__(self, first_block: int, blocks: int) -> Tally:
        batches: list[RowBatch] = []

        def keep(setup: Setup, first_game: int, outcomes: Outcomes) -> None:
            games = digest(setup.identity), first_game, first_game + len(outcomes.rows)
            batches.extend(RowBatch(name, *games, rows) for name, rows in self._tables(setup, first_game, outcomes))

        with watching(keep):
            tally = TallyWithRows(self.task(first_block, blocks))
        tally.batches = batches
        return tally

    def _tables(self, setup: Setup, first_game: int, outcomes: Outcomes) -> Iterator[tuple[TableName, pa.Table]]:
        seats = setup.game.players[-1] if self.all_seats else len(setup.players)
        if GAMES in self.kinds:
            yield (GAMES, ""), game_rows(setup, first_game, outcomes, seats)
        if EVENTS in self.kinds:
            for name, rows in event_rows(setup, first_game, len(outcomes.rows)).items():
                yield (EVENTS, name), rows
        if DECISIONS in self.kinds:
            yield (DECISIONS, ""), decision_rows(setup, first_game, outcomes, seats)


class IntervalSets:
    """A set of whole numbers for each key, as sorted ranges that do not touch."""

    def __init__(self) -> None:
        self.ranges: dict[str, list[tuple[int, int]]] = {}

    def add(self, key: str, start: int, stop: int) -> None:
        apart = []
        for low, high in self.ranges.get(key, ()):
            if high < start or stop < low:
                apart.append((low, high))
            else:
                start, stop = min(start, low), max(stop, high)
        self.ranges[key] = sorted([*apart, (start, stop)])

    def gaps(self, key: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
        for low, high in [*self.ranges.get(key, ()), (stop, stop)]:
            if start < min(low, stop):
                yield start, min(low, stop)
            start = max(start, high)


class RowTable:
    """One table of kept rows, in memory. It takes each game's rows once, however many tasks play that game."""

    def __init__(self) -> None:
        self.schema: pa.Schema = None
        self.parts: list[pa.Table] = []
        self.covered = IntervalSets()  # games by their set-up's key, and blocks by their task's

    def holds(self, task_key: str, start: int, stop: int) -> bool:
        """Whether it has the rows of all these blocks of a task."""
        return not any(self.covered.gaps(task_key, start, stop))

    def add(self, task_key: str, start: int, stop: int, batches: list[RowBatch]) -> None:
        """Takes the rows that some blocks of a task gave."""
        for batch in batches:
            self.schema = self.schema or batch.rows.schema
            if not self.schema.equals(batch.rows.schema):
                raise refusal(
                    "other_columns",
                    "the games that are compared have different columns, so their rows cannot go into one table. "
                    "Add --keep-{kind} to a run of each game",
                    kind=batch.table[0],
                )
            for low, high in list(self.covered.gaps(batch.setup_key, batch.start, batch.stop)):
                self._take(batch.setup_key, low, high, batch.part(low, high))
        if not self.holds(task_key, start, stop):
            self._take(task_key, start, stop, self.schema and self.schema.empty_table())

    def _take(self, key: str, start: int, stop: int, rows: pa.Table) -> None:
        self.covered.add(key, start, stop)
        if rows is not None and (len(rows) or not self.parts):  # a table with no rows still has its columns
            self.parts.append(rows)


class RowStore:
    """The tables of some `kinds` of rows, in memory. With `all_seats`, they have columns for the largest table."""

    def __init__(self, kinds: tuple[str, ...], all_seats: bool) -> None:
        self.kinds, self.all_seats = kinds, all_seats
        self.tables: dict[TableName, RowTable] = {}
        self._games = self._bytes = 0

    def table(self, name: TableName) -> RowTable:
        """The table of that name. Those of events are known only once a game has been played."""
        return self.tables.setdefault(name, RowTable())

    def holds(self, task_key: str, start: int, stop: int) -> bool:
        """Whether every table has the rows of these blocks of a task."""
        has_all = {kind for kind, _ in self.tables} == set(self.kinds)
        return has_all and all(table.holds(task_key, start, stop) for table in self.tables.values())

    def add(self, task_key: str, start: int, stop: int, batches: list[RowBatch]) -> None:
        """Hands each table its part of the rows that some blocks of a task gave."""
        for batch in batches:
            self.table(batch.table)
        for name, table in self.tables.items():
            table.add(task_key, start, stop, [batch for batch in batches if batch.table == name])

    def require_room(self, batches: list[RowBatch], games: int, games_left: int) -> None:
        """Refuses to go on as soon as it is clear that the games still to come will not fit in memory."""
        self._games, self._bytes = self._games + games, self._bytes + sum(batch.rows.nbytes for batch in batches)
        expected = self._bytes * (1 + games_left / self._games * (self._games >= GAMES_TO_JUDGE_BY))
        if expected > MOST_BYTES:
            raise refusal(
                "over_limit",
                "these rows would take about {expected:,.1f} GB, and at most {most_bytes:g} GB are held in "
                'memory. Play fewer games, such as {most_bytes2:,}, or give out="FOLDER", where there is no limit',
                expected=expected / 1e9,
                most_bytes=MOST_BYTES / 1e9,
                most_bytes2=int(MOST_BYTES * 0.9 * self._games / self._bytes),
            )

    def save(self) -> None:
        """Saves the rows durably. A store in memory has nothing to do."""

    def abandon(self) -> None:
        """Drops what has not been saved."""

    def sources(self) -> Mapping[TableName, pa.Table | Path]:
        """Each table, or the folder from which it can be read."""
        return {name: pa.concat_tables(table.parts) for name, table in list(self.tables.items())}
