"""A table as Parquet."""

import io
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from montecard.reports.page import Rows
from montecard.sim.parsing.values import format_value


def _text(value: Any) -> str:
    return format_value(value).encode("utf-8", "replace").decode()


def _column(values: list[Any]) -> Any:
    """Values that share no type become text."""
    kinds = {type(value) for value in values if value is not None}
    try:
        if len(kinds) <= 1 or kinds == {int, float}:
            return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def as_parquet(rows: Rows) -> bytes:
    header, content = dict.fromkeys(key for row in rows for key in row), io.BytesIO()
    pq.write_table(pa.table({_text(key): _column([row.get(key) for row in rows]) for key in header}), content)
    return content.getvalue()
