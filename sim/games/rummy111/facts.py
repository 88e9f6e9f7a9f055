"""What text strategies can say of any seat at MyRummy 111: mostly what its face-up takes give away."""

from montecard.sim.games.rummy111.features import card_of, dropped
from montecard.sim.games.rummy111.hands import band_of, mirrored
from montecard.sim.games.rummy111.state import View
from montecard.sim.kit import Fact, kernel, outlined


@kernel
def known_cards(view: View, seat: int) -> int:
    count = 0
    for position in range(view.hand_sizes[seat]):
        count += view.known[seat].cards[position] > 0
    return count


@kernel
def slope(view: View, seat: int) -> int:
    """Above 0 if the cards that the seat is known to hold suit an ascending hand better than a descending one."""
    size, lean = view.hand_sizes[seat], 0
    for position in range(size):
        card = int(view.known[seat].cards[position])
        if card > 0:
            lean += abs(band_of(mirrored(card), size) - position) - abs(band_of(card, size) - position)
    return lean


@outlined
def wants(view: View, seat: int, card: int) -> int:
    """Whether the card's place in an evenly spread hand is free of the known cards, and in order with them all."""
    size, lean = view.hand_sizes[seat], slope(view, seat)
    if card == 0 or lean == 0:
        return 0
    place = band_of(card if lean > 0 else mirrored(card), size)
    for position in range(size):
        known = int(view.known[seat].cards[position])
        if known > 0 and (known - card) * (position - place) * lean <= 0:
            return 0
    return 1


FACTS = (
    Fact("score", "its points from finished rounds", lambda view, seat: view.totals[seat]),
    Fact("to_target", "the points that it lacks", lambda view, seat: view.rules.target - view.totals[seat]),
    Fact("hand", "cards in its hand", lambda view, seat: view.hand_sizes[seat]),
    Fact("known", "cards that it took face up and still holds", known_cards),
    Fact(
        "wants",
        "1 if the card lies face up and would fill a gap among the cards that it took face up, in the order they show",
        lambda view, seat, move: wants(view, seat, card_of(view, move)),
        ("take",),
    ),
    Fact(
        "wants_dropped",
        "1 if the card pushed out would fill such a gap",
        lambda view, seat, move: wants(view, seat, dropped(view, move)),
        ("place",),
    ),
)
