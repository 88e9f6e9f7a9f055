"""Writes and reads the record of a game with zones as one seat knew it: each move, and the cards that it came to see.

    hand: 2C, 5D, ...      cards that came to a zone, or were shown there
    me: pass QS            a move
    1: ?                   a secret one
    roll: 2
    points: 0, 3, 0, 0     numbers that follow from hidden cards

A record is evidence, as a view is. It is read by finding games that fit it, which must all show its seat the same.
"""

import copy
import functools
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

import numpy as np

from montecard.sim.cards.reading import code_name
from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.kernel.records import address_of, blank, copy_record
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.notation.documents import HIDDEN, Document, DocumentLine, impossible
from montecard.sim.notation.japanese import meaning
from montecard.sim.notation.record_reader import END, HEADINGS, RecordedChoice
from montecard.sim.parsing.values import read_whole
from montecard.sim.zones.fields import ALL, OWNER
from montecard.sim.zones.lines import (
    UNKNOWN,
    number_lines,
    read_cards,
    read_numbers,
    zone_key,
    zone_keys,
    zones_in_play,
)
from montecard.sim.zones.moving import (
    GIVE,
    INDEX,
    KIND,
    LOW,
    MOST_SIDES,
    MOVE,
    ROLL,
    SHOW,
    SHUFFLE,
    SOURCE,
    TARGET,
    VALUE,
    ZONE,
    record_at,
)
from montecard.sim.zones.replaying import A_STAGE, A_STEP, MOST_SAID, beginning_of, case_type
from montecard.sim.zones.solving import solver_of

Compile = Callable[[Callable[..., Any]], Callable[..., Any]]
Named = set[tuple[int, int]]

ROLL_KEY = "roll"
WORLDS_COMPARED, WORLDS_PROBED = 10, 8
WHY_NOT = (  # by the stage at which no game fitted
    msg("it is not the turn of that seat, or the game is over. A secret move needs a line too, as in 1: ?"),
    msg("the rules do not allow that move here, whatever the hidden cards were"),
    msg("you cannot have seen the cards that follow this. Give only those that came to a zone, just after the move"),
    msg('each roll needs a line just after the move that brings it, as in "roll: 2"'),
    "",
    msg("the numbers that follow this cannot have come about"),
)


def _seen(game: Game, state: Any, seat: int) -> tuple[Any, list[tuple[int, int]]]:
    """A seat's view of a state, and each entry of its history with its value as that seat knows it."""
    (state := copy.copy(state)).mover = -1
    game.observe(state, seat)
    past = state.view._past
    own = {each >> INDEX: each & LOW for each in past.own[: past.own_count].tolist()}
    return state.view, [
        (each, own.get(at, (each >> VALUE) - 1)) for at, each in enumerate(past.entries[: past.count].tolist())
    ]


def _visible_numbers(game: Game, state: Any, seat: int) -> dict[str, list[int | None]]:
    lines = number_lines(game, state.players).items()
    return {
        key: [
            value if game.zoning.sees(seat, line.seen_by, owner) else None
            for value, owner in zip(line.of(state).tolist(), line.owners, strict=True)
        ]
        for key, line in lines
    }


def telling_numbers(before: Position, after: Position, move: int, seat: int) -> set[str]:
    """The keys of the numbers that a move would have left otherwise, had the hidden cards been others."""
    game, rng = before.game, random.Random(0)
    old, new = (_visible_numbers(game, each.state, seat) for each in (before, after))
    if any(field.seen_by != ALL for field in game.zoning.number_fields.values()) or game.secret:
        return {key for key in new if new[key] != old[key]}
    hidden = [zone for zone in game.zoning.zones if not game.zoning.sees(seat, zone.seen_by, zone.owner)]
    found, first, entries = set(), before.state.view._past.count, _seen(game, after.state, seat)[1]
    for _ in range(WORLDS_PROBED if new != old else 0):
        twin = copy.copy(before)
        cards = [card for zone in hidden for card in zone.of(twin.state)]
        rng.shuffle(cards)
        for zone in (zone.of(twin.state) for zone in hidden):
            zone.cards[: zone.size] = [cards.pop() for _ in range(zone.size)]
        with suppress(InputError, LookupError, ValueError):  # no such game need be possible
            twin.play(move)
            if _seen(game, twin.state, seat)[1][first:] == entries[first:]:
                found |= {key for key, values in _visible_numbers(game, twin.state, seat).items() if values != new[key]}
    return found


