"""A page's charts as images and its tables as CSV, and all of them as HTML that needs no other file or network."""

import base64
import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from montecard.reports.charts import Chart
from montecard.reports.charts.svg import untitled
from montecard.reports.page import Advised, Page, Rows
from montecard.reports.phrases.wording import translation_note
from montecard.sim.language import joined, language, msg, speaking, tr
from montecard.sim.parsing.values import format_value
from montecard.sim.version import VERSION

FORMATS = ("png", "svg", "pdf")
CHARTS_A_PROCESS = 8  # at least, since starting one takes as long as drawing half as many
_TYPES = {"svg": "image/svg+xml", "csv": "text/csv"}
_TERMS = {
    msg("mixed crowd"): msg("Mixed crowd: simulated players, from beginners to strong ones."),
    msg("stand-in"): msg("Stand-in: a guess at an unpublished figure."),
    msg("seed"): msg("Seed: a number that repeats the same deals."),
}


@dataclass(frozen=True)
class Exhibit:
    """A rendered chart. `files` has its files' content by extension, and `on_page` the SVG that its page shows."""

    stem: str
    title: str
    files: dict[str, bytes]
    on_page: bytes

    @property
    def inches(self) -> float:
        """The chart's width."""
        return sum(map(float, re.findall(rb' width="([\d.]+)pt"', self.files["svg"][:1000]))) / 72


@dataclass(frozen=True)
class Exported:
    """A page with its charts drawn. `tables` holds CSV by file name."""

    page: Page
    anchor: str
    exhibits: list[Exhibit]
    tables: dict[str, bytes]
    sections: list["Exported"]

    @property
    def main_exhibit(self) -> Exhibit | None:
        """The first chart of the page's highlights or, if it has none, the first within it."""
        parts = [self.sections[place] for place in self.page.highlights] or self.sections
        return next(filter(None, [*self.exhibits, *(part.main_exhibit for part in parts)]), None)

    def files(self) -> dict[str, bytes]:
        found = {f"{each.stem}.{ending}": content for each in self.exhibits for ending, content in each.files.items()}
        return found | self.tables | {name: content for part in self.sections for name, content in part.files().items()}


def slug(text: str) -> str:
    """A text as part of a file's name: letters and digits alone, so that it cannot lead out of a folder."""
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold()).strip("-")[:30].strip("-")


def file_stem(anchor: str, *words: str) -> str:
    """A file's name without its ending: `anchor`, and then the slugs of some words."""
    return "-".join(filter(None, [anchor, *map(slug, words)]))


def _cell(value: object) -> object:
    """A value for a CSV cell. Text that starts like a formula gets an apostrophe, so that no spreadsheet runs it."""
    if isinstance(value, bool | list | tuple):
        value = format_value(value)
    is_formula = isinstance(value, str) and unicodedata.normalize("NFKC", value).lstrip().startswith(tuple("=+-@"))
    return f"'{value}" if is_formula else value


def as_csv(rows: Rows) -> bytes:
    """A table as CSV, with a byte order mark, without which spreadsheets misread all but English."""
    header, text = list(dict.fromkeys(key for row in rows for key in row)), io.StringIO()
    csv.writer(text).writerows([map(_cell, header), *([_cell(row.get(key)) for key in header] for row in rows)])
    return text.getvalue().encode("utf-8-sig", "replace")


def footnotes(page: Page) -> list[str]:
    """A page's conditions as footnotes for its charts, without the advice on commands, which is of no use there.

    A chart is shown without the manual, so a last line explains the terms in them.
    """
    lines = [line.fact if isinstance(line, Advised) else line for line in page.conditions]
    with speaking(page.language):
        shown = " ".join([page.finding, *lines])
        return list(filter(None, [*lines, joined(*(tr(said) for term, said in _TERMS.items() if tr(term) in shown))]))


def _images(chart: Chart, notes: Sequence[str], formats: Sequence[str], language: str | None) -> dict[str, bytes]:
    from montecard.reports.charts.drawing import images

    with speaking(language):
        return images(chart, notes, formats)


def _exhibit(stem: str, chart: Chart, page: Page, files: dict[str, bytes]) -> Exhibit:
    on_page = untitled(files["svg"]) if page.has_said(chart) else files["svg"]
    return Exhibit(stem, chart.title, files | {"csv": as_csv(chart.rows())}, on_page)


def export(page: Page, formats: Sequence[str] = FORMATS, jobs: int = 1) -> Exported:
    """Draws the charts and writes the tables of a page and its sections, in up to `jobs` processes if they are many."""
    charts = [(chart, footnotes(own), formats, own.language or language()) for _, chart, own in named_charts(page)]
    if (processes := min(jobs, len(charts) // CHARTS_A_PROCESS)) < 2:
        return _exported(page, "", itertools.starmap(_images, charts))
    import joblib

    drawn = joblib.Parallel(processes, "loky", batch_size=1)(joblib.delayed(_images)(*each) for each in charts)
    return _exported(page, "", iter(drawn))


def _exported(page: Page, anchor: str, drawn: Iterator[dict[str, bytes]]) -> Exported:
    """A page whose files' names begin with `anchor`. `drawn` has its charts' images, and then its sections'."""
    taken: set[str] = set()

    def stem(*words: str) -> str:
        name = file_stem(anchor, *words) or "table"
        while name in taken:
            name += "-2"
        taken.add(name)
        return name

    tables = {f"{stem(name)}.csv": as_csv(rows) for name, rows in page.tables.items() if rows}
    with speaking(page.language):
        exhibits = [_exhibit(stem(each.name, "chart"), each, page, next(drawn)) for each in page.charts]
    sections = [_exported(section, name, drawn) for name, section in _anchored(page, anchor)]
    return Exported(page, anchor, exhibits, tables, sections)


def _anchored(page: Page, anchor: str) -> list[tuple[str, Page]]:
    """Each section of a page, as a pair of its file name prefix and the section."""
    numbered = enumerate(page.sections, 1)
    return [(file_stem(anchor, f"{at:02}", each.english_title or each.title), each) for at, each in numbered]


def named_charts(page: Page, anchor: str = "") -> list[tuple[str, Chart, Page]]:
    """Every chart within a page, with the name of its files and the page whose conditions hold for it."""
    own = [(file_stem(anchor, chart.name, "chart"), chart, page) for chart in page.charts]
    inner = [each for name, section in _anchored(page, anchor) for each in named_charts(section, name)]
    return own + [(name, chart, page if page.is_whole else section) for name, chart, section in inner]


def _data_address(content: bytes, ending: str) -> str:
    return f"data:{_TYPES[ending]};base64,{base64.b64encode(content).decode()}"


def templates_beside(module: str) -> jinja2.Environment:
    """The templates in the folder beside a module's file. They escape all values, and refuse an unknown name."""
    loader = jinja2.FileSystemLoader(Path(module).with_name("templates"))
    return jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )


_TEMPLATES = templates_beside(__file__)
_TEMPLATES.filters["data_address"] = _data_address
_TEMPLATES.globals |= {"tr": tr, "translation_note": translation_note}


def html_document(report: Exported) -> str:
    """A whole report as an HTML document."""
    with speaking(report.page.language):
        return _TEMPLATES.get_template("document.html.jinja").render(report=report, version=VERSION)


def html_fragment(page: Page) -> str:
    """A page as a piece of HTML, for a notebook."""
    with speaking(page.language):
        return _TEMPLATES.get_template("report.html.jinja").render(report=export(page, ["svg"]))
