"""The charts of a sweep, whose titles say no more than its paired intervals support."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from montecard.reports.charts import (
    MOST_NUMBERED_CELLS,
    Axis,
    Chart,
    Curves,
    Forest,
    HeatMap,
    Panel,
    Point,
    Series,
    Sheet,
)
from montecard.reports.phrases import wording
from montecard.reports.phrases.measured import (
    NO_FIGURE,
    axis_for,
    figure_text,
    in_points,
    in_sentence,
    is_clear,
    is_never_seen,
    is_numeric,
    panel,
    place_on,
    player_count,
    point_at,
    setting_name,
    sole_setting,
    with_seats,
    x_label,
)
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, msg, tr, tr_n
from montecard.sim.parsing.values import format_value

MOST_SHEETS = 24
MOST_ROWS = 120
MOST_NAMED = 3
_MOVES = {  # by whether the setting has a first value to start from, and whether the measure rises
    (False, False): msg("{name} lowers the {measure} by {size}."),
    (False, True): msg("{name} raises the {measure} by {size}."),
    (True, False): msg("Changing {setting} from {first} to {name} lowers the {measure} by {size}."),
    (True, True): msg("Changing {setting} from {first} to {name} raises the {measure} by {size}."),
}


def moving(data: Data) -> list[Data]:
    """The settings that have more than one value, with the player count last."""
    varied = [setting for setting in data["varied"] if len(setting["values"]) > 1]
    return sorted(varied, key=lambda setting: setting["kind"] == "players")


def point_name(data: Data, row: Data) -> str:
    names = [setting["name"] for setting in moving(data)]
    return wording.settings({name: row["values"][name] for name in names if name != "players" or len(names) == 1})


def _extremes(data: Data, measure: Data) -> list[Data]:
    return [each for each in data["extremes"] if each["measure"] == measure["name"]]


def _level(measure: Data, row: Data) -> str:
    return with_seats(figure_text(measure, row["measures"][measure["name"]])[0], measure, row["measures"], [row])


def _across_counts(data: Data, measure: Data) -> bool:
    """Whether its points are compared as multiples of the fair share."""
    return bool(measure.get("per_share")) and [each["kind"] for each in moving(data)] == ["players"]


def _at(data: Data, measure: Data, places: Sequence[int]) -> str:
    """Where a measure is at its extreme, allowing for the points that may equal the first."""
    level = _level(measure, row := data["rows"][places[0]])
    if _across_counts(data, measure):
        times = wording.number(row["measures"][measure["name"]]["value"] * row["player_count"], 2)
        level = tr("{level}, or {times} times the fair share", level=level, times=times)
    text = tr("{value} ({remark})", value=point_name(data, row), remark=level)
    if len(places) > MOST_NAMED or (len(places) > 1 and len(moving(data)) > 2):
        others = tr_n("{n:,} other too close to call", "{n:,} others too close to call", len(places) - 1)
        return wording.listed([text, others], "or")
    return wording.listed([text, *(point_name(data, data["rows"][place]) for place in places[1:])], "or")


def moves(data: Data, measure: Data) -> bool:
    """Whether any two points that are compared clearly differ in it."""
    return any(each["differ"] for each in _extremes(data, measure))


def _most_moved(data: Data, measure: Data, groups: Sequence[Data]) -> str:
    """The span of a measure, at the player count where that is widest."""

    def ends(group: Data) -> list[Data]:
        return [data["rows"][group[end][0]] for end in ("lowest", "highest")]

    def span(group: Data) -> float:
        low, high = (row["measures"][measure["name"]]["value"] for row in ends(group))
        return float(high - low) * (group["players"] if measure.get("per_share") else 1)

    widest = max(groups, key=span)
    low, high = (
        tr("{level} at {point}", level=_level(measure, row), point=point_name(data, row)) for row in ends(widest)
    )
    if len(groups) > 1:
        return tr("with {players} players, from {low} to {high}", players=widest["players"], low=low, high=high)
    return tr("from {low} to {high}", low=low, high=high)


def _causes(data: Data) -> str:
    """Joined by "or": that points differ does not show that each of several settings matters."""
    names = [setting_name(data, each) for each in moving(data) if each["kind"] != "players"]
    return wording.listed(names, "or") or tr("the number of players")


def no_effect(data: Data, measures: Sequence[Data]) -> str:
    values = {"causes": _causes(data), "measures": wording.listed(map(in_sentence, measures), "or")}
    if any(_across_counts(data, each) for each in measures):
        nouns = [
            tr("{measure} relative to the fair share", measure=in_sentence(each))
            if _across_counts(data, each)
            else in_sentence(each)
            for each in measures
        ]
        values["measures"] = wording.listed(nouns, "or")
    if all(is_never_seen(each, data["rows"]) for each in measures):
        return tr("No clear effect of {causes} on {measures}: never seen at any point.", **values)
    return tr("No clear effect of {causes} on {measures}.", **values)


def _along(data: Data, measure: Data, setting: Data, groups: Sequence[Data]) -> str:
    """For one number that has a name. Empty unless it is about winning, or its extremes are at its ends."""
    name, rows = setting_name(data, setting), data["rows"]

    def at(place: int) -> str:
        return format_value(rows[place]["values"][setting["name"]])

    def best(group: Data) -> str:
        if not group["differ"]:
            return tr("With {players} players, no value is clearly best.", players=group["players"])
        values = wording.listed(map(at, sorted(group["highest"])), "or")
        return tr("With {players} players, the best is {values}.", players=group["players"], values=values)

    if measure["name"] == "win_rate" and 1 < len(groups) <= MOST_NAMED:
        most = max(setting["values"])
        is_open = any(at(place) == format_value(most) for each in groups if each["differ"] for place in each["highest"])
        beyond = tr("Nothing above {most} was tried, and that may be better still.", most=format_value(most)) * is_open
        return joined(tr("The win rate depends on the {setting}.", setting=name), *map(best, groups), beyond)
    ends, last = (groups[0]["lowest"], groups[0]["highest"]), len(rows) - 1
    if groups[1:] or not any(0 in first and last in second for first, second in (ends, ends[::-1])):
        return ""
    return tr(
        "{measure}: {start} when the {setting} is {first}, and {end} when it is {last}.",
        setting=name,
        first=at(0),
        last=at(last),
        measure=capital(in_sentence(measure)),
        start=_level(measure, rows[0]),
        end=_level(measure, rows[last]),
    )


def finding(data: Data, measure: Data) -> str:
    groups, noun = _extremes(data, measure), in_sentence(measure)
    if not (clear := [each for each in groups if each["differ"]]):
        return no_effect(data, [measure])
    if (setting := sole_setting(data, moving(data))) and (sentence := _along(data, measure, setting, groups)):
        return sentence
    if len(groups) > 1:
        values = {"causes": _causes(data), "measure": noun, "span": _most_moved(data, measure, clear)}
        if len(clear) == len(groups):
            return tr("At every player count, {causes} changes {measure}: {span}.", **values)
        counts = wording.listed(each["players"] for each in clear)
        return tr("With {players} players, {causes} changes {measure}: {span}.", players=counts, **values)
    top = _at(data, measure, clear[0]["highest"])
    if measure["name"] != "win_rate" or _across_counts(data, measure):
        bottom = _at(data, measure, clear[0]["lowest"])
        return tr("{measure}: highest at {top}, and lowest at {bottom}.", measure=capital(noun), top=top, bottom=bottom)
    field, *others = dict.fromkeys(data["strategies"][1:] or data["strategies"])
    if others or "{" in field:
        return tr("The win rate is highest at {top}.", top=top)
    return tr("Against {field}, the win rate is highest at {top}.", field=display_name(data, "field", field), top=top)


def _counts(data: Data) -> list[int]:
    return sorted({row["player_count"] for row in data["rows"]})


def _in_shares(point: Point) -> Point:
    """For a point whose place is its player count."""
    value, low, high = (each and each * point.at for each in (point.value, point.low, point.high))
    return replace(point, value=value, low=low, high=high)


def _panel(data: Data, measure: Data, along: Data) -> Panel:
    name, by_count = measure["name"], along["kind"] != "players"
    best = {each["highest"][0] for each in _extremes(data, measure) if each["differ"]}
    lines: dict[str, list[tuple[int, Data]]] = {}
    for place, row in enumerate(data["rows"]):
        lines.setdefault(player_count(row["player_count"]) if by_count else "", []).append((place, row))
    series = []
    for title, rows in lines.items():
        points = [
            point_at(
                place_on(data, along, row["values"][along["name"]]),
                row["measures"][name],
                name == "win_rate" and at in best,
            )
            for at, row in rows
        ]
        series.append(Series(title, sorted(points, key=lambda point: point.at) if is_numeric(along) else points))
    if _across_counts(data, measure):
        label = tr("{measure}, as a multiple of the fair share", measure=tr(measure["label"]))
        axis = (
            Axis(label, False, 1.0, tr("fair share"))
            if measure["percent"] and name != "seat_advantage"
            else Axis(label, False)
        )
        return panel(measure, axis, [replace(series[0], points=list(map(_in_shares, series[0].points)))])
    return panel(measure, axis_for(measure, _counts(data)), series)


def _leading(data: Data, measures: Sequence[Data]) -> Data:
    return next((each for each in measures if moves(data, each)), measures[0])


def _curves(data: Data, along: Data) -> list[Chart]:
    """The win rate has a chart to itself, and all other measures share one."""
    measures = data["measures"]
    parts = [measures[:1], measures[1:]] if measures[0]["name"] == "win_rate" else [measures]
    return [
        Curves(
            part[0]["name"] if len(part) == 1 else "measures",
            finding(data, _leading(data, part)),
            x_label(data, along),
            [_panel(data, measure, along) for measure in part],
            tr("the highest"),
        )
        for part in parts
        if part
    ]


def _heat_map(data: Data, measure: Data) -> HeatMap:
    across, down, *others = sorted(moving(data), key=lambda each: (each["kind"] == "players", -len(each["values"])))
    order = [each["name"] for each in (down, across, *others)]
    found = {tuple(row["values"][name] for name in order): row["measures"][measure["name"]] for row in data["rows"]}
    rests = list(itertools.product(*(each["values"] for each in others)))
    sheets = [
        Sheet(
            [[point_at(None, found.get((y, x, *rest), NO_FIGURE)) for x in across["values"]] for y in down["values"]],
            wording.settings(dict(zip(order[2:], rest, strict=True))),
        )
        for rest in rests[:MOST_SHEETS]
    ]
    title = finding(data, measure)
    if len(rests) > MOST_SHEETS:
        title = joined(title, tr("These are the first {shown} of {n:,} maps.", shown=MOST_SHEETS, n=len(rests)))
    rows, columns = ([value_name(data, each["name"], value) for value in each["values"]] for each in (down, across))
    axis = axis_for(measure, _counts(data))
    return HeatMap(
        f"{measure['name']}_map", title, axis, x_label(data, down), rows, x_label(data, across), columns, sheets
    )


def _change_axis(measure: Data, label: str) -> Axis:
    return Axis(label, measure["percent"], 0.0, change=True)


def _largest(measure: Data, named: Sequence[tuple[str, Data]], **start: str) -> str:
    """Empty if no change is clear. `start` has the `setting` and its `first` value, unless switches were changed."""
    if not (clear := [(name, change) for name, change in named if is_clear(change)]):
        return ""
    name, change = max(clear, key=lambda pair: abs(pair[1]["value"]))
    size = in_points(measure, figure_text(measure, change)[0].lstrip("-"))
    told = _MOVES[bool(start), change["value"] > 0]
    others = tr_n("One more has a clear effect.", "Another {n:,} have a clear effect.", len(clear) - 1)
    return joined(tr(told, name=name, measure=in_sentence(measure), size=size, **start), others * (len(clear) > 1))


def _forest(name: str, title: str, axis: Axis, named: Sequence[tuple[str, Data]]) -> Forest:
    points = [point_at(label, change, is_clear(change), tr("clear") * is_clear(change)) for label, change in named]
    return Forest(name, title, axis, points, tr("a clear change"))


def _with_count(data: Data, name: str, count: int) -> str:
    return tr("{name} with {players} players", name=name, players=count) if len(_counts(data)) > 1 else name


def _changes(data: Data, measure: Data, along: Data) -> Forest:
    def value(row: Data) -> str:
        return value_name(data, along["name"], row["values"][along["name"]])

    rows = [row for row in data["rows"] if row["changes"]]
    named = [(_with_count(data, value(row), row["player_count"]), row["changes"][measure["name"]]) for row in rows]
    first, setting = value(data["rows"][0]), setting_name(data, along)
    axis = _change_axis(measure, tr("{measure}: change from {first}", measure=measure["label"], first=first))
    nothing = tr("No value of {setting} clearly changes the {measure}.", setting=setting, measure=in_sentence(measure))
    title = _largest(measure, named, setting=setting, first=first) or nothing
    return _forest(f"{measure['name']}_changes", title, axis, named)


def _effects(data: Data, measure: Data) -> Forest:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and not row["with"]]
    named = [(_with_count(data, display_name(data, "option", row["switch"]), row["players"]), row) for row in rows]
    axis = _change_axis(measure, tr("{measure}: change when switched on", measure=measure["label"]))
    nothing = tr("None of them clearly changes the {measure}.", measure=in_sentence(measure))
    return _forest(f"{measure['name']}_effects", _largest(measure, named) or nothing, axis, named)


def _interactions(data: Data, measure: Data) -> HeatMap:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and row["with"]]
    names = list(dict.fromkeys(name for row in rows for name in (row["switch"], row["with"])))
    found = {(row["players"], row["switch"], row["with"]): row for row in rows}
    sheets = []
    for count in dict.fromkeys(row["players"] for row in rows):
        grid = [[found.get((count, x, y), NO_FIGURE) for x in names[:-1]] for y in names[1:]]
        cells = [[point_at(None, cell, is_clear(cell), "*" * is_clear(cell)) for cell in line] for line in grid]
        sheets.append(Sheet(cells, player_count(count) * (len(_counts(data)) > 1)))
    clear = sum(map(is_clear, rows))
    values = {"n": clear, "pairs": len(rows), "measure": in_sentence(measure)}
    title = tr("{n} of {pairs} pairs of switches clearly interact on {measure}.", **values)
    title = joined(title, tr("They have a star.") if clear and len(names) - 1 <= MOST_NUMBERED_CELLS else "")
    axis = _change_axis(measure, tr("{measure}: interaction", measure=measure["label"]))
    names = [display_name(data, "option", name) for name in names]
    return HeatMap(f"{measure['name']}_interactions", title, axis, "", names[1:], "", names[:-1], sheets)


def _clear_first(forests: Sequence[Forest]) -> list[Chart]:
    ordered = sorted(forests, key=lambda forest: not any(point.marked for point in forest.points))
    return [*ordered]


def charts(data: Data) -> list[Chart]:
    settings, measures = moving(data), data["measures"]
    others = [setting for setting in settings if setting["kind"] != "players"]
    if not settings or len(data["rows"]) < 2:
        return []
    switches = {row["switch"] for row in data["effects"]}
    effects = _clear_first([_effects(data, measure) for measure in measures if switches])
    effects += [_interactions(data, measure) for measure in measures if len(switches) > 1]
    if switches and len(switches) == len(others):
        return effects
    by_effect = sorted(measures, key=lambda measure: not moves(data, measure))
    maps: list[Chart] = [_heat_map(data, measure) for measure in by_effect if len(settings) > 1]
    if len(others) > 1:
        return maps + effects
    if is_numeric(settings[0]):
        return _curves(data, settings[0]) + maps[:1]
    changed = [_changes(data, each, settings[0]) for each in measures]
    forests = _clear_first(changed) if len(data["rows"]) <= MOST_ROWS else []
    curves = _curves(data, settings[0])
    # Changes from the first value are fewer comparisons than all pairs, and may be clear where those are not.
    titles = {
        no_effect(data, [measure]): forest.title
        for measure, forest in zip(measures, changed, strict=True)
        if any(point.marked for point in forest.points)
    }
    return forests + [replace(chart, title=titles.get(chart.title, chart.title)) for chart in curves]
