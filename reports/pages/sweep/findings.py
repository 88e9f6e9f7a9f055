"""A sweep's charts for each measure. Their titles are findings, which rest on paired confidence intervals."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import Extremes, SweepResult, SweepRow, Varied
from montecard.reports import charts
from montecard.reports.charts import Axis, Chart, Curves, Forest, HeatMap, HeatSheet, Panel, Point, Series
from montecard.reports.numbers import NO_FIGURE, alone, is_clear, known, number, with_detail
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.phrases import measured
from montecard.reports.phrases.measured import axis_for, is_numeric, label, noun, setting_name, x_label
from montecard.reports.phrases.names import capital, display_name, field_name, value_name
from montecard.reports.phrases.wording import listed, player_count, point_at, settings
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.parsing.values import format_value

MOST_NAMED = 3
_MOVES = {  # by whether the setting has a first value to start from, and whether the measure rises
    (False, False): msg("{name} lowers the {measure} by {size}."),
    (False, True): msg("{name} raises the {measure} by {size}."),
    (True, False): msg("Changing {setting} from {first} to {name} lowers the {measure} by {size}."),
    (True, True): msg("Changing {setting} from {first} to {name} raises the {measure} by {size}."),
}
MOST_SHEETS = 24
MOST_ROWS = 120


def moving(data: SweepResult) -> list[Varied]:
    """The settings that have more than one value, with the player count last."""
    varied = [setting for setting in data["varied"] if len(setting["values"]) > 1]
    return sorted(varied, key=lambda setting: setting["kind"] == "players")


def point_name(data: SweepResult, row: SweepRow) -> str:
    """A point's settings as they are typed. The player count is among them only if nothing else moves."""
    names = [setting["name"] for setting in moving(data)]
    return settings({name: row["values"][name] for name in names if name != "players" or len(names) == 1})


def differing(data: SweepResult, measure: MeasureInfo) -> list[Extremes]:
    """A measure's extremes, at the player counts where two points clearly differ in it."""
    return [each for each in data["extremes"] if each["measure"] == measure["name"] and each["differ"]]


def gap(data: SweepResult, measure: MeasureInfo, group: Extremes) -> float:
    """How far the highest point of a group lies above the lowest."""
    low, high = (data["rows"][group[end][0]]["measures"][measure["name"]] for end in ("lowest", "highest"))
    return known(high["value"]) - known(low["value"])


def is_across_counts(data: SweepResult, measure: MeasureInfo) -> bool:
    """Whether a measure is compared as a multiple of the fair share (1 / players), as only the count varies."""
    return bool(measure.get("per_share")) and [each["kind"] for each in moving(data)] == ["players"]


def _level(measure: MeasureInfo, row: SweepRow) -> str:
    figure = row["measures"][measure["name"]]
    return measured.with_seats(alone(measure, figure), measure, figure, [row])


def _at(data: SweepResult, measure: MeasureInfo, places: Sequence[int]) -> str:
    """The point at which a measure is at its extreme, and the points that may equal it."""
    level = _level(measure, row := data["rows"][places[0]])
    if is_across_counts(data, measure):
        times = number(known(row["measures"][measure["name"]]["value"]) * row["player_count"], 2)
        level = tr("{level}, or {times} times the fair share", level=level, times=times)
    others = [point_name(data, data["rows"][place]) for place in places[1:]]
    if len(places) > MOST_NAMED or (others and len(moving(data)) > 2):
        others = [tr_n("{n:,} other too close to call", "{n:,} others too close to call", len(others))]
    return listed([with_detail(point_name(data, row), level), *others], "or")


def _most_moved(data: SweepResult, measure: MeasureInfo, groups: Sequence[Extremes]) -> str:
    """The span of a measure, at the player count where that is widest."""
    widest = max(
        groups, key=lambda each: gap(data, measure, each) * (known(each["players"]) if measure.get("per_share") else 1)
    )
    rows = (data["rows"][widest[end][0]] for end in ("lowest", "highest"))
    low, high = (tr("{level} at {point}", level=_level(measure, row), point=point_name(data, row)) for row in rows)
    if len(groups) > 1:
        return tr("with {players} players, from {low} to {high}", players=widest["players"], low=low, high=high)
    return tr("from {low} to {high}", low=low, high=high)


def _causes(data: SweepResult) -> str:
    """The varied settings' names, joined by "or", since a difference does not show which of them matters."""
    names = [setting_name(data, each) for each in measured.besides_players(moving(data))]
    return listed(names, "or") or tr("the number of players")


def no_effect(data: SweepResult, measures: Sequence[MeasureInfo]) -> Finding:
    """The sentence for measures in which no two points clearly differ."""
    said = msg("{measure} relative to the fair share")
    nouns = [
        tr(said, measure=noun(data, each)) if is_across_counts(data, each) else noun(data, each) for each in measures
    ]
    told = {"causes": _causes(data), "measures": listed(nouns, "or")}
    if all(measured.is_never_seen(each, data["rows"]) for each in measures):
        return say("never_seen", "No clear effect of {causes} on {measures}: never seen at any point.", **told)
    return say("no_effect", "No clear effect of {causes} on {measures}.", **told)


