"""The command `app`, which serves the local web app."""

from collections.abc import Sequence
from typing import Annotated, Any

from montecard.analyses.request import File, Flag, Number


def app(
    games: Annotated[
        Sequence[Any] | None, Flag("GAME.py", "Your own games, to offer beside the others.", "arguments")
    ] = None,
    *,
    port: Annotated[Number, Flag("N", "With 0, any that is free.")] = 8642,
    folder: Annotated[File, Flag("DIR", "Where results are kept.")] = "~/montecard-workspace",
    no_browser: Annotated[bool, Flag("", "Only print the address.")] = False,
) -> None:
    """Open the workbench in your browser: test advice, tune a rule, ask what to do, and play."""
    from montecard.app.server import serve

    serve(games, port, folder, not no_browser)
