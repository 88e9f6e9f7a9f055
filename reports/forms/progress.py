"""The progress bar, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from montecard.sim.compiler.notices import on_compile
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Progress

if TYPE_CHECKING:
    import rich.progress

# Where a follower is set, no bar is shown, and it hears what the bar would have shown.
follower: ContextVar[Progress | None] = ContextVar("follower", default=None)


class _Bar(Progress):
    """Progress that is shown as a bar."""

    def __init__(self, display: "rich.progress.Progress") -> None:
        self.display, self.task = display, display.add_task(tr("Playing"), total=None)
        self.subject, self.expected = tr("Playing"), 0

    def compiling(self) -> None:
        self.display.update(self.task, description=tr("Compiling (only the first time)"))

    def describe(self, text: str) -> None:
        from montecard.reports.forms.terminal import printable

        self.subject = printable(tr(text))[:40]
        self.display.update(self.task, description=self.subject)

    def expect(self, games: int) -> None:
        self.expected += games
        self.display.update(self.task, total=self.expected)

    def advance(self, games: int) -> None:
        self.display.update(self.task, advance=games, description=self.subject)


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """A context that shows a progress bar, if standard error is a terminal."""
    if follower.get() or not (sys.stderr and sys.stderr.isatty()):
        yield follower.get() or Progress()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn(tr("{count} games", count="{task.completed:,.0f}")),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        bar = _Bar(display)
        with on_compile(bar.compiling):
            yield bar
