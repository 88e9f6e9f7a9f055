"""Peak memory at ten times the games, for a plain run and for each kind of kept rows."""

import subprocess
import sys
import tempfile

from benchmarks.measure import MONTECARD, report

# A child's peak is never below that of the process that started it, so a small one does.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def peak_megabytes(games: int, keep: str) -> float:
    """The peak memory of a whole run, with the `--keep-` flag that is given."""
    with tempfile.TemporaryDirectory() as folder:
        run = [*MONTECARD, "run", "spicy", "-p", "threshold", "--games", str(games), "--seed", "1", "--jobs", "2"]
        run += ["--out", folder, keep] if keep else []
        peak = int(subprocess.run([sys.executable, "-c", PEAK, *run], check=True, capture_output=True).stdout)
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    for keep, games in (("", 10**6), ("--keep-games", 10**6), ("--keep-events", 10**5), ("--keep-decisions", 10**4)):
        peak_megabytes(100, keep)  # compiling takes more memory than playing
        name, small, large = keep or "a run", peak_megabytes(games, keep), peak_megabytes(10 * games, keep)
        report(f"{name}: peak at {games:,} games, MB", small, ",.0f")
        report(f"{name}: peak at {10 * games:,} over that at {games:,}", large / small, most=1.1)
