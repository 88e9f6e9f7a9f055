"""Reads text files as people really save them."""

import codecs
import itertools
from pathlib import Path

from montecard.sim.errors import InputError, quoted, suggestion

MAX_BYTES = 1_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: str | Path, kind: str) -> bytes:
    """The content of a user's file, which messages call a `kind` ("strategy file")."""
    try:
        file = Path(path).expanduser()
        if not file.exists():
            others = [str(other) for other in file.parent.glob("*") if other.suffix == file.suffix and other.is_file()]
            raise InputError(f"no {kind} {quoted(path)}. {suggestion(str(file), others) if others else ''}".strip())
        if not file.is_file():
            raise InputError(f"{path} is not a file, and a {kind} is needed")
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot read the {kind} {quoted(path)}: {getattr(error, 'strerror', error)}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than 1 MB, the limit for a {kind}")
    return content


def read_text(path: str | Path, kind: str) -> str:
    """The text of a file in UTF-8, UTF-16, Shift-JIS or Windows-1252, with no byte order mark and plain line ends."""
    text = _decoded(read_bytes(path, kind))
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file. Save the {kind} as plain text, in UTF-8")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _decoded(content: bytes) -> str | None:
    marked = [encoding for mark, encoding in _MARKS if content.startswith(mark)]
    if not marked and content.count(0) > len(content) // 4:
        marked = ["utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be"]
    readings = {}
    for encoding in marked[:1] or ("utf-8", "cp932", "cp1252"):
        try:
            readings[encoding] = content.decode(encoding)
        except UnicodeDecodeError:
            continue
    if "cp932" in readings and "cp1252" in readings and not _looks_japanese(readings["cp932"]):
        del readings["cp932"]
    return next(iter(readings.values()), None)


def _looks_japanese(text: str) -> bool:
    """Western text misread as Shift-JIS gives lone kanji; Japanese has kana, full-width forms or kanji in a row."""
    kanji = ["\u4e00" <= letter <= "\u9fff" for letter in text]
    signs = ("\u2190" <= letter <= "\u30ff" or "\uff01" <= letter <= "\uff5e" for letter in text)
    return any(signs) or any(first and second for first, second in itertools.pairwise(kanji))
