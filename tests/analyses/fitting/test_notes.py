"""A club's notes, as people keep them."""

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.analyses.fitting.notes import read_notes
from montecard.reports.phrases.names import display_name
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking, tr
from montecard.sim.loading.registry import find_game
from tests.planted import planted
from tests.refusals import refused
from tests.strategies.seating import SPICY

ROWS = [[40, 12, 1], [38, 15, 1], [45, 11, 0], [41, 14, 1], [36, 16, 1], [44, 13, 0]]
CLEAN = "plays,challenges,end_worlds_end\n" + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)
DATED = "Date;Challenges;Winner;Plays (all);End worlds end\n" + "".join(
    f"1.{day}.2025;{b};Aki;{a},0;{'yes' if c else 'No'}\n" for day, (a, b, c) in enumerate(ROWS, 1)
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / "club.csv"

    def read(text, players=None, encoding="utf-8", game=SPICY):
        path.write_bytes(text.encode(encoding))
        return read_notes(game, str(path), players)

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
    ("text", "cause"),
    [
        ("a,b\n1,2\n", ["bad_heading", "plays, passes"]),
        (CLEAN.replace("challenges", "challanges"), ["bad_heading", '"challenges"']),
        (CLEAN.replace("challenges", "Plays"), ["bad_heading", "row 1", "plays"]),
        (CLEAN.replace("38,", "many,"), ["bad_value", "row 3", "plays"]),
        (CLEAN.replace("38,", "38.5,"), ["bad_value", "row 3", "plays"]),
        (CLEAN.replace("11,0", "11,2"), ["bad_value", "row 4", "end_worlds_end=2"]),
        ("plays\n40\n41\n", ["too_few_games", "5", "2"]),
        ("players,plays\n" + "9,40\n" * 5, ["bad_value", "row 2"]),
        (CLEAN.replace("38,", "\u221238,"), ["bad_value", "row 3", "plays=-38"]),
        (CLEAN.replace("challenges", "challenges (lost)"), ["bad_heading", '"challenges"']),
        (CLEAN.replace("plays", "Plays [Aki]"), ["bad_heading", '"plays"']),
        ("games,plays\n3,120\n,41\n2,80\n", ["bad_value", "row 3", "games"]),
        ("games,end_worlds_end\n3,2\n3,4\n", ["bad_value", "row 3", "end_worlds_end=4"]),
        ("players,plays\n,40\n" + "4,41\n" * 5, ["bad_cell", "--players"]),
    ],
    ids=range(14),
)
def test_notes_that_cannot_be_read_are_refused_with_the_cause(read, text, cause):
    with refused(*cause, "club.csv"):
        read(text)


@pytest.mark.parametrize("padding", ["", " "])  # with an even count of bytes, it can be decoded as UTF-16
def test_a_stray_nul_byte_is_named_with_its_line(read, padding):
    with refused("wrong_format", "line 4"):
        read(CLEAN.replace("45,", "4\x005,") + padding)


def beside(heading, cells, first=True):
    lines = zip([heading, *cells], CLEAN.splitlines(), strict=True)
    return "".join(f"{cell},{line}\n" if first else f"{line},{cell}\n" for cell, line in lines)


MOODS = ["good", "average", "total chaos", "Max", "mean", "average"]


@pytest.mark.parametrize(
    "text",
    [
        beside("mood", MOODS, first=False),
        beside("mood", MOODS),
        beside("mood", ["", "", "平均", "", "", "total"], first=False),
        beside("mood", ["good", "average", "poor", "good", "poor", "good"])
        + "Average,40,14,1\nSpring total,244,81,4\n",
        beside("game", ["#1", "#2", "#3 (rematch)", "4", "5", "#6"]),
        beside("game", "123456") + "Total (6 games),244,81,4\nMax,45,16,1\n平均値,41,14,1\n",
        beside("games", "123456"),
        beside("# of players", "444444"),
        beside("Player1", "ABCDEF"),
    ],
    ids=range(9),
)
def test_every_game_is_kept_and_no_summary(read, text):
    assert read(text).games[4].tolist() == ROWS


