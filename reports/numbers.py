"""Formats numbers and figures (estimates with their confidence intervals) for report pages and charts."""

import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TypedDict, TypeVar

from montecard.analyses.results.play import WinRate
from montecard.analyses.results.shared import Figure, Interval
from montecard.analyses.stats.intervals import critical_value, shared_confidence
from montecard.sim.language import tr, tr_n

T = TypeVar("T")


class PercentOrNot(TypedDict):
    """Whether a figure is written as a percentage. Every measure in a result says so."""

    percent: bool


RATE: PercentOrNot = {"percent": True}
MOST_EXTRA_PLACES = 2  # to tell figures apart
NO_FIGURE: Figure = {"value": None, "low": None, "high": None}


def known(value: T | None) -> T:
    """Returns an optional value that must be present here, and raises ValueError if it is None."""
    if value is None:
        raise ValueError("a figure is missing")
    return value


def wins(row: WinRate) -> Figure:
    """A row's win rate as a figure."""
    return {"value": row["win_rate"], "low": row["win_low"], "high": row["win_high"]}


def side_of(interval: Interval, bound: float = 0) -> int:
    """1 if an interval lies wholly above a bound, -1 if wholly below it, and else 0."""
    low, high = interval["low"], interval["high"]
    return 0 if low is None or high is None else int(low > bound) - int(high < bound)


def is_above(upper: Interval, lower: Interval) -> bool:
    """Whether one interval lies wholly above another."""
    return lower["high"] is not None and side_of(upper, lower["high"]) > 0


def is_clear(change: Interval) -> bool:
    """Whether a difference is statistically significant: its interval excludes 0."""
    return side_of(change) != 0


def is_exact(interval: Interval) -> bool:
    """Whether an interval has no width."""
    return interval["low"] is not None and interval["low"] == interval["high"]


def widened(figure: Figure, comparisons: int) -> Figure:
    """A figure whose interval is stretched so that it allows for so many comparisons."""
    value, low, high = figure["value"], figure["low"], figure["high"]
    if value is None or low is None or high is None:
        return figure
    stretch = critical_value(shared_confidence(comparisons)) / critical_value()
    return {"value": value, "low": value + stretch * (low - value), "high": value + stretch * (high - value)}


def decimals(low: float | None, high: float | None, least: int = 1, most: int = 4) -> int:
    """Enough decimal places to show how wide an interval is."""
    if low is None or high is None or high <= low:
        return least
    return min(max(math.ceil(-math.log10((high - low) / 2)), least), most)


def decimals_in(text: str) -> int:
    """The decimal places of a written number."""
    return len(text.removesuffix("%").partition(".")[2])


def number(value: float | None, places: int = 2, signed: bool = False) -> str:
    """A number to so many decimal places, or a dash for none."""
    if value is None:
        return "-"
    rounded = round(value, places) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{places}f}"


