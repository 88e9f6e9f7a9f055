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
from montecard.sim.kernel.records import WORD, Record, address_of, nested, real, record_at, record_type, whole, wholes
from montecard.sim.kernel.streams import Stream, below, uniform
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, CompiledPolicy, Nothing, ask, layered
from montecard.strategies.contract import generated
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.rules import TextRule
from montecard.strategies.text.seats import seat_reader, seats_of
from montecard.strategies.text.stages import guard_and_test, with_draws
from montecard.strategies.text.steps import LOWEST, action_lister, divisor, holds, is_struck, keep_if_best, steps_of
from montecard.strategies.text.vocabulary import Features, actions_of, features_of

FEATURE, BOUND, NUMBER, DRAW = range(4)  # these push a value; BOUND compares a feature with a number
NEGATE, ABS, NOT, TRUTH, AND, OR, CHAIN, ADD, SUBTRACT, TIMES, DIVIDE, MIN, MAX, COMPARE = range(4, 18)
OPEN = "left open: "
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
def _any_rules_record(game: Game) -> type[Any]:
    fields = {
        "work": nested(steps_of(game).work),
        "asks_first": whole(),
        "open": wholes(len(game.actions), "by action, the decisions that left several moves open, with one of it"),
        "has_reading": whole("1 if one more rule follows the others"),
        "length": whole("bytes of rules"),
    }
    return record_type("AnyRules", fields)


@functools.lru_cache(maxsize=64)
def _any_rules(game: Game) -> int:
    """The address of a strategy whose parameters are the record `AnyRules`, and behind that the rules."""
    from montecard.sim.compiler.graph import compiled_address

    rule, list_action, layout = _rule_follower(game), action_lister(game), _any_rules_record(game)
    any_left, actions, size = steps_of(game).any_left, len(game.actions), layout.nbytes

    @kernel
    def list_once(view: Any, work: Any, action: int, opened: int) -> int:
        if not has_bit(opened, action):
            listed = work.lists[action]
            listed.count = listed.left = list_action(view, action, listed.moves)
        return opened | 1 << action

    @kernel
    def pick_kept(view: Any, params: Any, reading: int, action: int, count: int, rng: Stream) -> int:
        """One of the moves that a rule has kept, none of which is the base's own."""
        work = params.work
        params.open[action] += 1
        if params.has_reading and record_at(RuleHeader, reading).action == action:
            listed = work.lists[action]
            listed.left = count
            for place in range(count):
                listed.moves[place] = work.kept[place]
            count = rule(view, work, record_at(RuleHeader, reading), rng) or count
        return work.kept[below(rng, count)]

    @kernel
    def pick_left(view: Any, params: Any, reading: int, opened: int, rng: Stream) -> int:
        """One of the moves that are left, when the base's own has been struck out."""
        work, left = params.work, 0
        for action in range(actions):
            opened = list_once(view, work, action, opened)
            left += work.lists[action].left
        for action in range(actions if left > 1 else 0):
            params.open[action] += work.lists[action].left > 0
        count = rule(view, work, record_at(RuleHeader, reading), rng) if params.has_reading else 0
        return work.kept[below(rng, count)] if count else any_left(view, work, opened, rng)

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        work, at = params.work, address_of(params) + size
        end, work.struck, opened, count, action = at + params.length, 0, 0, 0, 0
        move = ask(work.base, view, memory, 0, rng) if params.asks_first else 0
        while at < end and not count and move != FAILED:
            header = record_at(RuleHeader, at)
            action, opened = header.action, list_once(view, work, header.action, opened)
            count = rule(view, work, header, rng)
            at += HEADER + header.guard + header.test + header.score
        if count == 1:
            return work.kept[0]
        if not params.asks_first:
            move = ask(work.base, view, memory, 0, rng)
        if count and move != FAILED and not holds(work.kept, 0, count, move):
            return pick_kept(view, params, end, action, count, rng)
        for action in range(actions if work.struck and not count else 0):
            if has_bit(opened, action) and is_struck(work.lists[action], move):
                return pick_left(view, params, end, opened, rng)
        return move

    return compiled_address(choose, (game.view, layout, Nothing, Stream), checked=game.is_checked)


def interpreted_program(
    game: Game,
    encoded: bytes,
    base: CompiledPolicy,
    asks_first: bool = False,
    reading: bytes = b"",
    firings: Mapping[str, int] | None = None,
) -> CompiledPolicy:
    """Rules from `encode`, laid over a base. One kernel serves all the rules of a game, so new ones compile nothing.

    With `asks_first` the base is asked at every decision, as in `assemble`. A `reading` is one more rule, which picks
    where chance otherwise would. `firings` names the rules' offsets, to have them counted; with no reading, the
    decisions left to chance are then counted too, as `OPEN` and an action.
    """
    layout = _any_rules_record(game)
    head, counters = layout(), {name: layout.nbytes + at for name, at in (firings or {}).items()}
    head.asks_first, head.has_reading, head.length = int(asks_first), int(bool(reading)), len(encoded)
    if firings and not reading:
        counters |= {OPEN + word: layout.layout["open"].offset + WORD * at for at, word in enumerate(actions_of(game))}
    return layered(CompiledPolicy(_any_rules(game), bytes(head) + encoded + reading, 0, counters), 0, base)
