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
from montecard.sim.games.moustache.state import AT_ONCE, Trick, Tricks, View
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
from montecard.sim.kernel.streams import random_bits, scaled
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    Stream,
    blank,
    clear,
    converted,
    copy_record,
    count_bits,
    either,
    has_bit,
    kernel,
    lane_set,
    lanes,
    larger,
    left_of,
    looked_up,
    lowest_bit,
    many,
    nested,
    nth_bit,
    outlined,
    read_lanes,
    real,
    reals,
    uniform,
    unwritten,
    whole,
    wholes,
    without_lowest,
    write_lanes,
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
def _price(outlook: Outlook, stars: int, blues: int) -> float:
    return outlook.sign * stars + outlook.blue * blues


@kernel
def price(view: View, outlook: Outlook, card: int) -> float:
    """What taking a card is worth."""
    return _price(outlook, view.stars[card], has_bit(BLUES, card))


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


class Endings(Tricks):
    """Ways in which the trick may end, one for each guess."""

    ours: Lanes = lanes(AT_ONCE, doc="the set of the cards that come from this team")
    stars: Lanes = lanes(AT_ONCE, doc="on all the cards but the one being priced")


class Guess(Record):
    """The sampled cards at one place in the rest of the trick. All candidate cards share its random numbers."""

    doubts: Row = reals(AT_ONCE, "from 0 to 1: a high one follows the lead")
    picks: Row = wholes(AT_ONCE, "random bits")
    cards: Lanes = lanes(AT_ONCE)


class Desk(Record):
    """The expert's scratch memory for one decision. Nothing carries over to the next."""

    outlook: Outlook = nested(Outlook)
    worths: Row = reals(CARDS, "by legal card")
    keeping: Row = reals(CARDS, "by legal card, its worth if kept")
    guesses: Sequence[Guess] = many(Guess, moustache.SEATS, "by place; the last player has two")


@kernel
def _pool(view: View, outlook: Outlook, seat: int) -> int:
    """The set of cards that a seat may hold."""
    pool = outlook.unseen & ~view.stretches[view.passes].lacks[seat]
    if view.passes == 0 and not moustache.in_small_team(view, seat):
        pool &= ~JOKERS
    return pool


@kernel
def _guess_cards(view: View, outlook: Outlook, tricks: Endings, seat: int, guess: Guess) -> None:
    """Samples a seat's card: of the lead colour as often as the seat should hold one, and otherwise any other."""
    pool = _pool(view, outlook, seat) & ~tricks.cards
    pool = either(pool == 0, outlook.unseen & ~tricks.cards, pool)  # earlier guesses may have used up all it could hold
    following = pool & tricks.lead
    expected = count_bits(following) * (view.tricks_left - view.reserved) * outlook.per_unseen
    follows = read_lanes(guess.doubts, 0, AT_ONCE) * (1 + expected * (1 + expected)) > 1
    pool = either(follows | (view.open_cards[seat] & following != 0) | (pool == following), following, pool ^ following)
    guess.cards = nth_bit(pool, scaled(read_lanes(guess.picks, 0, AT_ONCE), count_bits(pool)))


@kernel
def _lowest_stars(view: View, cards: Lanes) -> Lanes:
    """The stars on the lowest card of each set, or 0 if it is empty."""
    return either(cards != 0, converted(looked_up(view.stars, lowest_bit(cards) & 63), np.int64), 0)


@kernel
def _best_snatch(view: View, outlook: Outlook, animals: Lanes) -> Lanes:
    best = -1e9
    while lane_set(animals != 0):
        worth = _price(outlook, _lowest_stars(view, animals), has_bit(BLUES, lowest_bit(animals)))
        best, animals = either(animals != 0, larger(best, worth), best), without_lowest(animals)
    return best


@kernel
def _worth_of_tricks(view: View, outlook: Outlook, tricks: Endings) -> Lanes:
    left = animals_left(view, tricks)
    winner, stars, discarded = winning_card(view, tricks, left), tricks.stars, tricks.cards & ~(left | JOKERS)
    while lane_set(discarded != 0):
        stars, discarded = stars - _lowest_stars(view, discarded), without_lowest(discarded)
    spoils, snatched, snatches = _price(outlook, stars, count_bits(left & BLUES)), 0.0, has_bit(tricks.cards, MONKEY)
    if lane_set(snatches):
        prize = either(snatches & (left != 0), _best_snatch(view, outlook, left), 0.0)
        spoils, snatched = spoils - prize, either(has_bit(tricks.ours, MONKEY), prize, -prize)
    worth = either(has_bit(tricks.cards, PIGEON), 0.0, spoils) + outlook.win
    return either(winner == NO_CARD, 0.0, either(has_bit(tricks.ours, winner), worth, -worth) + snatched)


