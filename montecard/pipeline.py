"""Takes every request to its result: checks it, finds the workers, plays, and stores the result and its report."""

import logging
import pkgutil
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib

from montecard.analyses.experiment.question import drawn_seed
from montecard.analyses.request import Analysis, Number, Question, Request
from montecard.analyses.results import AnyResult
from montecard.analyses.training.on_demand import TrainingContext, training_at
from montecard.reports.forms.progress import follower, progress_shown
from montecard.result import PartialResultWarning, Result, with_rows
from montecard.sim.engine.match import stuck
from montecard.sim.errors import InputError, PlayError, given_for, refusal
from montecard.sim.language import tr
from montecard.sim.parallel.runner import Progress, Runner, Workers
from montecard.sim.parsing.values import command_text, read_whole

if TYPE_CHECKING:
    from montecard.analyses.store.folder import ResultFolder

MAX_JOBS = 1024

drawing_lock = threading.Lock()  # matplotlib's settings are shared by all threads


def answer(request: Request) -> Result:
    """Runs any request. With no seed, an analysis uses that of its input files, of its folder, or a random one."""
    if not isinstance(request, Analysis):
        with progress_shown() as progress:
            if request.name == "check":  # it may take long, and has no runner to say that it has begun
                progress.describe("Checking")
            return Result(pkgutil.resolve_name(request.handler)(request))
    with given_for("out", request.out):
        folder, stored_seed = _folder_and_seed(request)
    if "games" in request.kept_rows and folder is None:
        raise needs_a_folder("games")
    if request.seed is None:
        seeds = request.own_seed(), stored_seed, drawn_seed()
        request = replace(request, seed=next(seed for seed in seeds if seed is not None))
    with progress_shown() as progress:
        question = request.ask()
        with running(request, progress, folder) as runner:
            if folder:
                result = _answer_into(folder, request, question, runner)
            elif request.kept_rows:
                from montecard.analyses.store.resuming import StoringRunner
                from montecard.analyses.store.rows import RowStore

                rows = RowStore(request.kept_rows, not question.has_one_table)
                result = Result(_play(question, StoringRunner(runner.workers, progress, None, rows)))
                result = with_rows(result, rows.sources())
            else:
                result = Result(_play(question, runner))
    if result.partial and not follower.get():
        warnings.warn("interrupted: this result is partial", PartialResultWarning, stacklevel=4)
    return result


def needs_a_folder(kind: str) -> InputError:
    """The error for a `--keep-...` option that was given without `--out`."""
    error = refusal("missing_option", "--keep-{kind} needs --out DIR, the folder to keep them in", kind=kind)
    return error.blaming(f"keep_{kind}", True)


@contextmanager
def running(request: Analysis, progress: Progress, folder: Path | None = None) -> Iterator[Runner]:
    """Yields a runner on the request's threads or cluster. Training on demand in the block uses as many threads."""
    jobs = joblib.cpu_count() if request.jobs is None else read_whole("jobs", request.jobs, 1, MAX_JOBS)
    found: AbstractContextManager[Workers] = nullcontext(Workers(jobs))
    if request.cluster is not None:
        from montecard.sim.parallel.cluster import connected

        found = connected(request.cluster)

    def stronger_rule(*trained: Any) -> Any:
        from montecard.analyses.best_reply import rule_check

        return rule_check.stronger_rule(Runner(Workers(jobs), progress), *trained)

    with found as workers, training_at(TrainingContext(jobs, progress, folder, stronger_rule)):
        yield Runner(workers, progress)


def _folder_and_seed(request: Analysis) -> tuple[Path | None, Number]:
    if request.out is None:
        return None, None
    from montecard.analyses.store.folder import read_folder_name, stored_manifest

    manifest = stored_manifest(folder := read_folder_name(request.out))
    return folder, manifest.seed if manifest else None


def _play(question: Question, runner: Runner) -> AnyResult:
    try:
        return question.answer(runner)
    finally:  # Ctrl-C is often the answer to a strategy that loops for ever
        for sentence in stuck() if runner.interrupted else ():
            logging.getLogger("montecard").warning(sentence)


def _answer_into(folder: Path, request: Analysis, question: Question, plain: Runner) -> Result:
    """Goes on from the games that the folder holds, and saves those that it plays."""
    from montecard.analyses.store.disk import SaveError, kept_tables, writing
    from montecard.analyses.store.folder import opened
    from montecard.analyses.store.manifest import manifest_for
    from montecard.analyses.store.resuming import StoringRunner

    with opened(folder, manifest_for(question, request.seed)) as (store, ledger):
        rows = None
        if request.kept_rows:
            from montecard.analyses.store.parquet_rows import ParquetRowStore

            with writing(folder):
                rows = ParquetRowStore(folder, request.kept_rows, not question.has_one_table)
        runner, save = StoringRunner(plain.workers, plain.progress, ledger, rows), True
        try:
            result = Result(_play(question, runner))
        except (InputError, PlayError):
            save = ledger.has_saved  # a strategy that fails at once will be mended, and should find the folder free
            raise
        except KeyboardInterrupt as interrupt:
            raise runner.failure or interrupt from None
        finally:
            runner.close(save)
        try:
            if runner.failure:
                raise runner.failure
            _keep(store, result, runner.progress, min(runner.jobs, joblib.cpu_count()))
        except SaveError as error:
            unsaved = SaveError(tr("{error}\n\nThis is what was played:\n\n{result}", error=error, result=repr(result)))
            unsaved.result = result
            raise unsaved from None
    return with_rows(result, kept_tables(folder.absolute()))


def _keep(store: "ResultFolder", result: Result, progress: Progress, jobs: int) -> None:
    """Stores the result and its report. After Ctrl-C, the user is not kept waiting for charts."""
    from montecard.reports.forms.folder import report_files

    draw, tell = command_text("montecard", "report", store.folder), logging.getLogger("montecard").warning
    if result.partial:
        rest = tr("Until it ends, the folder keeps its last complete result and report")
        if store.put_result(result._data, {}):
            rest = tr("To draw it as it stands: {command}", command=draw)
        tell(tr("What was played is saved, and the same command goes on from here. {rest}", rest=rest))
        return
    try:
        progress.describe(tr("Drawing the report"))
        with drawing_lock:
            files = report_files(result._page, jobs)
    except BaseException:
        store.put_result(result._data, {})
        tell(tr("The result is saved. To draw it: {draw}", draw=draw))
        raise
    store.put_result(result._data, files)
