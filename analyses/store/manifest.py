"""The manifest: which experiment a folder holds, and which of its files are montecard's."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from montecard.analyses.experiment.question import read_seed
from montecard.analyses.request import Question
from montecard.analyses.store.disk import read_file
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.parallel.build_fingerprint import VERSIONS, build_fingerprint, describe_build, versions_in
from montecard.sim.saving import write_file

Json = dict[str, Any]  # as it is read from a folder, in any shape

FORMAT = 1
MANIFEST, RESULT = "manifest.json", "result.json"
MOST_DIFFERENCES = 5
_HASH = re.compile(r"[0-9a-f]{16,}")
_FILE_NAME = re.compile(r"[^\W_][\w-]*\.(json|parquet|csv|html|md|png|svg|pdf)")


@dataclass
class Manifest:
    """What a folder holds. `files` has each file's SHA-256: both the old and the new, while it is being replaced."""

    kind: str
    seed: int
    montecard: Json
    experiment: Json
    complete: bool = False
    files: dict[str, list[str]] = field(default_factory=dict)

    def as_data(self) -> Json:
        return {"format": FORMAT, **asdict(self)}

    def save(self, folder: Path) -> None:
        write_file(folder / MANIFEST, json.dumps(self.as_data(), indent=1).encode() + b"\n")

    def owns(self, name: str, content: bytes) -> bool:
        return checksum(content) in self.files.get(name, ())


def checksum(content: bytes) -> str:
    """The SHA-256 by which a manifest knows a file."""
    return hashlib.sha256(content).hexdigest()


def manifest_for(question: Question, seed: Any) -> Manifest:
    """The manifest of a folder that is to hold a question's answer."""
    experiment = json.loads(json.dumps(question.identity))
    own_seed = experiment.get("seed")
    seed = own_seed if isinstance(own_seed, int) else read_seed(seed)
    return Manifest(question.kind, seed, {**build_fingerprint(), "versions": dict(VERSIONS)}, experiment)


def parsed(content: bytes | None) -> Json:
    """A JSON object, or an empty one for anything else."""
    try:
        data = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def manifest_from(data: Json, folder: Path) -> Manifest | None:
    """A manifest from its JSON, or None if that is damaged or is no manifest."""
    number = data.get("format")
    if type(number) is int and number > FORMAT:
        message = msg(
            "{folder} is stored in format {number}, which is newer than this montecard can read (format "
            "{format}). Upgrade montecard to open it"
        )
        raise refusal("newer_format", message, folder=folder, number=number, format=FORMAT)
    shape = {"kind": str, "seed": int, "montecard": dict, "experiment": dict, "complete": bool, "files": dict}
    if number != FORMAT or any(type(data.get(name)) is not kind for name, kind in shape.items()):
        return None
    files = data["files"].items()
    if not all(_FILE_NAME.fullmatch(name) and name != MANIFEST and isinstance(sums, list) for name, sums in files):
        return None
    return Manifest(**{name: data[name] for name in shape})


def read_manifest(folder: Path) -> Manifest | None:
    """A folder's manifest, or None if it is missing or damaged."""
    return manifest_from(parsed(read_file(folder / MANIFEST)), folder)


def require_same(stored: Manifest, asked: Manifest, folder: Path) -> None:
    """Refuses a folder that holds another experiment, and lists the differences."""
    if stored.kind != asked.kind:
        found = ["command: " + tr("{there} there, {here} here", there=quoted(stored.kind), here=quoted(asked.kind))]
    else:
        found = list(dict.fromkeys(_differences(stored.experiment, asked.experiment, ())))
    if found:
        shown = "".join(f"\n  {line}" for line in found[:MOST_DIFFERENCES])
        unshown = len(found) - MOST_DIFFERENCES
        more = "\n  " + tr("and {count:,} more", count=unshown) if unshown > 0 else ""
        command = parsed(read_file(folder / RESULT)).get("command")
        made = "\n" + tr("It was made by: {command}", command=command[:500]) if isinstance(command, str) else ""
        message = msg("{folder} holds another experiment, and is left as it is:{shown}{more}{made}\nUse another folder")
        error = refusal("other_experiment", message, folder=folder, shown=shown, more=more, made=made)
        raise error.blaming("out", str(folder))


def other_play(stored: Manifest, asked: Manifest) -> str | None:
    """A description of the montecard version that played a folder if its sums cannot be added to; else None."""
    there, here = versions_in(stored.montecard), versions_in(asked.montecard)
    if there == here:
        return None
    if not there:
        return describe_build(stored.montecard)
    name = next(name for name in here | there if there.get(name) != here.get(name))
    message = msg("a montecard whose {part} had version {there}, where this has {here}")
    return tr(message, part=name.replace("_", " "), there=there.get(name), here=here.get(name))


def _differences(stored: Any, asked: Any, path: tuple[str, ...]) -> Iterator[str]:
    """Each difference between two identities, such as `rules, end_depth: 30 there, 40 here`."""
    if stored == asked:
        return
    if isinstance(stored, dict) and isinstance(asked, dict) and "built_in" in stored and "built_in" in asked:
        stored, asked = {"version": 1} | stored, {"version": 1} | asked
    if isinstance(stored, dict) and isinstance(asked, dict) and stored.keys() == asked.keys():
        # Under another game, or another strategy, all else differs too.
        for name in next(([key] for key in ("game", "built_in") if stored.get(key) != asked.get(key)), asked):
            yield from _differences(stored[name], asked[name], (*path, name.replace("built_in", "name")))
    elif isinstance(stored, dict) and isinstance(asked, dict) and stored.get("game") != asked.get("game"):
        yield from _differences(stored.get("game"), asked.get("game"), (*path, "game"))
    elif isinstance(stored, list) and isinstance(asked, list) and len(stored) == len(asked):
        for place, pair in enumerate(zip(stored, asked, strict=True), 1):
            yield from _differences(*pair, (*path[:-1], f"{''.join(path[-1:])} #{place}"))
    else:
        there, here = _worded(stored, asked), _worded(asked, stored)
        what = tr("not the same") if there == here else tr("{there} there, {here} here", there=there, here=here)
        yield f"{quoted(', '.join(path), 500)[1:-1]}: {what}"


def _worded(value: Any, other: Any) -> str:
    if isinstance(value, list) and (len(value) > 10 or any(isinstance(item, dict | list) for item in value)):
        return str(len(value))
    if isinstance(value, str) and isinstance(other, str) and ("\n" in value + other or _HASH.fullmatch(value)):
        return ""  # a source or a hash, which would tell the reader nothing
    if isinstance(value, str):
        return quoted(value)
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:77]}..."
