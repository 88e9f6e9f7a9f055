"""One grammar for charts: of a result's dimensions, one runs along the bottom, one makes lines, and the rest panels.

Measures have axes of their own, and so are always in separate panels.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from montecard.reports.charts import (
    Axis,
    Chart,
    Curves,
    Forest,
    HeatMap,
    HeatSheet,
    Level,
    Panel,
    Point,
    Reading,
    Readings,
    Series,
    Titled,
)
from montecard.sim.errors import refusal, unknown
from montecard.sim.language import joined, msg, tr
from montecard.sim.parsing.values import normalize

PLAYERS = "players"  # the dimension of player counts
MOST_LINES = 8  # more cannot be told apart, and become the rows of a heat map
MOST_PANELS = 24
MOST_FOREST_ROWS = 120


@dataclass(frozen=True)
class Roles:
    """The dimensions that run along the bottom, make the lines and make the panels. Any may be left open."""

    x: str | None = None
    lines: str | None = None
    panels: Sequence[str] = ()

    @property
    def named(self) -> list[str]:
        return [name for name in (self.x, self.lines, *self.panels) if name]


def level(name: str) -> Level:
    """A level that is known by its name alone."""
    return Level(name, name)


def _levels(items: Iterable[Reading], dimension: str) -> list[Level]:
    """A dimension's levels, once for each name: numbers in order, and names as they come."""
    found = list({each.levels[dimension].name: each.levels[dimension] for each in items}.values())
    return found if any(isinstance(each.at, str) for each in found) else sorted(found, key=lambda each: each.at)


def varying(readings: Readings | None) -> list[str]:
    """The dimensions that have more than one level."""
    return [name for name in readings.dimensions if _levels(readings.items, name)[1:]] if readings else []


def _completed(readings: Readings, roles: Roles) -> Roles:
    """Gives the open roles to the remaining dimensions, in their order."""
    left = [name for name in varying(readings) or list(readings.dimensions)[:1] if name not in roles.named]
    if not (roles.x or left):
        raise refusal("conflicting_options", "nothing is left to run along the bottom of this chart")
    x = roles.x or left.pop(0)
    lines = roles.lines or (left.pop(0) if left else None)
    return Roles(x, lines, [*roles.panels, *left])


def _panels(readings: Readings, dimensions: Sequence[str]) -> dict[tuple[Axis, str], list[Reading]]:
    """The readings of each panel, by its axis and its title."""
    found: dict[tuple[Axis, str], list[Reading]] = {}
    for each in readings.items:
        found.setdefault((each.axis, tr(", ").join(each.levels[name].name for name in dimensions)), []).append(each)
    return found


def _fields(heading: Titled, readings: Readings, panels: int) -> dict[str, Any]:
    """The fields that all kinds of chart have."""
    cut = tr("These are the first {shown} of {n:,} panels.", shown=MOST_PANELS, n=panels) * (panels > MOST_PANELS)
    subtitle = joined(heading.subtitle, cut)
    return {"name": heading.name, "title": heading.title, "subtitle": subtitle, "readings": readings}


def _curves(heading: Titled, readings: Readings, roles: Roles, marked_label: str) -> Curves:
    x, panels, groups = roles.named[0], [], _panels(readings, roles.panels)
    for (axis, title), items in list(groups.items())[:MOST_PANELS]:
        lines: dict[str, list[Point]] = {each.name: [] for each in _levels(items, roles.lines)} if roles.lines else {}
        for each in items:
            name = each.levels[roles.lines].name if roles.lines else ""
            lines.setdefault(name, []).append(replace(each.point, at=each.levels[x].at))
        if not any(isinstance(each.levels[x].at, str) for each in items):
            lines = {name: sorted(points, key=lambda point: point.at) for name, points in lines.items()}
        panels.append(Panel(axis, [Series(*line) for line in lines.items()], title))
    told = _fields(heading, readings, len(groups))
    return Curves(**told, x_label=readings.dimensions[x], panels=panels, marked_label=marked_label)


def _short(each: Level) -> str:
    return each.at if isinstance(each.at, str) else f"{each.at:,.10g}"


