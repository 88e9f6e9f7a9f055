"""What stands round a chart's marks: its title, legend and footnotes, and the axis of values with its guides."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from montecard.reports.charts import Axis, Chart, Curves, Point, svg
from montecard.reports.charts.style import FAINT, INK, MUTED, SMALL, TEXT, TITLE, balanced, height_of, width_of, wrapped
from montecard.reports.sentences import first_sentence
from montecard.sim.language import joined, language, tr

WIDTH = 5.0  # inches: so narrow that its text can be read on a phone, which shows it in some 340 pixels
WIDE = (8.0, 4.5)  # inches: a slide, of 1920 by 1080 pixels
MARGIN = 0.15  # inches
BOLD = 1.18  # how much wider bold text is
TITLE_SIZES, SUBTITLE = (TITLE, 12.0, 11.0), 10.0
MOST_FURTHER_LINES = 3  # of a finding, beyond its first sentence
LEGEND_KEY, KEY_SIZE = 0.6, 10.0
FAIR_LINE: dict[str, Any] = {"color": MUTED, "linestyle": "--", "linewidth": 1, "zorder": 1}
IDLE_LINE: dict[str, Any] = {"color": INK, "linestyle": ":", "linewidth": 1.4, "zorder": 1}

Handles = dict[str, Artist]  # by its text, what each entry of a legend shows


@dataclass(frozen=True)
class Setting:
    """How a chart is to be set: with which footnotes, and whether in the wide form for blogs and slides."""

    footnotes: Sequence[str]
    wide: bool

    @property
    def width(self) -> float:
        return WIDE[0] if self.wide else WIDTH

    def noting(self, *lines: str) -> "Setting":
        return replace(self, footnotes=[*lines, *self.footnotes])


class ChartFigure(Figure):
    """A figure that shows itself in a notebook, also where pyplot was never imported."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context({"svg.fonttype": "none"}):  # text stays text
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


def _heading(chart: Chart, inches: float) -> tuple[str, float, str]:
    """A title of at most two lines, its size, and the subtitle, which takes any further sentences of the title.

    A sentence that is too long even in small letters goes there whole, and the title then only names the measure.
    """
    first, rest = first_sentence(chart.title)
    rest *= wrapped(rest, inches, SUBTITLE).count("\n") < MOST_FURTHER_LINES  # the page has it, however long
    room = inches / (BOLD if language() == "en" else 1)
    for size in TITLE_SIZES:
        title = balanced(first.removesuffix(".").removesuffix("。"), room, size)
        if title.count("\n") < 2:
            return title, size, joined(rest, chart.subtitle)
    axis = chart.panels[0].axis if isinstance(chart, Curves) else chart.axis
    return wrapped(axis.label, room, TITLE, 2), TITLE, joined(first, rest, chart.subtitle)


class Frame:
    """A figure that leaves `width` by `height` inches for axes, however much text stands above and below them.

    In the wide form, the axes also get what is left of a slide's height.
    """

    def __init__(self, chart: Chart, setting: Setting, width: float, height: float, keys: Sequence[str]) -> None:
        room, left = width - 2 * MARGIN, MARGIN / width
        title, size, subtitle = _heading(chart, room)
        subtitle = balanced(subtitle, room, SUBTITLE, 8)
        foot = "\n".join(wrapped(line, room, SMALL, 5) for line in setting.footnotes)
        self.keys = {key: wrapped(chart.key_names.get(key, key), room - LEGEND_KEY, KEY_SIZE, 3) for key in keys if key}
        self.key_columns, legend = self._legend_shape(room)
        under_title = MARGIN + height_of(title, size) + 0.03
        above, below = under_title + height_of(subtitle, SUBTITLE) + 0.04, MARGIN + height_of(foot, SMALL)
        total = max(above + legend + height + below, WIDE[1] if setting.wide else 0)

        self.figure: Figure = ChartFigure(figsize=(width, total), dpi=100)
        place = (0.01, below / total, 0.98, 1 - (above + legend + below) / total)
        self.figure.set_layout_engine("constrained", rect=place, h_pad=0.08)
        heading = self.figure.text(left, 1 - MARGIN / total, title, size=size, weight="bold", va="top")
        heading.set_gid(svg.title_id(under_title - 0.05))
        self.figure.text(left, 1 - under_title / total, subtitle, size=SUBTITLE, va="top")
        self.figure.text(left, MARGIN / 2 / total, foot, size=SMALL, color=MUTED, va="bottom")
        self.legend_corner = (left, 1 - above / total)

    def _legend_shape(self, room: float) -> tuple[int, float]:
        """The most columns in which the legend fits, and its height then."""
        texts = list(self.keys.values())
        for count in range(len(texts), 0, -1):
            columns = [[texts[at] for at in places] for places in np.array_split(range(len(texts)), count)]
            if count == 1 or sum(width_of("\n".join(each), KEY_SIZE) + LEGEND_KEY for each in columns) <= room:
                return count, max(sum(height_of(text, KEY_SIZE) + 0.03 for text in each) for each in columns) + 0.1
        return 0, 0.0

    def add_legend(self, handles: Handles) -> None:
        if not self.keys:
            return
        legend = self.figure.legend(
            [handles[key] for key in self.keys],
            ["key"] * len(self.keys),
            loc="upper left",
            fontsize=KEY_SIZE,
            bbox_to_anchor=self.legend_corner,
            ncols=self.key_columns,
            borderaxespad=0,
            borderpad=0.2,
            columnspacing=1.2,
            labelspacing=0.3,
        )
        # Set afterwards, since matplotlib drops a label that starts with an underscore.
        for text, label in zip(legend.get_texts(), self.keys.values(), strict=True):
            text.set_text(label)
        legend.set_in_layout(False)

    def panels(self, count: int, columns: int) -> list[Axes]:
        grid = self.figure.add_gridspec(math.ceil(count / columns), columns)
        return [self.figure.add_subplot(grid[divmod(place, columns)]) for place in range(count)]