def _step_lines(game: Game, seat: int, entries: Sequence[tuple[int, int]], named: Named) -> Iterator[str]:
    """The lines for what a seat came to see in one step. `named` has the seat and the card of its moves."""
    zones, came, shuffled = game.zoning.zones, dict[int, list[str]](), set()
    for entry, value in entries:
        kind, source, target = entry & KIND, entry >> SOURCE & ZONE, entry >> TARGET & ZONE
        if kind == ROLL:
            yield f"{ROLL_KEY}: {value}"
        elif kind == SHUFFLE:
            shuffled.add(source)
        elif kind in (GIVE, SHOW) and value >= 0:
            was_seen = game.zoning.sees(seat, zones[source].seen_by, zones[source].owner)
            is_named = zones[source].seen_by == OWNER and (zones[source].owner, value) in named
            is_new = source not in shuffled if kind == SHOW else not (was_seen or is_named)
            named.discard((zones[source].owner, value))
            if is_new or target in came:
                came.setdefault(target, []).append(game.cards.names[value])
    yield from (f"{zone_key(game, zones[zone], seat)}: {', '.join(names)}" for zone, names in came.items())


def write_record(position: Position, moves: Sequence[int], seat: int) -> Iterator[str]:
    """The lines of a record, from a fresh position and all the seats' moves."""
    game, numbers = position.game, [list[str]()]
    for move in moves:
        before = copy.copy(position)
        position.play(move)
        position.log.clear()
        if position.state.view._past.count > position.state.view._past.room:
            message = msg("this game has gone on for longer than a seat remembers. Give its Game history={more}")
            raise refusal("over_limit", message, more=2 * game.zoning.history)
        keys, values = telling_numbers(before, position, move, seat), _visible_numbers(game, position.state, seat)
        told = [key for key in values if key in keys]
        numbers.append(
            [f"{key}: {', '.join('?' if each is None else str(each) for each in values[key])}" for key in told]
        )
    entries = _seen(game, position.state, seat)[1]
    starts = [at for at, (entry, _) in enumerate(entries) if entry & KIND == MOVE]
    named: Named = set()
    for step, (start, end) in enumerate(zip([-1, *starts], [*starts, len(entries)], strict=True)):
        if step:
            mover, move = entries[start][0] >> SOURCE & ZONE, entries[start][1]
            move = moves[step - 1] if mover == seat else move
            yield f"{mover}: {game.moves[move] if move >= 0 else '?'}"
            named |= {(mover, game.zoning.card_of[move])} if move >= 0 else set()
        yield from _step_lines(game, seat, entries[start + 1 : end], named)
        yield from numbers[step]
        named = set() if end > start + 1 else named  # moves that are chosen at once act together


def _moves_in(game: Game, text: str) -> list[int]:
    """The moves of a line. Several may have commas between them, and an action need not be repeated."""
    known = {code_name(name): move for move, name in enumerate(game.moves)}

    def find(item: str, action: str = "") -> int | None:
        first, _, rest = item.strip().partition(" ")
        if item.strip() in HIDDEN or rest in HIDDEN:
            return UNKNOWN
        forms = (item, f"{first.removesuffix('s')} {rest}", f"{first.removesuffix('es')} {rest}", f"{action} {item}")
        return next((known[form] for form in map(code_name, forms) if form in known), None)

    if "?" not in text and (whole := find(text)) is not None:
        return [whole]
    found = list[int]()
    for item in text.split(","):
        if (move := find(item, game.moves[found[-1]].split()[0] if found and found[-1] >= 0 else "")) is None:
            raise unknown("move", item.strip(), game.moves)
        found.append(move)
    return found


