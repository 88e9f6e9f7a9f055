"""The screen "Play": the user plays a game against strategies, with hints and a review."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from montecard.analyses.experiment.question import drawn_seed, read_seed
from montecard.analyses.results.shared import Figure
from montecard.app.estimates import in_words, review_seconds
from montecard.app.fields import read_counts, read_rules, read_table, table_defaults
from montecard.app.forms import WHOLE_FORM, Form
from montecard.app.labels import name as name_of
from montecard.app.questions import Asked, JobMonitor, Waiting
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.asking import Screen
from montecard.app.screens.results import reviewed_choices
from montecard.app.sessions import SavedSession, Session
from montecard.app.settings import without_flags
from montecard.app.stored import stored
from montecard.app.tables import look_of
from montecard.app.tables.moments import Moment
from montecard.app.workspace import Missing, keep_file
from montecard.reports.numbers import with_interval
from montecard.reports.phrases.advice import BAD_FIT
from montecard.sim.errors import MontecardError
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import read_whole

PATIENCE = 0.15  # seconds for which a request waits, before it shows progress instead
MOST_HINTED = 4


def _read(form: Form, game: Game) -> dict[str, object]:
    counts = read_counts(form, game) if form["players"] else [game.usual_players]
    with form.blaming("seat", always=True):
        read_whole(tr("Your seat"), form["seat"] or 0, 0, counts[0] - 1)
    with form.blaming("seed", always=True):
        read_seed(form["seed"] or 0)
    return {"strategies": [read_table(form, game)], "players": counts[0], "rules": read_rules(form, game, counts)}


def _deal(request: PageRequest, asked: Asked) -> str | None:
    """Deals a new game."""
    form, game, options = request.form, request.game, asked.options
    with form.blaming(WHOLE_FORM):
        table = options["players"], options["rules"], form["seed"] or drawn_seed(), form["seat"] or 0
        saved = SavedSession(game.name, game.version, options["strategies"][0], *table, fields=asked.fields)
        return f"/play/{request.app.sessions.begin(saved)}"
    return None


def _edit(form: Form, game: Game) -> None:
    """Moves the player to the first seat if theirs has left the table."""
    if form["seat"] not in map(str, range(read_counts(form, game)[0])):
        form.put("seat", 0)


def _values(request: PageRequest) -> dict[str, object]:
    return {"saved": request.app.sessions.all(), "how_to_play": look_of(request.game).how_to_play}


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
        return {"error": without_flags(str(error), "") or str(error)}
    if isinstance(found, Waiting):
        return {"waiting": found}
    labels = _labels(moment)
    options = [_chance(labels[each["name"]], each) for each in found["options"][:MOST_HINTED]]
    you = name_of(moment.game, "strategy", session.adviser)
    warnings = [tr(BAD_FIT)] if "worlds" in found and found["worlds"]["fit_badly"] else []
    shown = {"options": options, "moves": len(labels), "is_clear": found.get("is_clear", True)}
    return shown | {"warnings": warnings, "adviser": you}


def _drawn(session: Session, name: str, moment: Moment) -> dict[str, object]:
    return {"name": name, "session": session, "moment": moment, "look": look_of(moment.game), "step": None}


def _step(session: Session, name: str, number: int) -> dict[str, object]:
    """One step of the others' moves, with the addresses of the next, and of where skipping stops."""
    steps, step = session.steps, session.steps[number]
    stop = next((later for later in range(number + 1, len(steps)) if steps[later].ends_round), len(steps))
    address = f"/play/{name}?turn={session.turn}&step="
    links = {"next": f"{address}{number + 1}", "skip": f"{address}{stop}"}
    return _drawn(session, name, step.moment) | links | {"step": step, "number": number}


def _ready(request: PageRequest, name: str) -> Session:
    if isinstance(_outcome((session := request.app.sessions.get(name)).dealing, 10), Waiting):
        raise MontecardError(tr("The cards are still being dealt. Load the page again."))
    return session


def table(request: PageRequest, name: str, notice: str = "", step: str = "") -> Response:
    """The table, as the player sees it now or at one `step` on the way from their last move."""
    session, page = request.app.sessions.get(name), "board" if request.is_partial else "session"
    if isinstance(waiting := _outcome(session.dealing), Waiting):
        return request.show(page, name=name, session=session, look=look_of(session.setup.game), waiting=waiting)
    with session.lock:
        step = step or request.form["step"] * (request.form["turn"] == str(session.turn))
        if step in map(str, range(len(session.steps))):
            values = _step(session, name, int(step))
        else:
            values = _drawn(session, name, moment := session.now()) | {"hint": _hint(session, moment)}
            values["review_wait"] = in_words(review_seconds(session.turn, session.saved.players))
        return request.show(page, notice=notice, turn=session.turn, **values)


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
        return table(request, name, step="0") if request.is_partial else request.go_to(f"/play/{name}")


def again(request: PageRequest, name: str) -> Response:
    """Deals a new game with the same opponents, rules and seat."""
    old = request.app.sessions.get(name).saved
    new = SavedSession(old.game, old.rules_version, old.opponents, old.players, old.rules, drawn_seed(), old.seat)
    return request.go_to(f"/play/{request.app.sessions.begin(replace(new, fields=old.fields))}")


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
    request.app.sessions.delete(name, request.app.questions.all())
    return request.go_to("/play")


ROUTES: dict[str, Handler] = {
    **Screen("play", lambda form: "play", table_defaults, _read, _values, _edit, _deal).routes("/play"),
    "GET /play/{name}": table,
    "POST /play/{name}": move,
    "GET /play/{name}/hint": hint,
    "POST /play/{name}/hint": hint,
    "POST /play/{name}/again": again,
    "POST /play/{name}/review": review,
    "GET /play/{name}/choices/{number:int}": choice,
    "POST /play/{name}/delete": delete,
}
