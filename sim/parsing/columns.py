"""Finds the columns of a user's table: under titles, above totals, turned on its side or laid out as a grid."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.sheets import Cell, Line, squared
from montecard.sim.parsing.values import normalize

COUNT_HEADINGS = ("count", "copies", "quantity", "qty", "how many")
FIGURE_HEADINGS = ("number", "value")

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt)\b.*|(合計|総計|小計).*|計")


Form = Mapping[str, Sequence[int | str]]


class Wanted(NamedTuple):
    """What a table must give. The fields are those of the option, `Figures`."""

    name: str
    column: str
    low: int
    high: int
    forms: Sequence[Form]
    lengths: Sequence[int]
    sizes: str

    @property
    def is_ordered(self) -> bool:
        """Whether a figure's place in the list can say which card it is on."""
        return bool(self.forms) or len(self.lengths) == 1


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a user's table, with its heading if it has one."""

    heading: str | None
    cells: Sequence[Cell]


def _words(text: str) -> list[str]:
    """The words of a heading, spelt so that Colors, colour, COLOUR and 色 are one."""
    words = re.findall(r"[^\W_]+", as_english(normalize(text)))
    return [as_english(word).replace("colour", "color").removesuffix("s") for word in words]


def mentions(heading: str, name: str) -> bool:
    """Whether a heading has a name among its words."""
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(heading))} "


def headed(columns: Iterable[Column], names: Sequence[str], loosely: bool = True) -> Column | None:
    """The column with one of these headings; failing that, the one whose heading mentions it, as "last digit" does."""
    headings = {column: column.heading for column in columns if column.heading is not None}
    found = [column for column, heading in headings.items() if _words(heading) in map(_words, names)]
    if not found and loosely:
        found = [column for column, heading in headings.items() if any(mentions(heading, name) for name in names)]
    if len(found) > 1:
        one, other = (quoted(column.heading) for column in found[:2])
        raise refusal(
            "bad_heading",
            'the columns {one} and {other} could both be "{names}": rename or remove one',
            one=one,
            other=other,
            names=names[0],
        )
    return found[0] if found else None


def no_headings(option: Wanted) -> InputError:
    """The refusal of a table whose columns cannot be told apart."""
    layouts = [",".join([*form, option.column]) for form in option.forms] or [option.column, f"{option.column},count"]
    return refusal(
        "bad_heading",
        "cannot tell which column is which. Head the columns {layouts}",
        layouts=tr(" or ").join(map(quoted, layouts)),
    )


def find_columns(lines: list[Line], option: Wanted) -> list[Column]:
    """The table's columns, without the titles above them and the totals and notes below."""
    first = next((place for place, line in enumerate(lines) if _is_data(lines, place)), None)
    if first is None:
        raise refusal(
            "bad_table",
            "there are no numbers in it, and {option} takes {sizes}",
            option=option.name,
            sizes=option.sizes,
        )
    if grid := _grid(lines, option):
        return grid
    across = [line for line in lines[first:] if any(cell.is_number for cell in line)]
    if len(across) <= 3 and len(across[0]) > 4 and (len(across) == 1 or not any(line[0].is_number for line in across)):
        above = lines[first - 1 : first] if len(across) == 1 else []
        names = [line for line in above if 2 * sum(bool(cell.text) for cell in line) > len(line)]
        lines = [list(cells) for cells in zip(*squared(names + across), strict=True)]
        first = int(not any(cell.is_number for cell in lines[0]))
    header = _header(lines[: first + 1], option)
    body = _without_footer(lines[header + 1 :], lines[header] if header >= 0 else [])
    columns = [
        Column(lines[header][place].text if header >= 0 else None, cells)
        for place, cells in enumerate(zip(*body, strict=True))
        if any(cell.text for cell in cells) or (header >= 0 and _needs_figures(lines[header][place].text, option))
    ]
    if not columns:
        raise refusal(
            "bad_table",
            "there are no rows under its headings, and {option} takes {sizes}",
            option=option.name,
            sizes=option.sizes,
        )
    return columns


