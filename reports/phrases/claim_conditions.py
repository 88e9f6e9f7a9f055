"""Sentences and charts on when a claim holds: how often its advice applies, and where its verdict flips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from montecard.analyses.results import AnsweredEntry
from montecard.analyses.results.claim import (
    EQUAL,
    UNDECIDED,
    ClaimResult,
    ClaimRow,
    CurvePoint,
    TurningPoint,
    seldom_arises,
)
from montecard.reports.charts import Axis, Curves, Panel, Point, Series
from montecard.reports.numbers import known, percent, significant, span
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.phrases import claim_parts
from montecard.reports.phrases.claim_parts import Cases, ReportedCase, cases_of, exact_place, place, spread
from montecard.reports.phrases.conditions import Speaker
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.rules import parse_rules, rule_words
from montecard.reports.phrases.wording import fitting, labelled, listed, sentence
from montecard.sim.language import msg, tr

RARE_MOVE, RARE_HABIT = 0.02, 0.28  # smaller shares are written as odds, such as "1 in 4"
_IN_PART = {"in part": msg("Good advice where {condition}"), "not in part": msg("Bad advice where {condition}")}
_NO_TURN = {  # by where it holds, and whether it is advice
    ("everywhere", True): msg("There is no turning point: it is good advice wherever {condition}."),
    ("everywhere", False): msg("There is no turning point: the claim holds wherever {condition}."),
    ("nowhere", True): msg("There is no turning point: it is bad advice wherever {condition}."),
    ("nowhere", False): msg("There is no turning point: the claim fails wherever {condition}."),
    ("in part", True): msg("It is good advice at tables where {condition}, and nowhere clearly bad."),
    ("in part", False): msg(
        "No turning point was shown: the claim holds where {condition}, and nowhere clearly fails."
    ),
    ("not in part", True): msg("It is bad advice at tables where {condition}, and nowhere clearly good."),
    ("not in part", False): msg(
        "No turning point was shown: the claim fails where {condition}, and nowhere clearly holds."
    ),
}
_MAY_TURN = {  # likewise, if the chart has a point on the other side
    ("in part", True): msg(
        "It is good advice at tables where {condition}. It seems to hurt where {other}, but whether by enough to "
        "matter is too close to call."
    ),
    ("in part", False): msg(
        "The claim holds where {condition}. It may fail where {other}, but that is too close to call."
    ),
    ("not in part", True): msg(
        "It is bad advice at tables where {condition}. It seems to help where {other}, but whether by enough to "
        "matter is too close to call."
    ),
    ("not in part", False): msg(
        "The claim fails where {condition}. It may hold where {other}, but that is too close to call."
    ),
}


def where_it_applies(claim: ClaimResult, row: ClaimRow) -> Finding:
    """How often two strategies make a different move, and the effect in those games."""
    if not (found := row["when_applies"]):
        return NOTHING
    if not (games := found["games"] // 2):
        return say("same_strategies", "The two strategies are the same, and never make a different move.")
    if not found["parted"]:
        return say("never_changed_a_move", "It never changed a move, in {games:,} games.", games=games)
    if found["too_rare"]:
        said = msg("It changed a move in only {n:,} of {games:,} games: too rare to judge.")
        return say("too_rare", said, n=found["parted"], games=games)
    if (share := known(row["applies"])) < RARE_MOVE:
        often = say("applies", "It changes a move in 1 game in {odds}.", odds=significant(1 / share, 2))
    else:
        often = say("applies", "It changes a move in {share} of games.", share=percent(share, 0))
    said = msg("In those the difference is {gap}.")
    if found["verdict"] == UNDECIDED and not claim_parts.lean(claim, found):
        said = msg("In those the difference is {gap}, which is too close to call.")
    return paragraph(often, say("when_applies", said, gap=claim_parts.effect_in_full(claim, found)))


def how_seldom(cases: Cases) -> Iterator[Finding]:
    """At each table where advice seldom arises, how seldom, and what it is worth when it does."""
    for case in cases:
        if seldom_arises(case.row):
            found = where_it_applies(case.claim, case.row)
            yield Finding(capital(labelled(place([case]), found)), found.codes)


def best_readings(cases: Cases) -> Iterator[Finding]:
    """How a choice that the advice leaves open was made, wherever that was not left to chance."""
    alike: dict[str, list[ReportedCase]] = {}
    for case in cases:
        if "reading" in case.row:
            alike.setdefault(case.row["reading"], []).append(case)
    for rule, own in alike.items():
        said = msg("Where the advice leaves the move open, it was given its best reading {where}: {reading}.")
        if len(own) == len(cases):
            said = msg("Where the advice leaves the move open, it was given its best reading: {reading}.")
        reading = rule_words(Speaker(own[0].claim), known(parse_rules(rule))[0], insists=False)
        yield say("best_reading", said, where=exact_place(own, cases), reading=reading)


def _place(turn: TurningPoint, point: CurvePoint) -> float:
    """A curve point's x value: the observable rate of the opponents' habit if there is one, else the parameter."""
    return known(point["share"]) if turn["habit"] else point["level"]


def _range(turn: TurningPoint, *places: float | None) -> str:
    ends = min(map(known, places)), max(map(known, places))
    low, high = (percent(each, int(0 < each < 0.1)) if turn["habit"] else significant(each, 3) for each in ends)
    return low if low == high else span(low, high)


def _condition(claim: ClaimResult, turn: TurningPoint, amount: str) -> str:
    if turn["habit"]:
        return tr(turn["habit"], share=amount)
    trait = display_name(claim, "parameter", turn["trait"])
    return tr("the opponents' {trait} is {amount}", trait=trait, amount=amount)


def _table_at(claim: ClaimResult, turn: TurningPoint, point: CurvePoint) -> str:
    return _condition(claim, turn, _range(turn, _place(turn, point)))


def _contrary_point(claim: ClaimResult, turn: TurningPoint) -> CurvePoint | None:
    """For a curve that is settled only in part, the point whose interval lies furthest on the bound's other side."""
    if turn["holds"] not in _IN_PART:
        return None
    bound = claim_parts.sole_bound(claim)
    is_settled_above = (turn["holds"] == "in part") == (claim["above"] is not None)

    def lead(point: CurvePoint) -> float:
        return bound - point["high"] if is_settled_above else point["low"] - bound

    return max((point for point in turn["curve"] if lead(point) > 0), key=lead, default=None)


