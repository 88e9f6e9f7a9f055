"""Checkpoints: a training runs into a player's file, and goes on from an unfinished one."""

import time
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.training.course import Standing, Training
from montecard.analyses.training.evaluation import has_learned
from montecard.analyses.training.recipe import Recipe
from montecard.sim.errors import InputError
from montecard.sim.parallel.runner import Progress
from montecard.strategies.learned.file import CHECKPOINT, PlayerFile, read_member, read_player_file

SAVE_SECONDS = 30


def file_of(recipe: Recipe, training: Training, **more: Any) -> PlayerFile:
    """`more` is added to its record of the training."""
    standing, kept = training.standing, {}
    about = recipe.about | more | {"recipe": recipe.key, "games": standing.games, "finished": training.is_over}
    about["metric"] = training.course.rewards.metric
    if not training.is_over:
        steps = {name: learner.steps for name, learner in standing.learners.items()}
        about["standing"] = {
            "batches": standing.batches,
            "steps": steps,
            "wins": standing.wins.tolist(),
            "averaged": standing.averaged,
        }
        kept = {name: learner.state.astype("<f4").tobytes() for name, learner in standing.learners.items()}
        kept["mean"] = standing.mean.astype("<f4").tobytes()
        for place, network in enumerate(standing.copies):
            kept |= {f"{place}/{name}": weights.astype("<i2").tobytes() for name, weights in network.weights.items()}
    return PlayerFile(training.network(), recipe.game.identity, about, kept)


def resume(training: Training, path: Path) -> bool:
    """Takes up an unfinished file of the same recipe. One that is damaged changes nothing, and gives False."""
    fresh, network = training.standing, training.course.network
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
    training.standing = Standing(fresh.learners, np.array(about["wins"]), mean, about["averaged"], networks, *progress)
    return True


def file_at(path: Path) -> PlayerFile | None:
    """None if there is none, or it is damaged."""
    try:
        return read_player_file(path)
    except InputError:
        return None


def train(
    training: Training, jobs: int, progress: Progress, save: Callable[..., PlayerFile], watch: Callable[[], None]
) -> PlayerFile:
    """Trains to the end, and gives the file that `save(**more)` makes of it, which passes `more` to `file_of`.

    It is also saved twice a minute, and when it is interrupted. `watch` is called before the stages and after each.
    """

    def checkpoint() -> PlayerFile:
        return save(learned=has_learned(training)) if training.is_over else save()

    try:
        watch()
        save_at = time.monotonic() + SAVE_SECONDS
        for _ in training.stages(jobs, progress):
            watch()
            if time.monotonic() > save_at and not training.is_over:
                checkpoint()
                save_at = time.monotonic() + SAVE_SECONDS
    except KeyboardInterrupt:
        if training.standing.games:
            checkpoint()
        raise
    return checkpoint()
