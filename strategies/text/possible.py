"""Shows that a rule's condition can never hold, by interval arithmetic on the ranges that its features declare."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence

from montecard.sim.model.game import Game
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.vocabulary import COMMON_FEATURES, features_of

Span = tuple[float, float]  # the least and the most
ANY = (-math.inf, math.inf)
MOST_CASES = 2000  # a condition that takes more to refute is taken to be possible

# "1 for the first trick" and "1 if it is a pair, 2 if more" describe numbers.
_ONE_OR_ZERO = re.compile(r"1 (if|unless)\b(?!.*([,;(]|\b(and|or|else)\b) *(-|[2-9]|1\d)\d* *(if|when|for|\)|$))")


def _points(values: Sequence[float]) -> list[Span]:
    return [(value, value) for value in values]


def declared_values(game: Game, word: str) -> list[Span]:
    """The intervals that a feature's value can lie in. A feature with labels may also be negative, for no label."""
    feature = features_of(game)[word]
    if feature in COMMON_FEATURES:
        return _points(game.players if word == "players" else range(max(game.players)))
    if feature.labels:
        return [(-math.inf, -1), *_points(range(len(feature.labels)))]
    is_flag = _ONE_OR_ZERO.match(feature.doc) or (game.built_in and feature.name.startswith("is_"))
    return _points((0, 1)) if is_flag else [ANY]


def _truth(span: Span) -> Span:
    return float(not span[0] <= 0 <= span[1]), float(span != (0, 0))


def _compared(sign: str, left: Span, right: Span) -> Span:
    if sign in (">", ">="):
        return _compared(sign.replace(">", "<"), right, left)
    if sign == "<":
        return left[1] < right[0], left[0] < right[1]
    if sign == "<=":
        return left[1] <= right[0], left[0] <= right[1]
    surely, maybe = left[0] == left[1] == right[0] == right[1], left[0] <= right[1] and right[0] <= left[1]
    return (surely, maybe) if sign == "==" else (not maybe, not surely)


def _combined(sign: str, left: Span, right: Span) -> Span:
    if sign == "/" and right[0] <= 0 <= right[1]:
        return ANY
    ends = [
        {"+": a + b, "-": a - b, "*": a * b}[sign] if sign != "/" else a / b for a, b in itertools.product(left, right)
    ]
    return ANY if any(map(math.isnan, ends)) else (min(ends), max(ends))


def _span(node: Node, known: Mapping[Node, Span]) -> Span:
    if not node.parts:
        return (node.value, node.value) if node.kind == "number" else known.get(node, ANY)
    parts = [_span(part, known) for part in node.parts]
    (low, high), kind = parts[0], node.value if node.kind == "call" else node.kind
    if kind == "arithmetic":
        for sign, part in zip(node.value, parts[1:], strict=True):
            low, high = _combined(sign, (low, high), part)
        return low, high
    if kind == "compare":
        parts = [_compared(sign, *parts[place : place + 2]) for place, sign in enumerate(node.value)]
    elif kind in ("and", "or", "not"):
        parts = list(map(_truth, parts))
    lows, highs = zip(*parts, strict=True)
    match kind:
        case "minus":
            return -high, -low
        case "not":
            return 1 - highs[0], 1 - lows[0]
        case "abs":
            return max(low, -high, 0), max(high, -low)
        case "chance":
            return 0.0, float(high > 0)
        case "or" | "max":
            return max(lows), max(highs)
    return min(lows), min(highs)


def _cut(spans: Sequence[Span], at: Sequence[float]) -> list[Span]:
    """Splits an unbounded feature's range into the points `at` and the open intervals around them."""
    if list(spans) != [ANY]:
        return list(spans)
    ends = itertools.pairwise([-math.inf, *at, math.inf])
    return [*((math.nextafter(low, high), math.nextafter(high, low)) for low, high in ends), *_points(at)]


def can_hold(
    game: Game, condition: Node, fixed: Mapping[str, float] | None = None, counts: Sequence[int] | None = None
) -> bool:
    """False only if no values of the features make it true. Parameters are anything, unless `fixed` gives them, and
    the player count any of the game's, unless there are `counts`.
    """
    known = {Node("param", name): (value, value) for name, value in (fixed or {}).items()}
    nodes = list(dict.fromkeys(condition.walk()))
    numbers = sorted({node.value for node in nodes if node.kind == "number"} | {0.0, *(fixed or {}).values()})
    cases = {node: _cut(declared_values(game, node.value), numbers) for node in nodes if node.kind == "feature"}
    if counts and Node("feature", "players") in cases and features_of(game)["players"] in COMMON_FEATURES:
        cases[Node("feature", "players")] = _points(counts)
    waiting = [known]
    for _ in range(MOST_CASES):
        if not waiting:
            return False
        if _truth(_span(condition, known := waiting.pop()))[1]:
            if not (free := [node for node in cases if node not in known]):
                return True
            waiting += [known | {free[0]: span} for span in cases[free[0]]]
    return True


def out_of_range(game: Game, condition: Node) -> list[str]:
    """The features whose declared bounds make a condition impossible. Empty if those bounds are not at fault."""
    spans = {node: declared_values(game, node.value) for node in condition.walk() if node.kind == "feature"}
    known = {node: (each[0][0], each[-1][1]) for node, each in spans.items() if each != [ANY]}
    if _truth(_span(condition, known))[1] or not _truth(_span(condition, {}))[1]:
        return []
    return [node.value for node in known if _truth(_span(condition, known | {node: ANY}))[1]] or [
        node.value for node in known
    ]
