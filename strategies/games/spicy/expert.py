"""Spicy's heuristic expert: it values a challenge by its chance of winning, and a play by its risk and cost.

The weights of its opponent model are round figures, which balance learning fast against being misled by an opponent who
fakes a style.
"""

import math
from collections.abc import Sequence

import numpy as np

from montecard.sim.games.spicy import cards
from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.moves import right_declarations, true_declarations, turned
from montecard.sim.games.spicy.state import View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    count_bits,
    either,
    kernel,
    left_of,
    lowest_bit,
    many,
    nested,
    outlined,
    random_bit,
    rarely,
    real,
    reals,
    small,
    uniform,
    whole,
    without_lowest,
)
from montecard.strategies.contract import Strategy, param
from montecard.strategies.games.spicy.reference import copy_if_true

# What a card is, against its declaration: a bit for each wrong trait.
FAULTS = 4
TRUE, WRONG_SPICE, WRONG_NUMBER, WRONG_BOTH = range(FAULTS)
LARGE_HAND, MOST_CHOICES = 15, 9

# How many observations the first guess is worth.
HALF_TRUTH_PRIOR, PLAIN_LIE_PRIOR, STYLE_PRIOR, PASS_PRIOR = 24.0, 3.0, 8.0, 0.25
POOLING = 0.85  # what a card shown says about the other opponents
SPICE_LIES = 1.35  # players who can choose lie about the spice more than a coin would
FIRST_TELL, TELL_STEP, TELL_SLACK = 0.35, 0.57, 0.27


def _truest_plays() -> np.ndarray:
    """The probabilities of the faults of a hand's most truthful play, by hand size and legal declarations.

    An empty pile counts as 0 declarations. Hands are assumed to come from the usual deck, and a player who can be right
    on either trait is assumed to pick one at random.
    """
    chances = np.zeros((LARGE_HAND + 1, MOST_CHOICES + 1, FAULTS))
    hands = np.arange(LARGE_HAND + 1)
    for choices in range(MOST_CHOICES + 1):
        true, on_spice, on_number = (3 * choices, 35 - 3 * choices, 5 + 6 * choices) if choices else (27, 68, 5)
        no_true, no_spice, no_number, neither = (
            (1 - (true + more) / 100) ** hands for more in (0, on_spice, on_number, on_spice + on_number)
        )
        both = no_true - no_spice - no_number + neither
        chances[:, choices] = np.transpose(
            [1 - no_true, no_spice - neither + both / 2, no_number - neither + both / 2, neither]
        )
    return chances.ravel()


TRUEST_PLAYS = _truest_plays()


class Habits(Record):
    """Statistics of how an opponent has been seen to pass and to lie."""

    stuck: float = real("turns on which it is expected to have had no true card")
    passes: float = real()
    shown: float = real("its cards that challenges showed")
    surprise: Row = reals(FAULTS, "by fault, how many more of those had it than expected")
    half_true: float = real("its cards shown to be half true")
    style: float = real("how many more of those were wrong on the number than expected")


class Reading(Record):
    """The expert's model of the game and its opponents, up to the last history entry that it has read."""

    read: int = whole("entries of the history taken in")
    pile: int = whole()
    owner: int = whole()
    declaration: int = whole()
    shown: Row = small(cards.KINDS, "by card")
    odds: Row = reals(FAULTS, "by fault, the chances of the top card, before its owner's surprises")
    lowest: float = real("how many more of the others' declarations had the lowest number than their cards explain")
    challenges: float = real("made by the others")
    on_number: float = real("those that named the number, less those that named the spice")
    exposure: float = real("the sum, over all plays, of the pile")
    habits: Sequence[Habits] = many(Habits, spicy.SEATS)
    everyone: Habits = nested(Habits)


@kernel
def catch_up(view: View, reading: Reading, trust: float) -> None:
    """Takes in all that has happened since the last call, or as much as the history holds."""
    for index in range(max(reading.read, spicy.oldest_entry(view)), view.history_length):
        entry = spicy.entry_at(view, index)
        if rarely(spicy.entry_kind(entry) != spicy.PLAYED):
            read_other(view, reading, entry)
        else:
            if spicy.entry_seat(entry) != view.seat:
                judge_play(view, reading, spicy.entry_seat(entry), spicy.entry_card(entry), trust)
            follow_pile(view, reading, entry)
    reading.read = view.history_length


@kernel
def follow_pile(view: View, reading: Reading, entry: int) -> None:
    """Notes a card laid on the pile."""
    if rarely(view.rules.spice_raider != 0) and cards.number_of(reading.declaration) == 4:
        reading.pile = 0
    reading.pile += 1
    reading.exposure += reading.pile
    reading.owner, reading.declaration = spicy.entry_seat(entry), spicy.entry_card(entry)


