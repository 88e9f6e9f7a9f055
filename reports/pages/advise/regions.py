"""Words where a choice is best, for advice that is split by features (`advise --by`)."""

import math
from collections.abc import Sequence
from itertools import combinations, groupby, product
from typing import NamedTuple, cast

from montecard.analyses.results.advice import FeatureAxis, SituationCell, SituationResult
from montecard.reports.charts.grammar import PLAYERS
from montecard.reports.numbers import is_clear, span, widened
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.phrases import advice, condition_name, wording
from montecard.reports.phrases.grammar import in_digits, phrase, quantity
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.reports.phrases.rules import plain_order
from montecard.sim.language import msg, tr

MOST_LISTED = 3  # values of a feature in a sentence; more are given as a range


def axes_of(data: SituationResult) -> dict[int, FeatureAxis]:
    """The features after --by that can vary at one table, by their places among a cell's bins."""
    return {place: axis for place, axis in enumerate(data["by"]) if axis["name"] != PLAYERS}


def feature_name(data: SituationResult, axis: FeatureAxis) -> str:
    """What a player calls a feature after --by."""
    return display_name(data, "feature", axis["name"])


def bin_names(data: SituationResult, axis: FeatureAxis) -> list[str]:
    """The name of each of a feature's bins: a value, or a range of them."""
    return [
        value_name(data, axis["name"], each["name"] if axis["is_named"] else each["least"])
        if each["least"] == each["most"]
        else span(in_digits(each["least"]), in_digits(each["most"]))
        for each in axis["bins"]
    ]


def _differ(one: SituationCell, other: SituationCell) -> bool:
    """Whether two cells clearly have different best choices, or best actions."""
    if one["is_clear"] and other["is_clear"]:
        return one["options"][0]["name"] != other["options"][0]["name"]
    return len({one["clear_action"], other["clear_action"]} - {None}) > 1


def _deciding(data: SituationResult) -> list[FeatureAxis]:
    """The features on which the best choice was seen to depend: each alone if that can be told, or else both."""
    pairs = [(one["bins"], other["bins"]) for one, other in combinations(data["cells"], 2) if _differ(one, other)]
    steps = {tuple(axis for axis, place in enumerate(one) if place != other[axis]) for one, other in pairs}
    places = {step[0] for step in steps if len(step) == 1} or {place for step in steps for place in step}
    return [axis for place, axis in enumerate(data["by"]) if place in places]


def _values(data: SituationResult, place: int, cells: Sequence[SituationCell]) -> str:
    """The values of one feature that some cells cover, such as "cards in the pile: 1 to 9"."""
    axis, met = data["by"][place], sorted({cell["bins"][place] for cell in cells})
    values = span(in_digits(axis["bins"][met[0]]["least"]), in_digits(axis["bins"][met[-1]]["most"]))
    if axis["is_named"] or len(met) <= MOST_LISTED or met[-1] - met[0] >= len(met):
        values = wording.listed((bin_names(data, axis)[at] for at in met), "or")
    return wording.labelled(feature_name(data, axis), values)


class Stretch(NamedTuple):
    """Values of a feature, from `least` to `most`. An end is infinite if nothing beyond it was met."""

    least: float
    most: float


def _is_sure(data: SituationResult, cell: SituationCell, comparisons: int) -> bool:
    """Whether a cell's best choice is clear of the natural alternative even among so many cells, or is that one."""
    best = cell["options"][0]
    return data["baseline"] in (None, best["name"]) or is_clear(widened(best["gain"], comparisons))


def _stretches(data: SituationResult, pays: bool, counts: int = 1) -> list[Stretch]:
    """The stretches of a sole numeric feature in which the action is clearly best, or clearly is not."""
    if len(axes := axes_of(data)) != 1 or any(axis["is_named"] for axis in axes.values()):
        return []
    ((place, axis),), cells, found = axes.items(), data["cells"], []
    for verdict, group in groupby(cells, lambda cell: cell["clear_action"] and cell["clear_action"] == data["action"]):
        run = list(group)
        if verdict is pays and any(_is_sure(data, cell, counts * len(cells)) for cell in run):
            least = -math.inf if run[0] is cells[0] else axis["bins"][run[0]["bins"][place]]["least"]
            most = math.inf if run[-1] is cells[-1] else axis["bins"][run[-1]["bins"][place]]["most"]
            found.append(Stretch(least, most))
    return found


def _stretch(parts: Sequence[SituationResult], pays: bool, counts: int = 1) -> Stretch | None:
    """The longest stretch in which the action is clearly best, or clearly is not, at all of some player counts."""
    shared = [Stretch(-math.inf, math.inf)]
    for part in parts:
        pairs = product(shared, _stretches(part, pays, counts))
        shared = [Stretch(max(one.least, other.least), min(one.most, other.most)) for one, other in pairs]
        shared = [each for each in shared if each.least <= each.most]
    return max(shared, key=lambda each: each.most - each.least, default=None)


