"""A page as Markdown, which links to the charts and tables beside it."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from montecard.reports.forms.exports import Exhibit, Exported
from montecard.reports.page import Page, TextGrid
from montecard.reports.phrases.wording import translation_note
from montecard.reports.sentences import first_sentence, unstopped
from montecard.sim.language import speaking, tr


def escaped(text: str) -> str:
    """Puts text on one line, and escapes whatever Markdown, its maths or HTML would interpret."""
    line = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    line = re.sub(
        r"[\\`*\[\]|$~#]|(?<!\w)_|_(?!\w)|^[>=]|^[+-](?![\d.]*\d)|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", line
    )
    return re.sub(r"^(\d+)([.)]) ", r"\1\\\2 ", line)


def fenced(lines: Sequence[str]) -> str:
    """Lines as a code block, in a fence longer than any run of backticks in them."""
    text = "\n".join(lines)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def table(grid: TextGrid) -> str:
    """A grid as a Markdown table."""
    rule = ["---" if place < grid.text_columns else "--:" for place in range(len(grid.header))]
    rows = [map(escaped, grid.header), rule, *(map(escaped, row) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def answer(page: Page) -> str:
    """The finding, with its first sentence in bold."""
    first, rest = page.opening
    return " ".join(filter(None, [first and f"**{escaped(first)}**", escaped(rest)]))


def _heading(page: Page) -> str:
    return escaped(page.title) + f" ({escaped(tr(page.verdict))})" * bool(page.verdict)


def _image(exhibit: Exhibit) -> str:
    return f"![{escaped(first_sentence(exhibit.title)[0])}]({quote(exhibit.stem)}.png)"


def _highlights(part: Exported) -> Iterator[str]:
    for place in part.page.highlights:
        yield f"- {_heading(section := part.page.sections[place])}<br>{answer(section)}"
        if place == part.page.highlights[0] and (exhibit := part.main_exhibit):
            yield _image(exhibit)
    rows = [[each.title, tr(each.verdict)] for each in part.page.sections]
    yield table(TextGrid("", [tr("Question"), tr("Verdict")], rows, 2))


def _blocks(part: Exported, level: int) -> Iterator[str]:
    page = part.page
    yield f"{'#' * level} {_heading(page) if level > 1 else escaped(page.title)}"
    titles = [unstopped(first_sentence(each.title)[0]) for each in part.exhibits]
    leads = titles[:1] == [unstopped(page.opening[0])]  # the first chart then gives the answer, in its title
    yield from [_image(part.exhibits[0]), escaped(page.opening[1])] if leads else [answer(page)]
    yield "\n".join(f"{place}. {escaped(step)}" for place, step in enumerate(page.steps, 1))
    yield from (f"> **{tr('Warning')}:** {escaped(warning)}" for warning in page.warnings)
    if page.highlights:
        yield from _highlights(part)
    yield from map(escaped, page.notes)
    if page.lines:
        yield fenced(page.lines)
    yield from map(_image, part.exhibits[leads:])
    for grid in page.grids:
        yield f"**{escaped(grid.title)}**" * bool(grid.title)
        yield table(grid)
    if names := [*part.tables, *(f"{each.stem}.csv" for each in part.exhibits)]:
        yield tr("Figures: {files}", files=", ".join(f"[{escaped(name)}]({quote(name)})" for name in names))
    yield from map(escaped, [*page.conditions, *page.method])
    if page.command:
        yield tr("To repeat this:")
        yield fenced([page.command])
    for section in part.sections:
        yield from _blocks(section, level + 1)


def document(report: Exported) -> str:
    """A whole report as Markdown."""
    with speaking(report.page.language):
        return "\n\n".join(filter(None, [*_blocks(report, 1), translation_note()])) + "\n"
