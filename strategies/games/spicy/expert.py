"""Spicy's expert: it prices each challenge in chances of winning, and each play by its risk and the card spent."""

import math

import numpy as np

from montecard.sim.games.spicy.cards import (
    CHALLENGE_COPY,
    CHALLENGE_NUMBER,
    CHALLENGE_SPICE,
    DECLINE,
    NUMBER_WILD,
    ONES,
    PASS,
    SPICE_WILD,
    STOP,
    TUCK,
    numbers_in,
    play_move,
    whole_spices,
)
from montecard.sim.games.spicy.moves import right_declarations, true_declarations, turned
from montecard.sim.games.spicy.state import CHALLENGING, COPYING, TURN, View
from montecard.sim.kit import (
    Record,
    Stream,
    either,
    kernel,
    left_of,
    lowest_bit,
    random_bit,
    rarely,
    uniform,
    without_lowest,
)
from montecard.strategies.contract import Strategy, param
from montecard.strategies.games.spicy.reading import Reading, catch_up, heat, tell, top_card_faults
from montecard.strategies.games.spicy.reference import copy_if_true

# By card, how often it can be played true, from 0 for a 4 to 1 for a 10.
USE = np.array([0.5, 0.5, 0.5, 0, 0.1, 0.2, 0.35, 0.5, 0.7, 1] * 3 + [0, 0])
FOURS_AND_FIVES = 0b11000 * ONES
HAND_COST = 1.8  # a card in hand is a point lost, and a step from a trophy
PASS_COST = 9.0  # it gives up the turn's chance of the pile, too
LOW_LIES = 0.5  # the extra cost of spending a useful card on a lie

STEPS = 32
POWERS = np.exp(np.arange(-512, 512) / STEPS)


class Expert(Record):
    """The expert's parameters."""

    trust: float = param(0.85, 0.1, 10, "multiplies the odds that a declaration is true")
    caution: float = param(3.4, 0, 10, "the points that a challenge must gain, at a table that seldom challenges")
    patience: float = param(0.5, -2, 3, "its expected share of a pile that it leaves alone, in fair shares")
    tempo: float = param(1.6, -5, 5, "the worth of moving next after a lost challenge, in points")
    spread: float = param(5.4, 0.1, 20, "how far scores may still move, for each square root of the cards left")
    thrift: float = param(1.9, 0, 10, "the worth of keeping a 10 rather than a 4, in points")
    wild: float = param(1.6, 0, 10, "the worth of keeping a wild, in points")


@kernel
def odds_for(points: float, scale: float) -> float:
    """The factor by which so many points multiply a player's odds of winning: a quick exponential."""
    return POWERS[int(min(max(points * scale, -511.0), 511.0) + 512.5) & 1023]


@kernel
def standing(view: View, seat: int) -> float:
    """A seat's score, with each card in hand at its fuller cost."""
    return view.cards_won[seat] + view.rules.trophy_points * view.trophies[seat] - HAND_COST * view.hand_sizes[seat]


@kernel
def penalty_cost(view: View, params: Expert) -> float:
    """What a loser's draw costs. The next move repays some of it, less so the more seats there are to wait for."""
    return max(view.rules.penalty_draw + 0.4 * (view.players - 4) - params.tempo, 0.0)


@kernel
def share_of_pile(view: View, params: Expert, reading: Reading) -> float:
    """The mover's chance to take the pile later. Where others give their lies away, a true card decides that."""
    moves_next, has_true = left_of(view, view.owner) == view.seat, true_declarations(view) != 0
    return (params.patience + moves_next * tell(reading) * (2 * has_true - 1)) / view.players


