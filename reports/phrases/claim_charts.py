"""The charts of a claim, whose titles give the verdict and its size, and whose subtitles say what was claimed."""

from dataclasses import replace

from montecard.analyses.claim.turning_point import shown_verdicts
from montecard.analyses.results.claim import DEPENDS, EQUAL, REFUTED, SUPPORTED, UNDECIDED, ClaimResult, ClaimRow
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Chart, Forest, Level, Point, Reading, Readings, Titled
from montecard.reports.charts.grammar import PLAYERS, arranged, level
from montecard.reports.numbers import decimals_in, known, number, percent, side_by_side
from montecard.reports.page import NOTHING, Finding, say
from montecard.reports.phrases import claim_conditions, claim_parts, wording
from montecard.reports.phrases.claim_parts import Cases, by_verdict, exact_place, is_advice, is_paired, measure, spread
from montecard.reports.phrases.claim_sentences import CAUSES, claimed, verdict_note
from montecard.reports.phrases.grammar import phrase
from montecard.reports.phrases.names import capital, player_name
from montecard.reports.phrases.wording import fitting, listed, sentence
from montecard.sim.language import joined, msg, tr

MOST_TURNING_CHARTS, MOST_RULES_SHOWN = 6, 4
LARGE_GAP = 5  # between two levels: a smaller one is misjudged from whole numbers
_AT_ONE_TABLE = {
    SUPPORTED: msg("Good advice: it takes {measure} from {baseline} to {level}."),
    REFUTED: msg("Bad advice: it takes {measure} from {baseline} to {level}."),
}
_AT_EVERY_TABLE = {
    SUPPORTED: msg("Good advice at every table tried: it improves {measure} by {size}."),
    REFUTED: msg("Bad advice at every table tried: it worsens {measure} by {size}."),
}
_ON_AVERAGE = {
    SUPPORTED: msg("Good advice on average: it improves {measure} by {size}."),
    REFUTED: msg("Bad advice on average: it worsens {measure} by {size}."),
}
_BRIEFEST = {
    SUPPORTED: msg("The claim holds"),
    REFUTED: msg("The claim fails"),
    EQUAL: msg("There is no practical difference"),
    UNDECIDED: msg("These games do not settle the claim"),
    DEPENDS: msg("The claim holds at some tables, and not at others"),
}


def _shifted(row: ClaimRow) -> Figure:
    """The first side's level, with the interval of its difference from the other's."""
    low, high = (None if end is None else known(row["baseline"]) + end for end in (row["low"], row["high"]))
    return {"value": row["value"], "low": low, "high": high}


def levels(claim: ClaimResult, row: ClaimRow) -> list[str]:
    """The values of a comparison's two sides, with enough digits to tell them apart if they differ."""
    baseline: Figure = {"value": row["baseline"], "low": row["baseline"], "high": row["baseline"]}
    texts = side_by_side([_shifted(row), baseline], claim["is_rate"])
    if decimals_in(texts[0]) or abs(row["estimate"] or 0) * (100 if claim["is_rate"] else 1) >= LARGE_GAP:
        return texts
    return [(percent if claim["is_rate"] else number)(each, 1) for each in (row["value"], row["baseline"])]


def verdict_on_advice(cases: Cases) -> Finding:
    """That advice is good, or bad, at all these tables, and by how much."""
    claim, row = cases[0].claim, cases[0].row
    said, (own, baseline) = (_AT_EVERY_TABLE if cases[1:] else _AT_ONE_TABLE)[claim["verdict"]], levels(claim, row)
    if any(shown_verdicts(case.row["turning_point"]) - {claim["verdict"]} for case in cases):
        said = _ON_AVERAGE[claim["verdict"]]
    told = {"measure": measure(claim), "level": own, "baseline": baseline, "size": spread(cases, signed=False)}
    return say("verdict", said, **told, verdict=claim["verdict"])


def where_it_helps(cases: Cases) -> Finding:
    """Where advice helps and where it hurts, if that can be said briefly and the tables differ."""
    claim, groups = cases[0].claim, by_verdict(cases)
    if not is_advice(claim) or len(groups) < 2 or not groups.keys() & {SUPPORTED, REFUTED}:
        return NOTHING
    good, bad = (exact_place(groups[each], cases) if each in groups else "" for each in (SUPPORTED, REFUTED))
    if good and bad:
        said = msg("This advice helps {good}, and hurts {bad}.")
    elif good:
        said = msg("This advice clearly helps only {good}.")
    else:
        said = msg("This advice hurts {bad}, and nowhere clearly helps.")
    causes = listed(tr(CAUSES[each]) for each in claim["depends_on"])
    found = say("depends" if causes else "helps_in_part", said, good=good, bad=bad, causes=causes)
    return found if fitting(found, "") else NOTHING


def _level_label(claim: ClaimResult) -> str:
    return capital(measure(claim).removeprefix("the "))


def axis_of(data: ClaimResult) -> Axis:
    """The axis of a claim's effect, with its bounds and its margin."""
    rate, above, below = data["is_rate"], data["above"], data["below"]
    label = tr("Change in {measure}", measure=measure(data)) if is_paired(data) else _level_label(data)
    if above is not None and below is not None:
        return Axis(label, rate, band=(above, below), band_label=tr("claimed range"), change=is_paired(data))
    bound = claim_parts.sole_bound(data)
    if not is_paired(data):
        return Axis(label, rate, bound, tr("claimed bound"))
    band, mark = (bound - data["margin"], bound + data["margin"]), tr("claimed bound") if bound else tr("no difference")
    return Axis(label, rate, bound, mark, band, tr("too small to matter"), True)


