"""Determinizations that fit what one seat knows: dealt for search, or scrambled to check that nothing leaks."""

import random

from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.cards import KINDS, NUMBER_WILD, SPICE_WILD
from montecard.sim.games.spicy.moves import truth
from montecard.sim.games.spicy.state import State, View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    below,
    blank,
    clear,
    copy_record,
    counted_cards,
    draw_card,
    kernel,
    left_of,
    reals,
    shuffle,
    uniform,
    wholes,
)

# By truth: how many of the usual deck's cards have it, and how many are presumed shown before any is.
CARDS_BY_TRUTH = (54.0, 43.0, 3.0)
PRESUMED_SHOWN = (0.2, 0.8, 2.0)


class ByTruth(Record):
    """A number for each truth: a plain lie, half true, true."""

    values: Row = reals(3)


class BySeat(Record):
    """A number for each seat."""

    values: Row = wholes(spicy.SEATS)


@kernel
def unseen(view: View, card: int) -> int:
    """Copies of a card that the seat has not held and no challenge has shown."""
    rules = view.rules
    copies = rules.copies if card < SPICE_WILD else rules.number_wilds if card == NUMBER_WILD else rules.spice_wilds
    return copies - view.shown[card] - view.own.copies[card] - view.own.laid[card]


def sample(state: State, rng: Stream) -> None:
    """Deals the unseen cards. A declaration rules nothing out, but it makes some top cards likelier."""
    view = state.view
    copy_record(state.hands[view.seat], view.own)
    state.held[view.seat] = view.held
    place = stack_unseen(state)
    if view.owner == view.seat:
        state.top_card = truest_laid(view)
    elif view.owner != spicy.NOBODY:
        deal_top_card(state, place, rng)
        place += 1
    deal_laid(state, deal_hands(state, place, rng), rng)
    state.worlds_end = sample_worlds_end(view, rng)
    state.to_ask = sample_to_ask(view, rng) if spicy.CHALLENGING <= view.phase <= spicy.COPYING else 0
    for seat in range(view.players):
        state.metrics.trophies += view.trophies[seat]


@kernel
def stack_unseen(state: State) -> int:
    """Puts the unseen cards at the end of the deck, and returns where they begin."""
    place = state.view.rules.deck_size
    for card in range(KINDS):
        for _ in range(unseen(state.view, card)):
            place -= 1
            state.deck[place] = card
    return place


@kernel
def deal_top_card(state: State, place: int, rng: Stream) -> None:
    """Draws the top card to `place`, about as often true and false as the others' cards that challenges have shown."""
    view, weights, total = state.view, blank(ByTruth).values, 0.0
    count_shown(view, weights)
    for level in range(3):
        weights[level] = (weights[level] + PRESUMED_SHOWN[level]) / CARDS_BY_TRUTH[level]
    for each in range(place, view.rules.deck_size):
        total += weights[truth(view, state.deck[each], view.declaration)]
    pick, left = place, total * uniform(rng)
    for pick in range(place, view.rules.deck_size):
        left -= weights[truth(view, state.deck[pick], view.declaration)]
        if left < 0:
            break
    state.top_card, state.deck[pick] = state.deck[pick], state.deck[place]
    state.hands[view.owner].laid[state.top_card] += 1


@kernel
def count_shown(view: View, counts: Row) -> None:
    """Counts, by truth, the other seats' cards that challenges have shown."""
    owner, declaration = view.seat, 0
    for index in range(spicy.oldest_entry(view), view.history_length):
        entry = spicy.entry_at(view, index)
        if spicy.entry_kind(entry) in (spicy.PLAYED, spicy.COPIED):
            owner, declaration = spicy.entry_seat(entry), spicy.entry_card(entry)
        elif spicy.entry_kind(entry) == spicy.CHALLENGED and owner != view.seat:
            counts[truth(view, spicy.entry_card(entry), declaration)] += 1


@kernel
def deal_hands(state: State, place: int, rng: Stream) -> int:
    """Deals the other seats' hands from `place` on, and returns the next place."""
    view = state.view
    for seat in range(view.players):
        for _ in range(view.hand_sizes[seat] if seat != view.seat else 0):
            card = draw_card(state.deck, place, view.rules.deck_size, rng)
            state.hands[seat].copies[card] += 1
            state.held[seat] |= 1 << card
            place += 1
    return place


