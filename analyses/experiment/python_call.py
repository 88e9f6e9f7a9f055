"""The Python call that repeats an analysis, for when no command can: a strategy was handed over as a function."""

from collections.abc import Mapping
from typing import Any

from montecard.sim.parsing.values import written
from montecard.strategies.contract import InPython

ARGUMENTS = {"p": "strategies", "rule": "rules", "versus_rule": "versus_rules", "measure": "measures"}


def needs_python(options: Mapping[str, Any]) -> bool:
    values = (item for value in options.values() for item in (value if isinstance(value, list) else [value]))
    return any(isinstance(value, InPython) for value in values)


def python_call(command: str, game: str, options: Mapping[str, Any]) -> str:
    """`options` go by flag name, as for `command_line`."""
    given = {name: value for name, value in options.items() if value not in (None, [], {}) and value is not False}
    arguments = [repr(game), *(f"{ARGUMENTS.get(name, name)}={_code(value)}" for name, value in given.items())]
    return f"montecard.{command}({', '.join(arguments)})"


def _code(value: Any) -> str:
    if isinstance(value, InPython):
        return value.code
    if isinstance(value, Mapping):
        return repr({name: written(item) for name, item in value.items() if item is not None})
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_code, value))}]"
    return repr(value) if type(value) in (bool, int, float) else repr(written(value))
