"""Reads a card sheet: a row for each card, with its name, its count and any other columns, in any order."""

import keyword
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.kernel.records import Record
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
    whole_in,
)
from montecard.sim.parsing.sheets import Cell, Line, read_sheet, squared
from montecard.sim.parsing.values import normalize, read_switch

COUNT = "count"
MOST_KINDS, MOST_CARDS, LARGEST_FIGURE = 1000, 1000, 1_000_000
MOST_LABELS, LONGEST_LABEL = 64, 24  # a column of more words, or of longer ones, is taken for notes

NAME_HEADINGS = (
    "name", "card name", "card", "title", "名前", "カード名", "名称", "カード", "karte", "kartenname", "nom", "carte",
    "nombre", "carta", "nome", "naam", "kaart", "nazwa", "karta", "название", "карта", "名字", "卡牌", "卡名", "이름",
)  # fmt: skip
OTHER_COUNT_HEADINGS = (
    "number of cards", "number of copies", "card count", "amount", "#", "anzahl", "menge", "quantité", "exemplaires",
    "cantidad", "copias", "quantità", "copie", "quantidade", "aantal", "antal", "ilość", "количество", "张数", "張數",
    "수량", "장수",
)  # fmt: skip
TEXT_HEADINGS = (*NOTE_HEADINGS, "text", "effect", "description", "flavor", "flavour", "image", "art", "効果", "説明")
_WITH_UNIT = re.compile(
    r"([$€£¥]?) ?([+\-\u2212]?\d+) ?([^\W\d_]*\.?|[%$€£])"
)  # as in "3 gold", if the column has no other
_NOTHING, _TICKS = ("", "-", "–", "—", "ー", "n/a"), ("x", "✓", "✔", "○", "◯", "y")


@dataclass(frozen=True)
class CardSheet:
    """The contents of a card sheet. A column of words has their numbers in `figures`, and the words in `labels`.

    `faults` says, of each column that a game could not use, why not. `cells` is where each figure stands.
    """

    names: tuple[str, ...]
    figures: Mapping[str, tuple[int, ...]]
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[str, Sequence[Cell]] = field(default_factory=dict)


