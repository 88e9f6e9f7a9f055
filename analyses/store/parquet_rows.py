"""Kept games, events and decisions. Each table is a folder of Parquet files that read as one.

Each file's footer says which games it holds. So no other file has to agree with it: after a kill, or the loss of a
file, whatever is missing is played again, and whatever is there is not written twice.
"""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from montecard.analyses.store.disk import EVENTS, is_plain_file, kept_tables, rows_folder, tell
from montecard.analyses.store.rows import IntervalSets, RowBatch, RowStore, RowTable, TableName
from montecard.sim.errors import refusal
from montecard.sim.language import msg, tr
from montecard.sim.saving import DRAFT, discard, finish, put_in_place

GROUP_ROWS, GROUP_BATCHES = 1 << 15, 1000  # the most that wait in memory
_FOOTER_KEY, _EVENTS_KEY = b"montecard", b"montecard events"
_PART = re.compile(r"part-([0-9]{8})\.parquet")


def _require_room(path: Path, kind: str) -> None:
    if os.path.lexists(path) and (path.is_symlink() or not path.is_dir()):
        message = msg("{path} is in the way: --keep-{kind} needs that name for a folder. Move it away")
        raise refusal("in_the_way", message, path=path, kind=kind)


class ParquetTable(RowTable):
    """One table of kept rows, in a folder of Parquet files. Its `parts` are the rows that wait to be written."""

    def __init__(self, folder: Path, name: TableName) -> None:
        super().__init__()
        self.folder, self.kind = rows_folder(folder, *name), name[0]
        self.events: Collection[str] = ()  # the events whose tables were written with this one
        self._in_file, self._number = IntervalSets(), 0
        self._draft: BinaryIO | None = None
        self._writer: pq.ParquetWriter = None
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
                message = msg("{path} is not montecard's, and would be read as part of the {kind}. Move it away")
                raise refusal("in_the_way", message, path=path, kind=self.kind)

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
        self.events = {*self.events, *events}
        for each in held:
            self.covered.add(*each)

    def add(self, task_key: str, start: int, stop: int, batches: list[RowBatch]) -> None:
        super().add(task_key, start, stop, batches)
        if len(self.parts) >= GROUP_BATCHES or sum(map(len, self.parts)) >= GROUP_ROWS:
            self._write_waiting()
            self.parts = []

    def _take(self, key: str, start: int, stop: int, rows: pa.Table) -> None:
        super()._take(key, start, stop, rows)
        self._in_file.add(key, start, stop)
        self._changed = True

    def _write_waiting(self) -> None:
        rows = pa.concat_tables(self.parts).combine_chunks()  # many small pieces are slow to write
        self.parts = [rows]
        if self._writer is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / DRAFT).unlink(missing_ok=True)
            self._draft = (self.folder / DRAFT).open("xb")
            counting = {"game_index": "DELTA_BINARY_PACKED", "block": "DELTA_BINARY_PACKED"}
            others = [name for name in rows.column_names if name not in counting]
            self._writer = pq.ParquetWriter(self._draft, rows.schema, use_dictionary=others, column_encoding=counting)
        self._writer.write_table(rows)

    def save(self) -> None:
        """Finishes the file. A small one is written again with what comes next, so that slow games leave few files."""
        is_small = self._writer is None
        if not self._changed or (is_small and not self.parts):
            return
        if self.parts:
            self._write_waiting()
        assert self._draft is not None
        events = {_EVENTS_KEY: json.dumps(sorted(self.events))} if self.events else {}
        self._writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(self._in_file.ranges), **events})
        self._writer.close()
        put_in_place(finish(self._draft), self.folder / f"part-{self._number:08}.parquet")
        self._writer, self._draft, self._changed = None, None, False
        if not is_small:
            self._number, self._in_file, self.parts = self._number + 1, IntervalSets(), []

    def abandon(self) -> None:
        """Drops the file being written."""
        if self._writer is not None:
            with suppress(OSError, ValueError, pa.ArrowException):
                self._writer.close()
            self._writer.is_open = False
        if self._draft is not None:
            discard(self._draft)
        self._writer, self._draft, self._changed = None, None, False


class ParquetRowStore(RowStore):
    """The tables of kept rows in a result's folder, beginning with those that it has."""

    tables: dict[TableName, ParquetTable]  # type: ignore[assignment]

    def __init__(self, folder: Path, kinds: tuple[str, ...], all_seats: bool) -> None:
        super().__init__(kinds, all_seats)
        self.folder = folder
        for kind in (kind for kind in kinds if kind != EVENTS):
            self.table((kind, ""))
        if EVENTS in kinds:
            _require_room(folder / EVENTS, EVENTS)
            found = [self.table(name) for name in kept_tables(folder) if name[0] == EVENTS]
            for event in {event for table in found for event in table.events}:  # one that is lost holds nothing
                self.table((EVENTS, event))

    def table(self, name: TableName) -> ParquetTable:
        if name not in self.tables:
            table = ParquetTable(self.folder, name)
            table.read()
            self.tables[name] = table
        return self.tables[name]

    def require_room(self, batches: list[RowBatch], games: int, games_left: int) -> None:
        """Does nothing, since the limit on memory does not apply to rows that go to a folder."""

    def save(self) -> None:
        for (kind, _), table in self.tables.items():
            table.events = [event for of, event in self.tables if of == kind == EVENTS]
            table.save()
        pa.default_memory_pool().release_unused()  # or what it holds back creeps up over a long run

    def abandon(self) -> None:
        for table in self.tables.values():
            with suppress(OSError):
                table.abandon()
