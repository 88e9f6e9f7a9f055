"""A page: the text, tables and charts that report a result, before rendering as terminal text, HTML or Markdown.

All strings here are plain text. Each output format escapes them for itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from montecard.reports.charts import Chart
from montecard.reports.sentences import first_sentence, unstopped
from montecard.sim.language import joined, language, tr, tr_n

Rows = Sequence[Mapping[str, object]]
Codes = Mapping[str, Mapping[str, object]]


class Finding(str):
    """Sentences about a result. `codes` maps each sentence's stable identifier to the values in that sentence."""

    codes: Codes

    def __new__(cls, text: str = "", codes: Codes | None = None) -> Self:
        finding = super().__new__(cls, text)
        finding.codes = codes or {}
        return finding

    @property
    def code(self) -> str:
        """The code of the first sentence."""
        return next(iter(self.codes), "")


NOTHING = Finding()


def say(code: str, message: str, /, **values: object) -> Finding:
    """A finding of one message, in the present language."""
    return Finding(tr(message, **values), {code: values})


def say_n(code: str, one: str, many: str, n: int, /, **values: object) -> Finding:
    """A finding whose message depends on a count, which it has as `{n}`."""
    return Finding(tr_n(one, many, n, **values), {code: {"n": n, **values}})


def paragraph(*sentences: str) -> Finding:
    """Sentences one after another, with the codes of those that are findings. Empty ones are left out."""
    findings = [each for each in sentences if isinstance(each, Finding)]
    return Finding(joined(*sentences), {code: values for each in findings for code, values in each.codes.items()})


class Advised(str):
    """A caveat of a result, followed by advice on what to do about it. A chart's footnote shows only `fact`."""

    fact: str

    def __new__(cls, fact: str, advice: str = "") -> Self:
        line = super().__new__(cls, joined(fact, advice))
        line.fact = fact
        return line


@dataclass(frozen=True)
class TextGrid:
    """A table for display, with cells as text. The first `text_columns` columns align left, the others right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


def non_empty(*grids: TextGrid) -> list[TextGrid]:
    """The grids that are not empty."""
    return [grid for grid in grids if grid.rows]


@dataclass(frozen=True)
class Page:
    """A result in words. `finding` is the answer, and `tables` are the figures in full, for pandas, CSV and Parquet.

    The first chart is the one that `montecard.plot` draws. `steps` are a numbered list that belongs to the answer,
    `notes` are paragraphs of prose, and `lines` is text whose layout matters. A page with `highlights` opens with those
    of its `sections`, and folds them all away. One that `is_whole` is read from top to bottom, and folds nothing.
    `verdict` is in English, as a result has it.
    """

    title: str
    finding: Finding = NOTHING
    verdict: str = ""
    warnings: Sequence[Finding] = ()
    steps: Sequence[str] = ()
    notes: Sequence[Finding] = ()
    lines: Sequence[str] = ()
    grids: Sequence[TextGrid] = ()
    charts: Sequence[Chart] = ()
    tables: Mapping[str, Rows] = field(default_factory=dict)
    conditions: Sequence[str] = ()
    command: str = ""
    sections: Sequence["Page"] = ()
    method: Sequence[str] = ()  # small print, which the terminal leaves out
    highlights: Sequence[int] = ()
    is_whole: bool = False
    language: str = field(default_factory=language)
    english_title: str = ""  # of a page in another language: it names the page's files

    @property
    def codes(self) -> Codes:
        """The codes of the finding, the warnings and the notes."""
        return paragraph(self.finding, *self.warnings, *self.notes).codes

    @property
    def opening(self) -> tuple[str, str]:
        """The finding's first sentence, and the rest."""
        return first_sentence(self.finding)

    def has_said(self, chart: Chart) -> bool:
        """Whether the page's heading or finding has the chart's title already."""
        title = unstopped(first_sentence(chart.title)[0])
        return bool(title) and (title in self.finding or title in self.title)

    def with_sections(self) -> list["Page"]:
        """This page and all within it, in reading order."""
        return [self, *(page for section in self.sections for page in section.with_sections())]
