"""Test games of a player in training: whether it still improves, and whether it has learned at all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from montecard.analyses.training.config import TrainingConfig
from montecard.analyses.training.learner import Learner
from montecard.analyses.training.rewards import WIN_SPREAD
from montecard.sim.engine.match import Match
from montecard.strategies.built_in import scripted_policy
from montecard.strategies.contract import Policy
from montecard.strategies.learned.network import POINTS, WIN, Network
from montecard.strategies.learned.playing import NetworkBinding
from montecard.strategies.learned.policy import under_rules

TABLES, HABITS = 24, 8
FEWEST_GAMES, MOST_GAMES = 200, 50_000  # for each player that is tried
BETTER, DIFFERENT = 2.5, 4.0  # in standard errors: the second guards many comparisons
LEAST_GAIN = 0.025  # of a reward's standard deviation, which for wins is one point

Entrant = Policy | Network


class Gain(NamedTuple):
    """The mean gain in each kind of reward, in its standard deviations, and the standard error of that."""

    mean: np.ndarray
    error: np.ndarray


class Trial:
    """Some tables and deals, on which players are compared. `over` maps a function over the tables."""

    def __init__(
        self, config: TrainingConfig, binding: NetworkBinding, games: float, label: int, over: Callable[..., Any] = map
    ) -> None:
        self._config, self._binding, self._over = config, binding, over
        self.rng, self._games = np.random.default_rng([*config.seed, label, 2]), -(-int(games) // TABLES)
        self._tables = [
            (rules, place, int(self.rng.integers(rules.players)), int(self.rng.integers(2**62)))
            for place, rules in enumerate(self.rng.choice(np.array(config.league.rules), TABLES))
        ]

    def rewards(self, entrant: Entrant, others: Entrant | None) -> np.ndarray:
        """The rewards of one seat by game, among the training's fields, or `others`, or else its own kind."""
        binding = self._binding
        fields: list[Entrant] = [*self._config.league.fields] or [others or entrant]

        def at(table: tuple[Any, ...]) -> np.ndarray:
            rules, place, seat, seed = table
            own, other = (
                binding.under(rules, binding.program(each))
                if isinstance(each, Network)
                else under_rules(each, rules).program(binding.game)
                for each in (entrant, fields[place % len(fields)])
            )
            programs = [own if each == seat else other for each in range(rules.players)]
            return self._config.rewards.of(Match(rules, programs, seed, 1).play(0, self._games))[:, seat]

        return np.concatenate(list(self._over(at, self._tables)))

    def gains(self, entrants: Iterable[Entrant], baseline: Entrant) -> Iterator[Gain]:
        """What each entrant gains over the baseline, at the baseline's table or, in a cooperative game, its own."""
        others = None if self._binding.game.is_cooperative else baseline
        usual = self.rewards(baseline, others)
        for entrant in entrants:
            gains = (self.rewards(entrant, others) - usual) / [WIN_SPREAD, 1]
            yield Gain(gains.mean(axis=0), gains.std(axis=0) / len(gains) ** 0.5 + 1e-9)


def trial_games(games: float) -> float:
    """A number of games for a trial, kept within its limits."""
    return float(np.clip(games, FEWEST_GAMES, MOST_GAMES))


def may_improve(trial: Trial, now: Network, before: Network) -> bool:
    """Whether a player may have gained anything that matters, in wins or in points, since it was `before`."""
    (gain,) = trial.gains([now], before)
    return bool((gain.mean + gain.error > LEAST_GAIN).any())


def has_learned(trial: Trial, config: TrainingConfig, network: Network) -> bool:
    """Whether the player does better than random play, in a game where choices are shown to matter.

    They matter if a scripted strategy, or an untrained network that always makes its likeliest move, does better or
    worse than random play. In a game of pure luck none does, and there is nothing to learn.
    """
    random, *scripted = (scripted_policy(strategy, {}) for strategy in config.league.scripted)
    kind = POINTS if config.rewards.metric == "score" or config.league.game.is_cooperative else WIN

    def entrants() -> Iterator[Entrant]:
        yield network
        yield from scripted
        for _ in range(HABITS):
            yield Learner(replace(config.network, weights={}, temperature=0), trial.rng).network()

    leads = (gain.mean[kind] / gain.error[kind] for gain in trial.gains(entrants(), random))
    return bool(next(leads) > BETTER) or all(abs(each) < DIFFERENT for each in leads)
