"""The features and facts that text strategies have for Go da Cheese. The others' face-down cards count as mice."""

from collections.abc import Callable

from montecard.sim.games.cheese.cards import (
    CAT,
    DOG,
    DRAW,
    FAT_MOUSE,
    HIDE,
    KINDS,
    KING_MOUSE,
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
from montecard.sim.games.cheese.scoring import Takings, TurnedQueue, before, prey_of, settle, total
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_QUEUES, Queue, View, next_queue
from montecard.sim.kit import (
    Action,
    BulkFact,
    Fact,
    Feature,
    Lanes,
    Row,
    Seats,
    blank,
    count_bits,
    either,
    has_bit,
    kernel,
    lane_set,
    list_bits,
    looked_up,
    outlined,
    rarely,
    read_lanes,
)

PLAIN_CARDS = ("mouse", "fat_mouse", "king_mouse", "cat", "dog")
WITH_A_CARD = ("lay", "show", "hide")
WITH_A_QUEUE = ("pick", *WITH_A_CARD)
STRETCH, ALL_PLACES = 16, 64  # lanes: enough for most queues, and for any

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
def known_cards(view: View, queue: Queue, start: int) -> Lanes:
    """`known_card` for STRETCH places of a queue. Those past its end mean nothing."""
    own = looked_up(view.own.laid, read_lanes(queue.serials, start, STRETCH))
    return either(read_lanes(queue.owners, start, STRETCH) == view.seat, own, read_lanes(queue.cards, start, STRETCH))


@kernel
def _places_from(view: View, queue: Queue, start: int, lowest: int, highest: int) -> int:
    cards = known_cards(view, queue, start)
    return lane_set((cards >= lowest) & (cards <= highest)) << start


@kernel
def places_of(view: View, number: int, length: int, lowest: int, highest: int) -> int:
    """The set of a queue's first places at which the mover knows of a card from `lowest` to `highest`."""
    places, start = _places_from(view, view.queues[number], 0, lowest, highest), STRETCH
    while rarely(start < length):
        places, start = places | _places_from(view, view.queues[number], start, lowest, highest), start + STRETCH
    return places & before(length)


@kernel
def laid_by(queue: Queue, length: int, seat: int) -> int:
    """The set of a queue's first places that hold a seat's cards."""
    return lane_set(read_lanes(queue.owners, 0, ALL_PLACES) == seat) & before(length)


@kernel
def mice(view: View, number: int, length: int) -> int:
    """The mice among a queue's first cards, counting the others' face-down cards."""
    return length - count_bits(places_of(view, number, length, CAT, DOG))


@kernel
def own_mice(view: View, number: int, length: int) -> int:
    """The mover's mice among a queue's first cards."""
    return count_bits(laid_by(view.queues[number], length, view.seat) & ~places_of(view, number, length, CAT, DOG))


@kernel
def room(view: View, number: int, length: int) -> int:
    """How many more mice the cheese would feed, as things look."""
    return view.queues[number].cheese - mice(view, number, length)


@kernel
def prey_places(view: View, number: int, length: int) -> int:
    """The set of the mice that the mover's cat would catch, laid behind a queue's first cards."""
    hunters = places_of(view, number, length, CAT, DOG)
    return prey_of(view.rules, length, hunters, ~(hunters | laid_by(view.queues[number], length, view.seat)))


@kernel
def prey(view: View, number: int, length: int) -> int:
    """How many mice that cat would catch."""
    return count_bits(prey_places(view, number, length))


@kernel
def cats(view: View, number: int, length: int) -> int:
    """The cats among a queue's first cards that are face up or the mover's."""
    return count_bits(places_of(view, number, length, CAT, MARKED_CAT))


@kernel
def last_rival(view: View, number: int, length: int) -> int:
    """What the last card shows, if it is another player's; else -1."""
    queue = view.queues[number]
    last = max(length - 1, 0)
    return either((length > 0) & (queue.owners[last] != view.seat), queue.cards[last], -1)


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
def line_as_it_looks(view: View, queue: Queue, line: TurnedQueue) -> None:
    """Turns a queue up as the view's seat sees it, with the others' face-down cards as plain mice."""
    for start in range(0, max(queue.length, 1), STRETCH):
        cards, inside = known_cards(view, queue, start), before(queue.length)
        line.of_card[MOUSE] |= lane_set((cards <= MARKED_MOUSE) | (cards >= UNKNOWN)) << start & inside
        line.of_card[FAT_MOUSE] |= lane_set(cards == FAT_MOUSE) << start & inside
        line.of_card[KING_MOUSE] |= lane_set(cards == KING_MOUSE) << start & inside
        line.of_card[CAT] |= lane_set((cards == CAT) | (cards == MARKED_CAT)) << start & inside
        line.of_card[DOG] |= lane_set(cards == DOG) << start & inside
    for seat in range(view.players):
        line.of_seat[seat] = laid_by(queue, queue.length, seat)


@outlined
def apparent_scores(view: View, scores: Row) -> None:
    """Each seat's points if the queues were scored as they look."""
    takings = blank(Takings)
    for number in range(view.queue_count):
        queue, line = view.queues[number], blank(TurnedQueue)
        line_as_it_looks(view, queue, line)
        settle(view, queue, line, takings)
    for seat in range(view.players):
        scores[seat] = total(takings, seat)


@kernel
def apparent_score(view: View, seat: int) -> int:
    """One of the `apparent_scores`."""
    scores = blank(Takings).cheese
    apparent_scores(view, scores)
    return scores[seat]


@kernel
def seat_mice(view: View, seat: int, move: int, only_prey: bool) -> int:
    """A seat's mice in the move's queue, or only those that a cat laid now would catch."""
    number, length = queue_of(view, move), cards_ahead(view, move)
    places = prey_places(view, number, length) if only_prey else ~places_of(view, number, length, CAT, DOG)
    return count_bits(places & laid_by(view.queues[number], length, seat))


@kernel
def in_front(view: View, move: int) -> int:
    """The owner of the last card ahead in the move's queue, as a set of seats."""
    length = cards_ahead(view, move)
    return 1 << int(view.queues[queue_of(view, move)].owners[length - 1]) if length else 0


SEAT_WORDS = (Seats("in_front", "the owner of the last card in the queue", in_front, WITH_A_QUEUE),)
FACTS = (
    BulkFact(
        "score",
        "its points if the queues were scored now, with the others' face-down cards as plain mice",
        apparent_score,
        values=apparent_scores,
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
