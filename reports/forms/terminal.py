"""A page as text for a terminal."""

import codecs
import io
from collections.abc import Iterator, Sequence
from typing import IO, Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from montecard.reports.page import Grid, Page
from montecard.sim.language import speaking, tr

UNWRAPPED = 10_000
PLAINER = "montecard.plainer"  # what to do about a letter that an encoding lacks
_SIGNS = {"─": "-", "−": "-", "–": "-", "—": "-", "≤": "<=", "≥": ">=", "±": "+/-", "×": "x", "…": "...", "→": "->"}


def _plainer(error: Any) -> tuple[str, int]:
    return "".join(_SIGNS.get(letter, "?") for letter in error.object[error.start : error.end]), error.end


codecs.register_error(PLAINER, _plainer)


def fitted(text: str, stream: Any) -> str:
    """Text that can be printed to the stream, whose encoding on Windows is often not Unicode."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, PLAINER).decode(encoding)


def printable(text: str) -> str:
    """Control characters in users' text could steer the terminal."""
    return "".join(" " if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text)


def _text(text: str, style: str = "") -> Text:
    return Text("\n".join(map(printable, text.split("\n"))), style)


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for place, title in enumerate(grid.header):
        table.add_column(_text(title), justify="left" if place < grid.text_columns else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_text, row))
    return table


def _paragraphs(page: Page) -> Iterator[Sequence[RenderableType]]:
    yield [_text(page.title, "bold")]
    yield [_text(page.finding)] if page.finding else []
    yield [_text(f"{place}. {step}") for place, step in enumerate(page.steps, 1)]
    yield [_text(tr("Warning: {warning}", warning=warning), "yellow") for warning in page.warnings]
    yield from ([_text(note)] for note in page.notes)
    yield [_text(line) for line in page.lines]
    for grid in page.grids:
        yield [*([_text(grid.title, "bold")] if grid.title else []), _table(grid)]
    for section in page.sections:
        heading = f"{section.title} [{tr(section.verdict)}]" if section.verdict else section.title
        yield [_text(heading, "bold"), _text(section.finding), *(_text(each, "yellow") for each in section.warnings)]
    yield [_text(line, "dim") for line in page.conditions]


def show(page: Page, file: IO[str]) -> None:
    """Wraps to a terminal's width, and not at all in a file or a pipe."""
    console = Console(file=file, width=None if file.isatty() else UNWRAPPED, highlight=False, force_jupyter=False)
    with speaking(page.language):
        paragraphs = list(filter(None, _paragraphs(page)))
    for place, paragraph in enumerate(paragraphs):
        if place:
            console.print()
        for part in paragraph:
            console.print(part)


def as_text(page: Page) -> str:
    text = io.StringIO()
    show(page, text)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
