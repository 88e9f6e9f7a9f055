"""Go da Cheese's expert. It works each decision out afresh, so moves that it did not choose cannot mislead it."""

from typing import Any

from montecard.sim.games.cheese.cards import (
    CAT,
    DOG,
    DRAW,
    FAT_MOUSE,
    HIDE,
    KING_MOUSE,
    MARKED_CAT,
    MARKED_MOUSE,
    MOUSE,
    PICK,
    PLACE,
)
from montecard.sim.games.cheese.features import is_cat, placements_left
from montecard.sim.games.cheese.moves import may_draw
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_QUEUES, PICKING, TURN, View, next_queue
from montecard.sim.kit import (
    Record,
    Stream,
    below,
    count_bits,
    either,
    kernel,
    lowest_bit,
    many,
    nested,
    outlined,
    without_lowest,
)
from montecard.strategies.contract import Strategy
from montecard.strategies.games.cheese.prices import FIRST_CAT, Outlook, Prices, look_ahead, price_queue
from montecard.strategies.games.cheese.weights import Weights

WORST = -1e18


class Desk(Record):
    """Room to work in, kept as memory only to spare clearing it. Nothing carries over between decisions."""

    outlook: Outlook = nested(Outlook)
    queues: Any = many(Prices, MAX_QUEUES)


@kernel
def price_net(view: View, weights: Weights, desk: Desk, number: int) -> None:
    """Prices a queue, less what each card would earn if it were kept."""
    points, prices = view.rules.points, desk.queues[number].cards
    patience = 1 + weights.patience * (placements_left(view) - 2)
    hold_cat = weights.hold_cat * patience * points[MOUSE] * min(view.rules.cat_catch / 3, 1.5)
    price_queue(view, view.queues[number], weights, desk.outlook, prices)
    prices[MOUSE] -= weights.hold_mouse * points[MOUSE]
    prices[FAT_MOUSE] -= weights.hold_mouse * points[FAT_MOUSE]
    prices[KING_MOUSE] -= weights.hold_king * points[KING_MOUSE]
    prices[CAT] -= hold_cat
    prices[MARKED_CAT] -= hold_cat
    prices[FIRST_CAT] -= hold_cat
    prices[DOG] -= weights.hold_dog * patience * points[CAT]


@outlined
def price_queues(view: View, weights: Weights, desk: Desk, number: int, count: int) -> None:
    """Prices `count` queues from `number` on."""
    look_ahead(view, weights, desk.outlook)
    for _ in range(count):
        price_net(view, weights, desk, number)
        number = next_queue(view, number)


@kernel
def copies_of(view: View, card: int) -> int:
    """Marked mice are planned as plain ones."""
    return view.own.copies[card] + view.own.copies[MARKED_MOUSE] * (card == MOUSE)


@kernel
def choices(view: View) -> int:
    held = view.own.held
    return held & ~(1 << MARKED_MOUSE) | held >> MARKED_MOUSE & 1


@kernel
def best_card(prices: Prices, cards: int) -> float:
    best = WORST
    while cards:
        best, cards = max(best, prices.cards[lowest_bit(cards)]), without_lowest(cards)
    return best


@kernel
def best_pair(view: View, desk: Desk, number: int, cards: int, spent: int) -> float:
    """The worth of the best two cards for this queue and the next, when one of `spent` has gone."""
    best, untried, last = WORST, cards, desk.queues[next_queue(view, number)]
    while untried:
        card = lowest_bit(untried)
        rest = cards ^ int(copies_of(view, card) - (card == spent) == 1) << card
        best, untried = max(best, desk.queues[number].cards[card] + best_card(last, rest)), without_lowest(untried)
    return best


@kernel
def worth_of(view: View, desk: Desk, number: int, card: int) -> float:
    """Of one of its choices in a queue, together with the turn's best remaining cards in the next queues."""
    rest, following = choices(view) ^ int(copies_of(view, card) == 1) << card, next_queue(view, number)
    worth = desk.queues[number].cards[either(view.slot == 0 and is_cat(card), FIRST_CAT, card)]
    if view.slot == 0:
        worth += best_pair(view, desk, following, rest, card)
    elif view.slot == 1:
        worth += best_card(desk.queues[following], rest)
    return worth


@outlined
def plan(view: View, desk: Desk, number: int) -> tuple[int, float]:
    """The best card for a queue, and its worth."""
    untried = choices(view)
    choice, best = lowest_bit(untried), WORST
    while untried:
        card = lowest_bit(untried)
        worth = worth_of(view, desk, number, card)
        choice, best, untried = either(worth > best, card, choice), max(best, worth), without_lowest(untried)
    return choice, best


@kernel
def best_queue(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    price_queues(view, weights, desk, 0, view.queue_count)
    number = below(rng, view.queue_count)  # so that ties favour no queue
    choice, best = number, WORST
    for _ in range(view.queue_count):
        worth = plan(view, desk, number)[1]
        choice, best, number = either(worth > best, number, choice), max(best, worth), next_queue(view, number)
    return choice


@kernel
def card_to_lay(view: View, weights: Weights, desk: Desk) -> int:
    card = lowest_bit(choices(view))
    if count_bits(choices(view)) > 1:
        price_queues(view, weights, desk, view.queue, BATCH - view.slot)
        card = plan(view, desk, view.queue)[0]
    # A marked card is wasted as the first card, which is face down anyway.
    if is_cat(card) and view.slot == 0 and view.own.copies[CAT]:
        return CAT
    if card == MOUSE and view.own.copies[MARKED_MOUSE] and (view.slot > 0 or not view.own.copies[MOUSE]):
        return MARKED_MOUSE
    return card


@kernel
def wants_cards(view: View, weights: Weights) -> bool:
    """With no cats in the game it is a plain race, and waiting only loses places."""
    has_cats = view.rules.copies[CAT] + view.rules.copies[MARKED_CAT] > 0
    return view.seats[view.seat].hand + BATCH <= (weights.draw_to if has_cats else BATCH)


def expert(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    if view.phase == TURN:
        return DRAW if may_draw(view) and wants_cards(view, weights) else PLACE
    if view.phase == FACING:
        return HIDE
    return PICK + best_queue(view, weights, desk, rng) if view.phase == PICKING else card_to_lay(view, weights, desk)


EXPERT = Strategy(
    "expert",
    "draws first, counts cards, prices each card in each queue, and holds cats and the dog back for a good catch",
    expert,
    Weights,
    Desk,
)
