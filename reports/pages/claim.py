"""The page of a claim."""

from montecard.analyses.claim.turning_point import shown_verdicts
from montecard.analyses.results.claim import DEPENDS, EQUAL, REFUTED, SUPPORTED, UNDECIDED
from montecard.analyses.stats.intervals import PATIENCE
from montecard.reports.charts import Axis, Chart, Forest, Point
from montecard.reports.numbers import percent
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import claim_conditions, claim_parts, wording
from montecard.reports.phrases.claim_parts import VERDICTS, figures, is_paired, measure, places, sides
from montecard.reports.phrases.names import capital, display_name, the_player
from montecard.reports.phrases.wording import Data, listed
from montecard.sim.language import joined, msg, tr, tr_n

WIDE_MARGIN = 0.1  # for a rate
MOST_TURNING_CHARTS = 6
_CAUSES = {
    "field": msg("the opponents"),
    "players": msg("the number of players"),
    "club": msg("what your club is like"),
}
_ON_ADVICE = {
    SUPPORTED: msg("Supported: this is good advice."),
    REFUTED: msg("Refuted: this is bad advice."),
    EQUAL: msg("No practical difference: over all games, this advice hardly matters."),
    UNDECIDED: msg("Undecided: these games cannot tell whether this is good advice."),
}
_ON_AVERAGE = {
    SUPPORTED: msg("Supported on average, but it depends on who is at the table."),
    REFUTED: msg("Refuted on average, but it depends on who is at the table."),
    EQUAL: msg("No practical difference on average, but it depends on who is at the table."),
}
_ON_WINNING = {
    SUPPORTED: msg("Supported: {own} wins more often than {other}."),
    REFUTED: msg("Refuted: {own} wins less often than {other}."),
    EQUAL: msg("No practical difference: {own} wins about as often as {other}."),
    UNDECIDED: msg("Undecided: these games cannot tell whether {own} wins more often than {other}."),
}
_ON_ANY = {
    SUPPORTED: msg("Supported: {claim}."),
    REFUTED: msg("Refuted: it is not true that {claim}."),
    EQUAL: msg("No practical difference: it hardly matters whether {claim}."),
    UNDECIDED: msg("Undecided: these games cannot tell whether {claim}."),
}
_LEANING = {  # by whether it is advice, and by the side of the bound
    (True, 1): msg("It helps a little, by less than the margin of {margin}."),
    (True, -1): msg("It hurts a little, by less than the margin of {margin}."),
    (False, 1): msg("It leans towards the claim, by less than the margin of {margin}."),
    (False, -1): msg("It leans against the claim, by less than the margin of {margin}."),
}
_ON_MARGIN = {
    (True, 1): msg("On the margin: this advice helps by about {margin}, the smallest difference that matters."),
    (True, -1): msg("On the margin: this advice hurts by about {margin}, the smallest difference that matters."),
    (False, 1): msg("On the margin: {claim}, but only by about {margin}, the smallest difference that matters."),
    (False, -1): msg(
        "On the margin: it is not true that {claim}, but it misses by only about {margin}, the smallest difference "
        "that matters."
    ),
}


def _is_explained(row: Data) -> bool:
    """Whether it is undecided for a reason that more games would not change."""
    return bool(row.get("on_edge") or row.get("never_applied"))


def _shared_lean(data: Data, sentences: dict[tuple[bool, int], str]) -> str:
    """The sentence for the side to which all rows lean, if there is one."""
    side, *others = {claim_parts.lean(data, row) for row in data["fields"]}
    if others or not side:
        return ""
    values = {"margin": claim_parts.margin(data, data["fields"]), "claim": claim_parts.statement(data)}
    return tr(sentences[claim_parts.is_advice(data), side], **values)


def _without_verdict(data: Data) -> str:
    """The headline of a claim whose undecided rows are all explained."""
    fields = data["fields"]
    if all(row["never_applied"] for row in fields):
        if claim_parts.is_advice(data):
            return tr("No verdict: this advice never applied, in {games:,} games.", games=data["games"])
        return tr(
            "No verdict: the two strategies gave the same result on every deal of {games:,} games.", games=data["games"]
        )
    if all(row["on_edge"] for row in fields) and not claim_parts.has_zones(data):
        return tr("On the bound: the figure is too near it to say whether {claim}.", claim=claim_parts.statement(data))
    on_margin = all(row["on_edge"] for row in fields) and _shared_lean(data, _ON_MARGIN)
    return on_margin or tr("No one verdict holds at all these tables.")


