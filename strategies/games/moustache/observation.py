"""A learned player's inputs in Moustache: the round, the standings, and the expert's value for each card.

Stars are signed so that more is always better.
"""

from montecard.sim.games.moustache.cards import BLUES, CARDS, JOKERS, PIGEON, all_of_colour, colour_of, number_of
from montecard.sim.games.moustache.features import is_ally, is_ours, star_sign, winning_seat, winning_seat_after
from montecard.sim.games.moustache.objectives import NAMES, REVERSE_COLOURS, THREE_TRICKS
from montecard.sim.games.moustache.rounds import star_count
from montecard.sim.games.moustache.state import CROWN_TEAM, PLAYING, ROUNDS, View, applies, par, team_size, token_total
from montecard.sim.games.moustache.tricks import animals_left, stars_on
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    count_bits,
    either,
    has_bit,
    kernel,
    left_of,
    lowest_bit,
    nested,
    reals,
    whole,
    wholes,
    without_lowest,
)
from montecard.strategies.games.moustache.expert import Desk, Weights, best_card, chance_to_win
from montecard.strategies.learned.observation import Observation

GUESSES, OBJECTIVES = 6, len(NAMES)


class Memory(Record):
    """What `look` works out for `look_at`."""

    desk: Desk = nested(Desk)
    advice: int = whole()
    wins: Row = reals(CARDS, "by animal in hand or to be snatched, its chance to win a trick")
    lacks: Row = wholes(2, "the cards that a rival, and an ally, who plays later in this trick has shown not to hold")


class Facts(Record):
    """The learner's inputs about a decision. Stored players know them by these names."""

    phase: int = whole()
    players: int = whole()
    round: int = whole()
    tricks_left: int = whole()
    objectives: Row = wholes(OBJECTIVES)
    team_size: int = whole()
    has_crown: int = whole()
    left_is_ally: int = whole()
    last_is_ally: int = whole()
    rivals_after: int = whole()
    allies_after: int = whole()
    trick_size: int = whole()
    trick_stars: int = whole()
    trick_jokers: int = whole()
    ally_winning: int = whole()
    star_lead: int = whole()
    stars_left: int = whole()
    lead_in_stars_left: int = whole()
    blue_lead: int = whole()
    tricks: Row = wholes(2, "under three_tricks: its team's and the other's, each plus 1")
    total: int = whole()
    behind: Row = wholes(2, "how far its total lies behind the par of the best rival, and of the best ally")
    hand_stars: int = whole()
    hand_winners: int = whole()
    hand_jokers: int = whole()
    colours: Row = wholes(4, "cards in hand, from the weakest colour up")
    best_worth: int = whole()


@kernel
def _rank_of(view: View, colour: int) -> int:
    return either(applies(view, REVERSE_COLOURS) and colour < 4, 3 - colour, colour)


@kernel
def _see_table(view: View, memory: Memory, facts: Facts) -> None:
    seat, to_play = view.seat, either(view.phase == PLAYING, view.players - view.trick.size - 1, 0)
    facts.total = token_total(view.own)
    facts.behind[0] = facts.behind[1] = -8
    memory.lacks[0] = memory.lacks[1] = 0
    for place in range(view.players - 1):
        seat = left_of(view, seat)
        ally = int(is_ally(view, seat))
        facts.behind[ally] = max(facts.behind[ally], par(view, seat, ROUNDS) - facts.total)
        if place < to_play:
            facts.rivals_after, facts.allies_after = facts.rivals_after + 1 - ally, facts.allies_after + ally
            facts.last_is_ally = ally
            memory.lacks[ally] |= view.stretches[view.passes].lacks[seat]


@kernel
def _see_hand(view: View, memory: Memory, facts: Facts) -> None:
    outlook, winners = memory.desk.outlook, 0.0
    cards = outlook.hand & ~JOKERS
    facts.hand_stars, facts.hand_jokers = outlook.sign * stars_on(view, cards), outlook.hand >> PIGEON
    for colour in range(4):
        facts.colours[_rank_of(view, colour)] = count_bits(cards & all_of_colour(colour))
    cards |= view.legal & ~JOKERS
    while cards:
        card, cards = lowest_bit(cards), without_lowest(cards)
        memory.wins[card] = chance_to_win(view, outlook, card)
        winners += memory.wins[card] * has_bit(outlook.hand, card)
    facts.hand_winners = int(3 * winners)


