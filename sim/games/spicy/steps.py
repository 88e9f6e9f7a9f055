"""What a house rule can do in Spicy. These names are public, as `steps("spicy")`."""

from montecard.sim.games.spicy import rules
from montecard.sim.games.spicy.cards import NUMBER_WILD, PASS, SPICE_WILD, number_of, spice_of
from montecard.sim.games.spicy.state import State
from montecard.sim.kit import OVER, outlined

__all__ = ["NUMBER_WILD", "PASS", "SPICE_WILD", "draw", "number_of", "spice_of"]


@outlined
def draw(state: State, seat: int, count: int) -> None:
    """The seat draws cards, and the game ends if World's End shows. Once the game is over, nothing is drawn."""
    if state.mover != OVER and count > 0:
        rules.draw(state, seat, count)
        rules.end_if_worlds_end(state)
