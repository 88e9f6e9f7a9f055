"""Kills commands at random moments until they end, and prints what came of it: FOLDER COMMAND...

Each attempt is a fork of this process, which has played the command unbroken and so has nothing left to load.
"""

import contextlib
import io
import json
import os
import random
import shlex
import signal
import sys
import time
from pathlib import Path

from montecard.analyses.store import resuming
from montecard.cli import invoke
from montecard.reports.forms import folder as report_folder
from montecard.sim.parallel.runner import Workers
from tests.storing import stand_in_report, watching_all

ATTEMPTS = 6


def quietly(arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        return invoke(arguments)


def attempt(arguments, games_allowed, delay):
    """Whether it ended, and its games. It is killed a moment after so many, since a clock would follow the load."""
    heard, told = os.pipe()
    if not (process := os.fork()):
        with watching_all(lambda games: os.write(told, b"%d\n" % games)):
            os._exit(quietly(arguments))
    os.close(told)
    played = 0
    with os.fdopen(heard) as lines:
        for line in lines:
            played += int(line)
            if played - int(line) <= games_allowed < played:
                time.sleep(delay)
                os.kill(process, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status == 0, played


def survive(folder, text, rng):
    counts = []
    with watching_all(counts.append):
        quietly([*shlex.split(text), "--out", str(folder / "unbroken")])
    needed = sum(counts)
    arguments, played = [*shlex.split(text), "--out", str(folder / "killed")], []
    while True:
        allowed = rng.uniform(0, 2 * needed / ATTEMPTS) if len(played) < 3 * ATTEMPTS else float("inf")
        ended, games = attempt(arguments, allowed, rng.uniform(0, 0.01))
        played.append(games)
        if ended:
            return {"needed": needed, "played": played}


if __name__ == "__main__":
    report_folder.report_files = stand_in_report
    resuming.SAVE_SECONDS, Workers.chunk_seconds = 0.002, 0.01  # so that most kills fall in or near a save
    texts = enumerate(sys.argv[2:])
    print(json.dumps([survive(Path(sys.argv[1], str(place)), text, random.Random(place)) for place, text in texts]))
