"""A row for each game, for `--keep-games`, made where the game is played."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup, watching
from montecard.sim.engine.driver import LEAD_METRICS
from montecard.sim.engine.match import Outcomes, metric_names
from montecard.sim.engine.moments import Tally
from montecard.sim.parallel.runner import Task


class Batch(NamedTuple):
    """Games of one set-up, numbered on from `first_game`."""

    setup_key: str
    first_game: int
    rows: Any


class TallyWithRows(dict[str, list[int]]):
    batches: list[Batch]


@dataclass(frozen=True)
class Keeping:
    """A task that also hands back its games. With `all_seats`, it has columns for the game's largest table."""

    task: Task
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
        batches = []

        def keep(setup: Setup, first_game: int, outcomes: Outcomes) -> None:
            seats = setup.game.players[-1] if self.all_seats else len(setup.players)
            batches.append(Batch(digest(setup.identity), first_game, _rows(setup, first_game, outcomes, seats)))

        with watching(keep):
            tally = TallyWithRows(self.task(first_block, blocks))
        tally.batches = batches
        return tally


def _words(choices: list[str], picks: np.ndarray) -> Any:
    texts = [choice.encode("utf-8", "replace").decode() for choice in choices]
    distinct = list(dict.fromkeys(texts))
    places = np.array([distinct.index(text) for text in texts], np.int32)
    return pa.DictionaryArray.from_arrays(places[picks], distinct, safe=False)


def _rows(setup: Setup, first_game: int, outcomes: Outcomes, seats: int) -> Any:
    games, players = len(outcomes.rows), len(setup.players)
    index, winners, seating = np.arange(first_game, first_game + games), outcomes.winners, outcomes.seating
    names, shares = [player.name for player in setup.players], winners / np.maximum(winners.sum(1, keepdims=True), 1)
    columns = {
        "setup": _words([setup.command("run").removeprefix("montecard run ")], np.zeros(games, np.intp)),
        "game_index": pa.array(index),
        "block": pa.array(index // setup.games_per_block),
    }
    by_seat = {
        "player": [_words(names, seating[:, seat]) for seat in range(players)],
        "win": [pa.array(shares[:, seat]) for seat in range(players)],
        "score": [pa.array(outcomes.scores[:, seat]) for seat in range(players)],
    }
    for name, held in by_seat.items():
        empty = [pa.nulls(games, held[0].type)] * (seats - players) if seats > players else []
        columns |= {f"{name}_{seat}": column for seat, column in enumerate(held + empty)}
    for name in metric_names(setup.game):
        if name not in LEAD_METRICS:
            columns[f"metric_{name}" if name in columns else name] = pa.array(outcomes.metric(name))
    return pa.table(columns)
