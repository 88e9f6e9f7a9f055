"""The move names, sentences and table cells that the report pages of `advise` share."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from montecard.analyses.results.advice import AdviceMetric, AdviceResult, OptionRow, PositionResult, SituationResult
from montecard.analyses.results.shared import Figure
from montecard.reports import numbers
from montecard.reports.numbers import figure_cells, is_clear, known, with_detail
from montecard.reports.page import Finding, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.lexicon import entry
from montecard.reports.phrases.names import capital, display_name, field_name, the_player
from montecard.reports.phrases.rules import plain_order, rule_list
from montecard.sim.language import msg, tr

MOST_DRAWN = 15
NAME_PARTS = ("group", "is_outside", "test", "move", "feature", "lowest", "told", "other_told")
BAD_FIT = msg(
    "The others made moves that their strategies seldom would, whatever their cards, so their play said little "
    "about those cards. Name strategies that are more like them with -p."
)
WORLDS_METHOD = msg(
    "Each move is played out in the same worlds: ways in which the unseen cards may lie, "
    "weighed by how the others played."
)


def _options(data: AdviceResult) -> Sequence[OptionRow]:
    return data["options"]


def _group(data: AdviceResult, option: OptionRow) -> str:
    """The name of the group of moves from which a choice picks."""
    order = plain_order(data, option["action"])
    if option.get("is_outside"):
        return tr("{action}, outside the condition", action=order)
    return rule_list(data, f"{option['action']} when {option['test']}")[0] if "test" in option else tr(option["group"])


def named(data: AdviceResult, choice: str, is_clear: bool = True) -> str:
    """The display name of a move or a group of moves. Groups are looked up first, as one can look like a move."""
    if not is_clear:
        return tr("{choice} (not clear)", choice=named(data, choice))
    if data["subject"] == "position":
        choice = next((each.get("told", choice) for each in data["options"] if each["name"] == choice), choice)
    option = next((each for each in _options(data) if each["name"] == choice), None)
    if option is None or not option.keys() & {"group", "is_outside", "test"}:
        return group if (group := tr(choice)) != choice else tr(display_name(data, "move", choice))
    group = _group(data, option)
    if "group" not in option:
        return group
    if "move" in option:
        return wording.labelled(group, tr(display_name(data, "move", option["move"])))
    if "feature" not in option:
        return tr("{choice}, by your usual pick", choice=group)
    if words := entry(data, "lowest" if option["lowest"] else "highest", option["feature"]):
        return with_detail(group, words)
    feature = display_name(data, "feature", option["feature"])
    if option["lowest"]:
        return tr("{choice}, with the lowest {feature}", choice=group, feature=feature)
    return tr("{choice}, with the highest {feature}", choice=group, feature=feature)


def _met(data: AdviceResult) -> list[tuple[OptionRow, float]]:
    """The choices that were on offer together with the best one, each with its difference from that."""
    return [(each, behind) for each in _options(data)[1:] if (behind := each["behind"]["value"]) is not None]


def amount(metric: AdviceMetric, difference: Figure) -> str:
    """The size of a difference, such as "2.1 points (1.8 to 2.4)"."""
    value, low, high = known(difference["value"]), difference["low"], difference["high"]
    if value < 0 and low is not None and high is not None:
        low, high = -high, -low
    size, interval = numbers.with_interval(abs(value), low, high, metric["percent"])
    return with_detail(numbers.in_points(metric, size), interval.replace("%", ""))


def change_cells(metric: AdviceMetric, difference: Figure) -> tuple[str, str]:
    """A difference and its interval, as two cells. Both are empty for a choice compared with itself."""
    if difference["value"] is None:
        return "-", ""
    return figure_cells(metric, difference, is_change=True) if difference["value"] or difference["low"] else ("", "")


def option_header(metric: AdviceMetric) -> list[str]:
    """The headings of `option_cells`."""
    return [tr("Choice"), tr(metric["label"]), tr("95% interval"), tr("Against the best"), tr("95% interval")]


def option_cells(data: AdviceResult, option: OptionRow) -> list[str]:
    """A choice in a grid: its name, its figure, and its difference from the best."""
    metric = data["metric"]
    return [named(data, option["name"]), *figure_cells(metric, option), *change_cells(metric, option["behind"])]


def headline(data: AdviceResult) -> Finding:
    """The sentence on which choice is best, and whether another may be as good."""
    best, sign = named(data, data["options"][0]["name"]), data["metric"]["sign"]
    rivals = [each["name"] for each, behind in _met(data) if sign * behind > 0 or not is_clear(each["behind"])]
    if len(data["options"]) == 1:
        return say("only_choice", 'The only choice is "{best}".', best=best)
    if not _met(data):
        return say("never_met", '"{best}" is never on offer together with another choice.', best=capital(best))
    if not rivals:
        return say("best_choice", 'The best choice is "{best}".', best=best)
    said = msg('"{best}" does best, but "{rival}" may be as good.')
    if len(rivals) > 1:
        said = msg('"{best}" does best, but {count} other choices may be as good.')
    return say("close_choice", said, best=capital(best), count=len(rivals), rival=named(data, rivals[0]))


def finding(data: SituationResult | PositionResult) -> Finding:
    """Which choice is best, by how much if that is clear, and its figure."""
    metric, lead = data["metric"], ""
    if _met(data) and data["is_clear"]:
        nearest, _ = min(_met(data), key=lambda each: abs(each[1]))
        told = {"rival": named(data, nearest["name"]), "amount": amount(metric, nearest["behind"])}
        lead = say("lead", 'It beats "{rival}" by {amount}.', **told)
    said = msg("With it, your score is {figure}.")
    if metric["percent"]:
        said = msg("With it, your chance of winning is {figure}.")
    return paragraph(headline(data), lead, say("worth", said, figure=numbers.briefly(metric, data["options"][0])))


def flat(row: Mapping[str, object]) -> dict[str, object]:
    """A row of a table, with each figure within it as three cells."""
    cells = {name: value for name, value in row.items() if name not in NAME_PARTS and not isinstance(value, dict)}
    for name, figure in row.items():
        if isinstance(figure, dict):
            cells |= numbers.flat_figure(name, figure)
    return cells


def company(data: AdviceResult) -> str:
    """The strategies that are assumed for the user and for the others."""
    you, *others = data["players"]
    field = wording.listed(name for name, _ in groupby(field_name(data, each) for each in others))
    said = msg("you then play like {you}, among {field}") if others else msg("you then play like {you}")
    return tr(said, you=the_player(data, you), field=field)


def conditions(data: AdviceResult) -> list[str]:
    """The lines on the table that advice holds for."""
    return wording.conditions(data, company(data))
