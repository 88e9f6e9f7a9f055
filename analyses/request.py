"""What all requests share. A request is one command's options, as the user gave them and not yet checked.

Its fields are the only list of those options: the command line, the Python function, a study's keys, the app's form and
the command that repeats an answer all come from them. This module loads quickly, since `--help` needs it.
"""

import inspect
import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, dataclass_transform, get_args

if TYPE_CHECKING:
    from montecard.analyses.results import AnyResult
    from montecard.sim.parallel.runner import Runner

Number = float | str | None  # text is read as people type it: "1e6", "1,000" or "1万"
File = str | os.PathLike[str] | None

REQUESTS: "dict[str, type[Request]]" = {}  # by command


@dataclass(frozen=True)
class Flag:
    """How an option is given on the command line. One with no `metavar` is a switch.

    `name` is needed where the flag is not the option's own name. `pairs` are NAME=VALUE, and a mapping in Python.
    """

    metavar: str
    help: str
    takes: Literal["one", "two", "many", "pairs", "argument", "arguments"] = "one"
    name: str = ""
    short: str = ""

    def spelled(self, option: str) -> str:
        """The flag as it is typed, in its short form if it has one."""
        return self.short or self.in_full(option)

    def in_full(self, option: str) -> str:
        """The long form of the flag."""
        return self.name or f"--{option.replace('_', '-')}"


def parameters_of(command: Callable[..., object]) -> list[inspect.Parameter]:
    """The options of a request or a function: its own, and then those that every analysis has."""
    shared = Analysis.__annotations__ if isinstance(command, type) and issubclass(command, Analysis) else {}
    return sorted(inspect.signature(command).parameters.values(), key=lambda each: each.name in shared)


def flags_of(command: Callable[..., object]) -> dict[str, Flag]:
    """The flags of a request or a function, by option. An option with none cannot be given on the command line."""
    marks = {each.name: get_args(each.annotation)[1:] for each in parameters_of(command)}
    return {name: flag for name, found in marks.items() for flag in found if isinstance(flag, Flag)}


@dataclass(frozen=True)
class Question:
    """An analysis whose input has been checked, and which has not yet played a game.

    `answer` gives the result, which is the same for any runner.
    It raises KeyboardInterrupt if the user interrupted before there was anything to report.
    `identity` is all that makes this experiment differ from another, except for how many games it is given.
    """

    kind: str
    identity: dict[str, Any]
    answer: "Callable[[Runner], AnyResult]"

    @property
    def has_one_table(self) -> bool:
        """Whether all its games have the same number of players."""
        return self.kind in ("run", "events") and "player_counts" not in self.identity


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Request:
    """A subclass names its `command`, and as `handler` the function in `analyses` that takes it.

    Its docstring is the command's help, but for a paragraph that begins "In Python".
    """

    name: ClassVar[str]
    handler: ClassVar[str]

    def __init_subclass__(cls, command: str = "", handler: str = "") -> None:
        dataclass(frozen=True)(cls)
        if command:
            cls.name, cls.handler, REQUESTS[command] = command, f"montecard.analyses.{handler}", cls

    @classmethod
    def options(cls) -> list[str]:
        """The names of the options that say what is asked, as against how it is played and stored."""
        return [
            each.name for each in parameters_of(cls) if each.name == "seed" or each.name not in Analysis.__annotations__
        ]

    @property
    def command(self) -> str:
        """The command that asks the same, or the Python call if a strategy was handed over as a function."""
        from montecard.sim.parsing.values import command_text
        from montecard.strategies.contract import InPython

        flags = flags_of(type(self))
        given = {name: getattr(self, name) for name in self.options() if name in flags}
        given = {name: value for name, value in given.items() if value not in (None, [], {}) and value is not False}
        if any(isinstance(each, InPython) for value in given.values() for each in as_list(value)):
            named = [("" if flags[name].takes == "argument" else f"{name}=") + _code(given[name]) for name in given]
            return f"montecard.{self.name}({', '.join(named)})"
        return command_text(
            "montecard", self.name, *(word for each in given for word in _words(each, flags[each], given[each]))
        )


class Analysis(Request):
    """The request of a command that plays many games. Of these options, only the seed changes a figure."""

    seed_finder: ClassVar[str] = ""  # the function, if any, that gives `own_seed`
    why_no_rows: ClassVar[str] = ""  # the message, if it can keep none, about the `{flag}` or its `{kind}` of rows

    _: KW_ONLY
    seed: Annotated[Number, Flag("S", "Fixes the luck. By default one is drawn and printed.")] = None
    jobs: Annotated[Number, Flag("J", "Threads to use. By default, all cores.")] = None
    out: Annotated[File, Flag("DIR", "Store the result and its report here.")] = None
    keep_games: Annotated[bool, Flag("", "With --out, also store a row a game.")] = False
    keep_events: Annotated[bool, Flag("", "With --out, also store a row for each event.")] = False
    keep_decisions: Annotated[bool, Flag("", "With --out, also store a row for each decision.")] = False
    cluster: Annotated[str | None, Flag("ADDRESS", "Play on this Dask scheduler.")] = None

    def ask(self) -> Question:
        """Checks all the input, and plays nothing yet. The seed must be set."""
        question: Question = pkgutil.resolve_name(self.handler)(self)
        return question

    def own_seed(self) -> int | None:
        """The seed that the request's files fix, for when none is given."""
        return pkgutil.resolve_name(f"montecard.analyses.{self.seed_finder}")(self) if self.seed_finder else None

    @property
    def kept_rows(self) -> tuple[str, ...]:
        """Which of "games", "events" and "decisions" are to be kept as rows. It refuses any that cannot be."""
        from montecard.sim.errors import refusal
        from montecard.sim.parsing.values import read_switch

        kinds = ("games", "events", "decisions")
        kept = tuple(kind for kind in kinds if read_switch(f"keep_{kind}", getattr(self, f"keep_{kind}")))
        if kept and self.why_no_rows:
            raise refusal("conflicting_options", self.why_no_rows, kind=kept[0], flag=f"keep-{kept[0]}")
        return kept


def as_list(given: Any) -> list[Any]:
    """One value or several, as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple | range) else [given]


def _words(option: str, flag: Flag, value: Any) -> list[str]:
    from montecard.sim.parsing.values import format_value

    if isinstance(value, Mapping):
        value = [f"{name}={format_value(item)}" for name, item in value.items() if item is not None]
    if flag.takes in ("many", "pairs"):
        return [word for item in as_list(value) for word in (flag.spelled(option), format_value(item))]
    values = [*map(format_value, value)] if flag.takes == "two" else [format_value(value)] if flag.metavar else []
    return values if flag.takes == "argument" else [flag.spelled(option), *values]


def _code(value: Any) -> str:
    from montecard.sim.parsing.values import format_value
    from montecard.strategies.contract import InPython

    if isinstance(value, InPython):
        return value.code
    if isinstance(value, Mapping):
        return repr({name: format_value(item) for name, item in value.items() if item is not None})
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_code, value))}]"
    return repr(value) if type(value) in (bool, int, float) else repr(format_value(value))
