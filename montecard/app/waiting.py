"""What to show while a job is under way."""

import time
from dataclasses import dataclass

from montecard.jobs import Job
from montecard.sim.language import tr


@dataclass(frozen=True)
class Waiting:
    """What a job is doing, and the `share` of its games that are played, if that is known."""

    doing: str
    games: int = 0
    share: float | None = None


class JobMonitor:
    """Follows a job. It is taken to wait for the compiler if that has begun something since the job last moved on."""

    compiled_at = 0.0

    @classmethod
    def hear_compiler(cls) -> None:
        cls.compiled_at = time.monotonic()

    def __init__(self) -> None:
        self.job: Job | None = None
        self._games, self._moved_at = 0, time.monotonic()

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
