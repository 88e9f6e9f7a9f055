"""The features and facts that text strategies have for Moustache."""

from collections.abc import Callable

from montecard.sim.games.moustache.cards import (
    CHAMELEON,
    COLOURS,
    FIRST_CHAMELEON,
    GREENS,
    JOKER,
    MONKEY,
    NO_CARD,
    NUMBERS,
    PIGEON,
    PLAIN,
    UNICORN,
    all_of_colour,
    colour_of,
    number_of,
)
from montecard.sim.games.moustache.moves import ACTION_NAMES, legal_moves
from montecard.sim.games.moustache.objectives import EFFECTS, FEWEST_STARS, REVERSE_COLOURS
from montecard.sim.games.moustache.rounds import par_lead, star_count
from montecard.sim.games.moustache.rules import trick_number
from montecard.sim.games.moustache.state import (
    CROWN_TEAM,
    NOBODY,
    PLAYING,
    ROUNDS,
    Trick,
    View,
    after_leader,
    applies,
    hand_size,
    in_small_team,
    par,
    team_size,
    token_total,
)
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
from montecard.sim.kit import (
    Action,
    Fact,
    Feature,
    Row,
    Seats,
    blank,
    copy_record,
    count_bits,
    either,
    has_bit,
    kernel,
    left_of,
)

ALL = ACTION_NAMES


@kernel
def is_ally(view: View, seat: int) -> bool:
    """Whether a seat is in the mover's team."""
    return view.team[seat] == view.team[view.seat]


@kernel
def star_sign(view: View) -> int:
    """1 while stars are wanted, -1 under fewest_stars."""
    return either(applies(view, FEWEST_STARS), -1, 1)


@kernel
def strength(view: View, card: int) -> int:
    """A plain card's rank by colour and number, from 0 to 43. A chameleon ranks as the second strongest colour."""
    colour = colour_of(card)
    if colour == JOKER:
        return either(card == UNICORN, FIRST_CHAMELEON, -1)
    rank = either(applies(view, REVERSE_COLOURS), 3 - colour, colour) if has_bit(PLAIN, card) else 2
    return NUMBERS * rank + number_of(card)


@kernel
def winning_seat(view: View) -> int:
    """Who would win the trick as it lies, or NOBODY."""
    card = winning_card(view, view.trick, animals_left(view, view.trick))
    return NOBODY if card == NO_CARD else view.played_by[card]


@kernel
def winning_seat_after(view: View, card: int) -> int:
    """Who would win the trick with one more card from the mover, or NOBODY."""
    trick = blank(Trick)
    copy_record(trick, view.trick)
    lay(view, trick, card)
    best = winning_card(view, trick, animals_left(view, trick))
    return NOBODY if best == NO_CARD else either(best == card, view.seat, view.played_by[best])


@kernel
def is_ours(view: View, seat: int) -> int:
    """1 if a seat, which may be NOBODY, is in the mover's team."""
    return int(seat != NOBODY and is_ally(view, seat))


@kernel
def _rivals_after(view: View) -> int:
    count, seat = 0, view.seat
    for _ in range(view.players - view.trick.size - 1 if view.phase == PLAYING else 0):
        seat = left_of(view, seat)
        count += not is_ally(view, seat)
    return count


@kernel
def _stronger_out(view: View, card: int) -> int:
    out, count = view.rules.deck & PLAIN & ~(view.played | view.own.hand | view.own.reserve), 0
    for colour in range(4):
        beaten = min(max(strength(view, card) - strength(view, NUMBERS * colour) + 1, 0), NUMBERS)
        count += count_bits((out & all_of_colour(colour)) >> NUMBERS * colour + beaten)
    return count


@kernel
def _swing(view: View, card: int) -> int:
    stars = star_sign(view) * (stars_on(view, animals_left(view, view.trick)) + view.stars[card])
    return stars if is_ours(view, winning_seat_after(view, card)) else -stars


def _moves_of(phase: int) -> Callable[[View, Row], int]:
    @kernel
    def moves_in_phase(view: View, moves: Row) -> int:
        return legal_moves(view, moves) if view.phase == phase else 0

    return moves_in_phase


def _in_force(objective: int) -> Callable[[View], int]:
    return lambda view: int(applies(view, objective))


def _is_card(card: int) -> Callable[[View, int], int]:
    return lambda view, move: int(move == card)


_ACTION_DOCS = (
    "play a card to the trick",
    "pick a card for your left neighbour, under pass_three or zero_passes",
    "lay a card aside for the last trick, under reserve_last",
    "pick an animal from the trick with your Monkey",
)
ACTIONS = tuple(Action(name, _ACTION_DOCS[phase], _moves_of(phase)) for phase, name in enumerate(ACTION_NAMES))

