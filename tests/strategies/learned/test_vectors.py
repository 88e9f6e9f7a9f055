import functools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.compiler.graph import compiled
from montecard.sim.kernel.records import Record, address_of, record_at, whole, wholes
from montecard.strategies.learned.vectors import add_rows, multiply, weigh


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
