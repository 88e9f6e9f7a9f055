"""The charts of `advise`: what each choice is worth, by the player count and by the features after --by."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from montecard.analyses.results.advice import FeatureAxis, PositionResult, SituationResult
from montecard.reports.charts import (
    Axis,
    Chart,
    Level,
    Reading,
    Readings,
    Titled,
)
from montecard.reports.charts.grammar import PLAYERS, arranged, heat_map, level
from montecard.reports.page import paragraph
from montecard.reports.pages import by_players
from montecard.reports.pages.advise.regions import axes_of, bin_names, feature_name
from montecard.reports.phrases import advice, condition_name, wording
from montecard.reports.phrases.names import capital
from montecard.reports.phrases.wording import point_at
from montecard.sim.language import msg, tr

FEWEST_DRAWN = 30  # a cell with fewer situations would only stretch the scale
CHOICE = "choice"


def _share(data: SituationResult | PositionResult) -> float | None:
    return wording.share_of(data, cast(int, data["player_count"])) if data["metric"]["share"] else None


def _where(data: SituationResult | PositionResult) -> str:
    """The sentence on the situation that was asked about, if there was a condition."""
    if data["subject"] == "position" or not data["when"]:
        return ""
    return tr("This is for when {condition}.", condition=condition_name(data, data["when"]))


def _at_count(data: SituationResult | PositionResult) -> dict[str, Level]:
    return {PLAYERS: by_players.level_of(cast(int, data["player_count"]))}


def options_chart(parts: Sequence[SituationResult | PositionResult], title: str) -> Chart:
    """The best choices, beside the fair share and what the player's usual choice gives."""
    metric, items = parts[0]["metric"], []
    axis = Axis(tr(metric["label"]), metric["percent"], idle_label=tr("your usual choice"))
    for part in parts:
        usual = part["usual"]["value"] if part["subject"] == "situation" and part["usual"] else None
        for place, each in enumerate(part["options"][: advice.MOST_DRAWN]):
            is_best = not (place or parts[1:]) and part["is_clear"]
            point = replace(point_at(None, each, is_best), share=_share(part), idle=usual)
            items.append(Reading({**_at_count(part), CHOICE: level(advice.named(part, each["name"]))}, axis, point))
    readings = Readings((by_players.dimension() if parts[1:] else {}) | {CHOICE: tr("Choice")}, items, is_ordered=True)
    return arranged(Titled("options", title, subtitle=_where(parts[0])), readings, tr("clearly best"))


def _bin_levels(data: SituationResult, axis: FeatureAxis, is_on_a_line: bool) -> list[Level]:
    """A feature's bins as levels. On a line, a range of values stands at their mean."""
    names, means = bin_names(data, axis), [each["mean"] for each in axis["bins"]]
    are_numbers = is_on_a_line and not axis["is_named"] and all(name[:1] in "-0123456789" for name in names)
    ats = [mean if are_numbers and mean is not None else name for mean, name in zip(means, names, strict=True)]
    return [Level(at, wording.labelled(feature_name(data, axis), name)) for at, name in zip(ats, names, strict=True)]


def _baseline(data: SituationResult) -> str:
    """What counts as doing nothing: the natural alternative, or else the usual choice."""
    return advice.named(data, data["baseline"]) if data["baseline"] else tr("your usual choice")


def _gain_axis(data: SituationResult) -> Axis:
    said = msg("Chance of winning gained") if data["metric"]["percent"] else msg("Difference in score")
    return Axis(
        tr(said), data["metric"]["percent"], 0, tr('the same as "{choice}"', choice=_baseline(data)), change=True
    )


def _gains(data: SituationResult, is_on_a_line: bool) -> Iterator[Reading]:
    """Each choice's gain in each cell that offered it often enough to draw."""
    bins = {place: _bin_levels(data, axis, is_on_a_line) for place, axis in axes_of(data).items()}
    names = [each["name"] for each in data["options"] if each["name"] != data["baseline"]]
    for name, cell in itertools.product(names, data["cells"]):
        option = next((each for each in cell["options"] if each["name"] == name), None)
        if option and (option["offered"] or cell["situations"]) >= FEWEST_DRAWN:
            levels = {data["by"][place]["name"]: own[cell["bins"][place]] for place, own in bins.items()}
            levels |= {**_at_count(data), CHOICE: level(advice.named(data, name))}
            yield Reading(levels, _gain_axis(data), replace(point_at(None, option["gain"]), share=_share(data)))


def by_charts(parts: Sequence[SituationResult], title: str) -> list[Chart]:
    """The chart of what each choice gains, along one feature or as heat maps over two, if there is any to draw."""
    data, features = (
        parts[0],
        {axis["name"]: capital(feature_name(parts[0], axis)) for axis in axes_of(parts[0]).values()},
    )
    if not (items := [each for part in parts for each in _gains(part, len(features) == 1)] if features else []):
        return []
    choices = {each.levels[CHOICE].name for each in items}
    sole = tr('The chart shows what "{choice}" gains.', choice=min(choices)) * (len(choices) == 1)
    above = tr('Above 0, a choice does better than "{choice}".', choice=_baseline(data)) * (data["metric"]["sign"] > 0)
    heading = Titled("by", title, subtitle=paragraph(_where(data), sole, above))
    readings = Readings(features | {CHOICE: tr("Choice")} | by_players.dimension(), items, is_ordered=True)
    if len(features) == 1:
        return [arranged(heading, readings)]
    rows, columns = features
    return [heat_map(heading, readings, rows, columns)]
