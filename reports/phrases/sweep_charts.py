"""The charts of a sweep, whose titles say no more than its paired intervals support."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from montecard.reports.charts import MOST_NUMBERED_CELLS, Axis, Chart, Curves, Forest, HeatMap, Panel, Series, Sheet
from montecard.reports.phrases import wording
from montecard.reports.phrases.measured import (
    NO_FIGURE,
    axis_for,
    favoured,
    figure_text,
    in_points,
    in_sentence,
    is_clear,
    is_never_seen,
    is_numeric,
    panel,
    place_on,
    point_at,
    x_label,
)
from montecard.reports.phrases.wording import Data
from montecard.sim.parsing.values import written

MOST_SHEETS = 24
MOST_ROWS = 120
MOST_NAMED = 3


def moving(data: Data) -> list[Data]:
    """The settings that have more than one value, with the player count last."""
    varied = [setting for setting in data["varied"] if len(setting["values"]) > 1]
    return sorted(varied, key=lambda setting: setting["kind"] == "players")


def point_name(data: Data, row: Data) -> str:
    names = [setting["name"] for setting in moving(data)]
    return wording.settings({name: row["values"][name] for name in names if name != "players" or len(names) == 1})


def _extremes(data: Data, measure: Data) -> list[Data]:
    return [each for each in data["extremes"] if each["measure"] == measure["name"]]


def level(measure: Data, row: Data) -> str:
    return figure_text(measure, row["measures"][measure["name"]])[0] + favoured(measure, row["measures"], [row])


def _at(data: Data, measure: Data, places: Sequence[int]) -> str:
    """Where a measure is at its extreme, allowing for the points that may equal the first."""
    row = data["rows"][places[0]]
    text = f"{point_name(data, row)} ({level(measure, row)})"
    if len(places) > MOST_NAMED or (len(places) > 1 and len(moving(data)) > 2):
        return f"{text} or {wording.counted(len(places) - 1, 'other')} too close to call"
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
        return float(high - low)

    widest = max(groups, key=span)
    low, high = (f"{level(measure, row)} at {point_name(data, row)}" for row in ends(widest))
    where = f"with {widest['players']} players, " * (len(groups) > 1)
    return f"{where}from {low} to {high}"


def _causes(data: Data) -> str:
    """Joined by "or": that points differ does not show that each of several settings matters."""
    names = [each["name"] for each in moving(data) if each["kind"] != "players"]
    return wording.listed(names, "or") or "the player count"


def no_effect(data: Data, measures: Sequence[Data]) -> str:
    start = f"No clear effect of {_causes(data)} on {wording.listed(map(in_sentence, measures), 'or')}"
    return f"{start}: never seen at any point" if all(is_never_seen(each, data["rows"]) for each in measures) else start


def finding(data: Data, measure: Data) -> str:
    groups, label, plural = _extremes(data, measure), measure["label"], measure["label"].endswith("s")
    clear = [each for each in groups if each["differ"]]
    if not clear:
        return no_effect(data, [measure])
    if len(groups) > 1:
        counts = wording.listed(each["players"] for each in clear)
        where = "at every player count" if len(clear) == len(groups) else f"with {counts} players"
        return f"{label} depend{'s' * (not plural)} on {_causes(data)} {where}: {_most_moved(data, measure, clear)}"
    top = f"{label} {'are' if plural else 'is'} highest at {_at(data, measure, clear[0]['highest'])}"
    if measure["name"] != "win_rate":
        return f"{top}, and lowest at {_at(data, measure, clear[0]['lowest'])}"
    field = list(dict.fromkeys(data["strategies"][1:] or data["strategies"]))
    return f"Against {field[0]}, the {top[0].lower()}{top[1:]}" if len(field) == 1 and "{" not in field[0] else top


def _counts(data: Data) -> list[int]:
    return sorted({row["player_count"] for row in data["rows"]})


def _panel(data: Data, measure: Data, along: Data) -> Panel:
    name, by_count = measure["name"], along["kind"] != "players"
    best = {each["highest"][0] for each in _extremes(data, measure) if each["differ"]}
    lines: dict[str, list[tuple[int, Data]]] = {}
    for place, row in enumerate(data["rows"]):
        lines.setdefault(f"{row['player_count']} players" if by_count else "", []).append((place, row))
    series = []
    for title, rows in lines.items():
        points = [
            point_at(
                place_on(along, row["values"][along["name"]]), row["measures"][name], name == "win_rate" and at in best
            )
            for at, row in rows
        ]
        series.append(Series(title, sorted(points, key=lambda point: point.at) if is_numeric(along) else points))
    if measure["share"] and not by_count:
        series.append(
            Series(
                "fair share", [replace(p, value=1 / p.at, low=None, high=None, marked=False) for p in series[0].points]
            )
        )
        series[0] = replace(series[0], name="measured")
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
    title = finding(data, measure) + f" (the first {MOST_SHEETS} of {len(rests):,} maps)" * (len(rests) > MOST_SHEETS)
    rows, columns = ([written(value) for value in each["values"]] for each in (down, across))
    axis = axis_for(measure, _counts(data))
    return HeatMap(f"{measure['name']}_map", title, axis, down["name"], rows, across["name"], columns, sheets)


def _change_axis(measure: Data, words: str) -> Axis:
    return Axis(f"{measure['label']}: {words}", measure["percent"], 0.0, change=True)


def _largest(measure: Data, named: Sequence[tuple[str, Data]], nothing: str, start: str) -> str:
    clear = [(name, change) for name, change in named if is_clear(change)]
    if not clear:
        return f"{nothing} clearly changes {in_sentence(measure)}"
    name, change = max(clear, key=lambda pair: abs(pair[1]["value"]))
    rest = f", one of {len(clear)} clear effects" if len(clear) > 1 else ""
    size = in_points(measure, figure_text(measure, change, signed=True)[0])
    return f"{start}{name} changes {in_sentence(measure)} by {size}{rest}"


def _forest(
    name: str, measure: Data, axis: Axis, named: Sequence[tuple[str, Data]], nothing: str, start: str = ""
) -> Forest:
    points = [point_at(label, change, is_clear(change), "clear" * is_clear(change)) for label, change in named]
    return Forest(name, _largest(measure, named, nothing, start), axis, points)


def _with_count(data: Data, name: str, count: int) -> str:
    return f"{name} with {count} players" if len(_counts(data)) > 1 else name


def _changes(data: Data, measure: Data, along: Data) -> Forest:
    rows = [row for row in data["rows"] if row["changes"]]
    named = [
        (_with_count(data, written(row["values"][along["name"]]), row["player_count"]), row["changes"][measure["name"]])
        for row in rows
    ]
    first = point_name(data, data["rows"][0])
    axis = _change_axis(measure, f"change from {first}")
    return _forest(
        f"{measure['name']}_changes", measure, axis, named, f"No value of {along['name']}", f"In place of {first}, "
    )


def _effects(data: Data, measure: Data) -> Forest:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and not row["with"]]
    named = [(_with_count(data, row["switch"], row["players"]), row) for row in rows]
    return _forest(
        f"{measure['name']}_effects", measure, _change_axis(measure, "change when switched on"), named, "No switch"
    )


def _interactions(data: Data, measure: Data) -> HeatMap:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and row["with"]]
    names = list(dict.fromkeys(name for row in rows for name in (row["switch"], row["with"])))
    found = {(row["players"], row["switch"], row["with"]): row for row in rows}
    sheets = []
    for count in dict.fromkeys(row["players"] for row in rows):
        grid = [[found.get((count, x, y), NO_FIGURE) for x in names[:-1]] for y in names[1:]]
        cells = [[point_at(None, cell, is_clear(cell), "*" * is_clear(cell)) for cell in line] for line in grid]
        sheets.append(Sheet(cells, f"{count} players" * (len(_counts(data)) > 1)))
    clear = sum(map(is_clear, rows))
    starred = " (*)" if clear and len(names) - 1 <= MOST_NUMBERED_CELLS else ""
    title = f"{clear} of {len(rows)} pairs of switches clearly interact on {in_sentence(measure)}{starred}"
    axis = _change_axis(measure, "interaction")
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
