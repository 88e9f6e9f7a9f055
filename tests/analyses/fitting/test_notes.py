"""A club's notes, as people keep them."""

import numpy as np
import openpyxl
import pytest

from montecard.analyses.fitting.notes import read_notes
from montecard.sim.errors import InputError
from tests.strategies.seating import SPICY

ROWS = [[40, 12, 1], [38, 15, 1], [45, 11, 0], [41, 14, 1], [36, 16, 1], [44, 13, 0]]
CLEAN = "plays,challenges,end_worlds_end\n" + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)
DATED = "Date;Challenges;Winner;Plays (all);End worlds end\n" + "".join(
    f"1.{day}.2025;{b};Aki;{a},0;{'yes' if c else 'No'}\n" for day, (a, b, c) in enumerate(ROWS, 1)
)


@pytest.fixture
def read(tmp_path):
    def read(text, players=None, encoding="utf-8"):
        (tmp_path / "club.csv").write_bytes(text.encode(encoding))
        return read_notes(SPICY, str(tmp_path / "club.csv"), players)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        ("Our plays, spring\n\n" + CLEAN.upper().replace("\n", "\r\n"), "utf-8-sig"),
        ("例会\n" + CLEAN.translate({code: code + 0xFEE0 for code in range(48, 58)}), "cp932"),
        (CLEAN.replace("45,", "plays,challenges,end_worlds_end\n45,"), "utf-8"),
        (CLEAN + "244,81,4\n", "utf-8"),
        (CLEAN + "Kept by the host\n", "utf-8"),
        (DATED + "Total;81;;244;4\nAverage;13,5;;40,67;\n", "cp1252"),
    ],
    ids=["clean", "title", "japanese", "header twice", "bare total", "remark", "dated"],
)
def test_notes_as_people_save_them_read_as_the_clean_ones(read, text, encoding):
    notes = read(text, encoding=encoding)
    assert notes.metrics == ["plays", "challenges", "end_worlds_end"]
    assert {players: rows.tolist() for players, rows in notes.games.items()} == {4: ROWS}


def test_a_workbook_reads_as_the_same_notes(tmp_path):
    book = openpyxl.Workbook()
    for row in [["plays", "challenges", "end_worlds_end"], *([a, b, bool(c)] for a, b, c in ROWS)]:
        book.active.append(row)
    book.save(tmp_path / "club.xlsx")
    assert read_notes(SPICY, str(tmp_path / "club.xlsx"), 3).games[3].tolist() == ROWS


def test_rows_may_have_gaps_and_their_own_number_of_players(read):
    notes = read("players,plays,passes,who\n3,30,,a\n4,40,4,b\n,41,?,c\n3,31,3,d\n4,-,5,e\n4,,,f\n", players=4)
    np.testing.assert_equal(notes.games, {3: [[30, np.nan], [31, 3]], 4: [[40, 4], [41, np.nan], [np.nan, 5]]})
    assert notes.ignored == ["who"] and not notes.players_assumed and read(CLEAN).players_assumed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no column is headed with a metric of spicy. They are: plays, passes"),
        (CLEAN.replace("challenges", "challanges"), 'Did you mean "challenges"?'),
        (CLEAN.replace("challenges", "Plays"), "row 1: two columns are headed plays"),
        (CLEAN.replace("38,", "many,"), "row 3: plays must be a whole number"),
        (CLEAN.replace("38,", "38.5,"), "row 3: plays must be a whole number"),
        (CLEAN.replace("11,0", "11,2"), "row 4: end_worlds_end=2 is out of range"),
        ("plays\n40\n41\n", "at least 5 games, one to a row, and there are 2"),
        ("players,plays\n" + "9,40\n" * 5, "row 2: "),
        ("players,plays\n,40\n" + "4,41\n" * 5, "some games have no number of players"),
    ],
    ids=range(9),
)
def test_notes_that_cannot_be_read_are_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=r"club\.csv") as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("padding", ["", " "])  # with an even count of bytes, it can be decoded as UTF-16
def test_a_stray_nul_byte_is_named_with_its_line(read, padding):
    with pytest.raises(InputError, match="line 4: it has a NUL byte"):
        read(CLEAN.replace("45,", "4\x005,") + padding)
