"""The PPO loss of a learner's decisions, its gradient, and Adam.

The gradient is written out, not left to a library, because most of it is sums of a few rows and softmaxes over lists of
uneven length. benchmarks/learning.py checks it against PyTorch's, and times both.

The kernels take their tables of floats by address, and read them `MOVE` numbers at a time.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from montecard.analyses.training.trajectories import ALL_ODDS, CHOSEN, COUNT, ODDS, START, Trajectories
from montecard.sim.compiler.lazy import compiled_once
from montecard.sim.kernel.lanes import Lanes, lane_sum, lanes, lanes_of, larger
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, record_at
from montecard.strategies.learned.network import FIRST, MOVE, OUTPUTS, VALUES

Weights = Mapping[str, np.ndarray]
CLIP_COEF = 0.2  # PPO's: how far a move's chance may move, as a share, on one batch's say
MAGNET_EVERY = 4  # the pull of the magnet is smooth, so one decision in so many is enough to estimate it
ZEROS = lanes_of([0] * MOVE, np.float32)


class LossWeights(NamedTuple):
    """The coefficients of the terms that are added to PPO's clipped loss."""

    ent_coef: float  # of the policy's entropy, which is taken off
    barrier_coef: float  # of the cross-entropy with uniform play, which unlike entropy lifts a nearly lost move
    kl_coef: float  # of the divergence from the magnet
    imitation: float  # above 0, PPO's loss gives way to the cross-entropy with the move made, taught with this chance
    vf_coefs: tuple[float, float]  # of the squared error of each kind of value


class FirstLayer(Record):
    """A row of the view's table, or the first layer at one decision."""

    front: Lanes = lanes(MOVE, np.float32)
    middle: Lanes = lanes(MOVE, np.float32)
    back: Lanes = lanes(MOVE, np.float32)


class MoveUnits(Record):
    """A row of the moves' table, or the units of one move."""

    units: Lanes = lanes(MOVE, np.float32)


class Outputs(Record):
    """The outputs at one decision."""

    shifts: Lanes = lanes(MOVE, np.float32)
    gates: Lanes = lanes(MOVE, np.float32)
    values: Lanes = lanes(OUTPUTS - VALUES, np.float32)


FIRST_BYTES, MOVE_BYTES, OUTPUT_BYTES = FirstLayer.nbytes, MoveUnits.nbytes, Outputs.nbytes


def _gather(table: int, tokens: np.ndarray, starts: np.ndarray, layers: int) -> None:
    """Writes the first layer of each decision: the rectified sum of the rows that its view picked."""
    for place in range(len(starts)):
        front = middle = back = ZEROS
        for at in range(starts[place] + 1, starts[place] + 1 + tokens[starts[place]]):
            row = record_at(FirstLayer, table + FIRST_BYTES * tokens[np.uint64(at)])
            front, middle, back = front + row.front, middle + row.middle, back + row.back
        layer = record_at(FirstLayer, layers + FIRST_BYTES * place)
        layer.front, layer.middle, layer.back = larger(front, 0), larger(middle, 0), larger(back, 0)


def _scatter(table: int, tokens: np.ndarray, starts: np.ndarray, grads: int) -> None:
    """Adds the gradient of each decision's first layer to the rows that its view picked."""
    for place in range(len(starts)):
        grad = record_at(FirstLayer, grads + FIRST_BYTES * place)
        front, middle, back = grad.front, grad.middle, grad.back
        for at in range(starts[place] + 1, starts[place] + 1 + tokens[starts[place]]):
            row = record_at(FirstLayer, table + FIRST_BYTES * tokens[np.uint64(at)])
            row.front, row.middle, row.back = row.front + front, row.middle + middle, row.back + back


@kernel
def _move_row(table: int, row: int) -> MoveUnits:
    return record_at(MoveUnits, table + MOVE_BYTES * row)


def _score_moves(
    table: int, tokens: np.ndarray, decisions: np.ndarray, outputs: int, units: int, logits: np.ndarray
) -> None:
    """Writes the rectified units of every move of every decision, and its logit less the decision's highest."""
    move = 0
    for place in range(len(decisions)):
        output, start = record_at(Outputs, outputs + OUTPUT_BYTES * place), decisions[place, START]
        first, best = move, -1e30
        for _ in range(decisions[place, COUNT]):
            start, sums = start + 1 + tokens[start], output.shifts
            for at in range(start + 1, start + 1 + tokens[start]):
                sums = sums + _move_row(table, tokens[np.uint64(at)]).units
            _move_row(units, move).units = sums = larger(sums, 0)
            logits[move] = logit = lane_sum(sums * output.gates)
            best, move = max(best, logit), move + 1
        for other in range(first, move):
            logits[other] -= best


