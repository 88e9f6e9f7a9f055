"""Gives the `while` loops of a user's game a limit, since compiled code that never returns cannot be stopped."""

import ast
import contextlib
import functools
import linecache
from collections.abc import Callable, Sequence
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from montecard.sim.compiler.reach import codes_in, plain_function, read_code

MOST_ROUNDS = 1_000_000


class EndlessLoopError(RuntimeError):
    def __str__(self) -> str:
        return f"this while loop had not ended after {MOST_ROUNDS:,} rounds"


class _Limiter(ast.NodeTransformer):
    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        count = f"_rounds_{loop.col_offset}"
        added = ast.parse(f"{count} = 0\n{count} += 1\nif {count} > {MOST_ROUNDS}: raise EndlessLoopError")
        for node in ast.walk(added):
            ast.copy_location(node, loop.test)
        loop.body[:0] = added.body[1:]
        return [added.body[0], loop]


def _key(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_firstlineno, read_code(code)[0]


@functools.lru_cache(maxsize=32)
def _limited_codes(text: str, path: str) -> dict[object, CodeType]:
    """For the code of each function with a loop, that with the limit. Code whose source is stale is not found."""
    with contextlib.suppress(SyntaxError, ValueError):
        trees = (ast.parse(text), _Limiter().visit(ast.parse(text))) if "while" in text else ()
        usual, limited = (codes_in(compile(tree, path, "exec", dont_inherit=True)) for tree in trees)
        return {_key(old): new for old, new in zip(usual, limited, strict=True) if old != new}
    return {}


def limiter(functions: Sequence[FunctionType]) -> Callable[[Any], Any]:
    """Maps the functions to copies that have the limit and call one another. The user's own stay as they are."""
    codes = {}
    for function in functions:
        path = function.__code__.co_filename
        limited = _limited_codes("".join(linecache.getlines(path)), path)
        codes[function] = limited.get(_key(function.__code__), function.__code__)
    if all(code is function.__code__ for function, code in codes.items()):
        return lambda item: item
    scopes = {id(function.__globals__): function.__globals__ for function in functions}
    modules = {key: ModuleType(scope.get("__name__", "")) for key, scope in scopes.items()}
    cells = {id(cell): (cell, CellType()) for function in functions for cell in function.__closure__ or ()}
    copies = {}
    for function, code in codes.items():
        closure = tuple(cells[id(cell)][1] for cell in function.__closure__ or ())
        scope = vars(modules[id(function.__globals__)])
        scope.update(function.__globals__, EndlessLoopError=EndlessLoopError)
        copies[function] = copy = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
        copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, dict(vars(function))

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
