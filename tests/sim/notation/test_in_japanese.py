"""A record or a position in Japanese means just what the English one does."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from montecard import InputError
from montecard.sim.games.moustache.objectives import NAMES as OBJECTIVES
from montecard.sim.language import speaking, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.notation import notation_of
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position
from tests.refusals import refused
from tests.sim.notation.test_positions import CHEESE
from tests.sim.notation.test_records import TABLES, played, read, record

PAGE = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
# As our own reports word them, with the verb last.
PHRASES = {
    "spicy": {
        r"play (.+) as (.+)": r"\1を\2として出す",
        r"declare (.+)": r"「\1」と宣言する",
        r"challenge spice, shows (.+)": r"スパイスにチャレンジする、\1",
        r"challenge number, shows (.+)": r"数字にチャレンジします、カードは\1でした",
        r"challenge copy, shows (.+)": r"コピーにチャレンジする、\1",
        r"copy with (.+)": r"\1でコピーする",
        r"tuck (.+)": r"\1を差し込む",
        r"draw (.+)": r"\1を引く",
        "tuck": "カードを差し込む",
        "copy": "コピーする",
        "pass": "パスする",
        "decline": "見送る",
    },
    "cheese": {
        r"place at queue (\d+): (.+)": r"列\1から置く：\2",
        r"draw (.+)": r"\1を引く",
        "draw": "3枚引く",
        "marked \\?": "印付きカード",
        "face down": "裏向き",
    },
    "rummy111": {
        r"take slot (\d), (\d+)": r"場札\1から\2を取る",
        r"take slot (\d)": r"場札\1の裏向きのカードを取る",
        r"take (\d+)": r"\1を取る",
        r"replace position (\d+), drop (\d+)": r"位置\1のカードと入れ替える、\2を捨てる",
        r"add left, drop (\d+)": r"左端に加える、\1",
        r"add right, drop (\d+)": r"右端に加え、\1を捨てる",
        "refresh": "場札を入れ替える",
        "call": "コールする",
        "play on": "続行する",
    },
    "moustache": {
        r"play (.+)": r"\1を出す",
        r"pass (.+)": r"\1を渡す",
        r"receive (.+)": r"\1を受け取る",
        r"reserve (.+)": r"\1を取っておく",
        r"snatch (.+)": r"\1を横取りする",
        r"show (.+)": r"\1を公開する",
        r"token (\d+)": r"\1点のトークンを引く",
    },
}
WORDS = {
    **{"game": "ゲーム", "players": "人数", "seat": "席", "rule": "ルール", "end": "終了", "round ": "ラウンド"},
    **{"dealt": "配札", "scores": "得点", "cheeses": "チーズ", "objective": "目標", "crown": "王冠", "team": "チーム"},
    **{"none": "なし", "play on": "続行", "play": "出す", "as": "として", "declare": "宣言"},
    **{"challenge": "チャレンジ", "shows": "公開"},
    **{"spice": "スパイス", "number": "数字", "copy": "コピー", "with": "で", "tuck": "差し込む", "draw": "引く"},
    **{"decline": "見送る", "pass": "パス", "place at": "置く", "queue": "列", "take": "取る", "slot": "場札"},
    **{"replace": "入れ替える", "position": "位置", "drop": "捨てる", "add": "加える", "left": "左", "right": "右"},
}


def in_japanese(name, text, phrases):
    game = find_game(name)
    with speaking("ja"):
        names = {each: tr(each) for each in sorted([*notation_of(game).cards, *OBJECTIVES], key=len, reverse=True)}
        lines = [text.splitlines()[0], f"ゲーム：{tr(game.title)}"]
    for line in text.splitlines()[2:]:
        head, colon, rest = line.partition(": ")
        if head != "rule":
            for english, japanese in {**phrases, **names, **WORDS}.items():
                rest = re.sub(rf"(?<![a-z_]){english}(?![a-z_0-9])", japanese, rest)
        head = re.sub(r"^(?=\d)", "席", WORDS.get(head, head).replace("round ", "ラウンド"))
        lines.append(f"{head}{'：' * bool(colon)}{rest.replace(', ', '、')}")
    return "\n".join(lines)


def choices(tmp_path, name, text):
    return [(bytes(each.view), each.move) for each in read(tmp_path, name, text)]


@pytest.mark.parametrize(("name", "players", "rules"), [TABLES[place] for place in (2, 3, 5, 7)])
def test_a_record_means_the_same_in_japanese(tmp_path, name, players, rules):
    moves, by_seat = played(name, players, rules, 1)
    text = record(name, players, rules, 1, moves, 1)
    for phrases in (PHRASES[name], {}):
        assert choices(tmp_path, name, in_japanese(name, text, phrases)) == by_seat[1]
    assert (
        choices(tmp_path, name, re.sub(r"(?m)(?<!^rule)(: .*)", lambda m: m[1].replace(", ", "、"), text)) == by_seat[1]
    )


@pytest.mark.parametrize(
    "line",
    [
        "胡椒の2を唐辛子の2として出す",
        "唐辛子の2として胡椒の2を出す",
        "胡椒の2を出し、「唐辛子の2」と宣言します",
        "唐辛子の2と宣言して胡椒の2を出す",
        "こしょう2でとうがらし2を宣言",
        "唐辛子の二を胡椒の二で宣言",
        "宣言 唐辛子2、胡椒2",
        "plays 胡椒の2、as 唐辛子の2",
    ],
)
def test_the_card_that_is_laid_is_told_from_the_one_that_is_declared(tmp_path, line):
    (text,) = re.findall(r'title="japanese-record.txt"\n(.*?)```', PAGE, re.DOTALL)
    last = read(tmp_path, "spicy", text.replace("胡椒の2を唐辛子の2として出す", line).removesuffix("べん：パス\n"))[-1]
    assert find_game("spicy").name_move(last.view, last.move) == "play pepper 2 as chili 2"


def views(tmp_path, name, text):
    (tmp_path / "position.txt").write_text(text.replace("; ", "\n"), encoding="utf-8")
    told = read_position(read_document(find_game(name), tmp_path / "position.txt", "position", None, None))
    return list(map(bytes, told.views))


@pytest.mark.parametrize(
    ("name", "english", "japanese"),
    [
        (
            "spicy",
            "players: 3; seat: 1; hand: chili 3, number wild; declared: wasabi 7; by: left; pile: 4; before: wasabi 5; "
            "decide: play; hands: 4, 2, ?; trophies: 0, 1, 0; deck: 9; shown: none",
            "ゲーム：スパイシー; プレイヤー：あき、自分、べん; 手札：唐辛子の3、数字ワイルド; 宣言：わさび７; "
            "出した人：左隣; 場の枚数：4枚; 前の宣言：ワサビの五; 決めること：カードを出す; "
            "手札の枚数：4、2、不明; トロフィー：0、1、0; 山札：9枚; 公開：なし",
        ),
        (
            "rummy111",
            "rule: hand_size=3; hand: 5 9 80; market: 37, ?, 101; taken: 37; known 1: ? 8 ?; scores: 31, 18; aside: 4",
            "ルール：hand_size=3; 手札：5、9、80; 場札：37、裏向き、101; 取ったカード：37; 席1の既知：？ 8 ？; "
            "得点：31点、18点; 脇：4",
        ),
        (
            "cheese",
            CHEESE + "at: 4",
            "人数：3人; 手札：ネズミ、ネズミ、ネコ; チーズ：2、3、3、4、4、5; 列0：自分のイヌ; "
            "列1：自分 ネズミ、席1の裏向き; 列２：自分の裏向きの印付きネコ、左の印付きカード; "
            "列3：席1：ネコ、右 ？; 列4：2 ネズミ; 列5：右の人の王様ネズミ; 置く列：列4",
        ),
        (
            "moustache",
            "players: 5; hand: blue 3, green 5, pigeon; trick: blue 7; objectives: pink_plus, twos_win; team: left; "
            "crown: 2; void left: blue, pink; winners 1: 0, 2; stars: 4, 7",
            "ゲーム：マスタッシュ; 人数：5; 手札：青の3、緑の5、ハト; トリック：青の7; 目標：ピンクは星+1、2が勝つ; "
            "味方：左; 王冠：席2; ボイド 左：青、ピンク; 勝者1：自分、席2; 星：4、7",
        ),
    ],
)
def test_a_position_means_the_same_in_japanese(tmp_path, name, english, japanese):
    assert views(tmp_path, name, japanese) == views(tmp_path, name, english)


def test_a_players_name_is_never_taken_for_one_of_our_words(tmp_path):
    text = "players: me, 右, 左; hand: chili 3; declared: wasabi 7; by: "
    assert views(tmp_path, "spicy", text + "右") == views(tmp_path, "spicy", text + "1")


def test_a_word_that_is_not_known_is_refused_with_its_line(tmp_path):
    with refused("unknown_name", "line 2", "投げる"):
        read(tmp_path, "spicy", "0: 配札 唐辛子1、唐辛子2、唐辛子3、唐辛子4、唐辛子5、唐辛子6\n0: 唐辛子1を投げる")


PIECES = [
    *WORDS.values(),
    "を",
    "の",
    "、",
    "：",
    "\n0：",
    "\n席1：",
    " ",
    "2",
    "唐辛子",
    "ネコ",
    "青",
    "裏",
    "？",
    "「",
]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.sampled_from(list(PHRASES)), st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_line_is_read_or_refused(tmp_path, name, pieces):
    with suppress(InputError):
        read(tmp_path, name, "0：" + "".join(pieces))
