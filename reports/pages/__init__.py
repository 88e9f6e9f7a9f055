"""One module for each kind of result, named after it, whose `page(data)` builds that result's report page.

A kind that can hold one result for each of several player counts also has a `page_by_players`.
"""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import replace

from montecard.reports.page import Page
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import language, speaking


def page_of(data: Mapping[str, object]) -> Page:
    """The page of a result of any kind, in the present language, with the command that repeats it."""
    kind = str(data.get("kind"))
    if not (kind.isascii() and kind.isalpha() and importlib.util.find_spec(f"{__name__}.{kind}")):
        raise refusal("newer_format", "this version of montecard knows no result of the kind {kind}", kind=quoted(kind))
    module = importlib.import_module(f"{__name__}.{kind}")
    worded = module.page_by_players if "by_players" in data else module.page
    page: Page = replace(worded(data), command=data.get("command", ""))
    if language() == "en":
        return page
    with speaking("en"):
        return _with_tables_of(worded(data), page)


def _with_tables_of(english: Page, page: Page) -> Page:
    """Gives a translated page the English page's data tables and file names, since programs read those."""
    sections = [_with_tables_of(*pair) for pair in zip(english.sections, page.sections, strict=True)]
    return replace(page, tables=english.tables, sections=sections, english_title=english.title)
