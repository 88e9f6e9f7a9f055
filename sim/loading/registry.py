"""Finds the game that a name or title stands for: a built-in one, a Python file, an installed one, or a Game itself."""

import dataclasses
import functools
import importlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.games import BUILT_IN
from montecard.sim.language import msg, tr
from montecard.sim.loading.guards import guarded, kernels_of, reach_of
from montecard.sim.loading.sources import Sources, load_file, pickled_with, untrusted
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import normalize

ENTRY_POINTS = "montecard.games"
_KIND = "Python file"

whence: ContextVar[tuple[Path | None, bool]] = ContextVar("whence", default=(None, True))
_latest: dict[str, tuple[Game, bool]] = {}  # by a file's name: its last game, and whether that came in a parcel


class DefinitionError(InputError):
    """The game was found, and a mistake in it keeps it from being loaded."""

    usual_code = "bad_game"


@dataclasses.dataclass(frozen=True)
class Origin:
    """Where a user's game came from, which also decides how it is sent to a worker.

    `game` is as its author wrote it. A game that has no `sources` and is not `installed` was given as an object.
    """

    game: Game
    spec: str
    reaches: str  # the digest of its reach
    sources: Sources | None = None
    installed: bool = False
    typed: str = ""  # a file's name as the user gave it

    @functools.cached_property
    def identity(self) -> dict[str, str]:
        unknown = self.game.uncompiled and reach_of(self.game, kernels_of(self.game)).unknown
        doubt = {f"may vary, as {unknown}": uuid.uuid4().hex} if unknown else {}
        return {"source": self.sources.digest if self.sources else "", "reaches": self.reaches, **doubt}

    @functools.cached_property
    def packed(self) -> tuple[Any, ...]:
        """The game's `__reduce__` value, holding the file's text, the pickled Game or an installed game's name."""
        content = self.sources or (None if self.installed else pickled_with(self.game, reach_of(self.game).homes))
        return unpack_game, (
            pickle.dumps((self.spec, self.typed, self.reaches, self.game.uncompiled, sys.version_info[:2], content)),
        )


@contextmanager
def files_from(folder: Path, trust: bool) -> Iterator[None]:
    """Looks for game and strategy files in `folder` within the `with` block. Python files load only with `trust`."""
    token = whence.set((folder, trust))
    try:
        yield
    finally:
        whence.reset(token)


def game_names() -> list[str]:
    """The names of the built-in games and the installed ones."""
    return list(dict.fromkeys([*BUILT_IN, *_entry_points()]))


def find_game(name: Any, *, folder: Path | None = None, trust: bool | None = None) -> Game:
    """The game that a name, a title, a file or a Game stands for.

    A file is run afresh on each call. It is looked for in `folder`, and without `trust` is refused unread.
    """
    if isinstance(name, Game):
        # Admitted afresh each time, since a notebook may have redefined what its functions call.
        return name if name.built_in or name.origin else _admitted(name, name.name)
    if not isinstance(name, str | os.PathLike):
        raise refusal(
            "wrong_type", "a game is a name, the path of a Python file or a Game, not {name}", name=quoted(name)
        )
    text, (usual_folder, usual_trust) = os.fsdecode(name).strip(), whence.get()
    folder = folder or usual_folder
    if asked := re.fullmatch(r"uncompiled\s+(.+)", text, re.IGNORECASE):
        return _uncompiled(find_game(asked[1], folder=folder, trust=trust))
    if (word := as_english(normalize(text), BUILT_IN)) in BUILT_IN:
        return _built_in(word)
    if normalize(text).endswith(".py"):
        if not (usual_trust if trust is None else trust):
            raise untrusted(text)
        return _from_file(Path(folder or "", os.path.expanduser(text)), text)  # noqa: PTH111, since Path's may raise
    if normalize(text) in _entry_points():
        return _installed(normalize(text))
    if os.path.isfile(Path(folder or "", f"{text}.py")):  # noqa: PTH113, since Path's raises for a long name
        raise refusal(
            "no_such_file", 'no game {text}. Did you mean the file "{text2}.py"?', text=quoted(text), text2=text
        )
    titled = [game for game in _titled_games() if game.is_called(text)]
    if len(titled) == 1:
        return titled[0]
    raise unknown("game", text, game_names())


def _titled_games() -> Iterator[Game]:
    for name in game_names():
        with suppress(InputError):
            yield find_game(name)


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

    return {normalize(point.name): point for point in entry_points(group=ENTRY_POINTS)}


