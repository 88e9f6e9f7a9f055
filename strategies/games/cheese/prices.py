"""What each card would be worth at the back of a queue: its owner's expected points, less a share of the others'.

The odds of face-down cards come from a count of the face-up ones. Chances are multiplied as if those cards were
independent, which needs no sampling and so has no noise. Several queues are priced at once, one to a lane.
"""

from collections.abc import Sequence

import numpy as np

from montecard.sim.games.cheese.cards import (
    CAT,
    DOG,
    FAT_MOUSE,
    KINDS,
    KING_MOUSE,
    MARKED_CAT,
    MARKED_MOUSE,
    MOUSE,
    UNKNOWN,
    UNKNOWN_MARKED,
)
from montecard.sim.games.cheese.features import STRETCH, known_cards
from montecard.sim.games.cheese.state import MAX_QUEUE, SEATS, View
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    converted,
    either,
    has_bit,
    kernel,
    lane_set,
    lanes,
    lanes_of,
    larger,
    looked_up,
    many,
    nested,
    read_lanes,
    real,
    reals,
    small,
    smaller,
    whole,
    wholes,
    write_lanes,
)
from montecard.strategies.contract import param

TINY = 1e-9
EATS_IF_SPARED = 0.5
FIRST_CAT = KINDS  # either cat as a turn's first card, where nothing gives it away
AT_ONCE, PLACES = 8, 64  # queues, and room for the places of each
QUEUES = lanes_of(range(AT_ONCE))
GUESSES = KINDS + 2 * SEATS


class Weights(Record):
    """The expert's parameters. The manual page has the `montecard tune` command that gives their defaults."""

    spite: float = param(3.6, 0, 6, "what a point for each of the others costs, against a point of its own")
    suspicion: float = param(3.3, 0.2, 5, "how much likelier a face-down card is to be a cat or a dog than one to come")
    doubt: float = param(3.6, 1, 6, "over how many mice in front the chance of eating falls from sure to none")
    fear_cats: float = param(0.54, 0, 2, "the weight of the risk that a cat still to come takes a mouse")
    fear_dogs: float = param(0.9, 0, 1, "the risk, for each dog still to come, that one takes a face-up cat")
    guard: float = param(4.1, 0, 6, "the weight of shielding its own mice from the cats still to come")
    hold_mouse: float = param(0.82, -1, 2, "the worth of keeping a mouse for later, for each of its points")
    hold_king: float = param(4.15, 0, 5, "the worth of keeping a king for later, for each of its points")
    hold_cat: float = param(3.6, 0, 8, "the worth of keeping a cat for later, in plain mice")
    hold_dog: float = param(0.82, 0, 2, "the worth of keeping a dog for later, for each point of a cat")
    patience: float = param(0.21, 0, 0.5, "how much more a kept cat or dog is worth for each further turn of placing")
    draw_to: int = param(6, 3, 36, "the hand that it draws up to before placing, if hand_limit allows")


class Odds(Record):
    """What the face-down cards may be, and what is still to come.

    The chances of what a card is are for each known card, and then by seat, for UNKNOWN and UNKNOWN_MARKED.
    """

    mouse: Row = reals(GUESSES)
    cat: Row = reals(GUESSES)
    dog: Row = reals(GUESSES)
    points: Row = reals(GUESSES, "its points if it is a mouse, times the chance of that")
    cards: float = real("cards that the others have still to lay")
    cats: float = real("the cats expected among those")
    dogs: float = real()
    kings: float = real()


@kernel
def guess_index(card: int, owner: int) -> int:
    """A card's place among the `Odds`, by what it shows and who laid it."""
    return card + either(card >= UNKNOWN, 2 * owner, 0)


