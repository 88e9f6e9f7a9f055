"""Moustache's expert: prices each card on this trick, over guesses at the cards to come, less its worth if kept."""

from montecard.sim.games.moustache.cards import (
    BLUES,
    CARDS,
    FIRST_CHAMELEON,
    JOKERS,
    MONKEY,
    NO_CARD,
    PIGEON,
    all_of_colour,
    colour_of,
)
from montecard.sim.games.moustache.features import is_ally
from montecard.sim.games.moustache.moves import MAX_MOVES
from montecard.sim.games.moustache.state import (
    PASSING,
    PLAYING,
    SEATS,
    SNATCHING,
    Trick,
    View,
    in_small_team,
)
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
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
    nested,
    outlined,
    random_bit,
    rarely,
    reals,
    uniform,
    whole,
    wholes,
    without_lowest,
)
from montecard.strategies.contract import Strategy
from montecard.strategies.games.moustache.outlook import Outlook, Weights, price, survey, void_bonus, worth_keeping

# The share of a card's worth that its team loses when it is tied to the last trick, or passed to a rival.
RESERVING_LOSS, PASSING_LOSS = 0.2, 2.0


class Guess(Record):
    """One way in which the trick may end."""

    trick: Trick = nested(Trick)
    ours: int = whole("the set of its cards that come from this team")
    stars: int = whole("on all its cards but the one being priced")


class Desk(Record):
    """What it made of its last decision. Nothing carries over to the next."""

    outlook: Outlook = nested(Outlook)
    worths: Row = reals(CARDS, "by legal card")


class Work(Record):
    pools: Row = wholes(SEATS, "by seat, the set of cards that it may hold")
    totals: Row = reals(MAX_MOVES, "by card being priced")


@kernel
def _pool(view: View, outlook: Outlook, seat: int) -> int:
    """The set of cards that a seat may hold."""
    pool = outlook.unseen & ~view.stretches[view.passes].lacks[seat]
    if view.passes == 0 and not in_small_team(view, seat):
        pool &= ~JOKERS
    return pool


@kernel
def _guess_card(view: View, outlook: Outlook, trick: Trick, pool: int, seat: int, rng: Stream) -> int:
    """A card of the lead colour, as often as the seat should hold one; otherwise any other."""
    pool &= ~trick.cards
    # Earlier guesses may have used up all that it could hold.
    pool = either(pool != 0, pool, outlook.unseen & ~trick.cards)
    following = pool & trick.lead
    expected = count_bits(following) * (view.tricks_left - view.reserved) * outlook.per_unseen
    follows = (uniform(rng) * (1 + expected * (1 + expected)) > 1) | (view.open_cards[seat] & following != 0)
    return random_bit(rng, either(follows | (pool == following), following, pool ^ following))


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
    side = either(has_bit(ours, winner), 1, -1)
    stars -= stars_on(view, trick.cards & ~(left | JOKERS))
    spoils, snatched = outlook.sign * stars + outlook.blue * count_bits(left & BLUES), 0.0
    if rarely(trick.cards >= 1 << PIGEON):
        if has_bit(trick.cards, MONKEY) and left:
            prize = _best_snatch(view, outlook, left)
            spoils, snatched = spoils - prize, prize if has_bit(ours, MONKEY) else -prize
        if has_bit(trick.cards, PIGEON):
            spoils = 0.0
    return side * (spoils + outlook.win) + snatched


@kernel
def _worth_with(view: View, outlook: Outlook, guess: Guess, first: int, card: int) -> float:
    """The guess was made with `first`. Another card of its colour would change nothing else."""
    trick, swap = blank(Trick), 1 << first ^ 1 << card
    copy_record(trick, guess.trick)
    trick.cards ^= swap
    trick.lying ^= swap
    return _worth_of_trick(view, outlook, trick, guess.ours | 1 << card, guess.stars + view.stars[card])


