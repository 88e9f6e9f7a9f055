"""Keeps out everyone but the person who started the app, and every page but its own."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from montecard.sim.language import LANGUAGES, speaking, tr

ADDRESS = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Vary": "HX-Request",  # one address gives a whole page, or to htmx a part of it
}


def _refusal() -> Response:
    lines = []
    for code in LANGUAGES:
        with speaking(code):
            lines.append(tr("Open the whole address that montecard printed when it started. It is new each time."))
    return PlainTextResponse("\n\n".join(lines), 403)


class Guard:
    """The token in the printed address is exchanged for a cookie, so that it stays out of links and pictures.

    A browser sends a cookie to every port of a host, so this one is kept to `home`, a path that no other server knows.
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
