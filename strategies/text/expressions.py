"""Parses arithmetic and conditions into a tree. What the words mean is left to the caller."""

import operator
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from montecard.sim.errors import refusal
from montecard.sim.language import tr
from montecard.strategies.text.tokens import END, Tokens, number_in

MAX_DEPTH = 50

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

# From the loosest to the tightest.
_LEVELS: tuple[tuple[str, Collection[str]], ...] = (
    ("or", ("or",)),
    ("and", ("and",)),
    ("not", ("not",)),
    ("compare", COMPARISONS),
    ("arithmetic", ("+", "-")),
    ("arithmetic", ("*", "/")),
    ("minus", ("-",)),
)
_NOT, _MINUS = 2, 6
_BINDING = {sign: level for level, (_, signs) in enumerate(_LEVELS) if level not in (_NOT, _MINUS) for sign in signs}


class Node(NamedTuple):
    """A node of an expression's tree. By `kind`, `value` is:

    number                         the number
    word, quote, call              the name; a call's parts are its arguments
    arithmetic, compare, and, or   the operators between the parts, which apply from the left
    minus, not                     None
    """

    kind: str
    value: Any = None
    parts: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its parts."""
        yield self
        for part in self.parts:
            yield from part.walk()


def parse_expression(text: str) -> Node:
    """The tree of a text that is one whole expression."""
    tokens = Tokens(text)
    tree = take_expression(tokens)
    if tokens.next is not END:
        raise tokens.missing(tr("a sign such as + or /"))
    return tree


def take_expression(tokens: Tokens, reserved: Collection[str] = ()) -> Node:
    """The longest expression that comes next. No name in it may be a `reserved` word."""
    tree = _Parser(tokens, reserved).expression(0, 0)
    _check_depth(_depth(tree))
    return tree


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.parts)) if node.parts else 0


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise refusal("over_limit", "the expression is more than {max_depth} deep, the limit", max_depth=MAX_DEPTH)


class _Parser:
    """Reads an expression from tokens, by precedence climbing."""

    def __init__(self, tokens: Tokens, reserved: Collection[str]) -> None:
        self.tokens, self.reserved = tokens, reserved
        self.brackets = 0

    def expression(self, loosest: int, depth: int) -> Node:
        _check_depth(depth)
        node = self.operand(loosest, depth)
        while (level := _BINDING.get(self.tokens.next.text, -1)) >= loosest:
            signs, parts = [], [node]
            while _BINDING.get(self.tokens.next.text) == level:
                signs.append(self.tokens.take().text)
                parts.append(self.expression(level + 1, depth + 1))
            node = Node(_LEVELS[level][0], tuple(signs), tuple(parts))
        return node

    def operand(self, loosest: int, depth: int) -> Node:
        tokens = self.tokens
        while tokens.skip("+"):
            pass
        if loosest <= _NOT and tokens.skip("not"):
            return Node("not", None, (self.expression(_NOT, depth + 1),))
        if tokens.skip("-"):
            # The sign belongs to a number, so that -1 and 1 make the same code.
            inner = self.expression(_MINUS, depth + 1)
            return Node("number", -inner.value) if inner.kind == "number" else Node("minus", None, (inner,))
        if tokens.skip("("):
            return self.in_brackets(depth, several=False)[0]
        if tokens.next.kind == "number":
            return Node("number", number_in(tokens.take()))
        if tokens.next.kind == "quote":
            return Node("quote", tokens.take().text[1:-1].strip())
        if tokens.next.kind != "word" or tokens.next.text in ("and", "or", "not", *self.reserved):
            raise tokens.missing(tr("a number or a name"))
        name = tokens.take().text
        return Node("call", name, self.in_brackets(depth + 1, several=True)) if tokens.skip("(") else Node("word", name)

    def in_brackets(self, depth: int, several: bool) -> tuple[Node, ...]:
        self.brackets += 1
        _check_depth(self.brackets)
        parts = [self.expression(0, depth)]
        while several and self.tokens.skip(","):
            parts.append(self.expression(0, depth))
        if not self.tokens.skip(")"):
            raise self.tokens.missing('")"')
        self.brackets -= 1
        return tuple(parts)


def evaluate(node: Node, leaf: Callable[[Node], float]) -> float:
    """A tree's value, where true is 1 and false is 0. `leaf` gives that of a name, or of a call to another function."""
    values = (evaluate(part, leaf) for part in node.parts)
    match node.kind, node.value:
        case "number", value:
            return float(value)
        case "minus", _:
            return -next(values)
        case "not", _:
            return float(not next(values))
        case "and" | "or", _:
            return float(all(values) if node.kind == "and" else any(values))
        case "arithmetic", signs:
            result = next(values)
            for sign, value in zip(signs, values, strict=True):
                result = ARITHMETIC[sign](result, value)
            return result
        case "compare", signs:
            sides = list(values)
            return float(all(COMPARISONS[sign](*sides[place : place + 2]) for place, sign in enumerate(signs)))
        case "call", "min" | "max":
            return min(values) if node.value == "min" else max(values)
        case "call", "abs":
            return abs(next(values))
    return leaf(node)
