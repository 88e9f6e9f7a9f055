"""The kernels that set out the zones of a state, and that show one seat what it may see of them."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import either, has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import address_of, blank, clear, copy_bytes
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS
from montecard.sim.zones.fields import ALL, NOBODY, OWNER, ZoneField
from montecard.sim.zones.layout import HISTORY_A_SECRET, Zoning
from montecard.sim.zones.moving import CARDS_AT, NO_CARD, AnyZone, places_for, record_at


def history_at(game: Game, name: str) -> int:
    """The offset in a view of one field of its history."""
    past = game.view.layout["_past"]
    return past.offset + past.item.layout[name].offset


def _seen_at(game: Game, name: str) -> int:
    """The offset in a state of one field of its view."""
    return game.state.layout["view"].offset + game.view.layout[name].offset


@functools.lru_cache(maxsize=64)
def setting_out(game: Game) -> Callable[[Any], None]:
    """The kernel `set_out(state)`, which makes the empty zones of a state that has its players and its numbers."""
    zoning: Zoning = game.zoning
    rows = [
        (
            at,
            each.offset,
            number,
            each.owner,
            zoning.viewers(each.seen_by, each.owner),
            each.room,
            places_for(each.room),
        )
        for number, each in enumerate(zoning.zones)
        for at in {each.offset, each.offset - game.state.layout[each.field].offset + _seen_at(game, each.field)}
    ]
    zones, history, own_at = np.array(rows, np.int64).reshape(-1, 7), zoning.history, game.state.layout["_own"].offset

    @outlined
    def set_out(state: Any) -> None:
        everyone = (1 << state.view.players) - 1
        state._ledger.everyone, state._ledger.own_at = everyone, own_at // 4
        state.view._past.room, state.view._past.own_room = history, history // HISTORY_A_SECRET
        for row in range(len(zones)):
            zone = record_at(AnyZone, address_of(state) + int(zones[row, 0]))
            zone.size, zone.home, zone.number, zone.owner = 0, zones[row, 1], zones[row, 2], zones[row, 3]
            zone.viewers = zone.knowers = zones[row, 4] & everyone
            zone.room = zones[row, 5]
            zone.cards[: zones[row, 6]] = NO_CARD

    return set_out


@functools.lru_cache(maxsize=64)
def opening_of(game: Game) -> tuple[Callable[[Any], None], Callable[[Any, Any], None]]:
    """The kernels `open_box(state)`, which ends `prepare`, and `reopen(state, view)`, which gives that state again."""
    zoning: Zoning = game.zoning
    set_out, opening_at, view_at = setting_out(game), history_at(game, "opening"), game.state.layout["view"].offset
    (open_at, open_size), (hidden_at, hidden_size) = ((each.start, each.stop - each.start) for each in zoning.numbers)
    box_at, kinds = (zoning.zones[0].offset, game.cards.kinds) if zoning.zones else (0, 0)
    counts_at = game.state.layout["sheet"].offset if kinds else 0
    counts_type = game.cards.sheet if kinds else AnyZone

    @kernel
    def fill_box(state: Any) -> None:
        box, counts = (
            record_at(AnyZone, address_of(state) + box_at),
            record_at(counts_type, address_of(state) + counts_at),
        )
        for card in range(kinds):
            for _ in range(counts.count[card]):
                box.cards[box.size] = card
                box.size += 1

    fill = fill_box if kinds else kernel(lambda state: None)

    @outlined
    def open_box(state: Any) -> None:
        opening = address_of(state) + view_at + opening_at
        copy_bytes(opening, address_of(state) + open_at, open_size)
        copy_bytes(opening + open_size, address_of(state) + hidden_at, hidden_size)
        set_out(state)
        fill(state)

    @outlined
    def reopen(state: Any, view: Any) -> None:
        clear(state)
        state.view.players = view.players
        for seat in range(MAX_PLAYERS):
            state.seating[seat] = view._past.seating[seat]
        copy_bytes(address_of(state) + open_at, address_of(view) + opening_at, open_size)
        copy_bytes(address_of(state) + hidden_at, address_of(view) + opening_at + open_size, hidden_size)
        open_box(state)

    return open_box, reopen


def _showing(game: Game) -> Iterator[str]:
    """The lines that write each hidden field into the view, as `seat` sees it. `at` is the state's address."""
    zoning: Zoning = game.zoning
    for name, field in zoning.fields.items():
        is_zone, size = isinstance(field, ZoneField), field.item_size
        if field.seen_by == ALL or (field.seen_by == NOBODY and not is_zone):
            continue
        real, seen = game.state.layout[name].offset, _seen_at(game, name)
        skipped = CARDS_AT * is_zone
        for index in range(field.length or 1):
            if is_zone:
                item = name if field.length is None else f"{name}[{index}]"
                yield f"state.view.{item}.size = state.{item}.size"
        if field.seen_by == NOBODY:
            continue
        # What is not seen is copied from where there is nothing, which takes no branch.
        nothing = f"{'NO_CARDS' if is_zone else 'ZEROS'}.ctypes.data"
        if field.seen_by == OWNER:
            yield f"copy_bytes(at + {seen + skipped} + last * {size}, {nothing}, {size - skipped})"
            yield f"copy_bytes(at + {seen + skipped} + seat * {size}, at + {real + skipped} + seat * {size}, {size - skipped})"  # noqa: E501
            continue
        for index in range(game.players[-1]):
            start, sees = index * size + skipped, f"has_bit({zoning.viewers(field.seen_by, index)}, seat)"
            yield f"copy_bytes(at + {seen + start}, either({sees}, at + {real + start}, {nothing}), {size - skipped})"