@kernel
def worth_challenging(view: View, params: Expert, reading: Reading, success: float) -> bool:
    """Compares its chances of winning the game. Each player's odds grow with their standing; its own are 1."""
    rules, last_card = view.rules, view.hand_sizes[view.owner] == 0
    if rarely(last_card) and view.trophies[view.owner] + 1 == rules.trophies_to_win:
        return True
    cards_left = max(view.players * rules.hand_size + rules.end_depth - view.drawn - rules.penalty_draw, 0)
    scale, own = STEPS / (1 + params.spread * math.sqrt(cards_left)), standing(view, view.seat)
    owner, everyone = odds_for(standing(view, view.owner) - own, scale), 0.0
    for seat in range(view.players):
        everyone += odds_for(standing(view, seat) - own, scale)
    rest, uncaught = max(everyone - 1 - owner, 0.0), owner
    if rarely(last_card):
        uncaught *= odds_for(1.7 * (rules.trophy_points - rules.hand_size / 2), scale)

    pile, penalty = odds_for(view.pile, scale), odds_for(-penalty_cost(view, params), scale)
    if_won, if_lost = pile / (pile + owner * penalty + rest), penalty / (penalty + uncaught * pile + rest)
    share, others = share_of_pile(view, params, reading), uncaught + rest
    if_left = share * pile / (pile + others) + (1 - share) / (1 + others * (1 + (pile - 1) / (view.players - 1)))
    # Waiting for a better chance pays only if nobody else is about to take the pile.
    margin = params.caution * max(1 - 2.6 * heat(reading) * view.pile, 0.0) - 0.25
    return success * if_won + (1 - success) * if_lost > if_left * (1 + margin * scale / STEPS)


@kernel
def consider_challenge(view: View, params: Expert, reading: Reading, rng: Stream) -> int:
    """Challenges the trait that is likelier to be wrong, if that is worth it."""
    spice, number, both = top_card_faults(reading)
    if not worth_challenging(view, params, reading, both + (spice + number if view.is_copy else max(spice, number))):
        return DECLINE
    if view.is_copy:
        return CHALLENGE_COPY
    return CHALLENGE_SPICE if spice - number > 0.05 * (uniform(rng) - 0.5) else CHALLENGE_NUMBER


@kernel
def take_turn(view: View, params: Expert, reading: Reading, rng: Stream) -> int:
    """Plays the card that costs least: the chance of being caught, and the worth of keeping it."""
    pile, penalty, rival = view.pile + 1, penalty_cost(view, params), 1 / (view.players - 1)
    risk = 1.0 if view.hand_sizes[view.seat] == 1 else min(3.1 * heat(reading) * pile, 1.0)
    gain, stake = risk * (pile + rival * penalty), risk * (1 + rival) * (pile + penalty)
    on_number = 0.56 + 0.5 * reading.on_number / (reading.challenges + 3) + 0.15 * (uniform(rng) - 0.5)
    on_number = min(max(on_number, 0.05), 0.95)

    true = turned(view, view.legal)
    spice_right, number_right = whole_spices(true) | 1 << SPICE_WILD, numbers_in(true) * ONES | 1 << NUMBER_WILD
    best, least, cards = 0, math.inf, view.held
    while cards:
        card = lowest_bit(cards)
        lie = 1 - (true >> card & 1)
        safety = max((spice_right >> card & 1) * (1 - on_number), (number_right >> card & 1) * on_number)
        worth = (params.thrift + LOW_LIES * lie) * USE[card] + params.wild * (card >= SPICE_WILD)
        cost = stake * lie * (1 - safety) + worth
        best, least, cards = either(cost < least, card, best), min(cost, least), without_lowest(cards)
    if rarely(least - gain > PASS_COST * view.rules.pass_draw) and not (spice_right | number_right) >> best & 1:
        return PASS
    return play_move(best, declare(view, best, on_number > 0.5, rng))


@kernel
def declare(view: View, card: int, number_first: bool, rng: Stream) -> int:
    """A truest declaration for a card: by chance, to give nothing away, and rather high, to corner the next seat."""
    by_spice, by_number = right_declarations(view, card)
    by_spice, by_number = by_spice & view.legal, by_number & view.legal
    first, second = either(number_first, by_number, by_spice), either(number_first, by_spice, by_number)
    options = either(first != 0, first, either(second != 0, second, view.legal))
    options = either(first & second != 0, first & second, options)
    return max(random_bit(rng, options), random_bit(rng, options))


@kernel
def consider_tuck(view: View) -> int:
    """Tucks a 4 or a 5, which can seldom be played true."""
    awkward = view.held & FOURS_AND_FIVES
    return TUCK + lowest_bit(awkward) if awkward else STOP


def expert(view: View, params: Expert, memory: Reading, rng: Stream) -> int:
    """Reads what has happened since its last move, and weighs the risks of this one."""
    catch_up(view, memory, params.trust)
    if view.phase == CHALLENGING:
        return consider_challenge(view, params, memory, rng)
    if view.phase == TURN:
        return take_turn(view, params, memory, rng)
    return copy_if_true(view) if view.phase == COPYING else consider_tuck(view)


EXPERT = Strategy(
    "expert", "counts cards, learns how the others lie and challenge, and weighs each risk", expert, Expert, Reading
)
