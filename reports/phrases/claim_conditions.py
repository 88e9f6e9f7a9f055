"""Words for when a claim holds: where its advice applies, at which tables it turns, and for which club."""

from dataclasses import replace

from montecard.analyses.claim.sequential import EQUAL
from montecard.reports.charts import Axis, Curves, Panel, Point, Series
from montecard.reports.numbers import percent, significant, span
from montecard.reports.phrases import claim_parts
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.wording import Data, listed
from montecard.sim.language import joined, msg, tr

_ON_ADVICE = {
    "everywhere": msg("There is no turning point: it is good advice wherever {condition}."),
    "nowhere": msg("There is no turning point: it is bad advice wherever {condition}."),
    "in part": msg("It is good advice at tables where {condition}, and nowhere clearly bad."),
    "not in part": msg("It is bad advice at tables where {condition}, and nowhere clearly good."),
}


def where_it_applies(data: Data, row: Data) -> str:
    if not (found := row.get("when_applies")):
        return ""
    if not (games := found["games"] // 2):
        return tr("The two strategies are the same, and never make a different move.")
    if not found["parted"]:
        return tr("It never changed a move, in {games:,} games.", games=games)
    if found["too_rare"]:
        return tr(
            "It changed a move in only {n:,} of {games:,} games: too rare to judge.", n=found["parted"], games=games
        )
    if row["applies"] < 0.02:
        often = tr("It changes a move in 1 game in {odds}.", odds=significant(1 / row["applies"], 2))
    else:
        often = tr("It changes a move in {share} of games.", share=percent(row["applies"], 0))
    if found["verdict"] == "undecided" and not claim_parts.lean(data, found):
        worth = tr(
            "In those the difference is {gap}, which is too close to call.", gap=claim_parts.in_full(data, found)
        )
    else:
        worth = tr("In those the difference is {gap}.", gap=claim_parts.in_full(data, found))
    return joined(often, worth)


def _places(turn: Data) -> list[float]:
    """The curve's levels, in what can be counted at a table if there is such a thing."""
    return [row["share" if turn["habit"] else "level"] for row in turn["curve"]]


def _range(turn: Data, *levels: float) -> str:
    low, high = (
        percent(each, int(0 < each < 0.1)) if turn["habit"] else significant(each, 3)
        for each in (min(levels), max(levels))
    )
    return low if low == high else span(low, high)


def _condition(data: Data, turn: Data, amount: str) -> str:
    if turn["habit"]:
        return tr(turn["habit"], share=amount)
    return tr("the opponents' {trait} is {amount}", trait=display_name(data, "parameter", turn["trait"]), amount=amount)


def at_level(data: Data, turn: Data, point: Data) -> str:
    """The table at one point of the curve, as a clause."""
    return _condition(data, turn, percent(point["share"], 0) if turn["habit"] else significant(point["level"], 3))


def turning(data: Data, turn: Data) -> str:
    """One sentence, which is also the chart's title."""
    places, ends, is_advice = _places(turn), turn["share"] if turn["habit"] else turn, claim_parts.is_advice(data)
    if turn["status"] == "steady":
        condition = _condition(data, turn, _range(turn, *places))
        if turn["holds"] == EQUAL:
            return tr(
                "There is no turning point: it makes no practical difference wherever {condition}.", condition=condition
            )
        if is_advice:
            return tr(_ON_ADVICE[turn["holds"]], condition=condition)
        if turn["holds"] == "everywhere":
            return tr("There is no turning point: the claim holds wherever {condition}.", condition=condition)
        return tr("There is no turning point: the claim fails wherever {condition}.", condition=condition)
    interval = _range(turn, ends["low"], ends["high"])
    if turn["status"] == "unclear":
        if not turn["holds"]:
            condition = _condition(data, turn, interval)
            if claim_parts.has_zones(data):
                return tr("No table was shown to pass the margin, of those where {condition}.", condition=condition)
            return tr("No turning point was shown, but it is too close to call where {condition}.", condition=condition)
        settled = {"condition": _condition(data, turn, _range(turn, ends["settled_from"], ends["settled_to"]))}
        if is_advice:
            return tr(_ON_ADVICE[turn["holds"]], **settled)
        if turn["holds"] == "in part":
            return tr(
                "No turning point was shown: the claim holds where {condition}, and nowhere clearly fails.", **settled
            )
        return tr(
            "No turning point was shown: the claim fails where {condition}, and nowhere clearly holds.", **settled
        )
    at = percent(ends["estimate"], 0) if turn["habit"] else significant(ends["estimate"], 2)
    if turn["habit"] and 0 < ends["estimate"] < 0.28:
        at = tr("1 in {odds}", odds=significant(round(1 / ends["estimate"]), 2))
    is_more = (turn["holds"] == "above") == (places[-1] > places[0])
    amount = tr("more than about {amount}", amount=at) if is_more else tr("less than about {amount}", amount=at)
    values = {"condition": _condition(data, turn, amount), "interval": interval}
    if turn["turns_again"]:
        return tr("The claim turns more than once. It holds where {condition} ({interval}), up to a point.", **values)
    if is_advice:
        return tr("It is good advice if {condition} (95% interval {interval}), and bad advice otherwise.", **values)
    return tr("The claim holds if {condition} (95% interval {interval}), and fails otherwise.", **values)


def turning_note(data: Data, turn: Data) -> str:
    trait = display_name(data, "parameter", turn["trait"])
    others = listed(display_name(data, "parameter", name) for name in turn["traits"] if name != turn["trait"])
    chosen = where = ""
    if others and turn["matters"]:
        chosen = tr("The opponents' {trait} seemed to matter most, ahead of {others}.", trait=trait, others=others)
    elif others:
        chosen = tr("No trait of the opponents was shown to matter. The nearest was {trait}.", trait=trait)
    if turn["status"] == "turns":
        where = tr("It turns at {trait}={level}.", trait=turn["trait"], level=significant(turn["estimate"], 2))
    how = tr(
        "The curve is from fresh games, with the same {trait} for all opponents. The search took {games:,} games.",
        trait=trait,
        games=turn["games"],
    )
    return joined(chosen, where, how)


def turning_chart(name: str, data: Data, row: Data, axis: Axis) -> Curves:
    turn = row["turning_point"]
    scale, label = 1, tr("{trait}, of all the opponents", trait=display_name(data, "parameter", turn["trait"]))
    if turn["habit"]:
        scale, label = 100, capital(_condition(data, turn, tr("this percentage")))
    points = [
        Point(scale * at, each["estimate"], each["low"], each["high"])
        for at, each in zip(_places(turn), turn["curve"], strict=True)
    ]
    series = [Series("", sorted(points, key=lambda point: point.at))]
    if turn["status"] == "turns":
        at = scale * (turn["share"] if turn["habit"] else turn)["estimate"]
        series.append(Series("", [Point(at, axis.reference or 0.0, None, None, marked=True)]))
    what = tr(
        "The claim that {claim}, {where}", claim=claim_parts.statement(data), where=claim_parts.places(data, [row])
    )
    if claim_parts.is_paired(data):
        axis = replace(axis, label=tr("Change in {measure}", measure=claim_parts.measure(data)))
    if axis.band and axis.reference is not None:
        reach = row.get("margin", data["margin"])
        axis = replace(axis, band=(axis.reference - reach, axis.reference + reach))
    panel = Panel(axis, series, what)
    return Curves(name, turning(data, turn).removesuffix("."), label, [panel], tr("turning point"))


def between_clubs(data: Data, row: Data) -> str:
    return tr(
        "Your notes fit many clubs, whose average is {average}. The result's own interval is for your club, whichever "
        "that is. More simulated games cannot narrow it much, but more notes can.",
        average=claim_parts.in_full(data, row["clubs"]),
    )
