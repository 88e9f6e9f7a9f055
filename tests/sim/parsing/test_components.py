import pickle
import tracemalloc
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montecard
from montecard.sim.errors import InputError
from montecard.sim.loading.registry import find_game
from montecard.sim.model.options import Figures
from montecard.sim.model.rules import settle_rules
from tests.refusals import refused

COLOURS = ("green", "pink", "orange", "blue", "chameleon")
CLOWNS = Figures("clowns", "", (), 1, 4, "clowns", ({"digit": range(10)}, {"card": range(2, 112)}))
STARS = Figures(
    "stars",
    "",
    (),
    0,
    50,
    "stars",
    ({"number": range(11)}, {"colour": COLOURS[:4], "number": range(11)}, {"colour": COLOURS, "number": range(11)}),
)
CHEESES = Figures("cheeses", "", (), 1, 30, "cheese", counts=(6, 32))
KINDS, POINTS = ("tempura", "sashimi", "dumpling", "maki", "salmon"), (5, 10, 1, 6, 2)
UNNAMED = Figures("points", "", (), 0, 30, "points", counts=(5, 5))
NAMED = Figures("points", "", (), 0, 30, "points", forms=[{"card": KINDS}])
SORTED_BY_NAME = sorted((kind, 14, points) for kind, points in zip(KINDS, POINTS, strict=True))

