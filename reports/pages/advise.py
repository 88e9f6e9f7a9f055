"""The report pages of `advise`, which finds the best move: in a position, a recorded game or a kind of situation."""

from collections.abc import Iterator
from itertools import combinations

from montecard.analyses.results import advice as results
from montecard.analyses.results.advice import FeatureAxis, JudgedChoice, PositionResult, ReviewResult, SituationResult
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Chart, Curves, HeatMap, HeatSheet, Panel, Point, Series
from montecard.reports.numbers import alone, figure_cells, in_full, is_clear, known, percent, significant, span
from montecard.reports.page import Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import axis_for
from montecard.reports.phrases.names import display_name, player_name
from montecard.reports.phrases.wording import point_at
from montecard.sim.language import msg, tr, tr_n

MOST_TURNS = 3
FEWEST_LISTED, COURSE_STEPS, BAD_FITS = 8, 8, 0.25
FEW_SITUATIONS = 200
MOST_LISTED = 3  # values of a feature in a title; more are given as a range
FEWEST_DRAWN = 30  # a cell with fewer situations would only stretch the scale


def _assumptions(data: PositionResult) -> Iterator[Finding]:
    yield say("your_seat", "You are seat {seat}.", seat=data["seat"])
    if fixed := "; ".join(f"{key}: {value}" for key, value in data["assumed"].items() if value is not None):
        yield say("assumed", "What you left out was assumed to be: {lines}.", lines=fixed)
    if drawn := "; ".join(key for key, value in data["assumed"].items() if value is None):
        yield say("averaged", "The figures are averages over what you left out: {keys}.", keys=drawn)


def _turns(data: PositionResult) -> Iterator[str]:
    """Sentences on the lines that the user left out of the position, and that would change the best move."""
    if keys := wording.listed(f'"{each["key"]}"' for each in data["turning_lines"]):
        yield say("depends_on_missing", "But the choice depends on what you left out: add {keys}.", keys=keys)
    for each in data["turning_lines"][:MOST_TURNS]:
        said = msg('With "{line}", "{move}" does about as well.')
        if is_clear(each["gain"]):
            said = msg('With "{line}", "{move}" is better by {amount}.')
        move, amount = advice.named(data, each["name"]), advice.amount(data["metric"], each["gain"])
        yield tr(said, line=each["line"], move=move, amount=amount)


def _position_warnings(data: PositionResult) -> Iterator[Finding]:
    if (worlds := data["worlds"])["are_few"]:
        yield say(
            "few_worlds",
            "Few worlds carry the weight: the {count:,} that were played count as {effective:,}. "
            "The intervals allow for that.",
            **worlds,
        )
    if worlds["fit_badly"]:
        yield say("bad_fit", advice.BAD_FIT)


def _position_page(data: PositionResult) -> Page:
    """Builds the page on the best move in a position, and on what was assumed about it."""
    metric, options = data["metric"], data["options"]
    rows = [[*advice.option_cells(data, each), f"{each['worlds']:,}"] for each in options[: advice.MOST_DRAWN]]
    title = tr("Every move")
    if len(rows) < len(options):
        title = tr("The best {shown} of {count} moves", shown=len(rows), count=len(options))
    return Page(
        title=tr("{game}: one position", game=tr(data["game_title"])),
        finding=paragraph(advice.finding(data), *_turns(data)),
        warnings=[*wording.warnings(data), *_position_warnings(data)],
        notes=[paragraph(*_assumptions(data))],
        grids=[TextGrid(title, [*advice.option_header(metric), tr("Worlds")], rows)],
        charts=[advice.options_chart(data)],
        tables={"options": [*map(advice.flat, options)]},
        conditions=advice.conditions(data),
        method=[tr(advice.WORLDS_METHOD)],
    )


def _review_finding(data: ReviewResult) -> Iterator[Finding]:
    told = {"seat": data["seat"], "count": data["situations"]}
    if mistakes := [each for each in data["choices"] if each["is_mistake"]]:
        worst, said = mistakes[0], msg('The costliest choice was "{move}" (choice {number}, at line {line}).')
        yield say("costliest", said, move=advice.named(data, worst["name"]), number=worst["number"], line=worst["line"])
        better, loss = advice.named(data, worst["other"]), advice.amount(data["metric"], worst["loss"])
        yield say("better_move", '"{move}" was better by {amount}.', move=better, amount=loss)
        yield say_n(
            "mistakes",
            "Seat {seat} made {n} clear mistake, out of {count}.",
            "Seat {seat} made {n} clear mistakes, out of {count}.",
            len(mistakes),
            **told,
        )
    else:
        yield say("no_mistake", "No choice of seat {seat} was clearly a mistake, out of {count}.", **told)
    if data["not_judged"]:
        yield say(
            "not_judged",
            "From line {line} on, no choice is judged: the game has no take_back, and is too long to weigh the others' "
            "play without one.",
            line=data["not_judged"][0],
        )


