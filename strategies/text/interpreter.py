"""Interprets text rules where compiling would take minutes: a long strategy's tail, and a search's candidates.

A rule is a `RuleHeader` and then the operations of a stack machine: those of its guard (the condition on the view), its
test (the condition on a move) and its score.
"""

import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Record, address_of, nested, real, record_at, record_type, whole
from montecard.sim.kernel.streams import Stream, uniform
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy, Nothing, ask, layered
from montecard.strategies.contract import generated
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.seats import seat_reader, seats_of
from montecard.strategies.text.stages import guard_and_test, with_draws
from montecard.strategies.text.steps import LOWEST, action_lister, break_tie, divisor, is_struck, keep_if_best, steps_of
from montecard.strategies.text.vocabulary import Features, actions_of, features_of

FEATURE, BOUND, NUMBER, DRAW = range(4)  # these push a value; BOUND compares a feature with a number
NEGATE, ABS, NOT, TRUTH, AND, OR, CHAIN, ADD, SUBTRACT, TIMES, DIVIDE, MIN, MAX, COMPARE = range(4, 18)
LESS, EQUAL, GREATER, UNORDERED = 1, 2, 4, 8
_OUTCOMES = {
    "<": LESS,
    "<=": LESS | EQUAL,
    ">": GREATER,
    ">=": GREATER | EQUAL,
    "==": EQUAL,
    "!=": LESS | GREATER | UNORDERED,
}
_CODES = {"+": ADD, "-": SUBTRACT, "*": TIMES, "/": DIVIDE, "min": MIN, "max": MAX, "and": AND, "or": OR}


class RuleHeader(Record):
    """The start of an encoded rule, which says how long its three lists of operations are."""

    fired: int = whole()
    action: int = whole()
    never: int = whole()
    draws: int = whole()
    guard: int = whole("bytes of operations")
    test: int = whole()
    score: int = whole()


class Operation(Record):
    """One step of the interpreter's stack machine."""

    code: int = whole()
    index: int = whole("of a feature or a draw")
    outcomes: int = whole("those that make a comparison true")
    skip: int = whole("bytes to skip once an AND, an OR or a CHAIN of comparisons is settled")
    number: float = real("for a FEATURE, its sign")


HEADER, OPERATION = RuleHeader.nbytes, Operation.nbytes


def _operation(code: int, index: int = 0, outcomes: int = 0, skip: int = 0, number: float = 0.0) -> bytes:
    return struct.pack("qqqqd", code, index, outcomes, skip, number)


def encode(game: Game, rule: TextRule, values: Mapping[str, float]) -> bytes:
    """A rule as the bytes that the interpreter runs."""
    encoder = _Encoder(features_of(game), values)
    condition, preference, draws = with_draws(rule)
    code = [encoder.joined(AND, parts) if parts else b"" for parts in guard_and_test(game, condition)]
    code.append(encoder.code(preference) if preference else b"")
    action = list(actions_of(game)).index(rule.action)
    return struct.pack("7q", 0, action, rule.never, draws, *map(len, code)) + b"".join(code)


