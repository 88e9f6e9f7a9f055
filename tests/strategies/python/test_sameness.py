"""Two strategies are taken for one only if they are known to play alike, and a seed fixes every game."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.sim.engine import match
from montecard.sim.errors import InputError
from montecard.strategy import uncompiled
from tests.refusals import refused
from tests.strategies.seating import policy_of, refusal

HEAD = "import functools, pathlib, types, numpy as np\nFILE = pathlib.Path(__file__).with_name('weight.txt')\n"
LOADED = {
    "attribute": "class M:\n def __init__(s): s.w = int(open(FILE).read())\n def at(s): return s.w\nm = M()\nat = m.at",
    "slots": "class M:\n __slots__ = 'w'\nm = M()\nm.w = int(FILE.read_text())\nat = lambda: m.w",
    "class": "class M:\n _w = int(FILE.read_text())\n @classmethod\n def at(c): return c._w\nat = lambda: M.at()",
    "library's object": "m = types.SimpleNamespace(w=[np.loadtxt(FILE)])\nat = lambda: int(m.w[0])",
    "partial": "at = functools.partial(int, FILE.read_text())",
    "default": "def at(*, w=int(FILE.read_text())): return w",
    "function's attribute": "def at(): return at.w\nat.w = int(FILE.read_text())",
    "long array": "w = np.zeros(9999, int)\nw[5000] = int(FILE.read_text())\nm = {'w': w}\nat = lambda: m['w'][5000]",
}
READ_IN_PLAY = {
    "open": "at = lambda: int(open(FILE).read())",
    "cache": "@functools.cache\ndef at(): return int(np.loadtxt(FILE))",
    "library": "import linecache\nat = lambda: int(linecache.getline(str(FILE), 1))",
    "import": "def at():\n import helper\n return helper.W",
    "generator": "g = (int(FILE.read_text()) for _ in iter(int, 1))\nat = lambda: next(g)",
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weighted(folder, text, weight):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "weight.txt").write_text(str(weight))
    Path(folder, "mine.py").write_text(f"{HEAD}{text}\ndef mine(moves): return moves[at()]\n")
    return f"uncompiled {folder}/mine.py:mine"


@pytest.mark.parametrize("kind", LOADED)
def test_data_is_part_of_the_identity_wherever_it_is_held(kind):
    first, again, changed = (policy_of(weighted("a", LOADED[kind], weight)).identity for weight in (0, 0, -1))
    assert first == again != changed


@pytest.mark.parametrize("kind", READ_IN_PLAY)
def test_what_cannot_be_fingerprinted_is_never_taken_for_the_same(kind):
    spec = weighted("a", READ_IN_PLAY[kind], 0)
    assert policy_of(spec).identity != policy_of(spec).identity


@pytest.mark.parametrize("text", [LOADED["attribute"], READ_IN_PLAY["open"]])
def test_twin_files_with_other_weights_are_told_apart_and_old_figures_are_not_returned(text):
    specs = [f"a={weighted('a', text, 0)}", f"b={weighted('b', text, -1)}"]
    assert set_up("spicy", specs, 2, None, 1).games_per_block == 2
    montecard.run("spicy", specs, games=2, seed=1, jobs=1, out="out")
    weighted("a", text, -1)
    with refused("other_experiment"):
        montecard.run("spicy", specs, games=2, seed=1, jobs=1, out="out")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "mine.py",
            "import random\nclass M:\n def pick(s, m): return random.choice(m)\nm = M()\npick = lambda x: m.pick(x)",
        ),
        ("mine.py", "\ndef pick(m):\n import numpy as np; return np.random.choice(m)"),
        ("mine.py", "\ndef pick(m):\n from random import choice; return choice(m)"),
        ("mine.py", "\ndef pick(m):\n import random; n, r = m, random.random(); return n[int(r)]"),
        ("mine.py", "import random\n\ndef pick(m): return random.Random().choice(m)"),
        ("my-packages/mine.py", "import numpy as np\n\ndef pick(m): return m[np.random.randint(len(m))]"),
        ("site-packages/mine.py", "import numpy as np\n\ndef pick(m): return m[np.random.randint(len(m))]"),
    ],
)
def test_luck_from_elsewhere_is_refused_at_its_line(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"{text}\ndef mine(moves): return pick(moves)")
    assert "line 3: the seed does not fix" in refusal(f"{path}:mine")


@pytest.mark.parametrize(
    "text",
    [
        "import os\nat = lambda: -(os.urandom(1)[0] % 2)",
        "m = types.SimpleNamespace(g=np.random.default_rng(1))\nat = lambda: -m.g.integers(2)",
        "seen = []\nat = lambda: seen.append(1) or -(len(seen) < 30)",
    ],
)
def test_luck_that_reading_misses_is_found_by_playing_again(text):
    with pytest.raises(InputError, match=r"went otherwise .* Look in a/mine.py:mine \(a/mine.py, line \d\)"):
        montecard.run("spicy", [f"{weighted('a', text, 0)} but never pass"], games=10, seed=1, jobs=1)


def test_luck_that_only_built_the_weights_or_comes_from_the_view_is_allowed():
    text = (
        "import random\nclass M:\n def __init__(s): s.w = np.random.default_rng(0).integers(1)\n"
        " def mutate(s): s.w = random.random()\n def at(s): return -random.Random(int(s.w)).randrange(2)\nat = M().at"
    )
    assert montecard.run("spicy", [weighted("a", text, 0)], games=2, seed=1, jobs=1).to_dict()["games"] == 2


def test_a_strategy_that_does_not_return_is_named(monkeypatch):
    monkeypatch.setattr(match, "STUCK_SECONDS", 0)
    monkeypatch.setattr(match, "WATCHED_SECONDS", 0)
    began, released = threading.Event(), threading.Event()

    def endless(moves):
        began.set()
        released.wait(60)
        return moves[0]

    setup = set_up("spicy", [uncompiled(lambda moves: moves[0]), uncompiled(endless)], 2, None, 1)
    (thread := threading.Thread(target=setup.play, args=(0, 1))).start()
    began.wait(100)
    sentences = match.stuck()
    released.set()
    thread.join()
    assert [each.partition(" (")[0] for each in sentences] == ["endless"] and not match.stuck()


@pytest.mark.slow
def test_with_the_compiler_switched_off_the_figures_are_the_same(monkeypatch):
    call = "montecard.run('cheese', ['casual', 'random'], games=6, seed=1, jobs=1).to_dict()['players']"
    expected = repr(eval(call))
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    done = subprocess.run([sys.executable, "-c", f"import montecard; print({call})"], capture_output=True, text=True)
    assert done.stdout.strip() == expected, done.stderr
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
