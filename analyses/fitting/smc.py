"""Fits simulated players' parameters (dials) to a real group's (club's) noted games, by sequential Monte Carlo.

An emulator says how likely the notes are for any setting of the dials, from games that were played at other settings.
A polynomial in the dials stands for the mean of each metric. The notes' means are taken to be normal about it (a
synthetic likelihood: Wood, 2010), with the noise of so few games and the polynomial's own error.
"""

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from montecard.analyses.experiment.question import derived_seed, digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.fitting.notes import Notes
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.parallel.runner import Played, Runner
from montecard.strategies.crowd.clubs import in_clubs
from montecard.strategies.crowd.draws import club_numbers
from montecard.strategies.crowd.person import dials_of
from montecard.strategies.spec import Player

MOST_DEGREE = 3
CLUBS_A_TERM = 2.5  # at least
RIDGE = 1e-3

SHARES = (0.1, 0.12, 0.18, 0.6)  # of the games, for each round
CLUBS = 300  # in a round
TEMPERING = 0.35  # the power of the likelihood from which a round draws its clubs, so that they surround the answer
WITHIN_CROWD, WITHIN_PROPOSAL = 0.9, 0.6  # the chance that a dial lies in its spread: prior, and proposal
ALIKE, CHANCE_ALIKE = 0.04, 0.5  # members may well be alike: their dials' variance is under this share of the most
LEAST_SHARE = 0.15  # of a round, for each number of players
PARTICLES, MOVES, MOST_STAGES = 2000, 8, 30
Density = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SimulatedClubs:
    """Each simulated club's settings, game count and metric means, and the pooled within-club scatter matrix."""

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
    """The part of the sample covariance `found` that exceeds `expected` by more than sampling noise explains."""
    if samples < 1:
        return np.zeros_like(found)
    root = np.linalg.cholesky(expected)
    sizes, directions = np.linalg.eigh(_whitener(expected) @ found @ _whitener(expected).T)
    most_by_luck = (1 + (len(found) / samples) ** 0.5 + samples**-0.5) ** 2
    scaled = root @ directions
    return (scaled * np.where(sizes > most_by_luck, sizes - 1, 0)) @ scaled.T


class Polynomial:
    """A polynomial fit by weighted least squares. `residual` is the covariance of its errors, scaled to one game."""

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
    """The polynomial fit with the lowest leave-one-out error, among the degrees that there are enough clubs for."""
    fits = [Polynomial(simulated, degree, floor) for degree in range(1, MOST_DEGREE + 1)]
    allowed = [fits[0], *(fit for fit in fits if len(fit.powers) * CLUBS_A_TERM <= len(simulated.games))]
    return min(allowed, key=lambda fit: fit.loss)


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


class Prior:
    """A mixture prior for each coordinate: uniform on its spread with probability `within`, else uniform on 0 to 1."""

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


def sample_posterior(prior: Prior, log_likelihood: Density, power: float, rng: np.random.Generator) -> np.ndarray:
    """Draws settings from the prior times the likelihood to a power, in random order, by differential evolution."""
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


@dataclass(frozen=True)
class ClubsTask:
    """Plays games, and totals each club's game count and metrics, and the metrics' cross-products over all clubs."""

    setup: Setup
    metrics: tuple[str, ...]
    games_per_block = 1

    @property
    def key(self) -> str:
        return digest(["clubs", self.setup.key, self.metrics])

    @property
    def pace(self) -> Hashable:
        return "clubs", self.setup.pace, len(self.setup.players)

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        leads = any(name in LEAD_METRICS for name in self.metrics)
        for outcomes in self.setup.batches(first_block, blocks, leads=leads):
            rows = np.column_stack([np.ones(len(outcomes.rows), np.int64), *map(outcomes.metric, self.metrics)])
            sums = np.zeros((CLUBS, rows.shape[1]), np.int64)
            np.add.at(sums, club_numbers(self.setup.players[0].policy, self.setup.seed, first_block, len(rows)), rows)
            add_to(tally, {"sums": sums.ravel().tolist(), "products": (rows.T @ rows).ravel().tolist()})
            first_block += len(rows)
        return tally

    def simulated(self, played: Played, settings: np.ndarray) -> SimulatedClubs:
        sums = np.array(played.tally["sums"], float).reshape(CLUBS, -1)
        met = sums[:, 0] > 0
        games, totals = sums[met, 0], sums[met, 1:]
        products = np.array(played.tally["products"], float).reshape(sums.shape[1], -1)[1:, 1:]
        means = totals / games[:, None]
        return SimulatedClubs(settings[met], games, means, products - means.T @ totals)


