"""Generates one compiled function from a text strategy's rules, whose numbers become its parameters."""

import functools
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from types import FunctionType
from typing import Any, NamedTuple

from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import WORD, address_of, nested, real, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream, uniform
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, Nothing, ask
from montecard.strategies.contract import Strategy, generated
from montecard.strategies.text import steps
from montecard.strategies.text.interpreter import encode, interpreter_of
from montecard.strategies.text.ranking import (
    MOST_RANKS,
    RANKED,
    ranking,
    ranking_kernels,
    ranking_record,
    ranks_needed,
    variants_needed,
)
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.stages import guard_and_test
from montecard.strategies.text.translate import Shape, translate, translate_ranked, worth_remembering
from montecard.strategies.text.vocabulary import actions_of, features_of

# These keep the wait for the compiler to a few seconds. Rules that share a table count as one.
MOST_RULES_COMPILED, MOST_TERMS_COMPILED = 32, 400
FIRST_RULES_COMPILED = 8  # of a strategy that is past them, whose time goes into the interpreted rest in any case
MOST_CODE_INLINED = 4000  # bytes of a base's bytecode

_CHOOSE = """\
def choose(view, params, memory, rng):
    work = params.work
    {ask_first}
    {none_struck}
    {none_known}
    {open_lists}
    count = {rules}
    {count_ranked}
    if count == 1:
        return work.kept[0]
    {ask_last}
    {check_tied}
    if count:
        return break_tie(work, count, move, rng)
    {check_struck}
    return move
"""
_CHECK_FAILED = "\n    if move == FAILED:\n        return move"
_COUNT_RANKED = """\
if count == RANKED:{ask_ahead}
        count = keep_only(view, work)"""
# Whether the best moves are one or several is a branch that is often mispredicted. A base that is compiled in, and has
# neither remembered nor drawn anything, can be asked without a trace, so the answer is the same either way.
_ASK_AHEAD = """
        position = rng.position
        move = base(view, params.base, memory, rng)
        if rng.position == position:
            return break_ranked_tie(view, work, move, rng)
        rng.position = position"""
_CHECK_TIED = "if count == RANKED:\n        return break_ranked_tie(view, work, move, rng)"
_CHECK_STRUCK = """\
if work.struck:
        {list_struck}
        if {struck}:
            {list_opened}
            return any_left(view, work, {opened}, rng)"""


@dataclass(frozen=True, eq=False)
class RuleKernel:
    """The generated `choose` of some rules, which is compiled when its address is first asked for."""

    game: Game
    choose: Callable[[Any, Any, Any, Stream], int]
    layouts: tuple[type[Any], ...]

    @functools.cached_property
    def address(self) -> int:
        from montecard.sim.compiler.graph import compiled_address

        return compiled_address(self.choose, self.layouts, checked=self.game.is_checked)


class Assembly(NamedTuple):
    """A kernel and its parameters: scratch memory, then at `offsets` each rule's record, its firing count first."""

    kernel: RuleKernel
    params: bytes
    offsets: list[int]


def assemble(
    game: Game, rules: Sequence[TextRule], values: Mapping[str, float], base: Strategy | None, asks_first: bool
) -> Assembly:
    """Joins rules into one kernel. A small scripted `base` is compiled in, since calling it costs as much as it does.

    With `asks_first` the base is asked at every decision, and not only when the rules leave a choice.
    """
    groups = _compiled_groups(game, rules)
    listing = [group.rules[0] for group in groups if group.rules[0].never or not group.ranks]
    remembered = worth_remembering(game, [group.rules[0] for group in groups])
    shapes, parts = [], [bytes(steps.steps_of(game).work.nbytes)]  # after the first, each begins with a rule's firings
    for group in groups:
        if group.ranks:
            shape, numbers = translate_ranked(game, group.rules, variants_needed(game, group.rules), remembered)
        else:
            shape, numbers = translate(game, group.rules[0], remembered)
        shapes.append(shape)
        filling = (values[node.value] if node.kind == "param" else node.value for node in numbers)
        parts += [bytes(WORD)] * len(group.rules)
        parts[-1] += struct.pack(f"{len(numbers)}d", *filling) + (ranking(game, group.rules) if group.ranks else b"")
    rest = [encode(game, rule, values) for rule in rules[len(parts) - 1 :]]

    numbers_of = {action: number for number, action in enumerate(actions_of(game))}
    opened = tuple(sorted({numbers_of[rule.action] for rule in [*listing, *rules[len(parts) - 1 :]]}))
    struck = tuple(sorted({numbers_of[rule.action] for rule in rules if rule.never}))
    made = _kernel(game, tuple(shapes), sum(map(len, rest)), opened, struck, base, asks_first)
    return Assembly(made, b"".join(parts + rest), list(accumulate(map(len, parts + rest)))[:-1])


class _Group(NamedTuple):
    """One rule, or several that share a table of move ranks. `ranks` is how many they need, or 0 for no table."""

    rules: list[TextRule]
    ranks: int


def _compiled_groups(game: Game, rules: Sequence[TextRule]) -> list[_Group]:
    groups, terms, struck, is_open = list[_Group](), 0, set[str](), False
    for rule in rules:
        ranks = 0 if rule.action in struck else ranks_needed(game, rule)
        guard = guard_and_test(game, rule.condition)[0]
        if ranks and is_open and not (guard or rule.never) and groups[-1].ranks + ranks <= MOST_RANKS:
            groups[-1] = _Group([*groups[-1].rules, rule], groups[-1].ranks + ranks)
            continue
        terms += sum(1 for _ in ((node for part in guard for node in part.walk()) if ranks else rule.nodes))
        if len(groups) == MOST_RULES_COMPILED or terms > MOST_TERMS_COMPILED:
            return groups[:FIRST_RULES_COMPILED]
        groups.append(_Group([rule], ranks))
        is_open = bool(ranks) and not (guard or rule.never)
        struck |= {rule.action} if rule.never else set()
    return groups


