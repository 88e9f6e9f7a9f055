"""A learned player's inputs in Go da Cheese: the relevant queues, the standings, and the expert's move values."""

from collections.abc import Sequence

from montecard.sim.games.cheese import cards
from montecard.sim.games.cheese.features import card_of, cats, own_mice, placements_left, prey, queue_of, room, unseen
from montecard.sim.games.cheese.state import BATCH, FACING, LAYING, MAX_QUEUES, SEATS, View, known_card, next_queue
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    clear,
    either,
    kernel,
    left_of,
    many,
    nested,
    outlined,
    real,
    reals,
    whole,
    wholes,
)
from montecard.strategies.games.cheese import expert
from montecard.strategies.games.cheese.expert import Desk
from montecard.strategies.games.cheese.prices import Weights
from montecard.strategies.learned.observation import Observation

# What is known of a queue.
TRAITS = 7
ROOM, PREY, OWN_MICE, CATS, LAST, SECOND_LAST, LAST_OWNER = range(TRAITS)


class Sight(Record):
    """What the learner has worked out about one queue in this turn."""

    turn: int = whole("of the traits")
    traits: Row = wholes(TRAITS)
    worth: float = real("of the expert's best turn that starts here")
    card: int = whole("that turn's first")


class Memory(Record):
    """What the learner keeps between the decisions of a turn."""

    desk: Desk = nested(Desk)
    sights: Sequence[Sight] = many(Sight, MAX_QUEUES)
    standings: Row = reals(SEATS, "by seat, the points that it could expect when the turn began")
    best: float = real()
    circled: int = whole("the last turn in which it saw all the queues")


class Facts(Record):
    """The learner's inputs about a decision. Stored players know them by these names."""

    phase: int = whole()
    players: int = whole()
    seat: int = whole()
    slot: int = whole()
    card: int = whole("the one being shown or hidden")
    placements_left: int = whole()
    held: Row = wholes(cards.KINDS)
    to_draw: Row = wholes(3, "its kings, cats and dogs")
    unseen: Row = wholes(3, "the others' kings, cats and dogs")
    to_come: Row = wholes(3, "the others' cats and dogs that are likely still to be laid, in quarters, and their turns")
    hands: Row = wholes(SEATS, "in batches, counted from its own seat")
    standing: int = whole()
    lead: int = whole()
    lead_on_mean: int = whole()
    room: int = whole("at all the cheeses")
    best_worth: int = whole()
    queues: Row = wholes(BATCH * TRAITS, "those that the rest of the turn reaches")


@kernel
def _kind(view: View, number: int, place: int) -> int:
    """Codes the card at a place: 0 for none, 1 to 5 for a rival's as it shows, 6 to 8 for own mouse, cat, dog."""
    queue = view.queues[number]
    if place < 0:
        return 0
    card = known_card(view, queue, place)
    if queue.owners[place] == view.seat:
        return 6 + int(card >= cards.CAT) + int(card == cards.DOG)
    return 1 + int(card >= cards.CAT) + max(card - cards.MARKED_CAT, 0)


@outlined
def _see_queue(view: View, memory: Memory, number: int, length: int) -> None:
    """Notes a queue's traits as they were when the turn began."""
    if memory.sights[number].turn == memory.desk.turn:
        return
    traits, memory.sights[number].turn = memory.sights[number].traits, memory.desk.turn
    traits[ROOM], traits[PREY] = max(room(view, number, length), -3), prey(view, number, length)
    traits[OWN_MICE], traits[CATS] = own_mice(view, number, length), cats(view, number, length)
    traits[LAST], traits[SECOND_LAST] = _kind(view, number, length - 1), _kind(view, number, length - 2)
    owner = view.queues[number].owners[length - 1] if length else view.seat
    traits[LAST_OWNER] = int(min(max(memory.standings[owner] - memory.standings[view.seat], -4.0), 4.0) / 2)


@kernel
def _add_standings(view: View, memory: Memory, number: int) -> None:
    """Adds the points expected from the queue last priced. A mouse that is not safe goes to the next cat behind it."""
    queue, at_risk = view.queues[number], 0.0
    for place in range(queue.length):
        spot = memory.desk.outlook.spots[place]
        memory.standings[queue.owners[place]] += spot.points * spot.safe * spot.eats + spot.cat * at_risk
        at_risk += spot.points * (1 - spot.safe) - spot.cat * at_risk


@outlined
def _see_circle(view: View, weights: Weights, memory: Memory) -> None:
    expert.begin_turn(view, weights, memory.desk)
    if memory.circled == memory.desk.turn:
        return
    memory.circled = memory.desk.turn
    clear(memory.standings)
    for number in range(view.queue_count):
        expert.price_net(view, weights, memory.desk, number)
        _add_standings(view, memory, number)
    memory.best = expert.WORST
    for number in range(view.queue_count):
        sight = memory.sights[number]
        sight.card, sight.worth = expert.plan(view, memory.desk, number, expert.WORST)
        memory.best = max(memory.best, sight.worth)
        _see_queue(view, memory, number, view.queues[number].length)


