"""Finds the user's own code that a function reaches."""

import dis
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from montecard.sim.errors import InputError
from montecard.sim.loading.sources import pickled_with, place_in

_UNSEEDED = ("random", "secrets", "numpy.random")
_OPERATION = re.compile(r"(LOAD_(CONST|SMALL_INT|FAST\w*) )?(COMPARE|BINARY)_OP|POP_JUMP\w*_(TRUE|FALSE)|TO_BOOL|UNARY")


class Use(NamedTuple):
    """A place where code reads a global name or an attribute. `owner` and `value` are None where they are not known."""

    name: str
    place: str
    owner: Any
    value: Any
    is_operand: bool = False  # of a comparison, a sum or an `if`, as far as the next steps show


def is_users(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a notebook, a script or a module that is no part of a library."""
    name, file = scope.get("__name__") or "montecard", str(scope.get("__file__"))
    if name.partition(".")[0] in ("montecard", *sys.stdlib_module_names) and name != "__main__":
        return False
    return "-packages" not in file and not file.startswith(sysconfig.get_path("stdlib"))


def plain_function(value: Any) -> Any:
    """The function behind one that the user has given to Numba."""
    return value.py_func if type(value).__module__.startswith("numba.") and hasattr(value, "py_func") else value


def _is_users_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and is_users(value.__globals__)


def uses(function: Callable[..., Any]) -> Iterator[Use]:
    """All uses in the function, and in the user's functions that it names."""
    waiting, seen = [function], {function}
    while waiting:
        current = waiting.pop()
        for use in _uses_in(current.__code__, {**current.__globals__, **_cells(current)}):
            yield use
            value = plain_function(use.value)
            if _is_users_function(value) and value not in seen:
                seen.add(value)
                waiting.append(value)


def functions_reached(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The function, and the user's functions that it names."""
    named = [plain_function(use.value) for use in uses(function)]
    return [function, *filter(_is_users_function, named)]


def _cells(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}


def _uses_in(code: CodeType, scope: Mapping[str, Any]) -> Iterator[Use]:
    value, steps = None, list(dis.get_instructions(code))
    for number, step in enumerate(steps):
        place = place_in(code.co_filename, step.positions.lineno if step.positions else None)
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = scope.get(step.argval)
            yield Use(step.argval, place, None, value)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            owner, value = value, getattr(value, step.argval, None) if isinstance(value, ModuleType) else None
            following = " ".join(later.opname for later in steps[number + 1 : number + 3])
            yield Use(step.argval, place, owner, value, bool(_OPERATION.match(following)))
        elif step.opname == "IMPORT_NAME":
            value = None
            yield Use(step.argval, place, None, ModuleType(step.argval))
        elif step.opname != "EXTENDED_ARG":
            value = None
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _uses_in(constant, scope)


def _home(value: Any) -> str:
    """The name of the module that a value is, or comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", value)
    return str(getattr(owner, "__module__", type(owner).__module__))


def refuse_other_luck(function: Callable[..., Any]) -> None:
    for use in uses(function):
        if any(f"{_home(use.value)}.".startswith(f"{module}.") for module in _UNSEEDED):
            raise InputError(
                f"{use.place}: the seed does not fix these random numbers, so no game could be replayed. Give the "
                'strategy an argument "rng", and use below(rng, n), chance(rng, p) or uniform(rng), '
                "from montecard.strategy"
            )


def pickled(function: Callable[..., Any]) -> bytes:
    """The function with all of the user's code that it needs, which a worker may lack."""
    values = [function, *function.__annotations__.values(), *(plain_function(use.value) for use in uses(function))]
    homes = [home for home in map(_home, values) if home in sys.modules and is_users(vars(sys.modules[home]))]
    try:
        return pickled_with(function, homes)
    except Exception as error:
        raise InputError(f"{function.__name__} uses something that cannot be stored or sent ({error})") from None
