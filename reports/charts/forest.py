"""Draws forest plots."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from montecard.reports.charts import Forest, frame, style
from montecard.reports.charts.frame import Frame, Handles, Setting
from montecard.reports.charts.style import COLOURS, height_of, width_of, wrapped
from montecard.reports.numbers import side_by_side
from montecard.sim.language import tr


def _notes(chart: Forest) -> list[str]:
    """What stands at the end of each row: its note and its figure."""
    axis, unit = chart.axis, "×" * chart.axis.times
    figures = side_by_side([point.figure for point in chart.points], axis.percent, axis.change)
    figures = [text.removesuffix("%" * axis.change).replace("-", "−") + unit for text in figures]
    return [f"{point.note}  {text}" for point, text in zip(chart.points, figures, strict=True)]


def legend(chart: Forest) -> Handles:
    """The legend's entries."""

    def key(colour: str, line: Any = "-") -> Line2D:
        return Line2D([], [], color=colour, marker="o", linewidth=2.2, linestyle=line)

    has_bars = any(point.low != point.high for point in chart.points)
    keys: Handles = {tr("estimate and 95% interval"): key(COLOURS[0])} if has_bars else {}
    if chart.marked_label and any(point.marked for point in chart.points):
        keys[chart.marked_label] = key(style.ACCENT, "")
    return keys | frame.guide_keys(chart.axis, chart.points)


def _yardsticks(axes: Axes, chart: Forest, places: np.ndarray) -> None:
    for each in frame.yardsticks(chart.axis, chart.points):
        heights = each.heights(chart.points)
        if len(set(heights)) == 1:
            axes.axvline(heights[0], **each.look)
        else:
            axes.vlines(heights, places - 0.1, places + 0.1, **each.look)


def draw(chart: Forest, setting: Setting) -> Frame:
    """Draws a forest plot. A row's name and figure stand above its bar, so that the bars have the whole width."""
    room, keys = setting.width - 0.5, legend(chart)
    notes = [wrapped(note, room / 2, most_lines=3) for note in _notes(chart)]
    names = [
        wrapped(point.at, room - width_of(note) - 0.15, most_lines=4)
        for point, note in zip(chart.points, notes, strict=True)
    ]
    places = np.cumsum([max(height_of(name), height_of(note)) + 0.22 for name, note in zip(names, notes, strict=True)])
    tall = max(places, default=0.3) + 0.14  # a place is in inches from the top
    below = 0.55 + height_of(wrapped(chart.axis.caption, room, most_lines=3))
    framed = Frame(chart, setting, setting.width, tall + below, list(keys))
    (axes,) = framed.panels(1, 1)
    values, lows, highs = frame.figures_of(chart.points)
    # A colour that the legend does not explain would only puzzle.
    colours = [style.ACCENT if point.marked and chart.marked_label else COLOURS[0] for point in chart.points]
    axes.hlines(places, lows, highs, colors=colours, linewidth=2.2)
    axes.scatter(values, places, c=colours, s=36, zorder=3)
    look: dict[str, Any] = {"va": "bottom", "in_layout": False, "zorder": 2, "xytext": (0, 6.5)}
    look |= {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points"}
    look["bbox"] = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}
    for place, name, note in zip(places, names, notes, strict=True):
        axes.axhline(place, color=style.FAINT, linewidth=0.8, zorder=0.8)  # leads from the name to its mark
        axes.annotate(name, (0, place), **look)
        axes.annotate(note, (1, place), ha="right", **look)
    _yardsticks(axes, chart, places)
    axes.set_yticks([])
    axes.set_ylim(tall, 0)
    axes.spines["left"].set_visible(False)
    frame.set_value_axis(axes, chart.axis, chart.points, upright=False, inches=room)
    axes.margins(x=0.08)
    frame.keep_in_range(axes, chart.axis, chart.points, upright=False)
    framed.add_legend(keys)
    return framed
