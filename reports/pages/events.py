"""The report page of `events`, which counts and averages the events that a game reports."""

from collections.abc import Iterator, Sequence

from montecard.analyses.results.play import EventGroup, EventsResult
from montecard.analyses.results.shared import Figure
from montecard.analyses.stats.intervals import critical_value, shared_confidence
from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.numbers import flat_figure, known, significant, with_detail, with_interval
from montecard.reports.page import Finding, Page, TextGrid, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital, display_name, player_name
from montecard.sim.language import msg, tr, tr_n

LEAST_EVENTS_DRAWN = 30
MOST_SERIES, MOST_PANELS, MOST_ROWS = 12, 12, 60
Groups = list[tuple[EventGroup, Figure]]  # one figure of each group: a mean, or its number of events in a game


def _field(data: EventsResult, name: str) -> str:
    return display_name(data, "event_field", name)


def _value(data: EventsResult, row: EventGroup, field: str) -> object:
    if not isinstance(value := row["values"][field], str):
        return value
    return player_name(data, value) if field == "player" else tr(value)


def _where(data: EventsResult, row: EventGroup, fields: Sequence[str]) -> str:
    return tr(", ").join(wording.labelled(_field(data, field), _value(data, row, field)) for field in fields)


def _events(data: EventsResult) -> str:
    """The name of the events that are counted, with their condition if there is one."""
    if (events := display_name(data, "event", data["event"])) == data["event"]:
        events = tr("{event} events", event=events)
    return tr("{events} where {condition}", events=events, condition=data["where"]) if data["where"] else events


def _axis_label(data: EventsResult, name: str) -> str:
    if (said := _field(data, name)) != name or not (meaning := data["meanings"].get(name)):
        return capital(said)
    return f"{name}: {tr(meaning)}"


def _with_seats(data: EventsResult) -> list[EventGroup]:
    """The rows, with each player's seat count in its name if these differ, since it totals events over its seats."""
    seats = {row["name"]: row["count"] for row in data["players"]}
    if "player" not in data["by"] or len(set(seats.values())) == 1:
        return data["rows"]
    names = {
        name: tr_n("{player} in {n} seat", "{player} in {n} seats", count, player=player_name(data, name))
        for name, count in seats.items()
    }
    return [
        row | {"values": row["values"] | {"player": names.get(row["values"]["player"], row["values"]["player"])}}
        for row in data["rows"]
    ]


def _finding(data: EventsResult, what: str, is_rate: bool, groups: Groups) -> Finding:
    """The headline. It names two groups only if they are common and differ, allowing for multiple comparisons."""
    if len(groups) == 1:
        value, interval = with_interval(**groups[0][1], as_percent=is_rate)
        group = _where(data, groups[0][0], data["by"])
        said = msg("{what} is {value} ({interval}) for {group}.") if group else msg("{what} is {value} ({interval}).")
        return say("one_group", said, what=what, value=value, interval=interval, group=group)
    by, most = wording.listed(_field(data, field) for field in data["by"]), max(row["events"] for row, _ in groups)
    common = [(row, figure) for row, figure in groups if row["events"] >= most / 100]
    sure = sorted((each for each in common if each[1]["low"] is not None), key=lambda each: known(each[1]["value"]))
    stretch, texts, lows, highs = critical_value(shared_confidence(len(sure))) / critical_value(), [], [], []
    for row, figure in sure:
        middle, text = known(figure["value"]), with_interval(**figure, as_percent=is_rate)[0]
        texts.append(with_detail(text, _where(data, row, data["by"])))
        lows.append(middle + stretch * (known(figure["low"]) - middle))
        highs.append(middle + stretch * (known(figure["high"]) - middle))
    if sure and highs[0] < lows[-1]:
        whole = say("runs_from", "{what} runs from {least} to {most}.", what=what, least=texts[0], most=texts[-1])
        return paragraph(whole, tr("That leaves rare groups aside.") if len(common) < len(groups) else "")
    if sure and min(highs) < max(lows):
        one, other = texts[highs.index(min(highs))], texts[lows.index(max(lows))]
        said = msg("{what} differs by {by}, as between {one} and {other}.")
        return say("groups_differ", said, what=what, by=by, one=one, other=other)
    return say("no_clear_difference", "{what} shows no clear difference by {by}.", what=what, by=by)


