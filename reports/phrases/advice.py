"""What the pages of `advise` share."""

from itertools import groupby

from montecard.reports.charts import Axis, Forest
from montecard.reports.phrases import wording
from montecard.reports.phrases.measured import figure_text, in_full, point_at
from montecard.reports.phrases.wording import Data

MOST_DRAWN = 15
BAD_FIT = (
    "The others made moves that their strategies seldom would, whatever their cards, so their play said little "
    "about those cards. Name strategies that are more like them with -p."
)
WORLDS_METHOD = (
    "Each move is played out in the same worlds: ways in which the unseen cards may lie, "
    "weighed by how the others played."
)


def amount(metric: Data, difference: Data) -> str:
    """The size of a difference, such as "2.1 points (1.8 to 2.4)"."""
    sign = -1 if difference["value"] < 0 else 1
    ends = [None, None] if difference["low"] is None else sorted(sign * difference[end] for end in ("low", "high"))
    size = {"value": sign * difference["value"], "low": ends[0], "high": ends[1]}
    value, interval = (text.replace("%", "") for text in figure_text(metric, size))
    return f"{value}{' points' * metric['percent']}" + f" ({interval})" * (interval != "exact")


def change_cells(metric: Data, difference: Data) -> list[str]:
    """A difference and its interval, as two cells of a grid."""
    if not (difference["value"] or difference["low"]):
        return ["", ""]
    return [text.replace("%", "") for text in figure_text(metric, difference, signed=True)]


def change_axis(metric: Data, label: str) -> Axis:
    return Axis(label, metric["percent"], 0, change=True)


def headline(data: Data) -> str:
    best, *others = data["options"]
    if not others:
        return f'There is only one option, "{best["name"]}"'
    if data["is_clear"]:
        return f'The best choice is "{best["name"]}"'
    rivals = [
        each["name"]
        for each in others
        if each["behind"]["low"] is None or each["behind"]["low"] <= 0 <= each["behind"]["high"]
    ]
    if len(rivals) > 1:
        return f'"{best["name"]}" does best, but {len(rivals)} other choices may be as good'
    return f'"{best["name"]}" does best, but "{rivals[0]}" may be as good'


def finding(data: Data) -> str:
    metric, (best, *others) = data["metric"], data["options"]
    told = f"{headline(data)}. With it, your {metric['label'].lower()} is {in_full(metric, best)}."
    return told + "".join(
        f' It beats "{each["name"]}" by {amount(metric, each["behind"])}.' for each in others[:1] if data["is_clear"]
    )


def options_chart(data: Data) -> Forest:
    metric = data["metric"]
    points = [point_at(each["name"], each, place == 0) for place, each in enumerate(data["options"][:MOST_DRAWN])]
    return Forest("options", headline(data), Axis(metric["label"], metric["percent"]), points)


def flat(row: Data) -> dict[str, object]:
    """A row with each figure within it as three cells."""
    cells = {name: value for name, value in row.items() if not isinstance(value, dict | list)}
    for name, figure in row.items():
        if isinstance(figure, dict):
            cells |= {name: figure["value"], f"{name}_low": figure["low"], f"{name}_high": figure["high"]}
    return cells


def conditions(data: Data) -> list[str]:
    you, *others = data["players"]
    field = wording.listed(name for name, _ in groupby(others))
    return wording.conditions(data, f"you play on as {you}" + f", the others as {field}" * bool(others))
