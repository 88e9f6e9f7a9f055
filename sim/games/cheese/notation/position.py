"""Reads a typed position of Go da Cheese. The others' hand and deck sizes follow from the count of turns."""

import random
import re
from typing import NamedTuple

from montecard.sim.games.cheese.cards import KINDS, MARKED, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.moves import may_draw, may_place
from montecard.sim.games.cheese.notation.record import NAMES, check_own, check_shown, read_laid
from montecard.sim.games.cheese.rules import take
from montecard.sim.games.cheese.state import BATCH, LAYING, MAX_QUEUE, PICKING, State, View
from montecard.sim.kit import has_bit
from montecard.sim.language import msg, tr_in
from montecard.sim.notation import PositionLines, impossible, is_none, read_cards, read_items, read_whole

KEYS = ("hand", "cheeses", "queue N", "decide", "at")

_ITEM = re.compile(r"(seat \d+|席 \d+|\S+?)(?:['’]s)?:? (.+)")
_JOINED_ITEM = re.compile(r"((?:[左右]の人)|\S+?)[の:] ?(.+)")  # as in 席1のネコ


class Laid(NamedTuple):
    """A card in a queue, as a position tells it."""

    seat: int
    card: int
    is_down: bool


Queues = list[list[Laid]]
Placing = tuple[int, int]  # its first queue, and how many cards it has


def _read_queues(lines: PositionLines, view: View) -> Queues:
    queues: Queues = [[] for _ in range(view.queue_count)]
    for key, number in lines.each("queue"):
        text = lines.text(key)
        queue = queues[read_whole(tr_in("kind", "queue"), number, 0, view.queue_count - 1)]
        for item in read_items(text) if not is_none(text) else ():
            match = _ITEM.fullmatch(item)
            if not match or (match[1] not in (*lines.document.names, "左の人", "右の人") and "の" in match[1]):
                match = _JOINED_ITEM.fullmatch(item)
            if not match:
                raise impossible('write each card after its seat, from the cheese back: "1 ?, me cat, 2 mouse"')
            seat = lines.document.read_seat("me" if match[1] == "my" else match[1])
            queue.append(Laid(seat, *read_laid(match[2])))
            if queue[-1].seat == view.seat and queue[-1].card >= KINDS:
                raise impossible('name your own cards, as in "me marked cat face down"')
    lines.blame()
    for seat in range(view.players):
        if sum(each.seat == seat for queue in queues for each in queue) > view.rules.deck_size:
            message = msg("seat {seat} has laid more than the {deck_size} cards of its deck")
            raise impossible(message, seat=seat, deck_size=view.rules.deck_size)
    return queues


def _peeled(queues: Queues, me: int, first: int, count: int) -> Queues | None:
    """The queues without the `count` cards that one turn laid last, from queue `first` on; None if no turn fits."""
    numbers = [(first + slot) % len(queues) for slot in range(count)]
    backs = [queues[number][-1] for number in numbers if queues[number]]
    if len(backs) < count or len({each.seat for each in backs}) > 1:
        return None
    if backs and backs[0].seat != me and (not backs[0].is_down or backs[0].card == UNKNOWN_MARKED):
        return None
    if any(each.is_down and each.card != UNKNOWN_MARKED and not has_bit(MARKED, each.card) for each in backs[1:]):
        return None
    return [queue[:-1] if number in numbers else queue for number, queue in enumerate(queues)]


def _placings(queues: Queues, me: int, dead_ends: set[tuple[int, ...]]) -> list[Placing] | None:
    """A sequence of three-card placings that could have built the queues, or None if there is none."""
    lengths = tuple(map(len, queues))
    if not any(lengths):
        return []
    for first in range(len(queues)) if lengths not in dead_ends else ():
        if (rest := _peeled(queues, me, first, BATCH)) is not None:
            if (earlier := _placings(rest, me, dead_ends)) is not None:
                return [*earlier, (first, BATCH)]
            if queues[first][-1].seat != me:  # another's face-down card shows where its placing began
                break
    dead_ends.add(lengths)
    return None


