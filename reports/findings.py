"""Writes docs/findings.md, its charts and the README's findings from stored studies. `make findings` runs it."""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from montecard.analyses.store.folder import read_result
from montecard.analyses.study.verdicts import MEASURED
from montecard.reports.forms import markdown
from montecard.reports.forms.exports import footnotes, slug
from montecard.reports.forms.markdown import escaped
from montecard.reports.page import Grid, Page
from montecard.reports.pages.study import KEY, entry_pages, labels, question_notes, question_page
from montecard.reports.phrases import wording
from montecard.reports.phrases.claim_sentences import robustness, sensitive_to
from montecard.reports.phrases.wording import Data
from montecard.sim.errors import InputError, MontecardError, unknown
from montecard.sim.language import joined

_README_PART = re.compile(r"(<!-- findings -->\n).*?(<!-- /findings -->)", re.DOTALL)
_CHART_DPI = 110
_MOST_ROWS = 25


@dataclass(frozen=True)
class Finding:
    """`label` is the question's id, with its letter if it shares the id."""

    label: str
    question: Data
    page: Page

    @property
    def wording(self) -> str:
        return self.page.title.removeprefix(f"{self.label}. ")

    @property
    def verdict(self) -> str:
        """As it stands in a table, where the conditions that qualify it are out of sight."""
        rules = sensitive_to([entry for entry in self.question["entries"] if entry["decides"]])
        return self.page.verdict + f" (sensitive to {wording.listed(rules)})" * bool(rules)

    @property
    def image(self) -> str:
        return f"images/{slug(self.label)}.png"

    @property
    def link(self) -> str:
        """To the heading that is its id."""
        return "#" + re.sub(r"[^\w -]", "", self.question["id"].lower()).replace(" ", "-")

    @property
    def charted(self) -> Page:
        for page in self.page.with_sections():
            if page.charts:
                return page
        raise InputError(f"{self.label} has no chart")


def findings_of(study: Data) -> list[Finding]:
    if study.get("kind") != "study" or study["partial"] or study["quick"]:
        raise InputError("findings come from whole studies: not from a quick look, nor from an interrupted one")
    named = zip(labels(study["questions"]), study["questions"], strict=True)
    return [Finding(label, question, question_page(question, label)) for label, question in named]


def _chosen(findings: Sequence[Finding], name: str) -> Finding:
    for finding in findings:
        if slug(name) == slug(finding.label):
            return finding
    raise unknown("question", name, [finding.label for finding in findings], "in these studies")


def _conditions(finding: Finding) -> str:
    """Of the entries that decide, or of all if none does."""
    entries = finding.question["entries"]
    decided = [entry for entry in entries if entry["decides"]]
    entries = decided or entries
    results = [version["result"] for entry in entries for version in entry["versions"]]
    if not results:
        return ""
    counts = [result["player_count"] for result in results]
    counts = sorted({count for each in counts for count in (each if isinstance(each, list) else [each])})
    fields = dict.fromkeys(row["against"] for each in results if decided for row in each["fields"])
    rules = dict.fromkeys(wording.settings(result["changed_rules"]) or "default rules" for result in results)
    parts = [f"{wording.listed(counts)} players", *[f"fields of {wording.listed(fields)}"] * bool(fields)]
    parts += [" or ".join(rules), wording.counted(sum(result["games"] for result in results), "game")]
    stand_ins = dict.fromkeys(name for result in results for name in result["stand_ins"])
    rests = f" Stand-ins: {wording.listed(stand_ins)}." * bool(stand_ins)
    return f"Conditions: {'; '.join(parts)}.{rests} {robustness(entries)}"


