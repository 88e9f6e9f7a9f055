"""Draws any chart with matplotlib, as a figure or as the content of image files."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from montecard.reports.charts import Chart, Curves, Forest, HeatMap, curves, forest, heat_map, style, svg
from montecard.reports.charts.frame import Frame, Setting
from montecard.sim.language import language


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(style.settings()), warnings.catch_warnings():
        # A letter that no font has is drawn as a box; the tables still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw(chart: Chart, footnotes: Sequence[str] = (), wide: bool = False) -> Figure:
    """A chart as a matplotlib figure, with its footnotes beneath it."""
    drawers: dict[type, Callable[..., Frame]] = {Forest: forest.draw, Curves: curves.draw, HeatMap: heat_map.draw}
    with _styled():
        figure = drawers[type(chart)](chart, Setting(footnotes, wide)).figure
    for text in figure.findobj(Text) if language() == "ja" else ():
        text.set_linespacing(1.25)  # the Japanese font leaves no room between lines
    return figure


def images(
    chart: Chart, footnotes: Sequence[str], formats: Sequence[str], dpi: int = 240, wide: bool = False
) -> dict[str, bytes]:
    """The chart as the content of a file in each format: png, svg or pdf."""
    figure, found = draw(chart, footnotes, wide), {}
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    figure.set_gid(svg.figure_id(chart, footnotes))
    with _styled():
        if layout := figure.get_layout_engine():
            layout.execute(figure)  # once, for all formats
        figure.set_layout_engine(None)
        for form in formats:
            image = io.BytesIO()
            figure.savefig(image, format=form, dpi=dpi, metadata=undated.get(form))
            found[form] = svg.in_readers_fonts(image.getvalue()) if form == "svg" else image.getvalue()
    return found
