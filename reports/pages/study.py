"""The report page of a study (a file of questions): a section per question, and within it one per entry."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from montecard.analyses.results import AnsweredEntry, AnsweredQuestion, PlayedVersion, StudyResult
from montecard.analyses.results.claim import DEPENDS, EQUAL, REFUTED, SUPPORTED, UNDECIDED, ClaimResult
from montecard.analyses.study.outline import is_featured
from montecard.analyses.study.verdicts import only_measures
from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.numbers import with_detail
from montecard.reports.page import Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.pages import page_of, sweep
from montecard.reports.phrases import claim_parts, claim_sentences, wording
from montecard.reports.phrases.claim_charts import axis_of
from montecard.reports.phrases.claim_conditions import best_readings, how_seldom, turning_points
from montecard.reports.phrases.claim_parts import SELDOM_ARISES, Cases, cases_of, place
from montecard.reports.phrases.claim_sentences import outcome, robustness, varied_cases, verdict_note
from montecard.reports.phrases.names import base_of, capital, display_name, field_name
from montecard.reports.phrases.wording import sentence
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, msg, tr

MOST_HIGHLIGHTS = 3  # of our own choosing, where a study features none
LEAST_COUNTS_ON_A_LINE = 4  # with fewer player counts, each test has a row of its own
_TERMS = {
    **dict.fromkeys((SUPPORTED, REFUTED), msg("Supported and refuted rest on 95% intervals.")),
    EQUAL: msg("No practical difference means that any effect is too small to matter."),
    "supported or no effect": msg(
        "Supported or no effect means that some tests support the claim, and the rest find no effect."
    ),
    "refuted or no effect": msg(
        "Refuted or no effect means that some tests go against the claim, and the rest find no effect."
    ),
    SELDOM_ARISES: msg("Seldom arises means that the advice changes a move in under one game in ten."),
    DEPENDS: msg("Depends means that the tests disagree."),
    UNDECIDED: msg("Undecided means that the games ran out first."),
    "test": msg("A test is one kind of opponent at one number of players."),
    "points": msg("A change in a rate is in percentage points: from 25% to 27% is +2 points."),
    "stand-in": msg("A stand-in is a guess at a figure that the game's makers have not published."),
}
_ANSWERS = {
    "supported": msg("Every test supports this."),
    "refuted": msg("Every test goes against this."),
    "supported or no effect": msg("Some tests support this, and the rest find no effect."),
    "refuted or no effect": msg("Some tests go against this, and the rest find no effect."),
    "no practical difference": msg("It makes no real difference."),
    "seldom arises": msg("It seldom arises."),
    "depends": msg("The tests do not all agree."),
    "undecided": msg("It is too close to call."),
}
_NEEDS = {
    "all": msg("For the claim to hold at a table, every one of its tests must hold there."),
    "any": msg("For the claim to hold at a table, one of its tests must hold there."),
}


def _authors(notes: Iterable[str]) -> list[Finding]:
    """Notes from the study's file."""
    return [say("author_note", note) for note in notes if note]


def _conditions(claims: Iterable[ClaimResult]) -> list[str]:
    """The conditions of some claims, with one line for all that share a game and rules."""
    alike: dict[str, list[ClaimResult]] = {}
    for claim in claims:
        alike.setdefault(f"{claim['game']} {claim['changed_rules']} {claim['player_count']}", []).append(claim)
    lines = [wording.conditions(each[0] | {"games": sum(claim["games"] for claim in each)}) for each in alike.values()]
    return list(dict.fromkeys([*(each[0] for each in lines), *(line for each in lines for line in each[1:])]))


def _claim_grids(entry: AnsweredEntry, cases: Cases) -> list[TextGrid]:
    named = any(case.version for case in cases)
    header = [*[tr("For")] * named, tr("Against"), tr("Verdict"), tr("Players")]
    header += [*claim_parts.effect_header(cases[0].claim), tr("Games")]
    varied = [
        [wording.rules_in_words(case.claim, rules), *[case.version] * named, *case.cells()]
        for rules, case, _ in varied_cases(entry)
    ]
    grids = non_empty(
        TextGrid(tr("Figures"), header, [[*[case.version] * named, *case.cells()] for case in cases], 2 + named),
        TextGrid(tr("Figures with other stand-ins and readings"), [tr("Rules"), *header], varied, 3 + named),
    )
    return list(map(_without_verdicts, grids)) if only_measures(entry) else grids