def _is_stuck(row: Data) -> bool:
    """Whether it is undecided because nothing ever changed, and not for want of precision."""
    return row["verdict"] == UNDECIDED and bool(row.get("never_seen") or row.get("never_varied"))


def _headline(data: Data, is_brief: bool = False) -> str:
    """One that `is_brief` relies on the page's title to say what the advice was."""
    verdict, fields, claim = data["verdict"], data["fields"], claim_parts.statement(data)
    if verdict == DEPENDS:
        causes = listed(tr(_CAUSES[cause]) for cause in data["depends_on"])
        if is_brief:
            return tr("It depends on {causes}.", causes=causes)
        return tr("Whether {claim} depends on {causes}.", claim=claim, causes=causes)
    if all(_is_stuck(row) and row["never_seen"] for row in fields):
        return tr("Undecided: {measure} was never seen in {games:,} games.", measure=measure(data), games=data["games"])
    if verdict == UNDECIDED and all(_is_explained(row) for row in fields if row["verdict"] == UNDECIDED):
        return _without_verdict(data)
    turns = any(shown_verdicts(row.get("turning_point")) - {verdict} for row in fields)
    if turns and verdict in _ON_AVERAGE and (is_brief or verdict == EQUAL):
        return tr(_ON_AVERAGE[verdict])
    if is_brief and claim_parts.is_advice(data):
        return tr(_ON_ADVICE[verdict])
    if claim_parts.is_plain_comparison(data) and data["metric"] == "win_rate":
        return tr(_ON_WINNING[verdict], **sides(data))
    return tr(_ON_ANY[verdict], claim=claim)


def _size(data: Data, row: Data) -> str:
    """One field's figures."""
    what = measure(data)
    if row["estimate"] is None:
        return capital(tr("{measure} has no value yet.", measure=what))
    if row.get("never_applied") or (_is_stuck(row) and row["never_seen"]):
        return ""
    if _is_stuck(row):
        return tr(
            "It came to {value} on every deal of {games:,} games.", value=figures(data, row)[0], games=row["games"]
        )
    if not is_paired(data):
        return tr("It comes to {figure}.", figure=claim_parts.in_full(data, row))
    values = dict(zip(("level", "baseline"), claim_parts.levels(data, row), strict=True))
    values |= {"measure": what, "gap": claim_parts.in_full(data, row), **sides(data)}
    if claim_parts.is_advice(data):
        return tr("With it {measure} is {level}, and without it {baseline}: a difference of {gap}.", **values)
    return capital(tr("{measure} is {level} with {own} and {baseline} with {other}: a difference of {gap}.", **values))


def _where(data: Data) -> str:
    where = places(data, data["fields"])
    if data["beats"] or {row["against"] for row in data["fields"]} == {data["strategy"]}:
        return tr("That is {where}.", where=where)
    return tr("That is for {player} {where}.", player=the_player(data, data["strategy"]), where=where)


def _is_diluted(row: Data) -> bool:
    """Whether the verdict may say more about how seldom the advice applies than about its worth."""
    return bool(row.get("when_applies")) and row["verdict"] in (EQUAL, UNDECIDED)


def _finding(data: Data) -> str:
    fields, headline = data["fields"], _headline(data, is_brief=True)
    if data["verdict"] == EQUAL:
        headline = joined(headline, _shared_lean(data, _LEANING))
    if len(fields) == 1:
        turn = fields[0].get("turning_point")
        applies = claim_conditions.where_it_applies(data, fields[0]) if _is_diluted(fields[0]) else ""
        return joined(
            headline, _size(data, fields[0]), _where(data), turn and claim_conditions.turning(data, turn), applies
        )
    if all(row.get("never_applied") for row in fields):
        return joined(headline, _where(data))
    groups: dict[str, list[Data]] = {}
    for row in fields:
        groups.setdefault(claim_parts.verdict(data, row), []).append(row)
    if len(groups) == 1:
        figure = claim_parts.spread(data, fields)
        if is_paired(data):
            size = tr("The difference in {measure} is {figure}.", measure=measure(data), figure=figure)
            return joined(headline, size, _where(data))
        return joined(headline, tr("It comes to {figure}.", figure=figure), _where(data))
    parts = [
        tr(
            "The verdict is “{verdict}” {where} ({figure}).",
            verdict=verdict,
            where=places(data, rows),
            figure=claim_parts.spread(data, rows),
        )
        for verdict, rows in groups.items()
    ]
    return joined(headline, *parts, _where(data) if len({row["against"] for row in fields}) == 1 else "")


