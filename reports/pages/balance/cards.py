"""The section of the `balance` page on what each card is worth."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

from montecard.analyses.balance.flags import CARD_FLAGS, COOPERATIVE_SHARE
from montecard.analyses.results.balance import BalanceFlag, BalanceResult, CardRow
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
from montecard.reports.pages.balance.flags import card_name, percentage_points, tables_of
from montecard.reports.phrases import wording
from montecard.sim.language import msg, tr

MOST_SHOWN = 24  # of more cards, the best and the worst


def worth(row: CardRow) -> Figure:
    """A card's worth as a figure."""
    return {"value": row["worth"], "low": row["low"], "high": row["high"]}


def row_name(data: BalanceResult, row: CardRow) -> str:
    """A card or a group of cards as players call it."""
    if row["column"] and row["name"][0].isdigit():
        return tr("{column} {value}", column=card_name(data, row["column"]), value=row["name"])
    return card_name(data, row["name"])


def _ends(rows: Sequence[CardRow]) -> list[CardRow]:
    return list(rows) if len(rows) <= MOST_SHOWN else [*rows[: MOST_SHOWN // 4], *rows[-MOST_SHOWN // 4 :]]


def _differ(better: CardRow, worse: CardRow, cards: int) -> bool:
    """Whether one card is clearly worth more than another, when all pairs of so many cards are allowed for."""
    top, bottom = (widened(worth(row), math.comb(cards, 2)) for row in (better, worse))
    if top["low"] is None or bottom["high"] is None:
        return False
    return better["worth"] - worse["worth"] > math.hypot(better["worth"] - top["low"], bottom["high"] - worse["worth"])


def _best_and_worst(data: BalanceResult, rows: Sequence[CardRow]) -> Finding:
    """The sentence on the two ends, if they clearly differ."""
    if not _differ(best := rows[0], worst := rows[-1], len(rows)):
        return NOTHING
    high, low = percentage_points(best["worth"], signed=True), number(100 * worst["worth"], 1, signed=True)
    said = msg('With {players} players, "{best}" is worth the most ({high}), and "{worst}" the least ({low}).')
    if best["column"]:
        said = msg('By {column}, "{best}" is worth the most ({high}), and "{worst}" the least ({low}).')
    names = {"best": row_name(data, best), "worst": row_name(data, worst), "column": card_name(data, best["column"])}
    return say("card_worths", said, **names, players=data["players"], high=high, low=low)


def _flagged(flags: Sequence[BalanceFlag]) -> set[str]:
    return {each["subject"] for each in flags if each["code"] in CARD_FLAGS and each["is_close"]}


def _chart(table: BalanceResult, name: str, rows: Sequence[CardRow]) -> Forest:
    """Some cards or groups at one player count."""
    flagged, near = (_flagged(flags) for flags in (table["flags"], table["near"]))
    dots = [
        wording.point_at(
            row_name(table, row), worth(row), row["name"] in flagged, tr("near a flag") * (row["name"] in near)
        )
        for row in _ends(rows)
    ]
    axis = Axis(tr("Gain in the chance of winning from being dealt it"), True, 0, change=True)
    if table["card_basis"] == "taken":
        middle = statistics.median(row["worth"] for row in table["cards"])
        limit = table["thresholds"]["strong_card"] * (table["fair_share"] or COOPERATIVE_SHARE)
        axis = replace(
            axis, label=tr("Gain in the chance of winning from taking it"), band=(middle - limit, middle + limit)
        )
        axis = replace(axis, band_label=tr("within {gap} of the middle card", gap=number(100 * limit, 1)))
    subtitle = wording.player_count(table["players"])
    title = wording.fitting(_best_and_worst(table, rows), tr("What each card is worth"))
    return Forest(name, title, axis, dots, tr("flagged as too strong or too weak"), subtitle=subtitle)


def _charts(data: BalanceResult, shown: Mapping[str, Sequence[CardRow]]) -> list[Forest]:
    """The charts of the main player count, and the cards at each count from which a flag quotes its figures."""
    quoted = {each["at"] for each in data["flags"] + data["near"] if _flagged([each])}
    quoted -= {data["players"]} if "" in shown else set()
    main = next(each for each in tables_of(data) if each["players"] == data["players"])
    charts = [_chart(main, f"cards {name}".strip(), rows) for name, rows in shown.items()]
    others = (each for each in tables_of(data) if each["players"] in quoted)
    return charts + [_chart(each, f"cards with {each['players']}", each["cards"]) for each in others]


def _other_leaders(data: BalanceResult) -> list[Finding]:
    """The sentences on cards that clearly pass the main count's best one at other player counts."""
    usual, counts = data["cards"][0]["name"], dict[str, list[int]]()
    for table in (each for each in tables_of(data) if each["cards"]):
        best, passed = table["cards"][0], [row for row in table["cards"][1:] if row["name"] == usual]
        if passed and _differ(best, passed[0], len(table["cards"])):
            counts.setdefault(card_name(data, best["name"]), []).append(table["players"])
    said = msg('A worth depends on the number of players: with {players}, "{card}" is worth the most.')
    return [say("other_leader", said, players=wording.counts_listed(own), card=name) for name, own in counts.items()]


def _grid(data: BalanceResult, title: str, rows: Sequence[CardRow]) -> TextGrid:
    header = [tr("Card"), tr("Worth (percentage points)"), tr("95% interval")]
    header += [tr("Gain in the game's own score"), tr("Win rate with it")]
    header += [tr("Picked when on offer"), tr("Mean pick number")] if data["card_basis"] == "taken" else []
    cells = [
        [
            row_name(data, row),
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
        [row_name(data, row), *(number(100 * own[key]["worth"], 1, True) if key in own else "-" for own in worths)]
        for row in _ends(rows)
        for key in [(row["column"], row["name"])]
    ]
    header = [tr("Card"), *(wording.player_count(each["players"]) for each in tables)]
    return [TextGrid(tr("Worth at each player count, in percentage points"), header, cells)]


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
    has_flag = _flagged(data["flags"] + data["near"])
    tune = say("command", "To find values that even the cards out: {command}", command=data["tune_command"])
    by_column = msg("Cards by {column}")
    grids = [_grid(data, tr(by_column, column=card_name(data, name)), columns[name]) for name in shown if name]
    return [
        Page(
            tr("What each card is worth"),
            paragraph(ends, say("worth_defined", meaning, players=data["players"]), *_other_leaders(data)),
            notes=[tune] if has_flag and data["tune_command"] else [],
            grids=[*grids, _grid(data, tr("Cards"), cards), *_by_count(data, main)],
            charts=_charts(data, shown),
        )
    ]
