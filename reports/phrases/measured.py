"""How the pages of sweeps, tunings and searches word and draw their measures and settings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from montecard.analyses.results.play import RunFigures
from montecard.analyses.results.players import ReplyResult
from montecard.analyses.results.shared import Figure, GameNaming, MeasureInfo, Values
from montecard.analyses.results.tuning import SkippedPoint, SweepResult, SweepRow, TriedPoint, TuneResult, Varied
from montecard.analyses.stats.intervals import win_rate_margin
from montecard.reports.charts import Axis, Panel, Series
from montecard.reports.numbers import flat_figure, in_points, known, significant
from montecard.reports.page import NOTHING, Finding, say, say_n
from montecard.reports.phrases.names import capital, display_name, field_name, player_name
from montecard.reports.phrases.wording import listed, settings, win_axis
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import format_value

Varying = SweepResult | TuneResult
MOST_SKIPPED_NAMED = 6


def _is_a_metric(measure: MeasureInfo) -> bool:
    """Whether a measure is one of the game's metrics, or a ratio of them, and has no label but their names."""
    return measure["label"].replace(" ", "") == measure["name"].replace(" ", "")


def label(data: GameNaming, measure: MeasureInfo) -> str:
    """A measure's label in the reader's words, for a heading or an axis."""
    metric = display_name(data, "metric", measure.get("metric", ""))
    if _is_a_metric(measure):
        return " / ".join(display_name(data, "metric", part) for part in measure["label"].split(" / "))
    if metric and measure["name"] == "length":
        return tr("Length ({metric})", metric=metric)
    if metric and measure["name"] == "length_spread":
        return tr("Spread of length ({metric})", metric=metric)
    return tr(measure["label"])


def noun(data: GameNaming, measure: MeasureInfo) -> str:
    """A measure's name within a sentence."""
    return label(data, measure) if _is_a_metric(measure) else label(data, measure).lower()


def strategies(data: Varying) -> str:
    """The strategies at the table, as a list in words."""
    return listed(dict.fromkeys(player_name(data, each) for each in data["strategies"]))


def setting_name(data: GameNaming, setting: Varied) -> str:
    """A setting in the reader's words. A placeholder that is named after a parameter is taken to stand for it."""
    kind = "parameter" if setting["kind"] in ("parameter", "placeholder") else "option"
    return display_name(data, kind, setting["name"])


def besides_players(varied: Iterable[Varied]) -> list[Varied]:
    """The settings other than the player count."""
    return [setting for setting in varied if setting["kind"] != "players"]


def is_numeric(setting: Varied) -> bool:
    """Whether all of a setting's values are numbers."""
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in setting["values"])


def sole_setting(data: GameNaming, varied: Iterable[Varied]) -> Varied | None:
    """The one number that varies besides the player count, if players have a name for it."""
    own = besides_players(varied)
    return own[0] if len(own) == 1 and is_numeric(own[0]) and setting_name(data, own[0]) != own[0]["name"] else None


def with_seats(text: str, measure: MeasureInfo, figure: Figure, runs: Sequence[RunFigures]) -> str:
    """A figure's text and, for a seat advantage that is clear, whom it favours over some runs."""
    if measure["name"] != "seat_advantage" or not figure["value"]:
        return text
    rates = [sum(seat["win_rate"] for seat in seats) for seats in zip(*(run["seats"] for run in runs), strict=True)]
    best, worst = rates.index(max(rates)), rates.index(min(rates))
    return tr("{figure} for seat {best} over seat {worst}", figure=text, best=best, worst=worst)


def amount(measure: MeasureInfo, size: float) -> str:
    """A change or a gap, to two digits."""
    return in_points(measure, significant(size * (100 if measure["percent"] else 1), 2))


def is_never_seen(measure: MeasureInfo, rows: Sequence[SweepRow | TriedPoint]) -> bool:
    """Whether a measure was 0 at every point. A seat advantage is 0 for another reason: that it is not clear."""
    figures = [row["measures"][measure["name"]] for row in rows]
    return measure["name"] != "seat_advantage" and all(each["value"] == each["low"] == 0 for each in figures)


def margin_of(data: ReplyResult) -> float:
    """The margin of a search's gain: a claim's usual one if it is about winning, and else 0."""
    return win_rate_margin(data["player_count"]) if data["metric"]["share"] else 0.0


