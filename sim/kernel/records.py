"""Records: flat blocks of named fields, which mean the same in compiled and in plain Python code.

class Hand(Record):
    size: int = whole("cards held")
    cards: Row = small(12, "the cards, from the left")
"""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from montecard.sim.kernel.marks import primitive

WORD = 8
CANNOT_ASSIGN = (
    "a pile or an array cannot be replaced with =. Fill it, as in hand[:] = cards; empty a pile with hand.clear(); "
    "exchange two with hand.swap(other); copy a record with copy_record"
)
KINDS_OF_FIELD = (
    "whole() for a number, wholes(4) for an array, pile(52) for a list of cards, or piles(4, 13) for several"
)


class Row(np.ndarray):
    """An array field. It gives Python numbers, which do not overflow, and takes no negative index."""

    is_field = False

    def _check(self, index: Any) -> None:
        if self.is_field and isinstance(index, int) and index < 0:
            raise IndexError(f"index {index} is negative, and the arrays of a record count from 0")

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and self.ndim == 1 and 0 <= index < len(self):  # nearly all reads
            return self.item(index)
        self._check(index)
        item = super().__getitem__(index)
        return item.item() if isinstance(item, np.generic) else item

    def __setitem__(self, index: Any, value: Any) -> None:
        self._check(index)
        super().__setitem__(index, value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist() if self.ndim == 1 else [self[place] for place in range(len(self))])


class Records(tuple[Any, ...]):
    """A field that holds several records."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int) and not 0 <= index < len(self):
            raise IndexError(f"index {index} is out of bounds for {len(self)} records")
        return super().__getitem__(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        raise TypeError(CANNOT_ASSIGN)


@dataclass
class RecordField:
    """One field of a record: `length` items of `item` (a NumPy type or a record), or just one if that is None.

    With a `width`, each item is a row of so many numbers.
    """

    item: Any
    length: int | None
    doc: str
    default: float = 0
    low: float = -math.inf
    high: float = math.inf
    name: str = ""
    offset: int = 0
    width: int | None = None
    seen_by = ""  # in a game with zones. No dataclass field, which would change the digest of every other game

    def __post_init__(self) -> None:
        if not isinstance(self.doc, str):
            raise TypeError(f"{self.doc!r} stands where the description of a field goes. Use {KINDS_OF_FIELD}")

    @property
    def holds_records(self) -> bool:
        return issubclass(self.item, Record)

    @property
    def item_size(self) -> int:
        return int(self.item.nbytes if self.holds_records else np.dtype(self.item).itemsize * (self.width or 1))

    @property
    def nbytes(self) -> int:
        return self.item_size * (1 if self.length is None else self.length)

    def __get__(self, record: "Record | None", owner: type) -> Any:
        if record is None:
            return self
        if self.length is None and self.item is np.int64:
            return record._wholes[self.offset // WORD]
        if self.length is None and self.item is np.float64:
            return record._reals[self.offset // WORD]
        if self.name not in record._parts:
            record._parts[self.name] = self._part(record.raw[self.offset : self.offset + self.nbytes])
        return record._parts[self.name]

    def _part(self, raw: np.ndarray) -> Any:
        if not self.holds_records:
            row = raw.view(self.item).view(Row)
            row.is_field = True
            return row.reshape(self.length, self.width) if self.width else row
        if self.length is None:
            return self.item(raw)
        return Records(self.item(part) for part in raw.reshape(self.length, self.item_size))

    def __set__(self, record: "Record", value: Any) -> None:
        if self.length is not None or self.holds_records:
            raise TypeError(f"{self.name} holds several values, and {CANNOT_ASSIGN}")
        if self.item is np.int64:
            record._wholes[self.offset // WORD] = int(value)
        else:
            record._reals[self.offset // WORD] = float(value)


class Record:
    """A block of fields, all zero at first. A subclass adds its fields after those of its parent."""

    __slots__ = ("_parts", "_reals", "_wholes", "raw")
    layout: ClassVar[dict[str, RecordField]] = {}
    nbytes: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        cls.layout = dict(cls.layout)
        for name, field in list(vars(cls).items()):
            if isinstance(field, RecordField):
                if name in cls.layout or hasattr(Record, name):
                    raise TypeError(f'{cls.__name__} cannot have a field named "{name}": that name is taken')
                field.name, field.offset = name, cls.nbytes
                cls.layout[name] = field
                cls.nbytes += -(-field.nbytes // WORD) * WORD
            elif isinstance(field, list | dict | set) and not any(field) and name != "layout" and name[0] != "_":
                raise TypeError(not_a_field(cls, name))

    def __init__(self, raw: np.ndarray | None = None) -> None:
        self.raw = np.zeros(self.nbytes // WORD, np.int64).view(np.uint8) if raw is None else raw[: self.nbytes]
        self._wholes: Any = self.raw.view(np.int64).data
        self._reals: Any = self.raw.view(np.float64).data
        self._parts: dict[str, Any] = {}

    def __setattr__(self, name: str, value: Any) -> None:
        if not hasattr(getattr(type(self), name, None), "__set__"):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}", name=name, obj=self)
        super().__setattr__(name, value)

    def __bytes__(self) -> bytes:
        return self.raw.tobytes()

    def __copy__(self) -> Self:
        return type(self)(self.raw.copy())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)}' for name in self.layout)})"


AnyRecord = TypeVar("AnyRecord", bound=Record)


def _seen(field: RecordField, seen_by: str) -> RecordField:
    if seen_by:
        field.seen_by = seen_by
    return field


def whole(doc: str = "", *, seen_by: str = "") -> Any:
    """Declares a field that holds a 64-bit integer."""
    return _seen(RecordField(np.int64, None, doc), seen_by)


def real(doc: str = "", *, seen_by: str = "") -> Any:
    """Declares a field that holds a 64-bit float."""
    return _seen(RecordField(np.float64, None, doc), seen_by)


def not_a_field(layout: type, name: str) -> str:
    """The message for an attribute of a record that was meant as a field."""
    return f"{name} is an ordinary attribute of {layout.__name__}, and no field. Declare it with {KINDS_OF_FIELD}"


def read_sizes(example: str, *sizes: Any) -> list[int]:
    """Returns a field's sizes if all are positive integers, and otherwise raises a TypeError that shows `example`."""
    if not all(isinstance(size, int | np.integer) and size > 0 for size in sizes):
        raise TypeError(f"the size of a field comes first, and is a whole number from 1 up, as in {example}")
    return [int(size) for size in sizes]


