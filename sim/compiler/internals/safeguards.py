"""Compiler passes that stop Numba from quietly accepting two mistakes in users' code."""

from collections.abc import Sequence
from typing import Any

from numba.core import analysis, errors, ir_utils, types
from numba.core import ir as numba_ir
from numba.core.compiler_machinery import AnalysisPass, FunctionPass, register_pass
from numba.extending import intrinsic


@intrinsic
def _require_value(_: Any, is_set: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Sequence[Any]) -> Any:
        with builder.if_then(builder.not_(arguments[0]), likely=False):
            context.call_conv.return_user_exc(builder, UnboundLocalError)
        return context.get_dummy_value()

    return types.none(types.boolean), build


@register_pass(mutates_CFG=False, analysis_only=False)
class CheckUnsetVariables(FunctionPass):
    """Makes reading an unset variable raise, where Numba would give 0. A flag is tested at each doubtful use."""

    _name = "montecard_check_unset_variables"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        entry = blocks[min(blocks)]
        flags = {name: entry.scope.redefine("is_set", entry.loc) for name in _maybe_unset(blocks)}
        for block in blocks.values() if flags else ():
            block.body = [step for statement in block.body for step in _guarded(statement, flags, block.scope)]
        entry.body[:0] = [_set(flag, False, entry.loc) for flag in flags.values()]
        if flags:
            state.func_ir._definitions = ir_utils.build_definitions(blocks)
        return bool(flags)


def _maybe_unset(blocks: dict[int, Any]) -> list[str]:
    """The variables that some path from the start reads before it writes them."""
    found = analysis.compute_use_defs(blocks)
    needed, is_growing = {label: set(found.usemap[label]) for label in blocks}, True
    while is_growing:
        is_growing = False
        for label, block in reversed(blocks.items()):
            later = {name for target in block.terminator.get_targets() for name in needed[target]}
            if new := later - found.defmap[label] - needed[label]:
                needed[label], is_growing = needed[label] | new, True
    return sorted(name for name in needed[min(blocks)] if not name.startswith("$"))


def _set(flag: Any, value: bool, place: Any) -> Any:
    return numba_ir.Assign(numba_ir.Const(value, place, use_literal_type=False), flag, place)


def _guarded(statement: Any, flags: dict[str, Any], scope: Any) -> list[Any]:
    target, place, steps = statement.target if isinstance(statement, numba_ir.Assign) else None, statement.loc, []
    named = [variable.name for variable in statement.list_vars()]
    if target:
        named.remove(target.name)
    for name in sorted(flags.keys() & named):
        function, result = scope.make_temp(place), scope.make_temp(place)
        steps.append(numba_ir.Assign(numba_ir.Global("require_value", _require_value, place), function, place))
        steps.append(numba_ir.Assign(numba_ir.Expr.call(function, [flags[name]], (), place), result, place))
    return [*steps, statement, *([_set(flags[target.name], True, place)] if target and target.name in flags else [])]


@register_pass(mutates_CFG=False, analysis_only=True)
class RefuseTruthAsMove(AnalysisPass):
    """Refuses a strategy that returns a bool on one path and a number on another. Numba would make True a 1."""

    _name = "montecard_refuse_truth_as_move"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        sources: dict[str, list[Any]] = {}
        waiting = []
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(numba_ir.Assign):
                sources.setdefault(assignment.target.name, []).append(assignment)
            waiting += [each.value for each in block.find_insts(numba_ir.Return)]
        while waiting and not isinstance(state.return_type, types.Boolean):
            for assignment in sources.pop(waiting.pop().name, ()):
                if origins := _origins(assignment.value):
                    waiting += origins
                elif _is_truth(assignment, state.typemap):
                    raise errors.TypingError(
                        "this can make the result True or False, which is not a move", loc=assignment.loc
                    )
        return False


def _origins(value: Any) -> list[Any]:
    """The variables that a value is a mere copy of."""
    if isinstance(value, numba_ir.Expr) and value.op in ("cast", "phi"):
        copied = [value.value] if value.op == "cast" else value.incoming_values
        return [each for each in copied if each is not numba_ir.UNDEFINED]
    return [value] if isinstance(value, numba_ir.Var) else []


def _is_truth(assignment: Any, kinds: Any) -> bool:
    is_constant = isinstance(assignment.value, numba_ir.Const) and isinstance(assignment.value.value, bool)
    return is_constant or isinstance(kinds[assignment.target.name], types.Boolean)
