"""Tells apart copies of montecard that could play a seed differently, whose sums must never be added together.

Stored sums go by `VERSIONS`, and by those of games and strategies, which are part of each task's key. A cluster's
workers are sent pickled code, so they must have the very same source.
"""

import functools
import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from montecard.sim.version import VERSION

# tests/test_versions.py fails when one of these should have risen.
VERSIONS = {
    "seating": 1,  # who sits where in each game of a block, and the streams of luck that they get
    "sums": 1,  # the layout and the meaning of what each task adds up
    "text_rules": 1,  # which move a rule picks
}
_FIRST_RELEASE = "3cb07b7d6cdc372f"  # the source that had version 1 of everything, and did not yet say so


def versions_in(stored: dict[str, Any]) -> dict[str, Any]:
    """The `VERSIONS` of the montecard that wrote a manifest; empty if they are not known."""
    if stored.get("source") == _FIRST_RELEASE:
        return {"seating": 1, "sums": 1, "text_rules": 1}
    return stored["versions"] if isinstance(stored.get("versions"), dict) else {}


@functools.cache
def source_hash() -> str:
    """A hash of the engine, the games and the built-in strategies, since a checkout changes while its version stays."""
    digest = hashlib.sha256()
    for package in ("montecard.sim", "montecard.strategies"):
        folder = Path(getattr(find_spec(package), "origin", "")).parent
        files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("[!.]*.*")}
        for name in sorted(name for name in files if name.endswith((".py", ".strategy"))):
            digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def build_fingerprint() -> dict[str, str]:
    """This build's fingerprint: its version, and the hash of its source."""
    return {"version": VERSION, "source": source_hash()}


def describe_build(other: object) -> str:
    """Names another build in a message, by what sets it apart from this one."""
    version = other.get("version") if isinstance(other, dict) else None
    if version == VERSION:
        return f"a copy of montecard {VERSION} whose engine, games or built-in strategies differ from this copy's"
    return f"montecard {str(version)[:20]}, and this is montecard {VERSION}"
