"""Splits a CSV file or an Excel workbook into cells, however a spreadsheet saved it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.parsing.files import read_bytes, read_text
from montecard.sim.parsing.japanese import in_digits
from montecard.sim.parsing.values import format_value

DELIMITERS = "\t;,| "  # commas yield to tabs and semicolons, beside which they are decimal marks
MAX_CELLS, MAX_COLUMNS = 1_000_000, 1000
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".fods", ".numbers", ".gsheet")
_NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d*)?(e[+-]?\d+)?", re.IGNORECASE)
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    """A cell of a user's table, as text."""

    text: str
    row: int  # from 1, as a spreadsheet counts
    is_merged: bool = False  # with an earlier cell, whose text it repeats
    is_unsaved: bool = False  # a formula whose value is not in the file
    column: int = 0  # in the file, from 0

    @property
    def is_number(self) -> bool:
        return self.is_unsaved or _NUMBER.fullmatch(self.text) is not None

    def saved_text(self) -> str:
        if self.is_unsaved:
            message = msg("the formula {text} has no saved value: open the file in a spreadsheet, and save it")
            raise refusal("bad_cell", message, text=self.text)
        return self.text


Line = list[Cell]
Row = dict[int, Cell]  # by column, from 0: the cells that hold anything


def read_sheet(path: str, kind: str = "CSV table", most_rows: int | None = None) -> list[Line]:
    """The rows that hold anything, all of one width, without comments and empty columns. It stops at `most_rows`."""
    suffix, content = PurePath(path).suffix.lower(), read_bytes(path, kind)
    if suffix in OTHER_FORMATS or content.startswith(b"\xd0\xcf\x11\xe0"):
        message = msg("{path} is in a format that cannot be read. Save it as .xlsx with no password, or as CSV")
        raise refusal("wrong_format", message, path=path)
    is_workbook = _is_workbook(path, content)
    lines: list[Line] = []
    cells = 0
    for row in _workbook_rows(path, content)[1] if is_workbook else _csv_rows(path, kind):
        if not row or _is_comment(row, is_workbook):
            continue
        number = row[min(row)].row
        if max(row) >= MAX_COLUMNS:
            message = msg("{path}, row {number}: it has more than {max_columns:,} columns, the limit")
            raise refusal("over_limit", message, path=path, number=number, max_columns=MAX_COLUMNS)
        lines.append([row.get(at) or Cell("", number, column=at) for at in range(max(row) + 1)])
        if (cells := cells + max(row) + 1) > MAX_CELLS:
            raise _too_large(len(lines), max(map(len, lines)))
        if len(lines) == most_rows:
            break
    return squared(lines)


def _is_workbook(path: str, content: bytes) -> bool:
    return PurePath(path).suffix.lower() in (".xlsx", ".xlsm") and content.startswith(b"PK")


def with_cells(path: str, changes: Mapping[Cell, int | str], kind: str = "CSV table") -> bytes:
    """The content of a table with other values in some of its cells. A workbook's formulas become their values."""
    if _is_workbook(path, content := read_bytes(path, kind)):
        from montecard.sim.parsing.workbooks import changed_workbook

        places = {(cell.row, cell.column + 1): value for cell, value in changes.items()}
        return changed_workbook(content, _workbook_rows(path, content)[0], places)
    text, written = read_text(path, kind), io.StringIO()
    told = _DECLARED.match(text)
    sign = told[1] if told else _delimiter(_evened(text))
    # Full-width delimiters count only once they are evened.
    text = text if text.count(sign) == _evened(text).count(sign) else _evened(text)
    rows = list(csv.reader(io.StringIO(text[told.end() if told else 0 :]), delimiter=sign, skipinitialspace=True))
    for cell, value in changes.items():
        row = rows[cell.row - 1]
        row += [""] * (cell.column + 1 - len(row))
        row[cell.column] = str(value)
    csv.writer(written, delimiter=sign, lineterminator="\r\n" if b"\r" in content else "\n").writerows(rows)
    text = (told[0] if told else "") + written.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _too_large(rows: int, columns: int) -> InputError:
    message = msg("a table of {count:,} rows and {count2:,} columns is far larger than any game needs")
    return refusal("over_limit", message, count=rows, count2=columns)