def _along(data: SweepResult, measure: MeasureInfo, setting: Varied, groups: Sequence[Extremes]) -> Finding:
    """The finding for one named numeric setting. Empty unless it is on win rates, or its extremes are its ends."""
    name, rows = setting_name(data, setting), data["rows"]
    values = [format_value(row["values"][setting["name"]]) for row in rows]
    if measure["name"] == "win_rate" and 1 < len(groups) <= MOST_NAMED:
        found = [say("win_rate_depends", "The win rate depends on the {setting}.", setting=name)]
        most = format_value(max(setting["values"]))
        for group in groups:
            said = msg("With {players} players, no value is clearly best.")
            if group["differ"]:
                said = msg("With {players} players, the best is {values}.")
            best = listed((values[place] for place in sorted(group["highest"])), "or")
            found.append(say("best_values", said, players=group["players"], values=best))
        if any(values[place] == most for group in differing(data, measure) for place in group["highest"]):
            said = msg("Nothing above {most} was tried, and that may be better still.")
            found.append(say("best_at_edge", said, most=most))
        return paragraph(*found)
    ends, last = (groups[0]["lowest"], groups[0]["highest"]), len(rows) - 1
    if groups[1:] or not any(0 in first and last in second for first, second in (ends, ends[::-1])):
        return NOTHING
    said = msg("{measure}: {start} when the {setting} is {first}, and {end} when it is {last}.")
    told = {"first": values[0], "start": _level(measure, rows[0]), "last": values[-1], "end": _level(measure, rows[-1])}
    return say("from_end_to_end", said, measure=capital(noun(data, measure)), setting=name, **told)


def finding(data: SweepResult, measure: MeasureInfo) -> Finding:
    """What a sweep shows about one measure."""
    groups, clear = [each for each in data["extremes"] if each["measure"] == measure["name"]], differing(data, measure)
    if not clear:
        return no_effect(data, [measure])
    if (setting := measured.sole_setting(data, moving(data))) and (sentence := _along(data, measure, setting, groups)):
        return sentence
    if len(groups) > 1:
        told = {"causes": _causes(data), "measure": noun(data, measure), "span": _most_moved(data, measure, clear)}
        if len(clear) == len(groups):
            return say("changes_at_every_count", "At every player count, {causes} changes {measure}: {span}.", **told)
        told["players"] = listed(each["players"] for each in clear)
        return say("changes_at_some_counts", "With {players} players, {causes} changes {measure}: {span}.", **told)
    top = _at(data, measure, clear[0]["highest"])
    if measure["name"] != "win_rate" or is_across_counts(data, measure):
        told = {"measure": capital(noun(data, measure)), "top": top, "bottom": _at(data, measure, clear[0]["lowest"])}
        return say("highest_and_lowest", "{measure}: highest at {top}, and lowest at {bottom}.", **told)
    field, *others = dict.fromkeys(data["strategies"][1:] or data["strategies"])
    if others or "{" in field:
        return say("highest", "The win rate is highest at {top}.", top=top)
    return say("highest", "Against {field}, the win rate is highest at {top}.", field=field_name(data, field), top=top)


def largest(data: SweepResult, measure: MeasureInfo, named: Sequence[tuple[str, Figure]], **start: str) -> Finding:
    """The largest clear change, if any. `start` has the `setting` and its `first` value, except for switches."""
    if not (clear := [(name, change) for name, change in named if is_clear(change)]):
        return NOTHING
    name, change = max(clear, key=lambda pair: abs(known(pair[1]["value"])))
    said, size = _MOVES[bool(start), known(change["value"]) > 0], alone(measure, change, is_change=True).lstrip("+-")
    others = tr_n("One more has a clear effect.", "Another {n:,} have a clear effect.", len(clear) - 1)
    found = say("largest_change", said, name=name, measure=noun(data, measure), size=size, **start)
    return paragraph(found, others if len(clear) > 1 else "")


def _counts(data: SweepResult) -> list[int]:
    return sorted({row["player_count"] for row in data["rows"]})


def _in_shares(point: Point) -> Point:
    """Rescales a point, whose x is its player count, to a multiple of the fair share (1 / players)."""
    value, low, high = (each and each * point.at for each in (point.value, point.low, point.high))
    return replace(point, value=value, low=low, high=high)


def _panel(data: SweepResult, measure: MeasureInfo, along: Varied) -> Panel:
    name, numeric = measure["name"], is_numeric(along)
    best = {each["highest"][0] for each in differing(data, measure) if name == "win_rate"}
    lines: dict[str, list[Point]] = {}
    for place, row in enumerate(data["rows"]):
        line = lines.setdefault("" if along["kind"] == "players" else player_count(row["player_count"]), [])
        value = row["values"][along["name"]]
        at = value if numeric else value_name(data, along["name"], value)
        line.append(point_at(at, row["measures"][name], place in best))
    series = [Series(key, sorted(line, key=lambda point: point.at) if numeric else line) for key, line in lines.items()]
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
    said = msg("No value of {setting} clearly changes the {measure}.")
    nothing = say("no_effect", said, measure=noun(data, measure), **told)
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
    if told["n"] and len(names) - 1 <= charts.MOST_NUMBERED_CELLS:
        title = paragraph(title, tr("They have a star."))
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
