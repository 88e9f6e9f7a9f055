"""The speed of each game and built-in player beside another commit's: make bench ONLY=commits COMMIT=NAME"""

import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

GAMES = {"spicy": 40_000, "rummy111": 24_000, "moustache": 12_000, "cheese": 24_000}  # of experts, in one trial
SHARES = {"random": 1, "expert": 1, "master": 0.15, "crowd": 0.15}  # of those games, for each strategy
INSIDE = ("sim", "strategies", "analyses", "reports")  # installed within montecard/


def _start_from(folder: str) -> None:
    sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = folder  # for a trial that runs `python -P -m montecard`
    import montecard

    if not Path(montecard.__file__).is_relative_to(folder):
        raise RuntimeError("the main module imports montecard, so the other commit's cannot take its place")


@contextmanager
def at_commit(commit: str) -> Iterator[Callable[..., Any]]:
    """Gives `old(function, *arguments, **keywords)`, which calls it in a process that has that commit's montecard.

    The function is today's, sent by name, so its module may import only what both commits have, as `measure` does.
    """
    export = ["git", "archive", "--format=zip", commit, "montecard", *INSIDE]
    archive = subprocess.run(export, cwd=Path(__file__).parents[1], check=True, stdout=subprocess.PIPE).stdout
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        for package in INSIDE:
            Path(folder, package).rename(Path(folder, "montecard", package))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_from, (folder,)) as process:
            yield lambda function, *arguments, **keywords: process.submit(function, *arguments, **keywords).result()


def main() -> None:
    """Prints each strategy's games a second, over those of the commit that COMMIT names."""
    from benchmarks.measure import games_a_processor_second, ratio_of, report  # not above, since it imports montecard

    if not (commit := os.environ.get("COMMIT")):
        print("skipped, since no COMMIT was given")
        return
    with at_commit(commit) as old:
        for name, games in GAMES.items():
            for strategy, share in SHARES.items():
                trial = partial(games_a_processor_second, name, [strategy], round(share * games))
                ratio = ratio_of(trial, partial(old, trial), 7)
                report(f"{name}, {strategy}: games a second, over those at {commit}", ratio)
