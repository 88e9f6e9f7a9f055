"""Keeps a result that is about to be replaced by one that does not hold all its games."""

import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from montecard.analyses.store.disk import tell
from montecard.analyses.store.manifest import RESULT, Json, Manifest, checksum, parsed
from montecard.sim.language import tr
from montecard.sim.parsing.values import command_text
from montecard.sim.saving import write_file


def _answers(data: Any) -> Iterator[Json]:
    """The results within a study's."""
    if isinstance(data, dict) and "result" in data:
        yield data["result"]
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _answers(part)


def _figures(answer: Json) -> str:
    """An answer as text, without what may differ between two answers from the same games."""
    untimed = {"seconds": None, "command": None}
    return json.dumps(json.loads(json.dumps(answer), object_hook=lambda data: data | untimed))


def _terms(answer: Json) -> list[object]:
    """What two answers from the same games can be judged by, and the player that each names."""
    return [answer.get("margin"), answer.get("strategy"), *(each["precision"] for each in answer.get("answers", ()))]


def covers(new: Json, old: Json) -> bool:
    """Whether one result of an experiment makes another needless. A study must still have each finished answer."""
    if _terms(new) != _terms(old):
        return False
    finished = {_figures(answer) for answer in _answers(old) if not answer.get("partial")}
    return new.get("games", 0) >= old.get("games", 0) and finished <= set(map(_figures, _answers(new)))


def keep_earlier(folder: Path, manifest: Manifest, content: bytes) -> None:
    """Archives a result as a stored result of its own, in a folder within this one."""
    homes = (folder / f"earlier-{number}" for number in itertools.count(1))
    home = next(home for home in homes if not os.path.lexists(home))
    home.mkdir()
    write_file(home / RESULT, content)
    replace(manifest, files={RESULT: [checksum(content)]}).save(home)
    tell(
        tr(
            "{folder} held a result of {value:,} games that the new one does not include. It is kept. To see it: "
            "{value2}",
            folder=folder,
            value=parsed(content).get("games", 0),
            value2=command_text("montecard", "report", home),
        )
    )
