"""Each intrinsic against its Python twin, and the other uses of Numba's internals."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.compiler.graph import compiled, compiled_address
from montecard.sim.compiler.internals import intrinsics
from montecard.sim.kernel import bits, streams
from montecard.sim.kernel.records import (
    Record,
    address_of,
    blank,
    clear,
    copy_record,
    many,
    real,
    record_at,
    small,
    whole,
)
from montecard.sim.model.programs import FAILED, Nothing, call_program, callback


class Item(Record):
    count: int = whole()
    cards = small(3)


class Box(Record):
    weight: float = real()
    items = many(Item, 2)


def twins(word, members, n, out):
    out[0], out[1], out[2] = bits.count_bits(members), bits.lowest_bit(members), bits.highest_bit(members)
    out[3], out[4], out[5] = bits.nth_bit(members, n), bits.has_bit(members, n), bits.either(n > 30, word, members)
    out[6], out[7], out[8] = streams.mix(word), streams.advanced(word, members), streams.folded(word)
    out[9], out[10] = streams.scaled(word, members), bits.rarely(n > 30)


WORDS = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), -1, 0, 2**63 - 1])


@given(WORDS, WORDS, WORDS | st.integers(-2, 66))
@settings(max_examples=500)
def test_intrinsics_agree_with_their_python_twins(word, members, n):
    fast, plain = np.zeros(11, np.int64), np.zeros(11, np.int64)
    compiled(twins)(word, members, n, fast)
    for kind in (int, np.int64):
        twins(kind(word), kind(members), kind(n), plain)
        assert fast.tolist() == plain.tolist()


def test_nth_bit_needs_no_special_instruction(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(intrinsics, "has_fast_pdep", lambda: False)
    portable = compiled(lambda members, n: bits.nth_bit(members, n))
    assert [portable(0b1011000, n) for n in (0, 1, 2, 3, -1, -64, 64, 65, 2**62)] == [3, 4, 6] + [64] * 6
    assert "pdep" not in portable.inspect_llvm(portable.signatures[0])


def rearrange(address):
    box, spare = record_at(Box, address), blank(Item)
    copy_record(spare, box.items[0])
    clear(box.items[0].cards)
    spare.cards[2] += 100
    copy_record(box.items[1], spare)
    box.weight /= 2


def test_records_mean_the_same_compiled_and_plain():
    for run in (rearrange, compiled(rearrange)):
        box = Box()
        box.weight, box.items[0].count, box.items[0].cards[:] = 3, 7, (1, 2, -3)
        run(address_of(box))
        assert (box.weight, box.items[1].count) == (1.5, 7)
        assert [list(item.cards) for item in box.items] == [[0, 0, 0], [1, 2, 97]]


def card_at(address, index):
    return record_at(Item, address).cards[index]


@pytest.mark.parametrize("index", [-1, 3])
def test_a_checked_array_refuses_an_index_outside_it(index):
    item = Item()
    for run in (card_at, compiled(card_at, checked=True)):
        with pytest.raises(IndexError):
            run(address_of(item), index)


def divide(view, params, memory, rng):
    return 12 // view.count


def call(address, view):
    return call_program(address, record_at(Item, view), 0, 0, blank(streams.Stream))


def test_a_call_by_address_gives_the_move_or_failed():
    address, item = compiled_address(divide, (Item, Nothing, Nothing, streams.Stream), checked=True), Item()
    for run in (call, compiled(call)):
        item.count = 4
        assert run(address, address_of(item)) == 3
        item.count = 0
        assert run(address, address_of(item)) == FAILED


def test_compiled_code_can_call_back_into_python():
    address, _owner = callback(lambda view, params, memory, rng: record_at(Item, view).count + 1)
    item = Item()
    item.count = 41
    assert compiled(call)(address, address_of(item)) == 42