def code_name(text: str) -> str:
    """A name as it is written in code and in options: "Maki roll (2)" is maki_roll_2."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"['’]", "", normalize(text)).replace("+", " plus ")))


def _column_name(heading: str) -> str:
    name = code_name(heading)
    return f"{name}_" if keyword.iskeyword(name) or hasattr(Record, name) else name


def read_card_sheet(path: str, name: str | None = None, count: str | int | None = None) -> CardSheet:
    """A card sheet from a CSV file or a workbook. `name` and `count` are headings, where they cannot be guessed.

    A number for `count` is the count of every card.
    """
    lines = read_sheet(path, "card sheet", most_rows=2 * MOST_KINDS)
    with in_file(path, "cards"):
        columns = _columns(lines, [name] if name else NAME_HEADINGS)
        counts = _counts(columns, count)
        named = _names([each for each in columns if each is not counts], name)
        names = _read_names(named)
        copies = (
            tuple(whole_in(cell, counts.heading or COUNT, 0, MOST_CARDS) for cell in counts.cells) if counts else ()
        )
        copies = copies or (count if isinstance(count, int) else 1,) * len(names)
        if len(names) > MOST_KINDS or sum(copies) > MOST_CARDS:
            raise refusal("over_limit", "it has more than {most:,} cards, the limit", most=MOST_CARDS)
        figures, labels, faults = {COUNT: copies}, dict[str, tuple[str, ...]](), dict[str, str]()
        cells = {COUNT: counts.cells} if counts else {}
        for column in (each for each in columns if each not in (named, counts) and code_name(each.heading or "")):
            key = _column_name(column.heading or "")
            try:
                with in_file(path, "cards"):
                    if key in figures or key in faults:
                        figures.pop(key * (key != COUNT), None)
                        raise refusal("bad_heading", "two columns are headed {heading}", heading=quoted(column.heading))
                    figures[key], words = _read_column(column)
            except InputError as error:
                faults[key] = str(error)
            else:
                cells[key] = column.cells
                labels |= {key: words} if words else {}
    return CardSheet(names, figures, labels, faults, cells)


def _columns(lines: list[Line], name_headings: Sequence[str]) -> list[Column]:
    """The columns under the row of headings. A sheet that lies on its side is turned first."""

    def known(cells: Sequence[Cell]) -> int:
        headings = [Column(cell.text, ()) for cell in cells]
        kinds = (name_headings, (*COUNT_HEADINGS, *OTHER_COUNT_HEADINGS))
        return sum(any(headed([each], names, loosely=False) for each in headings) for names in kinds)

    def is_headings(line: Line) -> bool:
        filled = [cell for cell in line if cell.text]
        return not any(cell.is_number for cell in filled) and 2 * len(filled) > len(line)

    if len(lines) < 2:
        raise refusal("bad_table", "it needs a row of headings, such as name,count,points, and a row for each card")
    if known([line[0] for line in lines]) > max(1, *map(known, lines[:20])):
        wide = [line for line in lines if any(cell.text for cell in line[1:])]
        lines = squared([list(cells) for cells in zip(*wide, strict=True)])
    best = max(range(len(lines[:20])), key=lambda at: (known(lines[at]), is_headings(lines[at]), -at))
    if not (known(lines[best]) or is_headings(lines[best])):
        raise refusal("bad_heading", "it needs a row of headings, such as name,count,points, and a row for each card")
    below = lines[best + 1 : best + 2]
    if (
        below and not below[0][0].text and not any(cell.is_number for cell in below[0])
    ):  # units, or more of the headings
        lines = lines[: best + 1] + lines[best + 2 :]
    if not (columns := columns_under(lines, best, has_names=True)):
        raise refusal("bad_table", "there are no cards under its headings")
    return columns


def _given(columns: Sequence[Column], heading: str) -> Column:
    found = next((each for each in columns if normalize(each.heading) == normalize(heading)), None)
    if not (found := found or headed(columns, [heading], loosely=False)):
        raise unknown("column", heading, [each.heading for each in columns if each.heading])
    return found


def _counts(columns: Sequence[Column], given: str | int | None) -> Column | None:
    """The column of counts. A sheet with other numbers must say that it has none, since any of them might be it."""
    if given is not None:
        return _given(columns, given) if isinstance(given, str) else None
    numeric = [each for each in columns if any(cell.is_number for cell in each.cells)]
    names = [name for name in OTHER_COUNT_HEADINGS if name != "#"]
    found = headed(columns, COUNT_HEADINGS, loosely=False) or headed(numeric, names, loosely=False)
    if not found and numeric:
        message = msg(
            'cannot tell which column has the counts. Head it "count", or name it, as in Cards(..., count={heading}). '
            "If there is one of each card, write count=1"
        )
        raise refusal("bad_heading", message, heading=quoted(numeric[0].heading))
    return found


def _names(columns: Sequence[Column], given: str | None) -> Column:
    """The column of names: by its heading, or else the first one of words that are all different."""
    if given:
        return _given(columns, given)
    worded = [each for each in columns if not all(cell.is_number for cell in each.cells)]
    for among in (worded, columns):
        if found := next(filter(None, (headed(among, [name], loosely=False) for name in NAME_HEADINGS)), None):
            return found
    for column in worded:
        texts = [cell.text for cell in column.cells]
        if all(texts) and len(set(texts)) == len(texts) and not headed([column], TEXT_HEADINGS):
            return column
    message = msg('cannot tell which column has the names. Head it "name", and give each card a name of its own')
    raise refusal("bad_heading", message)


def _read_names(column: Column) -> tuple[str, ...]:
    rows: dict[str, Cell] = {}
    for cell in column.cells:
        if not code_name(cell.saved_text()):
            raise RowError(cell, tr("the card needs a name, with a letter or a digit in it"))
        enter(rows, code_name(cell.text), cell, quoted(cell.text))
    return tuple(cell.text for cell in column.cells)


def _tick(cell: Cell) -> int | None:
    try:
        return int(normalize(cell.text) in _TICKS or read_switch("", cell.text))
    except InputError:
        return None


def _read_column(column: Column) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """A column's figures, and its words if it is one of words. An empty cell among numbers or ticks is 0."""
    heading = column.heading or ""
    filled = [cell for cell in column.cells if normalize(cell.text) not in _NOTHING]
    figures = [_WITH_UNIT.fullmatch(cell.text) for cell in filled]
    if 2 * sum(bool(found or cell.is_number) for cell, found in zip(filled, figures, strict=True)) >= len(filled):
        units = {(found[1], found[3].removesuffix("s")) for found in figures if found} - {("", "")}
        bare = {cell: found[2] for cell, found in zip(filled, figures, strict=True) if found and len(units) == 1}
        cells = [replace(cell, text=bare.get(cell, cell.text) if cell in filled else "0") for cell in column.cells]
        return tuple(whole_in(cell, heading, -LARGEST_FIGURE, LARGEST_FIGURE) for cell in cells), ()
    if None not in map(_tick, filled):
        return tuple(_tick(cell) or 0 for cell in column.cells), ()
    texts = [code_name(cell.text) or cell.text.strip("".join(_NOTHING[:5])) or "none" for cell in column.cells]
    words = tuple(Counter(texts))
    if len(words) > MOST_LABELS or max(map(len, words)) > LONGEST_LABEL or headed([column], TEXT_HEADINGS):
        message = msg("the column {heading} holds notes. A game can read numbers, or a few short words")
        raise refusal("bad_heading", message, heading=quoted(heading))
    return tuple(map(words.index, texts)), words