@kernel
def count_rival(view: View, seat: int, suspicion: float, odds: Odds) -> None:
    """Works out the odds of one rival's face-down cards, and adds what it has still to lay."""
    sizes, copies, points = view.seats[seat], view.rules.copies, view.rules.points
    shown, to_come = sizes.shown, sizes.hand + sizes.deck
    marked_cats, marked_mice = copies[MARKED_CAT] - shown[MARKED_CAT], copies[MARKED_MOUSE] - shown[MARKED_MOUSE]
    marked, unknown = guess_index(UNKNOWN_MARKED, seat), guess_index(UNKNOWN, seat)
    odds.cat[marked] = marked_cats / (marked_cats + marked_mice + TINY)
    odds.mouse[marked] = 1 - odds.cat[marked]
    odds.points[marked] = odds.mouse[marked] * points[MOUSE]

    cats = copies[CAT] - shown[CAT] + max(marked_cats - odds.cat[marked] * shown[UNKNOWN_MARKED], 0.0)
    dogs, kings = copies[DOG] - shown[DOG], copies[KING_MOUSE] - shown[KING_MOUSE]
    mice = 1 / max(shown[UNKNOWN] + to_come - cats - dogs, 1.0)
    share = 1 / (suspicion * shown[UNKNOWN] + to_come + TINY)
    each = min(suspicion * share, 1 / (cats + dogs + TINY))
    extra = (copies[FAT_MOUSE] - shown[FAT_MOUSE]) * (points[FAT_MOUSE] - points[MOUSE])
    odds.cat[unknown], odds.dog[unknown], odds.mouse[unknown] = cats * each, dogs * each, 1 - (cats + dogs) * each
    extra += kings * (points[KING_MOUSE] - points[MOUSE])
    odds.points[unknown] = odds.mouse[unknown] * (points[MOUSE] + extra * mice)

    odds.cards += to_come
    odds.cats += cats * to_come * share
    odds.dogs += dogs * to_come * share
    odds.kings += kings * to_come * share


@kernel
def count_cards(view: View, suspicion: float, odds: Odds) -> None:
    """Works out the odds of every card, from those that are face up."""
    for card in range(CAT):
        odds.mouse[card], odds.points[card] = 1, view.rules.points[card]
    odds.cat[CAT] = odds.cat[MARKED_CAT] = odds.dog[DOG] = 1
    for seat in range(view.players):
        if seat != view.seat:
            count_rival(view, seat, suspicion, odds)


class Spot(Record):
    """The card at one place in each of the queues being priced. Past a queue's end, its chances and points are 0."""

    owner: Lanes = lanes(AT_ONCE)
    mouse: Lanes = lanes(AT_ONCE, np.float64, "the chance that it is a mouse")
    cat: Lanes = lanes(AT_ONCE, np.float64)
    dog: Lanes = lanes(AT_ONCE, np.float64)
    points: Lanes = lanes(AT_ONCE, np.float64, "its expected points as a mouse")
    rival: Lanes = lanes(AT_ONCE, np.float64, "1 if it is another player's")
    safe: Lanes = lanes(AT_ONCE, np.float64, "the chance that no cat now in the queue takes it")
    eats: Lanes = lanes(AT_ONCE, np.float64, "its chance of eating if it is safe")
    nearly: Lanes = lanes(AT_ONCE, np.float64, "what that chance gains if one mouse in front goes")


class Lines(Record):
    """The queues being priced."""

    spots: Sequence[Spot] = many(Spot, MAX_QUEUE + 1, "by place")
    codes: Row = small(
        AT_ONCE * PLACES, "by queue and place: 8 times the card's `guess_index`, plus its owner, less 64"
    )
    lengths: Row = wholes(AT_ONCE)
    cheeses: Row = wholes(AT_ONCE)
    longest: int = whole()


class Outlook(Record):
    """The estimates that the prices of all queues share: the odds of hidden cards, and the risks to come."""

    odds: Odds = nested(Odds)
    spite: float = real("the cost of one point for one other player")
    slope: float = real("the chance of eating that one more mouse in front takes away")
    cat_risk: float = real("the chance that a cat to come takes a mouse laid now")
    dog_risk: float = real("the chance that a dog to come takes a face-up cat laid now")
    marked_risk: float = real("the same for a cat that shows only its mark")
    next_cat: float = real("the chance that a queue's next card is another player's cat")
    next_dog: float = real("the same for a dog")
    late_kings: float = real("kings that will jump an average queue")


class Price(Record):
    """The worth of one card in each of the queues being priced."""

    worth: Lanes = lanes(AT_ONCE, np.float64)


