"""Lays out the state and the view of a game with zones, from the fields that its designer declared.

What all can see lies in the view, and the state's field of that name is the same bytes, so it is never copied.
"""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.cards.cards import Cards
from montecard.sim.cards.reading import MOST_CARDS, code_name
from montecard.sim.errors import InputError, quoted, suggestion
from montecard.sim.kernel.piles import pile
from montecard.sim.kernel.records import WORD, Record, RecordField, nested, record_type, small, whole, wholes
from montecard.sim.model.definition import MOST_STATE_BYTES
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Switch, Whole
from montecard.sim.model.parts import MAX_PLAYERS, BaseState, BaseView, action_names
from montecard.sim.zones.fields import ALL, BY_SEAT, NOBODY, OTHERS, OWNER, SIGHTS, ZoneField
from montecard.sim.zones.moving import MOST_ZONES, Ledger, Past, SeenZone, Zone, overlay, zone_type

TAKEN = ("players", "seat", "sheet")
USUAL_HISTORY, LEAST_HISTORY = 3000, 64
HISTORY_A_SECRET = 4  # entries for each face that one seat alone sees


class CountedTurns(Record):
    """The metrics of a game that declares none."""

    turns: int = whole("turns taken")


class ZoneInfo(NamedTuple):
    """One zone. `index` is its place among those of its field, or None, and `label` that place's name, if any."""

    field: str
    index: int | None  # type: ignore[assignment]
    owner: int
    seen_by: str
    room: int
    offset: int
    label: str = ""

    def of(self, record: Any) -> Any:
        """The zone in a state or a view."""
        return getattr(record, self.field) if self.index is None else getattr(record, self.field)[self.index]


@dataclass(frozen=True, eq=False)
class Zoning:
    """All that is known of a game with zones. `fields` are its designer's, as the state has them, with `seen_by`."""

    fields: Mapping[str, RecordField]
    zones: tuple[ZoneInfo, ...]
    by_seat: frozenset[str]  # the fields that have an item for each seat
    card_of: tuple[int, ...]  # by move, the card in its name, or -1
    captain: tuple[int, ...]
    hidden: slice  # the bytes of a state that hold the fields which not all see
    numbers: tuple[slice, ...]  # the bytes that `prepare` may write
    history: int
    counts_turns: bool

    def sees(self, seat: int, seen_by: str, owner: int) -> bool:
        """Whether a seat sees something that has that `seen_by` and that owner."""
        if seen_by in (ALL, NOBODY):
            return seen_by == ALL
        if seen_by in (OWNER, OTHERS):
            return (seat == owner) == (seen_by == OWNER)
        return owner < MAX_PLAYERS and self.captain[seat] == self.captain[owner]

    def viewers(self, seen_by: str, owner: int) -> int:
        """The set of seats that see it, at the largest table."""
        return sum(self.sees(seat, seen_by, owner) << seat for seat in range(MAX_PLAYERS))

    @functools.cached_property
    def number_fields(self) -> dict[str, RecordField]:
        """The fields that hold no zone."""
        return {name: field for name, field in self.fields.items() if not issubclass(field.item, Zone)}


def _mistake(message: str) -> InputError:
    return InputError(message, code="bad_game")


def _declared(game: Game) -> Iterator[tuple[str, RecordField]]:
    """The designer's fields with their sizes settled, and a field for each plain option that has none."""
    own = {name: each for name, each in game.state.layout.items() if name not in (*BaseState.layout, "metrics")}
    cards, seats, is_first = game.cards, game.players[-1], True
    for name, given in own.items():
        if name in TAKEN or name.startswith("_"):
            raise _mistake(f'{game.state.__name__} cannot have a field named "{name}": that name is taken')
        if (seen_by := given.seen_by or ALL) not in SIGHTS:
            raise _mistake(f"{name} is seen_by ALL, NOBODY, OWNER, OTHERS or TEAM, not {quoted(seen_by)}")
        field = dataclasses.replace(given)
        if isinstance(given, ZoneField):
            if cards is None:
                raise _mistake(f"{name} is a zone, so the Game needs cards, as in cards=Cards.standard()")
            if is_first and given.length is not None:
                raise _mistake(
                    f"every card starts in the first zone, so put one such as deck = zone(...) before {name}"
                )
            room = min(max(given.room, cards.room * (is_first or not given.room), 1), MOST_CARDS)
            length, is_first = seats if given.length == 0 else given.length, False
            field = ZoneField(zone_type(Zone, room), length, given.doc, room=room, labels=given.labels)
        if seen_by in BY_SEAT and (field.length or 0) < seats:
            raise _mistake(
                f"{name} is seen by seat, so it needs one for each of {seats} seats: zones(...), wholes(...)"
            )
        field.seen_by = seen_by
        yield name, field
    for option in game.options:
        if isinstance(option, Whole | Switch | Choice) and option.name not in own:
            yield option.name, whole(option.doc, seen_by=ALL)


def _copy(field: RecordField, is_seen: bool = False) -> RecordField:
    """A field for another record. In a view, a zone cannot be changed."""
    item = zone_type(SeenZone, field.room) if is_seen and isinstance(field, ZoneField) else field.item
    return RecordField(item, field.length, field.doc, width=field.width)


