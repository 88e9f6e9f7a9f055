"""The report page of `claim`, which tests a statement about strategies or rules and gives a verdict."""

from collections.abc import Iterator

from montecard.analyses.claim.turning_point import shown_verdicts
from montecard.analyses.results.claim import (
    DEPENDS,
    EQUAL,
    REFUTED,
    SUPPORTED,
    UNDECIDED,
    ClaimResult,
    ClaimRow,
    seldom_arises,
    twins_disagree,
)
from montecard.analyses.stats.intervals import PATIENCE
from montecard.reports.numbers import known, number, percent
from montecard.reports.page import NOTHING, Finding, Page, Rows, TextGrid, paragraph, say
from montecard.reports.phrases import claim_charts, claim_conditions, claim_parts, wording
from montecard.reports.phrases.claim_parts import Cases, effect_cells, is_advice, is_paired, measure, sides
from montecard.reports.phrases.claim_sentences import CAUSES, verdicts_by_place
from montecard.reports.phrases.names import capital, the_player
from montecard.sim.language import msg, tr

WIDE_MARGIN = 0.1  # for a rate
_ON_ADVICE = {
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


def _cases(data: ClaimResult) -> Cases:
    return [claim_parts.ReportedCase(data, row, {}) for row in data["fields"]]


def _is_explained(row: ClaimRow) -> bool:
    """Whether a row is undecided for a reason that more games would not change."""
    return bool(row["on_edge"] or row["never_applied"])


def _is_stuck(row: ClaimRow) -> bool:
    """Whether a row is undecided because nothing ever changed, and not for want of precision."""
    return row["verdict"] == UNDECIDED and bool(row["never_seen"] or row["never_varied"])


def _is_diluted(row: ClaimRow) -> bool:
    """Whether a row's verdict may say more about how seldom the advice applies than about its worth."""
    return bool(row["when_applies"]) and row["verdict"] in (EQUAL, UNDECIDED)


def _shared_lean(data: ClaimResult, code: str, sentences: dict[tuple[bool, int], str]) -> Finding:
    """The sentence for the side of the claim's bound on which all rows' intervals lie, if they share one."""
    side, *others = {claim_parts.lean(data, row) for row in data["fields"]}
    if others or not side:
        return NOTHING
    told = {"margin": claim_parts.margin(data), "claim": claim_parts.statement(data)}
    return say(code, sentences[is_advice(data), side], **told, side=side)


def _without_verdict(data: ClaimResult) -> Finding:
    """The headline of a claim whose undecided rows are all explained."""
    if all(row["never_applied"] for row in data["fields"]):
        said = msg("No verdict: the two strategies gave the same result on every deal of {games:,} games.")
        if is_advice(data):
            said = msg("No verdict: this advice never applied, in {games:,} games.")
        return say("never_applied", said, games=data["games"])
    if all(row["on_edge"] for row in data["fields"]):
        if not claim_parts.has_zones(data):
            said = msg("On the bound: the figure is too near it to say whether {claim}.")
            return say("on_bound", said, claim=claim_parts.statement(data))
        if on_margin := _shared_lean(data, "on_margin", _ON_MARGIN):
            return on_margin
    return say("no_one_verdict", "No one verdict holds at all these tables.")


def _headline(data: ClaimResult, is_brief: bool = False) -> Finding:
    """The verdict in a sentence. One that `is_brief` relies on the page's title to say what the advice was."""
    verdict, fields, claim = data["verdict"], data["fields"], claim_parts.statement(data)
    if verdict == DEPENDS:
        said = msg("It depends on {causes}.") if is_brief else msg("Whether {claim} depends on {causes}.")
        return say("depends", said, claim=claim, causes=wording.listed(tr(CAUSES[each]) for each in data["depends_on"]))
    if all(map(seldom_arises, fields)):
        said = msg("This advice seldom arises.") if is_advice(data) else msg("The two seldom make a different move.")
        return say("seldom", said)
    if all(_is_stuck(row) and row["never_seen"] for row in fields):
        said = msg("Undecided: {measure} was never seen in {games:,} games.")
        return say("never_seen", said, measure=measure(data), games=data["games"])
    if verdict == UNDECIDED and all(_is_explained(row) for row in fields if row["verdict"] == UNDECIDED):
        return _without_verdict(data)
    turns = any(shown_verdicts(row["turning_point"]) - {verdict} for row in fields)
    if turns and verdict in _ON_AVERAGE and (is_brief or verdict == EQUAL):
        return say("verdict_on_average", _ON_AVERAGE[verdict], verdict=verdict)
    if is_brief and is_advice(data) and verdict in (SUPPORTED, REFUTED):
        return claim_charts.verdict_on_advice(_cases(data))
    if is_brief and is_advice(data):
        sentences = _ON_ADVICE
    else:
        sentences = _ON_WINNING if claim_parts.is_about_winning(data) else _ON_ANY
    return say("verdict", sentences[verdict], verdict=verdict, claim=claim, **sides(data))


def _levels(data: ClaimResult, row: ClaimRow) -> list[str]:
    """The values of a comparison's two sides, as text with as many decimals as their difference."""
    places = len(effect_cells(data, row)[0].partition(".")[2]) or 2
    return [(percent if data["is_rate"] else number)(each, places) for each in (row["value"], row["baseline"])]


def _has_figures(data: ClaimResult) -> bool:
    """Whether the headline says how large the effect is."""
    return "size" in _headline(data, is_brief=True).codes.get("verdict", {})


def _size(data: ClaimResult, row: ClaimRow) -> Finding:
    """The figures of a claim that has one row."""
    if row["estimate"] is None:
        return say("no_value_yet", "{measure} has no value yet.", measure=capital(measure(data)))
    if row["never_applied"] or (_is_stuck(row) and row["never_seen"]):
        return NOTHING
    if _is_stuck(row):
        said = msg("It came to {value} on every deal of {games:,} games.")
        return say("never_varied", said, value=effect_cells(data, row)[0], games=row["games"])
    if not is_paired(data):
        return say("comes_to", "It comes to {figure}.", figure=claim_parts.effect_in_full(data, row))
    what = capital(measure(data))
    said = msg("{measure} is {level} with {own} and {baseline} with {other}: a difference of {gap}.")
    if is_advice(data):
        what = measure(data)
        said = msg("With it {measure} is {level}, and without it {baseline}: a difference of {gap}.")
    if _has_figures(data):
        said = msg("The difference is {gap}.")
    (level, baseline), gap = claim_charts.levels(data, row), claim_parts.effect_in_full(data, row)
    return say("difference", said, measure=what, level=level, baseline=baseline, gap=gap, **sides(data))


def _over_all_games(data: ClaimResult, cases: Cases) -> Finding:
    figure = claim_parts.spread(cases) if cases[1:] else claim_parts.effect_in_full(data, cases[0].row)
    return say("over_all_games", "Over all games that comes to {figure}, which is too little to matter.", figure=figure)


def _finding(data: ClaimResult, cases: Cases) -> Finding:
    (row, *others), headline = data["fields"], _headline(data, is_brief=True)
    if data["verdict"] == EQUAL and headline.code != "seldom":
        headline = paragraph(headline, _shared_lean(data, "leans", _LEANING))
    fields, said = {case.row["against"] for case in cases}, msg("That is for {player} {where}.")
    if data["beats"] or fields == {data["strategy"]}:
        said = msg("That is {where}.")
    where = say("tested_at", said, player=the_player(data, data["strategy"]), where=claim_parts.place(cases))
    if not others:
        turning = claim_conditions.turning(data, row["turning_point"]) if row["turning_point"] else ""
        applies = claim_conditions.where_it_applies(data, row) if _is_diluted(row) else ""
        if seldom_arises(row):
            return paragraph(headline, applies, _over_all_games(data, cases), where, turning)
        return paragraph(headline, _size(data, row), where, turning, applies)
    if headline.code == "seldom":
        return paragraph(headline, *claim_conditions.how_seldom(cases), _over_all_games(data, cases))
    if len({case.status for case in cases}) > 1:
        headline = claim_charts.where_it_helps(cases) or headline
        return paragraph(headline, *verdicts_by_place(cases).values(), where, *claim_conditions.how_seldom(cases))
    if row["never_applied"] or _has_figures(data):
        return paragraph(headline, where)
    said = msg("The difference in {measure} is {figure}.") if is_paired(data) else msg("It comes to {figure}.")
    return paragraph(headline, say("comes_to", said, measure=measure(data), figure=claim_parts.spread(cases)), where)


def _when_it_holds(data: ClaimResult, cases: Cases) -> Iterator[Finding]:
    """Notes on when the claim holds, beyond what the page's main finding says."""
    several, turns = len(cases) > 1, [turn for case in cases if (turn := case.row["turning_point"])]
    for case in cases:
        row = case.row
        own = [] if several or _is_diluted(row) else [claim_conditions.where_it_applies(data, row)]
        if turn := row["turning_point"]:
            turning = claim_conditions.turning(data, turn) if several else ""
            own.append(paragraph(turning, claim_conditions.turning_note(data, turn, len(turns) == 1)))
        if row["clubs"]:
            said = msg(
                "Your notes fit many clubs, whose average is {average}. The result's own interval is for your club, "
                "whichever that is. More simulated games cannot narrow it much, but more notes can."
            )
            own.append(say("many_clubs", said, average=claim_parts.effect_in_full(data, row["clubs"])))
        if twins := row.get("twins"):
            said = msg(
                "Two strong players that were trained separately give {low} and {high}. The interval covers both."
            )
            low, high = (
                claim_parts.effect_cells(data, {"estimate": end, "low": row["low"], "high": row["high"]})[0]
                for end in (twins["low"], twins["high"])
            )
            own.append(say("twins_differ", said, low=low, high=claim_parts.with_unit(data, high)))
        if several and own:
            own = [
                Finding(
                    capital(wording.labelled(claim_parts.place([case], cases), paragraph(*own))), paragraph(*own).codes
                )
            ]
        yield from filter(None, own)
    if len(turns) > 1:
        yield claim_conditions.turning_method(turns)


def _notes(data: ClaimResult, cases: Cases) -> Iterator[Finding]:
    fields = data["fields"]
    if any(row["verdict"] == EQUAL for row in fields):
        said = msg("No practical difference means at most {margin} either way (--margin).")
        if data["above"] or data["below"]:
            said = msg("No practical difference means at most {margin} from the bound (--margin).")
        yield say("margin_defined", said, margin=claim_parts.margin(data))
    if len({row["margin"] for row in fields}) > 1 and claim_parts.has_zones(data):
        yield say("margins_differ", "The margin is a twenty-fifth of the fair share, and so smaller with more players.")
    undecided = [row for row in fields if row["verdict"] == UNDECIDED and not _is_explained(row)]
    undecided = [row for row in undecided if not (row["clubs"] and row["clubs"]["depends"])]
    undecided = [row for row in undecided if not twins_disagree(row)]
    if not data["partial"] and any(not _is_stuck(row) or row["games"] < PATIENCE for row in undecided):
        yield say("games_ran_out", "Undecided means that the games ran out first. A larger --max-games may settle it.")
    if unseen := [case for case in cases if case.row["never_seen"] and case.row["games"] >= PATIENCE]:
        yield say(
            "at_most_rare",
            "It was never seen {where}. If it happens at all, that is on fewer than 1 deal in {odds:,}. Games "
            "cannot show that it never does, nor how large it would be.",
            where=claim_parts.exact_place(unseen, cases),
            odds=min(case.row["blocks"] for case in unseen) // 300 * 100,  # the rule of three
        )
    if len(fields) > 1:
        yield say("widened", "The intervals are widened so that they all hold together with 95% confidence.")


def _missing_percent_signs(data: ClaimResult) -> Iterator[Finding]:
    """Warnings of numbers that are valid as they stand, but were more likely meant as percentages."""
    fields, margin = data["fields"], data["margin"]
    if data["is_rate"] and margin >= WIDE_MARGIN and any(row["verdict"] == EQUAL for row in fields):
        yield say(
            "margin_lacks_percent",
            "A margin of {margin:g} is {points:g} percentage points, so even a large effect counts as none. "
            "If you meant {margin:g} points, write --margin {margin:g}%.",
            margin=margin,
            points=100 * margin,
        )
    bounds = [bound for bound in (data["above"], data["below"]) if bound is not None]
    estimates = [row["estimate"] for row in fields if row["estimate"] is not None]
    is_fraction = "/" in data["metric"] and bool(estimates) and all(abs(estimate) <= 1 for estimate in estimates)
    if is_fraction and all(5 <= bound <= 100 for bound in bounds):
        said = msg("The metric is a fraction, far below {n:g}. If you meant {n:g}%, write the sign.")
        yield say("bound_lacks_percent", said, n=bounds[0])


def _warnings(cases: Cases) -> Iterator[Finding]:
    if missing := [case for case in cases if case.row["estimate"] is None and case.row["games"]]:
        said = msg("The metric has no value {where}: its denominator was always 0.")
        yield say("no_value", said, where=claim_parts.exact_place(missing, cases))
    judged = [case for case in cases if not case.row["never_applied"] and case.row["low"] != case.row["high"]]
    if same := [case for case in judged if case.row["blocks_differed"] == 0]:
        said = msg("The two sides gave the same result on every deal {where}.")
        yield say("never_differed", said, where=claim_parts.exact_place(same, cases))


def _grids(data: ClaimResult, cases: Cases) -> Iterator[TextGrid]:
    start, figures = [tr("Against"), tr("Verdict"), tr("Players")], claim_parts.effect_header(data)
    levels = list(map(capital, sides(data).values())) if is_paired(data) else []
    if is_advice(data):
        levels = [tr("With the advice"), tr("Without it")]
    rows = [case.cells(*(_levels(data, case.row) if levels else ())) for case in cases]
    yield TextGrid("", [*start, *levels, *figures, tr("Games")], rows, 2)
    rows = []
    for case in cases:
        if found := case.row["when_applies"]:
            verdict = tr("too rare to judge") if found["too_rare"] else tr(found["verdict"])
            share, cells = known(case.row["applies"]), ("-", "-") if found["too_rare"] else effect_cells(data, found)
            rows.append([case.field, verdict, str(case.row["players"]), percent(share, 1 + (share < 0.01)), *cells])
    if len(rows) > 1:
        yield TextGrid(tr("In the games in which a move is changed"), [*start, tr("Games changed"), *figures], rows, 2)


def _tables(data: ClaimResult) -> dict[str, Rows]:
    fields, curves, nested = [], [], ("when_applies", "turning_point", "clubs", "twins")
    for row in data["fields"]:
        fields.append({key: value for key, value in row.items() if key not in nested})
        if found := row["when_applies"]:
            fields[-1] |= {f"when_applies_{key}": found[key] for key in ("estimate", "low", "high", "verdict")}
        if turn := row["turning_point"]:
            about = {"against": row["against"], "players": row["players"], "trait": turn["trait"]}
            curves += [{**about, **point} for point in turn["curve"]]
    return {"fields": fields, "firings": data["firings"], **({"curves": curves} if curves else {})}


def page(data: ClaimResult) -> Page:
    """Builds the page of a claim: its verdict, the size of its effect, and when it holds."""
    slips, data = list(_missing_percent_signs(data)), claim_parts.as_shown(data)
    cases, game = _cases(data), tr(data["game_title"])
    title = tr("{game}: the claim that {claim}", game=game, claim=claim_parts.statement(data))
    if advice := claim_parts.advice_name(data):
        title = tr("{game}: is {advice} good advice?", game=game, advice=advice)
    return Page(
        title=title,
        finding=paragraph(_finding(data, cases), *claim_conditions.best_readings(cases)),
        verdict=claim_parts.SELDOM_ARISES if all(map(seldom_arises, data["fields"])) else data["verdict"],
        warnings=[*wording.warnings(data, data["firings"]), *slips, *_warnings(cases)],
        notes=[*_when_it_holds(data, cases), *_notes(data, cases)],
        grids=[*_grids(data, cases), *wording.firing_grids(data["firings"], data)],
        charts=claim_charts.charts(cases, _headline(data), _headline(data, is_brief=True)),
        tables=_tables(data),
        conditions=wording.conditions(data, claim_charts.who_played(cases)),
    )
