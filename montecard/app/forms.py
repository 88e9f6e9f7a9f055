"""A submitted form: its values, its uploads, and each mistake beside the field that it is about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from starlette.datastructures import UploadFile
from starlette.requests import Request

from montecard.analyses.request import as_list
from montecard.app import labels
from montecard.app.settings import in_labels, settings_of
from montecard.app.workspace import TABLES, keep_file
from montecard.sim.errors import MontecardError, quoted
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.files import MAX_BYTES

MOST_FILES, MOST_FIELDS = 20, 20_000
WHOLE_FORM = "question"  # stands for a field, for a mistake that is about no single one
_PASSING = re.compile(r"preview$|edit$|to$|was\.")  # fields that are about one request, and not about the question


@dataclass(frozen=True)
class Mistake:
    """A form field's error. `marked` is its text as (before, fault, after), and `mend` a suggested replacement."""

    message: str
    marked: tuple[str, str, str] | None = None
    mend: str = ""
    is_missing: bool = False


@dataclass
class Form:
    """A submitted form's values and errors. `fit` has the options of a `fit` command that must run first.

    With the `game` and the `command` that it is about, errors are put into the words of its labels.
    """

    values: dict[str, list[str]]
    uploads: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    errors: dict[str, Mistake] = field(default_factory=dict)
    fit: dict[str, object] | None = None
    game: Game | None = None
    command: str = ""

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "").strip()

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def put(self, name: str, value: object) -> None:
        self.values[name] = [*map(str, as_list(value))]

    @property
    def typed(self) -> list[str]:
        return [name for name in self.values if self[name]]

    @property
    def question(self) -> dict[str, list[str]]:
        """The values from which the same form can be filled again."""
        return {name: values for name, values in self.values.items() if not _PASSING.match(name)}

    def fill(self, values: Mapping[str, object]) -> None:
        self.values = {name: [*map(str, as_list(value))] for name, value in values.items()}

    def need(self, name: str) -> str:
        if not self[name]:
            self.errors.setdefault(name, Mistake(tr("This is needed."), is_missing=True))
        return self[name]

    def given(self, *names: str) -> dict[str, str]:
        return {name: self[name] for name in names if self[name]}

    def _field_of(self, error: MontecardError) -> str:
        """The field that an error is about, if that can be told."""
        option, code = getattr(error, "option", None), getattr(error, "code", "")
        named = [name for name in (f"rule.{option}", f"pace.{option}") if self[name]]
        if option in settings_of(self.command) and self[option]:
            return str(option)
        if not named and (option == "rules" or code == "rules_do_not_fit"):
            rules = [name for name in self.typed if name.startswith(("rule.", "box."))]
            named = [name for name in rules if name.split(".", 1)[1].rstrip(".0123456789") in str(error)]
        return next(iter(named), "players" if code == "bad_players" else "")

    def _worded(self, error: MontecardError, typed: str) -> str:
        """An error's message, with labels in place of flags and of the code names of options."""
        message = re.sub(rf"^(in )?{re.escape(quoted(typed))}: ", "", str(error))  # the field stands right beside it
        message = in_labels(message, self.command, self.game, getattr(error, "option", None)) or message
        return labels.capital(message) if re.match(r"(no|the|an?|this|you) ", message) else message

    def mistake(self, error: MontecardError, typed: str = "") -> Mistake:
        """An error as it is shown beside a field that holds this text."""
        word, nearest = str(getattr(error, "value", None) or ""), getattr(error, "nearest", [])
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", typed, re.IGNORECASE) if word else None
        if not found or "\n" in typed or found[0] == typed:
            return Mistake(self._worded(error, typed))
        # A long list is all that there is to choose from, and no guess.
        mend = str(nearest[0]) if 0 < len(nearest) <= 3 else ""
        return Mistake(self._worded(error, typed), (typed[: found.start()], found[0], typed[found.end() :]), mend)

    @contextmanager
    def blaming(self, name: str, always: bool = False) -> Iterator[None]:
        """Records an error from the block against the field that it names, or else (or if `always`) field `name`."""
        try:
            yield
        except MontecardError as error:
            name = name if always else self._field_of(error) or name
            self.errors.setdefault(name, self.mistake(error, self[name]))

    def file(self, name: str, endings: Sequence[str] = TABLES) -> str:
        """Saves any upload, and returns the field's file name, which the form keeps so that it survives a mistake."""
        if name in self.uploads:
            with self.blaming(name, always=True):
                self.values[name] = [keep_file(*self.uploads.pop(name), endings)]
        return self[name]


async def read_form(request: Request) -> Form:
    form = Form({})
    async with request.form(max_files=MOST_FILES, max_fields=MOST_FIELDS) as sent:
        for name, value in [*request.query_params.multi_items(), *sent.multi_items()]:
            if not isinstance(value, UploadFile):
                form.values.setdefault(name, []).append(value)
            elif value.filename:
                form.uploads[name] = value.filename, await value.read(MAX_BYTES + 1)
    return form
