"""How the expert sees a decision: its weights, what it cannot see, and what a card is worth if kept."""

import math

import numpy as np

from montecard.sim.games.moustache.cards import (
    BLUES,
    FIRST_CHAMELEON,
    NUMBERS,
    PIGEON,
    PLAIN,
    TWOS,
    UNICORN,
    ZEROS,
    all_of_colour,
    colour_of,
    number_of,
)
from montecard.sim.games.moustache.features import star_sign
from montecard.sim.games.moustache.objectives import (
    MOST_BLUE,
    REVERSE_COLOURS,
    SAME_NUMBERS,
    THREE_TRICKS,
    THREES_LOW,
    TWOS_WIN,
)
from montecard.sim.games.moustache.state import View, applies, team_size
from montecard.sim.kit import Record, count_bits, either, has_bit, kernel, real, whole
from montecard.strategies.contract import param

# By tricks to come and tricks wanted, the chance of exactly so many, if each is a toss-up.
EXACTLY = np.array([[math.comb(tricks, wanted) / 2**tricks for wanted in range(4)] for tricks in range(13)])


class Weights(Record):
    """The expert's parameters."""

    guesses: int = param(3, 1, 1000, "guesses at the rest of a trick: more is stronger and slower")
    trust: float = param(0.3, 0.0, 2.0, "how well it expects the last player to choose: 1 is the better of two cards")
    power: float = param(1.6, 0.0, 4.0, "what a sure winner is worth keeping, in average tricks")
    danger: float = param(1.3, 0.0, 3.0, "what keeping it costs instead, where tricks are unwanted")
    kept_stars: float = param(0.5, 0.0, 2.0, "the weight of a kept card's own stars")
    feeding: float = param(0.2, 0.0, 1.0, "the chance that a losing card, if kept, goes to its own team")
    timing: float = param(0.25, -1.0, 1.0, "the share of a kept card's stars that it gains by choosing the moment")
    voids: float = param(1.6, 0.0, 5.0, "stars that it gives to run out of a colour")
    leading: float = param(-0.6, -2.0, 1.0, "stars that it is worth for its team to lead the next trick")
    jokers: float = param(0.5, 0.0, 2.0, "what the Pigeon or the Monkey is worth keeping, in average tricks")
    giving: float = param(0.8, -2.0, 2.0, "how much it likes to pass good cards to a team-mate")
    blue: float = param(0.6, 0.0, 3.0, "stars that a blue card costs under most_blue, while the count is close")
    threes: float = param(10.0, 0.0, 40.0, "stars that winning by three_tricks is worth")


class Outlook(Record):
    """What holds for all cards at a decision.

    Worths are stars of lead over the other team, negated under fewest_stars.
    """

    unseen: int = whole("the set of cards that others may hold")
    hand: int = whole("the set of cards in hand and not picked")
    sign: int = whole()
    rivals: int = whole("players in the other team")
    per_unseen: float = real("1 over the count of unseen cards")
    blue: float = real("what taking a blue card is worth, beyond its stars")
    win: float = real("what winning a trick is worth, beyond its cards")
    others: float = real("what the other players' cards in an average trick are worth")
    winner: float = real("what a sure winner is worth keeping")


@kernel
def _chance_of_three(won: int, to_come: int) -> float:
    return EXACTLY[to_come, 3 - won] if won <= 3 else 0.0


@kernel
def _three_tricks_edge(view: View) -> float:
    """Half of what winning this trick, rather than losing it, adds to the lead in chances of exactly three tricks."""
    team, to_come = view.team[view.seat], view.tricks_left - 1
    ours, theirs = view.tricks_won[team], view.tricks_won[1 - team]
    if_won = _chance_of_three(ours + 1, to_come) - _chance_of_three(theirs, to_come)
    return (if_won - _chance_of_three(ours, to_come) + _chance_of_three(theirs + 1, to_come)) / 2