class _Encoder:
    """Turns an expression's tree into operations for the stack machine."""

    def __init__(self, features: Features, values: Mapping[str, float]) -> None:
        self.features, self.values = features, values

    def joined(self, code: int, parts: Sequence[Node]) -> bytes:
        """The operations that join `parts` by AND or OR. They leave 0 for false, and any other number for true."""
        first, *others = map(self.code, parts)
        return first + _skipping([(code, 0, part) for part in others], b"")

    def code(self, node: Node) -> bytes:
        if node.kind == "feature":
            return _operation(FEATURE, self.features.number(node.value), number=1.0)
        if node.kind == "minus" and node.parts[0].kind == "feature":
            return _operation(FEATURE, self.features.number(node.parts[0].value), number=-1.0)
        if not node.parts:
            return _operation(NUMBER, number=self.values[node.value] if node.kind == "param" else node.value)
        if node.kind == "draw":
            return _operation(DRAW, node.value) + self.code(node.parts[0]) + _operation(COMPARE, 0, LESS)
        if node.kind in ("and", "or"):
            return self.joined(_CODES[node.kind], node.parts) + _operation(TRUTH)
        if node.kind == "compare" and [part.kind for part in node.parts] == ["feature", "number"]:
            feature, number = (part.value for part in node.parts)
            return _operation(BOUND, self.features.number(feature), _OUTCOMES[node.value[0]], number=number)
        first, *others = map(self.code, node.parts)
        if node.kind == "compare":
            links = [(CHAIN, _OUTCOMES[sign], part) for sign, part in zip(node.value, others[1:], strict=False)]
            return first + others[0] + _skipping(links, _operation(COMPARE, 0, _OUTCOMES[node.value[-1]]))
        if not others:
            return first + _operation({"minus": NEGATE, "not": NOT, "call": ABS}[node.kind])
        signs = node.value if node.kind == "arithmetic" else [node.value] * len(others)
        return first + b"".join(part + _operation(_CODES[sign]) for sign, part in zip(signs, others, strict=True))


def _skipping(links: list[tuple[int, int, bytes]], rest: bytes) -> bytes:
    """Encodes short-circuiting. Each link is an operation that may skip to the end, and the code after it."""
    for code, outcomes, following in reversed(links):
        rest = _operation(code, 0, outcomes, len(following) + len(rest)) + following + rest
    return rest


@kernel
def _compare(outcomes: int, left: float, right: float) -> float:
    outcome = LESS * (left < right) + EQUAL * (left == right) + GREATER * (left > right)
    return 1.0 * (outcomes & (outcome + UNORDERED * (outcome == 0)) != 0)


@kernel
def _combine(step: Operation, left: float, right: float) -> float:
    if step.code == COMPARE:
        return _compare(step.outcomes, left, right)
    if step.code <= SUBTRACT:
        return left + right if step.code == ADD else left - right
    if step.code <= DIVIDE:
        return left * right if step.code == TIMES else left / divisor(right)
    return min(left, right) if step.code == MIN else max(left, right)


@kernel
def _change(code: int, value: float) -> float:
    if code <= ABS:
        return -value if code == NEGATE else abs(value)
    return 1.0 if (value == 0) == (code == NOT) else 0.0


@functools.lru_cache(maxsize=64)
def feature_reader(game: Game) -> Callable[[Any, int, int], float]:
    """The kernel `read(view, move, the feature's number)`."""
    features = list(features_of(game).values())
    lines = [
        f"if number == {number}:\n        return feature_{number}(view{', move' * bool(feature.actions)}) * 1.0"
        for number, feature in enumerate(features)
    ]
    names = {f"feature_{number}": each.value for number, each in enumerate(features)}
    if seats_of(game):
        names["of_seats"] = seat_reader(game)
    last = f"return of_seats(view, move, number - {len(features)})" if seats_of(game) else "return 0.0"
    return outlined(generated("\n    ".join(["def read(view, move, number):", *lines, last]), names))


def _machine(game: Game) -> Callable[[Any, Any, int, int, int], float]:
    read = feature_reader(game)

    @kernel
    def of_feature(view: Any, move: int, step: Operation) -> float:
        value = read(view, move, step.index)
        return _compare(step.outcomes, value, step.number) if step.code == BOUND else value * step.number

    @outlined
    def run(view: Any, work: Any, move: int, at: int, length: int) -> float:
        """Runs the `length` bytes of operations at `at`. `top` is the stack's top, with `depth` numbers beneath."""
        top, depth, end = 0.0, 0, at + length
        while at < end:
            step = record_at(Operation, at)
            code, at = step.code, at + OPERATION
            if code <= DRAW:
                work.stack[depth], depth = top, depth + 1
                if code <= BOUND:
                    top = of_feature(view, move, step)
                else:
                    top = step.number if code == NUMBER else work.draws[step.index]
            elif code <= TRUTH:
                top = _change(code, top)
            elif code <= OR and (top == 0) == (code == AND):
                at += step.skip
            else:
                depth -= 1
                if code <= OR:
                    top = work.stack[depth]
                elif code != CHAIN:
                    top = _combine(step, work.stack[depth], top)
                elif not _compare(step.outcomes, work.stack[depth], top):
                    top, at = 0.0, at + step.skip
        return top

    @kernel
    def value_of(view: Any, work: Any, move: int, at: int, length: int) -> float:
        """An expression's value. Most are a single operation, which is quicker without the stack machine."""
        first = record_at(Operation, at)
        if length == OPERATION and first.code <= BOUND:
            return of_feature(view, move, first)
        return run(view, work, move, at, length)

    return value_of


