"""What the Markov chains of determinizations share: their state, their kernels and the Metropolis threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.sim.engine.driver import Workplace
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, reals, small, whole, wholes
from montecard.sim.kernel.streams import Stream, uniform

MISTAKES = 0.05  # the share of moves that are taken to be made at random
WINDOW = 96  # moves taken back, at most


class Chain(Record):
    """The state of the Markov chain. Its arrays are indexed by move taken back, the latest first."""

    costs: Row = reals(WINDOW, "minus the log of its likelihood")
    is_mistake: Row = small(WINDOW)
    window: int = whole("how many moves may be taken back; 0 gives the game's own `sample`")
    steps: int = whole("how many are")
    weighed: int = whole("how many of them were the others'")
    weighed_seats: int = whole("the set of those others")
    uses_luck: int = whole("1 if a model has used its luck")
    seats: Row = small(WINDOW, "by move, who made it")
    keys: Row = wholes(WINDOW, "by move, the model's luck")


@dataclass(frozen=True)
class Determinizer:
    """Kernels. The models sit in `work.seats`, and lose their memories. A world's streams must be opened before play.

    first(world, view, chain, work, rng)   deals a world that fits a view; `chain.window` must be set. If none is
                                           found, `world.mover` is OVER
    another(world, chain, work, rng)       moves on to the next
    """

    first: Callable[[Any, Any, Chain, Workplace, Stream], None]
    another: Callable[[Any, Chain, Workplace, Stream], None]
    chain: type[Any] = Chain  # the record that they take as `chain`


@kernel
def mistakes_in(chain: Chain) -> int:
    """How many of the others' moves are mistakes in the chain's present state."""
    count = 0
    for step in range(chain.steps):
        count += chain.is_mistake[step]
    return count


@kernel
def allowance(rng: Stream) -> float:
    """Draws the Metropolis threshold: by how much a proposal may raise the cost and still be accepted."""
    return -math.log(1 - uniform(rng))
