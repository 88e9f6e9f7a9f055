"""Compiled inference for a learned player's network. The weights are stored once, and shared by all seats."""

import functools
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, cast

import numpy as np

from montecard.sim.engine.match import CACHE_LINE
from montecard.sim.kernel.bits import lowest_bit, without_lowest
from montecard.sim.kernel.lanes import Lanes, lanes, read_lanes, write_lanes
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    clear,
    copy_record,
    many,
    nested,
    record_at,
    record_type,
    unwritten,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy, Link
from montecard.sim.model.rules import Rules
from montecard.strategies.contract import Strategy, strategy_program
from montecard.strategies.deals import parity_of_block
from montecard.strategies.learned.encoder import Encoder, encoder_of
from montecard.strategies.learned.network import (
    GATES,
    MOST_LEVELS,
    MOST_STEP,
    MOVE,
    ONE,
    RULE,
    SECOND,
    SHIFTS,
    VALUES,
    VIEW,
    WIN,
    Input,
    Network,
    first_rows,
)
from montecard.strategies.learned.observation import rule_inputs
from montecard.strategies.learned.vectors import (
    NO_PAIR,
    OCTET,
    LayerRow,
    Octet,
    Weights,
    append_unusual,
    eight_rows,
    forward,
    move_row,
    narrowed,
    picked_rows,
    weigh,
)

LOGIT = ONE * ONE  # 1.0 as a logit holds it
STEPS, MOST_STEPS = 64, 1023  # a logit is rounded to 1 / STEPS, and a move that far behind the best is never made
SHARPNESS_BITS, STEP_BITS, SPAN_BITS = 8, 12, (MOST_LEVELS * MOST_STEP - 1).bit_length()
# e^(-step / STEPS), by multiplying whole numbers, since exp differs in its last digit from one library to another.
ODDS = np.array([*accumulate(range(MOST_STEPS - 1), lambda odds, _: odds * 4228380000 >> 32, initial=2**40), 0])
LOWEST_LOGIT = -(2**62)
_ANY_LENGTH = 2**20


class SetInput(Record):
    """Binds one observed value, a bit set, to the network's rows for its members."""

    value: int = whole("its place among the values")
    members: int = whole("those that have a row")
    row: int = whole("the first of those")


class InputGroup(Record):
    """The bound inputs of the view, or of one action."""

    row: int = whole("the one that always counts")
    octets: int = whole("an address")
    octet_count: int = whole()
    sets: int = whole("an address")
    set_count: int = whole()
    width: int = whole("the rows that each of the action's moves takes, a multiple of OCTET")
    lean: int = whole("added to the logit of each of the action's moves")


OCTET_SIZE, SET_INPUT_SIZE, LAYER_ROW = Octet.nbytes, SetInput.nbytes, LayerRow.nbytes


class WordArray(Record):
    """Whole numbers at some address."""

    at: Row = wholes(_ANY_LENGTH)


class TokenArray(Record):
    """The rows that a decision picked: for the view and then for each move, a count and so many row numbers."""

    at: Row = wholes(_ANY_LENGTH, bits=32)


class NetworkState(Record):
    """The start of every learned player's parameters: the addresses of its weights, and its last activations."""

    weights: Weights = nested(Weights)
    sharpness: int = whole("1 over the temperature")
    tokens_offset: int = whole()
    tokens: int = whole("how many were written")
    count: int = whole("of the legal moves; with only one, nothing else was worked out")
    chosen: int = whole("the move's place among them")
    odds: int = whole("of that move")
    all_odds: int = whole()
    hidden: Lanes = lanes(SECOND, np.int16)
    outputs: Row = wholes(VALUES, "the shifts and the gates", bits=16)


@kernel
def _append_members(tokens: Row, end: int, group: InputGroup, values: Row) -> int:
    """Writes the rows that the members of a group's sets select from `tokens[end]` on, and returns the new end."""
    for place in range(group.set_count):
        wire = record_at(SetInput, group.sets + place * SET_INPUT_SIZE)
        members = values[wire.value] & wire.members
        while members:
            tokens[end], end, members = wire.row + lowest_bit(members), end + 1, without_lowest(members)
    return end


