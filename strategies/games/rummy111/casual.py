"""A newcomer, who sorts upwards by eye, and neither counts cards nor thinks of the end moves."""

from montecard.sim.games.rummy111.hands import band_of
from montecard.sim.games.rummy111.state import CALL, CALLING, HIGHEST, LOWEST, PLACING, REPLACE, SLOTS, Hand, View
from montecard.sim.kit import Record, Stream, has_bit, highest_bit, kernel, lowest_bit, outlined, random_bit
from montecard.strategies.contract import Strategy
from montecard.strategies.games.rummy111.reference import position_for, take_blind

ROOM = 4  # numbers that it likes to leave for each position still to be filled
NOWHERE = -1


@kernel
def leaves_room(lower: int, higher: int, between: int) -> bool:
    """Whether there are numbers enough between two cards for the positions between them."""
    return higher - lower > between * ROOM


@outlined
def looks_right(hand: Hand, settled: int, position: int, card: int) -> bool:
    """Whether a card is about where it belongs, and in order with the settled positions on both sides."""
    left = highest_bit(settled & (1 << position) - 1)
    right = min(lowest_bit(settled & -(2 << position)), hand.size)
    lower = hand.cards[left] if left >= 0 else LOWEST - 1
    higher = hand.cards[right] if right < hand.size else HIGHEST + 1
    return (
        abs(band_of(card, hand.size) - position) <= 1
        and leaves_room(lower, card, position - left - 1)
        and leaves_room(card, higher, right - position - 1)
    )


@kernel
def settled_positions(hand: Hand) -> int:
    """The set of positions whose cards look right, going from the left."""
    settled = 0
    for position in range(hand.size):
        settled |= int(looks_right(hand, settled, position, hand.cards[position])) << position
    return settled


@kernel
def open_position(hand: Hand, settled: int, card: int) -> int:
    """An unsettled position at which a card looks right, or NOWHERE."""
    band = band_of(card, hand.size)
    for position in (band, band - 1, band + 1):
        if 0 <= position < hand.size and not has_bit(settled, position) and looks_right(hand, settled, position, card):
            return position
    return NOWHERE


def casual(view: View, params: Record, memory: Record, rng: Stream) -> int:
    """Takes and places any card that looks about right, and calls at once."""
    if view.phase == CALLING:
        return CALL
    hand, settled = view.hand, settled_positions(view.hand)
    if view.phase == PLACING:
        position, unsettled = open_position(hand, settled, view.taken), (1 << hand.size) - 1 - settled
        if position == NOWHERE:
            position = random_bit(rng, unsettled) if unsettled else position_for(hand, view.taken)
        return REPLACE + position
    for slot in range(SLOTS):
        if view.market[slot] > 0 and open_position(hand, settled, view.market[slot]) != NOWHERE:
            return slot
    return take_blind(view)


CASUAL = Strategy("casual", "sorts upwards by eye, and keeps any card that looks about right", casual)
