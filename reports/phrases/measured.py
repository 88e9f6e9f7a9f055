"""How the pages of sweeps and tunings word and draw a measure.

A `measure` is an entry of a result's `measures`, and a `figure` has `value`, `low` and `high`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from montecard.analyses.stats.intervals import win_rate_margin
from montecard.reports.charts import Axis, Panel, Point, Series
from montecard.reports.numbers import points
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.parsing.values import format_value

NO_FIGURE = {"value": None, "low": None, "high": None}


def with_human_labels(data: Data) -> Data:
    """The result, with each measure's label in the reader's words, and with a `noun` for sentences."""

    def worded(measure: Data) -> Data:
        name, metric = measure["name"], display_name(data, "metric", measure.get("metric", ""))
        if measure["label"].replace(" ", "") == name.replace(" ", ""):
            label = " / ".join(display_name(data, "metric", part) for part in measure["label"].split(" / "))
            return {**measure, "label": label, "noun": label}
        if metric and name == "length":
            return {**measure, "label": tr("Length ({metric})", metric=metric)}
        if metric and name == "length_spread":
            return {**measure, "label": tr("Spread of length ({metric})", metric=metric)}
        return {**measure, "label": tr(measure["label"])}

    return {**data, "measures": list(map(worded, data["measures"]))}


def strategies(data: Data, key: str = "strategies") -> str:
    return wording.listed(
        dict.fromkeys(display_name(data, "field" if key == "against" else "strategy", each) for each in data[key])
    )


def setting_name(data: Data, setting: Data) -> str:
    """A placeholder that is named after a parameter is taken to stand for it."""
    return display_name(
        data, "parameter" if setting["kind"] in ("parameter", "placeholder") else "option", setting["name"]
    )


def sole_setting(data: Data, settings: Sequence[Data]) -> Data | None:
    """The one number that varies besides the player count, if players have a name for it."""
    own = [each for each in settings if each["kind"] != "players"]
    return own[0] if len(own) == 1 and is_numeric(own[0]) and setting_name(data, own[0]) != own[0]["name"] else None


def player_count(count: int) -> str:
    return tr_n("{n} player", "{n} players", count)


def figure_text(measure: Data, figure: Data, signed: bool = False) -> tuple[str, str]:
    """The figure, and its interval."""
    if figure["value"] is None:
        return "-", tr("undefined")
    value, interval = wording.with_interval(figure["value"], figure["low"], figure["high"], measure["percent"], signed)
    return value, tr("exact") if figure["low"] is not None and figure["low"] == figure["high"] else interval


def in_full(measure: Data, figure: Data, signed: bool = False) -> str:
    """Such as "31.7% (31.6% to 31.8%)"."""
    value, interval = figure_text(measure, figure, signed)
    is_exact = figure["low"] is not None and figure["low"] == figure["high"]
    return value if is_exact or figure["value"] is None else tr("{value} ({remark})", value=value, remark=interval)


def with_seats(text: str, measure: Data, figures: Data, runs: Sequence[Data]) -> str:
    """A figure's text and, for a seat advantage that is clear, whom it favours over some runs."""
    if measure["name"] != "seat_advantage" or not figures[measure["name"]]["value"]:
        return text
    rates = [sum(seat["win_rate"] for seat in seats) for seats in zip(*(run["seats"] for run in runs), strict=True)]
    best, worst = rates.index(max(rates)), rates.index(min(rates))
    return tr("{figure} for seat {best} over seat {worst}", figure=text, best=best, worst=worst)


def amount(measure: Data, size: float) -> str:
    """A change or a gap, to two digits."""
    return in_points(measure, wording.significant(size * (100 if measure["percent"] else 1), 2))


def is_never_seen(measure: Data, rows: Sequence[Data]) -> bool:
    """A seat advantage is 0 for another reason: that it is not clear."""
    figures = [row["measures"][measure["name"]] for row in rows]
    return measure["name"] != "seat_advantage" and all(each["value"] == each["low"] == 0 for each in figures)


def in_points(measure: Data, text: str) -> str:
    """A change in a rate is in percentage points."""
    return points(text) if measure["percent"] and text != "-" else text


def is_clear(change: Data) -> bool:
    """Whether a difference's interval leaves out 0."""
    return change["low"] is not None and (change["low"] > 0 or change["high"] < 0)


def margin_of(data: Data) -> float:
    """For the result of a search: a claim's usual margin if it is about winning, and else 0."""
    return win_rate_margin(data["player_count"]) if data["metric"]["share"] else 0.0


def slight_gain(data: Data) -> str:
    """Says so if a search's gain is real, and yet not shown to pass the margin."""
    gain, margin = data["gain"], margin_of(data)
    if gain["low"] is None or not 0 < gain["low"] <= margin:
        return ""
    if gain["high"] <= margin:
        told = msg("That makes no practical difference: it is less than the margin of {margin}.")
    else:
        told = msg("That gain is too close to the margin of {margin} to say that it matters.")
    return tr(told, margin=amount(data["metric"], margin))


