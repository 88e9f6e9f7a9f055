"""The screen "Test advice": runs `claim` on whether adding a text rule improves a strategy."""

from starlette.responses import Response

from montecard.analyses.experiment.setup import player_from
from montecard.app.forms import Form, read_counts, read_rules, read_table, table_defaults
from montecard.app.published import published_claims
from montecard.app.questions import PUBLISHED, Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.tables import look_of
from montecard.sim.model.game import Game
from montecard.strategies.text.rules import read_script


def _defaults(game: Game) -> dict[str, object]:
    table = table_defaults(game)
    return table | {"rule": look_of(game).rule, "base": "crowd" if game.extras.master else table["other"]}


def _read_rule(form: Form, game: Game) -> str:
    if rule := form.need("rule"):
        with form.blaming("rule", always=True):
            read_script(game, rule)
    return rule


def show(request: PageRequest) -> Response:
    """The form, with the game's published claims beside it."""
    return request.show_form("advice", _defaults, examples=published_claims(request.game))


def check(request: PageRequest) -> Response:
    """What is wrong with the rule, as it is typed."""
    _read_rule(request.form, request.game)
    return request.show("check", name="rule")


def ask(request: PageRequest) -> Response:
    """Starts the claim that the form describes."""
    form, game = request.form, request.game
    rule, base = _read_rule(form, game), form.need("base")
    with form.blaming("base", always=True):
        player_from(game, base)
    options: dict[str, object] = {"strategy": f"{base} but {rule}", "beats": base, "against": [read_table(form, game)]}
    options |= {"players": read_counts(form), "rules": read_rules(form, game), **form.given("metric")}
    return request.ask(Asked("claim", options=options), "rule") or show(request)


def ask_published(request: PageRequest) -> Response:
    """Starts one of the published claims, or leads to its answer."""
    asked = Asked(PUBLISHED, request.game.name, {"claim": request.form["claim"]})
    return request.go_to(f"/results/{request.app.questions.ask_once(asked)}")


ROUTES: dict[str, Handler] = {
    "GET /advice": show,
    "POST /advice": ask,
    "POST /advice/check": check,
    "POST /advice/published": ask_published,
}
