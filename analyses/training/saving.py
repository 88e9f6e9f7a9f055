"""Turns a training into a player's file, and an unfinished file back into a training."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.training.course import Training
from montecard.analyses.training.recipe import Recipe
from montecard.sim.errors import InputError
from montecard.strategies.learned.file import PlayerFile, read_player_file


def file_of(recipe: Recipe, training: Training, **more: Any) -> PlayerFile:
    """`more` is added to its record of the training."""
    standing, kept = training.standing, {}
    about = recipe.about | more | {"recipe": recipe.key, "games": standing.games, "finished": training.is_over}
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
    return PlayerFile(training.network(), recipe.rules.game.identity, about, kept)


def resume(training: Training, file: PlayerFile) -> None:
    """Takes up an unfinished file of the same recipe."""
    standing, about, kept = training.standing, file.training["standing"], file.unfinished
    standing.games, standing.batches, standing.wins = file.training["games"], about["batches"], np.array(about["wins"])
    standing.mean, standing.averaged = np.frombuffer(kept["mean"], "<f4"), about["averaged"]
    for name, learner in standing.learners.items():
        learner.state[:] = np.frombuffer(kept[name], "<f4").reshape(learner.state.shape)
        learner.steps = about["steps"][name]
    for place in range(len({name.partition("/")[0] for name in kept if "/" in name})):
        weights = {
            name: np.frombuffer(kept[f"{place}/{name}"], "<i2").reshape(each.shape)
            for name, each in file.network.weights.items()
        }
        standing.copies.append(replace(training.course.network, weights=weights))


def file_at(path: Path) -> PlayerFile | None:
    """None if there is none, or it is damaged."""
    try:
        return read_player_file(path)
    except InputError:
        return None


def write(path: Path, file: PlayerFile) -> None:
    """The whole file or none."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(bytes(file))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
