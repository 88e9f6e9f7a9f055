"""Two cores against one, and the share of a run that holds the interpreter's lock, which bounds all further cores."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any
from unittest import mock

from numba.core.registry import CPUDispatcher

import montecard
from benchmarks.measure import games_a_second, ratio_of, report, side_by_side

GAMES = 1_000_000
TABLES = {"four `threshold`": ["threshold"], "a text rule among them": ["threshold but never pass", "threshold"]}


def locked_share(strategies: Sequence[str]) -> float:
    """The share of processor time outside compiled code, less a shorter run's start and end."""
    call, inside = CPUDispatcher.__call__, []

    def timed(*arguments: Any) -> Any:
        began = time.thread_time()
        result = call(*arguments)
        inside.append(time.thread_time() - began)
        return result

    def seconds(games: int) -> tuple[float, float]:
        inside.clear()
        began = time.process_time()
        montecard.run("spicy", strategies, games=games, seed=1, jobs=2)
        whole = time.process_time() - began
        return whole - sum(inside), whole

    with mock.patch.object(CPUDispatcher, "__call__", timed):
        (fixed, short), (locked, whole) = seconds(GAMES // 2), seconds(3 * GAMES)
    return (locked - fixed) / (whole - short)


def cores_kept_busy() -> float:
    """Processor time over the wait. What it leaves out is the machine's: that two busy cores slow each other."""
    clock, processor = time.perf_counter(), time.process_time()
    montecard.run("spicy", ["threshold"], games=GAMES, seed=1, jobs=2)
    return (time.process_time() - processor) / (time.perf_counter() - clock)


def main() -> None:
    for name, table in TABLES.items():
        games_a_second("spicy", table, 3 * GAMES)  # long enough to be fused
        share = side_by_side({name: partial(locked_share, table)}, rounds=2)[name]
        report(f"{name}: share that holds the lock", share, ".2%", most=0.02)
    one = partial(games_a_second, "spicy", ["threshold"], GAMES // 2)
    two = partial(games_a_second, "spicy", ["threshold"], GAMES, jobs=2)
    report("two cores over one", ratio_of(two, one, 15), least=1.8)
    report("cores kept busy", side_by_side({"busy": cores_kept_busy})["busy"])
