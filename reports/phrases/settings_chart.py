"""What the charts of sweeps and tunings share: settings as dimensions, and measures as axes and points."""

from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results.shared import Figure, MeasureInfo, Values
from montecard.analyses.results.tuning import DoNothing, Varied
from montecard.reports.charts import Axis, Level, Point, Reading
from montecard.reports.numbers import with_detail
from montecard.reports.phrases.measured import Varying, is_numeric, label, settings_in_words
from montecard.reports.phrases.names import capital, player_name, value_name
from montecard.reports.phrases.wording import point_at, share_of
from montecard.sim.language import tr


def levels_of(data: Varying, settings: Sequence[Varied], values: Values) -> dict[str, Level]:
    """A point's level in each of some settings."""
    levels = {}
    for setting in settings:
        name, value = setting["name"], values[setting["name"]]
        at = value if is_numeric(setting) else value_name(data, name, value)
        levels[name] = Level(at, settings_in_words(data, {name: value}))
    return levels


def axis_of(data: Varying, measure: MeasureInfo, idle: Sequence[DoNothing]) -> Axis:
    """A measure's axis. Its line for doing nothing is that of the `idle` player or, with none, of the usual rules."""
    nothing = with_detail(tr("doing nothing"), player_name(data, idle[0]["strategy"])) if idle else tr("usual rules")
    return Axis(capital(label(data, measure)), measure["percent"], idle_label=nothing)


def point_of(data: Varying, measure: MeasureInfo, figure: Figure, players: int, idle: Figure | None = None) -> Point:
    """A measure's figure as a point, with its fair share if it is a win rate."""
    share = share_of(data, players) if measure["share"] else None
    return replace(point_at(None, figure), share=share, idle=idle and idle["value"])


def shown(measure: MeasureInfo, readings: list[Reading]) -> list[Reading]:
    """A measure's readings as they are drawn. A seat advantage that is 0 only here and there is drawn at its least."""
    if measure["name"] != "seat_advantage" or len({bool(each.point.value) for each in readings}) < 2:
        return readings
    axis = replace(readings[0].axis, label=tr("{measure}, at least", measure=readings[0].axis.label))
    return [Reading(each.levels, axis, replace(each.point, value=each.point.low, idle=None)) for each in readings]
