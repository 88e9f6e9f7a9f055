"""Reads what follows `--vary`: names, each with its values as they were given."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from montecard.analyses.request import as_list
from montecard.sim.errors import quoted, refusal
from montecard.sim.parsing.ranges import MAX_POINTS
from montecard.sim.parsing.values import normalize, read_list


def read_vary(vary: Any) -> dict[str, Any]:
    """Each name with its values as given, or with None for all of them. It takes a mapping, or NAME=VALUES texts."""
    if isinstance(vary, Mapping):
        items = [(str(name), _kept(values)) for name, values in vary.items()]
    else:
        parts = [re.split("[=＝]", str(text), maxsplit=1) for text in as_list(vary)]
        items = [(name, values[0] if values else None) for name, *values in parts]
    found: dict[str, Any] = {}
    for name, values in items:
        for typed in read_list(name) or [""] if values is None else [name]:
            each = normalize(typed).strip("{} ")
            if not each:
                raise refusal("bad_pair", "--vary takes NAME=VALUES, such as end_depth=10:70, and one has no name")
            if each in found:
                raise refusal(
                    "given_twice",
                    "--vary names {each} twice: list all its values in one, with commas",
                    each=quoted(each),
                )
            found[each] = values
    return found


def _kept(values: Any) -> Any:
    """Values are read more than once, which a generator does not allow."""
    return list(itertools.islice(values, MAX_POINTS + 1)) if isinstance(values, Iterator) else values
