"""Random numbers for users' strategies, whose arguments need the checks that built-in kernels go without."""

from montecard.sim.kernel import streams
from montecard.sim.kernel.bits import rarely
from montecard.sim.kernel.marks import kernel


@kernel
def below(rng: streams.Stream, n: int) -> int:
    """A whole number from 0 to n - 1."""
    if rarely(n < 1 or n != int(n)):
        raise ValueError("below(rng, n) takes a whole number n of 1 or more")
    return streams.below(rng, int(n))
