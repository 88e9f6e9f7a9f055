"""Splits a CSV file into cells, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from montecard.sim.errors import InputError
from montecard.sim.parsing.files import read_text

DELIMITERS = ("\t", ";", ",", "|")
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


def read_sheet(path: str) -> list[Line]:
    """The rows that hold anything, all of one width, without comments and empty columns."""
    text = unicodedata.normalize("NFKC", read_text(path, "CSV table")).replace("\u3001", ",")
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    declared = _DECLARED.match(text)
    rows = _split(path, text[declared.end() :], declared[1]) if declared else _split(path, text, _delimiter(text))
    lines = [[Cell(_bare(cell), number) for cell in row] for number, row in enumerate(rows, 1)]
    return squared([line for line in lines if any(cell.text for cell in line) and not _is_comment(line)])


def squared(lines: list[Line]) -> list[Line]:
    """The lines with a cell in each column that any of them uses, and in no other."""
    used = sorted({column for line in lines for column, cell in enumerate(line) if cell.text})
    if len(used) * len(lines) > 1_000_000:
        raise InputError(f"a table of {len(lines):,} rows and {len(used):,} columns is far larger than any game needs")
    return [[line[column] if column < len(line) else Cell("", line[0].row) for column in used] for line in lines]


def _delimiter(text: str) -> str:
    """The sign that most lines hold. Commas yield to tabs and semicolons, beside which they are decimal marks."""
    lines = [line.strip(" ") for line in re.sub(r'"[^"\n]*"', "x", text).split("\n") if re.search(r"\d", line)]
    counts = {sign: sum(sign in line for line in lines) for sign in DELIMITERS}
    best = max(counts, key=counts.__getitem__)
    spaced = sum(re.fullmatch(r"(\w+ +)+\d+", line) is not None for line in lines)
    return " " if 2 * spaced > len(lines) > 2 * counts[best] else best if counts[best] else ","


def _split(path: str, text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    text = re.sub(r'(?<=") +(?=[\n,;\t|])', "", text) if delimiter != " " else text
    try:
        rows.extend(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True))
    except (csv.Error, ValueError) as error:
        raise InputError(f"{path}, row {len(rows) + 1}: cannot be read as CSV ({error}). Check its quotes") from None
    return rows


def _bare(text: str) -> str:
    """Without the marks that keep a number as text, and with a decimal point for a decimal comma."""
    text = " ".join(text.split()).removeprefix("=").strip("\"'\u2018\u2019\u201c\u201d ")
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text)


def _is_comment(line: Line) -> bool:
    """A lone # heads a column of row numbers, and #N/A or #REF! is a formula that failed."""
    return re.match(r"```|#(?![A-Z/0]+[!?]$|N/A$|#*$)", line[0].text) is not None
