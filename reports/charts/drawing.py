"""Draws forest plots, curves and heat maps with matplotlib."""

import io
import math
import numbers
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from montecard.reports import charts
from montecard.reports.charts import Axis, Chart, Curves, Forest, HeatMap, HeatSheet, Point, Series, style
from montecard.reports.charts.style import COLOURS, INK, MUTED, WIDTH, Handles, height_of, width_of, wrapped
from montecard.reports.numbers import number, percent, with_interval
from montecard.sim.language import language, tr

MOST_INCHES = 60.0
MOST_MARKERS = 30
UNCLEAR = "#ececec"  # of a cell in a heat map: a grey with no tint of either side
LEAST_SHARE_SEEN = 0.015  # of a panel's height: a narrower interval lies under its line


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(style.settings()), warnings.catch_warnings():
        # A letter that no font has is drawn as a box; the tables still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw(chart: Chart, footnotes: Sequence[str] = ()) -> Figure:
    """A chart as a matplotlib figure, with its footnotes beneath it."""
    drawers: dict[type, Callable[..., Figure]] = {Forest: _forest, Curves: _curves, HeatMap: _heat_map}
    with _styled():
        figure = drawers[type(chart)](chart, footnotes)
    for text in figure.findobj(Text) if language() == "ja" else ():
        text.set_linespacing(1.25)  # the Japanese font leaves no room between lines
    return figure


def images(chart: Chart, footnotes: Sequence[str], formats: Sequence[str], dpi: int = 240) -> dict[str, bytes]:
    """The chart as the content of a file in each format: png, svg or pdf."""
    figure, found = draw(chart, footnotes), {}
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with _styled():
        if layout := figure.get_layout_engine():
            layout.execute(figure)  # once, for all formats
        figure.set_layout_engine(None)
        for form in formats:
            image = io.BytesIO()
            figure.savefig(image, format=form, dpi=dpi, metadata=undated.get(form))
            found[form] = image.getvalue()
    if "svg" in found:
        found["svg"] = re.sub(rb'(style="[^"<]*font-family: )[^;"]*', rb"\1" + style.SVG_FONTS.encode(), found["svg"])
    return found


def _arrays(points: Sequence[Point]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, lows and highs, with NaN for what is missing."""
    figures = np.array([(point.value, point.low, point.high) for point in points], float).reshape(-1, 3)
    return figures[:, 0], figures[:, 1], figures[:, 2]


def _note(point: Point, axis: Axis) -> str:
    value = with_interval(point.value, point.low, point.high, axis.percent, signed=axis.change)[0]
    return f"{point.note}  {value.removesuffix('%' * axis.change)}"


def _forest_keys(chart: Forest) -> Handles:
    def key(colour: str, line: Any = "-") -> Line2D:
        return Line2D([], [], color=colour, marker="o", linewidth=2.2, linestyle=line)

    has_bars = any(point.low != point.high for point in chart.points)
    keys: Handles = {tr("estimate and 95% interval"): key(COLOURS[0])} if has_bars else {}
    if chart.marked_label and any(point.marked for point in chart.points):
        keys[chart.marked_label] = key(style.ACCENT, "")
    return keys


def _forest(chart: Forest, footnotes: Sequence[str]) -> Figure:
    """Draws a forest plot. A row's name and figure stand above its bar, so that the bars have the whole width."""
    room, keys = WIDTH - 0.5, _forest_keys(chart)
    notes = [wrapped(_note(point, chart.axis), room / 2, most_lines=3) for point in chart.points]
    names = [
        wrapped(point.at, room - width_of(note) - 0.15, most_lines=4)
        for point, note in zip(chart.points, notes, strict=True)
    ]
    places = np.cumsum([max(height_of(name), height_of(note)) + 0.22 for name, note in zip(names, notes, strict=True)])
    tall = max(places, default=0.3) + 0.14  # a place is in inches from the top
    below = 0.55 + height_of(wrapped(chart.axis.caption, room, most_lines=3))
    frame = style.Frame(chart.title, footnotes, WIDTH, tall + below, [*keys, *style.guide_keys(chart.axis)])
    (axes,) = frame.panels(1, 1)
    values, lows, highs = _arrays(chart.points)
    # A colour that the legend does not explain would only puzzle.
    colours = [style.ACCENT if point.marked and chart.marked_label else COLOURS[0] for point in chart.points]
    axes.hlines(places, lows, highs, colors=colours, linewidth=2.2)
    axes.scatter(values, places, c=colours, s=36, zorder=3)
    look: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "bottom", "in_layout": False, "zorder": 2}
    look["bbox"] = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}
    for place, name, note in zip(places, names, notes, strict=True):
        axes.axhline(place, color=style.FAINT, linewidth=0.8, zorder=0.8)  # leads from the name to its mark
        axes.text(0, place - 0.09, name, **look)
        axes.text(1, place - 0.09, note, ha="right", **look)
    axes.set_yticks([])
    axes.set_ylim(tall, 0)
    axes.spines["left"].set_visible(False)
    frame.add_legend(keys | style.set_value_axis(axes, chart.axis, upright=False, inches=room))
    axes.margins(x=0.08)
    return frame.figure


