"""Lets compiled code use a pile as a list. Its methods and operators are the kernels of `sim.kernel.piles`."""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import RefType, iternext_impl, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin, register_model

from montecard.sim.compiler.internals.intrinsics import _primitive
from montecard.sim.compiler.internals.record_types import I16, I32, I64, INT, PileIterator, PileType
from montecard.sim.kernel import piles
from montecard.sim.kernel.marks import kernel
from montecard.sim.zones.moving import SeenZone, Zone

METHODS = {
    (family, name): each
    for family in (piles.Pile, SeenZone, Zone)
    for name, each in inspect.getmembers(family, lambda member: hasattr(member, "compiled_as"))
    if name[0] != "_"
}
# For an index that is a number, and for one that is a slice.
OPERATORS: dict[Any, tuple[Any, ...]] = {
    len: (piles.Pile.__len__,),
    sum: (piles.total,),
    bool: (kernel(lambda pile: pile.size > 0),),
    operator.not_: (kernel(lambda pile: pile.size == 0),),
    operator.contains: (piles.Pile.__contains__,),
    operator.getitem: (piles.card_at, piles.cards_at),
    operator.setitem: (piles.put_card, piles.put_cards),
}


@_primitive
def any_zone(typing: Any, zone: Any) -> Any:
    """A zone as the type that those of all rooms share."""
    if not (isinstance(zone, PileType) and (shared := zone.unify(typing, zone))):
        return None
    return shared(zone), lambda context, builder, _, arguments: context.cast(builder, arguments[0], zone, shared)


def _matches(builder: Any, start: Any, width: int, card: Any) -> Any:
    """The set of places, of `width` from a pointer on, that hold a card."""
    vector, short = ir.VectorType(I16, width), builder.trunc(card, I16)
    held = builder.load(builder.bitcast(start, vector.as_pointer()), align=2)
    spread = builder.insert_element(vector(None), short, I32(0))
    spread = builder.shuffle_vector(spread, spread, ir.VectorType(I32, width)(None))
    places = builder.zext(builder.bitcast(builder.icmp_signed("==", held, spread), ir.IntType(width)), I64)
    return builder.select(builder.icmp_signed("==", builder.sext(short, I64), card), places, I64(0))


@_primitive
def places_of(_: Any, cards: Any, card: Any) -> Any:
    """The set of places at which a pile's row has a card, among its first 32."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(cards)(context, builder, arguments[0]).data
        return _matches(builder, start, min(cards.shape[0], 32), arguments[1])

    return INT(cards, INT), build


@_primitive
def count_equal(_: Any, cards: Any, card: Any) -> Any:
    """Counts a card in a pile's row, comparing up to 32 places at once."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(cards)(context, builder, arguments[0]).data
        count, done = I64(0), 0
        while left := cards.shape[0] - done:
            width = min(1 << left.bit_length() - 1, 32)  # other widths are compared one by one
            places = _matches(builder, builder.gep(start, [I64(done)]), width, arguments[1])
            count, done = builder.add(count, builder.ctpop(places)), done + width
        return count

    return INT(cards, INT), build


@register_model(PileIterator)
class _IteratorModel(models.StructModel):
    """The layout of a loop over a pile: the pile, and the next place."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("pile", kind.pile), ("place", types.EphemeralPointer(INT))])


@lower_builtin("getiter", PileType)
def _first(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.pile, iterator.place = arguments[0], cgutils.alloca_once_value(builder, I64(0))
    return iterator._getvalue()


@lower_builtin("iternext", PileIterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    iterator, record = context.make_helper(builder, signature.args[0], arguments[0]), signature.args[0].pile.record
    size = cgutils.get_record_member(builder, iterator.pile, record.offset("size"), I64)
    cards = cgutils.get_record_member(builder, iterator.pile, record.offset("cards"), I16)
    place = builder.load(iterator.place)
    result.set_valid(has_more := builder.icmp_signed("<", place, builder.load(size)))
    with builder.if_then(has_more):
        result.yield_(builder.sext(builder.load(builder.gep(cards, [place])), I64))
        builder.store(builder.add(place, I64(1)), iterator.place)


@lower_getattr_generic(PileType)
def _get_field(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    return context.get_getattr(kind.record, name)(context, builder, kind.record, value, name)


@lower_setattr_generic(PileType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> Any:
    on_record = types.none(signature.args[0].record, signature.args[1])
    return context.get_setattr(name, on_record)(builder, arguments)


def teach_piles(link: Callable[[Any], Any]) -> None:
    """Registers the methods of a Pile with Numba. `link(kernel)` gives a method's lazily compiled copy."""
    link = functools.cache(link)

    def template(name: Any, kernels: tuple[Any, ...]) -> type:
        def callee(kinds: Any) -> Any:
            return types.Dispatcher(
                link(kernels[-1 if any(isinstance(each, types.SliceType) for each in kinds) else 0])
            )

        @lower_builtin(name, PileType, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # Numba's own code, as for set(pile), asks for a length that was never typed, and so never compiled.
            callee(signature.args).get_call_type(context.typing_context, signature.args, {})
            return context.get_function(callee(signature.args), signature)(builder, arguments)

        class Call(AbstractTemplate):
            key, this = name, None

            def generic(self, kinds: Any, keywords: Any) -> Any:
                kinds = (self.this, *kinds) if self.this else kinds
                if not (kinds and isinstance(kinds[0], PileType)):
                    return None
                if name is operator.setitem and kinds[0].family is not piles.Pile:
                    return None
                signature = callee(kinds).get_call_type(self.context, kinds, keywords)
                return signature.as_method() if self.this else signature.replace(pysig=None)

        return Call

    for name, kernels in OPERATORS.items():
        infer_global(name)(template(name, kernels))
    methods = {key: template(f"{key[0].__name__.lower()}.{key[1]}", (method,)) for key, method in METHODS.items()}

    @infer_getattr
    class Attributes(AttributeTemplate):
        key = PileType

        def generic_resolve(self, kind: Any, name: str) -> Any:
            if (kind.family, name) in methods:
                return types.BoundFunction(methods[kind.family, name], kind)
            return kind.record.typeof(name) if name in kind.record.fields else None
