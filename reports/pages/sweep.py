"""The page of a sweep."""

import math
from dataclasses import replace
from typing import Any

from montecard.reports.charts import Forest
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.measured import (
    figure_text,
    flat_figures,
    flat_values,
    in_full,
    in_points,
    is_clear,
    is_numeric,
    with_seats,
)
from montecard.reports.phrases.names import display_name, value_name
from montecard.reports.phrases.sweep_charts import charts, finding, moves, moving, no_effect, point_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr
from montecard.sim.parsing.values import format_value

MOST_LINES = 320
MOST_MEASURES_WITH_INTERVALS = 2


def _one_point(data: Data) -> Grid:
    figures, rows = data["rows"][0]["measures"], []
    for measure in data["measures"]:
        value, interval = figure_text(measure, figures[measure["name"]])
        rows.append([measure["label"], with_seats(value, measure, figures, data["rows"][:1]), interval])
    return Grid(tr("Measures"), [tr("Measure"), tr("Value"), tr("95% interval")], rows)


def _cell(measure: Data, figure: Data, in_brief: bool) -> str:
    if not in_brief or figure["value"] is None or figure["low"] in (None, figure["high"]):
        return in_full(measure, figure)
    if figure["value"] == figure["low"] == 0:
        return tr("{figure} at most", figure=figure_text(measure, {**figure, "value": figure["high"]})[0])
    reach = max(figure["high"] - figure["value"], figure["value"] - figure["low"])
    if reach > figure["value"] >= figure["low"] >= 0 or (measure["percent"] and figure["value"] > 1 - reach):
        return in_full(measure, figure)
    return f"{figure_text(measure, figure)[0]} ±{figure_text(measure, {**figure, 'value': reach})[0]}"


def _points(data: Data) -> Grid:
    names, measures = [setting["name"] for setting in moving(data)], data["measures"]
    in_brief, rows = len(measures) > MOST_MEASURES_WITH_INTERVALS, []
    for row in data["rows"][:MOST_LINES]:
        figures = row["measures"]
        cells = [with_seats(_cell(each, figures[each["name"]], in_brief), each, figures, [row]) for each in measures]
        rows.append([*(value_name(data, name, row["values"][name]) for name in names), *cells])
    title = tr("Points, with 95% intervals")
    if len(rows) < len(data["rows"]):
        title = tr(
            "The first {shown} of {n:,} points (--json and --out give all)", shown=len(rows), n=len(data["rows"])
        )
    header = [*(measured.setting_name(data, each) for each in moving(data)), *(each["label"] for each in measures)]
    return Grid(title, header, rows, len(names))


def _starred(data: Data, changes: Data) -> list[str]:
    return [
        in_points(each, figure_text(each, changes[each["name"]], True)[0]) + " *"[is_clear(changes[each["name"]])]
        for each in data["measures"]
    ]


def _named_changes(data: Data) -> list[Grid]:
    """For one list of names, such as variants, of which the first is the yardstick."""
    settings = [each for each in moving(data) if each["kind"] != "players"]
    if len(settings) != 1 or is_numeric(settings[0]) or data["effects"]:
        return []
    name, changed = settings[0]["name"], [row for row in data["rows"] if row["changes"]][:MOST_LINES]
    rows = [
        [str(row["player_count"]), value_name(data, name, row["values"][name]), *_starred(data, row["changes"])]
        for row in changed
    ]
    first = point_name(data, data["rows"][0])
    title = tr("Change from {first} (* clear, allowing for all these comparisons)", first=first)
    header = [tr("Players"), measured.setting_name(data, settings[0]), *(each["label"] for each in data["measures"])]
    return [Grid(title, header, rows, 2)] if rows else []


def _effects(data: Data) -> list[Grid]:
    lines: dict[tuple[int, str, str], dict[str, Data]] = {}
    for row in data["effects"]:
        lines.setdefault((row["players"], row["switch"], row["with"]), {})[row["measure"]] = row
    measures = data["measures"]
    rows = [
        [
            str(count),
            " × ".join(display_name(data, "option", each) for each in (switch, other) if each),
            *_starred(data, found),
        ]
        for (count, switch, other), found in lines.items()
        if not other or any(map(is_clear, found.values()))
    ]
    title = tr(
        "What switching each on changes, and the pairs that interact (* clear, allowing for all these comparisons)"
    )
    return [Grid(title, [tr("Players"), tr("Switch"), *(each["label"] for each in measures)], rows, 2)] if rows else []


def _tables(data: Data) -> dict[str, Rows]:
    points = [
        flat_values(data, row["values"]) | {"games": row["games"]} | flat_figures(data, row["measures"])
        for row in data["rows"]
    ]
    names = [wording.settings(row["values"]) for row in data["rows"]]
    changes = [
        {"point": point, "from": names[row["baseline"]], "measure": name, **change}
        for point, row in zip(names, data["rows"], strict=True)
        for name, change in row["changes"].items()
    ]
    return {"points": points, "changes": changes, "effects": data["effects"]}


def _idle_rules(data: Data) -> list[Data]:
    """The firings of all points, for the warning about a rule that never applied."""
    return [firing for row in data["rows"] for firing in row["firings"]]


