"""Answers a question into a folder: resumes, saves, and draws the report. With no folder, it can hold kept rows."""

import threading
from pathlib import Path
from typing import Any

from montecard.analyses.experiment.question import Question
from montecard.analyses.store.disk import SaveError, kept_tables, tell, writing
from montecard.analyses.store.folder import Store, opened
from montecard.analyses.store.manifest import manifest_for
from montecard.analyses.store.resuming import ResumingRunner
from montecard.kept_rows import with_rows
from montecard.reports.forms import folder as report_folder
from montecard.result import Result
from montecard.sim.errors import InputError, PlayError, refusal
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Progress, Workers
from montecard.sim.parsing.values import command_text

ONE_TABLE = ("run", "events")  # all others may seat several numbers of players

drawing_lock = threading.Lock()  # matplotlib's settings are shared by all threads


def _refuse_a_study(question: Question, kinds: tuple[str, ...]) -> None:
    if kinds and question.kind == "study":
        raise refusal(
            "conflicting_options",
            "--keep-{kind} cannot put a study's games into one table. "
            "Add it to the command that the study's report gives under the question that you want",
            kind=kinds[0],
        )


def answer_holding(question: Question, workers: Workers, progress: Progress, kinds: tuple[str, ...]) -> Result:
    from montecard.analyses.store.held import HoldingRunner

    _refuse_a_study(question, kinds)
    runner = HoldingRunner(workers, progress, kinds, all_seats=question.kind not in ONE_TABLE)
    return with_rows(Result(question.answer(runner)), runner.tables())


def answer_into(
    folder: Path, question: Question, seed: Any, workers: Workers, progress: Progress, kinds: tuple[str, ...]
) -> Result:
    _refuse_a_study(question, kinds)
    with opened(folder, manifest_for(question, seed)) as (store, ledger):
        runner = ResumingRunner(workers, progress, ledger)
        if kinds:
            from montecard.analyses.store.kept import KeptRows

            kept = KeptRows(folder, kinds)
            with writing(folder):
                kept.read()
            runner.keep(kept, all_seats=question.kind not in ONE_TABLE)
        result = _played(question, runner)
        try:
            if runner.failure:
                raise runner.failure
            _keep(store, result, progress)
        except SaveError as error:
            unsaved = SaveError(tr("{error}\n\nThis is what was played:\n\n{result}", error=error, result=repr(result)))
            unsaved.result = result
            raise unsaved from None
    return with_rows(result, kept_tables(folder.absolute()))


def _played(question: Question, runner: ResumingRunner) -> Result:
    save = True
    try:
        return Result(question.answer(runner))
    except (InputError, PlayError):
        # A strategy that fails at once will be mended, and should then find the folder free.
        save = runner.ledger.has_saved
        raise
    except KeyboardInterrupt:
        if runner.failure:
            raise runner.failure from None
        raise
    finally:
        runner.close(save)


def _keep(store: Store, result: Result, progress: Progress) -> None:
    """After Ctrl-C, the user is not kept waiting for charts."""
    draw = command_text("montecard", "report", store.folder)
    if result.partial:
        was_stored = store.put_result(result._data, {})
        rest = (
            tr("To draw it as it stands: {command}", command=draw)
            if was_stored
            else tr("Until it ends, the folder keeps its last complete result and report")
        )
        tell(tr("What was played is saved, and the same command goes on from here. {rest}", rest=rest))
        return
    try:
        progress.describe(tr("Drawing the report"))
        with drawing_lock:
            files = report_folder.report_files(result._page)
    except BaseException:
        store.put_result(result._data, {})
        tell(tr("The result is saved. To draw it: {draw}", draw=draw))
        raise
    store.put_result(result._data, files)
