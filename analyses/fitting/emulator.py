"""How likely a club's notes are for any setting of the dials, judged from games that were played at other settings.

A polynomial in the dials stands for the mean of each metric. The notes' means are taken to be normal about it (a
synthetic likelihood: Wood, 2010), with the noise of so few games and the polynomial's own error.
"""

import itertools
from dataclasses import dataclass

import numpy as np

MOST_DEGREE = 3
CLUBS_A_TERM = 2.5  # at least
RIDGE = 1e-3


@dataclass(frozen=True)
class SimulatedClubs:
    """Each simulated club's `settings`, `games` and metrics' `means`. `scatter` sums the products about those."""

    settings: np.ndarray
    games: np.ndarray
    means: np.ndarray
    scatter: np.ndarray

    @property
    def covariance(self) -> np.ndarray:
        """The metrics' covariance from game to game, within a club."""
        return self.scatter / max(self.games.sum() - len(self.games), 1)


def _whitener(covariance: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(covariance))


def excess(found: np.ndarray, expected: np.ndarray, samples: float) -> np.ndarray:
    """What a sample's covariance has beyond the expected one, in the directions where luck cannot explain it."""
    if samples < 1:
        return np.zeros_like(found)
    root = np.linalg.cholesky(expected)
    sizes, directions = np.linalg.eigh(_whitener(expected) @ found @ _whitener(expected).T)
    most_by_luck = (1 + (len(found) / samples) ** 0.5 + samples**-0.5) ** 2
    scaled = root @ directions
    return (scaled * np.where(sizes > most_by_luck, sizes - 1, 0)) @ scaled.T


class Polynomial:
    """Weighted least squares. `residual` is the covariance of the errors, scaled to one game."""

    def __init__(self, simulated: SimulatedClubs, degree: int, floor: np.ndarray) -> None:
        self.centre, self.scale = simulated.settings.mean(0), simulated.settings.std(0) + 1e-6
        self.powers = np.array(list(itertools.combinations_with_replacement(range(len(self.centre) + 1), degree)))
        roots = np.sqrt(simulated.games)[:, None]
        terms, middle = self.terms(simulated.settings) * roots, simulated.means.mean(0)
        self.inverse = np.linalg.inv(terms.T @ terms + RIDGE * np.eye(len(self.powers)))
        self.weights = self.inverse @ terms.T @ ((simulated.means - middle) * roots)
        errors = (simulated.means - middle) * roots - terms @ self.weights
        self.weights[0] += middle
        self.freedom = len(terms) - len(self.powers)
        self.residual = errors.T @ errors / max(self.freedom, 1)
        left_out = errors / np.maximum(1 - ((terms @ self.inverse) * terms).sum(1, keepdims=True), 1e-3)
        self.loss = np.linalg.slogdet(left_out.T @ left_out / len(terms) + floor)[1]

    def terms(self, settings: np.ndarray) -> np.ndarray:
        factors = np.column_stack([np.ones(len(settings)), (settings - self.centre) / self.scale])
        terms = factors[:, self.powers[:, 0]]
        for column in self.powers.T[1:]:
            terms = terms * factors[:, column]
        return terms


def _best_polynomial(simulated: SimulatedClubs, floor: np.ndarray) -> Polynomial:
    """The degree that best foretells each club from the others."""
    fits = [Polynomial(simulated, degree, floor) for degree in range(1, MOST_DEGREE + 1)]
    return min(
        [fits[0], *(fit for fit in fits if len(fit.powers) * CLUBS_A_TERM <= len(simulated.games))],
        key=lambda fit: fit.loss,
    )


class Emulator:
    """The synthetic likelihood at one player count. Each row of `notes` has the means of `sizes` games, or NaN."""

    def __init__(self, simulated: SimulatedClubs, notes: np.ndarray, sizes: np.ndarray) -> None:
        counted = ~np.isnan(notes)
        weights, complete = counted * sizes[:, None], counted.all(1)
        self.counts = counts = weights.sum(0)
        self.observed = np.nansum(notes * weights, 0) / counts
        # Counts go in steps of 1, and this also allows for a thing that is too rare to have been simulated.
        floor = np.diag(1 / counts)
        game = simulated.covariance + floor
        self.fit = _best_polynomial(simulated, floor)
        # A real club's games may vary more than those of the simulated one, whose members never change.
        noted, freedom = game, complete.sum() - 1
        if freedom > 0:
            apart = notes[complete] - np.average(notes[complete], 0, sizes[complete])
            noted = game + excess((apart.T * sizes[complete]) @ apart / freedom, game, freedom)
        unexplained = excess(self.fit.residual, game, self.fit.freedom)
        noise = noted * (weights.T @ counted) / np.outer(counts, counts) + unexplained / simulated.games.mean()
        whitener = _whitener(noise)
        self.doubts, directions = np.linalg.eigh(whitener @ (simulated.covariance + unexplained) @ whitener.T)
        self.turn = whitener.T @ directions
        self.variances = np.diag(noted)

    def judged(self, settings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The notes' chi-square and log likelihood at each setting."""
        terms = self.fit.terms(settings)
        leverage = ((terms @ self.fit.inverse) * terms).sum(1, keepdims=True)
        variances = 1 + leverage * np.maximum(self.doubts, 0)
        distance = (((terms @ self.fit.weights - self.observed) @ self.turn) ** 2 / variances).sum(1)
        return distance, -0.5 * (distance + np.log(variances).sum(1))
