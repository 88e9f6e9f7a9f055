"""The screen "Play": the user plays a game against strategies, with hints and a review."""

from contextlib import suppress
from typing import Any

from starlette.responses import Response

from montecard.analyses.experiment.question import drawn_seed
from montecard.analyses.results.shared import Figure
from montecard.app.forms import Form, read_rules, read_table, table_defaults
from montecard.app.labels import name as name_of
from montecard.app.questions import Asked, JobMonitor, Waiting
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.results import reviewed_choices, stored
from montecard.app.sessions import Moment, SavedSession, Session
from montecard.app.tables import look_of
from montecard.app.workspace import Missing, keep_file
from montecard.reports.numbers import with_interval
from montecard.reports.phrases.advice import BAD_FIT
from montecard.sim.errors import MontecardError
from montecard.sim.language import tr

PATIENCE = 0.15  # seconds for which a request waits, before it shows progress instead
MOST_HINTED = 4


def show(request: PageRequest) -> Response:
    """The form for a new game, and the saved games."""
    return request.show_form("play", table_defaults, saved=request.app.sessions.all())


def begin(request: PageRequest) -> Response:
    """Deals a new game."""
    form, game = request.form, request.game
    opponents, rules = read_table(form, game), read_rules(form, game)
    if not form.errors and not form.fit:
        with form.blaming("players"):
            table = form["players"] or None, rules, form["seed"] or drawn_seed(), form["seat"] or 0
            name = request.app.sessions.begin(SavedSession(game.name, game.version, opponents, *table))
            return request.go_to(f"/play/{name}")
    return show(request)


def _outcome(monitor: JobMonitor, seconds: float = PATIENCE) -> Any:
    """A job's result, or its progress if it is not done within `seconds`. A failed job raises its error."""
    with suppress(TimeoutError):
        return monitor.job and monitor.job.result(seconds).to_dict()
    return monitor.waiting()


def _labels(moment: Moment) -> dict[str, str]:
    """What each legal move is called at the table, by its name in a result."""
    game, view = moment.game, moment.view
    return {game.name_move(view, move): look_of(game).label(view, move) for move in moment.moves}


def _chance(label: str, figure: Figure) -> dict[str, object]:
    text, interval = with_interval(figure["value"], figure.get("low"), figure.get("high"), as_percent=True)
    return {"label": label, "value": figure["value"], "text": text, "interval": interval}


def _hint(session: Session, moment: Moment) -> dict[str, object] | None:
    if not session.hint:
        return None
    try:
        found = _outcome(session.hint, 0)
    except MontecardError as error:
        return {"error": str(error)}
    if isinstance(found, Waiting):
        return {"waiting": found}
    labels = _labels(moment)
    options = [_chance(labels[each["name"]], each) for each in found["options"][:MOST_HINTED]]
    you = name_of(moment.game, "strategy", session.adviser)
    warnings = [tr(BAD_FIT)] if "worlds" in found and found["worlds"]["fit_badly"] else []
    return {"options": options, "is_clear": found.get("is_clear", True), "warnings": warnings, "adviser": you}


def _drawn(session: Session, name: str, moment: Moment) -> dict[str, object]:
    look = look_of(moment.game)
    table = look.table(moment.view, moment.moves)
    return {"name": name, "session": session, "moment": moment, "look": look, "table": table}


def _ready(request: PageRequest, name: str) -> Session:
    if isinstance(_outcome((session := request.app.sessions.get(name)).dealing, 10), Waiting):
        raise MontecardError(tr("The cards are still being dealt. Load the page again."))
    return session


def table(request: PageRequest, name: str, notice: str = "") -> Response:
    """The table, as the player sees it now."""
    session = request.app.sessions.get(name)
    if isinstance(waiting := _outcome(session.dealing), Waiting):
        values: dict[str, object] = {"name": name, "session": session, "waiting": waiting}
    else:
        with session.lock:
            moment = session.now()
            values = _drawn(session, name, moment) | {"turn": session.turn, "hint": _hint(session, moment)}
    return request.show("board" if request.is_partial else "session", notice=notice, **values)


def _chosen(form: Form) -> int | None:
    """The move that the form gives, or None. One that is chosen in two steps is the sum of two numbers."""
    parts, needed = (form.all("move"), 1) if form["move"] else (form.all("part"), 2)
    with suppress(ValueError):
        return sum(map(int, parts)) if len(parts) == needed else None
    return None


def move(request: PageRequest, name: str) -> Response:
    """Makes the player's move, unless the game has moved on in another tab."""
    session, form = _ready(request, name), request.form
    with session.lock:
        chosen = _chosen(form)
        if form["turn"] != str(session.turn):
            return table(request, name, tr("The game had moved on in another tab. This is how it stands now."))
        if chosen is None or chosen not in session.position.moves():
            return table(request, name, tr("That move cannot be made now."))
        session.play(chosen)
        return table(request, name) if request.is_partial else request.go_to(f"/play/{name}")


def hint(request: PageRequest, name: str) -> Response:
    """Starts or drops a hint, and shows how far it is."""
    session = _ready(request, name)
    with session.lock:
        moment, is_current = session.now(), request.form["turn"] == str(session.turn)
        if request.http.method == "POST" and is_current:
            session.drop_hint()
            if moment.moves and not request.form["cancel"]:
                session.start_hint(moment.view)
        found = _hint(session, moment) if is_current else None
        return request.show("hint", name=name, turn=request.form["turn"], hint=found)


def review(request: PageRequest, name: str) -> Response:
    """Starts the review of a finished game, or leads to it."""
    session, questions = _ready(request, name), request.app.questions
    with session.lock:
        saved, game = session.saved, session.setup.game
        if not saved.over:
            raise Missing(name)
        if saved.review not in questions.all():
            record = {"record": keep_file(f"{name}.txt", session.record().encode()), "seat": session.seat}
            options = record | {"strategies": [session.adviser, saved.opponents], "seed": session.advice_seed}
            session.change(review=questions.ask(Asked("advise", game.name, options, sitting=name)))
    return request.go_to(f"/results/{session.saved.review}")


def choice(request: PageRequest, name: str, number: int) -> Response:
    """Shows the table at an earlier choice, with what the review says of that choice."""
    session = _ready(request, name)
    result = stored(session.saved.review) if session.saved.review else None
    judged = {each["number"]: each for each in reviewed_choices(result.data if result else None)}
    if number not in judged:
        raise Missing(number)
    moment, found = session.choice(number), judged[number]
    labels = _labels(moment)
    options = [_chance(labels[found["name"]], found), _chance(labels[found["other"]], found["other_value"])]
    return request.show("choice", **_drawn(session, name, moment), judged=found, options=options, choices=len(judged))


def delete(request: PageRequest, name: str) -> Response:
    """Deletes a saved game."""
    request.app.sessions.delete(name)
    return request.go_to("/play")


ROUTES: dict[str, Handler] = {
    "GET /play": show,
    "POST /play": begin,
    "GET /play/{name}": table,
    "POST /play/{name}": move,
    "GET /play/{name}/hint": hint,
    "POST /play/{name}/hint": hint,
    "POST /play/{name}/review": review,
    "GET /play/{name}/choices/{number:int}": choice,
    "POST /play/{name}/delete": delete,
}