def _costliest(data: ReviewResult) -> TextGrid:
    metric, rows = data["metric"], []
    for place, each in enumerate(each for each in data["choices"] if known(each["loss"]["value"]) > 0):
        if place < FEWEST_LISTED or each["is_mistake"]:
            moves = advice.named(data, each["name"]), advice.named(data, each["other"], each["is_mistake"])
            figures = alone(metric, each), alone(metric, each["other_value"])
            rows.append([str(each["line"]), *moves, *figures, *advice.change_cells(metric, each["loss"])])
    header = [tr("Line"), tr("Your move"), tr("Better move"), tr(metric["label"]), tr("With the better")]
    return TextGrid(tr("The costliest choices"), [*header, tr("It gains"), tr("95% interval")], rows, 3)


def _course(data: ReviewResult, in_order: list[JudgedChoice]) -> TextGrid:
    """A small table of the seat's prospects over the game, which stands in for the chart in a terminal."""
    places = sorted({round(step * (len(in_order) - 1) / (COURSE_STEPS - 1)) for step in range(COURSE_STEPS)})
    figures = [alone(data["metric"], in_order[place]) for place in places]
    header = [tr("Line"), *(str(in_order[place]["line"]) for place in places)]
    return TextGrid(tr("Over the game"), header, [[tr(data["metric"]["label"]), *figures]])


def _course_chart(data: ReviewResult, in_order: list[JudgedChoice]) -> Curves:
    lines, counts = [each["line"] for each in in_order], data["player_count"]
    # Several choices on one line are spread over it.
    ats = [line + lines[:place].count(line) / lines.count(line) for place, line in enumerate(lines)]
    points = [point_at(at, each, each["is_mistake"]) for at, each in zip(ats, in_order, strict=True)]
    title = tr("Seat {seat} after each of its choices", seat=data["seat"])
    axis = axis_for(data, data["metric"], counts if isinstance(counts, list) else [counts])
    panel = Panel(axis, [Series(axis.label, points)])
    return Curves("game", title, tr("Line of the record"), [panel], tr("clear mistake"))


def _review_warnings(data: ReviewResult, in_order: list[JudgedChoice]) -> Iterator[Finding]:
    if few := wording.listed(dict.fromkeys(each["line"] for each in in_order if each["worlds"]["are_few"])):
        said = msg("Few worlds carry the weight at these lines: {lines}. The intervals allow for that.")
        yield say("few_worlds", said, lines=few)
    if not data["can_weigh"]:
        yield say("unweighed", "This game has no take_back, so hidden cards are not weighed by how the others played.")
    if sum(each["worlds"]["fit_badly"] for each in in_order) > BAD_FITS * len(in_order):
        yield say("bad_fit", advice.BAD_FIT)


def _review_page(data: ReviewResult) -> Page:
    """Builds the page that reviews a recorded game: the costliest choice, and the seat's chances over time."""
    in_order = sorted(data["choices"], key=lambda each: each["number"])
    rows = [advice.flat({**each, "worlds": each["worlds"]["count"]}) for each in data["choices"]]
    note = say("no_hindsight", "Each choice is judged by what the seat could know then, and not by how the cards fell.")
    return Page(
        title=tr("{game}: the review of seat {seat}", game=tr(data["game_title"]), seat=data["seat"]),
        finding=paragraph(*_review_finding(data)),
        warnings=[*wording.warnings(data), *_review_warnings(data, in_order)],
        notes=[note],
        grids=non_empty(_costliest(data), _course(data, in_order)),
        charts=[_course_chart(data, in_order)],
        tables={"choices": rows, "options": [*map(advice.flat, data["options"])]},
        conditions=advice.conditions(data),
        method=[tr(advice.WORLDS_METHOD), tr("A mistake is clear if it stands out even among so many choices.")],
    )


def _all_possible(data: SituationResult) -> bool:
    return all(each["possible"] == 1 for each in data["options"])


def _situation_grids(data: SituationResult) -> Iterator[TextGrid]:
    metric, options = data["metric"], data["options"]
    rows = [
        [*advice.option_cells(data, each), percent(each["possible"], 0), percent(each["chosen"], 0)] for each in options
    ]
    title = tr_n("In {n:,} situation", "In {n:,} situations", data["situations"])
    yield TextGrid(title, [*advice.option_header(metric), tr("Possible"), tr("Usual")], rows)
    if not _all_possible(data):
        rows = [[advice.named(data, each["name"]), *advice.change_cells(metric, each["gain"])] for each in options]
        header = [tr("Choice"), tr("Against the usual choice"), tr("95% interval")]
        yield TextGrid(tr("Each choice where it is possible"), header, rows)
    if data["by"]:
        yield _cells_grid(data) if len(data["by"]) == 1 else _map_grid(data)


