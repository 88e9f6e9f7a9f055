"""The page of a claim."""

import functools
import re
from collections.abc import Sequence

from montecard.analyses.stats.intervals import PATIENCE
from montecard.reports.charts import Axis, Chart, Forest, Point
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import claim_conditions, wording
from montecard.reports.phrases.claim_sentences import better_side
from montecard.reports.phrases.wording import Data, listed, with_interval

WIDE_MARGIN = 0.1  # for a rate
_CAUSES = {
    "field": "the opponents",
    "players": "the number of players",
    "club": "your club, which the notes leave open",
}
MOST_TURNING_CHARTS = 6


def _is_paired(data: Data) -> bool:
    return bool(data["beats"] or data["versus_rules"])


def _is_plain_comparison(data: Data) -> bool:
    return bool(data["beats"]) and (data["above"], data["below"]) == better_side(data)


def _measure(data: Data) -> str:
    """The metric as a noun."""
    metric = data["metric"]
    if seat := re.fullmatch(r"seat_(win_rate|score)\((\d)\)", metric):
        return f"the {seat[1].replace('_', ' ')} of seat {seat[2]}"
    if metric in ("win_rate", "score"):
        return f"the {metric.replace('_', ' ')}" + ("" if data["beats"] else f" of {data['strategy']}")
    return f'"{metric}"'


def _sides(data: Data) -> tuple[str, str]:
    if data["beats"]:
        return data["strategy"], data["beats"]
    own = {name: data["rules"].get(name) for name in data["versus_rules"]}
    return wording.settings(own) or "the default", wording.settings(data["versus_rules"]) or "the default"


def _bound(data: Data, value: float) -> str:
    if not data["is_rate"] or (value == 0 and _is_paired(data)):
        return f"{value:,.10g}"
    return f"{100 * value:,.10g}{' percentage points' if _is_paired(data) else '%'}"


def _statement(data: Data) -> str:
    """What was claimed."""
    measure, above, below = _measure(data), data["above"], data["below"]
    if _is_plain_comparison(data):
        on = f" on {measure}, where lower is better" if data.get("lower_is_better") else f" on {measure}"
        return "{} beats {}".format(*_sides(data)) + ("" if data["metric"] == "win_rate" else on)
    if above is not None and below is not None:
        where = f"between {_bound(data, above).removesuffix(' percentage points')} and {_bound(data, below)}"
    else:
        where = f"above {_bound(data, above)}" if below is None else f"below {_bound(data, below)}"
    if not _is_paired(data):
        return f"{measure} is {where}"
    own, other = _sides(data)
    if (above, below) in ((0, None), (None, 0)):
        return f"{measure} is {'higher' if below is None else 'lower'} with {own} than with {other}"
    return f"{measure} with {own}, less that with {other}, is {where}"


def _figures(data: Data, row: Data) -> tuple[str, str]:
    """The estimate and its interval. A difference of rates is in percentage points."""
    figures, paired = (row["estimate"], row["low"], row["high"]), _is_paired(data)
    value, interval = with_interval(*figures, as_percent=data["is_rate"], signed=paired)
    if row["low"] is not None and row["low"] == row["high"]:
        value, interval = "0" if paired else value, "exact"
    return (value.replace("%", ""), interval.replace("%", "")) if paired else (value, interval)


def _levels(data: Data, row: Data) -> list[str]:
    """Each side's own value, to as many places as their difference."""
    places = len(_figures(data, row)[0].partition(".")[2]) or 2
    form = wording.percent if data["is_rate"] else wording.number
    return [form(row[side], places) for side in ("value", "baseline")]


def _whose(data: Data) -> str:
    """The first player, unless the metric's name says who that is."""
    return "" if data["metric"] in ("win_rate", "score") else f"in games of {data['strategy']} "


def _where(data: Data, row: Data) -> str:
    if _is_paired(data) and data["beats"]:
        return f"against {row['against']} with {row['players']} players"
    if row["against"] == data["strategy"]:
        everyone = "both" if row["players"] == 2 else f"all {row['players']}"
        return f"when {everyone} players use {row['against']}"
    return f"{_whose(data)}against {row['against']} with {row['players']} players"


