"""What each card would be worth at the back of a queue: its owner's expected points, less a share of the others'.

The odds of face-down cards come from a count of the face-up ones. Chances are multiplied as if those cards were
independent, which needs no sampling and so has no noise.
"""

from collections.abc import Sequence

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
from montecard.sim.games.cheese.state import MAX_QUEUE, SEATS, Queue, View, known_card
from montecard.sim.kit import Record, Row, kernel, many, nested, real, reals
from montecard.strategies.contract import param

TINY = 1e-9
EATS_IF_SPARED = 0.5
FIRST_CAT = KINDS  # either cat as a turn's first card, where nothing gives it away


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


class CardOdds(Record):
    """The chances of what one card is."""

    mouse: float = real()
    cat: float = real()
    dog: float = real()
    points: float = real("its points if it is a mouse, times the chance of that")


class Odds(Record):
    """What the face-down cards may be, and what is still to come."""

    guesses: Sequence[CardOdds] = many(
        CardOdds, KINDS + 2 * SEATS, "each known card; then by seat, UNKNOWN and UNKNOWN_MARKED"
    )
    cards: float = real("cards that the others have still to lay")
    cats: float = real("the cats expected among those")
    dogs: float = real()
    kings: float = real()


@kernel
def guess_index(card: int, owner: int) -> int:
    """A card's place in `Odds.guesses`, by what it shows and who laid it."""
    return card + 2 * owner * (card >= UNKNOWN)


@kernel
def count_rival(view: View, seat: int, suspicion: float, odds: Odds) -> None:
    """Works out the odds of one rival's face-down cards, and adds what it has still to lay."""
    sizes, copies, points = view.seats[seat], view.rules.copies, view.rules.points
    shown, to_come = sizes.shown, sizes.hand + sizes.deck
    marked_cats, marked_mice = copies[MARKED_CAT] - shown[MARKED_CAT], copies[MARKED_MOUSE] - shown[MARKED_MOUSE]
    marked = odds.guesses[guess_index(UNKNOWN_MARKED, seat)]
    marked.cat = marked_cats / (marked_cats + marked_mice + TINY)
    marked.mouse = 1 - marked.cat
    marked.points = marked.mouse * points[MOUSE]

    cats = copies[CAT] - shown[CAT] + max(marked_cats - marked.cat * shown[UNKNOWN_MARKED], 0.0)
    dogs, kings = copies[DOG] - shown[DOG], copies[KING_MOUSE] - shown[KING_MOUSE]
    mice = 1 / max(shown[UNKNOWN] + to_come - cats - dogs, 1.0)
    share = 1 / (suspicion * shown[UNKNOWN] + to_come + TINY)
    each = min(suspicion * share, 1 / (cats + dogs + TINY))
    extra = (copies[FAT_MOUSE] - shown[FAT_MOUSE]) * (points[FAT_MOUSE] - points[MOUSE])
    unknown = odds.guesses[guess_index(UNKNOWN, seat)]
    unknown.cat, unknown.dog, unknown.mouse = cats * each, dogs * each, 1 - (cats + dogs) * each
    unknown.points = unknown.mouse * (points[MOUSE] + (extra + kings * (points[KING_MOUSE] - points[MOUSE])) * mice)

    odds.cards += to_come
    odds.cats += cats * to_come * share
    odds.dogs += dogs * to_come * share
    odds.kings += kings * to_come * share


@kernel
def count_cards(view: View, suspicion: float, odds: Odds) -> None:
    """Works out the odds of every card, from those that are face up."""
    for card in range(CAT):
        odds.guesses[card].mouse, odds.guesses[card].points = 1, view.rules.points[card]
    odds.guesses[CAT].cat = odds.guesses[MARKED_CAT].cat = odds.guesses[DOG].dog = 1
    for seat in range(view.players):
        if seat != view.seat:
            count_rival(view, seat, suspicion, odds)


class Spot(Record):
    """A card in the queue being priced."""

    mouse: float = real("the chance that it is a mouse")
    cat: float = real()
    dog: float = real()
    points: float = real("its expected points as a mouse")
    rival: float = real("1 if it is another player's")
    safe: float = real("the chance that no cat now in the queue takes it")
    eats: float = real("its chance of eating if it is safe")
    nearly: float = real("what that chance gains if one mouse in front goes")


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
    spots: Sequence[Spot] = many(Spot, MAX_QUEUE)


class Prices(Record):
    """The worth of each card in one queue."""

    cards: Row = reals(KINDS + 1, "by card, and FIRST_CAT")
    most: float = real("of the cards in hand when it was priced")


