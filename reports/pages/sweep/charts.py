"""A sweep's charts for each measure. Their titles are its findings."""

from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import SweepResult, SweepRow, Varied
from montecard.reports.charts import Axis, Chart, HeatMap, HeatSheet, Reading, Readings, Titled
from montecard.reports.charts.grammar import PLAYERS, Roles, arranged, heat_map, in_fair_shares, level
from montecard.reports.numbers import NO_FIGURE, is_clear
from montecard.reports.page import Finding, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.pages.sweep import findings
from montecard.reports.pages.sweep.findings import differing, finding, moving
from montecard.reports.phrases import measured, settings_chart
from montecard.reports.phrases.grammar import quantity
from montecard.reports.phrases.lexicon import entry
from montecard.reports.phrases.measured import is_numeric, noun
from montecard.reports.phrases.names import display_name, value_name
from montecard.reports.phrases.wording import player_count, point_at, share_of
from montecard.sim.language import tr

Change = tuple[str, int, Figure]  # a switch's or a value's name, a player count, and what it changes there


def _settings(data: SweepResult) -> list[Varied]:
    """The settings in the order of their roles: a number runs along the bottom, or else the player count does."""
    return sorted(
        moving(data), key=lambda each: (not is_numeric(each), each["kind"] == "players", -len(each["values"]))
    )


def _usual_row(data: SweepResult) -> SweepRow | None:
    """The point that has the usual rules, in a sweep of rules at one player count."""
    return next((row for row in data["rows"] if row["is_usual"] and isinstance(data["player_count"], int)), None)


def _readings(data: SweepResult, measures: Sequence[MeasureInfo]) -> Readings:
    settings, usual, items = _settings(data), _usual_row(data), list[Reading]()
    for measure in measures:
        name, best = measure["name"], findings.best_places(data, measure)
        axis, own = settings_chart.axis_of(data, measure, data["do_nothing"][:1]), []
        for place, row in enumerate(data["rows"]):
            idle = findings.doing_nothing(data, row["player_count"]) or usual
            point = settings_chart.point_of(
                data, measure, row["measures"][name], row["player_count"], idle and idle["measures"][name]
            )
            own.append(
                Reading(
                    settings_chart.levels_of(data, settings, row["values"]), axis, replace(point, marked=place in best)
                )
            )
        found = Readings({}, settings_chart.shown(measure, own))
        items += (in_fair_shares(found) if findings.is_across_counts(data, measure) else found).items
    return Readings({each["name"]: measured.x_label(data, each) for each in settings}, items)


def _levels(data: SweepResult, measures: Sequence[MeasureInfo], title: str) -> Chart:
    heading = Titled(measures[0]["name"] if len(measures) == 1 else "measures", title, subtitle=measured.line_up(data))
    # Each player count has its own fair share and its own line for doing nothing, and all those need room.
    has_panels = measures[0]["share"] and data["do_nothing"][1:] and is_numeric(moving(data)[0])
    return arranged(
        heading, _readings(data, measures), tr("the highest"), Roles(panels=[PLAYERS] if has_panels else [])
    )


def _heat_map(data: SweepResult, measure: MeasureInfo) -> HeatMap:
    across, down, *_ = sorted(moving(data), key=lambda each: (each["kind"] == "players", -len(each["values"])))
    heading = Titled(f"{measure['name']}_map", finding(data, measure), subtitle=measured.line_up(data))
    return heat_map(heading, _readings(data, [measure]), down["name"], across["name"])


def _change_axis(data: SweepResult, measure: MeasureInfo, unchanged: str = "") -> Axis:
    return Axis(
        tr("Change in {measure}", measure=noun(data, measure)),
        measure["percent"],
        0.0,
        unchanged,
        change=True,
    )


def _changes_chart(
    data: SweepResult,
    heading: Titled,
    measure: MeasureInfo,
    axis: Axis,
    changes: Sequence[Change],
    dimension: dict[str, str],
) -> Chart:
    ((name, _),), is_by_count = dimension.items(), len({count for _, count, _ in changes}) > 1
    items = [
        Reading(
            {PLAYERS: by_players.level_of(count), name: level(value)},
            axis,
            replace(
                point_at(None, change, is_clear(change) and not is_by_count),
                share=share_of(data, count) if measure["share"] else None,
            ),
        )
        for value, count, change in changes
    ]
    return arranged(
        heading, Readings((by_players.dimension() if is_by_count else {}) | dimension, items), tr("a clear change")
    )


def _changes(data: SweepResult, measure: MeasureInfo, along: Varied) -> Chart:
    """What each value of a setting changes, from its first."""
    first, *_ = values = [value_name(data, along["name"], row["values"][along["name"]]) for row in data["rows"]]
    rows = [(value, row) for value, row in zip(values, data["rows"], strict=True) if row["changes"]]
    changes = [(value, row["player_count"], row["changes"][measure["name"]]) for value, row in rows]
    setting = quantity(measured.setting_name(data, along))
    worded = [
        (tr("changing {setting} to {value}", setting=setting, value=value), count, change)
        for value, count, change in changes
    ]
    title = findings.moves(
        data, measure, worded if along["kind"] == "rule" else changes, tr("choices")
    ) or findings.no_effect(data, [measure])
    compared = tr("{setting}: each is compared with {first}.", setting=measured.x_label(data, along), first=first)
    heading, axis = (
        Titled(f"{measure['name']}_changes", title, subtitle=paragraph(compared, measured.line_up(data))),
        _change_axis(data, measure, first),
    )
    return _changes_chart(data, heading, measure, axis, changes, {along["name"]: measured.x_label(data, along)})