@functools.lru_cache(maxsize=64)
def _names(game: Game) -> dict[str, Any]:
    """All that generated code can reach, but for the features."""
    own = steps.steps_of(game)
    functions = (
        *(steps.real, steps.divisor, steps.remember, steps.grid_move, steps.keep_all, steps.keep_if_best),
        *(steps.is_struck, steps.break_tie, own.strike_all, own.strike_kept, own.any_left),
        *(address_of, ask, has_bit, uniform),
    )
    return {
        "RANKED": RANKED,
        "LOWEST": steps.LOWEST,
        "FAILED": FAILED,
        **{function.__name__: function for function in functions},
        **{f"open_{number}": opener for number, opener in enumerate(own.openers)},
        **{f"list_{number}": lister for number, lister in enumerate(own.listers)},
        **(ranking_kernels(game) if steps.grid_of(game) else {}),
    }


@functools.lru_cache(maxsize=256)
def _rule_record(game: Game, numbers: int, ranked: int, variants: int) -> type[Any]:
    fields = {"fired": wholes(ranked) if ranked else whole(), **{f"number_{place}": real() for place in range(numbers)}}
    return record_type("Own", fields | ({"ranking": nested(ranking_record(game, variants))} if ranked else {}))


@functools.lru_cache(maxsize=4096)
def _rule_function(game: Game, source: str) -> Callable[..., int]:
    features, named = features_of(game), re.findall(r"(\w+)_of_(\d+)", source)
    used = {f"{part}_of_{number}": getattr(features[features.word(int(number))], part) for part, number in named}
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
) -> RuleKernel:
    names, fields, calls = dict(_names(game)), {"work": nested(steps.steps_of(game).work)}, []
    for place, shape in enumerate(shapes):
        names[f"rule_{place}"] = _rule_function(game, shape.source)
        fields[f"own_{place}"] = nested(_rule_record(game, shape.numbers, shape.ranked, shape.variants))
        calls.append(f"rule_{place}(view, work, params.own_{place}, rng)")
    if interpreted_bytes:
        names["interpret"] = _after_listing(game, opened)
        fields["rest"] = nested(record_type("Rest", {"words": wholes(interpreted_bytes // WORD)}))
        calls.append(f"interpret(view, work, address_of(params.rest), {interpreted_bytes}, rng)")
    inlined = base if base and _code_size(base.choose, set()) <= MOST_CODE_INLINED else None
    if inlined:
        # The base's parameters lie just behind the rules', and its memory is all the memory.
        names["base"], fields["base"] = inlined.choose, nested(inlined.params)
    asking = "move = base(view, params.base, memory, rng)" if inlined else "move = ask(work.base, view, memory, 0, rng)"
    is_ranked = any("best_ranked" in shape.source for shape in shapes)
    asks_ahead = bool(inlined and inlined.memory is Nothing and not asks_first)
    source = _CHOOSE.format(
        count_ranked=_COUNT_RANKED.format(ask_ahead=_ASK_AHEAD * asks_ahead) * is_ranked,
        none_known="work.known = 0" if any("work.known" in shape.source for shape in shapes) else "",
        none_struck="work.struck = 0" if struck else "",
        open_lists="\n    ".join(f"open_{action}(view, work)" for action in opened),
        rules=" or ".join(calls),
        ask_first=asking + _CHECK_FAILED if asks_first else "",
        ask_last="" if asks_first else asking,
        check_tied=_CHECK_TIED * is_ranked,
        check_struck=_check_struck(game, opened, struck) if struck else "",
    )
    layouts = (game.view, record_type("Rules", fields), inlined.memory if inlined else Nothing, Stream)
    return RuleKernel(game, generated(source, names), layouts)


def _listing(actions: Iterable[int]) -> str:
    return "; ".join(f"list_{action}(view, work)" for action in actions)


def _check_struck(game: Game, opened: tuple[int, ...], struck: tuple[int, ...]) -> str:
    grid = (steps.grid_of(game) or [None])[0]
    tests = (
        "is_struck_in_grid(view, work, move)" if action == grid else f"is_struck(work.lists[{action}], move)"
        for action in struck
    )
    return _CHECK_STRUCK.format(
        list_struck=_listing(action for action in struck if action != grid),
        struck=" or ".join(tests),
        list_opened=_listing(opened),
        opened=sum(1 << action for action in opened),
    )


def _after_listing(game: Game, opened: tuple[int, ...]) -> Callable[..., int]:
    lines = [
        "def rest(view, work, at, length, rng):",
        _listing(opened),
        "return interpret(view, work, at, length, rng)",
    ]
    return kernel(generated("\n    ".join(lines), _names(game) | {"interpret": interpreter_of(game)}))


def _code_size(function: Any, seen: set[Any]) -> int:
    """The size in bytes of a function's bytecode, with that of the functions that it refers to."""
    if not isinstance(function, FunctionType) or function in seen or vars(function).get("compiled_as") == "primitive":
        return 0
    seen.add(function)
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    return len(function.__code__.co_code) + sum(_code_size(other, seen) for other in named)
