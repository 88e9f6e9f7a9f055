"""The folder of kept games: Parquet files that read as one table.

Each file's footer says which games it holds. So no other file has to agree with it: after a kill, or the loss of a
file, whatever is missing is played again, and whatever is there is not written twice.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from montecard.analyses.store.disk import DRAFT, GAMES, discard, finish, is_plain_file, new_draft, tell
from montecard.analyses.store.rows import Batch
from montecard.sim.errors import InputError

GROUP_ROWS, GROUP_BATCHES = 1 << 16, 1000  # the most that wait in memory
_FOOTER_KEY = b"montecard"
_PART = re.compile(r"part-([0-9]{8})\.parquet")


class Cover:
    """For each key, a set of whole numbers, as sorted ranges that do not touch."""

    def __init__(self) -> None:
        self.ranges: dict[str, list[tuple[int, int]]] = {}

    def add(self, key: str, start: int, stop: int) -> None:
        apart = []
        for low, high in self.ranges.get(key, ()):
            if high < start or stop < low:
                apart.append((low, high))
            else:
                start, stop = min(start, low), max(stop, high)
        self.ranges[key] = sorted([*apart, (start, stop)])

    def gaps(self, key: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
        for low, high in [*self.ranges.get(key, ()), (stop, stop)]:
            if start < min(low, stop):
                yield start, min(low, stop)
            start = max(start, high)


class KeptGames:
    """It covers blocks by their task's key, and games by their set-up's, since two tasks may play the same games."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / GAMES
        self._all, self._in_part = Cover(), Cover()
        self._number = 0
        self._waiting: list[Any] = []
        self._waiting_rows = 0
        self._draft: BinaryIO | None = None
        self._writer: Any = None
        self._changed = False

    def read(self) -> None:
        if not os.path.lexists(self.folder):
            return
        if self.folder.is_symlink() or not self.folder.is_dir():
            raise InputError(f"{self.folder} is in the way: --keep-games needs that name for a folder. Move it away")
        for path in sorted(self.folder.iterdir()):
            if part := _PART.fullmatch(path.name):
                self._number = int(part[1]) + 1
                self._read_footer(path)
            elif not path.name.startswith((".", "_")):
                raise InputError(f"{path} is not montecard's, and would be read as part of the games. Move it away")

    def _read_footer(self, path: Path) -> None:
        try:
            if not is_plain_file(path):
                raise OSError
            footer = json.loads(pq.read_metadata(path).metadata[_FOOTER_KEY])
            held = [(key, int(start), int(stop)) for key, ranges in dict(footer).items() for start, stop in ranges]
        except (OSError, ValueError, TypeError, KeyError, RecursionError, pa.ArrowException):
            # Readers of Parquet skip names that start with an underscore.
            path.replace(path.with_name(f"_damaged-{path.stem}"))
            tell(f"{path} is cut short or damaged. It is set aside, and its games are played again")
            return
        for each in held:
            self._all.add(*each)

    def holds(self, task_key: str, start: int, stop: int) -> bool:
        return not any(self._all.gaps(task_key, start, stop))

    def add(self, task_key: str, start: int, stop: int, batches: list[Batch]) -> None:
        for key, first, rows in batches:
            for low, high in list(self._all.gaps(key, first, first + len(rows))):
                self._waiting.append(rows.slice(low - first, high - low))
                self._waiting_rows += high - low
                self._note(key, low, high)
        if not self.holds(task_key, start, stop):
            if batches and not self._waiting:
                self._waiting.append(batches[0].rows.slice(0, 0))  # a footer needs a file, and a file its columns
            self._note(task_key, start, stop)
        if self._waiting_rows >= GROUP_ROWS or len(self._waiting) >= GROUP_BATCHES:
            self._write_waiting()
            self._waiting, self._waiting_rows = [], 0

    def _note(self, key: str, start: int, stop: int) -> None:
        self._all.add(key, start, stop)
        self._in_part.add(key, start, stop)
        self._changed = True

    def _write_waiting(self) -> None:
        rows = pa.concat_tables(self._waiting)
        if self._writer is None:
            self.folder.mkdir(exist_ok=True)
            self._draft = new_draft(self.folder / DRAFT)
            counting = {"game_index": "DELTA_BINARY_PACKED", "block": "DELTA_BINARY_PACKED"}
            others = [name for name in rows.column_names if name not in counting]
            self._writer = pq.ParquetWriter(self._draft, rows.schema, use_dictionary=others, column_encoding=counting)
        self._writer.write_table(rows)

    def save(self) -> None:
        """A small file is written again with what comes next, so that slow games do not leave a file a second."""
        is_small = self._writer is None
        if not self._changed or (is_small and not self._waiting):
            return
        if self._waiting:
            self._write_waiting()
        assert self._draft is not None
        self._writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(self._in_part.ranges)})
        self._writer.close()
        finish(self._draft).replace(self.folder / f"part-{self._number:08}.parquet")
        self._writer, self._draft, self._changed = None, None, False
        if not is_small:
            self._number, self._in_part, self._waiting, self._waiting_rows = self._number + 1, Cover(), [], 0

    def abandon(self) -> None:
        """Drops the file being written."""
        if self._writer is not None:
            with suppress(OSError, ValueError, pa.ArrowException):
                self._writer.close()
            self._writer.is_open = False
        if self._draft is not None:
            discard(self._draft)
        self._writer, self._draft, self._changed = None, None, False
