"""Runs the app's commands (questions) as background jobs, which show progress, are stored, and resume on restart."""

import logging
import shutil
import statistics
import threading
import time
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import montecard
from montecard.analyses.results.shared import Values
from montecard.analyses.store.disk import writing
from montecard.analyses.store.manifest import RESULT
from montecard.app.published import published
from montecard.app.workspace import FILES, QUESTIONS, RESULTS, Missing, Repository, gate, is_plain_name, new_name
from montecard.jobs import Job
from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.language import language, msg, speaking, tr
from montecard.sim.model.game import Game

RUNNING, DONE, STOPPED, FAILED = "running", "done", "stopped", "failed"
PUBLISHED = "published"
COMMANDS = ("claim", "sweep", "tune", "advise", "guide", "fit", "balance", PUBLISHED)
CLOSING_SECONDS, GLANCE_SECONDS = 3.0, 0.1
PACE_MEMORY = 5  # questions of one kind, by which the next one's time is judged


@dataclass(frozen=True)
class Waiting:
    """What a job is doing, and the `share` of its games that are played, if that is known."""

    doing: str
    games: int = 0
    share: float | None = None


class JobMonitor:
    """Tracks a job's progress. The job counts as compiling if any compilation began since it last advanced."""

    compiled_at = 0.0

    @classmethod
    def hear_compiler(cls) -> None:
        cls.compiled_at = time.monotonic()

    def __init__(self, job: Job | None = None) -> None:
        self.job, self.cancelled, self.ended = job, False, threading.Event()
        self._games, self._moved_at = 0, time.monotonic()

    def cancel(self) -> None:
        self.cancelled = True
        if self.job:
            self.job.cancel()

    def waiting(self) -> Waiting:
        if self.job is None:
            return Waiting(tr("Getting ready"))
        told = self.job.progress
        if told["games"] != self._games:
            self._games, self._moved_at = told["games"], time.monotonic()
        if self.compiled_at > self._moved_at and not (told["games"] and told["games"] >= told["expected"]):
            return Waiting(tr("Compiling. This happens only the first time."), told["games"])
        share = told["games"] / told["expected"] if 0 < told["games"] < told["expected"] else None
        return Waiting(tr(told["doing"]) or tr("Playing games"), told["games"], share)


@dataclass(frozen=True)
class Asked:
    """A stored question: the call `montecard.COMMAND(game, **options)`. A command-line result has no `command`.

    `fields` is what was typed on `screen`. `after` names the `fit`, with the options `fit`, that must finish first. For
    a review, `sitting` names the played game. It was `expected` to take so many seconds, and `took` so many.
    """

    command: str = ""
    game: str = ""
    options: Values = field(default_factory=dict)
    title: str = ""
    screen: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)
    after: str = ""
    sitting: str = ""
    state: str = DONE
    error: str = ""
    language: str = field(default_factory=language)
    time: float = field(default_factory=time.time)
    fit: Values | None = None
    expected: float = 0.0
    took: float = 0.0

    def is_like(self, other: "Asked") -> bool:
        return (self.command, self.game, self.options) == (other.command, other.game, other.options)


