"""The screen "Tune a rule": runs `sweep` over a number's values or over variants, or `tune` for a target."""

import functools
from contextlib import suppress
from typing import Any

from montecard.analyses.comparison.candidates import has_rivals
from montecard.analyses.comparison.measures import BALANCE, CARD_SPREAD, measures_of, read_measure
from montecard.analyses.results.inspection import OptionInfo
from montecard.app import labels
from montecard.app.fields import at_table, read_counts, read_seconds, read_table, table_defaults
from montecard.app.forms import Form, Mistake
from montecard.app.labels import described
from montecard.app.questions import Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.screens.asking import Screen, start_question
from montecard.app.tables import look_of
from montecard.sim.errors import InputError
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.options import Whole
from montecard.sim.model.pace import MINUTES
from montecard.sim.model.rules import find_option, settle_rules
from montecard.sim.parsing.values import read_real
from montecard.strategies.learned.policy import strongest

USUAL_GAMES = 2000  # for a first look, which "Play more games" sharpens
FEWEST_VALUES, MOST_VALUES = 3, 12  # that can be played, in a range that is offered; that are shown, of any range
# At a table of one kind of player, the first two say nothing of the rules. Tuning the last would write a sheet.
NOT_OFFERED = ("win_rate", "score", CARD_SPREAD)
_MODES = {"show": msg("See what a number does"), "tune": msg("Find a value"), "sweep": msg("Compare variants")}


def _numbers(game: Game) -> dict[str, Whole]:
    return {each.name: each for each in game.options if isinstance(each, Whole) and each.low < each.high}


def _variants(game: Game) -> list[OptionInfo]:
    own = [each for each in described(game)["options"] if each["name"] not in labels.cell_options(game)]
    return [each for each in own if each["type"] in ("switch", "choice", "names")]


def _can_be_played(game: Game, name: str, value: int) -> bool:
    with suppress(InputError):
        return bool(settle_rules(game, game.usual_players, {name: value}))
    return False


