"""A row for each event, for `--keep-events`: a table for each kind."""

from typing import Any

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.setup import Setup
from montecard.analyses.store.columns import labelled, of_seats, table_of, whence
from montecard.sim.errors import refusal


def event_rows(setup: Setup, first_game: int, games: int) -> dict[str, Any]:
    """By the event's name. The games are played again, since an analysis records only the events that it counts."""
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
        ours = whence(setup, first_game + games_of) | {
            "order": pa.array(order[places].astype(np.int32)),
            "seat": pa.nulls(len(places), pa.int32()) if seats is None else pa.array(seats),
            **({} if seats is None else of_seats(setup, outcomes, games_of, seats)),
        }
        own = {
            name: labelled(event.labels[name], values) if event.labels.get(name) else pa.array(values)
            for name, values in fields.items()
        }
        tables[event.name] = table_of(ours, own, "event")
    return tables
