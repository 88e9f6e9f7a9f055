"""A learned player's inputs in Go da Cheese: the relevant queues, the standings, and the expert's move values."""

from collections.abc import Sequence

from montecard.sim.games.cheese import cards
from montecard.sim.games.cheese.features import card_of, cats, own_mice, placements_left, prey, queue_of, room, unseen
from montecard.sim.games.cheese.scoring import before
from montecard.sim.games.cheese.state import BATCH, FACING, LAYING, MAX_QUEUES, SEATS, View, known_card, next_queue
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    clear,
    count_bits,
    either,
    kernel,
    lane_set,
    left_of,
    many,
    nested,
    outlined,
    read_lanes,
    real,
    reals,
    unwritten,
    whole,
    wholes,
    write_lanes,
)
from montecard.strategies.games.cheese import expert
from montecard.strategies.games.cheese.expert import Desk
from montecard.strategies.games.cheese.prices import AT_ONCE, QUEUES, Lines, Weights
from montecard.strategies.learned.observation import Observation

# What is known of a queue.
TRAITS = 7
ROOM, PREY, OWN_MICE, CATS, LAST, SECOND_LAST, LAST_OWNER = range(TRAITS)


class Sight(Record):
    """What the learner has worked out about one queue in this turn."""

    turn: int = whole("of the traits")
    traits: Row = wholes(TRAITS)


class Memory(Record):
    """What the learner keeps between the decisions of a turn."""

    desk: Desk = nested(Desk)
    sights: Sequence[Sight] = many(Sight, MAX_QUEUES)
    standings: Row = reals(AT_ONCE, "by seat, the points that it could expect when the turn began")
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
    card, is_own = known_card(view, queue, max(place, 0)), queue.owners[max(place, 0)] == view.seat
    kind = int(card >= cards.CAT) + max(card - cards.MARKED_CAT, 0) + either(is_own, 6, 1)
    return either(place < 0, 0, kind)


@kernel
def _see_queue(view: View, memory: Memory, number: int, length: int) -> None:
    """Notes a queue's traits as they were when the turn began."""
    if memory.sights[number].turn == memory.desk.turn:
        return
    traits, memory.sights[number].turn = memory.sights[number].traits, memory.desk.turn
    traits[ROOM], traits[PREY], traits[OWN_MICE], traits[CATS] = (
        max(room(view, number, length), -3),
        prey(view, number, length),
        own_mice(view, number, length),
        cats(view, number, length),
    )
    traits[LAST], traits[SECOND_LAST] = _kind(view, number, length - 1), _kind(view, number, length - 2)
    owner = either(length > 0, view.queues[number].owners[max(length - 1, 0)], view.seat)
    traits[LAST_OWNER] = int(min(max(memory.standings[owner] - memory.standings[view.seat], -4.0), 4.0) / 2)


@kernel
def _add_standings(lines: Lines, count: int, memory: Memory) -> None:
    """Adds the points expected from the queues just priced. A mouse that is not safe goes to the next cat behind it."""
    at_risk, standings = 0.0 * QUEUES, read_lanes(memory.standings, 0, AT_ONCE)
    for place in range(lines.longest):
        spot = lines.spots[place]
        spot.eats = spot.points * spot.safe * spot.eats + spot.cat * at_risk  # now the points that it earns
        at_risk += spot.points * (1 - spot.safe) - spot.cat * at_risk
    for queue in range(count):
        for place in range(lines.longest):
            standings += either(lines.spots[place].owner[queue] == QUEUES, lines.spots[place].eats[queue], 0.0)
    write_lanes(memory.standings, 0, standings)


@outlined
def _see_circle(view: View, weights: Weights, memory: Memory) -> None:
    expert.begin_turn(view, weights, memory.desk)
    if memory.circled == memory.desk.turn:
        return
    memory.circled = memory.desk.turn
    clear(memory.standings)
    lines = unwritten(Lines)
    for first in range(0, view.queue_count, AT_ONCE):
        expert.price_net(view, weights, memory.desk, first, (1 << view.queue_count) - 1, lines)
        _add_standings(lines, min(view.queue_count - first, AT_ONCE), memory)
    expert.plan_circle(view, memory.desk)
    memory.best = expert.WORST
    for number in range(view.queue_count):
        memory.best = max(memory.best, memory.desk.turns[number])
        _see_queue(view, memory, number, view.queues[number].length)


@kernel
def _copy_traits(sight: Sight, queues: Row, place: int) -> None:
    write_lanes(queues, TRAITS * place, read_lanes(sight.traits, 0, 4))
    write_lanes(queues, TRAITS * place + TRAITS - 4, read_lanes(sight.traits, TRAITS - 4, 4))


@kernel
def _see_turn(view: View, weights: Weights, memory: Memory, facts: Facts) -> None:
    number, is_facing = view.queue, int(view.phase == FACING)
    expert.price_queues(view, weights, memory.desk, number, 0 if is_facing else BATCH - view.slot)
    memory.best = 0.0 if is_facing else expert.plan(view, memory.desk, number)[1][0]
    facts.card = card_of(view, cards.HIDE) if is_facing else 0
    for place in range(BATCH - view.slot):
        _see_queue(view, memory, number, view.queues[number].length - is_facing * (place == 0))
        _copy_traits(memory.sights[number], facts.queues, place)
        number = next_queue(view, number)


@kernel
def _to_draw(view: View, card: int) -> int:
    """The copies of a card in the mover's deck."""
    laid = lane_set(read_lanes(view.own.laid, 0, 32) == card) | lane_set(read_lanes(view.own.laid, 32, 4) == card) << 32
    return view.rules.copies[card] - view.own.copies[card] - count_bits(laid & before(view.seats[view.seat].laid))


@kernel
def _see_cards(view: View, memory: Memory, facts: Facts) -> None:
    odds = memory.desk.outlook.odds
    for card in range(cards.KINDS):
        facts.held[card] = view.own.copies[card]
    facts.to_draw[0], facts.to_draw[2] = _to_draw(view, cards.KING_MOUSE), _to_draw(view, cards.DOG)
    facts.to_draw[1] = _to_draw(view, cards.CAT) + _to_draw(view, cards.MARKED_CAT)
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
    facts.card = memory.desk.first_cards[number] if move >= cards.PICK else move
    card = either(facts.card == cards.MARKED_MOUSE, cards.MOUSE, facts.card)
    worth = memory.desk.turns[number] if move >= cards.PICK else memory.desk.worths[card]
    price = memory.desk.prices[expert.as_laid(view, card)].queues[number]
    facts.regret, facts.price = int(min(3 * (memory.best - worth) + 0.99, 30.0)), int(min(max(2 * price, -16.0), 24.0))
    for place in range(BATCH if move >= cards.PICK else 0):
        _copy_traits(memory.sights[number], facts.queues, place)
        number = next_queue(view, number)


OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory, Weights, "expert", temperature=0.25)
