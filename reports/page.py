"""A page: what a result says, before it is given the form of a terminal, HTML or Markdown.

All strings here are plain text. Each form escapes them for itself.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from montecard.reports.charts import Chart
from montecard.sim.language import joined, language

Rows = list[dict[str, Any]]


class Advised(str):
    """A condition and what to do about it. Beneath a chart, where no command is at hand, only `fact` is shown."""

    fact: str

    def __new__(cls, fact: str, advice: str = "") -> Self:
        line = super().__new__(cls, joined(fact, advice))
        line.fact = fact
        return line


@dataclass(frozen=True)
class Grid:
    """A table to read, already worded. The first `text_columns` columns align left, the others right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


@dataclass(frozen=True)
class Page:
    """`finding` is the answer in a sentence. `tables` are the figures in full, flat, for pandas, CSV and Parquet.

    The first chart is the one that `montecard.plot` draws. `steps` are a numbered list that belongs to the answer,
    `notes` are paragraphs of prose, and `lines` is text whose layout matters. A page with `highlights` opens with those
    of its `sections`, and folds them all away. `verdict` is in English, as a result has it.
    """

    title: str
    finding: str = ""
    verdict: str = ""
    warnings: Sequence[str] = ()
    steps: Sequence[str] = ()
    notes: Sequence[str] = ()
    lines: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    charts: Sequence[Chart] = ()
    tables: dict[str, Rows] = field(default_factory=dict)
    conditions: Sequence[str] = ()
    command: str = ""
    sections: Sequence["Page"] = ()
    method: Sequence[str] = ()  # small print, which the terminal leaves out
    highlights: Sequence[int] = ()
    language: str = field(default_factory=language)
    english_title: str = ""  # of a page in another language: it names the page's files

    @property
    def opening(self) -> tuple[str, str]:
        """The finding's first sentence, and the rest."""
        first, *rest = re.split(r"(?<=[.?!]) (?=[A-Z\d\"“])|(?<=。)", self.finding, maxsplit=1)
        return first, "".join(rest)

    def with_sections(self) -> list["Page"]:
        """This page and all within it, in reading order."""
        return [self, *(page for section in self.sections for page in section.with_sections())]
