"""Plays blocks (the games of one deal) on parallel workers, in short chunks, and keeps only their sums."""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from montecard.sim.engine.fusing import outlook
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.errors import MontecardError
from montecard.sim.language import carried
from montecard.sim.parallel.joining import joined, parts_of

THREAD_NAME = "montecard"
GROWTH = 16  # a piece is at most so many times the largest that has been timed
LONG_SECONDS = 1.0  # a piece that takes longer was too large, whatever else may have slowed it


class Task(Protocol):
    """Work that can be cut anywhere between blocks. It can be pickled, and called from several threads at once.

    It may have a `kin`, for `joining`.
    """

    @property
    def key(self) -> str:
        """A hash of all that the sums depend on."""

    @property
    def games_per_block(self) -> int: ...

    @property
    def pace(self) -> Hashable:
        """A key shared by tasks whose games take about equally long, so that only one of them need be timed."""

    def __call__(self, first_block: int, blocks: int) -> Tally:
        """The sums of some blocks. A call for no blocks compiles all that is needed."""


@dataclass(frozen=True)
class BlockRange:
    """Blocks `start` to `stop` - 1 of a task."""

    task: Task
    start: int
    stop: int


@dataclass
class Played:
    """The sums and time of a request's first `blocks` blocks: all of them, unless the user interrupted."""

    blocks: int = 0
    tally: Tally = field(default_factory=dict)
    seconds: float = 0.0

    def add(self, other: "Played") -> None:
        self.blocks += other.blocks
        self.seconds += other.seconds
        add_to(self.tally, other.tally)


class Progress:
    """Receives reports of a run's progress. This base class ignores them."""

    def describe(self, text: str) -> None:
        """Receives a description of the current work."""

    def expect(self, games: int) -> None:
        """Is told that `games` more games are about to be played."""

    def advance(self, games: int) -> None:
        """Is told that `games` more games have been played."""

    def check(self) -> None:
        """Is called often while games are played. It may raise KeyboardInterrupt, to stop them as Ctrl-C does."""


class Piece(NamedTuple):
    """Some blocks of the request at `place`. A chunk is one piece, or several that are too small to send alone."""

    place: int
    first: int
    blocks: int


Call = tuple[Task, int, int, tuple[int, int]]  # the first block, the count, and the `outlook`
Answer = list[tuple[Tally, float]] | BaseException
Timed = Callable[[list[Call], Answer], None]


def play_chunk(calls: Sequence[Call]) -> Answer:
    """Each call's sums and seconds. An error is returned, not raised, so that errors are reported in game order."""
    timed = []
    for task, first_block, blocks, ahead in calls:
        outlook.set(ahead)
        began = time.perf_counter()
        try:
            timed.append((task(first_block, blocks), time.perf_counter() - began))
        except MontecardError as error:
            return error
    return timed


class Workers:
    """The `count` threads of this process on which chunks are played."""

    chunk_seconds = 0.2
    least_seconds = 0.005  # below this, handing out a chunk costs more than sharing it saves

    def __init__(self, count: int) -> None:
        self.count = count

    def answers(self, chunks: Iterator[list[Call]], brief: bool, timed: Timed) -> Iterator[Answer]:
        """Plays chunks, which are drawn as workers become free, and yields their answers in order.

        `timed` is called as each chunk ends: joblib polls only every 10 ms, too late to size the next chunks.
        """
        import joblib

        def play_timed(calls: list[Call]) -> Answer:
            timed(calls, answer := play_chunk(calls))
            return answer

        parallel = joblib.Parallel(1 if brief else self.count, backend="threading", batch_size=1, return_as="generator")
        play = joblib.delayed(carried(play_timed))
        return parallel(play(calls) for calls in chunks)

    def check(self) -> None:
        """Raises if the answers will never come."""


@dataclass
class _Timing:
    """The measured time a game for tasks of one `pace`, from which pieces of work are sized.

    Overhead, such as waiting for the interpreter, looks like slow games. Smaller pieces would make that worse, and so
    on down to single blocks, which is why a piece's size has lower bounds.
    """

    least_seconds: float = 0.0  # for a piece: several times what a call costs with no games
    each: float = 1.0  # seconds a game
    best: float = math.inf
    most: int = 1  # the most games timed

    def note(self, games: int, seconds: float, aim: float) -> None:
        # A small piece's time is mostly overhead, unless it was long.
        if 2 * games >= self.most or seconds > aim / 2:
            each = max(seconds, 1e-6) / games
            self.best = min(each, 2 * self.best if seconds > LONG_SECONDS else self.best)
            self.each = each if seconds > LONG_SECONDS else min(each, 4 * self.best)
            # A long piece may only have waited, as for fusing, so the small ones that follow it must be heard.
            self.most = max(int(games * aim / seconds), 1) if seconds > LONG_SECONDS else max(games, self.most)

    def games_in(self, seconds: float) -> float:
        return min(max(seconds, self.least_seconds) / self.each, GROWTH * self.most)


def _warmed_up(task: Task) -> _Timing:
    task(0, 0)
    began = time.thread_time()
    task(0, 0)
    return _Timing(min(8 * (time.thread_time() - began), LONG_SECONDS / 2))


