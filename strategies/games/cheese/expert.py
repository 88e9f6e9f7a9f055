"""Go da Cheese's heuristic expert. It evaluates each turn afresh, so moves chosen by others cannot mislead it."""

from collections.abc import Sequence

from montecard.sim.games.cheese.cards import (
    CAT,
    DOG,
    DRAW,
    FAT_MOUSE,
    HIDE,
    KINDS,
    KING_MOUSE,
    MARKED_CAT,
    MARKED_MOUSE,
    MOUSE,
    PICK,
    PLACE,
)
from montecard.sim.games.cheese.features import is_cat, placements_left
from montecard.sim.games.cheese.moves import may_draw
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_DECK, PICKING, TURN, View, next_queue
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    Stream,
    below,
    blank,
    count_bits,
    either,
    kernel,
    lanes_in,
    larger,
    lowest_bit,
    many,
    nested,
    outlined,
    read_lanes,
    reals,
    unwritten,
    whole,
    wholes,
    without_lowest,
    write_lanes,
)
from montecard.strategies.contract import Strategy
from montecard.strategies.games.cheese.prices import (
    AT_ONCE,
    FIRST_CAT,
    QUEUES,
    Lines,
    Outlook,
    Prices,
    Weights,
    look_ahead,
    price_lines,
    read_queues,
)

WORST = -1e18


class PriceRow(Record):
    """One card's worth in each queue. The first two come again after the last, since the queues form a circle."""

    queues: Row = reals(3 * AT_ONCE)


class Desk(Record):
    """The expert's cache of card values (prices) by queue. It is valid for a turn, which lays one card a queue."""

    turn: int = whole("as `turn_of` has it")
    priced: int = whole("the set of queues")
    outlook: Outlook = nested(Outlook)
    prices: Sequence[PriceRow] = many(PriceRow, KINDS + 1, "by card, and FIRST_CAT")
    worths: Row = reals(KINDS, "by card, its `worth_of` in the first queue of the last `plan`")
    turns: Row = reals(2 * AT_ONCE, "by queue, the worth of the best turn that starts there")
    first_cards: Row = wholes(2 * AT_ONCE, "by queue, that turn's first card")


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


@outlined
def price_net(view: View, weights: Weights, desk: Desk, first: int, wanted: int, lines: Lines) -> None:
    """Computes each card's value, minus that of keeping it, in the `wanted` ones of AT_ONCE queues from `first` on."""
    points, prices = view.rules.points, blank(Prices)
    patience = 1 + weights.patience * (placements_left(view) - 2)
    hold_cat = weights.hold_cat * patience * points[MOUSE] * min(view.rules.cat_catch / 3, 1.5)
    read_queues(view, first, wanted, desk.outlook.odds, lines)
    price_lines(view, lines, weights, desk.outlook, prices)
    prices.of[MOUSE].worth -= weights.hold_mouse * points[MOUSE]
    prices.of[FAT_MOUSE].worth -= weights.hold_mouse * points[FAT_MOUSE]
    prices.of[KING_MOUSE].worth -= weights.hold_king * points[KING_MOUSE]
    prices.of[CAT].worth -= hold_cat
    prices.of[MARKED_CAT].worth -= hold_cat
    prices.of[FIRST_CAT].worth -= hold_cat
    prices.of[DOG].worth -= weights.hold_dog * patience * points[CAT]
    for card in range(KINDS + 1):
        row, is_wanted = desk.prices[card].queues, lanes_in(wanted >> first, AT_ONCE)
        write_lanes(row, first, either(is_wanted, prices.of[card].worth, read_lanes(row, first, AT_ONCE)))
        row[view.queue_count], row[view.queue_count + 1] = row[0], row[1]
    desk.priced |= wanted & (1 << first + AT_ONCE) - 1


