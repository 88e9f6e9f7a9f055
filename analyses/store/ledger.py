"""The ledger: a file of the sums of every range of blocks played, by task, from which an analysis resumes.

Each line of its file is a fact that stands alone, under a checksum, so a line that is cut short costs only itself.
"""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from montecard.analyses.store.disk import is_plain_file, read_file, tell
from montecard.analyses.store.manifest import Json, Manifest, manifest_from, parsed
from montecard.sim.language import msg, tr
from montecard.sim.parallel.runner import BlockRange, Played
from montecard.sim.saving import write_file

LEDGER = "sums.jsonl"
SLACK_BYTES = 1 << 20
_CHECK_BYTES = len(b'{"check":"00000000",')


class Span(NamedTuple):
    """The stored sums of blocks `start` to `stop` - 1.

    An `ended` span is a whole range, which will be asked for again.
    """

    start: int
    stop: int
    ended: bool
    line: bytes  # a fraction of the memory that its numbers would take

    def played(self) -> Played:
        data = json.loads(self.line)
        return Played(self.stop - self.start, data["sums"], data["seconds"])


def _checked(rest: bytes) -> bytes:
    return b'{"check":"%08x",%b\n' % (zlib.crc32(rest), rest)


def _line(data: Json) -> bytes:
    return _checked(json.dumps(data, separators=(",", ":")).encode()[1:])


def _data(line: bytes) -> Json:
    line = line.rstrip(b"\r\n")
    return parsed(line) if _checked(line[_CHECK_BYTES:]) == line + b"\n" else {}


def _is_span(data: Json) -> bool:
    shape = {"task": str, "start": int, "stop": int, "ended": bool, "seconds": float, "sums": dict}
    if any(type(data.get(name)) is not kind for name, kind in shape.items()):
        return False
    sums = data["sums"].values()
    return 0 <= data["start"] < data["stop"] and all(type(row) is list and {*map(type, row)} <= {int} for row in sums)


def read_heading(folder: Path) -> Manifest | None:
    """The copy of the manifest on the ledger's first line, as it was at the start."""
    if not is_plain_file(folder / LEDGER):
        return None
    try:
        with (folder / LEDGER).open("rb") as file:
            return manifest_from(_data(file.readline()), folder)
    except OSError:
        return None


class Ledger:
    """A folder's append-only file of sums, which is rewritten once most of it is out of date."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEDGER
        self.spans: dict[str, list[Span]] = {}
        self.has_saved = False  # whether the file holds any span
        self._heading = b""
        self._unsaved: list[bytes] = []
        self._growing: dict[int, tuple[BlockRange, Played]] = {}  # ranges being played, and their sums
        self._needed_bytes = 0
        self._file_bytes: int | None = None  # None while the file is not fit to be added to

    def read(self) -> None:
        content, damaged = read_file(self.path) or b"", 0
        for place, line in enumerate(content.splitlines()):
            if _is_span(data := _data(line)):
                self._enter(data["task"], Span(data["start"], data["stop"], data["ended"], line + b"\n"))
            elif place or not data:
                damaged += 1
        self.has_saved = bool(self.spans)
        if damaged:
            message = msg("{path} is cut short or damaged. All that is whole is used, and the rest is played again")
            tell(tr(message, path=self.path))
        elif content.endswith(b"\n"):
            self._file_bytes = len(content)

    def begin(self, manifest: Manifest) -> None:
        self._heading = _line({**manifest.as_data(), "complete": False, "files": {}})
        if not self.spans:
            self._file_bytes = None
        self.save()

    def within(self, key: str, start: int, stop: int, usable: Callable[[str, int, int], bool] | None) -> Iterator[Span]:
        """Spans that do not overlap, in order, which cover what they can of some blocks."""
        self._settle()
        for span in sorted(self.spans.get(key, ()), key=lambda span: (span.start, -span.stop)):
            if start <= span.start and span.stop <= stop and (usable is None or usable(key, span.start, span.stop)):
                start = span.stop
                yield span

    def add(self, request: BlockRange, first_block: int, part: Played) -> None:
        """Takes the next piece of a range of blocks. The pieces come in order, from its start."""
        name = id(request)  # two requests may be for the same blocks of equal tasks
        if first_block == request.start:
            self._growing[name] = request, Played()
        self._growing[name][1].add(part)
        if first_block + part.blocks == request.stop:
            self._enter_played(*self._growing.pop(name))

    def save(self) -> None:
        self._settle()
        addition = b"".join(self._unsaved)
        size, self._file_bytes = self._file_bytes, None
        if size is None or size > 2 * self._needed_bytes + len(self._heading) + SLACK_BYTES:
            content = b"".join([self._heading, *(span.line for spans in self.spans.values() for span in spans)])
            write_file(self.path, content)
            self._file_bytes = len(content)
        else:
            self._append(addition, size)
            self._file_bytes = size + len(addition)
        self._unsaved.clear()
        self.has_saved = bool(self.spans)

    def _append(self, addition: bytes, size: int) -> None:
        if not addition:
            return
        with self.path.open("r+b") as file:
            file.seek(size)
            file.write(addition)
            file.flush()
            os.fsync(file.fileno())

    def _settle(self) -> None:
        """Turns each range that is being played, as far as it has got, into a span."""
        for request, played in self._growing.values():
            self._enter_played(request, played)

    def _enter_played(self, request: BlockRange, played: Played) -> None:
        key, start, stop = request.task.key, request.start, request.start + played.blocks
        ended = stop == request.stop
        if not any(span.start == start and span.stop == stop for span in self.spans.get(key, ())):
            about = {"task": key, "start": start, "stop": stop, "ended": ended, "seconds": played.seconds}
            line = _line({**about, "sums": played.tally})
            self._enter(key, Span(start, stop, ended, line))
            self._unsaved.append(line)

    def _enter(self, key: str, new: Span) -> None:
        """Adds a span, and drops the shorter, unfinished spans that began at the same block."""
        spans = self.spans.setdefault(key, [])
        for span in [span for span in spans if span.start == new.start and span.stop < new.stop and not span.ended]:
            spans.remove(span)
            self._needed_bytes -= len(span.line)
        spans.append(new)
        self._needed_bytes += len(new.line)
