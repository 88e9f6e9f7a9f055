"""Draws any chart with matplotlib, as a figure or as the content of image files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from montecard.reports.charts import Chart, Curves, Forest, curves, forest, heat_map, style
from montecard.reports.charts.frame import Frame, Setting
from montecard.sim.language import language

UNTITLED = "untitled"  # an SVG without the title, for a page that has just said the same


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(style.settings()), warnings.catch_warnings():
        # A letter that no font has is drawn as a box; the tables still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _framed(chart: Chart, setting: Setting) -> Frame:
    with _styled():
        if isinstance(chart, Forest):
            frame = forest.draw(chart, setting)
        else:
            frame = curves.draw(chart, setting) if isinstance(chart, Curves) else heat_map.draw(chart, setting)
    for text in frame.figure.findobj(Text) if language() == "ja" else ():
        text.set_linespacing(1.25)  # the Japanese font leaves no room between lines
    return frame


def draw(chart: Chart, footnotes: Sequence[str] = (), wide: bool = False) -> Figure:
    """A chart as a matplotlib figure, with its footnotes beneath it."""
    return _framed(chart, Setting(footnotes, wide)).figure


def images(
    chart: Chart, footnotes: Sequence[str], formats: Sequence[str], dpi: int = 240, wide: bool = False
) -> dict[str, bytes]:
    """The chart as the content of a file in each format: png, svg, pdf or `UNTITLED`."""
    frame, found = _framed(chart, Setting(footnotes, wide)), {}
    figure, undated = frame.figure, {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with _styled():
        if layout := figure.get_layout_engine():
            layout.execute(figure)  # once, for all formats
        figure.set_layout_engine(None)
        for name in formats:
            image, form = io.BytesIO(), "svg" if name == UNTITLED else name
            frame.title.set_visible(name != UNTITLED)
            part = frame.below_title if name == UNTITLED else None
            figure.savefig(image, format=form, dpi=dpi, metadata=undated.get(form), bbox_inches=part)
            found[name] = _in_readers_fonts(image.getvalue()) if form == "svg" else image.getvalue()
    return found


def _in_readers_fonts(svg: bytes) -> bytes:
    return re.sub(rb'(style="[^"<]*font-family: )[^;"]*', rb"\1" + style.SVG_FONTS.encode(), svg)
