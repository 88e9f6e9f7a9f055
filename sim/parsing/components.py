"""Reads the figures of a stand-in from a user's table. `docs/tables.md` shows the layouts."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import tr
from montecard.sim.parsing.columns import (
    COUNT_HEADINGS,
    FIGURE_HEADINGS,
    Column,
    Form,
    Wanted,
    find_columns,
    find_key,
    headed,
    mentions,
    no_headings,
)
from montecard.sim.parsing.sheets import Cell, read_sheet
from montecard.sim.parsing.values import normalize, read_whole

Key = TypeVar("Key")

INDEX_HEADINGS = ("index", "id", "no", "nr", "row", "")
NOTE_HEADINGS = ("note", "remark", "comment", "memo", "source")
MOST_MISSING_LISTED = 5
SPARE_ROWS = 1000  # for titles, totals and notes


class _RowError(InputError):
    """A fault whose message starts with its row."""

    usual_code = "bad_cell"

    def __init__(self, cell: Cell, message: str) -> None:
        super().__init__(tr("row {row}: {message}", row=cell.row, message=message))


class TableFigures(tuple[int, ...]):
    """Figures that know which `file` they came from, and the `rows` and `columns` of it that were used."""

    source: dict[str, Any]


def read_table(path: str, option: Wanted) -> TableFigures:
    """The option's figures in the order of its list form, or an InputError that names the file and the row."""
    most_rows = max(option.lengths) + SPARE_ROWS
    lines = read_sheet(path, most_rows=most_rows + 1)
    try:
        columns = find_columns(lines, option)
        figures, used = (_keyed if option.forms and len(columns) > 1 else _listed)(columns, option)
        if len(lines) > most_rows:
            raise refusal(
                "over_limit",
                "it has more than {most_rows:,} rows, and {option} takes {sizes} numbers",
                most_rows=most_rows,
                option=option.name,
                sizes=option.sizes,
            )
        if len(figures) not in option.lengths:
            rows = tr("rows {first} to {last}", first=columns[0].cells[0].row, last=columns[0].cells[-1].row)
            raise refusal(
                "bad_table",
                "{rows} give {count} numbers, and {option} takes {sizes}",
                rows=rows,
                count=len(figures),
                option=option.name,
                sizes=option.sizes,
            )
    except InputError as error:
        raise InputError(f"{path}{',' if isinstance(error, _RowError) else ':'} {error}", option.name, path) from None
    found = TableFigures(figures)
    headings = [column.heading or str(place) for place, column in enumerate(columns, 1) if column in used]
    found.source = {"file": path, "rows": len(columns[0].cells), "columns": headings}
    return found


def _whole(cell: Cell, name: str, low: int, high: int) -> int:
    if not cell.text:
        raise _RowError(
            cell, tr("{name} is empty, and must be a whole number from {low} to {high}", name=name, low=low, high=high)
        )
    try:
        # No component shows thousands, so here 3.000 is a column's format.
        return read_whole(name, cell.saved_text().removesuffix(".000") or cell.text, low, high)
    except InputError as error:
        raise _RowError(cell, str(error)) from None


def _figure(cell: Cell, option: Wanted) -> int:
    return _whole(cell, option.column, option.low, option.high)


def _row_number(cell: Cell) -> int:
    return _whole(replace(cell, text=cell.text.removeprefix("#")), tr("the row's number"), 0, 10**6)


def _enter(rows: dict[Key, Cell], key: Key, cell: Cell, name: str) -> None:
    """Notes the row of something that may have only one."""
    if key in rows:
        raise _RowError(cell, tr("{name} is already in row {row}", name=name, row=rows[key].row))
    rows[key] = cell