def significant(value: float, digits: int) -> str:
    """A number rounded to `digits` significant digits, written with no exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):,f}"


def percent(value: float | None, places: int = 1, signed: bool = False) -> str:
    """A rate as a percentage, or a dash for none."""
    return "-" if value is None else number(100 * value, places, signed) + "%"


def span(low: object, high: object) -> str:
    """A range, such as "3 to 5"."""
    return tr("{low} to {high}", low=low, high=high)


def points(figure: str) -> str:
    """A difference between two rates, such as "+1.5 points", from its figure, with or without a % sign."""
    figure = figure.replace("%", "")
    return tr_n("{figure} point", "{figure} points", 1 if figure.lstrip("+-") == "1" else 2, figure=figure)


def in_points(measure: PercentOrNot, change: str) -> str:
    """A written change with its unit, which for a rate is percentage points."""
    return points(change) if measure["percent"] and change != "-" else change


def with_interval(
    value: float | None, low: float | None, high: float | None, as_percent: bool = False, signed: bool = False
) -> tuple[str, str]:
    """An estimate and its interval, such as "31.7%" and "31.6% to 31.8%"."""
    form = percent if as_percent else number
    if low is None or high is None:
        return form(value, signed=signed), tr("too few games")
    if as_percent and not signed and value is not None and 0 <= value <= 1:
        low, high = max(low, 0), min(high, 1)
    places = decimals(100 * low, 100 * high, 1, 3) if as_percent else decimals(low, high, 2)
    return form(value, places, signed), span(form(low, places, signed), form(high, places, signed))


def _places_that_matter(figure: Figure, scale: int) -> int:
    """The decimal places for two significant digits, or fewer if its interval makes them idle."""
    size = abs(known(figure["value"])) * scale
    places = max(0, 1 - math.floor(math.log10(size))) if size else 0
    if figure["low"] is None or figure["high"] is None or is_exact(figure):
        return min(places, 4)
    return min(places, decimals(scale * figure["low"], scale * figure["high"], least=0, most=6) + 1)


def side_by_side(figures: Sequence[Figure], as_percent: bool = False, signed: bool = False) -> list[str]:
    """Some figures with as many digits as matter: the same for all, and enough to tell those apart that differ."""
    form, scale = (percent, 100) if as_percent else (number, 1)
    given = sorted((each for each in figures if each["value"] is not None), key=lambda each: known(each["value"]))
    places = _places_that_matter(max(given, key=lambda each: abs(known(each["value"]))), scale) if given else 0
    pairs = itertools.pairwise(given)
    apart = [(low["value"], high["value"]) for low, high in pairs if is_above(high, low)]
    ends = (0, 1) if as_percent and not signed else (0,)  # a figure that is not nothing or all must not read so
    apart += [(each["value"], end) for each in given for end in ends if side_of(each, end)]
    for _ in range(MOST_EXTRA_PLACES):
        places += any(form(one, places) == form(other, places) for one, other in apart)
    return [form(each["value"], places, signed) for each in figures]


def briefly(measure: PercentOrNot, figure: Figure, is_change: bool = False) -> str:
    """A figure for a sentence, with as many digits as matter, such as "32%", "19" or "+1.2 points"."""
    (text,) = side_by_side([figure], measure["percent"], is_change)
    return in_points(measure, text) if is_change else text


def figure_cells(measure: PercentOrNot, figure: Figure, is_change: bool = False) -> tuple[str, str]:
    """A figure and its interval, as two cells. A change has its sign, and no % since it is in percentage points."""
    if figure["value"] is None:
        return "-", tr("undefined")
    value, interval = with_interval(figure["value"], figure["low"], figure["high"], measure["percent"], is_change)
    if is_exact(figure):
        interval = tr("exact")
    return (value.replace("%", ""), interval.replace("%", "")) if is_change else (value, interval)


def alone(measure: PercentOrNot, figure: Figure, is_change: bool = False) -> str:
    """A figure without its interval, such as "31.7%" or "+1.2 points"."""
    value = figure_cells(measure, figure, is_change)[0]
    return in_points(measure, value) if is_change else value


def in_full(measure: PercentOrNot, figure: Figure) -> str:
    """A figure with its interval, such as "31.7% (31.6% to 31.8%)"."""
    value, interval = figure_cells(measure, figure)
    return value if is_exact(figure) or figure["value"] is None else with_detail(value, interval)


def with_detail(name: object, detail: object) -> str:
    """A text with its detail, if it has one, in brackets after it."""
    return tr("{name} ({detail})", name=name, detail=detail) if detail != "" else str(name)


def flat_figure(name: str, figure: Mapping[str, object] | None) -> dict[str, object]:
    """A figure as three columns of a table: NAME, NAME_low and NAME_high."""
    figure = figure or NO_FIGURE
    return {name: figure["value"], f"{name}_low": figure["low"], f"{name}_high": figure["high"]}
