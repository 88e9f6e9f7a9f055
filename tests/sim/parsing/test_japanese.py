"""What is typed in Japanese gives what the English gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import read_player_counts, settle_rules
from montecard.sim.parsing.japanese import as_english, in_digits
from montecard.sim.parsing.ranges import read_values
from montecard.sim.parsing.values import read_switch, read_whole
from tests.refusals import refused


@pytest.mark.parametrize(
    ("typed", "number"),
    [("1万", 10**4), ("１００万回", 10**6), ("2.5万", 25_000), ("1万5千", 15_000), ("一億", 10**8), ("4人", 4),
     ("四人戦", 4), ("十二枚", 12), ("1,000万", 10**7), ("10,000ゲーム", 10**4), ("3万2000", 32_000),
     ("1.13万", 11_300), ("2.3億", 230_000_000), ("二〇二四", 2024), ("百五", 105)],
)  # fmt: skip
def test_numbers(typed, number):
    assert read_whole("games", typed, 0, 10**9) == number


@pytest.mark.parametrize(
    "typed", ["1万5", "一万五", "2千5万", "1,00万", "2.5人", "万万", "1万20000", "人", "4人と5人", "1.23456万"]
)
def test_what_is_no_plain_number_is_refused(typed):
    with refused("bad_value", typed):
        read_whole("games", typed, 0, 10**9)


@given(st.integers(1, 9999), st.integers(10, 9999))
def test_myriads_add_up(myriads, rest):
    assert in_digits(f"{myriads}万{rest}") == str(myriads * 10**4 + rest)


@pytest.mark.parametrize("typed", ["１〜３", "1～3", "1から3", "1枚から3枚まで", "１：３", "1、2、3", "一〜三"])
def test_ranges(typed):
    assert read_values("x", typed, 10) == [1, 2, 3]


def test_player_counts():
    spicy = find_game("spicy")
    assert read_player_counts(spicy, "2〜4人") == [2, 3, 4]
    assert settle_rules(spicy, "五人").players == 5
    with refused("bad_players", "2〜4人"):
        settle_rules(spicy, "2〜4人")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("スパイシー", "spicy"), ("ｽﾊﾟｲｼｰ", "spicy"), ("マスタッシュ", "moustache"), ("ゴー・ダッ・チーズ", "cheese"),
     ("ゴーダッチーズ", "cheese"), ("マイラミー １１１", "rummy111")],
)  # fmt: skip
def test_names_of_games(typed, name):
    assert find_game(typed).name == name


def test_values():
    assert [as_english(word, ["chili", "wasabi"]) for word in ("唐辛子", "ワサビ", "緑")] == ["chili", "wasabi", "緑"]
    assert as_english("猫", ["cat", "猫"]) == "猫"
    assert (read_switch("x", "あり"), read_switch("x", "なし")) == (True, False)
    rules = settle_rules(find_game("spicy"), 4, {"challenge_order": "時計回り"})
    assert rules.values["challenge_order"] == "clockwise"


def table(tmp_path, game, option, text):
    file = tmp_path / "表.csv"
    file.write_bytes(text.replace("\n", "\r\n").encode("cp932"))
    return settle_rules(find_game(game), 4, {option: str(file)}).values[option]


@pytest.mark.parametrize("text", ["チーズ,枚数\n２,４枚\n3,4枚\n5,3枚\n合計,11枚\n", "枚数,チーズ\n4,2\n4,3\n3,5\n"])
def test_a_table_of_counts(tmp_path, text):
    assert table(tmp_path, "cheese", "cheeses", text) == (2,) * 4 + (3,) * 4 + (5,) * 3


def test_a_table_by_colour_and_number(tmp_path):
    colours = {"青": 3, "緑": 0, "オレンジ": 2, "ピンク": 1}
    rows = [f"{stars},{number},{colour}\n" for colour, stars in colours.items() for number in range(11)]
    stars = table(tmp_path, "moustache", "stars", "星の数,数字,色\n" + "".join(rows))
    assert stars == tuple(each for each in range(4) for _ in range(11))