class Runner:
    """Plays ranges of blocks on workers. After Ctrl-C, `interrupted` is set and `play` returns what it has at once."""

    most_games = math.inf  # in a piece
    backlog = 100  # chunks for each worker that may wait to be added up

    def __init__(self, jobs: int | Workers, progress: Progress | None = None) -> None:
        self.workers = jobs if isinstance(jobs, Workers) else Workers(jobs)
        self.progress = progress or Progress()
        self.interrupted = False
        self._timings: dict[Hashable, _Timing] = {}  # by pace

    @property
    def jobs(self) -> int:
        return self.workers.count

    def play(self, requests: Sequence[BlockRange]) -> list[Played]:
        """Plays all the requests as one stream of chunks, so that many small ones keep the workers as busy as one."""
        results = [Played() for _ in requests]
        if self.interrupted or not requests:
            return results
        mail: queue.SimpleQueue[Any] = queue.SimpleQueue()
        halt = threading.Event()
        try:
            for request in requests:
                request.task.key  # noqa: B018, since it may train a player, which must be here, where Ctrl-C is heard
            self.progress.expect(_games_in(requests))
            # Neither the compiler nor a kernel hears Ctrl-C, so the main thread only waits and adds up.
            work = carried(self._work)
            threading.Thread(target=work, args=(requests, mail, halt), name=THREAD_NAME, daemon=True).start()
            while (letter := self._next_letter(mail)) is not None:
                place, part = letter
                whole = Played()
                whole.add(results[place])
                whole.add(part)
                results[place] = whole  # in one step, so that Ctrl-C cannot part the count from the sums
                self.progress.advance(part.blocks * requests[place].task.games_per_block)
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            halt.set()
        return results

    def _arrived(self, request: BlockRange, first_block: int, part: Played) -> None:
        """A hook called for each piece, in order, on a thread safe from Ctrl-C. It may set `interrupted`."""

    def _next_letter(self, mail: queue.SimpleQueue[Any]) -> tuple[int, Played] | None:
        while True:
            self.progress.check()
            self.workers.check()
            try:
                letter = mail.get(timeout=0.1)  # a wait without end misses Ctrl-C on some systems
            except queue.Empty:
                continue
            if isinstance(letter, BaseException):
                raise letter
            return letter

    def _work(self, requests: Sequence[BlockRange], mail: queue.SimpleQueue[Any], halt: threading.Event) -> None:
        try:
            joints = joined(requests)
            ranges = [BlockRange(joint.task, joint.start, joint.stop) for joint in joints]
            for pace, task in {each.task.pace: each.task for each in ranges}.items():
                if halt.is_set():
                    return
                if pace not in self._timings:
                    self._timings[pace] = _warmed_up(task)
            clock = time.perf_counter()
            # After a halt the chunks under way are still taken, since joblib complains of any that are left.
            for chunk, answer in self._answers(ranges, halt):
                if isinstance(answer, BaseException):
                    mail.put(answer)
                    halt.set()
                elif not halt.is_set():
                    before, clock = clock, time.perf_counter()
                    for (place, first, blocks), (tally, _) in zip(chunk, answer, strict=True):
                        places = joints[place].places
                        for member, own in zip(places, parts_of(tally), strict=True):
                            part = Played(blocks, own, (clock - before) / len(chunk) / len(places))
                            self._arrived(requests[member], first, part)
                            mail.put((member, part))
                    if self.interrupted:
                        halt.set()
            mail.put(None)
        except BaseException as error:
            mail.put(error)

    def _answers(self, requests: Sequence[BlockRange], halt: threading.Event) -> Iterator[tuple[list[Piece], Answer]]:
        """Yields chunks with their answers, in rounds that end if the worker count changes or answers pile up."""
        chunks, handed_out = self._chunks(requests), deque[list[Piece]]()
        brief, finished = self._is_brief(requests), threading.Event()

        def one_round(jobs: int) -> Iterator[list[Call]]:
            while not halt.is_set() and self.jobs == jobs and len(handed_out) < self.backlog * jobs:
                if (chunk := next(chunks, None)) is None:
                    finished.set()
                    return
                handed_out.append(chunk)
                yield [
                    (requests[place].task, first, blocks, (requests[place].stop - first - blocks, jobs))
                    for place, first, blocks in chunk
                ]

        while not (finished.is_set() or halt.is_set()):
            for answer in self.workers.answers(one_round(self.jobs), brief, self._timed):
                yield handed_out.popleft(), answer

    def _timed(self, calls: list[Call], answer: Answer) -> None:
        if not isinstance(answer, BaseException):
            for (task, _, blocks, _), (_, seconds) in zip(calls, answer, strict=True):
                self._timings[task.pace].note(blocks * task.games_per_block, seconds, self.workers.chunk_seconds)

    def _is_brief(self, requests: Sequence[BlockRange]) -> bool:
        """Whether the work would be over before threads were of use."""
        seconds = sum(self._timings[request.task.pace].each * _games_in([request]) for request in requests)
        return seconds < 4 * self.workers.least_seconds

    def _chunks(self, requests: Sequence[BlockRange]) -> Iterator[list[Piece]]:
        """Cuts the requests into chunks by the timings so far, smaller at the end so workers finish together."""
        games_left, workers = _games_in(requests), self.workers
        chunk, planned = list[Piece](), 0.0
        for place, request in enumerate(requests):
            first, size, timing = request.start, request.task.games_per_block, self._timings[request.task.pace]
            while first < request.stop:
                each = timing.each
                seconds = min(workers.chunk_seconds, max(games_left * each / (2 * self.jobs), workers.least_seconds))
                games = int(min(timing.games_in(seconds), self.most_games))
                blocks = max(1, min(games // size, request.stop - first))
                chunk.append(Piece(place, first, blocks))
                first, games_left, planned = first + blocks, games_left - blocks * size, planned + blocks * size * each
                if first < request.stop or planned >= max(seconds / 2, workers.least_seconds):
                    yield chunk
                    chunk, planned = [], 0.0
        if chunk:
            yield chunk


def _games_in(requests: Sequence[BlockRange]) -> int:
    return sum((each.stop - each.start) * each.task.games_per_block for each in requests)