def _effects(data: SweepResult, measure: MeasureInfo) -> Chart:
    """What switching each rule on changes."""
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and not row["with"]]
    changes: list[Change] = [(display_name(data, "option", row["switch"]), row["players"], row) for row in rows]
    things, *others = {entry(data, "switches", row["switch"]) for row in rows}
    title = findings.moves(data, measure, changes, things if things and not others else tr("rules"))
    nothing = say("no_effect", "None of these clearly changes {measure}.", measure=measured.the_measure(data, measure))
    nothing = nothing if len(moving(data)) > 1 else findings.no_effect(data, [measure])
    heading, axis = (
        Titled(f"{measure['name']}_effects", title or nothing, subtitle=measured.line_up(data)),
        _change_axis(data, measure, tr("without it")),
    )
    return _changes_chart(data, heading, measure, axis, changes, {"switch": tr("Rule")})


def _interactions(data: SweepResult, measure: MeasureInfo) -> HeatMap:
    rows = [row for row in data["effects"] if row["measure"] == measure["name"] and row["with"]]
    names, sheets = list(dict.fromkeys(name for row in rows for name in (row["switch"], row["with"]))), []
    found: dict[tuple[int, str, str], Figure] = {(row["players"], row["switch"], row["with"]): row for row in rows}
    for count in (counts := dict.fromkeys(row["players"] for row in rows)):
        cells = [[point_at(None, found.get((count, x, y), NO_FIGURE)) for x in names[:-1]] for y in names[1:]]
        sheets.append(HeatSheet(cells, player_count(count) if len(counts) > 1 else ""))
    told = {"n": sum(map(is_clear, rows)), "pairs": len(rows), "measure": measured.the_measure(data, measure)}
    title = say("interactions", "{n} of {pairs} pairs clearly interact in {measure}.", **told)
    subtitle = tr("A cell shows how much more one does when the other is in play too.")
    names, axis = [display_name(data, "option", name) for name in names], _change_axis(data, measure)
    return HeatMap(
        f"{measure['name']}_interactions", title, axis, "", names[1:], "", names[:-1], sheets, subtitle=subtitle
    )


def _shows_a_change(chart: Chart) -> bool:
    return isinstance(chart.title, Finding) and chart.title.code not in ("no_effect", "never_seen")


def _clear_first(charts: Sequence[Chart]) -> list[Chart]:
    return sorted(charts, key=lambda chart: not _shows_a_change(chart))


def _is_constant(data: SweepResult, measure: MeasureInfo) -> bool:
    """Whether a measure has just the same value at every point of each player count, or just the fair share."""
    scale = [row["player_count"] if findings.is_across_counts(data, measure) else 1 for row in data["rows"]]
    values = [
        round((row["measures"][measure["name"]]["value"] or 0) * times, 9)
        for row, times in zip(data["rows"], scale, strict=True)
    ]
    return all(value == values[row["baseline"]] for value, row in zip(values, data["rows"], strict=True))


def by_interest(data: SweepResult) -> list[MeasureInfo]:
    """The measures, led by the win rate and by those that differ between points. Any that did not vary come last."""

    def rank(measure: MeasureInfo) -> tuple[bool, bool]:
        is_the_question = measure is data["measures"][0] and measure["name"] == "win_rate"
        return _is_constant(data, measure), not (is_the_question or differing(data, measure))

    return sorted(data["measures"], key=rank)


def _along_one_setting(data: SweepResult, setting: Varied) -> list[Chart]:
    """The leading measure has a chart to itself, and all but the win rate share another."""
    lead, *rest = measures = by_interest(data)
    shared = [each for each in measures if each["name"] != "win_rate"]
    parts = [[lead], *([each] for each in rest if each not in shared), *[shared] * (shared not in ([], [lead]))]
    levels = [
        _levels(data, part, finding(data, next((each for each in part if each is not lead), lead))) for part in parts
    ]
    if is_numeric(setting):
        return levels + [_heat_map(data, lead) for _ in moving(data)[1:]]
    changes = _clear_first([_changes(data, each, setting) for each in measures])
    # Changes from the first value are fewer comparisons than all pairs, and may be clear where those are not.
    clearer = {each.name.removesuffix("_changes"): each.title for each in changes if _shows_a_change(each)}
    levels = [
        each if _shows_a_change(each) else replace(each, title=clearer.get(each.name, each.title)) for each in levels
    ]
    return [levels[0], *changes, *levels[1:]] if lead["name"] == "win_rate" else changes + levels


def charts_of(data: SweepResult) -> list[Chart]:
    """The charts that suit what was varied, with the most telling first."""
    varied, measures = moving(data), by_interest(data)
    if not varied or len(data["rows"]) < 2:
        return []
    others, switches = measured.besides_players(varied), {row["switch"] for row in data["effects"]}
    effects = _clear_first([_effects(data, measure) for measure in measures if switches])
    effects += [_interactions(data, measure) for measure in measures if len(switches) > 1]
    if switches and len(switches) == len(others):
        return effects
    if len(others) > 1:
        return [*(_heat_map(data, measure) for measure in measures), *effects]
    return _along_one_setting(data, varied[0])
