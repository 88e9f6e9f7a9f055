"""Reads the filled cells of an Excel workbook.

It drives openpyxl's sheet parser itself. The library's read-only rows are padded out to their last styled cell, know
nothing of merged cells, and show a formula with no saved value as empty; its other mode fills in every merged cell.
"""

import io
import itertools
import warnings
import zipfile
from typing import Any, NamedTuple

import openpyxl
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from montecard.sim.errors import InputError, refusal
from montecard.sim.language import msg

MAX_BYTES, MAX_TAGS, MAX_MERGED = 20_000_000, 1_000_000, 100_000  # once it is unpacked


class WorkbookCell(NamedTuple):
    """A cell's value. For a formula with no saved result, `value` is the formula and `is_unsaved` is true."""

    value: Any
    is_merged: bool = False
    is_unsaved: bool = False


WorkbookCells = dict[tuple[int, int], WorkbookCell]  # by row and column, from 1


class _CellParser(WorkSheetParser):
    """openpyxl's parser of sheets, made to tell a formula with no saved value from an empty cell."""

    def parse_cell(self, element: Any) -> tuple[int, WorkbookCell]:
        cell, formula = super().parse_cell(element), element.findtext(FORMULA_TAG)
        is_unsaved = formula is not None and cell["value"] is None and element.get("t") != "str"
        return cell["column"], WorkbookCell(f"={formula}" if is_unsaved else cell["value"], False, is_unsaved)


def _too_large(path: str) -> InputError:
    message = msg("{path} unpacks to far more than any table needs. Copy the table to a new file, or save it as CSV")
    return refusal("over_limit", message, path=path)


def _cells(path: str, sheet: Any) -> WorkbookCells:
    book = sheet.parent
    with sheet._get_source() as source:
        parser = _CellParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        found = {(row, at): entry for row, cells in parser.parse() for at, entry in cells if entry.value is not None}
    room = MAX_MERGED
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if not (entry := found.get(corner := (merged.min_row, merged.min_col))):
            continue
        # Words that are spread over columns are a title, and belong to none of the others.
        last_column = merged.min_col if isinstance(entry.value, str) else merged.max_col
        rows, columns = range(merged.min_row, merged.max_row + 1), range(merged.min_col, last_column + 1)
        if (room := room - len(rows) * len(columns)) < 0:
            raise _too_large(path)
        found |= dict.fromkeys(itertools.product(rows, columns), entry._replace(is_merged=True)) | {corner: entry}
    return found


def visible_sheets(path: str, content: bytes) -> dict[str, WorkbookCells]:
    """The filled cells of each visible sheet, by its title."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            parts = packed.infolist()
            if sum(part.file_size for part in parts) > MAX_BYTES:
                raise _too_large(path)
            if sum(packed.open(part).read(MAX_BYTES).count(b"<") for part in parts) > MAX_TAGS:
                raise _too_large(path)
        with warnings.catch_warnings(action="ignore"):  # of styles and other things that are not read
            sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False).worksheets
            return {sheet.title: _cells(path, sheet) for sheet in sheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:
        message = msg("{path} cannot be read as an Excel workbook ({error}). Save it again, or as CSV")
        raise refusal("cannot_read", message, path=path, error=error) from None


def changed_workbook(content: bytes, title: str, values: dict[tuple[int, int], int | str]) -> bytes:
    """A workbook with other values in some cells of one sheet, which are given by row and column, from 1."""
    with warnings.catch_warnings(action="ignore"):
        book, saved = openpyxl.load_workbook(io.BytesIO(content), data_only=True), io.BytesIO()
    sheet = book[title]
    for merged in list(sheet.merged_cells.ranges):
        if values.keys() & set(merged.cells):
            shared = sheet.cell(merged.min_row, merged.min_col).value
            sheet.unmerge_cells(merged.coord)
            values = dict.fromkeys(merged.cells, shared) | values
    for (row, column), value in values.items():
        sheet.cell(row, column, value)
    book.save(saved)
    return saved.getvalue()
