"""Draws a strategy's parameters from ranges, anew for each seat and game, and tells analyses what was drawn.

A club is one set of ranges, shared by all seats of a game. A draw depends only on the seed, the block (the deal), the
seat and the parameter's name, and uses none of the seat's random numbers. So it is the same for whatever is compared,
and under any text rules that are laid over the strategy.
"""

import functools
import re
import struct
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from montecard.sim.compiler.lazy import address_once
from montecard.sim.engine.driver import FIRST_SEAT_STREAM, block_key
from montecard.sim.errors import quoted, refusal
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, Record, RecordField, address_of, nested, real, record_at, whole
from montecard.sim.kernel.streams import Stream, scaled, subkey
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseView
from montecard.sim.model.programs import CompiledPolicy, Link, ask, layered
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.crowd.dials import Dial
from montecard.strategies.crowd.ranges import EVEN, Range, read_ranges
from montecard.strategies.deals import key_of_block

CLUB_STREAM = -2  # the driver's labels count up from 0
SHARE_BITS = 21


class DrawHeader(Record):
    """The start of the compiled parameters. `DrawTarget`s follow, then a `DrawRange` for each club and parameter."""

    base: Link = nested(Link)
    places: int = whole()
    drawn: int = whole("parameters")
    clubs: int = whole()


class DrawTarget(Record):
    """Where a drawn value is written among the base's parameters."""

    offset: int = whole("within the base's parameters")
    parameter: int = whole()
    holds_whole: int = whole()


class DrawRange(Record):
    """The range from which one club draws one parameter."""

    label: int = whole("of the parameter's stream")
    is_whole: int = whole()
    low: float = real()
    high: float = real()
    peak: float = real("below 0 if the draw is even")


class WholeWord(Record):
    """A whole number at some address."""

    value: int = whole()


class RealWord(Record):
    """A real number at some address."""

    value: float = real()


HEADER, PLACE, SPAN = DrawHeader.nbytes, DrawTarget.nbytes, DrawRange.nbytes


@kernel
def _club(key: int, clubs: int) -> int:
    return scaled(subkey(key, CLUB_STREAM), clubs)


@kernel
def _value(seat_key: int, span: DrawRange) -> float:
    """A draw from a range. Half of those about a peak lie on each side of it, and thin out towards the ends."""
    bits = subkey(seat_key, span.label)
    if span.peak >= 0:
        mask = (1 << SHARE_BITS) - 1
        reach = min(bits & mask, bits >> SHARE_BITS & mask, bits >> 2 * SHARE_BITS & mask) / mask
        return span.peak + reach * ((span.low if bits < 0 else span.high) - span.peak)
    share = (bits & 2**53 - 1) / 2.0**53
    step = share * (span.high - span.low + span.is_whole)
    return span.low + (1.0 * int(step) if span.is_whole else step)


@outlined
def _draw(view: BaseView, header: DrawHeader, memory: WholeWord, rng: Stream) -> None:
    club = _club(key_of_block(rng.key, view.seat), header.clubs)
    spans = address_of(header) + HEADER + header.places * PLACE + club * header.drawn * SPAN
    for number in range(header.drawn):
        value = _value(rng.key, record_at(DrawRange, spans + number * SPAN))
        record_at(RealWord, address_of(memory) + (number + 1) * WORD).value = value
    memory.value = 1


def _choose(view: BaseView, header: DrawHeader, memory: WholeWord, rng: Stream) -> int:
    """Writes this game's drawn values into the base's parameters, and returns the base's move.

    The memory holds a 1 once the values are drawn, and then the values. They are written at every call, since several
    memories may share the parameters, as in a search.
    """
    if not memory.value:
        _draw(view, header, memory, rng)
    for number in range(header.places):
        place = record_at(DrawTarget, address_of(header) + HEADER + number * PLACE)
        value = record_at(RealWord, address_of(memory) + (place.parameter + 1) * WORD).value
        target = address_of(header) + header.base.params_offset + place.offset
        if place.holds_whole:
            record_at(WholeWord, target).value = int(value)
        else:
            record_at(RealWord, target).value = value
    return ask(header.base, view, memory, 0, rng)


def _tabulate(seed: int, first: int, spans: np.ndarray, clubs: np.ndarray, values: np.ndarray) -> None:
    """Fills in each block's club and each seat's draws. `spans` holds the ranges' address and the club count."""
    for block in range(len(clubs)):
        key, drawn = block_key(seed, first + block), values.shape[2]
        clubs[block] = _club(key, spans[1])
        for seat in range(values.shape[1]):
            for number in range(drawn):
                span = record_at(DrawRange, spans[0] + (clubs[block] * drawn + number) * SPAN)
                values[block, seat, number] = _value(subkey(key, FIRST_SEAT_STREAM + seat), span)


@functools.cache
def _tabulator() -> Callable[..., None]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_tabulate)


