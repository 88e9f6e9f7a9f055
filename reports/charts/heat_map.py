"""Draws heat maps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import Colormap, Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter

from montecard.reports import charts
from montecard.reports.charts import Axis, HeatMap, HeatSheet, Point, style
from montecard.reports.charts.frame import Frame, Setting
from montecard.reports.charts.style import INK, height_of, width_of, wrapped
from montecard.reports.numbers import number, percent
from montecard.sim.language import tr

UNCLEAR = "#ececec"  # a grey with no tint of either side
MOST_NAMED = 24  # rows or columns; of more, only some have a name


def _cell_values(chart: HeatMap) -> list[float]:
    return [cell.value for sheet in chart.sheets for row in sheet.cells for cell in row if cell.value is not None]


def _coloured(cell: Point, axis: Axis) -> float | None:
    """The value that sets a cell's colour. None if its interval includes the reference, however large it is."""
    if axis.reference is None or cell.low is None or cell.high is None or cell.low == cell.high:
        return cell.value
    return None if cell.low <= axis.reference <= cell.high else cell.value


def _colour_scale(chart: HeatMap) -> tuple[Colormap, Normalize]:
    cells = [_coloured(cell, chart.axis) for sheet in chart.sheets for row in sheet.cells for cell in row]
    values = [value for value in cells if value is not None] or _cell_values(chart)
    low, high, middle = min(values, default=0), max(values, default=1), chart.axis.reference
    if middle is None:
        return matplotlib.colormaps["viridis"], Normalize(low, high if high > low else low + 1)
    reach = max(abs(high - middle), abs(low - middle)) or 0.01
    return matplotlib.colormaps["PuOr"], Normalize(middle - reach, middle + reach)


def _number_cells(axes: Axes, sheet: HeatSheet, chart: HeatMap, image: Any) -> None:
    """Writes each cell's value, all to the same decimals: enough for three digits in the largest, or 1 for rates."""
    axis, largest = chart.axis, max(map(abs, _cell_values(chart)), default=0) or 1
    form, places = (percent, 1) if axis.percent else (number, max(2 - math.floor(math.log10(largest)), 0))
    for row, cells in enumerate(sheet.cells):
        for column, cell in enumerate(cells):
            if cell.value is not None:
                value = _coloured(cell, axis)
                dark = value is not None and np.dot(image.cmap(image.norm(value))[:3], (0.3, 0.59, 0.11)) < 0.5
                text = form(cell.value, places, axis.change).removesuffix("%" * axis.change)
                look = {"color": "white" if dark else INK, "weight": "bold" if cell.marked else "normal"}
                axes.text(
                    column,
                    row,
                    f"{text}{'×' * axis.times}{cell.note}".replace("-", "−"),
                    look,
                    ha="center",
                    va="center",
                    size=style.SMALL,
                )


def _thinned(names: Sequence[str]) -> range:
    return range(0, len(names), math.ceil(len(names) / MOST_NAMED))


def _with_numbered_columns(chart: HeatMap, inches_each: float) -> tuple[HeatMap, list[str]]:
    """A map whose columns have numbers if their names would be cut short, and footnotes that explain those numbers."""
    names = chart.column_names
    if len(names) > MOST_NAMED or not any(label.endswith("…") for label in style.slanted(names, inches_each)[0]):
        return chart, []
    numbers = [str(number) for number in range(1, len(names) + 1)]
    keys = [f"{number}. {name}" for number, name in zip(numbers, names, strict=True)]
    if list(chart.row_names) == list(names):
        return replace(chart, row_names=keys, column_names=numbers), []
    return replace(chart, column_names=numbers), keys


def draw(chart: HeatMap, setting: Setting) -> Frame:
    """Draws a heat map. Its sheets stand one above the other or, in the wide form, side by side."""
    numbered = len(chart.row_names) <= MOST_NAMED and len(chart.column_names) <= charts.MOST_NUMBERED_CELLS
    cell = 0.52 if numbered else 0.26
    chart, keys = _with_numbered_columns(chart, max(cell, 2.4 / len(chart.column_names)))
    count, shown_rows, shown_columns = len(chart.sheets), _thinned(chart.row_names), _thinned(chart.column_names)
    name_room = min(max(2.0, setting.width - 0.9 - cell * len(shown_columns)), 3.0)
    names = [wrapped(chart.row_names[row], name_room, most_lines=3) for row in shown_rows]
    left, inner = max(map(width_of, names)) + 0.6, len(shown_columns) * cell
    columns = min(count, max(1, int(setting.width / (left + inner + 0.2))))
    width = max(setting.width, left + inner + 0.2)
    inner = width / columns - 0.2 - left
    labels, upright, below = style.slanted([chart.column_names[at] for at in shown_columns], inner / len(shown_columns))
    titles = [wrapped(sheet.title, inner, most_lines=3) for sheet in chart.sheets]
    tall = max(len(names) * (max(map(height_of, names)) + (0.17 if numbered else 0.03)), 1.8 if count == 1 else 1.0)
    height = math.ceil(count / columns) * (tall + below + max(map(height_of, titles)) + 0.35) + 1.25
    has_bold = numbered and any(cell.marked for sheet in chart.sheets for row in sheet.cells for cell in row)
    bold = [tr("In bold: {meaning}.", meaning=chart.marked_label)] * bool(has_bold and chart.marked_label)
    shown = [
        np.array([[_coloured(cell, chart.axis) for cell in row] for row in each.cells], float) for each in chart.sheets
    ]
    known = [np.array([[cell.value is not None for cell in row] for row in each.cells]) for each in chart.sheets]
    unclear = [np.argwhere(is_known & np.isnan(values)) for is_known, values in zip(known, shown, strict=True)]
    grey = [tr("In grey: no clear difference.")] * any(map(len, unclear))
    frame = Frame(chart, setting.noting(*keys, *bold, *grey), width, height, [])
    colours, scale = _colour_scale(chart)

    panels = frame.panels(count, columns)
    for axes, sheet, title, values, places in zip(panels, chart.sheets, titles, shown, unclear, strict=True):
        image = axes.imshow(values, cmap=colours, norm=scale, aspect="auto", interpolation="none")
        squares = [Rectangle((column - 0.5, row - 0.5), 1, 1) for row, column in places]
        axes.add_collection(PatchCollection(squares, facecolor=UNCLEAR, edgecolor="white"), autolim=False)
        if numbered:
            _number_cells(axes, sheet, chart, image)
        axes.set_xticks(shown_columns, labels, rotation=90 * upright)
        axes.set_yticks(shown_rows, names)
        axes.set_xlabel(wrapped(chart.column_label, inner, most_lines=2) * (axes in panels[-columns:]))
        axes.set_ylabel(wrapped(chart.row_label, tall, most_lines=2))
        axes.set_title(title, loc="left")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    ticks = FuncFormatter(chart.axis.tick)
    bar = frame.figure.colorbar(
        image, ax=panels, format=ticks, location="bottom", pad=0.2 / height, fraction=0.2 / height, aspect=inner / 0.15
    )
    if (chart.axis.percent or chart.axis.times) and not chart.axis.change:
        bar.ax.set_xlim(max(scale.vmin or 0, 0), min(scale.vmax or 1, 1 if chart.axis.percent else math.inf))
    label = chart.axis.caption
    if chart.axis.reference is not None:
        bar.ax.axvline(chart.axis.reference, color=INK, linestyle="--", linewidth=1)
        if chart.axis.reference_label:
            label = tr("{label} (dashed: {meaning})", label=label, meaning=chart.axis.reference_label)
    bar.set_label(wrapped(label, inner, most_lines=3))
    return frame