def _lay_out(view: View, queues: Queues, placings: list[Placing]) -> None:
    for first, count in placings:
        for slot in range(count):
            number = (first + slot) % view.queue_count
            queue = view.queues[number]
            seat, card, is_down = queues[number][queue.length]
            sizes, is_hidden = view.seats[seat], is_down or (has_bit(MARKED, card) and view.rules.must_hide)
            shows = UNKNOWN if slot == 0 else UNKNOWN_MARKED if is_hidden else card
            queue.cards[queue.length], queue.owners[queue.length], queue.serials[queue.length] = shows, seat, sizes.laid
            if seat == view.seat:
                view.own.laid[sizes.laid] = card
            queue.length, sizes.laid = queue.length + 1, sizes.laid + 1
            sizes.shown[shows] += 1


def _count_hands(view: View, held: int) -> None:
    own, rules = view.seats[view.seat], view.rules
    if (own.laid + held) % BATCH or own.laid + held == 0 or held + view.slot > rules.hand_limit:
        raise impossible(
            "you cannot hold {held} cards after laying {laid}: cards come and go in threes", held=held, laid=own.laid
        )
    turns = own.laid // BATCH + (own.laid + held) // BATCH - 1
    for seat, sizes in enumerate(view.seats[: view.players]):
        draws = turns + (seat < view.seat) - sizes.laid // BATCH
        sizes.hand, sizes.deck = BATCH * (draws + 1) - sizes.laid, rules.deck_size - BATCH * (draws + 1)
        if draws < 0 or sizes.deck < 0 or not 0 <= sizes.hand <= rules.hand_limit:
            message = msg(
                "seat {seat} cannot have laid {laid} cards in its {number} turns. You are taken to be seat "
                '{own}: if seat 0 began and you are another, add "seat: N"'
            )
            raise impossible(message, seat=seat, laid=sizes.laid, number=turns + (seat < view.seat), own=view.seat)
        check_shown(view, seat)
    if own.laid == rules.deck_size:
        raise impossible("you have laid all your cards, so you have no choice to make")


def position(lines: PositionLines, state: State, rng: random.Random) -> int:
    """Fills the view from a position's lines, and finds turns that can have made its queues."""
    view, hand = state.view, read_cards(lines.text("hand"), NAMES)
    if len(hand) > view.rules.hand_limit:
        raise impossible("a hand holds at most {hand_limit} cards", hand_limit=view.rules.hand_limit)
    for card in hand:
        take(view.own, card)
    told = lines.wholes("cheeses", view.queue_count, 1, MAX_QUEUE)
    guesses = rng.sample(list(state.box[: state.box_size]), len(told))
    for queue, size, guess in zip(view.queues, told, guesses, strict=False):
        queue.cheese = size or guess
    if None in told:
        lines.assume("cheeses", [queue.cheese for queue in view.queues[: view.queue_count]])

    queues, under_way = _read_queues(lines, view), []
    rest: Queues | None = queues
    view.slot = sum(each.seat == view.seat for queue in queues for each in queue) % BATCH
    if view.slot or "at" in lines:
        at = lines.text("at").removeprefix("queue ").removeprefix("列")
        view.phase, view.queue = LAYING, read_whole("at", at, 0, view.queue_count - 1)
        under_way = [((view.queue - view.slot) % view.queue_count, view.slot)]
        is_mine = not view.slot or [each.seat for each in queues[under_way[0][0]][-1:]] == [view.seat]
        rest = _peeled(queues, view.seat, *under_way[0]) if is_mine else None
    lines.blame()
    if rest is None or (placings := _placings(rest, view.seat, set())) is None:
        raise impossible(
            "no turns can have made these queues. A turn adds one card to each of three neighbouring queues, "
            'and the first of them is face down: "?" if it is another\'s'
        )
    _lay_out(view, queues, placings + under_way)
    check_own(view)
    _count_hands(view, len(hand))
    if view.phase == LAYING and len(hand) < BATCH - view.slot:
        raise impossible("you have no cards to place, and must draw")
    if view.phase != LAYING and lines.word("decide", ("turn", "pick"), "turn" if may_draw(view) else "pick") == "pick":
        if not may_place(view):
            raise impossible("you have no cards to place, and must draw")
        view.phase = PICKING
    return 10**6
