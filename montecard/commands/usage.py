"""Typer's own words, around the help and in its errors. It writes them in English alone."""

import re
from collections.abc import Callable
from typing import Any

from montecard.sim.errors import InputError
from montecard.sim.language import joined, msg, tr

_HEADINGS = (
    msg("Usage:"), msg("Arguments:"), msg("Options:"), msg("Commands:"), msg("[required]"),
    msg("Show this message and exit."),
)  # fmt: skip
_FAULTS = {
    r"No such command '(?P<name>.*?)'\.": msg('There is no command "{name}".'),
    r"No such option:? '?(?P<name>[^\s']+)": msg("There is no option {name}."),
    r"Missing command": msg("A command is missing."),
    r"Missing \w+ '(?P<name>.*?)'": msg("{name} is missing."),
    r"Option '(?P<name>.*?)' requires": msg("The option {name} needs a value."),
    r"Option '(?P<name>.*?)' does not take": msg("The option {name} takes no value."),
    r"Got unexpected extra argument\S* \((?P<name>.*)\)": msg(
        "This command has no use for {name}. Put text with spaces in quotes."
    ),
}


def _help(english: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda context: re.sub("|".join(map(re.escape, _HEADINGS)), lambda found: tr(found[0]), english(context))


def _explained(step: Callable[..., Any]) -> Callable[..., Any]:
    def attempt(*arguments: Any, **options: Any) -> Any:
        try:
            return step(*arguments, **options)
        except Exception as error:
            english = getattr(error, "format_message", str)()
            for pattern, message in _FAULTS.items():
                if found := re.match(pattern, english):
                    near = re.search(r"(?:Did you mean|Possible options?:) '?([\w-]+)", english)
                    advice = (
                        tr('Did you mean "{choice}"?', choice=near[1]) if near else tr("--help shows how to use it.")
                    )
                    raise InputError(joined(tr(message, **found.groupdict()), advice), code="bad_usage") from None
            raise

    return attempt


def translate_frame(command: Any) -> None:
    command.get_help = _help(command.get_help)
    command.short_help = re.split(r"(?<=。)|(?<=\.) |\n", command.help)[0]  # Typer would cut it at a space
    command.make_context, command.invoke = _explained(command.make_context), _explained(command.invoke)
