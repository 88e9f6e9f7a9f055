"""What a house rule can do in Moustache. These names are public, as `steps("moustache")`."""

from montecard.sim.games.moustache.cards import MONKEY, PIGEON, UNICORN, colour_of, number_of
from montecard.sim.games.moustache.state import State
from montecard.sim.kit import kernel

__all__ = ["MONKEY", "PIGEON", "UNICORN", "add_stars", "colour_of", "number_of"]


@kernel
def add_stars(state: State, seat: int, stars: int) -> None:
    """The seat's team gets stars for this round, or loses them."""
    state.view.team_stars[state.view.team[seat]] += stars
