import functools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.compiler.graph import compiled
from montecard.sim.kernel.records import Record, address_of, record_at, whole, wholes
from montecard.strategies.learned.network import MOST_LEVELS, MOST_STEP, Input
from montecard.strategies.learned.playing import _quads
from montecard.strategies.learned.vectors import Quad, add_rows, multiply, pick_rows, weigh


class Layers(Record):
    first = wholes(32, bits=16)
    second = wholes(48, bits=16)
    logit = whole()


def forward(address, weights, rows, count, shift):
    layers = record_at(Layers, address)
    add_rows(layers.first, weights, weights + 64, rows, count)
    multiply(layers.second, layers.first, weights, weights + 2, shift)
    layers.logit = weigh(layers.second, weights + 6)


machine_code = functools.cache(lambda: compiled(forward))


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([3, 500, 2**15]), st.lists(st.integers(0, 40)), st.integers(0, 20))
def test_machine_code_and_python_agree_even_where_sums_wrap(seed, size, listed, shift):
    weights, rows = np.random.default_rng(seed).integers(-size, size, 32 * 48, np.int16), np.array(listed, np.int32)
    slow, fast = Layers(), Layers()
    for function, layers in ((forward, slow), (machine_code(), fast)):
        function(address_of(layers), weights.ctypes.data, rows.ctypes.data, len(rows), shift)
    assert bytes(slow) == bytes(fast)
    table = weights.reshape(-1, 32).astype(np.int64)
    assert list(fast.first) == (table[0] + table[1:][rows].sum(axis=0)).astype(np.int16).tolist()


def pick(rows, values, quad, skips):
    return pick_rows(rows, values, record_at(Quad, quad), skips != 0)


picker = functools.cache(lambda: compiled(pick))


@st.composite
def input_and_value(draw):
    low, step, levels = (
        draw(st.integers(-(2**59), 2**59)),
        draw(st.integers(1, MOST_STEP)),
        draw(st.integers(1, MOST_LEVELS)),
    )
    level = draw(st.integers(0, levels))
    at_an_edge = st.integers(-1, 0).map(lambda miss: low + level * step + miss)
    usual = draw(st.sampled_from([0, min(level, levels - 1)]))
    return Input("", low, step, levels, usual), draw(at_an_edge | st.integers(-(2**63), 2**63 - 1))


@settings(max_examples=100)
@given(st.lists(input_and_value(), min_size=4, max_size=4), st.booleans())
def test_a_value_picks_the_row_of_its_level(pairs, skips):
    quad = np.frombuffer(_quads([(lane, each, 5000 * lane) for lane, (each, _) in enumerate(pairs)]), np.int64)
    values, expected = np.array([value for _, value in pairs]), []
    for lane, (each, value) in enumerate(pairs):
        level = min(max((value - each.low) // each.step, 0), each.levels - 1)
        expected += [] if skips and level == each.usual else [5000 * lane + level]
    for function in (pick, picker()):
        rows = np.zeros(4, np.int32)
        count = function(rows.ctypes.data, values.ctypes.data, quad.ctypes.data, int(skips))
        assert rows[:count].tolist() == expected
