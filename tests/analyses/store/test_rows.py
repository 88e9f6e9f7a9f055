"""Kept events and decisions."""

import copy
import dataclasses
import math
import shutil
from pathlib import Path

import pandas as pd
import pytest

import montecard
from montecard.analyses.store import parquet_rows
from montecard.analyses.store import rows as row_store
from montecard.kit import Event, Feature, Position
from montecard.sim.games import BUILT_IN
from tests.refusals import refused
from tests.storing import TABLE, command_fixture  # noqa: F401

RUN = f"run {TABLE} --seed 1 --jobs 1"
KEEP = "--out out --keep-events --keep-decisions"
PLAYERS = ["threshold(pile=3)", "threshold"]


def run(game="spicy", strategies=PLAYERS, **options):
    return montecard.run(game, strategies, **{"players": 4, "seed": 1, "jobs": 1, "games": 40} | options)


def plain(rows):
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), object))


@pytest.mark.parametrize(
    "name", [name if name == "spicy" else pytest.param(name, marks=pytest.mark.slow) for name in BUILT_IN]
)
def test_the_rows_of_a_game_are_what_stepping_through_it_shows(name):
    result = run(name, "random", games=3, keep_events=True, keep_decisions=True)
    table, decisions = Position(name, 4, seed=1, block=2), result.decisions.query("game_index == 2")
    game = table.game
    for row in decisions.head(300).to_dict("records"):
        view, listed = table.view(), game.move_list().moves
        (action,) = [each.name for each in game.actions if row["move"] in listed[: each.moves(view, listed)]]
        assert (row["seat"], row["choices"], row["action"]) == (table.mover, len(table.moves()), action)
        assert table.named_moves()[row["move_name"]] == row["move"]
        assert [row[f"score_{seat}"] for seat in range(4)] == table.scores
        assert row["elapsed"] == getattr(table.state.metrics, game.length)
        for feature in game.features:
            kept_value = row.get(f"feature_{feature.name}", row[feature.name])
            if feature.actions and action not in feature.actions:
                assert math.isnan(kept_value)
            else:
                value = feature.value(view, *[row["move"]] * bool(feature.actions))
                assert kept_value == (feature.labels[int(value)] if feature.labels else pytest.approx(value))
        table.play(row["move"])
    for event in game.events:
        rows = result.events[event.name].query("game_index == 2")
        told = [(place, fields) for place, (kind, fields) in enumerate(table.log) if kind is event]
        for row, (place, fields) in zip(rows.head(len(told)).to_dict("records"), told, strict=True):
            assert row["order"] == place
            for field, value in vars(fields).items():
                assert row.get(f"event_{field}", row[field]) == (
                    event.labels[field][value] if field in event.labels else value
                )
    if table.over:
        last = decisions.groupby("seat").last()
        assert list(last.final_score) == table.scores and list(last.index[last.win > 0]) == table.winners


def test_the_rows_give_the_figures_of_the_result():
    result = run(games=200, keep_events=True, keep_decisions=True)
    metrics, seats = result.to_dict()["metrics"], result.decisions.drop_duplicates(["game_index", "seat"])
    assert len(result.decisions) / 200 == pytest.approx(metrics["decisions"])
    assert result.events["challenge"].won.sum() / 200 == pytest.approx(metrics["challenges_won"])
    assert seats[seats.player == PLAYERS[0]].win.mean() == pytest.approx(result.players.win_rate[0])
    assert list(seats.groupby("seat").final_score.mean()) == pytest.approx(list(result.seats.score))
    assert result.events["raid"].empty and result.events["end"].seat.isna().all()
    with pytest.raises(KeyError, match='Did you mean "challenge"'):
        result.events["chalenge"]
    with pytest.raises(AttributeError, match="keep_decisions=True"):
        _ = run().decisions


