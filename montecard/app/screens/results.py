"""The screen "My results": lists, shows, exports and manages the workspace's stored results."""

import functools
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from starlette.responses import Response

from montecard.analyses.experiment.question import MAX_GAMES, read_games
from montecard.analyses.results import AnyResult
from montecard.analyses.results.advice import JudgedChoice, ReviewResult
from montecard.analyses.store.disk import read_file
from montecard.app.questions import DONE, Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.asking import attachment, wait_for
from montecard.app.settings import in_labels
from montecard.app.stored import GUIDE, Stored, position_of, stored
from montecard.app.titles import title_of
from montecard.app.workspace import Missing
from montecard.pipeline import drawing_lock
from montecard.reports.charts import svg
from montecard.reports.forms.exports import as_csv, export, file_stem, footnotes, html_document
from montecard.reports.phrases.advice import amount, named
from montecard.sim.errors import MontecardError

LONGEST_TITLE, MOST_COSTLY = 200, 5
GROWTH = 4  # so many times the games halve an interval
TYPES = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv", "json": "application/json", "html": "text/html"}


def _asked(request: PageRequest, name: str) -> Asked:
    return Asked() if name.startswith(GUIDE) and stored(name) else request.app.questions.get(name)


def _entry(request: PageRequest, name: str, asked: Asked) -> dict[str, object]:
    """The template's values for one result. An unreadable one gets its error, so that it can still be deleted."""
    waiting, error, result = request.app.questions.waiting(name), asked.error, None
    game = request.app.games.get(asked.game)
    try:
        result = stored(name, asked, game)
    except MontecardError as failure:
        error = str(failure)
    error = in_labels(error, asked.command, game) or error
    title = asked.title or title_of(game, asked, result) or name
    return {"name": name, "asked": asked, "result": result, "waiting": waiting, "error": error, "title": title}


def listing(request: PageRequest) -> Response:
    """The list of all results."""
    entries = [_entry(request, name, asked) for name, asked in request.app.questions.all().items()]
    return request.show("results", entries=entries)


def reviewed_choices(data: AnyResult | None) -> list[JudgedChoice]:
    """The choices that a review judged. A result of another kind has none."""
    return cast(ReviewResult, data)["choices"] if data and "choices" in data else []


def _larger(asked: Asked, data: AnyResult) -> dict[str, object]:
    """The options that halve a result's intervals. There are none for a kind that cannot be extended."""
    if asked.command == "claim" and data["kind"] == "claim":
        fewest = max(row["games"] for row in data["fields"]) * len(data["fields"]) * GROWTH
        return {"min_games": min(fewest, MAX_GAMES), "max_games": None}
    games = asked.options.get("games")
    if asked.command == "advise" and data["kind"] == "advise" and "by_players" not in data and not games:
        counts = [each["worlds"]["count"] for each in reviewed_choices(data)]
        games = data["worlds"]["count"] if data["subject"] == "position" else max(counts, default=data["games"])
    return {"games": min(read_games(games) * GROWTH, MAX_GAMES)} if games else {}


def show(request: PageRequest, name: str) -> Response:
    """One result, or how far it is."""
    entry = _entry(request, name, asked := _asked(request, name))
    has_table = bool(asked.sitting and request.app.sessions.saved(asked.sitting))
    data: Any = entry["result"].data if isinstance(entry["result"], Stored) else None
    costly = [each for each in reviewed_choices(data) if has_table and (each["loss"]["value"] or 0) > 0]
    larger = _larger(asked, data) if data and asked.state == DONE and asked.game in request.app.games else {}
    return request.show(
        "result",
        **entry,
        has_table=has_table,
        picker=position_of(request.app.games.get(asked.game), asked),
        is_mine=not name.startswith(GUIDE),
        path="/choose" if name.startswith(GUIDE) else "/results",
        fitted=stored(asked.after) if asked.after else None,
        can_extend=bool(larger),
        wait=wait_for(request, replace(asked, options=asked.options | larger))[1] if larger else "",
        costly=[
            {**each, "move": named(data, each["name"]), "cost": amount(data["metric"], each["loss"])}
            for each in costly[:MOST_COSTLY]
        ],
    )


