"""The network's arithmetic, in lanes of whole numbers. These overflow alike on every processor."""

import numpy as np

from montecard.sim.kernel.bits import count_bits, lowest_bit, without_lowest
from montecard.sim.kernel.lanes import (
    Lanes,
    converted,
    lane_set,
    lane_sum,
    lanes,
    lanes_of,
    larger,
    packed,
    pair_sums,
    read_lanes,
    regrouped,
    repeated,
    smaller,
    write_lanes,
)
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, record_at, unwritten, whole, wholes
from montecard.strategies.learned.network import FIRST, MOVE, SECOND, WEIGHT_BITS

OCTET = 8
LOW_HALF = 2**32 - 1
NO_SUMS = lanes_of([0] * SECOND, np.int32)


class Octet(Record):
    """How eight adjacent values select their embedding rows. A value that feeds no input has zeros throughout.

    A value is clamped between `low` and `high`, which are less than 2^32 apart. Its distance from `low` is divided by
    the step (multiplied by `factor` and shifted right by `shift`), and added to `row`.
    """

    low: Lanes = lanes(OCTET)
    high: Lanes = lanes(OCTET)
    factor: Lanes = lanes(OCTET, doc="less than 2^32")
    shift: Lanes = lanes(OCTET)
    row: Lanes = lanes(OCTET, np.int32)
    usual: Lanes = lanes(OCTET, np.int32, "a row that is all zeros")
    value: int = whole("the first one's place among the values")
    padding: Row = wholes(OCTET - 1, "to whole cache lines")


class ViewRow(Record):
    """A row of the view's embedding table, in two parts since a count of lanes is a power of two."""

    front: Lanes = lanes(SECOND, np.int16)
    back: Lanes = lanes(FIRST - SECOND, np.int16)


class MoveRow(Record):
    """A row of the moves' embedding table."""

    weights: Lanes = lanes(MOVE, np.int16)


class LayerRow(Record):
    """A number for each neuron of the second layer, or for each shift and gate."""

    numbers: Lanes = lanes(SECOND, np.int16)


class PairRow(Record):
    """The weights from two neighbouring inputs of a dense layer, by output and then by input."""

    weights: Lanes = lanes(2 * SECOND, np.int16)


class Pairs(Record):
    """The inputs of a dense layer, two to a number. The last pair is zeros."""

    at: Row = wholes(FIRST // 2 + 1, bits=32)


VIEW_ROW, MOVE_ROW, PAIR_ROW, NO_PAIR = ViewRow.nbytes, MoveRow.nbytes, PairRow.nbytes, FIRST // 2


@kernel
def picked_rows(values: Row, octet: Octet) -> Lanes:
    """The rows that eight values select."""
    distance = smaller(larger(read_lanes(values, octet.value, OCTET), octet.low), octet.high) - octet.low
    # The masks change nothing, but allow a quicker kind of multiplication.
    return converted((distance & LOW_HALF) * (octet.factor & LOW_HALF) >> octet.shift, np.int32) + octet.row


@kernel
def append_unusual(tokens: Row, end: int, rows: Lanes, octet: Octet) -> int:
    """Writes the rows that are not all zeros from `tokens[end]` on, and returns the new end."""
    write_lanes(tokens, end, packed(rows, rows != octet.usual))
    return end + count_bits(lane_set(rows != octet.usual))


@kernel
def move_row(table: int, row: int) -> Lanes:
    """A row of the moves' table, which lies at an address."""
    return record_at(MoveRow, table + MOVE_ROW * row).weights


@kernel
def _four_rows(table: int, tokens: Row, at: int) -> Lanes:
    first = move_row(table, tokens[at]) + move_row(table, tokens[at + 1])
    return first + (move_row(table, tokens[at + 2]) + move_row(table, tokens[at + 3]))


@kernel
def eight_rows(table: int, tokens: Row, at: int) -> Lanes:
    """The sum of the rows of the moves' table that eight tokens name."""
    return _four_rows(table, tokens, at) + _four_rows(table, tokens, at + 4)


@kernel
def _note_inputs(pairs: Pairs, start: int, inputs: Lanes) -> int:
    """Writes ReLU(inputs) from a pair on, and returns the set of the pairs that are not both 0."""
    joined = regrouped(larger(inputs, 0), np.int32)
    write_lanes(pairs.at, start, joined)
    return lane_set(joined != 0) << start


@kernel
def _products(pairs: Pairs, weights: int, members: int) -> Lanes:
    pair = lowest_bit(members | 1 << NO_PAIR)
    inputs = regrouped(repeated(read_lanes(pairs.at, pair, 1), SECOND), np.int16)
    return pair_sums(inputs, record_at(PairRow, weights + PAIR_ROW * pair).weights)


@kernel
def narrowed(sums: Lanes, biases: Lanes) -> Lanes:
    """The outputs of a dense layer, from their sums of products."""
    return smaller(larger((sums >> WEIGHT_BITS) + biases, -(2**15)), 2**15 - 1)


@kernel
def _dense(pairs: Pairs, alive: int, weights: int, biases: int) -> Lanes:
    """A dense layer on the pairs of inputs that are `alive`. It takes two at a time, which halves the waits."""
    one = other = NO_SUMS
    while alive:
        one, alive = one + _products(pairs, weights, alive), without_lowest(alive)
        other, alive = other + _products(pairs, weights, alive), without_lowest(alive)
    return converted(narrowed(one + other, record_at(LayerRow, biases).numbers), np.int16)


class Weights(Record):
    """The addresses of a network's weights. Those of a dense layer are a `PairRow` for each number of `Pairs`."""

    view_rows: int = whole()
    second: int = whole()
    second_bias: int = whole()
    outputs: int = whole("to the shifts and the gates")
    outputs_bias: int = whole()
    values: int = whole("a `LayerRow` for each")
    values_bias: int = whole()
    move_rows: int = whole()


@kernel
def forward(weights: Weights, tokens: Row, start: int, end: int) -> tuple[Lanes, Lanes]:
    """The second layer, and the shifts and gates, for the view's row 0 and those in `tokens[start:end]`."""
    row, pairs = record_at(ViewRow, weights.view_rows), unwritten(Pairs)
    front, back = row.front, row.back
    for place in range(start, end):
        row = record_at(ViewRow, weights.view_rows + VIEW_ROW * tokens[place])
        front, back = front + row.front, back + row.back
    pairs.at[NO_PAIR] = 0
    alive = _note_inputs(pairs, 0, front) | _note_inputs(pairs, SECOND // 2, back)
    hidden = _dense(pairs, alive, weights.second, weights.second_bias)
    return hidden, _dense(pairs, _note_inputs(pairs, 0, hidden), weights.outputs, weights.outputs_bias)


@kernel
def weigh(inputs: Lanes, weights: Lanes) -> int:
    """The dot product of ReLU(inputs) with some weights."""
    return lane_sum(pair_sums(larger(inputs, 0), weights))
