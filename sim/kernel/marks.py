"""Marks for the functions that are compiled.

A kernel stays a plain Python function, so that it can also run uncompiled, with the same results and real tracebacks.
`sim.compiler` compiles it on demand, along with all that it calls.

A kernel's docstring is part of its fingerprint, under which the sums of users' Python strategies are stored. So a
kernel that the manual gives to users keeps the docstring that it has, or has a comment instead.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Marks a function to be compiled, and inlined into its callers."""
    vars(function)["compiled_as"] = "inline"
    return function


def outlined(function: Function) -> Function:
    """Marks a function to be compiled but not inlined: long or rare work would slow the compiler or the loop."""
    vars(function)["compiled_as"] = "call"
    return function


def trusted(function: Function) -> Function:
    """Marks a kernel that reaches only built-in code. It has no bounds checks, even where its caller has them."""
    vars(function)["is_trusted"] = True
    return kernel(function)


def primitive(function: Function) -> Function:
    """Marks a function as the Python version of the intrinsic of the same name in `sim.compiler.internals`."""
    vars(function)["compiled_as"] = "primitive"
    return function
