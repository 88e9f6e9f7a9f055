"""Resolves the queues: dogs, cats, kings, then the cheese. Sets of places are bit masks, with the front as bit 0."""

from montecard.sim.games.cheese.cards import CAT, DOG, FAT_MOUSE, KINDS, KING_MOUSE, MARKED_CAT, MARKED_MOUSE, MOUSE
from montecard.sim.games.cheese.events import ATE, CAUGHT, FATE, HUNTED, IDLE, RESULT, REVEAL
from montecard.sim.games.cheese.state import BATCH, MAX_QUEUE, SEATS, Queue, Rules, State, View, is_face_down, true_card
from montecard.sim.kit import (
    OVER,
    Record,
    Row,
    blank,
    count_bits,
    has_bit,
    highest_bit,
    kernel,
    lowest_bit,
    nth_bit,
    outlined,
    small,
    whole,
    wholes,
    without_lowest,
)


class TurnedQueue(Record):
    """A queue turned face up, and what becomes of its cards."""

    of_card: Row = wholes(KINDS, "by card, its set of places")
    of_seat: Row = wholes(SEATS, "by seat, its set of places")
    caught_cats: int = whole()
    caught_mice: int = whole()
    fed: int = whole()
    captors: Row = small(MAX_QUEUE, "by the place of a caught card, that of the dog or the cat that took it")


class Takings(Record):
    """Each seat's points from caught cats, from caught mice and from cheese."""

    cats: Row = wholes(SEATS)
    catches: Row = wholes(SEATS)
    cheese: Row = wholes(SEATS)


class Idlers(Record):
    """The hunters that caught nothing, by seat."""

    cats: Row = small(SEATS)
    dogs: Row = small(SEATS)


@kernel
def mice_of(line: TurnedQueue) -> int:
    """The set of places that hold mice."""
    return line.of_card[MOUSE] | line.of_card[MARKED_MOUSE] | line.of_card[FAT_MOUSE] | line.of_card[KING_MOUSE]


@kernel
def cats_of(line: TurnedQueue) -> int:
    """The set of places that hold cats."""
    return line.of_card[CAT] | line.of_card[MARKED_CAT]


@kernel
def before(place: int) -> int:
    """The set of places in front of one."""
    return (1 << place) - 1


@kernel
def front_few(places: int, count: int) -> int:
    """The first `count` of a set of places."""
    return places & before(min(nth_bit(places, count), MAX_QUEUE))


@kernel
def rear_few(places: int, count: int) -> int:
    """The last `count` of a set of places."""
    return places ^ front_few(places, max(count_bits(places) - count, 0))


@kernel
def mouse_points(rules: Rules, line: TurnedQueue, mice: int) -> int:
    """The points of the mice at a set of places."""
    fat, kings = count_bits(mice & line.of_card[FAT_MOUSE]), count_bits(mice & line.of_card[KING_MOUSE])
    plain = count_bits(mice) - fat - kings
    return plain * rules.points[MOUSE] + fat * rules.points[FAT_MOUSE] + kings * rules.points[KING_MOUSE]


@kernel
def note_captor(line: TurnedQueue, taken: int, captor: int) -> None:
    """Notes which card caught those at a set of places."""
    while taken:
        line.captors[lowest_bit(taken)] = captor
        taken = without_lowest(taken)


@kernel
def dogs_catch(rules: Rules, queue: Queue, line: TurnedQueue, takings: Takings) -> None:
    """Each dog, from the back, takes the other players' cats next to it."""
    cats = cats_of(line)
    dogs = line.of_card[DOG] & (cats << 1 | cats >> 1)
    while dogs:
        place = highest_bit(dogs)
        dog, owner = 1 << place, queue.owners[place]
        taken = (dog << 1 | dog >> 1) & cats & ~line.caught_cats & ~line.of_seat[owner]
        note_captor(line, taken, place)
        takings.cats[owner] += count_bits(taken) * rules.points[CAT]
        line.caught_cats |= taken
        dogs ^= dog


@kernel
def prey_of(rules: Rules, place: int, blockers: int, rival_mice: int) -> int:
    """The mice that a cat takes. A mouse is in reach of one cat at most, since a cat stops the one behind it."""
    reach = highest_bit(blockers & before(place)) + 1
    if rules.reach_by_places:
        reach = max(reach, place - rules.cat_catch)
    return rear_few(rival_mice & before(place) & ~before(reach), rules.cat_catch)


@kernel
def cats_catch(rules: Rules, queue: Queue, line: TurnedQueue, takings: Takings) -> None:
    """Each cat that is left takes the other players' mice in front of it."""
    cats = cats_of(line) & ~line.caught_cats
    while cats:
        place = highest_bit(cats)
        owner = queue.owners[place]
        taken = prey_of(rules, place, cats | line.of_card[DOG], mice_of(line) & ~line.of_seat[owner])
        note_captor(line, taken, place)
        takings.catches[owner] += mouse_points(rules, line, taken)
        line.caught_mice |= taken
        cats ^= 1 << place


@kernel
def eaters(line: TurnedQueue, cheese: int) -> int:
    """The set of mice that eat: the kings first, still in their order, and then the others."""
    mice = mice_of(line) & ~line.caught_mice
    kings = front_few(mice & line.of_card[KING_MOUSE], cheese)
    return kings | front_few(mice & ~line.of_card[KING_MOUSE], cheese - count_bits(kings))


