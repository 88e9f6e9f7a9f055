"""Draws curves: lines with bands over numbers, or dots with bars over names, in one panel or in small multiples."""

import itertools
import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from montecard.reports.charts import Curves, Panel, Point, Series, frame, style
from montecard.reports.charts.frame import Frame, Handles, Setting
from montecard.reports.charts.style import COLOURS, INK, MUTED, height_of, wrapped
from montecard.sim.language import tr

MOST_INCHES = 60.0
MARK = 0.085  # inches across a marker, with a little air
LEAST_SHARE_SEEN = 0.015  # of a panel's height: a narrower interval lies under its line


def _points(panels: Sequence[Panel]) -> list[Point]:
    return [point for panel in panels for series in panel.series for point in series.points]


class _Grid:
    """The size and the shared x-axis of a chart's panels. `is_joined` if that axis has numbers, and not names."""

    def __init__(self, chart: Curves, setting: Setting) -> None:
        self.ats = list(dict.fromkeys(point.at for point in _points(chart.panels)))
        is_numeric = all(isinstance(at, numbers.Real) and not isinstance(at, bool) for at in self.ats)
        self.is_joined, count = is_numeric and len(self.ats) > 1, len(chart.panels)
        most_columns = 1 if not self.is_joined and len(self.ats) > 4 else 3 if setting.wide else 1 + (count > 2)
        self.columns = math.ceil(count / math.ceil(count / most_columns))
        most_series = max(len(panel.series) for panel in chart.panels)
        needed = 0 if self.is_joined else len(self.ats) * max(0.25, (most_series + 1) * MARK) + 1.2
        self.width = max(setting.width + 0.6 * (self.columns > 1 and not setting.wide), min(needed, MOST_INCHES))
        self.each_width = self.width / self.columns - 0.9
        self.each_height = (2.0 if setting.wide else 2.7) if count <= self.columns else 1.7

    def place(self, point: Point) -> float:
        return float(point.at if self.is_joined else self.ats.index(point.at))

    @property
    def inch(self) -> float:
        """How much of the x-axis an inch holds."""
        return float((1.1 * (max(self.ats) - min(self.ats)) if self.is_joined else len(self.ats)) / self.each_width)


def _collide(grid: _Grid, panel: Panel, span: float) -> bool:
    """Whether the markers of two series would touch. `span` is the height of the panel, in its own units."""
    marks = sorted((grid.place(point), point.value) for point in _points([panel]) if point.value is not None)
    pairs = itertools.pairwise(marks)
    return any(x == other and high - low < span * MARK / grid.each_height for (x, low), (other, high) in pairs)


def _shifts(grid: _Grid, panel: Panel, span: float) -> list[float] | None:
    """How far each series moves sideways, so that no markers overlap. None if there is no room for markers."""
    count, places = len(panel.series), sorted({grid.place(point) for point in _points([panel])})
    step = min((high - low for low, high in itertools.pairwise(places)), default=math.inf)
    if grid.is_joined and not _collide(grid, panel, span):
        return [0.0] * count if step >= MARK * grid.inch else None
    if grid.is_joined and (step != 1 or count * MARK * grid.inch > 0.6):  # only a count can be moved and still be read
        return None
    return [(place - (count - 1) / 2) * MARK * grid.inch for place in range(count)]


def _curve(axes: Axes, grid: _Grid, series: Series, look: int, shift: float | None, count: int) -> Line2D:
    (values, lows, highs), colour = frame.figures_of(series.points), COLOURS[look % len(COLOURS)]
    places = np.array([grid.place(point) + (shift or 0) for point in series.points])
    marker = "" if shift is None and len(places) > 1 else style.MARKERS[look % len(style.MARKERS)]
    if marker:
        axes.vlines(places, lows, highs, colors=colour, linewidth=1.2)
    if grid.is_joined:
        axes.fill_between(places, lows, highs, color=colour, alpha=min(0.2, 0.8 / count), linewidth=0)
    dashes: Any = style.DASHES[look // len(COLOURS) % len(style.DASHES)] if grid.is_joined else ""
    (line,) = axes.plot(places, values, color=colour, marker=marker, markersize=4.5, linestyle=dashes, linewidth=1.6)
    marked = np.array([point.marked for point in series.points], bool)
    axes.scatter(places[marked], values[marked], s=150, facecolors="none", edgecolors=INK, linewidths=1.4, zorder=4)
    return line


def _notes(axes: Axes, grid: _Grid, series: Series) -> None:
    """Writes the points' notes above them."""
    look: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "bottom", "size": style.SMALL + 1}
    look["bbox"] = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5}
    for point in series.points:
        if point.note and point.value is not None:
            note = wrapped(point.note, grid.each_width / len(series.points), look["size"], 3)
            axes.annotate(note, (grid.place(point), point.high or point.value), (0, 7), **look)
            axes.margins(x=0.12, y=0.14 + 0.07 * note.count("\n"))


def _through(axes: Axes, grid: _Grid, places: ArrayLike, heights: np.ndarray, look: dict[str, Any]) -> None:
    """Draws a line through some points or, over names, a short one at each."""
    if grid.is_joined:
        axes.plot(places, heights, **look)
    else:
        axes.hlines(heights, np.subtract(places, 0.45), np.add(places, 0.45), **look)


