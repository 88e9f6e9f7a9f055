"""What a study file says: its topics, their entries, and the settings that each entry inherits."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, cast

from montecard.analyses.commands import REQUESTS
from montecard.analyses.experiment.question import read_seed
from montecard.analyses.request import Analysis, File, as_list
from montecard.analyses.results import EntryHeading, QuestionHeading
from montecard.analyses.results.shared import Values
from montecard.analyses.study.document import LINE, read_document
from montecard.sim.errors import InputError, quoted, refusal, unknown, within
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parsing.values import normalize, read_switch, read_whole

BUILT_IN = Path(str(resources.files("montecard"))) / "studies"
KINDS = ("run", "events", "claim", "tournament", "sweep", "tune", "exploit")
_RETRIALS = ("among", "yardsticks", "also_with")  # where a claim is tried
_SIZES = ("games", "margin", "narrower", "max_games")
SHARED = ("game", "players", "rules", "pace", "strategies", "against", *_SIZES, *_RETRIALS)
NEEDS = ("all", "any")
MOST_CHARTS = 100
TABLE = "table"  # the placeholder that `among` and `yardsticks` fill

_STUDY_KEYS = ("title", "notes", "seed", "question", *SHARED, *KINDS)
_QUESTION_KEYS = ("id", "title", "notes", "source", "featured", "needs", "cannot_decide", *SHARED, *KINDS)
_ENTRY_KEYS = ("id", "title", "notes", "featured", "charts", "each")
_ASSERTING = {"beats", "above", "below", "between"}
_CLAIM_KEYS = ("decides", *_RETRIALS)


@dataclass(frozen=True)
class StudyEntry:
    """One analysis. `place` names it in messages, and `about` has what the result says of it."""

    kind: str
    place: str
    about: EntryHeading
    options: Values
    each: Values
    also_with: list[Values]
    only_measures: bool = False  # whether it is a claim with no bound, which asks how much


@dataclass(frozen=True)
class Topic:
    """A [[question]] with its entries, or an entry that stands alone."""

    about: QuestionHeading
    entries: list[StudyEntry]


@dataclass(frozen=True)
class Outline:
    """A study as its file lays it out, before any of its questions is checked."""

    path: Path
    title: str
    notes: list[str]
    seed: int | None
    topics: list[Topic]

    def featured_part(self) -> "Outline":
        """The study with only its featured questions."""
        topics = [each for each in self.topics if is_featured(each.about, (entry.about for entry in each.entries))]
        if not topics:
            raise refusal(
                "bad_study", "{path} features no question: write featured = true under the main ones", path=self.path
            )
        return replace(self, topics=topics)


def request_of(kind: str) -> type[Analysis]:
    """The request that an entry of this kind makes."""
    return cast(type[Analysis], REQUESTS[kind])


def option_names(kind: str) -> list[str]:
    """An entry's keys: its command's options, without the seed, which the whole study shares."""
    return [name for name in REQUESTS[kind].options() if name != "seed"]


@contextmanager
def blamed(place: str) -> Iterator[None]:
    """Puts a place in the study in front of any error that is raised within the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _checked(table: Values, keys: Collection[str], where: str) -> Values:
    found = {}
    for given, value in table.items():
        key = normalize(given).replace("-", "_").replace(" ", "_")
        if key == "seed" and key not in keys:
            raise refusal("bad_study", "a study has one seed: move it to the top of the file, above the first heading")
        if key not in keys and given != LINE:
            raise unknown("key", given, keys, where)
        if key in found:
            raise refusal("given_twice", "the key {key} is given twice", key=quoted(key))
        found[key] = value
    return found


def _text(table: Values, key: str) -> str:
    value = table.get(key, "")
    if isinstance(value, list | dict):
        raise refusal("bad_study", "{key} must be text in quotes, not {value}", key=key, value=quoted(value))
    return " ".join(str(value).split())


def _paragraphs(table: Values) -> list[str]:
    lines = [line.strip() for note in as_list(table.get("notes")) for line in [*str(note).split("\n"), ""]]
    return [" ".join(block.split()) for block in "\n".join(lines).split("\n\n") if block.strip()]


def settings_in(key: str, table: Any) -> Values:
    """A TOML table of names and values, flattened, since TOML reads a dotted name as a nested table."""
    if not isinstance(table, Mapping):
        message = msg("{key} takes names and values, as in {key} = {{ NAME = VALUE }}, not {table}")
        raise refusal("bad_study", message, key=key, table=quoted(table))
    found: Values = {}
    for name, value in table.items():
        inner = settings_in(key, value) if isinstance(value, Mapping) else {"": value}
        found |= {normalize(f"{name}.{rest}" if rest else name): each for rest, each in inner.items()}
    return found


