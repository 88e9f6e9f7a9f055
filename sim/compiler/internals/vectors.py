"""Machine code, in LLVM's portable vectors, for the primitives of `strategies.learned.vectors` and `.text.ranking`."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from montecard.sim.compiler.internals.intrinsics import _on_wholes, _primitive
from montecard.sim.compiler.internals.record_types import I8, I32, I64, INT
from montecard.sim.model.parts import GRID_SIDE

LANES = 16
SHORTS, INTS, PAIR_SUMS = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(I32, LANES), ir.VectorType(I32, 8)
HALF_SHORTS = ir.VectorType(ir.IntType(16), 8)
QUAD_LONGS, QUAD_INTS = ir.VectorType(I64, 4), ir.VectorType(I32, 4)
LINE, FLAGS = ir.VectorType(I8, GRID_SIDE), ir.VectorType(ir.IntType(1), GRID_SIDE)
ROWS_AT_ONCE = 7  # most hands then take one turn of the loop, whose end is otherwise hard to foresee


def _start(context: Any, builder: Any, kind: Any, row: Any) -> Any:
    return builder.ptrtoint(context.make_array(kind)(context, builder, row).data, I64)


def _pointer(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.inttoptr(builder.add(address, I64(offset)), kind.as_pointer())


def _load(builder: Any, address: Any, offset: int = 0, kind: Any = SHORTS) -> Any:
    return builder.load(_pointer(builder, address, offset, kind), align=2)


def _picked(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(I32, len(lanes)), list(lanes)))


def _spread(builder: Any, value: Any) -> Any:
    return _picked(builder, builder.insert_element(PAIR_SUMS(None), value, I32(0)), [0] * 8)


def _bounded(builder: Any, vector: Any, sign: str, bound: Any) -> Any:
    limit = vector.type([bound] * vector.type.count) if isinstance(bound, int) else bound
    return builder.select(builder.icmp_signed(sign, vector, limit), vector, limit)


def _differing(builder: Any, first: Any, second: Any) -> Any:
    """A bit mask of the lanes in which two vectors differ."""
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", first, second), ir.IntType(first.type.count)), I64)


def _pair_sums(builder: Any, first: Any, second: Any) -> Any:
    """Multiplies two vectors and adds neighbouring products. LLVM recognises this as x86's pmaddwd."""
    products = builder.mul(builder.sext(first, INTS), builder.sext(second, INTS))
    return builder.add(*(_picked(builder, products, range(start, LANES, 2)) for start in (0, 1)))


@_primitive
def pick_rows(_: Any, rows: Any, values: Any, quad: Any, skips: Any) -> Any:
    """Quantises four inputs, writes the index of each one's table row to `rows`, and returns how many it wrote.

    With `skips`, an index that equals its input's `usual` one is left out.
    """

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        def field(name: str, kind: Any = QUAD_LONGS) -> Any:
            return _load(builder, builder.ptrtoint(given[2], I64), quad.offset(name), kind)

        numbers = _bounded(builder, _load(builder, given[1], 0, QUAD_LONGS), ">", field("low"))
        numbers = builder.sub(_bounded(builder, numbers, "<", field("high")), field("low"))
        halves = (builder.and_(each, QUAD_LONGS([2**32 - 1] * 4)) for each in (numbers, field("factor")))
        levels = builder.trunc(builder.lshr(builder.mul(*halves), field("shift")), QUAD_INTS)
        picked, count = builder.add(levels, field("row", QUAD_INTS)), cgutils.alloca_once_value(builder, I64(4))
        builder.store(picked, _pointer(builder, given[0], 0, QUAD_INTS), align=4)
        with builder.if_then(given[3]):
            kept = _differing(builder, picked, field("usual", QUAD_INTS))
            for lane in range(1, 4):
                place = builder.shl(builder.ctpop(builder.and_(kept, I64(2**lane - 1))), I64(2))
                builder.store(
                    builder.extract_element(picked, I32(lane)), _pointer(builder, builder.add(given[0], place), 0, I32)
                )
            builder.store(builder.ctpop(kept), count)
        return builder.load(count)

    return INT(INT, INT, quad, types.boolean), build


