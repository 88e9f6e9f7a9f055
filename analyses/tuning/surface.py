"""A response surface for tuning a sheet: each card's worth as a linear function of some cells, by ridge regression."""

from dataclasses import dataclass

import numpy as np

CROSS_EFFECT = 0.1  # the prior's standard deviation for a cell's effect on another card, as a share of its largest
LEAST_ERROR = 1e-4  # of a worth, since players with no luck may measure one exactly


@dataclass(frozen=True)
class Surface:
    """The worths at some `centre` values of the cells, and their `slopes` by cell and card."""

    centre: np.ndarray
    worths: np.ndarray
    slopes: np.ndarray

    def at(self, point: tuple[int, ...]) -> np.ndarray:
        """The predicted worth of each card."""
        return self.worths + (point - self.centre) @ self.slopes


def fit_surface(points: np.ndarray, worths: np.ndarray, errors: np.ndarray) -> Surface:
    """Fits the worths of some sheets, which have a row each, as have their standard errors.

    Worths are relative, so a cell that lifts one card lowers all the others about equally. Its slopes for those are
    shrunk towards their mean, which lets every sheet help to tell each card's worth.
    """
    design = np.column_stack([np.ones(len(points)), points - points[0]])
    plain = np.linalg.lstsq(design, worths)[0][1:]
    sizes = np.abs(plain).max(axis=1, keepdims=True)
    is_main = np.abs(plain) == sizes
    others = (plain * ~is_main).sum(axis=1, keepdims=True) / max(worths.shape[1] - 1, 1)
    means, deviations = np.where(is_main, plain, others), np.where(is_main, 1, CROSS_EFFECT) * sizes

    def fitted(card: int) -> np.ndarray:
        # The prior enters as one more observation for each slope.
        rows = np.vstack([design, np.eye(design.shape[1])[1:]])
        noise = np.maximum(np.concatenate([errors[:, card], deviations[:, card]]), LEAST_ERROR)
        return np.linalg.lstsq(rows / noise[:, None], np.concatenate([worths[:, card], means[:, card]]) / noise)[0]

    found = np.column_stack([fitted(card) for card in range(worths.shape[1])])
    return Surface(points[0], found[0], found[1:])