def progress(request: PageRequest, name: str) -> Response:
    """How far a result is. Once it is there, the page loads itself again."""
    if waiting := request.app.questions.waiting(name):
        return request.show("progress", waiting=waiting)
    return (
        Response(headers={"HX-Refresh": "true"}) if request.app.questions.is_there(name) else request.go_to("/results")
    )


def _result(request: PageRequest, name: str) -> Stored:
    asked = _asked(request, name)
    if not (result := stored(name, asked, request.app.games.get(asked.game))):
        raise Missing(name)
    return result


def _file(request: PageRequest, name: str, part: str, ending: str, content: bytes) -> Response:
    title = _asked(request, name).title or _result(request, name).page.title
    return attachment(f"{file_stem('', title, part) or 'result'}.{ending}", content, TYPES[ending])


@functools.lru_cache(maxsize=64)
def _image(result: Stored, number: int, ending: str) -> bytes:
    """A chart's stored image or, if that is in another language or says something else, one that is drawn anew."""
    chart, page = result.charts[number]
    if result.files:
        drawing, image = (read_file(Path(f"{result.files[number]}.{form}")) for form in ("svg", ending))
        if drawing and image and svg.shows(drawing, chart, footnotes(page)):
            return image
    from montecard.reports.charts.drawing import images

    with drawing_lock:
        return images(chart, footnotes(page), [ending])[ending]


def chart(request: PageRequest, name: str, number: int, ending: str) -> Response:
    """One chart of a result, as an image or as CSV."""
    result = _result(request, name)
    if number >= len(result.charts) or ending not in ("svg", "png", "csv"):
        raise Missing(number)
    shown, page = result.charts[number]
    content = as_csv(shown.rows()) if ending == "csv" else _image(result, number, ending)
    if ending == "svg" and request.form["on_page"] and page.has_said(shown):
        content = svg.untitled(content)
    return _file(request, name, shown.name, ending, content)


def table(request: PageRequest, name: str, table: str) -> Response:
    """One table of a result, as CSV."""
    if not (rows := _result(request, name).page.tables.get(table)):
        raise Missing(table)
    return _file(request, name, table, "csv", as_csv(rows))


def data(request: PageRequest, name: str) -> Response:
    """A result, as JSON."""
    return _file(request, name, "", "json", json.dumps(_result(request, name).data, indent=2).encode())


def page(request: PageRequest, name: str) -> Response:
    """A result's whole report, as one HTML file."""
    shown = _result(request, name).page
    with drawing_lock:
        document = html_document(export(shown, ["svg"]))
    return _file(request, name, "", "html", document.encode("utf-8", "replace"))


def change(request: PageRequest, name: str, verb: str) -> Response:
    """Renames, extends, stops, resumes or deletes a result."""
    questions = request.app.questions
    if verb == "delete":
        with suppress(Missing):  # a second click, or another tab, got there first
            played = questions.get(name).sitting
            questions.delete(name)
            if (saved := request.app.sessions.saved(played)) and saved.is_deleted:
                request.app.sessions.delete(played)
        return request.go_to("/results")
    asked = questions.get(name)
    if verb == "rename":
        questions.rename(name, " ".join(request.form["title"].split())[:LONGEST_TITLE])
    elif verb == "cancel":
        questions.cancel(name)
    elif verb in ("resume", "extend") and asked.command:
        questions.go_on(name, **_larger(asked, _result(request, name).data) if verb == "extend" else {})
    else:
        raise Missing(verb)
    return request.go_to(f"/results/{quote(name)}")


ROUTES: dict[str, Handler] = {
    "GET /results": listing,
    "GET /results/{name}": show,
    "GET /results/{name}/progress": progress,
    "GET /results/{name}/charts/{number:int}.{ending}": chart,
    "GET /results/{name}/tables/{table}.csv": table,
    "GET /results/{name}/data.json": data,
    "GET /results/{name}/page.html": page,
    "POST /results/{name}/{verb}": change,
}
