"""Serves the screens to this computer alone, behind a guard that lets in only the person who started the app."""

import mimetypes
import secrets
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from montecard.analyses.request import as_list
from montecard.analyses.store.folder import read_folder_name
from montecard.app.requests import ROUTES, AppState, compile_templates, endpoint, opened
from montecard.app.screens import advice, asking, balance, choices, play, results, tuning
from montecard.app.workspace import secret_path
from montecard.sim.errors import InputError
from montecard.sim.language import LANGUAGES, language, speaking, tr
from montecard.sim.parsing.files import MAX_BYTES
from montecard.sim.parsing.values import read_whole

ADDRESS = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Vary": "HX-Request",  # one address gives a whole page, or to htmx a part of it
}
MOST_BYTES = 8 * MAX_BYTES  # in a request, so that a file that is somewhat too large is still explained by its field
# Python would take these from Windows' registry, which may call a script text/plain, and no browser then runs it.
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
SWITCH_SECONDS = 0.0005  # at Python's usual 5 ms, a page waits that long for a compiling thread after each file read


def _refusal() -> Response:
    lines = []
    for code in LANGUAGES:
        with speaking(code):
            lines.append(tr("Open the whole address that montecard printed when it started. It is new each time."))
    return PlainTextResponse("\n\n".join(lines), 403)


class Guard:
    """Middleware that admits only requests with the app's secret token, from its own host and origin.

    The token in the printed address is exchanged for a cookie, so that it stays out of links and screenshots. A browser
    sends a cookie to every port of a host, so this one is limited to `home`, a path no other server knows.
    """

    def __init__(self, app: ASGIApp, port: int, token: str, home: str) -> None:
        self.app, self.token, self.cookie, self.home = app, token, f"montecard-{port}", home
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (ADDRESS, "localhost")}

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self.token.encode())

    def _answer(self, request: Request) -> ASGIApp:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        # Browsers name the origin of whatever is not a GET, and no GET changes anything.
        if host not in self.hosts or (origin != f"http://{host}" and (origin or request.method != "GET")):
            return _refusal()
        if self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse(f"{self.home}/", 303)
            welcome.set_cookie(self.cookie, self.token, path=self.home, httponly=True)
            return welcome
        return self.app if self._is_token(request.cookies.get(self.cookie, "")) else _refusal()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer(Request(scope)) if scope["type"] == "http" else self.app
        await answer(scope, receive, with_headers)


def application(app: AppState, port: int, token: str) -> Starlette:
    """The screens and the static files, under a secret path and behind the guard."""
    parts = (
        ROUTES,
        asking.ROUTES,
        advice.ROUTES,
        tuning.ROUTES,
        balance.ROUTES,
        choices.ROUTES,
        play.ROUTES,
        results.ROUTES,
    )
    handlers = {tuple(key.split()): handler for part in parts for key, handler in part.items()}
    routes = [
        Route(path, endpoint(app, handler, language()), methods=[verb]) for (verb, path), handler in handlers.items()
    ]
    for ending, kind in STATIC_TYPES.items():
        mimetypes.add_type(kind, ending)
    static, home = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))), secret_path()
    return Starlette(
        routes=[Mount(home, routes=[static, *routes])],
        middleware=[Middleware(Guard, port, token, home)],
        max_body_size=MOST_BYTES,
    )


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError:
        message = tr("Port {port} is not free. If the app is not already open, give another with --port.", port=port)
        raise InputError(message, "port", port, code="busy") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms behind its head
    return listener


def serve(games: Any, port: Any, folder: Any, in_browser: bool) -> None:
    """Serves the app on this computer until Ctrl-C."""
    with (
        _listening(read_whole("port", port, 0, 65535)) as listener,
        opened(read_folder_name(folder), as_list(games)) as app,
    ):
        compile_templates()
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        address = f"http://{ADDRESS}:{port}/?token={token}"
        config = uvicorn.Config(
            application(app, port, token), log_level="warning", ws="none", timeout_graceful_shutdown=2
        )
        print(tr("montecard is open at {address}", address=address))
        print(tr("Your results are kept in {folder}. To stop, press Ctrl-C.", folder=app.folder), flush=True)
        if in_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        sys.setswitchinterval(SWITCH_SECONDS)
        uvicorn.Server(config).run([listener])
