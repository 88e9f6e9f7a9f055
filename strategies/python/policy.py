"""Strategies made of a user's function, from a file or from a notebook."""

import contextlib
import functools
import pickle
import struct
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from montecard.sim.compiler.reach import Reach, place_of, plain_function
from montecard.sim.errors import InputError, PlayError, quoted, unknown
from montecard.sim.kernel.records import WORD, RecordField
from montecard.sim.loading.sources import Sources, load_file, pickled_with
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parsing.values import call_text
from montecard.strategies import failures
from montecard.strategies.contract import InPython, Policy, given_values
from montecard.strategies.python.calling import CallAdapter, Signature, read_signature, wrap
from montecard.strategies.python.random_numbers import refuse_other_luck
from montecard.strategies.python.words import check_words
from montecard.strategies.spec_syntax import file_text

USE_RNG = (
    'Give the strategy an argument "rng", and use below(rng, n), chance(rng, p) or uniform(rng), '
    "from montecard.strategy"
)


@dataclass(frozen=True)
class Uncompiled:
    """A function that is to be run as plain Python."""

    function: Callable[..., Any]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def uncompiled(function: Any) -> Any:
    """Has a strategy, or a Game, run as plain Python: far slower, with the same results, and free to use anything."""
    return replace(function, uncompiled=True) if isinstance(function, Game) else Uncompiled(function)


@dataclass(frozen=True)
class Code:
    """A user's function; if it came from a file, with that file's text and its name there."""

    function: Callable[..., Any]
    sources: Sources | None = None
    name: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        if self.sources:
            return _code_from_text, (self.sources, self.name)
        try:
            return _code_from_pickle, (pickled_with(self.function, self.reach.homes | self._hinted),)
        except Exception as error:
            raise InputError(
                f"{self.function.__name__} uses something that cannot be sent ({error})", code="not_compiled"
            ) from None

    @property
    def _hinted(self) -> set[str]:
        return Reach(self.signature.memory, self.function.__module__).homes

    @functools.cached_property
    def reach(self) -> Reach:
        return Reach(self.function)

    @functools.cached_property
    def signature(self) -> Signature:
        return read_signature(self.function)

    def identity(self, is_compiled: bool) -> dict[str, str]:
        """Digests that tell this code from any other.

        They cover what the source text cannot show, such as weights read from a file.
        """
        known = {"function": self.name, "source": self.sources.digest} if self.sources else {}
        known |= {"reaches": self.reach.digest, "memory": Reach(self.signature.memory).digest}
        if self.reach.unknown and is_compiled:  # it can read no file, and the compiler follows it into any package
            from montecard.sim.compiler.graph import fingerprint

            return known | {"compiled": fingerprint(self.function)}
        if self.reach.unknown:
            return known | {f"may vary, as {self.reach.unknown}": uuid.uuid4().hex}
        return known


def _code_from_text(sources: Sources, name: str) -> Code:
    return Code(_unwrapped(getattr(sources.load(), name))[0], sources, name)


def _code_from_pickle(content: bytes) -> Code:
    return Code(pickle.loads(content))


