"""What every analysis returns."""

import copy
import sys
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from montecard.reports.page import Page
from montecard.reports.pages import page_of
from montecard.sim.language import language, speaking

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """Each of `tables` is also an attribute, as a pandas table; so is each other key of `to_dict()`, as it is.

    With `keep_events`, `events` has a pandas table for each kind; with `keep_decisions`, `decisions` is one.
    It is shown in the language in which it was asked for.
    """

    _language = "en"  # of one that an earlier version pickled
    _kept: Mapping[str, Mapping[str, Any]] = MappingProxyType({})

    def __init__(self, data: dict[str, Any]) -> None:
        self._data, self._language = data, language()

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
        from montecard.reports.forms.terminal import as_text, fitted

        with speaking(self._language):
            return fitted(as_text(self._page), sys.stdout)

    def _repr_html_(self) -> str:
        from montecard.reports.forms.web import fragment

        with speaking(self._language):
            return fragment(self._page)
