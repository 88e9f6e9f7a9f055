"""What a house rule can do in MyRummy 111. These names are public, as `steps("rummy111")`."""

from montecard.sim.games.rummy111.state import State
from montecard.sim.kit import kernel

__all__ = ["add_points", "clowns_on"]


@kernel
def add_points(state: State, seat: int, points: int) -> None:
    """The seat's total rises or falls. Whether it has reached the target is seen at the end of the round."""
    state.view.totals[seat] += points


@kernel
def clowns_on(state: State, card: int) -> int:
    """The clowns on a card."""
    return state.view.rules.clowns[card]