def _blocks(finding: Finding, with_chart: bool) -> Iterator[str]:
    page = finding.page
    letter = finding.label.removeprefix(finding.question["id"]).strip()
    yield f"**{escaped(f'{letter} {finding.wording}')}** Verdict: **{escaped(page.verdict)}**."
    question = finding.question
    notes = [*question_notes(question), *(note for entry in question["entries"] for note in entry["notes"])]
    yield from map(escaped, [question["cannot_decide"], *notes])
    parts = [(entry, each) for entry in question["entries"] for each in entry_pages(entry)]
    has_verdict = any(entry["decides"] for entry, _ in parts)
    lines = []
    for entry, each in parts:
        title = f"{'Also: ' * (has_verdict and not entry['decides'])}{each.title}" * question["is_question"]
        lines.append(joined(wording.sentence(title), each.finding))
    yield "\n".join(f"- {escaped(line)}" for line in lines)
    if page.verdict == MEASURED:
        for entry, each in parts:
            if entry["kind"] != "claim" and each.grids and len(each.grids[0].rows) <= _MOST_ROWS:
                yield escaped(f"{each.title}. " * question["is_question"] + f"{each.grids[0].title}:")
                yield markdown.table(each.grids[0])
    yield from (f"> **Warning:** {escaped(warning)}" for warning in page.warnings)
    if with_chart:
        yield f"![{escaped(finding.charted.charts[0].title)}]({finding.image})"
    yield escaped(_conditions(finding))


def _study_blocks(study: Data, findings: Sequence[Finding], charted: Sequence[Finding]) -> Iterator[str]:
    yield f"## {escaped(study['title'])}"
    yield from map(escaped, study["notes"])
    rows = [
        f"| [{escaped(each.label)}]({each.link}) | {escaped(each.wording)} | {escaped(each.verdict)} |"
        for each in findings
    ]
    yield "\n".join(["| Id | Claim or question | Verdict |", "| --- | --- | --- |", *rows])
    yield f"From {wording.counted(study['games'], 'game')}. For the report, with every chart and interval:"
    yield markdown.fenced([f"{study['command']} --out DIR"])
    for place, finding in enumerate(findings):
        if not place or finding.question["id"] != findings[place - 1].question["id"]:
            yield f"### {escaped(finding.question['id'] or finding.wording)}"
        yield from _blocks(finding, finding in charted)


def _readme_part(featured: Sequence[Finding]) -> str:
    rows = []
    for each in featured:
        game = next(entry["versions"][0]["result"]["game_title"] for entry in each.question["entries"])
        rows.append([f"{game}: {each.wording}", each.page.verdict, each.page.finding])
    table = markdown.table(Grid("", ["People say", "Verdict", "What the games show"], rows, 3))
    return f"\n{table}\n\n"


def write_findings(studies: Sequence[Data], root: Path, featured: Sequence[str], charts: Sequence[str]) -> None:
    """`featured` are the ids for the README, and `charts` those whose first chart is drawn as docs/images/ID.png."""
    from montecard.reports.charts.drawing import images

    by_study = list(map(findings_of, studies))
    every = [finding for findings in by_study for finding in findings]
    charted, part = [_chosen(every, name) for name in charts], _readme_part([_chosen(every, name) for name in featured])
    readme = (root / "README.md").read_text("utf-8")
    if featured and not _README_PART.search(readme):
        raise InputError("README.md needs the lines <!-- findings --> and <!-- /findings -->")
    blocks = ["# Findings", "`make findings` writes this page from the [built-in studies](studies.md). Do not edit it."]
    blocks.append(escaped(KEY))
    for study, findings in zip(studies, by_study, strict=True):
        blocks += _study_blocks(study, findings, charted)

    (root / "docs/images").mkdir(parents=True, exist_ok=True)
    for each in charted:
        drawn = images(each.charted.charts[0], footnotes(each.charted), ["png"], _CHART_DPI)
        (root / "docs" / each.image).write_bytes(drawn["png"])
    (root / "docs/findings.md").write_text("\n\n".join(filter(None, blocks)) + "\n", "utf-8")
    if featured:
        (root / "README.md").write_text(_README_PART.sub(lambda marks: marks[1] + part + marks[2], readme), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="the folders of stored studies")
    parser.add_argument("--featured", nargs="*", default=[], metavar="ID", help="the findings for the README")
    parser.add_argument("--charts", nargs="*", default=[], metavar="ID", help="the findings whose chart is shown")
    given = parser.parse_args()
    try:
        write_findings([read_result(folder) for folder in given.folders], Path(), given.featured, given.charts)
    except MontecardError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
