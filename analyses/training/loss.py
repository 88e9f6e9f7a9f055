"""The PPO loss of a learner's decisions, its gradient, and Adam.

The gradient is written out, not left to a library, because most of it is sums of a few rows and softmaxes over lists of
uneven length. benchmarks/learning.py checks it against PyTorch's, and times both.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np

from montecard.analyses.training.trajectories import ALL_ODDS, CHOSEN, COUNT, ODDS, START
from montecard.sim.compiler.internals.floats import add_listed, add_to_listed
from montecard.strategies.learned.network import FIRST, GATES, SHIFTS, VALUES

Weights = Mapping[str, np.ndarray]
CLIP_COEF = 0.2  # PPO's: how far a move's chance may move, as a share, on one batch's say

# Training need not be alike on all processors, so sums may be reordered for vectors.
_vectorised = numba.njit(nogil=True, fastmath=True, error_model="numpy")


class LossWeights(NamedTuple):
    """The coefficients of the terms that are added to PPO's clipped loss."""

    ent_coef: float  # of the policy's entropy, which is taken off
    barrier_coef: float  # of the cross-entropy with uniform play, which unlike entropy lifts a nearly lost move
    kl_coef: float  # of the divergence from the magnet
    imitation: float  # above 0, PPO's loss gives way to the cross-entropy with the move made, taught with this chance
    vf_coefs: tuple[float, float]  # of the squared error of each kind of value


class Minibatch(NamedTuple):
    """The decisions of one gradient step. `tokens` are those of the whole batch."""

    decisions: np.ndarray
    tokens: np.ndarray
    advantages: np.ndarray
    returns: np.ndarray


@_vectorised
def _gather(table: np.ndarray, tokens: np.ndarray, starts: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(starts), FIRST), np.float32)
    for place in range(len(starts)):
        add_listed(sums, place, table, tokens, starts[place])
    return sums


@_vectorised
def _scatter(table: np.ndarray, tokens: np.ndarray, starts: np.ndarray, grads: np.ndarray) -> None:
    for place in range(len(starts)):
        add_to_listed(grads, place, table, tokens, starts[place])