@_primitive
def add_rows(_: Any, sums: Any, start: Any, table: Any, rows: Any, count: Any) -> Any:
    """Sets `sums` to the row at `start` plus the listed rows of a table."""
    size = 2 * sums.shape[0]

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        offsets = range(0, size, 2 * LANES)
        totals = {at: cgutils.alloca_once_value(builder, _load(builder, values[1], at)) for at in offsets}

        def add(place: Any) -> None:
            number = _load(builder, builder.add(values[3], builder.mul(place, I64(4))), 0, I32)
            row = builder.add(values[2], builder.mul(builder.zext(number, I64), I64(size)))
            for at, total in totals.items():
                builder.store(builder.add(builder.load(total), _load(builder, row, at)), total)

        in_fours = builder.and_(values[4], I64(-4))
        with cgutils.for_range_slice(builder, I64(0), in_fours, I64(4)) as (place, _):
            for step in range(4):
                add(builder.add(place, I64(step)))
        with cgutils.for_range_slice(builder, in_fours, values[4], I64(1)) as (place, _):
            add(place)
        target = _start(context, builder, sums, values[0])
        for at, total in totals.items():
            builder.store(builder.load(total), _pointer(builder, target, at, SHORTS), align=2)

    return types.none(sums, INT, INT, INT, INT), build


@_primitive
def multiply(_: Any, outputs: Any, inputs: Any, weights: Any, biases: Any, shift: Any) -> Any:
    """One layer of a network: the rectified inputs times the weights, shifted down, plus the biases."""
    (width,), (depth,) = outputs.shape, inputs.shape

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, target = _start(context, builder, inputs, values[1]), _start(context, builder, outputs, values[0])
        rectified = builder.ptrtoint(cgutils.alloca_once(builder, SHORTS, depth // LANES), I64)
        alive = I64(0)  # the set of the pairs of inputs that are not both 0: the rest are passed over
        for at in range(0, 2 * depth, 2 * LANES):
            part = _bounded(builder, _load(builder, source, at), ">", 0)
            builder.store(part, _pointer(builder, rectified, at, SHORTS), align=2)
            found = _differing(builder, builder.bitcast(part, PAIR_SUMS), PAIR_SUMS(None))
            alive = builder.or_(alive, builder.shl(found, I64(at // 4)))
        totals = {at: cgutils.alloca_once_value(builder, PAIR_SUMS(None)) for at in range(0, width, 8)}
        left = cgutils.alloca_once_value(builder, alive)
        with cgutils.for_range(builder, builder.ctpop(alive)):
            members = builder.load(left)
            index = builder.cttz(members, cgutils.true_bit)
            builder.store(builder.and_(members, builder.sub(members, I64(1))), left)
            pair = _load(builder, builder.add(rectified, builder.mul(index, I64(4))), 0, I32)
            pairs = builder.bitcast(_spread(builder, pair), SHORTS)
            row = builder.add(values[2], builder.mul(index, I64(4 * width)))
            for at, total in totals.items():
                products = _pair_sums(builder, pairs, _load(builder, row, 4 * at))
                builder.store(builder.add(builder.load(total), products), total)
        for at, total in totals.items():
            part = builder.ashr(builder.load(total), _spread(builder, builder.trunc(values[4], I32)))
            part = builder.add(part, builder.sext(_load(builder, values[3], 2 * at, HALF_SHORTS), PAIR_SUMS))
            part = _bounded(builder, _bounded(builder, part, ">", -(2**15)), "<", 2**15 - 1)
            builder.store(builder.trunc(part, HALF_SHORTS), _pointer(builder, target, 2 * at, HALF_SHORTS), align=2)

    return types.none(outputs, inputs, INT, INT, INT), build


@_primitive
def weigh(_: Any, inputs: Any, weights: Any) -> Any:
    """The sum of the rectified inputs, each times its weight."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source, total = _start(context, builder, inputs, values[0]), PAIR_SUMS(None)
        for at in range(0, 2 * inputs.shape[0], 2 * LANES):
            rectified = _bounded(builder, _load(builder, source, at), ">", 0)
            total = builder.add(total, _pair_sums(builder, rectified, _load(builder, values[1], at)))
        for half in (4, 2, 1):
            total = builder.add(_picked(builder, total, range(half)), _picked(builder, total, range(half, 2 * half)))
        return builder.sext(builder.extract_element(total, I32(0)), I64)

    return INT(inputs, INT), build


def _line(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, LINE.as_pointer()), align=1)


def _places_of(builder: Any, line: Any, byte: Any) -> Any:
    first = builder.insert_element(LINE(None), byte, I32(0))
    spread = builder.shuffle_vector(first, first, ir.VectorType(I32, GRID_SIDE)(None))
    return builder.zext(builder.bitcast(builder.icmp_unsigned("==", line, spread), I32), I64)


@_primitive
def places_of(_: Any, address: Any, byte: Any) -> Any:
    """A bit mask of the positions at which the grid row at `address` holds `byte`."""
    return _on_wholes(INT, [address, byte], lambda b, at, value: _places_of(b, _line(b, at), b.trunc(value, I8)))


@_primitive
def highest_in_grid(_: Any, address: Any, rows: Any, columns: Any) -> Any:
    """The highest byte in some rows and columns of a grid, shifted above a bit mask of the columns holding it."""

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
