"""MyRummy 111's reference strategy: a fixed baseline, which never changes."""

from montecard.sim.games.rummy111.hands import band_of
from montecard.sim.games.rummy111.state import CALL, CALLING, PLACING, REFRESH, REPLACE, SLOTS, Hand, View
from montecard.sim.kit import Record, Stream, kernel
from montecard.strategies.contract import Strategy


@kernel
def is_home(hand: Hand, position: int) -> bool:
    """Whether the card at a position is in that position's band: its equal share of the range of numbers."""
    return band_of(hand.cards[position], hand.size) == position


@kernel
def take_blind(view: View) -> int:
    """The move that takes the first face-down card or, if there is none, that refreshes the market."""
    for slot in range(SLOTS):
        if view.market[slot] <= 0:
            return slot
    return REFRESH


@kernel
def position_for(hand: Hand, card: int) -> int:
    """The position of a card's band or, if a card of that band is there, the first with a misplaced card."""
    belongs = band_of(card, hand.size)
    if is_home(hand, belongs):
        for position in range(hand.size):
            if not is_home(hand, position):
                return position
    return belongs


def bands(view: View, params: Record, memory: Record, rng: Stream) -> int:
    """Takes a face-up card whose band is still open, or else a face-down one."""
    if view.phase == CALLING:
        return CALL
    if view.phase == PLACING:
        return REPLACE + position_for(view.hand, view.taken)
    for slot in range(SLOTS):
        if view.market[slot] > 0 and not is_home(view.hand, band_of(view.market[slot], view.hand.size)):
            return slot
    return take_blind(view)


BANDS = Strategy("bands", "gives each position an equal band of numbers, and fills them in ascending order", bands)