@functools.lru_cache(maxsize=64)
def _rule_follower(game: Game) -> Callable[[Any, Any, RuleHeader, Stream], int]:
    """The kernel that puts the moves which a rule chooses in `work.kept`, and gives their count."""
    run, strike_kept = _machine(game), steps_of(game).strike_kept

    @kernel
    def rule(view: Any, work: Any, own: RuleHeader, rng: Stream) -> int:
        listed, guard = work.lists[own.action], address_of(own) + HEADER
        if listed.left == 0:
            return 0
        for draw in range(own.draws):
            work.draws[draw] = uniform(rng)
        if own.guard and not run(view, work, 0, guard, own.guard):
            return 0
        count, best, test = 0, LOWEST, guard + own.guard
        for place in range(listed.left):
            move = listed.moves[place]
            if not own.test or run(view, work, move, test, own.test):
                score = run(view, work, move, test + own.test, own.score) if own.score else 0.0
                count, best = keep_if_best(work, count, best, move, score)
        if count and own.never:
            own.fired += strike_kept(view, work, listed, count)
            return 0
        own.fired += count > 0
        return count

    return rule


@functools.lru_cache(maxsize=64)
def interpreter_of(game: Game) -> Callable[[Any, Any, int, int, Stream], int]:
    """The kernel `interpret(view, work, address of the rules, their bytes, rng)`, which acts as one long rule."""
    rule = _rule_follower(game)

    @outlined
    def interpret(view: Any, work: Any, at: int, length: int, rng: Stream) -> int:
        count, end = 0, at + length
        while at < end and not count:
            own = record_at(RuleHeader, at)
            count = rule(view, work, own, rng)
            at += HEADER + own.guard + own.test + own.score
        return count

    return interpret


@functools.lru_cache(maxsize=64)
def _any_rules(game: Game) -> int:
    """The address of a strategy whose parameters are the work record, the length of its rules, and those rules."""
    from montecard.sim.compiler.graph import compiled_address

    own, rule, list_action = steps_of(game), _rule_follower(game), action_lister(game)
    any_left, actions = own.any_left, len(game.actions)

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        work, at = params.work, address_of(params) + size
        end, work.struck, opened, count = at + params.length, 0, 0, 0
        while at < end and not count:
            header = record_at(RuleHeader, at)
            if not has_bit(opened, header.action):
                listed = work.lists[header.action]
                listed.count = listed.left = list_action(view, header.action, listed.moves)
                opened |= 1 << header.action
            count = rule(view, work, header, rng)
            at += HEADER + header.guard + header.test + header.score
        if count == 1:
            return work.kept[0]
        move = ask(work.base, view, memory, 0, rng)
        if count:
            return break_tie(work, count, move, rng)
        for action in range(actions if work.struck else 0):
            if has_bit(opened, action) and is_struck(work.lists[action], move):
                return any_left(view, work, opened, rng)
        return move

    layout = record_type("AnyRules", {"work": nested(own.work), "length": whole()})
    size = layout.nbytes
    return compiled_address(choose, (game.view, layout, Nothing, Stream), checked=game.is_checked)


def interpreted_program(game: Game, encoded: bytes, base: CompiledPolicy) -> CompiledPolicy:
    """Rules from `encode`, laid over a base. One kernel serves all the rules of a game, so new ones compile nothing."""
    params = bytes(steps_of(game).work.nbytes) + struct.pack("q", len(encoded)) + encoded
    return layered(CompiledPolicy(_any_rules(game), params, 0), 0, base)
