"""What the pages of `advise` share."""

from itertools import groupby

from montecard.reports import numbers
from montecard.reports.charts import Axis, Forest
from montecard.reports.phrases import wording
from montecard.reports.phrases.measured import figure_text, in_full, is_clear, point_at
from montecard.reports.phrases.names import display_name, names_in
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, msg, tr

MOST_DRAWN = 15
NAME_PARTS = ("group", "move", "feature", "lowest")
BAD_FIT = msg(
    "The others made moves that their strategies seldom would, whatever their cards, so their play said little "
    "about those cards. Name strategies that are more like them with -p."
)
WORLDS_METHOD = msg(
    "Each move is played out in the same worlds: ways in which the unseen cards may lie, "
    "weighed by how the others played."
)


def named(data: Data, choice: str) -> str:
    """A group of moves, or one move, in the reader's language. A group can look like a move, so it comes first."""
    option = next((each for each in data["options"] if each["name"] == choice and "group" in each), None)
    if option is None:
        return group if (group := tr(choice)) != choice else tr(display_name(data, "move", choice))
    group = tr(option["group"])
    if "move" in option:
        return tr("{name}: {text}", name=group, text=tr(display_name(data, "move", option["move"])))
    if "feature" not in option:
        return tr("{choice}, by your usual pick", choice=group)
    if words := names_in(data["game"]).get("lowest" if option["lowest"] else "highest", {}).get(option["feature"]):
        return tr("{name} ({detail})", name=group, detail=tr(words))
    feature = display_name(data, "feature", option["feature"])
    if option["lowest"]:
        return tr("{choice}, with the lowest {feature}", choice=group, feature=feature)
    return tr("{choice}, with the highest {feature}", choice=group, feature=feature)


def _met(data: Data) -> list[Data]:
    """The choices that were on offer together with the best one."""
    return [each for each in data["options"][1:] if each["behind"]["value"] is not None]


def amount(metric: Data, difference: Data) -> str:
    """The size of a difference, such as "2.1 points (1.8 to 2.4)"."""
    sign = -1 if difference["value"] < 0 else 1
    ends = [None, None] if difference["low"] is None else sorted(sign * difference[end] for end in ("low", "high"))
    value, interval = numbers.with_interval(sign * difference["value"], ends[0], ends[1], metric["percent"])
    size = numbers.points(value) if metric["percent"] else value
    return tr("{name} ({detail})", name=size, detail=interval.replace("%", ""))


def change_cells(metric: Data, difference: Data) -> list[str]:
    """A difference and its interval, as two cells of a grid."""
    if difference["value"] is None:
        return ["-", ""]
    if not (difference["value"] or difference["low"]):
        return ["", ""]
    return [text.replace("%", "") for text in figure_text(metric, difference, signed=True)]


def option_header(metric: Data) -> list[str]:
    return [tr("Choice"), tr(metric["label"]), tr("95% interval"), tr("Against the best"), tr("95% interval")]


def option_cells(data: Data, option: Data) -> list[str]:
    metric = data["metric"]
    return [named(data, option["name"]), *figure_text(metric, option), *change_cells(metric, option["behind"])]


def headline(data: Data) -> str:
    best, others = named(data, data["options"][0]["name"]), data["options"][1:]
    ahead = [each for each in _met(data) if data["metric"]["sign"] * each["behind"]["value"] > 0]
    rivals = [named(data, each["name"]) for each in _met(data) if each in ahead or not is_clear(each["behind"])]
    if not others:
        return tr('The only choice is "{best}".', best=best)
    if not _met(data):
        return tr('"{best}" is never on offer together with another choice.', best=best)
    if not rivals:
        return tr('The best choice is "{best}".', best=best)
    if len(rivals) > 1:
        return tr('"{best}" does best, but {count} other choices may be as good.', best=best, count=len(rivals))
    return tr('"{best}" does best, but "{rival}" may be as good.', best=best, rival=rivals[0])


def finding(data: Data) -> str:
    metric, best, others = data["metric"], data["options"][0], _met(data)
    if metric["percent"]:
        worth = tr("With it, your chance of winning is {figure}.", figure=in_full(metric, best))
    else:
        worth = tr("With it, your score is {figure}.", figure=in_full(metric, best))
    if not (others and data["is_clear"]):
        return joined(headline(data), worth)
    nearest = min(others, key=lambda each: abs(each["behind"]["value"]))
    lead = tr(
        'It beats "{rival}" by {amount}.',
        rival=named(data, nearest["name"]),
        amount=amount(metric, nearest["behind"]),
    )
    return joined(headline(data), lead, worth)


def options_chart(data: Data) -> Forest:
    metric = data["metric"]
    points = [
        point_at(named(data, each["name"]), each, place == 0) for place, each in enumerate(data["options"][:MOST_DRAWN])
    ]
    return Forest(
        "options", headline(data).rstrip(".。"), Axis(tr(metric["label"]), metric["percent"]), points, tr("best result")
    )


def flat(row: Data) -> dict[str, object]:
    """A row with each figure within it as three cells."""
    cells = {
        name: value for name, value in row.items() if name not in NAME_PARTS and not isinstance(value, dict | list)
    }
    for name, figure in row.items():
        if isinstance(figure, dict):
            cells |= {name: figure["value"], f"{name}_low": figure["low"], f"{name}_high": figure["high"]}
    return cells


def conditions(data: Data) -> list[str]:
    you, others = (
        display_name(data, "strategy", data["players"][0]),
        [display_name(data, "field", name) for name in data["players"][1:]],
    )
    if not others:
        return wording.conditions(data, tr("you play on as {you}", you=you))
    field = wording.listed(name for name, _ in groupby(others))
    return wording.conditions(data, tr("you play on as {you}, among {field}", you=you, field=field))
