"""The page of event statistics."""

from collections.abc import Callable, Sequence
from typing import Any

from montecard.analyses.stats.intervals import critical_value, shared_confidence
from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.wording import Data, with_interval
from montecard.sim.language import joined, msg, tr, tr_n

LEAST_EVENTS_DRAWN = 30
MOST_SERIES, MOST_PANELS = 12, 12


def _field(data: Data, name: str) -> str:
    return display_name(data, "event_field", name)


def _value(data: Data, field: str, value: object) -> Any:
    if not isinstance(value, str):
        return value
    return display_name(data, "strategy", value) if field == "player" else tr(value)


def _where(data: Data, row: Data, fields: Sequence[str]) -> str:
    return tr(", ").join(
        tr("{rule}: {value}", rule=_field(data, field), value=_value(data, field, row["values"][field]))
        for field in fields
    )


def _events(data: Data) -> str:
    """What is counted."""
    if (events := display_name(data, "event", data["event"])) == data["event"]:
        events = tr("{event} events", event=events)
    return tr("{events} where {condition}", events=events, condition=data["where"]) if data["where"] else events


def _meaning(data: Data, name: str) -> str:
    """For an axis."""
    if (said := _field(data, name)) != name or not (meaning := data["meanings"].get(name)):
        return capital(said)
    return f"{name}: {tr(meaning)}"


def _title(what: str, rows: Sequence[Data], figure: Callable[[Data], Data], data: Data, percent: bool) -> str:
    """Names two groups only if they are well measured, and differ by more than the luck of so many groups would."""

    def text(row: Data) -> str:
        value = with_interval(**figure(row), as_percent=percent)[0]
        return tr("{name} ({detail})", name=value, detail=_where(data, row, data["by"]))

    if len(rows) == 1:
        value, interval = with_interval(**figure(rows[0]), as_percent=percent)
        told = (
            msg("{what} is {value} ({interval}) for {group}.") if data["by"] else msg("{what} is {value} ({interval}).")
        )
        return tr(told, what=what, value=value, interval=interval, group=_where(data, rows[0], data["by"]))
    by = wording.listed(_field(data, field) for field in data["by"])
    most = max(row["events"] for row in rows)
    common = [row for row in rows if row["events"] >= most / 100]
    sure = sorted((row for row in common if figure(row)["low"] is not None), key=lambda row: figure(row)["value"])
    stretch = critical_value(shared_confidence(len(sure))) / critical_value()

    def bound(row: Data, end: str) -> float:
        return float(figure(row)["value"] + stretch * (figure(row)[end] - figure(row)["value"]))

    if sure and bound(sure[0], "high") < bound(sure[-1], "low"):
        whole = tr("{what} runs from {least} to {most}.", what=what, least=text(sure[0]), most=text(sure[-1]))
        return joined(whole, tr("That leaves rare groups aside.") * (len(common) < len(rows)))
    if sure:
        low, high = min(sure, key=lambda row: bound(row, "high")), max(sure, key=lambda row: bound(row, "low"))
        if bound(low, "high") < bound(high, "low"):
            return tr(
                "{what} differs by {by}, as between {one} and {other}.",
                what=what,
                by=by,
                one=text(low),
                other=text(high),
            )
    return tr("{what} shows no clear difference by {by}.", what=what, by=by)


def _with_seats(data: Data) -> list[Data]:
    """The rows, with each player named with its seats where these differ: its count of events is for all of them."""
    seats = {row["name"]: row["count"] for row in data["players"]}
    if "player" not in data["by"] or len(set(seats.values())) == 1:
        return list(data["rows"])
    names = {
        name: tr_n("{player} in {n} seat", "{player} in {n} seats", count, player=display_name(data, "strategy", name))
        for name, count in seats.items()
    }
    return [
        {**row, "values": {**row["values"], "player": names.get(row["values"]["player"], row["values"]["player"])}}
        for row in data["rows"]
    ]


def _chart(name: str, what: str, axis: Axis, rows: Sequence[Data], figure: Callable[[Data], Data], data: Data) -> Chart:
    title, by = _title(what, rows, figure, data, axis.percent), data["by"]
    if not by or (len(by) == 1 and isinstance(rows[0]["values"][by[0]], str) and len(rows) <= 60):
        points = [
            Point(_value(data, by[0], row["values"][by[0]]) if by else _events(data), **figure(row)) for row in rows
        ]
        return Forest(name, title, axis, points)
    panels: dict[str, dict[str, list[Point]]] = {}
    for row in rows:
        series = panels.setdefault(_where(data, row, by[2:]), {}).setdefault(_where(data, row, by[1:2]), [])
        series.append(Point(_value(data, by[0], row["values"][by[0]]), **figure(row)))
    drawn = [
        Panel(axis, [Series(*each) for each in list(series.items())[:MOST_SERIES]], heading)
        for heading, series in list(panels.items())[:MOST_PANELS]
    ]
    if len(panels) > MOST_PANELS or max(map(len, panels.values())) > MOST_SERIES:
        title = joined(title, tr("Only the first groups are drawn."))
    return Curves(name, title, _meaning(data, by[0]), drawn)


def _mean_chart(data: Data, text: str) -> Chart:
    rows = [row for row in data["rows"] if row["events"] >= LEAST_EVENTS_DRAWN] or data["rows"]
    rate = text in data["rates"]
    told = msg('The rate of "{field}" in {events}') if rate else msg('The mean of "{field}" in {events}')
    what, axis = tr(told, field=_field(data, text), events=_events(data)), Axis(_meaning(data, text), percent=rate)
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
    header = [*(capital(_field(data, field)) for field in data["by"]), tr("Events"), tr("A game")]
    header += [word for text in data["mean"] for word in (capital(_field(data, text)), tr("95% interval"))]
    rows = [
        [
            *(str(_value(data, *each)) for each in row["values"].items()),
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
    return Grid(tr("Events"), header, rows, len(data["by"]))


def page(data: Data) -> Page:
    charts = []
    if data["rows"]:
        what = tr("The number of {events} in a game", events=_events(data))
        charts = [_mean_chart(data, text) for text in data["mean"]]
        charts.append(
            _chart("count", what, Axis(tr("Events a game")), _with_seats(data), lambda row: row["per_game"], data)
        )
    table = wording.listed(
        tr("{count} × {player}", count=row["count"], player=display_name(data, "strategy", row["name"]))
        for row in data["players"]
    )
    return Page(
        title=tr("{game}: {subject}", game=tr(data["game_title"]), subject=_events(data)),
        finding=joined(
            charts[0].title if charts else tr("No such event happened."), tr("The players were {table}.", table=table)
        ),
        warnings=wording.warnings(data),
        grids=[*([_grid(data)] if charts else []), *wording.firing_grids(data["firings"])],
        charts=charts,
        tables={"rows": [_flat(row) for row in data["rows"]], "firings": data["firings"]},
        conditions=wording.conditions(data, table),
        command=data["command"],
    )
