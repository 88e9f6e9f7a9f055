"""What all charts have around their data: title, footnote, legend and value axis."""

import math
import re
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from montecard.reports.charts import Axis
from montecard.reports.charts.style import FAINT, MUTED, SMALL, TEXT, TITLE, ChartFigure, height_of, width_of, wrapped
from montecard.sim.language import language

MARGIN = 0.15  # inches
BOLD = 1.18  # how much wider bold text is
LEGEND_KEY, KEY_SIZE = 0.6, 10.0

Handles = dict[str, Artist]  # by its text, what each entry of a legend shows


class Frame:
    """A figure whose `width` by `height` inches are left for axes, however much text stands above and below them."""

    def __init__(self, title: str, footnotes: Sequence[str], width: float, height: float, keys: Sequence[str]) -> None:
        room = width - 2 * MARGIN
        heading = wrapped(
            title.removesuffix(".").removesuffix("。"), room / (BOLD if language() == "en" else 1), TITLE, 8
        )
        foot = "\n".join(wrapped(line, room, SMALL, 5) for line in footnotes)
        self.keys = {key: wrapped(key, room - LEGEND_KEY, KEY_SIZE, 3) for key in keys}
        self.key_columns, legend = 1, 0.0
        if keys:
            self.key_columns = max(
                1, min(len(keys), int(room / (max(width_of(key, KEY_SIZE) for key in self.keys.values()) + LEGEND_KEY)))
            )
            legend = (
                math.ceil(len(keys) / self.key_columns)
                * (max(height_of(key, KEY_SIZE) for key in self.keys.values()) + 0.05)
                + 0.1
            )
        above, below = MARGIN + height_of(heading, TITLE) + 0.05, MARGIN + height_of(foot, SMALL)
        total = above + legend + height + below

        self.figure: Figure = ChartFigure(figsize=(width, total), dpi=100)
        self.figure.set_layout_engine("constrained", rect=(0.01, below / total, 0.98, height / total), h_pad=0.08)
        left = MARGIN / width
        self.figure.text(left, 1 - MARGIN / total, heading, size=TITLE, weight="bold", va="top")
        self.figure.text(left, MARGIN / 2 / total, foot, size=SMALL, color=MUTED, va="bottom")
        self.legend_corner = (left, 1 - above / total)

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


def guide_keys(axis: Axis) -> list[str]:
    """The legend's entries for an axis's reference line and band."""
    guides = ((axis.reference, axis.reference_label), (axis.band, axis.band_label))
    return [label for guide, label in guides if guide is not None and label]


def set_value_axis(axes: Axes, axis: Axis, upright: bool, inches: float) -> Handles:
    """Labels the axis of values, draws its guides, and returns their handles for the legend."""
    side, handles = axes.yaxis if upright else axes.xaxis, Handles()
    side.set_label_text(wrapped(axis.caption, inches, TEXT, 3))
    side.set_major_locator(MaxNLocator(max(3, int(inches * (2.0 if upright else 1.3))), steps=[1, 2, 5, 10]))
    if axis.percent:
        side.set_major_formatter(axis.tick)
    side.grid(True)
    if axis.band is not None:
        span = axes.axhspan if upright else axes.axvspan
        handles[axis.band_label] = span(*axis.band, color=FAINT, alpha=0.8, linewidth=0, zorder=0)
    if axis.reference is not None:
        line = axes.axhline if upright else axes.axvline
        handles[axis.reference_label] = line(axis.reference, color=MUTED, linestyle="--", linewidth=1, zorder=1)
    axes.use_sticky_edges = False
    return handles


def slanted(labels: Sequence[str], inches_each: float) -> tuple[list[str], bool, float]:
    """Labels for a level axis: their text, whether they must stand upright to fit, and the height that they take."""
    longest_word = max(width_of(word) for label in labels for word in [*re.findall("[!-~]+|[ァ-ヶー]+", label), ""])
    if longest_word <= inches_each - 0.08:
        level = [wrapped(label, inches_each - 0.08, TEXT, 4) for label in labels]
        if not any(label.endswith("…") for label in level):
            return level, False, max(map(height_of, level))
    upright = [wrapped(label, 2.4, TEXT, max(1, int(inches_each / height_of("x")))) for label in labels]
    return upright, True, max(map(width_of, upright))
