"""Compiled inference for a learned player's network. The weights are stored once, and shared by all seats."""

import functools
import struct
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
from montecard.sim.model.programs import CompiledPolicy, Link
from montecard.sim.model.rules import Rules
from montecard.strategies.contract import Strategy, strategy_program
from montecard.strategies.learned.encoder import Encoder, encoder_of
from montecard.strategies.learned.network import (
    FIRST,
    GATES,
    MOST_LEVELS,
    MOST_STEP,
    MOVE,
    ONE,
    OUTPUTS,
    RULE,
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
from montecard.strategies.learned.observation import rule_inputs
from montecard.strategies.learned.vectors import QUAD, Quad, add_rows, multiply, pick_rows, weigh

LOGIT = ONE * ONE  # 1.0 as a logit holds it
STEPS, MOST_STEPS = 64, 1023  # a logit is rounded to 1 / STEPS, and a move that far behind the best is never made
SHARPNESS_BITS, STEP_BITS, SPAN_BITS = 8, 12, (MOST_LEVELS * MOST_STEP - 1).bit_length()
# e^(-step / STEPS), by multiplying whole numbers, since exp differs in its last digit from one library to another.
ODDS = np.array([*accumulate(range(MOST_STEPS - 1), lambda odds, _: odds * 4228380000 >> 32, initial=2**40), 0])
_ANY_LENGTH = 2**20


class Outputs(Record):
    """The network's last layer: shifts, gates and values."""

    at: Row = wholes(OUTPUTS, bits=16)


class SetInput(Record):
    """Binds one observed value, a bit set, to the network's rows for its members."""

    value: int = whole("its place among the values")
    members: int = whole("those that have a row")
    row: int = whole("the first of those")


class InputGroup(Record):
    """The bound inputs of the view, or of one action."""

    row: int = whole("the one that always counts")
    quads: int = whole("an address")
    quad_count: int = whole()
    sets: int = whole("an address")
    set_count: int = whole()
    lean: int = whole("added to the logit of each of the action's moves")


QUAD_SIZE, SET_INPUT_SIZE = Quad.nbytes, SetInput.nbytes


class WordArray(Record):
    """Whole numbers at some address."""

    at: Row = wholes(_ANY_LENGTH)


class TokenArray(Record):
    """The rows that a decision picked: for the view and then for each move, a count and so many row numbers."""

    at: Row = wholes(_ANY_LENGTH, bits=32)


class NetworkState(Record):
    """The start of every learned player's parameters: the addresses of its weights, and its last activations."""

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
def _tokenise(net: Any, group: InputGroup, values_address: int, skips: bool) -> int:
    """Appends the count and the indices of the rows that some values select, and returns the first's address.

    A move's rows are short, so adding them all is quicker than skipping some: the processor then predicts their count.
    """
    tokens_address = address_of(net) + net.tokens_offset
    tokens, values = record_at(TokenArray, tokens_address).at, record_at(WordArray, values_address).at
    start = net.tokens
    tokens[start + 1], end = group.row, start + 2
    for place in range(group.quad_count):
        quad = record_at(Quad, group.quads + place * QUAD_SIZE)
        end += pick_rows(tokens_address + 4 * end, values_address + WORD * quad.value, quad, skips)
    for place in range(group.set_count):
        wire = record_at(SetInput, group.sets + place * SET_INPUT_SIZE)
        members = values[wire.value] & wire.members
        while members:
            tokens[end], end, members = wire.row + lowest_bit(members), end + 1, without_lowest(members)
    tokens[start], net.tokens = end - start - 1, end
    return tokens_address + 4 * (start + 1)


@outlined
def _forward(net: Any, group: InputGroup, values_address: int) -> None:
    net.tokens = 0
    rows = _tokenise(net, group, values_address, True)
    add_rows(net.first, net.view_rows, net.view_rows, rows + 4, net.tokens - 2)
    multiply(net.hidden, net.first, net.second, net.second_bias, WEIGHT_BITS)
    multiply(net.out.at, net.hidden, net.outputs, net.outputs_bias, WEIGHT_BITS)


@kernel
def _logit(net: Any, group: InputGroup, values_address: int) -> int:
    start, out = net.tokens, address_of(net.out)
    rows = _tokenise(net, group, values_address, False)
    add_rows(net.shifted, out + 2 * SHIFTS, net.move_rows, rows, net.tokens - start - 1)
    return weigh(net.shifted, out + 2 * GATES) + group.lean


@kernel
def _draw(net: Any, logits: Row, best: int, rng: Stream) -> None:
    """Samples a move from the softmax of the logits, which it turns into odds."""
    net.all_odds = 0
    for place in range(net.count):
        behind = (best - logits[place]) * net.sharpness >> SHARPNESS_BITS + STEP_BITS - 1
        logits[place] = ODDS[min(behind + 1 >> 1, MOST_STEPS)]
        net.all_odds += logits[place]
    left, place = below(rng, net.all_odds), 0
    while left >= logits[place]:
        left, place = left - logits[place], place + 1
    net.chosen, net.odds = place, logits[place]


@functools.lru_cache(maxsize=64)
def strategy_for(game: Game, encoder: Encoder) -> Strategy:
    """The kernel that encodes a view, runs the network and samples a move."""
    list_moves, encode_view, encode_move, most = (
        encoder.list_moves,
        encoder.encode_view,
        encoder.encode_move,
        game.max_moves,
    )
    fields = {
        "network": nested(NetworkState),
        "moves": wholes(most),
        "actions": wholes(most),
        "logits": wholes(most),
        "values": nested(encoder.values),
        "move_values": many(encoder.move_values, most),
        "observation": nested(encoder.observation.params),
        "view": nested(InputGroup),
        "bundles": many(InputGroup, len(encoder.actions)),
    }

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        net = params.network
        net.count = list_moves(view, params.logits, params.moves, params.actions)
        if net.count < 2:
            return params.moves[0]
        clear(params.values)
        encode_view(view, params.observation, memory, rng, params.values)
        for place in range(net.count):  # first, since a vector is slow to read what has only just been written
            clear(params.move_values[place])
            encode_move(
                view, params.observation, memory, params.actions[place], params.moves[place], params.move_values[place]
            )
        _forward(net, params.view, address_of(params.values))
        best = -(2**62)
        for place in range(net.count):
            group = params.bundles[params.actions[place]]
            params.logits[place] = _logit(net, group, address_of(params.move_values[place]))
            best = max(best, params.logits[place])
        _draw(net, params.logits, best, rng)
        return params.moves[net.chosen]

    return Strategy("learned", "", choose, record_type("Learned", fields), encoder.observation.memory)


Joined = tuple[int, Input, int]  # a value's place, its input, and that input's first row


def _quads(numbers: Sequence[Joined]) -> bytes:
    quads: list[Quad] = []
    lane = 0
    for value, each, row in sorted(numbers):
        if not (quads and lane < value - quads[-1].value < QUAD):
            quads.append(Quad())
            quads[-1].value = value
        quad, lane = quads[-1], value - quads[-1].value
        quad.low[lane], quad.high[lane] = each.low, each.low + each.levels * each.step - 1
        quad.shift[lane] = shift = SPAN_BITS + (each.step - 1).bit_length()  # enough for an exact quotient
        quad.factor[lane], quad.row[lane], quad.usual[lane] = -(-(2**shift) // each.step), row, row + each.usual
    return b"".join(map(bytes, quads))


def _set_inputs(sets: Sequence[Joined]) -> bytes:
    return b"".join(struct.pack("qQq", value, 2**each.levels - 1, row) for value, each, row in sets)


class NetworkBinding:
    """Binds a network's inputs to a game's values by name. An input that the game lacks stays at its usual level."""

    def __init__(self, game: Game, network: Network) -> None:
        self.game, self.encoder = game, encoder_of(game, network.sources)
        self.strategy = strategy_for(game, self.encoder)
        self._params = cast(Any, self.strategy.params())
        self._wires: list[np.ndarray] = []
        rows, tokens = first_rows(network.inputs), []
        bundles = (self._params.view, *self._params.bundles)
        for action, group in zip([VIEW, *self.encoder.actions], bundles, strict=True):
            names = self.encoder.names if action == VIEW else self.encoder.move_names
            places = {name: place for place, name in enumerate(names)}
            group.row, *starts = rows.get(action, [0])
            own = zip(network.inputs.get(action, ()), starts, strict=False)
            joined = [(places[each.name], each, row) for each, row in own if each.name in places]
            numbers, sets = ([each for each in joined if each[1].is_set == kind] for kind in (False, True))
            self._wires += [np.frombuffer(each, np.int64) for each in (_quads(numbers), _set_inputs(sets))]
            quads, wires = self._wires[-2:]
            group.quads, group.quad_count = quads.ctypes.data, quads.nbytes // QUAD_SIZE
            group.sets, group.set_count = wires.ctypes.data, len(sets)
            tokens.append(2 + QUAD * group.quad_count + sum(each.levels for _, each, _ in sets))
        own = zip(network.inputs[VIEW], rows[VIEW][1:], strict=False)
        self._rule_inputs = [(each, row) for each, row in own if each.name.startswith(RULE)]
        tokens[0] += QUAD * len(self._rule_inputs)
        for name, field in self.encoder.observation.params.layout.items():
            setattr(self._params.observation, name, field.default)
        self._params.network.tokens_offset = self._params.nbytes
        self.most_tokens = tokens[0] + game.max_moves * max(tokens[1:])

    def program(self, network: Network, temperature: float = 1.0, leans: Sequence[float] = ()) -> CompiledPolicy:
        """The compiled policy of any network with the same inputs. `leans` are added to the logits, by action."""
        params, arrays = self._params.__copy__(), []
        for name, weights in network.weights.items():
            if name in ("second", "outputs"):
                weights = weights.reshape(-1, 2, weights.shape[1]).transpose(0, 2, 1)
            arrays.append(_aligned(weights))
            setattr(params.network, name, arrays[-1].ctypes.data)
        params.network.sharpness = round(2**SHARPNESS_BITS / max(temperature * network.temperature, 2**-16))
        for group, lean in zip(params.bundles, leans, strict=False):
            group.lean = round(lean * LOGIT)
        room = bytes((self.most_tokens // 2 + 1) * WORD)
        program = strategy_program(self.game, self.strategy, {})
        return replace(program, params=bytes(params) + room, owners=(*program.owners, *self._wires, *arrays))

    def under(self, rules: Rules, program: CompiledPolicy) -> CompiledPolicy:
        """A copy of `program` for these rules: each input that is a game option is fixed at that option's value."""
        if not self._rule_inputs:
            return program
        values, constant = rule_inputs(rules), []
        for each, row in self._rule_inputs:
            level = (values[each.name] - each.low) // each.step if each.name in values else each.usual
            level = min(max(level, 0), each.levels - 1)
            constant.append((0, Input(each.name, 0, 1, 1, each.usual - level), row + level))
        quads = np.concatenate([self._wires[0], np.frombuffer(_quads(constant), np.int64)])
        params, start = bytearray(program.params), self.strategy.params.layout["view"].offset
        for name, value in (("quads", quads.ctypes.data), ("quad_count", quads.nbytes // QUAD_SIZE)):
            struct.pack_into("q", params, start + InputGroup.layout[name].offset, value)
        return replace(program, params=bytes(params), owners=(*program.owners, quads))


def _aligned(weights: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line."""
    space = np.empty(weights.size + 32, np.int16)
    copy = space[-space.ctypes.data % 64 // 2 :][: weights.size].reshape(weights.shape)
    copy[...] = weights
    return copy


@kernel
def expected_win(base: Link) -> float:
    """A learned base's value estimate (its share of the win) at its last call; -1 if its move was forced."""
    net = record_at(NetworkState, address_of(base) + base.params_offset)
    return min(max(net.out.at[VALUES + WIN] / ONE, 0.0), 1.0) if net.count > 1 else -1.0
