"""The network's arithmetic on rows of 16-bit integers, which compiles to vector (SIMD) instructions.

Integers overflow alike everywhere, so every processor gives the same result. The length of each row that is summed is a
multiple of 16, and a layer has at most 128 inputs.
"""

import ctypes
from typing import Any

import numpy as np

from montecard.sim.kernel.marks import primitive
from montecard.sim.kernel.records import Record, Row, whole, wholes

QUAD = 4


class Quad(Record):
    """How four adjacent values select their embedding rows. A value that feeds no input has zeros throughout.

    A value is clamped between `low` and `high`, which are less than 2^32 apart. Its distance from `low` is divided by
    the step (multiplied by `factor` and shifted right by `shift`), and added to `row`.
    """

    low: Row = wholes(QUAD)
    high: Row = wholes(QUAD)
    factor: Row = wholes(QUAD, "less than 2^32")
    shift: Row = wholes(QUAD)
    row: Row = wholes(QUAD, bits=32)
    usual: Row = wholes(QUAD, "a row that is all zeros", bits=32)
    value: int = whole("the first one's place among the values")


def _read(address: int, count: int, kind: Any = ctypes.c_int16) -> np.ndarray:
    return np.ctypeslib.as_array((kind * count).from_address(address))


def _rectified(row: Row) -> np.ndarray:
    return np.maximum(np.asarray(row), 0).astype(np.int32)


@primitive
def pick_rows(rows: int, values: int, quad: Quad, skips: bool) -> int:
    """Writes the rows that four values pick, less the usual ones if it `skips`, and returns their count.

    `rows` and `values` are addresses, and the first needs room for all four.
    """
    numbers = np.clip(_read(values, QUAD, ctypes.c_int64), quad.low, quad.high) - quad.low
    picked = (numbers * quad.factor >> quad.shift) + quad.row
    picked = picked[picked != quad.usual] if skips else picked
    _read(rows, len(picked), ctypes.c_int32)[:] = picked
    return len(picked)


@primitive
def add_rows(sums: Row, start: int, table: int, rows: int, count: int) -> None:
    """Sets `sums` to the row at the address `start`, plus `count` rows of a table, whose numbers lie at `rows`."""
    total = _read(start, len(sums)).copy()
    for row in _read(rows, count, ctypes.c_int32).tolist():
        total += _read(table + row * sums.nbytes, len(sums))
    sums[:] = total


@primitive
def multiply(outputs: Row, inputs: Row, weights: int, biases: int, shift: int) -> None:
    """A dense layer on ReLU(inputs). The weights are indexed by pair of inputs, output, and member of the pair."""
    matrix = _read(weights, len(inputs) * len(outputs)).reshape(-1, len(outputs), 2).astype(np.int32)
    sums = (matrix * _rectified(inputs).reshape(-1, 1, 2)).sum(axis=(0, 2), dtype=np.int32)
    outputs[:] = np.clip((sums >> shift) + _read(biases, len(outputs)), -(2**15), 2**15 - 1)


@primitive
def weigh(inputs: Row, weights: int) -> int:
    """The dot product of ReLU(inputs) with the weights at an address."""
    return int((_rectified(inputs) * _read(weights, len(inputs))).sum(dtype=np.int32))
