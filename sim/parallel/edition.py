"""Tells apart copies of montecard that could play a seed differently, whose sums must never be added together."""

import functools
import hashlib
from importlib.util import find_spec
from pathlib import Path

from montecard.sim.version import VERSION


@functools.cache
def source_hash() -> str:
    """Of the engine, the games and the built-in strategies, since a checkout changes while its version stays."""
    digest = hashlib.sha256()
    for package in ("montecard.sim", "montecard.strategies"):
        folder = Path(getattr(find_spec(package), "origin", "")).parent
        files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("[!.]*.*")}
        for name in sorted(name for name in files if name.endswith((".py", ".strategy"))):
            digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def edition() -> dict[str, str]:
    return {"version": VERSION, "source": source_hash()}


def edition_text(other: object) -> str:
    """Names another edition in a message, by what sets it apart from this one."""
    version = other.get("version") if isinstance(other, dict) else None
    if version == VERSION:
        return f"a copy of montecard {VERSION} whose engine, games or built-in strategies differ from this copy's"
    return f"montecard {str(version)[:20]}, and this is montecard {VERSION}"
