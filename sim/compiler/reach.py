"""Reads bytecode, without Numba, to find and hash a function's *reach*: all the code and data it can access."""

import builtins
import contextlib
import dataclasses
import dis
import functools
import hashlib
import inspect
import re
import sys
import sysconfig
import traceback
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.kernel.records import Record, RecordField

# What these give follows from their arguments, but for the names that read files, or other code, as the game goes.
_SELF_CONTAINED = (
    "abc array bisect builtins cmath collections contextlib copy dataclasses decimal enum fractions functools heapq "
    "itertools json logging math montecard numba numpy operator random re scipy statistics string struct typing"
)
_READERS = (
    "__file__ __import__ eval exec fromfile fromregex genfromtxt globals input load load_npz loadmat loadtxt memmap "
    "open read_bytes read_text"
)
SELF_CONTAINED, READERS = frozenset(_SELF_CONTAINED.split()), frozenset(_READERS.split())
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
LOOP, DEEPEST = 5, 12  # for `rough_cost`: the turns of a usual loop, and the calls within calls that are followed


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """A code object, and all that are nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@functools.lru_cache(maxsize=4096)
def _steps(code: CodeType) -> list[dis.Instruction]:
    """A code object's instructions, with Python 3.13's combined ones, such as STORE_FAST_LOAD_FAST, split in two."""
    steps = []
    for step in dis.get_instructions(code):
        if len(fused := re.findall(r"(?:LOAD|STORE)_FAST", step.opname)) == 2:
            steps += [step._replace(opname=kind, argval=name) for kind, name in zip(fused, step.argval, strict=True)]
        elif step.opname != "EXTENDED_ARG":
            steps.append(step)
    return steps


@functools.lru_cache(maxsize=4096)
def read_code(code: CodeType) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """Returns a hash of the code that ignores paths and lines, the globals that it reads, and all its names."""
    read = {step.argval for inner in codes_in(code) for step in _steps(inner) if step.opname == "LOAD_GLOBAL"}
    names = {name for inner in codes_in(code) for name in inner.co_names}
    constants = [
        read_code(each)[0]
        if isinstance(each, CodeType)
        else repr(sorted(map(repr, each)) if type(each) is frozenset else each)
        for each in code.co_consts
    ]
    shape = (code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars, code.co_argcount)
    return hashlib.sha256(repr((shape, constants)).encode()).hexdigest(), tuple(sorted(read)), tuple(sorted(names))


def place_in(path: str, line: int | None) -> str:
    """A file and a line, as messages write them."""
    return f"{path}, line {line}" if line else path


def place_of(function: Any) -> str:
    """The file and line at which a user's function is defined."""
    code = as_written(function).__code__
    return place_in(code.co_filename, code.co_firstlineno)


def as_written(function: Any) -> Any:
    """The user's original function behind a montecard or Numba wrapper."""
    return as_written(function.stands_for) if hasattr(function, "stands_for") else plain_function(function)


def plain_function(value: Any) -> Any:
    """The function behind one that a user has given to Numba; any other value as it is."""
    return value.py_func if type(value).__module__.startswith("numba.") and hasattr(value, "py_func") else value


def home_of(value: Any) -> str:
    """The name of the module that a value is or comes from. For a bound method, that of its object's class."""
    if inspect.isroutine(value) and (owner := getattr(value, "__self__", None)) is not None:
        value = owner
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value if inspect.isclass(value) or inspect.isroutine(value) else type(value), "__module__", ""))


def is_installed(file: str) -> bool:
    """Whether a file lies where Python keeps its libraries."""
    shelves = [entry for entry in sys.path if PurePath(entry).name in ("site-packages", "dist-packages")]
    return any(PurePath(file).is_relative_to(shelf) for shelf in [*shelves, sysconfig.get_path("stdlib")])


class Use(NamedTuple):
    """A place where code reads a global name, an attribute or an import. What is not known is None."""

    name: str
    place: str
    owner: Any
    value: Any
    then: str  # the next two steps, such as "LOAD_CONST 3 COMPARE_OP 2"
    is_undefined: bool = False
    is_attribute: bool = False
    next_name: str = ""  # of the attribute that is read from it, if one is


