"""Opens a result's folder, to read or to write, and never harms what is not montecard's."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from montecard.analyses.experiment.question import Data
from montecard.analyses.store import disk
from montecard.analyses.store.disk import DRAFT, GAMES, LOCK, is_plain_file, locked, read_file, tell, writing
from montecard.analyses.store.ledger import LEDGER, Ledger, read_heading
from montecard.analyses.store.manifest import MANIFEST, RESULT, Manifest, checksum, parsed, read_manifest, require_same
from montecard.sim.errors import InputError, quoted

_LITTER = {LOCK, DRAFT, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}
_RUN_AGAIN = "Run the command that made it again: it goes on from what is saved"


def read_folder_name(given: Any) -> Path:
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise InputError(f"a folder's name is needed, and {quoted(given)} is not one")
    return Path(os.path.expanduser(name))  # noqa: PTH111, since Path's raises for an unknown user


def stored_manifest(folder: Path) -> Manifest | None:
    """None for a folder that is free to use. It changes nothing."""
    if not os.path.lexists(folder):
        return None
    with writing(folder):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder, and --out needs one")
        names = sorted(path.name for path in folder.iterdir() if path.name not in _LITTER)
    manifest = read_manifest(folder) or read_heading(folder)
    if manifest is None and {MANIFEST, LEDGER} <= set(names):
        raise InputError(f"{folder / MANIFEST} is cut short or damaged, and so is {LEDGER}. Use another folder")
    if manifest is None and names:
        shown = ", ".join(map(quoted, names[:3])) + ", ..." * (len(names) > 3)
        raise InputError(f"{folder} holds files that are not a stored result ({shown}). Use a new or empty folder")
    return manifest


@dataclass
class Store:
    """A folder under lock."""

    folder: Path
    manifest: Manifest

    def put_result(self, data: Data) -> bool:
        """Whether it was stored: a partial result does not replace a complete one."""
        if data.get("partial") and self.manifest.complete:
            return False
        content = json.dumps(data, allow_nan=False).encode()
        # The report of the last result goes first, so that none is ever seen beside figures that are not its own.
        if not self.manifest.owns(RESULT, content):
            self.put_report({})
        self.manifest.complete = not data.get("partial")
        self._put({RESULT: content}, [])
        return True

    def put_report(self, files: Mapping[str, bytes]) -> None:
        """These take the place of all files that were drawn from a result."""
        self._put(files, [name for name in self.manifest.files if name != RESULT and name not in files])

    def _put(self, files: Mapping[str, bytes], stale: list[str]) -> None:
        listed, sums = self.manifest.files, {name: checksum(content) for name, content in files.items()}
        with writing(self.folder):
            for name in files:
                listed[name] = list(dict.fromkeys([*listed.get(name, ()), sums[name]]))
            self.manifest.save(self.folder)
            for name in stale:
                if self._is_ours(name):
                    (self.folder / name).unlink()
                del listed[name]
            for name, content in files.items():
                if os.path.lexists(self.folder / name) and not self._is_ours(name):
                    disk.set_aside(self.folder / name)
                disk.write_file(self.folder / name, content)
                listed[name] = [sums[name]]
            self.manifest.save(self.folder)

    def _is_ours(self, name: str) -> bool:
        return is_plain_file(self.folder / name) and self.manifest.owns(name, (self.folder / name).read_bytes())


@contextmanager
def opened(folder: Path, asked: Manifest) -> Iterator[tuple[Store, Ledger]]:
    """The folder, checked, locked and shown to be writable. If nothing comes to be saved, nothing is left behind."""
    stored_manifest(folder)
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            stored, ledger = stored_manifest(folder), Ledger(folder)
            ledger.read()
            if stored is not None and _holds_play(folder, stored, ledger):
                require_same(stored, asked, folder)
                if read_manifest(folder) is None:
                    tell(f"{folder / MANIFEST} was missing, cut short or damaged, and is mended from {LEDGER}")
                require_same(read_heading(folder) or stored, asked, folder)
                asked = stored
            try:
                with writing(folder):
                    ledger.begin(asked)
                    asked.save(folder)
                yield Store(folder, asked), ledger
            finally:
                if not _holds_play(folder, asked, ledger):
                    _remove(folder)
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


def _holds_play(folder: Path, manifest: Manifest, ledger: Ledger) -> bool:
    return bool(ledger.has_saved or manifest.files or any((folder / GAMES).glob("part-*.parquet")))


def _remove(folder: Path) -> None:
    for name in (MANIFEST, LEDGER, LOCK):
        with suppress(OSError):
            (folder / name).unlink()
    with suppress(OSError):
        (folder / GAMES).rmdir()


def _manifest_to_read(folder: Path) -> Manifest:
    if not os.path.isdir(folder):  # noqa: PTH112, since Path's raises for a name that is too long
        raise InputError(f"no folder {quoted(folder)}. Give the one that --out named")
    if (manifest := read_manifest(folder)) is not None:
        return manifest
    if read_heading(folder):
        raise InputError(f"{folder / MANIFEST} is missing, cut short or damaged. {_RUN_AGAIN}")
    if os.path.lexists(folder / MANIFEST):
        raise InputError(f"{folder / MANIFEST} is cut short, damaged or not montecard's")
    raise InputError(f"{folder} holds no stored result: it has no {MANIFEST}. Give the folder that --out named")


def read_result(folder: Path) -> Data:
    manifest, content = _manifest_to_read(folder), read_file(folder / RESULT)
    if content is None:
        raise InputError(f"{folder} holds no result yet: its run is under way, or was stopped. {_RUN_AGAIN}")
    if not manifest.owns(RESULT, content) or not (data := parsed(content)):
        raise InputError(f"{folder / RESULT} is cut short, damaged or edited. {_RUN_AGAIN}")
    return data


@contextmanager
def reopened(folder: Path) -> Iterator[Store]:
    """A folder that holds a result, to draw its report again."""
    read_result(folder)
    with locked(folder):
        yield Store(folder, _manifest_to_read(folder))