@kernel
def clamped(chance: float) -> float:
    """A probability, clamped to the range 0 to 1."""
    return min(max(chance, 0.0), 1.0)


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
def read_queue(view: View, queue: Queue, outlook: Outlook) -> None:
    """Notes the odds of each card in a queue."""
    for place in range(queue.length):
        owner, spot = queue.owners[place], outlook.spots[place]
        guess = outlook.odds.guesses[guess_index(known_card(view, queue, place), owner)]
        spot.mouse, spot.cat, spot.dog, spot.points = guess.mouse, guess.cat, guess.dog, guess.points
        spot.rival, spot.safe = owner != view.seat, 1


@kernel
def dog_beside(queue: Queue, outlook: Outlook, cat: int, place: int) -> float:
    """The chance that the card at a place is a dog that would take the cat beside it."""
    if 0 <= place < queue.length and queue.owners[place] != queue.owners[cat]:
        return outlook.spots[place].dog
    return 0.0


@kernel
def hunt(view: View, queue: Queue, outlook: Outlook, cat: int) -> float:
    """Lowers the safety of the mice in front of a possible cat. Returns the value of stopping that cat."""
    free = 1 - either_of(dog_beside(queue, outlook, cat, cat - 1), dog_beside(queue, outlook, cat, cat + 1))
    reach, left, place, harm = outlook.spots[cat].cat * free, view.rules.cat_catch, cat - 1, 0.0
    while place >= 0 and left > 0:
        spot, is_prey = outlook.spots[place], queue.owners[place] != queue.owners[cat]
        spot.safe -= reach * is_prey
        harm += reach * is_prey * spot.points * (outlook.spite + (1 - spot.rival) * EATS_IF_SPARED)
        reach *= spot.mouse
        left, place = left - (is_prey | view.rules.reach_by_places), place - 1
    return harm


@kernel
def line_up(queue: Queue, outlook: Outlook) -> tuple[float, float]:
    """Sets each mouse's chance of eating. Returns a new mouse's (unclamped), and the value of pushing all back."""
    eats, push = 0.5 + (queue.cheese - 0.5 - outlook.late_kings) * outlook.slope, 0.0
    for place in range(queue.length):
        spot = outlook.spots[place]
        spot.eats = clamped(eats)
        spot.nearly = clamped(eats + outlook.slope) - spot.eats
        stake = spot.points * spot.safe * (1 - spot.rival * (1 + outlook.spite))
        push += stake * (clamped(eats - outlook.slope) - spot.eats)
        eats -= spot.mouse * spot.safe * outlook.slope
    return eats, push


@kernel
def own_catch(view: View, queue: Queue, outlook: Outlook) -> tuple[float, float]:
    """The value of the mice that the mover's cat at the back would take, and of the mover's own mice in reach."""
    reach, left, place, worth, waiting, exposed = 1.0, view.rules.cat_catch, queue.length - 1, 0.0, 0.0, 0.0
    while place >= 0 and left > 0:
        spot = outlook.spots[place]
        worth += reach * spot.rival * (spot.points * (1 + outlook.spite * spot.eats) + spot.mouse * waiting)
        waiting += (1 - spot.rival) * spot.points * spot.nearly
        exposed += reach * (1 - spot.rival) * spot.points
        reach *= spot.mouse
        left, place = left - (int(spot.rival) | view.rules.reach_by_places), place - 1
    return worth, exposed


@kernel
def price_queue(view: View, queue: Queue, weights: Weights, outlook: Outlook, prices: Row) -> None:
    """Prices each card at the back of a queue."""
    points, spite = view.rules.points, outlook.spite
    read_queue(view, queue, outlook)
    harm = last_cat = last_dog = 0.0
    for place in range(queue.length):
        harm = hunt(view, queue, outlook, place) if outlook.spots[place].cat > 0 else 0.0
    if queue.length:
        last = outlook.spots[queue.length - 1]
        last_cat, last_dog, harm = last.cat * last.rival, last.dog * last.rival, harm * last.rival
    eats, push = line_up(queue, outlook)
    catch, exposed = own_catch(view, queue, outlook)

    risk = outlook.cat_risk
    prices[MOUSE] = points[MOUSE] * ((1 - risk) * clamped(eats) - risk * spite)
    prices[FAT_MOUSE] = points[FAT_MOUSE] * ((1 - risk) * clamped(eats) - risk * spite)
    prices[KING_MOUSE] = (1 - risk) * (points[KING_MOUSE] + push) - risk * spite * points[KING_MOUSE]
    guard, loss = weights.guard * exposed * risk, catch + spite * points[CAT]
    prices[CAT] = guard + catch - loss * either_of(last_dog, outlook.dog_risk)
    prices[MARKED_CAT] = guard + catch - loss * either_of(last_dog, outlook.marked_risk)
    prices[FIRST_CAT] = guard + catch - loss * either_of(last_dog, outlook.next_dog)
    prices[DOG] = guard + (last_cat + outlook.next_cat) * points[CAT] + harm
