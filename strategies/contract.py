"""The interface that every strategy implements.

A `Strategy` is a kernel (a compiled function) that a game ships. A `Policy` is any strategy with values for all its
parameters, ready to play. A policy may be a layer, which leaves some decisions to another policy, its base.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from montecard.sim.errors import unknown, within
from montecard.sim.kernel.records import Record, RecordField
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy, Nothing
from montecard.sim.parsing.values import normalize, read_real, read_whole


def param(default: float, low: float, high: float, doc: str) -> Any:
    """A field of a strategy's parameters. It takes whole numbers only if `default` is an int."""
    return RecordField(np.int64 if isinstance(default, int) else np.float64, None, doc, default, low, high)


@dataclass(frozen=True, eq=False)
class Strategy:
    """A scripted strategy. `choose(view, params, memory, rng)` returns a legal move, and writes only to `memory`, which
    is zero at first.

    `version` rises whenever a built-in one would make another move, so that stored games of the two never mix.
    """

    name: str
    doc: str
    choose: Callable[[Any, Any, Any, Stream], int]
    params: type[Record] = Nothing
    memory: type[Record] = Nothing
    version: int = 1

    @property
    def parameters(self) -> dict[str, RecordField]:
        return {} if self.params is Nothing else self.params.layout


class InPython(str):
    """The SPEC (name) of a function passed in Python, which no shell could name. `code` is its Python expression."""

    __slots__ = ("code",)
    code: str

    def __new__(cls, text: str, code: str) -> Self:
        spec = super().__new__(cls, text)
        spec.code = code
        return spec

    def __reduce__(self) -> tuple[Any, ...]:
        return InPython, (str(self), self.code)


class Policy(ABC):
    """Any strategy with its parameters settled.

    It holds all that it needs, and can be pickled to travel to a worker.
    """

    @property
    @abstractmethod
    def spec(self) -> str:
        """Text that names this policy, as `-p` takes it."""

    @property
    @abstractmethod
    def identity(self) -> Any:
        """JSON data that two policies share only if they play alike: every parameter, and any source or its hash."""

    @property
    @abstractmethod
    def parameters(self) -> Mapping[str, RecordField]:
        """The parameters that may be set in brackets after the strategy's name, with defaults and ranges."""

    @abstractmethod
    def program(self, game: Game) -> CompiledPolicy:
        """Returns the policy as compiled code, which is reused if this process or the cache has it."""

    @property
    def asked_always(self) -> bool:
        """Whether a layer above must call this policy at every decision, e.g. to keep its memory current."""
        return False

    def layers(self) -> Iterator["Policy"]:
        """This policy and each base beneath it, from the top."""
        yield self
        if base := getattr(self, "base", None):
            yield from base.layers()

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        """The byte offsets, in the compiled parameters, of each parameter that may be drawn from a range."""
        return {name: [field.offset] for name, field in self.parameters.items() if field.name == name}

    def explain_failure(self, game: Game, replay: Callable[[CompiledPolicy], None]) -> str | None:
        """Why the policy failed, if known. `replay` reruns the failed game with other compiled code in its place."""
        return None


class PolicyWrapper(Policy):
    """A policy that wraps another one (its base), and that fails only if its base does."""

    base: Policy

    @abstractmethod
    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        """Compiles this layer, and links it to the compiled `base`."""

    @property
    def spec(self) -> str:
        return self.base.spec

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return {}

    @property
    def asked_always(self) -> bool:
        return self.base.asked_always

    def program(self, game: Game) -> CompiledPolicy:
        return self.over(game, self.base.program(game))

    def explain_failure(self, game: Game, replay: Callable[[CompiledPolicy], None]) -> str | None:
        return self.base.explain_failure(game, lambda base: replay(self.over(game, base)))


def settle_params(owner: str, fields: Mapping[str, RecordField], given: Mapping[str, Any]) -> dict[str, float]:
    """Every parameter's value: checked if given, else its default."""
    values = {name: field.default for name, field in fields.items()}
    names = {normalize(name): name for name in fields}
    for word, value in given.items():
        if normalize(word) not in names:
            raise unknown("parameter", word, fields, within(owner))
        name = names[normalize(word)]
        field = fields[name]
        if field.item is np.int64:
            values[name] = read_whole(name, value, int(field.low), int(field.high))
        else:
            values[name] = read_real(name, value, field.low, field.high)
    return values


def given_values(values: Mapping[str, float], given: Mapping[str, Any]) -> dict[str, float]:
    """The settled values of the parameters that were given, in the strategy's own order."""
    named = {normalize(word) for word in given}
    return {name: value for name, value in values.items() if normalize(name) in named}


def versioned(name: str, version: int) -> dict[str, Any]:
    """The start of a built-in strategy's identity. Version 1 is omitted, as in the oldest stored results."""
    return {"built_in": name} | ({"version": version} if version > 1 else {})


def generated(source: str, names: Mapping[str, Any]) -> Callable[..., Any]:
    """The one function that `source` defines, with `names` as its globals. The source is ours, never a user's."""
    defined: dict[str, Any] = {}
    exec(compile(source, "<generated>", "exec"), dict(names), defined)
    return defined.popitem()[1]


@functools.lru_cache(maxsize=256)
def strategy_address(game: Game, strategy: Strategy) -> int:
    """The address of a scripted strategy's machine code."""
    from montecard.sim.compiler.graph import compiled_address

    layouts = (game.view, strategy.params, strategy.memory, Stream)
    return compiled_address(strategy.choose, layouts, checked=game.is_checked)


def strategy_program(game: Game, strategy: Strategy, values: Mapping[str, float]) -> CompiledPolicy:
    """A scripted strategy compiled, with these values of its parameters."""
    params = strategy.params()
    for name, value in values.items():
        setattr(params, name, value)
    memory_size = 0 if strategy.memory is Nothing else strategy.memory.nbytes
    return CompiledPolicy(strategy_address(game, strategy), bytes(params), memory_size, fusible=True)