class Questions:
    """The workspace's questions, and the jobs of those that are being answered."""

    def __init__(self, games: dict[str, Game]) -> None:
        self.games, self._repository = games, Repository(QUESTIONS, Asked)
        self._runs: dict[str, JobMonitor] = {}
        self._deleted: set[str] = set()  # those whose deleting is under way
        self._lock, self._asking, self._closing = threading.RLock(), threading.RLock(), False
        self._paces: dict[tuple[str, str], list[float]] = {}
        for asked in sorted(self._repository.all().values(), key=lambda each: each.time):
            self._note_pace(asked)

    def _note_pace(self, asked: Asked) -> None:
        if asked.state == DONE:
            paces = self._paces.setdefault((asked.command, asked.game), [])
            paces += [asked.took / asked.expected] if asked.took and asked.expected else []

    def pace(self, asked: Asked) -> float | None:
        """How many times as long as expected such questions have taken here; None before the first is answered."""
        paces = self._paces.get((asked.command, asked.game))
        return None if paces is None else statistics.median_low(paces[-PACE_MEMORY:] or [1])

    def get(self, name: str) -> Asked:
        if asked := self._repository.get(name):
            return asked
        if is_plain_name(name) and (file := RESULTS / name / RESULT).is_file():
            return Asked(time=file.stat().st_mtime)
        raise Missing(name)

    def all(self) -> dict[str, Asked]:
        """All questions by name, the newest first."""
        stored = {file.parent.name: Asked(time=file.stat().st_mtime) for file in RESULTS.glob(f"*/{RESULT}")}
        return dict(sorted((stored | self._repository.all()).items(), key=lambda pair: -pair[1].time))

    def latest(self, command: str, game: str) -> Asked | None:
        """The last question of a kind about a game, of those that did not fail."""
        alike = [each for each in self._repository.all().values() if (each.command, each.game) == (command, game)]
        return max((each for each in alike if each.state != FAILED), key=lambda each: each.time, default=None)

    def waiting(self, name: str) -> Waiting | None:
        if not (run := self._runs.get(name)):
            return None
        if not run.job and (earlier := self.waiting(self.get(name).after)):
            return replace(earlier, doing=tr("Fitting players to your club's results"))
        return Waiting(tr("Stopping")) if run.cancelled else run.waiting()

    @property
    def running(self) -> int:
        return len(self._runs)

    def _start(self, name: str, asked: Asked) -> Job:
        if asked.command not in COMMANDS or asked.game not in self.games:
            message = msg("Start the app with the file of the game {game} to go on.")
            raise refusal("wrong_game", message, game=quoted(asked.game))
        gate(Path(asked.options.get("save", FILES)))
        command = published if asked.command == PUBLISHED else getattr(montecard, asked.command)
        options = asked.options | {"out": RESULTS / name, "cluster": None}
        return montecard.start(command, self.games[asked.game], **options)

    def ask(self, asked: Asked) -> str:
        """Starts a question unless the same is running, and returns its name. Bad input raises, and stores nothing."""
        with self._asking:
            for name, run in list(self._runs.items()):
                if not run.cancelled and (other := self._repository.get(name)) and other.is_like(asked):
                    return name
            name, run = new_name(asked.command), JobMonitor()
            run.job = None if asked.after else self._start(name, asked)
            self._follow(name, asked, run, is_timed=not asked.after)
            return name

    def ask_once(self, asked: Asked) -> str:
        """Like `ask`, but returns an identical earlier question if there is one, and resumes it if unfinished."""
        for name, other in self._repository.all().items():
            if other.is_like(asked):
                if other.state != DONE:
                    self.go_on(name)
                return name
        return self.ask(asked)

    def go_on(self, name: str, **options: Any) -> None:
        """Goes on with a question from what its folder holds, perhaps with larger options."""
        with self._asking:
            if (run := self._runs.get(name)) and run.cancelled:
                run.ended.wait()
            if name not in self._runs:
                asked = self.get(name)
                if (earlier := self._repository.get(asked.after)) and earlier.state != DONE:
                    self.go_on(asked.after)
                elif asked.fit and not earlier and not Path(asked.fit["save"]).is_file():  # the fit was deleted
                    asked = replace(asked, after=self.ask_once(Asked("fit", asked.game, asked.fit)))
                self._follow(name, replace(asked, options=asked.options | options), JobMonitor())

    def _follow(self, name: str, asked: Asked, run: JobMonitor, is_timed: bool = False) -> None:
        with self._lock:
            self._repository.put(name, replace(asked, state=RUNNING, error=""))
            self._runs[name] = run
        work = (self._see_out, name, asked, run, is_timed)
        threading.Thread(target=copy_context().run, args=work, daemon=True).start()

    def _answer(self, name: str, asked: Asked, run: JobMonitor) -> str:
        earlier = self._runs.get(asked.after)
        while earlier and not earlier.ended.wait(GLANCE_SECONDS):
            if run.cancelled:
                return STOPPED
        if earlier and earlier.cancelled:
            return STOPPED
        if (first := self._repository.get(asked.after)) and first.state != DONE:
            if first.state == FAILED:
                raise MontecardError(first.error)
            return STOPPED
        run.job = run.job or self._start(name, asked)
        if run.cancelled:
            run.job.cancel()
        return STOPPED if run.job.result().partial else DONE

    def _see_out(self, name: str, asked: Asked, run: JobMonitor, is_timed: bool) -> None:
        state, error, began = FAILED, "", time.monotonic()
        try:
            with speaking(asked.language):
                state = self._answer(name, asked, run)
        except MontecardError as failure:
            state, error = (STOPPED, "") if run.cancelled else (FAILED, str(failure))
        except Exception as failure:
            logging.getLogger("montecard").exception(name)
            error = f"{type(failure).__name__}: {failure}"
        with self._lock:
            try:
                if not (self._closing and state != DONE) and (now := self._repository.get(name)):
                    # The first question of a kind also compiles, which says nothing of the next.
                    is_typical = is_timed and state == DONE and self.pace(now) is not None
                    now = replace(now, state=state, error=error, took=(time.monotonic() - began) * is_typical)
                    self._repository.put(name, now)
                    self._note_pace(now)
            finally:
                del self._runs[name]
                run.ended.set()

    def cancel(self, name: str) -> None:
        """Stops a question, and the fit that it waits for unless another waits for that too."""
        with self._lock:
            after = self.get(name).after
            if run := self._runs.get(name):
                run.cancel()
            others = [self._repository.get(other) for other, each in self._runs.items() if not each.cancelled]
            if (fit := self._runs.get(after)) and not any(other and other.after == after for other in others):
                fit.cancel()

    def rename(self, name: str, title: str) -> None:
        with self._lock:
            self._repository.put(name, replace(self.get(name), title=title))

    def delete(self, name: str) -> None:
        self._deleted.add(name)
        try:
            self._delete(name)
        finally:
            self._deleted.discard(name)

    def _delete(self, name: str) -> None:
        self.cancel(name)
        if run := self._runs.get(name):
            run.ended.wait()
        with self._lock, writing(RESULTS / name):
            if (RESULTS / name).exists():
                shutil.rmtree(RESULTS / name)
            self._repository.remove(name)

    def is_there(self, name: str) -> bool:
        """Whether a question is there, and is not being deleted."""
        with suppress(Missing):
            return name not in self._deleted and bool(self.get(name))
        return False

    def resume(self) -> None:
        """Resumes the questions that were running when the app last ended."""
        for name, asked in reversed(self.all().items()):
            if asked.state == RUNNING:
                self.go_on(name)

    def close(self) -> None:
        """Stops all jobs. They save their games, and stay marked as running so that they resume at the next start."""
        self._closing, runs = True, list(self._runs.values())
        for run in runs:
            run.cancel()
        for run in runs:
            run.ended.wait(CLOSING_SECONDS)