@kernel
def legal_then(view: View, reading: Reading) -> int:
    """The set of declarations that were legal at the point that has been read."""
    return either(reading.pile == 0, cards.OPENINGS, view.rules.legal_after[reading.declaration])


@kernel
def row_of(legal: int, hand: int) -> int:
    """The index in TRUEST_PLAYS at which the chances for a turn begin."""
    return (min(hand, LARGE_HAND) * (MOST_CHOICES + 1) + either(legal == cards.OPENINGS, 0, count_bits(legal))) * FAULTS


@kernel
def share_unseen(view: View, reading: Reading, card: int) -> float:
    """The share of a plain card's copies that another player could hold."""
    return 1 - (reading.shown[card] + view.own.copies[card] + view.own.laid[card]) / view.rules.copies


@kernel
def tell(reading: Reading) -> float:
    """How strongly the opponents tend to declare the lowest legal number when they lie, from 0 to 1.

    Nobody holds that number more often than chance allows, so any excess is lies. It is estimated over the whole table,
    which one player cannot fake.
    """
    return min(max(FIRST_TELL + TELL_STEP * reading.lowest, 0.0), 1.0)


@kernel
def heat(reading: Reading) -> float:
    """The estimated chance that an opponent challenges a play, per card in the pile."""
    return (reading.challenges + 1) / (reading.exposure + 16)


@kernel
def judge_play(view: View, reading: Reading, seat: int, declaration: int, trust: float) -> None:
    """Sets the odds of a card from its player's hand size and habits, and from the copies that are still unseen."""
    legal, habits = legal_then(view, reading), reading.habits[seat]
    row, numbers = row_of(legal, view.hand_sizes[seat] + 1), cards.numbers_in(legal)
    choices, is_lowest = count_bits(numbers), cards.number_of(declaration) - 1 == lowest_bit(numbers)
    habits.stuck += 1 - TRUEST_PLAYS[row + TRUE]
    reading.lowest += is_lowest - TELL_SLACK - (1 - TELL_SLACK) / choices

    lies, low = max(1 - habits.passes / (habits.stuck + PASS_PRIOR), 0.02), tell(reading)
    set_odds(
        reading,
        TRUEST_PLAYS[row + TRUE] * share_unseen(view, reading, declaration) * trust,
        TRUEST_PLAYS[row + WRONG_SPICE] * lies * SPICE_LIES * (1 - 0.5 * low),
        TRUEST_PLAYS[row + WRONG_NUMBER] * lies * (1 + low * (1.6 * is_lowest * choices - 0.9)),
        (TRUEST_PLAYS[row + WRONG_BOTH] + 0.01) * lies,
    )


@kernel
def set_odds(reading: Reading, true: float, spice: float, number: float, both: float) -> None:
    """Sets the chances of the top card's faults, from their weights."""
    scale, odds = 1 / (true + spice + number + both), reading.odds
    odds[TRUE], odds[WRONG_BOTH] = true * scale, both * scale
    odds[WRONG_SPICE], odds[WRONG_NUMBER] = spice * scale, number * scale


@outlined
def read_other(view: View, reading: Reading, entry: int) -> None:
    """Takes in an entry that is not a play: a challenge, a pass, a copy or a tuck."""
    kind, seat = spicy.entry_kind(entry), spicy.entry_seat(entry)
    if kind == spicy.CHALLENGED:
        if seat != view.seat:
            reading.challenges += 1
            reading.on_number += (spicy.entry_trait(entry) == 1) - (spicy.entry_trait(entry) == 0)
        if reading.owner != view.seat and reading.pile:
            learn_from_card(view, reading, spicy.entry_card(entry))
        reading.pile = 0
        reading.shown[spicy.entry_card(entry)] += 1
    elif kind == spicy.PASSED:
        reading.habits[seat].passes += 1
        reading.habits[seat].stuck += 1 - TRUEST_PLAYS[row_of(legal_then(view, reading), view.hand_sizes[seat])]
    elif kind == spicy.COPIED:
        # Nobody has to copy, so a copy is seldom a lie.
        set_odds(reading, share_unseen(view, reading, spicy.entry_card(entry)), 0.05, 0.05, 0.05)
        follow_pile(view, reading, entry)
    elif kind == spicy.TUCKED:
        reading.pile += 1


@kernel
def learn_from_card(view: View, reading: Reading, card: int) -> None:
    """Updates the opponent model from a revealed card: fully for its owner, and partly for everyone."""
    rules, odds, habits = view.rules, reading.odds, reading.habits[reading.owner]
    found = WRONG_BOTH - WRONG_SPICE * (rules.spice_right[reading.declaration] >> card & 1)
    found -= WRONG_NUMBER * (rules.number_right[reading.declaration] >> card & 1)
    habits.shown += 1
    reading.everyone.shown += POOLING
    for fault in range(FAULTS):
        surprise = (fault == found) - odds[fault]
        habits.surprise[fault] += surprise
        reading.everyone.surprise[fault] += POOLING * surprise
    if WRONG_SPICE <= found <= WRONG_NUMBER:
        habits.half_true += 1
        habits.style += (found == WRONG_NUMBER) - odds[WRONG_NUMBER] / (odds[WRONG_NUMBER] + odds[WRONG_SPICE])


