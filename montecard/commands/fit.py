"""`montecard fit`."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Unpack

import typer

from montecard import flags
from montecard.answering import How, answer
from montecard.flags import text_option
from montecard.result import Result


def fit(
    game: Any,
    results: str | os.PathLike[str],
    *,
    save: str | os.PathLike[str] | None = None,
    base: Any = None,
    players: int | str | None = None,
    games: float | str | None = None,
    seed: int | str | None = None,
    rules: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> Result:
    """Fits people to a club's notes. The result has `strategy`, a SPEC; `check`, its run; `dials` and `metrics`."""
    from montecard.analyses.fitting.fit import ask_fit

    table = {"save": save, "base": base, "players": players, "rules": rules}
    return answer(lambda seed: ask_fit(game, results, **table, games=games, seed=seed), seed, how)


@flags.analysis(fit)
def command(
    game: flags.GameName,
    results: Annotated[
        str, typer.Argument(metavar="RESULTS", help="A CSV or .xlsx file: a row a game, a column a metric.")
    ],
    save: Annotated[str | None, text_option("--save", "FILE.crowd", "By default beside the notes.")] = None,
    base: Annotated[str | None, text_option("--base", "SPEC", "The strong player that skill draws on.")] = None,
    players: Annotated[str | None, text_option("--players", "N", "Where the notes have no players column.")] = None,
    games: Annotated[str | None, text_option("--games", "N", "How many games to simulate.")] = None,
    seed: flags.Seed = None,
    rules: flags.Rules = None,
) -> None:
    """Find the people who could have produced your club's results, as a strategy that --against takes.

    Example: montecard fit spicy club.csv --players 4
    """
