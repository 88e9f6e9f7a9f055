"""How figures are written, on pages and in charts."""

import math
from decimal import Decimal

from montecard.sim.language import tr, tr_n


def decimals(low: float | None, high: float | None, least: int = 1, most: int = 4) -> int:
    """Enough decimal places to show how wide an interval is."""
    if low is None or high is None or high <= low:
        return least
    return min(max(math.ceil(-math.log10((high - low) / 2)), least), most)


def number(value: float | None, places: int = 2, signed: bool = False) -> str:
    if value is None:
        return "-"
    rounded = round(value, places) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{places}f}"


def significant(value: float, digits: int) -> str:
    """Rounded to so many digits, and never with an exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):,f}"


def percent(value: float | None, places: int = 1, signed: bool = False) -> str:
    return "-" if value is None else number(100 * value, places, signed) + "%"


def with_interval(
    value: float | None, low: float | None, high: float | None, as_percent: bool = False, signed: bool = False
) -> tuple[str, str]:
    """A figure and its interval, such as "31.7%" and "31.6% to 31.8%"."""
    form = percent if as_percent else number
    if low is None or high is None:
        return form(value, signed=signed), tr("too few games")
    places = decimals(100 * low, 100 * high, 1, 3) if as_percent else decimals(low, high, 2)
    return form(value, places, signed), span(form(low, places, signed), form(high, places, signed))


def span(low: object, high: object) -> str:
    return tr("{low} to {high}", low=low, high=high)


def points(figure: str) -> str:
    """A difference between two rates, such as "+1.5 points", from its figure, with or without a % sign."""
    figure = figure.replace("%", "")
    return tr_n("{figure} point", "{figure} points", 1 if figure.lstrip("+-") == "1" else 2, figure=figure)