def _yardsticks(axes: Axes, grid: _Grid, panel: Panel, colours: Sequence[str]) -> None:
    """Draws each yardstick once if all series share it, and else for each series in its colour."""
    points = _points([panel])
    for each in frame.yardsticks(panel.axis, points):
        marks = sorted({(grid.place(point), at) for point, at in zip(points, each.heights(points), strict=True)})
        places, heights = np.array(marks).T
        if len(set(heights)) == 1:
            axes.axhline(heights[0], **each.look)
        elif len(set(places)) == len(places):
            _through(axes, grid, places, heights, each.look)
        else:
            for series, colour in zip(panel.series, colours, strict=True):
                own: dict[str, Any] = each.look | {"color": colour}
                _through(axes, grid, [grid.place(point) for point in series.points], each.heights(series.points), own)


def _span(panels: Sequence[Panel]) -> float:
    """The range of the values, their intervals and their guides in some panels."""
    points, guides = _points(panels), [panel.axis.reference for panel in panels]
    every = [each for point in points for each in (point.value, point.low, point.high, point.idle)] + guides
    every += [] if panels[0].axis.change else [point.share for point in points]
    known = [each for each in every if each is not None]
    return max(known, default=0) - min(known, default=0)


def _interval_key(chart: Curves, joined: bool) -> Handles:
    """The legend's entry for the intervals, which says so if they are too narrow to be seen."""
    shares = []
    for panel in chart.panels:
        _, lows, highs = frame.figures_of(_points([panel]))
        if np.any(highs > lows):
            shares.append(np.nanmax(highs - lows) / _span([panel]))
    if not shares:
        return {}
    handle = Patch(color=MUTED, alpha=0.2, linewidth=0) if joined else Line2D([], [], c=MUTED, ls="", marker="|", ms=10)
    return {tr("95% interval, too narrow to see") if max(shares) < LEAST_SHARE_SEEN else tr("95% interval"): handle}


def legend(chart: Curves, is_joined: bool = True) -> Handles:
    """The legend's entries, other than those of the series."""
    keys = {key: look for each in chart.panels for key, look in frame.guide_keys(each.axis, _points([each])).items()}
    if chart.marked_label and any(point.marked for point in _points(chart.panels)):
        keys[chart.marked_label] = Line2D([], [], ls="", marker="o", ms=11, mfc="none", mec=INK, mew=1.4)
    return keys | _interval_key(chart, is_joined)


def _set_x_axis(axes: Axes, grid: _Grid, labels: Sequence[str], upright: bool) -> None:
    if not grid.is_joined:
        axes.set_xticks(range(len(grid.ats)), labels, rotation=90 * upright)
        axes.set_xlim(-0.6, len(grid.ats) - 0.4)
        return
    is_whole, span = all(float(at).is_integer() for at in grid.ats), max(grid.ats) - min(grid.ats)
    most = max(2, int(grid.each_width / (0.14 * len(f"{max(grid.ats):,.10g}") + 0.16)))
    axes.xaxis.set_major_locator(MaxNLocator(most, integer=is_whole or span >= 3, steps=[1, 2, 5, 10], min_n_ticks=2))
    axes.xaxis.set_major_formatter(lambda value, _: f"{round(value, 10) + 0.0:,.10g}".replace("-", "−"))


def draw(chart: Curves, setting: Setting) -> Frame:
    """Draws each panel's series. Panels of one measure share their scale."""
    grid, count = _Grid(chart, setting), len(chart.panels)
    looks = list(dict.fromkeys(series.name for panel in chart.panels for series in panel.series))
    names, each_name = list(map(str, grid.ats)), grid.each_width / len(grid.ats)
    labels, upright, label_height = ([], False, 0.2) if grid.is_joined else style.slanted(names, each_name)
    titles = [wrapped(panel.title, grid.each_width + 0.2, most_lines=3) for panel in chart.panels]
    x_label = wrapped(chart.x_label, grid.each_width + 0.3, most_lines=3)
    row_height = grid.each_height + label_height + max(map(height_of, titles)) + 0.25
    height, handles = math.ceil(count / grid.columns) * row_height + height_of(x_label), legend(chart, grid.is_joined)
    framed = Frame(chart, setting, grid.width, height, [*(looks if looks[1:] else []), *handles])

    panels, first_with = framed.panels(count, grid.columns), dict[str, Axes]()
    for place, (axes, panel, title) in enumerate(zip(panels, chart.panels, titles, strict=True)):
        if first_with.setdefault(panel.axis.label, axes) is not axes:
            axes.sharey(first_with[panel.axis.label])
        if place:
            axes.sharex(panels[0])
        shifts = _shifts(grid, panel, _span([each for each in chart.panels if each.axis.label == panel.axis.label]))
        for at, series in enumerate(panel.series):
            shift = shifts[at] if shifts else None
            handles[series.name] = _curve(axes, grid, series, looks.index(series.name), shift, len(panel.series))
        if len(panel.series) == 1:
            _notes(axes, grid, panel.series[0])
        _yardsticks(axes, grid, panel, [COLOURS[looks.index(each.name) % len(COLOURS)] for each in panel.series])
        frame.set_value_axis(axes, panel.axis, _points([panel]), upright=True, inches=grid.each_height)
        if place % grid.columns and chart.panels[place - 1].axis.label == panel.axis.label:
            axes.set_ylabel("")
        axes.set_title(title, loc="left")
        axes.set_xlabel(x_label if place + grid.columns >= count else "")
        _set_x_axis(axes, grid, labels, upright)
    for label, axes in first_with.items():
        alike = [panel for panel in chart.panels if panel.axis.label == label]
        frame.keep_in_range(axes, alike[0].axis, _points(alike), upright=True)
    framed.add_legend(handles)
    return framed
