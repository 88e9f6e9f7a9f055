import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.analyses.store import ledger as ledger_module
from montecard.analyses.store.ledger import LEDGER, Ledger
from montecard.analyses.store.manifest import Manifest
from montecard.analyses.store.resuming import StoringRunner
from montecard.sim.parallel.runner import BlockRange, Played, Progress, Workers
from tests.storing import Squares, squares


def ledger_in(folder):
    ledger = Ledger(folder)
    ledger.read()
    ledger.begin(Manifest("run", 1, {}, {}))
    return ledger


def play(folder, spans):
    """Checks the sums of one session, and returns how many blocks it had to play."""
    runner, task = StoringRunner(Workers(1), Progress(), ledger_in(folder)), Squares()
    played = runner.play([BlockRange(task, start, stop) for start, stop in spans])
    runner.close()
    assert [(each.blocks, each.tally) for each in played] == [(b - a, squares(a, b)) for a, b in spans]
    return sum(blocks for _, blocks in task.calls)


SPANS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 12)).map(lambda pair: (pair[0], sum(pair))), max_size=3)


@settings(max_examples=50)
@given(st.lists(SPANS, max_size=5))
def test_any_history_of_requests_gets_exact_sums(sessions):
    with tempfile.TemporaryDirectory() as folder:
        for spans in sessions:
            play(Path(folder), spans)


def test_only_the_gaps_are_played(tmp_path):
    assert play(tmp_path, [(10, 20), (30, 40)]) == 20
    assert play(tmp_path, [(0, 50)]) == 30
    assert play(tmp_path, [(0, 50), (10, 20), (20, 40)]) == 0


def test_a_file_cut_anywhere_gives_exact_sums_and_keeps_its_whole_lines(tmp_path):
    play(tmp_path, [(0, 5), (5, 10)])
    content = (tmp_path / LEDGER).read_bytes()
    for size in [*range(0, len(content), 7), len(content) - 1]:
        (tmp_path / LEDGER).write_bytes(content[:size])
        whole_spans = max(content[: size + 1].count(b"\n") - 1, 0)
        assert play(tmp_path, [(0, 10)]) == 10 - 5 * whole_spans
        assert play(tmp_path, [(0, 10)]) == 0


def test_a_changed_digit_is_noticed(tmp_path, caplog):
    play(tmp_path, [(0, 5), (5, 10)])
    (tmp_path / LEDGER).write_bytes((tmp_path / LEDGER).read_bytes().replace(b"[5,30,", b"[5,31,"))
    assert play(tmp_path, [(0, 10)]) == 5 and "damaged" in caplog.text


def test_the_file_of_a_long_run_stays_small(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger_module, "SLACK_BYTES", 1000)
    ledger, request = ledger_in(tmp_path), BlockRange(Squares(), 0, 1000)
    for block in range(100):
        ledger.add(request, block, Played(1, squares(block, block + 1)))
        ledger.save()
        assert (tmp_path / LEDGER).stat().st_size < 2500
    assert play(tmp_path, [(0, 1000)]) == 900


def test_a_save_adds_to_the_file_without_writing_it_again(tmp_path):
    play(tmp_path, [(start, start + 1) for start in range(50)])
    before, inode = (tmp_path / LEDGER).read_bytes(), (tmp_path / LEDGER).stat().st_ino
    play(tmp_path, [(0, 60)])
    assert (tmp_path / LEDGER).stat().st_ino == inode and (tmp_path / LEDGER).read_bytes().startswith(before)
