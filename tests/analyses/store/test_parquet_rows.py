from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.analyses.store import parquet_rows, resuming
from montecard.analyses.store.rows import IntervalSets
from tests.analyses.store.test_folder import cut, fill_disk
from tests.storing import TABLE, command_fixture  # noqa: F401

RUN = f"run {TABLE} --seed 1 --jobs 1"
KEEP = "--out out --keep-games"


def rows(folder="out"):
    return pd.read_parquet(f"{folder}/games")


def indices():
    return sorted(rows().game_index)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8))), st.integers(0, 30), st.integers(0, 30))
def test_gaps_are_exactly_what_is_not_covered(ranges, start, stop):
    cover = IntervalSets()
    for low, length in ranges:
        cover.add("key", low, low + length)
    covered = {number for low, length in ranges for number in range(low, low + length)}
    gaps = [number for gap in cover.gaps("key", start, stop) for number in range(*gap)]
    assert gaps == [number for number in range(start, stop) if number not in covered]


def test_the_rows_give_the_figures_of_the_result(command):
    data, games = command(f"{RUN} --games 2000 {KEEP}").data, rows()
    assert data == command(f"{RUN} --games 2000").data and list(games.game_index) == list(range(2000))
    assert games.plays.mean() == pytest.approx(data["metrics"]["plays"]) and "score_4" not in games
    assert [games[f"score_{seat}"].mean() for seat in range(4)] == pytest.approx(
        [each["score"] for each in data["seats"]]
    )
    won = sum(games[f"win_{seat}"][games[f"player_{seat}"] == "threshold(pile=3)"].sum() for seat in range(4))
    assert won / 2000 == pytest.approx(data["players"][0]["win_rate"])
    assert command(f"run {games.setup[0]} --games 2000").data == data


def test_extending_and_shrinking_neither_lose_nor_double_a_row(command):
    assert [command(f"{RUN} --games {games} {KEEP}").games_played for games in (400, 1000, 600, 1000)] == [
        400,
        600,
        200,
        0,
    ]
    assert indices() == list(range(1000))


def test_games_that_were_played_without_keeping_are_played_again(command):
    command(f"{RUN} --games 400 {KEEP}")
    command(f"{RUN} --games 1000 --out out")
    assert command(f"{RUN} --games 1200 {KEEP}").games_played == 800 and indices() == list(range(1200))


@pytest.mark.parametrize("harm", [cut, Path.unlink])
def test_a_lost_or_truncated_file_is_made_again(command, harm):
    for games in (400, 800, 1200):
        command(f"{RUN} --games {games} {KEEP}")
    harm(Path("out/games/part-00000001.parquet"))
    assert command(f"{RUN} --games 1200 {KEEP}").games_played == 400 and indices() == list(range(1200))


def test_slow_games_share_a_file_and_many_games_do_not(command, monkeypatch):
    monkeypatch.setattr(resuming, "SAVE_SECONDS", 0)
    command(f"{RUN} --games 3000 {KEEP}")
    assert len(list(Path("out/games").iterdir())) == 1
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 50)
    command(f"{RUN} --games 6000 {KEEP}")
    assert len(list(Path("out/games").iterdir())) > 2 and indices() == list(range(6000))


@pytest.mark.parametrize("writes", [2, 3, 4, 5])
def test_a_full_disk_leaves_readable_games(command, monkeypatch, writes):
    monkeypatch.setattr(resuming, "SAVE_SECONDS", 0)
    command(f"{RUN} --games 40 {KEEP}")
    with monkeypatch.context() as patch:
        fill_disk(patch, writes)
        assert "No space left" in command(f"{RUN} --games 2000 {KEEP}").said
    assert indices() == list(range(len(rows())))
    assert command(f"{RUN} --games 2000 {KEEP}").status == 0 and indices() == list(range(2000))


def test_someones_file_among_the_games_is_refused(command):
    command(f"{RUN} --games 40 {KEEP}")
    Path("out/games/mine.parquet").write_text("mine")
    refused = command(f"{RUN} --games 80 {KEEP}")
    assert refused.status == 2 and "mine.parquet" in refused.said


def test_a_sweep_over_player_counts_is_one_table(command):
    assert command(f"sweep spicy -p threshold --vary players=2,5 --games 100 {KEEP}").status == 0
    by_setup = rows().groupby("setup", observed=True)
    assert list(by_setup.size()) == [100, 100] and sorted(by_setup.score_4.count()) == [0, 100]


@pytest.mark.parametrize(
    "analysis",
    [
        "claim spicy --strategy threshold(pile=3) --beats threshold --max-games 2000",
        f"events {TABLE} --event challenge --by pile --games 400",
        "tournament spicy -p threshold -p honest -p random --games 240",
        "tune spicy -p threshold --vary end_depth=20,30 --target plays=30 --games 200",
    ],
)
def test_every_analysis_keeps_each_game_once_and_resumes(command, analysis):
    first, again = command(f"{analysis} --seed 1 {KEEP}"), command(f"{analysis} {KEEP}")
    assert (
        first.status == 0
        and again.games_played == 0
        and first.data == again.data == command(f"{analysis} --seed 1").data
    )
    assert 0 < len(rows()) <= first.games_played and not rows().duplicated(["setup", "game_index"]).any()
