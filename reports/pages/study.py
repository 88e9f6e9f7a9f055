"""The page of a study: a section for each question, and within it one for each entry."""

from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results.claim import DEPENDS, REFUTED, SUPPORTED
from montecard.analyses.study.outline import is_featured
from montecard.reports.charts import Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.pages import page_of, sweep
from montecard.reports.phrases import claim_parts, wording
from montecard.reports.phrases.claim_sentences import (
    Case,
    by_table,
    cases_of,
    causes,
    gist,
    how_often,
    outcome,
    place,
    turning_points,
    verdict_words,
)
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.small_print import reversals, robustness, sensitivity, varied_cases, yardsticks
from montecard.reports.phrases.wording import Data, sentence
from montecard.sim.language import joined, msg, tr, tr_n

MOST_HIGHLIGHTS = 3  # of our own choosing, where a study features none
LEAST_COUNTS_ON_A_LINE = 4  # with fewer player counts, each test has a row of its own
KEY = msg(
    "Supported and refuted rest on 95% intervals. No practical difference means that any effect is too small to "
    "matter. Supported or no effect means that some tests support the claim and the rest find no effect, and "
    "likewise for refuted. Depends means that the tests disagree, and undecided that the games ran out first. A test "
    "is one kind of opponent at one number of players. A change in a rate is in percentage points: from 25% to 27% "
    "is +2 points. A stand-in is a guess at a figure that the game's makers have not published."
)
_ANSWERS = {
    "supported": msg("Every test supports this."),
    "refuted": msg("Every test goes against this."),
    "supported or no effect": msg("Some tests support this, and the rest find no effect."),
    "refuted or no effect": msg("Some tests go against this, and the rest find no effect."),
    "no practical difference": msg("It makes no real difference."),
    "depends": msg("The tests do not all agree."),
    "undecided": msg("It is too close to call."),
}


def _conditions(results: Sequence[Data]) -> list[str]:
    """One line for all the results that share a game and rules."""
    alike: dict[str, list[Data]] = {}
    for result in results:
        alike.setdefault(f"{result['game']} {result['changed_rules']} {result['player_count']}", []).append(result)
    pooled = [{**each[0], "games": sum(result["games"] for result in each)} for each in alike.values()]
    lines = [wording.conditions(result) for result in pooled]
    return list(dict.fromkeys([*(each[0] for each in lines), *(line for each in lines for line in each[1:])]))


def _cells(case: Case) -> list[str]:
    row = case.row
    return [case.field, tr(row["verdict"]), str(row["players"]), *case.figures(), f"{row['games']:,}"]


def _claim_grids(entry: Data) -> list[Grid]:
    cases, varied = cases_of(entry), varied_cases(entry)
    named = any(case.version for case in cases)
    difference = tr("Difference (points)") if cases[0].claim["is_rate"] else tr("Difference")
    header = [*[tr("For")] * named, tr("Against"), tr("Verdict"), tr("Players")]
    header += [difference if cases[0].is_paired else tr("Estimate"), tr("95% interval"), tr("Games")]
    grids = [Grid(tr("Figures"), header, [[*[case.version] * named, *_cells(case)] for case in cases], 2 + named)]
    rows = [
        [wording.rules_in_words(case.claim, rules), *[case.version] * named, *_cells(case)] for rules, case, _ in varied
    ]
    others = Grid(tr("Figures with other stand-ins and readings"), [tr("Rules"), *header], rows, 3 + named)
    return grids + [others] * bool(rows)


def _effects(entry: Data) -> Rows:
    every = [*(({}, case) for case in cases_of(entry)), *((rules, case) for rules, case, _ in varied_cases(entry))]
    return [
        {"for": wording.settings(case.values), "with": wording.settings(rules), **case.row} for rules, case in every
    ]


def _about(title: str, sentences: str) -> str:
    """Sentences under the title that their "it" stands for."""
    return joined(sentence(title), sentences)


def _row_name(case: Case, every: Sequence[Case]) -> str:
    return capital(place([case], every) or place([case]))


