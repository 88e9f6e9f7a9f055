"""`montecard games`."""

from typing import Annotated, Any

import typer

from montecard import flags
from montecard.result import Result


def games(game: Any = None) -> Result:
    """The games there are or, for one, its options, strategies, actions, features, metrics, events and view."""
    from montecard.analyses.inspection.describe import describe

    return Result(describe(game))


def command(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="A game to describe.")] = None,
    as_json: flags.Json = False,
) -> None:
    """List the games, or one game's options, strategies, actions, features, metrics and events."""
    flags.show(games(game), as_json)
