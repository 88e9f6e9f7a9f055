"""Lanes in machine code against lanes in plain Python."""

import functools
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.analyses.experiment.setup import set_up
from montecard.sim.compiler.graph import compiled
from montecard.sim.games import BUILT_IN
from montecard.sim.kernel import bits
from montecard.sim.kernel.lanes import (
    converted,
    lane_max,
    lane_set,
    lane_sum,
    lanes,
    lanes_in,
    lanes_of,
    larger,
    looked_up,
    packed,
    pair_sums,
    read_lanes,
    regrouped,
    repeated,
    smaller,
    write_lanes,
)
from montecard.sim.kernel.records import Record, address_of, reals, record_at, small, whole, wholes

PLACES = lanes_of(range(8))


class Slate(Record):
    word = whole()
    first = lanes(8)
    second = lanes(8)
    shorts = lanes(16, np.int16)
    table = small(36)
    fractions = reals(17)
    wholes_found = wholes(8 * 20)
    reals_found = reals(8 * 4)
    numbers_found = wholes(5)


def reckon(address):
    slate = record_at(Slate, address)
    a, b, shorts, found = slate.first, slate.second, slate.shorts, slate.wholes_found
    write_lanes(found, 0, a + b * 3 - (slate.word ^ ~a) + -b + abs(a))
    write_lanes(found, 8, (a << (b & 127) - 20) | (b >> (a & 127) - 20))
    write_lanes(found, 16, a // 7 + (a < b) + 2 * (a >= 0) + 4 * ((a == b) | ~(b <= 5) & (a != 1)))
    write_lanes(found, 48, bits.either(a > b, a, 3) ^ bits.either(slate.word > 0, 1, b) ^ bits.either(b > 0, 1, 2))
    write_lanes(found, 56, larger(a, b) - smaller(a, 9))
    write_lanes(found, 64, packed(a, lanes_in(slate.word, 8)))
    write_lanes(found, 72, pair_sums(shorts, regrouped(repeated(read_lanes(found, 0, 1), 4), np.int16)))
    write_lanes(found, 80, looked_up(slate.table, (a & 31) + (b & 3)))
    write_lanes(found, 88, read_lanes(slate.table, 32, 8) * 3 + converted(a, np.int8))
    write_lanes(found, 96, shorts * 300 // 110)
    fractions = looked_up(slate.fractions, (a & 15) + (b & 1))
    write_lanes(slate.reals_found, 0, abs(fractions) * (a & 255) / (PLACES + 1) - 0.1)
    write_lanes(slate.reals_found, 8, larger(-fractions, 0.5) * (fractions < 3.0))
    write_lanes(found, 112, converted(fractions, np.int32))
    singles = converted(fractions, np.float32)
    write_lanes(slate.reals_found, 16, larger(singles * singles - 7.3, 0) * (singles > 1))
    slate.reals_found[24] = lane_sum(singles * 0.1)
    total = 0
    for step in range(3):
        total += PLACES * step
    slate.first, slate.second = total, slate.word
    slate.numbers_found[0], slate.numbers_found[1] = lane_sum(shorts), lane_max(b)
    slate.numbers_found[2], slate.numbers_found[3] = lane_set(repeated(a > b, 8)), a[slate.word & 7]
    slate.numbers_found[4] = larger(slate.word, 4)


machine_code = functools.cache(compiled)
WORDS = st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 70) | st.sampled_from([-(2**63), 2**63 - 1])


@settings(max_examples=100)
@given(st.lists(WORDS, min_size=17, max_size=17), st.integers(0, 2**32))
def test_machine_code_and_python_agree(words, seed):
    slow, rng = Slate(), np.random.default_rng(seed)
    slow.word, slow.first, slow.second = words[0], words[1:9], words[9:]
    slow.shorts, slow.table[:] = rng.integers(-(2**15), 2**15, 16), rng.integers(-128, 128, 36)
    slow.fractions[:] = rng.normal(0, 10, 17)
    fast = slow.__copy__()
    reckon(address_of(slow))
    machine_code(reckon)(address_of(fast))
    assert repr(fast) == repr(slow)
    assert bytes(fast) == bytes(slow)
    assert fast.first.tolist() == [3 * lane for lane in range(8)]


def stray(address, start, index):
    table = record_at(Slate, address).table
    return lane_sum(read_lanes(table, start, 8)) + lane_sum(looked_up(table, PLACES + index))


@pytest.mark.parametrize(("start", "index"), [(33, 0), (-1, 0), (0, 29), (0, -1)])
def test_lanes_keep_bounds_checks(start, index):
    slate = Slate()
    for function in (stray, machine_code(stray, True)):
        assert function(address_of(slate), 32, 28) == 0
        with pytest.raises(IndexError):
            function(address_of(slate), start, index)


def played():
    return [set_up(name, ["crowd", "master"], 4, None, 1).play(0, 40).rows.tolist() for name in BUILT_IN]


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors have one width of vectors")
@pytest.mark.parametrize("features", ["", "+avx2"], ids=["128 bits", "256 bits"])
def test_narrower_vectors_play_the_same_games(features):
    if features and not np._core._multiarray_umath.__cpu_features__["AVX2"]:
        pytest.skip("this processor has no AVX2")
    target = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "NUMBA_BOUNDSCHECK": "0"}
    script, root = f"from {__name__} import played; print(played())", Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-c", script], env=target, cwd=root, capture_output=True, text=True)
    assert done.stdout.strip() == str(played()), done.stderr