def _is_stuck(row: Data) -> bool:
    """Whether it is undecided because nothing ever changed, and not for want of precision."""
    return row["verdict"] == "undecided" and bool(row.get("never_seen") or row.get("never_varied"))


def _effect(data: Data, row: Data) -> str:
    """One field's result, as a clause."""
    if row["estimate"] is None:
        return f"{_measure(data)} has no value yet {_where(data, row)}"
    if _is_stuck(row):
        games = wording.counted(row["games"], "game")
        if row["never_seen"]:
            return f"{_measure(data)} was never seen in {games} {_where(data, row)}"
        return f"{_measure(data)} came to {_figures(data, row)[0]} on every deal of {games} {_where(data, row)}"
    value, interval = _figures(data, row)
    interval = interval if row["low"] in (None, row["high"]) else f"95% interval {interval}"
    if not _is_paired(data):
        return f"{_measure(data)} is {value} ({interval}) {_where(data, row)}"
    (own, other), (level, baseline) = _sides(data), _levels(data, row)
    gap = f"a difference of {value}{' percentage points' * data['is_rate']} ({interval})"
    if data["beats"] and data["metric"] == "win_rate":
        return f"{_where(data, row)}, {own} wins {level} of its games where {other} wins {baseline}, {gap}"
    return f"{_where(data, row)}, {_measure(data)} is {level} with {own} and {baseline} with {other}, {gap}"


def _places(rows: Sequence[Data], every: Sequence[Data]) -> str:
    """Some of the fields and player counts, named as briefly as tells them from the others."""
    counts: dict[str, list[int]] = {}
    for row in rows:
        counts.setdefault(row["against"], []).append(row["players"])
    fields: dict[str, list[str]] = {}
    for against, own in counts.items():
        fields.setdefault(listed(own), []).append(against)
    one_field = len({row["against"] for row in every}) == 1 and len(rows) < len(every)
    return ", and ".join(
        f"{'' if one_field else f'against {listed(names)} '}with {players} players" for players, names in fields.items()
    )


def _span(data: Data, rows: Sequence[Data]) -> str:
    """From the least estimate to the greatest."""
    ranked = sorted((row for row in rows if row["estimate"] is not None), key=lambda row: row["estimate"])
    ends = dict.fromkeys(_figures(data, row)[0] for row in (*ranked[:1], *ranked[-1:]))
    return f"{' to '.join(ends)}{_unit(data)}" if ends else "no value"


def _heading(data: Data) -> str:
    if data["verdict"] != "depends":
        return data["verdict"].capitalize()
    return f"It depends on {listed(_CAUSES[cause] for cause in data['depends_on'])}"


def _unit(data: Data) -> str:
    return " percentage points" * (data["is_rate"] and _is_paired(data))


def _applies(data: Data, row: Data) -> str:
    return claim_conditions.where_it_applies(row, functools.partial(_figures, data), _unit(data))


def _is_diluted(row: Data) -> bool:
    """Whether the verdict says more about how seldom the advice applies than about its worth."""
    return bool(row.get("when_applies")) and row["verdict"] in ("no practical difference", "undecided")


def _answer(data: Data) -> str:
    """The verdict and, for one field, when it holds."""
    row, *others = data["fields"]
    turn = "" if others or not row.get("turning_point") else f"{claim_conditions.turning(row['turning_point'])}."
    return " ".join(filter(None, [_finding(data), _applies(data, row) * (not others and _is_diluted(row)), turn]))


def _conditions(data: Data) -> list[str]:
    """What `_answer` leaves out about when the claim holds."""
    notes, several = [], len(data["fields"]) > 1
    for row in data["fields"]:
        own = [] if several or _is_diluted(row) else [_applies(data, row)]
        if turn := row.get("turning_point"):
            own += [f"{claim_conditions.turning(turn)}."] * several + [claim_conditions.turning_note(turn)]
        if row.get("clubs"):
            own.append(claim_conditions.between_clubs(row, functools.partial(_figures, data), _unit(data)))
        if text := " ".join(filter(None, own)):
            notes.append(f"Against {row['against']} with {row['players']} players: {text}" if several else text)
    return notes


