"""The pages of `montecard games`."""

from collections.abc import Iterator

from montecard.reports.numbers import span
from montecard.reports.page import Grid, Page
from montecard.reports.phrases.wording import Data
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import format_value

MOST_VALUES_LISTED = 12
WORDS = {
    "features": msg("Features, for rules in text"),
    "seats": msg("Seats, for SEAT.FACT or SEAT == SEAT in a rule"),
    "facts": msg("Facts about a seat"),
}


def _with(text: str, detail: str) -> str:
    return tr("{name} ({detail})", name=text, detail=detail) if detail else text


def _players(game: Data) -> str:
    least, most = game["least_players"], game["most_players"]
    return span(least, most) if least < most else str(least)


def _strategy_rows(data: Data) -> Iterator[list[str]]:
    for strategy in data["strategies"]:
        yield [strategy["name"], tr(strategy["about"])]
        for each in strategy["parameters"]:
            bounds = span(format_value(each["low"]), format_value(each["high"]))
            yield [f"  {each['name']}={format_value(each['default'])}", _with(tr(each["about"]), bounds)]


def _feature_row(feature: Data) -> list[str]:
    named = feature.get("values", [])
    values = named[:MOST_VALUES_LISTED] + ["..."] * (len(named) > MOST_VALUES_LISTED)
    about = _with(tr(feature["about"]), ", ".join(values))
    return [feature["name"], ", ".join(feature["actions"]) or tr("any"), about]


def _event_rows(data: Data) -> Iterator[list[str]]:
    for event in data["events"]:
        yield [event["name"], tr(event["about"])]
        yield from ([f"  {name}", tr(about)] for name, about in event["fields"].items())


def _option_row(option: Data) -> list[str]:
    meaning = _with(tr(option["about"]), tr(option["allowed"]))
    if option["stand_in"]:
        meaning = tr("{meaning}. A stand-in: {reason}", meaning=meaning, reason=tr(option["stand_in"]))
    return [option["name"], tr(option["default"]) if " " in option["default"] else option["default"], meaning]


def _plain(title: str, rows: list[Data]) -> Grid:
    return Grid(
        title, [tr("Name"), tr("Meaning")], [[row["name"], tr(row["about"])] for row in rows if row["about"]], 2
    )


def page(data: Data) -> Page:
    if "games" in data:
        rows = [[game["name"], tr(game["title"]), _players(game), tr(game["about"])] for game in data["games"]]
        return Page(
            tr("Games"),
            grids=[Grid("", [tr("Name"), tr("Title"), tr("Players"), tr("About")], rows, 4)],
            tables={"games": data["games"]},
            conditions=[tr("For a game's options, strategies and words: montecard games NAME")],
        )
    grids = [
        Grid(
            tr("Options, for --rule NAME=VALUE"),
            [tr("Name"), tr("Default"), tr("Meaning")],
            list(map(_option_row, data["options"])),
            3,
        ),
        Grid(tr("Strategies, for -p"), [tr("Name"), tr("Meaning")], list(_strategy_rows(data)), 2),
        _plain(tr("Actions, for rules in text"), data["actions"]),
        *(
            Grid(tr(title), [tr("Name"), tr("With"), tr("Meaning")], list(map(_feature_row, data.get(name, []))), 3)
            for name, title in WORDS.items()
        ),
        _plain(tr("Metrics"), data["metrics"]),
        Grid(tr("Events and their fields"), [tr("Name"), tr("Meaning")], list(_event_rows(data)), 2),
        _plain(tr("The view, for strategies in Python"), data["view"]),
    ]
    return Page(
        tr("{title} ({name}), {players} players", title=tr(data["title"]), name=data["name"], players=_players(data)),
        tr(data["about"]),
        grids=[grid for grid in grids if grid.rows],
        tables={
            name: data[name]
            for name in ("options", "strategies", "actions", *WORDS, "metrics", "events", "view")
            if name in data
        },
    )
