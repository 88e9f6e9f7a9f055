"""Kept games, events and decisions. Each table is a folder of Parquet files that read as one.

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

from montecard.analyses.store.disk import EVENTS, is_plain_file, kept_tables, rows_folder, tell
from montecard.analyses.store.rows import Batch, TableName
from montecard.sim.errors import refusal
from montecard.sim.language import tr
from montecard.sim.saving import DRAFT, discard, finish, put_in_place

GROUP_ROWS, GROUP_BATCHES = 1 << 15, 1000  # the most that wait in memory
_FOOTER_KEY, _EVENTS_KEY = b"montecard", b"montecard events"
_PART = re.compile(r"part-([0-9]{8})\.parquet")


def _require_room(path: Path, kind: str) -> None:
    if os.path.lexists(path) and (path.is_symlink() or not path.is_dir()):
        raise refusal(
            "in_the_way",
            "{path} is in the way: --keep-{kind} needs that name for a folder. Move it away",
            path=path,
            kind=kind,
        )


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


def require_same_columns(schema: Any, batch: Batch) -> None:
    if not schema.equals(batch.rows.schema):
        raise refusal(
            "other_columns",
            "the games that are compared have different columns, so their rows cannot go into one table. "
            "Add --keep-{kind} to a run of each game",
            kind=batch.table[0],
        )


class KeptTable:
    """It covers blocks by their task's key, and games by their set-up's, since two tasks may play the same games."""

    def __init__(self, folder: Path, name: TableName) -> None:
        self.folder, self.kind = rows_folder(folder, *name), name[0]
        self.events: set[str] = set()  # those whose tables were written with this one
        self._schema: Any = None
        self._all, self._in_part = Cover(), Cover()
        self._number = 0
        self._waiting: list[Any] = []
        self._waiting_rows = 0
        self._draft: BinaryIO | None = None
        self._writer: Any = None
        self._changed = False

    def read(self) -> None:
        _require_room(self.folder, self.kind)
        if not os.path.lexists(self.folder):
            return
        for path in sorted(self.folder.iterdir()):
            if part := _PART.fullmatch(path.name):
                self._number = int(part[1]) + 1
                self._read_footer(path)
            elif not path.name.startswith((".", "_")):
                raise refusal(
                    "in_the_way",
                    "{path} is not montecard's, and would be read as part of the {kind}. Move it away",
                    path=path,
                    kind=self.kind,
                )

    def _read_footer(self, path: Path) -> None:
        try:
            if not is_plain_file(path):
                raise OSError
            notes = pq.read_metadata(path).metadata
            footer, events = json.loads(notes[_FOOTER_KEY]), set(map(str, json.loads(notes.get(_EVENTS_KEY, "[]"))))
            held = [(key, int(start), int(stop)) for key, ranges in dict(footer).items() for start, stop in ranges]
        except (OSError, ValueError, TypeError, KeyError, RecursionError, pa.ArrowException):
            # Readers of Parquet skip names that start with an underscore.
            path.replace(path.with_name(f"_damaged-{path.stem}"))
            tell(tr("{path} is cut short or damaged. It is set aside, and its games are played again", path=path))
            return
        self.events |= events
        for each in held:
            self._all.add(*each)

    def holds(self, task_key: str, start: int, stop: int) -> bool:
        return not any(self._all.gaps(task_key, start, stop))

    def add(self, task_key: str, start: int, stop: int, batches: list[Batch]) -> None:
        for batch in batches:
            self._schema = self._schema or batch.rows.schema
            require_same_columns(self._schema, batch)
            for low, high in list(self._all.gaps(batch.setup_key, batch.start, batch.stop)):
                if len(rows := batch.part(low, high)) or not self._waiting:
                    self._waiting.append(rows)
                    self._waiting_rows += len(rows)
                self._note(batch.setup_key, low, high)
        if not self.holds(task_key, start, stop):
            if self._schema and not self._waiting:
                self._waiting.append(self._schema.empty_table())  # a footer needs a file, and a file its columns
            self._note(task_key, start, stop)
        if self._waiting_rows >= GROUP_ROWS or len(self._waiting) >= GROUP_BATCHES:
            self._write_waiting()
            self._waiting, self._waiting_rows = [], 0

    def _note(self, key: str, start: int, stop: int) -> None:
        self._all.add(key, start, stop)
        self._in_part.add(key, start, stop)
        self._changed = True

    def _write_waiting(self) -> None:
        rows = pa.concat_tables(self._waiting).combine_chunks()  # many small pieces are slow to write
        self._waiting = [rows]
        if self._writer is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / DRAFT).unlink(missing_ok=True)
            self._draft = (self.folder / DRAFT).open("xb")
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
        events = {_EVENTS_KEY: json.dumps(sorted(self.events))} if self.events else {}
        self._writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(self._in_part.ranges), **events})
        self._writer.close()
        put_in_place(finish(self._draft), self.folder / f"part-{self._number:08}.parquet")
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


class KeptRows:
    """All the tables of some kinds of rows. Those of events are known only once a game has been played."""

    def __init__(self, folder: Path, kinds: tuple[str, ...]) -> None:
        self.folder, self.kinds = folder, kinds
        self._tables: dict[TableName, KeptTable] = {}

    def _table(self, name: TableName) -> KeptTable:
        if name not in self._tables:
            table = KeptTable(self.folder, name)
            table.read()
            self._tables[name] = table
        return self._tables[name]

    def read(self) -> None:
        for kind in self.kinds:
            if kind != EVENTS:
                self._table((kind, ""))
                continue
            _require_room(self.folder / EVENTS, EVENTS)
            found = [self._table(name) for name in kept_tables(self.folder) if name[0] == EVENTS]
            for event in {event for table in found for event in table.events}:  # one that is lost holds nothing
                self._table((EVENTS, event))

    def holds(self, task_key: str, start: int, stop: int) -> bool:
        has_all = {kind for kind, _ in self._tables} == set(self.kinds)
        return has_all and all(table.holds(task_key, start, stop) for table in self._tables.values())

    def add(self, task_key: str, start: int, stop: int, batches: list[Batch]) -> None:
        for batch in batches:
            self._table(batch.table)
        events = {event for kind, event in self._tables if kind == EVENTS}
        for name, table in self._tables.items():
            table.events = events if name[0] == EVENTS else set()
            table.add(task_key, start, stop, [batch for batch in batches if batch.table == name])

    def save(self) -> None:
        for table in self._tables.values():
            table.save()
        pa.default_memory_pool().release_unused()  # or what it holds back creeps up over a long run

    def abandon(self) -> None:
        for table in self._tables.values():
            with suppress(OSError):
                table.abandon()
