"""Lanes: a few numbers side by side, which one vector (SIMD) instruction works on at once.

They follow NumPy's rules for arrays: operators work lane by lane, a plain number stands for itself in every lane, and a
comparison gives lanes of truths. `either` takes them too, so a kernel with no branch on its data serves one case
or many. Every processor gives the same results, with the widest vectors that it has.

The count of lanes is a power of two, and as an argument it must be a number or a bare name (not `module.NAME`).
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from montecard.sim.kernel.marks import primitive
from montecard.sim.kernel.records import WORD, Record, RecordField, Row

Lanes: TypeAlias = Any  # to the type checker, since they stand wherever a number may


class LaneArray(np.ndarray):
    """Lanes in plain Python. As in compiled code they are a value, so `+=` makes new ones."""

    def __getitem__(self, lane: Any) -> Any:
        item = super().__getitem__(lane)
        return item.item() if isinstance(item, np.generic) else item

    def _not_in_place(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __iand__ = __ior__ = __ixor__ = __ilshift__ = __irshift__ = _not_in_place


def lanes_of(values: Any, item: Any = None) -> Lanes:
    """Lanes that hold some numbers, for a constant or a test."""
    return np.array(values, item).view(LaneArray)


def where(condition: Any, if_true: Any, if_false: Any) -> Lanes:
    """The Python version of a choice in each lane. Among plain numbers, it gives a plain number."""
    chosen: Any = np.where(condition, if_true, if_false)
    return chosen.view(LaneArray) if chosen.ndim else chosen.item()


@dataclass
class LanesField(RecordField):
    """A field of a record that is read and written as lanes."""

    def __get__(self, record: Record | None, owner: type) -> Any:
        return self if record is None else lanes_of(super().__get__(record, owner))

    def __set__(self, record: Record, value: Any) -> None:
        super().__get__(record, type(record))[:] = value


def lanes(count: int, item: Any = np.int64, doc: str = "") -> Any:
    """Declares a field that holds lanes of a NumPy type."""
    return LanesField(item, count, doc)


def _room(row: Row, start: int, count: int) -> np.ndarray:
    if not 0 <= start <= -(-row.nbytes // WORD) * WORD // row.itemsize - count:
        raise IndexError("lanes are out of bounds")
    return np.asarray(row)[start : start + count]


@primitive
def read_lanes(row: Row, start: int, count: int) -> Lanes:
    """`count` numbers of an array field. They may run on into the zeros that fill up its last word."""
    found = _room(row, start, count)
    return lanes_of(np.pad(found, (0, count - len(found))) if len(found) < count else found)


@primitive
def write_lanes(row: Row, start: int, values: Lanes) -> None:
    """Writes lanes into an array field, as numbers of its type."""
    _room(row, start, len(values))[:] = values


@primitive
def looked_up(row: Row, indexes: Lanes) -> Lanes:
    """The number at each lane's index in an array field."""
    return lanes_of([row[index] for index in indexes.tolist()], row.dtype)


@primitive
def converted(values: Lanes, item: Any) -> Lanes:
    """The same numbers in another type. Fractions are cut off, and whole numbers wrap round."""
    return values.astype(item)


@primitive
def regrouped(values: Lanes, item: Any) -> Lanes:
    """The same bytes as lanes of another type."""
    return values.view(item)


@primitive
def repeated(values: Lanes, times: int) -> Lanes:
    """The lanes so many times over, one copy after another."""
    return np.tile(values, times)


@primitive
def packed(values: Lanes, kept: Lanes) -> Lanes:
    """The values in the lanes that are `kept`, moved to the front, and then zeros."""
    return lanes_of(np.pad(values[kept], (0, len(values) - int(kept.sum()))))


@primitive
def pair_sums(first: Lanes, second: Lanes) -> Lanes:
    """The products of two sets of 16-bit lanes, added up in neighbouring pairs as 32-bit lanes."""
    products = first.astype(np.int32) * second
    return products[::2] + products[1::2]


@primitive
def lane_sum(values: Lanes) -> Any:
    """The sum of the lanes, which adds one half to the other until one is left. Whole numbers wrap round."""
    while half := len(values) // 2:
        values = values[:half] + values[half:]
    return values[0]


@primitive
def lane_max(values: Lanes) -> int:
    """The highest of whole numbers."""
    return int(np.asarray(values).max())


@primitive
def lane_set(truths: Lanes) -> int:
    """The set of the lanes that are true, of up to 64."""
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes().ljust(WORD, b"\0"), "little", signed=True)


@primitive
def lanes_in(members: int, count: int) -> Lanes:
    """`count` lanes of truths, which tell the members of a set."""
    return lanes_of(members >> np.arange(count) & 1, bool)


@primitive
def larger(first: Lanes, second: Lanes) -> Lanes:
    """`max`, for lanes or for plain numbers."""
    return where(second > first, second, first)


@primitive
def smaller(first: Lanes, second: Lanes) -> Lanes:
    """`min`, for lanes or for plain numbers."""
    return where(second < first, second, first)
