"""One game of a run, move by move."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from montecard.analyses.experiment.faults import unchecked
from montecard.analyses.experiment.question import MAX_GAMES, Data
from montecard.analyses.experiment.setup import as_list, set_up
from montecard.sim.errors import PlayError, refusal
from montecard.sim.language import in_english
from montecard.sim.loading.registry import find_game
from montecard.sim.model.events import read_trace, story
from montecard.sim.parsing.values import read_whole


def replay(
    game: Any,
    strategies: Any = None,
    *,
    game_index: Any = 0,
    seat: Any = None,
    record: Any = None,
    players: Any = None,
    rules: Mapping[str, Any] | None = None,
    seed: Any,
) -> Data:
    """A game that fails is told up to its failure, which `error` then explains."""
    table = as_list(strategies) or (None if find_game(game).built_in else "random")  # a game in the making cannot wait
    with unchecked():
        setup = set_up(game, table, players, rules, seed, only_describes=True)
    index = read_whole("game_index", game_index, 0, MAX_GAMES)
    seat = None if seat is None else read_whole("seat", seat, 0, len(setup.players) - 1)
    if not setup.game.events:
        raise refusal(
            "game_lacks_part",
            "{name} reports no events, and a replay is made of them: give its Game some",
            name=setup.game.name,
        )
    data = {"kind": "replay", **setup.conditions(), "game_index": index, "seat": seat, "partial": False}
    data["command"] = setup.command("replay", game_index=index, seat=seat)
    try:
        outcome = setup.play(index, 1, setup.game.events)
    except PlayError as error:
        lines = in_english(partial(story, read_trace(setup.game.events, error.trace), seat))
        return data | {"lines": lines, "seats": [], "metrics": {}, "error": str(error).partition("\nTo see")[0]}
    if record is not None:
        from montecard.analyses.play.recording import record_of, save_record

        save_record(record, record_of(setup, index, seat))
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
