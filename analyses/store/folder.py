"""Opens a result's folder, to read or to write, and never harms what is not montecard's.

A result is archived before it is replaced by one that does not hold all its games.
"""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from montecard.analyses.results import AnyResult
from montecard.analyses.results.upgrade import upgraded
from montecard.analyses.store import disk
from montecard.analyses.store import manifest as manifests
from montecard.analyses.store.disk import SaveError, is_plain_file, locked, read_file, tell, writing
from montecard.analyses.store.ledger import LEDGER, Ledger, read_heading
from montecard.analyses.store.manifest import MANIFEST, RESULT, Json, Manifest, parsed, read_manifest
from montecard.analyses.training.on_demand import PLAYERS
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import command_text
from montecard.sim.saving import DRAFT, drafted, put_in_place, write_file

_LITTER = {disk.LOCK, PLAYERS, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}
_RUN_AGAIN = msg("Run the command that made it again: it goes on from what is saved")


def read_folder_name(given: Any) -> Path:
    """The folder that a user named."""
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise refusal("wrong_type", "a folder's name is needed, and {given} is not one", given=quoted(given)).blaming(
            "out", given
        )
    return Path(os.path.expanduser(name))  # noqa: PTH111, since Path's raises for an unknown user


def stored_manifest(folder: Path) -> Manifest | None:
    """The manifest of a folder that is to be written, or None if the folder is free. Nothing is changed."""
    if not os.path.lexists(folder):
        return None
    with writing(folder):
        if not folder.is_dir():
            raise refusal("in_the_way", "{folder} is not a folder, and --out needs one", folder=folder)
        names = sorted({path.name for path in folder.iterdir() if not path.name.startswith(DRAFT)} - _LITTER)
    manifest = read_manifest(folder) or read_heading(folder)
    if manifest is None and {MANIFEST, LEDGER} <= set(names):
        message = msg("{folder} is cut short or damaged, and so is {ledger}. Use another folder")
        raise refusal("damaged", message, folder=folder / MANIFEST, ledger=LEDGER)
    if manifest is None and names:
        shown = ", ".join(map(quoted, names[:3])) + ", ..." * (len(names) > 3)
        message = msg("{folder} holds files that are not a stored result ({shown}). Use a new or empty folder")
        raise refusal("in_the_way", message, folder=folder, shown=shown)
    return manifest


@dataclass
class ResultFolder:
    """A result's folder, under lock."""

    folder: Path
    manifest: Manifest

    def put_result(self, data: Json, report: Mapping[str, bytes]) -> bool:
        """Stores a result and its report, and says whether it did: a partial one does not replace a complete one."""
        if data.get("partial") and self.manifest.complete:
            return False
        with writing(self.folder):
            if self._is_ours(RESULT) and not covers(data, parsed(old := (self.folder / RESULT).read_bytes())):
                keep_earlier(self.folder, self.manifest, old)
        self._put({RESULT: json.dumps(data, allow_nan=False).encode(), **report}, not data.get("partial"))
        return True

    def put_report(self, files: Mapping[str, bytes]) -> None:
        self._put(files, self.manifest.complete)

    def _put(self, files: Mapping[str, bytes], complete: bool) -> None:
        """Replaces a result's files. No old file is removed until all the new ones have been written."""
        listed, sums = self.manifest.files, {name: manifests.checksum(content) for name, content in files.items()}
        stale, in_use = [name for name in listed if name != RESULT and name not in files], []
        with writing(self.folder), ExitStack() as stack:
            for left in self.folder.glob(f"{DRAFT}*"):  # by a kill
                left.unlink()
            drafts = {name: stack.enter_context(drafted(self.folder, content)) for name, content in files.items()}
            listed |= {name: list(dict.fromkeys([*listed.get(name, ()), sums[name]])) for name in files}
            self.manifest.save(self.folder)
            for name in (*files, *stale):
                try:
                    self._replace(name, drafts.get(name))
                except PermissionError:
                    if name == RESULT:
                        raise
                    in_use.append(name)
                    continue
                if name in files:
                    listed[name] = [sums[name]]
                else:
                    del listed[name]
            self.manifest.complete = complete
            self.manifest.save(self.folder)
        if in_use:
            message = msg(
                "{value} could not be replaced, and may show earlier figures. All else is saved. {close_it}, "
                "and then: {value2}"
            )
            names = ", ".join(str(self.folder / name) for name in in_use)
            command = command_text("montecard", "report", self.folder)
            raise SaveError(tr(message, value=names, close_it=tr(disk.CLOSE_IT), value2=command))

    def _replace(self, name: str, draft: Path | None) -> None:
        """Puts a draft in a file's place or, with none, removes the file. What montecard did not write is kept."""
        path, is_ours = self.folder / name, self._is_ours(name)
        if draft and os.path.lexists(path) and not is_ours:
            message = msg("{name} was not as montecard wrote it, and is kept as {path}")
            tell(tr(message, name=quoted(name), path=quoted(disk.set_aside(path))))
        if draft:
            put_in_place(draft, path)
        elif is_ours:
            path.unlink()

    def _is_ours(self, name: str) -> bool:
        return is_plain_file(self.folder / name) and self.manifest.owns(name, (self.folder / name).read_bytes())