def _situation_notes(data: SituationResult) -> Iterator[Finding]:
    if (rate := known(known(data["per_game"])["value"])) >= 0.5:
        often = say("how_often", "You meet this situation {rate} times a game.", rate=significant(rate, 2))
    else:
        often = say("how_often", "You meet this situation once in {games} games.", games=significant(1 / rate, 2))
    you, figure = player_name(data, data["players"][0]), in_full(data["metric"], known(data["usual"]))
    usual = tr('"Usual" is how often {you} makes each choice, which gives {figure}.', you=you, figure=figure)
    compared = tr("Where a choice is not possible, its figure counts the usual one in its place.")
    if data.get("where_both_offered"):
        compared = tr(
            "Each choice is compared with the best one where both are on offer, and its figure follows from that."
        )
    yield paragraph(often, usual, "" if _all_possible(data) else compared)
    for action in data.get("shortlisted", ()):
        said = msg('The moves of "{action}" were tried in a first round, and only the best are listed.')
        yield say("shortlisted", said, action=action)


def _features(data: SituationResult) -> list[str]:
    return [display_name(data, "feature", axis["name"]) for axis in data["by"]]


def _has_single_values(axis: FeatureAxis) -> bool:
    return all(each["least"] == each["most"] for each in axis["bins"])


def _bin_names(axis: FeatureAxis) -> list[str]:
    return [
        tr(each["name"]) if each["least"] == each["most"] else span(f"{each['least']:g}", f"{each['most']:g}")
        for each in axis["bins"]
    ]


def _cells_grid(data: SituationResult) -> TextGrid:
    metric, names, rows = data["metric"], _bin_names(data["by"][0]), []
    for cell in data["cells"]:
        best = cell["options"][0]
        name = advice.named(data, best["name"], cell["is_clear"])
        rows.append([names[cell["bins"][0]], name, *figure_cells(metric, best), f"{cell['situations']:,}"])
    header = [*_features(data), tr("Best choice"), tr(metric["label"]), tr("95% interval"), tr("Situations")]
    return TextGrid(tr("By {feature}", feature=header[0]), header, rows, 2)


def _map_grid(data: SituationResult) -> TextGrid:
    """The best option in each cell, by its number in the grid of options."""
    down, across = map(_bin_names, data["by"])
    places = {each["name"]: place for place, each in enumerate(data["options"], 1)}
    marks = {
        tuple(cell["bins"]): f"{places[cell['options'][0]['name']]}{'?' * (not cell['is_clear'])}"
        for cell in data["cells"]
    }
    rows = [[name, *(marks.get((row, column), "") for column in range(len(across)))] for row, name in enumerate(down)]
    key = "; ".join(f"{place} {advice.named(data, name)}" for name, place in places.items())
    return TextGrid(tr("The best choice ({key}; ? not clear)", key=key), [" \\ ".join(_features(data)), *across], rows)


def _gains(data: SituationResult, name: str) -> Iterator[tuple[list[int], Figure]]:
    """The bins of each cell that offered a choice often enough to draw, and its gain there."""
    for cell in data["cells"]:
        for each in cell["options"]:
            if each["name"] == name and (each["offered"] or cell["situations"]) >= FEWEST_DRAWN:
                yield cell["bins"], each["gain"]


def _differ(one: results.SituationCell, other: results.SituationCell) -> bool:
    """Whether two cells clearly have different best choices, or best actions."""
    if one["is_clear"] and other["is_clear"]:
        return one["options"][0]["name"] != other["options"][0]["name"]
    return len({one["clear_action"], other["clear_action"]} - {None}) > 1


def _deciding(data: SituationResult) -> list[str]:
    """The features on which the best choice was seen to depend: each alone if that can be told, or else both."""
    pairs = [(one["bins"], other["bins"]) for one, other in combinations(data["cells"], 2) if _differ(one, other)]
    steps = {tuple(axis for axis, place in enumerate(one) if place != other[axis]) for one, other in pairs}
    axes = {step[0] for step in steps if len(step) == 1} or {axis for step in steps for axis in step}
    return [name for axis, name in enumerate(_features(data)) if axis in axes]


