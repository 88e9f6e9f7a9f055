"""Records and their arrays as Numba types."""

import functools
import hashlib
import inspect
import operator
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.datamodel import models
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, register_model
from numba.np import arrayobj

from montecard.sim.compiler.internals.lane_types import LanesType
from montecard.sim.kernel import piles
from montecard.sim.kernel.lanes import LanesField
from montecard.sim.kernel.records import CANNOT_ASSIGN
from montecard.sim.zones.moving import SeenZone, zone_type

I8, I16, I32, I64, I128 = (ir.IntType(bits) for bits in (8, 16, 32, 64, 128))
BYTES = I8.as_pointer()
INT = types.int64


class RowType(types.NestedArray):
    """The Numba type of an array field. It allows no negative index, so that no access needs to wrap around."""

    def __init__(self, dtype: Any, shape: tuple[int]) -> None:
        super().__init__(dtype, shape)
        self.name = f"row({dtype}, {shape[0]})"


class RecordType(types.Record):
    """The Numba type of a record.

    Its name is short. It never converts to the type of a record that it extends, since that would drop events.
    """

    def __init__(self, name: str, fields: list[Any], size: int) -> None:
        super().__init__(fields, size, aligned=True)
        self.name = f"{name}#{hashlib.sha256(str(self).encode()).hexdigest()[:12]}"

    def __repr__(self) -> str:
        """The type's name, for cache keys. Numba's own repr omits the name, which tells overloads apart."""
        return self.name

    @property
    def dtype(self) -> np.dtype:
        """An opaque dtype of the record's size: NumPy has no type for a pile, and only the size is needed."""
        return np.dtype((np.void, self.size))

    def can_convert_to(self, context: Any, other: Any) -> None:
        return None


class PileType(types.IterableType):
    """The Numba type of a pile. It is no Record type, since Numba reads a record's `[0]` as its first field."""

    def __init__(self, record: RecordType, family: type) -> None:
        self.family = family  # the class whose methods it has
        self.record, self.size, self.members, self.bitwidth = record, record.size, record.members, record.bitwidth
        # What is compiled for a pile depends on the code of its methods.
        homes = dict.fromkeys([piles.__file__, inspect.getfile(family)])
        code = hashlib.sha256(b"".join(Path(home).read_bytes() for home in homes))
        super().__init__(f"{record.name}.{code.hexdigest()[:8]}")

    def unify(self, context: Any, other: Any) -> Any:
        """Lets one variable hold zones of different rooms, as in `hand if is_kept else discards`."""
        if isinstance(other, PileType) and issubclass(self.family, SeenZone) and issubclass(other.family, SeenZone):
            shared: Any = self.family if self.family is other.family else SeenZone
            layout: Any = zone_type(shared)
            return numba_type(layout)
        return None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.unify(context, other) == other else None

    @property
    def iterator_type(self) -> "PileIterator":
        return PileIterator(self)


class PileIterator(types.SimpleIteratorType):
    """The type of a loop over a pile."""

    def __init__(self, pile: PileType) -> None:
        self.pile = pile
        super().__init__(f"iter({pile})", INT)


@register_model(PileType)
class _PileModel(models.RecordModel):
    """A pile's data model: the same as its record's, except that a pile cannot be assigned."""

    def as_data(self, builder: Any, value: Any) -> Any:
        """Refuses assignment. It would copy where a list is shared, so `a, b = b, a` would lose a pile."""
        raise errors.UnsupportedError(CANNOT_ASSIGN)


@lower_cast(PileType, PileType)
def _as_any_zone(context: Any, builder: Any, _: Any, target: Any, value: Any) -> Any:
    return builder.bitcast(value, context.get_value_type(target))


register_model(RowType)(models.NestedArrayModel)
register_model(RecordType)(models.RecordModel)


def _item_pointer(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    row_type, index_type = signature.args[:2]
    index = context.cast(builder, arguments[1], index_type, INT)
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, I64(row_type.shape[0]))):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    return builder.gep(context.make_array(row_type)(context, builder, arguments[0]).data, [index], inbounds=True)


@lower_builtin(operator.getitem, RowType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    return arrayobj.load_item(
        context, builder, signature.args[0], _item_pointer(context, builder, signature, arguments)
    )


@lower_builtin(operator.setitem, RowType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> None:
    row_type = signature.args[0]
    value = context.cast(builder, arguments[2], signature.args[2], row_type.dtype)
    arrayobj.store_item(context, builder, row_type, value, _item_pointer(context, builder, signature, arguments))


@functools.cache
def numba_type(layout: Any) -> Any:
    """The Numba type of a Record class."""
    fields = []
    for name, field in layout.layout.items():
        item = numba_type(field.item) if field.holds_records else numba.from_dtype(np.dtype(field.item))
        kind = item if field.length is None else RowType(item, (field.length,))
        kind = kind if field.width is None else types.NestedArray(item, (field.length, field.width))
        kind = LanesType(field.item, field.length or 0) if isinstance(field, LanesField) else kind
        fields.append((name, {"type": kind, "offset": field.offset}))
    record = RecordType(layout.__name__, fields, layout.nbytes)
    return PileType(record, layout.__base__) if issubclass(layout, piles.Pile) else record