def _uses_in(code: CodeType, scope: Mapping[str, Any], imported: dict[str, Any]) -> Iterator[Use]:
    """The names that some code reads. `imported` gathers the local variables that hold what an import gave."""
    steps, value, module = _steps(code), None, None
    for number, step in enumerate(steps):
        kind, name, owner = step.opname, step.argval, None
        if kind in ("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_DEREF") and name in imported:
            value = imported[name]
        elif kind in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = scope.get(name)
        elif kind in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "IMPORT_FROM"):
            owner = module if kind == "IMPORT_FROM" else value
            value = getattr(owner, name, None) if isinstance(owner, ModuleType) else None
        elif kind == "IMPORT_NAME":
            given = name if steps[number - 1].argval else name.partition(".")[0]
            value = module = sys.modules.get(given) or ModuleType(given)
        else:
            if kind in ("STORE_FAST", "STORE_DEREF") and steps[number - 1].opname in ("IMPORT_NAME", "IMPORT_FROM"):
                imported[name] = value
            value = None
            continue
        then = " ".join(f"{later.opname} {later.arg}" for later in steps[number + 1 : number + 3])
        undefined = kind == "LOAD_GLOBAL" and name not in scope and not hasattr(builtins, name)
        place = place_in(code.co_filename, step.positions and step.positions.lineno)
        next_name = "".join(later.argval for later in steps[number + 1 : number + 2] if later.opname in _ATTRIBUTES)
        yield Use(name, place, owner, value, then, undefined, kind in _ATTRIBUTES, next_name)


@functools.lru_cache(maxsize=4096)
def rough_cost(function: Any, depth: int = 0) -> int:
    """A guess at the work in one call: the steps of a function and all that it calls, times LOOP if it loops."""
    function = plain_function(function)
    if not isinstance(function, FunctionType) or vars(function).get("compiled_as") == "primitive" or depth > DEEPEST:
        return 0
    code, cells = function.__code__, [cell.cell_contents for cell in function.__closure__ or ()]
    uses = _uses_in(code, function.__globals__ | dict(zip(code.co_freevars, cells, strict=True)), {})
    called = sum(rough_cost(use.value, depth + 1) for use in uses if callable(use.value))
    has_loop = any("JUMP_BACKWARD" in step.opname for step in _steps(code))
    return (len(_steps(code)) + called) * (LOOP if has_loop else 1)