def observer_of(game: Game) -> Callable[[Any, int], None]:
    """The kernel `observe`. It also lists the mover's legal moves, which are asked for several times."""
    legal_moves, move_list = game.legal_moves, game.move_list
    own_at, own_size = game.state.layout["_own"].offset, 4 * (game.zoning.history // HISTORY_A_SECRET)
    seen_at = game.state.layout["view"].offset + history_at(game, "own")
    short = min(own_size, 96)
    largest = max(field.item_size for field in (*game.zoning.fields.values(), game.view.layout["players"]))
    scope: dict[str, Any] = {each.__name__: each for each in (address_of, copy_bytes, either, has_bit)}
    scope |= {
        "__name__": __name__,
        "NO_CARDS": np.full(largest, NO_CARD, np.int16),
        "ZEROS": np.zeros(largest, np.int8),
    }
    exec("\n    ".join(["def show(state, seat, last):", "at = address_of(state)", *_showing(game)]), scope)
    show = kernel(scope["show"])

    @kernel
    def list_in_place(view: Any) -> None:
        legal = view._past.legal
        legal.size = legal_moves(view, legal.cards)
        if legal.size < len(legal.cards):
            legal.cards[legal.size] = 0  # a move that did not pass may have been left there

    @kernel
    def list_by_copy(view: Any) -> None:
        moves = blank(move_list).moves
        view._past.legal.size = legal_moves(view, moves)
        for place in range(view._past.legal.size):
            view._past.legal.cards[place] = moves[place]

    list_moves = list_by_copy if game.uncompiled else list_in_place

    @kernel
    def observe(state: Any, seat: int) -> None:
        past, ledger = state.view._past, state._ledger
        show(state, seat, ledger.observer)
        # As far as either seat has any: beyond that, both have zeros. A copy of a fixed size needs no call.
        size, own = 4 * max(past.own_count, ledger.noted[seat]), address_of(state) + own_at + seat * own_size
        if size <= short:
            copy_bytes(address_of(state) + seen_at, own, short)
        else:
            copy_bytes(address_of(state) + seen_at, own, min(size + 63 & ~63, own_size))
        state.view.seat, ledger.observer, past.own_count = seat, seat, ledger.noted[seat]
        clear(past.legal)
        if seat == state.mover:
            list_moves(state.view)

    return observe
