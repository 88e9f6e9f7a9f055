"""The page of a guide."""

from montecard.reports.charts import Axis, Chart, Forest
from montecard.reports.numbers import percent, points, span
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.measured import axis_for, figure_text, margin_of, point_at, slight_gain
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.rules import gist, has_name, in_words, terms
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr, tr_n

FIGURES = ("start", "guide", "teacher")


def _is_above_0(figure: Data) -> bool:
    return figure["low"] is not None and figure["low"] > 0


def _change(data: Data, figure: Data) -> tuple[str, str]:
    """A gain and its interval."""
    value, interval = figure_text(data["metric"], figure, signed=True)
    return points(value) if data["metric"]["percent"] else value, interval.replace("%", "")


def _names(data: Data) -> dict[str, str]:
    start, teacher = (display_name(data, "strategy", data[key]) for key in ("start", "teacher"))
    return {"start": start, "teacher": teacher, "field": display_name(data, "field", data["against"])}


def _headline(data: Data) -> str:
    if not data["advice"]:
        return tr("No rule was found that helps the {start} against {field}.", **_names(data))
    if not _is_above_0(data["gain"]):
        return tr("On fresh deals, these rules were not shown to help the {start} against {field}.", **_names(data))
    before, after = (figure_text(data["metric"], data[f"{key}_figure"])[0] for key in FIGURES[:2])
    words = {"metric": display_name(data, "metric", data["metric"]["name"]), "before": before, "after": after}
    return tr_n(
        "One rule takes the {start}'s {metric} from {before} to {after} against {field}.",
        "{n} rules take the {start}'s {metric} from {before} to {after} against {field}.",
        len(data["advice"]),
        **words,
        **_names(data),
    )


def _gap(data: Data) -> str:
    share, teacher = data["gap_closed"], _names(data)["teacher"]
    words = {"teacher": teacher, "figure": figure_text(data["metric"], data["teacher_figure"])[0]}
    if not (data["advice"] and _is_above_0(data["gain"])):
        return tr("The {teacher} reaches {figure}.", **words)
    if share is None:
        return tr("The {teacher} reaches {figure}, which is no clear gain, so there is no gap to close.", **words)
    words |= {
        "share": percent(share["value"], 0),
        "interval": span(percent(share["low"], 0), percent(share["high"], 0)),
    }
    return tr("That closes {share} ({interval}) of the gap to the {teacher}, at {figure}.", **words)


def _steps(data: Data) -> list[str]:
    """Each rule in plain words, with its worth."""
    return [
        joined(words, tr("({worth})", worth=_change(data, rule["worth"])[0]) if rule["worth"] else "")
        for words, rule in zip(in_words(data), data["advice"], strict=True)
    ]


def _warnings(data: Data) -> list[str]:
    found = wording.warnings(data)
    for place, rule in enumerate(data["advice"], 1):
        if rule["worth"] and not _is_above_0(rule["worth"]):
            found.append(tr("Rule {n} was not shown to help on fresh deals.", n=place))
    for row in data["elsewhere"]:
        if row["gain"]["high"] is not None and row["gain"]["high"] < -margin_of(data):
            words = {"field": display_name(data, "field", row["field"]), "loss": _change(data, row["gain"])[0]}
            found.append(tr("Against {field}, these rules do harm: {loss}.", **words))
    return found


def _notes(data: Data) -> list[str]:
    if not data["advice"]:
        return [tr("A larger --budget finds smaller gains. Rules can use only the features that the game declares.")]
    how = tr(
        "Follow the first rule that fits. Whatever the rules leave open, play as the {start} would.", **_names(data)
    )
    worth = tr("After each rule stands its worth: what you lose if you forget that one alone.") if data["check"] else ""
    return [*terms(data), joined(how, worth), tr("The same rules as a strategy that -p takes:")]


def _grids(data: Data) -> list[Grid]:
    if not (data["advice"] and data["check"]):
        return []
    metric, interval = data["metric"], tr("95% interval")
    worths = [[str(place), rule["text"], *_change(data, rule["worth"])] for place, rule in enumerate(data["advice"], 1)]
    fields = [
        [
            display_name(data, "field", row["field"]),
            *(figure_text(metric, row[f"{key}_figure"])[0] for key in FIGURES[:2]),
            *_change(data, row["gain"]),
        ]
        for row in _fields(data)
    ]
    header = [tr("Opponents"), tr("Without the rules"), tr("With the rules"), tr("Gain"), interval]
    return [
        Grid(tr("What each rule is worth"), ["", tr("Rule"), tr("Worth"), interval], worths, 2),
        Grid(
            capital(tr("{metric} at other tables", metric=display_name(data, "metric", metric["name"]))), header, fields
        ),
    ]


def _legend(data: Data) -> list[Grid]:
    """For the words that have no plain names."""
    rows = [[word, tr(doc)] for word, doc in data["meanings"].items() if doc and not has_name(data, word)]
    return [Grid(tr("What the words mean"), [tr("Word"), tr("Meaning")], rows, 2)] if rows else []


def _fields(data: Data) -> list[Data]:
    own = {"field": data["against"], **{key: data[key] for key in ("start_figure", "guide_figure", "gain")}}
    return [own, *data["elsewhere"]]


def _charts(data: Data) -> list[Chart]:
    names = _names(data) | {"guide": tr("with the rules")}
    shown = [key for key in FIGURES if data["advice"] or key != "guide"]
    players = [point_at(names[key], data[f"{key}_figure"], key == "guide") for key in shown]
    title = _headline(data).rstrip(".。")
    charts: list[Chart] = [Forest("guide", title, axis_for(data["metric"], [data["player_count"]]), players)]
    if data["advice"]:
        rules = [
            point_at(f"{place}. {capital(gist(data, rule))}", rule["worth"])
            for place, rule in enumerate(data["advice"], 1)
        ]
        axis = Axis(tr("Worth"), data["metric"]["percent"], 0, change=True)
        charts.append(Forest("worth", tr("What each rule is worth"), axis, rules))
    return charts


def _flat(figure: Data | None, name: str) -> Data:
    return {
        name + ending: figure and figure[key] for key, ending in (("value", ""), ("low", "_low"), ("high", "_high"))
    }


def _tables(data: Data) -> dict[str, list[dict[str, object]]]:
    advice = [
        {"rule": each["text"], "words": words, **_flat(each["worth"], "worth")}
        for words, each in zip(in_words(data), data["advice"], strict=True)
    ]
    if not data["check"]:
        return {"worths": advice}
    figures = [{"name": key, **data[f"{key}_figure"]} for key in FIGURES]
    fields = [{"field": row["field"], **_flat(row["gain"], "gain")} for row in _fields(data)]
    return {"worths": advice, "figures": figures, "fields": fields}


def page(data: Data) -> Page:
    unmeasured = tr("These are the rules so far. They were not measured on fresh seeds.")
    return Page(
        title=tr("{game}: how to play", game=tr(data["game_title"])),
        finding=joined(_headline(data), slight_gain(data), _gap(data)) if data["check"] else unmeasured,
        warnings=_warnings(data),
        steps=_steps(data),
        notes=_notes(data),
        lines=[data["strategy"]] if data["advice"] else [],
        grids=_grids(data) + _legend(data),
        charts=_charts(data) if data["check"] else [],
        tables=_tables(data),
        conditions=wording.conditions(data),
        command=data["command"],
        method=[
            tr(
                "Rules were proposed by how well they agree with the {teacher}, and kept if games bore them out. "
                "All figures are from fresh deals, which the search never saw.",
                **_names(data),
            )
        ],
    )