def _needs_figures(heading: str, option: Wanted) -> bool:
    """Whether a column that was left empty is a fault, and not just room for notes."""
    return mentions(heading, option.column) or (not option.forms and _words(heading) in map(_words, COUNT_HEADINGS))


def _is_data(lines: list[Line], place: int) -> bool:
    """A title may hold a number too, such as a year, but the headings then follow it."""
    below = [cell for line in lines[place + 1 : place + 2] for cell in line if cell.text]
    above_headings = place < len(lines) - 2 and len(below) > 1 and not any(cell.is_number for cell in below)
    is_title = above_headings and not all(cell.is_number for cell in lines[place] if cell.text) and place < 2
    return any(cell.is_number for cell in lines[place]) and not is_title


def _header(lines: list[Line], option: Wanted) -> int:
    """Which of the lines, the last being the first with a number, holds the headings; -1 if none does."""
    above = range(len(lines) - 1)
    width = {place: sum(bool(cell.text) for cell in lines[place]) for place in above}
    named = [place for place in above if any(mentions(cell.text, option.column) for cell in lines[place])]
    named = named or [p for p in above if any(_words(cell.text) in map(_words, FIGURE_HEADINGS) for cell in lines[p])]
    needed = min(2, sum(bool(cell.text) for cell in lines[-1]))
    # A lone unknown word above a single column may be a figure written as a word, so it cannot be passed over.
    for candidates in ([place for place in named if width[place] >= needed], [p for p in above if width[p] > 1], named):
        if candidates:
            return candidates[-1]
    return len(lines) - 2 if needed > 1 else -1


def _without_footer(lines: list[Line], headings: Line) -> list[Line]:
    """The lines less totals, closing notes and repeated headings."""
    texts = [cell.text for cell in headings]
    lines = [line for line in lines if [cell.text for cell in line] != texts]
    lines = [line for line in lines if not any(_TOTAL.fullmatch(normalize(cell.text)) for cell in line[:2])]
    while lines and _is_note(lines[-1]):
        lines.pop()
    return lines


def _is_note(line: Line) -> bool:
    """Whether a line is a note.

    In a single column only the likes of "Source: the box" are, as a word may be a figure.
    """
    shape = r"\D\S* \S" if len(line) > 1 else r"\D+: \S+ ?\D"
    return not any(cell.text for cell in line[1:]) and re.match(shape, line[0].text) is not None


def _grid(lines: list[Line], option: Wanted) -> list[Column]:
    """Columns for a table that has one key down the side and another along the top; none if it is not such a table."""
    for (place, line), form in itertools.product(enumerate(lines[:10]), option.forms):
        for side, top in itertools.permutations(form) if len(form) == 2 else ():
            heads = {column: cell for column, cell in enumerate(line) if column and cell.text}
            keys = {find_key(cell, form[top]) for cell in heads.values()}
            if None not in keys and len(keys) > 2 and find_key(line[0], form[side]) is None:
                body = _without_footer(lines[place + 1 :], line)
                cells = [(row[0], replace(heads[at], row=row[0].row), row[at]) for row in body for at in heads]
                names = (side, top, option.column)
                return [Column(name, column) for name, column in zip(names, zip(*cells, strict=True), strict=False)]
    return []


def find_key(cell: Cell, values: Sequence[int | str]) -> int | str | None:
    """The value that a cell names. A number may have zeros around it, or a plus after it, as some cards do."""
    text = re.sub(r"^#?0*(\d+)(\.0*|\+)?$", r"\1", as_english(normalize(cell.text), map(str, values)))
    return next((value for value in values if _spelling(text) == _spelling(str(value))), None)


def _spelling(text: str) -> str:
    return text.replace(" ", "_").removesuffix("s")
