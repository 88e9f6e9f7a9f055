"""Moustache's heuristic expert: a card's value is its gain over sampled trick endings, minus its value if kept."""

import math
from collections.abc import Sequence

import numpy as np

from montecard.sim.games.moustache import objectives
from montecard.sim.games.moustache import state as moustache
from montecard.sim.games.moustache.cards import (
    BLUES,
    CARDS,
    FIRST_CHAMELEON,
    JOKERS,
    MONKEY,
    NO_CARD,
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
from montecard.sim.games.moustache.features import is_ally, star_sign
from montecard.sim.games.moustache.state import Trick, View
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
from montecard.sim.kernel.streams import random_bits, scaled
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    blank,
    clear,
    copy_record,
    count_bits,
    either,
    has_bit,
    kernel,
    left_of,
    lowest_bit,
    many,
    nested,
    nth_bit,
    outlined,
    rarely,
    real,
    reals,
    uniform,
    whole,
    wholes,
    without_lowest,
)
from montecard.strategies.contract import Strategy, param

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
    """The estimates that all cards share at one decision.

    Values are in stars of lead over the other team, negated under fewest_stars.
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
    """Half of what winning this trick, not losing it, adds to the team's lead in P(exactly three tricks)."""
    team, to_come = view.team[view.seat], view.tricks_left - 1
    ours, theirs = view.tricks_won[team], view.tricks_won[1 - team]
    if_won = _chance_of_three(ours + 1, to_come) - _chance_of_three(theirs, to_come)
    return (if_won - _chance_of_three(ours, to_come) + _chance_of_three(theirs + 1, to_come)) / 2


@kernel
def survey(view: View, weights: Weights, outlook: Outlook) -> None:
    """Fills in the `Outlook` for a decision."""
    outlook.unseen = view.rules.deck & ~(view.played | view.own.hand | view.own.reserve)
    outlook.hand = view.own.hand & ~view.own.picked
    outlook.sign, outlook.rivals = star_sign(view), view.players - moustache.team_size(view, view.seat)
    outlook.per_unseen = 1 / count_bits(outlook.unseen)
    if moustache.applies(view, objectives.MOST_BLUE):
        gap = abs(count_bits(view.taken[0] & BLUES) - count_bits(view.taken[1] & BLUES))
        if gap <= count_bits(BLUES & ~view.played | BLUES & view.trick.cards):
            outlook.blue = -outlook.sign * weights.blue * 4 / (3 + gap)
    outlook.win = weights.leading if view.tricks_left > 1 else 0.0
    if moustache.applies(view, objectives.THREE_TRICKS):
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
    later_colours = PLAIN >> first + NUMBERS << first + NUMBERS
    return either(moustache.applies(view, objectives.REVERSE_COLOURS), (1 << first) - 1, later_colours)


@kernel
def chance_to_win(view: View, outlook: Outlook, card: int) -> float:
    """A card's chance to win an average trick. A chameleon is reckoned as the second strongest colour."""
    if card >= FIRST_CHAMELEON:
        card = number_of(card) + NUMBERS * either(moustache.applies(view, objectives.REVERSE_COLOURS), 1, 2)
    unseen, stronger, colour = outlook.unseen, _stronger_colours(view, card), all_of_colour(colour_of(card))
    higher = colour & -(2 << card)
    if moustache.applies(view, objectives.TWOS_WIN):
        stronger = either(has_bit(TWOS, card), stronger & TWOS, stronger | TWOS)
        higher = either(has_bit(TWOS, card), 0, higher)
    threats = float(count_bits(unseen & (stronger | higher)))
    if moustache.applies(view, objectives.THREES_LOW):
        threats_if_low = count_bits(unseen & (stronger | colour & (1 << card) - 1))
        threats += (1.0 if number_of(card) == 3 else 0.3) * (threats_if_low - threats)
    if moustache.applies(view, objectives.SAME_NUMBERS):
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
    """The value of playing a card, for getting closer to a void in its colour. It is negative for a wild card."""
    if card >= FIRST_CHAMELEON:
        return -weights.voids
    return weights.voids / count_bits(outlook.hand & all_of_colour(colour_of(card)))


# The share of a card's worth that its team loses when it is tied to the last trick, or passed to a rival.
RESERVING_LOSS, PASSING_LOSS = 0.2, 2.0
# By whether its team wins, and whether the Pigeon is there. A branch on either would often be mispredicted.
SIDES, KEPT = np.array([-1.0, 1.0]), np.array([1.0, 0.0])
AT_ONCE = 6  # guesses: their steps take turns, so that the processor can overlap them


