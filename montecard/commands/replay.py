"""`montecard replay`."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

from montecard import flags
from montecard.result import Result
from montecard.sim.errors import PlayError


def replay(
    game: Any,
    strategies: Any = None,
    *,
    game_index: int | str = 0,
    seat: int | str | None = None,
    record: str | os.PathLike[str] | None = None,
    players: int | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Result:
    """One game of the run that has the same table and seed. `lines` tells it; `error` says why it failed, if it did."""
    from montecard.analyses.experiment.question import drawn_seed
    from montecard.analyses.play.replay import replay as play_again
    from montecard.reports.forms.progress import progress_shown

    seed = drawn_seed() if seed is None else seed
    with progress_shown():
        return Result(
            play_again(
                game,
                strategies,
                game_index=game_index,
                seat=seat,
                record=record,
                players=players,
                rules=rules,
                seed=seed,
            )
        )


def command(
    game: flags.GameName,
    strategies: flags.Strategies = None,
    game_index: Annotated[str, flags.text_option("--game-index", "I", "Which game of the run, counted from 0.")] = "0",
    seat: Annotated[str | None, flags.text_option("--seat", "S", "Show only what this seat knew.")] = None,
    record: Annotated[str | None, flags.text_option("--record", "FILE", "Also write its record, for advise.")] = None,
    players: flags.Players = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Print one game of a run, move by move. Give the run's players, rules and seed.

    Example: montecard replay spicy -p threshold --seed 1 --game-index 7 --seat 0
    """
    given = flags.pairs("--rule", rules)
    with flags.prints_aside(as_json):
        result = replay(
            game, strategies, game_index=game_index, seat=seat, record=record, players=players, seed=seed, rules=given
        )
    flags.show(result, as_json)
    if result.error:
        raise PlayError(result.error, result.game_index)