class Prices(Record):
    """The worth of each card in each of the queues being priced."""

    of: Sequence[Price] = many(Price, KINDS + 1, "by card, and FIRST_CAT")


@kernel
def clamped(chance: float) -> float:
    """A probability, clamped to the range 0 to 1."""
    return smaller(larger(chance, 0.0), 1.0)


@kernel
def either_of(chance: float, other: float) -> float:
    """The probability of at least one of two independent events."""
    return chance + other - chance * other


@kernel
def look_ahead(view: View, weights: Weights, outlook: Outlook) -> None:
    """Counts the cards, and works out the risks that hold for all queues."""
    odds = outlook.odds
    odds.cards = odds.cats = odds.dogs = odds.kings = 0
    count_cards(view, weights.suspicion, odds)
    each_queue, each_card = 1 / view.queue_count, 1 / (odds.cards + TINY)
    outlook.spite, outlook.slope = weights.spite / (view.players - 1), 1 / weights.doubt
    coming, outlook.late_kings = odds.cards * each_queue, odds.kings * each_queue
    outlook.cat_risk = clamped(weights.fear_cats * odds.cats * each_card * min(coming, view.rules.cat_catch))
    outlook.next_cat = odds.cats * each_card * min(coming, 1.0)
    outlook.next_dog = odds.dogs * each_card * min(coming, 1.0)
    outlook.dog_risk = clamped(outlook.next_dog + weights.fear_dogs * odds.dogs)
    copies = view.rules.copies
    telltale = copies[MARKED_CAT] / (copies[MARKED_CAT] + copies[MARKED_MOUSE] + TINY)
    outlook.marked_risk = outlook.next_dog + telltale * (outlook.dog_risk - outlook.next_dog)


@kernel
def read_queues(view: View, first: int, wanted: int, odds: Odds, lines: Lines) -> None:
    """Notes the odds of each card in the queues from `first` on. Those not in the set `wanted` count as empty."""
    lines.longest = 0
    for lane in range(AT_ONCE):
        queue = view.queues[min(first + lane, view.queue_count - 1)]
        lines.lengths[lane], lines.cheeses[lane] = queue.length * has_bit(wanted, first + lane), queue.cheese
        lines.longest = max(lines.longest, lines.lengths[lane])
    for start in range(0, lines.longest, STRETCH):
        for lane in range(AT_ONCE):
            queue = view.queues[min(first + lane, view.queue_count - 1)]
            owners = read_lanes(queue.owners, start, STRETCH)
            index = guess_index(known_cards(view, queue, start), owners)
            write_lanes(lines.codes, lane * PLACES + start, 8 * (index - 8) + owners)
    for place in range(lines.longest):
        spot, inside = lines.spots[place], place < read_lanes(lines.lengths, 0, AT_ONCE)
        codes = converted(looked_up(lines.codes, QUEUES * PLACES + place), np.int64)
        spot.owner, index = codes & 7, (codes >> 3) + 8
        spot.mouse = either(inside, looked_up(odds.mouse, index), 0.0)
        spot.cat = either(inside, looked_up(odds.cat, index), 0.0)
        spot.dog = either(inside, looked_up(odds.dog, index), 0.0)
        spot.points = either(inside, looked_up(odds.points, index), 0.0)
        spot.rival, spot.safe = inside & (spot.owner != view.seat), 1.0


@kernel
def dog_beside(lines: Lines, cat: int, place: int) -> Lanes:
    """The chance that the card at a place is a dog that would take the cat beside it."""
    spot = lines.spots[either((place >= 0) & (place < lines.longest), place, cat)]
    return either(spot.owner != lines.spots[cat].owner, spot.dog, 0.0)


