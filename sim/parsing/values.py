"""Reads numbers, switches and lists, whether they were typed as text or given as Python values."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from montecard.sim.errors import InputError, quoted

_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.ASCII)
_SWITCHES = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def plain(text: object) -> str:
    """Text with full-width forms, letter case and outer spaces evened out."""
    return unicodedata.normalize("NFKC", str(text)).replace("\u2212", "-").strip().casefold()


def _number(value: Any) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    if isinstance(value, numbers.Real):
        return Decimal(float(value)) if math.isfinite(value) else None
    return Decimal(plain(value)) if isinstance(value, str) and _NUMBER.fullmatch(plain(value)) else None


def read_whole(name: str, value: Any, low: int, high: int) -> int:
    """A whole number within bounds. `1e6` and `1_000_000` are whole numbers too."""
    number = _number(value)
    if number is None or number != number.to_integral_value():
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}")
    if not low <= number <= high:
        raise InputError(f"{name}={quoted(value)[1:-1]} is out of range: it must be from {low:,} to {high:,}")
    return int(number)


def read_real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number within bounds."""
    number = _number(value)
    if number is None or not math.isfinite(float(number)):
        bounds = f" from {low:g} to {high:g}" if math.isfinite(low) and math.isfinite(high) else ""
        raise InputError(f"{name} must be a number{bounds}, not {quoted(value)}")
    if not low <= float(number) <= high:
        raise InputError(f"{name}={quoted(value)[1:-1]} is out of range: it must be from {low:g} to {high:g}")
    return float(number)


def read_switch(name: str, value: Any) -> bool:
    if plain(value) not in _SWITCHES:
        raise InputError(f"{name} must be true or false, not {quoted(value)}")
    return _SWITCHES[plain(value)]


def read_list(value: Any) -> list[Any]:
    """The items of a Python sequence, or of text with commas between them."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).replace("\u3001", ",").strip().removeprefix("[").removesuffix("]")
        return [item.strip() for item in text.split(",")] if text.strip() else []
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    return list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) else [value]


def written(value: Any) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(written, value)) or "none"
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else str(value)
