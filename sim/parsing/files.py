"""Reads text files as people really save them."""

import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import tr, tr_in

MAX_BYTES = 1_000_000
_NARROW = ["utf_8", "cp932", "cp1252", "utf_16"]  # the last only after its byte order mark
_JAPANESE = re.compile("[\\u2190-\\u30ff\\uff01-\\uff5e]|[\\u4e00-\\u9fff]{2}")  # a lone kanji is a misread accent
_STRAY_ZEROS = 0.05  # as a share of the bytes: UTF-16 and -32 have more
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]

_gate: ContextVar[Callable[[Path], None] | None] = ContextVar("gate", default=None)


@contextmanager
def gated(gate: Callable[[Path], None]) -> Iterator[None]:
    """Within this, `gate` sees each user's file before it is looked for, and may refuse it with an InputError."""
    token = _gate.set(gate)
    try:
        yield
    finally:
        _gate.reset(token)


def admitted(file: Path) -> Path:
    if gate := _gate.get():
        gate(file)
    return file


def read_bytes(path: str | Path, kind: str) -> bytes:
    """The content of a user's file, which messages call a `kind` ("strategy file")."""
    try:
        file = admitted(Path(path).expanduser())
        if not file.exists():
            others = [str(other) for other in file.parent.glob("*") if other.suffix == file.suffix and other.is_file()]
            if "\\" in str(path) and os.sep == "/":
                message = tr(
                    "no {kind} {path}. On this system, write / for each backslash",
                    kind=tr_in("kind", kind),
                    path=quoted(path),
                )
                raise InputError(message, kind, str(path), [str(path).replace("\\", "/")], code="no_such_file")
            raise (
                unknown(kind, path, others)
                if others
                else refusal("no_such_file", "no {kind} {word}.", kind=tr_in("kind", kind), word=quoted(path)).blaming(
                    kind, str(path)
                )
            )
        if not file.is_file():
            raise refusal(
                "no_such_file", "{path} is not a file, and a {kind} is needed", path=path, kind=tr_in("kind", kind)
            )
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise refusal(
            "cannot_read",
            "cannot read the {kind} {path}: {error}",
            kind=tr_in("kind", kind),
            path=quoted(path),
            error=getattr(error, "strerror", error),
        ) from None
    if len(content) > MAX_BYTES:
        raise refusal(
            "over_limit", "{path} is larger than 1 MB, the limit for a {kind}", path=path, kind=tr_in("kind", kind)
        )
    return content


def _doubt(reading: Any) -> int:
    """Our files have too few words for the library's own ranking, which takes "5 €" or "Käse" for Shift-JIS."""
    if reading.encoding == "cp932":
        return 1 if _JAPANESE.search(str(reading)) else 3
    return 0 if "utf_8" in reading.could_be_from_charset else 2


def read_text(path: str | Path, kind: str) -> str:
    """From UTF-8, -16 or -32, Shift-JIS or Windows-1252, with no byte order mark and with plain line ends."""
    from charset_normalizer import from_bytes

    content = read_bytes(path, kind)
    is_wide = content.count(b"\0") > _STRAY_ZEROS * len(content)
    readings = from_bytes(content, cp_isolation=_WIDE if is_wide else _NARROW, threshold=math.inf)
    best = min(readings, key=_doubt, default=None)
    if best is not None and not is_wide and "\0" in (text := str(best)) and "\n" in text:
        message = tr(
            "{path}, line {line}: it has a NUL byte, which no text has, so the file may be damaged. Check that line, "
            "and save the {kind} again",
            path=path,
            line=text.partition("\0")[0].count("\n") + 1,
            kind=tr_in("kind", kind),
        )
        raise InputError(message, code="wrong_format")
    if best is None or "\0" in (text := str(best)):
        raise refusal(
            "wrong_format",
            "{path} is not a text file. Save the {kind} as plain text, in UTF-8",
            path=path,
            kind=tr_in("kind", kind),
        )
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
