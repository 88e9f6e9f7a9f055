"""Compiles montecard's own functions on their first use, and only then imports the compiler, which is slow to load."""

import functools
from collections.abc import Callable

from montecard.sim.kernel.records import Record


@functools.cache
def compiled_once(function: Callable[..., None], vectorised: bool = False) -> Callable[..., None]:
    """A function of arrays, compiled."""
    from montecard.sim.compiler.graph import compiled, compiled_sums

    return compiled_sums(function) if vectorised else compiled(function)


@functools.cache
def address_once(choose: Callable[..., int], *layouts: type[Record]) -> int:
    """The address of a compiled function of records, such as a program that serves every game."""
    from montecard.sim.compiler.graph import compiled_address

    return compiled_address(choose, layouts)