@kernel
def _see_view(net: NetworkState, tokens: Row, group: InputGroup, values: Row) -> int:
    """Runs the network on the view's values, and returns the end of their tokens."""
    tokens[1], end = group.row, 2
    for place in range(group.octet_count):
        octet = record_at(Octet, group.octets + place * OCTET_SIZE)
        end = append_unusual(tokens, end, picked_rows(values, octet), octet)
    end = _append_members(tokens, end, group, values)
    tokens[0] = end - 1
    net.hidden, outputs = forward(net.weights, tokens, 2, end)
    write_lanes(net.outputs, 0, outputs)
    return end


@kernel
def _tokenise_moves(tokens: Row, start: int, group: InputGroup, values: int, size: int, count: int) -> None:
    """Writes the tokens of `count` moves of one action, whose values lie `size` bytes apart from an address on.

    Each move gets `group.width` rows, padded with the row of zeros, so that the processor can predict their count.
    """
    stride, row, width = group.width + 2, group.row, group.width
    for place in range(group.octet_count):
        octet, at = unwritten(Octet), start
        copy_record(octet, record_at(Octet, group.octets + place * OCTET_SIZE))
        for move in range(count):
            rows = picked_rows(record_at(WordArray, values + move * size).at, octet)
            write_lanes(tokens, at + 2 + place * OCTET, rows)
            tokens[at], tokens[at + 1], at = width + 1, row, at + stride
    for move in range(count if group.set_count or not group.octet_count else 0):
        at, own = start + move * stride, record_at(WordArray, values + move * size).at
        tokens[at], tokens[at + 1] = width + 1, row
        for spare in range(_append_members(tokens, at + 2 + group.octet_count * OCTET, group, own), at + stride):
            tokens[spare] = 0


@kernel
def _score_moves(net: NetworkState, tokens: Row, at: int, group: InputGroup, logits: Row, first: int, end: int) -> int:
    """Writes the logits of the moves from `first` to `end`, whose tokens start `at` a place, and returns the best."""
    table, width, lean, best = net.weights.move_rows, group.width, group.lean, LOWEST_LOGIT
    start, gates = (
        read_lanes(net.outputs, SHIFTS, MOVE) + move_row(table, group.row),
        read_lanes(net.outputs, GATES, MOVE),
    )
    for place in range(first, end):
        sums, at, stop = start, at + 2, at + 2 + width
        while at < stop:
            sums, at = sums + eight_rows(table, tokens, at), at + OCTET
        logits[place] = logit = weigh(sums, gates) + lean
        best = max(best, logit)
    return best


@kernel
def value_of(net: NetworkState, kind: int) -> int:
    """The network's WIN or POINTS at its last call. Play needs neither, so they are worked out only when asked for."""
    sums = weigh(net.hidden, record_at(LayerRow, net.weights.values + kind * LAYER_ROW).numbers)
    return narrowed(sums, record_at(LayerRow, net.weights.values_bias).numbers[kind])


@kernel
def _draw(net: Any, logits: Row, best: int, rng: Stream) -> None:
    """Samples a move from the softmax of the logits, which it turns into odds."""
    count, sharpness, all_odds = net.count, net.sharpness, 0
    for place in range(count):
        behind = (best - logits[place]) * sharpness >> SHARPNESS_BITS + STEP_BITS - 1
        logits[place] = ODDS[min(behind + 1 >> 1, MOST_STEPS) & MOST_STEPS]  # the mask spares a test of the sign
        all_odds += logits[place]
    left, chosen = below(rng, all_odds), 0
    while left >= logits[chosen]:
        left, chosen = left - logits[chosen], chosen + 1
    net.chosen, net.odds, net.all_odds = chosen, logits[chosen], all_odds


