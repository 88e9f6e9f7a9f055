"""Four `threshold` players of Spicy, against the same game in C, on one core."""

import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import games_a_second, report, side_by_side

GAMES, LONG_RUN = 1_000_000, 10_000_000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "spicy_limit"), Path(__file__).with_name("spicy_limit.c")
        subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", program], check=True)

        def in_c() -> float:
            figures = json.loads(subprocess.run([program, str(GAMES)], check=True, capture_output=True).stdout)
            return figures["games"] / figures["seconds"]

        run = partial(games_a_second, "spicy", ["threshold"])
        report(f"{LONG_RUN:,} games, with the wait for fusing: games a second", run(LONG_RUN), ",.0f")
        speeds = side_by_side({"C": in_c, "montecard": partial(run, GAMES)}, rounds=15)
    for name, speed in speeds.items():
        report(f"{name}: games a second", speed, ",.0f")
    report("as a share of C", speeds["montecard"] / speeds["C"], ".0%", least=0.7)
