"""Reads the numbers printed on a game's components from a user's table. `docs/files.md` shows the layouts.

The columns are found first. They may lie under titles or above totals, be transposed, or be laid out as a grid.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import msg, tr
from montecard.sim.parsing.columns import (
    COUNT_HEADINGS,
    NOTE_HEADINGS,
    Column,
    RowError,
    columns_under,
    enter,
    headed,
    in_file,
    mentions,
    whole_in,
    without_footer,
    words_in,
)
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.sheets import Cell, Line, read_sheet, squared
from montecard.sim.parsing.values import normalize

FIGURE_HEADINGS = ("number", "value")

Form = Mapping[str, Sequence[int | str]]

INDEX_HEADINGS = ("index", "id", "no", "nr", "row", "")
MOST_MISSING_LISTED = 5
SPARE_ROWS = 1000  # for titles, totals and notes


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


def no_headings(option: Wanted) -> InputError:
    """The refusal of a table whose columns cannot be told apart."""
    layouts = [",".join([*form, option.column]) for form in option.forms] or [option.column, f"{option.column},count"]
    message = msg("cannot tell which column is which. Head the columns {layouts}")
    return refusal("bad_heading", message, layouts=tr(" or ").join(map(quoted, layouts)))


def find_columns(lines: list[Line], option: Wanted) -> list[Column]:
    """The table's columns, without the titles above them and the totals and notes below."""
    first = next((place for place, line in enumerate(lines) if _is_data(lines, place)), None)
    if first is None:
        message = msg("there are no numbers in it, and {option} takes {sizes}")
        raise refusal("bad_table", message, option=option.name, sizes=option.sizes)
    if grid := _grid(lines, option):
        return grid
    across = [line for line in lines[first:] if any(cell.is_number for cell in line)]
    if len(across) <= 3 and len(across[0]) > 4 and (len(across) == 1 or not any(line[0].is_number for line in across)):
        above = lines[first - 1 : first] if len(across) == 1 else []
        names = [line for line in above if 2 * sum(bool(cell.text) for cell in line) > len(line)]
        lines = [list(cells) for cells in zip(*squared(names + across), strict=True)]
        first = int(not any(cell.is_number for cell in lines[0]))
    header = _header(lines[: first + 1], option)
    columns = [
        column
        for column in columns_under(lines, header)
        if any(cell.text for cell in column.cells) or _needs_figures(column.heading or "", option)
    ]
    if not columns:
        message = msg("there are no rows under its headings, and {option} takes {sizes}")
        raise refusal("bad_table", message, option=option.name, sizes=option.sizes)
    return columns


def _needs_figures(heading: str, option: Wanted) -> bool:
    """Whether a column that was left empty is a fault, and not just room for notes."""
    return mentions(heading, option.column) or (not option.forms and words_in(heading) in map(words_in, COUNT_HEADINGS))


def _is_data(lines: list[Line], place: int) -> bool:
    """Whether a line has a number and is not a title. A title may hold a year, but headings then follow it."""
    below = [cell for line in lines[place + 1 : place + 2] for cell in line if cell.text]
    above_headings = place < len(lines) - 2 and len(below) > 1 and not any(cell.is_number for cell in below)
    is_title = above_headings and not all(cell.is_number for cell in lines[place] if cell.text) and place < 2
    return any(cell.is_number for cell in lines[place]) and not is_title


def _header(lines: list[Line], option: Wanted) -> int:
    """The index of the headings among `lines`, whose last is the first line of data; -1 if there are none."""
    above = range(len(lines) - 1)
    width = {place: sum(bool(cell.text) for cell in lines[place]) for place in above}
    named = [place for place in above if any(mentions(cell.text, option.column) for cell in lines[place])]
    named = named or [
        p for p in above if any(words_in(cell.text) in map(words_in, FIGURE_HEADINGS) for cell in lines[p])
    ]
    needed = min(2, sum(bool(cell.text) for cell in lines[-1]))
    # A lone unknown word above a single column may be a figure written as a word, so it cannot be passed over.
    for candidates in ([place for place in named if width[place] >= needed], [p for p in above if width[p] > 1], named):
        if candidates:
            return candidates[-1]
    return len(lines) - 2 if needed > 1 else -1


