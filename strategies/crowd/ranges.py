"""Reads a parameter that is given as `LOW:HIGH`, as 0.1〜0.4 or as a percentage."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from montecard.sim.errors import quoted, refusal
from montecard.sim.kernel.records import RecordField
from montecard.sim.parsing.values import format_value, normalize
from montecard.strategies.contract import settle_params

EVEN = -1.0
_BETWEEN = re.compile(r":|(?<=[\d%]) ?(?:[〜~–-]|から|\.\.|to) ?(?=[\d.])")


@dataclass(frozen=True)
class Range:
    """A parameter's range. It keeps its original `name` when a strategy file passes it on to its base.

    Draws from it are even, unless it has a `peak`, which only a person's dials can.
    """

    name: str
    low: float
    high: float
    whole: bool
    peak: float = EVEN

    @property
    def identity(self) -> list[Any]:
        return [self.name, self.low, self.high, *[self.peak] * (self.peak != EVEN)]

    def __str__(self) -> str:
        return f"{format_value(self.low)}:{format_value(self.high)}"


def _ends(value: Any) -> list[Any]:
    if isinstance(value, Range):
        return [value.low, value.high]
    if not isinstance(value, str) or len(ends := _BETWEEN.split(normalize(value).removesuffix("まで"))) < 2:
        return []
    if ends[-1].endswith("%") and re.fullmatch(r"[1-9][\d.]*", ends[0]):  # as in 10-40%
        ends[0] += "%"
    return list(map(_as_share, ends))


def _as_share(value: Any) -> Any:
    """0.1 for 10%. Any other value stays as it is."""
    percent = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?) ?%", normalize(value)) if isinstance(value, str) else None
    return f"{Decimal(percent[1]) / 100:f}" if percent else value


def _is_range(name: str, value: Any) -> bool:
    return name != "base" and bool(_ends(value))  # a base is a SPEC, which has colons of its own


def at_lows(given: Mapping[str, Any]) -> dict[str, Any]:
    """The values given, with each range replaced by its low end, and each percentage by its share."""
    return {name: _ends(value)[0] if _is_range(name, value) else _as_share(value) for name, value in given.items()}


def middle(value: Any) -> Any:
    """A range's midpoint, rounded down if the ends are integers over 1 apart. Any other value is unchanged."""
    if not (ends := _ends(value)):
        return value
    low, high = map(float, ends)
    return (low + high) // 2 if low.is_integer() and high.is_integer() and high - low > 1 else (low + high) / 2


def read_ranges(
    owner: str, fields: Mapping[str, RecordField], given: Mapping[str, Any], typeless: bool = False
) -> dict[str, Range]:
    """The given values that are ranges, checked, in the order of the fields.

    The parameters of a text strategy are `typeless`: there, a whole default and whole ends, other than 0:1, make a
    range of whole numbers.
    """
    found = {}
    for word, value in given.items():
        if not _is_range(word, value):
            continue
        if len(ends := _ends(value)) != 2:
            raise refusal(
                "bad_range",
                "cannot read {word}={value}: a range is LOW:HIGH, such as 0.1:0.5",
                word=word,
                value=quoted(value)[1:-1],
            )
        settled = [settle_params(owner, fields, {word: end}) for end in ends]
        name = next(name for name in fields if normalize(name) == normalize(word))
        low, high = (values[name] for values in settled)
        if high < low:
            raise refusal(
                "bad_range",
                "the range {name}={value} runs backwards: write {high}:{low}",
                name=name,
                value=value,
                high=format_value(high),
                low=format_value(low),
            )
        whole = fields[name].item is np.int64
        if isinstance(value, Range):
            if whole and not value.whole:
                raise refusal(
                    "bad_range",
                    "{name} takes whole numbers, and {outer}={value} would give it fractions",
                    name=name,
                    outer=value.name,
                    value=value,
                )
            found[name] = value
        else:
            whole |= typeless and low % 1 == high % 1 == fields[name].default % 1 == 0 and (low, high) != (0, 1)
            found[name] = Range(normalize(name), low, high, whole)
    return {name: found[name] for name in fields if name in found}
