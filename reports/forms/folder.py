"""All the files of a report."""

from montecard.reports.forms import markdown, web
from montecard.reports.forms.exports import Exported, export
from montecard.reports.page import Page


def report_files(page: Page) -> dict[str, bytes]:
    """By plain file name: each chart as PNG, SVG and PDF, all figures as CSV and Parquet, `report.md`, `index.html`."""
    report = export(page)
    documents = {"report.md": markdown.document(report), "index.html": web.document(report)}
    texts = {name: text.encode("utf-8", "replace") for name, text in documents.items()}
    return report.files() | _parquet_files(report) | texts


def _parquet_files(part: Exported) -> dict[str, bytes]:
    """Each is named as its CSV is."""
    from montecard.reports.forms.parquet import as_parquet

    tables = zip(part.tables, filter(None, part.page.tables.values()), strict=True)
    files = {f"{name.removesuffix('.csv')}.parquet": as_parquet(rows) for name, rows in tables}
    return files | {name: content for section in part.sections for name, content in _parquet_files(section).items()}
