"""The record of a game that was played here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from montecard.analyses.experiment.setup import Setup
from montecard.sim.errors import quoted, refusal
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CONVENTION, Program, callback
from montecard.sim.notation.files import write_record
from montecard.sim.saving import write_file


def moves_of(setup: Setup, index: int) -> tuple[list[int], list[int]]:
    """A game's moves in order, and who sat where."""
    moves: list[int] = []

    def overheard(program: Program) -> Program:
        def choose(*records: int) -> int:
            moves.append(CONVENTION(program.address)(*records))
            return moves[-1]

        address, owner = callback(choose)
        return replace(program, address=address, owners=(*program.owners, owner))

    outcome = replace(setup.match, programs=[*map(overheard, setup.match.programs)]).play(index, 1, setup.game.events)
    return moves, outcome.seating[0].tolist()


def record_of(setup: Setup, index: int, seat: int | None) -> str:
    moves, seating = moves_of(setup, index)
    # A handicap follows its player, and a record knows only seats.
    handicaps = {name: [setup.rules.values[name][player] for player in seating] for name in setup.rules.handicaps(0)}
    rng = setup.seed, index // setup.games_per_block
    position = Position(setup.game, len(seating), setup.rules.given | handicaps, *rng)
    return "\n".join([*write_record(position, moves, seat, rng), ""])


def save_record(path: Any, text: str) -> None:
    """It never replaces another file, which may be a record that someone typed."""
    try:
        file = Path(path).expanduser()
        if not (file.is_file() and file.read_bytes() == text.encode()):
            write_file(file, text, replace=False)
    except FileExistsError:
        raise refusal(
            "in_the_way", "{path} is already there: give the record another name, or remove that file", path=path
        ) from None
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        raise refusal(
            "cannot_write",
            "cannot write the record {path}: {error}",
            path=quoted(path),
            error=getattr(error, "strerror", error),
        ) from None
