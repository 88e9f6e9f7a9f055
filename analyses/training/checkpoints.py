"""Checkpoints: a training runs into a player's file, and goes on from an unfinished one."""

import time
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.training.evaluation import has_learned
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer, TrainerState
from montecard.sim.errors import InputError
from montecard.sim.parallel.runner import Progress
from montecard.strategies.learned.file import CHECKPOINT, PlayerFile, read_member, read_player_file

SAVE_SECONDS = 30


def checkpoint_of(recipe: Recipe, trainer: Trainer, **more: Any) -> PlayerFile:
    """A training as a player's file, with all that it needs to go on. `more` is added to the file's record of it."""
    state, kept = trainer.state, {}
    about = recipe.about | more | {"recipe": recipe.key, "games": state.games, "finished": trainer.is_over}
    about["metric"] = trainer.config.rewards.metric
    if not trainer.is_over:
        steps = {name: learner.steps for name, learner in state.learners.items()}
        about["standing"] = {
            "batches": state.batches,
            "steps": steps,
            "wins": state.wins.tolist(),
            "averaged": state.averaged,
        }
        kept = {name: learner.state.astype("<f4").tobytes() for name, learner in state.learners.items()}
        kept["mean"] = state.mean.astype("<f4").tobytes()
        for place, network in enumerate(state.copies):
            kept |= {f"{place}/{name}": weights.astype("<i2").tobytes() for name, weights in network.weights.items()}
    return PlayerFile(trainer.network(), recipe.game.identity, about, kept)


def resume(trainer: Trainer, path: Path) -> bool:
    """Takes up an unfinished file of the same recipe. One that is damaged changes nothing, and gives False."""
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
