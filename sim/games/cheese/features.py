"""The features and facts that text strategies have for Go da Cheese. The others' face-down cards count as mice."""

from collections.abc import Callable

from montecard.sim.games.cheese.cards import (
    CAT,
    DOG,
    DRAW,
    HIDE,
    KINDS,
    MARKED,
    MARKED_CAT,
    MARKED_MOUSE,
    MOUSE,
    PICK,
    PLACE,
    SHOW,
    UNKNOWN,
)
from montecard.sim.games.cheese.moves import legal_set
from montecard.sim.games.cheese.scoring import Takings, TurnedQueue, before, cats_of, mice_of, prey_of, settle, total
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_QUEUES, Queue, View, known_card, next_queue
from montecard.sim.kit import (
    Action,
    Fact,
    Feature,
    Row,
    Seats,
    blank,
    count_bits,
    either,
    has_bit,
    kernel,
    list_bits,
    outlined,
)

PLAIN_CARDS = ("mouse", "fat_mouse", "king_mouse", "cat", "dog")
WITH_A_CARD = ("lay", "show", "hide")
WITH_A_QUEUE = ("pick", *WITH_A_CARD)

# About the first `length` cards of a queue.
Measure = Callable[[View, int, int], int]


def _action(name: str, doc: str, members: int) -> Action:
    @kernel
    def listed(view: View, moves: Row) -> int:
        return list_bits(legal_set(view) & members, moves)

    return Action(name, doc, listed)


@kernel
def is_cat(card: int) -> bool:
    """Whether a card is a cat, marked or not."""
    return CAT <= card <= MARKED_CAT


@kernel
def card_of(view: View, move: int) -> int:
    """The card that a move lays, shows or hides."""
    return move if move < KINDS else view.own.laid[view.seats[view.seat].laid - 1]


@kernel
def queue_of(view: View, move: int) -> int:
    """The queue that a move picks, or lays a card in."""
    return move - PICK if move >= PICK else view.queue


@kernel
def cards_ahead(view: View, move: int) -> int:
    """The cards in that queue, in front of the one that the move is about."""
    return view.queues[queue_of(view, move)].length - int(SHOW <= move <= HIDE)


@kernel
def plain_card(card: int) -> int:
    """A card's place in PLAIN_CARDS, where a marked one counts as its plain kind."""
    return card - int(card >= MARKED_MOUSE) - int(card >= MARKED_CAT)


@kernel
def mice(view: View, number: int, length: int) -> int:
    """The mice among a queue's first cards, counting the others' face-down cards."""
    count = 0
    for place in range(length):
        card = known_card(view, view.queues[number], place)
        count += card < CAT or card >= UNKNOWN
    return count


@kernel
def own_mice(view: View, number: int, length: int) -> int:
    """The mover's mice among a queue's first cards."""
    queue, count = view.queues[number], 0
    for place in range(length):
        count += queue.owners[place] == view.seat and known_card(view, queue, place) < CAT
    return count


@kernel
def room(view: View, number: int, length: int) -> int:
    """How many more mice the cheese would feed, as things look."""
    return view.queues[number].cheese - mice(view, number, length)


@kernel
def prey(view: View, number: int, length: int) -> int:
    """The mice that the mover's cat would catch, laid behind a queue's first cards."""
    queue, count = view.queues[number], 0
    reach = max(length - view.rules.cat_catch, 0) if view.rules.reach_by_places else 0
    for place in range(reach, length):
        if CAT <= known_card(view, queue, place) <= DOG:
            count = 0
        else:
            count += queue.owners[place] != view.seat
    return min(count, view.rules.cat_catch)


@kernel
def cats(view: View, number: int, length: int) -> int:
    """The cats among a queue's first cards that are face up or the mover's."""
    count = 0
    for place in range(length):
        count += is_cat(known_card(view, view.queues[number], place))
    return count


@kernel
def last_rival(view: View, number: int, length: int) -> int:
    """What the last card shows, if it is another player's; else -1."""
    queue = view.queues[number]
    return queue.cards[length - 1] if length and queue.owners[length - 1] != view.seat else -1


