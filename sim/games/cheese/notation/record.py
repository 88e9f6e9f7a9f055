"""Writes and replays game records of Go da Cheese. A turn is one line."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from types import SimpleNamespace

from montecard.sim import notation
from montecard.sim.games.cheese.cards import (
    CARD_NAMES,
    DRAW,
    HIDE,
    KINDS,
    MARKED,
    MARKED_CAT,
    MARKED_MOUSE,
    PICK,
    PLACE,
    SHOW,
    UNKNOWN,
    UNKNOWN_MARKED,
)
from montecard.sim.games.cheese.rules import start, take
from montecard.sim.games.cheese.state import BATCH, FACING, MAX_QUEUE, View
from montecard.sim.kit import clear, counted_cards, has_bit
from montecard.sim.language import msg, tr_in
from montecard.sim.notation import Happening, RecordReader

VERBS = ("cheeses", "dealt", "draw", "place")
SECRET_VERBS = ("dealt",)
NAMES = CARD_NAMES[:KINDS]

_PLACE = re.compile(r"(?:at )?(?:queue )?(\d+) ?[:,;]? ?(.*)")
_FACE_DOWN = re.compile(r" \(?(face[ -]?down|hidden)\)?$|\(?裏(向き)?[のでに]?\)?")
_FACE_UP = re.compile(r"\(?表(向き)?[のでに]?\)?")
_MARKED = re.compile(r"(marked|印[付つ]きの?) ?(\?|card|カード)?")


def _card_text(event: SimpleNamespace, is_down: bool, is_known: bool) -> str:
    if is_down and not is_known:
        return "?" if event.shows == UNKNOWN else "marked ?"
    return NAMES[event.card] + " face down" * (is_down and event.shows == UNKNOWN_MARKED)


def write(happenings: Sequence[Happening], knows: Callable[[int], bool]) -> Iterator[str]:
    """The lines of a game's record."""
    yield f"cheeses: {', '.join(str(event.cheese) for name, event in happenings if name == 'cheese')}"
    events = [each for each in happenings if each[0] != "move"]
    for place, (name, event) in enumerate(events):
        if name == "draw" and (knows(event.seat) or not event.dealt):
            cards = ", ".join(NAMES[card] for card in sorted((event.first, event.second, event.third)))
            yield f"{event.seat}: {'dealt' if event.dealt else 'draw'}" + f" {cards}" * knows(event.seat)
        elif name == "pick":
            turn = events[place : place + 3 * BATCH]
            lays = [
                _card_text(lay, lay.shows >= UNKNOWN and (kind != "face" or face.hidden), knows(lay.seat))
                for (first, lay), (kind, face) in pairwise(turn)
                if first == "lay"
            ]
            yield f"{event.seat}: place at queue {event.queue}: {', '.join(lays[:BATCH])}"


def reword(verb: str, words: Sequence[str]) -> str:
    """The English line that the words of a Japanese one stand for."""
    queues = [word for word in words if word.startswith("queue")]
    rest = [word for word in words if word not in (verb, "at", *queues)]
    if verb != "place":
        return f"{verb} {', '.join(word for word in rest if word != notation.BREAK)}".strip()
    items = [list(item) for is_break, item in groupby(rest, notation.BREAK.__eq__) if not is_break]
    laid = [" ".join(sorted(item, key="face down".__eq__)) for item in items]
    return f"place {', '.join([*queues, *laid])}"


def read_laid(text: str) -> tuple[int, bool]:
    """A card, UNKNOWN or UNKNOWN_MARKED, and whether it is said to be face down."""
    name = _FACE_DOWN.sub("", text).strip()
    is_down, name = name != text, _FACE_UP.sub("", name).strip()
    if name in (*notation.HIDDEN, "card", "カード", ""):
        return UNKNOWN, True
    if _MARKED.fullmatch(name):
        return UNKNOWN_MARKED, True
    return notation.read_card(name, NAMES), is_down


def check_shown(view: View, seat: int) -> None:
    """Checks that a seat's deck has the cards which it has been seen to lay."""
    shown, copies = view.seats[seat].shown, view.rules.copies
    for card in range(KINDS):
        if shown[card] > copies[card]:
            raise notation.impossible("that is one {card} more than seat {seat} has", card=NAMES[card], seat=seat)
    if shown[UNKNOWN_MARKED] + shown[MARKED_MOUSE] + shown[MARKED_CAT] > copies[MARKED_MOUSE] + copies[MARKED_CAT]:
        raise notation.impossible("that is one marked card more than seat {seat} has", seat=seat)