def _admitted(game: Game, spec: str, **whence: Any) -> Game:
    """A user's game made ready for play: wrapped in run-time checks, and with its `origin` set."""
    for name in BUILT_IN:
        if normalize(game.name) == name or normalize(game.title) == normalize(_built_in(name).title):
            message = msg(
                "{spec} has the name or the title of the built-in game {name}, and its results could be "
                "taken for that game's: give it others"
            )
            raise DefinitionError(tr(message, spec=spec, name=name))
    safe = guarded(game, spec)
    object.__setattr__(safe, "origin", Origin(game, spec, reach_of(game).digest, **whence))
    return safe


def _game_in(module: Any, place: str, found: Any = None) -> Game:
    """The game `found`, or else the module's `GAME`, with the module's `STRATEGIES` added."""
    game = getattr(module, "GAME", None) if found is None else found
    if not isinstance(game, Game):
        others = [name for name, value in vars(module).items() if isinstance(value, Game)]
        hint = (
            tr("Add the line: GAME = {name}", name=others[0]) if others else tr("To start one: montecard new game NAME")
        )
        raise refusal("bad_game", "{place} defines no game: it needs GAME = Game(...). {hint}", place=place, hint=hint)
    game = game.origin.game if game.origin else game
    strategies = getattr(module, "STRATEGIES", ())
    if not isinstance(strategies, list | tuple):
        raise refusal("bad_game", "{place}: STRATEGIES must be a list, as in STRATEGIES = [Strategy(...)]", place=place)
    return dataclasses.replace(game, strategies=tuple(dict.fromkeys([*game.strategies, *strategies])))


@contextmanager
def _defining() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise DefinitionError(str(error)) from None


def _uncompiled(game: Game) -> Game:
    if not (origin := game.origin):
        raise refusal("not_compiled", "{game} is built in, and always runs compiled", game=game.name)
    whence = {"sources": origin.sources, "installed": origin.installed, "typed": origin.typed}
    found = _admitted(dataclasses.replace(origin.game, uncompiled=True), f"uncompiled {origin.spec}", **whence)
    return _remembered(found, origin.typed, was_sent=False) if origin.sources else found


def _from_file(path: Path, typed: str) -> Game:
    read_text(path, _KIND)  # a missing file is no mistake in a game
    with _defining():
        module, sources = load_file(path)
        game = _admitted(_game_in(module, str(path)), str(path), sources=sources, typed=typed)
    return _remembered(game, typed, was_sent=False)


def _remembered(game: Game, typed: str, was_sent: bool) -> Game:
    _latest.update(dict.fromkeys([os.path.normpath(typed), Path(typed).name, game.spec], (game, was_sent)))
    return game


def _installed(name: str) -> Game:
    point = _entry_points()[name]
    try:
        found = point.load()
    except Exception as error:
        message = msg("the installed game {name} ({value}) cannot be loaded: {cause}")
        cause = f"{type(error).__name__}: {error}"
        raise DefinitionError(tr(message, name=name, value=point.value, cause=cause)) from None
    with _defining():
        game = _game_in(sys.modules[point.module], point.value, found if point.attr else None)
    if normalize(game.name) != name:
        message = msg("the entry point {name} leads to a game named {game}: give both the same name")
        raise DefinitionError(tr(message, name=name, game=game.name))
    return _admitted(game, name, installed=True)


@functools.lru_cache(maxsize=16)
def _unpacked(parcel: bytes) -> Game:
    spec, typed, reaches, uncompiled, python, content = pickle.loads(parcel)
    if isinstance(content, bytes):
        given = pickle.loads(content)
        return _admitted(given, given.name)
    if content:
        found = dataclasses.replace(_game_in(content.load(), spec), uncompiled=uncompiled)
    game = _admitted(found, spec, sources=content, typed=typed) if content else find_game(spec)
    # Digests cover bytecode, so only those of one Python can be compared.
    if python == sys.version_info[:2] and game.identity["reaches"] != reaches:
        message = msg("on a worker, {spec} is another game: the data or the packages that it reads differ")
        raise refusal("cluster_failed", message, spec=spec)
    return game


def unpack_game(content: bytes) -> Game:
    """Unpickles a user's game. A worker loads it once, however many tasks carry it."""
    game = _unpacked(content)
    if game.origin and game.origin.sources:
        known, _ = _latest.get(game.spec, (None, False))
        if not (known and known.identity == game.identity):
            _remembered(game, game.origin.typed, was_sent=True)
    return game