def _idle_values(data: Data, setting: Data) -> list[str]:
    """Values of a rule that left every figure as the first value did: "no effect" then only means "never used"."""
    name, (first, *others) = setting["name"], setting["values"]
    figures: dict[Any, dict[tuple[Any, ...], Any]] = {value: {} for value in setting["values"]}
    for row in data["rows"]:
        rest = tuple(value for other, value in row["values"].items() if other != name)
        figures[row["values"][name]][rest] = row["games"], row["metrics"], row["seats"]
    idle = [value for value in others if figures[value] and figures[value] == figures[first]]
    if not idle or (is_numeric(setting) and idle != others):
        return []
    what = name if idle == others else f"{name}={wording.listed(map(format_value, idle), 'or')}"
    return [
        tr(
            "With {players}, {what} changed no game at all. It may matter to players who make use of it.",
            players=measured.strategies(data),
            what=what,
        )
    ]


def _unplayed(data: Data) -> list[str]:
    points = math.prod(len(setting["values"]) for setting in data["varied"]) - len(data["skipped"])
    if (played := len(data["rows"])) == points:
        return []
    return [
        tr(
            "Only {played:,} of the {n:,} points were played, and the findings cover no others.",
            played=played,
            n=points,
        )
    ]


def _all_alike(data: Data) -> list[str]:
    """Where every seat has the varied strategy, its win rate cannot show whether that is any good."""
    if "win_rate" not in data["rows"][0]["measures"] or any(len(row["players"]) > 1 for row in data["rows"]):
        return []
    return [tr("All seats play alike, so the win rate is always the fair share. Name opponents with a second -p.")]


def _training_noise(data: Data) -> list[str]:
    """For each measure that differs from point to point by no more than twice what training again moved it."""
    found, noises = [], data.get("training_noise", {})
    for measure in (each for each in data["measures"] if noises.get(each["name"]) and moves(data, each)):
        groups = [each for each in data["extremes"] if each["measure"] == measure["name"] and each["differ"]]
        levels = [
            [data["rows"][each[end][0]]["measures"][measure["name"]] for end in ("lowest", "highest")]
            for each in groups
        ]
        effect = max(high["value"] - low["value"] for low, high in levels)
        if effect <= 2 * noises[measure["name"]]:
            found.append(
                tr(
                    "Training the players again moved {measure} by {noise}, and the points differ by {effect} at most. "
                    "So the effect may be only the noise of training.",
                    measure=measured.in_sentence(measure),
                    noise=measured.amount(measure, noises[measure["name"]]),
                    effect=measured.amount(measure, effect),
                )
            )
    return found


def _other_findings(data: Data, headline: str) -> list[str]:
    """A sentence for each measure that the headline is not about, unless a grid of changes says it better."""
    if data["effects"] or _named_changes(data) or len(data["rows"]) < 2:
        return []
    others = [measure for measure in data["measures"] if not headline.startswith(finding(data, measure))]
    sentences = [finding(data, measure) for measure in others if moves(data, measure)]
    if unmoved := [measure for measure in others if not moves(data, measure)]:
        sentences.append(no_effect(data, unmoved))
    return [joined(*sentences)] if sentences else []


def further_findings(data: Data) -> list[str]:
    """What the page's finding leaves out: a sentence for each other measure."""
    data = measured.with_human_labels(data)
    drawn = charts(data)
    titles = [chart.title for chart in drawn if chart.name.endswith("_effects")]
    return titles[1:] or _other_findings(data, next((chart.title for chart in drawn), ""))


def page(data: Data) -> Page:
    data = measured.with_human_labels(data)
    drawn, names = charts(data), wording.listed(measured.setting_name(data, setting) for setting in moving(data))
    first, figures = data["measures"][0], data["rows"][0]["measures"]
    alone = with_seats(in_full(first, figures[first["name"]]), first, figures, data["rows"][:1])
    headline = drawn[0].title if drawn else tr("{measure}: {figure}.", measure=first["label"], figure=alone)
    is_level = not drawn or (not isinstance(drawn[0], Forest) and headline == finding(data, first))
    fair = ""
    if first["share"] and is_level and isinstance(data["player_count"], int):
        fair = tr("A fair share is {share}.", share=wording.percent(1 / data["player_count"]))
    idle = [text for setting in moving(data) if setting["kind"] == "rule" for text in _idle_values(data, setting)]
    warnings = wording.warnings({**data, "firings": _idle_rules(data)})
    about = {"game": tr(data["game_title"]), "players": measured.strategies(data)}
    return Page(
        title=tr("{game}: {players}, by {settings}", **about, settings=names)
        if names
        else tr("{game}: {players}", **about),
        finding=joined(headline, fair),
        warnings=[
            *warnings[:5],
            *_unplayed(data),
            *_all_alike(data),
            *idle,
            *_training_noise(data),
            *measured.skipped_warnings(data["skipped"]),
        ],
        notes=[*_other_findings(data, headline), *measured.notes(data)],
        grids=[*_effects(data), *_named_changes(data), _points(data)] if names else [_one_point(data)],
        charts=[replace(chart, title=chart.title.removesuffix(".")) for chart in drawn],
        tables=_tables(data),
        conditions=wording.conditions(data, about["players"]),
        command=data["command"],
    )
