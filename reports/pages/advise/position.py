"""Words advice on one position."""

from montecard.reports.page import Grid, Page
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import figure_text
from montecard.reports.phrases.wording import Data


def _notes(data: Data) -> list[str]:
    fixed = "; ".join(f"{key}: {value}" for key, value in data["assumed"].items() if value is not None)
    drawn = "; ".join(key for key, value in data["assumed"].items() if value is None)
    notes = [f"You are seat {data['seat']}."]
    notes += [f"These lines were left out, and so were assumed. {fixed}."] * bool(fixed)
    return [" ".join(notes + [f"These were filled in at random: {drawn}."] * bool(drawn))]


def _warnings(worlds: Data) -> list[str]:
    few = f"Few worlds carry the weight: the {worlds['count']:,} that were played count as {worlds['effective']:,}."
    return [f"{few} The intervals allow for that."] * worlds["are_few"] + [advice.BAD_FIT] * worlds["fit_badly"]


def page(data: Data) -> Page:
    metric, options = data["metric"], data["options"]
    header = ["Move", metric["label"], "95% interval", "Against the best", "95% interval", "Worlds"]
    rows = [
        [each["name"], *figure_text(metric, each), *advice.change_cells(metric, each["behind"]), f"{each['worlds']:,}"]
        for each in options[: advice.MOST_DRAWN]
    ]
    title = "Moves" if len(rows) == len(options) else f"The best {len(rows)} of {len(options)} moves"
    return Page(
        title=f"{data['game_title']}: one position",
        finding=advice.finding(data),
        warnings=wording.warnings(data) + _warnings(data["worlds"]),
        notes=_notes(data),
        grids=[Grid(title, header, rows)],
        charts=[advice.options_chart(data)],
        tables={"options": [*map(advice.flat, options)]},
        conditions=advice.conditions(data),
        command=data["command"],
        method=[advice.WORLDS_METHOD],
    )