class Reach:
    """All the code and data that some functions, or an object that holds them, can access.

    `functions`, their `uses` and `homes` (module names) list only the user's own code, which includes `package` even if
    it is installed. `digest` hashes all the code and data, even what was read from a file. `unknown` names the first
    thing that the digest cannot cover, if there is one.
    """

    def __init__(self, start: Any, package: str = "") -> None:
        self.functions: list[FunctionType] = []
        self.uses: list[Use] = []
        self.homes: set[str] = set()
        self.unknown = ""
        self._package = (package or home_of(start)).partition(".")[0]
        self._seen: dict[int, tuple[int, Any]] = {}
        self._named: set[str | int] = set()  # the names in the code so far, and the ids of the classes that it names
        self._members: list[tuple[str, Any, Any]] = []  # of modules and classes: they count once they are named
        digest, waiting = hashlib.sha256(), deque([start])
        while waiting:
            label, parts = self._visit(waiting.popleft())
            digest.update(f"{label} {len(parts)} ".encode(errors="backslashreplace"))
            waiting.extend(parts)
            if not waiting:
                members, self._members = self._members, []
                for name, item, owner in members:
                    if self._is_named(name, item, owner):
                        waiting.append((name, item))
                    else:
                        self._members.append((name, item, owner))
        self.digest = digest.hexdigest()

    def last_line(self, error: BaseException) -> tuple[str, int] | None:
        """The file and line at which the user's own code was last running."""
        files = {function.__code__.co_filename for function in self.functions}
        steps = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        return next((step for step in reversed(steps) if step[0] in files), None)

    def _is_named(self, name: str, item: Any, owner: Any) -> bool:
        if name in CONSTRUCTORS:
            return name in self._named or id(owner) in self._named
        if name.startswith("__") and name.endswith("__"):  # Python calls these itself
            return isinstance(item, FunctionType)
        return name in self._named or ("getattr" in self._named and name != "_abc_impl")

    def _is_own(self, name: str, scope: Mapping[str, Any] | None = None) -> bool:
        package, scope = name.partition(".")[0], scope or getattr(sys.modules.get(name), "__dict__", {})
        file = scope.get("__file__")
        foreign = is_installed(file) if file else package in sys.stdlib_module_names and package != "__main__"
        if package == "montecard" or (foreign and package != self._package and "__home__" not in scope):
            return False
        self.homes.add(name)
        return True

    def _doubt(self, what: str) -> None:
        self.unknown = self.unknown or what

    def _visit(self, value: Any) -> tuple[str, list[Any]]:
        is_plain = value is None or type(value) in (bool, int, float, complex, str, bytes, range)
        if is_plain or isinstance(value, PurePath):
            return repr(value), []
        if isinstance(value, np.ndarray | np.generic):
            content = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
            return f"{value.dtype} {value.shape}", [content]
        if type(value) is tuple:
            return "tuple", list(value)
        if isinstance(value, RecordField):  # pickling parts those that two layouts share
            return "field", list(vars(value).values())
        if type(value) in (set, frozenset):
            return "set", sorted(value, key=repr)
        if id(value) in self._seen:
            return f"#{self._seen[id(value)][0]}", []
        self._seen[id(value)] = (len(self._seen), value)
        return type(value).__name__, list(self._parts(plain_function(value)))

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType | type):
            if self._is_own(home_of(value), None if isinstance(value, type) else vars(value)):
                self._members += [(name, vars(value)[name], value) for name in sorted(vars(value))]
                return [value.__name__, value.__bases__, vars(value).get("layout")] if isinstance(value, type) else []
            is_record = isinstance(value, type) and issubclass(value, Record)
            return [home_of(value), value.__name__, vars(value).get("layout") if is_record else None]
        if type(value) in (list, dict, MappingProxyType):
            return value if type(value) is list else value.items()
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property | functools.cached_property):
            return (value.fget, value.fset) if isinstance(value, property) else [value.func]
        if isinstance(value, Record):
            return type(value), bytes(value)
        is_own = self._is_own(type(value).__module__)
        if not is_own and dataclasses.is_dataclass(value):  # ours, less what they have worked out since
            return [getattr(value, field.name) for field in dataclasses.fields(value) if field.init]
        if not is_own and (callable(value) or isinstance(value, classmethod)) and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        if inspect.ismemberdescriptor(value):
            return []
        try:  # what pickling would store
            parts = value.__reduce_ex__(4)
        except Exception:
            self._doubt(f"it holds a {type(value).__name__}")
            return [type(value)]
        parts = [home_of(value), parts] if isinstance(parts, str) else parts
        lists = [list(part) if isinstance(part, Iterator) else part for part in parts]
        return [*lists, getattr(value, "__dict__", None) if is_own else None]

    def _function(self, function: FunctionType) -> list[Any]:
        code, cells = function.__code__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not filled yet
                cells[name] = cell.cell_contents
        if not self._is_own(str(function.__globals__.get("__name__")), function.__globals__):
            return [function.__module__, function.__qualname__, *cells.values(), vars(function).get("stands_for")]
        self.functions.append(function)
        digest, read, names = read_code(code)
        scope, imported = function.__globals__ | cells, dict[str, Any]()
        uses = [use for inner in codes_in(code) for use in _uses_in(inner, scope, imported)]
        self.uses += uses
        self._named.update(names, (id(use.value) for use in uses if isinstance(use.value, type)))
        for use in uses:
            is_code = isinstance(use.value, ModuleType | type) or inspect.isroutine(use.value)
            home = home_of(use.value) if is_code else ""
            is_foreign = home and home.partition(".")[0].lstrip("_") not in SELF_CONTAINED
            is_late = any(use.value is each for each in imported.values())  # and so it may not have been loaded yet
            if use.name in READERS or (is_foreign and (is_late or not self._is_own(home))):
                self._doubt(f"{use.place} uses {use.name}")
        values = [(name, scope[name]) for name in read if name in scope and not name.startswith("__")]
        return [digest, *values, *cells.values(), function.__defaults__, function.__kwdefaults__, vars(function)]
