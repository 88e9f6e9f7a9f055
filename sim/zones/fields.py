"""What a designer declares in a state: zones of cards, and who sees each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from montecard.sim.kernel.records import RecordField, read_sizes
from montecard.sim.zones.moving import Zone

ALL, NOBODY, OWNER, OTHERS, TEAM = SIGHTS = ("all", "nobody", "owner", "others", "team")
BY_SEAT = (OWNER, OTHERS, TEAM)
EVERYONE = -2  # as `state.mover`: all choose at once


@dataclass
class ZoneField(RecordField):
    """A zone, or several, as declared. A size that was left out is 0, and is settled by the game's cards and seats."""

    room: int = 0
    labels: tuple[str, ...] = ()


def _declared(count: int | None, room: Any, doc: str, seen_by: str, labels: Sequence[str] = ()) -> ZoneField:
    if isinstance(room, str):
        room, doc = None, room
    sizes = read_sizes("zone(52, seen_by=NOBODY)", room) if room is not None else [0]
    field = ZoneField(Zone, count, doc, room=sizes[0], labels=tuple(map(str, labels)))
    field.seen_by = seen_by
    return field


def zone(room: int | str | None = None, doc: str = "", *, seen_by: str) -> Any:
    """Declares a place for at most `room` cards, by default all. Every card starts in a state's first zone."""
    return _declared(None, room, doc, seen_by)


def zones(
    count: int | str | Sequence[str] | None = None, room: int | str | None = None, doc: str = "", *, seen_by: str
) -> Any:
    """Declares several zones: by default one for each seat, or else `count` of them, or one for each of some names."""
    if isinstance(count, str):
        return _declared(0, None, count, seen_by)
    if isinstance(count, Sequence):
        return _declared(len(count), room, doc, seen_by, count)
    sizes = [0] if count is None else read_sizes("zones(4, 13, seen_by=OWNER)", count)
    return _declared(sizes[0], room, doc, seen_by)