def in_sentence(measure: Data) -> str:
    label = measure["label"]
    return str(measure.get("noun") or (label if label == measure["name"] else tr(label).lower()))


def axis_for(measure: Data, counts: Sequence[int]) -> Axis:
    """With the fair share marked, for a win rate at one player count."""
    if measure["share"] and len(set(counts)) == 1:
        return Axis(tr(measure["label"]), True, 1 / counts[0], tr("fair share"))
    return Axis(tr(measure["label"]), measure["percent"])


def point_at(at: Any, figure: Data, marked: bool = False, note: str = "") -> Point:
    return Point(at, figure["value"], figure["low"], figure["high"], marked, note)


def panel(measure: Data, axis: Axis, series: Sequence[Series]) -> Panel:
    """A seat advantage is given as 0 until it is clear. Where its curve would leap for that, its least is drawn."""
    shown = [{bool(point.value) for point in each.points} for each in series]
    if measure["name"] != "seat_advantage" or {False, True} not in shown:
        return Panel(axis, series)
    least = [replace(each, points=[replace(point, value=point.low) for point in each.points]) for each in series]
    return Panel(replace(axis, label=tr("{measure}, at least", measure=axis.label)), least)


def x_label(data: Data, setting: Data) -> str:
    """A placeholder's name says little without the place where it stands."""
    texts = [*data["strategies"], *(f"{name}={value}" for name, value in data["changed_rules"].items())]
    uses = [text for text in texts if f"{{{setting['name']}}}" in text]
    name = setting_name(data, setting)
    if setting["kind"] == "parameter":
        return tr("{setting}, of the first player alone", setting=name)
    if len(uses) == 1 and is_numeric(setting) and name == setting["name"]:
        return tr("{setting}, in {text}", setting=setting["name"], text=uses[0])
    return capital(name) if name != setting["name"] else name


def varies_one_seat(data: Data) -> bool:
    return any(setting["kind"] == "parameter" for setting in data["varied"])


def is_numeric(setting: Data) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in setting["values"])


def place_on(data: Data, setting: Data, value: Any) -> Any:
    """Where a value stands on a chart."""
    return value if isinstance(value, int | float) and is_numeric(setting) else value_name(data, setting["name"], value)


def flat_values(data: Data, values: Data) -> dict[str, Any]:
    """A point's values as cells of a table, with one type a column."""
    cells = {}
    for setting in data["varied"]:
        value, kinds = values[setting["name"]], {type(each) for each in setting["values"]}
        cells[setting["name"]] = (
            value if len(kinds) == 1 else float(value) if kinds == {int, float} else format_value(value)
        )
    return cells


def flat_figures(data: Data, figures: Data) -> dict[str, Any]:
    """Three cells for each measure. One that has the name of a setting gets `mean_` before it."""
    taken = {setting["name"] for setting in data["varied"]}
    return {
        f"{'mean_' * (name in taken)}{name}{ending}": figure[key]
        for name, figure in figures.items()
        for key, ending in (("value", ""), ("low", "_low"), ("high", "_high"))
    }


def notes(data: Data) -> list[str]:
    """What a reader must know about the measures in a result."""
    names, found = [measure["name"] for measure in data["measures"]], []
    if "seat_advantage" in names:
        found.append(
            tr("Seat advantage is the best seat's win rate less the worst's, and 0 where no seat is shown ahead.")
        )
    if parameters := [setting["name"] for setting in data["varied"] if setting["kind"] == "parameter"]:
        found.append(
            tr(
                "Only the first player's {names} varied, and the other seats played as given. To vary every seat, give "
                "one -p with {example} after its name, and --vary x=...",
                names=wording.listed(parameters),
                example=f"({parameters[0]}={{x}})",
            )
        )
    if "skill_gap" in names:
        rivals = {
            "stronger": display_name(data, "strategy", data["stronger"]),
            "weaker": display_name(data, "field", data["weaker"]),
        }
        found.append(tr("The skill gap is the win rate of one {stronger} among {weaker}.", **rivals))
    if any(each["kind"] == "rule" and each["values"][1:] for each in data["varied"]) and not data.get("adapts"):
        found.append(tr("The strategies did not adapt to the rules that were varied. Without -p, they do."))
    return found


def skipped_warnings(skipped: Sequence[Data]) -> list[str]:
    if not skipped:
        return []
    return [
        tr_n(
            "Left out {n:,} point that cannot be played ({named}). It fails {reason}",
            "Left out {n:,} points that cannot be played ({named}). The first fails {reason}",
            len(skipped),
            named="; ".join(wording.settings(each["values"]) for each in skipped[:6]) + "; ..." * (len(skipped) > 6),
            reason=skipped[0]["reason"],
        )
    ]
