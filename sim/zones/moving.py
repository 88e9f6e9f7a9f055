"""Zones, the moving of cards between them, and the history that this leaves for each seat.

A history has an entry for each thing that happens. The view holds the entries, with the face of a card only if all
saw it, and beside them the faces that its own seat saw. So a view is all that its seat knows, and nothing more.

A zone knows where in its state it lies, so a designer need not pass the state. The kernels that do the work take
addresses, and are thus compiled once for all sizes of zone.
"""

import functools
from collections.abc import Sequence
from typing import Any, NoReturn

from montecard.sim.cards.reading import MOST_CARDS
from montecard.sim.kernel.bits import count_bits, either, has_bit, lowest_bit, rarely, without_lowest
from montecard.sim.kernel.bridge import kept_at
from montecard.sim.kernel.marks import kernel, outlined, primitive, trusted
from montecard.sim.kernel.piles import Pile, count_equal, places_of
from montecard.sim.kernel.records import (
    Record,
    RecordField,
    Row,
    address_of,
    copy_bytes,
    copy_record,
    nested,
    record_type,
    unwritten,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.definition import MOST_HISTORY, MOST_STATE_BYTES
from montecard.sim.model.events import Trace, event_code, write_event
from montecard.sim.model.parts import MAX_PLAYERS, BaseState, BaseView

NO_CARD = -1  # in an empty place of a zone, and in a view for a card that its seat cannot see
MOST_ZONES, MOST_SHUFFLED, MOST_SHUFFLES, MOST_SIDES = 127, 6000, 500, 10_000
SMALL_ROOM = 16

# An entry has its kind, then two zones (for a MOVE, the seat), then 1 more than its card, move or number if all saw it.
MOVE, GIVE, POUR, SHOW, SWAP, SHUFFLE, ROLL, BURY = range(8)
KIND, ZONE, SOURCE, TARGET, VALUE = 7, 127, 3, 10, 17
SHAPE = (1 << VALUE) - 1
# What only some saw is the entry's index, then the value. The truth is the place in the zone, who saw, then the card.
INDEX, LOW = 16, 2**16 - 1
PLACE, WITNESSES, FACE = 20, 12, 2**12 - 1

CARD_EVENT, SHUFFLE_EVENT, SWAP_EVENT, PASS_EVENT, ROLL_EVENT = map(
    event_code, ("card", "shuffle", "swap", "passing", "roll")
)


@primitive
def record_at(layout: Any, address: int) -> Any:
    """The record at an address. Uncompiled, it is kept, since the same few are asked for at every move."""
    return kept_at(layout, address)


def overlay(layout: type[Any], name: str, field: RecordField, offset: int) -> None:
    """Gives a record class a field over bytes that it has already."""
    field.name, field.offset = name, offset
    setattr(layout, name, field)
    layout.layout[name] = field


class Ledger(Record):
    """The layer's own part of a state."""

    everyone: int = whole("the set of all seats")
    script: int = whole("in a replay, the address of its Script")
    trace_at: int = whole("if events are recorded, the offset of the state's trace")
    own_at: int = whole("the index among the words of what the first seat alone saw")
    observer: int = whole("the seat whose secrets are in the view")
    secret_seats: int = whole("those whose present moves have turned out to be secret")
    has_swapped: int = whole("1 if a zone has cards that its viewers are yet to be shown")
    noted: Row = wholes(MAX_PLAYERS, "by seat, how many faces it alone saw")
    named: Row = wholes(MAX_PLAYERS, "by seat, 1 more than the card that its present move names")
    chosen: Row = wholes(MAX_PLAYERS, "by seat, its move, while all choose at once")


class Past(Record):
    """The start of a view's history."""

    count: int = whole("of entries, also those for which there was no room")
    room: int = whole()
    own_count: int = whole()
    own_room: int = whole()
    is_choosing: int = whole("1 while all choose at once")
    origin: int = whole("PLAYED, TYPED or GUESSED")


PLAYED, TYPED, GUESSED = range(3)  # since the deal; a typed position; a world that was dealt for one


class ViewStart(BaseView):
    """How every view of a game with zones begins. The entries come next."""

    past: Past = nested(Past)


class Board(BaseState):
    """How every state of a game with zones begins, with all of it as `words`."""

    ledger: Ledger = nested(Ledger)
    view: ViewStart = nested(ViewStart)
    words: Row


ENTRIES = Board.nbytes // 4  # the index of the first among the words
overlay(Board, "words", wholes(MOST_STATE_BYTES // 4, bits=32), 0)
Board.nbytes = MOST_STATE_BYTES


class Luck(Record):
    """The luck of a whole game. Each shuffle is a permutation, and a card's place among them all is its token."""

    shuffles: int = whole()
    starts: Row = wholes(MOST_SHUFFLES + 1, "by shuffle, its first token", bits=16)
    order: Row = wholes(MOST_SHUFFLED, "by token, the place in its zone from which its card came", bits=16)


class Script(Record):
    """The start of what a replay takes its luck from, and of what it notes."""

    luck: int = whole("the address of its Luck")
    may_draw: int = whole("1 if it may make up the shuffles that its Luck lacks")
    shuffles: int = whole("so far")
    rolls: int = whole("so far")
    rng: Stream = nested(Stream)
    rolled: Row = wholes(MOST_HISTORY, bits=16)
    truth: Row = wholes(MOST_HISTORY, "by entry", bits=32)


class Teller(Record):
    """A state's trace, as `write_event` takes it."""

    trace: Trace = nested(Trace)


def _refusing(name: str, advice: str) -> Any:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"a zone has no {name}: {advice}")

    return refuse


class SeenZone(Pile):
    """A zone in a view, which can be read as a list. A card that the view's seat cannot see is NO_CARD."""

    home: int = whole("its offset in the state")
    number: int = whole()
    owner: int = whole("its seat, or -1")
    viewers: int = whole("the set of seats that see its cards")
    knowers: int = whole("those that have been shown them, which differ just after a swap")
    room: int = whole()

    @kernel
    def count(self, card: int) -> int:
        if len(self.cards) < MOST_CARDS:
            return count_equal(self.cards, card) if card >= 0 else 0
        found = 0  # it may be a smaller zone, in a variable that can hold any
        for each in self:
            found += each == card >= 0
        return found

    @kernel
    def index(self, card: int) -> int:
        if len(self.cards) == 2 * SMALL_ROOM and card >= 0 and places_of(self.cards, card):
            return lowest_bit(places_of(self.cards, card))
        for place in range(self.size):
            if self.cards[place] == card:
                return place
        raise ValueError("that card is not in the zone")

    __setitem__ = _refusing("[...] = ", "cards only move, by deal, give, give_at, give_all and swap")


for _name in ("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"):
    setattr(SeenZone, _name, _refusing(_name, "cards only move, by deal, give, give_at, give_all and swap"))
for _name in ("shuffle", "deal", "give", "give_at", "give_all", "swap", "show", "bury"):
    setattr(SeenZone, _name, _refusing(f"{_name} in a view", "a view can only be read. Use the state's"))

AnyZone = record_type("AnyZone", {name: whole() for name in SeenZone.layout} | {"cards": wholes(MOST_CARDS, bits=16)})
CARDS_AT = AnyZone.layout["cards"].offset


@kernel
def board_of(zone: Any) -> Board:
    """The state in which a zone lies."""
    return record_at(Board, address_of(zone) - zone.home)


@kernel
def note_own(board: Board, seat: int, index: int, value: int) -> None:
    """Adds the value of an entry to what one seat alone saw."""
    count, room = board.ledger.noted[seat], board.view.past.own_room
    board.ledger.noted[seat] = count + 1
    if count < room and index < MOST_HISTORY:
        board.words[board.ledger.own_at + seat * room + count] = index << INDEX | value


@kernel
def note(board: Board, entry: int, value: int, witnesses: int, place: int) -> None:
    """Adds an entry to the history, with its value for the seats that saw it."""
    index, is_open = board.view.past.count, witnesses == board.ledger.everyone
    board.view.past.count = index + 1
    if rarely(index >= board.view.past.room):
        return
    board.words[ENTRIES + index] = entry | either(is_open, value + 1, 0) << VALUE
    if rarely(board.ledger.script != 0):
        record_at(Script, board.ledger.script).truth[index] = place << PLACE | witnesses << WITNESSES | value & FACE
    seats = either(is_open, 0, witnesses)
    while seats:
        note_own(board, lowest_bit(seats), index, value)
        seats = without_lowest(seats)


@kernel
def teller_of(board: Board) -> Teller:
    """The trace of a state that has one."""
    return record_at(Teller, address_of(board) + board.ledger.trace_at)


@outlined
def _tell(board: Board, card: int, source: Any, target: Any, witnesses: int, is_named: int) -> None:
    seat = target.owner if target.owner >= 0 and not is_named else source.owner if source.owner >= 0 else board.mover
    seat = max(seat, target.owner, 0) if seat < 0 else seat
    write_event(
        teller_of(board),
        CARD_EVENT,
        (seat, card, source.number, target.number, witnesses, is_named, board.ledger.everyone),
    )


@kernel
def _check_room(zone: Any, more: int) -> None:
    if rarely(zone.size + more > zone.room):
        raise IndexError("the zone is full: declare it with room for more cards")


@kernel
def _move_card(source: Any, place: int, target: Any, witnesses: int, is_named: int) -> int:
    board, card = board_of(source), source.cards[place]
    at = address_of(source) + CARDS_AT + 2 * place
    source.size -= 1
    if source.room <= SMALL_ROOM:
        copy_bytes(at, at + 2, 2 * SMALL_ROOM)
    else:
        if place < source.size:
            copy_bytes(at, at + 2, 2 * (source.size - place))
        source.cards[source.size] = NO_CARD
    _check_room(target, 1)
    target.cards[target.size] = card
    target.size += 1
    note(board, GIVE | source.number << SOURCE | target.number << TARGET, card, witnesses, place)
    if rarely(board.ledger.trace_at != 0):
        _tell(board, card, source, target, witnesses, is_named)
    return card


@outlined
@trusted
def _deal(source_at: int, target_at: int, count: int) -> None:
    source, target = record_at(AnyZone, source_at), record_at(AnyZone, target_at)
    if rarely(count > source.size):
        raise IndexError("the zone has too few cards to deal")
    board, witnesses = board_of(source), source.viewers | target.viewers
    entry, top, size = GIVE | source.number << SOURCE | target.number << TARGET, source.size - 1, target.size
    if count <= 0 or source_at == target_at:
        return
    _check_room(target, count)
    source.size, target.size = top + 1 - count, size + count
    index, seat, past = board.view.past.count, lowest_bit(witnesses), board.view.past
    is_private = witnesses != board.ledger.everyone and count_bits(witnesses) == 1 and not board.ledger.script
    if is_private and index + count <= past.room and board.ledger.noted[seat] + count <= past.own_room:
        # The usual deal, which `note` would write a card at a time.
        own = board.ledger.own_at + seat * past.own_room + board.ledger.noted[seat]
        past.count, board.ledger.noted[seat] = index + count, board.ledger.noted[seat] + count
        for dealt in range(count):
            card, source.cards[top - dealt] = source.cards[top - dealt], NO_CARD
            target.cards[size + dealt], board.words[ENTRIES + index + dealt] = card, entry
            board.words[own + dealt] = index + dealt << INDEX | card
    else:
        for dealt in range(count):
            card, source.cards[top - dealt] = source.cards[top - dealt], NO_CARD
            target.cards[size + dealt] = card
            note(board, entry, card, witnesses, top - dealt)
    for dealt in range(count if board.ledger.trace_at else 0):
        _tell(board, target.cards[size + dealt], source, target, witnesses, 0)


@outlined
@trusted
def _give(source_at: int, place: int, target_at: int, is_shown: int, is_by_name: int) -> int:
    source, target = record_at(AnyZone, source_at), record_at(AnyZone, target_at)
    if rarely(not 0 <= place < source.size):
        raise IndexError("the zone has no card at that place: it is empty, or has too few")
    board = board_of(source)
    witnesses = either(is_shown != 0, board.ledger.everyone, source.viewers | target.viewers)
    namers = 0
    if is_by_name and (witnesses != board.ledger.everyone or board.ledger.trace_at):
        for seat in range(board.view.players):
            namers |= int(board.ledger.named[seat] == source.cards[place] + 1) << seat
        namers = 1 << source.owner if source.owner >= 0 and has_bit(namers, source.owner) else namers
        board.ledger.secret_seats |= either(witnesses == board.ledger.everyone, 0, namers)
    return _move_card(source, place, target, witnesses, int(namers != 0))


@kernel
def _show(zone: Any, first: int, witnesses: int) -> None:
    board = board_of(zone)
    for place in range(first, zone.size):
        note(board, SHOW | zone.number << SOURCE | zone.number << TARGET, zone.cards[place], witnesses, place)


@outlined
@trusted
def show_all(zone_at: int, witnesses: int) -> None:
    """Shows a zone's cards to some seats."""
    zone = record_at(AnyZone, zone_at)
    _show(zone, 0, witnesses)
    for place in range(zone.size if board_of(zone).ledger.trace_at else 0):
        _tell(board_of(zone), zone.cards[place], zone, zone, witnesses, 0)


@outlined
@trusted
def _pour(source_at: int, target_at: int) -> None:
    source, target = record_at(AnyZone, source_at), record_at(AnyZone, target_at)
    board, first, count = board_of(source), target.size, source.size
    if count == 0 or source_at == target_at:
        return
    _check_room(target, count)
    for place in range(count):
        target.cards[first + place], source.cards[place] = source.cards[place], NO_CARD
    source.size, target.size = 0, first + count
    note(board, POUR | source.number << SOURCE | target.number << TARGET, count, board.ledger.everyone, 0)
    if target.viewers & ~source.knowers:
        _show(target, first, target.viewers)
    for place in range(count if board.ledger.trace_at else 0):
        _tell(board, target.cards[first + place], source, target, source.knowers | target.viewers, 0)


@outlined
@trusted
def _swap(one_at: int, other_at: int) -> None:
    one, other = record_at(AnyZone, one_at), record_at(AnyZone, other_at)
    _check_room(one, other.size - one.size)
    _check_room(other, one.size - other.size)
    for place in range(max(one.size, other.size)):
        one.cards[place], other.cards[place] = other.cards[place], one.cards[place]
    one.size, other.size, one.knowers, other.knowers = other.size, one.size, other.knowers, one.knowers
    board = board_of(one)
    board.ledger.has_swapped = 1  # the cards are shown after the move, so that nobody sees a hand in passing
    note(board, SWAP | one.number << SOURCE | other.number << TARGET, NO_CARD, board.ledger.everyone, 0)


@kernel
def _follow_script(zone: Any, script: Script) -> None:
    """Puts a zone's cards in the order that a replay has for this shuffle."""
    luck, number, size = record_at(Luck, script.luck), script.shuffles, zone.size
    script.shuffles += 1
    if number > luck.shuffles or number >= MOST_SHUFFLES:
        return
    start = luck.starts[number]
    if number == luck.shuffles or luck.starts[number + 1] != start + size:
        if not script.may_draw or start + size > MOST_SHUFFLED:
            return
        luck.shuffles, luck.starts[number + 1] = number + 1, start + size
        for place in range(size):
            other = start + below(script.rng, place + 1)
            luck.order[start + place] = luck.order[other]
            luck.order[other] = place
    before = unwritten(AnyZone).cards
    for place in range(size):
        before[place] = zone.cards[place]
    for place in range(size):
        zone.cards[place] = before[luck.order[start + place]]


@outlined
@trusted
def _shuffle(zone_at: int) -> None:
    zone = record_at(AnyZone, zone_at)
    board = board_of(zone)
    if rarely(board.ledger.script != 0):
        _follow_script(zone, record_at(Script, board.ledger.script))
    else:
        stream = unwritten(Stream)  # a copy can stay in a register
        copy_record(stream, board.cards)
        for place in range(zone.size - 1, 0, -1):
            other = below(stream, place + 1)
            zone.cards[place], zone.cards[other] = zone.cards[other], zone.cards[place]
        copy_record(board.cards, stream)
    note(board, SHUFFLE | zone.number << SOURCE | zone.number << TARGET, zone.size, board.ledger.everyone, 0)
    if zone.viewers:
        _show(zone, 0, zone.viewers)
    if rarely(board.ledger.trace_at != 0):
        write_event(teller_of(board), SHUFFLE_EVENT, (zone.number, zone.size))


@outlined
@trusted
def _bury(zone_at: int) -> None:
    zone = record_at(AnyZone, zone_at)
    if rarely(zone.size == 0):
        raise IndexError("the zone has no card to bury")
    card = zone.cards[zone.size - 1]
    copy_bytes(zone_at + CARDS_AT + 2, zone_at + CARDS_AT, 2 * zone.size - 2)
    zone.cards[0] = card
    note(board_of(zone), BURY | zone.number << SOURCE | zone.number << TARGET, NO_CARD, 0, 0)


class Zone(SeenZone):
    """A place where cards lie, with the top one last. Whoever sees the zone that a card leaves or enters sees it."""

    @kernel
    def shuffle(self) -> None:  # type: ignore[override]
        _shuffle(address_of(self))

    @kernel
    def deal(self, to: "Zone", count: int = 1) -> None:  # type: ignore[override]
        """Moves cards from the top, one at a time, onto another zone."""
        _deal(address_of(self), address_of(to), count)

    @kernel
    def give(self, card: int, to: "Zone", shown: bool = False) -> None:
        """Moves a card onto another zone. If it is `shown`, all see it on the way."""
        _give(address_of(self), self.index(card), address_of(to), int(shown), 1)

    @kernel
    def give_at(self, place: int, to: "Zone", shown: bool = False) -> int:
        """Moves the card at a place onto another zone, and returns it."""
        return _give(address_of(self), place + self.size if place < 0 else place, address_of(to), int(shown), 0)

    @kernel
    def give_all(self, to: "Zone") -> None:
        """Moves all its cards onto another zone, in their order."""
        _pour(address_of(self), address_of(to))

    @kernel
    def swap(self, other: "Zone") -> None:  # type: ignore[override]
        """Exchanges all its cards for another zone's."""
        _swap(address_of(self), address_of(other))
        if rarely(board_of(self).ledger.trace_at != 0):
            write_event(teller_of(board_of(self)), SWAP_EVENT, (self.number, other.number))

    @kernel
    def show(self, seat: int = -1) -> None:
        """Shows its cards to one seat, or to all."""
        show_all(address_of(self), board_of(self).ledger.everyone if seat < 0 else 1 << seat | self.viewers)

    @kernel
    def bury(self) -> None:
        """Puts its top card at the bottom."""
        _bury(address_of(self))


def places_for(room: int) -> int:
    """The places of a zone with so much room. A small one has spare ones, and so closes a gap by one fixed copy."""
    return 2 * SMALL_ROOM if room <= SMALL_ROOM else room


@functools.cache
def zone_type(kind: Any, room: int = MOST_CARDS) -> type[Any]:
    """The record of a Zone or a SeenZone with so much room."""
    return record_type(kind.__name__, {"cards": wholes(places_for(room), "from the bottom up", bits=16)}, kind)


@primitive
def any_zone(zone: SeenZone) -> SeenZone:
    """The zone itself. Compiled, it has the type that zones of all rooms share."""
    return zone


@kernel
def pass_on(zones: Sequence[Zone], steps: int = 1) -> None:
    """Passes the cards of each seat's zone to that of the seat so many places to the left. -1 is to the right."""
    board = board_of(zones[0])
    players = board.view.players
    for _ in range(steps % players):
        for seat in range(players - 1, 0, -1):
            _swap(address_of(zones[seat]), address_of(zones[seat - 1]))
    if rarely(board.ledger.trace_at != 0 and steps % players != 0):
        write_event(teller_of(board), PASS_EVENT, (zones[0].number, steps % players, players))


@kernel
def roll(state: Any, sides: int) -> int:
    """A number from 0 to `sides` - 1, drawn in sight of all."""
    board = record_at(Board, address_of(state))
    if rarely(not 0 < sides <= MOST_SIDES):
        raise ValueError("a roll has from 1 to 10,000 sides")
    number = below(board.order, sides)
    if rarely(board.ledger.script != 0):
        script = record_at(Script, board.ledger.script)
        number = min(script.rolled[min(script.rolls, MOST_HISTORY - 1)], sides - 1)
        script.rolls += 1
    note(board, ROLL, number, board.ledger.everyone, 0)
    if rarely(board.ledger.trace_at != 0):
        write_event(teller_of(board), ROLL_EVENT, (number, sides))
    return number
