"""Draws settings in proportion to how plausible they are: sequential Monte Carlo, with differential-evolution moves."""

from collections.abc import Callable

import numpy as np

PARTICLES, MOVES, MOST_STAGES = 2000, 8, 30

Density = Callable[[np.ndarray], np.ndarray]


class Prior:
    """Each setting is drawn evenly from its spread with the chance `within`, and otherwise from 0 to 1."""

    def __init__(self, spreads: np.ndarray, within: np.ndarray) -> None:
        self.low, self.high, self.within = spreads[:, 0], spreads[:, 1], within

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        shares = rng.random((count, len(self.low)))
        return np.where(rng.random(shares.shape) < self.within, self.low + shares * (self.high - self.low), shares)

    def log_density(self, settings: np.ndarray) -> np.ndarray:
        inside = (self.low <= settings) & (settings <= self.high)
        density = np.log(1 - self.within + inside * self.within / (self.high - self.low)).sum(1)
        return np.where(((settings >= 0) & (settings <= 1)).all(1), density, -np.inf)


def _weights(fits: np.ndarray, step: float) -> np.ndarray:
    weights = np.exp(step * (fits - fits.max()))
    return weights / weights.sum()


def plausible(prior: Prior, log_likelihood: Density, power: float, rng: np.random.Generator) -> np.ndarray:
    """Settings from the prior times the likelihood to a power, in random order."""
    settings = prior.draw(PARTICLES, rng)
    fits, reached = log_likelihood(settings), 0.0
    for stage in range(MOST_STAGES):
        step = power - reached
        while stage < MOST_STAGES - 1 and (_weights(fits, step) ** 2).sum() * PARTICLES > 2.5:
            step *= 0.6
        kept, is_last = rng.choice(PARTICLES, PARTICLES, p=_weights(fits, step)), step == power - reached
        settings, fits, reached = settings[kept], fits[kept], reached + step
        for _ in range(MOVES * (3 if is_last else 1)):
            apart = settings[rng.permutation(PARTICLES)] - settings[rng.permutation(PARTICLES)]
            tried = settings + apart * 0.7 * rng.random((PARTICLES, 1)) + 1e-4 * rng.standard_normal(settings.shape)
            new = log_likelihood(tried)
            gain = reached * (new - fits) + prior.log_density(tried) - prior.log_density(settings)
            taken = np.log(rng.random(PARTICLES)) < gain
            settings[taken], fits[taken] = tried[taken], new[taken]
        if is_last:
            break
    return settings