def _without_verdicts(grid: TextGrid) -> TextGrid:
    last = grid.text_columns - 1
    header, *rows = ([*row[:last], *row[last + 1 :]] for row in (grid.header, *grid.rows))
    return TextGrid(grid.title, header, rows, last)


def _effects(entry: AnsweredEntry) -> Rows:
    every = [("", case) for case in cases_of(entry)]
    every += [(wording.settings(rules), case) for rules, case, _ in varied_cases(entry)]
    return [{"for": wording.settings(case.values), "with": rules, **case.row} for rules, case in every]


def _claim_axis(entry: AnsweredEntry, cases: Cases, title: str) -> Axis:
    claim, axis = cases[0].claim, axis_of(cases[0].claim)
    paired = claim_parts.is_paired(claim)
    if claim["beats"] and claim["metric"] in ("win_rate", "score"):
        measure = display_name(claim, "metric", claim["metric"])
        axis = replace(axis, label=tr("Difference in {measure}", measure=measure))
    elif entry["title"]:
        axis = replace(axis, label=tr("Difference") if paired else title)
    if not paired and axis.reference == 0 and (claim["is_rate"] or only_measures(entry)):
        axis = replace(axis, reference=None)
    if only_measures(entry):
        axis = replace(axis, band=None, band_label="")
    shares = {wording.share_of(claim, case.row["players"]) or -1 for case in cases}
    if claim["metric"] == "win_rate" and not paired and shares == {axis.reference}:
        axis = replace(axis, reference_label=tr("fair share"))
    return axis


def _claim_chart(entry: AnsweredEntry, cases: Cases, title: str) -> Chart:
    axis, paired, points = _claim_axis(entry, cases, title), claim_parts.is_paired(cases[0].claim), []
    is_judged = not only_measures(entry) and (paired or entry["decides"])
    for case in cases:
        name, verdict = capital(place([case], cases) or place([case])), case.row["verdict"]
        note = "" if not is_judged else verdict_note(case) if paired else tr(verdict)
        points.append(wording.point_at(name, claim_parts.as_figure(case.row), is_judged and verdict == REFUTED, note))
    if entry["decides"] and entry["verdict"] in (SUPPORTED, REFUTED):  # its title may be a claim that is false
        title = with_detail(unstopped(title), tr(entry["verdict"]))
    title, counts = claim_sentences.gist(entry, title), [case.row["players"] for case in cases]
    if len(set(counts)) < LEAST_COUNTS_ON_A_LINE or any(case.version for case in cases):
        return Forest("tests", title, axis, points, tr("against the claim"))
    lines: dict[str, list[Point]] = {}
    for count, case, point in sorted(zip(counts, cases, points, strict=True), key=lambda each: each[0]):
        lines.setdefault(case.company, []).append(replace(point, at=count, marked=False))
    axis = replace(axis, band=None, band_label="") if paired else axis  # its shade would pass for an interval's
    return Curves("tests", title, tr("Number of players"), [Panel(axis, [Series(*line) for line in lines.items()])])


def _claim_page(entry: AnsweredEntry) -> Page:
    """The page of a claim in a study, with all its versions in one chart."""
    cases = cases_of(entry)
    claims = list({id(case.claim): case.claim for case in cases}.values())
    pages, statements = list(map(page_of, claims)), list(map(claim_parts.statement, claims))
    title = tr(entry["title"]) or capital(statements[0])
    method: list[str] = list(dict.fromkeys(note for page in pages for note in page.notes))
    if only_measures(entry):
        method = []  # those notes are about a verdict
    elif entry["title"] or len(claims) > 1:
        method.insert(0, tr("Tested: {claims}.", claims=wording.listed(dict.fromkeys(statements))))
    if len(claims) > 1:
        method.append(tr("The intervals of different versions are not widened for each other."))
    curves = [chart for page in pages for chart in page.charts[1:]]  # those of turning points
    if entry["title"] and len(explained := [case for case in cases if case.row["turning_point"]]) == 1:
        about = with_detail(unstopped(title), place(explained))
        curves = [replace(each, subtitle=sentence(about)) for each in curves]
    commands = []
    for version in entry["versions"]:
        commands += [version["result"]["command"], *(each["result"]["command"] for each in version["variations"])]
    return Page(
        title=title,
        finding=paragraph(outcome(entry), *turning_points(entry)),
        verdict=entry["verdict"],
        warnings=list(dict.fromkeys(warning for page in pages for warning in page.warnings)),
        notes=[
            *_authors(entry["notes"]),
            *best_readings(cases),
            *how_seldom(cases),
            *filter(None, [robustness([entry])]),
        ],
        grids=_claim_grids(entry, cases),
        charts=[_claim_chart(entry, cases, title), *curves][: entry["charts"]],
        tables={"effects": _effects(entry)},
        conditions=_conditions(claims),
        method=method,
        command="\n".join(commands),
    )


