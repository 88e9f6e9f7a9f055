"""The time of a review ten times as long, and whether rollouts that stop at a horizon agree with whole ones

The games are of MyRummy, to targets that differ tenfold. The players do not adapt, which would take a training.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import montecard
from benchmarks.measure import report
from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.decisions import REVIEW_EFFORT, real_choices
from montecard.analyses.advice.horizon import with_horizons
from montecard.analyses.advice.move_racing import RacingRound, legal_moves
from montecard.analyses.advice.rollouts import DecisionPoint, RolloutTask
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.stats.sampling import extend
from montecard.sim.loading.registry import find_game
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_record
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.chains import WINDOW

GAME, TABLE = "rummy111", ["master(adapt=false)", "crowd(base=master(adapt=false))"]
TARGETS = (60, 500)
LONG_RULES = {
    GAME: {"target": TARGETS[1]},
    "spicy": {"copies": 8, "end_depth": 200, "trophies": 100, "trophies_to_win": 100},
}
COMPARED, WHOLE_BLOCKS = 30, 32


def _review(path: Path, games: int | None = None) -> tuple[float, int]:
    began = time.process_time()
    choices = montecard.advise(GAME, TABLE, record=path, games=games, seed=1, jobs=1).to_dict()["choices"]
    return time.process_time() - began, len(choices)


def agreement(game: str, rules: dict[str, int], path: Path) -> None:
    """Prints how a gap between two moves, and a move's value, compare at a horizon and at the end, in other worlds.

    All seats play alike, so that the game stays open.
    """
    montecard.replay(game, TABLE[0], rules=rules, seat=0, record=path, seed=1)
    found, runner = find_game(game), Runner(1)
    document = read_document(found, path, "record", None, None)
    setup = set_up(found, TABLE[0], document.rules.players, rules, 1)
    choices, tasks = real_choices(found, read_record(document, 0)), []
    for number, each in enumerate(choices, 1):
        other = next(move for move in legal_moves(found, each.view) if move != each.move)
        decision = DecisionPoint((bytes(each.view),), (WINDOW,), number)
        tasks.append(RolloutTask(setup, read_aim(found, None), decision, (each.move, other)))
    cut = [task for task in with_horizons(runner, tasks, [each.move for each in choices])[0] if task.horizon]
    picked = cut[:: max(len(cut) // COMPARED, 1)]
    pairs = [(RacingRound(task), RacingRound(replace(task, horizon=None, stage=9))) for task in picked]
    extend(runner, {short: REVIEW_EFFORT.least for short, _ in pairs} | {whole: WHOLE_BLOCKS for _, whole in pairs})
    figures = {
        "gaps": [[each.difference(*each.task.moves) for each in pair] for pair in pairs],
        "values": [[each.value(each.task.moves[0]) for each in pair] for pair in pairs],
    }
    for name, both in figures.items():
        apart = np.array([short.value - whole.value for short, whole in both])
        room = np.array([np.hypot(short.half_width, whole.half_width) for short, whole in both])
        report(
            f"{game}, {len(both)} {name}: the share that agree within their intervals",
            np.mean(abs(apart) <= room),
            ".0%",
        )
        report("  their mean difference, in points", 100 * apart.mean())
        report("  its standard error", 100 * apart.std() / len(apart) ** 0.5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{target}.txt") for target in TARGETS]
        for target, path in zip(TARGETS, paths, strict=True):
            montecard.replay(GAME, TABLE[1], rules={"target": target}, seat=0, record=path, seed=1)
        _review(paths[0], 64)  # compiles
        (short, few), (long, many) = map(_review, paths)
        report(f"a review of {few} choices: processor seconds", short, ".1f")
        report(f"a review of {many} choices: processor seconds", long, ".1f")
        report("the time for ten times the choices", long / short * 10 * few / many, ".1f", most=12)
        for game, rules in LONG_RULES.items():
            agreement(game, rules, Path(folder, f"{game}.txt"))