FEATURES = (
    Feature("round", "1 to 4", lambda view: view.round + 1),
    Feature("trick", "1 for the round's first trick, and so on", trick_number),
    Feature("hand", "cards in your hand", lambda view: hand_size(view, view.seat)),
    Feature("position", "your place in the trick: 1 if you lead", lambda view: view.trick.size + 1),
    Feature("is_last", "1 if your card ends the trick", lambda view: int(view.trick.size == view.players - 1)),
    Feature("rivals_after", "players of the other team who play after you in this trick", _rivals_after),
    Feature("trick_stars", "stars in the trick so far", lambda view: stars_on(view, animals_left(view, view.trick))),
    Feature("ally_winning", "1 if the trick as it lies is your team's", lambda view: is_ours(view, winning_seat(view))),
    Feature("pigeon_played", "1 if the Pigeon is in the trick", lambda view: int(has_bit(view.trick.cards, PIGEON))),
    Feature(
        "can_follow", "1 if you hold a card of the lead colour", lambda view: int(view.own.hand & view.trick.lead != 0)
    ),
    Feature("star_sign", "1 while stars are wanted, -1 under fewest_stars", star_sign),
    Feature("team_stars", "your team's count in this round", lambda view: star_count(view, view.team[view.seat])),
    Feature("rival_stars", "the other team's count", lambda view: star_count(view, 1 - view.team[view.seat])),
    Feature("team_tricks", "tricks won by your team in this round", lambda view: view.tricks_won[view.team[view.seat]]),
    Feature("rival_tricks", "tricks won by the other team", lambda view: view.tricks_won[1 - view.team[view.seat]]),
    Feature("team_size", "players in your team", lambda view: team_size(view, view.seat)),
    Feature("small_team", "1 if your team is the smaller", lambda view: int(in_small_team(view, view.seat))),
    Feature("crown_team", "1 if your team has the crown", lambda view: int(view.team[view.seat] == CROWN_TEAM)),
    Feature("left_is_ally", "1 if you would pass to your team", lambda view: is_ours(view, left_of(view, view.seat))),
    Feature("tokens", "your tokens added up", lambda view: token_total(view.own)),
    Feature(
        "par_lead",
        "your total less the best of the others', with every token at its mean",
        lambda view: par_lead(view, view.seat, ROUNDS),
    ),
    Feature("objectives", "how many are in force", lambda view: count_bits(view.in_force)),
    *(
        Feature(name, f"1 if in force: {effect}", _in_force(place))
        for place, (name, effect) in enumerate(EFFECTS.items())
    ),
    Feature("colour", "the card's colour", lambda view, move: colour_of(move), ALL, COLOURS),
    Feature("number", "its number; -1 for a joker", lambda view, move: -1 if move >= PIGEON else number_of(move), ALL),
    Feature("stars", "its stars under the objectives in force", lambda view, move: view.stars[move], ALL),
    Feature(
        "strength",
        "its rank by colour and number, 0 to 43; the Unicorn 44, other jokers -1, a chameleon as the second colour",
        strength,
        ALL,
    ),
    Feature("stronger_out", "plain cards of higher strength that are neither played nor yours", _stronger_out, ALL),
    Feature(
        "colour_length",
        "cards of its colour in your hand, less those picked",
        lambda view, move: count_bits((view.own.hand & ~view.own.picked) >> NUMBERS * colour_of(move) & GREENS),
        ALL,
    ),
    Feature("is_pigeon", "1 for the Pigeon", _is_card(PIGEON), ALL),
    Feature("is_unicorn", "1 for the Unicorn", _is_card(UNICORN), ALL),
    Feature("is_monkey", "1 for the Monkey", _is_card(MONKEY), ALL),
    Feature(
        "wins",
        "1 if the card would win the trick as it then lies",
        lambda view, move: int(winning_seat_after(view, move) == view.seat),
        ("play",),
    ),
    Feature(
        "team_wins",
        "1 if your team would win the trick as it then lies",
        lambda view, move: is_ours(view, winning_seat_after(view, move)),
        ("play",),
    ),
    Feature(
        "swing",
        "trick_stars plus the card's, negated if team_wins is 0, and again under fewest_stars",
        _swing,
        ("play",),
    ),
    Feature(
        "profit",
        "swing less what the card is worth keeping: a tenth of its strength, negated under fewest_stars",
        lambda view, move: (10 * _swing(view, move) - star_sign(view) * strength(view, move)) / 10,
        ("play",),
    ),
)


@kernel
def partners(view: View) -> int:
    """The set of the mover's team-mates."""
    return view.members[view.team[view.seat]] ^ 1 << view.seat


@kernel
def winner(view: View) -> int:
    """Whoever would win the trick as it lies, as a set of seats."""
    seat = winning_seat(view)
    return 0 if seat == NOBODY else 1 << int(seat)


@kernel
def lacks(view: View, seat: int, card: int) -> int:
    """1 if a seat is known to hold none of a card's colour."""
    if colour_of(card) >= CHAMELEON:
        return 0
    colour = all_of_colour(colour_of(card))
    if seat == view.seat:
        return int(view.own.hand & colour == 0)
    return int(view.stretches[view.passes].lacks[seat] & colour == colour)


SEAT_WORDS = (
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
