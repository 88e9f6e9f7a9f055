"""The command line."""

import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from montecard import __version__
from montecard.answering import PartialResultWarning
from montecard.commands import ORDER
from montecard.flags import Interrupted
from montecard.sim.errors import MontecardError

BAD_INPUT, INTERRUPTED = 2, 130


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"montecard {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Answers questions about card games by playing them millions of times. Start with: montecard games"""


def _app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in arguments[:1] if arguments and arguments[0] in ORDER else ORDER:
        module = importlib.import_module(f"montecard.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def invoke(arguments: Sequence[str]) -> int:
    """Runs a command and returns its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PartialResultWarning)
            _app(arguments)(list(arguments), prog_name="montecard")
    except SystemExit as end:
        if end.code == INTERRUPTED:  # typer's answer to a KeyboardInterrupt
            print("Interrupted, with no result to show.", file=sys.stderr)
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except MontecardError as error:
        from montecard.reports.forms.terminal import printable

        print("error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return BAD_INPUT
    except (Interrupted, KeyboardInterrupt):
        return INTERRUPTED
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    status = invoke(sys.argv[1:])
    if status == INTERRUPTED:
        # A worker may still be in compiled code, which an orderly exit would wait for, or unload beneath it.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