def _claim_chart(entry: Data, title: str, first: Page) -> Chart:
    cases, axis = cases_of(entry), next(chart.axis for chart in first.charts if isinstance(chart, Forest))
    claim, paired = cases[0].claim, cases[0].is_paired
    if claim["beats"] and claim["metric"] in ("win_rate", "score"):
        axis = replace(
            axis, label=tr("Difference in {measure}", measure=display_name(claim, "metric", claim["metric"]))
        )
    elif entry["title"]:
        axis = replace(axis, label=tr("Difference") if paired else title)
    if claim["is_rate"] and not paired and axis.reference == 0:
        axis = replace(axis, reference=None)
    if claim["metric"] == "win_rate" and not paired and {1 / case.row["players"] for case in cases} == {axis.reference}:
        axis = replace(axis, reference_label=tr("fair share"))
    # A test that decides nothing has no claim to support or refute.
    words = verdict_words(claim) if paired else {} if entry["decides"] else dict.fromkeys(verdict_words(claim), "")
    points = [
        Point(
            _row_name(case, cases),
            *(case.row["estimate"], case.row["low"], case.row["high"]),
            marked=case.row["verdict"] == REFUTED and (paired or entry["decides"]),
            note=words.get(case.row["verdict"], tr(case.row["verdict"])),
        )
        for case in cases
    ]
    if entry["decides"] and entry["verdict"] in (SUPPORTED, REFUTED):  # its title may be a claim that is false
        title = tr("{name} ({detail})", name=title.rstrip(".。"), detail=tr(entry["verdict"]))
    title, counts = gist(entry, title), [case.row["players"] for case in cases]
    if len(set(counts)) < LEAST_COUNTS_ON_A_LINE or any(case.version for case in cases):
        return Forest("tests", title, axis, points, tr("against the claim"))
    lines: dict[str, list[Point]] = {}
    for count, case, point in sorted(zip(counts, cases, points, strict=True), key=lambda each: each[0]):
        lines.setdefault(case.company, []).append(replace(point, at=count, marked=False))
    axis = replace(axis, band=None, band_label="") if paired else axis  # its shade would pass for an interval's
    return Curves("tests", title, tr("Players"), [Panel(axis, [Series(*line) for line in lines.items()])])


def _claim_page(entry: Data) -> Page:
    """All its versions in one chart."""
    versions = entry["versions"]
    pages = [page_of(version["result"]) for version in versions]
    statements = [claim_parts.statement(version["result"]) for version in versions]
    title = tr(entry["title"]) or capital(statements[0])
    played = [each["result"] for version in versions for each in (version, *version["variations"])]
    tested = [tr("Tested: {claims}.", claims=wording.listed(dict.fromkeys(statements)))] * bool(
        entry["title"] or pages[1:]
    )
    notes = dict.fromkeys(note for page in pages for note in page.notes)
    apart = [tr("The intervals of different versions are not widened for each other.")] * (len(pages) > 1)
    curves = [chart for page in pages for chart in page.charts if not isinstance(chart, Forest)]
    if entry["title"] and len(explained := [case for case in cases_of(entry) if case.row.get("turning_point")]) == 1:
        about = tr("{name} ({detail})", name=title.rstrip(".。"), detail=place(explained))
        curves = [
            replace(each, panels=[replace(each.panels[0], title=about)]) if isinstance(each, Curves) else each
            for each in curves
        ]
    return Page(
        title=title,
        finding=joined(outcome(entry), *turning_points(entry)),
        verdict=entry["verdict"],
        warnings=list(dict.fromkeys(warning for page in pages for warning in page.warnings)),
        notes=[*map(tr, entry["notes"]), *filter(None, [joined(*how_often(entry)), robustness([entry])])],
        grids=_claim_grids(entry),
        charts=[_claim_chart(entry, title, pages[0]), *curves][: entry["charts"]],
        tables={"effects": _effects(entry)},
        conditions=_conditions([version["result"] for version in versions]),
        method=[*tested, *notes, *apart],
        command="\n".join(result["command"] for result in played),
    )


def _version(version: Data) -> str:
    result = version["result"]
    bases = {spec.partition(" but ")[0] for spec in result.get("strategies", ())}
    company = msg("among {field}") if len(bases) < 2 else msg("against {field}")
    words = [
        tr(company, field=display_name(result, "field", value))
        if display_name(result, "field", str(value)) != str(value)
        else wording.rules_in_words(result, {name: value})
        for name, value in version["values"].items()
    ]
    return tr(", ").join(words)


def entry_pages(entry: Data) -> list[Page]:
    if entry["kind"] == "claim":
        return [_claim_page(entry)]
    pages = []
    for version in entry["versions"]:
        own, values = page_of(version["result"]), _version(version)
        title = tr("{name} ({detail})", name=tr(entry["title"]), detail=values) if values else tr(entry["title"])
        # A chart is published alone, where only these words say what was asked, and of which version.
        lead, title = (title, title) if entry["title"] else (values, own.title)
        charts = [replace(chart, title=_about(lead, chart.title)) for chart in own.charts[: entry["charts"]]]
        finding = joined(own.finding, *(sweep.further_findings(version["result"]) if entry["kind"] == "sweep" else []))
        notes = list(map(tr, entry["notes"]))
        pages.append(replace(own, title=title, finding=finding, notes=notes, method=own.notes, charts=charts))
    return pages


def labels(questions: Sequence[Data]) -> list[str]:
    """Each question's id, with a letter where several share one."""
    ids = [question["id"] for question in questions]
    return [
        f"{each} ({chr(ord('a') + ids[:at].count(each))})" if each and 1 < ids.count(each) <= 26 else each
        for at, each in enumerate(ids)
    ]


