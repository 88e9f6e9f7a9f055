"""The rows that `--keep-games`, `--keep-events` and `--keep-decisions` ask for, made where the games are played."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup, watching
from montecard.analyses.store.columns import by_seat, table_of, whence, win_shares, words
from montecard.analyses.store.decision_rows import decision_rows
from montecard.analyses.store.disk import DECISIONS, EVENTS, GAMES
from montecard.analyses.store.event_rows import event_rows
from montecard.sim.engine.match import Outcomes, metric_names
from montecard.sim.engine.moments import Tally
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.parallel.runner import Task

TableName = tuple[str, str]  # GAMES, EVENTS or DECISIONS; and the event's name, or nothing


class Batch(NamedTuple):
    """The rows of one table for games `start` to `stop` - 1 of one set-up, in the order of the games."""

    table: TableName
    setup_key: str
    start: int
    stop: int
    rows: Any

    def part(self, start: int, stop: int) -> Any:
        if (start, stop) == (self.start, self.stop):
            return self.rows
        first, last = np.searchsorted(self.rows["game_index"].to_numpy(), [start, stop])
        return self.rows.slice(first, last - first)


class TallyWithRows(dict[str, list[int]]):
    batches: list[Batch]


@dataclass(frozen=True)
class Keeping:
    """A task that also hands back rows of some `kinds`. With `all_seats`, they have columns for the largest table."""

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
        batches: list[Batch] = []

        def keep(setup: Setup, first_game: int, outcomes: Outcomes) -> None:
            games = digest(setup.identity), first_game, first_game + len(outcomes.rows)
            batches.extend(Batch(name, *games, rows) for name, rows in self._tables(setup, first_game, outcomes))

        with watching(keep):
            tally = TallyWithRows(self.task(first_block, blocks))
        tally.batches = batches
        return tally

    def _tables(self, setup: Setup, first_game: int, outcomes: Outcomes) -> Iterator[tuple[TableName, Any]]:
        seats = setup.game.players[-1] if self.all_seats else len(setup.players)
        if GAMES in self.kinds:
            yield (GAMES, ""), _game_rows(setup, first_game, outcomes, seats)
        if EVENTS in self.kinds:
            for name, rows in event_rows(setup, first_game, len(outcomes.rows)).items():
                yield (EVENTS, name), rows
        if DECISIONS in self.kinds:
            yield (DECISIONS, ""), decision_rows(setup, first_game, outcomes, seats)


def _game_rows(setup: Setup, first_game: int, outcomes: Outcomes, seats: int) -> Any:
    names = [player.name for player in setup.players]
    ours = {
        **whence(setup, np.arange(first_game, first_game + len(outcomes.rows))),
        **by_seat("player", [words(names, column) for column in outcomes.seating.T], seats),
        **by_seat("win", [pa.array(column) for column in win_shares(outcomes).T], seats),
        **by_seat("score", [pa.array(column) for column in outcomes.scores.T], seats),
    }
    metrics = {name: pa.array(outcomes.metric(name)) for name in metric_names(setup.game) if name not in LEAD_METRICS}
    return table_of(ours, metrics, "metric")
