"""The Arrow tables of kept games and events, and the columns that they share with kept decisions."""

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.match import Outcomes, metric_names
from montecard.sim.errors import refusal
from montecard.sim.model.metrics import LEAD_METRICS

Columns = dict[str, pa.Array]


def categories(choices: Sequence[str | None], picks: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """A column of categories. A choice that is None is missing too."""
    texts = [choice and choice.encode("utf-8", "replace").decode() for choice in choices]
    distinct = {text: place for place, text in enumerate(dict.fromkeys(text for text in texts if text is not None))}
    places = np.array([-1 if text is None else distinct[text] for text in texts], np.int32)[picks]
    unknown = places < 0 if missing is None else (places < 0) | missing
    indices = pa.array(places, mask=unknown if unknown.any() else None)
    return pa.DictionaryArray.from_arrays(indices, pa.array(list(distinct), pa.string()), safe=False)


def labelled(labels: Sequence[str], values: np.ndarray) -> pa.Array:
    """A column with each value's label or, if it has none, its number. A value that is not a number is missing."""
    missing = np.isnan(values)
    named = (values >= 0) & (values < len(labels)) & (values == np.floor(values))
    picks = np.where(named, values, 0).astype(np.intp)
    others, places = np.unique(values[~(named | missing)], return_inverse=True)
    picks[~(named | missing)] = len(labels) + places
    return categories([*labels, *(f"{other:.15g}" for other in others)], picks, missing)


@functools.lru_cache(maxsize=8)
def _typed(setup: Setup) -> pa.Array:
    return categories([setup.run_command().removeprefix("montecard run ")], np.zeros(0, np.intp)).dictionary


def source_columns(setup: Setup, index: np.ndarray) -> Columns:
    """The columns that say which game each row is from: its set-up, its number and its block."""
    return {
        "setup": pa.DictionaryArray.from_arrays(np.zeros(len(index), np.int32), _typed(setup), safe=False),
        "game_index": pa.array(index),
        "block": pa.array(index // setup.games_per_block),
    }


def win_shares(outcomes: Outcomes) -> np.ndarray:
    """The share of the win, by game and seat."""
    winners = outcomes.winners
    return winners / np.maximum(winners.sum(1, keepdims=True), 1)


def outcome_columns(setup: Setup, outcomes: Outcomes, games: np.ndarray, seats: np.ndarray) -> Columns:
    """The columns of rows that each concern a seat: who sat there, and how the game ended for them."""
    nobody = (seats < 0) | (seats >= len(setup.players))
    cells, mask = games * len(setup.players) + np.where(nobody, 0, seats), nobody if nobody.any() else None
    return {
        "player": categories([player.name for player in setup.players], outcomes.seating.ravel()[cells], mask),
        "win": pa.array(win_shares(outcomes).ravel()[cells], mask=mask),
        "final_score": pa.array(outcomes.scores.ravel()[cells], mask=mask),
    }


def by_seat(name: str, held: Sequence[pa.Array], seats: int) -> Columns:
    """A column for each of so many seats, of which those past the players are empty."""
    empty = [pa.nulls(len(held[0]), held[0].type)] * (seats - len(held))
    return {f"{name}_{seat}": column for seat, column in enumerate([*held, *empty])}


def table_of(ours: Columns, own: Columns, prefix: str) -> pa.Table:
    """A table of our columns and the game's `own`. One of those whose name is taken gets the prefix."""
    columns = dict(ours)
    for name, column in own.items():
        while name in columns:
            name = f"{prefix}_{name}"
        columns[name] = column
    return pa.table(columns)


def event_rows(setup: Setup, first_game: int, games: int) -> dict[str, pa.Table]:
    """A table for each kind of event. The games are played again, since an analysis records only what it counts."""
    if not (events := setup.game.events):
        raise refusal(
            "game_lacks_part", "{game} has no events, so there are none to keep", game=setup.game.name
        ).blaming("keep_events")
    outcomes, tables = setup.match.play(first_game, games, events), {}
    codes, rows = outcomes.trace[:, :2].T.copy()
    order = np.arange(len(rows)) - np.searchsorted(rows, np.arange(games))[rows]
    for event in events:
        places = np.flatnonzero(codes == event.code)
        fields = dict(zip(event.fields, outcomes.trace[places, 2 : 2 + len(event.fields)].T.copy(), strict=True))
        games_of, seats = rows[places].astype(np.int64), fields.pop("seat", None)
        ours = source_columns(setup, first_game + games_of) | {
            "order": pa.array(order[places].astype(np.int32)),
            "seat": pa.nulls(len(places), pa.int32()) if seats is None else pa.array(seats),
            **({} if seats is None else outcome_columns(setup, outcomes, games_of, seats)),
        }
        own = {
            name: labelled(event.labels[name], values) if event.labels.get(name) else pa.array(values)
            for name, values in fields.items()
        }
        tables[event.name] = table_of(ours, own, "event")
    return tables


def game_rows(setup: Setup, first_game: int, outcomes: Outcomes, seats: int) -> pa.Table:
    """A table with a row for each game, and columns for so many seats."""
    names = [player.name for player in setup.players]
    ours = {
        **source_columns(setup, np.arange(first_game, first_game + len(outcomes.rows))),
        **by_seat("player", [categories(names, column) for column in outcomes.seating.T], seats),
        **by_seat("win", [pa.array(column) for column in win_shares(outcomes).T], seats),
        **by_seat("score", [pa.array(column) for column in outcomes.scores.T], seats),
    }
    metrics = {name: pa.array(outcomes.metric(name)) for name in metric_names(setup.game) if name not in LEAD_METRICS}
    return table_of(ours, metrics, "metric")
