"""Lanes as a Numba type: LLVM's portable vectors, with NumPy's rules for operators."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import lower_cast, lower_constant
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import lower_builtin, register_model, typeof_impl

from montecard.sim.kernel.lanes import LaneArray

BIT, I32, I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
NUMBERS = (types.Number, types.Boolean)
_ELEMENTS = {"bool": BIT, "float32": ir.FloatType(), "float64": ir.DoubleType()}


class LanesType(types.Type):
    """The Numba type of `count` lanes of a NumPy type. A plain number converts to it, by filling every lane."""

    def __init__(self, item: Any, count: int) -> None:
        self.item, self.count = np.dtype(item), count
        self.element = _ELEMENTS.get(self.item.name) or ir.IntType(8 * self.item.itemsize)
        self.vector = ir.VectorType(self.element, count)
        super().__init__(f"lanes({self.item}, {count})")

    def __reduce__(self) -> tuple[Any, ...]:
        return LanesType, (self.item, self.count)

    def unify(self, context: Any, other: Any) -> Any:
        return common_type(self, other)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if common_type(self, other) == self else None


def common_type(*kinds: Any) -> Any:
    """The lanes that NumPy would make of these lanes and numbers; None if there are no lanes, or they do not fit."""
    counts = {kind.count for kind in kinds if isinstance(kind, LanesType)}
    if len(counts) != 1 or not all(isinstance(kind, (LanesType, *NUMBERS)) for kind in kinds):
        return None
    return LanesType(np.result_type(*map(_example, kinds)), *counts)


def _example(kind: Any) -> Any:
    """What stands for a type in `np.result_type`. A plain number is Python's own, which takes on the lanes' width."""
    if isinstance(kind, LanesType):
        return kind.item
    return 0.0 if isinstance(kind, types.Float) else 0 if isinstance(kind, types.Integer) else False


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    """In a record, lanes lie in a packed struct, which tells LLVM that they need not be aligned."""

    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.vector)

    def get_data_type(self) -> Any:
        return ir.LiteralStructType([self.be_type], packed=True)

    def as_data(self, builder: Any, value: Any) -> Any:
        return builder.insert_value(self.get_data_type()(ir.Undefined), value, 0)

    def from_data(self, builder: Any, value: Any) -> Any:
        return builder.extract_value(value, 0)


@typeof_impl.register(LaneArray)
def _type_of(value: LaneArray, context: Any) -> LanesType:
    return LanesType(value.dtype, len(value))


@lower_constant(LanesType)
def _constant(context: Any, builder: Any, kind: LanesType, value: LaneArray) -> Any:
    return kind.vector(value.tolist())


def shuffled(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    """The lanes at some places of a vector. Those just past its end are zeros."""
    return builder.shuffle_vector(vector, vector.type(None), ir.VectorType(I32, len(places))(list(places)))


def filled(vector: Any, number: Any) -> Any:
    """A constant of a vector type, with one number in every lane."""
    return vector([number] * vector.count)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Calls one of LLVM's intrinsics. `{}` in its name stands for the type of the first argument."""
    first = arguments[0].type
    name = name.format(f"v{first.count}{first.element.intrinsic_name}" if isinstance(first, ir.VectorType) else "")
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
@lower_cast(types.IntegerLiteral, LanesType)
@lower_cast(types.BooleanLiteral, LanesType)
def _fill(context: Any, builder: Any, source: Any, target: LanesType, value: Any) -> Any:
    value = context.cast(builder, value, source, numba.from_dtype(target.item))
    return shuffled(builder, builder.insert_element(target.vector(None), value, I32(0)), [0] * target.count)


@lower_cast(LanesType, LanesType)
def _convert(context: Any, builder: Any, source: LanesType, target: LanesType, value: Any) -> Any:
    if target.item.kind == "b":
        return compare(builder, "!=", source, value, source.vector(None))
    if target.item.kind == source.item.kind == "f":
        return (builder.fpext if target.item > source.item else builder.fptrunc)(value, target.vector)
    if target.item.kind == "f":
        return (builder.uitofp if source.item.kind == "b" else builder.sitofp)(value, target.vector)
    if source.item.kind == "f":
        return builder.fptosi(value, target.vector)
    widen = builder.zext if source.item.kind == "b" else builder.sext
    return (widen if target.element.width > source.element.width else builder.trunc)(value, target.vector)


