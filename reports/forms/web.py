"""A page as HTML that needs no other file and no network."""

import base64
import functools
from pathlib import Path

import jinja2

from montecard.reports.forms.exports import Exported, export
from montecard.reports.page import Page
from montecard.reports.phrases.wording import translation_note
from montecard.sim.language import speaking, tr
from montecard.sim.version import VERSION

_TYPES = {"svg": "image/svg+xml", "csv": "text/csv"}


def _data_address(content: bytes, ending: str) -> str:
    return f"data:{_TYPES[ending]};base64,{base64.b64encode(content).decode()}"


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["data_address"] = _data_address
    templates.globals |= {"tr": tr, "translation_note": translation_note}
    return templates


def document(report: Exported) -> str:
    """A whole report as an HTML document."""
    with speaking(report.page.language):
        return _templates().get_template("document.html.jinja").render(report=report, version=VERSION)


def fragment(page: Page) -> str:
    """A page as a piece of HTML, for a notebook."""
    with speaking(page.language):
        return _templates().get_template("report.html.jinja").render(report=export(page, ["svg"]))
