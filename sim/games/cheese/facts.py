"""What text strategies can say of any seat at Go da Cheese. The others' face-down cards count as plain mice."""

from montecard.sim.games.cheese.cards import CAT, DOG, HIDE, MARKED_CAT, MOUSE, PICK, SHOW, UNKNOWN
from montecard.sim.games.cheese.features import WITH_A_QUEUE
from montecard.sim.games.cheese.scoring import Line, Takings, before, cats_of, mice_of, prey_of, settle, total
from montecard.sim.games.cheese.state import Queue, View, known_card
from montecard.sim.kit import Fact, Seats, blank, count_bits, either, kernel, outlined


@kernel
def line_as_it_looks(view: View, queue: Queue, length: int, line: Line) -> None:
    for place in range(length):
        card = known_card(view, queue, place)
        line.of_card[either(card >= UNKNOWN, MOUSE, card)] |= 1 << place
        line.of_seat[queue.owners[place]] |= 1 << place


@outlined
def score(view: View, seat: int) -> int:
    takings = blank(Takings)
    for number in range(view.queue_count):
        queue, line = view.queues[number], blank(Line)
        line_as_it_looks(view, queue, queue.length, line)
        settle(view, queue, line, takings)
    return total(takings, seat)


@kernel
def queue_of(view: View, move: int) -> int:
    return move - PICK if move >= PICK else view.queue


@kernel
def cards_ahead(view: View, move: int) -> int:
    return view.queues[queue_of(view, move)].length - int(SHOW <= move <= HIDE)


@outlined
def mice(view: View, seat: int, move: int, only_prey: bool) -> int:
    line, length = blank(Line), cards_ahead(view, move)
    line_as_it_looks(view, view.queues[queue_of(view, move)], length, line)
    prey = prey_of(view.rules, length, cats_of(line) | line.of_card[DOG], mice_of(line) & ~line.of_seat[view.seat])
    return count_bits(either(only_prey, prey, before(length)) & mice_of(line) & line.of_seat[seat])


@kernel
def in_front(view: View, move: int) -> int:
    length = cards_ahead(view, move)
    return 1 << int(view.queues[queue_of(view, move)].owners[length - 1]) if length else 0


@kernel
def unseen(view: View, seat: int, card: int) -> int:
    return view.rules.copies[card] - view.seats[seat].shown[card]


SEATS = (Seats("in_front", "the owner of the last card in the queue", in_front, WITH_A_QUEUE),)

FACTS = (
    Fact("score", "its points if the queues were scored now, with the others' face-down cards as plain mice", score),
    Fact("hand", "cards in its hand", lambda view, seat: view.seats[seat].hand),
    Fact("deck_left", "cards in its deck", lambda view, seat: view.seats[seat].deck),
    Fact(
        "hidden_cats",
        "its cats that are not face up",
        lambda view, seat: unseen(view, seat, CAT) + unseen(view, seat, MARKED_CAT),
    ),
    Fact("hidden_dogs", "its dogs that are not face up", lambda view, seat: unseen(view, seat, DOG)),
    Fact(
        "mice",
        "its mice in the queue, counting the others' face-down cards as mice",
        lambda view, seat, move: mice(view, seat, move, False),
        WITH_A_QUEUE,
    ),
    Fact(
        "prey",
        "those of them that a cat of yours would catch",
        lambda view, seat, move: mice(view, seat, move, True),
        WITH_A_QUEUE,
    ),
)