@dataclass(frozen=True)
class PythonPolicy(Policy):
    """A user's function with its parameters settled. `text` names it with those given, and `values` has them all."""

    text: str
    code: Code
    values: Mapping[str, float]
    is_compiled: bool
    _programs: dict[Game, CompiledPolicy] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonPolicy, (self.text, self.code, self.values, self.is_compiled)

    @property
    def spec(self) -> str:
        text = self.text if self.is_compiled else f"uncompiled {self.text}"
        if self.code.sources:
            return text
        name, _, arguments = self.text.partition("(")
        code = f"functools.partial({name}, {arguments}" if arguments else name
        return InPython(text, code if self.is_compiled else f"montecard.strategy.uncompiled({code})")

    @functools.cached_property
    def identity(self) -> Any:
        return {"python": self.code.identity(self.is_compiled), "params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.code.signature.params

    def program(self, game: Game) -> CompiledPolicy:
        if game not in self._programs:
            check_words(game, self.code.reach)
            self._programs[game] = self._compiled(game) if self.is_compiled else self._plain(game)
        return self._programs[game]

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        first = len(self.program(game).params) - WORD * len(self.values)
        return {name: [first + WORD * place] for place, name in enumerate(self.values)}

    def explain_failure(self, game: Game, replay: Callable[[CompiledPolicy], None]) -> str | None:
        found: list[str] = []
        with contextlib.suppress(PlayError):
            replay(self._plain(game, found))
        if found:
            return found[0]
        why = (
            "it fails only when compiled, where whole numbers wrap round at 64 bits"
            if self.is_compiled
            else "it did not fail again in the same game, so it depends on something outside that game"
        )
        return f"{place_of(self.code.function)}: {why}"

    def _seated(self, wrapper: CallAdapter, address: int, owner: Any = None) -> CompiledPolicy:
        signature = self.code.signature
        kinds = "".join("q" if field.item is np.int64 else "d" for field in signature.params.values())
        params = bytes(wrapper.layouts[1].layout["room"].nbytes) + struct.pack(kinds, *self.values.values())
        memory_size, named = (
            signature.memory.nbytes if signature.memory else 0,
            f"{self.text} ({place_of(self.code.function)})",
        )
        return CompiledPolicy(address, params, memory_size, owners=(owner,), written_by_user=named, fusible=True)

    def _compiled(self, game: Game) -> CompiledPolicy:
        from montecard.sim.compiler.graph import compiled_address

        function, signature, reach = self.code.function, self.code.signature, self.code.reach
        wrapper = wrap(game, _for_compiler(function), signature, is_compiled=True)
        try:
            return self._seated(wrapper, compiled_address(wrapper.choose, wrapper.layouts, checked=True))
        except Exception as error:
            if "function as_move" in str(error):
                # It never returns a number. Its first decision will show what it does return, and where.
                return self._plain(game)
            if mistake := failures.misspelt(reach, (game.view, signature.memory), error) or failures.shared_state(
                reach, error
            ):
                raise InputError(mistake, code="bad_strategy") from None
            how = f'"uncompiled {self.text}"' if self.code.sources else "montecard.strategy.uncompiled(the function)"
            raise InputError(
                f"{self.text} cannot be compiled: {failures.not_compiled(reach, error, place_of(function))}\n"
                f"To run it as plain Python, far more slowly but with the same results, name it as {how}",
                code="not_compiled",
            ) from None

    def _plain(self, game: Game, found: list[str] | None = None) -> CompiledPolicy:
        """Runs the function uncompiled. Why it failed is added to `found`, if that is given."""
        function = self.code.function
        wrapper = wrap(game, function, self.code.signature, is_compiled=False)
        return self._seated(wrapper, *failures.plain_program(game, function, wrapper.layouts, wrapper.call, found))


def _for_compiler(function: Any) -> Callable[..., Any]:
    """The same function, marked as a strategy, and with no `*` among its arguments, which Numba cannot call."""
    code = function.__code__
    plain = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    copy = FunctionType(plain, function.__globals__, function.__name__, None, function.__closure__)
    vars(copy)["compiled_as"] = "strategy"
    return copy


def _unwrapped(value: Any) -> tuple[Any, dict[str, Any], bool]:
    """The function within, the parameters that `functools.partial` set, and whether it is marked `uncompiled`."""
    if isinstance(value, Uncompiled):
        return *_unwrapped(value.function)[:2], True
    if isinstance(value, functools.partial) and not value.args:
        function, given, is_plain = _unwrapped(value.func)
        return function, given | value.keywords, is_plain
    return plain_function(value), {}, False


def _policy(name: str, code: Code, given: Mapping[str, Any], preset: Mapping[str, Any], is_plain: bool) -> PythonPolicy:
    values = code.signature.settle(name, {**preset, **given})
    refuse_other_luck(code.reach, USE_RNG)
    return PythonPolicy(call_text(name, given_values(values, given)), code, values, not is_plain)


def function_policy(value: Callable[..., Any]) -> PythonPolicy:
    """The strategy of a function that was handed over in Python."""
    function, given, is_plain = _unwrapped(value)
    if not isinstance(function, FunctionType):
        raise InputError(
            f"a Python strategy is a plain function, or a functools.partial of one with keywords, not {quoted(value)}",
            code="bad_strategy",
        )
    return _policy(function.__name__, Code(function), given, {}, is_plain)


def file_policy(path: Path, name: str | None, given: Mapping[str, Any], is_plain: bool) -> PythonPolicy:
    """The strategy of a function in a file. With no `name`, the file must have just one that could be a strategy."""
    module, sources = load_file(path)
    if not name:
        name = _only_strategy(module, path)
    function, preset, is_marked = _unwrapped(vars(module).get(name))
    if not isinstance(function, FunctionType):
        raise unknown("function", name, _functions(module), f"in {path}")
    return _policy(
        f"{file_text(str(path))}:{name}", Code(function, sources, name), given, preset, is_plain or is_marked
    )


def _functions(module: ModuleType) -> dict[str, FunctionType]:
    """The functions that a file itself defines."""
    values = {name: _unwrapped(value)[0] for name, value in vars(module).items()}
    functions = {name: value for name, value in values.items() if isinstance(value, FunctionType)}
    return {name: function for name, function in functions.items() if function.__globals__ is vars(module)}


def _only_strategy(module: ModuleType, path: Path) -> str:
    functions = _functions(module)
    called = {name for function in functions.values() for name in function.__code__.co_names}
    names = [name for name in functions if name not in called and not name.startswith("_")]
    if len(names) != 1:
        choices = f"Choose from: {', '.join(names or functions)}." if functions else "It defines none."
        raise InputError(
            f"name a function of {path} after a colon, as in {path}:careful. {choices}", code="bad_strategy"
        )
    return names[0]
