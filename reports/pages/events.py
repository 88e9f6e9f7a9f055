"""The report page of `events`, which counts and averages the events that a game reports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from montecard.analyses.results import ByPlayers
from montecard.analyses.results.play import EventGroup, EventsResult
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Chart, Level, Point, Reading, Readings, Titled
from montecard.reports.charts.grammar import PLAYERS, arranged, level, varying
from montecard.reports.numbers import flat_figure, is_above, known, side_by_side, significant, widened, with_interval
from montecard.reports.page import Finding, Page, TextGrid, non_empty, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.phrases import condition_name, wording
from montecard.reports.phrases.conditions import Speaker, amount_name
from montecard.reports.phrases.grammar import definite, phrase, quantity
from montecard.reports.phrases.metrics import event_name
from montecard.reports.phrases.names import capital, display_name, player_name, value_name
from montecard.reports.phrases.trends import direction
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.parsing.values import format_value
from montecard.strategies.text.expressions import Node

LEAST_EVENTS_DRAWN = 30
RARE = 0.01  # of the largest group's events: a smaller group's means are only in the table
WIN = "win"


class Counted(NamedTuple):
    """A group of events at one player count."""

    part: EventsResult
    row: EventGroup


def _field(data: EventsResult, name: str) -> str:
    return display_name(data, "event_field", name)


def _events(data: EventsResult) -> str:
    """The name of the events that are counted, with their condition if there is one."""
    return event_name(data, data["event"], condition_name(data, data["where"]) if data["where"] else "")


def _level(data: EventsResult, field: str, value: object, has_seats: bool) -> Level:
    """A field's value. A total over a player's seats says how many those are, if the players' numbers differ."""
    name, seats = value_name(data, field, value), {row["name"]: row["count"] for row in data["players"]}
    if field == "player" and has_seats and value in seats and len(set(seats.values())) > 1:
        return level(tr_n("{player} in {n} seat", "{player} in {n} seats", seats[str(value)], player=name))
    if isinstance(value, str):
        return level(name)
    return Level(
        value if isinstance(value, int) and name == format_value(value) else name,
        wording.labelled(_field(data, field), name),
    )


def _levels(group: Counted, has_seats: bool = False) -> dict[str, Level]:
    own = {field: _level(group.part, field, value, has_seats) for field, value in group.row["values"].items()}
    return {
        PLAYERS: by_players.level_of(group.part["player_count"]),
        "event": level(capital(_events(group.part))),
        **own,
    }


def _dimensions(groups: Sequence[Counted]) -> dict[str, str]:
    """The fields after --by and the player count, which comes first unless the first field is a number."""
    data, first = groups[0].part, _levels(groups[0])
    fields = [(field, capital(_field(data, field))) for field in data["by"]]
    place = int(bool(fields) and not isinstance(first[data["by"][0]].at, str))
    counts = by_players.dimension().items() if groups[-1].part is not data else ()
    return dict([*fields[:place], *counts, *fields[place:]]) or {"event": ""}


def _where(group: Counted, dimensions: Sequence[str], has_seats: bool) -> str:
    """A group within a sentence, such as "when the pile holds two cards, with 6 players"."""
    words, levels = [], _levels(group, has_seats)
    for name in dimensions:
        if name not in group.row["values"]:
            words.append(tr("with {counts}", counts=levels[name].name))
        elif isinstance(value := group.row["values"][name], str):
            words.append(tr('for "{group}"', group=levels[name].name))
        else:
            words.append(phrase("when {condition}", condition=condition_name(group.part, f"{name} == {value}")))
    return tr(", ").join(words)


def _cause(data: EventsResult, name: str) -> str:
    """A dimension within a sentence, such as "the number of cards in the pile" or "whether the card is a lie"."""
    if name not in data["by"]:
        return tr("the number of players")
    if Speaker(data, data["event"]).is_yes_or_no(Node("word", name)):
        return phrase("whether {condition}", condition=condition_name(data, name))
    return quantity(_field(data, name))


