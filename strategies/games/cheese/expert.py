"""Go da Cheese's heuristic expert. It evaluates each turn afresh, so moves chosen by others cannot mislead it."""

from collections.abc import Sequence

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
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_DECK, MAX_QUEUES, PICKING, TURN, View, next_queue
from montecard.sim.kit import (
    Record,
    Stream,
    below,
    count_bits,
    either,
    has_bit,
    kernel,
    lowest_bit,
    many,
    nested,
    outlined,
    whole,
    without_lowest,
)
from montecard.strategies.contract import Strategy
from montecard.strategies.games.cheese.prices import FIRST_CAT, Outlook, Prices, Weights, look_ahead, price_queue

WORST = -1e18


class Desk(Record):
    """The expert's cache of card values (prices) by queue. It is valid for a turn, which lays one card a queue."""

    turn: int = whole("as `turn_of` has it")
    priced: int = whole("the set of queues")
    outlook: Outlook = nested(Outlook)
    queues: Sequence[Prices] = many(Prices, MAX_QUEUES)


@kernel
def turn_of(view: View) -> int:
    """A number above 0 that changes between a seat's turns, but not within one."""
    so_far, laid = view.slot + int(view.phase == FACING), 0
    for seat in range(view.players):
        laid += view.seats[seat].laid
    return 1 + (laid - so_far) * (MAX_DECK + 1) + view.seats[view.seat].hand + so_far


@kernel
def begin_turn(view: View, weights: Weights, desk: Desk) -> None:
    """Forgets the prices and counts the cards again, if this is a new turn."""
    if desk.turn != turn_of(view):
        desk.turn, desk.priced = turn_of(view), 0
        look_ahead(view, weights, desk.outlook)


@kernel
def price_net(view: View, weights: Weights, desk: Desk, number: int) -> None:
    """Computes each card's value in one queue, minus the value of keeping that card."""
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
    desk.queues[number].most = best_card(desk.queues[number], choices(view))
    desk.priced |= 1 << number


@outlined
def price_queues(view: View, weights: Weights, desk: Desk, number: int, count: int) -> None:
    """Prices `count` queues from `number` on."""
    begin_turn(view, weights, desk)
    for _ in range(count):
        if not has_bit(desk.priced, number):
            price_net(view, weights, desk, number)
        number = next_queue(view, number)


@kernel
def copies_of(view: View, card: int) -> int:
    """The copies of a card in hand, with marked mice counted as plain ones."""
    return view.own.copies[card] + view.own.copies[MARKED_MOUSE] * (card == MOUSE)


@kernel
def choices(view: View) -> int:
    """The set of cards in hand, with marked mice counted as plain ones."""
    held = view.own.held
    return held & ~(1 << MARKED_MOUSE) | held >> MARKED_MOUSE & 1


@kernel
def best_card(prices: Prices, cards: int) -> float:
    """The highest price of any of some cards."""
    best = WORST
    while cards:
        best, cards = max(best, prices.cards[lowest_bit(cards)]), without_lowest(cards)
    return best


@kernel
def best_pair(view: View, desk: Desk, number: int, cards: int, spent: int) -> float:
    """The value of the best two cards for this queue and the next, once a copy of the card `spent` is used."""
    best, untried, last = WORST, cards, desk.queues[next_queue(view, number)]
    while untried:
        card = lowest_bit(untried)
        rest = cards ^ int(copies_of(view, card) - (card == spent) == 1) << card
        best, untried = max(best, desk.queues[number].cards[card] + best_card(last, rest)), without_lowest(untried)
    return best


@kernel
def price_of(view: View, desk: Desk, number: int, card: int) -> float:
    """A card's price in a queue, at this point of the turn."""
    return desk.queues[number].cards[either((view.slot == 0) & is_cat(card), FIRST_CAT, card)]


@kernel
def worth_of(view: View, desk: Desk, number: int, card: int) -> float:
    """The worth of a card in a queue, together with the turn's best remaining cards in the next queues."""
    rest, following = choices(view) ^ int(copies_of(view, card) == 1) << card, next_queue(view, number)
    worth = price_of(view, desk, number, card)
    if view.slot == 0:
        worth += best_pair(view, desk, following, rest, card)
    elif view.slot == 1:
        worth += best_card(desk.queues[following], rest)
    return worth


@kernel
def most_to_follow(view: View, desk: Desk, number: int) -> float:
    """An upper bound on the value of the rest of the turn, which ignores how many copies of a card are held."""
    second = next_queue(view, number)
    most = desk.queues[second].most if view.slot < 2 else 0.0
    return most + desk.queues[next_queue(view, second)].most if view.slot == 0 else most


@outlined
def plan(view: View, desk: Desk, number: int, best: float) -> tuple[int, float]:
    """The best card for a queue and its value. If none exceeds `best`, returns an arbitrary card and `best`."""
    untried, hope = choices(view), most_to_follow(view, desk, number)
    choice = lowest_bit(untried)
    while untried:
        card, untried = lowest_bit(untried), without_lowest(untried)
        if price_of(view, desk, number, card) + hope > best:
            worth = worth_of(view, desk, number, card)
            choice, best = either(worth > best, card, choice), max(best, worth)
    return choice, best


@kernel
def best_queue(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    """The queue at which the best turn starts."""
    price_queues(view, weights, desk, 0, view.queue_count)
    number = below(rng, view.queue_count)  # so that ties favour no queue
    choice, best = number, WORST
    for _ in range(view.queue_count):
        worth = plan(view, desk, number, best)[1]
        choice, best, number = either(worth > best, number, choice), worth, next_queue(view, number)
    return choice


@kernel
def card_to_lay(view: View, weights: Weights, desk: Desk) -> int:
    """The best card for the queue at hand, with marked ones kept for where they can be hidden."""
    card = lowest_bit(choices(view))
    if count_bits(choices(view)) > 1:
        price_queues(view, weights, desk, view.queue, BATCH - view.slot)
        card = plan(view, desk, view.queue, WORST)[0]
    # A marked card is wasted as the first card, which is face down anyway.
    if is_cat(card) and view.slot == 0 and view.own.copies[CAT]:
        return CAT
    if card == MOUSE and view.own.copies[MARKED_MOUSE] and (view.slot > 0 or not view.own.copies[MOUSE]):
        return MARKED_MOUSE
    return card


@kernel
def wants_cards(view: View, weights: Weights) -> bool:
    """Whether to draw. With no cats in the game it is a plain race, and waiting only loses places."""
    has_cats = view.rules.copies[CAT] + view.rules.copies[MARKED_CAT] > 0
    return view.seats[view.seat].hand + BATCH <= (weights.draw_to if has_cats else BATCH)


def expert(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    """Draws first, and then plays the turn with the highest estimated value."""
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
