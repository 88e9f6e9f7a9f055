"""Follows each shuffled card through a replay, so that a guess can be changed at the very card that is wrong."""

import functools
from collections.abc import Callable
from typing import Any

from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Row, address_of, record_type, unwritten, wholes
from montecard.sim.kernel.streams import mix
from montecard.sim.model.game import Game
from montecard.sim.zones.moving import (
    BURY,
    FACE,
    GIVE,
    KIND,
    PLACE,
    POUR,
    SHOW,
    SHUFFLE,
    SOURCE,
    SWAP,
    TARGET,
    WITNESSES,
    ZONE,
    AnyZone,
    record_at,
)
from montecard.sim.zones.replaying import Tokens

MOVED, SEEN = 1, 2
TOKEN = 12  # a slot holds 1 more than its card's token, and then its face


@kernel
def _mark(tokens: Tokens, slot: int, marks: int) -> None:
    if slot >> TOKEN:
        tokens.marks[(slot >> TOKEN) - 1] |= marks


@kernel
def _shuffled(tokens: Tokens, case: Any, number: int, slots: Row, size: int, spare: Row) -> None:
    start = case.guess.starts[number] + 0
    for place in range(size):
        spare[place] = slots[case.guess.order[start + place]]
    for place in range(size):
        token = start + place
        tokens.face[token], tokens.parent[token] = spare[place] & FACE, (spare[place] >> TOKEN) - 1
        tokens.shuffle[token], tokens.zone[token], tokens.marks[token] = number, -1, 0
        slots[place] = token + 1 << TOKEN | spare[place] & FACE


@kernel
def _list(tokens: Tokens, count: int) -> None:
    tokens.moved_count = tokens.loose_count = tokens.moved_hash = tokens.marks_hash = 0
    for token in range(count):
        if tokens.marks[token]:
            tokens.marks_hash ^= mix(4 * token + tokens.marks[token])
        if tokens.marks[token] & MOVED:
            tokens.moved[tokens.moved_count], tokens.moved_count = token, tokens.moved_count + 1
            tokens.moved_hash ^= mix(token + 1)
        if tokens.marks[token] == MOVED:
            tokens.loose[tokens.loose_count], tokens.loose_count = token, tokens.loose_count + 1


@functools.lru_cache(maxsize=64)
def follower_of(game: Game) -> Callable[[Any, Any, Tokens], None]:
    """The kernel `follow(world, case, tokens)`, which fills in the tokens of the replay that has just been made."""
    zones = game.zoning.zones
    count, room, box_at = len(zones), max((each.room for each in zones), default=1), zones[0].offset if zones else 0
    fields = {"slots": wholes(count + 1, room, bits=32), "sizes": wholes(count + 1)}
    layout = record_type("Slots", fields)

    @outlined
    def follow(world: Any, case: Any, tokens: Tokens) -> None:
        table, past, box = unwritten(layout), world.view._past, record_at(AnyZone, address_of(case.opening) + box_at)
        slots, sizes, shuffles, tokens.missed = table.slots, table.sizes, 0, -1
        for zone in range(count):
            sizes[zone] = box.size if zone == 0 else 0
        for place in range(box.size if count else 0):
            slots[0, place] = box.cards[place]
        for index in range(min(past.count, past.room)):
            entry, place = past.entries[index] + 0, case.truth[index] >> PLACE
            kind, source, target = entry & KIND, entry >> SOURCE & ZONE, entry >> TARGET & ZONE
            if kind in (GIVE, SHOW):
                slot = slots[source, place] + 0
                _mark(tokens, slot, MOVED | SEEN * has_bit(case.truth[index] >> WITNESSES, case.seat))
                tokens.missed = (slot >> TOKEN) - 1 if index == case.miss.entry else tokens.missed
                if kind == GIVE:
                    sizes[source] -= 1
                    for later in range(place, sizes[source]):
                        slots[source, later] = slots[source, later + 1]
                    slots[target, sizes[target]] = slot
                    sizes[target] += 1
            elif kind == POUR:
                for place in range(sizes[source]):
                    slots[target, sizes[target] + place] = slots[source, place]
                    _mark(tokens, slots[source, place], MOVED)
                sizes[target], sizes[source] = sizes[target] + sizes[source], 0
            elif kind == SWAP:
                for place in range(max(sizes[source], sizes[target])):
                    slots[source, place], slots[target, place] = slots[target, place], slots[source, place]
                sizes[source], sizes[target] = sizes[target], sizes[source]
            elif kind == BURY:
                for place in range(sizes[source] - 1, 0, -1):
                    slots[source, place], slots[source, place - 1] = slots[source, place - 1], slots[source, place]
            elif kind == SHUFFLE and shuffles < case.guess.shuffles:
                _shuffled(tokens, case, shuffles, slots[source], sizes[source], slots[count])
                shuffles += 1
        for zone in range(count):
            for place in range(sizes[zone]):
                if slots[zone, place] >> TOKEN:
                    tokens.zone[(slots[zone, place] >> TOKEN) - 1] = zone
        for token in range(case.guess.starts[shuffles], case.guess.starts[case.guess.shuffles]):
            tokens.zone[token], tokens.marks[token], tokens.face[token] = -1, 0, -1
        _list(tokens, case.guess.starts[shuffles] + 0)

    return follow
