"""Play: a game against strategies, with hints and a review."""

from contextlib import suppress
from typing import Any

from starlette.responses import Response

from montecard.analyses.experiment.question import drawn_seed
from montecard.app.forms import Form, read_rules, read_table, table_defaults
from montecard.app.hints import adviser, start_hint
from montecard.app.labels import name as name_of
from montecard.app.questions import Asked
from montecard.app.requests import Handler, Visit
from montecard.app.screens.results import stored
from montecard.app.sessions import Moment, Saved, Sitting
from montecard.app.tables import look_of
from montecard.app.waiting import Waiting, Watch
from montecard.app.workspace import Missing, keep_file
from montecard.reports.numbers import with_interval
from montecard.reports.phrases.advice import BAD_FIT
from montecard.sim.errors import MontecardError
from montecard.sim.language import tr

PATIENCE = 0.15  # seconds for which a request waits, before it shows progress instead
MOST_HINTED = 4


def show(visit: Visit) -> Response:
    """The form for a new game, and the saved games."""
    return visit.show_form("play", table_defaults, saved=visit.bench.sittings.all())


def begin(visit: Visit) -> Response:
    """Deals a new game."""
    form, game = visit.form, visit.game
    opponents, rules = read_table(form, game), read_rules(form, game)
    if not form.errors and not form.fit:
        with form.blaming("players"):
            table = form["players"] or None, rules, form["seed"] or drawn_seed(), form["seat"] or 0
            return visit.go_to(f"/play/{visit.bench.sittings.begin(Saved(game.name, game.version, opponents, *table))}")
    return show(visit)


def _outcome(watch: Watch, seconds: float = PATIENCE) -> Any:
    """A job's data, or how far it is. Whatever stopped the job is raised."""
    with suppress(TimeoutError):
        return watch.job and watch.job.result(seconds).to_dict()
    return watch.waiting()


def _labels(moment: Moment) -> dict[str, str]:
    """What each legal move is called at the table, by its name in a result."""
    game, view = moment.game, moment.view
    return {game.name_move(view, move): look_of(game).label(view, move) for move in moment.moves}


def _chance(label: str, figure: dict[str, Any]) -> dict[str, Any]:
    text, interval = with_interval(figure["value"], figure.get("low"), figure.get("high"), as_percent=True)
    return {"label": label, "value": figure["value"], "text": text, "interval": interval}


def _doubts(found: dict[str, Any]) -> list[str]:
    return [tr(BAD_FIT)] * bool("worlds" in found and found["worlds"]["fit_badly"])


def _hint(sitting: Sitting, moment: Moment) -> dict[str, Any] | None:
    if not sitting.hint:
        return None
    try:
        found = _outcome(sitting.hint, 0)
    except MontecardError as error:
        return {"error": str(error)}
    if isinstance(found, Waiting):
        return {"waiting": found}
    labels = _labels(moment)
    options = [_chance(labels[each["name"]], each) for each in found["options"][:MOST_HINTED]]
    you = name_of(moment.game, "strategy", adviser(sitting))
    return {"options": options, "is_clear": found.get("is_clear", True), "warnings": _doubts(found), "adviser": you}


def _drawn(sitting: Sitting, name: str, moment: Moment) -> dict[str, Any]:
    look = look_of(moment.game)
    return {
        "name": name,
        "sitting": sitting,
        "moment": moment,
        "look": look,
        "table": look.table(moment.view, moment.moves),
    }


def _ready(visit: Visit, name: str) -> Sitting:
    if isinstance(_outcome((sitting := visit.bench.sittings.get(name)).dealing, 10), Waiting):
        raise MontecardError(tr("The cards are still being dealt. Load the page again."))
    return sitting


def table(visit: Visit, name: str, notice: str = "") -> Response:
    """The table, as the player sees it now."""
    sitting = visit.bench.sittings.get(name)
    if isinstance(waiting := _outcome(sitting.dealing), Waiting):
        values: dict[str, Any] = {"name": name, "sitting": sitting, "waiting": waiting}
    else:
        with sitting.lock:
            moment = sitting.now()
            values = _drawn(sitting, name, moment) | {"turn": sitting.turn, "hint": _hint(sitting, moment)}
    return visit.show("board" if visit.is_partial else "sitting", notice=notice, **values)


def _chosen(form: Form) -> int | None:
    """A move that is chosen in two steps comes as two numbers, which add up to it."""
    parts, needed = (form.all("move"), 1) if form["move"] else (form.all("part"), 2)
    with suppress(ValueError):
        return sum(map(int, parts)) if len(parts) == needed else None
    return None


def move(visit: Visit, name: str) -> Response:
    """Makes the player's move, unless the game has moved on in another tab."""
    sitting, form = _ready(visit, name), visit.form
    with sitting.lock:
        chosen = _chosen(form)
        if form["turn"] != str(sitting.turn):
            return table(visit, name, tr("The game had moved on in another tab. This is how it stands now."))
        if chosen is None or chosen not in sitting.position.moves():
            return table(visit, name, tr("That move cannot be made now."))
        sitting.play(chosen)
        return table(visit, name) if visit.is_partial else visit.go_to(f"/play/{name}")


def hint(visit: Visit, name: str) -> Response:
    """Starts or drops a hint, and shows how far it is."""
    sitting = _ready(visit, name)
    with sitting.lock:
        moment, is_current = sitting.now(), visit.form["turn"] == str(sitting.turn)
        if visit.request.method == "POST" and is_current:
            sitting.drop_hint()
            if moment.moves and not visit.form["cancel"]:
                sitting.hint = start_hint(sitting, moment.view)
        found = _hint(sitting, moment) if is_current else None
        return visit.show("hint", name=name, turn=visit.form["turn"], hint=found)


def review(visit: Visit, name: str) -> Response:
    """Starts the review of a finished game, or leads to it."""
    sitting, questions = _ready(visit, name), visit.bench.questions
    with sitting.lock:
        saved, game = sitting.saved, sitting.setup.game
        if not saved.over:
            raise Missing(name)
        if saved.review not in questions.all():
            record = {"record": keep_file(f"{name}.txt", sitting.record().encode()), "seat": sitting.seat}
            options = record | {"strategies": [adviser(sitting), saved.opponents], "seed": sitting.advice_seed}
            sitting.change(review=questions.ask(Asked("advise", game.name, options, sitting=name)))
    return visit.go_to(f"/results/{sitting.saved.review}")


def choice(visit: Visit, name: str, number: int) -> Response:
    """The table as it was, with what the review says of that choice."""
    sitting = _ready(visit, name)
    result = stored(sitting.saved.review) if sitting.saved.review else None
    judged = {each["number"]: each for each in result.data["choices"]} if result else {}
    if number not in judged:
        raise Missing(number)
    moment, found = sitting.choice(number), judged[number]
    labels = _labels(moment)
    options = [_chance(labels[found["name"]], found), _chance(labels[found["other"]], found["other_value"])]
    return visit.show("choice", **_drawn(sitting, name, moment), judged=found, options=options, choices=len(judged))


def delete(visit: Visit, name: str) -> Response:
    """Deletes a saved game."""
    visit.bench.sittings.delete(name)
    return visit.go_to("/play")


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
