"""Runs any command in the background, for a caller that must stay responsive, such as a window or a server."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from montecard.reports.forms.progress import follower
from montecard.result import Result
from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parallel.runner import Progress


class _Follower(Progress):
    """Records a job's progress, and raises KeyboardInterrupt in the job once it is cancelled."""

    def __init__(self) -> None:
        self.doing, self.games, self.expected = "", 0, 0
        self.begun, self.plays, self.cancelled = threading.Event(), False, False

    def describe(self, text: str) -> None:
        self.doing, self.plays = text, True
        self.begun.set()

    def expect(self, games: int) -> None:
        self.expected, self.plays = self.expected + games, True
        self.begun.set()

    def advance(self, games: int) -> None:
        self.games += games

    def check(self) -> None:
        if self.cancelled:
            raise KeyboardInterrupt


class Job:
    """A command under way. Any thread may use it."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._follower, self._outcome = _Follower(), Future[Result]()
        threading.Thread(target=contextvars.copy_context().run, args=(self._run, work), daemon=True).start()

    def _run(self, work: Callable[[], Result]) -> None:
        follower.set(self._follower)  # in this thread's own copy of the context
        try:
            self._outcome.set_result(work())
        except KeyboardInterrupt:
            self._outcome.set_exception(MontecardError(tr("The job was cancelled before it had a result to give.")))
        except BaseException as error:
            self._outcome.set_exception(error)
        finally:
            self._follower.begun.set()

    @property
    def progress(self) -> dict[str, Any]:
        """The job's progress. `state` is running, done, cancelled or failed. The `expected` games may grow."""
        told, state = self._follower, "running"
        if self._outcome.done():
            is_whole = not self._outcome.exception() and not getattr(self._outcome.result(), "partial", False)
            state = "done" if is_whole else "cancelled" if told.cancelled else "failed"
        return {"state": state, "doing": told.doing, "games": told.games, "expected": told.expected}

    def cancel(self) -> None:
        """Stops the job as Ctrl-C would: the result is then partial, and an `out` folder keeps what was played."""
        self._follower.cancelled = True

    def result(self, timeout: float | None = None) -> Result:
        """Waits for the result, or raises TimeoutError after `timeout` seconds. A failed command raises its error."""
        return self._outcome.result(timeout)


def start(command: Callable[..., Result], /, *arguments: Any, **options: Any) -> Job:
    """Starts a command, as in `start(montecard.run, "spicy")`, and returns once play begins. Bad input raises."""
    if not callable(command):
        message = msg("start takes a command such as montecard.run, not {command}")
        raise refusal("wrong_type", message, command=quoted(command)).blaming("command", command)
    job = Job(lambda: command(*arguments, **options))
    job._follower.begun.wait()
    if not job._follower.plays:  # it ended before any play
        job.result()
    return job