def test_events_averages_the_outcome_of_the_seat_concerned():
    asked = {"event": "challenge", "players": 4, "games": 400, "seed": 1, "jobs": 1, "keep_events": True}
    result = montecard.events("spicy", "threshold", by="won", mean=["win", "final_score", "pile"], **asked)
    rows = result.events["challenge"]
    assert ((rows.win > 0) & (rows.win < 1)).any()
    for name in ("win", "final_score", "pile"):
        assert list(result.rows[f"mean_{name}"]) == pytest.approx(list(rows.groupby("won")[name].mean()))
    alone = montecard.events("spicy", "threshold", by="won", mean="pile", **asked).rows
    pd.testing.assert_frame_equal(result.rows[alone.columns], alone)
    assert montecard.events("spicy", "threshold", where="win > 0", **asked).rows.events[0] == (rows.win > 0).sum()
    with refused("bad_metric", "--by"):
        montecard.events("spicy", "threshold", by="win", **asked)


def test_a_folder_holds_the_same_rows_however_it_was_filled(command, monkeypatch):
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 500)
    played = [command(f"{RUN} --games {games} {KEEP}").games_played for games in (40, 100, 60, 100)]
    assert played == [40, 60, 20, 0]
    shutil.rmtree("out/events/trophy.parquet")
    Path("out/decisions.parquet/part-00000000.parquet").write_text("cut")
    assert command(f"{RUN} --games 100 {KEEP}").games_played == 100
    stored, whole = montecard.load("out"), run(games=100, keep_events=True, keep_decisions=True)
    assert set(stored.events) == set(whole.events)
    pairs = [(stored.events[name], whole.events[name], "order") for name in whole.events]
    for there, here, place in [*pairs, (pd.read_parquet("out/decisions.parquet"), whole.decisions, "decision")]:
        pd.testing.assert_frame_equal(plain(there.sort_values(["game_index", place], ignore_index=True)), plain(here))


def test_a_lost_table_of_events_is_noticed(command):
    command(f"{RUN} --games 40 --out out --keep-events")
    shutil.rmtree("out/events/trophy.parquet")
    assert command(f"{RUN} --games 40 --out out --keep-events").games_played == 40
    assert len(pd.read_parquet("out/events/trophy.parquet")) and len(pd.read_parquet("out/events/end.parquet")) == 40


def test_the_command_needs_a_folder(command):
    refused = command(f"{RUN} --keep-decisions")
    assert refused.status == 2 and "--keep-decisions needs --out" in refused.said and not refused.games_played
    assert "advise takes no --keep-games" in command("advise spicy --action play --keep-games").said
    assert "--keep-events cannot" in command("study spicy --keep-events").said


def test_too_many_rows_for_memory_are_refused_early(monkeypatch):
    monkeypatch.setattr(row_store, "MOST_BYTES", 10**8)
    with refused("over_limit", "out="):
        run(games=10**9, keep_events=True)


def test_a_sweep_keeps_each_table_once():
    result = montecard.sweep("spicy", "threshold", players="2,5", games=10, seed=1, jobs=1, keep_decisions=True)
    firsts = result.decisions.query("decision == 0").groupby("setup", observed=True)
    assert list(firsts.size()) == [10, 10] and sorted(firsts.score_4.count()) == [0, 10]


@pytest.mark.slow
def test_a_users_names_harm_nothing(tmp_path):
    game = Position(str(Path(__file__).parents[3] / "examples" / "kuhn.py")).game.origin.game
    odd = Event("../a.b", "never", {"win": "a field"}, lambda event, seat: None)
    game = dataclasses.replace(game, events=[*game.events, odd], features=[Feature("move", "7", lambda view: 7)])
    result = run(game, "random", players=2, out=tmp_path / "out", keep_events=True, keep_decisions=True)
    assert "win" in result.events["../a.b"] and [path.name for path in tmp_path.iterdir()] == ["out"]
    assert set(result.decisions.feature_move) == {7}


def test_a_strategy_that_is_asked_at_every_decision_plays_the_game_of_a_run():
    rows, table, moves = (
        run(strategies="random", games=1, keep_decisions=True).decisions,
        Position("spicy", 4, seed=1),
        [],
    )
    while not table.over:
        twin = copy.copy(table)
        moves.append(table.ask("random"))
        assert twin.ask("random") == moves[-1]
        table.play(moves[-1])
    assert moves == list(rows.move)
    with refused("game_over"):
        table.ask("random")
