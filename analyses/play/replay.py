"""One game of a run, move by move."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from montecard.analyses.commands import ReplayRequest
from montecard.analyses.experiment.question import MAX_GAMES, Data, drawn_seed
from montecard.analyses.experiment.setup import Setup, set_up
from montecard.analyses.request import as_list
from montecard.sim.errors import PlayError, quoted, refusal
from montecard.sim.language import in_english
from montecard.sim.loading.registry import find_game
from montecard.sim.model.events import read_trace, story
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CONVENTION, Program, callback
from montecard.sim.notation.files import write_record
from montecard.sim.parsing.values import read_whole
from montecard.sim.saving import write_file


def replay(request: ReplayRequest) -> Data:
    """A game that fails is told up to its failure, which `error` then explains."""
    game, seed = find_game(request.game), drawn_seed() if request.seed is None else request.seed
    needs_training = game.base or not game.extras.master  # for which a game in the making cannot wait
    table = as_list(request.strategies) or ("random" if needs_training else None)
    setup = set_up(game, table, request.players, request.rules, seed, only_describes=True, may_be_faulty=True)
    index = read_whole("game_index", request.game_index, 0, MAX_GAMES)
    seat = None if request.seat is None else read_whole("seat", request.seat, 0, len(setup.players) - 1)
    if not setup.game.events:
        raise refusal(
            "game_lacks_part",
            "{name} reports no events, and a replay is made of them: give its Game some",
            name=setup.game.name,
        )
    data = {"kind": "replay", **setup.conditions(), "game_index": index, "seat": seat, "partial": False}
    data["command"] = ReplayRequest(**setup.table, game_index=index, seat=seat).command
    try:
        outcome = setup.play(index, 1, setup.game.events)
    except PlayError as error:
        lines = in_english(partial(story, read_trace(setup.game.events, error.trace), seat))
        return data | {"lines": lines, "seats": [], "metrics": {}, "error": str(error).partition("\nTo see")[0]}
    if request.record is not None:
        save_record(request.record, record_of(setup, index, seat))
    winners = outcome.winners[0]
    seats = [
        {
            "seat": place,
            "player": setup.players[player].name,
            "score": int(outcome.scores[0, place]),
            "win_share": float(winners[place] / winners.sum()),
        }
        for place, player in enumerate(outcome.seating[0])
    ]
    # Some metrics count what the seat never saw.
    metrics = {name: int(outcome.metric(name)[0]) for name in setup.game.metrics} if seat is None else {}
    return data | {
        "lines": in_english(partial(story, outcome.log(), seat)),
        "seats": seats,
        "metrics": metrics,
        "error": None,
    }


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