@dataclass(frozen=True)
class Drawn(PolicyWrapper):
    """Draws its base's parameters. Each game picks one of `clubs`, whose ranges then serve for all seats."""

    text: str
    base: Policy
    clubs: tuple[Mapping[str, Range], ...]

    @property
    def spec(self) -> str:
        return self.text

    @property
    def identity(self) -> Any:
        drawn = [{name: each.identity for name, each in club.items()} for club in self.clubs]
        return {"drawn": drawn, "base": self.base.identity}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.base.parameters

    @functools.cached_property
    def spans(self) -> bytes:
        return b"".join(
            struct.pack("qqddd", zlib.crc32(each.name.encode()), each.whole, each.low, each.high, each.peak)
            for club in self.clubs
            for each in club.values()
        )

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        offsets, places = self.base.places(game), []
        for number, name in enumerate(self.clubs[0]):
            if name not in offsets:
                raise refusal(
                    "bad_strategy",
                    "in {text}, {name} cannot be a range: give it one value",
                    text=quoted(self.text),
                    name=name,
                )
            places += [(offset, number, self.parameters[name].item is np.int64) for offset in offsets[name]]
        header = DrawHeader()
        header.places, header.drawn, header.clubs = len(places), len(self.clubs[0]), len(self.clubs)
        params = bytes(header) + b"".join(struct.pack("qqq", *place) for place in places) + self.spans
        address = address_once(_choose, BaseView, DrawHeader, WholeWord, Stream)
        return layered(CompiledPolicy(address, params, (header.drawn + 1) * WORD), 0, base)

    def tabulated(self, seed: int, first_block: int, blocks: int, seats: int) -> tuple[np.ndarray, np.ndarray]:
        """Each block's club, and the values by block, seat and parameter."""
        spans = np.frombuffer(self.spans, np.int64)
        clubs, values = np.zeros(blocks, np.int64), np.zeros((blocks, seats, len(self.clubs[0])))
        _tabulator()(seed, first_block, np.array([spans.ctypes.data, len(self.clubs)]), clubs, values)
        return clubs, values


def with_ranges(policy: Policy, given: Mapping[str, Any]) -> Policy:
    """Wraps a policy, built with the low end of each range in `given`, so that it draws from those ranges."""
    text = policy.spec
    if not (ranges := read_ranges(text, policy.parameters, given)):
        return policy
    for name, each in ranges.items():
        text = re.sub(rf"(?<=[( ]){name}=[^,)]+", f"{name}={each}", text, count=1)
    return Drawn(text, policy, (ranges,))


@dataclass(frozen=True)
class Trait:
    """A parameter that is drawn. `habit` and `counted` are those of a person's `Dial`, and empty for any other."""

    name: str
    low: float
    high: float
    whole: bool
    doc: str
    habit: str = ""
    counted: tuple[str, str] | None = None


def _layers(policy: Policy) -> list[Drawn]:
    return [layer for layer in policy.layers() if isinstance(layer, Drawn)]


def _sources(policy: Policy) -> dict[str, tuple[Drawn, str]]:
    """For each parameter that varies, the topmost layer that draws it, and that layer's name for it."""
    found: dict[str, tuple[Drawn, str]] = {}
    for layer in _layers(policy):
        for name, each in layer.clubs[0].items():
            if any(club[name].low < club[name].high or club[name] != each for club in layer.clubs):
                found.setdefault(each.name, (layer, name))
    return found


def traits_of(policy: Policy) -> tuple[Trait, ...]:
    """The parameters that a policy and its bases draw at random, each with its overall range."""
    traits = []
    for trait, (layer, name) in _sources(policy).items():
        field, ranges = layer.parameters[name], [club[name] for club in layer.clubs]
        meaning = (field.habit, field.counted) if isinstance(field, Dial) else ("", None)
        low, high = min(each.low for each in ranges), max(each.high for each in ranges)
        traits.append(Trait(trait, low, high, ranges[0].whole, field.doc, *meaning))
    return tuple(traits)


def trait_values(policy: Policy, seed: int, first_block: int, blocks: int, seats: int) -> dict[str, np.ndarray]:
    """What a policy draws for each of its traits, by block and seat."""
    drawn = {id(layer): layer.tabulated(seed, first_block, blocks, seats)[1] for layer in _layers(policy)}
    sources = _sources(policy).items()
    return {trait: drawn[id(layer)][:, :, list(layer.clubs[0]).index(name)] for trait, (layer, name) in sources}


def club_count(policy: Policy) -> int:
    """How many clubs a strategy draws from."""
    return max((len(layer.clubs) for layer in _layers(policy)), default=1)


def club_numbers(policy: Policy, seed: int, first_block: int, blocks: int) -> np.ndarray:
    """The club of each block."""
    fitted = [layer for layer in _layers(policy) if len(layer.clubs) == club_count(policy)]
    return fitted[0].tabulated(seed, first_block, blocks, 0)[0] if fitted else np.zeros(blocks, np.int64)


def pinned(policy: Any, trait: str, value: float) -> Policy:
    """The policy with one drawn parameter fixed, and all other draws unchanged. Its `spec` does not show this."""

    if not _layers(policy):
        return policy

    def pin(each: Range) -> Range:
        fixed = round(value) if each.whole else float(value)
        return replace(each, low=fixed, high=fixed, peak=EVEN) if each.name == trait else each

    if isinstance(policy, Drawn):
        policy = replace(policy, clubs=tuple({name: pin(each) for name, each in club.items()} for club in policy.clubs))
    return replace(policy, base=pinned(policy.base, trait, value))
