"""The only package that touches Numba's internals."""

from montecard.sim.compiler.internals import vectors  # noqa: F401, since it adds to PRIMITIVES
from montecard.sim.compiler.internals.dispatch import Role, address, checks_everything, dispatcher, is_cached
from montecard.sim.compiler.internals.intrinsics import PRIMITIVES
from montecard.sim.compiler.internals.record_types import numba_type

__all__ = ["PRIMITIVES", "Role", "address", "checks_everything", "dispatcher", "is_cached", "numba_type"]
