"""Checks a whole study, and then answers it entry by entry."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from montecard.analyses.commands import StudyRequest
from montecard.analyses.experiment.question import read_seed
from montecard.analyses.request import Question
from montecard.analyses.results.study import (
    AnsweredEntry,
    AnsweredQuestion,
    EntryResult,
    PlayedVersion,
    StudyResult,
    Variation,
)
from montecard.analyses.study.outline import Outline, StudyEntry, Topic, blamed, featured_part, find_outline
from montecard.analyses.study.verdicts import (
    CANNOT_DECIDE,
    MEASURED,
    compared,
    joint_verdict,
    question_verdict,
    rows_of,
)
from montecard.analyses.study.versions import Version, versions_of
from montecard.sim.errors import PlayError
from montecard.sim.loading.registry import files_from
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_switch


def _result(runner: Runner, entry: StudyEntry, question: Question) -> EntryResult:
    if runner.interrupted:
        raise KeyboardInterrupt
    try:
        with blamed(entry.place):
            return cast(EntryResult, question.answer(runner))
    except PlayError as error:
        error.args = (f"{entry.place}: {error}",)
        raise
    except KeyboardInterrupt:
        runner.interrupted = True
        raise


def _answer_entry(runner: Runner, entry: StudyEntry, versions: Sequence[Version], needs: str) -> AnsweredEntry:
    """An entry's results and its verdict. After Ctrl-C, it has the versions and variations that were begun."""
    played: list[PlayedVersion] = []
    with suppress(KeyboardInterrupt):
        for version in versions:
            usual, variations = _result(runner, entry, version.question), list[Variation]()
            played.append({"values": version.values, "result": usual, "variations": variations})
            for rules, question in version.variations:
                varied = _result(runner, entry, question)
                assert usual["kind"] == "claim" and varied["kind"] == "claim"
                variations.append({"rules": rules, "result": varied, "compared": compared(usual, varied)})
    complete = len(played) == len(versions)
    runner.interrupted |= not complete
    answer: AnsweredEntry = {
        "kind": entry.kind,
        **entry.about,
        "versions": played,
        "complete": complete,
        "verdict": MEASURED,
    }
    return {**answer, "verdict": joint_verdict(rows_of(answer), needs, complete)} if entry.kind == "claim" else answer


def _answer_topic(runner: Runner, topic: Topic, versions: Sequence[Sequence[Version]]) -> AnsweredQuestion:
    needs = topic.about["needs"]
    entries = [
        _answer_entry(runner, entry, own, needs if entry.about["decides"] else "")
        for entry, own in zip(topic.entries, versions, strict=True)
    ]
    verdict = CANNOT_DECIDE if topic.about["cannot_decide"] else MEASURED
    if deciding := [entry for entry in entries if entry["decides"]]:
        rows = [row for entry in deciding for row in rows_of(entry)]
        judge = question_verdict if topic.about["is_question"] else joint_verdict
        verdict = judge(rows, needs, all(entry["complete"] for entry in deciding))
    return {**topic.about, "verdict": verdict, "entries": [entry for entry in entries if entry["versions"]]}


def _results(questions: Sequence[AnsweredQuestion]) -> Iterator[EntryResult]:
    for version in (version for each in questions for entry in each["entries"] for version in entry["versions"]):
        yield version["result"]
        yield from (each["result"] for each in version["variations"])


def _answer_topics(
    runner: Runner, outline: Outline, versions: Sequence[Sequence[Sequence[Version]]]
) -> list[AnsweredQuestion]:
    """The study's questions, as far as they were begun before any Ctrl-C."""
    questions = []
    try:
        for number, (topic, own) in enumerate(zip(outline.topics, versions, strict=True), 1):
            runner.progress.describe(f"{number}/{len(versions)} {topic.about['id']} {topic.about['title']}")
            answer = _answer_topic(runner, topic, own)
            questions += [answer] if answer["entries"] or not topic.entries else []
            if runner.interrupted:
                break
    except KeyboardInterrupt:
        runner.interrupted = True
    return questions


def seed_of_study(request: StudyRequest) -> int | None:
    """The seed at the top of the study's file."""
    return find_outline(request.file).seed


def ask_study(request: StudyRequest, outline: Outline | None = None) -> Question:
    """Checks every entry of the request's study, or of an `outline` that stands for a part of it."""
    quick, featured, trust = (read_switch(name, getattr(request, name)) for name in ("quick", "featured", "trust"))
    outline = outline or find_outline(request.file)
    outline = featured_part(outline) if featured else outline
    folder, seed = outline.path.parent, read_seed(request.seed)
    with files_from(folder, trust):
        versions = [[versions_of(entry, folder, seed, quick) for entry in topic.entries] for topic in outline.topics]
    command = replace(request, quick=quick, featured=featured, trust=trust, seed=seed).command

    def answer(runner: Runner) -> StudyResult:
        with files_from(folder, trust):
            questions = _answer_topics(runner, outline, versions)
        if not (results := list(_results(questions))) and runner.interrupted:
            raise KeyboardInterrupt
        return {
            "kind": "study",
            "title": outline.title,
            "notes": outline.notes,
            "questions": questions,
            "questions_left": len(versions) - len(questions),
            "games": sum(result["games"] for result in results),
            "seconds": sum(result["seconds"] for result in results),
            "partial": runner.interrupted,
            "quick": quick,
            "seed": seed,
            "command": command,
        }

    # Stored sums are filed under what they depend on, so an edited study may keep its folder and play only what is new.
    return Question("study", {"study": outline.path.stem, "seed": seed}, answer)
