"""Builds Numba dispatchers that compile lazily and use montecard's cache, and finds their code's addresses."""

import copy
import functools
import hashlib
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import llvmlite.binding
import numba
import numpy as np
from numba.core import compiler, config, serialize, types
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from montecard.sim.compiler import cache, notices
from montecard.sim.compiler.internals.intrinsics import has_fast_pdep
from montecard.sim.compiler.internals.pipelines import DOOR, PartLibrary, PartPipeline, WholePipeline, part_result
from montecard.sim.compiler.internals.record_types import INT, numba_type
from montecard.sim.kernel import streams
from montecard.sim.model import events, programs

# How a function is reached: inlined or called by other compiled code, by its address, or from Python.
# A "strategy" is a user's function that is called for a move. "sums" is as "python", for loops over long rows.
Role = Literal["inline", "call", "strategy", "address", "python", "sums"]

_OWN_SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()


def checks_everything() -> bool:
    """Whether NUMBA_BOUNDSCHECK asks for bounds checks in the built-in kernels too."""
    return bool(config.BOUNDSCHECK)


@functools.cache
def _toolchain() -> str:
    """What machine code depends on, other than the kernel itself."""
    trace = events.ROW_WIDTH, events.EVERY_EVENT, list(events.Trace.layout)
    constants = (*trace, programs.FAILED, streams.STEP, streams.SALT)
    settings = (config.BOUNDSCHECK, config.OPT, config.DEBUGINFO_DEFAULT, has_fast_pdep())
    return f"{sys.version} {numba.__version__} {np.__version__} {settings} {constants} {_OWN_SOURCE}"


class _Cache(NullCache):
    """Stands in for Numba's cache, which misses closures and overlooks edits to helpers."""

    def __init__(self, fingerprint: str, lasting: bool, is_part: bool, context: Any) -> None:
        self.fingerprint, self.lasting, self.is_part, self.context = fingerprint, lasting, is_part, context

    def key(self, signature: Any) -> str:
        text = f"{self.fingerprint} {self.is_part} {signature} {self.context.codegen().magic_tuple()} {_toolchain()}"
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def load_overload(self, signature: Any, context: Any) -> Any:
        saved = cache.load(self.key(signature)) if self.lasting else None
        if saved is None:
            notices.announce()
            return None
        if not self.is_part:
            rtsys.initialize(context)
            return compiler.CompileResult._rebuild(context, *pickle.loads(saved))
        bitcode, description, full_signature = pickle.loads(saved)
        library = PartLibrary(context.codegen(), description.qualname)
        library._final_module = llvmlite.binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return part_result(context, library, description, full_signature)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self.lasting or result.library.has_dynamic_globals or result.lifted:
            return
        if self.is_part:
            if any(each.name == "numba_gil_ensure" for each in result.library._final_module.functions):
                return  # it reaches Python, as to print, through an environment that would not be loaded with it
            if isinstance(result.signature.return_type, types.Generator):
                return  # its callers need what Numba noted while compiling it
            description = copy.copy(result.fndesc)
            description.typemap = description.calltypes = None
            content = (result.library._final_module.as_bitcode(), description, result.signature)
        else:
            content = result._reduce()
        cache.save(self.key(signature), serialize.dumps(content))


class _Dispatcher(CPUDispatcher):
    """Numba's dispatcher, with fewer signatures and with symbol names that are safe to cache."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Widens integers to 64 bits, so that a kernel compiles once and not for each constant argument."""

        def widened(kind: Any) -> Any:
            kind = types.unliteral(kind)
            return INT if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind

        return super().get_call_template([widened(kind) for kind in args], {k: widened(v) for k, v in kws.items()})

    @global_compiler_lock
    def compile(self, signature: Any) -> Any:
        """Names the symbol after its key: Numba's own names can clash between functions cached by different runs."""
        name = self.py_func.__qualname__
        self.py_func.__qualname__ = f"{self.py_func.__name__}_{self._cache.key(signature)}"
        try:
            return super().compile(signature)
        finally:
            self.py_func.__qualname__ = name


def dispatcher(function: Any, fingerprint: str, role: Role, *, lasting: bool, checked: bool) -> Any:
    """Makes the Numba dispatcher that compiles a function lazily. Only a `checked` function may allocate memory."""
    options = {
        "nopython": True,
        "nogil": True,
        "forceinline": role == "inline",
        "no_cpython_wrapper": role not in ("python", "sums"),
        "no_cfunc_wrapper": True,
        "boundscheck": checked,
        "_nrt": checked,
        "error_model": "python" if checked or checks_everything() else "numpy",
    }
    # Printing needs an environment, which only a library that is loaded has.
    is_part = role in ("inline", "call", "strategy") and "print" not in function.__code__.co_names
    function.role = role
    made = _Dispatcher(function, {}, options, pipeline_class=PartPipeline if is_part else WholePipeline)
    made._cache = _Cache(fingerprint, lasting, is_part, made.targetctx)
    return made


def address(function: Any, layouts: Sequence[Any]) -> int:
    """The address of a function, compiled to take records of these layouts and return a 64-bit whole number."""
    arguments = tuple(numba_type(layout) for layout in layouts)
    if arguments not in function.overloads:
        function.compile(INT(*arguments))
    result = function.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name + DOOR))


def is_cached(function: Any, *arguments: Any) -> bool:
    """Whether a call with such arguments would compile nothing."""
    signature, saved = tuple(map(numba.typeof, arguments)), function._cache
    return signature in function.overloads or (saved.lasting and cache.load(saved.key(signature)) is not None)
