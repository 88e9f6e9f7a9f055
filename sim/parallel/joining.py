"""Joins requests whose tasks can share their play, such as the points of a sweep, and splits their sums again.

Each task gets the sums that it would have had alone, so nothing but the time depends on which are joined.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from montecard.sim.engine.moments import Tally

MOST_JOINED = 32


class JointTally(dict[str, list[int]]):
    """What a joint task returns: the sums of each of its members."""

    parts: list[Tally]


class Joint(NamedTuple):
    """A task for blocks `start` to `stop` - 1, which stands for the requests at some `places`."""

    task: Any
    start: int
    stop: int
    places: list[int]


def joined(requests: Sequence[Any]) -> list[Joint]:
    """The requests, with those joined that are for the same blocks of tasks with the same `kin`, other than None.

    Such a task's `joined(tasks)` gives one for them all, which returns a JointTally; or None if that gains nothing.
    """
    groups: list[list[int]] = []
    filling: dict[Hashable, list[int]] = {}
    for place, request in enumerate(requests):
        kin = getattr(request.task, "kin", None) if requests[1:2] else None
        key = place if kin is None else (kin, request.start, request.stop)
        if len(filling.setdefault(key, [])) == MOST_JOINED:
            filling[key] = []
        groups += [filling[key]] * (not filling[key])
        filling[key].append(place)
    found = []
    for places in groups:
        first, tasks = requests[places[0]], [requests[place].task for place in places]
        if tasks[1:] and (task := first.task.joined(tasks)):
            found.append(Joint(task, first.start, first.stop, places))
        else:
            found += [Joint(requests[place].task, first.start, first.stop, [place]) for place in places]
    return sorted(found, key=lambda joint: joint.places[0])


def parts_of(tally: Tally) -> list[Tally]:
    """The sums of each request that a task stood for."""
    return tally.parts if isinstance(tally, JointTally) else [tally]