def _no_turn(claim: ClaimResult, turn: TurningPoint) -> Finding:
    ends, holds = turn["share"] if turn["habit"] else turn, turn["holds"]
    if turn["status"] == "steady":
        places: list[float | None] = [_place(turn, point) for point in turn["curve"]]
    else:
        places = [ends["settled_from"], ends["settled_to"]] if holds else [ends["low"], ends["high"]]
    told = {"condition": _condition(claim, turn, _range(turn, *places)), "holds": holds}
    if holds and (contrary := _contrary_point(claim, turn)):
        other = _table_at(claim, turn, contrary)
        return say("may_turn", _MAY_TURN[holds, claim_parts.is_advice(claim)], **told, other=other)
    if holds == EQUAL:
        said = msg("There is no turning point: it makes no practical difference wherever {condition}.")
    elif holds:
        said = _NO_TURN[holds, claim_parts.is_advice(claim)]
    elif claim_parts.has_zones(claim):
        said = msg("No table was shown to pass the margin, of those where {condition}.")
    else:
        said = msg("No turning point was shown, but it is too close to call where {condition}.")
    code = "no_turn" if turn["status"] == "steady" else "no_turn_shown"
    return say(code, said, **told)


def turning(claim: ClaimResult, turn: TurningPoint) -> Finding:
    """The sentence on the value of the opponents' trait at which a verdict flips."""
    if turn["status"] != "turns":
        return _no_turn(claim, turn)
    ends = turn["share"] if turn["habit"] else turn
    estimate = known(ends["estimate"])
    at = percent(estimate, 0) if turn["habit"] else significant(estimate, 2)
    if turn["habit"] and 0 < estimate < RARE_HABIT:
        at = tr("1 in {odds}", odds=significant(round(1 / estimate), 2))
    is_more = (turn["holds"] == "above") == (_place(turn, turn["curve"][-1]) > _place(turn, turn["curve"][0]))
    amount = tr("more than about {amount}", amount=at) if is_more else tr("less than about {amount}", amount=at)
    if turn["turns_again"]:
        said = msg("The claim turns more than once. It holds where {condition} ({interval}), up to a point.")
    elif claim_parts.is_advice(claim):
        said = msg("It is good advice if {condition} (95% interval {interval}), and bad advice otherwise.")
    else:
        said = msg("The claim holds if {condition} (95% interval {interval}), and fails otherwise.")
    told = {"condition": _condition(claim, turn, amount), "interval": _range(turn, ends["low"], ends["high"])}
    return say("turns_again" if turn["turns_again"] else "turns", said, **told, at=at, is_more=is_more)


def turning_method(turns: Sequence[TurningPoint]) -> Finding:
    """How several curves were measured, said once for all of them."""
    how = msg("Each curve is from fresh games, with its trait the same for all opponents.")
    if any(turn["by_average"] for turn in turns):
        how = msg(
            "A curve's ends are from fresh games, with its trait the same for all opponents. Between them it may sort "
            "the claim's own games by the opponents' average."
        )
    games = sum(turn["games"] for turn in turns)
    return paragraph(say("turn_method", how), tr("The searches took {games:,} more games.", games=games))


