"""The page of a study: a section for each question, and within it one for each entry."""

from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.claim.sequential import DEPENDS, REFUTED
from montecard.reports.charts import Forest, Point
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.pages import page_of
from montecard.reports.phrases import wording
from montecard.reports.phrases.claim_sentences import (
    Case,
    by_table,
    cases_of,
    outcome,
    robustness,
    sensitive_to,
    varied_cases,
    verdict_words,
)
from montecard.reports.phrases.wording import Data

KEY = (
    "Supported and refuted rest on 95% intervals. No practical difference means that any effect is too small to "
    "matter. Supported or no effect means that some tests support the claim and the rest find no effect, and "
    "likewise for refuted. Depends means that the tests disagree, and undecided that the games ran out first. A test "
    "is one kind of opponent at one number of players. A change in a rate is in percentage points: from 25% to 27% "
    "is +2 points. A stand-in is a guess at a figure that the game's makers have not published."
)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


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
    return [row["against"], row["verdict"], str(row["players"]), *case.figures(), f"{row['games']:,}"]


def _claim_grids(entry: Data) -> list[Grid]:
    cases, varied = cases_of(entry), varied_cases(entry)
    named = any(case.version for case in cases)
    figure = "Difference" + " (points)" * cases[0].claim["is_rate"] if cases[0].is_paired else "Estimate"
    header = [*["For"] * named, "Against", "Verdict", "Players", figure, "95% interval", "Games"]
    grids = [Grid("Figures", header, [[*[case.version] * named, *_cells(case)] for case in cases], 2 + named)]
    rows = [[wording.settings(rules), *[case.version] * named, *_cells(case)] for rules, case, _ in varied]
    return grids + [Grid("Figures with other stand-ins and readings", ["With", *header], rows, 3 + named)] * bool(rows)


def _effects(entry: Data) -> Rows:
    every = [*(({}, case) for case in cases_of(entry)), *((rules, case) for rules, case, _ in varied_cases(entry))]
    return [
        {"for": wording.settings(case.values), "with": wording.settings(rules), **case.row} for rules, case in every
    ]


def _row_name(case: Case, every: Sequence[Case]) -> str:
    def parts(case: Case) -> list[str]:
        field = f"{'all' if case.is_among_equals else 'against'} {case.row['against']}"
        return [case.version, field, f"{case.row['players']} players"]

    differing = [part for part, *others in zip(parts(case), *map(parts, every), strict=True) if set(others) != {part}]
    return ", ".join(filter(None, differing or parts(case)))


def _claim_chart(entry: Data, title: str, first: Page) -> Forest:
    cases, chart = cases_of(entry), first.charts[0]
    assert isinstance(chart, Forest)
    claim, paired = cases[0].claim, cases[0].is_paired
    label = chart.axis.label if not entry["title"] else "Difference" if paired else title
    if claim["beats"] and claim["metric"] in ("win_rate", "score"):
        label = f"Difference in {claim['metric'].replace('_', ' ')}"
    axis = replace(chart.axis, label=label + ", in percentage points" * (paired and claim["is_rate"]))
    if claim["is_rate"] and not paired and axis.reference == 0:
        axis = replace(axis, reference=None)
    if claim["metric"] == "win_rate" and not paired and {1 / case.row["players"] for case in cases} == {axis.reference}:
        axis = replace(axis, reference_label="fair share")
    # A test that decides nothing has no claim to support or refute.
    words = {} if entry["decides"] else verdict_words(claim) if paired else dict.fromkeys(verdict_words(claim), "")
    points = [
        Point(
            _row_name(case, cases),
            *(case.row["estimate"], case.row["low"], case.row["high"]),
            marked=case.row["verdict"] == REFUTED and (paired or entry["decides"]),
            note=str(words.get(case.row["verdict"], case.row["verdict"])),
        )
        for case in cases
    ]
    return Forest("tests", f"{title}: {outcome(entry, figures=False)}", axis, points)


