"""What a seat remembers of the cards that it cannot see now: for each zone, those that it last saw there.

A card that leaves unseen still counts where it was, until it is seen to leave the zone to which it went.
"""

from typing import Any

from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import clear, record_type, small, whole, wholes
from montecard.sim.model.game import Game
from montecard.sim.zones.moving import GIVE, INDEX, KIND, LOW, MOVE, POUR, SHOW, SOURCE, SWAP, TARGET, VALUE, ZONE


def memory_type(game: Game) -> type[Any]:
    """The record that `remember` keeps. It starts blank."""
    zones = len(game.zoning.zones)
    fields = {
        "read": whole("entries so far"),
        "own_read": whole(),
        "known": small(zones, game.cards.kinds, "by zone and card"),
        "fed_by": wholes(zones, "by zone, 1 more than the zone from which it last got a card unseen"),
        "shown": small(game.cards.kinds, "by card, in the present run of cards that are shown"),
    }
    return record_type("Remembered", fields)


@kernel
def _leave(memory: Any, zone: int, card: int) -> None:
    if not memory.known[zone, card] and memory.fed_by[zone]:
        zone = memory.fed_by[zone] - 1
    memory.known[zone, card] = max(memory.known[zone, card] - 1, 0)


@kernel
def _swap(memory: Any, one: int, other: int) -> None:
    for card in range(len(memory.shown)):
        memory.known[one, card], memory.known[other, card] = memory.known[other, card], memory.known[one, card]
    memory.fed_by[one], memory.fed_by[other] = memory.fed_by[other], memory.fed_by[one]
    for zone in range(len(memory.fed_by)):
        if memory.fed_by[zone] in (one + 1, other + 1):
            memory.fed_by[zone] = one + other + 2 - memory.fed_by[zone]


@outlined
def remember(view: Any, memory: Any) -> None:
    """Brings a memory up to date with a view's history."""
    past, last = view._past, -1
    own_count = min(past.own_count, past.own_room)
    for index in range(memory.read, min(past.count, past.room)):
        entry = past.entries[index] + 0
        kind, source, target, card = entry & KIND, entry >> SOURCE & ZONE, entry >> TARGET & ZONE, (entry >> VALUE) - 1
        while memory.own_read < own_count and past.own[memory.own_read] >> INDEX <= index:
            if past.own[memory.own_read] >> INDEX == index and kind != MOVE:
                card = past.own[memory.own_read] & LOW
            memory.own_read += 1
        if kind == GIVE and card >= 0:
            _leave(memory, source, card)
            memory.known[target, card] = min(memory.known[target, card] + 1, 127)
        elif kind == GIVE:
            memory.fed_by[target] = source + 1
        elif kind == SHOW and card >= 0:
            if last != source:
                clear(memory.shown)
            memory.shown[card] = min(memory.shown[card] + 1, 127)
            memory.known[source, card] = max(memory.known[source, card], memory.shown[card])
        elif kind == POUR:
            for each in range(len(memory.shown)):
                memory.known[target, each] = min(memory.known[target, each] + memory.known[source, each], 127)
                memory.known[source, each] = 0
        elif kind == SWAP:
            _swap(memory, source, target)
        last = source if kind == SHOW else -1
    memory.read = min(past.count, past.room)
