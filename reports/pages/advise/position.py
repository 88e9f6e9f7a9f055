"""Words advice on one position."""

from montecard.reports.page import Grid, Page
from montecard.reports.phrases import advice, wording
from montecard.reports.phrases.measured import is_clear
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr

MOST_TURNS = 3


def _note(data: Data) -> str:
    fixed = "; ".join(f"{key}: {value}" for key, value in data["assumed"].items() if value is not None)
    drawn = "; ".join(key for key, value in data["assumed"].items() if value is None)
    return joined(
        tr("You are seat {seat}.", seat=data["seat"]),
        fixed and tr("What you left out was assumed to be: {lines}.", lines=fixed),
        drawn and tr("The figures are averages over what you left out: {keys}.", keys=drawn),
    )


def _turn(data: Data, line: Data) -> str:
    told = {"line": line["line"], "move": advice.named(data, line["name"])}
    if not is_clear(line["gain"]):
        return tr('With "{line}", "{move}" does about as well.', **told)
    return tr(
        'With "{line}", "{move}" is better by {amount}.', **told, amount=advice.amount(data["metric"], line["gain"])
    )


def _finding(data: Data) -> str:
    if not (lines := data.get("turning_lines")):
        return advice.finding(data)
    turns = [_turn(data, each) for each in lines[:MOST_TURNS]]
    keys = wording.listed(f'"{each["key"]}"' for each in lines)
    return joined(
        advice.finding(data), tr("But the choice depends on what you left out: add {keys}.", keys=keys), *turns
    )


def _warnings(worlds: Data) -> list[str]:
    few = tr(
        "Few worlds carry the weight: the {count:,} that were played count as {effective:,}. "
        "The intervals allow for that.",
        count=worlds["count"],
        effective=worlds["effective"],
    )
    return [few] * worlds["are_few"] + [tr(advice.BAD_FIT)] * worlds["fit_badly"]


def page(data: Data) -> Page:
    metric, options = data["metric"], data["options"]
    rows = [[*advice.option_cells(data, each), f"{each['worlds']:,}"] for each in options[: advice.MOST_DRAWN]]
    title = tr("Every move")
    if len(rows) < len(options):
        title = tr("The best {shown} of {count} moves", shown=len(rows), count=len(options))
    return Page(
        title=tr("{game}: one position", game=tr(data["game_title"])),
        finding=_finding(data),
        warnings=wording.warnings(data) + _warnings(data["worlds"]),
        notes=[_note(data)],
        grids=[Grid(title, [*advice.option_header(metric), tr("Worlds")], rows)],
        charts=[advice.options_chart(data)],
        tables={"options": [*map(advice.flat, options)]},
        conditions=advice.conditions(data),
        command=data["command"],
        method=[tr(advice.WORLDS_METHOD)],
    )