@kernel
def look(view: View, weights: Weights, memory: Memory, rng: Stream, facts: Facts) -> None:
    """Works out the inputs about a decision."""
    weights.guesses = GUESSES
    memory.advice = best_card(view, weights, memory.desk, rng)
    team, sign = view.team[view.seat], star_sign(view)
    facts.phase, facts.players, facts.round, facts.tricks_left = view.phase, view.players, view.round, view.tricks_left
    for objective in range(OBJECTIVES):
        facts.objectives[objective] = applies(view, objective)
    facts.team_size, facts.has_crown = team_size(view, view.seat), team == CROWN_TEAM
    facts.left_is_ally = is_ally(view, left_of(view, view.seat))
    facts.trick_size, facts.trick_jokers = view.trick.size, view.trick.cards >> PIGEON
    facts.trick_stars = sign * stars_on(view, animals_left(view, view.trick))
    facts.ally_winning = is_ours(view, winning_seat(view))
    lead = sign * (star_count(view, team) - star_count(view, 1 - team))
    left = view.deck_stars - view.team_stars[0] - view.team_stars[1]
    facts.star_lead, facts.stars_left = min(max(lead, -31), 31), sign * left >> 1
    facts.lead_in_stars_left = min(max(12 * lead // (abs(left) + view.tricks_left + 2), -16), 16)
    if memory.desk.outlook.blue:
        facts.blue_lead = count_bits(view.taken[team] & BLUES) - count_bits(view.taken[1 - team] & BLUES)
    if applies(view, THREE_TRICKS):
        facts.tricks[0], facts.tricks[1] = 1 + min(view.tricks_won[team], 4), 1 + min(view.tricks_won[1 - team], 4)
    facts.best_worth = int(min(max(memory.desk.worths[memory.advice], -20.0), 20.0))
    _see_table(view, memory, facts)
    _see_hand(view, memory, facts)


class MoveFacts(Record):
    """The learner's inputs about one card."""

    advised: int = whole()
    regret: int = whole("how far its price lies below the best, in quarters of a star")
    keeping: int = whole()
    colour: int = whole()
    number: int = whole()
    joker: int = whole()
    stars: int = whole()
    later_wins: int = whole()
    higher_out: int = whole()
    colour_out: int = whole()
    colour_held: int = whole()
    takes: int = whole("2 if it would win the trick as it then lies, 1 if an ally would")
    lacking: int = whole("1 if a later rival lacks its colour, 2 if a later ally does, 3 for both")


@kernel
def look_at(view: View, weights: Weights, memory: Memory, card: int, facts: MoveFacts) -> None:
    """Works out the inputs about one card."""
    outlook, worths = memory.desk.outlook, memory.desk.worths
    facts.advised, facts.regret = card == memory.advice, int(min(4 * (worths[memory.advice] - worths[card]), 40.0))
    facts.keeping = int(min(max(2 * memory.desk.keeping[card], -24.0), 24.0))
    facts.colour, facts.stars = _rank_of(view, colour_of(card)), outlook.sign * view.stars[card]
    if view.phase == PLAYING:
        winner = winning_seat_after(view, card)
        facts.takes = is_ours(view, winner) + int(winner == view.seat)
    if card >= PIGEON:
        facts.joker = 1 + card - PIGEON
        return
    colour = all_of_colour(colour_of(card))
    facts.number, facts.later_wins = number_of(card), int(12 * memory.wins[card])
    facts.higher_out = count_bits(outlook.unseen & colour & -(2 << card))
    facts.colour_out, facts.colour_held = count_bits(outlook.unseen & colour), count_bits(outlook.hand & colour)
    facts.lacking = int(has_bit(memory.lacks[0], card)) + 2 * int(has_bit(memory.lacks[1], card))


OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory, Weights, "expert", temperature=0.25)
