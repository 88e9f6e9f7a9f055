"""The screen "What should I do?": runs `advise` on a position, a kind of situation or a record, or `guide`."""

from dataclasses import replace
from pathlib import Path

from starlette.responses import Response

from montecard.analyses.advice.ask import USUAL_TABLE
from montecard.analyses.advice.options import read_situation
from montecard.analyses.experiment.setup import player_from
from montecard.app import labels
from montecard.app.forms import Form, read_rules, read_table, table_defaults
from montecard.app.labels import described
from montecard.app.questions import Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.results import GUIDE, stored
from montecard.app.tables import look_of
from montecard.app.workspace import TEXTS, keep_file, new_name
from montecard.sim.model.game import Game
from montecard.sim.notation import notation_of


def _defaults(game: Game) -> dict[str, object]:
    look, table = look_of(game), table_defaults(game)
    action, _, when = look.rule.partition(" when ")
    subjects = {"position": look.position, "action": action, "when": when}
    you = USUAL_TABLE[0] if game.extras.master else table["other"]
    return table | subjects | {"mode": "position" if notation_of(game) else "situation", "base": you}


def show(request: PageRequest) -> Response:
    """The form, for all four kinds of question."""
    game, notation = request.game, notation_of(request.game)
    names = [each["name"] for each in described(game)["features"] if not each["actions"]]
    features = [(name, labels.name(game, "feature", name)) for name in names]
    guide = f"/results/{GUIDE}{game.name}" if stored(GUIDE + game.name) else ""
    keys = notation.keys if notation else ()
    return request.show_form("choices", _defaults, look=look_of(game), keys=keys, features=features, guide=guide)


def _read_situation(form: Form, game: Game) -> dict[str, str]:
    with form.blaming("when", always=True):
        read_situation(game, form["action"], form["when"] or None, [], None)
    return form.given("action", "when", "by")


def check(request: PageRequest) -> Response:
    """What is wrong with the condition, as it is typed."""
    _read_situation(request.form, request.game)
    return request.show("check", name="when")


def _ask_of_position(request: PageRequest, options: dict[str, object]) -> Response | None:
    """Starts `advise` on a typed position. It is saved as a file, whose name is kept out of error messages."""
    form, file = request.form, ""
    with form.blaming("position", always=True):
        file = keep_file(f"{new_name('position')}.txt", f"{form.need('position')}\n".encode())
    answer = request.ask(Asked("advise", options=options | {"position": file}), "position")
    if file and not answer:
        Path(file).unlink()
        if mistake := form.errors.get("position"):
            form.errors["position"] = replace(mistake, message=mistake.message.removeprefix(file).lstrip(",:、： "))
    return answer


def ask(request: PageRequest) -> Response:
    """Starts the advice or the guide that the form describes."""
    form, game = request.form, request.game
    table, you = read_table(form, game), form.need("base")
    with form.blaming("base", always=True):
        player_from(game, you)
    shared: dict[str, object] = {"rules": read_rules(form, game), **form.given("metric")}
    options = shared | {"strategies": [you, table]}
    if form["mode"] == "position":
        answer = _ask_of_position(request, options)
    elif form["mode"] == "record":
        options["players"] = None  # the record says how many
        record = form.file("record", TEXTS) or form.need("record")
        answer = request.ask(Asked("advise", options=options | {"record": record}), "record")
    elif form["mode"] == "guide":
        answer = request.ask(Asked("guide", options=shared | {"against": table}), "table")
    else:
        answer = request.ask(Asked("advise", options=options | _read_situation(form, game)), "when")
    return answer or show(request)


ROUTES: dict[str, Handler] = {"GET /choose": show, "POST /choose": ask, "POST /choose/check": check}
