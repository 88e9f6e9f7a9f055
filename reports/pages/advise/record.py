"""Words the review of a recorded game."""

from dataclasses import replace

from montecard.reports.charts import Curves, Panel, Series
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import axis_for, figure_text, point_at
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr, tr_n

FEWEST_LISTED, COURSE_STEPS, BAD_FITS = 8, 8, 0.25


def _finding(data: Data) -> str:
    seat, count, mistakes = data["seat"], data["situations"], [each for each in data["choices"] if each["is_mistake"]]
    if not mistakes:
        return tr("No choice of seat {seat} was clearly a mistake, out of {count}.", seat=seat, count=count)
    worst = mistakes[0]
    return joined(
        tr(
            'The costliest choice was "{move}" (choice {number}, at line {line}).',
            move=advice.named(data, worst["name"]),
            number=worst["number"],
            line=worst["line"],
        ),
        tr(
            '"{move}" was better by {amount}.',
            move=advice.named(data, worst["other"]),
            amount=advice.amount(data["metric"], worst["loss"]),
        ),
        tr_n(
            "Seat {seat} made {n} clear mistake, out of {count}.",
            "Seat {seat} made {n} clear mistakes, out of {count}.",
            len(mistakes),
            seat=seat,
            count=count,
        ),
    )


def _not_judged(data: Data) -> str:
    if not (lines := data.get("not_judged")):
        return ""
    return tr(
        "From line {line} on, no choice is judged: the game has no take_back, and is too long to weigh the others' "
        "play without one.",
        line=lines[0],
    )


def _grids(data: Data) -> list[Grid]:
    metric, costly = data["metric"], [each for each in data["choices"] if each["loss"]["value"] > 0]
    rows = [
        [
            f"{each['line']}",
            advice.named(data, each["name"]),
            advice.named(data, each["other"])
            if each["is_mistake"]
            else tr("{choice} (not clear)", choice=advice.named(data, each["other"])),
            *(figure_text(metric, figure)[0] for figure in (each, each["other_value"])),
            *advice.change_cells(metric, each["loss"]),
        ]
        for place, each in enumerate(costly)
        if place < FEWEST_LISTED or each["is_mistake"]
    ]
    header = [tr("Line"), tr("Your move"), tr("Better move"), tr(metric["label"]), tr("With the better")]
    return [Grid(tr("The costliest choices"), [*header, tr("It gains"), tr("95% interval")], rows, 3)] if rows else []


def _course(data: Data, in_order: list[Data]) -> Grid:
    """The chart in a few figures, for a terminal."""
    places = sorted({round(step * (len(in_order) - 1) / (COURSE_STEPS - 1)) for step in range(COURSE_STEPS)})
    figures = [figure_text(data["metric"], in_order[place])[0] for place in places]
    header = [tr("Line"), *(str(in_order[place]["line"]) for place in places)]
    return Grid(tr("Over the game"), header, [[tr(data["metric"]["label"]), *figures]])


def _chart(data: Data, in_order: list[Data]) -> Curves:
    label, lines = tr(data["metric"]["label"]), [each["line"] for each in in_order]
    # Several choices on one line are spread over it.
    ats = [line + lines[:place].count(line) / lines.count(line) for place, line in enumerate(lines)]
    points = [point_at(at, each, each["is_mistake"]) for at, each in zip(ats, in_order, strict=True)]
    title = tr("Seat {seat} after each of its choices", seat=data["seat"])
    axis = replace(axis_for(data["metric"], [data["player_count"]]), label=label)
    return Curves("game", title, tr("Line of the record"), [Panel(axis, [Series(label, points)])], tr("clear mistake"))


def _warnings(data: Data, in_order: list[Data]) -> list[str]:
    warnings = []
    if few := wording.listed(dict.fromkeys(each["line"] for each in in_order if each["worlds"]["are_few"])):
        warnings.append(
            tr("Few worlds carry the weight at these lines: {lines}. The intervals allow for that.", lines=few)
        )
    if not data["can_weigh"]:
        warnings.append(tr("This game has no take_back, so hidden cards are not weighed by how the others played."))
    if sum(each["worlds"]["fit_badly"] for each in in_order) > BAD_FITS * len(in_order):
        warnings.append(tr(advice.BAD_FIT))
    return warnings


def page(data: Data) -> Page:
    in_order = sorted(data["choices"], key=lambda each: each["number"])
    rows = [advice.flat({**each, "worlds": each["worlds"]["count"]}) for each in data["choices"]]
    return Page(
        title=tr("{game}: the review of seat {seat}", game=tr(data["game_title"]), seat=data["seat"]),
        finding=joined(_finding(data), _not_judged(data)),
        warnings=wording.warnings(data) + _warnings(data, in_order),
        notes=[tr("Each choice is judged by what the seat could know then, and not by how the cards fell.")],
        grids=[*_grids(data), _course(data, in_order)],
        charts=[_chart(data, in_order)],
        tables={"choices": rows, "options": [*map(advice.flat, data["options"])]},
        conditions=advice.conditions(data),
        command=data["command"],
        method=[tr(advice.WORLDS_METHOD), tr("A mistake is clear if it stands out even among so many choices.")],
    )