def _version(version: PlayedVersion) -> str:
    """Describes a version's values in words. A value that names a strategy is described as the opponents."""
    result, words = version["result"], []
    specs = (
        result["strategies"] if "by_players" not in result and result["kind"] in ("sweep", "tune", "tournament") else []
    )
    company = msg("among {field}") if len(set(map(base_of, specs))) < 2 else msg("against {field}")
    for name, value in version["values"].items():
        field = field_name(result, str(value))
        words.append(tr(company, field=field) if field != str(value) else wording.rules_in_words(result, {name: value}))
    return tr(", ").join(words)


def entry_pages(entry: AnsweredEntry) -> list[Page]:
    """One page for a claim, or one for each version of any other entry."""
    if entry["kind"] == "claim":
        return [_claim_page(entry)]
    pages = []
    for version in entry["versions"]:
        result, values = version["result"], _version(version)
        own, title = page_of(result), with_detail(tr(entry["title"]), values)
        # A chart is published alone, where only these words say what was asked, and of which version.
        lead, title = (title, title) if entry["title"] else (values, own.title)
        charts = [
            replace(chart, subtitle=joined(sentence(lead), chart.subtitle)) for chart in own.charts[: entry["charts"]]
        ]
        finding = paragraph(own.finding, *(sweep.further_findings(result) if result["kind"] == "sweep" else []))
        notes = _authors(entry["notes"])
        pages.append(replace(own, title=title, finding=finding, notes=notes, method=own.notes, charts=charts))
    return pages


def labels(questions: Sequence[AnsweredQuestion]) -> list[str]:
    """Each question's id, with a letter where several share one."""
    ids = [question["id"] for question in questions]
    return [
        f"{each} ({chr(ord('a') + ids[:at].count(each))})" if each and 1 < ids.count(each) <= 26 else each
        for at, each in enumerate(ids)
    ]


def _within_question(entry: AnsweredEntry, page: Page, has_verdict: bool) -> Page:
    """An entry's page as a section. Only a deciding entry keeps its verdict; its warnings go to the question."""
    if entry["decides"]:
        return replace(page, warnings=[])
    return replace(page, title=tr("Also: {title}", title=page.title) if has_verdict else page.title, verdict="")


def question_notes(question: AnsweredQuestion) -> Iterator[Finding]:
    """Notes on a question: its source, its author's notes, and whether all its tests must hold or any one."""
    if question["source"]:
        yield say("source", "Source: {source}.", source=unstopped(tr(question["source"])))
    yield from _authors(question["notes"])
    if question["needs"]:
        yield say(f"needs_{question['needs']}", _NEEDS[question["needs"]])


def _the_test(page: Page) -> Finding:
    return say("the_test", "The test: {title}", title=sentence(page.title))


def _answer(question: AnsweredQuestion, tests: Sequence[AnsweredEntry], pages: Sequence[Page]) -> Iterator[str]:
    """The sentences that answer a question, from the entries that decide it and their pages."""
    verdict, needs = question["verdict"], question["needs"]
    answer = say("verdict", _ANSWERS[verdict], verdict=verdict)
    if verdict == DEPENDS and (found := claim_sentences.causes(tests, needs)):
        answer = say("depends", "It depends on {causes}.", causes=found)
    if verdict == DEPENDS and not needs:
        answer = claim_sentences.by_test(tests) or answer
    if needs and verdict == DEPENDS:
        yield from (answer, claim_sentences.by_table(tests, needs))
    elif len(tests) == 1:
        yield pages[0].finding
    else:  # each finding stands after the title that its "it" stands for
        yield from (answer, *(paragraph(sentence(page.title), page.finding) for page in pages))
    if len(tests) == 1 and not cases_of(*tests)[0].claim["is_advice"]:  # advice is its own test
        yield _the_test(pages[0])
    if rules := claim_sentences.sensitivity(tests):
        yield say("sensitive", "The verdict is sensitive to the rules ({rules}).", rules=rules)


