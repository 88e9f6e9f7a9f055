"""Words advice on a kind of situation."""

from collections.abc import Iterator
from itertools import combinations

from montecard.reports import numbers
from montecard.reports.charts import Axis, Chart, Curves, HeatMap, Panel, Point, Series, Sheet
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import figure_text, in_full, is_clear, point_at
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr, tr_n

FEW_SITUATIONS = 200
MOST_LISTED = 3  # values of a feature in a title; more are given as a range
FEWEST_DRAWN = 30  # a cell with fewer situations would only stretch the scale


def _options_grid(data: Data) -> Grid:
    metric, shares = data["metric"], ("possible", "chosen")
    rows = [
        [*advice.option_cells(data, each), *(numbers.percent(each[share], 0) for share in shares)]
        for each in data["options"]
    ]
    title = tr_n("In {n:,} situation", "In {n:,} situations", data["situations"])
    return Grid(title, [*advice.option_header(metric), tr("Possible"), tr("Usual")], rows)


def _possible_grids(data: Data) -> list[Grid]:
    if all(each["possible"] == 1 for each in data["options"]):
        return []
    rows = [
        [advice.named(data, each["name"]), *advice.change_cells(data["metric"], each["gain"])]
        for each in data["options"]
    ]
    header = [tr("Choice"), tr("Against the usual choice"), tr("95% interval")]
    return [Grid(tr("Each choice where it is possible"), header, rows)]


def _notes(data: Data) -> list[str]:
    if (rate := data["per_game"]["value"]) >= 0.5:
        often = tr("You meet this situation {rate} times a game.", rate=numbers.significant(rate, 2))
    else:
        often = tr("You meet this situation once in {games} games.", games=numbers.significant(1 / rate, 2))
    usual = tr(
        '"Usual" is how often {you} makes each choice, which gives {figure}.',
        you=display_name(data, "strategy", data["players"][0]),
        figure=in_full(data["metric"], data["usual"]),
    )
    if all(each["possible"] == 1 for each in data["options"]):
        return [joined(often, usual)]
    if not data.get("where_both_offered"):
        return [
            joined(often, usual, tr("Where a choice is not possible, its figure counts the usual one in its place."))
        ]
    compared = tr(
        "Each choice is compared with the best one where both are on offer, and its figure follows from that."
    )
    return [joined(often, usual, compared)]


def _shortlisted(data: Data) -> list[str]:
    return [
        tr('The moves of "{action}" were tried in a first round, and only the best are listed.', action=action)
        for action in data.get("shortlisted", ())
    ]


def _features(data: Data) -> list[str]:
    return [display_name(data, "feature", axis["name"]) for axis in data["by"]]


def _bin_names(axis: Data) -> list[str]:
    return [
        tr(each["name"]) if each["least"] == each["most"] else numbers.span(f"{each['least']:g}", f"{each['most']:g}")
        for each in axis["bins"]
    ]


def _cells_grid(data: Data) -> Grid:
    metric, names, rows = data["metric"], _bin_names(data["by"][0]), []
    for cell in data["cells"]:
        best = cell["options"][0]
        name = advice.named(data, best["name"])
        name = name if cell["is_clear"] else tr("{choice} (not clear)", choice=name)
        rows.append([names[cell["bins"][0]], name, *figure_text(metric, best), f"{cell['situations']:,}"])
    header = [*_features(data), tr("Best choice"), tr(metric["label"]), tr("95% interval"), tr("Situations")]
    return Grid(tr("By {feature}", feature=header[0]), header, rows, 2)


def _map_grid(data: Data) -> Grid:
    """The best option in each cell, by its number in the grid of options."""
    down, across = map(_bin_names, data["by"])
    places = {each["name"]: place for place, each in enumerate(data["options"], 1)}
    marks = {
        tuple(cell["bins"]): f"{places[cell['options'][0]['name']]}{'?' * (not cell['is_clear'])}"
        for cell in data["cells"]
    }
    rows = [[name, *(marks.get((row, column), "") for column in range(len(across)))] for row, name in enumerate(down)]
    key = "; ".join(f"{place} {advice.named(data, name)}" for name, place in places.items())
    return Grid(tr("The best choice ({key}; ? not clear)", key=key), [" \\ ".join(_features(data)), *across], rows)


def _gains(data: Data, name: str) -> Iterator[tuple[Data, Data]]:
    for cell in data["cells"]:
        for each in cell["options"]:
            if each["name"] == name and (each["offered"] or cell["situations"]) >= FEWEST_DRAWN:
                yield cell, each["gain"]


def _differ(one: Data, other: Data) -> bool:
    """Whether two cells clearly have different best choices, or best actions."""
    if one["is_clear"] and other["is_clear"]:
        return bool(one["options"][0]["name"] != other["options"][0]["name"])
    return len({one["clear_action"], other["clear_action"]} - {None}) > 1


def _deciding(data: Data) -> list[str]:
    """The features on which the best choice was seen to depend: each alone if that can be told, or else both."""
    pairs = [(one["bins"], other["bins"]) for one, other in combinations(data["cells"], 2) if _differ(one, other)]
    steps = {tuple(axis for axis, place in enumerate(one) if place != other[axis]) for one, other in pairs}
    axes = {step[0] for step in steps if len(step) == 1} or {axis for step in steps for axis in step}
    return [name for axis, name in enumerate(_features(data)) if axis in axes]