@functools.lru_cache(maxsize=64)
def strategy_for(game: Game, encoder: Encoder) -> Strategy:
    """The kernel that encodes a view, runs the network and samples a move."""
    list_moves, encode_view, encode_move, most = (
        encoder.list_moves,
        encoder.encode_view,
        encoder.encode_move,
        game.max_moves,
    )
    values_size = encoder.move_values.nbytes
    wiring = {"weights": nested(Weights), "view": nested(InputGroup), "bundles": many(InputGroup, len(encoder.actions))}
    fields = {
        "network": nested(NetworkState),
        "moves": wholes(most),
        "actions": wholes(most),
        "logits": wholes(most),
        "ends": wholes(len(encoder.actions)),
        "values": nested(encoder.values),
        "move_values": many(encoder.move_values, most),
        "observation": nested(encoder.observation.params),
        "wirings": many(record_type("Wiring", wiring), 2, "a network's, and any twin's"),
        "has_twin": whole(),
    }

    def choose(view: Any, params: Any, memory: Any, rng: Stream) -> int:
        net = params.network
        net.count = list_moves(view, params.logits, params.moves, params.actions, params.ends)
        if net.count < 2:
            return params.moves[0]
        wires = params.wirings[parity_of_block(rng.key, view.seat) & params.has_twin]
        copy_record(net.weights, wires.weights)
        clear(params.values)
        encode_view(view, params.observation, memory, rng, params.values)
        for place in range(net.count):  # first, since a vector is slow to read what has only just been written
            clear(params.move_values[place])
            encode_move(
                view, params.observation, memory, params.actions[place], params.moves[place], params.move_values[place]
            )
        tokens, best, first = record_at(TokenArray, address_of(net) + net.tokens_offset).at, LOWEST_LOGIT, 0
        at = _see_view(net, tokens, wires.view, record_at(WordArray, address_of(params.values)).at)
        while first < net.count:
            group, end = wires.bundles[params.actions[first]], params.ends[params.actions[first]]
            _tokenise_moves(tokens, at, group, address_of(params.move_values[first]), values_size, end - first)
            best = max(best, _score_moves(net, tokens, at, group, params.logits, first, end))
            first, at = end, at + (end - first) * (group.width + 2)
        net.tokens = at
        _draw(net, params.logits, best, rng)
        return params.moves[net.chosen]

    return Strategy("learned", "", choose, record_type("Learned", fields), encoder.observation.memory)


Joined = tuple[int, Input, int]  # a value's place, its input, and that input's first row


