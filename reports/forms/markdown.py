"""A page as Markdown, which links to the charts and tables beside it."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from montecard.reports.forms.exports import Exported
from montecard.reports.page import Grid


def escaped(text: str) -> str:
    """On one line, and with nothing that Markdown, its maths or HTML would act on."""
    line = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    line = re.sub(r"[\\`*\[\]|$~#]|(?<!\w)_|_(?!\w)|^[>+=-]|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", line)
    return re.sub(r"^(\d+)([.)]) ", r"\1\\\2 ", line)


def fenced(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def table(grid: Grid) -> str:
    rule = ["---" if place < grid.text_columns else "--:" for place in range(len(grid.header))]
    rows = [map(escaped, grid.header), rule, *(map(escaped, row) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _link(name: str) -> str:
    return f"[{escaped(name)}]({quote(name)})"


def _blocks(part: Exported, level: int) -> Iterator[str]:
    page = part.page
    yield f"{'#' * level} {escaped(page.title)}"
    yield f"**{escaped(page.verdict.capitalize())}.** " * bool(page.verdict) + escaped(page.finding)
    yield from (f"> **Warning:** {escaped(warning)}" for warning in page.warnings)
    yield from map(escaped, page.notes)
    if page.lines:
        yield fenced(page.lines)
    if part.sections and level == 1:
        rows = [[each.title, each.verdict, each.finding] for each in page.sections]
        yield table(Grid("", ["Question", "Verdict", "Finding"], rows, 3))
    yield from (f"![{escaped(each.title)}]({quote(each.stem)}.png)" for each in part.exhibits)
    for grid in page.grids:
        yield f"**{escaped(grid.title)}**" * bool(grid.title)
        yield table(grid)
    if names := [*part.tables, *(f"{each.stem}.csv" for each in part.exhibits)]:
        yield f"Figures: {', '.join(map(_link, names))}"
    yield from map(escaped, [*page.conditions, *page.method])
    if page.command:
        yield "To repeat this:"
        yield fenced([page.command])
    for section in part.sections:
        yield from _blocks(section, level + 1)


def document(report: Exported) -> str:
    return "\n\n".join(filter(None, _blocks(report, 1))) + "\n"
