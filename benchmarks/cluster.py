"""Two one-core Dask workers against two local threads, and what a chunk costs the scheduler and the client."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import games_a_second, report, side_by_side
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.play.run import RunTask
from montecard.sim.parallel.cluster import Cluster, connected
from montecard.sim.parallel.runner import BlockRange, Runner

TABLE = ["threshold(pile=3)", "threshold"]
SECONDS, CHUNKS = 15, 2000
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass
class LocalCluster:
    """A scheduler, which is the first of `processes`, and its workers, in a folder that has no user's files."""

    folder: str
    address: str = ""
    processes: list[subprocess.Popen] = field(default_factory=list)

    def start(self, *arguments: str) -> subprocess.Popen:
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_workers(self, count: int) -> None:
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            for _ in range(count):
                self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder)
            client.wait_for_workers(wanted, timeout=120)


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """Starts a scheduler and so many workers on this computer, and stops them afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        cluster, note = LocalCluster(folder), Path(folder, "scheduler.json")
        try:
            scheduler = cluster.start("scheduler", "--port", "0", "--scheduler-file", str(note))
            while not cluster.address:
                if scheduler.poll() is not None:
                    raise RuntimeError("the scheduler did not start")
                try:
                    cluster.address = json.loads(note.read_text())["address"]
                except (OSError, ValueError):
                    time.sleep(0.05)
            if workers:
                cluster.add_workers(workers)
            yield cluster
        finally:
            for process in cluster.processes:
                process.kill()
                process.wait()


def chunk_costs(address: str) -> tuple[float, float]:
    """Processor seconds a chunk, for the scheduler and for the client, from chunks of one block."""
    task = RunTask(set_up("spicy", TABLE, 4, None, 1))
    with connected(address) as workers:
        runner = Runner(workers)
        runner.most_games, workers.least_seconds = 1, 0
        runner.play([BlockRange(task, 0, 20)])
        scheduler, client = workers.client.run_on_scheduler(time.process_time), time.process_time()
        runner.play([BlockRange(task, 0, CHUNKS)])
        scheduler, client = workers.client.run_on_scheduler(time.process_time) - scheduler, time.process_time() - client
    return scheduler / CHUNKS, client / CHUNKS


def main() -> None:
    games = int(SECONDS * games_a_second("spicy", TABLE, 10**6, jobs=2, players=4))
    with local_cluster(2) as cluster:
        speeds = side_by_side(
            {
                "threads": lambda: games_a_second("spicy", TABLE, games, jobs=2, players=4),
                "workers": lambda: games_a_second("spicy", TABLE, games, players=4, cluster=cluster.address),
            },
            rounds=3,
        )
        scheduler, client = chunk_costs(cluster.address)
    report("two workers' speed over two threads'", speeds["workers"] / speeds["threads"], ".0%", least=0.8)
    report("a chunk's cost to the scheduler, ms", 1000 * scheduler)
    report("a chunk's cost to the client, ms", 1000 * client)
    report("cores that the busier of the two can feed", Cluster.chunk_seconds / max(scheduler, client), ",.0f")
