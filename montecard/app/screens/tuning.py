"""The screen "Tune a rule": runs `tune` for a numeric option, or `sweep` for variants."""

from starlette.responses import Response

from montecard.analyses.comparison.measures import BALANCE, measures_of, read_measure
from montecard.analyses.results.inspection import OptionInfo
from montecard.app import labels
from montecard.app.forms import Form, read_counts, read_rules, read_table, table_defaults
from montecard.app.labels import described
from montecard.app.questions import Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.tables import look_of
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.rules import find_option
from montecard.sim.parsing.values import read_real

USUAL_GAMES = 2000  # for a first look, which "Play more games" sharpens
ALIKE_FOR_ALL = ("win_rate", "score")  # at a table of one kind of player, these say nothing of the rules


def _ranges(game: Game) -> dict[str, tuple[int, int]]:
    """The values that are worth a first look, for each option that is a number."""
    found = {}
    for option in described(game)["options"]:
        if option["type"] == "whole":
            usual = [each["value"] or 0 for each in option["defaults"]]
            found[option["name"]] = max(option["low"], min(usual) // 2), min(option["high"], max(usual) * 3 // 2 + 2)
    return found | {name: (low, high) for name, low, high, _ in filter(None, [look_of(game).tuning])}


def _variants(game: Game) -> list[OptionInfo]:
    return [each for each in described(game)["options"] if each["type"] in ("switch", "choice", "names")]


def _defaults(game: Game) -> dict[str, object]:
    first = next(((name, *ends, "") for name, ends in _ranges(game).items()), ("", "", "", ""))
    option, low, high, target = (tuning := look_of(game).tuning) or first
    variants = [each["name"] for kind in ("switch", "choice") for each in _variants(game) if each["type"] == kind][:1]
    tune = {"option": option, "low": low, "high": high, "measure": "length", "aim": "target", "target": target}
    sweep = {"variants": variants, "measures": ["length", "seat_advantage", "margin"]}
    mode = "sweep" if variants and not tuning else "tune"
    return table_defaults(game) | tune | sweep | {"mode": mode, "players": list(game.players)}


def show(request: PageRequest) -> Response:
    """The form, for a tuning or a sweep."""
    game, known = request.game, measures_of(request.game)
    names = [name for name in dict.fromkeys([*BALANCE, *known]) if name not in ALIKE_FOR_ALL]
    words = {name: labels.name(game, "metric", name) for name in names}
    words["length"] = tr("{name} ({detail})", name=words["length"], detail=words[game.length])
    words["length_spread"] = tr("spread of the length")
    measures = [(name, labels.capital(word)) for name, word in words.items()]
    variants = [
        (each["name"], labels.capital(labels.name(game, "option", each["name"])), labels.capital(tr(each["about"])))
        for each in _variants(game)
    ]
    lists = {"ranges": _ranges(game), "measures": measures, "variants": variants}
    return request.show_form("tuning", _defaults, **lists, usual=len(BALANCE), games=USUAL_GAMES)


def _tune(form: Form, game: Game) -> dict[str, list[str]]:
    name, measure = form.need("option"), form.need("measure")
    for end in ("low", "high"):
        with form.blaming(end, always=True):
            find_option(game, name).read(form.need(end))
    with form.blaming("measure", always=True):
        read_measure(game, measure, game.players[0])
    if form["aim"] in ("minimize", "maximize"):
        aim = {form["aim"]: [measure]}
    else:
        aim = {"target": [f"{measure}={form.need('target')}"]}
        with form.blaming("target", always=True):
            read_real(measure, form["target"].rstrip("%％"), -1e15, 1e15)
    return {"vary": [f"{name}={form['low']}:{form['high']}"], "measures": [measure], **aim}


def ask(request: PageRequest) -> Response:
    """Starts the tuning or the sweep that the form describes."""
    form, game = request.form, request.game
    if form["mode"] == "sweep":
        form.need("variants")
        form.need("measures")
        command, blamed, own = "sweep", "variants", {"vary": form.all("variants"), "measures": form.all("measures")}
    else:
        command, blamed, own = "tune", "high", _tune(form, game)
    table = {"strategies": [read_table(form, game)], "players": read_counts(form), "rules": read_rules(form, game)}
    options = {**own, **table, "games": form["games"] or USUAL_GAMES}
    return request.ask(Asked(command, options=options), blamed) or show(request)


ROUTES: dict[str, Handler] = {"GET /tune": show, "POST /tune": ask}