class ClubSMC:
    """Estimates the posterior of a club's setting: each dial's mean, then one number (0 to 1) for members' variance.

    `tables` has a set-up for each number of players, with a `person` in every seat.
    """

    def __init__(self, tables: Mapping[int, Setup], notes: Notes) -> None:
        self.tables, self.notes = tables, notes
        first = next(iter(tables.values()))
        self.dials, self.seed = dials_of(first.game), first.seed
        self.spreads = np.array([*(dial.spread for dial in self.dials.values()), (0, ALIKE)], float)
        self.emulators: dict[int, Emulator] = {}
        self.trust_regions: list[tuple[Sequence[Emulator], float]] = []
        self.spent = Played()

    def club(self, setting: np.ndarray) -> dict[str, str]:
        """A setting as a range for each dial. No range is wider than that dial's spread in `crowd`."""
        middles, widths = setting[:-1], np.diff(self.spreads[:-1])[:, 0]
        half_width = setting[-1] ** 0.5 * np.minimum(np.minimum(middles, 1 - middles), widths / 2)
        ends = zip(self.dials, middles - half_width, middles + half_width, strict=True)
        return {name: f"{low:.3f}:{high:.3f}" for name, low, high in ends}

    def _prior(self, within: float) -> Prior:
        return Prior(self.spreads, np.array([*[within] * len(self.dials), CHANCE_ALIKE]))

    def counted(self, players: int) -> np.ndarray:
        """Which metrics were ever counted with so many players."""
        return ~np.isnan(self.notes.games[players]).all(0)

    def metrics(self, players: int) -> tuple[str, ...]:
        return tuple(name for name, counted in zip(self.notes.metrics, self.counted(players), strict=True) if counted)

    def distance(self, settings: np.ndarray) -> np.ndarray:
        return np.sum([each.judged(settings)[0] for each in self.emulators.values()], axis=0)

    def _log_likelihood(self, settings: np.ndarray) -> np.ndarray:
        """The log likelihood, penalised outside earlier rounds' trust regions, as polynomials extrapolate badly."""
        total = _judged(list(self.emulators.values()), settings)
        for emulators, least in self.trust_regions:
            total += np.minimum(_judged(emulators, settings) - least, 0) / TEMPERING
        return total

    def _play(self, runner: Runner, number: int, settings: np.ndarray, games: float) -> None:
        clubs, noted = [self.club(each) for each in settings], self.notes.count()
        shares = {players: max(self.notes.count(players) / noted, LEAST_SHARE) for players in self.tables}
        samples, goals, seed = {}, {}, derived_seed(self.seed, f"wave {number}")
        for players, table in self.tables.items():
            people = Player(f"wave {number + 1}", in_clubs("person", table.players[0].policy, clubs))
            setup = replace(table, players=(people,) * players, seed=seed)
            samples[players] = BlockSample(ClubsTask(setup, self.metrics(players)))
            goals[samples[players]] = max(round(games * shares[players] / sum(shares.values())), 2 * CLUBS)
        extend(runner, goals)
        if runner.interrupted:
            raise KeyboardInterrupt
        for players, sample in samples.items():
            simulated, rows = sample.task.simulated(sample.played, settings), self.notes.games[players]
            self.emulators[players] = Emulator(simulated, rows[:, self.counted(players)], self.notes.sizes[players])
            self.spent.add(Played(sample.blocks, {}, sample.played.seconds))

    def run(self, runner: Runner, games: int) -> np.ndarray:
        """Settings drawn from the posterior."""
        rng, proposal = np.random.default_rng(derived_seed(self.seed, "clubs")), self._prior(WITHIN_PROPOSAL)
        settings = proposal.draw(CLUBS, rng)
        for number, share in enumerate(SHARES):
            if number:
                settings = sample_posterior(proposal, self._log_likelihood, TEMPERING, rng)
                emulators = list(self.emulators.values())
                self.trust_regions.append((emulators, float(np.quantile(_judged(emulators, settings), 0.01))))
            self._play(runner, number, settings[:CLUBS], games * share)
        return sample_posterior(self._prior(WITHIN_CROWD), self._log_likelihood, 1.0, rng)


def _judged(emulators: Sequence[Emulator], settings: np.ndarray) -> np.ndarray:
    return np.sum([each.judged(settings)[1] for each in emulators], axis=0)
