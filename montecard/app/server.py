"""Puts the screens behind the guards, and serves them to this computer alone."""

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
from starlette.middleware import Middleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from montecard.analyses.request import as_list
from montecard.analyses.store.folder import read_folder_name
from montecard.app.guards import ADDRESS, Guard
from montecard.app.requests import ROUTES, AppState, compile_templates, endpoint, opened
from montecard.app.screens import advice, choices, play, results, tuning
from montecard.app.workspace import secret_path
from montecard.sim.errors import InputError
from montecard.sim.language import language, tr
from montecard.sim.parsing.files import MAX_BYTES
from montecard.sim.parsing.values import read_whole

MOST_BYTES = 8 * MAX_BYTES  # in a request, so that a file that is somewhat too large is still explained by its field
# Python would take these from Windows' registry, which may call a script text/plain, and no browser then runs it.
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
SWITCH_SECONDS = 0.0005  # at Python's usual 5 ms, a page waits that long for a compiling thread after each file read


def application(app: AppState, port: int, token: str) -> Starlette:
    """The screens and the static files, under a secret path and behind the guards."""
    parts = (ROUTES, advice.ROUTES, tuning.ROUTES, choices.ROUTES, play.ROUTES, results.ROUTES)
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
