"""The report page of a tuning that evened out the cards of a sheet."""

from collections.abc import Iterator

from montecard.analyses.results.tuning import TunedPick, TuneResult
from montecard.analyses.stats.intervals import win_rate_margin
from montecard.reports.charts import Axis, Curves, Panel, Series
from montecard.reports.numbers import RATE, figure_cells, known, side_of
from montecard.reports.page import NOTHING, Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.pages.balance.cards import MOST_SHOWN, worth
from montecard.reports.pages.balance.flags import percentage_points
from montecard.reports.pages.tune.findings import fresh_figure
from montecard.reports.phrases import measured, wording
from montecard.reports.sentences import first_sentence
from montecard.sim.language import msg, tr


def _finding(answer: TunedPick) -> Finding:
    if not (cards := answer["cards"]):
        return say("unmeasured", "The pick is only the leader so far, and was not measured on fresh seeds.")
    before, after = (
        percentage_points(each["value"]) for each in (cards["spread_before"], answer["measures"]["card_spread"])
    )
    if not cards["changes"]:
        said = msg("No change was found that evens the cards out. Their worths lie {before} apart.")
        return say("cards_unchanged", said, before=before)
    found = say_n(
        "cards_evened",
        "Changing {n} value takes the gap between the best and the worst card from {before} to {after}.",
        "Changing {n} values takes the gap between the best and the worst card from {before} to {after}.",
        len(cards["changes"]),
        before=before,
        after=after,
    )
    doubt = say("no_gain", "The pick does not do clearly better than doing nothing.")
    saved = say("sheet_saved", "The new sheet is {path}.", path=cards["sheet"]) if cards["sheet"] else NOTHING
    return paragraph(found, doubt if side_of(cards["gain"]) <= 0 else NOTHING, saved)


def _steps(answer: TunedPick) -> list[str]:
    changes = answer["cards"]["changes"] if answer["cards"] else []
    return [tr('Change the {column} of "{card}" from {before} to {after}.', **each) for each in changes]


def _worths(answer: TunedPick) -> TextGrid:
    cards = known(answer["cards"])
    after = {row["name"]: figure_cells(RATE, worth(row), is_change=True) for row in cards["after"]}
    rows = [
        [row["name"], figure_cells(RATE, worth(row), True)[0], *after.get(row["name"], ("-", ""))]
        for row in cards["before"]
    ]
    title = tr(
        "What each card adds to the chance of winning, in percentage points, with {players} players",
        players=answer["players"],
    )
    return TextGrid(title, [tr("Card"), tr("Before"), tr("Now"), tr("95% interval")], rows)


def _chart(answer: TunedPick) -> Curves:
    cards = known(answer["cards"])
    order = [row["name"] for row in cards["before"]]
    series = [
        Series(name, [wording.point_at(card, own[card]) for card in order if card in own])
        for name, rows in ((tr("Before"), cards["before"]), (tr("Now"), cards["after"]))
        for own in [{row["name"]: worth(row) for row in rows}]
    ]
    panel = Panel(Axis(tr("Worth"), True, 0, change=True), series if cards["changes"] else series[:1])
    title = wording.fitting(first_sentence(_finding(answer))[0], tr("How the cards' worths changed"))
    return Curves("cards", title, tr("Card"), [panel], subtitle=wording.player_count(answer["players"]))


def _others(data: TuneResult) -> TextGrid:
    measures = data["measures"][1:]
    rows = [[str(each["players"]), *(fresh_figure(one, each) for one in measures)] for each in data["answers"]]
    header = [tr("Players"), *(measured.label(data, each) for each in measures)]
    return TextGrid(tr("The pick, on fresh seeds, with 95% intervals"), header, rows if measures else [])


def _what_remains(answer: TunedPick) -> list[Finding]:
    """The note on a spread that is still clearly large enough to matter."""
    if (
        not (cards := answer["cards"])
        or side_of(answer["measures"]["card_spread"], win_rate_margin(answer["players"])) <= 0
    ):
        return []
    said = msg(
        'What remains is the gap between "{best}" and "{worst}". A step of 1 in a small value may overshoot: with all '
        "the scores doubled and a wider range, finer steps can be tried."
    )
    return [say("gap_remains", said, best=cards["after"][0]["name"], worst=cards["after"][-1]["name"])]


def _notes(data: TuneResult, main: TunedPick) -> Iterator[Finding]:
    yield from _what_remains(main)
    if data["adapts"]:
        yield say("trained_afresh", "Each sheet was measured on fresh seeds, among players who were trained for it.")
    if main["cards"] and main["cards"]["sheet"]:
        yield say("command", "To see all that the new sheet changes: {command}", command=main["cards"]["command"])
    for other in (each for each in data["answers"] if each is not main):
        yield paragraph(wording.labelled(wording.player_count(other["players"]), _finding(other)), *_steps(other))
    yield from measured.notes(data)


def page(data: TuneResult, warnings: list[Finding], tables: dict[str, Rows]) -> Page:
    """Builds the page: the cells to change, and the cards' worths before and after."""
    main = next(each for each in data["answers"] if each["best"] == data["best"])
    checked = [each for each in data["answers"] if each["cards"]]
    changes = [{"players": each["players"], **row} for each in checked for row in known(each["cards"])["changes"]]
    return Page(
        title=tr("{game}: evening out the cards", game=tr(data["game_title"])),
        finding=_finding(main),
        steps=_steps(main),
        warnings=warnings,
        notes=list(_notes(data, main)),
        grids=non_empty(*map(_worths, checked), _others(data)),
        charts=[_chart(main)] if main["cards"] and len(main["cards"]["before"]) <= MOST_SHOWN else [],
        tables=tables | {"changes": changes},
        conditions=wording.conditions(data, measured.strategies(data)),
    )
