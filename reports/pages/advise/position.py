"""The report page of `advise` on one position: the best move, and what was assumed."""

from collections.abc import Callable, Iterator

from montecard.analyses.results.advice import PositionResult
from montecard.reports.numbers import (
    is_clear,
)
from montecard.reports.page import Finding, Page, TextGrid, paragraph, say
from montecard.reports.pages.advise.charts import options_chart
from montecard.reports.phrases import advice, seat_name, wording
from montecard.sim.language import msg, tr

MOST_TURNS = 3
Wording = Callable[[str, str | None], str]  # of a position's key, alone or with its text


def _as_typed(key: str, text: str | None) -> str:
    return key if text is None else f"{key}: {text}"


def _assumptions(data: PositionResult, worded: Wording) -> Iterator[Finding]:
    yield say("your_seat", "You are in {seat}.", seat=seat_name(data["seat"]))
    if fixed := "; ".join(worded(key, value) for key, value in data["assumed"].items() if value is not None):
        yield say("assumed", "What you left out was assumed to be: {lines}.", lines=fixed)
    if drawn := "; ".join(worded(key, None) for key, value in data["assumed"].items() if value is None):
        yield say("averaged", "The figures are averages over what you left out: {keys}.", keys=drawn)


def _turns(data: PositionResult, worded: Wording) -> Iterator[str]:
    """Sentences on the lines that the user left out of the position, and that would change the best move."""
    if keys := wording.listed(f'"{worded(each["key"], None)}"' for each in data["turning_lines"]):
        yield say("depends_on_missing", "But the choice depends on what you left out: add {keys}.", keys=keys)
    for each in data["turning_lines"][:MOST_TURNS]:
        said = msg('With "{line}", "{move}" does about as well.')
        if is_clear(each["gain"]):
            said = msg('With "{line}", "{move}" is better by {amount}.')
        move, amount = advice.named(data, each["name"]), advice.amount(data["metric"], each["gain"])
        key, _, text = each["line"].partition(": ")
        yield tr(said, line=worded(key, text), move=move, amount=amount)


def _warnings(data: PositionResult) -> Iterator[Finding]:
    if (worlds := data["worlds"])["are_few"]:
        yield say(
            "few_worlds",
            "Few worlds carry the weight: the {count:,} that were played count as {effective:,}. "
            "The intervals allow for that.",
            **worlds,
        )
    if worlds["fit_badly"]:
        yield say("bad_fit", advice.BAD_FIT)


def page(data: PositionResult, worded: Wording = _as_typed) -> Page:
    """Builds the page on the best move in a position, and on what was assumed about it."""
    metric, options = data["metric"], data["options"]
    rows = [[*advice.option_cells(data, each), f"{each['worlds']:,}"] for each in options[: advice.MOST_DRAWN]]
    title = tr("Every move")
    if len(rows) < len(options):
        title = tr("The best {shown} of {count} moves", shown=len(rows), count=len(options))
    return Page(
        title=tr("{game}: one position", game=tr(data["game_title"])),
        finding=paragraph(advice.finding(data), *_turns(data, worded)),
        warnings=[*wording.warnings(data), *_warnings(data)],
        notes=[paragraph(*_assumptions(data, worded))],
        grids=[TextGrid(title, [*advice.option_header(metric), tr("Worlds")], rows)],
        charts=[options_chart([data], advice.headline(data))],
        tables={"options": [*map(advice.flat, options)]},
        conditions=advice.conditions(data),
        method=[tr(advice.WORLDS_METHOD)],
    )
