"""Builds Go da Cheese positions. A queue is written from its front, as in "0 mouse, 1 cat", with each card's seat."""

import random

from montecard.sim.games.cheese import GAME, scoring
from montecard.sim.games.cheese.cards import CARDS
from montecard.sim.games.cheese.rules import take
from montecard.sim.kernel.records import clear
from montecard.sim.model.position import Position


def table(*queues, cheese=3, players=3, rules=None):
    """These queues lie face up; hands and decks are as dealt."""
    position = Position(GAME, players, rules)
    view = position.state.view
    for queue in view.queues[: view.queue_count]:
        queue.cheese = cheese
    for queue, text in zip(view.queues, queues, strict=False):
        for place, entry in enumerate(filter(None, text.split(", "))):
            seat, card = int(entry[0]), CARDS.index(entry[2:])
            sizes = view.seats[seat]
            queue.cards[place], queue.owners[place], queue.serials[place] = card, seat, sizes.laid
            position.state.hands[seat].laid[sizes.laid] = card
            sizes.shown[card] += 1
            sizes.laid += 1
            queue.length += 1
    return position


def hold(position, cards, seat=0):
    """Replaces a seat's hand."""
    hand = position.state.hands[seat]
    hand.held = 0
    clear(hand.copies)
    for card in cards.split():
        take(hand, CARDS.index(card))
    position.state.view.seats[seat].hand = len(cards.split())
    return position


def finished(*queues, **settings):
    position = table(*queues, **settings)
    position._step(scoring.finish)
    return position


def played(moves, players=3, rules=None, seed=0):
    """A game after so many random moves, or at its end."""
    position, rng = Position(GAME, players, rules, seed), random.Random(seed)
    for _ in range(moves):
        if not position.over:
            position.play(rng.choice(position.moves()))
    return position