def _grid(lines: list[Line], option: Wanted) -> list[Column]:
    """Columns for a table that has one key down the side and another along the top; none if it is not such a table."""
    for (place, line), form in itertools.product(enumerate(lines[:10]), option.forms):
        for side, top in itertools.permutations(form) if len(form) == 2 else ():
            heads = {column: cell for column, cell in enumerate(line) if column and cell.text}
            keys = {find_key(cell, form[top]) for cell in heads.values()}
            if None not in keys and len(keys) > 2 and find_key(line[0], form[side]) is None:
                body = without_footer(lines[place + 1 :], line)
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


class TableFigures(tuple[int, ...]):
    """Figures that know which `file` they came from, and the `rows` and `columns` of it that were used."""

    source: dict[str, Any]


def read_table(path: str, option: Wanted) -> TableFigures:
    """The option's figures in the order of its list form, or an InputError that names the file and the row."""
    most_rows = max(option.lengths) + SPARE_ROWS
    lines = read_sheet(path, most_rows=most_rows + 1)
    with in_file(path, option.name):
        columns = find_columns(lines, option)
        figures, used = (_keyed if option.forms and len(columns) > 1 else _listed)(columns, option)
        if len(lines) > most_rows:
            message = msg("it has more than {most_rows:,} rows, and {option} takes {sizes} numbers")
            raise refusal("over_limit", message, most_rows=most_rows, option=option.name, sizes=option.sizes)
        if len(figures) not in option.lengths:
            rows = tr("rows {first} to {last}", first=columns[0].cells[0].row, last=columns[0].cells[-1].row)
            message = msg("{rows} give {count} numbers, and {option} takes {sizes}")
            raise refusal("bad_table", message, rows=rows, count=len(figures), option=option.name, sizes=option.sizes)
    found = TableFigures(figures)
    headings = [column.heading or str(place) for place, column in enumerate(columns, 1) if column in used]
    found.source = {"file": path, "rows": len(columns[0].cells), "columns": headings}
    return found


def _figure(cell: Cell, option: Wanted) -> int:
    return whole_in(cell, option.column, option.low, option.high)


def _row_number(cell: Cell) -> int:
    return whole_in(replace(cell, text=cell.text.removeprefix("#")), tr("the row's number"), 0, 10**6)


def _keyed(columns: list[Column], option: Wanted) -> tuple[list[int], list[Column]]:
    """Reads a table whose rows name their cards. Returns the figures in card order, and the columns used."""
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
        enter(found, card, cell, _card_name(form, card))
    cards = list(itertools.product(*form.values()))
    if missing := [card for card in cards if card not in found]:
        names = [_card_name(form, card) for card in missing[:MOST_MISSING_LISTED]]
        more = tr(" and {count} more", count=len(missing) - len(names)) if len(missing) > len(names) else ""
        before = found[next((card for card in cards[cards.index(missing[0]) :: -1] if card in found), min(found))]
        message = msg("there is no row for {names}{more}. Add what is missing near row {row}")
        raise refusal("bad_table", message, names="; ".join(names), more=more, row=before.row)
    return [_figure(found[card], option) for card in cards], [*keys, figures]


def _form(columns: list[Column], option: Wanted) -> tuple[Form, Sequence[Column]]:
    """The option's layout that the headings name or, failing that, that the cells fit best, and its key columns."""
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
    """Whether the table has too many rows for `form`, and as many columns as a form with more keys needs."""
    has_spare_rows = len(columns[0].cells) > 2 * math.prod(map(len, form.values()))
    return has_spare_rows and any(len(form) < len(other) == len(columns) for other in option.forms)


def _misfit(form: Form, columns: Sequence[Column]) -> tuple[int, int]:
    """A sort key for forms: the number of cells that match no value of the form, and then its number of cards."""
    strange = sum(
        find_key(cell, form[key]) is None for key, column in zip(form, columns, strict=True) for cell in column.cells
    )
    return strange, math.prod(map(len, form.values()))


