"""A stored result as the app shows it: its page, in the words of the app and not of files and flags."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import montecard
from montecard.analyses.results import AnyResult
from montecard.analyses.results.claim import DEPENDS
from montecard.analyses.store.manifest import RESULT
from montecard.analyses.study.verdicts import possible_verdicts, question_verdict
from montecard.app import labels
from montecard.app.picker import Picker
from montecard.app.published import shipped_guide
from montecard.app.questions import Asked
from montecard.app.workspace import RESULTS
from montecard.reports.charts import Chart
from montecard.reports.forms.exports import named_charts
from montecard.reports.page import Page
from montecard.reports.pages.advise import position, review
from montecard.sim.errors import InputError
from montecard.sim.language import language
from montecard.sim.model.game import Game
from montecard.sim.model.rules import settle_rules

GUIDE = "guide:"  # and a game's name: the guide that comes with it, which is shown as a result is


@dataclass(frozen=True, eq=False)
class Stored:
    """A stored result with its page, the time of its file, and the paths of its charts' files, less their endings."""

    data: AnyResult
    page: Page
    stamp: int
    files: Sequence[Path] = ()

    @functools.cached_property
    def charts(self) -> list[tuple[Chart, Page]]:
        return [(chart, page) for page in self.page.with_sections() for chart in page.charts]

    def number_of(self, chart: Chart) -> int:
        return next(number for number, (each, _) in enumerate(self.charts) if each is chart)


@functools.lru_cache(maxsize=1024)
def _picker(game: Game, players: Any, rules: tuple[Any, ...], text: str, language: str) -> Picker | None:
    with suppress(InputError):
        return Picker(settle_rules(game, players or game.usual_players, dict(rules)), text)
    return None


def position_of(game: Game | None, asked: Asked) -> Picker | None:
    """The position that a question is about, if it is about one."""
    if not (game and "position" in asked.options and (text := "".join(asked.fields.get("position", [])))):
        return None
    return _picker(game, asked.options.get("players"), (*asked.options.get("rules", {}).items(),), text, language())


@functools.lru_cache(maxsize=1024)
def _read(folder: str, stamp: int, language: str, picker: Picker | None, was_played: bool) -> Stored:
    """Loads a result, cached by file time and language. A study of one question is shown as that question."""
    result = montecard.load(folder)
    page, files = result._page, [Path(folder, stem) for stem, _, _ in named_charts(result._page)]
    data: Any = result._data
    if result.kind == "study" and len(page.sections) == 1:
        (question,) = page.sections
        command = "\n".join(each.command for each in question.with_sections() if each.command)
        page = replace(question, warnings=[*page.warnings, *question.warnings], command=command)
    elif result.kind == "claim" and page.verdict == DEPENDS:  # as a study would say it
        possible = possible_verdicts(cast(Any, {"versions": [{"result": data}]}))
        page = replace(page, verdict=question_verdict(data["fields"], "", not data["partial"], possible))
    elif picker and "assumed" in data:
        own = position.page(data, lambda key, text: labels.lower(picker.in_words(key, text)))
        page = replace(page, finding=own.finding, notes=own.notes)
    elif was_played and "choices" in data:
        page, files = replace(review.page(data, has_lines=False), command=page.command, tables=page.tables), []
    return Stored(data, page, stamp, files)


@functools.cache
def _guide(game: str, language: str) -> Stored | None:
    return Stored(cast(AnyResult, result._data), result._page, 0) if (result := shipped_guide(game)) else None


def guide_of(game: str) -> Stored | None:
    """The guide that comes with a game, in the present language."""
    return _guide(game, language())


def stored(name: str, asked: Asked | None = None, game: Game | None = None) -> Stored | None:
    """The result of that name in the present language, if it is there yet."""
    if name.startswith(GUIDE):
        return guide_of(name.removeprefix(GUIDE))
    try:
        stamp = (RESULTS / name / RESULT).stat().st_mtime_ns
    except OSError:
        return None
    asked = asked or Asked()
    return _read(str((RESULTS / name).absolute()), stamp, language(), position_of(game, asked), bool(asked.sitting))