@kernel
def _worth_with(view: View, outlook: Outlook, endings: Endings, first: int, card: int) -> Lanes:
    """The value of endings that were built with the card `first`, with `card`, of the same colour, in its place."""
    tricks, swap = unwritten(Endings), 1 << first ^ 1 << card
    copy_record(tricks, endings)
    tricks.cards, tricks.lying = tricks.cards ^ swap, tricks.lying ^ swap
    tricks.ours, tricks.stars = tricks.ours | 1 << card, tricks.stars + view.stars[card]
    return _worth_of_tricks(view, outlook, tricks)


@kernel
def _open_with(view: View, endings: Endings, card: int, ours: int, stars: int) -> None:
    """Starts each ending with the trick as it lies, and then the mover's card."""
    trick = blank(Trick)
    copy_record(trick, view.trick)
    lay(view, trick, card)
    endings.size, endings.cards, endings.lying = trick.size, trick.cards, trick.lying
    endings.lead, endings.disguises, endings.ours, endings.stars = trick.lead, trick.disguises, ours, stars


@kernel
def _lay_next(view: View, endings: Endings, cards: Lanes, ally: int) -> None:
    lay(view, endings, cards)
    endings.ours |= ally << cards
    endings.stars += _lowest_stars(view, 1 << cards)


@kernel
def _finish(view: View, desk: Desk, one: Endings, other: Endings, is_new: bool) -> int:
    """Plays `one` out, and makes `other` differ from it in the last card alone. Returns the last seat.

    Cards are resampled only if the lead `is_new`.
    """
    seat, last = left_of(view, view.seat), view.players - one.size - 1
    for place in range(last):
        if is_new:
            _guess_cards(view, desk.outlook, one, seat, desk.guesses[place])
        _lay_next(view, one, desk.guesses[place].cards, int(is_ally(view, seat)))
        seat = left_of(view, seat)
    for place in range(last, last + 2 * is_new):
        _guess_cards(view, desk.outlook, one, seat, desk.guesses[place])
    copy_record(other, one)
    _lay_next(view, one, desk.guesses[last].cards, int(is_ally(view, seat)))
    _lay_next(view, other, desk.guesses[last + 1].cards, int(is_ally(view, seat)))
    return seat


@kernel
def _alike(legal: int) -> int:
    """The lowest card of `legal` and, if it is plain, the others of its colour, which affect the trick alike."""
    first = lowest_bit(legal)
    return legal & (all_of_colour(colour_of(first)) & PLAIN | 1 << first)


@kernel
def _add_guesses(view: View, weights: Weights, desk: Desk, count: int, ours: int, stars: int, rng: Stream) -> None:
    """Adds each card's gain over `count` sampled endings, in which the last player has two cards to choose from."""
    for number in range(count):
        for place in range(view.players - view.trick.size):
            desk.guesses[place].doubts[number], desk.guesses[place].picks[number] = uniform(rng), random_bits(rng)
    legal, lead, one, other, gains = view.legal, -1, unwritten(Endings), unwritten(Endings), unwritten(Guess).doubts
    while legal:
        first, cards = lowest_bit(legal), _alike(legal)
        _open_with(view, one, first, ours, stars)
        is_new, lead = one.lead[0] != lead, one.lead[0]
        last = _finish(view, desk, one, other, is_new)
        legal, choosing = legal ^ cards, weights.trust * either(is_ally(view, last), 1, -1)
        while cards:
            card, cards = lowest_bit(cards), without_lowest(cards)
            worth = _worth_with(view, desk.outlook, one, first, card)
            other_worth = _worth_with(view, desk.outlook, other, first, card)
            write_lanes(gains, 0, (worth + other_worth + choosing * abs(worth - other_worth)) / 2)
            total = desk.worths[card]
            for number in range(count):
                total += gains[number]
            desk.worths[card] = total


@kernel
def _best_play(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    outlook, ending, ours, stars = desk.outlook, unwritten(Endings), 0, stars_on(view, view.trick.cards)
    for seat in range(view.players):
        ours |= either(is_ally(view, seat), view.stretches[view.passes].played[seat] & view.trick.cards, 0)
    clear(desk.worths)
    guesses = 0 if view.trick.size == view.players - 1 else weights.guesses
    for done in range(0, guesses, AT_ONCE):
        _add_guesses(view, weights, desk, min(guesses - done, AT_ONCE), ours, stars, rng)
    cards, best, best_worth = view.legal, NO_CARD, -1e9
    while cards:
        card, cards = lowest_bit(cards), without_lowest(cards)
        if guesses:
            worth = desk.worths[card] / guesses
        else:
            _open_with(view, ending, card, ours, stars)
            worth = _worth_with(view, outlook, ending, card, card)[0]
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
