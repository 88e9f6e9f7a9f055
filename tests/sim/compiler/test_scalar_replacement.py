"""Records that are taken apart, and the primitives for grids, against the same functions in plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.compiler.graph import compiled
from montecard.sim.kernel.records import (
    Record,
    address_of,
    clear,
    copy_record,
    many,
    nested,
    real,
    record_at,
    scratch,
    small,
    whole,
    wholes,
)


class Pair(Record):
    first: int = whole()
    cards: np.ndarray = small(5)
    second: int = whole()


class Box(Record):
    share: float = real()
    left: Pair = nested(Pair)
    right: Pair = nested(Pair)
    hidden: Pair = nested(Pair)
    pairs: tuple = many(Pair, 3)
    unread: np.ndarray = wholes(777)
    last: int = whole()


def handled(source, a, b):
    """Copies that cross fields, a choice between two records, and a pointer that goes out of sight."""
    box, other = scratch(Box), scratch(Box)
    copy_record(box, record_at(Box, source))
    box.left.cards[a] = box.unread[b] = b
    copy_record(box.pairs[b], box.left)
    chosen = box.left if a > b else box.right
    chosen.second += 7
    record_at(Pair, address_of(box.hidden)).second = a
    copy_record(other, box)
    clear(box.right)
    total = other.left.second + 3 * other.right.second + 5 * other.hidden.second + 7 * other.pairs[a].cards[b]
    return total + 11 * other.last + box.right.second + box.hidden.first + int(other.share)


@given(st.integers(0, 2), st.integers(0, 2), st.integers(0, 99))
def test_a_record_in_pieces_acts_as_the_whole_does(a, b, seed):
    box = Box()
    box.raw.view(np.int64)[:] = np.random.default_rng(seed).integers(0, 2**40, Box.nbytes // 8)
    box.share = 2.5
    assert compiled(handled)(address_of(box), a, b) == handled(address_of(box), a, b)


def test_a_field_that_nothing_reads_is_left_out(monkeypatch, tmp_path):
    def unread(source, place):
        box = scratch(Box)
        copy_record(box, record_at(Box, source))
        box.unread[place] = box.left.cards[place] = 1
        return box.left.cards[box.last]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    function, box = compiled(unread), Box()
    assert function(address_of(box), 0) == 1
    code = function.inspect_llvm(function.signatures[0])
    assert "alloca [8 x i8]" in code and f"[{777 * 8} x i8]" not in code and f"[{Box.nbytes} x i8]" not in code
