"""The style that all charts share: fonts, text wrapping, and the layout of title, footnote, legend and axis."""

import functools
import importlib.util
import io
import logging
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from montecard.reports.charts import Axis
from montecard.sim.language import language

INK, MUTED, FAINT, ACCENT = "#1c2430", "#5b6572", "#e4e7eb", "#D55E00"
# Okabe and Ito's colours, which colour-blind readers can tell apart; markers and dashes tell them apart again.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", "--", ":")
TEXT, SMALL, TITLE = 11.0, 9.0, 13.0  # points
WIDTH = 5.0  # inches: so narrow that its text can be read on a phone, which shows it in some 340 pixels
LINE = 1.3 / 72  # inches of height for each point of a line's size
# An SVG's text is set in the reader's fonts, and these have the Japanese shapes of the letters.
SVG_FONTS = "'DejaVu Sans', Verdana, 'Hiragino Sans', 'Yu Gothic', Meiryo, 'Noto Sans CJK JP', IPAexGothic, sans-serif"

# Japanese may break between any two letters, but not within a word in katakana, nor next to its punctuation.
_WIDE, _OPENING, _CLOSING = "\u3000-\u9fff\uff01-\uff5e", "「（(", "、。」）？！：,ー)"
_PIECE = re.compile(
    rf"[{_OPENING}]*(?:[ァ-ヶー]+|[{_WIDE}]|(?:[^ ,({_WIDE}]|(?<=\d),(?=\d{{3}}))+[人枚点回戦]*|\S)[{_CLOSING}]* *| +"
)
MARGIN = 0.15  # inches
BOLD = 1.18  # how much wider bold text is
LEGEND_KEY, KEY_SIZE = 0.6, 10.0

Handles = dict[str, Artist]  # by its text, what each entry of a legend shows


class ChartFigure(Figure):
    """A figure that shows itself in a notebook, also where pyplot was never imported."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context({"svg.fonttype": "none"}):  # text stays text
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


@functools.cache
def _fonts() -> list[str]:
    # Importing the package would change the user's own matplotlib settings.
    package = importlib.util.find_spec("matplotlib_fontja")
    files = sorted(Path(package.origin).parent.rglob("*.ttf")) if package and package.origin else []
    for file in files:
        font_manager.fontManager.addfont(file)
    # The Japanese font has one weight, and matplotlib would say so for each bold title.
    logging.getLogger(font_manager.__name__).addFilter(lambda record: "font weight" not in record.getMessage())
    return ["DejaVu Sans", *(font_manager.get_font(file).family_name for file in files)]


def settings() -> dict[Any, Any]:
    """The matplotlib settings of all charts, in the present language."""
    return {
        "font.family": _fonts()[:: -1 if language() == "ja" else 1],
        "font.size": TEXT,
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": MUTED,
        "axes.facecolor": "white",
        "axes.titlesize": TEXT,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "figure.facecolor": "white",
        "grid.color": FAINT,
        "legend.frameon": False,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "svg.hashsalt": "montecard",
        "pdf.fonttype": 3,  # embedding TrueType takes longer than all the rest of a chart
    }


@functools.cache
def _letter_width(letter: str) -> float:
    """A letter's width in points, at a size of one point."""
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    font = font_manager.FontProperties(family=_fonts(), size=100)

    def measured(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])

    return (measured(f"|{letter}|") - measured("||")) / 100


def width_of(text: str, size: float = TEXT) -> float:
    """The width of a text's longest line, in inches."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n")) * size / 72 * 1.05  # for hinting


def height_of(text: str, size: float = TEXT) -> float:
    """A text's height, in inches."""
    return (text.count("\n") + 1) * size * LINE if text else 0.0


def wrapped(text: object, inches: float, size: float = TEXT, most_lines: int = 6) -> str:
    """Wraps text to a width in inches, between words where possible, and truncates it after `most_lines`."""
    clean = "".join(letter if letter.isprintable() else " " for letter in str(text)[:2000])
    lines = [""]
    for word in _PIECE.findall(clean):
        for piece in [word] if width_of(word.rstrip(), size) <= inches else word:
            if lines[-1] and width_of((lines[-1] + piece).rstrip(), size) > inches:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1].rstrip()[:-2] + "…"]
    return "\n".join(line.strip() for line in lines)


class Frame:
    """A figure whose `width` by `height` inches are left for axes, however much text stands above and below them."""

    def __init__(self, title: str, footnotes: Sequence[str], width: float, height: float, keys: Sequence[str]) -> None:
        room = width - 2 * MARGIN
        title_room = room / (BOLD if language() == "en" else 1)
        heading = wrapped(title.removesuffix(".").removesuffix("。"), title_room, TITLE, 8)
        foot = "\n".join(wrapped(line, room, SMALL, 5) for line in footnotes)
        self.keys = {key: wrapped(key, room - LEGEND_KEY, KEY_SIZE, 3) for key in keys}
        self.key_columns, legend = 1, 0.0
        if keys:
            key_width = max(width_of(key, KEY_SIZE) for key in self.keys.values()) + LEGEND_KEY
            key_height = max(height_of(key, KEY_SIZE) for key in self.keys.values()) + 0.05
            self.key_columns = max(1, min(len(keys), int(room / key_width)))
            legend = math.ceil(len(keys) / self.key_columns) * key_height + 0.1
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
    """Fits x-axis labels. Returns their wrapped text, whether they must be vertical, and their height in inches."""
    longest_word = max(width_of(word) for label in labels for word in [*re.findall("[!-~]+|[ァ-ヶー]+", label), ""])
    if longest_word <= inches_each - 0.08:
        level = [wrapped(label, inches_each - 0.08, TEXT, 4) for label in labels]
        if not any(label.endswith("…") for label in level):
            return level, False, max(map(height_of, level))
    upright = [wrapped(label, 2.4, TEXT, max(1, int(inches_each / height_of("x")))) for label in labels]
    return upright, True, max(map(width_of, upright))
