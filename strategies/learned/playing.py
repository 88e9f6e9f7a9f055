"""Plays a network: the kernel, and the program that seats it. Its weights lie outside, shared by all seats."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, cast

import numpy as np

from montecard.sim.kernel.bits import lowest_bit, without_lowest
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    clear,
    many,
    nested,
    record_at,
    record_type,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.programs import Link, Program
from montecard.strategies.contract import Strategy, strategy_program
from montecard.strategies.learned.network import (
    FIRST,
    GATES,
    MOST_INPUTS,
    MOST_MEMBERS,
    MOVE,
    ONE,
    OUTPUTS,
    SECOND,
    SHIFTS,
    VALUES,
    VIEW,
    WEIGHT_BITS,
    WIN,
    Input,
    Network,
    first_rows,
)
from montecard.strategies.learned.perceiving import Perception, perception_of
from montecard.strategies.learned.vectors import add_rows, multiply, weigh

LOGIT = ONE * ONE  # 1.0 as a logit holds it
STEPS, MOST_STEPS = 64, 1023  # a logit is rounded to 1 / STEPS, and a move that far behind the best is never made
SHARPNESS_BITS, STEP_BITS, RECIPROCAL_BITS = 8, 12, 48
# e^(-step / STEPS), by multiplying whole numbers, since exp differs in its last digit from one library to another.
ODDS = np.array([*accumulate(range(MOST_STEPS - 1), lambda odds, _: odds * 4228380000 >> 32, initial=2**40), 0])
_ANY_LENGTH = 2**20


class Outputs(Record):
    at: Row = wholes(OUTPUTS, bits=16)


class Wire(Record):
    """An input, joined to the value of its name."""

    value: int = whole("its place among the values")
    low: int = whole()
    span: int = whole("from the lowest value to the highest; for a set, its possible members")
    reciprocal: int = whole("of the step")
    row: int = whole("its first")
    usual: int = whole("the row that is skipped")


class Bundle(Record):
    """The wires of the view, or of one action: those for numbers, then those for sets."""

    row: int = whole("the one that always counts")
    first: int = whole()
    first_set: int = whole()
    end: int = whole()
    lean: int = whole("added to the logit of each of the action's moves")


class Wires(Record):
    at: Any = many(Wire, MOST_INPUTS)


class Words(Record):
    at: Row = wholes(_ANY_LENGTH)


class Tokens(Record):
    """For the view and then for each move: a count, and the numbers of so many rows."""

    at: Row = wholes(_ANY_LENGTH, bits=32)


class Mind(Record):
    """How every game's learned player begins: where its parts lie, and what it made of its last decision."""

    wires: int = whole()
    view_rows: int = whole()
    second: int = whole()
    second_bias: int = whole()
    outputs: int = whole()
    outputs_bias: int = whole()
    move_rows: int = whole()
    sharpness: int = whole("1 over the temperature")
    tokens_offset: int = whole()
    tokens: int = whole("how many were written")
    count: int = whole("of the legal moves; with only one, nothing else was worked out")
    chosen: int = whole("the move's place among them")
    odds: int = whole("of that move")
    all_odds: int = whole()
    first: Row = wholes(FIRST, bits=16)
    hidden: Row = wholes(SECOND, bits=16)
    out: Outputs = nested(Outputs)
    shifted: Row = wholes(MOVE, bits=16)


@kernel
def _tokenise(mind: Any, bundle: Bundle, values_address: int) -> int:
    """Appends the rows that some values pick, after their count, and returns the address of the first."""
    tokens_address = address_of(mind) + mind.tokens_offset
    tokens, values = record_at(Tokens, tokens_address).at, record_at(Words, values_address).at
    wires, start = record_at(Wires, mind.wires).at, mind.tokens
    tokens[start + 1], end = bundle.row, start + 2
    for place in range(bundle.first, bundle.first_set):
        wire = wires[place]
        level = (min(max(values[wire.value], wire.low), wire.low + wire.span) - wire.low) * wire.reciprocal
        row = wire.row + (level >> RECIPROCAL_BITS)
        tokens[end] = row
        end += row != wire.usual
    for place in range(bundle.first_set, bundle.end):
        members = values[wires[place].value] & wires[place].span
        while members:
            tokens[end], end, members = wires[place].row + lowest_bit(members), end + 1, without_lowest(members)
    tokens[start], mind.tokens = end - start - 1, end
    return tokens_address + 4 * (start + 1)


@outlined
def _think(mind: Any, bundle: Bundle, values_address: int) -> None:
    mind.tokens = 0
    rows = _tokenise(mind, bundle, values_address)
    add_rows(mind.first, mind.view_rows, mind.view_rows, rows + 4, mind.tokens - 2)
    multiply(mind.hidden, mind.first, mind.second, mind.second_bias, WEIGHT_BITS)
    multiply(mind.out.at, mind.hidden, mind.outputs, mind.outputs_bias, WEIGHT_BITS)


@kernel
def _logit(mind: Any, bundle: Bundle, values_address: int) -> int:
    start, out = mind.tokens, address_of(mind.out)
    rows = _tokenise(mind, bundle, values_address)
    add_rows(mind.shifted, out + 2 * SHIFTS, mind.move_rows, rows, mind.tokens - start - 1)
    return weigh(mind.shifted, out + 2 * GATES) + bundle.lean


