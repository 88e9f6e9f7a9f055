"""All the files of a report, and its tables as Parquet."""

import io
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from montecard.reports.forms import markdown
from montecard.reports.forms.exports import Exported, export, html_document
from montecard.reports.page import Page, Rows
from montecard.sim.parsing.values import format_value


def report_files(page: Page, jobs: int = 1) -> dict[str, bytes]:
    """A report's files by name: each chart as PNG, SVG and PDF, all figures as CSV and Parquet, and two documents."""
    report = export(page, jobs=jobs)
    documents = {"report.md": markdown.document(report), "index.html": html_document(report)}
    texts = {name: text.encode("utf-8", "replace") for name, text in documents.items()}
    return report.files() | _parquet_files(report) | texts


def _parquet_files(part: Exported) -> dict[str, bytes]:
    """The tables of a page and its sections, each named as its CSV is."""
    tables = zip(part.tables, filter(None, part.page.tables.values()), strict=True)
    files = {f"{name.removesuffix('.csv')}.parquet": as_parquet(rows) for name, rows in tables}
    return files | {name: content for section in part.sections for name, content in _parquet_files(section).items()}


def _text(value: object) -> str:
    return format_value(value).encode("utf-8", "replace").decode()


def _column(values: list[object]) -> pa.Array:
    """A column for Arrow. Values that share no type become text."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def as_parquet(rows: Rows) -> bytes:
    """A table as the content of a Parquet file."""
    header, content = dict.fromkeys(key for row in rows for key in row), io.BytesIO()
    pq.write_table(pa.table({_text(key): _column([row.get(key) for row in rows]) for key in header}), content)
    return content.getvalue()