def _applies_grids(data: Data) -> list[Grid]:
    rows = [
        [
            *(row["against"], "too rare to judge" if found["too_rare"] else found["verdict"], str(row["players"])),
            wording.percent(row["applies"], 1 + (row["applies"] < 0.01)),
            *(("-", "-") if found["too_rare"] else _figures(data, found)),
        ]
        for row in data["fields"]
        if (found := row.get("when_applies"))
    ]
    header = ["Against", "Verdict there", "Players", "Games changed", f"Difference{' (points)' * data['is_rate']}"]
    title = "In the games in which the first strategy changes a move"
    return [Grid(title, [*header, "95% interval"], rows, 2)] if len(rows) > 1 else []


def _turning_charts(data: Data) -> list[Chart]:
    rows = [row for row in data["fields"] if row.get("turning_point")][:MOST_TURNING_CHARTS]
    return [
        claim_conditions.turning_chart(
            f"turning_point_{place}" if len(rows) > 1 else "turning_point",
            row["turning_point"],
            _axis(data),
            f"Against {row['against']}, {row['players']} players",
        )
        for place, row in enumerate(rows, 1)
    ]


def _tables(data: Data) -> dict[str, Rows]:
    fields, curves = [], []
    for row in data["fields"]:
        fields.append(
            {key: value for key, value in row.items() if key not in ("when_applies", "turning_point", "clubs")}
        )
        if found := row.get("when_applies"):
            fields[-1] |= {f"when_applies_{key}": found[key] for key in ("estimate", "low", "high", "verdict")}
        if turn := row.get("turning_point"):
            about = {"against": row["against"], "players": row["players"], "trait": turn["trait"]}
            curves += [about | point for point in turn["curve"]]
    return {"fields": fields, "firings": data["firings"]} | ({"curves": curves} if curves else {})


def _finding(data: Data) -> str:
    fields = data["fields"]
    if len(fields) == 1:
        return f"{_heading(data)}: {_effect(data, fields[0])}."
    groups = {row["verdict"]: [each for each in fields if each["verdict"] == row["verdict"]] for row in fields}
    if len(groups) == 1:
        where, span = _places(fields, fields), _span(data, fields)
        if _is_paired(data):
            own, other = _sides(data)
            return f"{_heading(data)}: {where}, {own} in place of {other} changes {_measure(data)} by {span}."
        return f"{_heading(data)}: {_measure(data)} comes to {span} {_whose(data)}{where}."
    parts = [f"{verdict} {_places(rows, fields)} ({_span(data, rows)})" for verdict, rows in groups.items()]
    shared = f", against {fields[0]['against']}" if len({row["against"] for row in fields}) == 1 else ""
    return f"{_heading(data)}. That {_statement(data)}{shared}: {'; '.join(parts)}."


def _notes(data: Data) -> list[str]:
    fields, notes = data["fields"], []
    verdicts = {row["verdict"] for row in fields}
    if "no practical difference" in verdicts:
        side = "from the bound" if data["above"] or data["below"] else "either way"
        notes.append(f"No practical difference means at most {_bound(data, data['margin'])} {side} (--margin).")
    undecided = [row for row in fields if row["verdict"] == "undecided"] * (not data["partial"])
    undecided = [row for row in undecided if not (row.get("clubs") and row["clubs"]["depends"])]
    if any(not _is_stuck(row) or row["games"] < PATIENCE for row in undecided):
        notes.append("Undecided means that the games ran out first. A larger --max-games may settle it.")
    if unseen := [row for row in fields if row.get("never_seen") and row["games"] >= PATIENCE]:
        odds = min(row["blocks"] for row in unseen) // 3  # the rule of three
        notes.append(
            f"The metric was never seen {_places(unseen, fields)}. If it happens at all, that is on fewer than 1 deal "
            f"in {odds // 100 * 100:,}. Games cannot show that it never does, nor how large it would be."
        )
    if len(fields) > 1:
        notes.append("The intervals are widened so that they all hold together with 95% confidence.")
    return notes


