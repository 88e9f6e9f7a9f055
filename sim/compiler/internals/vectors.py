"""Machine code for the primitives of `sim.kernel.lanes`."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.np.numpy_support import as_dtype

from montecard.sim.compiler.internals.intrinsics import _primitive
from montecard.sim.compiler.internals.lane_types import LanesType, call_llvm, common_type, compare, filled, shuffled
from montecard.sim.compiler.internals.record_types import I32, I64, INT, RowType
from montecard.sim.kernel.records import WORD

VECTOR_BYTES, MOST_VECTORS = 64, 4  # of a table in which AVX-512 looks numbers up without reading memory for each
_PERMUTES = {1: "qi", 2: "hi", 4: "si", 8: "di"}  # by the bytes in a lane


def _room(row: RowType) -> int:
    """A row's length, with the zeros that fill up its last word."""
    size = as_dtype(row.dtype).itemsize
    return int(-(-row.shape[0] * size // WORD) * WORD // size)


def _refuse_if(context: Any, builder: Any, is_outside: Any) -> None:
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, is_outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def _pointer(context: Any, builder: Any, kind: RowType, row: Any, start: Any, count: int) -> Any:
    _refuse_if(context, builder, builder.icmp_unsigned(">=", start, I64(max(_room(kind) - count + 1, 0))))
    first = builder.gep(context.make_array(kind)(context, builder, row).data, [start], inbounds=True)
    return builder.bitcast(first, LanesType(as_dtype(kind.dtype), count).vector.as_pointer())


@_primitive
def read_lanes(_: Any, row: Any, start: Any, count: Any) -> Any:
    """Loads a vector from an array field."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, row, values[0], values[1], count.literal_value), align=1)

    return LanesType(as_dtype(row.dtype), count.literal_value)(row, INT, count), build


@_primitive
def write_lanes(_: Any, row: Any, start: Any, values: Any) -> Any:
    """Stores a vector in an array field."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        vector = context.cast(builder, given[2], values, LanesType(as_dtype(row.dtype), values.count))
        builder.store(vector, _pointer(context, builder, row, given[0], given[1], values.count), align=1)

    return (types.none(row, INT, values), build) if isinstance(values, LanesType) else None


def _permuted(context: Any, builder: Any, kind: RowType, row: Any, indexes: Any) -> Any:
    """Looks numbers up with AVX-512's permutations, in each 64 bytes of the row in turn."""
    size = as_dtype(kind.dtype).itemsize
    width, count = VECTOR_BYTES // size, indexes.type.count
    vector, places = ir.VectorType(ir.IntType(8 * size), width), [min(lane, count) for lane in range(width)]
    wide, found = shuffled(builder, indexes, places), None
    for start in range(0, kind.shape[0], width):
        length = min(width, _room(kind) - start)
        part = builder.load(_pointer(context, builder, kind, row, I64(start), length), align=1)
        part = builder.bitcast(shuffled(builder, part, [min(lane, length) for lane in range(width)]), vector)
        part = call_llvm(builder, f"llvm.x86.avx512.permvar.{_PERMUTES[size]}.512", vector, part, wide)
        found = builder.select(builder.icmp_unsigned("<", wide, filled(vector, start)), found, part) if found else part
    return shuffled(builder, found, range(count))


@_primitive
def looked_up(_: Any, row: Any, indexes: Any) -> Any:
    """A vector of a row's numbers. It is not a gather instruction, which is slower than a load for each lane."""
    if not isinstance(indexes, LanesType):
        return None
    result = LanesType(as_dtype(row.dtype), indexes.count)
    size = result.item.itemsize

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = context.cast(builder, values[1], indexes, LanesType(np.int64, indexes.count))
        outside = builder.icmp_unsigned(">=", wide, filled(wide.type, row.shape[0]))
        _refuse_if(context, builder, call_llvm(builder, "llvm.vector.reduce.or.{}", ir.IntType(1), outside))
        fits = size * result.count <= VECTOR_BYTES and size * row.shape[0] <= MOST_VECTORS * VECTOR_BYTES
        if fits and "+avx512vbmi" in context.codegen()._tm_features.split(","):
            narrow = context.cast(builder, values[1], indexes, LanesType(f"i{size}", indexes.count))
            return builder.bitcast(_permuted(context, builder, row, values[0], narrow), result.vector)
        first, found = context.make_array(row)(context, builder, values[0]).data, result.vector(None)
        for lane in map(I32, range(result.count)):
            number = builder.load(builder.gep(first, [builder.extract_element(wide, lane)], inbounds=True))
            found = builder.insert_element(found, number, lane)
        return found

    return result(row, indexes), build


def _on_lanes(result: Any, arguments: list[Any], build: Any) -> Any:
    """The signature and code generator of an intrinsic, from `build(builder, *values)`."""
    return result(*arguments), lambda context, builder, signature, values: build(builder, *values)


@_primitive
def converted(_: Any, values: Any, item: Any) -> Any:
    """Converts each lane to another type."""
    if not isinstance(values, LanesType):
        return None
    result = LanesType(as_dtype(item.instance_type), values.count)
    return result(values, item), lambda context, b, signature, given: context.cast(b, given[0], values, result)


@_primitive
def regrouped(_: Any, values: Any, item: Any) -> Any:
    """A vector's bytes as lanes of another type."""
    kind = as_dtype(item.instance_type)
    result = LanesType(kind, values.count * values.item.itemsize // kind.itemsize)
    return _on_lanes(result, [values, item], lambda builder, vector, _: builder.bitcast(vector, result.vector))


@_primitive
def repeated(_: Any, values: Any, times: Any) -> Any:
    """A vector several times over."""
    if not isinstance(times, types.IntegerLiteral):
        return None
    places = [*range(values.count)] * times.literal_value
    return _on_lanes(LanesType(values.item, len(places)), [values, times], lambda b, own, _: shuffled(b, own, places))


@_primitive
def packed(_: Any, values: Any, kept: Any) -> Any:
    """Moves some lanes to the front."""

    def build(builder: Any, vector: Any, flags: Any) -> Any:
        return call_llvm(builder, "llvm.experimental.vector.compress.{}", vector.type, vector, flags, vector.type(None))

    return _on_lanes(values, [values, kept], build)


@_primitive
def pair_sums(_: Any, first: Any, second: Any) -> Any:
    """Multiplies two vectors and adds neighbouring products. LLVM recognises this as x86's pmaddwd or vpdpwssd."""

    def build(builder: Any, *vectors: Any) -> Any:
        products = builder.mul(*(builder.sext(each, ir.VectorType(I32, first.count)) for each in vectors))
        return builder.add(*(shuffled(builder, products, range(start, first.count, 2)) for start in (0, 1)))

    return _on_lanes(LanesType(np.int32, first.count // 2), [first, second], build)


def _reduced(way: str, values: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        return builder.sext(call_llvm(builder, f"llvm.vector.reduce.{way}.{{}}", values.element, vector), I64)

    return _on_lanes(INT, [values], build) if isinstance(values, LanesType) and values.item.kind == "i" else None


@_primitive
def lane_sum(_: Any, values: Any) -> Any:
    """The sum of a vector's lanes."""

    def by_halves(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            vector = builder.fadd(*(shuffled(builder, vector, range(start, start + half)) for start in (0, half)))
        return builder.extract_element(vector, I32(0))

    if isinstance(values, LanesType) and values.item.kind == "f":
        return _on_lanes(numba.from_dtype(values.item), [values], by_halves)
    return _reduced("add", values)


@_primitive
def lane_max(_: Any, values: Any) -> Any:
    """The highest of a vector's lanes."""
    return _reduced("smax", values)


@_primitive
def lane_set(_: Any, truths: Any) -> Any:
    """A bit mask of the lanes that are true."""
    if not isinstance(truths, LanesType):
        return None
    return _on_lanes(INT, [truths], lambda b, flags: b.zext(b.bitcast(flags, ir.IntType(truths.count)), I64))


@_primitive
def lanes_in(_: Any, members: Any, count: Any) -> Any:
    """A bit mask as a vector of truths."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    result = LanesType(bool, count.literal_value)
    return _on_lanes(
        result, [INT, count], lambda b, at, _: b.bitcast(b.trunc(at, ir.IntType(result.count)), result.vector)
    )


def _extreme(sign: str, first: Any, second: Any) -> Any:
    numbers = numba.float64 if any(isinstance(each, types.Float) for each in (first, second)) else INT
    kind = common_type(first, second) or numbers

    def build(builder: Any, one: Any, other: Any) -> Any:
        rules = kind if isinstance(kind, LanesType) else LanesType(as_dtype(kind), 1)
        return builder.select(compare(builder, sign, rules, other, one), other, one)

    return _on_lanes(kind, [kind, kind], build)


@_primitive
def larger(_: Any, first: Any, second: Any) -> Any:
    """The larger of two numbers, in each lane."""
    return _extreme(">", first, second)


@_primitive
def smaller(_: Any, first: Any, second: Any) -> Any:
    """The smaller of two numbers, in each lane."""
    return _extreme("<", first, second)
