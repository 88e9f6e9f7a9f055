"""One module for each kind of result, named after it, whose `page(data)` words it."""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from montecard.reports.page import Page
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import language, speaking


def page_of(data: Mapping[str, Any]) -> Page:
    kind = str(data.get("kind"))
    if not (kind.isascii() and kind.isalpha() and importlib.util.find_spec(f"{__name__}.{kind}")):
        raise refusal("newer_format", "this version of montecard knows no result of the kind {kind}", kind=quoted(kind))
    worded = importlib.import_module(f"{__name__}.{kind}").page
    if language() == "en":
        return worded(data)
    with speaking("en"):
        english = worded(data)
    return _with_tables_of(english, worded(data))


def _with_tables_of(english: Page, page: Page) -> Page:
    """Programs read the tables and the files' names, so they are the same in every language."""
    sections = [_with_tables_of(*pair) for pair in zip(english.sections, page.sections, strict=True)]
    return replace(page, tables=english.tables, sections=sections, english_title=english.title)