def figures_of(points: Sequence[Point]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, lows and highs, with NaN for what is missing."""
    figures = np.array([(point.value, point.low, point.high) for point in points], float).reshape(-1, 3)
    return figures[:, 0], figures[:, 1], figures[:, 2]


@dataclass(frozen=True)
class Yardstick:
    """A line against which points are read. Its height at each is that `field` of the point."""

    field: str
    label: str
    look: dict[str, Any]

    def heights(self, points: Sequence[Point]) -> np.ndarray:
        return np.array([getattr(point, self.field) for point in points], float)


def yardsticks(axis: Axis, points: Sequence[Point]) -> list[Yardstick]:
    """The lines of the fair share and of doing nothing. They are one where doing nothing gives the fair share."""
    shares = {point.share for point in points}
    found = [] if axis.change or shares <= {None, axis.reference} else [Yardstick("share", tr("fair share"), FAIR_LINE)]
    if any(point.idle is not None for point in points):
        found.append(Yardstick("idle", axis.idle_label, IDLE_LINE))
    return [Yardstick("idle", _both(axis), FAIR_LINE)] if _idles_at_fair_share(axis, points) else found


def _both(axis: Axis) -> str:
    return tr("{doing_nothing}, which gives the fair share", doing_nothing=axis.idle_label)


def _idles_at_fair_share(axis: Axis, points: Sequence[Point]) -> bool:
    fair = [1.0 if axis.times else point.share for point in points]
    pairs = zip(points, fair, strict=True)
    return bool(points) and all(point.idle and share and math.isclose(point.idle, share) for point, share in pairs)


def _has_own_line(axis: Axis, points: Sequence[Point]) -> bool:
    """Whether the axis has a reference, and no yardstick lies on it."""
    is_fair_share = axis.times or {point.share for point in points} == {axis.reference}
    return axis.reference is not None and not (is_fair_share and _idles_at_fair_share(axis, points))


def guide_keys(axis: Axis, points: Sequence[Point]) -> Handles:
    """The legend's entries for an axis's reference line, its band and its yardsticks."""
    keys: Handles = {axis.reference_label: Line2D([], [], **FAIR_LINE)} if _has_own_line(axis, points) else {}
    keys |= {each.label: Line2D([], [], **each.look) for each in yardsticks(axis, points)}
    return keys | ({axis.band_label: Patch(color=FAINT, linewidth=0)} if axis.band is not None else {})


def set_value_axis(axes: Axes, axis: Axis, points: Sequence[Point], upright: bool, inches: float) -> None:
    """Labels the axis of values and draws its reference and band, once all else is drawn."""
    side = axes.yaxis if upright else axes.xaxis
    side.set_label_text(wrapped(axis.caption, inches, TEXT, 3))
    is_whole = not axis.percent and all(point.low is None and isinstance(point.value, int) for point in points)
    ticks = max(3, int(inches * (2.0 if upright else 1.3)))
    side.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=is_whole, min_n_ticks=3 - is_whole))
    side.set_major_formatter(axis.tick)
    side.grid(True)
    if axis.band is not None:
        (axes.axhspan if upright else axes.axvspan)(*axis.band, color=FAINT, alpha=0.8, linewidth=0, zorder=0)
    if _has_own_line(axis, points):
        (axes.axhline if upright else axes.axvline)(axis.reference or 0, **FAIR_LINE)
    axes.use_sticky_edges = False


def keep_in_range(axes: Axes, axis: Axis, points: Sequence[Point], upright: bool) -> None:
    """Keeps the ticks of a rate between none and all, with just room for a mark at either."""
    values = figures_of(points)[0]
    if axis.percent and not axis.change and not np.any((values < 0) | (values > 1)):
        low, high = axes.get_ylim() if upright else axes.get_xlim()
        room = 0.04 * (min(high, 1) - max(low, 0))
        (axes.set_ylim if upright else axes.set_xlim)(max(low, -room), min(high, 1 + room))
