"""How fast the masters play, and our own gradient beside PyTorch's. The second needs `pip install -e ".[peers]"`."""

import functools
import importlib.util
import time
from typing import Any
from unittest import mock

import numba
import numpy as np

from benchmarks.measure import games_a_processor_second, report, side_by_side
from benchmarks.text_rules import LONG_RUN
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.training import learner, loss
from montecard.analyses.training.config import configure
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer
from montecard.analyses.training.trajectories import ALL_ODDS, CHOSEN, COUNT, ODDS, START, Trajectories
from montecard.sim.games import BUILT_IN
from montecard.sim.parallel.runner import Progress
from montecard.strategies.learned.network import GATES, SHIFTS, VALUES

REFERENCE_GAMES = 600_000  # a second, of four `threshold` players: the core for which the target is set


def _a_second(game: str, strategy: str, games: int, what: str) -> float:
    setup = set_up(game, [strategy], None, {}, 1)
    setup.play(0, 1)
    began = time.process_time()
    decisions = setup.play(0, games).metric("decisions").sum()
    return float(games if what == "games" else decisions) / (time.process_time() - began)


def _masters() -> None:
    games_a_processor_second("spicy", ["threshold"], LONG_RUN)  # so that it is fused, whatever has run before
    trials = {name: functools.partial(_a_second, name, "master", 1000, "decisions") for name in BUILT_IN}
    speeds = side_by_side(
        trials | {"threshold": functools.partial(_a_second, "spicy", "threshold", 100_000, "games")}, 5
    )
    report("Spicy, threshold: games a second", speeds["threshold"], ",.0f")
    for name in BUILT_IN:
        scaled = speeds[name] * REFERENCE_GAMES / speeds["threshold"]
        report(f"{name}, master: decisions a second, scaled to 600,000 such games", scaled, ",.0f", least=500_000)


@numba.njit
def _bags(tokens: np.ndarray, starts: np.ndarray, counts: np.ndarray, skipped: int) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of the views or of the moves, as `embedding_bag` takes them."""
    rows, offsets, bag, end = np.empty(256 * counts.sum(), np.int64), np.empty(counts.sum(), np.int64), 0, 0
    for place, start in enumerate(starts):
        start += skipped * (1 + tokens[start])
        for _ in range(counts[place]):
            offsets[bag], size = end, tokens[start]
            rows[end : end + size] = tokens[start + 1 : start + 1 + size]
            bag, end, start = bag + 1, end + size, start + 1 + size
    return rows[:end], offsets


def by_pytorch(weights: Any, magnet: Any, sample: Trajectories, coefs: loss.LossWeights) -> dict[str, np.ndarray]:
    """The same loss, with no imitation and no KL term."""
    import torch
    from torch.nn.functional import embedding_bag

    w = {name: torch.from_numpy(each).requires_grad_() for name, each in weights.items()}
    decisions, counts = torch.from_numpy(sample.decisions), sample.decisions[:, COUNT]

    def summed(name: str, sizes: np.ndarray, skipped: int) -> Any:
        rows, offsets = map(torch.from_numpy, _bags(sample.tokens, sample.decisions[:, START], sizes, skipped))
        return embedding_bag(rows, w[name], offsets, mode="sum")

    second = (summed("view_rows", np.ones_like(counts), 0).relu() @ w["second"] + w["second_bias"]).relu()
    outputs, owners = second @ w["outputs"] + w["outputs_bias"], torch.repeat_interleave(decisions[:, COUNT])
    shifts, gates = (outputs[:, ends].index_select(0, owners) for ends in (slice(SHIFTS, GATES), slice(GATES, VALUES)))
    logits = ((summed("move_rows", counts, 1) + shifts).relu() * gates).sum(1)
    logs = logits - torch.zeros(len(counts)).index_add(0, owners, logits.exp()).log()[owners]
    ratios = (
        logs[np.cumsum(counts) - counts + sample.decisions[:, CHOSEN]].exp()
        * decisions[:, ALL_ODDS]
        / decisions[:, ODDS]
    )
    advantages = torch.from_numpy(sample.advantages)
    gains = torch.minimum(ratios * advantages, ratios.clamp(1 - loss.CLIP_COEF, 1 + loss.CLIP_COEF) * advantages)
    errors = (outputs[:, VALUES : VALUES + 2] - torch.from_numpy(sample.returns)) ** 2 * torch.tensor(coefs.vf_coefs)
    costs = coefs.ent_coef * logs.exp() * logs - coefs.barrier_coef * logs / decisions[:, COUNT][owners]
    importance = torch.from_numpy(sample.importance)
    ((errors.sum(1) / 2 - gains) @ importance + (costs * importance[owners]).sum()).backward()
    return {name: each.grad.numpy() for name, each in w.items()}


def _gradients() -> None:
    import torch

    torch.set_num_threads(1)
    table = set_up("spicy", ["expert"], 4, {}, 1)
    config, gaps = configure(Recipe([table.rules], 1, fields=[table.players[0].policy], games=30_000)), []

    def both(*arguments: Any, coefs: loss.LossWeights) -> dict[str, np.ndarray]:
        ours, theirs = loss.gradient(*arguments, coefs), by_pytorch(*arguments, coefs)
        gaps.append(max(np.linalg.norm(ours[name] - theirs[name]) / np.linalg.norm(theirs[name]) for name in ours))
        return ours

    def first_stage(gradient: Any) -> float:
        with mock.patch.object(learner, "gradient", gradient):
            began = time.process_time()
            next(Trainer(config).stages(1, Progress()))
            return time.process_time() - began

    first_stage(both)
    report("Median gap between our gradient and PyTorch's, as a share", float(np.median(gaps)), ".1e", most=1e-4)
    seconds = side_by_side({"ours": lambda: first_stage(loss.gradient), "theirs": lambda: first_stage(by_pytorch)}, 3)
    report("Time of a training with PyTorch's gradient, over ours", seconds["theirs"] / seconds["ours"], least=1.2)


def main() -> None:
    _masters()
    if importlib.util.find_spec("torch"):
        _gradients()
    else:
        print("PyTorch is not installed, so the gradients were not compared.")
