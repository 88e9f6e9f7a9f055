"""Exploring starts: one policy plays a seat's opening, and a learner takes over from it.

A league in which whoever has played badly goes on playing badly teaches the learner to count on that. A reply then
throws away a few cheap points, and is handed the game. So the league also has seats that begin badly and end well.
"""

from typing import NamedTuple

from montecard.sim.compiler.lazy import address_once
from montecard.sim.kernel.records import Record, nested, whole
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.parts import BaseView
from montecard.sim.model.programs import CompiledPolicy, Link, ask, layered


class OpeningParams(Record):
    """The parameters of the layer that hands a seat over."""

    opener: Link = nested(Link)
    heir: Link = nested(Link)
    longest: int = whole("the most decisions in an opening")


class OpeningMemory(Record):
    """How far one game's opening has come."""

    length: int = whole("0 until it is drawn")
    decisions: int = whole()


def _choose(view: BaseView, params: OpeningParams, memory: OpeningMemory, rng: Stream) -> int:
    if not memory.length:
        memory.length = 1 + below(rng, params.longest)
    memory.decisions += 1
    if memory.decisions <= memory.length:
        return ask(params.opener, view, memory, 0, rng)
    return ask(params.heir, view, memory, 0, rng)


class Opening(NamedTuple):
    """In one seat, `opener` makes from 1 to `longest` decisions of each game."""

    seat: int
    opener: CompiledPolicy
    longest: int

    def before(self, heir: CompiledPolicy) -> CompiledPolicy:
        """The seat's program, in which `heir` makes the rest."""
        params, layout = OpeningParams(), OpeningParams.layout
        params.longest = self.longest
        address = address_once(_choose, BaseView, OpeningParams, OpeningMemory, Stream)
        layer = CompiledPolicy(address, bytes(params), OpeningMemory.nbytes)
        return layered(layered(layer, layout["opener"].offset, self.opener), layout["heir"].offset, heir)
