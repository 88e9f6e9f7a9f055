"""A result's kept events and decisions, as pandas tables that are made when they are asked for."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from montecard.analyses.store.disk import DECISIONS, EVENTS
from montecard.result import Result
from montecard.sim.errors import suggestion

if TYPE_CHECKING:
    import pandas as pd


class Frames(Mapping[str, "pd.DataFrame"]):
    """Each source is a folder of Parquet files, or an Arrow table."""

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
    kinds = {kind: {name: each for (of, name), each in sources.items() if of == kind} for kind in (EVENTS, DECISIONS)}
    result._kept = {kind: Frames(named) for kind, named in kinds.items() if named}
    return result
