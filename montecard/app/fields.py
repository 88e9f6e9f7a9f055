"""Reads the fields that all forms share: the opponents, the player counts and the rules."""

from pathlib import Path
from typing import Any

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import player_from
from montecard.analyses.fitting.notes import PLAYERS, Headings
from montecard.app import labels
from montecard.app.box import rules_from
from montecard.app.forms import Form, Mistake
from montecard.app.workspace import FILES
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.options import Names
from montecard.sim.model.pace import read_pace
from montecard.sim.model.rules import read_player_counts, values_by_count
from montecard.sim.parsing.values import call_text
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.clubs import CLUBS_SUFFIX
from montecard.strategies.crowd.person import CROWD, PERSON, dials_of
from montecard.strategies.learned.policy import strongest
from montecard.strategies.spec_syntax import file_text


def crowds() -> list[str]:
    """The files of the crowds that have been fitted."""
    return sorted(file_text(file.as_posix()) for file in FILES.glob(f"*{CLUBS_SUFFIX}"))


def club_columns(game: Game) -> list[str]:
    """The headings of a club's sheet: in a player's words, wherever `fit` reads those as the same metric."""
    headings = Headings(game)
    words = {PLAYERS: tr("Players")} | {
        name: labels.capital(labels.name(game, "metric", name)) for name in game.metrics
    }
    return [word if headings.name_of(word) == name else name for name, word in words.items()]


def table_defaults(game: Game) -> dict[str, object]:
    """The initial values of the form fields about the opponents and the player count."""
    dials = {f"dial.{name}": dial.default for name, dial in dials_of(game).items()}
    own = list(strategies_of(game))[-1]
    return {"table": CROWD, "other": own, "players": game.usual_players, **dials}


def _read_club(form: Form, game: Game) -> str:
    """Plans a `fit` to a group's results, and returns its SPEC. The file's name hashes the inputs, to be unique."""
    results, players = form.file("club") or form.need("club"), form["club_players"] or None
    counts = [count for count in game.players if str(count) == players] or list(game.players)
    fit = {"results": results, "rules": read_rules(form, game, counts), "players": players, "seed": 1}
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


def read_base(form: Form, game: Game) -> str:
    """The SPEC of how the user plays."""
    with form.blaming("base", always=True):
        player_from(game, form.need("base"))
    return form["base"]


def read_counts(form: Form, game: Game) -> list[int]:
    """The player counts that are ticked, or the usual one if there is a mistake."""
    with form.blaming("players", always=True):
        if counts := read_player_counts(game, form.all("players") or None):
            return counts
        form.errors["players"] = Mistake(tr("Choose at least one number of players."))
    return [game.usual_players]


def read_rules(form: Form, game: Game, counts: list[int]) -> dict[str, str]:
    """The rule options that the form changes, over the true figures for those player counts."""
    rules = rules_from({name: form[name] for name in form.values.keys() - form.errors.keys()}, game, counts)
    for option in game.options:
        name = f"rule.{option.name}"
        if value := ",".join(filter(None, form.all(name))) if isinstance(option, Names) else form.file(name):
            with form.blaming(name, always=True):
                if not values_by_count(option, value):
                    option.read(value)
                rules[option.name] = value
    return rules


def read_seconds(form: Form, game: Game) -> dict[str, Any]:
    """The option `pace`, if the form says how long any move takes."""
    pace = {action.name: form[f"pace.{action.name}"] for action in game.actions if form[f"pace.{action.name}"]}
    for action, seconds in pace.items():
        with form.blaming(f"pace.{action}", always=True):
            read_pace(game, {action: seconds})
    return {"pace": pace} if pace else {}


def at_table(form: Form, game: Game) -> dict[str, Any]:
    """The options `players` and `rules`."""
    counts = read_counts(form, game)
    return {"players": ",".join(map(str, counts)), "rules": read_rules(form, game, counts)}