class Ending(Record):
    """A way in which the trick may end."""

    trick: Trick = nested(Trick)
    ours: int = whole("the set of its cards that come from this team")
    stars: int = whole("on all its cards but the one being priced")


class Guess(Record):
    """Two sampled endings that differ in the last player's card. All candidate cards share its random numbers."""

    one: Ending = nested(Ending)
    other: Ending = nested(Ending)
    doubts: Row = reals(moustache.SEATS, "by place in the rest of the trick, from 0 to 1: a high one follows the lead")
    picks: Row = wholes(moustache.SEATS, "by place, random bits")
    cards: Row = wholes(moustache.SEATS, "by place; the last player has two")


class Desk(Record):
    """The expert's scratch memory for one decision. Nothing carries over to the next."""

    outlook: Outlook = nested(Outlook)
    worths: Row = reals(CARDS, "by legal card")
    keeping: Row = reals(CARDS, "by legal card, its worth if kept")
    so_far: Ending = nested(Ending)
    guesses: Sequence[Guess] = many(Guess, AT_ONCE)


@kernel
def _pool(view: View, outlook: Outlook, seat: int) -> int:
    """The set of cards that a seat may hold."""
    pool = outlook.unseen & ~view.stretches[view.passes].lacks[seat]
    if view.passes == 0 and not moustache.in_small_team(view, seat):
        pool &= ~JOKERS
    return pool


@kernel
def _guess_card(view: View, outlook: Outlook, trick: Trick, seat: int, pool: int, doubt: float, pick: int) -> int:
    """Samples a seat's card: of the lead colour as often as the seat should hold one, and otherwise any other."""
    pool &= ~trick.cards
    if rarely(pool == 0):  # earlier guesses have used up all that it could hold
        pool = outlook.unseen & ~trick.cards
    following = pool & trick.lead
    expected = count_bits(following) * (view.tricks_left - view.reserved) * outlook.per_unseen
    follows = (doubt * (1 + expected * (1 + expected)) > 1) | (view.open_cards[seat] & following != 0)
    pool = either(follows | (pool == following), following, pool ^ following)
    return nth_bit(pool, scaled(pick, count_bits(pool)))


@kernel
def _best_snatch(view: View, outlook: Outlook, animals: int) -> float:
    best = -1e9
    while animals:
        best = max(best, price(view, outlook, lowest_bit(animals)))
        animals = without_lowest(animals)
    return best


@kernel
def _worth_of_trick(view: View, outlook: Outlook, trick: Trick, ours: int, stars: int) -> float:
    left = animals_left(view, trick)
    winner = winning_card(view, trick, left)
    if rarely(winner == NO_CARD):
        return 0.0
    stars -= stars_on(view, trick.cards & ~(left | JOKERS))
    spoils, snatched = outlook.sign * stars + outlook.blue * count_bits(left & BLUES), 0.0
    if rarely(has_bit(trick.cards, MONKEY)) and left:
        prize = _best_snatch(view, outlook, left)
        spoils, snatched = spoils - prize, prize if has_bit(ours, MONKEY) else -prize
    return SIDES[ours >> winner & 1] * (spoils * KEPT[trick.cards >> PIGEON & 1] + outlook.win) + snatched


@kernel
def _worth_with(view: View, outlook: Outlook, ending: Ending, first: int, card: int) -> float:
    """The value of an ending that was built with the card `first`, with `card`, of the same colour, in its place."""
    trick, swap = blank(Trick), 1 << first ^ 1 << card
    copy_record(trick, ending.trick)
    trick.cards ^= swap
    trick.lying ^= swap
    return _worth_of_trick(view, outlook, trick, ending.ours | 1 << card, ending.stars + view.stars[card])


@kernel
def _lay_next(view: View, ending: Ending, card: int, ally: int) -> None:
    lay(view, ending.trick, card)
    ending.ours |= ally << card
    ending.stars += view.stars[card]


@kernel
def _finish(view: View, desk: Desk, opening: Ending, count: int, is_new: bool) -> int:
    """Plays out `count` sampled endings, and returns the last seat. Cards are resampled only if the lead `is_new`."""
    outlook, seat, last = desk.outlook, view.seat, view.players - opening.trick.size - 1
    for number in range(count):
        copy_record(desk.guesses[number].one, opening)
    for place in range(last + 1):
        seat = left_of(view, seat)
        ally, pool = int(is_ally(view, seat)), _pool(view, outlook, seat)
        for turn in range(place, place + 1 + (place == last) if is_new else 0):
            for number in range(count):
                guess = desk.guesses[number]
                doubt, pick = guess.doubts[turn], guess.picks[turn]
                guess.cards[turn] = _guess_card(view, outlook, guess.one.trick, seat, pool, doubt, pick)
        for number in range(count if place == last else 0):
            guess = desk.guesses[number]
            copy_record(guess.other, guess.one)
            _lay_next(view, guess.other, guess.cards[last + 1], ally)
        for number in range(count):
            _lay_next(view, desk.guesses[number].one, desk.guesses[number].cards[place], ally)
    return seat