def _played(data: SituationResult) -> str:
    """The values that the cells cover, such as "pile: 1 to 9; number of players: 4"."""
    parts = []
    for place, (axis, feature) in enumerate(zip(data["by"], _features(data), strict=True)):
        met = sorted({cell["bins"][place] for cell in data["cells"]})
        values = span(f"{axis['bins'][met[0]]['least']:g}", f"{axis['bins'][met[-1]]['most']:g}")
        if axis["is_named"] or (len(met) <= MOST_LISTED and _has_single_values(axis)):
            values = wording.listed((_bin_names(axis)[at] for at in met), "or")
        parts.append(wording.labelled(feature, values))
    return "; ".join(parts)


def _by_title(data: SituationResult) -> Finding:
    if features := _deciding(data):
        return say("depends", "The best choice depends on {features}", features=wording.listed(features))
    names = [advice.named(data, cell["options"][0]["name"]) for cell in data["cells"] if cell["is_clear"]]
    names += [display_name(data, "action", cell["clear_action"]) for cell in data["cells"] if cell["clear_action"]]
    if not names:
        said = msg("No choice is clearly best in any case that was played ({values})")
        return say("never_clear", said, values=_played(data))
    return say("one_best", 'Wherever it is clear, "{best}" is best ({values})', best=names[0], values=_played(data))


def _situation_finding(data: SituationResult) -> Finding:
    if not _deciding(data):
        return advice.finding(data)
    depends = Finding(wording.sentence(_by_title(data)), _by_title(data).codes)
    return paragraph(depends, tr("What follows is for all cases together."), advice.finding(data))


def _curves(data: SituationResult, names: list[str], axis: Axis) -> Curves:
    (by,), (label,), series = data["by"], _features(data), []
    ats = [each["least"] for each in by["bins"]] if not by["is_named"] and _has_single_values(by) else _bin_names(by)
    for name in names:
        series.append(Series(advice.named(data, name), [point_at(ats[at], gain) for (at,), gain in _gains(data, name)]))
    return Curves("by", _by_title(data), label, [Panel(axis, series, series[0].name if len(series) == 1 else "")])


def _heat_map(data: SituationResult, names: list[str], axis: Axis) -> HeatMap:
    (down, across), labels, sheets = map(_bin_names, data["by"]), _features(data), []
    for name in names:
        points = {tuple(bins): point_at("", gain, is_clear(gain)) for bins, gain in _gains(data, name)}
        cells = [[points.get((row, at), Point("", None)) for at in range(len(across))] for row in range(len(down))]
        sheets.append(HeatSheet(cells, advice.named(data, name)))
    return HeatMap("by", _by_title(data), axis, labels[0], down, labels[1], across, sheets, tr("clear difference"))


def _by_charts(data: SituationResult) -> list[Chart]:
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


def _situation_tables(data: SituationResult) -> dict[str, Rows]:
    options, cells = [advice.flat(each) for each in data["options"]], []
    for cell in data["cells"]:
        places = zip(data["by"], cell["bins"], strict=True)
        bins = {f"by_{axis['name']}": axis["bins"][at]["name"] for axis, at in places}
        cells += [{**bins, "situations": cell["situations"], **advice.flat(each)} for each in cell["options"]]
    return {"options": options, "cells": cells} if data["by"] else {"options": options}


def _situation_page(data: SituationResult) -> Page:
    """Builds the page on the best choice in a kind of situation, and how it varies with the --by features."""
    game, action = tr(data["game_title"]), display_name(data, "action", data["action"])
    title, warnings, conditions = wording.labelled(game, action), wording.warnings(data), advice.conditions(data)
    if data["when"]:
        title = tr("{game}: {action} when {condition}", game=game, action=action, condition=data["when"])
    if not data["options"]:
        finding = say_n(
            "never_arose",
            "This situation never arose in {n:,} game.",
            "This situation never arose in {n:,} games.",
            data["games"],
        )
        said = msg("It may be impossible, or these players may avoid it. A larger --games looks for longer.")
        note = say("look_longer", said)
        return Page(
            title, finding, warnings=warnings, notes=[note], tables=_situation_tables(data), conditions=conditions
        )
    if data["situations"] < FEW_SITUATIONS:
        said = msg("The situation was seldom met, so these figures are rough. A larger --games finds more.")
        warnings.append(say("seldom_met", said))
    return Page(
        title=title,
        finding=_situation_finding(data),
        warnings=warnings,
        notes=list(_situation_notes(data)),
        grids=list(_situation_grids(data)),
        charts=[*_by_charts(data), advice.options_chart(data)],
        tables=_situation_tables(data),
        conditions=conditions,
        method=[tr("Each choice is played out from the same moment of the same game, on the same luck.")],
    )


def page(data: results.AdviceResult) -> Page:
    """Builds the page for advice on a position, a recorded game or a kind of situation."""
    if data["subject"] == "situation":
        return _situation_page(data)
    return _position_page(data) if data["subject"] == "position" else _review_page(data)
