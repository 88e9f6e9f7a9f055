"""On a full disk, no command harms the file that it was to replace, or leaves a piece of the new one."""

import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

import montecard
from montecard import MontecardError

STORED = Path(__file__).parents[1] / "fixtures" / "format-1" / "run"
KUHN = str(Path(__file__).parents[2] / "examples" / "kuhn.py")


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def full_disk():
    """No file of this process can grow past a few bytes."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@pytest.mark.parametrize(
    ("name", "replaces", "write"),
    [
        ("chart.svg", True, lambda name: montecard.plot(STORED, save=name)),
        ("game.txt", False, lambda name: montecard.replay("spicy", ["threshold"], seed=1, seat=0, record=name)),
        ("mine.strategy", False, lambda name: montecard.new("strategy", "spicy", name)),
        pytest.param(
            "mine.player",
            True,
            lambda name: montecard.learn(KUHN, save=name, games=100, seed=1, jobs=1),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_full_disk_changes_nothing_and_the_command_works_afterwards(name, replaces, write):
    write(name)
    size = Path(name).stat().st_size
    Path(name).write_text("the old one") if replaces else Path(name).unlink()
    before = files()
    with pytest.raises(MontecardError), full_disk():
        write(name)
    assert files() == before
    write(name)
    assert Path(name).stat().st_size == size
