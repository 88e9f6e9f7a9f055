"""Reads ranges and lists of values, such as 2:6, 0:1:0.25 and 1,2,5. Every range is read here."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.parsing.japanese import in_digits
from montecard.sim.parsing.values import GROUPED, Pointed, normalize, read_list, read_real

MAX_POINTS = 100_000

_MARKS = re.compile(r'"[^"]*"|[][(),（），、]')
_STARTS_AS_RANGE = re.compile(r"[-+.\d\s_e]*(:|\.\.\.?\s*\d)|[\d.]+\s*([-–~]|to)\s*[\d.]+$")


def read_values(name: str, given: Any, steps: int, fractions: bool = False) -> list[Any]:
    """The values in a list, with its ranges expanded.

    A range with no step goes up by 1. It is instead cut into about `steps` round steps if an end has a decimal point,
    or if it is 0:1 and `fractions` is true.
    """
    if isinstance(given, range) and given[MAX_POINTS:]:
        raise _too_many(name, given)
    if isinstance(given, str) and re.search(r"\d,0\d\d\b", normalize(given)):
        message = msg("in {name}={given}, a comma parts two values: write thousands without one, as in 1000")
        raise _bad_range(message, name, given)
    values: list[Any] = []
    for item in split_items(given) if isinstance(given, str) else read_list(given):
        if isinstance(item, str) and _STARTS_AS_RANGE.match(text := with_colons(item)):
            values += _range(name, text, steps, fractions)
        else:
            values.append(_as_number(item.item() if hasattr(item, "item") else item))
        if len(values) > MAX_POINTS:
            raise _too_many(name, given)
    if not values or "" in values:
        message = msg("a value is missing in {name}={given}: give a list, as 1,2,5, or a range, as 1:5")
        raise _bad_range(message, name, given)
    return values


def with_colons(text: str) -> str:
    """Rewrites a Japanese range, such as １〜３ or 2人から6人, as 1:3 or 2:6. Other text is only normalised."""
    ends = [in_digits(normalize(end)) for end in re.split("[〜～~:：]|から", text.strip().removesuffix("まで"))]
    is_range = len(ends) > 1 and not text.isascii() and not any(isinstance(_as_number(end), str) for end in ends)
    return ":".join(ends) if is_range else normalize(text)


def split_items(text: str) -> list[str]:
    """Splits text at the commas that are outside brackets and quotes."""
    depth, start, items = 0, 0, []
    for mark in _MARKS.finditer(text):
        depth += (mark[0] in "([（") - (mark[0] in ")]）")
        if depth == 0 and mark[0] in ",，、":
            items.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*items, text[start:].strip()]


def _as_number(item: Any) -> Any:
    if isinstance(item, float):
        return float(f"{item:.15g}")  # numpy.linspace gives 0.09999999999999999 for 0.1
    if not isinstance(item, str):
        return item
    try:
        number = read_real("", item)
    except InputError:
        return item
    return (Pointed if GROUPED.fullmatch(normalize(item)) else int)(number) if number.is_integer() else number


def _bad_range(message: str, name: str, given: object, nearest: Sequence[str] = (), **values: object) -> InputError:
    """The refusal of what was given for `name`, which its message has as {given} or {text}."""
    shown = quoted(given)[1:-1]
    return refusal("bad_range", message, name=name, given=shown, text=shown, **values).blaming(name, given, nearest)


def _too_many(name: str, given: object) -> InputError:
    message = msg("{name}={given} has more than {max_points:,} values, the limit: take a larger step")
    error = refusal("over_limit", message, name=name, given=quoted(given)[1:-1], max_points=MAX_POINTS)
    return error.blaming(name, given)


def _range(name: str, text: str, steps: int, fractions: bool) -> list[float]:
    words = text.split(":")
    if ends := re.fullmatch(r"([\d.]+) ?(?:[-–~]|to) ?([\d.]+)", text):
        meant = ":".join(ends.groups())
        raise _bad_range(
            msg("write the range of {name} as FIRST:LAST, as in {range}"), name, text, [meant], range=meant
        )
    if len(words) not in (2, 3) or any(isinstance(_as_number(word), str) for word in words):
        message = msg(
            "cannot read the range {name}={text}: write a range as FIRST:LAST or FIRST:LAST:STEP, "
            "such as 10:70 or 0:1:0.25"
        )
        raise _bad_range(message, name, text)
    first, last, *step = (Decimal(repr(_as_number(word))) for word in words)
    if step and step[0] <= 0:
        raise _bad_range(msg("the step of the range {name}={text} must be above 0"), name, text)
    if last < first:
        turned = ":".join([words[1], words[0], *words[2:]])
        message = msg("the range {name}={text} runs backwards: write {turned}")
        raise _bad_range(message, name, text, [turned], turned=turned)
    if not step and (
        "." in text or (fractions and (first, last) == (0, 1)) or first != int(first) or last != int(last)
    ):
        return spread(float(first), float(last), steps)
    size = step[0] if step else Decimal(1)
    if (last - first) / size >= MAX_POINTS:
        raise _too_many(name, text)
    numbers = [first + size * place for place in range(int((last - first) / size) + 1)]
    return [_plain_number(number) for number in dict.fromkeys([*numbers, last])]


def _plain_number(number: Decimal) -> float:
    return int(number) if number == int(number) else float(number)


def spread(low: float, high: float, steps: int) -> list[float]:
    """`low`, `high` and the round numbers between them, which cut the range into at least `steps` steps."""
    first, last = Decimal(repr(low)), Decimal(repr(high))
    if first == last:
        return [_plain_number(first)]
    rough = (last - first) / steps
    step = max(size for digit in (1, 2, 5) if (size := Decimal(digit).scaleb(rough.adjusted())) <= rough)
    between = [step * place for place in range(math.floor(first / step) + 1, math.ceil(last / step))]
    return [_plain_number(number) for number in (first, *between, last)]
