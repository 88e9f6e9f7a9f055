"""Puts the commands together as one program."""

import importlib
from collections.abc import Sequence
from typing import Annotated

import typer

from montecard import __version__
from montecard.commands import ORDER


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"montecard {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Answers questions about card games by playing them millions of times. Start with: montecard games"""


def parser(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that is named is imported."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in arguments[:1] if arguments and arguments[0] in ORDER else ORDER:
        module = importlib.import_module(f"montecard.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app
