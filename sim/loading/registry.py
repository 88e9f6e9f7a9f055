"""Finds the game that a name stands for: a built-in one, a Python file, an installed package's, or a Game itself."""

import functools
import importlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from montecard.sim.errors import InputError, quoted, unknown
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.sources import untrusted
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.values import plain

if TYPE_CHECKING:
    from montecard.sim.loading.origin import Parcel

ENTRY_POINTS = "montecard.games"
_KIND = "Python file"

_whence: ContextVar[tuple[Path | None, bool]] = ContextVar("whence", default=(None, True))
_latest: dict[str, tuple[Game, bool]] = {}  # by a file's name: its last game, and whether that came in a parcel


class DefinitionError(InputError):
    """The game was found, and a mistake in it keeps it from being loaded."""


@contextmanager
def games_from(folder: Path, trust: bool) -> Iterator[None]:
    """Within this, `find_game` has these defaults."""
    token = _whence.set((folder, trust))
    try:
        yield
    finally:
        _whence.reset(token)


def game_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_entry_points()]))


def find_game(name: Any, *, folder: Path | None = None, trust: bool | None = None) -> Game:
    """A file is run afresh on each call. It is looked for in `folder`, and without `trust` is refused unread."""
    if isinstance(name, Game):
        return name if name.built_in or name.origin else _given(name)
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a game is a name, the path of a Python file or a Game, not {quoted(name)}")
    text, (usual_folder, usual_trust) = os.fsdecode(name).strip(), _whence.get()
    folder = folder or usual_folder
    if plain(text) in BUILT_IN:
        return _built_in(plain(text))
    if plain(text).endswith(".py"):
        if not (usual_trust if trust is None else trust):
            raise untrusted(text)
        return _from_file(Path(folder or "", os.path.expanduser(text)), text)  # noqa: PTH111, since Path's may raise
    if plain(text) in _entry_points():
        return _installed(plain(text))
    if os.path.isfile(Path(folder or "", f"{text}.py")):  # noqa: PTH113, since Path's raises for a long name
        raise InputError(f'no game {quoted(text)}. Did you mean the file "{text}.py"?')
    raise unknown("game", text, game_names())


def game_in_play(name: Any) -> Game:
    """The game that a strategy's file means by a name: the one being played, wherever that one's file may be."""
    game, was_sent = _latest.get(os.path.normpath(name) if isinstance(name, str) else "", (None, False))
    if not (game and game.origin and game.origin.sources):
        return find_game(name)
    files = [file for file in game.origin.sources.files.values() if file.text or not file.is_package]
    with suppress(InputError):
        if was_sent or all(read_text(file.path, _KIND) == file.text for file in files):
            return game
    return find_game(name)


def _built_in(name: str) -> Game:
    return importlib.import_module(f"montecard.sim.games.{name}").GAME


def _entry_points() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {plain(point.name): point for point in entry_points(group=ENTRY_POINTS)}


def _admitted(game: Game, spec: str, **whence: Any) -> Game:
    from montecard.sim.loading.origin import admitted

    for name in BUILT_IN:
        if plain(game.name) == name or plain(game.title) == plain(_built_in(name).title):
            raise DefinitionError(
                f"{spec} has the name or the title of the built-in game {name}, and its results could be taken "
                "for that game's: give it others"
            )
    return admitted(game, spec, **whence)


@contextmanager
def _defining() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise DefinitionError(str(error)) from None


def _given(game: Game) -> Game:
    """Admitted afresh each time, since a notebook may have redefined what its functions call."""
    return _admitted(game, game.name)


def _from_file(path: Path, typed: str) -> Game:
    from montecard.sim.loading.origin import game_in
    from montecard.sim.loading.sources import load_file

    read_text(path, _KIND)  # a missing file is no mistake in a game
    with _defining():
        module, sources = load_file(path)
        game = _admitted(game_in(module, str(path)), str(path), sources=sources, typed=typed)
    return _remembered(game, typed, was_sent=False)


def _remembered(game: Game, typed: str, was_sent: bool) -> Game:
    _latest.update(dict.fromkeys([os.path.normpath(typed), Path(typed).name, game.spec], (game, was_sent)))
    return game


def _installed(name: str) -> Game:
    from montecard.sim.loading.origin import game_in

    point = _entry_points()[name]
    try:
        found = point.load()
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise DefinitionError(f"the installed game {name} ({point.value}) cannot be loaded: {cause}") from None
    with _defining():
        game = game_in(sys.modules[point.module], point.value, found if point.attr else None)
    if plain(game.name) != name:
        raise DefinitionError(f"the entry point {name} leads to a game named {game.name}: give both the same name")
    return _admitted(game, name, installed=True)


@functools.lru_cache(maxsize=16)
def _unpacked(content: bytes) -> Game:
    from montecard.sim.loading.origin import game_in

    parcel: Parcel = pickle.loads(content)
    if isinstance(parcel.content, bytes):
        return _given(pickle.loads(parcel.content))
    if parcel.content is None:
        game = find_game(parcel.spec)
    else:
        found = game_in(parcel.content.load(), parcel.spec)
        game = _admitted(found, parcel.spec, sources=parcel.content, typed=parcel.typed)
    if parcel.python == sys.version_info[:2] and game.identity["reaches"] != parcel.reaches:
        raise InputError(f"on a worker, {parcel.spec} is another game: the data or the packages that it reads differ")
    return game


def unpack_game(content: bytes) -> Game:
    """The other half of pickling a user's game. A worker loads it once, however many tasks carry it."""
    game = _unpacked(content)
    if game.origin and game.origin.sources:
        known, _ = _latest.get(game.spec, (None, False))
        if not (known and known.identity == game.identity):
            _remembered(game, game.origin.typed, was_sent=True)
    return game
