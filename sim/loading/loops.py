"""Gives a user's `while` loops a limit, since compiled code that never returns cannot be stopped."""

import ast
import contextlib
import functools
import linecache
from types import CodeType, FunctionType

from montecard.sim.loading.reach import codes_in

MOST_ROUNDS = 1_000_000
ENDLESS_LOOP = f"this while loop had not ended after {MOST_ROUNDS:,} rounds"


class _Limiter(ast.NodeTransformer):
    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        count = f"_rounds_{loop.col_offset}"
        added = ast.parse(
            f"{count} = 0\n{count} += 1\nif {count} > {MOST_ROUNDS}: raise RuntimeError({ENDLESS_LOOP!r})"
        )
        for node in ast.walk(added):
            ast.copy_location(node, loop.test)
        loop.body[:0] = added.body[1:]
        return [added.body[0], loop]


@functools.lru_cache(maxsize=32)
def _limited_codes(text: str, path: str) -> list[tuple[CodeType, CodeType]]:
    """Each function's code as it is written, and with its loops limited."""
    trees = ast.parse(text), _Limiter().visit(ast.parse(text))
    usual, limited = (codes_in(compile(tree, path, "exec", dont_inherit=True)) for tree in trees)
    return list(zip(usual, limited, strict=True))


def _steps(code: CodeType) -> tuple[object, ...]:
    constants = [_steps(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_name, code.co_firstlineno, code.co_code, code.co_names, code.co_freevars, constants


def limit_loops(function: FunctionType) -> None:
    """Changes the function in place, so that all its callers get the limit; not if its source is missing or stale."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename))
    if "while" in text:
        with contextlib.suppress(SyntaxError, ValueError):
            for usual, limited in _limited_codes(text, code.co_filename):
                if usual.co_name == code.co_name and _steps(usual) == _steps(code) != _steps(limited):
                    function.__code__ = limited
