"""Runs a training with checkpoints in a player's file, resumes an unfinished one, and checks that it has learned."""

import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.training.learner import Learner
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer, TrainerState
from montecard.sim.engine.match import Match
from montecard.sim.errors import InputError
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parallel.runner import Progress
from montecard.strategies.built_in import scripted_policy
from montecard.strategies.learned.file import CHECKPOINT, PlayerFile, read_member, read_player_file
from montecard.strategies.learned.network import POINTS, WIN
from montecard.strategies.learned.policy import under_rules

SAVE_SECONDS = 30

TABLES, HABITS = 24, 8
GAMES_SHARE, FEWEST_GAMES, MOST_GAMES = 0.05, 200, 50_000  # for each player that is tried; the share is of the budget
BETTER, DIFFERENT = 2.5, 4.0  # in standard errors: the second guards many comparisons


def checkpoint_of(recipe: Recipe, trainer: Trainer, **more: Any) -> PlayerFile:
    """A training as a player's file, with all that it needs to go on. `more` is added to the file's record of it."""
    state, kept = trainer.state, {}
    about = recipe.about | more | {"recipe": recipe.key, "games": state.games, "finished": trainer.is_over}
    about["metric"] = trainer.config.rewards.metric
    if not trainer.is_over:
        steps = {name: learner.steps for name, learner in state.learners.items()}
        wins = state.wins.tolist()
        about["standing"] = {"batches": state.batches, "steps": steps, "wins": wins, "averaged": state.averaged}
        kept = {name: learner.state.astype("<f4").tobytes() for name, learner in state.learners.items()}
        kept["mean"] = state.mean.astype("<f4").tobytes()
        for place, network in enumerate(state.copies):
            kept |= {f"{place}/{name}": weights.astype("<i2").tobytes() for name, weights in network.weights.items()}
    return PlayerFile(trainer.network(), recipe.game.identity, about, kept)


def resume(trainer: Trainer, path: Path) -> bool:
    """Restores a trainer from an unfinished file of the same recipe.

    A damaged file changes nothing, and gives False.
    """
    fresh, network = trainer.state, trainer.config.network
    try:
        file = read_player_file(path)
        with zipfile.ZipFile(path) as packed:

            def array(name: str, like: np.ndarray) -> np.ndarray:
                content = read_member(packed, CHECKPOINT + name, like.nbytes)
                return np.frombuffer(content, like.dtype.newbyteorder("<")).reshape(like.shape)

            states = {name: array(name, learner.state) for name, learner in fresh.learners.items()}
            mean, weights = array("mean", fresh.mean), file.network.weights.items()
            count = sum(name.endswith("/second") for name in packed.namelist())
            copies = [{name: array(f"{place}/{name}", each) for name, each in weights} for place in range(count)]
    except (InputError, OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
        return False
    about = file.training["standing"]
    for name, learner in fresh.learners.items():
        learner.state[:], learner.steps = states[name], about["steps"][name]
    networks, progress = [replace(network, weights=each) for each in copies], (file.training["games"], about["batches"])
    trainer.state = TrainerState(fresh.learners, np.array(about["wins"]), mean, about["averaged"], networks, *progress)
    return True


def file_at(path: Path) -> PlayerFile | None:
    """The player's file at a path, or None if it is missing or damaged."""
    try:
        return read_player_file(path)
    except InputError:
        return None


def train(
    trainer: Trainer, jobs: int, progress: Progress, save: Callable[..., PlayerFile], watch: Callable[[], None]
) -> PlayerFile:
    """Trains to the end, and gives the file that `save(**more)` makes of it, which passes `more` to `checkpoint_of`.

    It is also saved twice a minute, and when it is interrupted. `watch` is called before the stages and after each.
    """

    def checkpoint() -> PlayerFile:
        return save(learned=has_learned(trainer)) if trainer.is_over else save()

    try:
        watch()
        save_at = time.monotonic() + SAVE_SECONDS
        for _ in trainer.stages(jobs, progress):
            watch()
            if time.monotonic() > save_at and not trainer.is_over:
                checkpoint()
                save_at = time.monotonic() + SAVE_SECONDS
    except KeyboardInterrupt:
        if trainer.state.games:
            checkpoint()
        raise
    return checkpoint()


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
