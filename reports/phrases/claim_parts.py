"""The nouns and figures that a claim's sentences are made with: what is measured, the two sides, and where."""

import re
from collections.abc import Sequence

from montecard.reports.numbers import number, percent, points, span, with_interval
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name, the_player
from montecard.reports.phrases.wording import Data, listed
from montecard.sim.language import msg, tr

VERDICTS = {
    "supported": msg("supported"),
    "refuted": msg("refuted"),
    "no practical difference": msg("no practical difference"),
    "undecided": msg("undecided"),
    "depends": msg("depends"),
}


def is_paired(data: Data) -> bool:
    return bool(data["beats"] or data["versus_rules"] or data.get("versus_game"))


def is_plain_comparison(data: Data) -> bool:
    """Whether it says no more than that the first strategy is the better."""
    better = (None, 0) if data.get("lower_is_better") else (0, None)
    return bool(data["beats"]) and (data["above"], data["below"]) == better


def is_advice(data: Data) -> bool:
    """Whether it says that some rules make a strategy win more, or score better."""
    return bool(data.get("is_advice")) and is_plain_comparison(data) and data["metric"] in ("win_rate", "score")


def advice(data: Data) -> str:
    """The rules that it adds to the other strategy, if its name shows them."""
    rules = data["strategy"].removeprefix(f"{data['beats']} but ")
    return rules if is_advice(data) and rules != data["strategy"] else ""


def measure(data: Data) -> str:
    metric, player = data["metric"], the_player(data, data["strategy"])
    if seat := re.fullmatch(r"seat_(win_rate|score)\((\d)\)", metric):
        if seat[1] == "score":
            return tr("the score of seat {seat}", seat=seat[2])
        return tr("the win rate of seat {seat}", seat=seat[2])
    if metric == "win_rate":
        return tr("the win rate") if data["beats"] else tr("the win rate of {player}", player=player)
    if metric == "score":
        return tr("the score") if data["beats"] else tr("the score of {player}", player=player)
    return tr('"{metric}"', metric=display_name(data, "metric", metric))


def sides(data: Data) -> dict[str, str]:
    """`own` and `other`."""
    if data["beats"]:
        return {"own": the_player(data, data["strategy"]), "other": the_player(data, data["beats"])}
    if games := data.get("versus_game"):
        changed = wording.settings(data["versus_rules"])
        return {"own": games["own"], "other": f"{games['other']} ({changed})" if changed else games["other"]}
    rules = {"own": {name: data["rules"].get(name) for name in data["versus_rules"]}, "other": data["versus_rules"]}
    return {side: wording.settings(values) or tr("the default") for side, values in rules.items()}


def change(data: Data) -> str:
    """What a comparison measures."""
    if is_advice(data):
        return tr("the change in {measure} from following the advice", measure=measure(data))
    return tr("the change in {measure} from {other} to {own}", **sides(data), measure=measure(data))


def bound(data: Data, value: float) -> str:
    if not data["is_rate"] or (value == 0 and is_paired(data)):
        return f"{value:,.10g}"
    return points(f"{100 * value:,.10g}") if is_paired(data) else f"{100 * value:,.10g}%"


def margin(data: Data, rows: Sequence[Data]) -> str:
    """That of some rows, or the range of theirs. In an older result all rows have the claim's."""
    own = sorted({float(f"{row.get('margin', data['margin']):.3g}") for row in rows})
    if len(own) == 1:
        return bound(data, own[0])
    ends = [f"{(100 if data['is_rate'] else 1) * each:,.10g}" for each in (own[0], own[-1])]
    return with_unit(data, span(*ends))


def lean(data: Data, row: Data) -> int:
    """1 if the interval lies wholly on the claim's side of its one bound, -1 if on the other side, and else 0."""
    at, side = (data["below"], -1) if data["above"] is None else (data["above"], 1)
    return 0 if row["low"] is None else side * ((row["low"] > at) - (row["high"] < at))


def has_zones(data: Data) -> bool:
    """Whether the margin sets apart effects that are too small to matter."""
    return is_paired(data) and None in (data["above"], data["below"])


