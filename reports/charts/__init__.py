"""The three kinds of chart, as data. `grammar` arranges figures into them, and `drawing` draws them.

`marked_label` is the legend's entry for the points that are marked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from montecard.analyses.results.shared import Figure
from montecard.sim.language import tr

MOST_NUMBERED_CELLS = 16  # along one side of a heat map; a larger one has colours alone


@dataclass(frozen=True)
class Axis:
    """The axis of a chart's values. A line marks `reference`, and a shade `band`.

    With `percent`, 0.25 is shown as 25%. A `change` is a difference: it is shown with its sign and, with `percent`, in
    percentage points. `times` are multiples of the fair share. `idle_label` names the line of the points' `idle`.
    """

    label: str
    percent: bool = False
    reference: float | None = None
    reference_label: str = ""
    band: tuple[float, float] | None = None
    band_label: str = ""
    change: bool = False
    times: bool = False
    idle_label: str = ""

    def __post_init__(self) -> None:
        if self.change and self.reference == 0 and not self.reference_label:  # every mark is in the legend
            object.__setattr__(self, "reference_label", tr("no difference"))

    @property
    def caption(self) -> str:
        needs_unit = self.percent and self.change and tr("percentage points") not in self.label
        return tr("{name} ({detail})", name=self.label, detail=tr("percentage points")) if needs_unit else self.label

    def tick(self, value: float, _: object = None) -> str:
        """The label of a value on this axis."""
        shown = round(value * (100 if self.percent else 1), 10) + 0.0
        unit = "×" if self.times else "%" * (self.percent and not self.change)
        return f"{shown:{'+' * bool(self.change and shown)},.10g}".replace("-", "−") + unit


@dataclass(frozen=True)
class Point:
    """An estimate with its interval, `at` a number or a name. A `marked` one stands out; `note` is a word beside it.

    A win rate, or a change in one, has its fair `share`. A choice has as `idle` what doing nothing would give.
    """

    at: Any
    value: float | None
    low: float | None = None
    high: float | None = None
    marked: bool = False
    note: str = ""
    share: float | None = None
    idle: float | None = None

    @property
    def figure(self) -> Figure:
        return {"value": self.value, "low": self.low, "high": self.high}


@dataclass(frozen=True)
class Level:
    """One value of a dimension: where it is `at` on an axis, and its `name` in a legend or above a panel."""

    at: float | str
    name: str


@dataclass(frozen=True)
class Reading:
    """One figure, with its level in each dimension. Its point's `at` is left to the arrangement."""

    levels: Mapping[str, Level]
    axis: Axis
    point: Point


@dataclass(frozen=True)
class Readings:
    """A chart's figures before they are arranged. `dimensions` has the axis label for each name that `plot` takes.

    Rows of a forest plot are sorted by value, unless the figures have an order of their own, as seats do.
    """

    dimensions: Mapping[str, str]
    items: Sequence[Reading]
    is_ordered: bool = False


@dataclass(frozen=True)
class Titled:
    """What all charts have. `name` names its files, and `title` states the finding. With `readings`, it can be
    arranged in other ways. `key_names` are the user's words for entries of the legend."""

    name: str
    title: str
    _: KW_ONLY
    subtitle: str = ""
    readings: Readings | None = field(default=None, repr=False)
    key_names: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Forest(Titled):
    """A forest plot: a row for each point, highest first unless it `keeps_order`, and a dot with its interval."""

    axis: Axis
    points: Sequence[Point]
    marked_label: str = ""
    keeps_order: bool = False

    def __post_init__(self) -> None:
        if not self.keeps_order:
            ranked = sorted(self.points, key=lambda point: (point.value is None, -(point.value or 0)))
            object.__setattr__(self, "points", ranked)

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
class Curves(Titled):
    """Lines with bands over numbers, or dots with bars over names. Several panels make small multiples."""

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
class HeatMap(Titled):
    """A heat map, or small multiples of one.

    Colours diverge from the axis's `reference`, if it has one, and a cell whose interval holds it is grey.
    """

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