def _keyed(columns: list[Column], option: Wanted) -> tuple[list[int], list[Column]]:
    """A figure for each card of one of the option's forms, and the columns that were used."""
    figures = headed(columns, [option.column]) or columns[-1]
    others = [column for column in columns if column is not figures]
    is_guessed = not mentions(figures.heading or "", option.column)
    if is_guessed and sum(column.cells[0].is_number for column in others) > 1:
        raise no_headings(option)
    form, keys = _form(others, option)
    found: dict[tuple[int | str, ...], Cell] = {}
    for cell, *names in zip(figures.cells, *map(_filled_down, keys), strict=True):
        card = tuple(_read_key(name, key, form[key]) for name, key in zip(names, form, strict=True))
        _figure(cell, option)
        _enter(found, card, cell, _card_name(form, card))
    cards = list(itertools.product(*form.values()))
    if missing := [card for card in cards if card not in found]:
        names = [_card_name(form, card) for card in missing[:MOST_MISSING_LISTED]]
        more = tr(" and {count} more", count=len(missing) - len(names)) if len(missing) > len(names) else ""
        before = found[next((card for card in cards[cards.index(missing[0]) :: -1] if card in found), min(found))]
        raise refusal(
            "bad_table",
            "there is no row for {names}{more}. Add what is missing near row {row}",
            names="; ".join(names),
            more=more,
            row=before.row,
        )
    return [_figure(found[card], option) for card in cards], [*keys, figures]


def _form(columns: list[Column], option: Wanted) -> tuple[Form, Sequence[Column]]:
    """The form that the headings name or, where they name none, that the cells fit best; and its columns."""
    named = [(form, [column for key in form if (column := headed(columns, [key]))]) for form in option.forms]
    readings: list[tuple[Form, Sequence[Column]]] = [
        (form, keys) for form, keys in named if len(set(keys)) == len(form) and not _is_wider(columns, form, option)
    ]
    fitting = [form for form in option.forms if len(form) == len(columns)]
    readings = readings or [(form, order) for form in fitting for order in itertools.permutations(columns)]
    if not readings:
        raise no_headings(option)
    return min(readings, key=lambda reading: (-len(reading[0]), *_misfit(*reading)))


def _is_wider(columns: list[Column], form: Form, option: Wanted) -> bool:
    """Whether a further key, under an unknown heading, is the reason for more rows than the form has cards."""
    has_spare_rows = len(columns[0].cells) > 2 * math.prod(map(len, form.values()))
    return has_spare_rows and any(len(form) < len(other) == len(columns) for other in option.forms)


def _misfit(form: Form, columns: Sequence[Column]) -> tuple[int, int]:
    """The cells that name no card of the form, and then its size, so that the smallest form that fits comes first."""
    strange = sum(
        find_key(cell, form[key]) is None for key, column in zip(form, columns, strict=True) for cell in column.cells
    )
    return strange, math.prod(map(len, form.values()))


def _filled_down(column: Column) -> list[Cell]:
    """A word in merged cells is saved only in the first of them."""
    cells: list[Cell] = []
    for cell in column.cells:
        is_merged = not cell.text and cells and not cells[-1].is_number
        cells.append(replace(cell, text=cells[-1].text) if is_merged else cell)
    return cells


def _read_key(cell: Cell, name: str, values: Sequence[int | str]) -> int | str:
    if (value := find_key(cell, values)) is not None:
        return value
    if isinstance(values[0], int) and isinstance(values[-1], int):
        return _whole(cell, name, values[0], values[-1])
    raise _RowError(cell, str(unknown(name, cell.text, map(str, values))))


def _card_name(form: Form, card: Sequence[int | str]) -> str:
    return ", ".join(f"{key} {value}" for key, value in zip(form, card, strict=True))


def _listed(columns: list[Column], option: Wanted) -> tuple[list[int], list[Column]]:
    """The figures of one column, perhaps beside row numbers, counts or words; and the columns that were used."""
    figures, index, counts = _roles(columns, option)
    if option.is_ordered:
        _refuse_names([column for column in columns if column not in (figures, index, counts)], option)
    if counts and _is_index(figures, option):
        raise refusal(
            "bad_heading",
            "cannot tell whether {heading} numbers the rows or holds the figures. Give a single column "
            '"{column}", with a row for each',
            heading=quoted(figures.heading),
            column=option.column,
        )
    if index:
        _check_index(index)
    if counts and len(columns) == 2:
        _check_kinds(figures, counts, option)
    listed, places = [], range(len(figures.cells))
    for place in sorted(places, key=lambda at: _row_number(index.cells[at])) if index else places:
        figure = _figure(figures.cells[place], option)
        listed += [figure] * (_whole(counts.cells[place], "count", 0, max(option.lengths)) if counts else 1)
    if not option.is_ordered and len(listed) > 3 and listed[-1] == sum(listed[:-1]):
        raise _RowError(
            figures.cells[-1],
            tr('{listed} is the sum of the others: remove it, or write "Total" beside it', listed=listed[-1]),
        )
    return listed, [column for column in (figures, index, counts) if column]