@kernel
def hunters_held(view: View) -> int:
    """The cats and dogs in the mover's hand."""
    return view.own.copies[CAT] + view.own.copies[MARKED_CAT] + view.own.copies[DOG]


@kernel
def placements_left(view: View) -> int:
    """The mover's turns of placing still to come, one under way included."""
    sizes = view.seats[view.seat]
    return (sizes.hand + sizes.deck + view.slot + int(view.phase == FACING)) // BATCH


@kernel
def not_shown(view: View, seat: int, card: int) -> int:
    """A seat's copies of a card that are not face up."""
    return view.rules.copies[card] - view.seats[seat].shown[card]


@kernel
def unseen(view: View, card: int) -> int:
    """The other seats' copies of a card that are not face up."""
    count = 0
    for seat in range(view.players):
        count += not_shown(view, seat, card) * (seat != view.seat)
    return count


def _of_queue(name: str, doc: str, measure: Measure) -> Feature:
    def value(view: View, move: int) -> int:
        return measure(view, queue_of(view, move), cards_ahead(view, move))

    return Feature(name, doc, kernel(value), WITH_A_QUEUE)


def _of_three(name: str, measure: Measure) -> Feature:
    def value(view: View, move: int) -> int:
        number, total = move - PICK, 0
        for _ in range(BATCH):
            total += measure(view, number, view.queues[number].length)
            number = next_queue(view, number)
        return total

    return Feature(f"total_{name}", f"{name}, summed over the three queues that get your cards", value, ("pick",))


_MEASURES: dict[str, tuple[str, Measure]] = {
    "cheese": ("how many mice the queue's cheese feeds", lambda view, number, length: view.queues[number].cheese),
    "ahead": ("cards in the queue, in front of yours", lambda view, number, length: length),
    "mice": ("mice in the queue, counting the others' face-down cards as mice", mice),
    "own_mice": ("your mice in the queue", own_mice),
    "room": ("cheese less mice: above 0 if one more mouse would eat as things look", room),
    "prey": ("mice that a cat of yours would catch there, counting the others' face-down cards as mice", prey),
    "cats": ("cats in the queue that are face up or yours", cats),
    "behind_cat": (
        "1 if the queue ends in another player's face-up cat",
        lambda view, number, length: int(is_cat(last_rival(view, number, length))),
    ),
    "behind_dog": (
        "1 if the queue ends in another player's face-up dog",
        lambda view, number, length: int(last_rival(view, number, length) == DOG),
    ),
    "behind_unknown": (
        "1 if the queue ends in another player's face-down card",
        lambda view, number, length: int(last_rival(view, number, length) >= UNKNOWN),
    ),
}

ACTIONS = (
    _action("draw", "spend the turn drawing three cards", 1 << DRAW),
    _action("place", "spend the turn placing three cards", 1 << PLACE),
    _action("pick", "pick the queue for the first card; the next two get the others", (1 << MAX_QUEUES) - 1 << PICK),
    _action("lay", "lay a card at the back of the queue whose turn it is", (1 << KINDS) - 1),
    _action("show", "have a marked card, laid second or third, face up", 1 << SHOW),
    _action("hide", "have a marked card, laid second or third, face down", 1 << HIDE),
)