def _backward_moves(
    table: int, tokens: np.ndarray, decisions: np.ndarray, outputs: int, units: int, grads: np.ndarray, passed: int
) -> None:
    """Passes the logits' gradient back to the moves' table, and to the shifts and gates in `passed`."""
    move = 0
    for place in range(len(decisions)):
        gates, start = record_at(Outputs, outputs + OUTPUT_BYTES * place).gates, decisions[place, START]
        shift_grads = gate_grads = ZEROS
        for _ in range(decisions[place, COUNT]):
            start, own = start + 1 + tokens[start], _move_row(units, move).units
            grad = gates * (own > 0) * grads[move]
            shift_grads, gate_grads, move = shift_grads + grad, gate_grads + own * grads[move], move + 1
            for at in range(start + 1, start + 1 + tokens[start]):
                row = _move_row(table, tokens[np.uint64(at)])
                row.units = row.units + grad
        output = record_at(Outputs, passed + OUTPUT_BYTES * place)
        output.shifts, output.gates = shift_grads, gate_grads


def _call(function: Callable[..., None], *arguments: np.ndarray) -> None:
    """Calls a kernel, and gives it each table of floats by its address."""
    passed = (each.ctypes.data if each.ndim > 1 and each.dtype.kind == "f" else each for each in arguments)
    compiled_once(function)(*passed)


class Forward:
    """The forward pass over some decisions. `probs` and `log_probs` are for all their moves, one after another."""

    def __init__(self, weights: Weights, decisions: np.ndarray, tokens: np.ndarray) -> None:
        self.counts, self.starts = decisions[:, COUNT], np.ascontiguousarray(decisions[:, START])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.first = np.empty((len(decisions), FIRST), np.float32)
        _call(_gather, weights["view_rows"], tokens, self.starts, self.first)
        self.second = self.first @ weights["second"]
        np.maximum(np.add(self.second, weights["second_bias"], self.second), np.float32(0), out=self.second)
        self.outputs = self.second @ weights["outputs"]
        self.outputs += weights["outputs_bias"]
        self.units = np.empty((self.counts.sum(), MOVE), np.float32)
        logits = np.empty(len(self.units), np.float32)
        _call(_score_moves, weights["move_rows"], tokens, decisions, self.outputs, self.units, logits)
        odds = np.exp(np.maximum(logits, -30))
        totals = np.add.reduceat(odds, self.firsts)
        self.probs, self.log_probs = odds / self.by_move(totals), logits - self.by_move(np.log(totals))

    def by_move(self, by_decision: np.ndarray) -> np.ndarray:
        """A number for each decision, repeated for each of its moves."""
        return np.repeat(by_decision.astype(np.float32), self.counts)


def _logit_grads(forward: Forward, magnet: Weights, sample: Trajectories, coefs: LossWeights) -> np.ndarray:
    chosen, even = forward.firsts + sample.decisions[:, CHOSEN], forward.by_move(1 / forward.counts)
    if coefs.imitation:
        grads = forward.probs - (1 - coefs.imitation) * even
        grads[chosen] -= coefs.imitation
        return grads
    ratios = forward.probs[chosen] * sample.decisions[:, ALL_ODDS] / sample.decisions[:, ODDS]
    is_clipped = np.where(sample.advantages > 0, ratios > 1 + CLIP_COEF, ratios < 1 - CLIP_COEF)
    gains = np.where(is_clipped, 0, sample.advantages * np.minimum(ratios, 3))
    costs = coefs.ent_coef * forward.log_probs
    if coefs.kl_coef:  # on the first decisions, since their order is random
        pulled = Forward(magnet, sample.decisions[: -(-len(chosen) // MAGNET_EVERY)], sample.tokens).log_probs
        costs[: len(pulled)] += MAGNET_EVERY * coefs.kl_coef * (forward.log_probs[: len(pulled)] - pulled)
    mean_costs = np.add.reduceat(forward.probs * costs, forward.firsts)
    grads = forward.probs * (forward.by_move(gains - mean_costs + coefs.barrier_coef) + costs)
    grads[chosen] -= gains
    return grads - coefs.barrier_coef * even


def gradient(weights: Weights, magnet: Weights, sample: Trajectories, coefs: LossWeights) -> dict[str, np.ndarray]:
    """The gradient of the loss, summed over a minibatch, in which each decision counts by its importance weight."""
    forward = Forward(weights, sample.decisions, sample.tokens)
    view_rows, move_rows = (np.zeros(weights[name].shape, np.float32) for name in ("view_rows", "move_rows"))
    grads = _logit_grads(forward, magnet, sample, coefs) * forward.by_move(sample.importance)
    outputs = np.zeros(forward.outputs.shape, np.float32)
    _call(_backward_moves, move_rows, sample.tokens, sample.decisions, forward.outputs, forward.units, grads, outputs)
    errors = forward.outputs[:, VALUES : VALUES + 2] - sample.returns
    outputs[:, VALUES : VALUES + 2] = errors * coefs.vf_coefs * sample.importance[:, None]
    second = outputs @ weights["outputs"].T
    second *= forward.second > 0
    first = second @ weights["second"].T
    first *= forward.first > 0
    _call(_scatter, view_rows, sample.tokens, forward.starts, first)
    ones = np.ones(len(first), np.float32)
    return {
        "view_rows": view_rows,
        "second": forward.first.T @ second,
        "second_bias": ones @ second,
        "outputs": forward.second.T @ outputs,
        "outputs_bias": ones @ outputs,
        "move_rows": move_rows,
    }
