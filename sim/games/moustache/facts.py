"""What text strategies can say of any seat at Moustache."""

from montecard.sim.games.moustache.cards import CHAMELEON, all_of_colour, colour_of
from montecard.sim.games.moustache.features import ALL, winning_seat
from montecard.sim.games.moustache.state import NOBODY, ROUNDS, View, after_leader, hand_size, par
from montecard.sim.kit import Fact, Seats, count_bits, kernel


@kernel
def partners(view: View) -> int:
    return view.members[view.team[view.seat]] ^ 1 << view.seat


@kernel
def winner(view: View) -> int:
    seat = winning_seat(view)
    return 0 if seat == NOBODY else 1 << int(seat)


@kernel
def lacks(view: View, seat: int, card: int) -> int:
    if colour_of(card) >= CHAMELEON:
        return 0
    colour = all_of_colour(colour_of(card))
    if seat == view.seat:
        return int(view.own.hand & colour == 0)
    return int(view.stretches[view.passes].lacks[seat] & colour == colour)


SEATS = (
    Seats("partner", "your team-mate; of two, the first clockwise", partners),
    Seats("partners", "all your team-mates", partners, several=True),
    Seats("rivals", "the other team", lambda view: view.members[1 - view.team[view.seat]], several=True),
    Seats("opener", "whoever leads this trick", lambda view: 1 << view.leader),
    Seats("winner", "whoever would win the trick as it lies", winner),
    Seats("crown", "whoever has the crown", lambda view: 1 << view.crown),
)

FACTS = (
    Fact("score", "its total, with every token at its mean", lambda view, seat: par(view, seat, ROUNDS)),
    Fact("hand", "cards in its hand", hand_size),
    Fact("rounds_won", "rounds that it has won", lambda view, seat: count_bits(int(view.rounds_won[seat]))),
    Fact(
        "has_played",
        "1 if it has played to this trick",
        lambda view, seat: int(after_leader(view, seat) < view.trick.size),
    ),
    Fact("lacks", "1 if it has shown that it has none of the card's colour, since cards were last passed", lacks, ALL),
)
