"""All that one running app holds."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from montecard.analyses.inspection.describe import describe
from montecard.analyses.results.inspection import GameDescription
from montecard.app.questions import Questions
from montecard.app.sessions import Sessions
from montecard.app.waiting import JobMonitor
from montecard.app.workspace import gate, working_in
from montecard.sim.compiler.notices import on_compile
from montecard.sim.errors import quoted, refusal
from montecard.sim.loading.registry import find_game, game_names
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import gated


@dataclass(frozen=True)
class AppState:
    """The state of a running app: its workspace, its games, the questions asked and the games being played."""

    folder: Path
    games: dict[str, Game]
    questions: Questions
    sessions: Sessions


@functools.cache
def described(game: Game) -> GameDescription:
    """What `montecard games NAME` says of a game, from which the forms are made."""
    return describe(game)


def _games(own: Sequence[Any]) -> dict[str, Game]:
    """The user's own come first. A file is named in full, since its commands are repeated in the workspace."""
    games: dict[str, Game] = {}
    for given in own:
        is_file = not isinstance(given, Game) and Path(given).expanduser().is_file()
        game = find_game(Path(given).expanduser().resolve() if is_file else given)
        if games.setdefault(game.name, game).spec != game.spec:
            raise refusal("given_twice", "Two of the games have the name {name}.", name=quoted(game.name)).blaming(
                "games", given
            )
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
