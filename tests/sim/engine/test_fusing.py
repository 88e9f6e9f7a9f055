"""A fused driver plays the very games that the usual one does, and only long runs get one."""

import dataclasses
from unittest import mock

import numpy as np
import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.play.run import RunTask
from montecard.sim.compiler import graph
from montecard.sim.engine import fusing
from montecard.sim.errors import PlayError
from montecard.sim.games import BUILT_IN
from montecard.sim.parallel.runner import BlockRange, Runner
from montecard.strategy import below, words

spicy = words("spicy")


@pytest.fixture(autouse=True)
def nothing_played_yet():
    fusing._fusion.cache_clear()
    yield
    fusing._fusion.cache_clear()


def fused(match, games=200):
    """The match, which must play alike before and after it is fused."""
    usual = dataclasses.replace(match).play(5, games)
    match.fusion.consider(usual.rows, 1, lambda drive: pytest.fail("too early"))
    with mock.patch.object(fusing, "WORTH_COMPILING", 0), mock.patch.object(match.fusion, "_due", 0):
        match.play(0, fusing.FEWEST_GAMES)
    played = match._fused(match.fusion.drive, 5, games)
    assert match.fusion.drive and np.array_equal(played.rows, usual.rows) and played.counts == usual.counts
    return match


@pytest.fixture(autouse=True)
def nothing_in_the_cache(monkeypatch):
    monkeypatch.setattr(graph, "is_cached", lambda *arguments: False)


def test_a_mixed_table_plays_the_same_games_fused():
    fused(set_up("spicy", ["threshold(pile=2)", "random", "threshold"], 4, {"copy_cat": True}, 1).match)


@pytest.mark.slow
@pytest.mark.parametrize("game", [*BUILT_IN[1:], "examples/no_thanks.py"])
def test_every_game_plays_the_same_fused(game):
    fused(set_up(game, ["random"], None, None, 1).match, 64)


def meddling(view, moves, memory, rng, fails_at=1000):
    plays, held = spicy.play_moves(view), view.own.copies[3]
    view.own.copies[3], view.pile, memory[0] = 9, 0, memory[0] + 1
    move = moves[(below(rng, len(moves)) + held + view.history[0]) % len(moves)]
    moves[:] = -1
    return plays[500] if memory[0] > fails_at else move


@pytest.mark.slow
def test_a_fused_function_has_only_copies_and_keeps_its_checks():
    rules = "random but play when truth == 2 prefer -declared_number; never challenge when chance(0.5)"
    match = fused(set_up("spicy", [meddling, rules], 3, None, 1).match)
    failing = dataclasses.replace(match.programs[0], params=match.programs[0].params[:-8] + np.int64(9).tobytes())
    match = dataclasses.replace(match, programs=[failing, *match.programs[1:]])
    with pytest.raises(PlayError, match=r"the strategy in seat \d failed in game") as caught:
        match.play(0, 30)
    assert match.fusion.drive and caught.value.player == 0


@pytest.fixture
def tried(monkeypatch):
    """The fusions that got as far as their driver, which is a stand-in that plays no game."""
    found = []

    def stand_in(fusion):
        return lambda *arguments: found.append(fusion)

    monkeypatch.setattr(fusing.Fusion, "_compiled", property(stand_in))
    monkeypatch.setattr(fusing, "WORTH_LOADING", 0)
    monkeypatch.setattr(fusing, "WORTH_COMPILING", 1_000_000)  # about 7,000 games
    return found


def test_only_a_run_that_is_long_for_each_worker_is_fused_and_a_driver_that_disagrees_is_not_used(tried):
    def figures(games, jobs):
        fusing._fusion.cache_clear()
        return montecard.run("spicy", ["threshold"], games=games, seed=1, jobs=jobs).to_dict()["seats"]

    usual = figures(12_000, jobs=4)
    assert not tried
    assert figures(12_000, jobs=1) == usual
    assert [fusion.drive for fusion in tried] == [None]


def test_a_sweep_of_numbers_fuses_once_and_one_of_rules_only_where_a_point_is_long(tried):
    def play(tables):
        Runner(1).play([BlockRange(RunTask(set_up("spicy", [spec], 4, rules, 1)), 0, 2000) for spec, rules in tables])

    play([("threshold", {"end_depth": depth}) for depth in range(20, 30)])
    assert not tried
    play([(f"threshold(pile={pile})", None) for pile in range(1, 11)])
    assert len(tried) == 1
