"""Adds today's keys to a result that an earlier version stored, so that no other code need allow for old results.

Nothing that was stored is changed, and nothing is made up: what was not measured is None.
"""

import copy
from collections.abc import Iterator
from typing import Any, cast

from montecard.analyses.results import AnyResult

# By kind of result and the path to a part of it: the keys that have been added, each with what its absence meant.
_ADDED: dict[tuple[str, str], dict[str, object]] = {
    ("run", ""): {"ahead": None},
    ("claim", ""): {"versus_game": None, "lower_is_better": False, "is_advice": None},
    ("claim", "fields"): dict.fromkeys(
        ["on_edge", "never_applied", "never_seen", "never_varied", "clubs", "applies", "when_applies", "turning_point"]
    ),
    ("claim", "fields.turning_point"): {"by_average": False},
    ("sweep", ""): {"adapts": False, "training_noise": {}, "do_nothing": []},
    ("sweep", "rows"): {"ahead": None, "is_usual": False},
    ("tune", ""): {"adapts": False, "lowest_wins": None},
    ("tune", "answers"): {"lead": None, "training_noise": None, "do_nothing": None, "teams": {}, "cards": None},
    ("exploit", ""): {"lower_is_better": False, "learn_command": None},
    ("situation", "cells.options"): {"offered": None},
    ("situation", "by.bins"): {"mean": None},
    ("position", ""): {"turning_lines": []},
    ("record", "choices"): {"horizon": None},
    ("record", ""): {"not_judged": []},
    ("study", "questions"): {"source": ""},
    ("study", "questions.entries"): {"is_footnote": False, "featured": False},
}
_INNER_RESULTS = (
    "by_players",
    "check",
    "answers.check",
    "answers.checks",
    "questions.entries.versions.result",
    "questions.entries.versions.variations.result",
)


def _parts(data: object, path: str) -> Iterator[dict[str, Any]]:
    """The dictionaries at a path of keys, through any lists. A misshapen result is left for its page to refuse."""
    if isinstance(data, list):
        for each in data:
            yield from _parts(each, path)
    elif isinstance(data, dict):
        key, _, rest = path.partition(".")
        yield from _parts(data.get(key), rest) if key else [data]


def upgraded(stored: dict[str, Any]) -> AnyResult:
    """Adds the missing keys, in place, to a result read from JSON and to the results nested in it."""
    # Each subject of `advise` has keys of its own, and a result at several player counts only holds others.
    kind = None if "by_players" in stored else stored.get("subject", stored.get("kind"))
    for (added_to, path), added in _ADDED.items():
        for part in _parts(stored, path) if added_to == kind else ():
            part.update({key: copy.copy(value) for key, value in added.items() if key not in part})
    if kind == "claim":
        for row in _parts(stored, "fields"):
            row.setdefault("margin", stored.get("margin"))  # all rows had the claim's
    if kind == "tune":
        for answer in _parts(stored, "answers"):
            if commands := [check.get("command") for check in _parts(answer, "checks")]:
                answer.setdefault("commands", commands)
            aimed = [each.get("name") for each in _parts(stored, "measures")][: answer.get("target") is not None]
            answer.setdefault("targets", dict.fromkeys(aimed, answer.get("target")))
    for path in _INNER_RESULTS:
        for inner in _parts(stored, path):
            upgraded(inner)
    return cast(AnyResult, stored)
