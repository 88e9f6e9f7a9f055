"""Random numbers for users' code: a `below` that checks its argument, and the refusal of unseeded generators."""

import re
from types import ModuleType

from montecard.sim.compiler.reach import Reach, Use, home_of
from montecard.sim.errors import InputError
from montecard.sim.kernel import streams
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel

_UNSEEDED = ("random.", "_random.", "secrets.", "numpy.random.")
_CALLED_BARE = re.compile(r"(PUSH_NULL None )?(PRE)?CALL 0")
_LOOKED_INTO = re.compile(r"LOAD_(ATTR|METHOD)|STORE|IMPORT_FROM|POP_TOP|SWAP")


def _is_unseeded(use: Use) -> bool:
    """Whether code uses an unseeded random source. A generator given a seed passes: replaying games tests it."""
    if not f"{home_of(use.value)}.".startswith(_UNSEEDED) or (
        _LOOKED_INTO.match(use.then) and isinstance(use.value, ModuleType)
    ):
        return False
    makes_one = isinstance(use.value, type) or getattr(use.value, "__name__", "") == "default_rng"
    return not makes_one or bool(_CALLED_BARE.match(use.then)) or use.value.__name__ == "SystemRandom"


def refuse_other_luck(reach: Reach, advice: str) -> None:
    """Refuses code that draws random numbers which the seed does not fix."""
    for use in filter(_is_unseeded, reach.uses):
        raise InputError(
            f"{use.place}: the seed does not fix these random numbers, so no game could be replayed. {advice}",
            code="unseeded_luck",
        )


@kernel
def below(rng: streams.Stream, n: int) -> int:
    """A whole number from 0 to n - 1."""
    if rarely(n < 1 or n != int(n)):
        raise ValueError("below(rng, n) takes a whole number n of 1 or more")
    return streams.below(rng, int(n))
