"""A network that is being trained: its parameters in floating point, and its optimiser.

A table's rows are not its parameters. Each row is its own small part plus some that it shares with the neighbouring
levels of its input, so that what is learned of a pile of 5 carries over to one of 6. Play sees only the sums.
"""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from montecard.analyses.training.loss import LossWeights, gradient
from montecard.analyses.training.optimiser import direction, first_state
from montecard.analyses.training.trajectories import Trajectories
from montecard.strategies.learned.network import GATES, MOVE, VALUES, VIEW, Input, Network, scale_of, shapes

SHARDS = 2  # of a minibatch. They are fixed, so that the number of threads cannot change a sum
KNOT_SPACING, OWN_SHARE = 4, 0.4
ShardMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def _shared_parts(each: Input) -> np.ndarray:
    """The basis functions that an input's levels share: a slope and, with many levels, evenly spaced hat functions."""
    levels = np.arange(each.levels)[:, None]
    if each.is_set or each.levels < 3:
        return np.zeros((each.levels, 0))
    knots = np.arange(0, (each.levels + KNOT_SPACING - 1) * (each.levels > 2 * KNOT_SPACING), KNOT_SPACING)
    parts = np.hstack([3 * levels / each.levels, 0.6 * np.maximum(1 - abs(levels - knots) / KNOT_SPACING, 0)])
    return parts - parts[each.usual]


def _basis(bundles: Iterable[tuple[Input, ...]], first: list[np.ndarray]) -> tuple[np.ndarray, Any]:
    """The weight of each row's own part, and the matrix from all parts to the rows."""
    own, shared = list(first), [np.zeros((len(each), 0)) for each in first]
    for inputs in bundles:
        own.append(np.ones(1))
        shared.append(np.zeros((1, 0)))
        for each in inputs:
            shared.append(_shared_parts(each))
            weight = OWN_SHARE if each.is_set or each.levels > 2 * KNOT_SPACING else 1.0
            own.append(weight * (np.arange(each.levels) != each.usual))
    weights = np.concatenate(own)
    matrix = sparse.hstack([sparse.diags(weights), sparse.block_diag(shared)], "csr", np.float32)
    matrix.eliminate_zeros()
    return weights, matrix


class Learner:
    """A network in training, with its optimiser's state, and the magnet, which is an EMA of its parameters."""

    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        """Starts from the network's weights, or at random if it has none."""
        self._network = network
        moves = [own for action, own in network.inputs.items() if action != VIEW]
        bases = {"view_rows": _basis([network.inputs[VIEW]], []), "move_rows": _basis(moves, [np.zeros(1)])}
        self._bases = {name: matrix for name, (_, matrix) in bases.items()}
        self._transposed = {name: matrix.T.tocsr() for name, matrix in self._bases.items()}
        self._shapes = shapes(network.inputs)
        self._shapes |= {name: (matrix.shape[1], self._shapes[name][1]) for name, matrix in self._bases.items()}
        self._ends = np.cumsum([np.prod(shape) for shape in self._shapes.values()])
        self.parameters, self.steps = np.zeros(self._ends[-1], np.float32), 0
        parts = self._parts(self.parameters)
        for name, weights in network.weights.items():
            own = np.maximum(bases[name][0], OWN_SHARE)[:, None] if name in bases else 1
            parts[name][: len(weights)] = weights / scale_of(name) / own
        if not network.weights:
            fans = {"view_rows": 2 * len(network.inputs[VIEW]), "move_rows": 4 * max(map(len, moves), default=0)}
            for name in ("view_rows", "second", "outputs", "move_rows"):
                fan = fans.get(name, len(parts[name]) / 2)
                parts[name][:] = rng.normal(0, (fan + 2) ** -0.5, parts[name].shape)
            parts["outputs"] *= np.where(np.arange(parts["outputs"].shape[1]) < GATES, 0.3, 0.01)
            parts["outputs_bias"][GATES : GATES + MOVE] = rng.normal(0, 0.05, MOVE)
        self.magnet = self.parameters.copy()
        self._optimiser = {name: first_state(shape, rng) for name, shape in self._shapes.items()}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """All that changes as it learns, but for its count of steps, by name."""
        own = {f"{name}/{part}": each for name, state in self._optimiser.items() for part, each in state.items()}
        return own | {"parameters": self.parameters, "magnet": self.magnet}

    def copy(self) -> "Learner":
        twin = copy.copy(self)
        twin.parameters, twin.magnet = self.parameters.copy(), self.magnet.copy()
        twin._optimiser = copy.deepcopy(self._optimiser)
        return twin

    def _parts(self, vector: np.ndarray) -> dict[str, np.ndarray]:
        pieces = np.split(vector, self._ends[:-1])
        return {name: piece.reshape(shape) for (name, shape), piece in zip(self._shapes.items(), pieces, strict=True)}

    def _weights(self, vector: np.ndarray) -> dict[str, np.ndarray]:
        parts = self._parts(vector)
        return parts | {name: matrix @ parts[name] for name, matrix in self._bases.items()}

    def network(self, parameters: np.ndarray | None = None) -> Network:
        """The quantized network for the present parameters, or for others."""
        weights = {
            name: np.clip(np.rint(part * scale_of(name)), -32767, 32767).astype(np.int16)
            for name, part in self._weights(self.parameters if parameters is None else parameters).items()
        }
        return replace(self._network, weights=weights)

    def soften(self, share: float) -> None:
        """Multiplies every logit by `share`. It then tries all moves again, and keeps what it knows of the game."""
        for vector in (self.parameters, self.magnet):
            for name in ("outputs", "outputs_bias"):
                self._parts(vector)[name][..., GATES:VALUES] *= share

    def update(
        self,
        trajectories: Trajectories,
        minibatch_size: float,
        coefs: LossWeights,
        learning_rate: float,
        ema_rate: float,
        rng: np.random.Generator,
        over_shards: ShardMap,
    ) -> None:
        """One epoch over the trajectories, in minibatches. `over_shards` maps a function over a minibatch's shards."""
        order, parts = rng.permutation(len(trajectories.decisions)), self._parts(self.parameters)
        magnet = self._weights(self.magnet) if coefs.kl_coef else {}
        for step in np.array_split(order, max(round(len(order) / minibatch_size), 1)):
            shards = [trajectories.at(places) for places in np.array_split(step, SHARDS) if len(places)]
            total, *others = over_shards(partial(gradient, self._weights(self.parameters), magnet, coefs=coefs), shards)
            self.steps += 1
            for name, grads in total.items():
                for other in others:
                    grads += other[name]
                grads *= 1 / len(step)
                own = self._transposed[name] @ grads if name in self._transposed else grads
                parts[name] -= learning_rate * direction(self._optimiser[name], own, self.steps)
            self.magnet += ema_rate * (self.parameters - self.magnet)
