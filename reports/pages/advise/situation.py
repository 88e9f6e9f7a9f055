"""Words advice on a kind of situation."""

from collections.abc import Iterator

from montecard.reports.charts import Chart, Curves, HeatMap, Panel, Point, Series, Sheet
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import figure_text, in_full, is_clear, point_at
from montecard.reports.phrases.wording import Data

FEW_SITUATIONS = 200
FEWEST_DRAWN = 30  # a cell with fewer situations would only stretch the scale


def _how_often(data: Data) -> str:
    rate = data["per_game"]["value"]
    if rate >= 0.5:
        return f"You meet this situation {wording.significant(rate, 2)} times a game."
    return f"You meet this situation once in {wording.significant(1 / rate, 2)} games."


def _options_grid(data: Data) -> Grid:
    metric = data["metric"]
    header = ["Option", metric["label"], "95% interval", "Against the best", "95% interval", "Possible", "Usual"]
    rows = [
        [
            each["name"],
            *figure_text(metric, each),
            *advice.change_cells(metric, each["behind"]),
            *(wording.percent(each[share], 0) for share in ("possible", "chosen")),
        ]
        for each in data["options"]
    ]
    return Grid(f"Options, in {wording.counted(data['situations'], 'situation')}", header, rows)


def _possible_grids(data: Data) -> list[Grid]:
    if all(each["possible"] == 1 for each in data["options"]):
        return []
    rows = [[each["name"], *advice.change_cells(data["metric"], each["gain"])] for each in data["options"]]
    return [Grid("Each option where it is possible", ["Option", "Against the usual choice", "95% interval"], rows)]


def _notes(data: Data) -> list[str]:
    usual = in_full(data["metric"], data["usual"])
    notes = [f'{_how_often(data)} "Usual" is how often {data["players"][0]} takes each option, which gives {usual}.']
    if any(each["possible"] < 1 for each in data["options"]):
        notes.append("Where an option is not possible, its figure counts the usual choice in its place.")
    return notes


def _bin_names(data: Data, cell: Data) -> list[str]:
    return [axis["bins"][place]["name"] for axis, place in zip(data["by"], cell["bins"], strict=True)]


def _cells_grid(data: Data) -> Grid:
    metric, rows = data["metric"], []
    for cell in data["cells"]:
        best = cell["options"][0]
        name = best["name"] + " (not clear)" * (not cell["is_clear"])
        rows.append([*_bin_names(data, cell), name, *figure_text(metric, best), f"{cell['situations']:,}"])
    names = [axis["name"] for axis in data["by"]]
    header = [*names, "Best option", metric["label"], "95% interval", "Situations"]
    return Grid(f"By {wording.listed(names)}", header, rows, len(names) + 1)


def _map_grid(data: Data) -> Grid:
    """The best option in each cell, by its number in the grid of options."""
    down, across = data["by"]
    numbers = {each["name"]: place for place, each in enumerate(data["options"], 1)}
    marks = {
        tuple(cell["bins"]): f"{numbers[cell['options'][0]['name']]}{'?' * (not cell['is_clear'])}"
        for cell in data["cells"]
    }
    rows = [
        [each["name"], *(marks.get((row, column), "") for column in range(len(across["bins"])))]
        for row, each in enumerate(down["bins"])
    ]
    key = "; ".join(f"{number} {name}" for name, number in numbers.items())
    header = [f"{down['name']} \\ {across['name']}", *(each["name"] for each in across["bins"])]
    return Grid(f"The best option ({key}; ? not clear)", header, rows)


def _gains(data: Data, name: str) -> Iterator[tuple[Data, Data]]:
    for cell in data["cells"]:
        if cell["situations"] >= FEWEST_DRAWN:
            yield from ((cell, each["gain"]) for each in cell["options"] if each["name"] == name)


def _by_title(data: Data) -> str:
    features = wording.listed(each["name"] for each in data["by"])
    actions = {cell["clear_action"] for cell in data["cells"]} - {None}
    names = {cell["options"][0]["name"] for cell in data["cells"] if cell["is_clear"]}
    if len(actions) > 1 or len(names) > 1:
        return f"The best choice depends on {features}"
    if not actions:
        return f"No choice is clearly best at any value of {features}"
    return f'Wherever it is clear, "{(names or actions).pop()}" is best, at any value of {features}'


def _by_chart(data: Data) -> list[Chart]:
    metric, baseline = data["metric"], data["baseline"]
    names = [each["name"] for each in data["options"] if each["name"] != baseline and any(_gains(data, each["name"]))]
    if not names:
        return []
    against = f'"{baseline}"' if baseline else "the usual choice"
    axis = advice.change_axis(metric, f"{metric['label']}, against {against}")
    title = _by_title(data)
    if len(data["by"]) == 1:
        (by,) = data["by"]
        is_line = not by["is_named"] and all(each["least"] == each["most"] for each in by["bins"])
        ats = [each["least" if is_line else "name"] for each in by["bins"]]
        series = [
            Series(name, [point_at(ats[cell["bins"][0]], gain) for cell, gain in _gains(data, name)]) for name in names
        ]
        return [Curves("by", title, f"{by['name']}: {by['doc']}", [Panel(axis, series, names[0] * (len(names) == 1))])]
    down, across = ([each["name"] for each in by["bins"]] for by in data["by"])
    sheets = []
    for name in names:
        points = {tuple(cell["bins"]): point_at("", gain, is_clear(gain)) for cell, gain in _gains(data, name)}
        cells = [
            [points.get((row, column), Point("", None)) for column in range(len(across))] for row in range(len(down))
        ]
        sheets.append(Sheet(cells, f"{name} (bold where clear)"))
    return [HeatMap("by", title, axis, data["by"][0]["name"], down, data["by"][1]["name"], across, sheets)]


def _cell_rows(data: Data) -> Rows:
    features = [f"by_{axis['name']}" for axis in data["by"]]
    return [
        {
            **dict(zip(features, _bin_names(data, cell), strict=True)),
            "situations": cell["situations"],
            **advice.flat(each),
        }
        for cell in data["cells"]
        for each in cell["options"]
    ]


def page(data: Data) -> Page:
    title = f"{data['game_title']}: {data['action']}" + f" when {data['when']}" * bool(data["when"])
    warnings, conditions = wording.warnings(data), advice.conditions(data)
    if not data["options"]:
        finding = f"This situation never arose in {wording.counted(data['games'], 'game')}."
        notes = ["It may be impossible, or these players may avoid it. A larger --games looks for longer."]
        tables: dict[str, Rows] = {"options": []}
        return Page(title, finding, "", warnings, notes, tables=tables, conditions=conditions, command=data["command"])
    if data["situations"] < FEW_SITUATIONS:
        warnings.append("The situation is rare, so these figures are rough. A larger --games finds more of it.")
    by_grids = [(_cells_grid if len(data["by"]) == 1 else _map_grid)(data)] if data["by"] else []
    return Page(
        title=title,
        finding=advice.finding(data),
        warnings=warnings,
        notes=_notes(data),
        grids=[_options_grid(data), *_possible_grids(data), *by_grids],
        charts=[*(_by_chart(data) if data["by"] else []), advice.options_chart(data)],
        tables={"options": [*map(advice.flat, data["options"])]} | ({"cells": _cell_rows(data)} if data["by"] else {}),
        conditions=conditions,
        command=data["command"],
        method=["Each option is played out from the same moment of the same game, on the same luck."],
    )
