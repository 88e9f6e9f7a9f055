"""The disk cache of compiled code, with one file for each key. If it is unusable, code is compiled again."""

import contextlib
import functools
import hashlib
import os
import tempfile
from pathlib import Path

MOST_FILES = 10_000
_CHECKSUM = 16


def folder() -> Path:
    """The cache's folder: under NUMBA_CACHE_DIR if that is set, or where this system keeps a user's caches."""
    from platformdirs import user_cache_path

    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "montecard") if chosen else user_cache_path("montecard", appauthor=False)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_CHECKSUM]


def load(key: str) -> bytes | None:
    """What was saved under `key`, unless it is missing or damaged."""
    try:
        saved = (folder() / f"{key}.kernel").read_bytes()
    except (OSError, RuntimeError):
        return None
    return saved[_CHECKSUM:] if saved[:_CHECKSUM] == _checksum(saved[_CHECKSUM:]) else None


def save(key: str, content: bytes) -> None:
    """Stores compiled code under `key`, with a checksum."""
    with contextlib.suppress(OSError, RuntimeError):
        place = folder()
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
        _prune(place)
        with tempfile.NamedTemporaryFile(dir=place, suffix=".kernel", delete=False) as draft:
            draft.write(_checksum(content) + content)
        Path(draft.name).replace(place / f"{key}.kernel")


@functools.cache
def _prune(place: Path) -> None:
    """Deletes the least recently used half of the cache if it has over MOST_FILES files. Runs once in a process."""
    files = list(place.glob("*.kernel"))
    if len(files) > MOST_FILES:
        for file in sorted(files, key=lambda file: file.stat().st_atime)[: len(files) // 2]:
            file.unlink(missing_ok=True)