def _claim_page(entry: Data) -> Page:
    """All its versions in one chart."""
    versions = entry["versions"]
    pages = [page_of(version["result"]) for version in versions]
    statements = [page.title.partition(": ")[2] for page in pages]
    title = entry["title"] or _capital(statements[0])
    played = [each["result"] for version in versions for each in (version, *version["variations"])]
    tested = [f"Tested: {wording.listed(dict.fromkeys(statements))}."] * bool(entry["title"] or pages[1:])
    notes = dict.fromkeys(note for page in pages for note in page.notes)
    apart = ["The intervals of different versions are not widened for each other."] * (len(pages) > 1)
    return Page(
        title=title,
        finding=f"{_capital(outcome(entry))}.",
        verdict=entry["verdict"],
        warnings=list(dict.fromkeys(warning for page in pages for warning in page.warnings)),
        notes=[*entry["notes"], *filter(None, [robustness([entry])])],
        grids=_claim_grids(entry),
        charts=[_claim_chart(entry, title, pages[0])][: entry["charts"]],
        tables={"effects": _effects(entry)},
        conditions=_conditions([version["result"] for version in versions]),
        method=[*tested, *notes, *apart],
        command="\n".join(result["command"] for result in played),
    )


def entry_pages(entry: Data) -> list[Page]:
    if entry["kind"] == "claim":
        return [_claim_page(entry)]
    pages = []
    for version in entry["versions"]:
        own, values = page_of(version["result"]), wording.settings(version["values"])
        title = entry["title"] + f" ({values})" * bool(values) if entry["title"] else own.title
        # A chart is published alone, where only these words say what was asked, and of which version.
        lead = f"{title}{'.' * (title[-1] not in '.?!:')} " if entry["title"] else f"With {values}. " * bool(values)
        charts = [replace(chart, title=lead + chart.title) for chart in own.charts[: entry["charts"]]]
        pages.append(replace(own, title=title, notes=entry["notes"], method=own.notes, charts=charts))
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
    return replace(page, title=f"Also: {page.title}" if has_verdict else page.title, verdict="")


def question_notes(question: Data) -> list[str]:
    needs = {"all": "every one of its tests must hold", "any": "one of its tests must hold"}.get(question["needs"])
    return [*question["notes"], *[f"For the claim to hold at a table, {needs} there."] * bool(needs)]


def question_page(question: Data, label: str) -> Page:
    parts = [(entry, page) for entry in question["entries"] for page in entry_pages(entry)]
    deciding, prefix = [(entry, page) for entry, page in parts if entry["decides"]], f"{label}. " * bool(label)
    if not question["is_question"] and len(parts) == 1:
        ((entry, page),) = parts
        return replace(page, title=prefix + page.title, verdict=entry["verdict"])
    finding = [f"{page.title}: {outcome(entry)}." for entry, page in deciding]
    if question["needs"] and question["verdict"] == DEPENDS:
        finding = [by_table([entry for entry, _ in deciding], question["needs"])]
    if rules := sensitive_to([entry for entry, _ in deciding]):
        finding.append(f"Sensitive to {wording.listed(rules)}.")
    if not finding:
        finding = [question["cannot_decide"] or f"{parts[0][1].title.rstrip('.?')}. {parts[0][1].finding}"]
    sole = deciding[0][1] if len(deciding) == 1 else Page("")  # it would only repeat the question's own words
    return replace(
        sole,
        title=prefix + (question["title"] or parts[0][1].title),
        finding=" ".join(finding),
        verdict=question["verdict"],
        warnings=[warning for _, page in deciding for warning in page.warnings],
        notes=[*question_notes(question), *sole.notes],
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


def page(data: Data) -> Page:
    sections = list(map(question_page, data["questions"], labels(data["questions"])))
    warnings = wording.warnings(data)
    if data["questions_left"]:
        warnings.append(f"Not begun: {wording.counted(data['questions_left'], 'question')}.")
    if data["quick"]:
        warnings.append("A quick look, on few games: intervals are wide. Leave out --quick for figures to publish.")
    return Page(
        title=data["title"],
        warnings=warnings,
        notes=data["notes"],
        tables=_tables(data, sections),
        conditions=[KEY, f"{wording.counted(data['games'], 'game')} in all, seed {data['seed']}."],
        command=data["command"],
        sections=sections,
    )
