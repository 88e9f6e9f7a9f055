"""Splits a CSV file or an Excel workbook into cells, however a spreadsheet saved it."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from montecard.sim.errors import InputError, quoted
from montecard.sim.language import tr
from montecard.sim.parsing.files import read_bytes, read_text
from montecard.sim.parsing.japanese import in_digits
from montecard.sim.parsing.values import written

DELIMITERS = ("\t", ";", ",", "|")
MAX_CELLS, MAX_COLUMNS = 1_000_000, 1000
_NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d*)?(e[+-]?\d+)?", re.IGNORECASE)
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    text: str
    row: int  # from 1, as a spreadsheet counts

    @property
    def is_number(self) -> bool:
        return _NUMBER.fullmatch(self.text) is not None


Line = list[Cell]


def read_sheet(path: str, kind: str = "CSV table", most_rows: int | None = None) -> list[Line]:
    """The rows that hold anything, all of one width, without comments and empty columns. It stops at `most_rows`."""
    is_workbook = path.lower().endswith((".xlsx", ".xlsm")) and read_bytes(path, kind).startswith(b"PK")
    rows = _workbook_rows(path, kind, most_rows) if is_workbook else _csv_rows(path, kind)
    lines: list[Line] = []
    for number, row in enumerate(rows, 1):
        if len(row) > MAX_COLUMNS and any(row[MAX_COLUMNS:]):
            raise InputError(
                tr(
                    "{path}, row {number}: it has more than {max_columns:,} columns, the limit",
                    path=path,
                    number=number,
                    max_columns=MAX_COLUMNS,
                )
            )
        if line := _line(row, number):
            lines.append(line)
        if len(lines) == most_rows:
            break
    return squared(lines)


def _line(row: list[str], number: int) -> Line:
    """With no cells for an empty row or a comment."""
    line = [Cell(_bare(cell), number) for cell in row[:MAX_COLUMNS]] if any(row) else []
    return line if any(cell.text for cell in line) and not _is_comment(line) else []


def squared(lines: list[Line]) -> list[Line]:
    """The lines with a cell in each column that any of them uses, and in no other."""
    used = sorted({column for line in lines for column, cell in enumerate(line) if cell.text})
    if len(used) * len(lines) > MAX_CELLS:
        raise InputError(
            tr(
                "a table of {count:,} rows and {count2:,} columns is far larger than any game needs",
                count=len(lines),
                count2=len(used),
            )
        )
    return [[line[column] if column < len(line) else Cell("", line[0].row) for column in used] for line in lines]


def _evened(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u3001", ",")
    return text.translate({ord(letter): None for letter in set(text) if unicodedata.category(letter) == "Cf"})


def _workbook_rows(path: str, kind: str, most_rows: int | None) -> Iterable[list[str]]:
    """Of the one visible sheet that has numbers."""
    import openpyxl

    content, sheets = io.BytesIO(read_bytes(path, kind)), {}
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and other things that are not read
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows, filled = [], 0
                for row in sheet.values:
                    rows.append(["" if cell is None else _evened(written(cell)) for cell in row])
                    filled += bool(_line(rows[-1], 0))
                    if filled == most_rows:
                        break
                if sheet.sheet_state == "visible" and any(_NUMBER.fullmatch(cell) for row in rows for cell in row):
                    sheets[sheet.title] = rows
    except Exception as error:
        raise InputError(
            tr("{path} cannot be read as an Excel workbook ({error}). Save it again, or as CSV", path=path, error=error)
        ) from None
    if len(sheets) > 1:
        names = ", ".join(map(quoted, sheets))
        raise InputError(
            tr(
                "{path} has numbers on several sheets ({names}). Hide all but one, or save that one as CSV",
                path=path,
                names=names,
            )
        )
    return next(iter(sheets.values()), [])


def _csv_rows(path: str, kind: str) -> Iterator[list[str]]:
    text = _evened(read_text(path, kind))
    text, sign = (text[told.end() :], told[1]) if (told := _DECLARED.match(text)) else (text, _delimiter(text))
    text, done = re.sub(r'(?<=") +(?=[\n,;\t|])', "", text) if sign != " " else text, 0
    try:
        for row in csv.reader(io.StringIO(text), delimiter=sign, skipinitialspace=True, strict=True):
            done += 1
            yield row
    except (csv.Error, ValueError) as error:
        raise InputError(
            tr(
                "{path}, row {done}: cannot be read as CSV ({error}). Check its quotes",
                path=path,
                done=done + 1,
                error=error,
            )
        ) from None


def _delimiter(text: str) -> str:
    """The sign that most lines hold. Commas yield to tabs and semicolons, beside which they are decimal marks.

    `csv.Sniffer` is misled by a title, by a single column and by decimal commas.
    """
    lines = (line.strip(" ") for line in re.sub(r'"[^"\n]*"', "x", text).split("\n") if re.search(r"\d", line))
    sample = list(itertools.islice(lines, 1000))
    counts = {sign: sum(sign in line for line in sample) for sign in DELIMITERS}
    best = max(counts, key=counts.__getitem__)
    spaced = sum(re.fullmatch(r"(\w+ +)+\d+", line) is not None for line in sample)
    return " " if 2 * spaced > len(sample) > 2 * counts[best] else best if counts[best] else ","


def _bare(text: str) -> str:
    """Without the marks that keep a number as text, or a counter such as 枚, and with a point for a decimal comma."""
    text = " ".join(text.split()).removeprefix("=").strip("\"'\u2018\u2019\u201c\u201d ")
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", in_digits(text) if text[:1].isdigit() else text)


def _is_comment(line: Line) -> bool:
    """A lone # heads a column of row numbers, and #N/A or #REF! is a formula that failed."""
    return re.match(r"```|#(?![A-Z/0]+[!?]$|N/A$|#*$)", line[0].text) is not None
