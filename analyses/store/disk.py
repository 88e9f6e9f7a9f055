"""File helpers for a result's folder: names, the lock, and readable OS errors. No symbolic link is followed."""

import errno
import logging
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import filelock

from montecard.sim.errors import InputError, MontecardError, refusal
from montecard.sim.language import msg, tr

LOCK = ".lock"
GAMES, EVENTS, DECISIONS = KINDS_OF_ROWS = "games", "events", "decisions"
CLOSE_IT = msg("If it is open in another program, such as Excel, close it there")

tell = logging.getLogger("montecard").warning


class SaveError(MontecardError):
    """The folder could not be written. `result` is what was played all the same, if anything."""

    result: Any = None


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turns an OSError within the block into a SaveError that says what to do."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        file = Path(error.filename2 or error.filename or folder)
        if isinstance(error, PermissionError) and is_plain_file(file):
            message = msg("cannot write to {file} ({cause}). {close_it}, and give the same command again")
            raise SaveError(tr(message, file=file, cause=cause, close_it=tr(CLOSE_IT))) from None
        advice = tr("Choose another folder")
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = tr("Make room, and the same command goes on from what was saved")
        message = tr("cannot write to {folder} ({cause}). {advice}", folder=folder, cause=cause, advice=advice)
        raise SaveError(message) from None


def rows_folder(folder: Path, kind: str, event: str = "") -> Path:
    """Where the parts of one table of kept rows go."""
    if kind == EVENTS:
        return folder / EVENTS / (re.sub(r"[^\w -]", lambda sign: quote(sign[0], safe=""), event) + ".parquet")
    return folder / (GAMES if kind == GAMES else f"{kind}.parquet")


def kept_tables(folder: Path) -> dict[tuple[str, str], Path]:
    """The tables of kept rows that a folder has, by kind and event."""
    events = [(EVENTS, unquote(path.stem)) for path in sorted((folder / EVENTS).glob("*.parquet"))]
    places = {name: rows_folder(folder, *name) for name in [(GAMES, ""), *events, (DECISIONS, "")]}
    return {name: path for name, path in places.items() if any(path.glob("part-*.parquet"))}


def is_plain_file(path: Path) -> bool:
    """Whether a path is a file, and not a link or a folder."""
    try:
        return stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False


def read_file(path: Path) -> bytes | None:
    """A plain file's content, or None if it is missing."""
    if not os.path.lexists(path):
        return None
    if not is_plain_file(path):
        raise refusal(
            "in_the_way", "{path} is a link or a folder, where montecard keeps a plain file. Move it away", path=path
        )
    try:
        return path.read_bytes()
    except OSError as error:
        raise refusal("cannot_read", "cannot read {path} ({strerror})", path=path, strerror=error.strerror) from None


def set_aside(path: Path) -> str:
    """Renames a file to an unused name with `.old` in it, and returns that name."""
    other = path
    while os.path.lexists(other):
        other = other.with_stem(f"{other.stem}.old")
    path.rename(other)
    return other.name


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Locks a folder for writing. The system lets go when the process ends, however it ends."""
    with writing(folder):
        try:
            held = filelock.FileLock(folder / LOCK).acquire(blocking=False)
        except filelock.Timeout:
            message = tr(
                "another montecard is writing to {folder}. Wait for it to end, or use another folder", folder=folder
            )
            raise InputError(message, "out", str(folder), code="busy") from None
    with held:
        yield