def verdict(data: Data, row: Data) -> str:
    """A row's verdict, or the reason that it has none."""
    if row.get("never_applied"):
        return tr("never applied")
    if row.get("on_edge"):
        return tr("on the margin") if has_zones(data) else tr("on the bound")
    return tr(VERDICTS[row["verdict"]])


def statement(data: Data) -> str:
    """What was claimed, as a clause."""
    above, below, what = data["above"], data["below"], measure(data)
    if rules := advice(data):
        said = (
            msg("“{rules}” helps {other} to win")
            if data["metric"] == "win_rate"
            else msg("“{rules}” gives {other} a better score")
        )
        return tr(said, rules=rules, other=sides(data)["other"])
    if is_plain_comparison(data):
        if data["metric"] == "win_rate":
            return tr("{own} beats {other}", **sides(data))
        if data["metric"] == "score":
            is_lower = data.get("lower_is_better")
            said = (
                msg("{own} gets a better (lower) score than {other}")
                if is_lower
                else msg("{own} scores more than {other}")
            )
            return tr(said, **sides(data))
    if is_paired(data):
        if (above, below) == (0, None):
            return tr("{measure} is higher with {own} than with {other}", **sides(data), measure=what)
        if (above, below) == (None, 0):
            return tr("{measure} is lower with {own} than with {other}", **sides(data), measure=what)
        what = change(data)
    if above is None:
        return tr("{measure} is below {bound}", measure=what, bound=bound(data, below))
    if below is None:
        return tr("{measure} is above {bound}", measure=what, bound=bound(data, above))
    return tr("{measure} is between {low} and {high}", measure=what, low=bound(data, above), high=bound(data, below))


def figures(data: Data, row: Data) -> tuple[str, str]:
    """The estimate and its interval, for a grid. A difference of rates is in percentage points."""
    paired = is_paired(data)
    value, interval = with_interval(row["estimate"], row["low"], row["high"], data["is_rate"], paired)
    if row["low"] is not None and row["low"] == row["high"]:
        value, interval = "0" if paired else value, tr("exact")
    return (value.replace("%", ""), interval.replace("%", "")) if paired else (value, interval)


def with_unit(data: Data, figure: str) -> str:
    return points(figure) if data["is_rate"] and is_paired(data) else figure


def in_full(data: Data, row: Data) -> str:
    """Such as "+1.2 points (95% interval +0.8 to +1.6)"."""
    value, interval = figures(data, row)
    if row["low"] in (None, row["high"]):
        return tr("{value} ({remark})", value=with_unit(data, value), remark=interval)
    return tr("{value} (95% interval {interval})", value=with_unit(data, value), interval=interval)


def levels(data: Data, row: Data) -> list[str]:
    """Each side's own value, to as many places as their difference."""
    places = len(figures(data, row)[0].partition(".")[2]) or 2
    return [(percent if data["is_rate"] else number)(row[side], places) for side in ("value", "baseline")]


def spread(data: Data, rows: Sequence[Data]) -> str:
    """From the least estimate to the greatest."""
    ranked = sorted((row for row in rows if row["estimate"] is not None), key=lambda row: row["estimate"])
    ends = list(dict.fromkeys(figures(data, row)[0] for row in (*ranked[:1], *ranked[-1:])))
    return with_unit(data, span(*ends) if ends[1:] else ends[0]) if ends else tr("no value")


def places(data: Data, rows: Sequence[Data]) -> str:
    """Some of the fields and player counts, named as briefly as tells them from the others."""
    counts: dict[str, list[int]] = {}
    for row in rows:
        counts.setdefault(row["against"], []).append(row["players"])
    if len({row["against"] for row in data["fields"]}) == 1 and len(rows) < len(data["fields"]):
        return tr("with {players} players", players=listed(counts[rows[0]["against"]]))
    if not data["beats"] and list(counts) == [data["strategy"]]:
        field = display_name(data, "field", data["strategy"])
        return tr("among {field} with {players} players", field=field, players=listed(counts[rows[0]["against"]]))
    fields: dict[str, list[str]] = {}
    for against, own in counts.items():
        fields.setdefault(listed(own), []).append(display_name(data, "field", against))
    return listed(
        tr("against {field} with {players} players", field=listed(names), players=players)
        for players, names in fields.items()
    )
