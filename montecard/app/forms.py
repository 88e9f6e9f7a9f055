"""Reads and validates the app's HTML forms, and the fields that they all share: the opponents and the rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.requests import Request

from montecard.analyses.commands import REQUESTS
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import player_from
from montecard.analyses.request import Flag, as_list, flags_of
from montecard.app.workspace import FILES, TABLES, keep_file
from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import MAX_BYTES
from montecard.sim.parsing.values import call_text
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.clubs import CLUBS_SUFFIX
from montecard.strategies.crowd.person import CROWD, PERSON, dials_of
from montecard.strategies.learned.policy import strongest
from montecard.strategies.spec_syntax import file_text

MOST_FILES = 20


def number_options(command: str) -> dict[str, Flag]:
    """A command's numeric options. A form reads each from the field of the same name."""
    flags, asked = flags_of(REQUESTS[command]), REQUESTS[command].options()
    return {name: flag for name, flag in flags.items() if name in asked and flag.metavar in ("N", "S", "X")}


@dataclass(frozen=True)
class Mistake:
    """A form field's error. `marked` is its text as (before, fault, after), and `mend` a suggested replacement."""

    message: str
    marked: tuple[str, str, str] | None = None
    mend: str = ""


def _mistake(error: MontecardError, typed: str) -> Mistake:
    word, nearest = str(getattr(error, "value", None) or ""), getattr(error, "nearest", [])
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", typed, re.IGNORECASE) if word else None
    message = re.sub(rf"^(in )?{re.escape(quoted(typed))}: ", "", str(error))  # the field stands right beside it
    message = message[:1].upper() + message[1:] if re.match(r"(no|the|an?|this) ", message) else message
    if not found or "\n" in typed or found[0] == typed:
        return Mistake(message)
    # A long list is all that there is to choose from, and no guess.
    mend = str(nearest[0]) if 0 < len(nearest) <= 3 else ""
    return Mistake(message, (typed[: found.start()], found[0], typed[found.end() :]), mend)


@dataclass
class Form:
    """A submitted form's values and errors. `fit` has the options of a `fit` command that must run first."""

    values: dict[str, list[str]]
    uploads: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    errors: dict[str, Mistake] = field(default_factory=dict)
    fit: dict[str, object] | None = None

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "").strip()

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    @property
    def typed(self) -> list[str]:
        return [name for name in self.values if self[name]]

    def fill(self, values: Mapping[str, object]) -> None:
        self.values = {name: [*map(str, as_list(value))] for name, value in values.items()}

    def need(self, name: str) -> str:
        if not self[name]:
            self.errors.setdefault(name, Mistake(tr("This is needed.")))
        return self[name]

    def given(self, *names: str) -> dict[str, str]:
        return {name: self[name] for name in names if self[name]}

    @contextmanager
    def blaming(self, name: str, always: bool = False) -> Iterator[None]:
        """Records an error from the block against the field that it names, or else (or if `always`) field `name`."""
        try:
            yield
        except MontecardError as error:
            option = None if always else getattr(error, "option", None)
            if option and self[option] and any(option in number_options(command) for command in REQUESTS):
                name = option
            elif self[f"rule.{option}"]:
                name = f"rule.{option}"
            self.errors.setdefault(name, _mistake(error, self[name]))

    def file(self, name: str, endings: Sequence[str] = TABLES) -> str:
        """Saves any upload, and returns the field's file name, which the form keeps so that it survives a mistake."""
        if name in self.uploads:
            with self.blaming(name, always=True):
                self.values[name] = [keep_file(*self.uploads[name], endings)]
        return self[name]


async def read_form(request: Request) -> Form:
    form = Form({})
    async with request.form(max_files=MOST_FILES) as sent:
        for name, value in [*request.query_params.multi_items(), *sent.multi_items()]:
            if not isinstance(value, UploadFile):
                form.values.setdefault(name, []).append(value)
            elif value.filename:
                form.uploads[name] = value.filename, await value.read(MAX_BYTES + 1)
    return form


def clubs() -> list[str]:
    """The files of the crowds that have been fitted."""
    return sorted(file_text(file.as_posix()) for file in FILES.glob(f"*{CLUBS_SUFFIX}"))


def table_defaults(game: Game) -> dict[str, object]:
    """The initial values of the form fields about the opponents and the player count."""
    dials = {f"dial.{name}": dial.default for name, dial in dials_of(game).items()}
    own = list(strategies_of(game))[-1]
    return {"table": CROWD, "other": own, "players": game.usual_players, **dials}


def _read_club(form: Form, game: Game) -> str:
    """Plans a `fit` to a group's results, and returns its SPEC. The file's name hashes the inputs, to be unique."""
    results = form.file("club") or form.need("club")
    fit = {"results": results, "rules": read_rules(form, game), "players": form["club_players"] or None, "seed": 1}
    save = FILES / f"{Path(results).stem}-{digest([game.name, fit])[:6]}{CLUBS_SUFFIX}"
    form.fit = fit | {"save": save.as_posix()}
    return f"club={file_text(save.as_posix())}"  # results then speak of "your club", and not of a file


def read_table(form: Form, game: Game) -> str:
    """The SPEC (the strategy's text) of the opponents that the form describes."""
    kind = form["table"]
    if kind == "club":
        return _read_club(form, game)
    if kind == "dials":
        spec = call_text(PERSON, {name: value for name in dials_of(game) if (value := form[f"dial.{name}"])})
    else:
        spec = form.need("other") if kind == "other" else strongest(game) if kind == "strong" else CROWD
    with form.blaming("other" if kind == "other" else "table", always=True):
        player_from(game, spec)
    return spec


def read_rules(form: Form, game: Game) -> dict[str, str]:
    """The rule options that the form changes."""
    rules = {}
    for option in game.options:
        if value := form.file(name := f"rule.{option.name}"):
            with form.blaming(name, always=True):
                option.read(value)
                rules[option.name] = value
    return rules


def read_counts(form: Form) -> str:
    """The player counts that are ticked, as `--players` takes them."""
    if not form.all("players"):
        with form.blaming("players"):
            raise refusal("missing_option", "Choose at least one number of players.")
    return ",".join(form.all("players"))