def _within_question(entry: Data, page: Page, has_verdict: bool) -> Page:
    """Only what decides carries a verdict, and its warnings stand beneath the question's."""
    if entry["decides"]:
        return replace(page, warnings=[])
    return replace(page, title=tr("Also: {title}", title=page.title) if has_verdict else page.title, verdict="")


def question_notes(question: Data) -> list[str]:
    needs = {
        "all": msg("For the claim to hold at a table, every one of its tests must hold there."),
        "any": msg("For the claim to hold at a table, one of its tests must hold there."),
    }
    source = [tr("Source: {source}.", source=tr(question["source"]).rstrip(".。"))] if question.get("source") else []
    return source + [tr(note) for note in (*question["notes"], needs.get(question["needs"], "")) if note]


def question_page(question: Data, label: str) -> Page:
    entries = [entry for entry in question["entries"] if not entry.get("is_footnote")]
    parts, footnotes = (
        [(entry, page) for entry in entries for page in entry_pages(entry)],
        [*reversals(question["entries"]), *yardsticks(question["entries"])],
    )
    deciding, prefix = [(entry, page) for entry, page in parts if entry["decides"]], f"{label}. " * bool(label)
    if not question["is_question"] and len(parts) == 1:
        ((entry, page),) = parts
        return replace(page, title=prefix + page.title, verdict=entry["verdict"], notes=[*page.notes, *footnotes])
    tests = [entry for entry, _ in deciding]
    finding = [_about(page.title, page.finding) for _, page in deciding]
    answer = tr(_ANSWERS.get(question["verdict"], ""))
    if question["verdict"] == DEPENDS and (found := causes(tests, question["needs"])):
        answer = tr("It depends on {causes}.", causes=found)
    if question["needs"] and question["verdict"] == DEPENDS:
        finding = [answer, by_table(tests, question["needs"])]
    elif len(tests) == 1:  # the answer comes first
        finding = [deciding[0][1].finding]
    elif tests:
        finding.insert(0, answer)
    if len(tests) == 1 and not cases_of(tests[0])[0].claim.get("is_advice"):  # advice is its own test
        finding.append(tr("The test: {title}", title=sentence(deciding[0][1].title)))
    if rules := sensitivity(tests):
        finding.append(tr("The verdict is sensitive to the rules ({rules}).", rules=rules))
    if not finding:
        finding = [
            tr(question["cannot_decide"])
            or joined(parts[0][1].finding, tr("The test: {title}", title=sentence(parts[0][1].title)))
        ]
    sole = deciding[0][1] if len(deciding) == 1 else Page("")  # it would only repeat the question's own words
    return replace(
        sole,
        title=prefix + (tr(question["title"]) or parts[0][1].title),
        finding=joined(*finding),
        verdict=question["verdict"],
        warnings=[warning for _, page in deciding for warning in page.warnings],
        notes=[*question_notes(question), *sole.notes, *footnotes],
        sections=[_within_question(entry, page, bool(deciding)) for entry, page in parts if page is not sole],
    )


def _tables(data: Data, sections: Sequence[Page]) -> dict[str, Rows]:
    named = list(zip(labels(data["questions"]), data["questions"], sections, strict=True))
    verdicts = [
        {
            "id": label,
            "question": page.title.removeprefix(f"{label}. "),
            "verdict": page.verdict,
            "finding": page.finding,
        }
        for label, _, page in named
    ]
    effects = [
        {"id": label, "test": entry["title"], "decides": entry["decides"], **row}
        for label, question, _ in named
        for entry in question["entries"]
        if entry["kind"] == "claim"
        for row in _effects(entry)
    ]
    return {"verdicts": verdicts, "effects": effects}


def _highlights(questions: Sequence[Data]) -> list[int]:
    """The featured questions or, failing those, the first few with a plain answer. A short study needs none."""
    featured = [at for at, each in enumerate(questions) if is_featured(each, each["entries"])]
    if featured or len(questions) <= MOST_HIGHLIGHTS:
        return featured
    ranked = sorted(range(len(questions)), key=lambda at: questions[at]["verdict"] not in (SUPPORTED, REFUTED))
    return sorted(ranked[:MOST_HIGHLIGHTS])


def page(data: Data) -> Page:
    sections = list(map(question_page, data["questions"], labels(data["questions"])))
    warnings = wording.warnings(data)
    if left := data["questions_left"]:
        warnings.append(tr_n("Not begun: {n} question.", "Not begun: {n} questions.", left))
    if data["quick"]:
        warnings.append(tr("A quick look, on few games: intervals are wide. Leave out --quick for figures to publish."))
    return Page(
        title=tr(data["title"]),
        warnings=warnings,
        notes=list(map(tr, data["notes"])),
        tables=_tables(data, sections),
        conditions=[tr(KEY), tr("{games:,} games in all, seed {seed}.", games=data["games"], seed=data["seed"])],
        command=data["command"],
        sections=sections,
        highlights=_highlights(data["questions"]),
    )
