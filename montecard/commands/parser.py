"""Puts the commands together as one program."""

import copy
import importlib
import inspect
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from montecard import __version__
from montecard.commands import ORDER
from montecard.commands.usage import translate_frame
from montecard.sim.language import LANGUAGES, language, tr


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"montecard {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    lang: Annotated[
        str | None,
        typer.Option("--lang", metavar="|".join(LANGUAGES), help="The language to write in. By default, the locale's."),
    ] = None,
) -> None:
    """Answers questions about card games by playing them millions of times. Start with: montecard games"""


def program(arguments: Sequence[str]) -> Any:
    """With its help in the present language. Only the command that is named is imported."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in arguments[:1] if arguments and arguments[0] in ORDER else ORDER:
        module = importlib.import_module(f"montecard.commands.{name}")
        if not hasattr(module, "command"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    whole = typer.main.get_command(app)
    lang = copy.copy(next(each for each in whole.params if each.name == "lang"))
    lang.expose_value = False  # `cli.invoke` has read it, since help and errors need it before any parsing
    for command in commands_in(whole):
        command.params = [*(each for each in command.params if each.name != "lang"), copy.copy(lang)]
        if language() != "en":
            command.help = "\n\n".join(map(_translated, inspect.cleandoc(command.help or "").split("\n\n")))
            for each in command.params:
                each.help = each.help and _translated(each.help)
            translate_frame(command)
    return whole


def commands_in(command: Any) -> Iterator[Any]:
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from commands_in(each)


def _translated(paragraph: str) -> str:
    label, colon, examples = paragraph.partition(":")
    return tr("Example") + colon + examples if label.startswith("Example") else tr(" ".join(paragraph.split()))
