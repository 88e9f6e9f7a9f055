"""The state of a running app, and one HTTP request to it: its form, its language, and the page that answers it."""

import functools
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from montecard.app import labels, settings
from montecard.app.fields import crowds
from montecard.app.forms import Form, read_form
from montecard.app.questions import JobMonitor, Questions
from montecard.app.sessions import Sessions
from montecard.app.tables.pieces import seat_choices, seat_names
from montecard.app.workspace import Missing, gate, working_in
from montecard.reports.forms.exports import templates_beside
from montecard.sim.compiler.notices import on_compile
from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.language import LANGUAGES, language, msg, named_language, speaking, tr, tr_n
from montecard.sim.loading.registry import find_game, game_names
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import MAX_BYTES, gated
from montecard.strategies.crowd.person import dials_of

LANGUAGE_COOKIE, GAME_COOKIE = "montecard-language", "montecard-game"
A_YEAR = 365 * 24 * 3600
_BEFORE_ADDRESS = re.compile(r'(href|src|action|hx-get|hx-post)="(?=/)')  # users' text has its quotes escaped

_TEMPLATES = templates_beside(__file__)
_TEMPLATES.globals |= {"tr": tr, "tr_n": tr_n, "language": language, "LANGUAGES": LANGUAGES, "labels": labels}
_TEMPLATES.globals |= {"MAX_BYTES": MAX_BYTES, "crowds": crowds, "dials_of": dials_of, "settings": settings}
_TEMPLATES.globals |= {"seat_names": seat_names, "seat_choices": seat_choices}
_TEMPLATES.filters["signed"] = lambda number: str(number).replace("-", "−")
_TEMPLATES.filters["paired"] = lambda values: [(value, tr(str(value))) for value in values]
_TEMPLATES.filters["translated"] = lambda pairs: [(value, tr(text)) for value, text in pairs]
_TEMPLATES.filters["prefixed"] = lambda name, start: start + name
_TEMPLATES.filters["when"] = lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
_TEMPLATES.filters["segment"] = lambda name: quote(name, safe="")


@dataclass(frozen=True)
class AppState:
    """The state of a running app: its workspace, its games, the questions asked and the games being played."""

    folder: Path
    games: dict[str, Game]
    questions: Questions
    sessions: Sessions


def _games(own: Sequence[Any]) -> dict[str, Game]:
    """The app's games by name, the user's first. Paths are made absolute, since commands run in the workspace."""
    games: dict[str, Game] = {}
    for given in own:
        is_file = not isinstance(given, Game) and Path(given).expanduser().is_file()
        game = find_game(Path(given).expanduser().resolve() if is_file else given)
        if games.setdefault(game.name, game).spec != game.spec:
            message = msg("Two of the games have the name {name}.")
            raise refusal("given_twice", message, name=quoted(game.name)).blaming("games", given)
    return games | {name: find_game(name) for name in game_names() if name not in games}


@contextmanager
def opened(folder: Path, own_games: Sequence[Any] = ()) -> Iterator[AppState]:
    """The app's state, with its workspace locked. Questions that were running go on."""
    games = _games(own_games)
    with working_in(folder), on_compile(JobMonitor.hear_compiler):
        app = AppState(Path.cwd(), games, Questions(games), Sessions(games))
        with gated(gate):
            app.questions.resume()
        try:
            yield app
        finally:
            app.questions.close()


def compile_templates() -> None:
    """Compiles every template up front, since a page would later compete with running jobs for the interpreter."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


@dataclass(frozen=True)
class PageRequest:
    """An HTTP request with its form and the app's state, and the ways to answer it."""

    app: AppState
    http: Request
    form: Form

    @functools.cached_property
    def game(self) -> Game:
        """The game that the form names, or else the one last viewed, or else the first."""
        games = self.app.games
        if self.form["game"] and self.form["game"] not in games:
            raise Missing(self.form["game"])
        name = self.form["game"] or unquote(self.http.cookies.get(GAME_COOKIE, ""))
        return games.get(name) or next(iter(games.values()))

    @property
    def is_partial(self) -> bool:
        """Whether the request is from htmx, and so wants only a part of a page."""
        return "hx-request" in self.http.headers

    @property
    def home(self) -> str:
        """The secret path under which the app is served. Screens and templates write their addresses without it."""
        return str(self.http.scope["root_path"])

    @property
    def path(self) -> str:
        return self.http.url.path.removeprefix(self.home)

    def show(self, template: str, status: int = 200, /, **values: object) -> Response:
        values = {"app": self.app, "form": self.form, "path": self.path, **values}
        page = _TEMPLATES.get_template(f"{template}.html.jinja").render(values)
        return HTMLResponse(_BEFORE_ADDRESS.sub(rf"\g<0>{self.home}", page), status)

    def go_to(self, path: str) -> Response:
        path = self.home + path
        return Response(headers={"HX-Redirect": path}) if self.is_partial else RedirectResponse(path, 303)


Handler = Callable[..., Response]


def _language_of(request: Request, usual: str) -> str:
    """A request's language: the one chosen in the app, else the app's own if not English, else the browser's."""
    browsers = [each.partition(";")[0] for each in request.headers.get("accept-language", "").split(",")]
    wishes = [request.cookies.get(LANGUAGE_COOKIE), None if usual == "en" else usual, *browsers]
    return next(filter(None, map(named_language, wishes)), usual)


def endpoint(app: AppState, handler: Handler, usual_language: str) -> Callable[[Request], Awaitable[Response]]:
    """A Starlette endpoint that calls a screen's handler on a thread, in the reader's language."""

    def handle(request: PageRequest) -> Response:
        with speaking(_language_of(request.http, usual_language)), gated(gate):
            try:
                return handler(request, **request.http.path_params)
            except Missing:
                status, message = 404, tr("There is nothing at this address. It may have been deleted.")
            except MontecardError as error:
                status, message = 409, str(error)
            return request.show("trouble", status, message=message)

    async def respond(request: Request) -> Response:
        return await run_in_threadpool(handle, PageRequest(app, request, await read_form(request)))

    return respond


def _switch_language(request: PageRequest) -> Response:
    """Stores the chosen language in a cookie, and has the page reload."""
    response = Response(headers={"HX-Refresh": "true"})
    response.set_cookie(LANGUAGE_COOKIE, named_language(request.form["language"]) or "en", max_age=A_YEAR)
    return response


ROUTES: dict[str, Handler] = {
    "GET /": lambda request: request.go_to("/advice"),
    "GET /alive": lambda request: Response(status_code=204),
    "POST /language": _switch_language,
}
