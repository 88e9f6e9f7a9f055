"""Machine code for the primitives of `strategies.text.ranking`, which look at 32 bytes at once."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from montecard.sim.compiler.internals.intrinsics import _on_wholes, _primitive
from montecard.sim.compiler.internals.record_types import I8, I32, I64, INT
from montecard.sim.model.parts import GRID_SIDE

LINE, FLAGS = ir.VectorType(I8, GRID_SIDE), ir.VectorType(ir.IntType(1), GRID_SIDE)
ROWS_AT_ONCE = 7  # most hands then take one turn of the loop, whose end is otherwise hard to foresee


def _line(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, LINE.as_pointer()), align=1)


def _places_of(builder: Any, line: Any, byte: Any) -> Any:
    first = builder.insert_element(LINE(None), byte, I32(0))
    spread = builder.shuffle_vector(first, first, ir.VectorType(I32, GRID_SIDE)(None))
    return builder.zext(builder.bitcast(builder.icmp_unsigned("==", line, spread), I32), I64)


@_primitive
def places_of(_: Any, address: Any, byte: Any) -> Any:
    return _on_wholes(INT, [address, byte], lambda b, at, value: _places_of(b, _line(b, at), b.trunc(value, I8)))


@_primitive
def highest_in_grid(_: Any, address: Any, rows: Any, columns: Any) -> Any:
    def build(builder: Any, start: Any, row_set: Any, column_set: Any) -> Any:
        highest, left = (cgutils.alloca_once_value(builder, each) for each in (LINE(None), builder.trunc(row_set, I32)))
        loop, end = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        line, members = builder.load(highest), builder.load(left)
        for _ in range(ROWS_AT_ONCE):
            row = builder.zext(builder.cttz(members, cgutils.false_bit), I64)
            other = _line(builder, builder.add(start, builder.mul(row, I64(GRID_SIDE))))
            line = builder.select(builder.icmp_unsigned(">", line, other), line, other)
            members = builder.and_(members, builder.sub(members, I32(1)))
        builder.store(line, highest)
        builder.store(members, left)
        builder.cbranch(builder.icmp_unsigned("!=", members, I32(0)), loop, end)
        builder.position_at_end(end)
        line = builder.select(builder.bitcast(builder.trunc(column_set, I32), FLAGS), line, LINE(None))
        name = f"llvm.vector.reduce.umax.v{GRID_SIDE}i8"
        best = builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(I8, [LINE]), name), [line])
        return builder.or_(builder.shl(builder.zext(best, I64), I64(GRID_SIDE)), _places_of(builder, line, best))

    return _on_wholes(INT, [address, rows, columns], build)
