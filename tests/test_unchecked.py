"""All other tests force bounds checks. These play on the kernels that users run, which have none."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from montecard.analyses.experiment.setup import set_up
from montecard.sim.compiler.internals import checks_everything
from montecard.sim.games import BUILT_IN
from tests.analyses.play.test_replay import transcript

ROOT = Path(__file__).parents[1]


def played(name):
    """The transcript comes from the driver that records events; a run uses the other one."""
    rows = set_up(name, ["expert", "casual", "random"], 3, None, 1).play(0, 60).rows
    return ascii([transcript(name), rows.tolist()])


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_unchecked_kernels_play_the_same_games(name):
    script = f"from {__name__} import *; assert not checks_everything(); print(played({name!r}))"
    usual = {key: value for key, value in os.environ.items() if key != "NUMBA_BOUNDSCHECK"}
    done = subprocess.run([sys.executable, "-c", script], env=usual, cwd=ROOT, capture_output=True, text=True)
    assert checks_everything()
    assert done.stdout.strip() == played(name), done.stderr
