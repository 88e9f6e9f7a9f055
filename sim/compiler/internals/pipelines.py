"""Numba pipelines for a helper ("part"), which is only linked, and an entry point ("whole"), which is optimised."""

from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.typed_passes import NoPythonSupportedFeatureValidation, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from montecard.sim.compiler.internals.record_types import I32, I64
from montecard.sim.compiler.internals.safeguards import CheckUnsetVariables, RefuseTruthAsMove
from montecard.sim.compiler.internals.scalar_replacement import MARK, inlined_size, scalars_replaced
from montecard.sim.model.programs import FAILED

DOOR = "_door"  # ends the name under which a program is called
MOST_LINES_INLINED = 40_000
# None of these passes rewrites an address.
_INLINING = ("sroa", "simplify_cfg", "always_inliner", "sroa", "sccp", "simplify_cfg", "dead_code_elimination")

# These processors decode a jump slowly if it touches a 32-byte boundary (Intel's JCC erratum), so LLVM pads such jumps.
if llvmlite.binding.get_host_cpu_name() in ("skylake", "skylake-avx512", "cascadelake", "cooperlake"):
    llvmlite.binding.set_option("montecard", "-x86-branches-within-32B-boundaries")


def _run(codegen: Any, module: Any, *names: str) -> None:
    passes = llvmlite.binding.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    tuning = llvmlite.binding.create_pipeline_tuning_options(speed_level=3)
    passes.run(module, llvmlite.binding.create_pass_builder(codegen._tm, tuning))


class PartLibrary(JITCodeLibrary):
    """The code of a helper, which is only linked into its callers. It is optimised once, with the entry point."""

    def _optimize_functions(self, module: Any) -> None:
        """Removes the unused Python object address that each call leaves, which would prevent caching."""
        module.data_layout = self._codegen._data_layout
        _run(self._codegen, module, "sroa", "dead_code_elimination", "global_dead_code_eliminate")

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _WholeLibrary(JITCodeLibrary):
    """An entry point with all its parts, optimised as one program."""

    role = ""
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def add_ir_module(self, module: Any) -> None:
        if self.role == "address":
            for function in [each for each in module.functions if not (each.is_declaration or each.linkage)]:
                _add_door(function)
        # Copying in 512-bit pieces is slower, as are jump tables. llvmlite's `add` knows no attribute with a value.
        for function in module.functions:
            if not function.is_declaration:
                set.add(function.attributes, '"prefer-vector-width"="256"')
                set.add(function.attributes, '"no-jump-tables"="true"')
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        if self._has(MARK):
            self._replace_scalars()
        self._optimize()
        if self._has("NRT_incref"):
            # Users' code counts references even to arrays that own no memory, which would make it four times slower.
            _run(self._codegen, self._final_module, "refprune")
            self._optimize()

    def _has(self, name: str) -> bool:
        return any(function.name == name for function in self._final_module.functions)

    def _replace_scalars(self) -> None:
        """Splits scratch records into variables. It inlines first, as all uses must be in one function."""
        module = self._final_module
        _run(self._codegen, module, *_INLINING)
        if inlined_size(str(module)) <= MOST_LINES_INLINED:
            for function in module.functions:
                if function.linkage.name == "internal" and b"noinline" not in b" ".join(function.attributes):
                    function.add_function_attribute("alwaysinline")
            _run(self._codegen, module, *_INLINING)
        self._final_module = llvmlite.binding.parse_assembly(scalars_replaced(str(module)))
        self._final_module.name = module.name

    def _optimize(self) -> None:
        tuning = llvmlite.binding.create_pipeline_tuning_options(speed_level=3)
        # The loops of card games are too short to repay unrolling or vectors.
        tuning.loop_vectorization = self.role == "sums"
        tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = llvmlite.binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


def _add_door(function: Any) -> None:
    """Adds a C wrapper that returns the move or FAILED. Numba returns a status, and the result through memory."""
    result, exception, *records = function.ftype.args
    door = ir.Function(function.module, ir.FunctionType(I64, records), function.name + DOOR)
    for record in door.args:
        record.add_attribute("noalias")  # the view, parameters, memory and stream never overlap
    builder = ir.IRBuilder(door.append_basic_block())
    move = builder.alloca(result.pointee)
    status = builder.call(function, [move, builder.alloca(exception.pointee), *door.args])
    builder.ret(builder.select(builder.icmp_signed("==", status, I32(0)), builder.load(move), I64(FAILED)))
    function.linkage = "internal"


class WholePipeline(compiler.CompilerBase):
    """Numba's compiler for an entry point, which is optimised and loaded with all that it calls."""

    library_class: type = _WholeLibrary

    def define_pipelines(self) -> list[Any]:
        """Numba's passes plus our safeguards, minus the check that takes any `.view` for NumPy's method."""
        self.state.library = self.library_class(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        self.state.library.role = self.state.func_id.func.role
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [step for step in pipeline.passes if step[0] is not NoPythonSupportedFeatureValidation]
        if self.state.flags.boundscheck:
            pipeline.add_pass_after(CheckUnsetVariables, InlineClosureLikes)
        if self.state.func_id.func.role == "strategy":
            pipeline.add_pass_after(RefuseTruthAsMove, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


def part_result(context: Any, library: Any, description: Any, signature: Any) -> Any:
    """Registers a part's unoptimised code with Numba, so that its callers can link it."""
    # The entry point is never called, but must be a built-in function, and no other's.
    result = compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=[].copy,
        signature=signature,
        objectmode=False,
        fndesc=description,
        library=library,
        lifted=(),
        reload_init=[],
    )
    context.insert_user_function(result.entry_point, description, [library])
    return result


class PartPipeline(WholePipeline):
    """Numba's compiler for a helper, which stops before machine code."""

    library_class = PartLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        result.library.finalize()
        return part_result(result.target_context, result.library, result.fndesc, result.signature)
