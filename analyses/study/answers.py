"""Checks a whole study, and then answers it entry by entry.

An entry becomes checked questions: a version for each value in `each`, and its variations in `also_with`.
"""

import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from montecard.analyses.commands import StudyRequest
from montecard.analyses.experiment.question import read_games, read_seed
from montecard.analyses.experiment.varying import GAME, filled, has_option, read_vary
from montecard.analyses.request import Question, flags_of
from montecard.analyses.results import (
    AnsweredEntry,
    AnsweredQuestion,
    EntryResult,
    PlayedVersion,
    StudyResult,
    Variation,
)
from montecard.analyses.results.shared import Values
from montecard.analyses.study import verdicts
from montecard.analyses.study.outline import Outline, StudyEntry, Topic, blamed, find_outline, option_names, request_of
from montecard.analyses.study.verdicts import MEASURED
from montecard.sim.errors import InputError, PlayError, refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import files_from, find_game
from montecard.sim.model.rules import read_player_counts
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.ranges import read_values
from montecard.sim.parsing.values import format_value, normalize, read_switch

MOST_VERSIONS = 100
STEPS = 10  # in a range of fractions that gives no step
# The most that a quick look plays. A claim's are for each field and player count.
QUICK = {"games": 2_000, "max_games": 4_000, "budget": 50_000}

_UNEXPLAINED = {"explain": False}  # a turning point can take more games than the verdict did

_FILE = re.compile(r"\.[a-z]{3,7}$")
_TABLE = re.compile(r"\.([ct]sv|xls[xm])\b")
_ESCAPED_PATH = re.compile(r"(?<!\\)\\[bfnrt][^\"]*\.(strategy|player|py|txt|[ct]sv|xls[xm])\b", re.IGNORECASE)
_FLAG = re.compile(r"(?<![\w\"-])(--[a-z-]+|-p)\b")


@dataclass(frozen=True)
class Version:
    """An entry's question for one choice of the values after `each`, and its variations under other rules."""

    values: Values
    question: Question
    variations: list[tuple[Values, Question]]


def _choices(entry: StudyEntry) -> Iterator[Values]:
    lists = {name: read_values(name, given, STEPS) for name, given in entry.each.items()}
    if (count := math.prod(map(len, lists.values())) * (1 + len(entry.also_with))) > MOST_VERSIONS:
        message = msg("each and also_with make {count:,} versions, and the limit for an entry is {most_versions}")
        raise refusal("over_limit", message, count=count, most_versions=MOST_VERSIONS)
    for name, values in lists.items():
        if filled(entry.options, {name: ""}) == entry.options:
            raise refusal(
                "bad_placeholder", "each gives values to {name}, and no option has {{{name}}} in it", name=name
            )
        lists[name] = [value if type(value) in (int, float) else format_value(value) for value in values]
    return (dict(zip(lists, choice, strict=True)) for choice in itertools.product(*lists.values()))


def _with_tables_in(folder: Path, options: Values) -> Values:
    """The options, with the paths of any data files that rules name made relative to the study's folder."""

    def beside(value: Any, ending: re.Pattern[str]) -> Any:
        is_file = isinstance(value, str) and ending.search(normalize(value)) and not value.startswith("~")
        return str(folder / value.strip()) if is_file else value

    found = dict(options)
    for key in ("rules", "versus_rules"):
        if isinstance(options.get(key), Mapping):
            found[key] = {name: beside(value, _FILE) for name, value in options[key].items()}
    if _TABLE.search(normalize(options.get("vary"))):
        found["vary"] = read_vary(options["vary"])
        for name, given in found["vary"].items():
            if _TABLE.search(normalize(given)):
                found["vary"][name] = [beside(value, _TABLE) for value in read_values(name, given, STEPS)]
    return found


def _in_keys(message: str, kind: str) -> str:
    """A message with its command-line flags replaced by the keys that a study file uses for them."""
    keys = {flag.spelled(name): name for name, flag in flags_of(request_of(kind)).items() if name in option_names(kind)}
    return _FLAG.sub(lambda flag: keys.get(flag[0], flag[0]), message)


def _refuse_escapes(options: Values) -> None:
    """Refuses a Windows path in which TOML has read a backslash as an escape, the real cause of another error."""
    for key, value in options.items():
        for text in re.findall(r'"(?:\\.|[^"\\])*"', json.dumps(value, default=str, ensure_ascii=False)):
            if _ESCAPED_PATH.search(text):
                message = tr("in {text}, a backslash turns the next letter into a sign such as a tab", text=text)
                fix, mended = tr("In a file's name, write / for each backslash"), re.sub(r"\\+", "/", text[1:-1])
                raise InputError(f"{message}. {fix}", key, text[1:-1], [mended], code="bad_file_name") from None


