"""Numba intrinsics for `@primitive` functions. Each must match its Python version in name and in results."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic

from montecard.sim.compiler.internals.lane_types import LanesType, common_type
from montecard.sim.compiler.internals.record_types import BYTES, I32, I64, I128, INT, PileType
from montecard.sim.kernel import streams
from montecard.sim.model import events

PRIMITIVES: dict[str, Any] = {}


def _primitive(typer: Callable[..., Any]) -> Any:
    PRIMITIVES[typer.__name__] = intrinsic(typer)
    return PRIMITIVES[typer.__name__]


def _on_wholes(result: Any, arguments: Sequence[Any], build: Callable[..., Any]) -> Any:
    """The signature and code generator of an intrinsic that takes integers, from `build(builder, *values)`."""
    if not all(isinstance(argument, types.Integer | types.Boolean) for argument in arguments):
        return None
    return result(*[INT] * len(arguments)), lambda context, builder, signature, values: build(builder, *values)


def _address(builder: Any, record: Any) -> Any:
    return builder.bitcast(record, BYTES)


@_primitive
def count_bits(_: Any, members: Any) -> Any:
    """The number of set bits."""
    return _on_wholes(INT, [members], lambda b, value: b.ctpop(value))


@_primitive
def lowest_bit(_: Any, members: Any) -> Any:
    """The index of the lowest set bit, or 64 if there is none."""
    return _on_wholes(INT, [members], lambda builder, value: builder.cttz(value, cgutils.false_bit))


@_primitive
def highest_bit(_: Any, members: Any) -> Any:
    """The index of the highest set bit, or -1 if there is none."""
    return _on_wholes(INT, [members], lambda b, value: b.sub(I64(63), b.ctlz(value, cgutils.false_bit)))


@functools.cache
def has_fast_pdep() -> bool:
    """Whether the target CPU is known to have a fast pdep. On AMD before Zen 3, it takes hundreds of cycles."""
    if config.CPU_NAME or config.CPU_FEATURES is not None:
        return False
    slow = llvmlite.binding.get_host_cpu_name() in ("bdver4", "znver1", "znver2")
    return not slow and bool(llvmlite.binding.get_host_cpu_features().get("bmi2"))


@_primitive
def nth_bit(_: Any, members: Any, n: Any) -> Any:
    """The index of the set bit that has `n` set bits below it. Uses the pdep instruction where that is fast."""

    def build(builder: Any, value: Any, count: Any) -> Any:
        in_range, count = builder.icmp_unsigned("<", count, I64(64)), builder.and_(count, I64(63))
        if has_fast_pdep():
            pdep = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(I64, [I64, I64]), "llvm.x86.bmi.pdep.64"
            )
            rest = builder.call(pdep, [builder.shl(builder.zext(in_range, I64), count), value])
        else:
            slot = cgutils.alloca_once_value(builder, builder.select(in_range, value, I64(0)))
            with cgutils.for_range(builder, count):
                builder.store(builder.and_(builder.load(slot), builder.sub(builder.load(slot), I64(1))), slot)
            rest = builder.load(slot)
        return builder.cttz(rest, cgutils.false_bit)

    return _on_wholes(INT, [members, n], build)


@_primitive
def has_bit(_: Any, members: Any, member: Any) -> Any:
    """Whether the bit at index `member` is set."""

    def build(builder: Any, value: Any, place: Any) -> Any:
        return builder.trunc(builder.lshr(value, builder.and_(place, I64(63))), ir.IntType(1))

    return _on_wholes(types.boolean, [members, member], build)


@_primitive
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers, by a select that LLVM is told not to turn into a branch."""
    if given := common_type(condition, if_true, if_false):
        flags = LanesType(bool, given.count)
        result = common_type(flags, if_true, if_false)
        return result(flags, result, result), lambda context, builder, signature, values: builder.select(*values)

    def build(builder: Any, flag: Any, first: Any, second: Any) -> Any:
        choice = builder.select(builder.icmp_signed("!=", flag, I64(0)), first, second)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return _on_wholes(INT, [condition, if_true, if_false], build)


@_primitive
def advanced(_: Any, position: Any, steps: Any) -> Any:
    """A random stream's position after `steps` more draws."""
    return _on_wholes(INT, [position, steps], lambda b, start, count: b.add(start, b.mul(count, I64(streams.STEP))))


@_primitive
def mix(_: Any, value: Any) -> Any:
    """SplitMix64's mixer."""

    def build(builder: Any, bits: Any) -> Any:
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, I64(shift))), I64(factor - 2**64))
        return builder.xor(bits, builder.lshr(bits, I64(31)))

    return _on_wholes(INT, [value], build)


@_primitive
def folded(_: Any, position: Any) -> Any:
    """The 64 random bits at a stream's position, as wyrand makes them."""

    def build(builder: Any, value: Any) -> Any:
        product = builder.mul(builder.zext(value, I128), builder.zext(builder.xor(value, I64(streams.SALT)), I128))
        return builder.xor(builder.trunc(product, I64), builder.trunc(builder.lshr(product, I128(64)), I64))

    return _on_wholes(INT, [position], build)


@_primitive
def rarely(_: Any, condition: Any) -> Any:
    """The condition, with a hint to LLVM that it is usually false."""

    def build(builder: Any, value: Any) -> Any:
        flag = builder.icmp_signed("!=", value, I64(0))
        expect = ir.FunctionType(flag.type, [flag.type, flag.type])
        function = cgutils.get_or_insert_function(builder.module, expect, "llvm.expect.i1")
        return builder.call(function, [flag, flag.type(0)])

    return _on_wholes(types.boolean, [condition], build)