@kernel
def survey(view: View, weights: Weights, outlook: Outlook) -> None:
    """Works out the outlook of a decision."""
    outlook.unseen = view.rules.deck & ~(view.played | view.own.hand | view.own.reserve)
    outlook.hand = view.own.hand & ~view.own.picked
    outlook.sign, outlook.rivals = star_sign(view), view.players - team_size(view, view.seat)
    outlook.per_unseen = 1 / count_bits(outlook.unseen)
    if applies(view, MOST_BLUE):
        gap = abs(count_bits(view.taken[0] & BLUES) - count_bits(view.taken[1] & BLUES))
        if gap <= count_bits(BLUES & ~view.played | BLUES & view.trick.cards):
            outlook.blue = -outlook.sign * weights.blue * 4 / (3 + gap)
    outlook.win = weights.leading if view.tricks_left > 1 else 0.0
    if applies(view, THREE_TRICKS):
        outlook.win += weights.threes * _three_tricks_edge(view)
    deck_worth = outlook.sign * view.deck_stars + outlook.blue * NUMBERS
    outlook.others = (view.players - 1) * deck_worth / count_bits(view.rules.deck)
    outlook.winner = outlook.others * (weights.power if outlook.others > 0 else weights.danger)


@kernel
def price(view: View, outlook: Outlook, card: int) -> float:
    """What taking a card is worth."""
    return outlook.sign * view.stars[card] + outlook.blue * has_bit(BLUES, card)


@kernel
def _stronger_colours(view: View, card: int) -> int:
    first = NUMBERS * colour_of(card)
    return either(applies(view, REVERSE_COLOURS), (1 << first) - 1, PLAIN >> first + NUMBERS << first + NUMBERS)


@kernel
def chance_to_win(view: View, outlook: Outlook, card: int) -> float:
    """A card's chance to win an average trick. A chameleon is reckoned as the second strongest colour."""
    if card >= FIRST_CHAMELEON:
        card = number_of(card) + NUMBERS * either(applies(view, REVERSE_COLOURS), 1, 2)
    unseen, stronger, colour = outlook.unseen, _stronger_colours(view, card), all_of_colour(colour_of(card))
    higher = colour & -(2 << card)
    if applies(view, TWOS_WIN):
        stronger = either(has_bit(TWOS, card), stronger & TWOS, stronger | TWOS)
        higher = either(has_bit(TWOS, card), 0, higher)
    threats = float(count_bits(unseen & (stronger | higher)))
    if applies(view, THREES_LOW):
        threats += (1.0 if number_of(card) == 3 else 0.3) * (
            count_bits(unseen & (stronger | colour & (1 << card) - 1)) - threats
        )
    if applies(view, SAME_NUMBERS):
        threats += count_bits(unseen & ZEROS << number_of(card) & ~stronger)
    safe, wins = 1 - threats * outlook.per_unseen, 1.0
    for _ in range(view.players):
        wins *= safe
    return wins


@kernel
def worth_keeping(view: View, weights: Weights, outlook: Outlook, card: int) -> float:
    """What a card is expected to bring in a later trick."""
    if card >= PIGEON:
        return outlook.winner if card == UNICORN else weights.jokers * abs(outlook.others)
    wins = chance_to_win(view, outlook, card)
    stays = wins + (1 - wins) * (weights.feeding if outlook.rivals + 1 < view.players else 0.0)
    stars = price(view, outlook, card)
    return wins * outlook.winner + weights.kept_stars * (2 * stays - 1) * stars + weights.timing * abs(stars)


@kernel
def void_bonus(weights: Weights, outlook: Outlook, card: int) -> float:
    """What parting with a card is worth for the freedom of lacking its colour. Wild cards give freedom if kept."""
    if card >= FIRST_CHAMELEON:
        return -weights.voids
    return weights.voids / count_bits(outlook.hand & all_of_colour(colour_of(card)))
