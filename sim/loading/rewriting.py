"""Copies the functions of a user's game with three changes, which Numba needs and their author should not have to make.

`while` loops get a limit, since compiled code that never returns cannot be stopped. Generator expressions, which do
not compile, become loops or lists. A function that returns its moves writes them in place, since making a list for
each decision would take longer than all the rest.
"""

import ast
import contextlib
import copy
import functools
import inspect
import linecache
from collections.abc import Callable, Collection, Sequence
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from montecard.sim.compiler.reach import codes_in, plain_function, read_code
from montecard.sim.kernel.marks import kernel
from montecard.sim.model.parts import lister
from montecard.sim.zones.moving import any_zone

MOST_ROUNDS = 1_000_000
_LISTS = (ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp)
_HARMLESS = (ast.Name, ast.Constant, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Load)
# For these functions of a comprehension: the step and result of a loop that makes no list, and the way with a list.
_FOLDS = {
    "sum": ("_total += X", "_total", "sum(X)"),
    "any": ("if X: return True", "False", "sum([1 if each else 0 for each in X]) > 0"),
    "all": ("if not X: return False", "True", "sum([0 if each else 1 for each in X]) == 0"),
}


class EndlessLoopError(RuntimeError):
    """Raised by a user's `while` loop that has passed its limit."""

    def __str__(self) -> str:
        return f"this while loop had not ended after {MOST_ROUNDS:,} rounds"


def _code(text: str, at: ast.AST, **parts: Any) -> list[Any]:
    """Parses `text` into statements at the line of `at`, replacing each name in `parts` by its syntax tree."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> Any:
            return parts.get(name.id, name)

    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return Filler().visit(tree).body


class _Easer(ast.NodeTransformer):
    """Limits the `while` loops of a syntax tree, and turns its generator expressions into loops or lists."""

    helpers: list[ast.stmt] | None = None  # functions to define before this statement; None where none could see enough

    def __init__(self, zones: Collection[str] = ()) -> None:
        self.zones = zones  # the names of the state's fields of zones

    def _is_zone(self, node: ast.expr) -> bool:
        field = node.value if isinstance(node, ast.Subscript) else node
        return isinstance(field, ast.Attribute) and field.attr in self.zones

    def visit(self, node: Any) -> Any:
        match node:  # a loop over zones of different rooms needs them to be of one type
            case (
                ast.For(iter=ast.Tuple(items) | ast.List(items))
                | ast.comprehension(iter=ast.Tuple(items) | ast.List(items))
            ) if items and all(map(self._is_zone, items)):
                alike = [_code("any_zone(X)", item, X=item)[0].value for item in items]
                node.iter = ast.copy_location(ast.Tuple(alike, ast.Load()), node.iter)
        if not isinstance(node, ast.stmt | ast.Lambda | ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp):
            return super().visit(node)
        outer, self.helpers = self.helpers, [] if isinstance(node, ast.stmt) else None
        changed = super().visit(node)
        helpers, self.helpers = self.helpers, outer
        return [*helpers, *(changed if isinstance(changed, list) else [changed])] if helpers else changed

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        count = f"_rounds_{loop.col_offset}"
        first, *each = _code(
            f"{count} = 0\n{count} += 1\nif {count} > {MOST_ROUNDS}: raise EndlessLoopError", loop.test
        )
        loop.body[:0] = each
        return [first, loop]

    def visit_GeneratorExp(self, items: ast.GeneratorExp) -> ast.expr:
        self.generic_visit(items)
        return ast.copy_location(ast.ListComp(items.elt, items.generators), items)

    def visit_Call(self, call: ast.Call) -> ast.expr:
        self.generic_visit(call)
        match call:
            case ast.Call(ast.Name(name), [ast.ListComp(item, loops) as items], []) if name in _FOLDS:
                step, end, on_list = _FOLDS[name]
                if self.helpers is None:
                    return _code(on_list, call, X=items)[0].value
                (helper,) = _code(f"def _{name}_{call.lineno}_{call.col_offset}(): _total = 0; return {end}", call)
                helper.body[1:1] = _loops(loops, _code(step, call, X=item))
                self.helpers.append(helper)
                return _code(f"{helper.name}()", call)[0].value
        return call


def _loops(loops: Sequence[ast.comprehension], steps: list[ast.stmt]) -> list[ast.stmt]:
    """Turns a comprehension's clauses into nested `for` and `if` statements around `steps`."""
    for loop in reversed(loops):
        for test in reversed(loop.ifs):
            steps = [ast.copy_location(ast.If(test, steps, []), test)]
        steps = [ast.copy_location(ast.For(loop.target, loop.iter, steps, []), loop.iter)]
    return steps