@kernel
def deal_laid(state: State, place: int, rng: Stream) -> None:
    """Deals the cards that the others have laid face down, other than the top card."""
    view, owed = state.view, blank(BySeat).values
    count_laid(view, owed)
    owed[view.seat] = 0
    if view.owner != spicy.NOBODY:
        owed[view.owner] -= 1
    seat = left_of(view, view.seat)
    for each in range(place, view.drawn):
        # Cards older than the history are owed to nobody, and end with the last seat tried.
        for _ in range(view.players):
            if owed[seat] > 0:
                break
            seat = left_of(view, seat)
        card = draw_card(state.deck, each, view.rules.deck_size, rng)
        state.hands[seat].laid[card] += 1
        owed[seat] -= 1


@kernel
def count_laid(view: View, counts: Row) -> None:
    """Counts, by seat, the cards laid and not shown, as far back as the history goes."""
    owner = spicy.NOBODY
    for index in range(spicy.oldest_entry(view), view.history_length):
        entry = spicy.entry_at(view, index)
        kind = spicy.entry_kind(entry)
        if kind in (spicy.PLAYED, spicy.COPIED, spicy.TUCKED):
            owner = spicy.entry_seat(entry)
            counts[owner] += 1
        elif kind == spicy.CHALLENGED and owner != spicy.NOBODY:
            counts[owner] -= 1


@kernel
def truest_laid(view: View) -> int:
    """The seat's laid card that best fits the declaration, since the view does not say which of them is on top."""
    best, best_truth = 0, -1
    for card in range(KINDS):
        if view.own.laid[card] and truth(view, card, view.declaration) > best_truth:
            best, best_truth = card, truth(view, card, view.declaration)
    return best


@kernel
def sample_worlds_end(view: View, rng: Stream) -> int:
    """Draws a depth for World's End that the jitter allows and the draws have not yet ruled out."""
    rules = view.rules
    dealt = view.players * rules.hand_size
    low, high = rules.end_depth - rules.end_jitter, rules.end_depth + rules.end_jitter
    if view.drawn > dealt:
        low = max(low, view.drawn - dealt + 1)
    return min(dealt + max(low + below(rng, high - low + 1), 1), rules.deck_size)


@kernel
def sample_to_ask(view: View, rng: Stream) -> int:
    """Draws the seats that are still to be asked after the view's own, packed as `State.to_ask`."""
    order, seat = blank(BySeat).values, view.owner
    for place in range(view.players - 1):
        seat = left_of(view, seat)
        order[place] = seat
    if view.rules.ask_orders > 1:
        shuffle(order, view.players - 1, rng)
    packed = 0
    for place in range(view.players - 2, -1, -1):
        if order[place] == view.seat:
            break
        packed = packed << 3 | order[place] + 1
    return packed


@kernel
def count_held(state: State, seat: int, counts: Row) -> None:
    """Adds up the cards in a seat's hand."""
    for card in range(KINDS):
        counts[card] += state.hands[seat].copies[card]


def all_cards(state: State) -> list[int]:
    """Every card: shown, held, laid or still to be drawn."""
    view = state.view
    places = [view.shown, *(row for hand in state.hands for row in (hand.copies, hand.laid))]
    to_draw = list(state.deck[view.drawn : view.rules.deck_size])
    return [card for counts in places for card in counted_cards(counts)] + to_draw


def scramble(state: State, seat: int, shuffler: random.Random) -> None:
    """Shuffles all that a seat cannot know, and reseeds the random streams."""
    view, size = state.view, state.view.rules.deck_size
    others = [other for other in range(view.players) if other != seat]
    places = [row for other in others for row in (state.hands[other].copies, state.hands[other].laid)]
    cards = [card for counts in places for card in counted_cards(counts)] + list(state.deck[view.drawn : size])
    shuffler.shuffle(cards)
    for counts in places:
        count = sum(counts)
        clear(counts)
        for _ in range(count):
            counts[cards.pop()] += 1
    state.deck[:size] = [shuffler.randrange(KINDS) for _ in range(view.drawn)] + cards
    for other in others:
        state.held[other] = sum(1 << card for card in set(counted_cards(state.hands[other].copies)))
    if view.owner != seat:
        possible = range(KINDS) if view.owner == spicy.NOBODY else counted_cards(state.hands[view.owner].laid)
        state.top_card = shuffler.choice(possible)

    rng = Stream()
    for stream in (rng, state.cards, state.order):
        stream.key = stream.position = shuffler.getrandbits(63)
    if view.drawn < state.worlds_end:
        state.worlds_end = sample_worlds_end(view, rng)
    if seat == state.mover and spicy.CHALLENGING <= view.phase <= spicy.COPYING:
        observed, view.seat = view.seat, seat
        state.to_ask = sample_to_ask(view, rng)
        view.seat = observed
