"""The notation that every game with zones has."""

from functools import partial

from montecard.sim.model.game import Game
from montecard.sim.notation import Notation, SeatRecords
from montecard.sim.zones.positions import keys_of, read_position
from montecard.sim.zones.records import Compile, read_record, view_reached, write_record


def notation_for(game: Game, compiled: Compile) -> Notation:
    """A game's positions and records. `compiled` compiles the search for the games that fit a record."""
    records = SeatRecords(write_record, partial(read_record, compiled), partial(view_reached, compiled))
    return Notation(keys=keys_of(game), position=read_position, seat_records=records)
