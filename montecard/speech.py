"""Gives every public command its `lang=`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from montecard.sim.errors import read_language
from montecard.sim.language import speaking


@functools.cache
def with_lang(command: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(command)

    @functools.wraps(command)
    def spoken(*arguments: Any, lang: str | None = None, **options: Any) -> Any:
        with speaking(read_language(lang)):
            return command(*arguments, **options, **({"lang": lang} if "lang" in signature.parameters else {}))

    parameters = [each for each in signature.parameters.values() if each.name != "lang"]
    parameters.append(inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=str | None))
    vars(spoken)["__signature__"] = signature.replace(parameters=sorted(parameters, key=lambda each: each.kind))
    spoken.__module__ = "montecard"  # where pickle finds it
    return spoken
