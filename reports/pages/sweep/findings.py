"""What a sweep found about each measure, in sentences that say no more than its paired intervals support."""

from collections.abc import Sequence

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import Extremes, SweepResult, SweepRow, Varied
from montecard.reports.numbers import alone, is_clear, known, number, with_detail
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.phrases import measured
from montecard.reports.phrases.measured import noun, setting_name
from montecard.reports.phrases.names import capital, field_name
from montecard.reports.phrases.wording import listed, settings
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.parsing.values import format_value

MOST_NAMED = 3
_MOVES = {  # by whether the setting has a first value to start from, and whether the measure rises
    (False, False): msg("{name} lowers the {measure} by {size}."),
    (False, True): msg("{name} raises the {measure} by {size}."),
    (True, False): msg("Changing {setting} from {first} to {name} lowers the {measure} by {size}."),
    (True, True): msg("Changing {setting} from {first} to {name} raises the {measure} by {size}."),
}


def moving(data: SweepResult) -> list[Varied]:
    """The settings that have more than one value, with the player count last."""
    varied = [setting for setting in data["varied"] if len(setting["values"]) > 1]
    return sorted(varied, key=lambda setting: setting["kind"] == "players")


def point_name(data: SweepResult, row: SweepRow) -> str:
    """A point's settings as they are typed. The player count is among them only if nothing else moves."""
    names = [setting["name"] for setting in moving(data)]
    return settings({name: row["values"][name] for name in names if name != "players" or len(names) == 1})


def differing(data: SweepResult, measure: MeasureInfo) -> list[Extremes]:
    """A measure's extremes, at the player counts where two points clearly differ in it."""
    return [each for each in data["extremes"] if each["measure"] == measure["name"] and each["differ"]]


def gap(data: SweepResult, measure: MeasureInfo, group: Extremes) -> float:
    """How far the highest point of a group lies above the lowest."""
    low, high = (data["rows"][group[end][0]]["measures"][measure["name"]] for end in ("lowest", "highest"))
    return known(high["value"]) - known(low["value"])


def is_across_counts(data: SweepResult, measure: MeasureInfo) -> bool:
    """Whether a measure's points are compared as multiples of the fair share."""
    return bool(measure.get("per_share")) and [each["kind"] for each in moving(data)] == ["players"]


def _level(measure: MeasureInfo, row: SweepRow) -> str:
    figure = row["measures"][measure["name"]]
    return measured.with_seats(alone(measure, figure), measure, figure, [row])


def _at(data: SweepResult, measure: MeasureInfo, places: Sequence[int]) -> str:
    """The point at which a measure is at its extreme, and the points that may equal it."""
    level = _level(measure, row := data["rows"][places[0]])
    if is_across_counts(data, measure):
        times = number(known(row["measures"][measure["name"]]["value"]) * row["player_count"], 2)
        level = tr("{level}, or {times} times the fair share", level=level, times=times)
    others = [point_name(data, data["rows"][place]) for place in places[1:]]
    if len(places) > MOST_NAMED or (others and len(moving(data)) > 2):
        others = [tr_n("{n:,} other too close to call", "{n:,} others too close to call", len(others))]
    return listed([with_detail(point_name(data, row), level), *others], "or")


def _most_moved(data: SweepResult, measure: MeasureInfo, groups: Sequence[Extremes]) -> str:
    """The span of a measure, at the player count where that is widest."""
    widest = max(
        groups, key=lambda each: gap(data, measure, each) * (known(each["players"]) if measure.get("per_share") else 1)
    )
    rows = (data["rows"][widest[end][0]] for end in ("lowest", "highest"))
    low, high = (tr("{level} at {point}", level=_level(measure, row), point=point_name(data, row)) for row in rows)
    if len(groups) > 1:
        return tr("with {players} players, from {low} to {high}", players=widest["players"], low=low, high=high)
    return tr("from {low} to {high}", low=low, high=high)


def _causes(data: SweepResult) -> str:
    """The settings, joined by "or": that points differ does not show that each of several matters."""
    names = [setting_name(data, each) for each in measured.besides_players(moving(data))]
    return listed(names, "or") or tr("the number of players")


