"""The `replay` command: narrates one game of a run move by move, and can write its record."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from montecard.analyses.commands import ReplayRequest
from montecard.analyses.experiment.question import MAX_GAMES, drawn_seed
from montecard.analyses.experiment.setup import Setup, set_up
from montecard.analyses.request import as_list
from montecard.analyses.results.play import ReplayResult
from montecard.sim.errors import PlayError, quoted, refusal
from montecard.sim.language import in_english, msg
from montecard.sim.loading.registry import find_game
from montecard.sim.model.events import read_trace, story
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CONVENTION, CompiledPolicy, callback
from montecard.sim.parsing.values import read_switch, read_whole
from montecard.sim.saving import write_file


def replay(request: ReplayRequest) -> ReplayResult:
    """Narrates one game. A game that fails is narrated up to its failure, which the result's `error` explains."""
    game = find_game(request.game)
    usual = None if game.extras.master and not game.base else "random"  # a game in the making cannot wait for training
    strategies, seed = as_list(request.strategies) or usual, drawn_seed() if request.seed is None else request.seed
    setup = set_up(game, strategies, request.players, request.rules, seed, only_describes=True, may_be_faulty=True)
    setup = replace(setup, paired_luck=read_switch("paired_luck", request.paired_luck))
    index = read_whole("game_index", request.game_index, 0, MAX_GAMES)
    seat = None if request.seat is None else read_whole("seat", request.seat, 0, len(setup.players) - 1)
    if not game.events:
        message = msg("{name} reports no events, and a replay is made of them: give its Game some")
        raise refusal("game_lacks_part", message, name=game.name)
    result: ReplayResult = {
        "kind": "replay",
        **setup.conditions(),
        "game_index": index,
        "seat": seat,
        "partial": False,
        "command": ReplayRequest(**setup.table, game_index=index, seat=seat).command,
        "lines": [],
        "seats": [],
        "metrics": {},
        "error": None,
    }
    try:
        outcome = setup.play(index, 1, game.events, hints=False)
    except PlayError as error:
        lines = in_english(partial(story, read_trace(game.events, error.trace), seat))
        return {**result, "lines": lines, "error": str(error)}
    if request.record is not None:
        _save_record(request.record, _record_of(setup, index, seat))
    result["lines"] = in_english(partial(story, outcome.log(), seat))
    result["seats"] = [
        {
            "seat": place,
            "player": setup.players[player].name,
            "score": int(outcome.scores[0, place]),
            "win_share": float(outcome.win_shares[0, place]),
        }
        for place, player in enumerate(outcome.seating[0])
    ]
    if seat is None:  # some metrics count what a seat never saw
        result["metrics"] = {name: int(outcome.metric(name)[0]) for name in game.metrics}
    return result


def moves_of(setup: Setup, index: int) -> tuple[list[int], list[int]]:
    """A game's moves in order, and who sat where."""
    moves: list[int] = []

    def overheard(program: CompiledPolicy) -> CompiledPolicy:
        def choose(*records: int) -> int:
            moves.append(CONVENTION(program.address)(*records))
            return moves[-1]

        address, owner = callback(choose)
        return replace(program, address=address, owners=(*program.owners, owner))

    outcome = replace(setup.match, programs=[*map(overheard, setup.match.programs)]).play(index, 1, setup.game.events)
    return moves, outcome.seating[0].tolist()


def _record_of(setup: Setup, index: int, seat: int | None) -> str:
    from montecard.sim.notation.files import write_record

    moves, seating = moves_of(setup, index)
    # A handicap follows its player, and a record knows only seats.
    handicaps = {name: [setup.rules.values[name][player] for player in seating] for name in setup.rules.handicaps(0)}
    deal = setup.seed, index // setup.games_per_block
    position = Position(setup.game, len(seating), setup.rules.given | handicaps, *deal)
    return "\n".join([*write_record(position, moves, seat, deal), ""])


def _save_record(path: Any, text: str) -> None:
    """Writes a record, but never over another file, which may be one that someone typed."""
    try:
        file = Path(path).expanduser()
        if not (file.is_file() and file.read_bytes() == text.encode()):
            write_file(file, text, replace=False)
    except FileExistsError:
        raise refusal(
            "in_the_way", "{path} is already there: give the record another name, or remove that file", path=path
        ) from None
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        message = msg("cannot write the record {path}: {error}")
        raise refusal("cannot_write", message, path=quoted(path), error=getattr(error, "strerror", error)) from None
