"""`montecard app`."""

import os
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from montecard import flags
from montecard.flags import text_option

USUAL_FOLDER, USUAL_PORT = "~/montecard-workspace", 8642


def app(
    games: Sequence[Any] | None = None,
    *,
    port: int | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    no_browser: bool = False,
) -> None:
    """Serves the workbench until Ctrl-C. `games` are your own, to offer beside the built-in ones."""
    from montecard.app.server import serve

    serve(games, USUAL_PORT if port is None else port, USUAL_FOLDER if folder is None else folder, not no_browser)


def command(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME.py]...", help="Your own games, to offer beside the others.")
    ] = None,
    port: Annotated[str | None, text_option("--port", "N", "By default 8642. With 0, any that is free.")] = None,
    folder: Annotated[
        str | None, text_option("--folder", "DIR", "Where results are kept. By default ~/montecard-workspace.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the workbench in your browser: test advice, tune a rule, ask what to do, and play."""
    try:
        app(games, port=port, folder=folder, no_browser=no_browser)
    except KeyboardInterrupt:
        raise flags.Interrupted from None