@kernel
def _guess_next(view: View, outlook: Outlook, guess: Guess, pools: Row, seat: int, rng: Stream) -> None:
    card = _guess_card(view, outlook, guess.trick, pools[seat], seat, rng)
    lay(view, guess.trick, card)
    guess.ours |= int(is_ally(view, seat)) << card
    guess.stars += view.stars[card]


@kernel
def _add_guess(
    view: View, weights: Weights, outlook: Outlook, opening: Guess, cards: int, work: Work, rng: Stream
) -> None:
    """Adds what each card would gain in one guess, in which the last player has two cards to choose from."""
    one, other, seat, first = blank(Guess), blank(Guess), left_of(view, view.seat), lowest_bit(cards)
    copy_record(one, opening)
    for _ in range(view.players - one.trick.size - 1):
        _guess_next(view, outlook, one, work.pools, seat, rng)
        seat = left_of(view, seat)
    copy_record(other, one)
    _guess_next(view, outlook, one, work.pools, seat, rng)
    _guess_next(view, outlook, other, work.pools, seat, rng)
    choosing = weights.trust * either(is_ally(view, seat), 1, -1)
    for place in range(count_bits(cards)):
        card, cards = lowest_bit(cards), without_lowest(cards)
        worth = _worth_with(view, outlook, one, first, card)
        other_worth = _worth_with(view, outlook, other, first, card)
        work.totals[place] += (worth + other_worth + choosing * abs(worth - other_worth)) / 2


@kernel
def _best_play(view: View, weights: Weights, outlook: Outlook, worths: Row, rng: Stream) -> int:
    work, opening, luck = blank(Work), blank(Guess), blank(Stream)
    for seat in range(view.players):
        work.pools[seat] = _pool(view, outlook, seat)
        opening.ours |= either(is_ally(view, seat), view.stretches[view.passes].played[seat] & view.trick.cards, 0)
    opening.stars = stars_on(view, view.trick.cards)
    guesses = 0 if view.trick.size == view.players - 1 else weights.guesses
    legal, best, best_worth = view.legal, NO_CARD, -1e9
    while legal:
        first = lowest_bit(legal)
        cards = legal & all_of_colour(colour_of(first)) if first < FIRST_CHAMELEON else 1 << first
        legal ^= cards
        copy_record(opening.trick, view.trick)
        lay(view, opening.trick, first)
        copy_record(luck, rng)  # the same luck for every colour
        for _ in range(guesses):
            _add_guess(view, weights, outlook, opening, cards, work, luck)
        bonus = void_bonus(weights, outlook, first)
        for place in range(count_bits(cards)):
            card, cards = lowest_bit(cards), without_lowest(cards)
            worth = work.totals[place] / guesses if guesses else _worth_with(view, outlook, opening, first, card)
            worths[card] = worth = worth + (bonus - worth_keeping(view, weights, outlook, card))
            best, best_worth = either(worth > best_worth, card, best), max(worth, best_worth)
            work.totals[place] = 0
    copy_record(rng, luck)
    return best


@outlined
def _best_pick(view: View, weights: Weights, outlook: Outlook, worths: Row) -> int:
    """To snatch, to pass or to reserve."""
    loss = RESERVING_LOSS
    if view.phase == PASSING:
        loss = -weights.giving if is_ally(view, left_of(view, view.seat)) else PASSING_LOSS
    cards, best, best_worth = view.legal, NO_CARD, -1e9
    while cards:
        card = lowest_bit(cards)
        if view.phase == SNATCHING:
            worth = price(view, outlook, card)
        else:
            worth = void_bonus(weights, outlook, card) - loss * worth_keeping(view, weights, outlook, card)
        best, best_worth = either(worth > best_worth, card, best), max(worth, best_worth)
        worths[card], cards = worth, without_lowest(cards)
    return best


@kernel
def best_card(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    clear(desk.outlook)
    survey(view, weights, desk.outlook)
    if view.phase == PLAYING:
        return _best_play(view, weights, desk.outlook, desk.worths, rng)
    return _best_pick(view, weights, desk.outlook, desk.worths)


def expert(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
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
