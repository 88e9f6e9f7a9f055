"""Reads numbers, switches and lists, whether they were typed as text or given as Python values."""

import math
import numbers
import re
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.japanese import as_english, in_digits

_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.ASCII)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*", re.ASCII)
_SWITCHES = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


class Pointed(int):
    """An integer typed like 10.000, which means ten where fractions are allowed and is ambiguous elsewhere."""

    def __str__(self) -> str:
        return f"{int(self)}.000"


def normalize(text: object) -> str:
    """Text in Unicode NFKC form (so without full-width letters), case-folded and stripped of outer spaces."""
    return unicodedata.normalize("NFKC", str(text)).replace("\u2212", "-").strip().casefold()


def _number(value: Any) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    if isinstance(value, numbers.Real):
        return Decimal(float(value)) if math.isfinite(value) else None
    text = in_digits(normalize(value)) if isinstance(value, str) else ""
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def read_whole(name: str, value: Any, low: int, high: int) -> int:
    """A whole number within bounds: also `1e6`, `1_000_000`, and `1,000,000` as results write it, and `100万`."""
    number = _number(value)
    if isinstance(value, str | Pointed) and (grouped := GROUPED.fullmatch(normalize(value))):
        number = Decimal(grouped[0].replace(grouped[1], ""))
        if grouped[1] == ".":  # where points part the thousands, 10.000 must not pass for ten
            readings = [int(each) for each in (number, _number(value)) if each and each == int(each)]
            valid = [each for each in readings if low <= each <= high]
            fix = tr("write it with no point, as in {value}", value=(valid or readings)[0])
            message = msg("{name}={grouped} can be read in two ways: {fix}")
            raise refusal("ambiguous_number", message, name=name, grouped=grouped[0], fix=fix).blaming(
                name, grouped[0], valid
            )
    nearest = [] if number is None else [round(min(max(number, Decimal(low)), Decimal(high)))]
    if number is None or number != number.to_integral_value():
        message, shown = msg("{name} must be a whole number from {low:,} to {high:,}, not {value}"), quoted(value)
    elif not low <= number <= high:
        message, shown = msg("{name}={value} is out of range: it must be from {low:,} to {high:,}"), quoted(value)[1:-1]
    else:
        return int(number)
    raise refusal("bad_value", message, name=name, value=shown, low=low, high=high).blaming(name, value, nearest)


def read_real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number within bounds."""
    number = _number(value)
    if number is None or not math.isfinite(float(number)):
        if math.isfinite(low) and math.isfinite(high):
            message = msg("{name} must be a number from {low:g} to {high:g}, not {value}")
        else:
            message = msg("{name} must be a number, not {value}")
        raise InputError(tr(message, name=name, low=low, high=high, value=quoted(value)), name, value, code="bad_value")
    if not low <= float(number) <= high:
        message = msg("{name}={value} is out of range: it must be from {low:g} to {high:g}")
        error = refusal("bad_value", message, name=name, value=quoted(value)[1:-1], low=low, high=high)
        raise error.blaming(name, value, [low if number < low else high])
    return float(number)


def read_switch(name: str, value: Any) -> bool:
    """True or false, from such words as on, no, 1 and あり."""
    word = as_english(normalize(value), _SWITCHES)
    if word not in _SWITCHES:
        raise refusal("bad_value", "{name} must be true or false, not {value}", name=name, value=quoted(value)).blaming(
            name, value, [True, False]
        )
    return _SWITCHES[word]


def read_list(value: Any) -> list[Any]:
    """The items of a Python sequence, or of text with commas between them."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).replace("\u3001", ",").strip().removeprefix("[").removesuffix("]")
        return [item.strip() for item in text.split(",")] if text.strip() else []
    if hasattr(value, "flat"):  # a NumPy array, found so because `--help` would otherwise wait for NumPy's import
        return list(value.ravel().tolist())
    return list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) else [value]


def format_value(value: Any) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(format_value, value)) or "none"
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else str(value)


def command_text(*words: object) -> str:
    """Joins words into a command line, in double quotes where all shells agree, or else in this system's quoting."""

    def in_quotes(word: str) -> str:
        if shlex.quote(word) == word:
            return word
        if sys.platform == "win32":  # a doubled quote, unlike an escaped one, does not end the quoting for cmd.exe
            return '"{}"'.format(re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""'))
        return shlex.quote(word) if re.search(r'["$`\\]|!(?!=)', word) else f'"{word}"'

    return " ".join(in_quotes(str(word)) for word in words)


def call_text(name: str, values: Mapping[str, Any]) -> str:
    """A name with its parameters, as in `name(a=1, b=2)`, or the bare name."""
    return f"{name}({', '.join(f'{key}={format_value(value)}' for key, value in values.items())})" if values else name