def slight_gain(data: ReplyResult) -> Finding:
    """The sentence for a search's gain that is real, and yet not shown to pass the margin."""
    gain, margin = known(data["gain"]), margin_of(data)
    if gain["low"] is None or not 0 < gain["low"] <= margin:
        return NOTHING
    if known(gain["high"]) <= margin:
        said = msg("That makes no practical difference: it is less than the margin of {margin}.")
        return say("gain_within_margin", said, margin=amount(data["metric"], margin))
    said = msg("That gain is too close to the margin of {margin} to say that it matters.")
    return say("gain_near_margin", said, margin=amount(data["metric"], margin))


def axis_for(data: GameNaming, measure: MeasureInfo, counts: Sequence[int]) -> Axis:
    """A measure's axis, with the fair share marked for a win rate at one player count."""
    if measure["share"] and len(set(counts)) == 1:
        return win_axis(label(data, measure), counts[0])
    return Axis(label(data, measure), measure["percent"])


def panel(measure: MeasureInfo, axis: Axis, series: Sequence[Series]) -> Panel:
    """A measure's curves. A seat advantage is 0 until it is clear: where its curve would leap, its least is drawn."""
    shown = [{bool(point.value) for point in each.points} for each in series]
    if measure["name"] != "seat_advantage" or {False, True} not in shown:
        return Panel(axis, series)
    least = [replace(each, points=[replace(point, value=point.low) for point in each.points]) for each in series]
    return Panel(replace(axis, label=tr("{measure}, at least", measure=axis.label)), least)


def x_label(data: Varying, setting: Varied) -> str:
    """A setting's label on a chart. A placeholder's name says little without the place where it stands."""
    texts = [*data["strategies"], *(f"{name}={value}" for name, value in data["changed_rules"].items())]
    uses = [text for text in texts if f"{{{setting['name']}}}" in text]
    name = setting_name(data, setting)
    if setting["kind"] == "parameter":
        return tr("{setting}, of the first player alone", setting=name)
    if len(uses) == 1 and is_numeric(setting) and name == setting["name"]:
        return tr("{setting}, in {text}", setting=setting["name"], text=uses[0])
    return capital(name) if name != setting["name"] else name


def flat_point(data: Varying, values: Values, figures: Mapping[str, Figure], **more: object) -> dict[str, object]:
    """A point as a row of a table, with one type a column. A measure named as a setting is gets `mean_` before it."""
    cells: dict[str, object] = {}
    for setting in data["varied"]:
        value, kinds = values[setting["name"]], {type(each) for each in setting["values"]}
        if len(kinds) > 1:
            value = float(value) if kinds == {int, float} else format_value(value)
        cells[setting["name"]] = value
    taken, cells = set(cells), cells | more
    for name, figure in figures.items():
        cells |= flat_figure(f"mean_{name}" if name in taken else name, figure)
    return cells


def notes(data: Varying) -> Iterator[Finding]:
    """What a reader must know about the measures in a result."""
    names = [measure["name"] for measure in data["measures"]]
    if "seat_advantage" in names:
        said = msg("Seat advantage is the best seat's win rate less the worst's, and 0 where no seat is shown ahead.")
        yield say("seat_advantage_defined", said)
    if parameters := [setting["name"] for setting in data["varied"] if setting["kind"] == "parameter"]:
        yield say(
            "one_seat_varied",
            "Only the first player's {names} varied, and the other seats played as given. To vary every seat, give "
            "one -p with {example} after its name, and --vary x=...",
            names=listed(parameters),
            example=f"({parameters[0]}={{x}})",
        )
    if "skill_gap" in names:
        stronger, weaker = player_name(data, known(data["stronger"])), field_name(data, known(data["weaker"]))
        said = msg("The skill gap is the win rate of one {stronger} among {weaker}.")
        yield say("skill_gap_defined", said, stronger=stronger, weaker=weaker)
    if any(each["kind"] == "rule" and each["values"][1:] for each in data["varied"]) and not data["adapts"]:
        yield say("not_adapted", "The strategies did not adapt to the rules that were varied. Without -p, they do.")


def skipped_warnings(skipped: Sequence[SkippedPoint]) -> Iterator[Finding]:
    """The warning about the points that cannot be played, if there are any."""
    if skipped:
        named = [settings(each["values"]) for each in skipped[:MOST_SKIPPED_NAMED]]
        yield say_n(
            "points_skipped",
            "Left out {n:,} point that cannot be played ({named}). It fails {reason}",
            "Left out {n:,} points that cannot be played ({named}). The first fails {reason}",
            len(skipped),
            named="; ".join([*named, "..."] if len(named) < len(skipped) else named),
            reason=skipped[0]["reason"],
        )
