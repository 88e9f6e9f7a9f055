"""`montecard check`."""

from typing import Annotated, Any

import typer

from montecard import flags
from montecard.result import Result

FAULTY = 1


def check(game: Any, *, games: float | str | None = None, seed: int | str | None = None) -> Result:
    """Looks for faults in a game. The result has `passed` and the table `checks`."""
    from montecard.analyses.inspection.check import check
    from montecard.reports.forms.progress import progress_shown

    with progress_shown() as progress:
        progress.describe("Checking")
        return Result(check(game, games=games, seed=seed))


def command(
    game: flags.GameName,
    games: Annotated[str | None, flags.text_option("--games", "N", "Games at each table; by default 1000.")] = None,
    seed: Annotated[str | None, flags.text_option("--seed", "S", "Fixes the luck; by default 0.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Look for faults in a game, such as a view that leaks or a lost card. Exits with 1 if there are any.

    Example: montecard check mygame.py
    """
    result = check(game, games=games, seed=seed)
    flags.show(result, as_json)
    if not result.passed:
        raise typer.Exit(FAULTY)