def _filled_down(column: Column) -> list[Cell]:
    """The column's cells, with each word repeated into the blanks below it, as merged cells save it only once."""
    cells: list[Cell] = []
    for cell in column.cells:
        is_merged = not cell.text and cells and not cells[-1].is_number
        cells.append(replace(cell, text=cells[-1].text) if is_merged else cell)
    return cells


def _read_key(cell: Cell, name: str, values: Sequence[int | str]) -> int | str:
    if (value := find_key(cell, values)) is not None:
        return value
    if isinstance(values[0], int) and isinstance(values[-1], int):
        return whole_in(cell, name, values[0], values[-1])
    raise RowError(cell, str(unknown(name, cell.text, map(str, values))))


def _card_name(form: Form, card: Sequence[int | str]) -> str:
    return ", ".join(f"{key} {value}" for key, value in zip(form, card, strict=True))


def _listed(columns: list[Column], option: Wanted) -> tuple[list[int], list[Column]]:
    """The figures of one column, perhaps beside row numbers, counts or words; and the columns that were used."""
    figures, index, counts = _roles(columns, option)
    if option.is_ordered:
        _refuse_names([column for column in columns if column not in (figures, index, counts)], option)
    if counts and _is_index(figures, option):
        message = msg(
            "cannot tell whether {heading} numbers the rows or holds the figures. Give a single column "
            '"{column}", with a row for each'
        )
        raise refusal("bad_heading", message, heading=quoted(figures.heading), column=option.column)
    if index:
        _check_index(index)
    if counts and len(columns) == 2:
        _check_kinds(figures, counts, option)
    listed, places = [], range(len(figures.cells))
    for place in sorted(places, key=lambda at: _row_number(index.cells[at])) if index else places:
        figure = _figure(figures.cells[place], option)
        listed += [figure] * (whole_in(counts.cells[place], "count", 0, max(option.lengths)) if counts else 1)
    if not option.is_ordered and len(listed) > 3 and listed[-1] == sum(listed[:-1]):
        raise RowError(
            figures.cells[-1],
            tr('{listed} is the sum of the others: remove it, or write "Total" beside it', listed=listed[-1]),
        )
    return listed, [column for column in (figures, index, counts) if column]


def _refuse_names(others: list[Column], option: Wanted) -> None:
    """Refuses a table with named rows that would be read by position, since sorting it would change the result."""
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
    """Returns the column of figures, and the columns of row numbers and of counts, or None for each that is absent."""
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
    """Whether a column numbers the rows from 0 or 1. A slip or two is allowed, for `_check_index` to report."""
    numbers = [int(cell.text.lstrip("#")) if re.fullmatch("#?[0-9]{1,9}", cell.text) else -1 for cell in column.cells]
    steps = Counter(after - before for before, after in itertools.pairwise(numbers))
    return numbers[0] in (0, 1) and steps[1] >= max(len(numbers) - 3, min(option.lengths) - 1)


def _may_be_counts(figures: Column, index: Column, option: Wanted) -> bool:
    """Whether, under unknown headings, `index` could instead be the figures 1, 2, ... and `figures` their counts."""
    if headed([figures], [option.column]) or headed([index], INDEX_HEADINGS, loosely=False):
        return False
    starts_as_figure = _row_number(index.cells[0]) >= option.low
    return starts_as_figure and sum(_figure(cell, option) for cell in figures.cells) in option.lengths


def _check_kinds(figures: Column, counts: Column, option: Wanted) -> None:
    """Refuses a figure that appears in two rows of a table with counts, unless every count is 1."""
    if all(count.text == "1" for count in counts.cells):
        return
    rows: dict[int, Cell] = {}
    for cell in figures.cells:
        figure = _figure(cell, option)
        enter(rows, figure, cell, f"{option.column} {figure}")


def _check_index(index: Column) -> None:
    rows: dict[int, Cell] = {}
    for cell in index.cells:
        number = _row_number(cell)
        enter(rows, number, cell, tr("number {number}", number=number))
    for before, after in itertools.pairwise(sorted({0, *rows})):
        if after != before + 1:
            raise RowError(
                rows[after], tr("there is number {after}, but no number {after2}", after=after, after2=after - 1)
            )