def _conditions(data: Data) -> list[str]:
    """What the finding leaves out about when the claim holds."""
    notes, several = list[str](), len(data["fields"]) > 1
    for row in data["fields"]:
        own = [] if several or _is_diluted(row) else [claim_conditions.where_it_applies(data, row)]
        if turn := row.get("turning_point"):
            own.append(
                joined(claim_conditions.turning(data, turn) * several, claim_conditions.turning_note(data, turn))
            )
        if row.get("clubs"):
            own.append(claim_conditions.between_clubs(data, row))
        if several and own:
            own = [capital(tr("{where}: {text}", where=places(data, [row]), text=joined(*own)))]
        notes += filter(None, own)
    return notes


def _notes(data: Data) -> list[str]:
    fields, notes, margin = data["fields"], [], claim_parts.margin(data, data["fields"])
    if any(row["verdict"] == EQUAL for row in fields):
        if data["above"] or data["below"]:
            notes.append(tr("No practical difference means at most {margin} from the bound (--margin).", margin=margin))
        else:
            notes.append(tr("No practical difference means at most {margin} either way (--margin).", margin=margin))
    if len({row.get("margin") for row in fields}) > 1 and claim_parts.has_zones(data):
        notes.append(tr("The margin is a twenty-fifth of the fair share, and so smaller with more players."))
    undecided = [row for row in fields if row["verdict"] == UNDECIDED and not (row.get("clubs") or {}).get("depends")]
    undecided = [row for row in undecided if not _is_explained(row)]
    if not data["partial"] and any(not _is_stuck(row) or row["games"] < PATIENCE for row in undecided):
        notes.append(tr("Undecided means that the games ran out first. A larger --max-games may settle it."))
    if unseen := [row for row in fields if row.get("never_seen") and row["games"] >= PATIENCE]:
        notes.append(
            tr(
                "It was never seen {where}. If it happens at all, that is on fewer than 1 deal in {odds:,}. Games "
                "cannot show that it never does, nor how large it would be.",
                where=places(data, unseen),
                odds=min(row["blocks"] for row in unseen) // 300 * 100,  # the rule of three
            )
        )
    if len(fields) > 1:
        notes.append(tr("The intervals are widened so that they all hold together with 95% confidence."))
    return notes


def _missing_percent_signs(data: Data) -> list[str]:
    """Numbers that are valid as they stand, but were more likely meant as percentages."""
    fields, margin, found = data["fields"], data["margin"], []
    if data["is_rate"] and margin >= WIDE_MARGIN and any(row["verdict"] == EQUAL for row in fields):
        found.append(
            tr(
                "A margin of {margin:g} is {points:g} percentage points, so even a large effect counts as none. "
                "If you meant {margin:g} points, write --margin {margin:g}%.",
                margin=margin,
                points=100 * margin,
            )
        )
    bounds = [bound for bound in (data["above"], data["below"]) if bound is not None]
    estimates = [row["estimate"] for row in fields if row["estimate"] is not None]
    is_fraction = "/" in data["metric"] and bool(estimates) and all(abs(estimate) <= 1 for estimate in estimates)
    if is_fraction and all(5 <= bound <= 100 for bound in bounds):
        found.append(tr("The metric is a fraction, far below {n:g}. If you meant {n:g}%, write the sign.", n=bounds[0]))
    return found


def _warnings(data: Data) -> list[str]:
    fields, found = data["fields"], wording.warnings(data) + _missing_percent_signs(data)
    if missing := [row for row in fields if row["estimate"] is None and row["games"]]:
        found.append(tr("The metric has no value {where}: its denominator was always 0.", where=places(data, missing)))
    judged = [row for row in fields if not row.get("never_applied")]
    if same := [row for row in judged if row["blocks_differed"] == 0 and row["low"] != row["high"]]:
        found.append(tr("The two sides gave the same result on every deal {where}.", where=places(data, same)))
    return found