FEATURES = (
    Feature("hand", "cards in your hand", lambda view: view.seats[view.seat].hand),
    Feature("deck_left", "cards in your deck", lambda view: view.seats[view.seat].deck),
    Feature("placements_left", "turns of placing that you have left, one under way included", placements_left),
    Feature("mice_held", "mice in your hand", lambda view: view.seats[view.seat].hand - hunters_held(view)),
    Feature("cats_held", "cats in your hand", lambda view: view.own.copies[CAT] + view.own.copies[MARKED_CAT]),
    Feature("dogs_held", "dogs in your hand", lambda view: view.own.copies[DOG]),
    Feature(
        "cats_unseen",
        "the others' cats that are not face up",
        lambda view: unseen(view, CAT) + unseen(view, MARKED_CAT),
    ),
    Feature("dogs_unseen", "the others' dogs that are not face up", lambda view: unseen(view, DOG)),
    Feature(
        "card",
        "the card; a marked one counts as its plain kind",
        lambda view, move: plain_card(card_of(view, move)),
        WITH_A_CARD,
        PLAIN_CARDS,
    ),
    Feature("is_mouse", "1 for a mouse of any kind", lambda view, move: int(card_of(view, move) < CAT), WITH_A_CARD),
    Feature("is_marked", "1 for a marked card", lambda view, move: int(has_bit(MARKED, move)), ("lay",)),
    Feature("points", "the card's points", lambda view, move: view.rules.points[card_of(view, move)], WITH_A_CARD),
    Feature(
        "slot",
        "1 for the turn's first card, which is face down, then 2 and 3",
        lambda view, move: view.slot + 1,
        WITH_A_CARD,
    ),
    *(_of_queue(name, doc, measure) for name, (doc, measure) in _MEASURES.items()),
    *(_of_three(name, _MEASURES[name][1]) for name in ("cheese", "ahead", "room", "prey", "cats", "behind_cat")),
)


@kernel
def line_as_it_looks(view: View, queue: Queue, length: int, line: TurnedQueue) -> None:
    """Turns a queue up as the view's seat sees it, with the others' face-down cards as plain mice."""
    for place in range(length):
        card = known_card(view, queue, place)
        line.of_card[either(card >= UNKNOWN, MOUSE, card)] |= 1 << place
        line.of_seat[queue.owners[place]] |= 1 << place


@outlined
def apparent_score(view: View, seat: int) -> int:
    """A seat's points if the queues were scored as they look."""
    takings = blank(Takings)
    for number in range(view.queue_count):
        queue, line = view.queues[number], blank(TurnedQueue)
        line_as_it_looks(view, queue, queue.length, line)
        settle(view, queue, line, takings)
    return total(takings, seat)


@outlined
def seat_mice(view: View, seat: int, move: int, only_prey: bool) -> int:
    """A seat's mice in the move's queue, or only those that a cat laid now would catch."""
    line, length = blank(TurnedQueue), cards_ahead(view, move)
    line_as_it_looks(view, view.queues[queue_of(view, move)], length, line)
    prey = prey_of(view.rules, length, cats_of(line) | line.of_card[DOG], mice_of(line) & ~line.of_seat[view.seat])
    return count_bits(either(only_prey, prey, before(length)) & mice_of(line) & line.of_seat[seat])


@kernel
def in_front(view: View, move: int) -> int:
    """The owner of the last card ahead in the move's queue, as a set of seats."""
    length = cards_ahead(view, move)
    return 1 << int(view.queues[queue_of(view, move)].owners[length - 1]) if length else 0


SEAT_WORDS = (Seats("in_front", "the owner of the last card in the queue", in_front, WITH_A_QUEUE),)
FACTS = (
    Fact(
        "score",
        "its points if the queues were scored now, with the others' face-down cards as plain mice",
        apparent_score,
    ),
    Fact("hand", "cards in its hand", lambda view, seat: view.seats[seat].hand),
    Fact("deck_left", "cards in its deck", lambda view, seat: view.seats[seat].deck),
    Fact(
        "hidden_cats",
        "its cats that are not face up",
        lambda view, seat: not_shown(view, seat, CAT) + not_shown(view, seat, MARKED_CAT),
    ),
    Fact("hidden_dogs", "its dogs that are not face up", lambda view, seat: not_shown(view, seat, DOG)),
    Fact(
        "mice",
        "its mice in the queue, counting the others' face-down cards as mice",
        lambda view, seat, move: seat_mice(view, seat, move, False),
        WITH_A_QUEUE,
    ),
    Fact(
        "prey",
        "those of them that a cat of yours would catch",
        lambda view, seat, move: seat_mice(view, seat, move, True),
        WITH_A_QUEUE,
    ),
)
