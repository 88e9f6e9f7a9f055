"""Brings a parsed condition into the shape in which it is said: comparisons, joined by `and` and `or`.

Constants are worked out, each `not` is moved into its comparison, and the subject of a comparison comes first. The
result has nodes of these kinds besides those of `strategies.text.expressions`:

    test   a comparison. `value` is its sign, BETWEEN or AMONG; its parts are the subject and then the amounts
    hole   a `{placeholder}`. `value` is its name
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from montecard.analyses.experiment.varying import PLACEHOLDER_PATTERN
from montecard.strategies.text.expressions import COMPARISONS, Node, evaluate
from montecard.strategies.text.scope import TRUTHS

BETWEEN, AMONG = "between", "among"
CONDITIONS = ("compare", "and", "or", "not")
HOLE = "hole__"  # the tokenizer takes no braces, so a placeholder reaches it as a word that starts so
ZERO, ONE = Node("number", 0.0), Node("number", 1.0)
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN.pattern + "([%％]?)")


def with_holes(text: str) -> str:
    """A text in which each `{placeholder}` is a word that the parser takes."""
    return _PLACEHOLDER.sub(lambda found: f"({HOLE}{found[1]} / 100)" if found[2] else HOLE + found[1], text)


def settled(node: Node, values: Mapping[str, float]) -> Node:
    """A tree with its parameters filled in, its placeholders marked, and its constant parts worked out."""
    if node.kind == "word" and node.value.startswith(HOLE) and "." not in node.value:
        return Node("hole", node.value.removeprefix(HOLE))
    if node.kind == "word" and node.value in (known := {**TRUTHS, **values}):
        return Node("number", float(known[node.value]))
    node = node._replace(parts=tuple(settled(part, values) for part in node.parts))
    is_sum = node.kind != "call" or node.value in ("min", "max", "abs")
    if node.parts and is_sum and all(part.kind == "number" for part in node.parts):
        with suppress(ZeroDivisionError):
            return Node("number", evaluate(node, lambda leaf: 0))
    return node


def as_tests(node: Node, is_negated: bool = False) -> Node:
    """A settled condition as tests. Only a `chance` or a constant is left as it is."""
    if node.kind == "not":
        return as_tests(node.parts[0], not is_negated)
    if node.kind in ("and", "or"):
        return joining((node.kind == "and") != is_negated, [as_tests(part, is_negated) for part in node.parts])
    if node.kind == "compare":
        pairs = zip(node.value, node.parts, node.parts[1:], strict=False)
        return joining(not is_negated, [_test(_OPPOSITE[sign] if is_negated else sign, *two) for sign, *two in pairs])
    if node.kind == "number":
        return ONE if bool(node.value) != is_negated else ZERO
    if node[:2] == ("call", "chance"):
        rest = settled(Node("arithmetic", ("-",), (ONE, node.parts[0])), {})
        return node._replace(parts=(rest,)) if is_negated else node
    return Node("test", "==" if is_negated else "!=", (node, ZERO))


def _test(sign: str, left: Node, right: Node) -> Node:
    if left.kind in ("number", "hole", "quote") and right.kind != "number":
        sign, left, right = _MIRRORED[sign], right, left
    return Node("test", sign, (left, right))


def joining(is_all: bool, tests: list[Node]) -> Node:
    """Tests that must all hold, or one of them. Two bounds on one subject become a range, and its values a list."""
    kind, joined = "and" if is_all else "or", list[Node]()
    for test in (each for part in tests for each in (part.parts if part.kind == kind else [part])):
        if joined and (both := _merged(joined[-1], test, is_all)):
            joined[-1] = both
        else:
            joined.append(test)
    return joined[0] if len(joined) == 1 else Node(kind, None, tuple(joined))


def _merged(first: Node, second: Node, is_all: bool) -> Node | None:
    if not (first.kind == second.kind == "test" and first.parts[0] == second.parts[0]):
        return None
    if not all(amount.kind in ("number", "hole") for amount in (*first.parts[1:], *second.parts[1:])):
        return None
    if is_all and {first.value, second.value} == {">=", "<="}:
        low, high = (first, second) if first.value == ">=" else (second, first)
        return Node("test", BETWEEN, (*low.parts, high.parts[1]))
    if not is_all and {first.value, second.value} <= {"==", AMONG}:
        return Node("test", AMONG, (*first.parts, *second.parts[1:]))
    return None


def conjuncts(condition: Node | None) -> list[Node]:
    """The parts of a condition that must all hold."""
    return [] if condition is None else list(condition.parts) if condition.kind == "and" else [condition]


def values_passing(sign: str, amounts: list[float], low: int, high: int) -> set[int]:
    """The whole numbers from `low` to `high` that pass a test."""
    values = range(low, high + 1)
    if sign == BETWEEN:
        return {value for value in values if amounts[0] <= value <= amounts[1]}
    if sign == AMONG:
        return {value for value in values if value in amounts}
    return {value for value in values if COMPARISONS[sign](value, amounts[0])}