def squared(lines: list[Line]) -> list[Line]:
    """Pads the lines to one width, and drops the columns that are empty in all of them."""
    used = sorted({column for line in lines for column, cell in enumerate(line) if cell.text})
    if len(used) * len(lines) > MAX_CELLS:
        raise _too_large(len(lines), len(used))
    return [[line[at] if at < len(line) else Cell("", line[0].row, column=at) for at in used] for line in lines]


def _evened(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u3001", ",")
    return text.translate({ord(letter): None for letter in set(text) if unicodedata.category(letter) == "Cf"})


def _workbook_rows(path: str, content: bytes) -> tuple[str, list[Row]]:
    """The title and the rows of a workbook's one visible sheet that has numbers."""
    from montecard.sim.parsing.workbooks import visible_sheets

    sheets = {}
    for title, found in visible_sheets(path, content).items():
        rows: dict[int, Row] = {}
        for (number, column), (value, is_merged, is_unsaved) in sorted(found.items()):
            text = value[:40] if is_unsaved else _bare(_evened(format_value(value)))
            if text:
                rows.setdefault(number, {})[column - 1] = Cell(text, number, is_merged, is_unsaved, column - 1)
        if any(cell.is_number for row in rows.values() for cell in row.values()):
            sheets[title] = list(rows.values())
    if len(sheets) > 1:
        names = ", ".join(map(quoted, sheets))
        message = msg("{path} has numbers on several sheets ({names}). Hide all but one, or save that one as CSV")
        raise refusal("bad_table", message, path=path, names=names)
    return next(iter(sheets.items()), ("", []))


def _csv_rows(path: str, kind: str) -> Iterator[Row]:
    text = _evened(read_text(path, kind))
    text, sign = (text[told.end() :], told[1]) if (told := _DECLARED.match(text)) else (text, _delimiter(text))
    text, done = re.sub(r'(?<=") +(?=[\n,;\t|])', "", text) if sign != " " else text, 0
    try:
        for row in csv.reader(io.StringIO(text), delimiter=sign, skipinitialspace=True, strict=True):
            done += 1
            filled = (
                (at, Cell(bare, done, column=at)) for at, cell in enumerate(row) if cell and (bare := _bare(cell))
            )
            yield dict(itertools.islice(filled, MAX_COLUMNS + 1))
    except (csv.Error, ValueError) as error:
        message = msg("{path}, row {done}: cannot be read as CSV ({error}). Check its quotes")
        raise refusal("cannot_read", message, path=path, done=done + 1, error=error) from None


def _delimiter(text: str) -> str:
    """The delimiter of the middle rows of figures, since titles and notes may have other signs."""
    rows = [line.strip(" ") for line in re.sub(r'"[^"\n]*"', "x", text).split("\n") if re.search(r"\d", line)]
    third, sniffer = len(rows) // 3, csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff("\n".join(rows[third : len(rows) - third][:20])[:20_000], DELIMITERS).delimiter
    except csv.Error:  # a single column has none
        return ","


def _bare(text: str) -> str:
    """A cell's text without a leading =, quotes or a counter such as 枚, and with a decimal comma as a point."""
    text = " ".join(text.split()).removeprefix("=").strip("\"'\u2018\u2019\u201c\u201d ")
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", in_digits(text) if text[:1].isdigit() else text)


def _is_comment(row: Row, is_workbook: bool) -> bool:
    """Whether a row is a comment. A lone # over row numbers, "# of plays", #1 and #REF! do not start one."""
    first, *others = (cell for _, cell in sorted(row.items()))
    if 0 not in row or not re.match(r"```|#(?![A-Z/0]+[!?]$|N/A$|#*$)", first.text):
        return False
    if any(cell.is_number for cell in others):
        return not (is_workbook or re.match(r"#\d", first.text))
    return not (others and re.match(r"# ?(of |\w+$)", first.text, re.IGNORECASE))
