"""What a claim says, in words: what is measured, its two sides, its bounds and its figures."""

import re

from montecard.analyses.results.claim import ClaimResult, Effect
from montecard.analyses.results.shared import Figure
from montecard.reports.numbers import figure_cells, is_exact, known, points, side_of, span, with_detail
from montecard.reports.phrases.names import base_of, display_name, parsed, the_player
from montecard.reports.phrases.wording import settings
from montecard.sim.language import msg, tr


def is_paired(claim: ClaimResult) -> bool:
    """Whether a claim compares two sides on the same deals."""
    return bool(claim["beats"] or claim["versus_rules"] or claim["versus_game"])


def has_zones(claim: ClaimResult) -> bool:
    """Whether the margin sets apart effects that are too small to matter."""
    return is_paired(claim) and None in (claim["above"], claim["below"])


def is_plain_comparison(claim: ClaimResult) -> bool:
    """Whether a claim says no more than that the first strategy is the better."""
    better = (None, 0) if claim["lower_is_better"] else (0, None)
    return bool(claim["beats"]) and (claim["above"], claim["below"]) == better


def is_about_winning(claim: ClaimResult) -> bool:
    """Whether a claim says no more than that the first strategy wins more often."""
    return is_plain_comparison(claim) and claim["metric"] == "win_rate"


def is_advice(claim: ClaimResult) -> bool:
    """Whether a claim says that some rules make a strategy win more, or score better."""
    return bool(claim["is_advice"]) and is_plain_comparison(claim) and claim["metric"] in ("win_rate", "score")


def _added_rules(claim: ClaimResult) -> str:
    """The rules that advice lays over the other strategy, if its name shows them."""
    own, other = claim["strategy"], claim["beats"]
    if not (other and is_advice(claim) and base_of(own) == base_of(other)):
        return ""
    return " but ".join(layer.strip() for layer in parsed(own).layers[len(parsed(other).layers) :])


def measure(claim: ClaimResult) -> str:
    """What a claim measures, such as "the win rate"."""
    metric, player = claim["metric"], the_player(claim, claim["strategy"])
    if seat := re.fullmatch(r"seat_(win_rate|score)\((\d)\)", metric):
        said = msg("the score of seat {seat}") if seat[1] == "score" else msg("the win rate of seat {seat}")
        return tr(said, seat=seat[2])
    if metric == "win_rate":
        return tr("the win rate") if claim["beats"] else tr("the win rate of {player}", player=player)
    if metric == "score":
        return tr("the score") if claim["beats"] else tr("the score of {player}", player=player)
    return tr('"{metric}"', metric=display_name(claim, "metric", metric))


def sides(claim: ClaimResult) -> dict[str, str]:
    """The names of a comparison's two sides, as `own` and `other`."""
    if claim["beats"]:
        return {"own": the_player(claim, claim["strategy"]), "other": the_player(claim, claim["beats"])}
    changed = settings(claim["versus_rules"])
    if games := claim["versus_game"]:
        return {"own": games["own"], "other": f"{games['other']} ({changed})" if changed else games["other"]}
    own = settings({name: claim["rules"].get(name) for name in claim["versus_rules"]})
    return {"own": own or tr("the default"), "other": changed or tr("the default")}


def change(claim: ClaimResult) -> str:
    """What a comparison measures, such as "the change in the score from A to B"."""
    if is_advice(claim):
        return tr("the change in {measure} from following the advice", measure=measure(claim))
    return tr("the change in {measure} from {other} to {own}", **sides(claim), measure=measure(claim))


def with_unit(claim: ClaimResult, figure: str) -> str:
    """A written figure with its unit, which for a difference of rates is percentage points."""
    return points(figure) if claim["is_rate"] and is_paired(claim) else figure


def bound(claim: ClaimResult, value: float) -> str:
    """A bound or a margin, written exactly."""
    if not claim["is_rate"] or (value == 0 and is_paired(claim)):
        return f"{value:,.10g}"
    return with_unit(claim, f"{100 * value:,.10g}%")


def margin(claim: ClaimResult) -> str:
    """The margin of a claim's rows, or the range of theirs."""
    own = sorted({float(f"{row['margin']:.3g}") for row in claim["fields"]})
    if len(own) == 1:
        return bound(claim, own[0])
    ends = [f"{(100 if claim['is_rate'] else 1) * each:,.10g}" for each in (own[0], own[-1])]
    return with_unit(claim, span(*ends))


def lean(claim: ClaimResult, effect: Effect) -> int:
    """1 if an interval lies wholly on the claim's side of its one bound, -1 if on the other side, and else 0."""
    return -side_of(effect, known(claim["below"])) if claim["above"] is None else side_of(effect, claim["above"])


def statement(claim: ClaimResult) -> str:
    """What was claimed, as a clause."""
    above, below, what, named = claim["above"], claim["below"], measure(claim), sides(claim)
    if rules := _added_rules(claim):
        if claim["metric"] == "win_rate":
            return tr("“{rules}” helps {other} to win", rules=rules, **named)
        return tr("“{rules}” gives {other} a better score", rules=rules, **named)
    if is_about_winning(claim):
        return tr("{own} beats {other}", **named)
    if is_plain_comparison(claim) and claim["metric"] == "score":
        if claim["lower_is_better"]:
            return tr("{own} gets a better (lower) score than {other}", **named)
        return tr("{own} scores more than {other}", **named)
    if is_paired(claim):
        if (above, below) == (0, None):
            return tr("{measure} is higher with {own} than with {other}", **named, measure=what)
        if (above, below) == (None, 0):
            return tr("{measure} is lower with {own} than with {other}", **named, measure=what)
        what = change(claim)
    if above is None:
        return tr("{measure} is below {bound}", measure=what, bound=bound(claim, known(below)))
    if below is None:
        return tr("{measure} is above {bound}", measure=what, bound=bound(claim, above))
    return tr("{measure} is between {low} and {high}", measure=what, low=bound(claim, above), high=bound(claim, below))


def as_figure(effect: Effect) -> Figure:
    """A claim's estimate and interval, under the keys that other results have."""
    return {"value": effect["estimate"], "low": effect["low"], "high": effect["high"]}


def effect_cells(claim: ClaimResult, effect: Effect) -> tuple[str, str]:
    """An estimate and its interval, as two cells. A difference of rates is in percentage points."""
    if effect["estimate"] is None:
        return "-", tr("no value")
    if is_paired(claim) and effect["low"] == effect["high"] == 0:
        return "0", tr("exact")
    return figure_cells({"percent": claim["is_rate"]}, as_figure(effect), is_paired(claim))


def effect_header(claim: ClaimResult) -> list[str]:
    """The headings of those two cells."""
    difference = tr("Difference (points)") if claim["is_rate"] else tr("Difference")
    return [difference if is_paired(claim) else tr("Estimate"), tr("95% interval")]


def effect_in_full(claim: ClaimResult, effect: Effect) -> str:
    """An estimate in a sentence, such as "+1.2 points (95% interval +0.8 to +1.6)"."""
    value, interval = effect_cells(claim, effect)
    if effect["low"] is None or is_exact(effect):
        return with_detail(with_unit(claim, value), interval)
    return tr("{value} (95% interval {interval})", value=with_unit(claim, value), interval=interval)