def _words(fields: Mapping[str, RecordField]) -> int:
    return sum(-(-field.nbytes // WORD) for field in fields.values())


def _types(game: Game, fields: Mapping[str, RecordField], history: int) -> type[Any]:
    """The state's class. The numbers that all see stand together, and so do those that are hidden."""
    zones = {name: each for name, each in fields.items() if isinstance(each, ZoneField)}
    numbers = {name: each for name, each in fields.items() if name not in zones}
    sheet = {"sheet": nested(game.cards.sheet, "the cards' columns")} if game.cards else {}
    open_numbers = {name: each for name, each in numbers.items() if each.seen_by == ALL}
    hidden = {name: each for name, each in (numbers | zones).items() if each.seen_by != ALL}
    shown = open_numbers | zones | {name: each for name, each in numbers.items() if each.seen_by in BY_SEAT}
    own_room = history // HISTORY_A_SECRET
    guess = (
        2 * _words(hidden) + (game.cards.room if game.cards else 0) + 1
    )  # a typed position has this in place of entries
    memory = {
        "entries": wholes(max(history, guess) + 1 & ~1, bits=32),
        "opening": wholes(max(_words(sheet | numbers), 1), "the numbers as they were before the deal"),
        "seating": small(MAX_PLAYERS),
        "own": wholes(own_room, bits=32),
        "legal": pile(-(-game.max_moves // 16) * 16),  # in whole vectors
    }
    parts = {"_past": nested(record_type("History", memory, Past))} | sheet
    view = record_type("View", parts | {name: _copy(each, is_seen=True) for name, each in shown.items()}, BaseView)
    metrics = game.state.layout.get("metrics") or nested(CountedTurns)
    state = record_type(
        game.state.__name__,
        {
            "_ledger": nested(Ledger),
            "view": nested(view),
            **{name: _copy(each) for name, each in hidden.items()},
            "metrics": _copy(metrics),
            "_own": wholes(game.players[-1] * own_room, bits=32),
        },
        BaseState,
    )
    state.__module__ = game.state.__module__
    for name, field in ({"players": view.layout["players"]} | sheet | dict(fields)).items():
        if name not in hidden:
            overlay(state, name, _copy(field), state.layout["view"].offset + view.layout[name].offset)
    return state


def _span(state: type[Any], names: list[str]) -> slice:
    spans = [(state.layout[name].offset, _words({name: state.layout[name]}) * WORD) for name in names]
    return slice(min(at for at, _ in spans), max(at + size for at, size in spans)) if spans else slice(0, 0)


def _check_secret(game: Game) -> None:
    actions = list(dict.fromkeys(action_names(game.moves)))
    if not isinstance(game.secret, list | tuple | None):
        raise _mistake('secret is a list of actions, as in secret=["bid"]')
    for name in (name for name in game.secret or () if name not in actions):
        raise _mistake(f"secret names no action {quoted(name)}. {suggestion(str(name), actions)}")


def laid_out(game: Game) -> Game:
    """A game with zones, with its state laid out, and its `zoning`. Its kernels are still its designer's."""
    _check_secret(game)
    fields, history, seats = dict(_declared(game)), game.history or USUAL_HISTORY, game.players[-1]
    history = max(history, LEAST_HISTORY) // 8 * 8
    while (state := _types(game, fields, history)).nbytes > MOST_STATE_BYTES and history > LEAST_HISTORY:
        if game.history:
            raise _mistake(f"with history={game.history}, the state takes more than {MOST_STATE_BYTES:,} bytes")
        history = history // 16 * 8
    by_seat = {
        name
        for name, each in fields.items()
        if each.seen_by in BY_SEAT or (each.length == seats and not getattr(each, "labels", ()))
    }
    zones = [
        ZoneInfo(
            name,
            index,
            index if index is not None and name in by_seat else -1,
            field.seen_by,
            field.room,
            state.layout[name].offset + (index or 0) * field.item_size,
            field.labels[index] if field.labels and index is not None else "",
        )
        for name, field in fields.items()
        if isinstance(field, ZoneField)
        for index in ([None] if field.length is None else range(field.length))
    ]
    if len(zones) > MOST_ZONES:
        raise _mistake(f"the state has {len(zones)} zones, and the limit is {MOST_ZONES}")
    numbers = {name: each.seen_by == ALL for name, each in fields.items() if not isinstance(each, ZoneField)}
    numbers |= {"sheet": True} if game.cards else {}
    zoning = Zoning(
        fields,
        tuple(zones),
        frozenset(by_seat),
        tuple(game.cards.named_in(move) if game.cards else -1 for move in game.moves),
        game.sides.captain,
        _span(state, [name for name, each in fields.items() if each.seen_by != ALL]),
        tuple(_span(state, [name for name in numbers if numbers[name] == is_open]) for is_open in (True, False)),
        history,
        issubclass(state.layout["metrics"].item, CountedTurns),
    )
    return dataclasses.replace(game, state=state, zoning=zoning)


def families_of(game: Game) -> tuple[np.ndarray, np.ndarray]:
    """By move, its family: the moves whose names differ only in the card. And by family and card, the move or -1."""
    cards: Cards | None = game.cards
    names = [
        code_name(move).replace(code_name(cards.names[card]), "?", 1) if cards and card >= 0 else ""
        for move, card in zip(game.moves, game.zoning.card_of, strict=True)
    ]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    members = np.full((len(numbers), cards.kinds if cards else 1), -1, np.int16)
    for move, (name, card) in enumerate(zip(names, game.zoning.card_of, strict=True)):
        if card >= 0:
            members[numbers[name], card] = move
    return np.array([numbers[name] for name in names]), members