@kernel
def chance_of(reading: Reading, fault: int, prior: float) -> float:
    """The chance that the top card has a fault, corrected by the cards that have been shown."""
    habits, everyone = reading.habits[reading.owner], reading.everyone
    surprise = (habits.surprise[fault] + everyone.surprise[fault]) / (habits.shown + everyone.shown + prior)
    return max(reading.odds[fault] + surprise, 0.0)


@kernel
def top_card_faults(reading: Reading) -> tuple[float, float, float]:
    """The chances that the top card is wrong on the spice alone, on the number alone, and on both."""
    spice = chance_of(reading, WRONG_SPICE, HALF_TRUTH_PRIOR)
    number = chance_of(reading, WRONG_NUMBER, HALF_TRUTH_PRIOR)
    habits = reading.habits[reading.owner]
    shift = min(max((spice + number) * habits.style / (habits.half_true + STYLE_PRIOR), -number), spice)
    return spice - shift, number + shift, chance_of(reading, WRONG_BOTH, PLAIN_LIE_PRIOR)


# By card, how often it can be played true, from 0 for a 4 to 1 for a 10.
USE = np.array([0.5, 0.5, 0.5, 0, 0.1, 0.2, 0.35, 0.5, 0.7, 1] * 3 + [0, 0])
FOURS_AND_FIVES = 0b11000 * cards.ONES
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
    """The factor by which `points` multiply a player's odds of winning: an exponential, from a lookup table."""
    return POWERS[int(min(max(points * scale, -511.0), 511.0) + 512.5) & 1023]


@kernel
def standing(view: View, seat: int) -> float:
    """A seat's score, with each card in hand counted as a loss of HAND_COST points."""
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
    """Whether challenging beats declining in the chance to win the game, with odds exponential in `standing`."""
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
        return cards.DECLINE
    if view.is_copy:
        return cards.CHALLENGE_COPY
    return cards.CHALLENGE_SPICE if spice - number > 0.05 * (uniform(rng) - 0.5) else cards.CHALLENGE_NUMBER


@kernel
def take_turn(view: View, params: Expert, reading: Reading, rng: Stream) -> int:
    """Plays the card that costs least: the chance of being caught, and the worth of keeping it."""
    pile, penalty, rival = view.pile + 1, penalty_cost(view, params), 1 / (view.players - 1)
    risk = 1.0 if view.hand_sizes[view.seat] == 1 else min(3.1 * heat(reading) * pile, 1.0)
    gain, stake = risk * (pile + rival * penalty), risk * (1 + rival) * (pile + penalty)
    on_number = 0.56 + 0.5 * reading.on_number / (reading.challenges + 3) + 0.15 * (uniform(rng) - 0.5)
    on_number = min(max(on_number, 0.05), 0.95)

    true = turned(view, view.legal)
    spice_right = cards.whole_spices(true) | 1 << cards.SPICE_WILD
    number_right = cards.numbers_in(true) * cards.ONES | 1 << cards.NUMBER_WILD
    best, least, untried = 0, math.inf, view.held
    while untried:
        card = lowest_bit(untried)
        lie = 1 - (true >> card & 1)
        safety = max((spice_right >> card & 1) * (1 - on_number), (number_right >> card & 1) * on_number)
        worth = (params.thrift + LOW_LIES * lie) * USE[card] + params.wild * (card >= cards.SPICE_WILD)
        cost = stake * lie * (1 - safety) + worth
        best, least, untried = either(cost < least, card, best), min(cost, least), without_lowest(untried)
    if rarely(least - gain > PASS_COST * view.rules.pass_draw) and not (spice_right | number_right) >> best & 1:
        return cards.PASS
    return cards.play_move(best, declare(view, best, on_number > 0.5, rng))


@kernel
def declare(view: View, card: int, number_first: bool, rng: Stream) -> int:
    """A most truthful declaration for a card: random, to reveal nothing, but biased high, to corner the next seat."""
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
    return cards.TUCK + lowest_bit(awkward) if awkward else cards.STOP


def expert(view: View, params: Expert, memory: Reading, rng: Stream) -> int:
    """Reads what has happened since its last move, and weighs the risks of this one."""
    catch_up(view, memory, params.trust)
    if view.phase == spicy.CHALLENGING:
        return consider_challenge(view, params, memory, rng)
    if view.phase == spicy.TURN:
        return take_turn(view, params, memory, rng)
    return copy_if_true(view) if view.phase == spicy.COPYING else consider_tuck(view)


EXPERT = Strategy(
    "expert", "counts cards, learns how the others lie and challenge, and weighs each risk", expert, Expert, Reading
)
