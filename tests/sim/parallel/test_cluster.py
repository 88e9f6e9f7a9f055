"""A real scheduler and real workers, on the loopback address. The last tests take the cluster apart."""

import socket
import sys
from pathlib import Path

import pandas as pd
import pytest

import montecard
from benchmarks.cluster import local_cluster
from montecard.sim.parallel import cluster as cluster_module
from montecard.sim.parallel.build_fingerprint import source_hash
from montecard.sim.parallel.runner import Progress
from tests.storing import TABLE, command_fixture, figures  # noqa: F401

distributed = pytest.importorskip("distributed")

PYTHON = """
def second(view, moves):
    return moves[min(1, len(moves) - 1)]

def illegal(view):
    return 10**6
"""


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started, distributed.Client(started.address, set_as_default=False) as client:
        started.client = client
        source_hash.cache_clear()
        assert set(client.run(source_hash).values()) == {source_hash()}
        yield started


def after_games(monkeypatch, count, action):
    """Does something, once, in the middle of the next run."""
    heard, actions = [], [action]

    def advance(_, games):
        heard.append(games)
        if sum(heard) > count and actions:
            actions.pop()()

    monkeypatch.setattr(Progress, "advance", advance)
    return actions


def test_users_strategies_travel_and_give_the_local_figures(cluster, command):
    Path("mine.strategy").write_text("extends threshold\nchallenge when pile == 1\n")
    Path("mine.py").write_text(PYTHON)
    run = "run spicy -p mine.strategy -p mine.py:second -p threshold --games 6000 --seed 1"
    local, remote = command(run), command(f"{run} --cluster {cluster.address}")
    assert remote.data == local.data and local.data["firings"][0]["count"] > 0 and remote.games_played == 0


def test_a_function_from_a_notebook_travels(cluster):
    def last(view, moves):
        return moves[len(moves) - 1]

    def run(**how):
        return figures(montecard.run("spicy", [last, "threshold"], games=400, seed=1, **how).to_dict())

    assert run() == run(cluster=cluster.address)


def test_a_users_table_travels(cluster, command):
    Path("clowns.csv").write_text("digit,clowns\n" + "".join(f"{digit},{digit % 3 + 1}\n" for digit in range(10)))
    run = "run rummy111 -p random --rule clowns=clowns.csv --games 100 --seed 1"
    local = command(run)
    assert local.status == 0 and command(f"{run} --cluster {cluster.address}").data == local.data


def test_a_sweep_is_stored_with_its_games(cluster, command):
    sweep = "sweep spicy -p threshold(pile={k}) -p threshold --vary k=1:20 --games 200 --seed 1 --keep-games"
    assert command(f"{sweep} --out a").data == command(f"{sweep} --out b --cluster {cluster.address}").data
    assert pd.read_parquet("a/games").equals(pd.read_parquet("b/games"))


def test_a_failure_on_a_worker_reads_as_it_does_here(cluster, command):
    Path("mine.py").write_text(PYTHON)
    run = "run spicy -p mine.py:illegal -p threshold --seed 1"
    local, remote = command(run), command(f"{run} --cluster {cluster.address}")
    assert (remote.status, remote.said) == (2, local.said)


def test_a_worker_with_another_montecard_is_refused(cluster, command):
    def set_version(version):
        sys.modules["montecard.sim.parallel.build_fingerprint"].VERSION = version

    worker = next(iter(cluster.client.nthreads()))
    cluster.client.run(set_version, "0.0.1", workers=[worker])
    try:
        refused = command(f"run {TABLE} --cluster {cluster.address} --out out")
    finally:
        cluster.client.run(set_version, montecard.__version__)
    assert refused.status == 2 and f"{worker} has montecard 0.0.1" in refused.said and not Path("out").exists()


def test_a_worker_with_another_python_is_refused(cluster, command):
    def set_version(version):
        sys.real_version_info = getattr(sys, "real_version_info", sys.version_info)
        sys.version_info = version or sys.real_version_info

    worker = next(iter(cluster.client.nthreads()))
    cluster.client.run(set_version, (3, 99, 0, "final", 0), workers=[worker])
    try:
        refused = command(f"run {TABLE} --cluster {cluster.address}")
    finally:
        cluster.client.run(set_version, None)
    assert refused.status == 2 and f"{worker} has Python 3.99" in refused.said


def test_a_late_worker_with_another_montecard_adds_nothing(cluster, command, monkeypatch):
    after_games(
        monkeypatch, 10, lambda: monkeypatch.setattr(cluster_module, "build_fingerprint", lambda: {"version": "other"})
    )
    refused = command(f"run {TABLE} --games 1e9 --cluster {cluster.address}")
    assert refused.status == 2 and "a worker that joined has" in refused.said


@pytest.mark.parametrize("listening", [False, True])
def test_a_scheduler_that_does_not_answer_is_an_error(command, monkeypatch, listening):
    monkeypatch.setattr(cluster_module, "ANSWER_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        refused = command(f"run {TABLE} --cluster 127.0.0.1:{port.getsockname()[1]}")
    assert refused.status == 2 and refused.said.startswith("error: no Dask scheduler answered at 127.0.0.1")


def test_without_dask_the_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "montecard[cluster]" in command(f"run {TABLE} --cluster tcp://:").said


def test_a_worker_killed_midway_changes_no_figure(cluster, command, monkeypatch):
    run = f"run {TABLE} --games 2e5 --seed 1"
    local = command(run)
    monkeypatch.setattr(cluster_module.Cluster, "chunk_seconds", 0.02)
    waiting = after_games(monkeypatch, 20_000, cluster.processes[1].kill)
    remote = command(f"{run} --cluster {cluster.address}")
    assert remote.data == local.data and not waiting and len(cluster.client.nthreads()) == 1


def test_a_single_worker_still_does_the_playing(cluster, command):
    cluster.processes[1].kill()
    remote = command(f"run {TABLE} --games 400 --cluster {cluster.address}")
    assert (remote.status, remote.games_played) == (0, 0)


def test_losing_every_worker_is_an_error_and_what_was_played_is_saved(cluster, command, monkeypatch):
    monkeypatch.setattr(cluster_module, "CHECK_SECONDS", 0.1)

    def desert():
        monkeypatch.setattr(cluster_module.Cluster, "deserted_seconds", 0.0)
        for worker in cluster.processes[1:]:
            worker.kill()

    after_games(monkeypatch, 100, desert)
    stopped = command(f"run {TABLE} --games 1e9 --cluster {cluster.address} --out out")
    assert (
        stopped.status == 2
        and "lost all its workers" in stopped.said
        and '"sums"' in Path("out/sums.jsonl").read_text()
    )
    monkeypatch.setattr(cluster_module.Cluster, "join_seconds", 0.2)
    assert "has no workers" in command(f"run {TABLE} --cluster {cluster.address}").said


def test_losing_the_scheduler_is_an_error(cluster, command, monkeypatch):
    cluster.add_workers(1)
    source_hash.cache_clear()
    cluster.client.close()
    after_games(monkeypatch, 100, cluster.processes[0].kill)
    stopped = command(f"run {TABLE} --games 1e9 --cluster {cluster.address}")
    assert stopped.status == 2 and "the scheduler at" in stopped.said and "Traceback" not in stopped.said
