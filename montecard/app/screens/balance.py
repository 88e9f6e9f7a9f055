"""The screen "Is it balanced?": runs `balance`, on a card sheet that can be edited, and compared with the last."""

from typing import Any
from urllib.parse import urlencode

from starlette.responses import Response

from montecard.app import labels
from montecard.app.fields import at_table, read_seconds, read_table, table_defaults
from montecard.app.forms import Form
from montecard.app.questions import Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.asking import Screen, attachment
from montecard.app.workspace import Missing
from montecard.sim.cards.options import SHEET, FigureCell, WordCell, sheet_with
from montecard.sim.model.game import Game
from montecard.sim.model.options import Names, Option
from montecard.sim.model.rules import find_option, settle_rules
from montecard.sim.parsing.files import gated
from montecard.sim.parsing.values import format_value


def _cells(game: Game) -> dict[str, FigureCell | WordCell]:
    """The cells of the game's card sheet, by their fields."""
    return {f"cell.{each.name}": each for each in game.options if isinstance(each, FigureCell | WordCell)}


def _own_sheet(game: Game) -> dict[str, object]:
    return {name: cell.default for name, cell in _cells(game).items()}


def _defaults(game: Game) -> dict[str, object]:
    return table_defaults(game) | _own_sheet(game) | {"players": list(game.players), "compare": "last"}


def _edit(form: Form, game: Game) -> None:
    """Fills the sheet from the game's own, or from one that is uploaded."""
    cells = _own_sheet(game) if form["edit"] == "own" else {}
    if file := form.file("sheet"):
        with form.blaming("sheet", always=True):
            other = find_option(game, SHEET)
            cells = _own_sheet(game) | {f"cell.{name}": each for name, each in other.implies(other.read(file)).items()}
    for name, value in cells.items():
        form.put(name, value)


def _changed_cells(form: Form, game: Game) -> dict[str, str]:
    """The cells that differ from the game's own sheet, as rules."""
    changed: dict[str, str] = {}
    for name, cell in _cells(game).items():
        if name in form.values and form[name] != str(cell.default) and form.need(name):
            with form.blaming(name, always=True):
                changed |= {cell.name: str(value)} if (value := cell.read(form[name])) != cell.default else {}
    return changed


def _read(form: Form, game: Game) -> dict[str, object]:
    options: dict[str, Any] = at_table(form, game) | read_seconds(form, game) | {"strategies": [read_table(form, game)]}
    options["rules"] |= _changed_cells(form, game)
    return options


def _usual(option: Option) -> str | None:
    """An option's default, as it is typed."""
    if isinstance(option.default, dict):
        return "/".join(map(format_value, option.default.values()))
    if option.default is None:
        return "random" if isinstance(option, Names) else None
    return format_value(option.default)


def _changes(request: PageRequest, rules: dict[str, str]) -> dict[str, tuple[str | None, str | None]]:
    """Each rule that differs from the last balance of this game, with its value then and now."""
    game = request.game
    if not (last := request.app.questions.latest("balance", game.name)):
        return {}
    both = (last.options.get("rules") or {}, rules)
    found = {each.name: tuple(given.get(each.name, _usual(each)) for given in both) for each in game.options}
    return {name: (then, now) for name, (then, now) in found.items() if then != now}


def _compared(request: PageRequest, asked: Asked) -> dict[str, object]:
    changes = _changes(request, asked.options["rules"]) if request.form["compare"] else {}
    return {"versus_rules": {name: then for name, (then, _) in changes.items()}} if changes else {}


def _values(request: PageRequest) -> dict[str, object]:
    form, game = request.form, request.game
    unchecked = Form(form.values)  # its mistakes have been told
    changed, rows = _changed_cells(unchecked, game), dict[str, dict[str, Option]]()
    for name, cell in _cells(game).items():
        rows.setdefault(game.cards.names[cell.card], {})[name] = cell
    changes = _changes(request, at_table(unchecked, game)["rules"] | changed)
    return {
        "rows": rows,
        "changed": changed,
        "download": "/balance/sheet?" + urlencode({"game": game.name} | {f"cell.{n}": v for n, v in changed.items()}),
        "changes": [(labels.name(game, "option", name), *values) for name, values in changes.items()],
    }


def sheet(request: PageRequest) -> Response:
    """A copy of the game's sheet, with the cells as the form has them."""
    if not _cells(game := request.game):
        raise Missing(SHEET)
    rules = settle_rules(game, game.usual_players, _changed_cells(request.form, game))
    with gated(lambda file: None):  # the sheet lies beside the game's file, and no typed text names it
        path, content = sheet_with(rules)
    return attachment(path.name, content, "application/octet-stream")


SCREEN = Screen("balance", lambda form: "balance", _defaults, _read, _values, _edit, more=_compared, goes_on=True)
ROUTES: dict[str, Handler] = SCREEN.routes("/balance") | {"GET /balance/sheet": sheet}
