"""The columns that kept games, events and decisions share."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.match import Outcomes

Columns = dict[str, Any]


def words(choices: Sequence[str | None], picks: np.ndarray, missing: np.ndarray | None = None) -> Any:
    """A column of categories. A choice that is None is missing too."""
    texts = [choice and choice.encode("utf-8", "replace").decode() for choice in choices]
    distinct = {text: place for place, text in enumerate(dict.fromkeys(text for text in texts if text is not None))}
    places = np.array([-1 if text is None else distinct[text] for text in texts], np.int32)[picks]
    unknown = places < 0 if missing is None else (places < 0) | missing
    indices = pa.array(places, mask=unknown if unknown.any() else None)
    return pa.DictionaryArray.from_arrays(indices, pa.array(list(distinct), pa.string()), safe=False)


def labelled(labels: Sequence[str], values: np.ndarray) -> Any:
    """Each value by its name or, if it has none, by its number. One that is not a number is missing."""
    missing = np.isnan(values)
    named = (values >= 0) & (values < len(labels)) & (values == np.floor(values))
    picks = np.where(named, values, 0).astype(np.intp)
    others, places = np.unique(values[~(named | missing)], return_inverse=True)
    picks[~(named | missing)] = len(labels) + places
    return words([*labels, *(f"{other:.15g}" for other in others)], picks, missing)


@functools.lru_cache(maxsize=8)
def _typed(setup: Setup) -> Any:
    return words([setup.run_command().removeprefix("montecard run ")], np.zeros(0, np.intp)).dictionary


def whence(setup: Setup, index: np.ndarray) -> Columns:
    """For rows of the games with these numbers."""
    return {
        "setup": pa.DictionaryArray.from_arrays(np.zeros(len(index), np.int32), _typed(setup), safe=False),
        "game_index": pa.array(index),
        "block": pa.array(index // setup.games_per_block),
    }


def win_shares(outcomes: Outcomes) -> np.ndarray:
    """By game and seat."""
    winners = outcomes.winners
    return winners / np.maximum(winners.sum(1, keepdims=True), 1)


def of_seats(setup: Setup, outcomes: Outcomes, games: np.ndarray, seats: np.ndarray) -> Columns:
    """For rows that each concern a seat in one of these games: who sat there, and how the game ended for them."""
    nobody = (seats < 0) | (seats >= len(setup.players))
    cells, mask = games * len(setup.players) + np.where(nobody, 0, seats), nobody if nobody.any() else None
    return {
        "player": words([player.name for player in setup.players], outcomes.seating.ravel()[cells], mask),
        "win": pa.array(win_shares(outcomes).ravel()[cells], mask=mask),
        "final_score": pa.array(outcomes.scores.ravel()[cells], mask=mask),
    }


def by_seat(name: str, held: Sequence[Any], seats: int) -> Columns:
    """A column for each of so many seats, of which those past the players are empty."""
    empty = [pa.nulls(len(held[0]), held[0].type)] * (seats - len(held))
    return {f"{name}_{seat}": column for seat, column in enumerate([*held, *empty])}


def table_of(ours: Columns, own: Mapping[str, Any], prefix: str) -> Any:
    """`own` has the game's columns. One whose name is among ours gets the prefix."""
    columns = dict(ours)
    for name, column in own.items():
        while name in columns:
            name = f"{prefix}_{name}"
        columns[name] = column
    return pa.table(columns)