def _grids(data: Data) -> list[Grid]:
    paired, rows, parted = is_paired(data), [], []
    for row in data["fields"]:
        field, players = display_name(data, "field", row["against"]), str(row["players"])
        levels = claim_parts.levels(data, row) if paired else []
        rows.append([field, claim_parts.verdict(data, row), players, *levels, *figures(data, row), f"{row['games']:,}"])
        if found := row.get("when_applies"):
            verdict = tr("too rare to judge") if found["too_rare"] else tr(VERDICTS[found["verdict"]])
            share = percent(row["applies"], 1 + (row["applies"] < 0.01))
            parted.append(
                [field, verdict, players, share, *(("-", "-") if found["too_rare"] else figures(data, found))]
            )
    start, interval = [tr("Against"), tr("Verdict"), tr("Players")], tr("95% interval")
    difference = tr("Difference (points)") if data["is_rate"] else tr("Difference")
    middle = [*map(capital, sides(data).values()), difference] if paired else [tr("Estimate")]
    if claim_parts.is_advice(data):
        middle[:2] = tr("With the advice"), tr("Without it")
    grids = [Grid("", [*start, *middle, interval, tr("Games")], rows, 2)]
    if len(parted) > 1:
        title = tr("In the games in which a move is changed")
        grids.append(Grid(title, [*start, tr("Games changed"), difference, interval], parted, 2))
    return grids


def _axis(data: Data) -> Axis:
    label, rate, above, below = measure(data), data["is_rate"], data["above"], data["below"]
    if is_paired(data):
        label = claim_parts.change(data)
    label, bound = capital(label), below if above is None else above
    if above is not None and below is not None:
        return Axis(label, rate, band=(above, below), band_label=tr("claimed range"), change=is_paired(data))
    if not is_paired(data):
        return Axis(label, rate, bound, tr("claimed bound"))
    band, mark = (bound - data["margin"], bound + data["margin"]), tr("claimed bound") if bound else tr("no difference")
    return Axis(label, rate, bound, mark, band, tr("too small to matter"), True)


def _charts(data: Data) -> list[Chart]:
    """One field's turning point says more than its one figure, and so comes first."""
    points, axis = [], _axis(data)
    for row in data["fields"]:
        field = display_name(data, "field", row["against"])
        name = tr_n("against {field}, {n} player", "against {field}, {n} players", row["players"], field=field)
        points.append(Point(name, row["estimate"], row["low"], row["high"], note=claim_parts.verdict(data, row)))
    forest = Forest("fields", _headline(data).removesuffix("."), axis, points)
    turning = [row for row in data["fields"] if row.get("turning_point")][:MOST_TURNING_CHARTS]
    if turning and len(points) == 1:
        return [claim_conditions.turning_chart("turning_point", data, turning[0], axis), forest]
    named = [(f"turning_point_{place}", row) for place, row in enumerate(turning, 1)]
    return [forest, *(claim_conditions.turning_chart(name, data, row, axis) for name, row in named)]


def _tables(data: Data) -> dict[str, Rows]:
    fields, curves, nested = [], [], ("when_applies", "turning_point", "clubs")
    for row in data["fields"]:
        fields.append({key: value for key, value in row.items() if key not in nested})
        if found := row.get("when_applies"):
            fields[-1] |= {f"when_applies_{key}": found[key] for key in ("estimate", "low", "high", "verdict")}
        if turn := row.get("turning_point"):
            about = {"against": row["against"], "players": row["players"], "trait": turn["trait"]}
            curves += [about | point for point in turn["curve"]]
    return {"fields": fields, "firings": data["firings"]} | ({"curves": curves} if curves else {})


def page(data: Data) -> Page:
    return Page(
        title=tr("{game}: the claim that {claim}", game=tr(data["game_title"]), claim=claim_parts.statement(data)),
        finding=_finding(data),
        verdict=data["verdict"],
        warnings=_warnings(data),
        notes=_conditions(data) + _notes(data),
        grids=[*_grids(data), *wording.firing_grids(data["firings"])],
        charts=_charts(data),
        tables=_tables(data),
        conditions=wording.conditions(data),
        command=data["command"],
    )