@kernel
def settle(view: View, queue: Queue, line: TurnedQueue, takings: Takings) -> None:
    """Adds the points of a line that has its cards and their owners to the takings."""
    rules = view.rules
    dogs_catch(rules, queue, line, takings)
    cats_catch(rules, queue, line, takings)
    line.fed = eaters(line, queue.cheese)
    for seat in range(view.players):
        takings.cheese[seat] += mouse_points(rules, line, line.fed & line.of_seat[seat])


@kernel
def resolve(state: State, queue: Queue, line: TurnedQueue, takings: Takings) -> None:
    """Turns a queue up into a blank line, and adds its points to the takings."""
    for place in range(queue.length):
        line.of_card[true_card(state, queue, place)] |= 1 << place
        line.of_seat[queue.owners[place]] |= 1 << place
    settle(state.view, queue, line, takings)


@kernel
def total(takings: Takings, seat: int) -> int:
    """A seat's points."""
    return takings.cats[seat] + takings.catches[seat] + takings.cheese[seat]


@outlined
def finish(state: State) -> None:
    """Turns up and scores every queue, and ends the game."""
    view, metrics, takings, idlers = state.view, state.metrics, blank(Takings), blank(Idlers)
    for number in range(view.queue_count):
        queue, line = view.queues[number], blank(TurnedQueue)
        resolve(state, queue, line, takings)
        metrics.cats_caught += count_bits(line.caught_cats)
        metrics.mice_caught += count_bits(line.caught_mice)
        metrics.mice_fed += count_bits(line.fed)
        metrics.cheese_left += queue.cheese - count_bits(line.fed)
        report_queue(state, number, line, idlers)
    for seat in range(view.players):
        state.final_scores[seat] = total(takings, seat)
        metrics.cat_points += takings.cats[seat]
        metrics.catch_points += takings.catches[seat]
        metrics.cheese_points += takings.cheese[seat]
    report_results(state, takings, idlers)
    state.mover = OVER


@outlined
def score_now(state: State, scores: Row) -> None:
    """The scores if the queues were turned up now."""
    takings = blank(Takings)
    for number in range(state.view.queue_count):
        resolve(state, state.view.queues[number], blank(TurnedQueue), takings)
    for seat in range(state.view.players):
        scores[seat] = total(takings, seat)


@kernel
def score(state: State, scores: Row) -> None:
    """Each seat's points, at the end or as if the game ended now."""
    if state.mover == OVER:
        for seat in range(state.view.players):
            scores[seat] = state.final_scores[seat]
    else:
        score_now(state, scores)


@kernel
def report_queue(state: State, number: int, line: TurnedQueue, idlers: Idlers) -> None:
    """Reports a queue that has been turned up, and the fate of each card."""
    queue = state.view.queues[number]
    caught, fed = count_bits(line.caught_mice), count_bits(line.fed)
    REVEAL.emit(state, queue=number, cheese=queue.cheese, length=queue.length, mice_caught=caught, mice_fed=fed)
    for place in range(queue.length):
        report_fate(state, number, place, line, idlers)


@kernel
def report_fate(state: State, number: int, place: int, line: TurnedQueue, idlers: Idlers) -> None:
    """Reports what became of one card, and counts it if it was an idle hunter."""
    queue, points = state.view.queues[number], state.view.rules.points
    card, owner, all_caught = true_card(state, queue, place), queue.owners[place], line.caught_cats | line.caught_mice
    caught, fed = has_bit(all_caught, place), has_bit(line.fed, place)
    catches, earned, open_cats = 0, fed * points[card], 0
    for other in range(queue.length):
        taken = has_bit(all_caught, other) and line.captors[other] == place
        catches += taken
        earned += taken * points[true_card(state, queue, other)]
        open_cats |= int(CAT <= queue.cards[other] <= MARKED_CAT) << other
    idlers.cats[owner] += has_bit(cats_of(line), place) and catches == 0
    idlers.dogs[owner] += card == DOG and catches == 0
    fate = CAUGHT if caught else ATE if fed else HUNTED if catches else IDLE
    captor = queue.owners[line.captors[place]] if caught else owner
    FATE.emit(
        state,
        seat=owner,
        card=card,
        is_mouse=card < CAT,
        is_cat=has_bit(cats_of(line), place),
        face_down=is_face_down(queue, place),
        placement=queue.serials[place] // BATCH + 1,
        queue=number,
        cheese=queue.cheese,
        ahead=place,
        behind=queue.length - place - 1,
        behind_cat=has_bit(open_cats << 1, place),
        cats_ahead=count_bits(open_cats & before(place)),
        fate=fate,
        ate=fed,
        caught=caught,
        captor=captor,
        catches=catches,
        earned=earned,
        given=caught * points[card],
    )


@kernel
def report_results(state: State, takings: Takings, idlers: Idlers) -> None:
    """Reports each seat's points and rank."""
    for seat in range(state.view.players):
        better = level = 0
        for other in range(state.view.players):
            better += state.final_scores[other] > state.final_scores[seat]
            level += state.final_scores[other] == state.final_scores[seat]
        RESULT.emit(
            state,
            seat=seat,
            score=state.final_scores[seat],
            cat_points=takings.cats[seat],
            catch_points=takings.catches[seat],
            cheese_points=takings.cheese[seat],
            idle_cats=idlers.cats[seat],
            idle_dogs=idlers.dogs[seat],
            rank=better + 1,
            won_alone=better == 0 and level == 1,
        )