def no_effect(data: SweepResult, measures: Sequence[MeasureInfo]) -> Finding:
    """The sentence for measures in which no two points clearly differ."""
    relative = msg("{measure} relative to the fair share")
    nouns = [
        tr(relative, measure=noun(data, each)) if is_across_counts(data, each) else noun(data, each)
        for each in measures
    ]
    told = {"causes": _causes(data), "measures": listed(nouns, "or")}
    if all(measured.is_never_seen(each, data["rows"]) for each in measures):
        return say("never_seen", "No clear effect of {causes} on {measures}: never seen at any point.", **told)
    return say("no_effect", "No clear effect of {causes} on {measures}.", **told)


def _along(data: SweepResult, measure: MeasureInfo, setting: Varied, groups: Sequence[Extremes]) -> Finding:
    """The finding for one number that has a name. Empty unless it is about winning, or its extremes are at its ends."""
    name, rows = setting_name(data, setting), data["rows"]
    values = [format_value(row["values"][setting["name"]]) for row in rows]
    if measure["name"] == "win_rate" and 1 < len(groups) <= MOST_NAMED:
        found, most = (
            [say("win_rate_depends", "The win rate depends on the {setting}.", setting=name)],
            format_value(max(setting["values"])),
        )
        for group in groups:
            said = msg("With {players} players, no value is clearly best.")
            if group["differ"]:
                said = msg("With {players} players, the best is {values}.")
            best = listed((values[place] for place in sorted(group["highest"])), "or")
            found.append(say("best_values", said, players=group["players"], values=best))
        if any(values[place] == most for group in differing(data, measure) for place in group["highest"]):
            found.append(
                say("best_at_edge", "Nothing above {most} was tried, and that may be better still.", most=most)
            )
        return paragraph(*found)
    ends, last = (groups[0]["lowest"], groups[0]["highest"]), len(rows) - 1
    if groups[1:] or not any(0 in first and last in second for first, second in (ends, ends[::-1])):
        return NOTHING
    said = msg("{measure}: {start} when the {setting} is {first}, and {end} when it is {last}.")
    told = {"first": values[0], "start": _level(measure, rows[0]), "last": values[-1], "end": _level(measure, rows[-1])}
    return say("from_end_to_end", said, measure=capital(noun(data, measure)), setting=name, **told)


def finding(data: SweepResult, measure: MeasureInfo) -> Finding:
    """What a sweep shows about one measure."""
    groups, clear = [each for each in data["extremes"] if each["measure"] == measure["name"]], differing(data, measure)
    if not clear:
        return no_effect(data, [measure])
    if (setting := measured.sole_setting(data, moving(data))) and (sentence := _along(data, measure, setting, groups)):
        return sentence
    if len(groups) > 1:
        told = {"causes": _causes(data), "measure": noun(data, measure), "span": _most_moved(data, measure, clear)}
        if len(clear) == len(groups):
            return say("changes_at_every_count", "At every player count, {causes} changes {measure}: {span}.", **told)
        told["players"] = listed(each["players"] for each in clear)
        return say("changes_at_some_counts", "With {players} players, {causes} changes {measure}: {span}.", **told)
    top = _at(data, measure, clear[0]["highest"])
    if measure["name"] != "win_rate" or is_across_counts(data, measure):
        told = {"measure": capital(noun(data, measure)), "top": top, "bottom": _at(data, measure, clear[0]["lowest"])}
        return say("highest_and_lowest", "{measure}: highest at {top}, and lowest at {bottom}.", **told)
    field, *others = dict.fromkeys(data["strategies"][1:] or data["strategies"])
    if others or "{" in field:
        return say("highest", "The win rate is highest at {top}.", top=top)
    return say("highest", "Against {field}, the win rate is highest at {top}.", field=field_name(data, field), top=top)


def largest(data: SweepResult, measure: MeasureInfo, named: Sequence[tuple[str, Figure]], **start: str) -> Finding:
    """The largest clear change, if any. `start` has the `setting` and its `first` value, except for switches."""
    if not (clear := [(name, change) for name, change in named if is_clear(change)]):
        return NOTHING
    name, change = max(clear, key=lambda pair: abs(known(pair[1]["value"])))
    said, size = _MOVES[bool(start), known(change["value"]) > 0], alone(measure, change, is_change=True).lstrip("+-")
    others = tr_n("One more has a clear effect.", "Another {n:,} have a clear effect.", len(clear) - 1)
    found = say("largest_change", said, name=name, measure=noun(data, measure), size=size, **start)
    return paragraph(found, others if len(clear) > 1 else "")
