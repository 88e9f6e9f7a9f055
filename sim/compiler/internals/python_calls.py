"""Machine code for `sim.kernel.bridge.call_python`."""

import ctypes
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils, types

from montecard.sim.compiler.internals.intrinsics import _primitive
from montecard.sim.compiler.internals.record_types import BYTES, I64, INT
from montecard.sim.kernel.bridge import from_compiled
from montecard.sim.kernel.records import WORD

SYMBOL = "montecard_call_python"

llvmlite.binding.add_symbol(SYMBOL, ctypes.cast(from_compiled, ctypes.c_void_p).value)


@_primitive
def call_python(_: Any, call: Any, given: Any) -> Any:
    """Writes the arguments into a `Call`, records and arrays by address, and hands it to Python."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def store(value: Any, offset: int) -> None:
            builder.store(value, cgutils.get_record_member(builder, arguments[0], offset, I64))

        store(I64(given[0].size), call.offset("first_size"))
        for place, (value, kind) in enumerate(zip(cgutils.unpack_tuple(builder, arguments[1]), given, strict=True)):
            if isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value).data
            is_address = isinstance(kind, types.Array | types.Record)
            word = builder.ptrtoint(value, I64) if is_address else context.cast(builder, value, kind, INT)
            store(word, call.offset("arguments") + WORD * place)
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), [BYTES]), SYMBOL)
        builder.call(function, [builder.bitcast(arguments[0], BYTES)])

    return types.none(call, given), build
