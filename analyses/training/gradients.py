"""The loss of a learner's decisions, and its gradient.

It is written out, not left to a library, because most of it is sums of a few rows and softmaxes over lists of uneven
length. benchmarks/learning.py checks it against PyTorch's, and times both.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np

from montecard.analyses.training.recording import ALL_ODDS, CHOSEN, COUNT, ODDS, START
from montecard.sim.compiler.internals.floats import add_listed, add_to_listed
from montecard.strategies.learned.network import FIRST, GATES, SHIFTS, VALUES

Weights = Mapping[str, np.ndarray]
CLIP = 0.2  # PPO's: how far a move's chance may move, as a share, on one batch's say

# Training need not be alike on all processors, so sums may be reordered for vectors.
_vectorised = numba.njit(nogil=True, fastmath=True, error_model="numpy")


class Lesson(NamedTuple):
    """The loss is PPO's, less `entropy` times the policy's, plus `pull` times its divergence from the magnet's.

    `barrier` weighs the cross-entropy with even chances, which unlike entropy still lifts a move that is nearly lost.
    With `imitation`, PPO's gives way to the cross-entropy with the move made, which is taught with that chance.
    `values` weighs the squared error of each kind of value.
    """

    entropy: float
    barrier: float
    pull: float
    imitation: float
    values: tuple[float, float]


class Sample(NamedTuple):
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
def _scatter(table: np.ndarray, tokens: np.ndarray, starts: np.ndarray, slopes: np.ndarray) -> None:
    for place in range(len(starts)):
        add_to_listed(slopes, place, table, tokens, starts[place])


@_vectorised
def _weigh_moves(
    table: np.ndarray, tokens: np.ndarray, decisions: np.ndarray, outputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For all the moves of all the decisions: the rectified units, and the logit less the decision's highest."""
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
def _blame_moves(
    table: np.ndarray,
    tokens: np.ndarray,
    decisions: np.ndarray,
    outputs: np.ndarray,
    units: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """Passes the logits' slopes back to the moves' table, and returns those of the outputs."""
    width, move = table.shape[1], 0
    blame, own = np.zeros(outputs.shape, np.float32), np.empty((1, width), np.float32)
    for place in range(len(decisions)):
        start = decisions[place, START]
        for _ in range(decisions[place, COUNT]):
            start += 1 + tokens[start]
            slope = slopes[move]
            for unit in range(width):
                own[0, unit] = slope * outputs[place, GATES + unit] * np.float32(units[move, unit] > 0)
            for unit in range(width):
                blame[place, SHIFTS + unit] += own[0, unit]
            for unit in range(width):
                blame[place, GATES + unit] += slope * units[move, unit]
            add_to_listed(own, 0, table, tokens, start)
            move += 1
    return blame


class Forward:
    """The network's work on some decisions. `chances` and `logs` are for all their moves, one after another."""

    def __init__(self, weights: Weights, decisions: np.ndarray, tokens: np.ndarray) -> None:
        self.counts, self.starts = decisions[:, COUNT], np.ascontiguousarray(decisions[:, START])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.first = _gather(weights["view_rows"], tokens, self.starts)
        self.second = np.maximum(self.first @ weights["second"] + weights["second_bias"], 0)
        self.outputs = self.second @ weights["outputs"] + weights["outputs_bias"]
        self.units, logits = _weigh_moves(weights["move_rows"], tokens, decisions, self.outputs)
        odds = np.exp(np.maximum(logits, -30))
        totals = self.summed(odds)
        self.chances, self.logs = odds / totals, logits - np.log(totals)

    def summed(self, by_move: np.ndarray) -> np.ndarray:
        """For each move, the sum over its decision."""
        return np.repeat(np.add.reduceat(by_move, self.firsts), self.counts)


def _logit_slopes(seen: Forward, magnet: Weights, sample: Sample, lesson: Lesson) -> np.ndarray:
    chosen = seen.firsts + sample.decisions[:, CHOSEN]
    even = np.repeat(1 / seen.counts.astype(np.float32), seen.counts)
    if lesson.imitation:
        slopes = seen.chances - (1 - lesson.imitation) * even
        slopes[chosen] -= lesson.imitation
        return slopes
    ratios = seen.chances[chosen] * sample.decisions[:, ALL_ODDS] / sample.decisions[:, ODDS]
    is_clipped = np.where(sample.advantages > 0, ratios > 1 + CLIP, ratios < 1 - CLIP)
    gains = np.where(is_clipped, 0, sample.advantages * np.minimum(ratios, 3)).astype(np.float32)
    costs = lesson.entropy * seen.logs
    if lesson.pull:
        costs += lesson.pull * (seen.logs - Forward(magnet, sample.decisions, sample.tokens).logs)
    slopes = seen.chances * (np.repeat(gains, seen.counts) + costs - seen.summed(seen.chances * costs))
    slopes[chosen] -= gains
    return slopes + lesson.barrier * (seen.chances - even)


def gradient(weights: Weights, magnet: Weights, sample: Sample, lesson: Lesson) -> dict[str, np.ndarray]:
    """Of the loss summed over the sample."""
    seen = Forward(weights, sample.decisions, sample.tokens)
    view_rows, move_rows = np.zeros_like(weights["view_rows"]), np.zeros_like(weights["move_rows"])
    slopes = _logit_slopes(seen, magnet, sample, lesson)
    outputs = _blame_moves(move_rows, sample.tokens, sample.decisions, seen.outputs, seen.units, slopes)
    outputs[:, VALUES : VALUES + 2] = (seen.outputs[:, VALUES : VALUES + 2] - sample.returns) * lesson.values
    second = (outputs @ weights["outputs"].T) * (seen.second > 0)
    _scatter(view_rows, sample.tokens, seen.starts, (second @ weights["second"].T) * (seen.first > 0))
    return {
        "view_rows": view_rows,
        "second": seen.first.T @ second,
        "second_bias": second.sum(axis=0),
        "outputs": seen.second.T @ outputs,
        "outputs_bias": outputs.sum(axis=0),
        "move_rows": move_rows,
    }


@_vectorised
def adam(state: np.ndarray, slopes: np.ndarray, scale: float, rate: float, steps: int, following: float) -> None:
    """One step. The rows of `state` are the parameters, their two moments, and the magnet, which trails them."""
    parameters, means, squares, magnet = state[0], state[1], state[2], state[3]
    size, unit = np.float32(rate * np.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)), np.float32(scale)
    for place in range(len(slopes)):
        slope = slopes[place] * unit + np.float32(1e-15)  # an idle weight's moments would sink to slow subnormals
        means[place] += np.float32(0.1) * (slope - means[place])
        squares[place] += np.float32(0.001) * (slope * slope - squares[place])
        parameters[place] -= size * means[place] / (np.sqrt(squares[place]) + np.float32(1e-6))
        magnet[place] += np.float32(following) * (parameters[place] - magnet[place])