def _octets(numbers: Sequence[Joined]) -> bytes:
    octets: list[Octet] = []
    lane = 0
    for value, each, row in sorted(numbers):
        if not (octets and lane < value - octets[-1].value < OCTET):
            octets.append(Octet())
            octets[-1].value = value
        lane, shift = value - octets[-1].value, SPAN_BITS + (each.step - 1).bit_length()  # for an exact quotient
        numbers_by_field = {
            "low": each.low,
            "high": each.low + each.levels * each.step - 1,
            "factor": -(-(2**shift) // each.step),
            "shift": shift,
            "row": row,
            "usual": row + each.usual,
        }
        for name, number in numbers_by_field.items():
            setattr(octets[-1], name, np.where(np.arange(OCTET) == lane, number, getattr(octets[-1], name)))
    return b"".join(map(bytes, octets))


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
        bundles = (self._params.wirings[0].view, *self._params.wirings[0].bundles)
        for action, group in zip([VIEW, *self.encoder.actions], bundles, strict=True):
            names = self.encoder.names if action == VIEW else self.encoder.move_names
            places = {name: place for place, name in enumerate(names)}
            group.row, *starts = rows.get(action, [0])
            own = zip(network.inputs.get(action, ()), starts, strict=False)
            joined = [(places[each.name], each, row) for each, row in own if each.name in places]
            numbers, sets = ([each for each in joined if each[1].is_set == kind] for kind in (False, True))
            self._wires += [_aligned(each) for each in (_octets(numbers), _set_inputs(sets))]
            octets, wires = self._wires[-2:]
            group.octets, group.octet_count = octets.ctypes.data, octets.nbytes // OCTET_SIZE
            group.sets, group.set_count = wires.ctypes.data, len(sets)
            group.width = OCTET * (group.octet_count + math.ceil(sum(each.levels for _, each, _ in sets) / OCTET))
            tokens.append(2 + group.width)
        own = zip(network.inputs[VIEW], rows[VIEW][1:], strict=False)
        self._rule_inputs = [(each, row) for each, row in own if each.name.startswith(RULE)]
        tokens[0] += OCTET * len(self._rule_inputs)
        for name, field in self.encoder.observation.params.layout.items():
            setattr(self._params.observation, name, field.default)
        self._params.network.tokens_offset = self._params.nbytes
        self.most_tokens = tokens[0] + game.max_moves * max(tokens[1:])

    def program(self, network: Network, temperature: float = 1.0, leans: Sequence[float] = ()) -> CompiledPolicy:
        """The compiled policy of any network with the same inputs. `leans` are added to the logits, by action."""
        params, arrays = self._params.__copy__(), []
        for name, weights in _laid_out(network.weights).items():
            arrays.append(_aligned(weights.astype(np.int16).tobytes()))
            setattr(params.wirings[0].weights, name, arrays[-1].ctypes.data)
        params.network.sharpness = round(2**SHARPNESS_BITS / max(temperature * network.temperature, 2**-16))
        for group, lean in zip(params.wirings[0].bundles, leans, strict=False):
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
        octets = _aligned(self._wires[0].tobytes() + _octets(constant))
        wirings = self.strategy.params.layout["wirings"]
        params, start = bytearray(program.params), wirings.offset + wirings.item.layout["view"].offset
        for name, value in (("octets", octets.ctypes.data), ("octet_count", octets.nbytes // OCTET_SIZE)):
            struct.pack_into("q", params, start + InputGroup.layout[name].offset, value)
        return replace(program, params=bytes(params), owners=(*program.owners, octets))

    def in_turns(self, own: CompiledPolicy, twin: CompiledPolicy) -> CompiledPolicy:
        """One program of two, whose networks take turns deal by deal. They have the same sources and temperature."""
        params = bytearray(own.params.ljust(len(twin.params), b"\0"))
        wirings, has_twin = (self.strategy.params.layout[name] for name in ("wirings", "has_twin"))
        start, size = wirings.offset, wirings.item_size
        params[start + size : start + 2 * size] = twin.params[start : start + size]
        struct.pack_into("q", params, has_twin.offset, 1)
        return replace(own, params=bytes(params), owners=(*own.owners, *twin.owners))


def _laid_out(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A network's arrays in the forms that `Weights` describes."""

    def by_pairs(matrix: np.ndarray) -> np.ndarray:
        padded = np.pad(matrix, ((0, 2 * NO_PAIR + 2 - len(matrix)), (0, 0)))
        return padded.reshape(-1, 2, matrix.shape[1]).transpose(0, 2, 1)

    return {
        **weights,
        "second": by_pairs(weights["second"]),
        "outputs": by_pairs(weights["outputs"][:, :VALUES]),
        "values": weights["outputs"][:, VALUES:].T,
        "values_bias": np.resize(weights["outputs_bias"][VALUES:], SECOND),
    }


def _aligned(content: bytes) -> np.ndarray:
    """A copy that starts on a cache line."""
    space = np.empty(len(content) + CACHE_LINE, np.uint8)
    copy = space[-space.ctypes.data % CACHE_LINE :][: len(content)]
    copy[:] = np.frombuffer(content, np.uint8)
    return copy


@kernel
def expected_win(base: Link) -> float:
    """A learned base's value estimate (its share of the win) at its last call; -1 if its move was forced."""
    net = record_at(NetworkState, address_of(base) + base.params_offset)
    return min(max(value_of(net, WIN) / ONE, 0.0), 1.0) if net.count > 1 else -1.0
