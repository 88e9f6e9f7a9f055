import _thread
import json
import os
import signal
import subprocess
import threading
import time
import tracemalloc

import pytest

import montecard
from montecard.analyses.experiment import setup
from montecard.sim.engine import fusing
from montecard.sim.errors import PlayError
from montecard.sim.parallel.runner import BlockRange, Progress, Runner, Workers, _Timing
from tests.storing import Squares, child, figures, squares


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_every_block_of_every_request_is_played_once(jobs):
    spans = [(0, 50_000), (7, 7), (3, 4), *((start, start + 5) for start in range(300))]
    played = Runner(jobs).play([BlockRange(Squares(), start, stop) for start, stop in spans])
    assert [each.blocks for each in played] == [stop - start for start, stop in spans]
    assert [each.tally for each in played] == [squares(start, stop) if start < stop else {} for start, stop in spans]


def test_one_seed_gives_the_same_figures_for_any_jobs():
    def run(jobs):
        table = ["threshold(pile=3)", "threshold"]
        return figures(montecard.run("spicy", table, players=4, games=30_001, seed=5, jobs=jobs).to_dict())

    assert run(1) == run(2) == run(5)


def test_two_jobs_play_at_once_and_never_on_the_main_thread():
    meeting = threading.Barrier(2, timeout=60)

    class Meeting(Squares):
        def __call__(self, first_block, blocks):
            if blocks and first_block < 2:
                meeting.wait()
            return super().__call__(first_block, blocks)

    task = Meeting()
    assert Runner(2).play([BlockRange(task, 0, 100)])[0].tally == squares(0, 100)
    assert threading.get_ident() not in task.threads


def test_small_requests_share_a_chunk():
    sizes = []

    class Counting(Workers):
        least_seconds = 10.0

        def answers(self, chunks, *more):
            return super().answers((sizes.append(len(chunk)) or chunk for chunk in chunks), *more)

    Runner(Counting(1)).play([BlockRange(Squares(), 0, 1)] * 1000)
    assert sum(sizes) == 1000 and len(sizes) < 50


def test_a_costly_call_does_not_shrink_chunks_to_single_blocks():
    class Costly(Squares):
        def __call__(self, first_block, blocks):
            began = time.thread_time()
            while time.thread_time() < began + 0.004:
                pass
            return super().__call__(first_block, blocks)

    workers, task = Workers(1), Costly()
    workers.chunk_seconds = workers.least_seconds = 0.001
    Runner(workers).play([BlockRange(task, 0, 2000)])
    assert len(task.calls) < 200


def test_answers_do_not_pile_up_behind_a_slow_chunk():
    class FirstIsSlow(Squares):
        def __call__(self, first_block, blocks):
            if blocks and not first_block:
                time.sleep(0.3)
                self.ahead = len(self.calls)
            return super().__call__(first_block, blocks)

    runner, task = Runner(2), FirstIsSlow()
    runner.backlog = 3
    assert runner.play([BlockRange(task, 0, 1000)])[0].tally == squares(0, 1000)
    assert task.ahead <= 2 + 5  # the calls that warm up, and the rest of the backlog


@pytest.mark.parametrize("held_up", range(8))
def test_pieces_grow_again_after_one_that_was_held_up(held_up):
    timing = _Timing()
    for piece in range(16):
        games = max(int(timing.games_in(0.2)), 1)
        timing.note(games, 0.0005 + games * 1e-6 + 20 * (piece == held_up), 0.2)
    assert timing.games_in(0.2) == pytest.approx(200_000, rel=0.05)


def test_memory_does_not_grow_with_the_games(monkeypatch):
    monkeypatch.setattr(setup, "BATCH_GAMES", 8192)
    monkeypatch.setattr(fusing.Fusion, "consider", lambda *arguments: None)

    def peak(games):
        tracemalloc.start()
        montecard.run("spicy", ["threshold"], games=games, seed=1, jobs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(500_000) < 1.1 * peak(50_000)


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_failure_reported_is_the_first_not_the_quickest(jobs):
    class Failing(Squares):
        def __call__(self, first_block, blocks):
            if blocks:
                time.sleep(0.1 * (first_block == 0))
                raise PlayError("failed", first_block)
            return {}

    with pytest.raises(PlayError) as failure:
        Runner(jobs).play([BlockRange(Failing(), 0, 100)])
    assert failure.value.game_index == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_gives_the_first_blocks_with_their_true_count(jobs):
    class Impatient(Progress):
        games = 0

        def advance(self, games):
            self.games += games
            if self.games > 1000:
                _thread.interrupt_main()

    runner = Runner(jobs, Impatient())
    first, second = runner.play([BlockRange(Squares(), 0, 10**12), BlockRange(Squares(), 0, 5)])
    assert runner.interrupted and first.blocks > 500 and first.tally == squares(0, first.blocks)
    assert second.blocks == 0 and runner.play([BlockRange(Squares(), 0, 5)])[0].blocks == 0


ENDLESS = """
def endless(view, moves, rng):
    count = 1
    while count != 0:
        count = (count * 5 + view.seat) % 1000 + 1
    return moves[0]
"""


def interrupted(moment, *arguments):
    """The child says when the moment has come. Neither of its workers would ever end by itself."""
    process = child(
        "tests.sim.announcing", moment, *arguments, "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    try:
        assert process.stderr.readline() == "now\n"
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    finally:
        process.kill()
    assert process.returncode == 130 and "Traceback" not in err
    return json.loads(out) if out else None, err


posix = pytest.mark.skipif(os.name != "posix", reason="it sends a signal")


@posix
def test_ctrl_c_prints_and_stores_a_partial_result(tmp_path):
    data, said = interrupted("played", "run", "spicy", "-p", "threshold", "--games", "1e12", "--out", tmp_path)
    assert data["partial"] and montecard.load(tmp_path).to_dict() == data and "the same command goes on" in said
    whole = montecard.run("spicy", ["threshold"], games=data["games"], seed=data["seed"]).to_dict()
    assert figures(data) == figures({**whole, "partial": True})


@posix
def test_ctrl_c_ends_a_run_that_is_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert interrupted("compiling", "run", "spicy", "--games", "1e12", "--out", tmp_path / "out")[0] is None
    assert not (tmp_path / "out").exists()


@posix
def test_ctrl_c_ends_a_strategy_that_never_returns(tmp_path):
    (tmp_path / "mine.py").write_text(ENDLESS)
    assert interrupted("playing", "run", "spicy", "-p", f"{tmp_path}/mine.py:endless", "--jobs", "1")[0] is None