def _array(item: Any, length: Any, width: Any, doc: str) -> RecordField:
    """Declares an array field. A number for `width` makes it two-dimensional; text there is taken as `doc`."""
    if isinstance(width, str):
        width, doc = None, width
    sizes = [length] * (length != 0) + [width] * (width is not None)
    read_sizes("wholes(4), or wholes(4, 13) with two indexes", *sizes)
    return RecordField(item, length, doc, width=width)


def wholes(length: int, width: int | str | None = None, doc: str = "", bits: int = 64, *, seen_by: str = "") -> Any:
    """Declares a field that holds an array of signed integers of 16, 32 or 64 bits."""
    return _seen(_array(np.dtype(f"int{bits}").type, length, width, doc), seen_by)


def small(length: int, width: int | str | None = None, doc: str = "", *, seen_by: str = "") -> Any:
    """Declares a field that holds an array of integers from -128 to 127."""
    return _seen(_array(np.int8, length, width, doc), seen_by)


def reals(length: int, width: int | str | None = None, doc: str = "", *, seen_by: str = "") -> Any:
    """Declares a field that holds an array of 64-bit floats."""
    return _seen(_array(np.float64, length, width, doc), seen_by)


def nested(layout: type[Record], doc: str = "") -> Any:
    """Declares a field that holds another record."""
    return RecordField(layout, None, doc)


def many(layout: type[Record], length: int, doc: str = "") -> Any:
    """Declares a field that holds an array of records."""
    return RecordField(layout, length, doc)


def record_type(name: str, fields: dict[str, Any], parent: type[Record] = Record) -> type[Any]:
    """A record class whose fields are known only at run time."""
    return type(name, (parent,), dict(fields))


@primitive
def blank(layout: type[AnyRecord]) -> AnyRecord:
    """A zeroed record to work in. It lives on the stack, so a kernel must not return it."""
    return layout()


@primitive
def unwritten(layout: type[AnyRecord]) -> AnyRecord:
    """Like `blank`, for a record too large to zero each time. Each number must be written before it is read."""
    return layout()


@primitive
def scratch(layout: type[AnyRecord]) -> AnyRecord:
    """A record to work in, whose fields must be written before they are read, and may be kept in registers."""
    return layout()


@primitive
def copy_record(target: Record, source: Record) -> None:
    """Copies all of `source` over `target`, which has the same layout or extends it."""
    target.raw[: source.nbytes] = source.raw


@primitive
def clear(part: Record | np.ndarray) -> None:
    """Sets a whole record, or an array field, to zero."""
    (part.raw if isinstance(part, Record) else part)[:] = 0


@primitive
def address_of(record: Record) -> int:
    """The address at which a record lies."""
    return int(record.raw.ctypes.data)


@primitive
def record_at(layout: type[AnyRecord], address: int) -> AnyRecord:
    """The record that lies at an address. The caller keeps that memory alive."""
    return layout(np.asarray((ctypes.c_uint8 * layout.nbytes).from_address(address)))


@primitive
def zero_bytes(address: int, count: int) -> None:
    """Sets `count` bytes from an address to zero."""
    ctypes.memset(address, 0, count)


@primitive
def copy_bytes(target: int, source: int, count: int) -> None:
    """Copies `count` bytes from one address to another."""
    ctypes.memmove(target, source, count)