@pytest.mark.parametrize(
    ("heading", "metric"),
    [
        *(
            (each, "challenges_won")
            for each in ("challenges (won)", "Challenges [successful]", "No. of won challenges")
        ),
        *((each, "challenges_won") for each in ("成功したチャレンジの回数", "チャレンジ成功数", "チャレンジ（成功）")),
        *((each, "passes") for each in ("Number of passes", "Passes (total)", "パス", "パス回数", "パス（回）")),
    ],
)
def test_a_heading_is_read_with_its_brackets(read, heading, metric):
    assert read(f"date,{heading}\n" + "May,3\n" * 5).metrics == [metric]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_heading_that_results_print_is_understood(read, name, language):
    game = find_game(name)
    metrics = [*game.metrics, "decisions", "ties", "margin", "lead_changes", "half_time_leads", "comebacks"]
    with speaking(language):
        names = [display_name({"game": name}, "metric", metric) for metric in metrics]
        both = [tr("{value} ({remark})", value=own, remark=code) for own, code in zip(names, metrics, strict=True)]
    for headings in (names, both):
        text = ";".join(headings) + "\n" + ("1;" * len(metrics) + "\n") * 5
        assert read(text, game=game).metrics == metrics


@pytest.mark.parametrize("heading", ["Games", "Number of games", "ゲーム数"])
def test_a_row_may_add_up_several_games(read, heading):
    notes = read(f"{heading},plays,end_worlds_end\n3,120,2\n1,41,1\n2,81,0\nTotal,242,3\n")
    np.testing.assert_allclose(notes.games[4], [[40, 2 / 3], [41, 1], [40.5, 0]])
    assert (notes.sizes[4].tolist(), notes.count(), notes.source["rows"]) == ([3, 1, 2], 6, 3)


def test_a_users_metric_may_be_negative_only_if_play_can_make_it_so(read, tmp_path):
    text = "turns\n-3\n" + "2\n" * 5
    assert read(text, game=find_game(planted(tmp_path, edits={"turns += 1": "turns -= 1"}))).games[2][0] == -3
    with refused("bad_value", "row 2", "turns=-3"):
        read(text, game=find_game(planted(tmp_path)))


def workbook(path, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return str(path)


def test_a_merged_player_count_holds_for_all_its_rows_and_a_merged_count_is_refused(tmp_path):
    rows = [["players", "plays"], *([players, 40] for players in (3, 3, 3, 5, 5, 5))]
    notes = read_notes(SPICY, workbook(tmp_path / "club.xlsx", rows, "A2:A4", "A5:A7"), 3)
    assert {players: len(games) for players, games in notes.games.items()} == {3: 3, 5: 3}
    with refused("bad_cell", "row 3", "plays"):
        read_notes(SPICY, workbook(tmp_path / "club.xlsx", rows, "B2:B3"), None)


def test_a_formula_with_no_saved_value_is_refused_where_it_is_needed(tmp_path):
    rows = [["game", "plays", "twice"], *([number, 40, "=B2*2"] for number in range(6)), ["Total", "=SUM(B2:B7)"]]
    assert len(read_notes(SPICY, workbook(tmp_path / "club.xlsx", rows), None).games[4]) == 6
    rows[2][1] = "=20+20"
    with refused("bad_cell", "row 3", "=20+20"):
        read_notes(SPICY, workbook(tmp_path / "club.xlsx", rows), None)


CELLS = st.sampled_from(["", "0", "1", "4", "-2", "1.5", "x", "#1", "Total", "average", "games", "players", "plays"])


@given(st.lists(st.lists(CELLS, max_size=4), max_size=10), st.sampled_from(["", "games,plays,players,ties\n"]))
def test_any_notes_give_counts_or_an_input_error(read, rows, header):
    try:
        notes = read(header + "\n".join(map(",".join, rows)))
    except InputError as error:
        assert "club.csv" in str(error)
    else:
        assert notes.count() >= 5 and not any((games < 0).any() for games in notes.games.values())
