"""A question's title, which tells it from the others: what was asked, among whom, and with how many players."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from montecard.analyses.request import as_list
from montecard.app import labels
from montecard.app.questions import PUBLISHED, Asked
from montecard.app.stored import Stored, position_of
from montecard.reports.pages.by_players import counts_in_words
from montecard.reports.phrases.conditions import condition_name
from montecard.reports.phrases.wording import listed, rules_in_words
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game

MOST_LINES, MOST_RULES = 3, 3  # of a position; that were changed
_SUBJECTS = {"guide": msg("The guide"), "balance": msg("Balance"), "advise": msg("What should I do?")}


def _subject(game: Game, asked: Asked) -> str:
    options, naming = asked.options, labels.naming(game)
    varied = listed(labels.name(game, "option", each.partition("=")[0]) for each in as_list(options.get("vary")))
    if picker := position_of(game, asked):
        keys = [key for key in picker.lines if picker.text_of(key)][:MOST_LINES]
        return tr("; ").join(picker.in_words(key, picker.text_of(key)) for key in keys)
    if asked.command == "claim" and (rule := "".join(asked.fields.get("rule", []))):
        return labels.rule(game, rule)
    if "action" in options:
        action = labels.capital(labels.name(game, "action", options["action"]))
        when = condition_name(naming, options["when"]) if options.get("when") else ""
        said = msg("{action} or not, when {condition}") if when else msg("{action} or not")
        return tr(said, action=action, condition=when)
    if varied and asked.command == "tune":
        return tr("Finding a value for {rule}", rule=varied)
    if varied:
        return tr("The effect of {rule}", rule=varied)
    if asked.sitting:
        return tr("Review my game")
    if file := options.get("results") or options.get("record"):
        said = msg("Your club") if "results" in options else msg("A whole game")
        return tr("{name} ({detail})", name=tr(said), detail=Path(file).name)
    return tr(options["claim"] if asked.command == PUBLISHED else _SUBJECTS.get(asked.command, ""))


def _table(game: Game, asked: Asked) -> list[str]:
    options, found = asked.options, []
    if opponents := as_list(options.get("against") or options.get("strategies")):
        club = Path((asked.fit or {}).get("results", "")).stem
        found.append(club or labels.name(game, "field", opponents[-1]))
    if counts := [int(count) for count in str(options.get("players")).split(",") if count.isdigit()]:
        found.append(counts_in_words(counts))
    changed = options.get("rules") or {}
    words = {"true": True, "false": False}
    values = {name: words.get(value, int(value) if str(value).isdigit() else value) for name, value in changed.items()}
    stand_ins = {option.name for option in game.options if option.stand_in and option.type != "whole"}
    own = [
        rules_in_words(labels.naming(game), {name: value}) for name, value in values.items() if name not in stand_ins
    ]
    shown = own[:MOST_RULES] + [tr("{count} more", count=len(own) - MOST_RULES)] * (len(own) > MOST_RULES)
    return [*found, tr(", ").join(shown), tr("true figures") * (len(own) < len(values))]


def title_of(game: Game | None, asked: Asked, result: Stored | None) -> str:
    """A question's usual title. One that the command line asked has that of its page."""
    if game and asked.command:
        title, details = (
            tr("{game}: {subject}", game=tr(game.title), subject=_subject(game, asked)),
            _table(game, asked),
        )
    elif result:
        data: Mapping[str, Any] = result.data
        counts = as_list(data.get("player_count"))
        title, details = result.page.title, [counts_in_words(counts)] if counts else []
    else:
        return ""
    detail = tr("; ").join(filter(None, details))
    return tr("{name} ({detail})", name=title, detail=detail) if detail else title
