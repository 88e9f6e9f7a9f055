"""Building blocks for a game's `person`, the simulated human: its parameters (dials), and biased choices."""

import math
from dataclasses import dataclass

import numpy as np

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, RecordField, nested
from montecard.sim.kernel.streams import Stream, uniform
from montecard.sim.language import msg
from montecard.sim.model.programs import Link


@dataclass
class Dial(RecordField):
    """A parameter of a simulated person, from 0 to 1. `crowd` draws it from `spread`, mostly near its default.

    `habit` is a sentence on what the dial means for a whole table, with a placeholder `{share}`. That share is the
    dial's value or, if `counted` names two metrics, the first divided by the second.
    """

    spread: tuple[float, float] = (-math.inf, math.inf)
    habit: str = ""
    counted: tuple[str, str] | None = None


def dial(
    default: float, spread: tuple[float, float], doc: str, habit: str, counted: tuple[str, str] | None = None
) -> float:
    """A parameter of a person, from 0 to 1, with the `spread` from which a crowd draws it."""
    return Dial(np.float64, None, doc, default, 0, 1, spread=spread, habit=habit, counted=counted)  # type: ignore[return-value]


class Style(Record):
    """The parameters that every `person` starts with. `base` links to the strong player that it sometimes copies."""

    base: Link = nested(Link)
    skill: float = dial(
        0.5,
        (0, 1),
        msg("the share of its decisions at which it sees what a strong player would do"),
        msg("people think {share} of their moves through as a strong player would"),
    )


@kernel
def lean(wish: bool, setting: float, usual: float, rng: Stream) -> bool:
    """Randomly flips a yes/no `wish`, which is yes at the rate `usual`, so that its rate becomes about `setting`."""
    draw = uniform(rng)
    return draw * usual < setting if wish else draw * (1 - usual) < setting - usual
