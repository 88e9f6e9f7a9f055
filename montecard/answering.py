"""Answers a question: finds the workers, shows progress, and stores the result with its report.

Every command imports this for its options, so whatever loads NumPy or more is imported only when it is needed.
"""

import dataclasses
import importlib
import inspect
import logging
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from montecard.sim.errors import InputError, given_for, refusal, unknown, within

if TYPE_CHECKING:
    from montecard.analyses.experiment.question import Question
    from montecard.result import Result
    from montecard.sim.parallel.runner import Workers

MAX_JOBS = 1024


class How(TypedDict, total=False):
    """The options that every analysis takes, and that never change its figures."""

    jobs: int | str | None
    out: str | os.PathLike[str] | None
    cluster: str | None
    keep_games: bool
    keep_events: bool
    keep_decisions: bool
    lang: str | None  # `speech.with_lang` takes it


class PartialResultWarning(UserWarning):
    """The user interrupted, and the result holds fewer games than were asked for."""


def answer(ask: "Callable[[Any], Question]", seed: Any, how: How) -> "Result":
    """`ask(seed)` checks the input. With no seed given, that of the folder is used, or one is drawn."""
    from montecard.analyses.experiment.question import drawn_seed
    from montecard.analyses.training.on_demand import School, training_at
    from montecard.reports.forms.progress import follower, progress_shown
    from montecard.result import Result
    from montecard.sim.parallel.runner import Runner

    for name in how.keys() - How.__annotations__.keys():
        raise _unknown_argument(name, ask.__module__)
    with given_for("out", how.get("out")):
        folder, stored_seed = _folder_and_seed(how.get("out"))
    kinds = kinds_kept(how)
    if "games" in kinds and folder is None:
        raise needs_a_folder("games")
    if seed is None:
        seed = drawn_seed() if stored_seed is None else stored_seed
    with progress_shown() as progress:
        question = _naming_what_is_stuck(ask(seed))
        with _workers(how) as workers, training_at(School(_jobs(how), progress, folder)):
            if folder is None and not kinds:
                result = Result(question.answer(Runner(workers, progress)))
            elif folder is None:
                from montecard.storing import answer_holding

                result = answer_holding(question, workers, progress, kinds)
            else:
                from montecard.storing import answer_into

                result = answer_into(folder, question, seed, workers, progress, kinds)
    if result._data["partial"] and not follower.get():
        warnings.warn("interrupted: this result is partial", PartialResultWarning, stacklevel=3)
    return result


def kinds_kept(how: Mapping[str, Any]) -> tuple[str, ...]:
    """Which of "games", "events" and "decisions" are to be kept as rows."""
    from montecard.sim.parsing.values import read_switch

    names = [name for name in How.__annotations__ if name.startswith("keep_")]
    return tuple(name.removeprefix("keep_") for name in names if read_switch(name, how.get(name) or False))


def needs_a_folder(kind: str) -> InputError:
    return refusal("missing_option", "--keep-{kind} needs --out DIR, the folder to keep them in", kind=kind).blaming(
        f"keep_{kind}", True
    )


def _naming_what_is_stuck(question: "Question") -> "Question":
    """Ctrl-C is often the answer to a strategy that loops for ever."""
    from montecard.sim.engine.match import stuck

    def answer(runner: Any) -> Any:
        try:
            return question.answer(runner)
        finally:
            for sentence in stuck() if runner.interrupted else ():
                logging.getLogger("montecard").warning(sentence)

    return dataclasses.replace(question, answer=answer)


def _unknown_argument(name: str, module: str) -> InputError:
    """A command's module holds the function of its name."""
    command = module.rpartition(".")[2]
    _subject, *own, _how = inspect.signature(getattr(importlib.import_module(module), command)).parameters
    return unknown("argument", name, [*own, *How.__annotations__], within(f"montecard.{command}"))


def _folder_and_seed(out: Any) -> tuple[Path | None, int | None]:
    if out is None:
        return None, None
    from montecard.analyses.store.folder import read_folder_name, stored_manifest

    folder = read_folder_name(out)
    manifest = stored_manifest(folder)
    return folder, manifest.seed if manifest else None


def _jobs(how: How) -> int:
    import joblib

    from montecard.sim.parsing.values import read_whole

    return joblib.cpu_count() if how.get("jobs") is None else read_whole("jobs", how["jobs"], 1, MAX_JOBS)


def _workers(how: How) -> "AbstractContextManager[Workers]":
    from montecard.sim.parallel.runner import Workers

    if how.get("cluster") is None:
        return nullcontext(Workers(_jobs(how)))
    from montecard.sim.parallel.cluster import connected

    return connected(how["cluster"])
