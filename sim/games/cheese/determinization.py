"""Determinizations that fit what a seat knows: for search, and for the checks that nothing leaks."""

import random

from montecard.sim.games.cheese.cards import KINDS, MARKED_CAT, MARKED_MOUSE, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.rules import take
from montecard.sim.games.cheese.state import Deck, State, View, true_card
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    below,
    blank,
    clear,
    copy_record,
    counted_cards,
    kernel,
    shuffle,
    small,
)


class Counts(Record):
    """A number for each kind of card."""

    copies: Row = small(KINDS, "by card")


@kernel
def count_own_deck(view: View, counts: Row) -> None:
    """Counts the cards that the view's seat has still to draw."""
    for card in range(KINDS):
        counts[card] = view.rules.copies[card] - view.own.copies[card]
    for serial in range(view.seats[view.seat].laid):
        counts[view.own.laid[serial]] -= 1


@kernel
def shuffle_into(deck: Deck, counts: Row, rng: Stream) -> int:
    """Makes a shuffled deck of the counted cards, and returns its size."""
    size = 0
    for card in range(KINDS):
        for _ in range(counts[card]):
            deck.cards[size] = card
            size += 1
    shuffle(deck.cards, size, rng)
    return size


@kernel
def deal_rival(state: State, seat: int, rng: Stream) -> None:
    """Deals a rival's hidden cards: those known to be marked first, so that all arrangements are equally likely."""
    sizes, hand, deck, unseen = state.view.seats[seat], state.hands[seat], state.decks[seat], blank(Counts).copies
    for card in range(KINDS):
        unseen[card] = state.view.rules.copies[card] - sizes.shown[card]
    for serial in range(sizes.laid):
        if hand.laid[serial] == UNKNOWN_MARKED:
            is_cat = below(rng, unseen[MARKED_MOUSE] + unseen[MARKED_CAT]) < unseen[MARKED_CAT]
            hand.laid[serial] = MARKED_CAT if is_cat else MARKED_MOUSE
            unseen[hand.laid[serial]] -= 1
    left = shuffle_into(deck, unseen, rng)
    for serial in range(sizes.laid):
        if hand.laid[serial] == UNKNOWN:
            left -= 1
            hand.laid[serial] = deck.cards[left]
    for place in range(sizes.deck, left):
        take(hand, deck.cards[place])


@kernel
def sample(state: State, rng: Stream) -> None:
    """Deals every hidden card at random, to fit the view."""
    view, own_deck = state.view, blank(Counts).copies
    for number in range(view.queue_count):
        queue = view.queues[number]
        for place in range(queue.length):
            state.hands[queue.owners[place]].laid[queue.serials[place]] = queue.cards[place]
    for seat in range(view.players):
        if seat != view.seat:
            deal_rival(state, seat, rng)
    copy_record(state.hands[view.seat], view.own)
    count_own_deck(view, own_deck)
    shuffle_into(state.decks[view.seat], own_deck, rng)


@kernel
def count_held(state: State, seat: int, counts: Row) -> None:
    """Adds up the cards in a seat's hand."""
    for card in range(KINDS):
        counts[card] += state.hands[seat].copies[card]


def all_cards(state: State) -> list[tuple[int, int]]:
    """Each card as its owner and its kind."""
    view, cards = state.view, []
    for seat in range(view.players):
        to_come = [*counted_cards(state.hands[seat].copies), *state.decks[seat].cards[: view.seats[seat].deck]]
        cards += [(seat, card) for card in to_come]
    for queue in view.queues:
        cards += [(queue.owners[place], true_card(state, queue, place)) for place in range(queue.length)]
    return cards


def _scramble_rival(state: State, seat: int, rng: random.Random) -> None:
    hand, deck, size = state.hands[seat], state.decks[seat].cards, state.view.seats[seat].deck
    face_down = sorted(
        (queue.cards[place], queue.serials[place])
        for queue in state.view.queues
        for place in range(queue.length)
        if queue.owners[place] == seat and queue.cards[place] >= UNKNOWN
    )
    pool = [*counted_cards(hand.copies), *deck[:size], *(hand.laid[serial] for _, serial in face_down)]
    for shows, serial in reversed(face_down):
        card = rng.choice([card for card in pool if shows == UNKNOWN or card in (MARKED_MOUSE, MARKED_CAT)])
        hand.laid[serial] = card
        pool.remove(card)
    rng.shuffle(pool)
    deck[:size] = pool[:size]
    hand.held = 0
    clear(hand.copies)
    for card in pool[size:]:
        take(hand, card)


def scramble(state: State, seat: int, rng: random.Random) -> None:
    """Shuffles all that a seat cannot know."""
    own_deck, size = state.decks[seat].cards, state.view.seats[seat].deck
    own_deck[:size] = rng.sample(list(own_deck[:size]), size)
    for rival in range(state.view.players):
        if rival != seat:
            _scramble_rival(state, rival, rng)
