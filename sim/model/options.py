"""Rule options: what a user may change about a game, with the range that its kernels can hold."""

import csv
import functools
import io
import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from montecard.sim.errors import refusal, unknown
from montecard.sim.language import msg, tr
from montecard.sim.parsing.components import TableFigures, Wanted, read_table
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import normalize, read_list, read_switch, read_whole


@dataclass(frozen=True)
class Option:
    """A rule that users may set. `default` is a value, or a dict of one for each player count.

    `stand_in` says why the default is only a guess. Every result that rests on it repeats that.
    """

    type: ClassVar[str] = "other"

    name: str
    doc: str
    default: Any
    _: KW_ONLY
    stand_in: str = ""

    def default_for(self, players: int) -> Any:
        return self.default[players] if isinstance(self.default, dict) else self.default

    def read(self, value: Any) -> Any:
        """The value in its standard form, or an InputError."""
        raise NotImplementedError

    def implies(self, value: Any) -> Mapping[str, Any]:
        """The values that it gives to other options, unless they are given themselves."""
        return {}

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        raise NotImplementedError

    @property
    def accepts(self) -> dict[str, Any]:
        """The valid values as JSON data, from which a form can be made."""
        bounds = {name: getattr(self, name) for name in ("low", "high", "most") if hasattr(self, name)}
        lists = {name: list(getattr(self, name)) for name in ("choices", "lengths") if hasattr(self, name)}
        return {"type": self.type, **bounds, **lists}


@dataclass(frozen=True)
class Whole(Option):
    """An option that is a whole number from `low` to `high`."""

    type = "whole"
    low: int
    high: int

    def read(self, value: Any) -> int:
        return read_whole(self.name, value, self.low, self.high)

    @property
    def allowed(self) -> str:
        return msg("{low} to {high}", low=self.low, high=self.high)


@dataclass(frozen=True)
class Switch(Option):
    """An option that is true or false."""

    type = "switch"
    default: bool = False

    def read(self, value: Any) -> bool:
        return read_switch(self.name, value)

    @property
    def allowed(self) -> str:
        return msg("true or false")


@dataclass(frozen=True)
class Choice(Option):
    """An option that is one of some words."""

    type = "choice"
    choices: Sequence[str]

    def read(self, value: Any) -> str:
        return _chosen(self.name, value, self.choices)

    @property
    def allowed(self) -> str:
        return _one_of(self.choices)


def _one_of(choices: Iterable[object]) -> str:
    return functools.reduce(lambda one, other: msg("{one} or {other}", one=one, other=other), map(str, choices))


def _chosen(name: str, value: Any, choices: Sequence[str]) -> str:
    for choice in choices:
        if normalize(choice) == normalize(as_english(str(value), choices)):
            return choice
    raise unknown("value", value, choices, tr("for {name}", name=name), name)


@dataclass(frozen=True)
class Names(Option):
    """An option that is an ordered list of distinct names. `none` is empty; None (`random`) lets the game pick."""

    type = "names"
    choices: Sequence[str]
    most: int

    def read(self, value: Any) -> tuple[str, ...] | None:
        if self.default is None and (value is None or as_english(normalize(value), ["random"]) == "random"):
            return None
        items = [] if isinstance(value, str) and as_english(normalize(value), ["none"]) == "none" else read_list(value)
        names = tuple(_chosen(self.name, item, self.choices) for item in items)
        if len(names) > self.most:
            message = msg("{name} takes at most {most} names, not {count}")
            error = refusal("over_limit", message, name=self.name, most=self.most, count=len(names))
            raise error.blaming(self.name, value)
        for name in names:
            if names.count(name) > 1:
                message = msg("{name} names {name2} twice, and each may stand only once")
                raise refusal("given_twice", message, name=self.name, name2=name).blaming(self.name, value)
        return names

    @property
    def allowed(self) -> str:
        return msg("none, or up to {most} of: {choices}", most=self.most, choices=", ".join(self.choices))


@dataclass(frozen=True)
class Handicap(Option):
    """An option with a whole number for each player, in the order of the line-up. The default is None."""

    type = "handicap"
    low: int
    high: int

    def read(self, value: Any) -> tuple[int, ...] | None:
        if value is None:
            return None
        return tuple(read_whole(self.name, item, self.low, self.high) for item in read_list(value))

    @property
    def allowed(self) -> str:
        return msg("for each player, {low} to {high}", low=self.low, high=self.high)


@dataclass(frozen=True)
class Figures(Option):
    """An option for the numbers printed on a game's components, given as a list or as the path of a CSV table.

    `column` is the heading of the numbers in a table. Each of `forms` maps the table's other columns to their values,
    the last varying fastest, and so fixes a length and an order for the list. With no forms, `counts` bounds the list's
    length. If the length may vary, the order of the numbers means nothing.
    """

    type = "figures"
    low: int
    high: int
    column: str
    forms: Sequence[Mapping[str, Sequence[int | str]]] = ()
    counts: tuple[int, int] = (1, 1)

    @property
    def lengths(self) -> Sequence[int]:
        by_form = [math.prod(len(values) for values in form.values()) for form in self.forms]
        return by_form or range(self.counts[0], self.counts[1] + 1)

    @property
    def sizes(self) -> str:
        """The valid lengths, in words."""
        return _one_of(self.lengths) if self.forms else msg("{low} to {high}", low=self.counts[0], high=self.counts[1])

    def template(self, players: int) -> str:
        """A CSV table of the default figures, for a user to correct."""
        figures = self.default_for(players)
        form = next((each for each in self.forms if math.prod(map(len, each.values())) == len(figures)), {})
        keys = itertools.product(*form.values()) if form else itertools.repeat(())
        rows: list[list[Any]] = [
            [*form, self.column],
            *([*key, figure] for key, figure in zip(keys, figures, strict=False)),
        ]
        csv.writer(text := io.StringIO()).writerows(rows)
        return text.getvalue()

    def read(self, value: Any) -> tuple[int, ...]:
        if _is_path(value):
            return read_table(os.fspath(value), Wanted(*(getattr(self, name) for name in Wanted._fields)))
        if hasattr(value, "columns"):
            message = msg("{name} takes no data frame: give its column of figures, or the path of a CSV table")
            raise refusal("wrong_type", message, name=self.name)
        items = read_list(value)
        if len(items) == 1 and isinstance(items[0], str):
            items = items[0].replace(";", " ").split()
        figures = tuple(read_whole(self.name, item, self.low, self.high) for item in items)
        if len(figures) not in self.lengths:
            message = msg("{name} has {count} numbers, and takes {allowed}")
            error = refusal("rules_do_not_fit", message, name=self.name, count=len(figures), allowed=self.allowed)
            raise error.blaming(self.name, value)
        return value if isinstance(value, TableFigures) else figures

    @property
    def allowed(self) -> str:
        values = {"sizes": self.sizes, "low": self.low, "high": self.high}
        return msg("a list of {sizes} numbers from {low} to {high}, or a CSV table", **values)


def _is_path(value: Any) -> bool:
    """Whether a value is a path. Text is one if it has a file extension, or has a letter and is not a list."""
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    has_letter = any(letter.isalpha() for letter in value)
    return bool(re.search(r"\.[a-z]{3,7}$", normalize(value))) or (has_letter and len(read_list(value)) == 1)
