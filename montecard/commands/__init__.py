"""Builds each command's public function: most from a request class, and the rest from a module here."""

import functools
import inspect
import pkgutil
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from montecard.analyses.commands import REQUESTS
from montecard.analyses.request import Request, parameters_of
from montecard.sim.errors import read_language, unknown, within
from montecard.sim.language import speaking

ORDER = (
    "app", "games", "run", "replay", "events", "claim", "tournament", "balance", "sweep", "tune", "exploit", "guide",
    "learn", "advise", "fit", "study", "report", "plot", "new", "check",
)  # fmt: skip


def declaration(name: str) -> Callable[..., Any]:
    """The request or the function that declares a command's options and its help."""
    module = "report" if name in ("load", "plot") else name.split()[0]
    return REQUESTS.get(name) or pkgutil.resolve_name(f"montecard.commands.{module}:{name.replace(' ', '_')}")


@functools.cache
def public_function(name: str) -> Callable[..., Any]:
    """The function `montecard.NAME`. It also takes `lang`, and an option that is None has its default."""
    declared = declaration(name)
    own = {each.name: each for each in parameters_of(declared)}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in own.values())

    def function(*arguments: Any, lang: str | None = None, **options: Any) -> Any:
        with speaking(read_language(lang)):
            for option in () if takes_any else options.keys() - own.keys():
                raise unknown("argument", option, [*own, "lang"], within(f"montecard.{name}"))
            options = {option: value for option, value in options.items() if value is not None}
            found = declared(*arguments, **options, **({"lang": lang} if "lang" in own else {}))
            if not isinstance(found, Request):
                return found
            from montecard.pipeline import answer

            return answer(found)

    language = inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=str | None)
    shown = [each.replace(annotation=_bare(each.annotation)) for each in (own | {"lang": language}).values()]
    vars(function)["__signature__"] = inspect.Signature(sorted(shown, key=lambda each: each.kind))
    function.__doc__, function.__module__ = declared.__doc__, "montecard"  # where pickle finds it
    function.__name__ = function.__qualname__ = name
    return function


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
