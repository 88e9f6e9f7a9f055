"""The changed copies of a game's functions do what the functions do."""

import pytest

from montecard.sim.compiler.graph import compiled
from montecard.sim.compiler.reach import Reach
from montecard.sim.loading.rewriting import EndlessLoopError, rewriter
from montecard.sim.loading.sources import load_file
from montecard.sim.model.parts import lister


def loaded(tmp_path, text):
    (tmp_path / "mine.py").write_text(text)
    return load_file(tmp_path / "mine.py")[0].f


def listed(function, view):
    moves = [None] * 20
    return moves[: function(view, moves)]


@pytest.mark.parametrize(
    "text",
    [
        "def f(n): return (1, 2) if n > 1 else (1,) if n else ()",
        "def f(n): return [n for n in range(n) if n % 2 for _ in range(2)] + [n, *range(n)]",
        "import math\ndef f(n):\n    if math.floor(n) == 1:\n        return []\n    return list(range(n))",
        "def f(n):\n for m in range(n):\n  if m == 2:\n   return\n  yield m\n yield from (7, 8)",
        "def f(n):\n    moves = [0]\n    while len(moves) < n:\n        moves.append(len(moves))\n    return moves",
        "def make(k):\n    return lambda n: [k + m for m in range(n)]\nf = make(5)",
        "g, f = lambda n: [1], lambda n: [2] * n",
        "from montecard.kit import kernel\n@kernel\ndef f(n):\n def twice(m):\n  return 2 * m\n return [twice(n)]",
        "def f(n): return (m for m in range(n) if any(k * k == m for k in range(n)))",
    ],
)
def test_returned_moves_are_written_in_place(tmp_path, text):
    function = loaded(tmp_path, text)
    direct = rewriter(Reach(function).functions)(lister(function))
    assert not hasattr(direct, "stands_for")
    assert [listed(direct, n) for n in range(5)] == [list(function(n)) for n in range(5)]


def test_a_function_whose_source_is_missing_or_stale_is_left_as_it_is(tmp_path):
    stale, scope = loaded(tmp_path, "def f(n): return [n + 1]"), {}
    loaded(tmp_path, "def f(n): return [n - 1]")
    exec("def f(n): return [n + 1]", scope)
    for function in (stale, scope["f"]):
        assert listed(rewriter([function])(lister(function)), 3) == [4]


FOLDS = """
def f(n):
    total = sum(n * k for k in range(n) if k != 2) + max(k for k in range(n + 1))
    if n > 3 and any(6 // (3 - k) == 3 for k in range(n)):
        total += 100
    elif all(k < 2 for k in range(n)):
        total += sum(sum(j for j in range(k)) + all(j for j in range(k)) for k in range(n + 3))
    return total
"""


@pytest.mark.parametrize("is_compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_generator_expressions_keep_their_meaning(tmp_path, is_compiled):
    function = loaded(tmp_path, FOLDS)
    eased = rewriter([function])(function)
    assert eased is not function
    assert [(compiled(eased, checked=True) if is_compiled else eased)(n) for n in range(6)] == [
        *map(function, range(6))
    ]


def test_a_loop_is_limited_in_a_helper_from_another_file_and_in_a_closure(tmp_path):
    (tmp_path / "other.py").write_text(
        "def make():\n    def spin(n):\n        while n: n += 1\n    return spin\nspin = make()"
    )
    function = loaded(tmp_path, "import other\ndef wrap(g): return lambda n: g(n)\nf = wrap(lambda n: other.spin(n))")
    with pytest.raises(EndlessLoopError):
        rewriter(Reach(function).functions)(function)(1)