def turning_note(claim: ClaimResult, turn: TurningPoint, with_method: bool = True) -> Finding:
    """Which trait of the opponents was chosen, and how its curve was measured."""
    trait = display_name(claim, "parameter", turn["trait"])
    others = listed(display_name(claim, "parameter", name) for name in turn["traits"] if name != turn["trait"])
    chosen = where = ""
    if others and turn["matters"]:
        chosen = tr("The opponents' {trait} seemed to matter most, ahead of {others}.", trait=trait, others=others)
    elif others:
        chosen = tr("No trait of the opponents was shown to matter. The nearest was {trait}.", trait=trait)
    if turn["status"] == "turns":
        where = tr(
            "It turns where their {trait} is set to {level}.",
            trait=trait,
            level=significant(known(turn["estimate"]), 2),
        )
    how = msg(
        "The curve is from fresh games, with the same {trait} for all opponents. The search took {games:,} games."
    )
    if turn["by_average"]:
        how = msg(
            "The curve sorts the claim's own games by the opponents' average {trait}. Its ends are from fresh games, "
            "with the same {trait} for all opponents. The search took {games:,} more games."
        )
    return paragraph(chosen, where, say("turn_method", how, trait=trait, games=turn["games"]) if with_method else "")


def turning_points(entry: AnsweredEntry) -> Iterator[Finding]:
    """A study entry's turning points, each with the effect at both ends, lest it seem to contradict the average."""
    for case in cases_of(entry):
        if not (turn := case.row["turning_point"]):
            continue
        (start, first), (end, last) = (_at_point(case, turn, turn["curve"][at]) for at in (0, -1))
        said = msg("{where}, it runs from {start} where {first} to {end} where {last}.")
        near = sorted(turn["curve"], key=lambda point: abs(point["level"] - (turn["estimate"] or 0)))[:2]
        is_gentle = turn["status"] == "turns" and all(abs(point["estimate"]) < case.row["margin"] for point in near)
        yield paragraph(
            tr("That is an average over all sorts of table."),
            say("runs_from", said, where=capital(place([case])), start=start, first=first, end=end, last=last),
            turning(case.claim, turn),
            say("gentle_turn", "Close to that point, it matters little either way.") if is_gentle else "",
        )


def _at_point(case: ReportedCase, turn: TurningPoint, point: CurvePoint) -> tuple[str, str]:
    """The effect at one point of the curve, and the table there as a clause."""
    there = replace(case, row=case.row | {"estimate": point["estimate"], "low": point["low"], "high": point["high"]})
    return spread([there]), _table_at(case.claim, turn, point)


def turning_chart(name: str, case: ReportedCase, axis: Axis) -> Curves:
    """The curve of a case's effect over the opponents' trait, on the claim's own axis."""
    claim, turn, margin = case.claim, known(case.row["turning_point"]), case.row["margin"]
    scale, label = 1, tr("{trait}, of all the opponents", trait=display_name(claim, "parameter", turn["trait"]))
    if turn["habit"]:
        scale, label = 100, capital(_condition(claim, turn, tr("this percentage")))
    points = [Point(scale * _place(turn, each), each["estimate"], each["low"], each["high"]) for each in turn["curve"]]
    series = [Series("", sorted(points, key=lambda point: point.at))]
    if turn["status"] == "turns":
        at = scale * known((turn["share"] if turn["habit"] else turn)["estimate"])
        series.append(Series("", [Point(at, axis.reference or 0.0, marked=True)]))
    if claim_parts.is_paired(claim):
        axis = replace(axis, label=tr("Change in {measure}", measure=claim_parts.measure(claim)))
    if axis.band and axis.reference is not None:
        axis = replace(axis, band=(axis.reference - margin, axis.reference + margin))
    what = tr("The claim that {claim}, {where}", claim=claim_parts.statement(claim), where=place([case]))
    if advice := claim_parts.advice_name(claim):
        what = tr("The advice {advice}, {where}", advice=advice, where=place([case]))
    panels = [Panel(axis, series)]
    return Curves(name, _turning_title(claim, turn), label, panels, tr("turning point"), subtitle=sentence(what))


def _turning_title(claim: ClaimResult, turn: TurningPoint) -> str:
    found, trait = turning(claim, turn), display_name(claim, "parameter", turn["trait"])
    if found.code == "turns":
        said = (
            msg("Good advice only if {condition}") if claim_parts.is_advice(claim) else msg("True only if {condition}")
        )
        short = tr(said, condition=found.codes["turns"]["condition"])
        return fitting(short, tr("The verdict depends on the opponents' {trait}", trait=trait))
    if found.code == "no_turn":
        return tr("The verdict is the same whatever the opponents' {trait}", trait=trait)
    told, short = found.codes[found.code], ""
    if claim_parts.is_advice(claim) and told.get("holds") in _IN_PART:
        short = tr(_IN_PART[str(told["holds"])], condition=told["condition"])
    return fitting(short, tr("How the effect varies with the opponents' {trait}", trait=trait))