@_vectorised
def _move_logits(
    table: np.ndarray, tokens: np.ndarray, decisions: np.ndarray, outputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rectified units of every move of every decision, and its logit less the decision's highest."""
    width = table.shape[1]  # a constant would be unrolled, and then get no vectors
    units = np.empty((decisions[:, COUNT].sum(), width), np.float32)
    logits, move = np.empty(len(units), np.float32), 0
    for place in range(len(decisions)):
        start, first, best = decisions[place, START], move, np.float32(-1e30)
        for _ in range(decisions[place, COUNT]):
            start += 1 + tokens[start]
            for unit in range(width):
                units[move, unit] = outputs[place, SHIFTS + unit]
            add_listed(units, move, table, tokens, start)
            logit = np.float32(0)
            for unit in range(width):
                logit += units[move, unit] * outputs[place, GATES + unit]
            logits[move], best, move = logit, max(best, logit), move + 1
        for other in range(first, move):
            logits[other] -= best
    return units, logits


@_vectorised
def _backward_moves(
    table: np.ndarray,
    tokens: np.ndarray,
    decisions: np.ndarray,
    outputs: np.ndarray,
    units: np.ndarray,
    grads: np.ndarray,
) -> np.ndarray:
    """Passes the logits' gradient back to the moves' table, and returns that of the outputs."""
    width, move = table.shape[1], 0
    output_grads, own = np.zeros(outputs.shape, np.float32), np.empty((1, width), np.float32)
    for place in range(len(decisions)):
        start = decisions[place, START]
        for _ in range(decisions[place, COUNT]):
            start += 1 + tokens[start]
            grad = grads[move]
            for unit in range(width):
                own[0, unit] = grad * outputs[place, GATES + unit] * np.float32(units[move, unit] > 0)
            for unit in range(width):
                output_grads[place, SHIFTS + unit] += own[0, unit]
            for unit in range(width):
                output_grads[place, GATES + unit] += grad * units[move, unit]
            add_to_listed(own, 0, table, tokens, start)
            move += 1
    return output_grads


class Forward:
    """The forward pass over some decisions. `probs` and `log_probs` are for all their moves, one after another."""

    def __init__(self, weights: Weights, decisions: np.ndarray, tokens: np.ndarray) -> None:
        self.counts, self.starts = decisions[:, COUNT], np.ascontiguousarray(decisions[:, START])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.first = _gather(weights["view_rows"], tokens, self.starts)
        self.second = np.maximum(self.first @ weights["second"] + weights["second_bias"], 0)
        self.outputs = self.second @ weights["outputs"] + weights["outputs_bias"]
        self.units, logits = _move_logits(weights["move_rows"], tokens, decisions, self.outputs)
        odds = np.exp(np.maximum(logits, -30))
        totals = self.summed(odds)
        self.probs, self.log_probs = odds / totals, logits - np.log(totals)

    def summed(self, by_move: np.ndarray) -> np.ndarray:
        """The sum over each move's decision, repeated for each move."""
        return np.repeat(np.add.reduceat(by_move, self.firsts), self.counts)


def _logit_grads(forward: Forward, magnet: Weights, minibatch: Minibatch, coefs: LossWeights) -> np.ndarray:
    chosen = forward.firsts + minibatch.decisions[:, CHOSEN]
    even = np.repeat(1 / forward.counts.astype(np.float32), forward.counts)
    if coefs.imitation:
        grads = forward.probs - (1 - coefs.imitation) * even
        grads[chosen] -= coefs.imitation
        return grads
    ratios = forward.probs[chosen] * minibatch.decisions[:, ALL_ODDS] / minibatch.decisions[:, ODDS]
    is_clipped = np.where(minibatch.advantages > 0, ratios > 1 + CLIP_COEF, ratios < 1 - CLIP_COEF)
    gains = np.where(is_clipped, 0, minibatch.advantages * np.minimum(ratios, 3)).astype(np.float32)
    costs = coefs.ent_coef * forward.log_probs
    if coefs.kl_coef:
        costs += coefs.kl_coef * (forward.log_probs - Forward(magnet, minibatch.decisions, minibatch.tokens).log_probs)
    grads = forward.probs * (np.repeat(gains, forward.counts) + costs - forward.summed(forward.probs * costs))
    grads[chosen] -= gains
    return grads + coefs.barrier_coef * (forward.probs - even)


def gradient(weights: Weights, magnet: Weights, minibatch: Minibatch, coefs: LossWeights) -> dict[str, np.ndarray]:
    """The gradient of the loss, summed over a minibatch."""
    forward = Forward(weights, minibatch.decisions, minibatch.tokens)
    view_rows, move_rows = np.zeros_like(weights["view_rows"]), np.zeros_like(weights["move_rows"])
    grads = _logit_grads(forward, magnet, minibatch, coefs)
    outputs = _backward_moves(move_rows, minibatch.tokens, minibatch.decisions, forward.outputs, forward.units, grads)
    outputs[:, VALUES : VALUES + 2] = (forward.outputs[:, VALUES : VALUES + 2] - minibatch.returns) * coefs.vf_coefs
    second = (outputs @ weights["outputs"].T) * (forward.second > 0)
    _scatter(view_rows, minibatch.tokens, forward.starts, (second @ weights["second"].T) * (forward.first > 0))
    return {
        "view_rows": view_rows,
        "second": forward.first.T @ second,
        "second_bias": second.sum(axis=0),
        "outputs": forward.second.T @ outputs,
        "outputs_bias": outputs.sum(axis=0),
        "move_rows": move_rows,
    }


@_vectorised
def adam(state: np.ndarray, grads: np.ndarray, scale: float, rate: float, steps: int, ema_rate: float) -> None:
    """One step of Adam. `state` has rows for the parameters, their two moments, and the magnet (their EMA)."""
    parameters, means, squares, magnet = state[0], state[1], state[2], state[3]
    size, unit = np.float32(rate * np.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)), np.float32(scale)
    for place in range(len(grads)):
        grad = grads[place] * unit + np.float32(1e-15)  # an idle weight's moments would sink to slow subnormals
        means[place] += np.float32(0.1) * (grad - means[place])
        squares[place] += np.float32(0.001) * (grad * grad - squares[place])
        parameters[place] -= size * means[place] / (np.sqrt(squares[place]) + np.float32(1e-6))
        magnet[place] += np.float32(ema_rate) * (parameters[place] - magnet[place])
