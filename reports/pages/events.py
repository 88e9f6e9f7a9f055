"""The page of event statistics."""

from collections.abc import Callable, Sequence

from montecard.analyses.stats.intervals import critical_value, shared_confidence
from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data, with_interval

LEAST_EVENTS_DRAWN = 30
MOST_SERIES, MOST_PANELS = 12, 12


def _where(row: Data, fields: Sequence[str]) -> str:
    return ", ".join(f"{field} {row['values'][field]}" for field in fields)


def _filter(data: Data) -> str:
    return f" where {data['where']}" if data["where"] else ""


def _title(what: str, rows: Sequence[Data], figure: Callable[[Data], Data], data: Data, percent: bool) -> str:
    """Names two groups only if they are well measured, and differ by more than the luck of so many groups would."""

    def text(row: Data) -> str:
        return f"{with_interval(**figure(row), as_percent=percent)[0]} ({_where(row, data['by'])})"

    if len(rows) == 1:
        value, interval = with_interval(**figure(rows[0]), as_percent=percent)
        return f"{what} is {value} ({interval})" + f" for {_where(rows[0], data['by'])}" * bool(data["by"])
    most = max(row["events"] for row in rows)
    common = [row for row in rows if row["events"] >= most / 100]
    sure = sorted((row for row in common if figure(row)["low"] is not None), key=lambda row: figure(row)["value"])
    stretch = critical_value(shared_confidence(len(sure))) / critical_value()

    def bound(row: Data, end: str) -> float:
        return float(figure(row)["value"] + stretch * (figure(row)[end] - figure(row)["value"]))

    if sure and bound(sure[0], "high") < bound(sure[-1], "low"):
        return (
            f"{what} runs from {text(sure[0])} to {text(sure[-1])}{', rare groups aside' * (len(common) < len(rows))}"
        )
    if sure:
        low, high = min(sure, key=lambda row: bound(row, "high")), max(sure, key=lambda row: bound(row, "low"))
        if bound(low, "high") < bound(high, "low"):
            return f"{what} differs by {wording.listed(data['by'])}, as between {text(low)} and {text(high)}"
    return f"{what} shows no clear difference by {wording.listed(data['by'])}"


def _with_seats(data: Data) -> list[Data]:
    """The rows, with each player named with its seats where these differ: its count of events is for all of them."""
    seats = {row["name"]: row["count"] for row in data["players"]}
    if "player" not in data["by"] or len(set(seats.values())) == 1:
        return list(data["rows"])
    names = {name: f"{name} in {wording.counted(count, 'seat')}" for name, count in seats.items()}
    return [
        {**row, "values": {**row["values"], "player": names.get(row["values"]["player"], row["values"]["player"])}}
        for row in data["rows"]
    ]


def _chart(name: str, what: str, axis: Axis, rows: Sequence[Data], figure: Callable[[Data], Data], data: Data) -> Chart:
    title, by = _title(what, rows, figure, data, axis.percent), data["by"]
    if not by or (len(by) == 1 and isinstance(rows[0]["values"][by[0]], str) and len(rows) <= 60):
        points = [Point(row["values"][by[0]] if by else data["event"], **figure(row)) for row in rows]
        return Forest(name, title, axis, points)
    panels: dict[str, dict[str, list[Point]]] = {}
    for row in rows:
        series = panels.setdefault(_where(row, by[2:]), {}).setdefault(_where(row, by[1:2]), [])
        series.append(Point(row["values"][by[0]], **figure(row)))
    drawn = [
        Panel(axis, [Series(*each) for each in list(series.items())[:MOST_SERIES]], heading)
        for heading, series in list(panels.items())[:MOST_PANELS]
    ]
    if len(panels) > MOST_PANELS or max(map(len, panels.values())) > MOST_SERIES:
        title += " (only the first groups are drawn)"
    meaning = data["meanings"].get(by[0])
    return Curves(name, title, f"{by[0]}: {meaning}" if meaning else by[0], drawn)


def _mean_chart(data: Data, text: str) -> Chart:
    rows = [row for row in data["rows"] if row["events"] >= LEAST_EVENTS_DRAWN] or data["rows"]
    rate, meaning = text in data["rates"], data["meanings"].get(text)
    what = f'The {"rate" if rate else "mean"} of "{text}" in {data["event"]} events{_filter(data)}'
    axis = Axis(f"{text}: {meaning}" if meaning else text, percent=rate)
    return _chart(f"mean {text}", what, axis, rows, lambda row: row["means"][text], data)


def _flat(row: Data) -> dict[str, object]:
    flat = {**row["values"], "events": row["events"]}
    for name, figure in {
        "per_game": row["per_game"],
        **{f"mean_{key}": it for key, it in row["means"].items()},
    }.items():
        flat |= {name: figure["value"], f"{name}_low": figure["low"], f"{name}_high": figure["high"]}
    return flat


def _grid(data: Data) -> Grid:
    header = [*data["by"], "Events", "A game", *(word for text in data["mean"] for word in (text, "95% interval"))]
    rows = [
        [
            *map(str, row["values"].values()),
            f"{row['events']:,}",
            wording.significant(row["per_game"]["value"], 3),
            *(
                word
                for text, mean in row["means"].items()
                for word in with_interval(**mean, as_percent=text in data["rates"])
            ),
        ]
        for row in _with_seats(data)
    ]
    return Grid("Events", header, rows, len(data["by"]))


def page(data: Data) -> Page:
    charts = []
    if data["rows"]:
        what = f"The number of {data['event']} events a game{_filter(data)}"
        charts = [_mean_chart(data, text) for text in data["mean"]]
        charts.append(
            _chart("count", what, Axis("Events a game"), _with_seats(data), lambda row: row["per_game"], data)
        )
    table = wording.listed(f"{row['count']} × {row['name']}" for row in data["players"])
    return Page(
        title=f"{data['game_title']}: {data['event']} events{_filter(data)}",
        finding=f"{charts[0].title}, with {table}." if charts else f"No such event happened, with {table}.",
        warnings=wording.warnings(data),
        grids=[*([_grid(data)] if charts else []), *wording.firing_grids(data["firings"])],
        charts=charts,
        tables={"rows": [_flat(row) for row in data["rows"]], "firings": data["firings"]},
        conditions=wording.conditions(data, table),
        command=data["command"],
    )
