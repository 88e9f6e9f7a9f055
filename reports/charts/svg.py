"""Reads and edits a chart's SVG once it is drawn, which takes no matplotlib and next to no time."""

import hashlib
import re
from collections.abc import Sequence

from montecard.reports.charts import Chart
from montecard.sim.language import language
from montecard.sim.version import VERSION

# An SVG's text is set in the reader's fonts, and these have the Japanese shapes of the letters.
FONTS = "'DejaVu Sans', Verdana, 'Hiragino Sans', 'Yu Gothic', Meiryo, 'Noto Sans CJK JP', IPAexGothic, sans-serif"
_TITLE = re.compile(rb'<g id="title-(\d+)">.*?</g>', re.DOTALL)
_SIZE = re.compile(rb'height="[\d.]+pt" viewBox="0 0 ([\d.]+) ([\d.]+)"')


def title_id(inches: float) -> str:
    """The id of the title's element, which says how many points of the height it takes."""
    return f"title-{round(72 * inches)}"


def figure_id(chart: Chart, footnotes: Sequence[str]) -> str:
    """The id of the whole figure's element, which differs whenever what is drawn does."""
    return "chart-" + hashlib.sha256(ascii([VERSION, language(), chart, footnotes]).encode()).hexdigest()[:16]


def shows(svg: bytes, chart: Chart, footnotes: Sequence[str]) -> bool:
    """Whether an SVG is that very chart, in the present language."""
    return f'<g id="{figure_id(chart, footnotes)}">'.encode() in svg


def in_readers_fonts(svg: bytes) -> bytes:
    """The SVG with its text in fonts that readers have."""
    return re.sub(rb'(style="[^"<]*font-family: )[^;"]*', rb"\1" + FONTS.encode(), svg)


def untitled(svg: bytes) -> bytes:
    """The SVG without its title and the room for it, for a page that has just said the same."""
    if not (title := _TITLE.search(svg)):
        return svg

    def cropped(size: re.Match[bytes]) -> bytes:
        height = float(size[2]) - int(title[1])
        return b'height="%gpt" viewBox="0 %b %b %g"' % (height, title[1], size[1], height)

    return _SIZE.sub(cropped, svg.replace(title[0], b""), 1)
