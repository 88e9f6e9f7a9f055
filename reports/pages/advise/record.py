"""Words the review of a recorded game."""

from montecard.reports.charts import Curves, Panel, Series
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import axis_for, figure_text, point_at
from montecard.reports.phrases.wording import Data

MOST_LISTED, BAD_FITS = 8, 0.25


def _finding(data: Data) -> str:
    choices, metric = data["choices"], data["metric"]
    mistakes = [each for each in choices if each["is_mistake"]]
    if not mistakes:
        return f"No choice of seat {data['seat']} was clearly a mistake, out of {len(choices)}."
    worst = mistakes[0]
    return (
        f"Seat {data['seat']} made {wording.counted(len(mistakes), 'clear mistake')} "
        f"in {wording.counted(len(choices), 'choice')}. "
        f'The costliest was "{worst["name"]}" at line {worst["line"]}: '
        f'"{worst["other"]}" was better by {advice.amount(metric, worst["loss"])}.'
    )


def _grid(data: Data) -> list[Grid]:
    metric, costly = data["metric"], [each for each in data["choices"] if each["loss"]["value"] > 0]
    listed = costly[: max(MOST_LISTED, sum(each["is_mistake"] for each in costly))]
    rows = [
        [
            f"{each['line']}",
            each["name"],
            each["other"] + " (not clear)" * (not each["is_mistake"]),
            *(figure_text(metric, figure)[0] for figure in (each, each["other_value"])),
            *advice.change_cells(metric, each["loss"]),
        ]
        for each in listed
    ]
    header = ["Line", "Played", "Better", "As played", "With the better", "Gain", "95% interval"]
    return [Grid(f"The costliest choices, by {metric['label'].lower()}", header, rows, 3)] if rows else []


def _chart(data: Data, in_order: list[Data]) -> Curves:
    metric = data["metric"]
    lines = [each["line"] for each in in_order]
    # Several choices on one line are spread over it.
    ats = [line + lines[:place].count(line) / lines.count(line) for place, line in enumerate(lines)]
    points = [point_at(at, each, each["is_mistake"]) for at, each in zip(ats, in_order, strict=True)]
    title = f"Seat {data['seat']} after each of its choices"
    panel = Panel(axis_for(metric, [data["player_count"]]), [Series(metric["label"], points)])
    is_ringed = any(point.marked for point in points)
    return Curves("game", title + ", with clear mistakes ringed" * is_ringed, "Line of the record", [panel])


def _warnings(data: Data, in_order: list[Data]) -> list[str]:
    few = dict.fromkeys(each["line"] for each in in_order if each["worlds"]["are_few"])
    warnings = [
        f"Few worlds carry the weight at these lines: {wording.listed(few)}. The intervals allow for that."
    ] * bool(few)
    if not data["can_weigh"]:
        return [*warnings, "This game has no `take_back`, so hidden cards are not weighed by how the others played."]
    return warnings + [advice.BAD_FIT] * (
        sum(each["worlds"]["fit_badly"] for each in in_order) > BAD_FITS * len(in_order)
    )


def page(data: Data) -> Page:
    metric, in_order = data["metric"], sorted(data["choices"], key=lambda each: each["number"])
    first, last = (figure_text(metric, in_order[place])[0] for place in (0, -1))
    rows = [advice.flat({**each, "worlds": each["worlds"]["count"]}) for each in data["choices"]]
    return Page(
        title=f"{data['game_title']}: the review of seat {data['seat']}",
        finding=_finding(data),
        warnings=wording.warnings(data) + _warnings(data, in_order),
        notes=[
            f"The {metric['label'].lower()} was {first} after its first choice, and {last} after its last. "
            "Each choice is judged by what the seat could know then, and not by how the cards fell."
        ],
        grids=_grid(data),
        charts=[_chart(data, in_order)],
        tables={"choices": rows, "options": [*map(advice.flat, data["options"])]},
        conditions=advice.conditions(data),
        command=data["command"],
        method=[advice.WORLDS_METHOD, "A mistake is clear if it stands out even among so many choices."],
    )