@_primitive
def scaled(_: Any, bits: Any, n: Any) -> Any:
    """Maps 64 random bits to 0..n-1, as the upper half of their product with `n`."""

    def build(builder: Any, value: Any, count: Any) -> Any:
        product = builder.mul(builder.zext(value, I128), builder.zext(count, I128))
        return builder.trunc(builder.lshr(product, I128(64)), I64)

    return _on_wholes(INT, [bits, n], build)


def _on_stack(layout: Any, is_zeroed: bool) -> Any:
    record = layout.instance_type

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(context.get_data_type(record))
            slot.align = 64
        if is_zeroed:
            cgutils.memset(builder, _address(builder, slot), I64(record.size), 0)
        return slot

    return record(layout), build


@_primitive
def blank(_: Any, layout: Any) -> Any:
    """A zeroed record on the stack."""
    return _on_stack(layout, True)


@_primitive
def unwritten(_: Any, layout: Any) -> Any:
    """A record on the stack that holds whatever lay there."""
    return _on_stack(layout, False)


@_primitive
def copy_record(_: Any, target: Any, source: Any) -> Any:
    """Copies a record over one that is at least as large."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *(_address(builder, record) for record in arguments), I64(source.size), 1)

    fits = isinstance(target, types.Record) and isinstance(source, types.Record) and source.size <= target.size
    return (types.none(target, source), build) if fits else None


@_primitive
def clear(_: Any, part: Any) -> Any:
    """Sets a record, an array field or a pile to zero."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        is_row = isinstance(part, types.NestedArray)
        start = context.make_array(part)(context, builder, arguments[0]).data if is_row else arguments[0]
        size = context.get_abi_sizeof(context.get_data_type(part.dtype)) * part.nitems if is_row else part.size
        cgutils.memset(builder, _address(builder, start), I64(size), 0)

    return (types.none(part), build) if isinstance(part, types.Record | types.NestedArray | PileType) else None


@_primitive
def address_of(_: Any, record: Any) -> Any:
    """The address at which a record lies."""
    return INT(record), lambda context, builder, signature, arguments: builder.ptrtoint(arguments[0], I64)


@_primitive
def record_at(_: Any, layout: Any, address: Any) -> Any:
    """The record that lies at an address."""
    record = layout.instance_type
    return record(layout, INT), lambda context, b, signature, values: b.inttoptr(
        values[1], context.get_value_type(record)
    )


@_primitive
def zero_bytes(_: Any, address: Any, count: Any) -> Any:
    """Sets `count` bytes from an address to zero."""
    return _on_wholes(
        types.none, [address, count], lambda b, at, size: cgutils.memset(b, b.inttoptr(at, BYTES), size, 0)
    )


@_primitive
def copy_bytes(_: Any, target: Any, source: Any, count: Any) -> Any:
    """Copies `count` bytes between addresses, which may overlap."""

    def build(builder: Any, to: Any, start: Any, size: Any) -> None:
        cgutils.raw_memmove(builder, builder.inttoptr(to, BYTES), builder.inttoptr(start, BYTES), size, 1)

    return _on_wholes(types.none, [target, source, count], build)


@_primitive
def call_program(_: Any, address: Any, view: Any, params: Any, memory: Any, rng: Any) -> Any:
    """Calls the strategy at an address, as a C function of four pointers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target, params_at, memory_at = (builder.inttoptr(arguments[place], BYTES) for place in (0, 2, 3))
        given = [_address(builder, arguments[1]), params_at, memory_at, _address(builder, arguments[4])]
        return builder.call(builder.bitcast(target, ir.FunctionType(I64, [BYTES] * 4).as_pointer()), given)

    return INT(INT, view, INT, INT, rng), build


@_primitive
def trace_offset(_: Any, state: Any) -> Any:
    """Where a recording state has its trace, and 0 for any other state."""
    return INT(state), lambda *_: I64(state.offset("trace") if "trace" in state.fields else 0)


@_primitive
def write_event(_: Any, state: Any, code: Any, values: Any) -> Any:
    """Adds a row to a recording state's trace. For any other state it compiles to nothing."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if "trace" not in state.fields:
            return
        trace = {
            name: cgutils.get_record_member(builder, arguments[0], state.offset("trace") + field.offset, I64)
            for name, field in events.Trace.layout.items()
        }
        wanted, count = builder.load(trace["wanted"]), builder.load(trace["count"])
        matches = (builder.icmp_signed("==", wanted, other) for other in (arguments[1], I64(events.EVERY_EVENT)))
        with builder.if_then(builder.or_(*matches)):
            with builder.if_then(builder.icmp_signed("<", count, builder.load(trace["capacity"]))):
                rows = builder.inttoptr(builder.load(trace["rows"]), I32.as_pointer())
                row = builder.gep(rows, [builder.mul(count, I64(events.ROW_WIDTH))])
                given = zip(cgutils.unpack_tuple(builder, arguments[2]), values, strict=True)
                fields = [context.cast(builder, value, kind, INT) for value, kind in given]
                for place, value in enumerate([arguments[1], builder.load(trace["game"]), *fields]):
                    builder.store(builder.trunc(value, I32), builder.gep(row, [I64(place)]))
            builder.store(builder.add(count, I64(1)), trace["count"])

    return types.none(state, INT, values), build
