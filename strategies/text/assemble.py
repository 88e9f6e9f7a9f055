"""Joins the rules of a strategy into one kernel, and lays out their numbers as its parameters."""

import functools
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from types import FunctionType
from typing import Any, NamedTuple

from montecard.sim.kernel.bits import lowest_bit
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import WORD, address_of, nested, real, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream, uniform
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, Nothing, ask
from montecard.strategies.contract import Strategy, generated
from montecard.strategies.text import steps
from montecard.strategies.text.interpreter import encode, interpreter_of
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.translate import Shape, translate
from montecard.strategies.text.vocabulary import actions_of, features_of

# Each of these keeps the wait for the compiler to a few seconds. Rules past them are interpreted.
MOST_RULES_COMPILED, MOST_TERMS_COMPILED = 32, 400
MOST_CODE_INLINED = 4000  # bytes of a base's bytecode

_CHOOSE = """\
def choose(view, params, memory, rng):
    work = params.work
    {ask_first}
    work.struck = 0
    {open_lists}
    count = {rules}
    if count == 1:
        return work.kept[0]
    {ask_last}
    if count:
        return break_tie(work, count, move, rng)
    {check_struck}
    return move
"""
_CHECK_FAILED = "\n    if move == FAILED:\n        return move"
_CHECK_STRUCK = "if {struck}:\n        return any_left(view, work, {opened}, rng)"


@dataclass(frozen=True, eq=False)
class Kernel:
    game: Game
    choose: Callable[[Any, Any, Any, Stream], int]
    layouts: tuple[type[Any], ...]

    @functools.cached_property
    def address(self) -> int:
        from montecard.sim.compiler.graph import compiled_address

        return compiled_address(self.choose, self.layouts, checked=not self.game.built_in)


class Assembly(NamedTuple):
    """`params` has the work record and then, at `offsets`, a record for each rule that starts with its firings."""

    kernel: Kernel
    params: bytes
    offsets: list[int]


def assemble(
    game: Game, rules: Sequence[TextRule], values: Mapping[str, float], base: Strategy | None, asks_first: bool
) -> Assembly:
    """`base` is the base if that is built in. A small one is compiled in, since calling it costs as much as it does.

    With `asks_first` the base is asked at every decision, and not only when the rules leave a choice.
    """
    terms = accumulate(sum(1 for _ in rule.nodes) for rule in islice(rules, MOST_RULES_COMPILED))
    compiled = sum(total <= MOST_TERMS_COMPILED for total in terms)
    shapes, records = [], []
    for shape, numbers in translate(game, rules[:compiled]):
        shapes.append(shape)
        filling = (values[node.value] if node.kind == "param" else node.value for node in numbers)
        records.append(struct.pack(f"q{len(numbers)}d", 0, *filling))
    records += [encode(game, rule, values) for rule in rules[compiled:]]

    numbers_of = {action: number for number, action in enumerate(actions_of(game))}
    opened = tuple(sorted({numbers_of[rule.action] for rule in rules}))
    struck = tuple(sorted({numbers_of[rule.action] for rule in rules if rule.never}))
    made = _kernel(game, tuple(shapes), sum(map(len, records[compiled:])), opened, struck, base, asks_first)
    work = bytes(steps.steps_of(game).work.nbytes)
    return Assembly(made, work + b"".join(records), list(accumulate(map(len, [work, *records[:-1]]))))


@functools.lru_cache(maxsize=64)
def _names(game: Game) -> dict[str, Any]:
    """All that generated code can reach, but for the features."""
    own = steps.steps_of(game)
    functions = (
        *(steps.real, steps.divisor, steps.batch_end, steps.keep_all, steps.keep_if_best, steps.is_struck),
        *(steps.break_tie, own.strike_all, own.strike_kept, own.any_left, address_of, ask, lowest_bit, uniform),
    )
    return {
        "LOWEST": steps.LOWEST,
        "FAILED": FAILED,
        **{function.__name__: function for function in functions},
        **{f"open_{number}": opener for number, opener in enumerate(own.openers)},
    }


@functools.lru_cache(maxsize=256)
def _rule_record(numbers: int) -> type[Any]:
    return record_type("Own", {"fired": whole(), **{f"number_{place}": real() for place in range(numbers)}})


@functools.lru_cache(maxsize=4096)
def _rule_function(game: Game, source: str) -> Callable[..., int]:
    features = features_of(game)
    used = {
        f"feature_{each}": features[features.word(int(each))].value for each in re.findall(r"feature_(\d+)", source)
    }
    return kernel(generated(source, _names(game) | used))


@functools.lru_cache(maxsize=1024)
def _kernel(
    game: Game,
    shapes: tuple[Shape, ...],
    interpreted_bytes: int,
    opened: tuple[int, ...],
    struck: tuple[int, ...],
    base: Strategy | None,
    asks_first: bool,
) -> Kernel:
    names, fields, calls = dict(_names(game)), {"work": nested(steps.steps_of(game).work)}, []
    for place, shape in enumerate(shapes):
        names[f"rule_{place}"] = _rule_function(game, shape.source)
        fields[f"own_{place}"] = nested(_rule_record(shape.numbers))
        calls.append(f"rule_{place}(view, work, params.own_{place}, rng)")
    if interpreted_bytes:
        names["interpret"] = interpreter_of(game)
        fields["rest"] = nested(record_type("Rest", {"words": wholes(interpreted_bytes // WORD)}))
        calls.append(f"interpret(view, work, address_of(params.rest), {interpreted_bytes}, rng)")
    inlined = base if base and _code_size(base.choose, set()) <= MOST_CODE_INLINED else None
    if inlined:
        # The base's parameters lie just behind the rules', and its memory is all the memory.
        names["base"], fields["base"] = inlined.choose, nested(inlined.params)
    check_struck = _CHECK_STRUCK.format(
        struck=" or ".join(f"is_struck(work.lists[{action}], move)" for action in struck),
        opened=sum(1 << action for action in opened),
    )
    asking = "move = base(view, params.base, memory, rng)" if inlined else "move = ask(work.base, view, memory, 0, rng)"
    source = _CHOOSE.format(
        open_lists="\n    ".join(f"open_{action}(view, work)" for action in opened),
        rules=" or ".join(calls),
        ask_first=asking + _CHECK_FAILED if asks_first else "",
        ask_last="" if asks_first else asking,
        check_struck=check_struck if struck else "",
    )
    layouts = (game.view, record_type("Rules", fields), inlined.memory if inlined else Nothing, Stream)
    return Kernel(game, generated(source, names), layouts)


def _code_size(function: Any, seen: set[Any]) -> int:
    """The bytecode of a function and of those that it names."""
    if not isinstance(function, FunctionType) or function in seen or vars(function).get("compiled_as") == "primitive":
        return 0
    seen.add(function)
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    return len(function.__code__.co_code) + sum(_code_size(other, seen) for other in named)