@kernel
def price_queues(view: View, weights: Weights, desk: Desk, number: int, count: int) -> None:
    """Prices `count` queues from `number` on."""
    begin_turn(view, weights, desk)
    reached = (1 << count) - 1 << number
    wanted = (reached | reached >> view.queue_count) & (1 << view.queue_count) - 1 & ~desk.priced
    while wanted & ~desk.priced:
        price_net(view, weights, desk, lowest_bit(wanted & ~desk.priced) & -AT_ONCE, wanted, unwritten(Lines))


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
def _prices(desk: Desk, card: int, first: int) -> Lanes:
    return read_lanes(desk.prices[card].queues, first, AT_ONCE)


@kernel
def best_card(desk: Desk, first: int, cards: int) -> Lanes:
    """The highest price of any of some cards, in each queue from `first` on."""
    best = WORST + 0 * QUEUES
    while cards:
        best, cards = larger(best, _prices(desk, lowest_bit(cards), first)), without_lowest(cards)
    return best


@kernel
def best_pair(view: View, desk: Desk, first: int, cards: int, spent: int) -> Lanes:
    """The value of the best two cards for each queue and the next, once a copy of the card `spent` is used."""
    best, untried = WORST + 0 * QUEUES, cards
    while untried:
        card, untried = lowest_bit(untried), without_lowest(untried)
        rest = cards ^ int(copies_of(view, card) - (card == spent) == 1) << card
        best = larger(best, _prices(desk, card, first) + best_card(desk, first + 1, rest))
    return best


@kernel
def as_laid(view: View, card: int) -> int:
    """The card whose price a card has at this point of the turn."""
    return either((view.slot == 0) & is_cat(card), FIRST_CAT, card)


@kernel
def worth_of(view: View, desk: Desk, first: int, card: int) -> Lanes:
    """The worth of a card in each queue from `first` on, with the turn's best remaining cards in the next queues."""
    rest, worth = choices(view) ^ int(copies_of(view, card) == 1) << card, _prices(desk, as_laid(view, card), first)
    if view.slot == 0:
        worth += best_pair(view, desk, first + 1, rest, card)
    elif view.slot == 1:
        worth += best_card(desk, first + 1, rest)
    return worth


@outlined
def plan(view: View, desk: Desk, first: int) -> tuple[Lanes, Lanes]:
    """The best card for each queue from `first` on, and its value."""
    untried = choices(view)
    choice, best = lowest_bit(untried) + 0 * QUEUES, WORST + 0 * QUEUES
    while untried:
        card, untried = lowest_bit(untried), without_lowest(untried)
        worth = worth_of(view, desk, first, card)
        choice, best, desk.worths[card] = either(worth > best, card, choice), larger(best, worth), worth[0]
    return choice, best


@kernel
def plan_circle(view: View, desk: Desk) -> None:
    """Finds the best turn that starts at each queue."""
    for first in range(0, view.queue_count, AT_ONCE):
        cards, worths = plan(view, desk, first)
        write_lanes(desk.first_cards, first, cards)
        write_lanes(desk.turns, first, worths)


@kernel
def best_queue(view: View, weights: Weights, desk: Desk, rng: Stream) -> int:
    """The queue at which the best turn starts."""
    price_queues(view, weights, desk, 0, view.queue_count)
    plan_circle(view, desk)
    number = below(rng, view.queue_count)  # so that ties favour no queue
    choice, best = number, WORST
    for _ in range(view.queue_count):
        worth = desk.turns[number]
        choice, best, number = either(worth > best, number, choice), max(best, worth), next_queue(view, number)
    return choice


@kernel
def card_to_lay(view: View, weights: Weights, desk: Desk) -> int:
    """The best card for the queue at hand, with marked ones kept for where they can be hidden."""
    card = lowest_bit(choices(view))
    if count_bits(choices(view)) > 1:
        price_queues(view, weights, desk, view.queue, BATCH - view.slot)
        card = plan(view, desk, view.queue)[0][0]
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