@kernel
def _draw(mind: Any, logits: Row, best: int, rng: Stream) -> None:
    """By the softmax of the logits, which it turns into odds."""
    mind.all_odds = 0
    for place in range(mind.count):
        behind = (best - logits[place]) * mind.sharpness >> SHARPNESS_BITS + STEP_BITS - 1
        logits[place] = ODDS[min(behind + 1 >> 1, MOST_STEPS)]
        mind.all_odds += logits[place]
    left, place = below(rng, mind.all_odds), 0
    while left >= logits[place]:
        left, place = left - logits[place], place + 1
    mind.chosen, mind.odds = place, logits[place]


@functools.lru_cache(maxsize=64)
def strategy_for(game: Game, perception: Perception) -> Strategy:
    list_moves, see, see_move, most = perception.list_moves, perception.see, perception.see_move, game.max_moves
    fields = {
        "mind": nested(Mind),
        "moves": wholes(most),
        "actions": wholes(most),
        "logits": wholes(most),
        "values": nested(perception.values),
        "move_values": many(perception.move_values, most),
        "senses": nested(perception.senses.params),
        "view": nested(Bundle),
        "bundles": many(Bundle, len(perception.actions)),
    }

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        mind = params.mind
        mind.count = list_moves(view, params.logits, params.moves, params.actions)
        if mind.count < 2:
            return params.moves[0]
        clear(params.values)
        see(view, params.senses, memory, rng, params.values)
        _think(mind, params.view, address_of(params.values))
        best = -(2**62)
        for place in range(mind.count):
            values, action = params.move_values[place], params.actions[place]
            clear(values)
            see_move(view, params.senses, memory, action, params.moves[place], values)
            params.logits[place] = _logit(mind, params.bundles[action], address_of(values))
            best = max(best, params.logits[place])
        _draw(mind, params.logits, best, rng)
        return params.moves[mind.chosen]

    return Strategy("learned", "", choose, record_type("Learned", fields), perception.senses.memory)


def _wire(each: Input, value: int, row: int) -> list[int]:
    if each.is_set:
        return [value, 0, (1 << each.levels) - 1 if each.levels < MOST_MEMBERS else -1, 0, row, -1]
    return [value, each.low, each.levels * each.step - 1, -(-(2**RECIPROCAL_BITS) // each.step), row, row + each.usual]


class Wiring:
    """Joins a player's inputs to a game's values by name. One that the game lacks stays at its usual level."""

    def __init__(self, game: Game, network: Network) -> None:
        self.game, self.perception = game, perception_of(game, network.sources)
        self.strategy = strategy_for(game, self.perception)
        self._params = cast(Any, self.strategy.params())
        rows, wires, tokens = first_rows(network.inputs), list[list[int]](), []
        bundles = (self._params.view, *self._params.bundles)
        for action, bundle in zip([VIEW, *self.perception.actions], bundles, strict=True):
            names = self.perception.names if action == VIEW else self.perception.move_names
            places = {name: place for place, name in enumerate(names)}
            bundle.row, *starts = rows.get(action, [0])
            joined = [
                pair for pair in zip(network.inputs.get(action, ()), starts, strict=False) if pair[0].name in places
            ]
            bundle.first, bundle.end = len(wires), len(wires) + len(joined)
            bundle.first_set = bundle.end - sum(each.is_set for each, _ in joined)
            wires += [_wire(each, places[each.name], row) for each, row in sorted(joined, key=lambda at: at[0].is_set)]
            tokens.append(2 + sum(each.levels if each.is_set else 1 for each, _ in joined))
        for name, field in self.perception.senses.params.layout.items():
            setattr(self._params.senses, name, field.default)
        self._wires = np.array(wires, np.int64)
        self._params.mind.wires, self._params.mind.tokens_offset = self._wires.ctypes.data, self._params.nbytes
        self.most_tokens = tokens[0] + game.max_moves * max(tokens[1:])

    def program(self, network: Network, temperature: float = 1.0, leans: Sequence[float] = ()) -> Program:
        """For any network with the same inputs. `leans` are added to the logits, by action."""
        params, arrays = self._params.__copy__(), []
        for name, weights in network.weights.items():
            if name in ("second", "outputs"):
                weights = weights.reshape(-1, 2, weights.shape[1]).transpose(0, 2, 1)
            arrays.append(_aligned(weights))
            setattr(params.mind, name, arrays[-1].ctypes.data)
        params.mind.sharpness = round(2**SHARPNESS_BITS / max(temperature * network.temperature, 2**-16))
        for bundle, lean in zip(params.bundles, leans, strict=False):
            bundle.lean = round(lean * LOGIT)
        room = bytes((self.most_tokens // 2 + 1) * WORD)
        program = strategy_program(self.game, self.strategy, {})
        return replace(program, params=bytes(params) + room, owners=(*program.owners, self._wires, *arrays))


def _aligned(weights: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line."""
    space = np.empty(weights.size + 32, np.int16)
    copy = space[-space.ctypes.data % 64 // 2 :][: weights.size].reshape(weights.shape)
    copy[...] = weights
    return copy


@kernel
def expected_win(base: Link) -> float:
    """The share of the win that a learned base expected when it was last asked; -1 if its move was forced."""
    mind = record_at(Mind, address_of(base) + base.params_offset)
    return min(max(mind.out.at[VALUES + WIN] / ONE, 0.0), 1.0) if mind.count > 1 else -1.0