def _with_figures(cases: Cases) -> str:
    """A title that gives the figures of a claim with one clear verdict, if it is of a kind that has such a title."""
    claim, row = cases[0].claim, cases[0].row
    if claim["verdict"] not in (SUPPORTED, REFUTED) or is_advice(claim):
        return ""
    if not is_paired(claim):
        said = (
            msg("{measure} is {figure}, as claimed")
            if claim["verdict"] == SUPPORTED
            else msg("{measure} is {figure}, and not {claimed}")
        )
        return capital(tr(said, measure=measure(claim), figure=spread(cases), claimed=claimed(claim)))
    if cases[1:]:
        return ""
    said = msg("{measure} is {level} with {own}, and {baseline} with {other}")
    if claim_parts.is_about_winning(claim):
        said = msg("{own} wins {level} of games, and {other} {baseline}")
    own, baseline = levels(claim, row)
    return capital(tr(said, **claim_parts.sides(claim), measure=measure(claim), level=own, baseline=baseline))


def _subtitle(claim: ClaimResult, has_both_sides: bool) -> str:
    rules = [phrase("“{name}”", name=rule) for rule in claim_parts.advised_rules(claim)]
    if rules and len(rules) <= MOST_RULES_SHOWN:
        return tr("The advice: {rules}.", rules=listed(rules))
    said = tr("The claim: {claim}.", claim=claim_parts.statement(claim))
    if has_both_sides or not is_paired(claim) or rules:
        return said
    return joined(said, sentence(tr("Shown is {change}", change=claim_parts.change(claim))))


def _fair_share(claim: ClaimResult, players: int) -> float | None:
    return wording.share_of(claim, players) if claim["metric"] == "win_rate" else None


def _both_sides(heading: Titled, claim: ClaimResult, row: ClaimRow) -> Forest:
    """One comparison, as the two levels. The interval is that of the difference, and is read against the other side."""
    own, other = map(capital, claim_parts.sides(claim).values())
    if is_advice(claim):
        own, other = tr("With the advice"), tr("Without it")
    baseline, share = known(row["baseline"]), _fair_share(claim, row["players"])
    band = (baseline - row["margin"], baseline + row["margin"])
    axis = Axis(_level_label(claim), claim["is_rate"], band=band, band_label=tr("too small to matter"))
    points = [replace(wording.point_at(own, _shifted(row)), share=share), Point(other, baseline, share=share)]
    return Forest(heading.name, heading.title, axis, points, keeps_order=True, subtitle=heading.subtitle)


def _by_table(heading: Titled, cases: Cases) -> Chart:
    """The effect at each table: along the player counts if there are several, with a line for each field."""
    claim, axis, readings = cases[0].claim, axis_of(cases[0].claim), []
    if len({case.row["players"] for case in cases}) > 1 and is_paired(claim) and claim_parts.has_zones(claim):
        axis = replace(axis, band=None, band_label="")  # its shade would pass for an interval's
    is_split = len({case.status for case in cases}) > 1
    for case in cases:
        count, note = case.row["players"], verdict_note(case) if is_split else ""
        point = wording.point_at(None, claim_parts.as_figure(case.row), note=note)
        at = {PLAYERS: Level(count, wording.player_count(count)), "against": level(capital(case.company))}
        readings.append(Reading(at, axis, replace(point, share=_fair_share(claim, count))))
    dimensions = {PLAYERS: tr("Number of players"), "against": tr("Opponents")}
    return arranged(heading, Readings(dimensions if cases[1:] else dict(reversed(dimensions.items())), readings))


def who_played(cases: Cases) -> str:
    """The players, for a chart's footnote, unless the chart names them itself."""
    claim, companies = cases[0].claim, {case.company for case in cases}
    company = companies.pop() if len(companies) == 1 else ""
    player = claim["beats"] if is_advice(claim) else None if claim["beats"] else claim["strategy"]
    if player is None or {case.row["against"] for case in cases} == {player}:
        return company
    return tr(", ").join(filter(None, [player_name(claim, player), company]))


def charts(cases: Cases, headline: str, brief: str) -> list[Chart]:
    """A claim's charts: its verdict, and then any turning points. A `brief` headline leaves out the claim."""
    claim, row = cases[0].claim, cases[0].row
    titles = [_with_figures(cases), headline]
    if is_advice(claim):
        titles = [where_it_helps(cases), verdict_on_advice(cases) if claim["verdict"] in _AT_ONE_TABLE else "", brief]
    has_both_sides = not cases[1:] and claim_parts.has_zones(claim) and not (claim["above"] or claim["below"])
    has_both_sides &= row["baseline"] is not None and row["value"] is not None
    heading = Titled(
        "fields", fitting(*titles, tr(_BRIEFEST[claim["verdict"]])), subtitle=_subtitle(claim, has_both_sides)
    )
    turning = [case for case in cases if case.row["turning_point"]][:MOST_TURNING_CHARTS]
    names = [f"turning_point_{at}" if cases[1:] else "turning_point" for at in range(1, len(turning) + 1)]
    return [
        _both_sides(heading, claim, row) if has_both_sides else _by_table(heading, cases),
        *(claim_conditions.turning_chart(*each, axis_of(claim)) for each in zip(names, turning, strict=True)),
    ]