def _chart(data: EventsResult, name: str, what: str, axis: Axis, groups: Groups) -> Chart:
    by, title = data["by"], _finding(data, what, axis.percent, groups)
    points = [wording.point_at(_value(data, row, by[0]) if by else _events(data), figure) for row, figure in groups]
    if not by or (len(by) == 1 and isinstance(points[0].at, str) and len(points) <= MOST_ROWS):
        return Forest(name, title, axis, points)
    panels: dict[str, dict[str, list[Point]]] = {}
    for (row, _), point in zip(groups, points, strict=True):
        panels.setdefault(_where(data, row, by[2:]), {}).setdefault(_where(data, row, by[1:2]), []).append(point)
    drawn = [
        Panel(axis, [Series(*each) for each in list(series.items())[:MOST_SERIES]], heading)
        for heading, series in list(panels.items())[:MOST_PANELS]
    ]
    if len(panels) > MOST_PANELS or max(map(len, panels.values())) > MOST_SERIES:
        title = paragraph(title, tr("Only the first groups are drawn."))
    return Curves(name, title, _axis_label(data, by[0]), drawn)


def _charts(data: EventsResult) -> Iterator[Chart]:
    """A chart of each mean, and then one of the number of events."""
    rows = [row for row in data["rows"] if row["events"] >= LEAST_EVENTS_DRAWN] or data["rows"]
    for text in data["mean"]:
        axis = Axis(_axis_label(data, text), percent=text in data["rates"])
        said = msg('The rate of "{field}" in {events}') if axis.percent else msg('The mean of "{field}" in {events}')
        what = tr(said, field=_field(data, text), events=_events(data))
        yield _chart(data, f"mean {text}", what, axis, [(row, row["means"][text]) for row in rows])
    what = tr("The number of {events} in a game", events=_events(data))
    yield _chart(data, "count", what, Axis(tr("Events a game")), [(row, row["per_game"]) for row in _with_seats(data)])


def _flat(row: EventGroup) -> dict[str, object]:
    flat = {**row["values"], "events": row["events"], **flat_figure("per_game", row["per_game"])}
    for text, figure in row["means"].items():
        flat |= flat_figure(f"mean_{text}", figure)
    return flat


def _grid(data: EventsResult) -> TextGrid:
    header, rows = [*(capital(_field(data, field)) for field in data["by"]), tr("Events"), tr("A game")], []
    header += [word for text in data["mean"] for word in (capital(_field(data, text)), tr("95% interval"))]
    for row in _with_seats(data):
        cells = [str(_value(data, row, field)) for field in row["values"]]
        cells += [f"{row['events']:,}", significant(known(row["per_game"]["value"]), 3)]
        for text, mean in row["means"].items():
            cells += with_interval(**mean, as_percent=text in data["rates"])
        rows.append(cells)
    return TextGrid(tr("Events"), header, rows, len(data["by"]))


def page(data: EventsResult) -> Page:
    """Builds the page of statistics for one kind of event. The first chart's title is the finding."""
    charts = list(_charts(data)) if data["rows"] else []
    headline = charts[0].title if charts else say("no_event", "No such event happened.")
    table = wording.listed(
        tr("{count} × {player}", count=row["count"], player=player_name(data, row["name"])) for row in data["players"]
    )
    return Page(
        title=wording.labelled(tr(data["game_title"]), _events(data)),
        finding=paragraph(headline, tr("The players were {table}.", table=table)),
        warnings=wording.warnings(data, data["firings"]),
        grids=[*([_grid(data)] if charts else []), *wording.firing_grids(data["firings"])],
        charts=charts,
        tables={"rows": [_flat(row) for row in data["rows"]], "firings": data["firings"]},
        conditions=wording.conditions(data, table),
    )
