"""The pages of `montecard games`."""

from collections.abc import Iterator, Sequence
from typing import Final

from montecard.analyses.results import inspection
from montecard.analyses.results.inspection import Documented, GameDescription, GameSummary, WordInfo
from montecard.reports.numbers import span, with_detail
from montecard.reports.page import Page, TextGrid, non_empty, say
from montecard.sim.language import tr
from montecard.sim.parsing.values import format_value

MOST_VALUES_LISTED = 12
_TABLES: Final = ("options", "strategies", "actions", "features", "seats", "facts", "metrics", "events", "view")


def _players(game: GameSummary) -> str:
    least, most = game["least_players"], game["most_players"]
    return span(least, most) if least < most else str(least)


def _strategy_rows(data: GameDescription) -> Iterator[list[str]]:
    for strategy in data["strategies"]:
        yield [strategy["name"], tr(strategy["about"])]
        for each in strategy["parameters"]:
            bounds = span(format_value(each["low"]), format_value(each["high"]))
            yield [f"  {each['name']}={format_value(each['default'])}", with_detail(tr(each["about"]), bounds)]


def _event_rows(data: GameDescription) -> Iterator[list[str]]:
    for event in data["events"]:
        yield [event["name"], tr(event["about"])]
        yield from ([f"  {name}", tr(about)] for name, about in event["fields"].items())


def _option_row(option: inspection.OptionInfo) -> list[str]:
    meaning = with_detail(tr(option["about"]), tr(option["allowed"]))
    if option["stand_in"]:
        meaning = tr("{meaning}. A stand-in: {reason}", meaning=meaning, reason=tr(option["stand_in"]))
    return [option["name"], tr(option["default"]) if " " in option["default"] else option["default"], meaning]


def _rule_words(title: str, words: Sequence[WordInfo]) -> TextGrid:
    rows = []
    for word in words:
        named = word.get("values", [])
        values = named[:MOST_VALUES_LISTED] + ["..."] * (len(named) > MOST_VALUES_LISTED)
        about = with_detail(tr(word["about"]), ", ".join(values))
        rows.append([word["name"], ", ".join(word["actions"]) or tr("any"), about])
    return TextGrid(title, [tr("Name"), tr("With"), tr("Meaning")], rows, 3)


def _meanings(title: str, words: Sequence[Documented]) -> TextGrid:
    rows = [[word["name"], tr(word["about"])] for word in words if word["about"]]
    return TextGrid(title, [tr("Name"), tr("Meaning")], rows, 2)


def page(data: inspection.GameList | GameDescription) -> Page:
    """Builds the page that lists the games, or the one with all that one game declares."""
    if "games" in data:
        rows = [[game["name"], tr(game["title"]), _players(game), tr(game["about"])] for game in data["games"]]
        return Page(
            tr("Games"),
            grids=[TextGrid("", [tr("Name"), tr("Title"), tr("Players"), tr("About")], rows, 4)],
            tables={"games": data["games"]},
            conditions=[tr("For a game's options, strategies and words: montecard games NAME")],
        )
    options = list(map(_option_row, data["options"]))
    return Page(
        tr("{title} ({name}), {players} players", title=tr(data["title"]), name=data["name"], players=_players(data)),
        say("about_game", data["about"]),
        grids=non_empty(
            TextGrid(tr("Options, for --rule NAME=VALUE"), [tr("Name"), tr("Default"), tr("Meaning")], options, 3),
            TextGrid(tr("Strategies, for -p"), [tr("Name"), tr("Meaning")], list(_strategy_rows(data)), 2),
            _meanings(tr("Actions, for rules in text"), data["actions"]),
            _rule_words(tr("Features, for rules in text"), data["features"]),
            _rule_words(tr("Seats, for SEAT.FACT or SEAT == SEAT in a rule"), data["seats"]),
            _rule_words(tr("Facts about a seat"), data["facts"]),
            _meanings(tr("Metrics"), data["metrics"]),
            TextGrid(tr("Events and their fields"), [tr("Name"), tr("Meaning")], list(_event_rows(data)), 2),
            _meanings(tr("The view, for strategies in Python"), data["view"]),
        ),
        tables={name: data[name] for name in _TABLES},
    )