def _inherited(shared: Values, table: Values, keys: Collection[str]) -> Values:
    """The shared settings, overridden by a table's own. `rules` are merged, and any other setting is replaced."""
    found = shared | {key: value for key, value in table.items() if key in keys}
    if "rules" in found:
        found["rules"] = shared.get("rules", {}) | settings_in("rules", table.get("rules", {}))
    return found


def _shared_with(kind: str, table: Values, shared: Values) -> Values:
    """The shared settings that an entry inherits: `against` only if it has a `strategy`, and else `strategies`."""
    idle = "strategies" if "strategy" in table else "against"
    return {key: value for key, value in shared.items() if key in option_names(kind) and key != idle}


def _named(table: Values) -> str:
    names = {normalize(key): value for key, value in table.items()}
    name = names.get("id") or names.get("title")
    return f" {quoted(name)}" if name else ""


def _parts(table: Values, kinds: Collection[str]) -> list[tuple[str, Values]]:
    """A table's entries of some kinds, in the order of the file, which TOML keeps only within each kind."""
    found = [(kind, part) for kind in table if kind in kinds for part in as_list(table[kind])]
    for kind, part in found:
        if not isinstance(part, dict):
            raise refusal(
                "bad_study", "{kind} is a heading: write [[{kind}]] on a line of its own, and its keys below", kind=kind
            )
        if not isinstance(part.get(LINE, 0), int):
            raise unknown("key", LINE, ())
    return sorted(found, key=lambda pair: pair[1].get(LINE, 0))


def _place(path: Path, table: Values, name: str) -> str:
    if LINE in table:
        return tr("{path}, line {line}, {entry}", path=path, line=table[LINE], entry=name)
    return f"{path}, {name}"


def _among(claim: StudyEntry, fields: Any) -> StudyEntry:
    """A version for each field, which fills all the seats that the claim's own player leaves."""
    seats = {"against" if "strategy" in claim.options else "strategies": [f"{{{TABLE}}}"]}
    return replace(claim, options=claim.options | seats, each=claim.each | {TABLE: as_list(fields)})


def _seated(claim: StudyEntry, table: Values, shared: Values) -> list[StudyEntry]:
    """The claim with its `among` fields, then any `yardsticks` footnote. One with its own players inherits neither."""
    own = [key for key in ("strategies", "against") if key in table]
    if own and "among" in table:
        raise refusal("conflicting_options", "among and {key} both say who plays: keep one of them", key=own[0])
    fields = table.get("among", None if own else shared.get("among"))
    yardsticks = table.get("yardsticks", shared.get("yardsticks") if claim.about["decides"] and fields else None)
    about = claim.about | {"decides": False, "is_footnote": True, "featured": False, "charts": 0, "notes": []}
    footnote = replace(claim, about=about, options=claim.options | {"explain": False}, also_with=[])
    return [_among(claim, fields) if fields else claim, *([_among(footnote, yardsticks)] if yardsticks else [])]


def _entries(kind: str, given: Values, place: str, shared: Values, may_decide: bool) -> list[StudyEntry]:
    """The entry, and any footnote to it."""
    with blamed(place):
        names, is_claim = option_names(kind), kind == "claim"
        table = _checked(given, [*names, *_ENTRY_KEYS, *_CLAIM_KEYS * is_claim], within(f"[[{kind}]]"))
        options = _inherited(_shared_with(kind, table, shared), table, names)
        if "game" not in options:
            raise refusal("bad_study", 'no game is named: write game = "NAME" here, or at the top of the file')
        seats = shared | table | options
        for key in (*options.keys() & {"strategies", "against"}, "among", "yardsticks"):
            if any(not isinstance(spec, str) for spec in as_list(seats.get(key))):
                message = msg('{key} takes text in quotes, as in {key} = ["random"], not {options}')
                raise refusal("bad_study", message, key=key, options=quoted(seats[key]))
        for key in ("versus_rules", "vary"):
            if isinstance(options.get(key), Mapping):
                options[key] = settings_in(key, options[key])
        decides = is_claim and read_switch("decides", table.get("decides", True)) and may_decide
        if only_measures := is_claim and "metric" in options and not options.keys() & _ASSERTING:
            decides, options["above"] = False, 0  # any bound will do, since no verdict is given
        also_with = as_list(table.get("also_with", shared.get("also_with") if decides else None))
        about = EntryHeading(
            id=_text(table, "id"),
            title=_text(table, "title"),
            notes=_paragraphs(table),
            is_footnote=False,
            decides=decides,
            charts=read_whole("charts", table.get("charts", 1), 0, MOST_CHARTS),
            featured=read_switch("featured", table.get("featured", False)),
        )
        each = settings_in("each", table.get("each", {}))
        changes = [settings_in("also_with", one) for one in also_with]
        entry = StudyEntry(kind, place, about, options, each, changes, only_measures)
        return _seated(entry, table, shared) if is_claim else [entry]


