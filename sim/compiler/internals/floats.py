"""Vectorised sums over chosen rows of a float32 table, for training. Numba does not vectorise loops this short.

The arrays must be contiguous, and the table's width a multiple of 32. `tokens[start]` is the number of chosen rows, and
their indexes follow it. Nothing is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from montecard.sim.compiler.internals.record_types import I64, INT

LANES = 32
FLOATS = ir.VectorType(ir.FloatType(), LANES)


def _by_columns(work: Callable[..., None]) -> Callable[..., None]:
    """Builds an intrinsic of (rows, place, table, tokens, start) that runs `work` on LANES columns at a time."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, table, tokens = (context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 2, 3))
        width, listed = builder.extract_value(table.shape, 1), builder.gep(tokens.data, [values[4]])
        count = builder.sext(builder.load(listed), I64)
        with cgutils.for_range_slice(builder, I64(0), width, I64(LANES)) as (column, _):

            def part(array: Any, row: Any) -> Any:
                first = builder.gep(array.data, [builder.add(builder.mul(row, width), column)])
                return builder.bitcast(first, FLOATS.as_pointer())

            def each_listed(visit: Callable[[Any], None]) -> None:
                with cgutils.for_range(builder, builder.add(count, I64(1)), I64(1)) as loop:
                    visit(part(table, builder.sext(builder.load(builder.gep(listed, [loop.index])), I64)))

            work(builder, part(rows, values[1]), each_listed)

    return build


def _add(builder: Any, target: Any, addend: Any) -> None:
    builder.store(builder.fadd(builder.load(target, align=4), addend), target, align=4)


@intrinsic
def add_listed(_: Any, rows: Any, place: Any, table: Any, tokens: Any, start: Any) -> Any:
    """Adds the table's listed rows to `rows[place]`, and then sets its negative entries to 0 (a ReLU)."""

    def work(builder: Any, own: Any, each_listed: Any) -> None:
        total = cgutils.alloca_once_value(builder, builder.load(own, align=4))
        each_listed(lambda row: _add(builder, total, builder.load(row, align=4)))
        sums = builder.load(total)
        builder.store(builder.select(builder.fcmp_ordered(">", sums, FLOATS(None)), sums, FLOATS(None)), own, align=4)

    return types.none(rows, INT, table, tokens, INT), _by_columns(work)


@intrinsic
def add_to_listed(_: Any, rows: Any, place: Any, table: Any, tokens: Any, start: Any) -> Any:
    """Adds `rows[place]` to each of the table's listed rows."""

    def work(builder: Any, own: Any, each_listed: Any) -> None:
        addend = builder.load(own, align=4)
        each_listed(lambda row: _add(builder, row, addend))

    return types.none(rows, INT, table, tokens, INT), _by_columns(work)
