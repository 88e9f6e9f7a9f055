"""One game of a run, move by move."""

from functools import partial

from montecard.analyses.commands import ReplayRequest
from montecard.analyses.experiment.faults import unchecked
from montecard.analyses.experiment.question import MAX_GAMES, Data, drawn_seed
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.request import as_list
from montecard.sim.errors import PlayError, refusal
from montecard.sim.language import in_english
from montecard.sim.loading.registry import find_game
from montecard.sim.model.events import read_trace, story
from montecard.sim.parsing.values import read_whole


def replay(request: ReplayRequest) -> Data:
    """A game that fails is told up to its failure, which `error` then explains."""
    table = as_list(request.strategies) or (
        None if (game := find_game(request.game)).extras.master and not game.base else "random"
    )  # a game in the making cannot wait
    rng = drawn_seed() if request.seed is None else request.seed
    with unchecked():
        setup = set_up(request.game, table, request.players, request.rules, rng, only_describes=True)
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
        from montecard.analyses.play.recording import record_of, save_record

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
