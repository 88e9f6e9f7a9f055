"""The columns of a user's table, by their headings, and errors that name a file and a row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.sheets import Cell, Line
from montecard.sim.parsing.values import normalize, read_whole

COUNT_HEADINGS = ("count", "copies", "quantity", "qty", "how many")
NOTE_HEADINGS = ("note", "remark", "comment", "memo", "source")

_TOTAL = re.compile(r"(?:(?:grand |sub)?(?:totals?|sum|summe|gesamt)\b|合計|総計|小計|計$)\W*(.*)")

Key = TypeVar("Key")


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a user's table, with its heading if it has one."""

    heading: str | None
    cells: Sequence[Cell]


def words_in(text: str) -> list[str]:
    """The words of a heading, normalised so that Colors, colour, COLOUR and 色 are equal."""
    words = re.findall(r"[^\W_]+", as_english(normalize(text)))
    return [as_english(word).replace("colour", "color").removesuffix("s") for word in words]


def mentions(heading: str, name: str) -> bool:
    """Whether a heading has a name among its words."""
    return f" {' '.join(words_in(name))} " in f" {' '.join(words_in(heading))} "


def headed(columns: Iterable[Column], names: Sequence[str], loosely: bool = True) -> Column | None:
    """The column with one of these headings; failing that, the one whose heading mentions it, as "last digit" does."""
    headings = {column: column.heading for column in columns if column.heading is not None}
    found = [column for column, heading in headings.items() if words_in(heading) in map(words_in, names)]
    if not found and loosely:
        found = [column for column, heading in headings.items() if any(mentions(heading, name) for name in names)]
    if len(found) > 1:
        one, other = (quoted(column.heading) for column in found[:2])
        message = msg('the columns {one} and {other} could both be "{names}": rename or remove one')
        raise refusal("bad_heading", message, one=one, other=other, names=names[0])
    return found[0] if found else None


def columns_under(lines: list[Line], header: int, has_names: bool = False) -> list[Column]:
    """The columns that hold anything below the line `header`, which is -1 if there are no headings."""
    headings = lines[header] if header >= 0 else []
    return [
        Column(headings[place].text if headings else None, cells)
        for place, cells in enumerate(zip(*without_footer(lines[header + 1 :], headings, has_names), strict=True))
        if any(cell.text for cell in cells) or (headings and headings[place].text)
    ]


def without_footer(lines: list[Line], headings: Line, has_names: bool = False) -> list[Line]:
    """The lines less totals, closing notes and repeated headings."""
    texts = [cell.text for cell in headings]
    lines = [line for line in lines if [cell.text for cell in line] != texts]
    lines = [line for line in lines if not _is_total(line, lines if has_names else None)]
    while lines and _is_note(lines[-1]):
        lines.pop()
    return lines


def _is_total(line: Line, named: list[Line] | None) -> bool:
    """Whether a line is a total. Among `named` rows, one such as Total War is so only if it has the others' sum."""
    labels = [found for cell in line[: None if named else 2] if (found := _TOTAL.fullmatch(normalize(cell.text)))]
    if not (labels and named):
        return bool(labels)
    figures = [[int(cell.text) if cell.text.isdecimal() else 0 for cell in each] for each in named]
    own = figures[named.index(line)]
    is_sum = any(0 < 2 * figure == sum(column) for figure, column in zip(own, zip(*figures, strict=True), strict=True))
    first = next(cell for cell in line if cell.text)
    return (is_sum and len(named) > 3) or any(not each[1] and each[0] == normalize(first.text) for each in labels)


def _is_note(line: Line) -> bool:
    """Whether a line is a note.

    In a one-column table, only a line such as "Source: the box" counts, since a lone word may be a spelt-out number.
    """
    shape = r"\D\S* \S" if len(line) > 1 else r"\D+: \S+ ?\D"
    return not any(cell.text for cell in line[1:]) and re.match(shape, line[0].text) is not None


class RowError(InputError):
    """A fault whose message starts with its row."""

    usual_code = "bad_cell"

    def __init__(self, cell: Cell, message: str) -> None:
        super().__init__(tr("row {row}: {message}", row=cell.row, message=message))


@contextmanager
def in_file(path: str, option: str) -> Iterator[None]:
    """Puts a file's name before the message of an InputError, and blames the option that it was given for."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{',' if isinstance(error, RowError) else ':'} {error}", option, path) from None


def whole_in(cell: Cell, name: str, low: int, high: int) -> int:
    """The whole number in a cell, which messages call `name`."""
    if not cell.text:
        raise RowError(
            cell, tr("{name} is empty, and must be a whole number from {low} to {high}", name=name, low=low, high=high)
        )
    try:
        # No component shows thousands, so here 3.000 is a column's format.
        return read_whole(name, cell.saved_text().removesuffix(".000") or cell.text, low, high)
    except InputError as error:
        raise RowError(cell, str(error)) from None


def enter(rows: dict[Key, Cell], key: Key, cell: Cell, name: str) -> None:
    """Records the row of `key` in `rows`, and refuses a key that already has one."""
    if key in rows:
        raise RowError(cell, tr("{name} is already in row {row}", name=name, row=rows[key].row))
    rows[key] = cell