def _curve(axes: Axes, series: Series, places: np.ndarray, look: int, joined: bool) -> Line2D:
    (values, lows, highs), colour = _arrays(series.points), COLOURS[look % len(COLOURS)]
    marker = "" if len(places) > MOST_MARKERS and joined else style.MARKERS[look % len(style.MARKERS)]
    if marker:
        axes.vlines(places, lows, highs, colors=colour, linewidth=1.2)
    if joined:
        axes.fill_between(places, lows, highs, color=colour, alpha=0.2, linewidth=0)
    dashes = style.DASHES[look // len(COLOURS) % len(style.DASHES)] if joined else ""
    (line,) = axes.plot(places, values, color=colour, marker=marker, markersize=4.5, linestyle=dashes, linewidth=1.6)
    marked = np.array([point.marked for point in series.points], bool)
    axes.scatter(places[marked], values[marked], s=150, facecolors="none", edgecolors=INK, linewidths=1.4, zorder=4)
    return line


def _interval_key(chart: Curves, joined: bool) -> Handles:
    """The legend's entry for the intervals, which says so if they are too narrow to be seen."""
    shares = []
    for panel in chart.panels:
        _, lows, highs = _arrays([point for series in panel.series for point in series.points])
        if np.any(highs > lows):
            shares.append(np.nanmax(highs - lows) / (np.nanmax(highs) - np.nanmin(lows)))
    if not shares:
        return {}
    handle = Patch(color=MUTED, alpha=0.2, linewidth=0) if joined else Line2D([], [], c=MUTED, ls="", marker="|", ms=10)
    return {tr("95% interval, too narrow to see") if max(shares) < LEAST_SHARE_SEEN else tr("95% interval"): handle}


def _curves(chart: Curves, footnotes: Sequence[str]) -> Figure:
    every = [series for panel in chart.panels for series in panel.series]
    looks = list(dict.fromkeys(series.name for series in every))
    ats = list(dict.fromkeys(point.at for series in every for point in series.points))
    joined = all(isinstance(at, numbers.Real) and not isinstance(at, bool) for at in ats)
    count = len(chart.panels)
    columns = 1 if count <= 4 or (not joined and len(ats) > 4) else 2
    width = max(WIDTH + 0.6 * (columns == 2), 0 if joined else min(0.25 * len(ats) + 1.5, MOST_INCHES))
    each_width, each_height = width / columns - 0.9, 2.7 if count == 1 else 1.7
    names = list(map(str, ats))
    labels, upright, label_height = ([], False, 0.2) if joined else style.slanted(names, each_width / len(ats))
    titles = [wrapped(panel.title, each_width, most_lines=3) for panel in chart.panels]
    x_label = wrapped(chart.x_label, each_width, most_lines=3)
    row_height = each_height + label_height + max(map(height_of, titles)) + height_of(x_label) + 0.3
    height = math.ceil(count / columns) * row_height
    guides = [key for panel in chart.panels for key in style.guide_keys(panel.axis)]
    keys = [*looks, *guides] if len(looks) > 1 else guides
    handles = _interval_key(chart, joined)
    if chart.marked_label and any(point.marked for series in every for point in series.points):
        handles[chart.marked_label] = Line2D([], [], ls="", marker="o", ms=11, mfc="none", mec=INK, mew=1.4)
    frame = style.Frame(chart.title, footnotes, width, height, list(dict.fromkeys(filter(None, [*keys, *handles]))))

    first_with: dict[str, Axes] = {}
    for axes, panel, title in zip(frame.panels(count, columns), chart.panels, titles, strict=True):
        if first_with.setdefault(panel.axis.label, axes) is not axes:
            axes.sharey(first_with[panel.axis.label])
        for place, series in enumerate(panel.series):
            nudge = 0.5 * ((place + 0.5) / len(panel.series) - 0.5)
            places = np.array([point.at if joined else ats.index(point.at) + nudge for point in series.points])
            handles[series.name] = _curve(axes, series, places, looks.index(series.name), joined)
        handles |= style.set_value_axis(axes, panel.axis, upright=True, inches=each_height)
        axes.set_title(title, loc="left")
        axes.set_xlabel(x_label)
        if joined:
            whole = all(float(at).is_integer() for at in ats)
            ticks = MaxNLocator(int(each_width * 1.5), integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1)
            axes.xaxis.set_major_locator(ticks)
        else:
            axes.set_xticks(range(len(ats)), labels, rotation=90 * upright)
            axes.set_xlim(-0.6, len(ats) - 0.4)
    frame.add_legend(handles)
    return frame.figure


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
                axes.text(column, row, f"{text}{cell.note}", look, ha="center", va="center", size=style.SMALL)


def _thinned(names: Sequence[str]) -> range:
    return range(0, len(names), math.ceil(len(names) / 24))


def _heat_map(chart: HeatMap, footnotes: Sequence[str]) -> Figure:
    count, shown_rows, shown_columns = len(chart.sheets), _thinned(chart.row_names), _thinned(chart.column_names)
    numbered = max(len(chart.row_names), len(chart.column_names)) <= charts.MOST_NUMBERED_CELLS
    names = [wrapped(chart.row_names[row], 1.5, most_lines=4) for row in shown_rows]
    left, inner = max(map(width_of, names)) + 0.6, len(shown_columns) * (0.52 if numbered else 0.22)
    width = max(WIDTH, left + inner + 0.2)
    inner = width - 0.2 - left
    labels, upright, below = style.slanted([chart.column_names[at] for at in shown_columns], inner / len(shown_columns))
    titles = [wrapped(sheet.title, inner, most_lines=3) for sheet in chart.sheets]
    tall = max(len(names) * (max(map(height_of, names)) + (0.17 if numbered else 0.03)), 1.8)
    height = count * (tall + below + max(map(height_of, titles)) + 0.6) + 1.0
    has_bold = numbered and any(cell.marked for sheet in chart.sheets for row in sheet.cells for cell in row)
    bold = [tr("In bold: {meaning}.", meaning=chart.marked_label)] * bool(has_bold and chart.marked_label)
    shown = [
        np.array([[_coloured(cell, chart.axis) for cell in row] for row in each.cells], float) for each in chart.sheets
    ]
    known = [np.array([[cell.value is not None for cell in row] for row in each.cells]) for each in chart.sheets]
    unclear = [np.argwhere(is_known & np.isnan(values)) for is_known, values in zip(known, shown, strict=True)]
    grey = [tr("In grey: no clear difference.")] * any(map(len, unclear))
    frame = style.Frame(chart.title, [*bold, *grey, *footnotes], width, height, [])
    colours, scale = _colour_scale(chart)

    panels = frame.panels(count, 1)
    for axes, sheet, title, values, places in zip(panels, chart.sheets, titles, shown, unclear, strict=True):
        image = axes.imshow(values, cmap=colours, norm=scale, aspect="auto", interpolation="none")
        squares = [Rectangle((column - 0.5, row - 0.5), 1, 1) for row, column in places]
        axes.add_collection(PatchCollection(squares, facecolor=UNCLEAR, edgecolor="white"), autolim=False)
        if numbered:
            _number_cells(axes, sheet, chart, image)
        axes.set_xticks(shown_columns, labels, rotation=90 * upright)
        axes.set_yticks(shown_rows, names)
        axes.set_xlabel(wrapped(chart.column_label, inner, most_lines=2))
        axes.set_ylabel(wrapped(chart.row_label, tall, most_lines=2))
        axes.set_title(title, loc="left")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    ticks = FuncFormatter(chart.axis.tick) if chart.axis.percent else None
    bar = frame.figure.colorbar(
        image, ax=panels, format=ticks, location="bottom", pad=0.2 / height, fraction=0.2 / height, aspect=inner / 0.15
    )
    if chart.axis.percent and not chart.axis.change:
        bar.ax.set_xlim(max(scale.vmin or 0, 0), min(scale.vmax or 1, 1))
    label = chart.axis.caption
    if chart.axis.reference is not None:
        bar.ax.axvline(chart.axis.reference, color=INK, linestyle="--", linewidth=1)
        if chart.axis.reference_label:
            label = tr("{label} (dashed: {meaning})", label=label, meaning=chart.axis.reference_label)
    bar.set_label(wrapped(label, inner, most_lines=3))
    return frame.figure
