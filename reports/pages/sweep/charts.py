"""The charts of a sweep. Each one's title is a finding."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import SweepResult, Varied
from montecard.reports.charts import (
    MOST_NUMBERED_CELLS,
    Axis,
    Chart,
    Curves,
    Forest,
    HeatMap,
    HeatSheet,
    Panel,
    Point,
    Series,
)
from montecard.reports.numbers import NO_FIGURE, is_clear
from montecard.reports.page import paragraph, say
from montecard.reports.pages.sweep.findings import differing, finding, is_across_counts, largest, moving, no_effect
from montecard.reports.phrases import measured
from montecard.reports.phrases.measured import axis_for, is_numeric, label, noun, x_label
from montecard.reports.phrases.names import display_name, value_name
from montecard.reports.phrases.wording import player_count, point_at, settings
from montecard.sim.language import msg, tr

MOST_SHEETS = 24
MOST_ROWS = 120


def _counts(data: SweepResult) -> list[int]:
    return sorted({row["player_count"] for row in data["rows"]})


def _in_shares(point: Point) -> Point:
    """A point whose place is its player count, as a multiple of the fair share."""
    value, low, high = (each and each * point.at for each in (point.value, point.low, point.high))
    return replace(point, value=value, low=low, high=high)


def _panel(data: SweepResult, measure: MeasureInfo, along: Varied) -> Panel:
    name, numeric = measure["name"], is_numeric(along)
    best = {each["highest"][0] for each in differing(data, measure) if name == "win_rate"}
    lines: dict[str, list[Point]] = {}
    for place, row in enumerate(data["rows"]):
        line = lines.setdefault("" if along["kind"] == "players" else player_count(row["player_count"]), [])
        value = row["values"][along["name"]]
        line.append(
            point_at(value if numeric else value_name(data, along["name"], value), row["measures"][name], place in best)
        )
    series = [
        Series(title, sorted(line, key=lambda point: point.at) if numeric else line) for title, line in lines.items()
    ]
    if not is_across_counts(data, measure):
        return measured.panel(measure, axis_for(data, measure, _counts(data)), series)
    axis = Axis(tr("{measure}, as a multiple of the fair share", measure=label(data, measure)))
    if measure["percent"] and name != "seat_advantage":
        axis = replace(axis, reference=1.0, reference_label=tr("fair share"))
    return measured.panel(measure, axis, [Series("", list(map(_in_shares, series[0].points)))])


def _curves(data: SweepResult, along: Varied) -> list[Chart]:
    """The curves along one setting. The win rate has a chart to itself, and all other measures share one."""
    measures, found = data["measures"], list[Chart]()
    for part in filter(None, [measures[:1], measures[1:]] if measures[0]["name"] == "win_rate" else [measures]):
        leading = next((each for each in part if differing(data, each)), part[0])
        name, panels = part[0]["name"] if len(part) == 1 else "measures", [_panel(data, each, along) for each in part]
        found.append(Curves(name, finding(data, leading), x_label(data, along), panels, tr("the highest")))
    return found


def _heat_map(data: SweepResult, measure: MeasureInfo) -> HeatMap:
    across, down, *others = sorted(moving(data), key=lambda each: (each["kind"] == "players", -len(each["values"])))
    order, title, sheets = [each["name"] for each in (down, across, *others)], finding(data, measure), []
    found = {tuple(row["values"][name] for name in order): row["measures"][measure["name"]] for row in data["rows"]}
    rests = list(itertools.product(*(each["values"] for each in others)))
    for rest in rests[:MOST_SHEETS]:
        cells = [
            [point_at(None, found.get((y, x, *rest), NO_FIGURE)) for x in across["values"]] for y in down["values"]
        ]
        sheets.append(HeatSheet(cells, settings(dict(zip(order[2:], rest, strict=True)))))
    if len(rests) > MOST_SHEETS:
        title = paragraph(title, tr("These are the first {shown} of {n:,} maps.", shown=MOST_SHEETS, n=len(rests)))
    rows, columns = ([value_name(data, each["name"], value) for value in each["values"]] for each in (down, across))
    name, axis = f"{measure['name']}_map", axis_for(data, measure, _counts(data))
    return HeatMap(name, title, axis, x_label(data, down), rows, x_label(data, across), columns, sheets)


def _change_axis(data: SweepResult, measure: MeasureInfo, message: str, **values: str) -> Axis:
    return Axis(tr(message, measure=label(data, measure), **values), measure["percent"], 0.0, change=True)


def _forest(name: str, title: str, axis: Axis, named: Sequence[tuple[str, Figure]]) -> Forest:
    points = [point_at(at, change, is_clear(change), tr("clear") * is_clear(change)) for at, change in named]
    return Forest(name, title, axis, points, tr("a clear change"))


def _with_count(data: SweepResult, name: str, count: int) -> str:
    return tr("{name} with {players} players", name=name, players=count) if len(_counts(data)) > 1 else name


def _changes(data: SweepResult, measure: MeasureInfo, along: Varied) -> Forest:
    values = [value_name(data, along["name"], row["values"][along["name"]]) for row in data["rows"]]
    changed = [(value, row) for value, row in zip(values, data["rows"], strict=True) if row["changes"]]
    named = [(_with_count(data, value, row["player_count"]), row["changes"][measure["name"]]) for value, row in changed]
    axis = _change_axis(data, measure, msg("{measure}: change from {first}"), first=values[0])
    told = {"setting": measured.setting_name(data, along), "first": values[0]}
    nothing = say(
        "no_effect", "No value of {setting} clearly changes the {measure}.", measure=noun(data, measure), **told
    )
    return _forest(f"{measure['name']}_changes", largest(data, measure, named, **told) or nothing, axis, named)


def _effects(data: SweepResult, measure: MeasureInfo) -> Forest:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and not row["with"]]
    named = [(_with_count(data, display_name(data, "option", row["switch"]), row["players"]), row) for row in rows]
    axis = _change_axis(data, measure, msg("{measure}: change when switched on"))
    nothing = say("no_effect", "None of them clearly changes the {measure}.", measure=noun(data, measure))
    return _forest(f"{measure['name']}_effects", largest(data, measure, named) or nothing, axis, named)


def _interactions(data: SweepResult, measure: MeasureInfo) -> HeatMap:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and row["with"]]
    names, sheets = list(dict.fromkeys(name for row in rows for name in (row["switch"], row["with"]))), []
    found: dict[tuple[int, str, str], Figure] = {(row["players"], row["switch"], row["with"]): row for row in rows}
    for count in dict.fromkeys(row["players"] for row in rows):
        grid = [[found.get((count, x, y), NO_FIGURE) for x in names[:-1]] for y in names[1:]]
        cells = [[point_at(None, cell, is_clear(cell), "*" * is_clear(cell)) for cell in line] for line in grid]
        sheets.append(HeatSheet(cells, player_count(count) if len(_counts(data)) > 1 else ""))
    told = {"n": sum(map(is_clear, rows)), "pairs": len(rows), "measure": noun(data, measure)}
    title = say("interactions", "{n} of {pairs} pairs of switches clearly interact on {measure}.", **told)
    title = paragraph(title, tr("They have a star.") if told["n"] and len(names) - 1 <= MOST_NUMBERED_CELLS else "")
    axis = _change_axis(data, measure, msg("{measure}: interaction"))
    names = [display_name(data, "option", name) for name in names]
    return HeatMap(f"{measure['name']}_interactions", title, axis, "", names[1:], "", names[:-1], sheets)


def _shows_a_change(forest: Forest) -> bool:
    return any(point.marked for point in forest.points)


def _clear_first(forests: Sequence[Forest]) -> list[Chart]:
    return [*sorted(forests, key=lambda forest: not _shows_a_change(forest))]


def charts_of(data: SweepResult) -> list[Chart]:
    """The charts that suit what was varied, with the most telling first."""
    varied, measures = moving(data), data["measures"]
    if not varied or len(data["rows"]) < 2:
        return []
    others, switches = measured.besides_players(varied), {row["switch"] for row in data["effects"]}
    effects = _clear_first([_effects(data, measure) for measure in measures if switches])
    effects += [_interactions(data, measure) for measure in measures if len(switches) > 1]
    if switches and len(switches) == len(others):
        return effects
    by_effect = sorted(measures, key=lambda measure: not differing(data, measure))
    maps: list[Chart] = [_heat_map(data, measure) for measure in by_effect if len(varied) > 1]
    if len(others) > 1:
        return maps + effects
    curves = _curves(data, varied[0])
    if is_numeric(varied[0]):
        return curves + maps[:1]
    changed = [_changes(data, each, varied[0]) for each in measures]
    # Changes from the first value are fewer comparisons than all pairs, and may be clear where those are not.
    paired = zip(measures, changed, strict=True)
    titles = {str(no_effect(data, [measure])): forest.title for measure, forest in paired if _shows_a_change(forest)}
    forests = _clear_first(changed) if len(data["rows"]) <= MOST_ROWS else []
    return forests + [replace(chart, title=titles.get(chart.title, chart.title)) for chart in curves]
