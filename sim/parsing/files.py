"""Reads users' text files in any common encoding, with a size limit and clear errors."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import msg, tr_in

MAX_BYTES = 1_000_000
ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]

_gate: ContextVar[Callable[[Path], None] | None] = ContextVar("gate", default=None)


@contextmanager
def gated(gate: Callable[[Path], None]) -> Iterator[None]:
    """Calls `gate` on each user's file that the `with` block looks for. It may refuse one with an InputError."""
    token = _gate.set(gate)
    try:
        yield
    finally:
        _gate.reset(token)


def admitted(file: Path) -> Path:
    """Returns the path, after the check that `gated` installed, if any, has accepted it."""
    if gate := _gate.get():
        gate(file)
    return file


def _missing(path: str | Path, file: Path, kind: str) -> InputError:
    """The refusal of a file that does not exist, with what may have been meant."""
    named = {"kind": tr_in("kind", kind), "path": quoted(path)}
    if "\\" in str(path) and os.sep == "/":
        error = refusal("no_such_file", "no {kind} {path}. On this system, write / for each backslash", **named)
        return error.blaming(kind, str(path), [str(path).replace("\\", "/")])
    if others := [str(other) for other in file.parent.glob("*") if other.suffix == file.suffix and other.is_file()]:
        return unknown(kind, path, others)
    return refusal("no_such_file", "no {kind} {word}.", kind=named["kind"], word=quoted(path)).blaming(kind, str(path))


def read_bytes(path: str | Path, kind: str) -> bytes:
    """The content of a user's file, which messages call a `kind` ("strategy file")."""
    named: dict[str, object] = {"path": path, "kind": tr_in("kind", kind)}
    try:
        file = admitted(Path(path).expanduser())
        if not file.exists():
            raise _missing(path, file, kind)
        if not file.is_file():
            raise refusal("no_such_file", "{path} is not a file, and a {kind} is needed", **named)
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        named |= {"path": quoted(path), "error": getattr(error, "strerror", error)}
        raise refusal("cannot_read", "cannot read the {kind} {path}: {error}", **named) from None
    if len(content) > MAX_BYTES:
        raise refusal("over_limit", "{path} is larger than 1 MB, the limit for a {kind}", **named)
    return content


def read_text(path: str | Path, kind: str) -> str:
    """A user's file in UTF-8, UTF-16, Shift-JIS or Windows-1252, with no byte order mark and with plain line ends."""
    from charset_normalizer import from_bytes

    readings = from_bytes(read_bytes(path, kind), cp_isolation=ENCODINGS, threshold=math.inf)
    # The library's best guess can garble a short text in UTF-8, such as "−38", and no other encoding passes for UTF-8.
    decoded = next((each for each in readings if each.encoding == "utf_8"), readings.best())
    text, named = str(decoded), {"path": path, "kind": tr_in("kind", kind)}
    if "\0" in text and "\n" in text:
        message = msg(
            "{path}, line {line}: it has a NUL byte, which no text has, so the file may be damaged. Check that line, "
            "and save the {kind} again"
        )
        raise refusal("wrong_format", message, line=text.partition("\0")[0].count("\n") + 1, **named)
    if decoded is None or "\0" in text:
        raise refusal("wrong_format", "{path} is not a text file. Save the {kind} as plain text, in UTF-8", **named)
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
