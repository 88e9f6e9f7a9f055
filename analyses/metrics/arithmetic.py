"""Works out a metric expression from its terms: its value and slopes, for the delta method, and what it could be."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from montecard.analyses.stats.intervals import ANYTHING, Limits
from montecard.strategies.text.expressions import Node

Sloped = tuple[float, np.ndarray]  # a value, and its derivative by each term


def sloped(node: Node, terms: Sequence[float], players: int, divisors: list[Sloped]) -> Sloped:
    """It adds each divisor to the list, and raises ZeroDivisionError if one is 0."""
    slopes = np.zeros(len(terms))
    if node.kind == "term":
        slopes[node.value] = 1
        return terms[node.value], slopes
    if not node.parts:
        return (node.value if node.kind == "number" else players), slopes
    (value, slopes), *rest = (sloped(part, terms, players, divisors) for part in node.parts)
    if node.kind == "minus":
        return -value, -slopes
    for sign, (other, its) in zip(node.value or "/", rest, strict=True):
        if sign == "/":
            divisors.append((other, its))
            value, slopes = value / other, (slopes - value / other * its) / other
        elif sign == "*":
            value, slopes = value * other, slopes * other + value * its
        else:
            value, slopes = (value + other, slopes + its) if sign == "+" else (value - other, slopes - its)
    return value, slopes


def limits_of(node: Node, terms: Sequence[Limits], players: int, shares: Collection[Node]) -> Limits:
    """The least and the most that it could be, given those of its terms. `shares` are nodes that lie from 0 to 1."""
    if node.kind == "term":
        return terms[node.value]
    if node in shares:
        return 0.0, 1.0
    if not node.parts:
        return (node.value, node.value) if node.kind == "number" else (players, players)
    (low, high), *rest = (limits_of(part, terms, players, shares) for part in node.parts)
    if node.kind == "minus":
        return -high, -low
    for sign, (least, most) in zip(node.value or "/", rest, strict=True):
        if sign in "+-":
            low, high = (low + least, high + most) if sign == "+" else (low - most, high - least)
            continue
        if sign == "/":
            least, most = (1 / most, 1 / least if least else math.inf) if most > 0 <= least else ANYTHING
        corners = [first * second if first and second else 0.0 for first in (low, high) for second in (least, most)]
        low, high = min(corners), max(corners)
    return low, high