def _played(data: Data) -> str:
    """The values that the cells cover, such as "pile: 1 to 9; number of players: 4"."""
    parts = []
    for place, (axis, feature) in enumerate(zip(data["by"], _features(data), strict=True)):
        met = sorted({cell["bins"][place] for cell in data["cells"]})
        low, high = axis["bins"][met[0]]["least"], axis["bins"][met[-1]]["most"]
        if axis["is_named"] or (
            len(met) <= MOST_LISTED and all(each["least"] == each["most"] for each in axis["bins"])
        ):
            values = wording.listed((_bin_names(axis)[at] for at in met), "or")
        else:
            values = numbers.span(f"{low:g}", f"{high:g}")
        parts.append(tr("{name}: {text}", name=feature, text=values))
    return "; ".join(parts)


def _finding(data: Data) -> str:
    if not _deciding(data):
        return advice.finding(data)
    return joined(
        wording.sentence(_by_title(data)), tr("What follows is for all cases together."), advice.finding(data)
    )


def _by_title(data: Data) -> str:
    if features := _deciding(data):
        return tr("The best choice depends on {features}", features=wording.listed(features))
    names = [advice.named(data, cell["options"][0]["name"]) for cell in data["cells"] if cell["is_clear"]]
    names += [display_name(data, "action", cell["clear_action"]) for cell in data["cells"] if cell["clear_action"]]
    if not names:
        return tr("No choice is clearly best in any case that was played ({values})", values=_played(data))
    return tr('Wherever it is clear, "{best}" is best ({values})', best=names[0], values=_played(data))


def _curves(data: Data, names: list[str], axis: Axis) -> Curves:
    (by,), (label,) = data["by"], _features(data)
    is_line = not by["is_named"] and all(each["least"] == each["most"] for each in by["bins"])
    ats = [each["least"] for each in by["bins"]] if is_line else _bin_names(by)
    series = [
        Series(advice.named(data, name), [point_at(ats[cell["bins"][0]], gain) for cell, gain in _gains(data, name)])
        for name in names
    ]
    return Curves("by", _by_title(data), label, [Panel(axis, series, advice.named(data, names[0]) * (len(names) == 1))])


def _heat_map(data: Data, names: list[str], axis: Axis) -> HeatMap:
    (down, across), labels, sheets = map(_bin_names, data["by"]), _features(data), []
    for name in names:
        points = {tuple(cell["bins"]): point_at("", gain, is_clear(gain)) for cell, gain in _gains(data, name)}
        cells = [[points.get((row, at), Point("", None)) for at in range(len(across))] for row in range(len(down))]
        sheets.append(Sheet(cells, advice.named(data, name)))
    return HeatMap("by", _by_title(data), axis, labels[0], down, labels[1], across, sheets, tr("clear difference"))


def _by_charts(data: Data) -> list[Chart]:
    metric, baseline = data["metric"], data["baseline"]
    names = [each["name"] for each in data["options"] if each["name"] != baseline and any(_gains(data, each["name"]))]
    if not names:
        return []
    if baseline:
        label = tr('{metric}, against "{baseline}"', metric=tr(metric["label"]), baseline=advice.named(data, baseline))
    else:
        label = tr("{metric}, against the usual choice", metric=tr(metric["label"]))
    axis = Axis(label, metric["percent"], 0, change=True)
    return [_curves(data, names, axis) if len(data["by"]) == 1 else _heat_map(data, names, axis)]


def _cell_rows(data: Data) -> Rows:
    return [
        {
            f"by_{axis['name']}": axis["bins"][place]["name"]
            for axis, place in zip(data["by"], cell["bins"], strict=True)
        }
        | {"situations": cell["situations"], **advice.flat(each)}
        for cell in data["cells"]
        for each in cell["options"]
    ]


def page(data: Data) -> Page:
    game, action, by = tr(data["game_title"]), display_name(data, "action", data["action"]), data["by"]
    title = tr("{name}: {text}", name=game, text=action)
    if data["when"]:
        title = tr("{game}: {action} when {condition}", game=game, action=action, condition=data["when"])
    warnings, conditions = wording.warnings(data), advice.conditions(data)
    if not data["options"]:
        finding = tr_n(
            "This situation never arose in {n:,} game.", "This situation never arose in {n:,} games.", data["games"]
        )
        notes = [tr("It may be impossible, or these players may avoid it. A larger --games looks for longer.")]
        tables: dict[str, Rows] = {"options": []}
        return Page(title, finding, "", warnings, notes, tables=tables, conditions=conditions, command=data["command"])
    if data["situations"] < FEW_SITUATIONS:
        warnings.append(tr("The situation was seldom met, so these figures are rough. A larger --games finds more."))
    by_grids = [_cells_grid(data) if len(by) == 1 else _map_grid(data)] if by else []
    return Page(
        title=title,
        finding=_finding(data),
        warnings=warnings,
        notes=[*_notes(data), *_shortlisted(data)],
        grids=[_options_grid(data), *_possible_grids(data), *by_grids],
        charts=[*(_by_charts(data) if by else []), advice.options_chart(data)],
        tables={"options": [*map(advice.flat, data["options"])]} | ({"cells": _cell_rows(data)} if by else {}),
        conditions=conditions,
        command=data["command"],
        method=[tr("Each choice is played out from the same moment of the same game, on the same luck.")],
    )
