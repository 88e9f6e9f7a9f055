"""The screen "What should I do?": runs `advise` on a position, a kind of situation or a record, or `guide`."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from montecard.analyses.advice.ask import USUAL_TABLE
from montecard.analyses.advice.options import read_situation
from montecard.analyses.experiment.question import digest
from montecard.app import labels
from montecard.app.fields import at_table, read_base, read_counts, read_rules, read_table, table_defaults
from montecard.app.forms import Form
from montecard.app.labels import described
from montecard.app.picker import Picker
from montecard.app.questions import Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.rule_lists import Rule, edited
from montecard.app.screens.asking import Screen, start_question
from montecard.app.settings import in_quotes
from montecard.app.stored import GUIDE, guide_of
from montecard.app.tables import look_of
from montecard.app.workspace import FILES, TEXTS, keep_file
from montecard.reports.phrases.conditions import condition_name
from montecard.reports.phrases.lexicon import seat_name
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.rules import settle_rules
from montecard.sim.notation import notation_of
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position


def _defaults(game: Game) -> dict[str, object]:
    look, table = look_of(game), table_defaults(game)
    rule, keys = Rule(game, look.rule), [line.partition(":")[0] for line in look.position.splitlines()]
    subjects = {"position": look.position, "example": keys, "action": rule.action, "when": rule.condition}
    you = USUAL_TABLE[0] if game.extras.master else table["other"]
    return table | subjects | {"mode": "position" if notation_of(game) and look.position else "situation", "base": you}


def _picker(form: Form, game: Game) -> Picker:
    unchecked = Form(form.values)  # its mistakes are told when the form is read
    counts = read_counts(unchecked, game)
    with suppress(InputError):
        return Picker(settle_rules(game, counts[0], read_rules(unchecked, game, counts)), form["position"])
    return Picker(settle_rules(game, counts[0]), form["position"])


def _situation(form: Form) -> str:
    return form["action"] + f" when {form['when']}" * bool(form["when"])


def _example_keys(form: Form, game: Game, picker: Picker) -> list[str]:
    """The keys of the lines that are still the example's."""
    lines = look_of(game).position.splitlines()
    return [key for key in form.all("example") if f"{key}: {picker.text_of(key)}" in lines]


def _edit_position(form: Form, game: Game) -> None:
    (verb, _, key), picker = form["edit"].partition(":"), _picker(form, game)
    example = _example_keys(form, game, picker)
    if verb == "empty":
        form.values |= {"position": [], "example": [], "deck": [next(iter(picker.lines))]}
    elif verb == "open":
        form.put("deck", key * (form["deck"] != key))
    elif key in picker.lines:
        with suppress(LookupError, ValueError):  # the click was on a page that is out of date
            picker.change(key, verb, form["to"], afresh=key in example)
        is_full = len(picker.items(picker.lines[key])) == getattr(picker.lines[key], "most", None)
        form.values |= {"position": [str(picker)], "example": [each for each in example if each != key]}
        form.put("deck", "" if is_full and form["deck"] == key else form["deck"])


def _edit(form: Form, game: Game) -> None:
    if form["mode"] == "position":
        _edit_position(form, game)
    else:
        for rule in edited(game, _situation(form), form["edit"], form["to"])[:1]:
            form.values |= {"action": [rule.action], "when": [rule.condition]} if rule.action else {}


def _read(form: Form, game: Game) -> dict[str, object]:
    table, options = read_table(form, game), at_table(form, game)
    if form["mode"] == "guide":
        return options | {"against": table}
    options["strategies"] = [read_base(form, game), table]
    if form["mode"] == "position":
        return options | {"position": form.need("position")}
    if form["mode"] == "record":  # which says how many played
        rules = read_rules(form, game, [])
        return options | {"record": form.file("record", TEXTS) or form.need("record"), "players": None, "rules": rules}
    with form.blaming("when", always=True):
        read_situation(game, form["action"], form["when"] or None, [], None)
    return options | form.given("action", "when", "by")


def _blame_line(form: Form, game: Game, error: InputError, file: str) -> None:
    """Records a position's mistake beside the line that it is about, in the words of the labels."""
    picker, mistake = _picker(form, game), form.mistake(error)
    key, message = picker.key_at(getattr(error, "line", 0)), mistake.message.removeprefix(file).lstrip(",:、： ")
    if key:
        message = re.sub(r"^.*?[)）](: |：)", "", message)
    for name, line in picker.lines.items():
        message = re.sub(
            rf'["“「]{re.escape(name)}(: ?N?)?["”」]|^{re.escape(name)}(?= |には|は)',
            in_quotes(line.title).replace("\\", ""),
            message,
        )
    message = re.sub(r"(?:\bseat |席)(\d)", lambda found: seat_name(int(found[1])), message)
    form.errors[f"line.{key}" if key else "position"] = replace(mistake, message=labels.capital(message))


def _start(request: PageRequest, asked: Asked) -> str | None:
    """Starts the question. A position is first saved as a file, whose name is kept out of error messages."""
    form, options = request.form, asked.options
    if "position" not in options:
        return start_question(request, asked, {"record": "record", "guide": "table"}.get(form["mode"], "when"))
    name, file, address = f"position-{digest(options['position'])[:8]}.txt", "", None
    is_new = not (FILES / name).exists()
    with form.blaming("position"):
        file = keep_file(name, f"{options['position']}\n".encode())
        settle_rules(request.game, options["players"], options["rules"])
        try:
            read_position(read_document(request.game, file, "position", options["players"], options["rules"]))
        except InputError as error:
            _blame_line(form, request.game, error, file)
        else:
            address = start_question(request, replace(asked, options=options | {"position": file}), "position")
    if file and is_new and not address:
        Path(file).unlink()
    return address


def _values(request: PageRequest) -> dict[str, object]:
    form, game, notation = request.form, request.game, notation_of(request.game)
    names = [each["name"] for each in described(game)["features"] if not each["actions"]]
    picker = _picker(form, game) if form["mode"] == "position" and notation else None
    is_said = form["mode"] == "situation" and form["when"] and "when" not in form.errors
    return {
        "keys": notation.keys if notation else (),
        "picker": picker,
        "example": _example_keys(form, game, picker) if picker else form.all("example"),
        "rules": [Rule(game, _situation(form))] if form["mode"] == "situation" else [],
        "sentence": tr("When {condition}", condition=condition_name(labels.naming(game), form["when"]))
        if is_said
        else "",
        "features": [(name, labels.name(game, "feature", name)) for name in names],
        "guide": f"/results/{GUIDE}{game.name}" if form["mode"] == "guide" and guide_of(game.name) else "",
    }


def _command(form: Form) -> str:
    return "guide" if form["mode"] == "guide" else "advise"


ROUTES: dict[str, Handler] = Screen("choices", _command, _defaults, _read, _values, _edit, _start).routes("/choose")