class _Evidence:
    """A record as a case for the solver. `lines` has the line of each step's move."""

    def __init__(self, document: Document, seat: int) -> None:
        self.document, self.game, self.lines = document, document.rules.game, list[DocumentLine | None]([None])
        self.case, self._counts = case_type(self.game)(), {"face": 0, "roll": 0, "said": 0}
        self.case.seat, self.case.steps = seat, 1
        copy_record(self.case.view, cast(Any, document.rules.prepared).view)
        self.case.view._past.seating[: document.rules.players] = range(document.rules.players)
        zones, numbers = (
            zone_keys(self.game, document.rules.players, seat),
            number_lines(self.game, document.rules.players),
        )
        for line in document.lines:
            document.line, key = line, line.head.replace("_", " ")
            if key in zones:
                number = self.game.zoning.zones.index(zones[key])
                self._add("face", "faces", [number << INDEX | card for card in self._cards(line.text)])
            elif key in numbers:
                self._add("said", "said", list(self._bytes(key, numbers[key], line.text)))
            elif key == ROLL_KEY:
                self._add("roll", "rolled", [read_whole(key, each, 0, MOST_SIDES) for each in line.text.split(",")])
            elif meaning("headings", key).partition(" ")[0] not in (*HEADINGS, END):
                self._add_moves(line, [*zones, *numbers])

    def _cards(self, text: str) -> list[int]:
        if UNKNOWN in (cards := read_cards(self.game.cards, text)):
            raise refusal("bad_line", "give only the cards that you saw: those that you did not need no ?")
        return cards

    def _bytes(self, key: str, line: Any, text: str) -> Iterator[int]:
        """The low bytes of each number, which tell any two apart that are likely to be mistaken."""
        state = self.document.rules.prepared
        row = line.of(state)
        for place, value in enumerate(read_numbers(key, text, line, np.iinfo(row.dtype))):
            at = row[place:].ctypes.data - address_of(state)
            yield from (
                at + byte << 8 | value >> 8 * byte & 255 for byte in range(min(row.itemsize, 2)) if value is not None
            )

    def _add(self, kind: str, field: str, items: Sequence[int]) -> None:
        start, row = self._counts[kind], getattr(self.case, field)
        if start + len(items) > min(len(row), MOST_SAID) or len(items) > A_STAGE // 4:
            raise self._too_long()
        row[start : start + len(items)], self._counts[kind] = items, start + len(items)
        getattr(self.case, f"{kind}_ends")[self.case.steps - 1 :] = start + len(items)

    def _too_long(self) -> InputError:
        message = msg("this game has gone on for longer than a seat remembers. Give its Game history={more}")
        return refusal("over_limit", message, more=2 * self.game.zoning.history)

    def _add_moves(self, line: DocumentLine, keys: Sequence[str]) -> None:
        if not line.text:
            raise refusal(
                "bad_line", 'a line of a record reads "SEAT: what it did". Put # in front of a title or a note'
            )
        try:
            mover = self.document.read_seat(line.head)
        except InputError:
            if any(letter.isdigit() for letter in line.head) and not line.head.partition(" ")[0].isalpha():
                raise
            raise unknown("key", line.head, [*keys, ROLL_KEY, "me", *self.document.names]) from None
        for move in _moves_in(self.game, line.text):
            if self.case.steps == len(self.case.moves):
                raise self._too_long()
            self.case.movers[self.case.steps], self.case.moves[self.case.steps] = mover, move
            self.case.steps += 1
            self.lines.append(line)


