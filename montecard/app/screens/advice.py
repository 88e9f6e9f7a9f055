"""Test advice: `claim`, for a rule that is laid over a player."""

from typing import Any

from starlette.responses import Response

from montecard.analyses.experiment.setup import player_from
from montecard.app.forms import Form, read_counts, read_rules, read_table, table_defaults
from montecard.app.published import published_claims
from montecard.app.questions import PUBLISHED, Asked
from montecard.app.requests import Handler, Visit
from montecard.app.tables import look_of
from montecard.sim.model.game import Game
from montecard.strategies.text.rules import read_script


def _defaults(game: Game) -> dict[str, Any]:
    table = table_defaults(game)
    return table | {"rule": look_of(game).rule, "base": "crowd" if game.extras.master else table["other"]}


def _read_rule(form: Form, game: Game) -> str:
    if rule := form.need("rule"):
        with form.blaming("rule", always=True):
            read_script(game, rule)
    return rule


def show(visit: Visit) -> Response:
    """The form, with the game's published claims beside it."""
    return visit.show_form("advice", _defaults, examples=published_claims(visit.game))


def check(visit: Visit) -> Response:
    """What is wrong with the rule, as it is typed."""
    _read_rule(visit.form, visit.game)
    return visit.show("check", name="rule")


def ask(visit: Visit) -> Response:
    """Starts the claim that the form describes."""
    form, game = visit.form, visit.game
    rule, base = _read_rule(form, game), form.need("base")
    with form.blaming("base", always=True):
        player_from(game, base)
    options: dict[str, Any] = {"strategy": f"{base} but {rule}", "beats": base, "against": [read_table(form, game)]}
    options |= {"players": read_counts(form), "rules": read_rules(form, game), **form.given("metric")}
    return visit.ask(Asked("claim", options=options), "rule") or show(visit)


def ask_published(visit: Visit) -> Response:
    """Starts one of the published claims, or leads to its answer."""
    asked = Asked(PUBLISHED, visit.game.name, {"claim": visit.form["claim"]})
    return visit.go_to(f"/results/{visit.bench.questions.ask_once(asked)}")


ROUTES: dict[str, Handler] = {
    "GET /advice": show,
    "POST /advice": ask,
    "POST /advice/check": check,
    "POST /advice/published": ask_published,
}