@functools.cache
def _range(game: Game, name: str) -> tuple[int, int]:
    """The values of an option that are worth a first look: those near its default, with a few that can be played."""
    if (tuning := look_of(game).tuning) and tuning[0] == name:
        return tuning[1], tuning[2]
    option = _numbers(game)[name]
    usual = option.default_for(game.usual_players) or 0
    low, high = max(option.low, min(usual // 2, usual - 1)), min(option.high, max(usual * 3 // 2, usual) + 2)
    for wider in range(high, min(option.high, low + MOST_VALUES) + 1):
        if sum(_can_be_played(game, name, value) for value in range(low, wider + 1)) >= FEWEST_VALUES:
            return low, wider
    return low, high


def _modes(game: Game) -> dict[str, str]:
    """The kinds of question that this game has the options for."""
    return {mode: tr(said) for mode, said in _MODES.items() if (_variants if mode == "sweep" else _numbers)(game)}


def _defaults(game: Game) -> dict[str, object]:
    option, _, _, target = look_of(game).tuning or (next(iter(_numbers(game)), ""), 0, 0, "")
    low, high = _range(game, option) if option else ("", "")
    variants = [each["name"] for kind in ("switch", "choice") for each in _variants(game) if each["type"] == kind][:1]
    aim = {"measure": "length", "target": target} if target else {"measure": "seat_advantage"}
    tune = {"option": option, "low": low, "high": high, "aim": "target" if target else "minimize", **aim}
    sweep = {"variants": variants, "measures": ["length", "seat_advantage", "margin"]}
    return table_defaults(game) | tune | sweep | {"mode": next(iter(_modes(game)), ""), "games": USUAL_GAMES}


def _edit(form: Form, game: Game) -> None:
    if form["option"] in _numbers(game):
        for end, value in zip(("low", "high"), _range(game, form["option"]), strict=True):
            form.put(end, value)


def _read_range(form: Form, game: Game) -> list[str]:
    """The option and its values, for `vary`. A long range is shown by some of its values, and the usual one."""
    name, ends = form.need("option"), []
    for end in ("low", "high"):
        with form.blaming(end, always=True):
            ends.append(find_option(game, name).read(form.need(end)))
    if len(ends) == 2 and name in _numbers(game) and ends[0] < ends[1]:
        (low, high), step = ends, -(-(ends[1] - ends[0]) // MOST_VALUES)
        if form["mode"] == "tune" or step == 1:
            return [f"{name}={low}:{high}"]
        usual = {find_option(game, name).default_for(count) for count in read_counts(form, game)}
        values = {*range(low, high, step), high} | (usual & set(range(low, high)) if len(usual) == 1 else set())
        return [f"{name}={','.join(map(str, sorted(values)))}"]
    if len(ends) == 2:
        form.errors.setdefault("high", Mistake(tr("This must be higher than the lowest.")))
    return []


def _read_aim(form: Form, game: Game) -> dict[str, list[str]]:
    with form.blaming("measure", always=True):
        read_measure(game, measure := form.need("measure"), game.players[0])
    if form["aim"] in ("minimize", "maximize"):
        return {"measures": [measure], form["aim"]: [measure]}
    with form.blaming("target", always=True):
        read_real(tr("Target"), form.need("target").rstrip("%％"), -1e15, 1e15)
    return {"measures": [measure], "target": [f"{measure}={form['target']}"]}


def _read(form: Form, game: Game) -> dict[str, object]:
    if form["mode"] == "sweep":
        varied = vary = form.all("variants") * bool(form.need("variants"))
    else:
        varied, vary = [form["option"]], _read_range(form, game)
    own: dict[str, list[str]] = _read_aim(form, game) if form["mode"] == "tune" else {"measures": form.all("measures")}
    if not own["measures"]:
        form.errors["measures"] = Mistake(tr("Choose at least one thing to measure."))
    options: dict[str, Any] = (
        at_table(form, game) | read_seconds(form, game) | own | {"strategies": [read_table(form, game)]}
    )
    for option in (each for each in game.options if each.name in varied):
        options["rules"].pop(option.name, None)
        if form[f"rule.{option.name}"] and not option.stand_in:
            form.errors[f"rule.{option.name}"] = Mistake(
                tr("This rule is the one that you vary, so leave it as usual.")
            )
    rivals: dict[str, str | None] = dict.fromkeys(("stronger", "weaker"))
    if "skill_gap" in own["measures"]:
        rivals |= ({} if has_rivals(game) else {"stronger": strongest(game), "weaker": "random"}) | form.given(*rivals)
    return options | rivals | {"vary": vary, "skip_invalid": True, "games": form["games"] or USUAL_GAMES}


def _start(request: PageRequest, asked: Asked) -> str | None:
    return start_question(request, asked, "variants" if request.form["mode"] == "sweep" else "option")


def _values(request: PageRequest) -> dict[str, object]:
    form, game = request.form, request.game
    first = ["win_rate"] * game.is_cooperative + [*BALANCE, MINUTES]
    names = dict.fromkeys([*first, *(name for name in measures_of(game) if name not in NOT_OFFERED)])
    words = {name: labels.name(game, "metric", name) for name in names}
    words["length"] = tr("{name} ({detail})", name=words["length"], detail=words[game.length])
    words["length_spread"] = tr("spread of the length")
    chosen = [form["measure"]] if form["mode"] == "tune" else form.all("measures")
    return {
        "modes": list(_modes(game).items()),
        "numbers": [(name, labels.capital(labels.name(game, "option", name))) for name in _numbers(game)],
        "chosen": next((each for each in described(game)["options"] if each["name"] == form["option"]), None),
        "measures": [(name, labels.capital(word)) for name, word in words.items()],
        "usual": len(first),
        "left_out": [] if "skill_gap" in chosen else ["stronger", "weaker"],
        "variants": [
            (each["name"], labels.capital(labels.name(game, "option", each["name"])), labels.capital(tr(each["about"])))
            for each in _variants(game)
        ],
    }


def _command(form: Form) -> str:
    return "tune" if form["mode"] == "tune" else "sweep"


ROUTES: dict[str, Handler] = Screen("tuning", _command, _defaults, _read, _values, _edit, _start).routes("/tune")