def _is_list(node: ast.expr) -> bool:
    return isinstance(node, _LISTS) or (isinstance(node, ast.BinOp) and (_is_list(node.left) or _is_list(node.right)))


def _filtered(loops: Sequence[ast.comprehension], move: ast.expr) -> list[ast.stmt]:
    """Loops that write every candidate move and count those that pass, since a branch on the cards is hard to predict.

    There are none if working out a move that does not pass could fail.
    """
    *outer, last = loops
    if not last.ifs or not all(isinstance(node, _HARMLESS) for node in ast.walk(move)):
        return []
    test = ast.BoolOp(ast.And(), last.ifs) if last.ifs[1:] else last.ifs[0]
    text = "_passes = bool(T)\nif _count < len(_moves) or _passes: _moves[_count] = X\n_count += _passes"
    steps = _code(text, move, X=move, T=ast.copy_location(test, move))
    return _loops([*outer, ast.comprehension(last.target, last.iter, [], 0)], steps)


class _MoveWriter(ast.NodeTransformer):
    """Rewrites a function that returns or yields moves to write them into `_moves` and return their count."""

    def __init__(self, yields: bool) -> None:
        self.yields = yields

    def visit_FunctionDef(self, inner: ast.FunctionDef) -> ast.stmt:
        return inner

    def visit_Return(self, end: ast.Return) -> list[ast.stmt]:
        written = [] if self.yields else self.each(end.value or ast.copy_location(ast.Constant(None), end))
        return written + _code("return _count", end)

    def visit_Expr(self, step: ast.Expr) -> Any:
        if isinstance(step.value, ast.Yield | ast.YieldFrom) and step.value.value:
            return (self.one if isinstance(step.value, ast.Yield) else self.each)(step.value.value)
        return step

    def one(self, move: ast.expr) -> list[ast.stmt]:
        if isinstance(move, ast.Starred):
            return self.each(move.value)
        return _code("_moves[_count] = X\n_count += 1", move, X=move)

    def each(self, moves: ast.expr) -> list[ast.stmt]:
        match moves:
            case ast.List(items) | ast.Tuple(items):
                return [step for item in items for step in self.one(item)] or _code("pass", moves)
            case ast.IfExp(test, first, second):
                return [ast.copy_location(ast.If(test, self.each(first), self.each(second)), moves)]
            case ast.BoolOp(ast.Or(), [first, *others]) if isinstance(first, ast.List | ast.ListComp):
                rest = ast.copy_location(ast.BoolOp(ast.Or(), others), moves) if others[1:] else others[0]
                before = f"_before_{first.lineno}_{first.col_offset}"
                noting, otherwise = _code(f"{before} = _count\nif _count == {before}: pass", first)
                otherwise.body = self.each(rest)
                return [noting, *self.each(first), otherwise]
            case ast.BinOp(left, ast.Add(), right) if _is_list(left) or _is_list(right):
                return self.each(left) + self.each(right)
            case ast.BinOp(ast.List() as items, ast.Mult(), times):
                (loop,) = _code("for _time in range(int(X)): pass", moves, X=times)
                loop.body = self.each(items)
                return [loop]
            case ast.Call(ast.Name("list" | "tuple"), [items], []):
                return self.each(items)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                # Its variables must not become the function's own.
                own = {name.id for loop in loops for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
                for name in set(ast.walk(moves)) - set(ast.walk(loops[0].iter)):
                    if isinstance(name, ast.Name) and name.id in own:
                        name.id = f"_{name.id}_{moves.lineno}_{moves.col_offset}"
                return _filtered(loops, item) or _loops(loops, self.one(item))
        return _code("for _move in X:\n _moves[_count] = _move\n _count += 1", moves, X=moves)


@functools.lru_cache(maxsize=32)
def _parsed(text: str) -> list[ast.AST]:
    with contextlib.suppress(SyntaxError, ValueError):
        return list(ast.walk(ast.parse(text)))
    return []


def _compiled(node: Any, like: CodeType, imports: Sequence[str]) -> CodeType:
    """The code of a function's tree, with the same free variables as `like`."""
    module = ast.parse("".join(f"import {name}\n" for name in imports) + f"def outer({', '.join(like.co_freevars)}): 0")
    outer: Any = module.body[-1]
    outer.body = [node if isinstance(node, ast.FunctionDef) else ast.Expr(node)]
    if isinstance(node, ast.FunctionDef) and node.name not in like.co_freevars:
        outer.body.insert(0, ast.Global([node.name]))
    whole = compile(ast.fix_missing_locations(module), like.co_filename, "exec", dont_inherit=True)
    around = next(code for code in codes_in(whole) if code.co_name == "outer")
    return [code for code in around.co_consts if isinstance(code, CodeType)][-1]


def _tree(code: CodeType) -> tuple[Any, Sequence[str]] | None:
    """A copy of a function's syntax tree, and its file's imported names. None if the source is missing or stale."""
    nodes = _parsed("".join(linecache.getlines(code.co_filename)))
    aliases = [alias for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names]
    imported = [(alias.asname or alias.name).partition(".")[0] for alias in aliases if alias.name != "*"]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda)]
    for node in functions:
        if code.co_firstlineno == [*getattr(node, "decorator_list", ()), node][0].lineno:
            for imports in (imported, []):  # a notebook compiles each statement alone
                with contextlib.suppress(SyntaxError):
                    if read_code(_compiled(node, code, imports))[0] == read_code(code)[0]:
                        tree: Any = copy.deepcopy(node)
                        tree.decorator_list, tree.args.defaults = [], []  # they have been worked out already
                        return tree, imports
    return None


