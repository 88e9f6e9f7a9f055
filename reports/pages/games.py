"""The pages of `montecard games`."""

from collections.abc import Iterator

from montecard.reports.page import Grid, Page
from montecard.reports.phrases.wording import Data
from montecard.sim.parsing.values import written

MOST_VALUES_LISTED = 12
WORDS = {
    "features": "Features, for rules in text",
    "seats": "Seats, for SEAT.FACT or SEAT == SEAT in a rule",
    "facts": "Facts about a seat",
}


def _players(game: Data) -> str:
    least, most = game["least_players"], game["most_players"]
    return f"{least} to {most}" if least < most else str(least)


def _strategy_rows(data: Data) -> Iterator[list[str]]:
    for strategy in data["strategies"]:
        yield [strategy["name"], strategy["about"]]
        for each in strategy["parameters"]:
            bounds = f"{written(each['low'])} to {written(each['high'])}"
            yield [f"  {each['name']}={written(each['default'])}", f"{each['about']} ({bounds})"]


def _feature_row(feature: Data) -> list[str]:
    named = feature.get("values", [])
    values = named[:MOST_VALUES_LISTED] + ["..."] * (len(named) > MOST_VALUES_LISTED)
    about = feature["about"] + (f" ({', '.join(values)})" if values else "")
    return [feature["name"], ", ".join(feature["actions"]) or "any", about]


def _event_rows(data: Data) -> Iterator[list[str]]:
    for event in data["events"]:
        yield [event["name"], event["about"]]
        yield from ([f"  {name}", about] for name, about in event["fields"].items())


def _option_row(option: Data) -> list[str]:
    stand_in = f". A stand-in: {option['stand_in']}" if option["stand_in"] else ""
    return [option["name"], option["default"], f"{option['about']} ({option['allowed']}){stand_in}"]


def _plain(title: str, rows: list[Data]) -> Grid:
    return Grid(title, ["Name", "Meaning"], [[row["name"], row["about"]] for row in rows if row["about"]], 2)


def page(data: Data) -> Page:
    if "games" in data:
        rows = [[game["name"], game["title"], _players(game), game["about"]] for game in data["games"]]
        return Page(
            "Games",
            grids=[Grid("", ["Name", "Title", "Players", "About"], rows, 4)],
            tables={"games": data["games"]},
            conditions=["For a game's options, strategies and words: montecard games NAME"],
        )
    grids = [
        Grid(
            "Options, for --rule NAME=VALUE", ["Name", "Default", "Meaning"], list(map(_option_row, data["options"])), 3
        ),
        Grid("Strategies, for -p", ["Name", "Meaning"], list(_strategy_rows(data)), 2),
        _plain("Actions, for rules in text", data["actions"]),
        *(
            Grid(title, ["Name", "With", "Meaning"], list(map(_feature_row, data.get(name, []))), 3)
            for name, title in WORDS.items()
        ),
        _plain("Metrics", data["metrics"]),
        Grid("Events and their fields", ["Name", "Meaning"], list(_event_rows(data)), 2),
        _plain("The view, for strategies in Python", data["view"]),
    ]
    return Page(
        f"{data['title']} ({data['name']}), {_players(data)} players",
        data["about"],
        grids=[grid for grid in grids if grid.rows],
        tables={
            name: data[name]
            for name in ("options", "strategies", "actions", *WORDS, "metrics", "events", "view")
            if name in data
        },
    )