@kernel
def _alike(legal: int) -> int:
    """The lowest card of `legal` and, if it is plain, the others of its colour, which affect the trick alike."""
    first = lowest_bit(legal)
    return legal & (all_of_colour(colour_of(first)) & PLAIN | 1 << first)


@kernel
def _add_guesses(view: View, weights: Weights, desk: Desk, count: int, rng: Stream) -> None:
    """Adds each card's gain over `count` sampled endings, in which the last player has two cards to choose from."""
    for number in range(count):
        for place in range(view.players - view.trick.size):
            desk.guesses[number].doubts[place], desk.guesses[number].picks[place] = uniform(rng), random_bits(rng)
    legal, lead, opening = view.legal, -1, blank(Ending)
    while legal:
        first, cards = lowest_bit(legal), _alike(legal)
        copy_record(opening, desk.so_far)
        lay(view, opening.trick, first)
        last = _finish(view, desk, opening, count, opening.trick.lead != lead)
        legal, lead, choosing = legal ^ cards, opening.trick.lead, weights.trust * either(is_ally(view, last), 1, -1)
        while cards:
            card, cards = lowest_bit(cards), without_lowest(cards)
            total = desk.worths[card]
            for number in range(count):
                worth = _worth_with(view, desk.outlook, desk.guesses[number].one, first, card)
                other_worth = _worth_with(view, desk.outlook, desk.guesses[number].other, first, card)
                total += (worth + other_worth + choosing * abs(worth - other_worth)) / 2
            desk.worths[card] = total


@kernel
def _best_play(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    outlook, so_far, ending = desk.outlook, desk.so_far, blank(Ending)
    copy_record(so_far.trick, view.trick)
    so_far.ours, so_far.stars = 0, stars_on(view, view.trick.cards)
    for seat in range(view.players):
        so_far.ours |= either(is_ally(view, seat), view.stretches[view.passes].played[seat] & view.trick.cards, 0)
    clear(desk.worths)
    guesses = 0 if view.trick.size == view.players - 1 else weights.guesses
    for done in range(0, guesses, AT_ONCE):
        _add_guesses(view, weights, desk, min(guesses - done, AT_ONCE), rng)
    cards, best, best_worth = view.legal, NO_CARD, -1e9
    while cards:
        card, cards = lowest_bit(cards), without_lowest(cards)
        if guesses:
            worth = desk.worths[card] / guesses
        else:
            copy_record(ending, so_far)
            lay(view, ending.trick, card)
            worth = _worth_with(view, outlook, ending, card, card)
        desk.keeping[card] = worth_keeping(view, weights, outlook, card)
        worth += void_bonus(weights, outlook, card) - desk.keeping[card]
        best, best_worth = either(worth > best_worth, card, best), max(worth, best_worth)
        desk.worths[card] = worth
    return best


@outlined
def _best_pick(view: View, weights: Weights, desk: Desk) -> int:
    """The best card to snatch, to pass or to reserve."""
    outlook, loss = desk.outlook, RESERVING_LOSS
    if view.phase == moustache.PASSING:
        loss = -weights.giving if is_ally(view, left_of(view, view.seat)) else PASSING_LOSS
    cards, best, best_worth = view.legal, NO_CARD, -1e9
    while cards:
        card = lowest_bit(cards)
        desk.keeping[card] = worth_keeping(view, weights, outlook, card)
        if view.phase == moustache.SNATCHING:
            worth = price(view, outlook, card)
        else:
            worth = void_bonus(weights, outlook, card) - loss * desk.keeping[card]
        best, best_worth = either(worth > best_worth, card, best), max(worth, best_worth)
        desk.worths[card], cards = worth, without_lowest(cards)
    return best


@kernel
def best_card(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    """Prices every legal card, and returns the best."""
    clear(desk.outlook)
    survey(view, weights, desk.outlook)
    if view.phase == moustache.PLAYING:
        return _best_play(view, weights, desk, rng)
    return _best_pick(view, weights, desk)


def expert(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    """Picks the card that it prices highest."""
    if not without_lowest(view.legal):
        return lowest_bit(view.legal)
    return best_card(view, weights, desk, rng)


EXPERT = Strategy(
    "expert",
    "counts cards, and weighs each card's likely gain on this trick against its worth in a later one",
    expert,
    Weights,
    Desk,
)