@kernel
def hunt(view: View, lines: Lines, spite: float, cat: int) -> Lanes:
    """Lowers the safety of the mice in front of a possible cat. Returns the value of stopping that cat."""
    free = 1 - either_of(dog_beside(lines, cat, cat - 1), dog_beside(lines, cat, cat + 1))
    left = either(lines.spots[cat].cat > 0, view.rules.cat_catch, 0)
    reach, place, harm = lines.spots[cat].cat * free, cat - 1, 0.0 * QUEUES
    while place >= 0 and lane_set(left > 0):
        spot = lines.spots[place]
        is_prey = spot.owner != lines.spots[cat].owner
        risk = either(is_prey & (left > 0), reach, 0.0)
        spot.safe -= risk
        harm += risk * spot.points * (spite + (1 - spot.rival) * EATS_IF_SPARED)
        reach *= spot.mouse
        left, place = left - (is_prey | view.rules.reach_by_places), place - 1
    return harm


@kernel
def line_up(lines: Lines, outlook: Outlook) -> tuple[Lanes, Lanes]:
    """Sets each mouse's chance of eating. Returns a new mouse's (unclamped), and the value of pushing all back."""
    eats, push = 0.5 + (read_lanes(lines.cheeses, 0, AT_ONCE) - 0.5 - outlook.late_kings) * outlook.slope, 0.0 * QUEUES
    for place in range(lines.longest):
        spot = lines.spots[place]
        spot.eats = clamped(eats)
        spot.nearly = clamped(eats + outlook.slope) - spot.eats
        stake = spot.points * spot.safe * (1 - spot.rival * (1 + outlook.spite))
        push += stake * (clamped(eats - outlook.slope) - spot.eats)
        eats -= spot.mouse * spot.safe * outlook.slope
    return eats, push


@kernel
def own_catch(view: View, lines: Lines, spite: float) -> tuple[Lanes, Lanes]:
    """The value of the mice that the mover's cat at the back would take, and of the mover's own mice in reach."""
    worth = waiting = exposed = 0.0 * QUEUES
    reach, left = worth + 1, view.rules.cat_catch + 0 * QUEUES
    for place in range(lines.longest - 1, -1, -1):
        spot, inside = lines.spots[place], place < read_lanes(lines.lengths, 0, AT_ONCE)
        reach = either(left > 0, reach, 0.0)
        worth += reach * spot.rival * (spot.points * (1 + spite * spot.eats) + spot.mouse * waiting)
        waiting += (1 - spot.rival) * spot.points * spot.nearly
        exposed += reach * (1 - spot.rival) * spot.points
        reach = either(inside, reach * spot.mouse, reach)
        left -= inside & ((spot.rival > 0) | (view.rules.reach_by_places != 0))
    return worth, exposed


@kernel
def price_lines(view: View, lines: Lines, weights: Weights, outlook: Outlook, prices: Prices) -> None:
    """Prices each card at the back of each queue that has been read."""
    points, spite, of = view.rules.points, outlook.spite, prices.of
    harm = last_cat = last_dog = 0.0 * QUEUES
    for place in range(lines.longest):
        spot, is_last = lines.spots[place], place + 1 == read_lanes(lines.lengths, 0, AT_ONCE)
        harm = either(is_last, hunt(view, lines, spite, place) * spot.rival, harm)
        last_cat = either(is_last, spot.cat * spot.rival, last_cat)
        last_dog = either(is_last, spot.dog * spot.rival, last_dog)
    eats, push = line_up(lines, outlook)
    catch, exposed = own_catch(view, lines, spite)

    risk = outlook.cat_risk
    of[MOUSE].worth = points[MOUSE] * ((1 - risk) * clamped(eats) - risk * spite)
    of[FAT_MOUSE].worth = points[FAT_MOUSE] * ((1 - risk) * clamped(eats) - risk * spite)
    of[KING_MOUSE].worth = (1 - risk) * (points[KING_MOUSE] + push) - risk * spite * points[KING_MOUSE]
    guard, loss = weights.guard * exposed * risk, catch + spite * points[CAT]
    of[CAT].worth = guard + catch - loss * either_of(last_dog, outlook.dog_risk)
    of[MARKED_CAT].worth = guard + catch - loss * either_of(last_dog, outlook.marked_risk)
    of[FIRST_CAT].worth = guard + catch - loss * either_of(last_dog, outlook.next_dog)
    of[DOG].worth = guard + (last_cat + outlook.next_cat) * points[CAT] + harm