def _heading(table: Values, is_question: bool) -> QuestionHeading:
    return QuestionHeading(
        id=_text(table, "id"),
        title=_text(table, "title"),
        source=_text(table, "source"),
        needs=normalize(_text(table, "needs")),
        cannot_decide=_text(table, "cannot_decide"),
        notes=_paragraphs(table),
        is_question=is_question,
    )


def _question(path: Path, given: Values, number: int, shared: Values) -> Topic:
    name = f"question{_named(given) or f' {number}'}"
    with blamed(_place(path, given, name)):
        table = _checked(given, _QUESTION_KEYS, within("[[question]]"))
        about = _heading(table, is_question=True)
        about["featured"] = read_switch("featured", table.get("featured", False))
        shared, parts = _inherited(shared, table, SHARED), _parts(table, KINDS)
        if about["needs"] not in ("", *NEEDS):
            raise unknown("value", about["needs"], NEEDS, tr("for {name}", name="needs"))
        if not about["title"] and parts and LINE not in given and LINE in parts[0][1]:
            kind, line = parts[0][0], parts[0][1][LINE]
            message = msg(
                "[[question.{kind}]] on line {line} has no [[question]] above it: add one, or write [[{kind}]]"
            )
            raise refusal("bad_study", message, kind=kind, line=line)
        if not about["title"]:
            raise refusal("bad_study", 'a question needs its wording: write title = "..."')
        if not parts and not about["cannot_decide"]:
            raise refusal(
                "bad_study", 'it has no entry: add one, such as [[question.claim]], or a reason, cannot_decide = "..."'
            )
    entries = []
    for kind, part in parts:
        place = _place(path, part, f"{name}, {kind}{_named(part)}")
        entries += _entries(kind, part, place, shared, not about["cannot_decide"])
    return Topic(about, entries)


def _alone(path: Path, kind: str, given: Values, number: int, shared: Values) -> Topic:
    entries = _entries(kind, given, _place(path, given, f"{kind}{_named(given) or f' (entry {number})'}"), shared, True)
    names = {"id": entries[0].about["id"], "title": entries[0].about["title"]}
    return Topic(_heading(names, is_question=False), entries)


def is_featured(question: QuestionHeading, entries: Iterable[EntryHeading]) -> bool:
    """Whether a question, or any of its entries, is marked as one of the study's main ones."""
    return question.get("featured", False) or any(entry["featured"] for entry in entries)


def read_outline(path: Path) -> Outline:
    """Reads a study's file, and checks its layout and its keys."""
    document = read_document(path, ("question", *KINDS))
    with blamed(str(path)):
        table = _checked(document, _STUDY_KEYS, tr("at the top of a study"))
        shared, parts = _inherited({}, table, SHARED), _parts(table, ("question", *KINDS))
        if not parts:
            raise refusal(
                "bad_study", "it asks nothing. Add an entry: {value}", value=", ".join(f"[[{kind}]]" for kind in KINDS)
            )
        title, seed = _text(table, "title") or path.stem, read_seed(table["seed"]) if "seed" in table else None
    topics = [
        _question(path, part, number, shared) if kind == "question" else _alone(path, kind, part, number, shared)
        for number, (kind, part) in enumerate(parts, 1)
    ]
    return Outline(path, title, _paragraphs(table), seed, topics)


def _study_file(given: str) -> Path:
    """The path of a study. A bare word names a built-in study, unless a file has that name."""
    path, built_in = Path(os.path.expanduser(given)), sorted(BUILT_IN.glob("*.toml"))  # noqa: PTH111
    if os.path.isfile(path) or path.suffix or len(path.parts) > 1:  # noqa: PTH113, as Path's raise for odd names
        return path
    for file in built_in:  # the titles come last, since they need the games
        if file.stem == normalize(given):
            return file
    for file in built_in:
        if normalize(find_game(file.stem).title).replace(" ", "") == normalize(given).replace(" ", ""):
            return file
    choices = [*(file.stem for file in built_in), *(file.name for file in Path().glob("*.toml"))]
    raise unknown("study file or built-in study", given, choices, option="file")


def find_outline(given: File) -> Outline:
    """The study in a file, or the built-in one of that name."""
    if not isinstance(given, str | os.PathLike):
        raise refusal("wrong_type", "a study is a file's name or a built-in study's, not {file}", file=quoted(given))
    return read_outline(_study_file(os.fsdecode(given)))