@functools.lru_cache(maxsize=16)
def _solving(game: Game, compiled: Compile) -> Callable[[int, int], bool]:
    solve, layout, case_layout = solver_of(game).solve, game.state, case_type(game)

    def solve_at(address: int, key: int) -> bool:
        rng = blank(Stream)
        open_stream(rng, key)
        return solve(blank(layout), record_at(case_layout, address), rng)

    return compiled(solve_at)


def _views(game: Game, case: Any) -> dict[int, Any]:
    """By step, the seat's view at each of its decisions in the case's game, also at one that is still open."""
    beginning_of(game)[1](world := game.state(), case)
    views = {}
    for step in range(1, case.steps + 1):
        if world.mover == case.seat:
            game.observe(world, case.seat)
            views[step] = copy.copy(world.view)
        if step < case.steps:
            game.observe(world, world.mover)
            game.apply(world, case.guess.moves[step])
    return views


def _contents(game: Game, view: Any) -> dict[str, Any]:
    """What a record must settle of a view, by key."""
    found: dict[str, Any] = {
        zone_key(game, zone, view.seat): sorted(zone.of(view)) for zone in zones_in_play(game, view.players)
    }
    lines = number_lines(game, view.players).items()
    found |= {key: line.of(view).tolist() for key, line in lines if line.field in view.layout}
    entries = view._past.entries[: view._past.count]
    return {"": entries[entries & KIND == MOVE].tolist()} | found


def _follow(document: Document, seat: int, compiled: Compile) -> tuple[_Evidence, dict[int, Any]]:
    """The evidence of a record, and its seat's views by step."""
    game, evidence, views = document.rules.game, _Evidence(document, seat), dict[int, Any]()
    case, lines = evidence.case, [*evidence.lines, None]
    typed = list(zip(case.movers, lines[:-1], strict=False))
    for key in range(WORLDS_COMPARED):
        if not _solving(game, compiled)(address_of(case), key):
            document.line = lines[case.best // A_STEP] or next(iter(document.lines), None)
            raise impossible(WHY_NOT[case.best % A_STEP // A_STAGE])
        views = views or _views(game, case)
        for step, view in _views(game, case).items() if key else ():
            own, other = _contents(game, view), _contents(game, views.get(step, view))
            is_asked = step < case.steps or document.kind == "position"
            for name in (name for name in own if is_asked and own[name] != other[name]):
                document.line = lines[step]
                if not name:
                    raise impossible("before this line, a move is given as ? that all could see")
                raise impossible("before this, a line must say what you saw of {key}", key=quoted(name))
    # Moves that were chosen at once have been put in the order of the seats.
    own_lines = iter([line for mover, line in typed[1:] if mover == seat])
    evidence.lines = [next(own_lines) if step in views else None for step in range(case.steps)]
    return evidence, views


def read_record(compiled: Compile, document: Document, seat: int) -> list[RecordedChoice]:
    """A seat's choices in a record."""
    if seat != document.seat:
        message = msg("{file} does not say what seat {seat} was dealt. Review seat {other}, with --seat")
        raise impossible(message, file=document.file, seat=seat, other=document.seat)
    with document.blaming():
        evidence, views = _follow(document, seat, compiled)
        moves, lines = evidence.case.moves, evidence.lines
        for step in (step for step, line in enumerate(lines) if line and moves[step] < 0):
            document.line = lines[step]
            raise impossible("say which move you made")
    return [RecordedChoice(views[step], moves[step], line) for step, line in enumerate(lines) if line]


def view_reached(compiled: Compile, document: Document) -> Any:
    """For a position that is given as the record of the game so far, the view at its end. For any other, None."""
    heads = []
    for line in document.lines:
        with suppress(InputError):
            heads.append(document.read_seat(line.head))
    if not heads:
        return None
    with document.blaming():
        evidence, views = _follow(document, document.seat, compiled)
        document.line = None
        if evidence.case.steps not in views:
            raise impossible("after these moves it is not your turn. A secret move needs a line, as in 1: ?")
    return views[evidence.case.steps]
