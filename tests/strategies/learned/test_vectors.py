import functools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.compiler.graph import compiled
from montecard.sim.kernel.lanes import write_lanes
from montecard.sim.kernel.records import Record, address_of, nested, record_at, whole, wholes
from montecard.strategies.learned.network import (
    FIRST,
    MOST_LEVELS,
    MOST_STEP,
    SECOND,
    VALUES,
    VIEW,
    WEIGHT_BITS,
    Input,
    shapes,
)
from montecard.strategies.learned.playing import NetworkState, _aligned, _laid_out, _octets, value_of
from montecard.strategies.learned.vectors import OCTET, Octet, append_unusual, forward, picked_rows


class Slate(Record):
    net = nested(NetworkState)
    tokens = wholes(64, bits=32)
    count = whole()
    values = wholes(OCTET)


def run_network(address):
    slate = record_at(Slate, address)
    slate.net.hidden, outputs = forward(slate.net.weights, slate.tokens, 0, slate.count)
    write_lanes(slate.net.outputs, 0, outputs)
    slate.values[0], slate.values[1] = value_of(slate.net, 0), value_of(slate.net, 1)


machine_code = functools.cache(compiled)


def dense(inputs, weights, biases):
    sums = (np.maximum(inputs, 0).astype(np.int64) @ weights).astype(np.int32)
    return np.clip((sums >> WEIGHT_BITS) + biases, -(2**15), 2**15 - 1)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([3, 500, 2**15]), st.lists(st.integers(1, 40), max_size=64))
def test_the_network_is_its_matrix_products_even_where_sums_wrap(seed, size, listed):
    rng, sizes = np.random.default_rng(seed), shapes({VIEW: (Input("", 0, 1, 40, 0),)})
    weights = {name: rng.integers(-size, size, shape, np.int16) for name, shape in sizes.items()}
    first = weights["view_rows"][[0, *listed]].sum(axis=0).astype(np.int16)
    hidden = dense(first, weights["second"], weights["second_bias"])
    expected = dense(hidden, weights["outputs"], weights["outputs_bias"]).tolist()
    assert (len(first), len(hidden)) == (FIRST, SECOND)
    arrays = {name: _aligned(each.tobytes()) for name, each in _laid_out(weights).items()}
    for function in (run_network, machine_code(run_network)):
        slate = Slate()
        slate.count, slate.tokens[: len(listed)] = len(listed), listed
        for name, array in arrays.items():
            setattr(slate.net.weights, name, array.ctypes.data)
        function(address_of(slate))
        assert [*slate.net.outputs, *slate.values[:2]] == expected[: VALUES + 2]


def pick(address, octet_address):
    slate, octet = record_at(Slate, address), record_at(Octet, octet_address)
    write_lanes(slate.tokens, 0, picked_rows(slate.values, octet))
    return append_unusual(slate.tokens, OCTET, picked_rows(slate.values, octet), octet)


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
@given(st.lists(input_and_value(), min_size=OCTET, max_size=OCTET))
def test_a_value_picks_the_row_of_its_level(pairs):
    octet = _aligned(_octets([(lane, each, 5000 * lane) for lane, (each, _) in enumerate(pairs)]))
    levels = [min(max((value - each.low) // each.step, 0), each.levels - 1) for each, value in pairs]
    rows = [5000 * lane + level for lane, level in enumerate(levels)]
    unusual = [row for row, level, (each, _) in zip(rows, levels, pairs, strict=True) if level != each.usual]
    for function in (pick, machine_code(pick)):
        slate = Slate()
        slate.values[:] = [value for _, value in pairs]
        end = function(address_of(slate), octet.ctypes.data)
        assert slate.tokens[:end].tolist() == rows + unusual
