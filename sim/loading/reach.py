"""All the code and data that a user's game reaches, found without the compiler."""

import dataclasses
import functools
import hashlib
import sys
import traceback
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from montecard.sim.loading.sources import place_in
from montecard.sim.model.game import Game


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


class Reach:
    """`functions` and `homes` (modules, by name) are the author's own.

    `digest` covers all that is reached, even a list of cards that was read from a file, but no path or line number.
    """

    def __init__(self, game: Game, start: Any = None) -> None:
        self.functions: list[FunctionType] = []
        self.homes: set[str] = set()
        self._package = game.state.__module__.partition(".")[0]
        self._seen: dict[int, tuple[int, Any]] = {}
        self.digest = hashlib.sha256(self._text(game if start is None else start, ()).encode()).hexdigest()

    def _is_own(self, home: Any) -> bool:
        package = str(home).partition(".")[0]
        if package == "montecard" or (package in sys.stdlib_module_names and package != "__main__"):
            return False
        if package != self._package and "-packages" in str(getattr(sys.modules.get(package), "__file__", "")):
            return False
        self.homes.add(str(home))
        return True

    def _text(self, value: Any, names: tuple[str, ...]) -> str:
        """`names` are those in the code that led here: of a module, only they count."""
        if value is None or isinstance(value, int | float | complex | str | bytes | range | np.generic):
            return repr(value)
        if isinstance(value, np.ndarray):
            return f"{value.dtype} {value.shape} {self._text(value.tolist(), names)}"
        if isinstance(value, tuple | list):
            return f"[{', '.join(self._text(item, names) for item in value)}]"
        if isinstance(value, set | frozenset):
            return str(sorted(self._text(item, names) for item in value))
        key = hash((id(value), names)) if isinstance(value, ModuleType) else id(value)
        if key in self._seen:
            return f"#{self._seen[key][0]}"
        self._seen[key] = (len(self._seen), value)
        return self._text(self._parts(value, names), names)

    def _parts(self, value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, ModuleType):
            is_own = self._is_own(value.__name__)
            return {name: vars(value)[name] for name in names if name in vars(value)} if is_own else value.__name__
        if isinstance(value, type):
            members = {name: item for name, item in vars(value).items() if name[0] != "_" or name == "__init__"}
            return [value.__name__, *([sorted(members.items()), value.__bases__] * self._is_own(value.__module__))]
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if dataclasses.is_dataclass(value):
            return [type(value), *(getattr(value, field.name) for field in dataclasses.fields(value) if field.init)]
        if isinstance(value, PurePath):
            return value.name
        if (wrapped := getattr(value, "__wrapped__", None)) is not None:
            return wrapped
        return type(value), getattr(value, "__dict__", None) if self._is_own(type(value).__module__) else None

    def _function(self, function: FunctionType) -> Any:
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != type(cell)()]
        if not function.__module__ or not self._is_own(function.__module__):
            return function.__qualname__, cells
        self.functions.append(function)
        codes = list(codes_in(function.__code__))
        names = tuple(sorted({name for code in codes for name in code.co_names}))
        read = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
        steps = [
            (code.co_code, code.co_names, [each for each in code.co_consts if not isinstance(each, CodeType)])
            for code in codes
        ]
        return self._text([steps, cells, function.__defaults__, [each for each in read if each[0][:2] != "__"]], names)


def failed_in(game: Game, error: BaseException) -> tuple[FunctionType, int] | None:
    """The last of the author's functions that was running, and its line."""
    own = {code: function for function in Reach(game).functions for code in codes_in(function.__code__)}
    steps = [(own[frame.f_code], line) for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code in own]
    return steps[-1] if steps else None


def place_of(function: Any, line: int | None = None) -> str:
    code = getattr(function, "py_func", function).__code__
    return place_in(code.co_filename, line or code.co_firstlineno)
