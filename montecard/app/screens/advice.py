"""The screen "Test advice": runs `claim` on whether adding a text rule improves a strategy."""

from starlette.responses import Response

from montecard.app import labels
from montecard.app.box import kept_figures
from montecard.app.fields import at_table, read_base, read_table, table_defaults
from montecard.app.forms import Form
from montecard.app.published import published_claims
from montecard.app.questions import PUBLISHED, Asked
from montecard.app.requests import Handler, PageRequest
from montecard.app.rule_lists import edited, rules_in
from montecard.app.screens.asking import Screen, wait_for
from montecard.app.tables import look_of
from montecard.sim.model.game import Game
from montecard.strategies.text.rules import check_numbers, read_script


def _defaults(game: Game) -> dict[str, object]:
    table = table_defaults(game)
    return table | {"rule": look_of(game).rule, "base": "crowd" if game.extras.master else table["other"]}


def _edit(form: Form, game: Game) -> None:
    form.put("rule", "; ".join(map(str, edited(game, form["rule"], form["edit"], form["to"]))))


def _read(form: Form, game: Game) -> dict[str, object]:
    if rule := form.need("rule"):
        with form.blaming("rule", always=True):
            script = read_script(game, rule)
            check_numbers(script, {name: field.default for name, field in script.params.items()})
    base = read_base(form, game)
    return {
        "strategy": f"{base} but {rule}",
        "beats": base,
        "against": [read_table(form, game)],
        **at_table(form, game),
    }


def _values(request: PageRequest) -> dict[str, object]:
    form, game = request.form, request.game
    sentence = labels.rule(game, form["rule"]) if form["rule"] and "rule" not in form.errors else ""
    examples = published_claims(game)
    wait = wait_for(request, Asked(PUBLISHED, game.name))[1] if examples else ""
    return {"rules": rules_in(game, form["rule"]), "sentence": sentence, "examples": examples, "examples_wait": wait}


def ask_published(request: PageRequest) -> Response:
    """Starts one of the published claims, or leads to its answer."""
    figures = kept_figures(request.game)
    asked = Asked(
        PUBLISHED, request.game.name, {"claim": request.form["claim"], **({"box": figures} if figures else {})}
    )
    return request.go_to(f"/results/{request.app.questions.ask_once(asked)}")


SCREEN = Screen("advice", lambda form: "claim", _defaults, _read, _values, _edit)
ROUTES: dict[str, Handler] = SCREEN.routes("/advice") | {"POST /advice/published": ask_published}
