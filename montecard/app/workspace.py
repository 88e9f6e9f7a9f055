"""The one folder that the app reads and writes. It is also the working directory, so its files have short names.

results/NAME/     a stored result, as --out writes it
questions/NAME    what was asked for that result, as JSON
games/NAME        a game that is being played or was, as JSON
boxes/GAME        the true figures from the user's copy of that game, as JSON
files/            uploads, positions and records
.address          the secret path under which the app is served
"""

import itertools
import json
import os
import re
import secrets
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Any, Generic, TypeVar

import filelock

from montecard.analyses.store.disk import writing
from montecard.analyses.study.outline import BUILT_IN as STUDIES
from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.files import MAX_BYTES
from montecard.sim.saving import write_file

RESULTS, QUESTIONS, GAMES, BOXES, FILES = map(Path, ("results", "questions", "games", "boxes", "files"))
TABLES, TEXTS = (".csv", ".tsv", ".txt", ".xlsx"), (".txt", ".record")

Note = TypeVar("Note")
_in_use = threading.Lock()  # Windows neither replaces nor removes a file while another thread reads it


class Missing(LookupError):
    """A URL names something that is not in the workspace, perhaps since another tab deleted it."""


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Makes the workspace's folders, locks it, and makes it the working directory."""
    with ExitStack() as stack:
        with writing(folder):
            for part in (RESULTS, QUESTIONS, GAMES, BOXES, FILES):
                (folder / part).mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(folder.resolve() / ".lock", timeout=0))
            except filelock.Timeout:
                message = tr(
                    "Another montecard app is using {folder}. Stop it, or use another --folder.", folder=folder
                )
                raise InputError(message, "folder", folder, code="busy") from None
        stack.enter_context(chdir(folder))
        yield


def secret_path() -> str:
    """The app's secret URL prefix. It survives restarts, so that old tabs work once the new address is opened."""
    file = Path(".address")
    if not (file.is_file() and re.fullmatch(rb"/[0-9a-f]{16}", file.read_bytes())):
        with writing(Path()):
            write_file(file, f"/{secrets.token_hex(8)}")
            file.chmod(0o600)
    return file.read_text("ascii")


def gate(file: Path) -> None:
    """Refuses a file that typed text may not name: Python code, or anything outside the workspace."""
    if file.name.casefold().endswith(".py"):
        raise refusal("untrusted", "The app runs no Python file but the games that were named when it was started.")
    if file.suffix.casefold() == ".json":  # a game's own notes would tell its cards
        raise refusal("bad_file_name", "{file} is not a file that the app reads.", file=quoted(file))
    # By its name first, since on Windows merely resolving a path may call on another machine.
    for whole in (os.path.abspath, os.path.realpath):
        if not any(Path(whole(file)).is_relative_to(whole(home)) for home in (Path(), STUDIES)):
            message = msg("{file} is outside the workspace, and the app reads nothing there.")
            raise refusal("untrusted", message, file=quoted(file))


def new_name(kind: str) -> str:
    """A fresh name for a result, a game or a file."""
    return f"{kind}-{secrets.token_hex(4)}"


def keep_file(name: str, content: bytes, endings: Sequence[str] = TEXTS) -> str:
    """Saves a file in the workspace, and returns its path. It never replaces another, which a result may rest on."""
    given = PureWindowsPath(unicodedata.normalize("NFKC", name))
    if (ending := given.suffix.casefold()) not in endings:
        kinds = ", ".join(endings)
        message = msg("{file} is not one of these kinds of file: {kinds}.")
        raise refusal("bad_file_name", message, file=quoted(name), kinds=kinds)
    if len(content) > MAX_BYTES:
        raise refusal("over_limit", "{file} is larger than 1 MB, which is the limit.", file=quoted(name))
    stem = re.sub(r"\W+", "-", given.stem).strip("-")[:50] or "file"
    files = (FILES / f"{stem}{f'-{copy}' * (copy > 1)}{ending}" for copy in itertools.count(1))
    with _in_use, writing(FILES):
        file = next(file for file in files if not os.path.lexists(file) or file.read_bytes() == content)
        write_file(file, content)
    return file.as_posix()


class Repository(Generic[Note]):
    """A folder of dataclass instances, one JSON file each. A damaged file is skipped, and left as it is."""

    def __init__(self, folder: Path, kind: type[Note]) -> None:
        self.folder, self.kind = folder, kind

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def get(self, name: str) -> Note | None:
        with _in_use, suppress(OSError, ValueError, TypeError):
            return self.kind(**json.loads(self._file(name).read_bytes())) if is_plain_name(name) else None
        return None

    def all(self) -> dict[str, Note]:
        return {file.stem: note for file in self.folder.glob("*.json") if (note := self.get(file.stem))}

    def put(self, name: str, note: Any) -> None:
        with _in_use, writing(self.folder):
            write_file(self._file(name), json.dumps(asdict(note), indent=1))

    def remove(self, name: str) -> None:
        with _in_use, writing(self.folder):
            self._file(name).unlink(missing_ok=True)


def is_plain_name(name: str) -> bool:
    """Whether a name is safe as a file name: it can lead only to something directly within a folder."""
    return bool(re.fullmatch(r"[^./\\:\0][^/\\:\0]{0,200}", name))
