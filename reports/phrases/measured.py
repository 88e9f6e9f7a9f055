"""How the pages of sweeps and tunings word and draw a measure.

A `measure` is an entry of a result's `measures`, and a `figure` has `value`, `low` and `high`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from montecard.reports.charts import Axis, Panel, Point, Series
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data
from montecard.sim.parsing.values import written

NO_FIGURE = {"value": None, "low": None, "high": None}


def figure_text(measure: Data, figure: Data, signed: bool = False) -> tuple[str, str]:
    """The figure, and its interval."""
    if figure["value"] is None:
        return "-", "undefined"
    value, interval = wording.with_interval(figure["value"], figure["low"], figure["high"], measure["percent"], signed)
    return value, "exact" if figure["low"] is not None and figure["low"] == figure["high"] else interval


def in_full(measure: Data, figure: Data, signed: bool = False) -> str:
    """Such as "31.7% (31.6% to 31.8%)"."""
    value, interval = figure_text(measure, figure, signed)
    is_exact = figure["low"] is not None and figure["low"] == figure["high"]
    return value if is_exact or figure["value"] is None else f"{value} ({interval})"


def favoured(measure: Data, figures: Data, runs: Sequence[Data]) -> str:
    """What follows a seat advantage that is clear: whom it favours, over some runs."""
    if measure["name"] != "seat_advantage" or not figures[measure["name"]]["value"]:
        return ""
    rates = [sum(seat["win_rate"] for seat in seats) for seats in zip(*(run["seats"] for run in runs), strict=True)]
    return f" for seat {rates.index(max(rates))} over seat {rates.index(min(rates))}"


def is_never_seen(measure: Data, rows: Sequence[Data]) -> bool:
    """A seat advantage is 0 for another reason: that it is not clear."""
    figures = [row["measures"][measure["name"]] for row in rows]
    return measure["name"] != "seat_advantage" and all(each["value"] == each["low"] == 0 for each in figures)


def in_points(measure: Data, text: str) -> str:
    """A change in a rate is in percentage points."""
    return text.replace("%", " points") if measure["percent"] else text


def is_clear(change: Data) -> bool:
    """Whether a difference's interval leaves out 0."""
    return change["low"] is not None and (change["low"] > 0 or change["high"] < 0)


def in_sentence(measure: Data) -> str:
    return measure["label"] if measure["label"] == measure["name"] else measure["label"].lower()


def axis_for(measure: Data, counts: Sequence[int]) -> Axis:
    """With the fair share marked, for a win rate at one player count."""
    if measure["share"] and len(set(counts)) == 1:
        return Axis(measure["label"], True, 1 / counts[0], "fair share")
    return Axis(measure["label"], measure["percent"])


def point_at(at: Any, figure: Data, marked: bool = False, note: str = "") -> Point:
    return Point(at, figure["value"], figure["low"], figure["high"], marked, note)


def panel(measure: Data, axis: Axis, series: Sequence[Series]) -> Panel:
    """A seat advantage is given as 0 until it is clear. Where its curve would leap for that, its least is drawn."""
    shown = [{bool(point.value) for point in each.points} for each in series]
    if measure["name"] != "seat_advantage" or {False, True} not in shown:
        return Panel(axis, series)
    least = [replace(each, points=[replace(point, value=point.low) for point in each.points]) for each in series]
    return Panel(replace(axis, label=f"{axis.label}, at least"), least)


def x_label(data: Data, setting: Data) -> str:
    """A placeholder's name says little without the place where it stands."""
    texts = [*data["strategies"], *(f"{name}={value}" for name, value in data["changed_rules"].items())]
    uses = [text for text in texts if f"{{{setting['name']}}}" in text]
    if setting["kind"] == "parameter":
        return f"{setting['name']}, of the first player alone"
    return f"{setting['name']}, in {uses[0]}" if len(uses) == 1 and is_numeric(setting) else setting["name"]


def varies_one_seat(data: Data) -> bool:
    return any(setting["kind"] == "parameter" for setting in data["varied"])


def is_numeric(setting: Data) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in setting["values"])


def place_on(setting: Data, value: Any) -> Any:
    """Where a value stands on a chart."""
    return value if isinstance(value, int | float) and is_numeric(setting) else written(value)


def flat_values(data: Data, values: Data) -> dict[str, Any]:
    """A point's values as cells of a table, with one type a column."""
    cells = {}
    for setting in data["varied"]:
        value, kinds = values[setting["name"]], {type(each) for each in setting["values"]}
        cells[setting["name"]] = value if len(kinds) == 1 else float(value) if kinds == {int, float} else written(value)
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
        found.append("Seat advantage is the best seat's win rate less the worst's, and 0 where no seat is shown ahead.")
    if parameters := [setting["name"] for setting in data["varied"] if setting["kind"] == "parameter"]:
        found.append(
            f"Only the first player's {wording.listed(parameters)} varied, and the other seats played as given. "
            f"To vary every seat, give one -p with ({parameters[0]}={{x}}) after its name, and --vary x=..."
        )
    if "skill_gap" in names:
        found.append(f"The skill gap is the win rate of one {data['stronger']} among {data['weaker']} players.")
    return found


def skipped_warnings(skipped: Sequence[Data]) -> list[str]:
    if not skipped:
        return []
    named = "; ".join(wording.settings(each["values"]) for each in skipped[:6]) + "; ..." * (len(skipped) > 6)
    count = wording.counted(len(skipped), "point")
    return [f"Left out {count} that cannot be played ({named}). The first fails {skipped[0]['reason']}"]
