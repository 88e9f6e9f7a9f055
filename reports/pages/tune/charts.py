"""A tuning's charts: its picks, and each measure along the setting that was searched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import TunedPick, TuneResult, Varied
from montecard.reports.charts import Axis, Chart, Forest, Point, Reading, Readings, Titled
from montecard.reports.charts.grammar import PLAYERS, arranged
from montecard.reports.numbers import NO_FIGURE
from montecard.reports.pages import by_players
from montecard.reports.pages.tune.findings import (
    MET,
    MOST_ROWS,
    aimed_measures,
    choice_name,
    headline,
    is_no_gain,
    is_open,
    raced_number,
    searched,
)
from montecard.reports.phrases import measured, settings_chart
from montecard.reports.phrases.grammar import in_digits, quantity
from montecard.reports.phrases.measured import is_numeric
from montecard.reports.phrases.wording import player_count
from montecard.sim.language import joined, tr


def _deserves_a_mark(data: TuneResult, answer: TunedPick) -> bool:
    """Whether a pick is circled: it meets its target, or else is within the range and beats doing nothing."""
    if data["answers"][1:] and raced_number(data):
        return False  # the circles would overlap, and the picks have a chart of their own
    if data["aim"] == "target":
        return answer["outcome"] in ("reached", "nearest", "unchecked")
    ends = [(min(each["values"]), max(each["values"])) if is_numeric(each) else () for each in searched(data)]
    is_at_edge = len(ends) == 1 and answer["best"][searched(data)[0]["name"]] in ends[0]
    return not (is_at_edge or answer["at_edge"] or is_no_gain(data, answer) or is_open(data, answer))


def _axis(data: TuneResult, measure: MeasureInfo) -> Axis:
    axis = settings_chart.axis_of(data, measure, [each["do_nothing"] for each in data["answers"] if each["do_nothing"]])
    targets = {each["targets"].get(measure["name"]) for each in data["answers"]} - {None}
    if len(targets) == 1:
        return replace(axis, reference=targets.pop(), reference_label=tr("target"))
    return axis


def _point(
    data: TuneResult, measure: MeasureInfo, answer: TunedPick, figures: Mapping[str, Figure], marked: bool
) -> Point:
    idle = answer["do_nothing"] and answer["do_nothing"]["measures"][measure["name"]]
    point = settings_chart.point_of(data, measure, figures.get(measure["name"], NO_FIGURE), answer["players"], idle)
    return replace(point, marked=marked)


def _curves(data: TuneResult, setting: Varied, measures: Sequence[MeasureInfo], heading: Titled) -> Chart:
    """Some measures at each value that was tried."""
    items = []
    for measure in measures:
        own = [
            Reading(
                settings_chart.levels_of(data, [setting], row["values"])
                | {PLAYERS: by_players.level_of(answer["players"])},
                _axis(data, measure),
                _point(
                    data,
                    measure,
                    answer,
                    row["measures"],
                    row["values"] == answer["best"] and _deserves_a_mark(data, answer),
                ),
            )
            for answer in data["answers"]
            for row in answer["tried"]
        ]
        items += settings_chart.shown(measure, own)
    dimensions = {setting["name"]: measured.x_label(data, setting), **by_players.dimension()}
    return arranged(heading, Readings(dimensions, items), tr("the pick"))


def _picks_by_players(data: TuneResult, setting: Varied, heading: Titled) -> Chart:
    """The pick at each player count, with its value written beside it. A count that has none is left empty."""
    axis, items = Axis(measured.x_label(data, setting)), []
    for answer in data["answers"]:
        value, is_met = answer["best"][setting["name"]], answer["outcome"] in MET
        point = Point(None, value, note=in_digits(value)) if is_met else Point(None, None)
        items.append(Reading({PLAYERS: by_players.level_of(answer["players"])}, axis, point))
    return arranged(heading, Readings(by_players.dimension(), items))


def _forest(data: TuneResult, heading: Titled) -> Forest:
    """A forest plot of the pick and the runners-up."""
    measure, points = data["measures"][0], []
    for answer in data["answers"]:
        count = tr(", ") + player_count(answer["players"]) if len(data["answers"]) > 1 else ""
        pick = _point(data, measure, answer, answer["measures"], _deserves_a_mark(data, answer))
        points.append(
            replace(pick, at=choice_name(data, answer["best"], tr("the pick")) + count, note=tr("in new games"))
        )
        for place, row in enumerate(answer["runners_up"][:MOST_ROWS], 1):
            name = choice_name(data, row["values"], tr("runner-up {place}", place=place))
            points.append(replace(_point(data, measure, answer, row["measures"], False), at=name + count))
    return Forest(heading.name, heading.title, _axis(data, measure), points, tr("the pick"), subtitle=heading.subtitle)


def charts_of(data: TuneResult) -> list[Chart]:
    """The picks, the measure that was aimed at, and then the other measures."""
    subtitle = joined(measured.line_up(data), measured.limit_reached(data))
    heading, setting = Titled("picks", headline(data), subtitle=subtitle), raced_number(data)
    if not setting:
        return [_forest(data, heading)]
    aimed = aimed_measures(data)
    others = data["measures"][len(aimed) :]
    brief = replace(heading, title=headline(data, is_brief=True))
    has_picks = sum(each["outcome"] in MET for each in data["answers"]) > 1
    charts = [_picks_by_players(data, setting, brief)] if has_picks else []
    charts.append(_curves(data, setting, aimed, replace(heading, name="search")))
    title = tr("What else {setting} changes", setting=quantity(measured.setting_name(data, setting)))
    return charts + ([_curves(data, setting, others, Titled("measures", title))] if others else [])