def check_own(view: View) -> None:
    """Checks that the writer's deck has the cards which it holds and has laid."""
    laid = list(view.own.laid[: view.seats[view.seat].laid])
    for card in range(KINDS):
        if view.own.copies[card] + laid.count(card) > view.rules.copies[card]:
            raise notation.impossible("that is one {card} more than your deck has", card=NAMES[card])


def _take_up(reader: RecordReader, held: list[int], text: str) -> None:
    """Replaces the placeholder cards just drawn by those that `text` names. `held` counts the earlier cards."""
    hand, cards = reader.state.hands[reader.seat], notation.read_cards(text, NAMES)
    if len(cards) != BATCH:
        raise notation.impossible("name the {batch} cards that seat {seat} gets", batch=BATCH, seat=reader.seat)
    clear(hand.copies)
    hand.held = 0
    for card in [*cards, *counted_cards(held)]:
        take(hand, card)
    check_own(reader.view())


def _lay(reader: RecordReader, text: str) -> None:
    state, view, seat = reader.state, reader.state.view, reader.state.mover
    (card, is_down), is_first = read_laid(text), view.slot == 0
    if not is_first and is_down and not (card == UNKNOWN_MARKED or has_bit(MARKED, card)):
        raise notation.impossible('only a marked card can lie face down after the first. Write "marked ?" for one')
    if seat != reader.seat:
        card = 0 if is_first else MARKED_MOUSE if is_down else card
        take(state.hands[seat], card)
    elif card >= KINDS:
        raise notation.impossible('name your own cards, as in "marked cat face down"')
    elif not state.hands[seat].copies[card]:
        held = ", ".join(NAMES[each] for each in counted_cards(state.hands[seat].copies))
        raise notation.impossible("seat {seat} has no {card}. It holds: {held}", seat=seat, card=NAMES[card], held=held)
    reader.play(card)
    if view.phase == FACING:
        reader.play(HIDE if is_down else SHOW)
    check_shown(view, seat)


def _turn(reader: RecordReader) -> None:
    view, seat = reader.state.view, reader.state.mover
    entry, sizes = reader.take(seat, "draw", "place"), view.seats[seat]
    if entry.verb == "draw":
        if not sizes.deck or sizes.hand + BATCH > view.rules.hand_limit:
            message = msg("seat {seat} cannot draw, with {hand} cards in hand and {deck} in its deck")
            raise notation.impossible(message, seat=seat, hand=sizes.hand, deck=sizes.deck)
        held = list(reader.state.hands[seat].copies)
        reader.play(DRAW)
        return _take_up(reader, held, entry.text) if seat == reader.seat else None
    if sizes.hand < BATCH:
        raise notation.impossible("seat {seat} has no cards, and must draw", seat=seat)
    if not (match := _PLACE.fullmatch(entry.text)) or len(cards := notation.read_items(match[2])) != BATCH:
        raise notation.impossible('write the first queue and the three cards, as in "place at queue 2: ?, mouse, cat"')
    queue = notation.read_whole(tr_in("kind", "queue"), match[1], 0, view.queue_count - 1)
    reader.play(PLACE)
    reader.play(PICK + queue)
    for text in cards:
        _lay(reader, text)
    return None


def follow(reader: RecordReader) -> None:
    """Plays a record through the rules."""
    view = reader.state.view
    start(reader.state)
    sizes = [word for item in notation.read_items(reader.take(None, "cheeses").text) for word in item.split()]
    if len(sizes) != view.queue_count:
        message = msg("{players} players have {queue_count} cheeses, and the line has {count}")
        raise notation.impossible(message, players=view.players, queue_count=view.queue_count, count=len(sizes))
    for queue, size in zip(view.queues, sizes, strict=False):
        queue.cheese = notation.read_whole(tr_in("kind", "cheese"), size, 1, MAX_QUEUE)
    _take_up(reader, [], reader.take(reader.seat, "dealt").text)
    while not reader.over:
        _turn(reader)
