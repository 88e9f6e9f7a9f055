"""Plays chunks (batches of games) on a Dask cluster, through joblib's Dask back end."""

import asyncio
import functools
import logging
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from montecard.sim.errors import InputError, MontecardError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parallel.build_fingerprint import build_fingerprint, describe_build
from montecard.sim.parallel.runner import Answer, Call, Task, Timed, Workers, play_chunk

ANSWER_SECONDS = 5.0  # for a scheduler's first answer
PATIENCE_SECONDS = 60.0  # for any later one
CHECK_SECONDS = 1.0
PYTHON = "{}.{}".format(*sys.version_info)  # functions travel as bytecode, which differs from one to the next

Parcel = tuple[bytes, int, int, tuple[int, int]]  # a Call whose task is pickled

_loading = threading.Lock()


@functools.lru_cache(maxsize=64)
def _loaded(parcel: bytes) -> Task:
    task = pickle.loads(parcel)
    task(0, 0)  # so that compiling is not timed as play
    return task


def play_parcels(parcels: list[Parcel]) -> Answer:
    """Plays a chunk on a worker. Tasks come pickled, so that the scheduler needs neither montecard nor users' code."""
    try:
        with _loading:
            calls = [(_loaded(parcel), first, blocks, ahead) for parcel, first, blocks, ahead in parcels]
    except MontecardError as error:
        return error
    except Exception as error:
        return MontecardError(
            tr("a worker could not load the job ({name}: {error})", name=type(error).__name__, error=error)
        )
    return play_chunk(calls)


def _visitor() -> Callable[..., Any]:
    """Returns the function that workers run. It is pickled by value, so it runs even where montecard is missing."""

    def visit(wanted: dict[str, str], parcels: list[Parcel]) -> Any:
        if (python := "{}.{}".format(*sys.version_info)) != PYTHON:
            return {"python": python}
        try:
            from montecard.sim.parallel.build_fingerprint import build_fingerprint
        except ImportError:
            return {}
        if build_fingerprint() != wanted:
            return build_fingerprint()
        from montecard.sim.parallel.cluster import play_parcels

        return play_parcels(parcels)

    return visit


def _mismatch(worker: str, found: dict[str, str]) -> InputError:
    if "python" in found:
        message = msg("{worker} has Python {other}, and this is Python {own}. Start every worker with the same Python")
        return InputError(tr(message, worker=worker, other=found["python"], own=PYTHON), code="cluster_failed")
    has = describe_build(found) if found else tr("no montecard")
    message = msg("{worker} has {has}. Install the same montecard on every worker, and start them again")
    return refusal("cluster_failed", message, worker=worker, has=has)


def _backend(cluster: "Cluster") -> Any:
    from joblib._dask import DaskDistributedBackend

    class Backend(DaskDistributedBackend):
        def effective_n_jobs(self, n_jobs: int) -> int:
            """At least 2, since with one job joblib would play locally and not on the cluster."""
            return max(cluster.count, 2)

    return Backend(client=cluster.client)


