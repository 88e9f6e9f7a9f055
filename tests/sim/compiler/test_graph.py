"""No edit may leave old code running, and nothing is compiled twice."""

import types

import numpy as np
import pytest

from montecard.sim.compiler import graph
from montecard.sim.compiler.notices import on_compile

SOURCE = """
TABLE = np.array([1, {table}])
LIMITS = ({constant}, 0)

def helper(x, step={default}):
    return x + step + {helper}

def entry(x):
    return helper(x) + LIMITS[0] + TABLE[1] + other.far(x) + other.NEAR
"""
USUAL = {"table": 0, "constant": 0, "default": 0, "helper": 0, "far": 0, "near": 0}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))


def in_a_new_run(monkeypatch, **edits):
    """The result of `entry(0)`, and how many functions had to be compiled."""
    monkeypatch.setattr(graph, "_dispatchers", {})
    other, compiles = types.ModuleType("other"), []
    exec("NEAR = {near}\ndef far(x): return {far}".format(**USUAL | edits), vars(other))
    scope = {"np": np, "other": other}
    exec(SOURCE.format(**USUAL | edits), scope)
    with on_compile(lambda: compiles.append(1)):
        return graph.compiled(scope["entry"])(0), len(compiles)


def test_an_edit_anywhere_takes_effect_and_no_edit_compiles_nothing(monkeypatch):
    assert in_a_new_run(monkeypatch) == (0, 3)
    assert in_a_new_run(monkeypatch) == (0, 0)
    for place in USUAL:
        value, compiles = in_a_new_run(monkeypatch, **{place: 5})
        assert value == 5, place
        assert 1 <= compiles <= 2, place


def test_a_damaged_cache_is_compiled_again(monkeypatch, tmp_path):
    in_a_new_run(monkeypatch, helper=2)
    for file in tmp_path.glob("montecard/*"):
        file.write_bytes(file.read_bytes()[:-20])
    assert in_a_new_run(monkeypatch, helper=2) == (2, 3)


def test_a_cache_that_cannot_be_written_does_no_harm(monkeypatch, tmp_path):
    (tmp_path / "montecard").write_text("in the way")
    assert in_a_new_run(monkeypatch, helper=3) == (3, 3)


def test_closures_of_one_name_are_kept_apart():
    def adding(step):
        return lambda x: x + step

    assert [graph.compiled(adding(step))(1) for step in (1, 2)] == [2, 3]


def test_checked_and_unchecked_code_are_kept_apart():
    def count_up(n):
        return np.arange(n).sum()

    assert graph.compiled(count_up, checked=True)(4) == 6
    with pytest.raises(Exception, match="arange"):
        graph.compiled(count_up)(4)


def test_records_of_one_layout_and_two_names_have_keys_of_their_own():
    from montecard.sim.compiler.internals.record_types import numba_type
    from montecard.sim.kernel.records import Record, whole

    class First(Record):
        count: int = whole()

    class Second(Record):
        count: int = whole()

    key = graph.compiled(lambda record: record.count)._cache.key
    assert key((numba_type(First),)) != key((numba_type(Second),))
