"""Card sheets as designers keep them, and the rule options that follow from them."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.kit import Cards, InputError
from montecard.sim.cards.options import sheet_with
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules

CLEAN = "name,count,points,colour\nFire ball,4,3,red\nTotal War,2,-1,blue\nSummit,3,0,red\n"
GAME = """
from montecard.kit import *
CARDS = Cards("{sheet}")
class View(BaseView):
    sheet = nested(CARDS.sheet)
class Metrics(Record):
    turns = whole()
class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
def apply(state, move):
    state.mover = OVER
def score(state, scores):
    scores[0] = {reading}
GAME = Game(name="sheeted", players=2, state=State, moves=["go"], cards=CARDS, start=lambda state: None,
            legal_moves=lambda view: [0], apply=apply, score=score)
"""


def cards_in(folder, text, encoding="utf-8", **headings):
    (folder / "cards.csv").write_bytes(text.encode(encoding))
    return Cards(folder / "cards.csv", **headings)


def game_in(folder, text=CLEAN, reading="state.view.sheet.points[CARDS.fire_ball]", sheet="cards.csv"):
    (folder / "cards.csv").write_text(text)
    (folder / "game.py").write_text(GAME.format(sheet=sheet, reading=reading))
    return find_game(folder / "game.py")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy cards, 2027\r\n\r\n" + CLEAN.replace("\n", "\r\n") + "Total,9\r\n",
        "Points;Colour;QTY;Card Name;Notes\n3;Red;4;Fire ball;hot, very\n-1;Blue;2;Total War;\n;red;3;Summit;\n",
        "Karte\tAnzahl\tpoints\tcolour\nFire ball\t4\t3,0\tred\nTotal War\t2\t−1\tblue\nSummit\t3\t-\tred\n",
        "カード名,枚数,points,colour\nFire ball,４枚,３,red\nTotal War,2,-1,blue\nSummit,3,0,red\n合計,9,,\n",
        "name,count,points,colour\n,(cards),(VP),\nFire ball,4,3 pts,red\nTotal War,2,-1 pt,blue\nSummit,3,0,red\n",
        "name,Fire ball,Total War,Summit\ncount,4,2,3\npoints,3,-1,0\ncolour,red,blue,red\n",
    ],
)
def test_a_sheet_is_read_however_it_is_laid_out(tmp_path, text):
    cards = cards_in(tmp_path, text)
    assert cards.names == ("Fire ball", "Total War", "Summit")
    assert (cards.columns["count"], cards.columns["points"]) == ((4, 2, 3), (3, -1, 0))
    assert (cards.columns["colour"], cards.labels) == ((0, 1, 0), {"colour": ("red", "blue")})
    assert (cards.total_war, cards["FIRE BALL"], cards.blue) == (1, 0, 1)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(-99, 99)), min_size=1, max_size=12), st.sampled_from(",;\t"))
def test_any_figures_come_back(tmp_path_factory, rows, sign):
    text = io.StringIO()
    lines = [("name", "count", "cost"), *((f"card {at}", *row) for at, row in enumerate(rows))]
    csv.writer(text, delimiter=sign).writerows(lines)
    cards = cards_in(tmp_path_factory.mktemp("sheet"), text.getvalue())
    assert list(zip(cards.columns["count"], cards.columns["cost"], strict=True)) == rows


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name,lukumäärä,points\na,4,1\nb,2,2\n", "which column has the counts"),
        ("name,count\na,4\nA,2\n", 'row 3: "A" is already in row 2'),
        ("name,count,points\na,4,1\nb,,2\n", "row 3: count is empty"),
        ("name,count\na,900\nb,200\n", "more than 1,000 cards"),
        ("a,4\nb,2\n", "a row of headings"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        cards_in(tmp_path, text)


def test_headings_in_any_language_can_be_named(tmp_path):
    cards = cards_in(tmp_path, "pisteet,kortti,lukumäärä\n1,a,4\n2,b,2\n", count="Lukumäärä")
    assert (cards.names, cards.columns) == (("a", "b"), {"count": (4, 2), "pisteet": (1, 2)})


def test_a_bad_cell_stops_only_a_game_that_reads_its_column(tmp_path):
    text = "name,count,points,weight\nfire ball,4,3,1.5\nb,2,1,2\n"
    assert game_in(tmp_path, text).cards.names == ("fire ball", "b")
    with pytest.raises(InputError, match="row 2: weight must be a whole number"):
        game_in(tmp_path, text, "state.view.sheet.weight[0]")


def test_a_column_that_options_change_is_no_constant(tmp_path):
    with pytest.raises(InputError, match=r"line 14: points can be changed by --rule, so read it as state\.sheet"):
        game_in(tmp_path, CLEAN, "CARDS.points[0]")


def test_a_cell_goes_before_its_column_and_that_before_another_sheet(tmp_path):
    game = game_in(tmp_path, CLEAN)
    (tmp_path / "new.csv").write_text("colour,name,points,count\nred,total war,8,5\nblue,fire ball,7,1\n")
    sheet = settle_rules(game, 2, {"cards": str(tmp_path / "new.csv")}).prepared.view.sheet
    assert (list(sheet.count), list(sheet.points)[:2], list(sheet.colour)[:2]) == ([1, 5, 0], [7, 8], [1, 0])
    given = {"Total War.points": 2, "*.points": 5, "cards": tmp_path / "new.csv"}
    assert list(settle_rules(game, 2, given).prepared.view.sheet.points) == [5, 2, 5]
    (tmp_path / "new.csv").write_text("colour,name,points,count\nred,ice,8,5\n")
    with pytest.raises(InputError, match='no card "ice"'):
        settle_rules(game, 2, {"cards": tmp_path / "new.csv"})


def test_a_sheet_is_written_with_only_its_changed_cells_changed(tmp_path):
    text = 'Draft 3\n# a note\nname;count;points;notes\nfire ball;4;3;"a; b"\nice;2;;cold\n'
    path, content = sheet_with(settle_rules(game_in(tmp_path, text), 2, {"ice.points": 7}))
    assert (path.name, content.decode()) == ("cards.csv", text.replace("2;;", "2;7;"))


def test_a_workbook_is_read_and_written(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My cards"], [], ["name", "count", "points"], ["fire ball", 4, 3], ["ice", 2, None]):
        book.active.append(row)
    book.active.merge_cells("C4:C5")
    book.save(tmp_path / "cards.xlsx")
    game = game_in(tmp_path, sheet="cards.xlsx")
    (tmp_path / "new.xlsx").write_bytes(sheet_with(settle_rules(game, 2, {"fire_ball.points": 9}))[1])
    assert (game.cards.columns["points"], Cards(tmp_path / "new.xlsx").columns["points"]) == ((3, 3), (9, 3))


def test_a_standard_pack_is_one_line():
    pack = Cards.standard(jokers=2)
    assert (pack.kinds, sum(pack.count), pack.names[pack["qs"]]) == (53, 54, "QS")
    assert (pack.suit[pack["10H"]], pack.rank[pack["10H"]], pack.rank[pack.joker]) == (pack.hearts, 10, 0)


def test_the_card_in_a_moves_name():
    cards = Cards(["guard", "royal guard", "2"])
    moves = ["play royal guard on seat 2", "play 2", "ask seat 2", "guard seat 2", "pass"]
    assert list(map(cards.named_in, moves)) == [1, 2, -1, 0, -1]
