"""Deals the cards that a seat cannot see at random, for search and for the checks that nothing leaks.

A hidden card is known only by the reshuffle that it was last in, and a hidden place by the reshuffle that its card came
from. Any deal that matches the two is as likely as any other.
"""

import random

from montecard.sim.games.rummy111.state import CALLING, CARDS, HIGHEST, LOWEST, PLACING, SLOTS, State, View, has_card
from montecard.sim.kit import Record, Row, Stream, below, blank, copy_record, kernel, outlined, small, whole


class Unseen(Record):
    """The cards that a seat cannot place."""

    count: int = whole()
    cards: Row = small(CARDS)
    is_seen: Row = small(HIGHEST + 1, "by card")


@kernel
def list_unseen(view: View, unseen: Unseen) -> None:
    """Lists the cards that the view's seat cannot place."""
    for position in range(view.hand.size):
        unseen.is_seen[view.hand.cards[position]] = 1
    for slot in range(SLOTS):
        unseen.is_seen[max(view.market[slot], 0)] = 1
    unseen.is_seen[view.taken] = 1
    for card in range(LOWEST, HIGHEST + 1):
        if not (unseen.is_seen[card] or has_card(view.out_of_reach, card)):
            unseen.cards[unseen.count] = card
            unseen.count += 1


@outlined
def guess(view: View, unseen: Unseen, known: int, rng: Stream) -> int:
    """The card itself if it is known. Otherwise takes one from the unseen cards of its reshuffle."""
    if known > 0:
        return known
    pick = below(rng, unseen.count)
    while view.reshuffled_in[unseen.cards[pick]] != -known:
        pick = below(rng, unseen.count)
    card = unseen.cards[pick]
    unseen.count -= 1
    unseen.cards[pick] = unseen.cards[unseen.count]
    return card


@kernel
def sample(state: State, rng: Stream) -> None:
    """Deals the hidden cards of the hands, the market and the draw pile at random, to fit the view."""
    view, unseen = state.view, blank(Unseen)
    list_unseen(view, unseen)
    for seat in range(view.players):
        hand = state.hands[seat]
        if seat == view.seat:
            copy_record(hand, view.hand)
        else:
            hand.size = view.hand_sizes[seat]
            for position in range(hand.size):
                hand.cards[position] = guess(view, unseen, view.known[seat].cards[position], rng)
    for slot in range(SLOTS):
        is_taken = view.phase == PLACING and slot == view.slot
        state.market[slot] = view.taken if is_taken else guess(view, unseen, view.market[slot], rng)
    state.drawn = 0
    for place in range(view.pile):
        state.deck[place] = unseen.cards[place]


@kernel
def count_held(state: State, seat: int, counts: Row) -> None:
    """Adds up the cards in a seat's hand."""
    for position in range(state.hands[seat].size):
        counts[state.hands[seat].cards[position] - LOWEST] += 1


def all_cards(state: State) -> list[int]:
    """Every card: held, in the market, set aside or in the draw pile."""
    view = state.view
    held = [card for hand in state.hands[: view.players] for card in hand.cards[: hand.size]]
    return [*held, *state.market, *view.aside[: view.aside_count], *state.deck[state.drawn : state.drawn + view.pile]]


def _hidden_places(state: State, seat: int) -> list[tuple[Row, int, int]]:
    """The places that `seat` cannot see, each as (array, index, what is publicly known of its card)."""
    view = state.view
    places = [(state.deck, state.drawn + place, -view.reshuffles) for place in range(view.pile)]
    in_hand = view.slot if view.phase == PLACING and seat == state.mover else None
    places += [(state.market, slot, view.market[slot]) for slot in range(SLOTS) if slot != in_hand]
    for other, hand in enumerate(state.hands[: view.players]):
        must_stay_sorted = view.phase == CALLING and other == state.mover
        if other != seat and not must_stay_sorted:
            places += [(hand.cards, position, view.known[other].cards[position]) for position in range(hand.size)]
    return [place for place in places if place[2] <= 0]


def scramble(state: State, seat: int, rng: random.Random) -> None:
    """Shuffles the cards that a seat cannot see, each among those of its own reshuffle."""
    hidden = _hidden_places(state, seat)
    for source in sorted({known for _, _, known in hidden}):
        places = [(row, place) for row, place, known in hidden if known == source]
        cards = rng.sample([row[place] for row, place in places], len(places))
        for (row, place), card in zip(places, cards, strict=True):
            row[place] = card
    state.cards.key, state.cards.position = rng.getrandbits(63), rng.getrandbits(63)
