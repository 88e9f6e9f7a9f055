"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of a matrix's gradients, so that each direction gets its own rate.

A card game's inputs are far from independent, and Adam alone spends most of its steps on the few directions in which
they all move together. A table has too many rows for a whole basis. It gets the leading directions, and what lies
outside them is left to Adam. The bases follow the gradients by orthogonal iteration.
"""

import numpy as np

from montecard.sim.compiler.lazy import compiled_once

RANK = 128  # the most directions in a basis
SKETCH_STEPS, BASIS_STEPS, BASIS_MEMORY = 2, 16, 0.7
MEAN_RATE, SQUARE_RATE = 0.1, 0.01
FORGETTING = 8  # how much faster than in a plain mean the first squares fade: they were taken in bases still unsettled

State = dict[str, np.ndarray]


def _adam(grads: np.ndarray, means: np.ndarray, squares: np.ndarray, square_rate: float) -> None:
    """Turns gradients into Adam's steps, of at most 1."""
    for place in range(len(grads)):
        grad = grads[place] + np.float32(1e-15)  # an idle weight's moments would sink to slow subnormals
        means[place] += np.float32(MEAN_RATE) * (grad - means[place])
        squares[place] += np.float32(square_rate) * (grad * grad - squares[place])
        step = means[place] / (np.sqrt(squares[place]) + np.float32(1e-6))
        grads[place] = min(max(step, np.float32(-1)), np.float32(1))


def _adam_step(grads: np.ndarray, moments: np.ndarray, steps: int) -> np.ndarray:
    compiled_once(_adam, vectorised=True)(
        grads.reshape(-1), *moments.reshape(2, -1), max(SQUARE_RATE, FORGETTING / (steps + FORGETTING - 1))
    )
    return grads


def first_state(shape: tuple[int, ...], rng: np.random.Generator) -> State:
    """The optimiser's state for one array of parameters: Adam's moments, and for a matrix a basis on each side."""
    if len(shape) == 1:
        return {"moments": np.zeros((2, *shape), np.float32)}
    state = {"moments": np.zeros((2, min(shape[0], RANK), shape[1]), np.float32)}
    for side, size in zip(("left", "right"), shape, strict=True):
        state[side] = np.linalg.qr(rng.normal(size=(size, min(size, RANK))))[0].astype(np.float32)
        state[f"{side}_sketch"] = np.float32(1e-12) * state[side]
    return state | ({"outside": np.zeros((2, *shape), np.float32)} if shape[0] > RANK else {})


def _renew_basis(basis: np.ndarray, sketch: np.ndarray) -> None:
    """One step of orthogonal iteration. The sketch is the gradients' recent second moment times the basis."""
    directions, triangle = np.linalg.qr(sketch)
    sizes = np.diagonal(triangle)
    basis[:] = directions * np.where(sizes < 0, -1, 1)
    sketch[:] = basis * np.maximum(BASIS_MEMORY * abs(sizes), 1e-12)


def direction(state: State, grads: np.ndarray, steps: int) -> np.ndarray:
    """The step for a gradient, before the learning rate. It changes `state`, and may write over `grads`."""
    if grads.ndim == 1:
        return _adam_step(grads, state["moments"], steps)
    left, right = state["left"], state["right"]
    turned = grads @ right
    inside = left.T @ turned
    if steps % SKETCH_STEPS == 0:
        state["left_sketch"] += turned @ inside.T
        state["right_sketch"] += grads.T @ turned
    if "outside" in state:
        turned -= left @ inside
        step = _adam_step(turned, state["outside"], steps)
        step += left @ (_adam_step(inside, state["moments"], steps) - left.T @ step)
    else:
        step = left @ _adam_step(inside, state["moments"], steps)
    step = step @ right.T
    if steps % (BASIS_STEPS if steps > BASIS_STEPS else SKETCH_STEPS) == 0:
        for side in ("left", "right"):
            _renew_basis(state[side], state[f"{side}_sketch"])
    return step
