"""Atomic writing of files: a file keeps its old content until the new one is whole and safe on the disk."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT = ".draft"
# Windows replaces no file that is open, and a reader or a virus scanner may hold one for a moment.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def write_file(path: Path, content: bytes | str, replace: bool = True) -> None:
    """Writes the whole file or none; text as UTF-8. Without `replace`, a name that is taken raises FileExistsError."""
    with drafted(path.parent, content.encode() if isinstance(content, str) else content) as draft:
        if not replace:
            path.touch(exist_ok=False)
        put_in_place(draft, path)


@contextmanager
def drafted(folder: Path, content: bytes) -> Iterator[Path]:
    """A hidden file with the content, for `put_in_place`. If it is not put in place, it is removed."""
    draft = (folder / f"{DRAFT}-{secrets.token_hex(6)}").open("xb")
    try:
        draft.write(content)
        yield finish(draft)
    finally:
        discard(draft)


def put_in_place(draft: Path, path: Path) -> None:
    """Renames a finished draft over `path`, whose permissions it takes."""
    with suppress(OSError):
        if not path.is_symlink():
            shutil.copymode(path, draft)
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def finish(draft: BinaryIO) -> Path:
    """Closes a draft once its content has reached the disk."""
    with draft:
        draft.flush()
        os.fsync(draft.fileno())
    return Path(draft.name)


def discard(draft: BinaryIO) -> None:
    """Closes and removes a draft, if it is still there."""
    with suppress(OSError):
        draft.close()
    with suppress(OSError):
        Path(draft.name).unlink()
