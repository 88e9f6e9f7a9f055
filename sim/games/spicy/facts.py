"""What text strategies can say of any seat at Spicy. Counts of past moves go back as far as the history holds."""

from montecard.sim.games.spicy.cards import spice_of
from montecard.sim.games.spicy.features import WITH_A_DECLARATION, declared, times_done, times_shown
from montecard.sim.games.spicy.rules import points
from montecard.sim.games.spicy.state import (
    CHALLENGED,
    COPIED,
    NOBODY,
    PASSED,
    View,
    entry_at,
    entry_card,
    entry_kind,
    entry_seat,
    oldest_entry,
)
from montecard.sim.kit import Fact, Seats, kernel, outlined


@outlined
def challenge_rate(view: View, seat: int) -> float:
    plays = 0
    for index in range(oldest_entry(view), view.history_length):
        entry = entry_at(view, index)
        plays += entry_kind(entry) <= COPIED and entry_seat(entry) != seat
    return times_done(view, seat, CHALLENGED) / max(plays, 1)


@outlined
def spices_passed_on(view: View, seat: int) -> int:
    """The set of the spices that the pile has had when the seat passed."""
    spices, on_pile = 0, 0
    for index in range(oldest_entry(view), view.history_length):
        entry = entry_at(view, index)
        if entry_kind(entry) <= COPIED:
            on_pile = 1 << spice_of(entry_card(entry))
        elif entry_kind(entry) == CHALLENGED:
            on_pile = 0
        elif entry_kind(entry) == PASSED and entry_seat(entry) == seat:
            spices |= on_pile
    return spices


@kernel
def owner(view: View) -> int:
    return 0 if view.owner == NOBODY else 1 << view.owner


SEATS = (Seats("owner", "whoever laid the card that can be challenged", owner),)

FACTS = (
    Fact("score", "its score if the game ended now", points),
    Fact("hand", "cards in its hand", lambda view, seat: view.hand_sizes[seat]),
    Fact("trophies", "its trophies", lambda view, seat: view.trophies[seat]),
    Fact("cards_won", "cards that it has won", lambda view, seat: view.cards_won[seat]),
    Fact("passes", "its passes so far", lambda view, seat: times_done(view, seat, PASSED)),
    Fact("challenges", "its challenges so far", lambda view, seat: times_done(view, seat, CHALLENGED)),
    Fact("challenge_rate", "the share of the other players' plays that it has challenged, 0 to 1", challenge_rate),
    Fact("lies", "its lies that challenges have shown", lambda view, seat: times_shown(view, seat, False)),
    Fact("truths", "its true cards that challenges have shown", lambda view, seat: times_shown(view, seat, True)),
    Fact(
        "passed_on_spice",
        "1 if it has ever passed on a pile of the declared spice",
        lambda view, seat, move: spices_passed_on(view, seat) >> spice_of(declared(view, move)) & 1,
        WITH_A_DECLARATION,
    ),
)
