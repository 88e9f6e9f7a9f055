"""What all screens with a form share. A form is sent as it changes, and comes back drawn to fit, with its wait."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from montecard.app import estimates
from montecard.app.box import fields_of, kept_figures, open_box, rules_from
from montecard.app.fields import club_columns, read_counts
from montecard.app.forms import WHOLE_FORM, Form
from montecard.app.labels import described
from montecard.app.questions import Asked
from montecard.app.requests import GAME_COOKIE, Handler, PageRequest
from montecard.app.settings import settings_of
from montecard.app.workspace import Missing
from montecard.reports.forms.exports import as_csv
from montecard.sim.errors import MontecardError
from montecard.sim.model.game import Game
from montecard.sim.model.options import Figures
from montecard.sim.model.rules import find_option


def attachment(name: str, content: bytes, media_type: str) -> Response:
    """A file for the browser to save, and never to run."""
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    headers["Content-Security-Policy"] = "style-src 'unsafe-inline'; default-src 'none'"
    return Response(content, media_type=media_type, headers=headers)


def start_question(request: PageRequest, asked: Asked, blamed: str = WHOLE_FORM) -> str | None:
    """Starts a question after any fit that it needs, and gives its address; or records the form's mistake."""
    form, questions = request.form, request.app.questions
    if form.fit:
        with form.blaming("club", always=True):
            asked = replace(asked, fit=form.fit, after=questions.ask_once(Asked("fit", asked.game, form.fit)))
    if not form.errors:
        with form.blaming(blamed):
            return f"/results/{questions.ask(asked)}"
    return None


def wait_for(request: PageRequest, asked: Asked) -> tuple[float, str]:
    """The seconds of play that a question is expected to take, and the whole wait in words, if there is any."""
    with suppress(MontecardError):  # the mistake is told when the question is asked
        game = request.app.games[asked.game]
        found, pace = estimates.estimate(game, asked.command, asked.options), request.app.questions.pace(asked)
        if request.form.fit:
            found = replace(found, playing=found.playing + estimates.estimate(game, "fit", {}).playing)
        playing = found.playing * (pace or 1) + estimates.COMPILING_SECONDS * (found.playing and not pace)
        if playing or found.training:
            words = estimates.in_words(playing + found.training, bool(found.training))
            return 0 if found.training else found.playing, words
    return 0, ""


@dataclass(frozen=True)
class Screen:
    """A form that asks a question.

    command(form)          the command that it asks for
    defaults(game)         the values that it begins with
    read(form, game)       the command's options; mistakes are recorded in the form
    values(request)        what else its template needs
    edit(form, game)       does what the click in the fields `edit` and `to` asks for
    start(request, asked)  starts it and gives the address to go to, or records a mistake
    more(request, asked)   any options that depend on earlier questions
    goes_on                whether it begins as it was last sent for the game
    """

    template: str
    command: Callable[[Form], str]
    defaults: Callable[[Game], dict[str, object]]
    read: Callable[[Form, Game], dict[str, Any]]
    values: Callable[[PageRequest], dict[str, object]]
    edit: Callable[[Form, Game], None] = lambda form, game: None
    start: Callable[[PageRequest, Asked], str | None] = start_question
    more: Callable[[PageRequest, Asked], dict[str, object]] = lambda request, asked: {}
    goes_on: bool = False

    def routes(self, path: str) -> dict[str, Handler]:
        return {f"GET {path}": self.respond, f"POST {path}": self.respond}

    def _fill(self, request: PageRequest, game: Game) -> None:
        """Fills the form as it was for the result `again` or the game `like`, or else with its defaults."""
        form, app = request.form, request.app
        earlier = app.questions.get(form["again"]) if form["again"] else app.sessions.saved(form["like"])
        earlier = earlier or (app.questions.latest(self.command(form), game.name) if self.goes_on else None)
        typed = earlier.fields if earlier else {}
        form.fill(self.defaults(game) | {name: values for name, values in typed.items() if name != "game"})
        for name in kept_figures(game).keys() & typed.keys():  # the box may have been put right since
            del form.values[name]

    def respond(self, request: PageRequest) -> Response:
        """Asks the question, or draws the form as it now stands."""
        form, game = request.form, request.game
        is_asked = request.http.method == "POST" and not form["preview"]
        if request.http.method == "GET":
            self._fill(request, game)
        form.game, form.command = game, self.command(form)
        open_box(form, game, is_asked or form["edit"] == "box")
        if form["edit"] not in ("", "box"):
            self.edit(form, game)
        options = form.given(*settings_of(form.command)) | self.read(form, game)
        asked = Asked(form.command, game.name, options, screen=request.path, fields=form.question)
        asked = replace(asked, options=options | self.more(request, asked))
        expected, wait = (0.0, "") if form.errors else wait_for(request, asked)
        if is_asked and not form.errors and (address := self.start(request, replace(asked, expected=expected))):
            return request.go_to(address)
        if not is_asked:  # nobody is told off for what they have not yet come to
            form.errors = {name: each for name, each in form.errors.items() if not each.is_missing}
        values = self.values(request) | _shared(request, game) | {"wait": wait}
        response = request.show(self.template, 422 if form.errors and is_asked else 200, **values)
        response.set_cookie(GAME_COOKIE, quote(game.name))
        return response


def _shared(request: PageRequest, game: Game) -> dict[str, object]:
    form, kept = request.form, kept_figures(request.game)
    counts = read_counts(Form(form.values), game)
    values: dict[str, object] = {"game": game, "about": described(game), "kept": kept, "counts": counts}
    values["stand_ins"] = {each.name: fields_of(each) for each in game.options if each.stand_in}
    anywhere = {name for count in counts for name in rules_from(kept, game, [count])}
    values["unused"] = sorted(anywhere - rules_from(kept, game, counts).keys())
    if form["table"] == "club":
        earlier = [each for each in request.app.questions.all().values() if each.game == game.name]
        files = [each.options.get("results") or (each.fit or {}).get("results") for each in earlier]
        values |= {"clubs": list(dict.fromkeys(filter(None, [form["club"], *files]))), "columns": club_columns(game)}
    return values


def club_sheet(request: PageRequest) -> Response:
    """An empty sheet for a club's results."""
    return attachment(f"{request.game.name}-club.csv", as_csv([dict.fromkeys(club_columns(request.game))]), "text/csv")


def figures_sheet(request: PageRequest) -> Response:
    """A sheet with an option's usual figures, to put right and upload."""
    game, option = request.game, find_option(request.game, request.form["option"])
    if not isinstance(option, Figures):
        raise Missing(option.name)
    return attachment(
        f"{game.name}-{option.name}.csv", option.template(game.usual_players).encode("utf-8-sig"), "text/csv"
    )


ROUTES: dict[str, Handler] = {"GET /club.csv": club_sheet, "GET /figures.csv": figures_sheet}