class Cluster(Workers):
    """The workers of a Dask scheduler."""

    chunk_seconds = 0.5
    least_seconds = 0.05
    join_seconds = 5.0  # for a first worker to join
    deserted_seconds = 60.0  # for one to come back, once all have gone

    def __init__(self, client: Any, address: str) -> None:
        super().__init__(1)
        self.client, self.address = client, address
        self._backend: Any = None
        self._checked_at = self._manned_at = time.monotonic()

    def greet(self) -> None:
        """Waits for a worker, and checks that all workers have this machine's Python version and montecard build."""
        try:
            self.client.wait_for_workers(1, timeout=self.join_seconds)
        except TimeoutError:
            message = msg("the scheduler at {address} has no workers. Start one with: dask worker {address}")
            raise refusal("cluster_failed", message, address=self.address) from None
        # Dask's own answer comes first, since another Python may crash on any function that it is sent.
        for worker, versions in self.client.get_versions()["workers"].items():
            if (python := ".".join(versions["host"]["python"].split(".")[:2])) != PYTHON:
                raise _mismatch(tr("the worker at {address}", address=worker), {"python": python})
        found = self.client.run(
            _visitor(), build_fingerprint(), [], on_error="return", callback_timeout=PATIENCE_SECONDS
        )
        for worker, answer in found.items():
            if isinstance(answer, dict):
                raise _mismatch(tr("the worker at {address}", address=worker), answer)
        self._count_workers()

    def answers(self, chunks: Iterator[list[Call]], brief: bool, timed: Timed) -> Iterator[Answer]:
        import joblib
        from distributed.protocol.pickle import dumps

        last: list[Any] = [None, b""]

        def parcel(task: Task) -> bytes:
            if task is not last[0]:
                try:
                    last[:] = task, dumps(task)
                except Exception as error:
                    raise refusal(
                        "cluster_failed", "this job cannot be sent to a cluster ({error})", error=error
                    ) from None
            return last[1]

        visit, self._backend = joblib.delayed(_visitor()), _backend(self)
        jobs = max(self.count, 2)
        parallel = joblib.Parallel(jobs, self._backend, "generator", batch_size=1, pre_dispatch=3 * self.count + 1)
        under_way = deque[list[Call]]()

        def sent(chunk: list[Call]) -> Any:
            under_way.append(chunk)
            return visit(build_fingerprint(), [(parcel(task), *blocks) for task, *blocks in chunk])

        with self.failures_in_words():
            for reply in parallel(map(sent, chunks)):
                answer = _mismatch(tr("a worker that joined"), reply) if isinstance(reply, dict) else reply
                timed(under_way.popleft(), answer)
                yield answer

    @contextmanager
    def failures_in_words(self) -> Iterator[None]:
        try:
            yield
        except MontecardError:
            raise
        except Exception as error:
            if self.client.status != "running" or isinstance(error, OSError):
                raise self._stopped(tr("no longer answers")) from None
            raise self._stopped(tr("gave up a chunk ({error})", error=f"{type(error).__name__}: {error}")) from error

    def check(self) -> None:
        """Raises if the cluster is gone or has given up a chunk, for which joblib would wait for ever."""
        if time.monotonic() < self._checked_at + CHECK_SECONDS:
            return
        with self.failures_in_words():
            if self.client.status != "running":
                raise ConnectionError
            self._count_workers()
        if any(future.status in ("error", "cancelled") for future in list(self.client.futures.values())):
            raise self._stopped(tr("gave up a chunk: workers died each time that they played it, or it was cancelled"))
        if self._checked_at > self._manned_at + self.deserted_seconds:
            raise self._stopped(tr("has lost all its workers"))

    def _count_workers(self) -> None:
        threads = sum(self.client.nthreads(callback_timeout=PATIENCE_SECONDS).values())
        self._checked_at = time.monotonic()
        if threads:
            self.count, self._manned_at = threads, self._checked_at

    def _stopped(self, what: str) -> MontecardError:
        message = msg("the scheduler at {address} {what}. With --out, the same command goes on from here")
        return MontecardError(tr(message, address=self.address, what=what))

    def close(self) -> None:
        with suppress(Exception):
            self.client.close(timeout=0.5)
        if (parallel := getattr(self._backend, "parallel", None)) is not None:
            parallel._aborting = True  # frees the thread that waits for answers


def _knock(address: str) -> None:
    """Raises unless the address answers in time. A Dask client would wait for ever at a silent open port."""
    from distributed import Security
    from distributed.comm import connect

    async def knock() -> None:
        comm = await connect(address, timeout=ANSWER_SECONDS, **Security().get_connection_args("client"))
        await comm.close()

    # On a thread, since a notebook's own is already running a loop.
    pool = ThreadPoolExecutor(1)
    try:
        pool.submit(asyncio.run, asyncio.wait_for(knock(), ANSWER_SECONDS)).result()
    finally:
        pool.shutdown(wait=False)


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Silences a logger within the `with` block. Dask logs tracebacks for failures that we report in a sentence."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


@contextmanager
def connected(address: Any) -> Iterator[Cluster]:
    """The cluster at an address, checked and open for the length of the block."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise refusal(
            "cluster_failed", '--cluster needs Dask. Install it with: pip install "montecard[cluster]"'
        ) from None
    try:
        address = address.strip()
        host, port = get_address_host_port(address)
        if not (host and 0 < port < 1 << 16):
            raise ValueError
    except Exception:
        example = tr("such as tcp://10.0.0.5:8786")
        message = msg("--cluster takes a scheduler's address, {example}, not {address}")
        raise refusal("cluster_failed", message, example=example, address=quoted(address)) from None
    with _quiet("distributed"), _quiet("distributed.client"), _quiet("tornado.application"):
        try:
            _knock(address)
            cluster = Cluster(Client(address, timeout=ANSWER_SECONDS, set_as_default=False), address)
        except Exception:
            message = msg(
                "no Dask scheduler answered at {address} within {answer_seconds:g} seconds. Give the address "
                "that `dask scheduler` prints when it starts"
            )
            raise refusal("cluster_failed", message, address=address, answer_seconds=ANSWER_SECONDS) from None
        try:
            with cluster.failures_in_words():
                cluster.greet()
            yield cluster
        finally:
            cluster.close()