def question_page(question: AnsweredQuestion, label: str) -> Page:
    """The page of one question, with a section for each entry that it does not itself repeat."""
    entries, prefix = question["entries"], f"{label}. " if label else ""
    parts = [(entry, page) for entry in entries if not entry["is_footnote"] for page in entry_pages(entry)]
    footnotes = [*claim_sentences.reversals(entries), *claim_sentences.yardsticks(entries)]
    if not question["is_question"] and len(parts) == 1:
        ((entry, page),) = parts
        return replace(page, title=prefix + page.title, verdict=entry["verdict"], notes=[*page.notes, *footnotes])
    deciding = [page for entry, page in parts if entry["decides"]]
    if deciding:
        finding = paragraph(*_answer(question, [entry for entry, _ in parts if entry["decides"]], deciding))
    elif question["cannot_decide"]:
        finding = say("cannot_decide", question["cannot_decide"])
    else:
        finding = paragraph(parts[0][1].finding, _the_test(parts[0][1]))
    sole = deciding[0] if len(deciding) == 1 else Page("")  # it would only repeat the question's own words
    return replace(
        sole,
        title=prefix + (tr(question["title"]) or parts[0][1].title),
        finding=finding,
        verdict=question["verdict"],
        warnings=[warning for page in deciding for warning in page.warnings],
        notes=[*question_notes(question), *sole.notes, *footnotes],
        sections=[_within_question(entry, page, bool(deciding)) for entry, page in parts if page is not sole],
    )


def _tables(data: StudyResult, sections: Sequence[Page]) -> dict[str, Rows]:
    verdicts, effects = [], []
    for label, question, page in zip(labels(data["questions"]), data["questions"], sections, strict=True):
        title = page.title.removeprefix(f"{label}. ")
        verdicts.append({"id": label, "question": title, "verdict": page.verdict, "finding": str(page.finding)})
        for entry in question["entries"]:
            about = {"id": label, "test": entry["title"], "decides": entry["decides"]}
            effects += [{**about, **row} for row in _effects(entry)]
    return {"verdicts": verdicts, "effects": effects}


def _highlights(questions: Sequence[AnsweredQuestion]) -> list[int]:
    """The featured questions or, failing those, the first few with a plain answer. A short study needs none."""
    featured = [at for at, each in enumerate(questions) if is_featured(each, each["entries"])]
    if featured or len(questions) <= MOST_HIGHLIGHTS:
        return featured
    ranked = sorted(range(len(questions)), key=lambda at: questions[at]["verdict"] not in (SUPPORTED, REFUTED))
    return sorted(ranked[:MOST_HIGHLIGHTS])


def _key(data: StudyResult, sections: Sequence[Page]) -> str:
    """Explains those of a study's terms that its report uses."""
    entries = [entry for question in data["questions"] for entry in question["entries"]]
    cases, pages = cases_of(*entries), [page for section in sections for page in section.with_sections()]
    used = {page.verdict for page in pages} | {case.row["verdict"] for case in cases}
    results = [version["result"] for entry in entries for version in entry["versions"]]
    is_used = {
        "test": bool(cases),
        "points": any(case.claim["is_rate"] and claim_parts.is_paired(case.claim) for case in cases),
        "stand-in": any(result.get("stand_ins") for result in results),
    }
    return joined(*dict.fromkeys(tr(said) for term, said in _TERMS.items() if is_used.get(term, term in used)))


def page(data: StudyResult) -> Page:
    """Builds the page of a study: its highlights, and then each question."""
    sections = list(map(question_page, data["questions"], labels(data["questions"])))
    warnings = wording.warnings(data)
    if left := data["questions_left"]:
        warnings.append(say_n("not_begun", "Not begun: {n} question.", "Not begun: {n} questions.", left))
    if data["quick"]:
        said = msg("A quick look, on few games: intervals are wide. Leave out --quick for figures to publish.")
        warnings.append(say("quick", said))
    return Page(
        title=tr(data["title"]),
        warnings=warnings,
        notes=_authors(data["notes"]),
        tables=_tables(data, sections),
        conditions=[
            *filter(None, [_key(data, sections)]),
            tr("{games:,} games in all, seed {seed}.", games=data["games"], seed=data["seed"]),
        ],
        sections=sections,
        highlights=_highlights(data["questions"]),
    )