def _missing_percent_signs(data: Data) -> list[str]:
    """Numbers that are valid as they stand, but were more likely meant as percentages."""
    fields, margin, found = data["fields"], data["margin"], []
    if data["is_rate"] and margin >= WIDE_MARGIN and any(row["verdict"] == "no practical difference" for row in fields):
        found.append(
            f"A margin of {margin:g} is {100 * margin:g} percentage points, so even a large effect counts as none. "
            f"If you meant {margin:g} points, write --margin {margin:g}%."
        )
    bounds = [bound for bound in (data["above"], data["below"]) if bound is not None]
    estimates = [row["estimate"] for row in fields if row["estimate"] is not None]
    is_fraction = "/" in data["metric"] and bool(estimates) and all(abs(estimate) <= 1 for estimate in estimates)
    if is_fraction and all(5 <= bound <= 100 for bound in bounds):
        found.append(f"The metric is a fraction, far below {bounds[0]:g}. If you meant {bounds[0]:g}%, write the sign.")
    return found


def _warnings(data: Data) -> list[str]:
    fields, found = data["fields"], wording.warnings(data) + _missing_percent_signs(data)
    if missing := [row for row in fields if row["estimate"] is None and row["games"]]:
        found.append(f"The metric has no value {_places(missing, fields)}: its denominator was always 0.")
    if same := [row for row in fields if row["blocks_differed"] == 0 and row["low"] != row["high"]]:
        found.append(f"The two sides gave the same result on every deal {_places(same, fields)}.")
    return found


def _grid(data: Data) -> Grid:
    paired = _is_paired(data)
    middle = [*_sides(data), f"Difference{' (points)' * data['is_rate']}"] if paired else ["Estimate"]
    rows = [
        [
            *(row["against"], row["verdict"], str(row["players"])),
            *(_levels(data, row) if paired else ()),
            *(*_figures(data, row), f"{row['games']:,}"),
        ]
        for row in data["fields"]
    ]
    return Grid("", ["Against", "Verdict", "Players", *middle, "95% interval", "Games"], rows, 2)


def _axis(data: Data) -> Axis:
    measure, above, below = _measure(data).removeprefix("the "), data["above"], data["below"]
    label = "{} with {}, less that with {}".format(measure, *_sides(data)) if _is_paired(data) else measure
    label, rate = label[0].upper() + label[1:], data["is_rate"]
    if above is not None and below is not None:
        return Axis(label, rate, band=(above, below), band_label="claimed range", change=_is_paired(data))
    bound = below if above is None else above
    if not _is_paired(data):
        return Axis(label, rate, bound, "claimed bound")
    band = (bound - data["margin"], bound + data["margin"])
    return Axis(label, rate, bound, "claimed bound" if bound else "no difference", band, "too small to matter", True)


def page(data: Data) -> Page:
    points = [
        Point(
            f"against {row['against']}, {row['players']} players",
            row["estimate"],
            row["low"],
            row["high"],
            note=row["verdict"],
        )
        for row in data["fields"]
    ]
    title = f"{_heading(data)}: the claim that {_statement(data)}"
    if data["verdict"] == "depends":
        title = f"Whether {_statement(data)} {_heading(data).removeprefix('It ')}"
    return Page(
        title=f"{data['game_title']}: the claim that {_statement(data)}",
        finding=_answer(data),
        verdict=data["verdict"],
        warnings=_warnings(data),
        notes=_conditions(data) + _notes(data),
        grids=[_grid(data), *_applies_grids(data), *wording.firing_grids(data["firings"])],
        charts=[Forest("fields", title, _axis(data), points), *_turning_charts(data)],
        tables=_tables(data),
        conditions=wording.conditions(data),
        command=data["command"],
    )
