"""Whether a finished training has learned anything, judged against random play."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from montecard.analyses.training.learner import Learner
from montecard.analyses.training.trainer import Trainer
from montecard.sim.engine.match import Match
from montecard.sim.model.programs import CompiledPolicy
from montecard.strategies.built_in import scripted_policy
from montecard.strategies.learned.network import POINTS, WIN
from montecard.strategies.learned.policy import under_rules

TABLES, HABITS = 24, 8
GAMES_SHARE, FEWEST_GAMES, MOST_GAMES = 0.05, 200, 50_000  # for each player that is tried; the share is of the budget
BETTER, DIFFERENT = 2.5, 4.0  # in standard errors: the second guards many comparisons


def has_learned(trainer: Trainer) -> bool:
    """Whether the player does better than random play, in a game where choices are shown to matter.

    They matter if a scripted strategy, or an untrained network that always makes its likeliest move, does better or
    worse than random play. In a game of pure luck none does, and there is nothing to learn.
    """
    config, binding, game = trainer.config, trainer.binding, trainer.binding.game
    rng, kind = np.random.default_rng([config.seed, 2]), POINTS if config.rewards.metric == "score" else WIN
    games = -(-int(np.clip(GAMES_SHARE * config.games, FEWEST_GAMES, MOST_GAMES)) // TABLES)
    random, *scripted = (scripted_policy(strategy, {}) for strategy in config.league.scripted)
    fields = config.league.fields or [random]
    tables = [
        (rules, fields[place % len(fields)], int(rng.integers(rules.players)), int(rng.integers(2**62)))
        for place, rules in enumerate(rng.choice(np.array(config.league.rules), TABLES))
    ]

    def rewards(program: CompiledPolicy, is_network: bool) -> np.ndarray:
        found = []
        for rules, field, seat, seed in tables:
            programs = [under_rules(field, rules).program(game)] * rules.players
            programs[seat] = binding.under(rules, program) if is_network else program
            found.append(config.rewards.of(Match(rules, programs, seed, 1).play(0, games))[:, seat, kind])
        return np.concatenate(found)

    baseline = rewards(random.program(game), False)

    def lead(program: CompiledPolicy, is_network: bool = True) -> float:
        """A program's lead over random play on the same deals, in standard errors."""
        gains = rewards(program, is_network) - baseline
        return float(gains.mean() * len(gains) ** 0.5 / (gains.std() + 1e-9))

    def other_leads() -> Iterator[float]:
        yield from (lead(policy.program(game), False) for policy in scripted)
        for _ in range(HABITS):
            yield lead(binding.program(Learner(replace(config.network, weights={}), rng).network(), temperature=0))

    return lead(binding.program(trainer.network())) > BETTER or all(abs(each) < DIFFERENT for each in other_leads())