def _trend(readings: Readings, drawn: Sequence[Reading]) -> int:
    """1 or -1 if the figure rises, or falls, along a numeric first dimension in every group of the others; else 0."""
    along, *others = varying(readings)
    if any(isinstance(each.levels[along].at, str) for each in drawn):
        return 0
    lines: dict[str, list[Figure]] = {}
    for each in sorted(drawn, key=lambda each: each.levels[along].at):
        lines.setdefault(str([each.levels[name].name for name in others]), []).append(each.point.figure)
    directions = {direction(line) for line in lines.values()}
    return directions.pop() if len(directions) == 1 else 0


def _finding(what: str, readings: Readings, drawn: Sequence[tuple[Counted, Reading]], is_count: bool) -> Finding:
    """The headline. It names two groups only if they differ, allowing for multiple comparisons."""
    dimensions, is_rate = varying(readings), readings.items[0].axis.percent
    if not dimensions:
        (value,) = side_by_side([readings.items[0].point.figure], is_rate)
        return say("one_group", "{what} is {value}.", what=what, value=value)
    causes = [_cause(drawn[0][0].part, name) for name in dimensions]
    sure = sorted(
        (each for each in drawn if each[1].point.low is not None), key=lambda each: known(each[1].point.value)
    )
    figures, told = [reading.point.figure for _, reading in sure], {"what": what, "by": wording.listed(causes, "or")}
    wide = [widened(figure, len(sure)) for figure in figures]
    apart = [(low, high) for low, high in combinations(range(len(sure)), 2) if is_above(wide[high], wide[low])]
    if not apart:
        return say("no_clear_difference", "{what} shows no clear difference by {by}.", **told)
    low, high = max(apart, key=lambda pair: known(figures[pair[1]]["value"]) - known(figures[pair[0]]["value"]))
    told["least"], told["most"] = side_by_side([figures[low], figures[high]], is_rate)
    told |= {"low": _where(sure[low][0], dimensions, is_count), "high": _where(sure[high][0], dimensions, is_count)}
    detail = tr("It is {least} {low}, and {most} {high}.", **told)
    if not is_count and (trend := _trend(readings, [reading for _, reading in sure])):
        said = msg("{what} rises with {by}.") if trend > 0 else msg("{what} falls with {by}.")
        headline = say("rises" if trend > 0 else "falls", said, **told | {"by": causes[0]})
    elif not is_count and (low, high) == (0, len(sure) - 1):
        headline = say("runs_from", "{what} runs from {least} to {most}.", **told)
    else:
        headline = say("groups_differ", "{what} differs by {by}.", **told)
    return paragraph(headline, detail)


def _chart(name: str, what: str, axis: Axis, groups: Sequence[Counted], figures: Sequence[Figure]) -> Chart:
    items, is_count = [], name == "count"
    for group, figure in zip(groups, figures, strict=True):
        share = wording.share_of(group.part, group.part["player_count"]) if name == f"mean {WIN}" else None
        items.append(Reading(_levels(group, is_count), axis, Point(None, **figure, share=share)))
    readings = Readings(_dimensions(groups), items)
    found = _finding(capital(what), readings, list(zip(groups, items, strict=True)), is_count)
    return arranged(Titled(name, found), readings)


def _mean_names(data: EventsResult, text: str, is_rate: bool) -> tuple[str, str]:
    """What a mean is called as the subject of a sentence, and on an axis."""
    if text == WIN:
        return phrase("the win rate after {events}", events=_events(data)), tr("Win rate")
    if is_rate:
        share = phrase("share of {events}", events=event_name(data, data["event"], condition_name(data, text)))
        return definite(share), capital(share)
    mean = phrase(
        "average {amount} over {events}", amount=amount_name(data, text), events=event_name(data, data["event"])
    )
    return definite(mean), capital(mean)


