"""Spicy positions, built from the cards that a test names."""

import copy
from collections import Counter

from montecard.sim.games.spicy import GAME
from montecard.sim.games.spicy.cards import CARD_NAMES, KINDS
from montecard.sim.games.spicy.options import full_deck
from montecard.sim.model.position import Position

SPICE_IT_UP = ("we_love_chili", "start_it_up", "turn_it_up", "spice_raider", "change_your_luck", "copy_cat")


def position(*hands, players=3, after=None, pile=0, **rules):
    """Seat 0 is to move, and players are asked clockwise. Seats with no hand given get six of the cards left over.

    With `after`, a pile of `pile` cards stands at that declaration, as it does after a trophy.
    """
    table = Position(GAME, players, {"challenge_order": "clockwise", **rules})
    state, view = table.state, table.state.view
    named = [[CARD_NAMES.index(name) for name in hand.split(", ")] for hand in hands]
    spare = Counter(full_deck(view.rules))
    spare.subtract(card for hand in named for card in hand)
    assert min(spare.values()) >= 0
    rest = list(spare.elements())
    depth = state.worlds_end - view.drawn
    for seat in range(players):
        cards = named[seat] if seat < len(named) else [rest.pop(0) for _ in range(6)]
        state.hands[seat].copies[:] = [cards.count(card) for card in range(KINDS)]
        state.held[seat], view.hand_sizes[seat] = sum(1 << card for card in set(cards)), len(cards)
    if after:
        view.declaration, view.pile = CARD_NAMES.index(after), pile
        view.legal = view.rules.legal_after[view.declaration]
        for _ in range(pile):
            state.hands[players - 1].laid[rest.pop(0)] += 1
    view.drawn = view.rules.deck_size - len(rest)
    state.deck[view.drawn : view.rules.deck_size] = rest
    state.worlds_end = view.drawn + depth
    table.log.clear()
    return table


def unchallenged(table, *moves):
    """Makes each move, and has everyone decline whatever they are asked."""
    for move in moves:
        table.play(move)
        while not table.over and "decline" in table.named_moves():
            table.play("decline")


def by_seat(table, field):
    return list(getattr(table.state.view, field)[: table.rules.players])


def declarations(table):
    return {name.partition(" as ")[2] for name in table.named_moves() if name != "pass"}


def run_of(spice, *numbers):
    return {f"{spice} {number}" for number in numbers}


def wander(table, rng):
    """Yields at each decision of a game in which players seldom challenge, so that piles grow and hands empty."""
    while not table.over:
        yield copy.copy(table)
        moves = table.moves()
        table.play(moves[-1] if len(moves) <= 3 and rng.random() < 0.8 else rng.choice(moves))