def _eased(code: CodeType, zones: Collection[str]) -> CodeType:
    if (found := _tree(code)) and ast.dump(found[0]) != ast.dump(eased := _Easer(zones).visit(found[0])):
        return _compiled(eased, code, found[1])
    return code


def _writing_moves(code: CodeType, zones: Collection[str]) -> CodeType | None:
    if not (found := _tree(code)):
        return None
    (tree, imports), yields = found, bool(code.co_flags & inspect.CO_GENERATOR)
    (function,) = _code(f"def {code.co_name.strip('<>')}_({code.co_varnames[0]}, _moves): _count = 0", tree)
    steps = [ast.copy_location(ast.Return(tree.body), tree)] if isinstance(tree, ast.Lambda) else tree.body
    function.body += _MoveWriter(yields).visit(ast.Module(steps, [])).body
    function.body += _code("return _count" if yields else "raise TypeError('it must return its moves')", tree)
    written = _compiled(_Easer(zones).visit(function), code, imports)
    return None if written.co_flags & inspect.CO_GENERATOR else written


def rewriter(functions: Sequence[FunctionType], zones: Collection[str] = ()) -> Callable[[Any], Any]:
    """Returns a map from each function to its rewritten copy. The copies call one another; originals are unchanged."""
    codes = {function: _eased(function.__code__, zones) for function in functions}
    copied = _copier(codes) if any(code is not each.__code__ for each, code in codes.items()) else lambda item: item

    def rewritten(item: Any) -> Any:
        if (written := getattr(item, "stands_for", None)) is None:
            return copied(item)
        eased, code = copied(written), _writing_moves(written.__code__, zones)
        if code is None or code.co_freevars != eased.__code__.co_freevars:
            return lister(eased)
        return kernel(FunctionType(code, eased.__globals__, written.__name__, None, eased.__closure__))

    return rewritten


def _copier(codes: dict[FunctionType, CodeType]) -> Callable[[Any], Any]:
    functions = list(codes)
    scopes = {id(function.__globals__): function.__globals__ for function in functions}
    modules = {key: ModuleType(scope.get("__name__", "")) for key, scope in scopes.items()}
    cells = {id(cell): (cell, CellType()) for function in functions for cell in function.__closure__ or ()}
    copies = {}
    for function, code in codes.items():
        closure = tuple(cells[id(cell)][1] for cell in function.__closure__ or ())
        scope = vars(modules[id(function.__globals__)])
        scope.update(function.__globals__, EndlessLoopError=EndlessLoopError, any_zone=any_zone)
        copies[function] = twin = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
        twin.__kwdefaults__, twin.__dict__ = function.__kwdefaults__, dict(vars(function))

    def copied(item: Any) -> Any:
        if isinstance(plain_function(item), FunctionType):
            return copies.get(plain_function(item), item)
        if isinstance(item, ModuleType):
            return modules.get(id(vars(item)), item)
        return tuple(map(copied, item)) if type(item) is tuple else item

    for module in modules.values():
        vars(module).update({name: copied(item) for name, item in vars(module).items()})
    for cell, copy_of_cell in cells.values():
        with contextlib.suppress(ValueError):  # not filled yet
            copy_of_cell.cell_contents = copied(cell.cell_contents)
    return copied
