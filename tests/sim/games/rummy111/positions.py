"""Builds MyRummy positions."""

import random

from montecard.sim.games.rummy111 import GAME
from montecard.sim.games.rummy111.options import NUMBERS
from montecard.sim.games.rummy111.state import mark_card
from montecard.sim.model.position import Position

RISING = [10, 20, 30, 40, 50]
NEARLY = [10, 20, 99, 40, 50]
JUMBLED = [61, 7, 83, 15, 72]


def position(*hands, market=(31, 32, 33), face_up=(0, 1, 2), pile=None, totals=(), **rules):
    """Seat 0 is to take a card. With `pile`, only those cards are left to draw, and the rest are set aside."""
    hands = [*hands, JUMBLED][: max(len(hands), 2)]
    table = Position(GAME, len(hands), {"hand_sizes": [len(hand) for hand in hands], **rules})
    state, view = table.state, table.state.view
    for seat, hand in enumerate(hands):
        state.hands[seat].cards[: len(hand)] = hand
    state.market[:] = market
    view.market[:] = [card * (slot in face_up) for slot, card in enumerate(market)]
    view.totals[: len(totals)] = totals
    rest = sorted(set(NUMBERS).difference(market, *hands))
    pile = rest if pile is None else pile
    state.drawn, view.pile, state.deck[: len(pile)] = 0, len(pile), pile
    for card in sorted(set(rest) - set(pile)):
        view.aside[view.aside_count] = card
        view.aside_count += 1
        mark_card(view.out_of_reach, card, True)
    assert sorted(GAME.all_cards(state)) == list(NUMBERS)
    return table


def hand_of(table, seat):
    hand = table.state.hands[seat]
    return list(hand.cards[: hand.size])


def play_at_random(table, moves, seed=0):
    rng = random.Random(seed)
    for _ in range(moves):
        table.play(rng.choice(table.moves()))
