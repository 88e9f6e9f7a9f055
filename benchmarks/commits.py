"""Runs a trial with another commit of this repository, so that old and new code can take turns in one run."""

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
from pathlib import Path
from typing import Any

RELEASED = "88db8df"
UNTUNED = "f173621"  # the first to have `master` and `person` in every game, before they were tuned for speed
INSIDE = ("sim", "strategies", "analyses", "reports")  # installed within montecard/


def _start_from(folder: str) -> None:
    sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = folder  # for a trial that runs `python -P -m montecard`
    import montecard

    if not Path(montecard.__file__).is_relative_to(folder):
        raise RuntimeError("the main module imports montecard, so the other commit's cannot take its place")


@contextmanager
def at_commit(commit: str = RELEASED) -> Iterator[Callable[..., Any]]:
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
