"""A page as text for a terminal."""

import io
from collections.abc import Iterator, Sequence
from typing import IO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from montecard.reports.page import Page, TextGrid
from montecard.sim.language import speaking, tr

UNWRAPPED = 10_000


def printable(text: str) -> str:
    """A text without control characters, with which users' text could steer the terminal."""
    return "".join(" " if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text)


def _text(text: str, style: str = "") -> Text:
    return Text("\n".join(map(printable, text.split("\n"))), style)


def _table(grid: TextGrid) -> Table:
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
    for section in page.sections if page.is_whole else ():
        yield from _paragraphs(section)
    for section in () if page.is_whole else page.sections:
        heading = f"{section.title} [{tr(section.verdict)}]" if section.verdict else section.title
        yield [_text(heading, "bold"), _text(section.finding), *(_text(each, "yellow") for each in section.warnings)]
    yield [_text(line, "dim") for line in page.conditions]


def show(page: Page, file: IO[str]) -> None:
    """Prints a page. It is wrapped to a terminal's width, and not at all in a file or a pipe."""
    console = Console(file=file, width=None if file.isatty() else UNWRAPPED, highlight=False, force_jupyter=False)
    with speaking(page.language):
        paragraphs = list(filter(None, _paragraphs(page)))
    for place, paragraph in enumerate(paragraphs):
        if place:
            console.print()
        for part in paragraph:
            console.print(part)


def as_text(page: Page, encoding: str = "utf-8") -> str:
    """A page as text that can be printed in an encoding, which on Windows is often not Unicode."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding, errors="replace")
    show(page, stream)
    stream.seek(0)
    return "\n".join(line.rstrip() for line in stream)
