"""What the commands share on the command line. Values stay text here, so that each is checked in one place."""

import functools
import inspect
import json
import sys
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from montecard.answering import kinds_kept, needs_a_folder
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import tr

if TYPE_CHECKING:
    from montecard.result import Result


def text_option(name: str, metavar: str, help: str, *more_names: str) -> Any:
    return typer.Option(name, *more_names, metavar=metavar, help=help, show_default=False)


GameName = Annotated[str, typer.Argument(metavar="GAME", help="A game's name, or a Python file that defines one.")]
Strategies = Annotated[
    list[str] | None,
    text_option("--player", "SPEC", "A player's strategy; by default crowd. The last fills the other seats.", "-p"),
]
Players = Annotated[str | None, text_option("--players", "N", "The number of players.")]
Games = Annotated[str | None, text_option("--games", "N", "How many games to play, such as 1e6.")]
Seed = Annotated[str | None, text_option("--seed", "S", "Fixes the luck. By default one is drawn and printed.")]
Rules = Annotated[list[str] | None, text_option("--rule", "NAME=VALUE", "Changes a rule. May be repeated.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_PAIRED = {"rules": "--rule", "versus_rules": "--versus-rule"}
_HOW: dict[str, tuple[Any, Any]] = {
    "jobs": (Annotated[str | None, text_option("--jobs", "J", "Threads to use. By default, all cores.")], None),
    "out": (Annotated[str | None, text_option("--out", "DIR", "Store the result and its report here.")], None),
    "keep_games": (Annotated[bool, typer.Option("--keep-games", help="With --out, also store a row a game.")], False),
    "keep_events": (
        Annotated[bool, typer.Option("--keep-events", help="With --out, also store a row for each event.")],
        False,
    ),
    "keep_decisions": (
        Annotated[bool, typer.Option("--keep-decisions", help="With --out, also store a row for each decision.")],
        False,
    ),
    "cluster": (Annotated[str | None, text_option("--cluster", "ADDRESS", "Play on this Dask scheduler.")], None),
}


class Interrupted(Exception):
    """A partial result has been shown."""


def pairs(flag: str, texts: Sequence[str] | None) -> dict[str, str]:
    """Reads repeated NAME=VALUE options."""
    found: dict[str, str] = {}
    for text in texts or ():
        name, sign, value = text.replace("＝", "=").partition("=")
        name = unicodedata.normalize("NFKC", name).strip()
        if not sign or not name:
            raise refusal(
                "bad_pair", "{flag} takes NAME=VALUE, and {text} is not of that form", flag=flag, text=quoted(text)
            ).blaming(flag.lstrip("-"), text)
        if found.setdefault(name, value.strip()) != value.strip():
            raise refusal(
                "given_twice",
                "{flag} sets {name} twice, to {found} and to {value}",
                flag=flag,
                name=name,
                found=quoted(found[name]),
                value=quoted(value),
            )
    return found


def prints_aside(as_json: bool) -> AbstractContextManager[Any]:
    """Sends what a user's own code prints to standard error, where it would spoil the JSON."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def show(result: "Result", as_json: bool, out: str | None = None) -> None:
    if as_json:
        print(json.dumps(result._data, indent=2, allow_nan=False))
    else:
        from montecard.reports.forms import terminal

        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors=terminal.PLAINER)
        terminal.show(result._page, sys.stdout)
        if out is not None and not result._data.get("partial"):
            print("\n" + tr("Report: {file}", file=Path(out).expanduser() / "index.html"))
    if result._data.get("partial"):
        raise Interrupted


def analysis(function: "Callable[..., Result]") -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Makes a command of a signature and its help. It hands its options to `function`, and prints the result.

    It also gets the options of `How`, and `--json`.
    """

    def command_of(form: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(form)
        def run_and_show(as_json: bool = False, **options: Any) -> None:
            options |= {name: pairs(flag, options[name]) for name, flag in _PAIRED.items() if name in options}
            if options["out"] is None and (kinds := kinds_kept(options)):
                raise needs_a_folder(kinds[0])
            with prints_aside(as_json):
                result = function(**options)
            show(result, as_json, options["out"])

        parameters = [*inspect.signature(form).parameters.values()] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, (annotation, default) in {**_HOW, "as_json": (Json, False)}.items()
        ]
        vars(run_and_show)["__signature__"] = inspect.Signature(parameters)
        run_and_show.__annotations__ = {each.name: each.annotation for each in parameters}
        return run_and_show

    return command_of