@kernel
def _see_turn(view: View, weights: Weights, memory: Memory, facts: Facts) -> None:
    number, is_facing = view.queue, int(view.phase == FACING)
    expert.price_queues(view, weights, memory.desk, number, 0 if is_facing else BATCH - view.slot)
    memory.best = 0.0 if is_facing else expert.plan(view, memory.desk, number, expert.WORST)[1]
    facts.card = card_of(view, cards.HIDE) if is_facing else 0
    for place in range(BATCH - view.slot):
        _see_queue(view, memory, number, view.queues[number].length - is_facing * (place == 0))
        for trait in range(TRAITS):
            facts.queues[TRAITS * place + trait] = memory.sights[number].traits[trait]
        number = next_queue(view, number)


@kernel
def _see_cards(view: View, memory: Memory, facts: Facts) -> None:
    copies, odds = view.rules.copies, memory.desk.outlook.odds
    facts.to_draw[0], facts.to_draw[2] = copies[cards.KING_MOUSE], copies[cards.DOG]
    facts.to_draw[1] = copies[cards.CAT] + copies[cards.MARKED_CAT]
    for card in range(cards.KINDS):
        facts.held[card] = view.own.copies[card]
        if card >= cards.KING_MOUSE:
            facts.to_draw[(card - cards.KING_MOUSE + 1) // 2] -= view.own.copies[card]
    for serial in range(view.seats[view.seat].laid):
        if view.own.laid[serial] >= cards.KING_MOUSE:
            facts.to_draw[(view.own.laid[serial] - cards.KING_MOUSE + 1) // 2] -= 1
    facts.unseen[0], facts.unseen[2] = unseen(view, cards.KING_MOUSE), unseen(view, cards.DOG)
    facts.unseen[1] = unseen(view, cards.CAT) + unseen(view, cards.MARKED_CAT)
    facts.to_come[0], facts.to_come[1] = int(4 * odds.cats), int(4 * odds.dogs)
    facts.to_come[2] = int(odds.cards / BATCH)


@kernel
def look(view: View, weights: Weights, memory: Memory, rng: Stream, facts: Facts) -> None:
    """Works out the inputs about a decision."""
    if view.phase >= LAYING:
        _see_turn(view, weights, memory, facts)
    else:
        _see_circle(view, weights, memory)
    _see_cards(view, memory, facts)
    facts.phase, facts.players, facts.seat, facts.slot = view.phase, view.players, view.seat, view.slot
    facts.placements_left, facts.best_worth = placements_left(view), int(min(max(memory.best, -20.0), 20.0))
    seat, best, total, own = view.seat, 0.0, 0.0, memory.standings[view.seat]
    for place in range(view.players):
        facts.hands[place] = 1 + view.seats[seat].hand // BATCH
        best, total = max(best, memory.standings[seat] * (place > 0)), total + memory.standings[seat]
        seat = left_of(view, seat)
    facts.standing, facts.lead = int(2 * own), int(2 * (own - best) + 100) - 100
    facts.lead_on_mean = int(2 * (own - total / view.players) + 100) - 100
    for number in range(view.queue_count):
        facts.room += max(memory.sights[number].traits[ROOM], 0)


class MoveFacts(Record):
    """The learner's inputs about one move."""

    regret: int = whole("how far the expert's price lies below the best, in thirds of a point, rounded up")
    card: int = whole("the one laid, or for a pick the one that the expert would lay first")
    price: int = whole("of that card alone")
    queues: Row = wholes(BATCH * TRAITS)


@kernel
def look_at(view: View, weights: Weights, memory: Memory, move: int, facts: MoveFacts) -> None:
    """Works out the inputs about one move."""
    if cards.DRAW <= move <= cards.HIDE:
        return
    number = queue_of(view, move)
    facts.card = memory.sights[number].card if move >= cards.PICK else move
    card = either(facts.card == cards.MARKED_MOUSE, cards.MOUSE, facts.card)
    worth = memory.sights[number].worth if move >= cards.PICK else expert.worth_of(view, memory.desk, number, card)
    price = expert.price_of(view, memory.desk, number, card)
    facts.regret, facts.price = int(min(3 * (memory.best - worth) + 0.99, 30.0)), int(min(max(2 * price, -16.0), 24.0))
    for place in range(BATCH if move >= cards.PICK else 0):
        for trait in range(TRAITS):
            facts.queues[TRAITS * place + trait] = memory.sights[number].traits[trait]
        number = next_queue(view, number)


OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory, Weights, "expert", temperature=0.25)
