"""Reads the command line by each command's declared flags, and writes the help. Values stay as text."""

import inspect
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import click

from montecard.analyses.commands import REQUESTS
from montecard.analyses.request import Flag, flags_of, parameters_of
from montecard.commands import ORDER, declaration
from montecard.sim.errors import InputError, near, quoted, refusal
from montecard.sim.language import LANGUAGES, joined, msg, tr

ABOUT = msg("Answers questions about card games by playing them millions of times. Start with: montecard games")
KINDS_OF_FILE = ("new strategy", "new study", "new game")

JSON = Flag("", "Print the result as JSON.")
VERSION = Flag("", "Print the version.")
COMMON = {
    "lang": Flag("|".join(LANGUAGES), "The language to write in. By default, the locale's."),
    "help": Flag("", "Show this message and exit."),
}


def flags_for(name: str) -> dict[str, Flag]:
    """A command's flags, by option name. The empty `name` means the program as a whole."""
    own = flags_of(declaration(name)) if name else {"version": VERSION}
    return own | ({"json": JSON} if name in (*REQUESTS, "report") else {}) | COMMON


def _parameter(option: str, flag: Flag) -> click.Parameter:
    if flag.takes in ("argument", "arguments"):
        return click.Argument([option], nargs=-1 if flag.takes == "arguments" else 1, required=False)
    names, repeats = [option, flag.in_full(option), *filter(None, [flag.short])], flag.takes in ("many", "pairs")
    return click.Option(
        names, is_flag=not flag.metavar or None, multiple=repeats, nargs=2 if flag.takes == "two" else 1
    )


def _misused(message: str, nearest: Sequence[str] = ()) -> InputError:
    advice = tr('Did you mean "{choice}"?', choice=nearest[0]) if nearest else tr("--help shows how to use it.")
    return InputError(joined(message, advice), code="bad_usage")


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, sign, value = text.replace("＝", "=").partition("=")
        name = unicodedata.normalize("NFKC", name).strip()
        if not sign or not name:
            message = msg("{flag} takes NAME=VALUE, and {text} is not of that form")
            raise refusal("bad_pair", message, flag=flag, text=quoted(text)).blaming(flag.lstrip("-"), text)
        if found.setdefault(name, value.strip()) != value.strip():
            message = msg("{flag} sets {name} twice, to {found} and to {value}")
            raise refusal("given_twice", message, flag=flag, name=name, found=quoted(found[name]), value=quoted(value))
    return found


def _given(name: str, words: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Returns a command's options and the words left over. A command group's options end at its subcommand."""
    flags, is_group = flags_for(name), name in ("", "new")
    settings = {"allow_extra_args": True, "allow_interspersed_args": not is_group}
    parser = click.Command(name, settings, params=[_parameter(*each) for each in flags.items()], add_help_option=False)
    try:
        context = parser.make_context(name, list(words))
    except click.NoSuchOption as error:
        raise _misused(tr("There is no option {name}.", name=error.option_name), error.possibilities or ()) from None
    except click.BadOptionUsage as error:
        is_switch = error.option_name in [flag.in_full(option) for option, flag in flags.items() if not flag.metavar]
        message = msg("The option {name} takes no value.") if is_switch else msg("The option {name} needs a value.")
        raise _misused(tr(message, name=error.option_name)) from None
    given = {option: value for option, value in context.params.items() if value not in (None, (), False)}
    for option, value in given.items():
        if flags[option].takes == "pairs":
            given[option] = _pairs(flags[option].in_full(option), value)
        elif isinstance(value, tuple):
            given[option] = list(value)
    return given, context.args


def _members(group: str) -> Sequence[str]:
    return {"": ORDER, "new": KINDS_OF_FILE}.get(group, ())


def _defaults(name: str) -> dict[str, Any]:
    return {each.name: each.default for each in parameters_of(declaration(name))} if name else {}


def parse(words: Sequence[str], name: str = "") -> tuple[str, dict[str, Any]]:
    """The command that the words name, and its options. It is a group, such as `new`, if no subcommand follows."""
    given, left = _given(name, words)
    if given.keys() & {"help", "version"} or (_members(name) and not left):
        return name, given
    if members := {each.split()[-1]: each for each in _members(name)}:
        if left[0] not in members:
            raise _misused(tr('There is no command "{name}".', name=left[0]), near(left[0], members))
        return parse(left[1:], members[left[0]])
    if left:
        raise _misused(tr("This command has no use for {name}. Put text with spaces in quotes.", name=" ".join(left)))
    for option, flag in flags_for(name).items():
        if option not in given and _defaults(name).get(option) is inspect.Parameter.empty:
            shown = flag.metavar if flag.takes == "argument" else flag.in_full(option)
            raise _misused(tr("{name} is missing.", name=shown))
    return name, given


def paragraphs(name: str) -> list[str]:
    """A command's help in English, and its examples."""
    text = inspect.getdoc(declaration(name)) or "" if name else ABOUT
    return [" ".join(each.split()) for each in text.split("\n\n") if not each.startswith("In Python")]


def help_text(name: str) -> str:
    """The help of a command or a group, in the present language."""
    flags, defaults, page = flags_for(name), _defaults(name), click.HelpFormatter()
    arguments, options = [], []
    for option, flag in flags.items():
        default = defaults.get(option)
        about = joined(tr(flag.help), tr("By default {value}.", value=default) if type(default) in (int, str) else "")
        if flag.takes in ("argument", "arguments"):
            shown = flag.metavar if default is inspect.Parameter.empty else f"[{flag.metavar}]"
            arguments.append((shown + "..." * (flag.takes == "arguments"), about))
        else:
            names = ", ".join(filter(None, [flag.short, flag.in_full(option)]))
            options.append((f"{names} {flag.metavar}".strip(), about))
    commands = [
        (each.split()[-1], re.split(r"(?<=。)|(?<=\.) ", tr(paragraphs(each)[0]))[0]) for each in _members(name)
    ]
    pieces = ["[OPTIONS]", *(shown for shown, _ in arguments), *["COMMAND ..."] * bool(commands)]
    page.write_usage(f"montecard {name}".strip(), " ".join(pieces), tr("Usage:") + " ")
    for paragraph in paragraphs(name):
        label, colon, example = paragraph.partition(":")
        page.write_paragraph()
        with page.indentation():
            page.write_text(tr("Example") + colon + example if label == "Example" else tr(paragraph))
    for heading, rows in ((tr("Arguments:"), arguments), (tr("Options:"), options), (tr("Commands:"), commands)):
        if rows:
            page.write(f"\n{heading}\n")
            with page.indentation():
                page.write_dl(rows)
    return page.getvalue().rstrip()