BY_DIGIT = (2, 1, 3, 1, 2, 4, 1, 2, 3, 4)
BY_CARD = tuple(card * card // 7 % 4 + 1 for card in range(2, 112))
BY_ANIMAL = tuple(animal * animal // 5 % 4 for animal in range(55))
BOX = (2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5)


def table(*rows):
    return "".join((row if isinstance(row, str) else ",".join(map(str, row))) + "\n" for row in rows)


DIGITS = table("digit,clowns", *enumerate(BY_DIGIT))
CARDS = table("card,clowns", *enumerate(BY_CARD, 2))
ANIMAL_ROWS = [(COLOURS[place // 11], place % 11, stars) for place, stars in enumerate(BY_ANIMAL)]
ANIMALS = table("colour,number,stars", *ANIMAL_ROWS[:44])
GRID = [("", *range(11)), *((colour, *BY_ANIMAL[11 * place :][:11]) for place, colour in enumerate(COLOURS))]
NUMBERED = table("no,cheese", *enumerate(BOX, 1))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "box.csv"

    def read(option, content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return option.read(str(path))

    return read


LAYOUTS = {
    "by digit": (CLOWNS, DIGITS, BY_DIGIT),
    "by card": (CLOWNS, CARDS, BY_CARD),
    "rows in any order": (CLOWNS, table("card,clowns", *reversed(list(enumerate(BY_CARD, 2)))), BY_CARD),
    "columns in any order": (CLOWNS, table("clowns,digit", *zip(BY_DIGIT, range(10), strict=True)), BY_DIGIT),
    "no headings": (CLOWNS, table(*enumerate(BY_CARD, 2)), BY_CARD),
    "other headings": (CLOWNS, CARDS.replace("card,clowns", "Karte,Anzahl"), BY_CARD),
    "longer headings": (CLOWNS, DIGITS.replace("digit,clowns", "Last digit,Number of clowns"), BY_DIGIT),
    "an index": (CLOWNS, table(",card,clowns", *((n, n + 2, c) for n, c in enumerate(BY_CARD))), BY_CARD),
    "one column": (CLOWNS, table("clowns", *map(str, BY_DIGIT)), BY_DIGIT),
    "one row": (CLOWNS, table(BY_DIGIT), BY_DIGIT),
    "on its side": (CLOWNS, table(("digit", *range(9, -1, -1)), ("clowns", *BY_DIGIT[::-1])), BY_DIGIT),
    "by number": (STARS, table("number,stars", *enumerate(BY_ANIMAL[:11])), BY_ANIMAL[:11]),
    "by colour": (STARS, ANIMALS, BY_ANIMAL[:44]),
    "with chameleons": (STARS, table("Color,Number,Star", *ANIMAL_ROWS), BY_ANIMAL),
    "unknown colour heading": (STARS, ANIMALS.replace("colour", "Farbe"), BY_ANIMAL[:44]),
    "merged cells": (
        STARS,
        table("colour,number,stars", *((c * (n == 0), n, s) for c, n, s in ANIMAL_ROWS)),
        BY_ANIMAL,
    ),
    "chameleons as printed": (STARS, table(*ANIMAL_ROWS).replace("chameleon,3,", "chameleon,3+,"), BY_ANIMAL),
    "total beside a list": (CHEESES, table("cheese", *map(str, BOX), "37,Total"), BOX),
    "grid": (STARS, table(*GRID), BY_ANIMAL),
    "grid on its side": (STARS, table(*zip(*GRID[:5], strict=True)), BY_ANIMAL[:44]),
    "plain list": (CHEESES, table(*map(str, BOX)), BOX),
    "numbered list": (CHEESES, NUMBERED, BOX),
    "numbered list with no headings": (CHEESES, table(*enumerate(BOX)), BOX),
    "list with names": (CHEESES, table("cheese,mice", *(("brie", mice) for mice in BOX)), BOX),
    "counts": (CHEESES, "count,cheese\n3,2\n3,3\n3,4\n2,5\n0,6\n", BOX),
    "counts of one": (CHEESES, table("cheese,count", *((mice, 1) for mice in BOX)), BOX),
    "numbered with #": (CHEESES, table("no,cheese", *((f"#{no}", mice) for no, mice in enumerate(BOX, 1))), BOX),
    "headed チーズカード": (CHEESES, table("チーズカード", *map(str, BOX)), BOX),
    "headed 数字": (CHEESES, table("数字", *map(str, BOX)), BOX),
    "cards and their 数字": (CHEESES, NUMBERED.replace("no,cheese", "チーズカード,数字"), BOX),
    "cards and their 数": (CHEESES, NUMBERED.replace("no,cheese", "チーズ,数"), BOX),
    "kinds and their 数": (CHEESES, "チーズ,数\n2,3\n3,3\n4,3\n5,2\n", BOX),
    "names in any order": (NAMED, table("card,count,points", *SORTED_BY_NAME), POINTS),
    "names along the top": (NAMED, table(*list(zip(*SORTED_BY_NAME, strict=True))[::2]), POINTS),
    "row numbers in any order": (UNNAMED, table("no,points", *reversed(list(enumerate(POINTS, 1)))), POINTS),
    "figures with notes": (UNNAMED, table("points,notes", *zip(POINTS, "abcde", strict=True)), POINTS),
    "counts on their side": (CHEESES, "cheese,2,3,4,5\ncount,3,3,3,2\n", BOX),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_figures_in_list_order(read, layout):
    option, text, figures = LAYOUTS[layout]
    assert read(option, text) == figures


FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SAVINGS = {
    "byte order mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons": lambda text: text.replace(",", ";"),
    "declared separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "spaces": lambda text: text.replace(",", "  "),
    "capitals": str.upper,
    "full-width Shift-JIS": lambda text: text.translate(FULL_WIDTH).encode("cp932"),
    "title and empty rows": lambda text: "Clowns and stars and cheese,,\n,,\n" + text.replace("\n", "\n\n"),
    "title with a year": lambda text: "My box,2024\n" + text,
    "empty columns": lambda text: table(*(f",{line},," for line in text.splitlines())),
    "quotes": lambda text: table(*('"' + line.replace(",", '" , "') + '"' for line in text.splitlines())),
    "total and note": lambda text: text + "Total,99\n# checked twice\nSource: my own box\n",
    "three decimals": lambda text: text.replace("2\n", "2.000\n"),
    "semicolons under a title": lambda text: "Counted in May, 2024\n" + text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace("2\n", "2,0\n"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", ["by digit", "by card", "by colour", "numbered list", "counts"])
def test_a_table_as_a_spreadsheet_saves_it_reads_as_a_clean_one(read, layout, saving):
    option, text, figures = LAYOUTS[layout]
    assert read(option, SAVINGS[saving](text)) == figures


@pytest.mark.parametrize(
    ("option", "text", "why"),
    [
        (CLOWNS, DIGITS.replace("5,4", "5,four"), ["bad_value", "row 7", '"four"']),
        (CLOWNS, DIGITS.replace("5,4", "5,5"), ["bad_value", "row 7", "clowns=5"]),
        (CLOWNS, DIGITS.replace("5,4", "5,2.5"), ["bad_value", "row 7", '"2.5"']),
        (CLOWNS, DIGITS.replace("5,4", "5,"), ["bad_cell", "row 7", "clowns"]),
        (CLOWNS, DIGITS.replace("5,4", "#REF!,4"), ["bad_value", "row 7", '"#REF!"']),
        (CLOWNS, DIGITS.replace("7,2", "6,2"), ["bad_cell", "row 9", "digit 6", "row 8"]),
        (CLOWNS, DIGITS.replace("5,4\n", ""), ["bad_table", "digit 5", "row 6"]),
        (CLOWNS, DIGITS.replace("digit", "card"), ["bad_value", "row 2", "card=0"]),
        (CLOWNS, "Title\n\n" + CARDS + "112,1\n", ["bad_value", "row 114", "card=112"]),
        (CLOWNS, DIGITS.replace("5,4", '5,"4'), ["cannot_read", "row 7"]),
        (CLOWNS, "clowns\n1\n2\n", ["bad_table", "rows 2 to 3", "10 or 110"]),
        (CLOWNS, "digit,clowns,clowns\n0,1,2\n", ["bad_heading", '"clowns"']),
        (CLOWNS, "card,clowns\n", ["bad_table", "10 or 110"]),
        (CLOWNS, b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x81", ["wrong_format", "UTF-8"]),
        (STARS, ANIMALS.replace("pink,0", "pnik,0"), ["bad_cell", "row 13", '"pnik"', '"pink"']),
        (STARS, table("colour,number,stars", *ANIMAL_ROWS[:11]), ["bad_table", "colour pink, number 0"]),
        (STARS, table("colour,number,stars", *ANIMAL_ROWS[:45]), ["bad_table", "colour chameleon, number 1"]),
        (CHEESES, table("two", *map(str, BOX)), ["bad_value", "row 1", '"two"']),
        (CHEESES, table(*map(str, BOX), "about five"), ["bad_value", "row 12", '"about five"']),
        (CHEESES, table(*"222333", "15"), ["bad_cell", "row 7", "15"]),
        (CHEESES, NUMBERED.replace("5,3", "4,3"), ["bad_cell", "row 6", "number 4", "row 5"]),
        (CHEESES, NUMBERED.replace("5,3\n", ""), ["bad_cell", "row 6", "number 5"]),
        (CHEESES, table("box,cheese", *enumerate(["two"] * 8, 1)), ["bad_value", "row 2", '"two"']),
        (CHEESES, "cheese,Anzahl\n2,3\n3,3\n4,3\n5,2\n6,1\n7,1\n", ["bad_heading", '"cheese,count"']),
        (CHEESES, "Käse,Anzahl\n1,1\n2,2\n3,3\n4,2\n5,1\n6,1\n", ["bad_heading", '"cheese,count"']),
        (CHEESES, table("cheese,count", *(f"{mice}," for mice in range(2, 9))), ["bad_cell", "row 2", "count"]),
        (CHEESES, "cheese,count\n2,3\n3,3\n3,2\n4,3\n", ["bad_cell", "row 4", "cheese 3", "row 3"]),
        (CHEESES, NUMBERED.replace("no,cheese", "cheese,mice"), ["bad_heading", '"cheese,count"']),
        (CHEESES, "チーズ,数\n1,1\n2,2\n3,3\n4,2\n5,1\n6,1\n", ["bad_heading"]),
        (UNNAMED, table("card,points", *(row[::2] for row in SORTED_BY_NAME)), ["bad_table", "forms="]),
        (UNNAMED, table(*(row[::-2] for row in SORTED_BY_NAME)), ["bad_table", "forms="]),
        (UNNAMED, table(KINDS, POINTS), ["bad_table", "forms="]),
        (CHEESES, table("cheese,count", *enumerate([2] * 8, 1)), ["bad_heading", '"cheese"']),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_file_and_row(read, option, text, why):
    with refused(*why, "box.csv"):
        read(option, text)


def workbook(path, *texts):
    book = openpyxl.Workbook()
    for text in texts:
        sheet = book.create_sheet()
        for line in text.splitlines():
            sheet.append([float(cell) if cell.isdigit() else cell or None for cell in line.split(",")])
    book.save(path)
    return str(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workbook_reads_as_its_csv_does(tmp_path, layout):
    option, text, figures = LAYOUTS[layout]
    assert option.read(workbook(tmp_path / "Box.XLSX", "Counted by me", text)) == figures


def test_a_workbook_that_is_doubtful_or_damaged_is_refused(tmp_path):
    with refused("bad_table", "Sheet1", "Sheet2"):
        CLOWNS.read(workbook(tmp_path / "two.xlsx", DIGITS, CARDS))
    with refused("bad_value", "row 9", "#REF!"):
        CLOWNS.read(workbook(tmp_path / "ref.xlsx", "\n\n" + DIGITS.replace("5,4", "5,#REF!")))
    (tmp_path / "text.xlsx").write_text(DIGITS)
    assert CLOWNS.read(tmp_path / "text.xlsx") == BY_DIGIT
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "two.xlsx").read_bytes()[:500])
    with refused("cannot_read", "cut.xlsx"):
        CLOWNS.read(tmp_path / "cut.xlsx")


def test_a_huge_table_is_refused_from_its_first_rows(read):
    never_reached = '5,"4'
    with refused("bad_cell", "row 12", "digit 0", "row 2"):
        read(CLOWNS, DIGITS + "0,1\n" * 200_000 + never_reached)
    with refused("over_limit", "row 1", "1,000"):
        read(CLOWNS, "1," * 400_000)
    with refused("over_limit", "1,032"):
        read(CHEESES, "3\n" * 200_000 + never_reached)


HEADINGS = ["clowns", "digit", "number", "cheese", "count"]
CELLS = st.sampled_from(["", "0", "1", "2", "3", "11", "x", "#", '"', "Total", *COLOURS[:3], *HEADINGS])


@given(
    st.sampled_from([CLOWNS, STARS, CHEESES]), st.lists(st.lists(CELLS, max_size=7), max_size=12) | st.lists(st.text())
)
def test_any_file_gives_valid_figures_or_an_input_error(read, option, rows):
    try:
        figures = read(option, table(*rows))
    except InputError as error:
        assert "box.csv" in str(error)
    else:
        assert len(figures) in option.lengths
        assert all(option.low <= figure <= option.high for figure in figures)


@pytest.mark.parametrize(
    "text", ["2,1,3,1,2,4,1,2,3,4", "2 1 3 1 2 4 1 2 3 4", "２；1;3;1;2;4;1;2;3;4", list(BY_DIGIT)]
)
def test_a_list_needs_no_file(text):
    assert CLOWNS.read(text) == BY_DIGIT


def test_a_word_in_a_list_is_not_taken_for_a_file():
    with refused("bad_value", '"two"'):
        CLOWNS.read("two,1,3,1,2,4,1,2,3,4")


def test_a_table_replaces_the_stand_in(tmp_path):
    path = tmp_path / "clowns, counted.txt"
    path.write_text(CARDS)
    rules = settle_rules(find_game("rummy111"), 2, {"clowns": str(path)})
    assert tuple(rules.prepared.view.rules.clowns[2:]) == BY_CARD
    assert not rules.stand_ins
    source = {"option": "clowns", "file": str(path), "rows": 110, "columns": ["card", "clowns"]}
    assert rules.files_read == pickle.loads(pickle.dumps(rules)).files_read == [source]


def test_a_formula_with_no_saved_value_is_refused_and_not_dropped(tmp_path):
    with refused("bad_cell", "row 4", "=2+2"):
        CHEESES.read(workbook(tmp_path / "box.xlsx", table("cheese", "2", "3", "=2+2", *map(str, BOX))))


def test_a_merged_figure_holds_for_all_its_cells(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "box.xlsx", table("cheese", *map(str, BOX))))
    book.worksheets[1].merge_cells("A2:A4")
    book.save(path)
    assert CHEESES.read(path) == BOX


def test_far_cells_and_files_that_inflate_take_little_memory(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "box.xlsx", DIGITS))
    for row in range(20, 320):
        book.worksheets[1].cell(row, 16_384).number_format = "0.0"
    book.save(path)
    tracemalloc.start()
    try:
        assert CLOWNS.read(path) == BY_DIGIT
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/more.xml", b"<c/>" * 1_100_000)
    with refused("over_limit", "box.xlsx"):
        CLOWNS.read(path)


@pytest.mark.parametrize(
    ("name", "start"), [("box.xls", b"\xd0\xcf\x11\xe0"), ("box.ODS", b"PK"), ("box.xlsx", b"\xd0\xcf\x11\xe0")]
)
def test_another_spreadsheet_format_is_told_what_to_save_as(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(100))
    with refused("wrong_format", ".xlsx"):
        CLOWNS.read(str(tmp_path / name))


def test_an_answer_says_which_rows_and_columns_of_a_table_it_rests_on(tmp_path):
    paths = [tmp_path / "one.csv", tmp_path / "other.csv"]
    for path, text in zip(paths, (DIGITS, CARDS), strict=True):
        path.write_text(text)
    options = {"games": 10, "seed": 1, "jobs": 1}
    assert "one.csv: 10 rows" in repr(montecard.run("rummy111", ["random"], rules={"clowns": paths[0]}, **options))
    swept = montecard.sweep("rummy111", ["random"], vary={"clowns": list(map(str, paths))}, **options)
    assert [source["rows"] for source in swept.to_dict()["files_read"]] == [10, 110]


@pytest.mark.parametrize(("game", "name"), [("rummy111", "clowns"), ("moustache", "stars"), ("cheese", "cheeses")])
def test_a_stand_ins_template_gives_its_default(tmp_path, game, name):
    option = find_game(game).option_named[name]
    (tmp_path / "box.csv").write_text(option.template(4))
    assert option.read(tmp_path / "box.csv") == tuple(option.default_for(4))
