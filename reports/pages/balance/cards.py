"""The section of the `balance` page on what each card is worth."""

import math
import statistics
from collections.abc import Sequence

from montecard.analyses.results.balance import BalanceResult, CardRow
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Forest
from montecard.reports.numbers import (
    RATE,
    figure_cells,
    number,
    percent,
    widened,
)
from montecard.reports.page import NOTHING, Finding, Page, TextGrid, paragraph, say
from montecard.reports.pages.balance.flags import card_name, percentage_points
from montecard.reports.phrases import wording
from montecard.sim.language import msg, tr

MOST_SHOWN = 24  # of more cards, the best and the worst


def worth(row: CardRow) -> Figure:
    """A card's worth as a figure."""
    return {"value": row["worth"], "low": row["low"], "high": row["high"]}


def _name(data: BalanceResult, row: CardRow) -> str:
    if row["column"] and row["name"][0].isdigit():
        return tr("{column} {value}", column=card_name(data, row["column"]), value=row["name"])
    return card_name(data, row["name"])


def _ends(rows: Sequence[CardRow]) -> list[CardRow]:
    return list(rows) if len(rows) <= MOST_SHOWN else [*rows[: MOST_SHOWN // 4], *rows[-MOST_SHOWN // 4 :]]


def _best_and_worst(data: BalanceResult, rows: Sequence[CardRow]) -> Finding:
    """The sentence on the two ends, if they differ when all pairs of cards are allowed for."""
    best, worst = rows[0], rows[-1]
    top, bottom = (widened(worth(row), math.comb(len(rows), 2)) for row in (best, worst))
    if top["low"] is None or bottom["high"] is None:
        return NOTHING
    if best["worth"] - worst["worth"] <= math.hypot(best["worth"] - top["low"], bottom["high"] - worst["worth"]):
        return NOTHING
    high, low = percentage_points(best["worth"], signed=True), number(100 * worst["worth"], 1, signed=True)
    said = msg('"{best}" is worth the most ({high}), and "{worst}" the least ({low}).')
    return say("card_worths", said, best=_name(data, best), worst=_name(data, worst), high=high, low=low)


def _chart(data: BalanceResult, name: str, rows: Sequence[CardRow]) -> Forest:
    is_taken = data["card_basis"] == "taken"
    flagged = {each["subject"] for each in data["flags"] if data["players"] in each["players"]}
    dots = [
        wording.point_at(_name(data, row), worth(row), not row["column"] and row["name"] in flagged)
        for row in _ends(rows)
    ]
    band, label = None, msg("Gain in the chance of winning from being dealt it")
    if is_taken:
        label = msg("Gain in the chance of winning from taking it")
        middle = statistics.median(row["worth"] for row in data["cards"])
        limit = data["thresholds"]["strong_card"] * (data["fair_share"] or 0.5)
        band = middle - limit, middle + limit
    axis = Axis(tr(label), True, 0, band=band, band_label=tr("within the threshold") * is_taken, change=True)
    title = wording.fitting(_best_and_worst(data, rows), tr("What each card is worth"))
    return Forest(name, title, axis, dots, tr("flagged"), subtitle=wording.player_count(data["players"]))


def _grid(data: BalanceResult, title: str, rows: Sequence[CardRow]) -> TextGrid:
    header = [tr("Card"), tr("Worth"), tr("95% interval"), tr("In the final score"), tr("Win rate with it")]
    header += [tr("Picked when on offer"), tr("Mean pick number")] if data["card_basis"] == "taken" else []
    cells = [
        [
            _name(data, row),
            *figure_cells(RATE, worth(row), is_change=True),
            number(row["score"]["value"], 2, signed=True),
            percent(row["win_rate"]["value"]),
            percent(row["pick_rate"], 0),
            number(row["pick_number"], 1),
        ][: len(header)]
        for row in _ends(rows)
    ]
    return TextGrid(title if len(cells) == len(rows) else tr("The best and the worst cards"), header, cells)


def _by_count(data: BalanceResult, rows: Sequence[CardRow]) -> list[TextGrid]:
    if len(tables := data.get("by_players", [])) < 2:
        return []
    worths = [{(row["column"], row["name"]): row for row in each["cards"] + each["card_groups"]} for each in tables]
    cells = [
        [_name(data, row), *(number(100 * own[key]["worth"], 1, True) if key in own else "-" for own in worths)]
        for row in _ends(rows)
        for key in [(row["column"], row["name"])]
    ]
    header = [tr("Card"), *(wording.player_count(each["players"]) for each in tables)]
    return [TextGrid(tr("Worth at each player count"), header, cells)]


def section(data: BalanceResult) -> list[Page]:
    """The section, if the game has cards that differ. A pack of many is shown by its columns, such as the numbers."""
    if not (cards := data["cards"]):
        return []
    columns: dict[str, list[CardRow]] = {}
    for row in data["card_groups"]:
        columns.setdefault(row["column"], []).append(row)
    shown = dict(sorted(columns.items(), key=lambda each: -len(each[1]))) or {"": cards}
    main = next(iter(shown.values()))
    meaning = msg(
        "A card's worth is what being dealt it, in place of another card, adds to the chance of winning, in percentage "
        "points. These figures are for {players} players."
    )
    if data["card_basis"] == "taken":
        meaning = msg(
            "A card's worth is what taking it adds to the chance of winning, in percentage points, over the other "
            "choices on offer: the same games were played on from each choice. These figures are for {players} "
            "players. The win rate with a card says less, since it also reflects who takes it."
        )
    ends = paragraph(*(_best_and_worst(data, rows) for rows in shown.values()))
    ends = ends or say("cards_alike", "No card is shown to be worth more than another.")
    has_flag = any(each["code"].endswith("_card") for each in data["flags"] + data["near"])
    tune = say("command", "To find values that even the cards out: {command}", command=data["tune_command"])
    by_column = msg("Cards by {column}")
    grids = [_grid(data, tr(by_column, column=card_name(data, name)), columns[name]) for name in shown if name]
    return [
        Page(
            tr("What each card is worth"),
            paragraph(ends, say("worth_defined", meaning, players=data["players"])),
            notes=[tune] if has_flag and data["tune_command"] else [],
            grids=[*grids, _grid(data, tr("Cards"), cards), *_by_count(data, main)],
            charts=[_chart(data, f"cards {name}".strip(), rows) for name, rows in shown.items()],
        )
    ]