def compare(builder: Any, sign: str, kind: LanesType, left: Any, right: Any) -> Any:
    """Compares two vectors of one type, as Python would each pair of numbers."""
    if kind.item.kind == "f":
        return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, left, right)
    return (builder.icmp_unsigned if kind.item.kind == "b" else builder.icmp_signed)(sign, left, right)


def _shift_left(builder: Any, left: Any, right: Any) -> Any:
    fits = builder.icmp_unsigned("<", right, filled(left.type, left.type.element.width))
    return builder.select(fits, builder.shl(left, right), left.type(None))


def _shift_right(builder: Any, left: Any, right: Any) -> Any:
    most = filled(left.type, left.type.element.width - 1)
    return builder.ashr(left, builder.select(builder.icmp_unsigned("<", right, most), right, most))


def _floor_divide(builder: Any, left: Any, right: Any) -> Any:
    """For a divisor above 0. A negative number's bits are flipped before and after, which rounds it down."""
    sign = builder.ashr(left, filled(left.type, left.type.element.width - 1))
    return builder.xor(builder.udiv(builder.xor(left, sign), right), sign)


def _operator(function: Any, takes: str, build: Callable[..., Any], gives: Any = None) -> None:
    """Teaches Numba an operator. `takes` has NumPy's letters for the kinds of lanes on which it works."""

    def operands(arguments: Sequence[Any]) -> Any:
        kind = common_type(*arguments, *[types.float64] * (takes == "f"))
        return kind if kind and kind.item.kind in takes else None

    class Typing(templates.AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            kind = operands(arguments)
            return kind and LanesType(gives or kind.item, kind.count)(*[kind] * len(arguments))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, signature.args[0], *values)

    in_place = getattr(operator, f"i{function.__name__.rstrip('_')}", None)
    for each in filter(None, (function, in_place)):
        templates.infer_global(each)(Typing)
        lower_builtin(each, *[LanesType] * (1 if function in (operator.neg, operator.invert, abs) else 2))(lower)


def _by_kind(on_wholes: str, on_reals: str) -> Callable[..., Any]:
    return lambda builder, kind, *values: getattr(builder, on_reals if kind.item.kind == "f" else on_wholes)(*values)


def _absolute(builder: Any, kind: LanesType, value: Any) -> Any:
    if kind.item.kind == "f":
        return call_llvm(builder, "llvm.fabs.{}", kind.vector, value)
    return call_llvm(builder, "llvm.abs.{}", kind.vector, value, BIT(0))


for _name in ("add", "sub", "mul", "neg"):
    _operator(getattr(operator, _name), "if", _by_kind(_name, f"f{_name}"))
for _name, _method in (("and_", "and_"), ("or_", "or_"), ("xor", "xor"), ("invert", "not_")):
    _operator(getattr(operator, _name), "bi", _by_kind(_method, ""))
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "gt": ">", "ge": ">="}.items():
    _operator(getattr(operator, _name), "bif", lambda b, *given, sign=_sign: compare(b, sign, *given), bool)
_operator(operator.truediv, "f", _by_kind("", "fdiv"))
_operator(operator.floordiv, "i", lambda builder, kind, *values: _floor_divide(builder, *values))
_operator(operator.lshift, "i", lambda builder, kind, *values: _shift_left(builder, *values))
_operator(operator.rshift, "i", lambda builder, kind, *values: _shift_right(builder, *values))
_operator(abs, "if", _absolute)


@templates.infer_global(operator.getitem)
class _OneLane(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        values, lane = arguments
        is_lane = isinstance(values, LanesType) and isinstance(lane, types.Integer)
        return numba.from_dtype(values.item)(values, types.int64) if is_lane else None


@lower_builtin(operator.getitem, LanesType, types.Integer)
def _one_lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(values[0], builder.and_(values[1], I64(signature.args[0].count - 1)))
