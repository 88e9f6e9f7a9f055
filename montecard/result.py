"""`Result`, which every command returns: its data, its pandas tables, and its display in a terminal or notebook."""

import copy
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from montecard.reports.page import Page
from montecard.reports.pages import page_of
from montecard.sim.errors import suggestion
from montecard.sim.language import language, speaking

if TYPE_CHECKING:
    import pandas as pd


class PartialResultWarning(UserWarning):
    """The user interrupted, and the result holds fewer games than were asked for."""


class Result:
    """A command's answer. Each of `tables` is also an attribute, and so is each other key of `to_dict()`.

    With `keep_events`, `events` has a pandas table for each kind; with `keep_decisions`, `decisions` is one.
    It is shown in the language in which it was asked for.
    """

    _kept: Mapping[str, Mapping[str, Any]] = MappingProxyType({})

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._data, self._language = dict(data), language()

    @cached_property
    def _page(self) -> Page:
        with speaking(self._language):
            return page_of(self._data)

    def to_dict(self) -> dict[str, Any]:
        """The result as the command prints it with `--json`."""
        return copy.deepcopy(self._data)

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """All the figures, by name."""
        return {name: getattr(self, name) for name in self._page.tables}

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            if isinstance(self._data.get(name), int | float | str):  # which needs no page to be worded
                return self._data[name]
            if name in self._page.tables:
                import pandas as pd

                return pd.DataFrame(self._page.tables[name])
            if name in self._data:
                return copy.deepcopy(self._data[name])
            if name in self._kept:
                return self._kept[name] if name == "events" else self._kept[name][""]
            if name in ("events", "decisions"):
                raise AttributeError(f"a result has {name} only if it was asked for with keep_{name}=True")
        raise AttributeError(f"a result has no {name!r}", name=name, obj=self)

    def __dir__(self) -> list[str]:
        return sorted({"tables", "to_dict", *self._page.tables, *self._data, *self._kept})

    def __getstate__(self) -> dict[str, Any]:
        return {"_data": self._data, "_language": self._language}

    def __repr__(self) -> str:
        from montecard.reports.forms.terminal import as_text

        return as_text(self._page, getattr(sys.stdout, "encoding", None) or "utf-8")

    def _repr_html_(self) -> str:
        from montecard.reports.forms.exports import html_fragment

        with speaking(self._language):
            return html_fragment(self._page)


class Frames(Mapping[str, "pd.DataFrame"]):
    """Kept rows, as pandas tables that are made when they are asked for.

    Each source is a folder of Parquet files, or an Arrow table.
    """

    def __init__(self, sources: Mapping[str, Any]) -> None:
        self._sources = dict(sources)
        self._made: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        if name not in self._sources:
            raise KeyError(f"there is no event {name!r}. {suggestion(str(name), self._sources)}")
        if name not in self._made:
            source = self._sources[name]
            self._made[name] = pd.read_parquet(source) if isinstance(source, Path) else source.to_pandas()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def __repr__(self) -> str:
        return f"<a pandas table for each of: {', '.join(self)}>"


def with_rows(result: Result, sources: Mapping[tuple[str, str], Any]) -> Result:
    """Gives the result its `events` and `decisions`, from tables by kind and event."""
    kinds: dict[str, dict[str, Any]] = {}
    for (kind, name), source in sources.items():
        kinds.setdefault(kind, {})[name] = source
    result._kept = {kind: Frames(kinds[kind]) for kind in ("events", "decisions") if kind in kinds}
    return result
