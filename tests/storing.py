"""What the tests of stored results and clusters share."""

import json
import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import pytest

from montecard.analyses.experiment.setup import Setup
from montecard.cli import invoke
from montecard.reports.forms import folder as report_folder
from montecard.sim.engine.forks import Forks
from montecard.sim.parallel.runner import THREAD_NAME

ROOT = Path(__file__).parents[1]
TABLE = "spicy -p threshold(pile=3) -p threshold --players 4"


def figures(data):
    """A result's data without its timings."""
    if isinstance(data, dict):
        return {key: figures(value) for key, value in data.items() if key != "seconds"}
    return [figures(item) for item in data] if isinstance(data, list) else data


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stand_in_report(page, jobs):
    """Drawing takes seconds, and most tests need only some files that follow the result."""
    return {"index.html": page.command.encode(), "report.md": page.title.encode()}


@contextmanager
def watching_all(hear):
    """Within this, `hear(games)` is told of each batch that this process begins, on any thread."""
    for thread in threading.enumerate():
        if thread.name == THREAD_NAME:  # an interrupted run's last chunks
            thread.join(10)
            thread.name = "waited for"
    play, fork = Setup.play, Forks.play

    def watched(setup, first_game, games, *others, **named):
        hear(games)
        return play(setup, first_game, games, *others, **named)

    def forked(forks, first_block, blocks, *others):
        hear(blocks * sum(forks.rules.players if entrant else 1 for entrant in forks.entrants))
        return fork(forks, first_block, blocks, *others)

    with mock.patch.object(Setup, "play", watched), mock.patch.object(Forks, "play", forked):
        yield


def child(module, *arguments, **options):
    return subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], cwd=ROOT, text=True, **options)


@dataclass
class Outcome:
    status: int
    data: dict | None
    said: str
    games_played: int


@pytest.fixture(name="command")
def command_fixture(tmp_path, monkeypatch, capsys, caplog):
    """Runs commands in an empty folder, with no charts, and counts the games that they really play."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report_folder, "report_files", stand_in_report)

    def run(text):
        counts = []
        caplog.clear()
        with watching_all(counts.append):
            status = invoke([*shlex.split(text), "--json"])
        out, err = capsys.readouterr()
        return Outcome(status, figures(json.loads(out)) if out else None, err + caplog.text, sum(counts))

    return run


@dataclass
class Squares:
    """A task whose sums are known, and tell every block apart."""

    key: str = "squares"
    games_per_block: int = 2
    pace: str = "squares"
    calls: list = field(default_factory=list)
    threads: set = field(default_factory=set)

    def __call__(self, first_block, blocks):
        self.calls.append((first_block, blocks))
        self.threads.add(threading.get_ident())
        return squares(first_block, first_block + blocks)


def squares(start, stop):
    return {"sums": [stop - start, sum(block**2 for block in range(start, stop)), (stop - start) * 10**30]}