def _charts(groups: Sequence[Counted]) -> Iterator[Chart]:
    """A chart of each mean, and then one of the number of events."""
    least = max(LEAST_EVENTS_DRAWN, RARE * max(each.row["events"] for each in groups))
    drawn, data = [each for each in groups if each.row["events"] >= least] or groups, groups[0].part
    among = tr("These are the {events}.", events=_events(data)) * bool(data["where"])
    left_out = tr("Cases that seldom arise are left out.") * (len(drawn) < len(groups))
    for text in data["mean"]:
        is_rate = all(text in each.part["rates"] for each in groups)
        what, label = _mean_names(data, text, is_rate)
        chart = _chart(f"mean {text}", what, Axis(label, is_rate), drawn, [each.row["means"][text] for each in drawn])
        yield replace(chart, subtitle=paragraph(chart.subtitle, among, left_out))
    what, axis = tr("The number of {events} in a game", events=_events(data)), Axis(tr("Times in a game"), reference=0)
    yield _chart("count", what, axis, groups, [each.row["per_game"] for each in groups])


def _is_constant(chart: Chart) -> bool:
    """Whether each of a chart's figures is the same in every event."""
    points = [each.point for each in known(chart.readings).items]
    return chart.name != "count" and len({point.value for point in points}) == 1 and len(points) > 1


def _flat(row: EventGroup) -> dict[str, object]:
    flat = {**row["values"], "events": row["events"], **flat_figure("per_game", row["per_game"])}
    for text, figure in row["means"].items():
        flat |= flat_figure(f"mean_{text}", figure)
    return flat


def _grid(groups: Sequence[Counted]) -> TextGrid:
    data, rows = groups[0].part, []
    dimensions: Mapping[str, str] = {name: label for name, label in _dimensions(groups).items() if label}
    header = [*dimensions.values(), tr("Events"), tr("A game")]
    header += [word for text in data["mean"] for word in (capital(_field(data, text)), tr("95% interval"))]
    for group in groups:
        cells = [str(_levels(group, has_seats=True)[name].at) for name in dimensions]
        cells += [f"{group.row['events']:,}", significant(known(group.row["per_game"]["value"]), 3)]
        for text, mean in group.row["means"].items():
            cells += with_interval(**mean, as_percent=text in group.part["rates"])
        rows.append(cells)
    return TextGrid(tr("Events"), header, rows, len(dimensions))


def _players(data: EventsResult) -> str:
    return wording.listed(dict.fromkeys(player_name(data, row["name"]) for row in data["players"]))


def _answered(page: Page, parts: Sequence[EventsResult]) -> Page:
    """A page with the answer for some player counts. The first chart's title is the finding."""
    groups = [Counted(part, row) for part in parts for row in part["rows"]]
    charts = sorted(_charts(groups), key=_is_constant) if groups else []
    return replace(
        page,
        title=wording.labelled(tr(parts[0]["game_title"]), _events(parts[0])),
        finding=paragraph(charts[0].title) if charts else say("no_event", "No such event happened."),
        grids=[*non_empty(*[_grid(groups)] if groups else []), *page.grids],
        charts=charts,
    )


def _unanswered(data: EventsResult) -> Page:
    return Page(
        title="",
        warnings=wording.warnings(data, data["firings"]),
        grids=wording.firing_grids(data["firings"], data),
        tables={"rows": [_flat(row) for row in data["rows"]], "firings": data["firings"]},
        conditions=wording.conditions(data, _players(data)),
    )


def page(data: EventsResult) -> Page:
    """Builds the page of statistics for one kind of event."""
    return _answered(_unanswered(data), [data])


def page_by_players(data: ByPlayers[EventsResult]) -> Page:
    """Builds the page of statistics for one kind of event at several player counts."""
    parts = data["by_players"]
    return _answered(by_players.joined_pages(data, _unanswered, _players(parts[0])), parts)
