"""The three kinds of chart, as data. `reports.charts.drawing` draws them, and alone imports matplotlib.

A chart's `name` names its files, and its `title` states the finding. `marked_label` is the legend's entry for the
points that are marked.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from montecard.sim.errors import refusal, unknown
from montecard.sim.language import msg, tr

MOST_NUMBERED_CELLS = 16  # along one side of a heat map; a larger one has colours alone


@dataclass(frozen=True)
class Axis:
    """The axis of a chart's values. A line marks `reference`, and a shade `band`.

    With `percent`, 0.25 is shown as 25%. A `change` is a difference: it is shown with its sign and, with `percent`, in
    percentage points.
    """

    label: str
    percent: bool = False
    reference: float | None = None
    reference_label: str = ""
    band: tuple[float, float] | None = None
    band_label: str = ""
    change: bool = False

    def __post_init__(self) -> None:
        if self.change and self.reference == 0 and not self.reference_label:  # every mark is in the legend
            object.__setattr__(self, "reference_label", tr("no difference"))

    @property
    def caption(self) -> str:
        needs_unit = self.percent and self.change and tr("percentage points") not in self.label
        return tr("{name} ({detail})", name=self.label, detail=tr("percentage points")) if needs_unit else self.label

    def tick(self, value: float, _: object = None) -> str:
        """The label of a rate on this axis."""
        return f"{round(100 * value, 8) + 0.0:g}".replace("-", "−") + "%" * (not self.change)


@dataclass(frozen=True)
class Point:
    """An estimate with its interval, `at` a number or a name. A `marked` one stands out; `note` is a word beside it."""

    at: Any
    value: float | None
    low: float | None = None
    high: float | None = None
    marked: bool = False
    note: str = ""

    @property
    def figure(self) -> dict[str, float | None]:
        return {"value": self.value, "low": self.low, "high": self.high}


@dataclass(frozen=True)
class Forest:
    """A forest plot: a row for each point, with its name, and a dot with its interval."""

    name: str
    title: str
    axis: Axis
    points: Sequence[Point]
    marked_label: str = ""

    def rows(self) -> list[dict[str, object]]:
        """The figures that the chart shows."""
        return [{"name": point.at, **point.figure} for point in self.points]


@dataclass(frozen=True)
class Series:
    """One curve, and its name in the legend."""

    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Panel:
    """Curves on one pair of axes."""

    axis: Axis
    series: Sequence[Series]
    title: str = ""


@dataclass(frozen=True)
class Curves:
    """Lines with bands over numbers, or dots with bars over names. Several panels make small multiples."""

    name: str
    title: str
    x_label: str
    panels: Sequence[Panel]
    marked_label: str = ""

    def rows(self) -> list[dict[str, object]]:
        return [
            {"panel": panel.title, "measure": panel.axis.label, "series": series.name, "at": point.at, **point.figure}
            for panel in self.panels
            for series in panel.series
            for point in series.points
        ]


@dataclass(frozen=True)
class HeatSheet:
    """The cells of one heat map, by row and then column. A cell's `at` is not used."""

    cells: Sequence[Sequence[Point]]
    title: str = ""


@dataclass(frozen=True)
class HeatMap:
    """A heat map, or small multiples of one.

    Colours diverge from the axis's `reference`, if it has one, and a cell whose interval holds it is grey.
    """

    name: str
    title: str
    axis: Axis
    row_label: str
    row_names: Sequence[str]
    column_label: str
    column_names: Sequence[str]
    sheets: Sequence[HeatSheet]
    marked_label: str = ""

    def rows(self) -> list[dict[str, object]]:
        return [
            {"panel": sheet.title, "row": row, "column": column, **cell.figure}
            for sheet in self.sheets
            for row, cells in zip(self.row_names, sheet.cells, strict=True)
            for column, cell in zip(self.column_names, cells, strict=True)
        ]


Chart = Forest | Curves | HeatMap


def _parts(part: Any) -> list[str]:
    """The names of the dataclass fields that may hold labels. A chart's `name` is left out, as it names files."""
    return [each.name for each in fields(part) if each.name != "name" or not isinstance(part, Chart)]


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield from [part] * bool(part)
    elif is_dataclass(part) or isinstance(part, list | tuple):
        for each in [getattr(part, name) for name in _parts(part)] if is_dataclass(part) else part:
            yield from _texts(each)


def _renamed(part: Any, names: Mapping[str, str]) -> Any:
    if isinstance(part, str):
        return str(names.get(part, part))
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{name: _renamed(getattr(part, name), names) for name in _parts(part)})
    return [_renamed(each, names) for each in part] if isinstance(part, list | tuple) else part


def relabelled(chart: Chart, title: str | None, x: str | None, y: str | None, names: Mapping[str, str]) -> Chart:
    """A chart in the user's own words. None leaves a label as it is, and `names` replaces any other whole label."""
    known = list(dict.fromkeys(_texts(chart)))
    for name in names.keys() - set(known):
        raise unknown("label", name, [text for text in known if text != chart.title], tr("in this chart"), "labels")
    chart = _renamed(chart, names)
    if title is not None:
        chart = replace(chart, title=title)
    if isinstance(chart, HeatMap):
        x, y = chart.column_label if x is None else x, chart.row_label if y is None else y
        return replace(chart, column_label=x, row_label=y)
    if isinstance(chart, Forest):
        if y is not None:
            message = msg("this chart has names down its side, and no y-axis: change them with --label")
            raise refusal("bad_label", message).blaming("y_label", y)
        return chart if x is None else replace(chart, axis=replace(chart.axis, label=x))
    if y is not None and len({panel.axis.label for panel in chart.panels}) > 1:
        message = msg("this chart has several y-axes: change each one's text with --label")
        raise refusal("bad_label", message).blaming("y_label", y)
    panels = [panel if y is None else replace(panel, axis=replace(panel.axis, label=y)) for panel in chart.panels]
    return replace(chart, x_label=chart.x_label if x is None else x, panels=panels)