def _pays(data: SituationResult, stretch: Stretch | None, pays: bool) -> Finding:
    """The sentence on where the action pays, or does not. Nothing else is known there, so it is an average."""
    if not stretch:
        return NOTHING
    (axis,), order = axes_of(data).values(), plain_order(data, data["action"])
    ends = {"==": stretch.least} if stretch.least == stretch.most else {">=": stretch.least, "<=": stretch.most}
    tests = " and ".join(f"{axis['name']} {sign} {end:g}" for sign, end in ends.items() if math.isfinite(end))
    where = (
        phrase("when {condition}", condition=condition_name(data, tests))
        if tests
        else phrase("whatever {feature}", feature=quantity(feature_name(data, axis)))
    )
    if pays:
        return say("pays", "On average, it pays to {order} {where}.", order=order, where=where, stretch=stretch)
    return say(
        "does_not_pay", "On average, it does not pay to {order} {where}.", order=order, where=where, stretch=stretch
    )


def always_best(data: SituationResult) -> str:
    """The name of the choice, or else of the action, that is best wherever one clearly is. Empty if there is none."""
    moves = {advice.named(data, cell["options"][0]["name"]) for cell in data["cells"] if cell["is_clear"]}
    actions = {display_name(data, "action", cell["clear_action"]) for cell in data["cells"] if cell["clear_action"]}
    is_one_move = len(moves) == 1 and all(cell["is_clear"] for cell in data["cells"] if cell["clear_action"])
    return moves.pop() if is_one_move else actions.pop() if len(actions) == 1 and not _deciding(data) else ""


def finding(data: SituationResult) -> Finding:
    """What the features say of the best choice, and nothing of values that were not played."""
    if stretches := paragraph(*(_pays(data, _stretch([data], pays), pays) for pays in (True, False))):
        return stretches
    if deciding := _deciding(data):
        features = wording.listed(quantity(feature_name(data, axis)) for axis in deciding)
        return say("depends", "The best choice depends on {features}.", features=features)
    played = tr(
        "Played: {values}.", values=tr("; ").join(_values(data, at, data["cells"]) for at in range(len(data["by"])))
    )
    if not (best := always_best(data)):
        return paragraph(say("never_clear", "No choice is clearly best in any case that was played."), played)
    is_all_clear = all(cell["clear_action"] for cell in data["cells"])
    said = (
        msg('"{best}" is best in every case that was played.')
        if is_all_clear
        else msg('Wherever one choice is clearly best, it is "{best}".')
    )
    return paragraph(say("one_best", said, best=capital(best) if is_all_clear else best), played)


def _best_at(data: SituationResult, counts: int) -> str:
    """The choice, or else the action, that is clearly best at one of so many player counts. Empty if none is."""
    best, *others = data["options"]
    rivals = [each for each in others if each["behind"]["value"] is not None]
    close = [each for each in rivals if not is_clear(widened(each["behind"], counts))]
    has_other_actions = any(each["action"] != best["action"] for each in rivals)
    if not rivals or any(each["action"] != best["action"] or not has_other_actions for each in close):
        return ""
    return display_name(data, "action", best["action"]) if close else advice.named(data, best["name"])


def _players(data: SituationResult) -> int:
    return cast(int, data["player_count"])


def best_by_players(parts: Sequence[SituationResult]) -> Finding:
    """Which choice is best at each player count, over all cases together."""
    best = {_players(part): _best_at(part, len(parts)) for part in parts}
    verdicts = {
        count: say("best_choice", 'The best choice is "{best}".', best=name)
        if name
        else say("never_clear", "No choice is clearly best.")
        for count, name in best.items()
    }
    if len(set(best.values())) == 1 and (name := best[_players(parts[0])]):
        return say("best_choice", 'On average, the best choice is "{best}" at every player count.', best=name)
    lead = say("depends", "The best choice depends on {features}.", features=tr("the number of players"))
    return paragraph(lead if len(set(best.values()) - {""}) > 1 else "", *by_players.grouped(verdicts))


def finding_by_players(parts: Sequence[SituationResult]) -> Finding:
    """What holds at every player count at which the situation arose, and then where else the action pays."""
    if not axes_of(parts[0]):
        return best_by_players(parts)
    good, bad = (_stretch(parts, pays, len(parts)) for pays in (True, False))
    each_good = {_players(part): _stretch([part], True, len(parts)) for part in parts}
    own = {count: _pays(parts[0], each, True) for count, each in each_good.items() if each != good}
    if shared := paragraph(_pays(parts[0], good, True), _pays(parts[0], bad, False)):
        return paragraph(shared, tr("That holds at every player count."), *by_players.grouped(own))
    features = dict.fromkeys(quantity(feature_name(part, axis)) for part in parts for axis in _deciding(part))
    lead = (
        say("depends", "The best choice depends on {features}.", features=wording.listed(features)) if features else ""
    )
    return paragraph(lead, *by_players.grouped(own)) or best_by_players(parts)