def heat_map(heading: Titled, readings: Readings, rows: str, columns: str, marked_label: str = "") -> HeatMap:
    """The readings of one measure as heat maps. Win rates at several player counts become multiples of a fair share."""
    shares = {each.point.share for each in readings.items}
    shown = in_fair_shares(readings) if len(shares) > 1 and not readings.items[0].axis.change else readings
    down, across = _levels(shown.items, rows), _levels(shown.items, columns)
    groups, sheets = _panels(shown, [name for name in varying(shown) if name not in (rows, columns)]), []
    for (_, title), items in list(groups.items())[:MOST_PANELS]:
        found = {(each.levels[rows].name, each.levels[columns].name): each.point for each in items}
        sheets.append(
            HeatSheet([[found.get((y.name, x.name), Point(None, None)) for x in across] for y in down], title)
        )
    axis = shown.items[0].axis
    if len(shares) == 1 and None not in shares and axis.reference is None:
        axis = replace(axis, reference=shares.pop(), reference_label=tr("fair share"))
    return HeatMap(
        **_fields(heading, readings, len(groups)),
        axis=axis,
        row_label=readings.dimensions[rows],
        row_names=list(map(_short, down)),
        column_label=readings.dimensions[columns],
        column_names=list(map(_short, across)),
        sheets=sheets,
        marked_label=marked_label,
    )


def _highest_first(readings: Readings, dimension: str) -> Readings:
    """The readings in the order of their levels' totals in one dimension, unless they have an order of their own."""
    totals: dict[str, float] = defaultdict(float)
    for each in readings.items:
        totals[each.levels[dimension].name] += (each.point.value or 0) / (each.point.share or 1)
    ranked = sorted(readings.items, key=lambda each: -totals[each.levels[dimension].name])
    return readings if readings.is_ordered else replace(readings, items=ranked)


def arranged(heading: Titled, readings: Readings, marked_label: str = "", roles: Roles | None = None) -> Chart:
    """The chart that suits some readings. Roles that are not given go to the dimensions in their order."""
    given, items = roles or Roles(), readings.items
    roles, has_one_axis = _completed(readings, given), len({each.axis for each in items}) == 1
    x, *others = roles.named
    is_named = isinstance(items[0].levels[x].at, str) or len(items) == 1
    if has_one_axis and is_named and not (others or given.x) and len(items) <= MOST_FOREST_ROWS:
        points = [replace(each.point, at=each.levels[x].name) for each in items]
        told = _fields(heading, readings, 1)
        return Forest(
            **told, axis=items[0].axis, points=points, marked_label=marked_label, keeps_order=readings.is_ordered
        )
    if has_one_axis and roles.lines and not given.lines and len(_levels(items, roles.lines)) > MOST_LINES:
        return heat_map(heading, _highest_first(readings, roles.lines), roles.lines, x, marked_label)
    return _curves(heading, readings, roles, marked_label)


def _in_shares(axis: Axis, point: Point) -> tuple[Axis, Point]:
    if not (share := point.share):
        return axis, point
    value, low, high, idle = (each and each / share for each in (point.value, point.low, point.high, point.idle))
    label = tr("{measure}, as a multiple of the fair share", measure=axis.label)
    line = (0.0, axis.reference_label) if axis.change else (1.0, tr("fair share"))
    scaled = Axis(label, False, *line, change=axis.change, times=True, idle_label=axis.idle_label)
    return scaled, replace(point, value=value, low=low, high=high, share=None, idle=idle)


def in_fair_shares(readings: Readings) -> Readings:
    """The readings, with each win rate as a multiple of its fair share."""
    return replace(
        readings, items=[Reading(each.levels, *_in_shares(each.axis, each.point)) for each in readings.items]
    )


def _dimension(readings: Readings | None, option: str, given: str) -> str:
    names: Mapping[str, str] = {normalize(name): name for name in varying(readings)}
    if not names:
        raise refusal("no_chart", "this chart can be arranged in one way only").blaming(option, given)
    if normalize(given) not in names:
        raise unknown("dimension", given, list(names.values()), tr("in this chart"), option)
    return names[normalize(given)]


def rearranged(chart: Chart, roles: Roles, relative: bool = False) -> Chart:
    """A chart as the user arranges it. With `relative`, its win rates are multiples of the fair share."""
    if not (roles.named or relative):
        return chart
    readings = chart.readings
    roles = Roles(
        roles.x and _dimension(readings, "x", roles.x),
        roles.lines and _dimension(readings, "lines", roles.lines),
        [_dimension(readings, "panels", name) for name in roles.panels],
    )
    if len(set(roles.named)) < len(roles.named):
        raise refusal("conflicting_options", "--x, --lines and --panels each need a dimension of their own")
    if readings is None or (relative and not any(each.point.share for each in readings.items)):
        message = msg("--relative is for a chart that compares win rates, and this one does not")
        raise refusal("conflicting_options", message).blaming("relative", True)
    return arranged(chart, in_fair_shares(readings) if relative else readings, chart.marked_label, roles)
