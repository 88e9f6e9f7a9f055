"""Runs a training with checkpoints in a player's file, resumes an unfinished one, and checks that it has learned."""

import time
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.training.config import TrainingConfig
from montecard.analyses.training.evaluation import Trial, has_learned, trial_games
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer
from montecard.sim.errors import InputError
from montecard.sim.parallel.runner import Progress
from montecard.strategies.contract import Policy
from montecard.strategies.learned.file import CHECKPOINT, PlayerFile, read_member, read_player_file
from montecard.strategies.learned.network import Network

SAVE_SECONDS = 30
CHECK_SHARE = 0.02  # of the training's games, for each player that is tried at its end
SECOND_TRY = 2  # times the budget, for a player that lost to a one-line rule
NUMBERS = ("decisions", "step", "done", "averaged", "games", "batches")  # the fields of a TrainerState that JSON holds
# It finds a one-line rule that clearly does better than a trained network, at that network's own table.
RuleSearch = Callable[[TrainingConfig, Network], Policy | None]


def checkpoint_of(recipe: Recipe, trainer: Trainer, **more: Any) -> PlayerFile:
    """A training as a player's file, with all that it needs to go on. `more` is added to the file's record of it.

    It is finished only once it has been checked, which `more` then shows by `learned`.
    """
    state, kept = trainer.state, {}
    about = recipe.about | more | {"recipe": recipe.key, "games": state.games, "finished": "learned" in more}
    about["metric"] = trainer.config.rewards.metric
    if not about["finished"]:
        steps = {name: learner.steps for name, learner in state.learners.items()}
        numbers = {name: getattr(state, name) for name in NUMBERS}
        about["standing"] = numbers | {"steps": steps, "wins": state.wins.tolist(), "has_rival": bool(state.rival)}
        kept = {name: each.astype("<f4").tobytes() for name, each in state.arrays.items()}
        for place, network in enumerate(filter(None, [*state.copies, state.rival])):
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

            arrays = {name: array(name, each) for name, each in fresh.arrays.items()}
            weights, count = file.network.weights.items(), sum(name.endswith("/second") for name in packed.namelist())
            frozen = [{name: array(f"{place}/{name}", each) for name, each in weights} for place in range(count)]
    except (InputError, OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
        return False
    about = file.training["standing"]
    for name, learner in fresh.learners.items():
        learner.steps = about["steps"][name]
    for name, each in fresh.arrays.items():
        each[:] = arrays[name]
    rival = replace(file.network, weights=frozen.pop()) if about["has_rival"] else None
    copies, numbers = [replace(network, weights=each) for each in frozen], {name: about[name] for name in NUMBERS}
    trainer.state = replace(fresh, wins=np.array(about["wins"]), copies=copies, rival=rival, **numbers)
    return True


def file_at(path: Path) -> PlayerFile | None:
    """The player's file at a path, or None if it is missing or damaged."""
    try:
        return read_player_file(path)
    except InputError:
        return None


def train(
    trainer: Trainer,
    jobs: int,
    progress: Progress,
    save: Callable[..., PlayerFile],
    watch: Callable[[], None],
    stronger_rule: RuleSearch | None = None,
) -> PlayerFile:
    """Trains to the end, and gives the file that `save(**more)` makes of it, which passes `more` to `checkpoint_of`.

    It is also saved twice a minute, and when it is interrupted. `watch` is called before the stages and after each.
    A player that loses to a `stronger_rule` begins again by imitating it, and has failed if it then loses to one.
    """

    def run() -> Policy | None:
        watch()
        save_at = time.monotonic() + SAVE_SECONDS
        for _ in trainer.stages(jobs, progress):
            watch()
            if time.monotonic() > save_at and not trainer.is_over:
                save()
                save_at = time.monotonic() + SAVE_SECONDS
        return stronger_rule(trainer.config, trainer.network()) if stronger_rule else None

    try:
        if rule := run():
            trainer.begin(replace(trainer.config, teacher=rule, budget=SECOND_TRY * trainer.config.budget))
            rule = run()
        trial = Trial(trainer.config, trainer.binding, trial_games(CHECK_SHARE * trainer.state.games), 0)
        learned = not rule and has_learned(trial, trainer.config, trainer.network())
    except KeyboardInterrupt:
        if trainer.state.games:
            save()
        raise
    return save(learned=learned)