def _refuse_names(others: list[Column], option: Wanted) -> None:
    """Rows that have names must not be read by their order, which a spreadsheet changes at a click."""
    for column in others:
        names = [cell.text for cell in column.cells if cell.text]
        if 2 * len(names) > len(column.cells) and len(set(names)) > 1 and not headed([column], NOTE_HEADINGS):
            raise refusal(
                "bad_table",
                "its rows have names, such as {name}, and the game does not say which figure of {option} goes with "
                "which name. Give the figures alone, in the game's order; or give the game's Figures "
                'forms=[{{"{heading}": NAMES}}], so that rows are matched by name',
                name=quoted(names[0]),
                option=option.name,
                heading=column.heading or "card",
            )


def _roles(columns: list[Column], option: Wanted) -> tuple[Column, Column | None, Column | None]:
    """The figures, and the row numbers and the counts if there are any."""
    if len(columns) == 1:
        return columns[0], None, None
    named = headed(columns, [option.column])
    others = [column for column in columns if column is not named]
    counts, plain_figures = headed(others, COUNT_HEADINGS, False), headed(others, FIGURE_HEADINGS, False)
    if named and plain_figures and len(columns) == 2 and not _is_index(plain_figures, option):
        # "cheese, number" is each cheese with its figure, or each figure with how many cheeses have it.
        may_count = normalize(plain_figures.heading) in ("number", "数")
        if not any(cell.is_number for cell in named.cells):
            return plain_figures, None, None
        if _is_index(named, option) and not (may_count and _may_be_counts(plain_figures, named, option)):
            return plain_figures, named, None
        counts = plain_figures if may_count else None
    return *_figures_and_index([column for column in columns if column is not counts], option), counts


def _figures_and_index(columns: list[Column], option: Wanted) -> tuple[Column, Column | None]:
    """The columns of figures and of row numbers. A further one of numbers is refused, since it might hold counts."""
    if len(columns) == 1:
        return columns[0], None
    named = headed(columns, [option.column])
    numeric = [column for column in columns if any(cell.is_number for cell in column.cells)]
    others = [column for column in numeric if column is not named]
    index = headed(others[:1], INDEX_HEADINGS, loosely=False)
    index = index or next((column for column in others if _is_index(column, option)), None)
    candidates = [column for column in numeric if column is not index]
    if named and not candidates:
        return named, index
    if len(candidates) != 1 or (index and _may_be_counts(candidates[0], index, option)):
        raise no_headings(option)
    return candidates[0], index


def _is_index(column: Column, option: Wanted) -> bool:
    """Row numbers rise by one from 0 or 1, but for a slip or two that `_check_index` then names."""
    numbers = [int(cell.text.lstrip("#")) if re.fullmatch("#?[0-9]{1,9}", cell.text) else -1 for cell in column.cells]
    steps = Counter(after - before for before, after in itertools.pairwise(numbers))
    return numbers[0] in (0, 1) and steps[1] >= max(len(numbers) - 3, min(option.lengths) - 1)


def _may_be_counts(figures: Column, index: Column, option: Wanted) -> bool:
    """Under unknown headings, rows numbered from 1 could as well be the figures 1, 2, 3, ... and how many of each."""
    if headed([figures], [option.column]) or headed([index], INDEX_HEADINGS, loosely=False):
        return False
    starts_as_figure = _row_number(index.cells[0]) >= option.low
    return starts_as_figure and sum(_figure(cell, option) for cell in figures.cells) in option.lengths


def _check_kinds(figures: Column, counts: Column, option: Wanted) -> None:
    """Each kind has one row, unless every row stands for a single card."""
    if all(count.text == "1" for count in counts.cells):
        return
    rows: dict[int, Cell] = {}
    for cell in figures.cells:
        figure = _figure(cell, option)
        _enter(rows, figure, cell, f"{option.column} {figure}")


def _check_index(index: Column) -> None:
    rows: dict[int, Cell] = {}
    for cell in index.cells:
        number = _row_number(cell)
        _enter(rows, number, cell, tr("number {number}", number=number))
    for before, after in itertools.pairwise(sorted({0, *rows})):
        if after != before + 1:
            raise _RowError(
                rows[after], tr("there is number {after}, but no number {after2}", after=after, after2=after - 1)
            )
