"""The share of two cores' time that is left idle by small claims, a study and the drawing of its report

A core is busy while it plays a chunk. So the figure does not depend on what else the machine is doing.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import montecard
from benchmarks.measure import report
from montecard.reports.forms.folder import report_files
from montecard.reports.pages import page_of
from montecard.sim.parallel import runner

CORES = 2


def idle_share(work: Callable[[], Any]) -> float:
    """The share of the cores' time in which no chunk is played, from the first chunk's start to the last one's end."""
    spans, play = list[tuple[float, float]](), runner.play_chunk

    def timed(calls: Any) -> Any:
        began, answer = time.perf_counter(), play(calls)
        spans.append((began, time.perf_counter()))
        return answer

    with mock.patch.object(runner, "play_chunk", timed):
        work()
    whole = max(end for _, end in spans) - min(start for start, _ in spans)
    return 1 - sum(end - start for start, end in spans) / (CORES * whole)


def main() -> None:
    for field in ("crowd", "expert"):
        claim = partial(montecard.claim, "spicy", strategy=f"{field} but challenge when pile >= 3", beats=field)
        shares = [idle_share(partial(claim, seed=seed, jobs=CORES)) for seed in range(6)][1:]
        report(f"a claim among {field}: idle", sorted(shares)[2], ".1%")
    study = partial(montecard.study, "spicy", featured=True, quick=True, seed=1, jobs=CORES)
    page = page_of(study().to_dict())
    report("Spicy's featured questions, with --quick: idle", idle_share(study), ".1%")
    for jobs in (1, CORES):
        began = time.perf_counter()
        report_files(page, jobs)
        report(f"drawing their report with {jobs} of the cores: seconds", time.perf_counter() - began, ".1f")