@contextmanager
def opened(folder: Path, asked: Manifest) -> Iterator[tuple[ResultFolder, Ledger]]:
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
                manifests.require_same(stored, asked, folder)
                if read_manifest(folder) is None:
                    message = msg("{folder} was missing, cut short or damaged, and is mended from {ledger}")
                    tell(tr(message, folder=folder / MANIFEST, ledger=LEDGER))
                manifests.require_same(heading := read_heading(folder) or stored, asked, folder)
                if other := manifests.other_play(heading, asked):
                    ledger = _begun_anew(folder, asked, other)
                asked = replace(stored, montecard=asked.montecard)
            try:
                with writing(folder):
                    ledger.begin(asked)
                    asked.save(folder)
                yield ResultFolder(folder, asked), ledger
            finally:
                if not _holds_play(folder, asked, ledger):
                    _remove(folder)
    except SaveError:
        if made and not os.path.lexists(folder / MANIFEST):  # the lock itself failed
            _remove(folder)
        raise
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


def _begun_anew(folder: Path, asked: Manifest, other: str) -> Ledger:
    """A fresh ledger for a folder whose sums come from another version. Only a study may restart like this."""
    if asked.kind != "study":
        raise refusal(
            "other_version",
            "{folder} was played by {other}, so no games are added to it. Use another folder; this one still "
            "opens with: {value}",
            folder=folder,
            other=other,
            value=command_text("montecard", "report", folder),
        ).blaming("out", str(folder))
    if os.path.lexists(folder / LEDGER):
        with writing(folder):
            kept = disk.set_aside(folder / LEDGER)
        message = msg("{folder} was played by {other}, so the study is played anew. The old sums are kept as {kept}")
        tell(tr(message, folder=folder, other=other, kept=quoted(kept)))
    return Ledger(folder)


def _holds_play(folder: Path, manifest: Manifest, ledger: Ledger) -> bool:
    return bool(ledger.has_saved or manifest.files or disk.kept_tables(folder))


def _remove(folder: Path) -> None:
    for name in (MANIFEST, LEDGER, disk.LOCK):
        with suppress(OSError):
            (folder / name).unlink()
    events = folder / disk.EVENTS
    kinds = events.glob("*.parquet") if os.path.isdir(events) else ()  # noqa: PTH112, as below
    for path in (*kinds, events, *(disk.rows_folder(folder, kind) for kind in (disk.GAMES, disk.DECISIONS))):
        with suppress(OSError):
            path.rmdir()


def _manifest_to_read(folder: Path) -> Manifest:
    if not os.path.isdir(folder):  # noqa: PTH112, since Path's raises for a name that is too long
        raise refusal("no_such_file", "no folder {folder}. Give the one that --out named", folder=quoted(folder))
    if (manifest := read_manifest(folder)) is not None:
        return manifest
    if read_heading(folder):
        message = msg("{folder} is missing, cut short or damaged. {run_again}")
        raise refusal("damaged", message, folder=folder / MANIFEST, run_again=tr(_RUN_AGAIN))
    if os.path.lexists(folder / MANIFEST):
        raise refusal("damaged", "{folder} is cut short, damaged or not montecard's", folder=folder / MANIFEST)
    message = msg("{folder} holds no stored result: it has no {manifest}. Give the folder that --out named")
    raise refusal("no_result", message, folder=folder, manifest=MANIFEST)


def read_result(folder: Path) -> AnyResult:
    """The result that a folder holds, once its checksum agrees, with today's keys."""
    manifest, content = _manifest_to_read(folder), read_file(folder / RESULT)
    if content is None:
        message = msg("{folder} holds no result yet: its run is under way, or was stopped. {run_again}")
        raise refusal("no_result", message, folder=folder, run_again=tr(_RUN_AGAIN))
    if not manifest.owns(RESULT, content) or not (data := parsed(content)):
        message = msg("{folder} is cut short, damaged or edited. {run_again}")
        raise refusal("damaged", message, folder=folder / RESULT, run_again=tr(_RUN_AGAIN))
    return upgraded(data)


@contextmanager
def reopened(folder: Path) -> Iterator[ResultFolder]:
    """A folder that holds a result, to draw its report again."""
    read_result(folder)
    with locked(folder):
        yield ResultFolder(folder, _manifest_to_read(folder))


def _answers(data: Any) -> Iterator[Json]:
    """The results within a study's."""
    if isinstance(data, dict) and "result" in data:
        yield data["result"]
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _answers(part)


def _figures(answer: Json) -> str:
    """An answer as text, without what may differ between two answers from the same games."""
    untimed = {"seconds": None, "command": None}
    return json.dumps(json.loads(json.dumps(answer), object_hook=lambda data: data | untimed))


def _terms(answer: Json) -> list[object]:
    """The margin, strategy and precisions of an answer, which can differ between answers from the same games."""
    return [answer.get("margin"), answer.get("strategy"), *(each["precision"] for each in answer.get("answers", ()))]


def covers(new: Json, old: Json) -> bool:
    """Whether result `new` makes `old`, of the same experiment, redundant. A study must keep each finished answer."""
    if _terms(new) != _terms(old):
        return False
    finished = {_figures(answer) for answer in _answers(old) if not answer.get("partial")}
    return new.get("games", 0) >= old.get("games", 0) and finished <= set(map(_figures, _answers(new)))


def keep_earlier(folder: Path, manifest: Manifest, content: bytes) -> None:
    """Archives a result as a stored result of its own, in a folder within this one."""
    homes = (folder / f"earlier-{number}" for number in itertools.count(1))
    home = next(home for home in homes if not os.path.lexists(home))
    home.mkdir()
    write_file(home / RESULT, content)
    replace(manifest, files={RESULT: [manifests.checksum(content)]}).save(home)
    message = msg(
        "{folder} held a result of {value:,} games that the new one does not include. It is kept. To see it: {value2}"
    )
    games, command = parsed(content).get("games", 0), command_text("montecard", "report", home)
    tell(tr(message, folder=folder, value=games, value2=command))
