"""The local web app: forms that run montecard's commands, and pages that show their results.

It uses Starlette, uvicorn, Jinja and a copy of htmx 2.0.11 (under its Zero-Clause BSD licence, in `static/`), with no
build step. A screen's `read` (`screens/asking.py`) gives the options of a request, and `questions.py` runs that as a
job. Each option that no screen places gets a field under "More settings". `static/forms.js` sends a changed form and
patches the page to what the server draws, so no rule is written in JavaScript. A game is drawn by its `Look`, in
`tables/`. `make test-app` drives it all in Chromium.

It is one person's tool, and one app at a time uses a workspace. It guards against:

- other computers, by listening on 127.0.0.1 alone;
- other users and other pages, by the `Guard` in `server.py`, and by loading nothing from elsewhere;
- harm to other files: one that typed text names must lie in the workspace, links resolved, and nothing else but the
  cache is written;
- code: no Python file runs but the games that were named at the start;
- uploads: only tables and text of up to 1 MB, in requests of up to 8 MB, and none replaces another file;
- showing hidden cards: a table is drawn from the seat's view and story, and the seed is told when the game is over.
"""

import sys
from types import ModuleType
from typing import Any


class _Command(ModuleType):
    """Makes this package callable, since importing it shadows the function `montecard.app`."""

    def __call__(self, *arguments: Any, **options: Any) -> None:
        sys.modules["montecard"].__getattr__("app")(*arguments, **options)


sys.modules[__name__].__class__ = _Command