def _ask(kind: str, options: Values, folder: Path, quick: bool) -> Question:
    given, options = options, _with_tables_in(folder, options)
    try:
        question = request_of(kind)(**options).ask()
    except InputError as error:
        _refuse_escapes(given)
        raise InputError(_in_keys(str(error), kind)) from None
    if not quick:
        return question
    tables = len(question.identity["tables"]) if kind == "claim" else 1
    caps = {key: most * tables for key, most in QUICK.items() if key in option_names(kind)}
    capped: Values = {key: min(read_games(options.get(key, most)), most) for key, most in caps.items()}
    return request_of(kind)(**options | capped).ask()


def _one_count(options: Values) -> list[int]:
    """The game's usual player count if the claim has it, or else the claim's first, if it gives any."""
    game = find_game(options["game"])
    counts = read_player_counts(game, options.get("players"))
    return [game.usual_players] if game.usual_players in counts else counts[:1]


def _varied(options: Values, change: Values) -> Values:
    """A claim's options under one change of `also_with`: at one player count, unless the change gives its own."""
    game, rules = find_game(options["game"]), {name: value for name, value in change.items() if name != "players"}
    if not rules:
        raise refusal("bad_study", "each item of also_with must change a rule, as in also_with = [{ NAME = VALUE }]")
    counts = read_player_counts(game, options.get("players"))
    players = read_player_counts(game, change.get("players")) or _one_count(options)
    if "players" in change and not set(players) <= set(counts):
        message = msg("also_with has players={players}, and the claim's own players key must have them too")
        raise refusal("conflicting_options", message, players=format_value(players))
    if GAME in rules and not has_option(game, GAME):
        options = options | {GAME: rules.pop(GAME)}
    changed = {"rules": options.get("rules", {}) | rules, "players": players or None}
    return options | _UNEXPLAINED | changed | {"narrower": None}  # only its verdict is reported


def versions_of(entry: StudyEntry, folder: Path, seed: Any, quick: bool) -> list[Version]:
    """Checks every version of an entry."""
    with blamed(entry.place):
        versions = []
        for values in _choices(entry):
            options = {"seed": seed} | (_UNEXPLAINED if entry.kind == "claim" else {}) | filled(entry.options, values)
            if entry.about["is_footnote"]:
                with blamed("yardsticks"):
                    options["players"] = _one_count(options) or None
            question, variations = _ask(entry.kind, options, folder, quick), []
            for change in filled(entry.also_with, values):
                rules = {name: format_value(value) for name, value in change.items() if name != "players"}
                with blamed("also_with"):
                    variations.append((rules, _ask(entry.kind, _varied(options, change), folder, quick)))
            versions.append(Version(values, question, variations))
        return versions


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
                variations.append({"rules": rules, "result": varied, "compared": verdicts.compared(usual, varied)})
    complete = len(played) == len(versions)
    runner.interrupted |= not complete
    answer = AnsweredEntry(kind=entry.kind, **entry.about, versions=played, complete=complete, verdict=MEASURED)
    if entry.kind == "claim" and not entry.only_measures:
        answer["verdict"] = verdicts.joint_verdict(verdicts.rows_of(answer), needs, complete)
    return answer


def _answer_topic(runner: Runner, topic: Topic, versions: Sequence[Sequence[Version]]) -> AnsweredQuestion:
    needs = topic.about["needs"]
    entries = [
        _answer_entry(runner, entry, own, needs if entry.about["decides"] else "")
        for entry, own in zip(topic.entries, versions, strict=True)
    ]
    verdict = verdicts.CANNOT_DECIDE if topic.about["cannot_decide"] else MEASURED
    if deciding := [entry for entry in entries if entry["decides"]]:
        rows = [row for entry in deciding for row in verdicts.rows_of(entry)]
        complete = all(entry["complete"] for entry in deciding)
        if topic.about["is_question"]:
            possible = {each for entry in deciding for each in verdicts.possible_verdicts(entry)}
            verdict = verdicts.question_verdict(rows, needs, complete, possible)
        else:
            verdict = verdicts.joint_verdict(rows, needs, complete)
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
    outline = outline.featured_part() if featured else outline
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
