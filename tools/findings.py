"""Writes the manual's findings, their charts and the READMEs' answer from stored studies. `make findings` runs it."""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from montecard.analyses.results import AnsweredEntry, AnsweredQuestion, AnyResult, StudyResult
from montecard.analyses.results.claim import DEPENDS, EQUAL, UNDECIDED
from montecard.analyses.store.folder import read_result
from montecard.analyses.study.verdicts import MEASURED
from montecard.reports.charts import Chart
from montecard.reports.charts.drawing import images
from montecard.reports.forms import markdown
from montecard.reports.forms.exports import footnotes, slug
from montecard.reports.forms.markdown import escaped
from montecard.reports.page import Page, TextGrid
from montecard.reports.pages.study import entry_pages, labels, question_notes, question_page
from montecard.reports.phrases import claim_parts, claim_sentences, wording
from montecard.reports.phrases.claim_conditions import how_often, turning_points
from montecard.reports.phrases.claim_parts import cases_of
from montecard.reports.phrases.claim_sentences import by_table, outcome, robustness, yardsticks
from montecard.reports.phrases.names import capital
from montecard.reports.phrases.wording import player_count, sentence
from montecard.sim.errors import InputError, MontecardError, unknown
from montecard.sim.language import joined, msg, speaking, tr
from montecard.sim.saving import write_file

HOMES = {"en": ("README.md", "docs"), "ja": ("README.ja.md", "docs/ja")}  # by language, the README and the manual
_README_PART = re.compile(r"(<!-- findings -->\n).*?(<!-- /findings -->)", re.DOTALL)
_CHART_DPI = 110
_MOST_ROWS = 16
_HOW_TO_READ = (
    msg("**Supported** or **refuted**: every test agrees, with 95% confidence."),
    msg(
        "**Supported or no effect**: some tests support it, and the rest find no real difference. Likewise for refuted."
    ),
    msg("**No practical difference**: any effect is too small to matter. **Undecided**: the games ran out first."),
    msg("**Depends**: it holds at some tables and fails at others, and the entry says which."),
    msg("**Measured**: an open question, which is answered by figures."),
    msg(
        "25.0% → 27.0% is a rate without the advice, or for whatever it is compared with, and then with it. That is "
        "a change of +2 points, meaning percentage points. ± gives the 95% interval."
    ),
    msg(
        "“Wins slightly more” is a gain that is real, but may be too small to matter. Each test has games of its "
        "own, so two tests of one quantity can differ a little. Each figure is rounded by itself."
    ),
    msg(
        "The small print tries a verdict again under other rules, and among yardsticks. Those are programs with fixed "
        "habits: a random player makes any legal move, an honest one never lies, a casual one is our guess at a "
        "newcomer, and an expert counts cards. Neither the small print nor a test marked “Also” has any part in "
        "the verdict."
    ),
)


@dataclass(frozen=True)
class ManualEntry:
    """One question of a study, as the manual gives it. `label` is its id, with a letter if it shares the id."""

    label: str
    question: AnsweredQuestion
    page: Page

    @property
    def wording(self) -> str:
        return self.page.title.removeprefix(f"{self.label}. ")

    @property
    def tests(self) -> list[AnsweredEntry]:
        return [entry for entry in self.question["entries"] if entry["decides"]]

    @property
    def verdict(self) -> str:
        """The verdict with all its qualifications, since it also stands alone in a summary table."""
        verdict = tr(self.page.verdict)
        if self.page.verdict == DEPENDS and (found := claim_sentences.causes(self.tests, self.question["needs"])):
            verdict = tr("depends on {causes}", causes=found)
        others = {case.row["verdict"] for case in cases_of(*self.tests)} - {UNDECIDED}
        if self.page.verdict == UNDECIDED and len(others) == 1 and not self.question["needs"]:
            verdict = tr("{verdict}, except where it is too close to call", verdict=tr(others.pop()))
        if rules := claim_sentences.sensitivity(self.tests):
            verdict = tr("{verdict}, and may change under other rules ({rules})", verdict=verdict, rules=rules)
        return verdict

    @property
    def link(self) -> str:
        """The link to the entry's heading."""
        return "#" + re.sub(r"[^\w -]", "", self.label.lower()).replace(" ", "-")

    @property
    def charted(self) -> Page:
        for page in self.page.with_sections():
            if page.charts:
                return page
        raise InputError(f"{self.label} has no chart", code="no_chart")

    @property
    def images(self) -> dict[str, Chart]:
        """The charts of the first part that has any, by the names of their files."""
        charts = enumerate(self.charted.charts, 1)
        return {f"images/{slug(self.label)}{f'-{number}' * (number > 1)}.png": chart for number, chart in charts}

    def pictures(self, folder: str = "") -> list[str]:
        return [f"![{escaped(chart.title)}]({folder}{name})" for name, chart in self.images.items()]


def _entries_of(study: StudyResult) -> list[ManualEntry]:
    named = zip(labels(study["questions"]), study["questions"], strict=True)
    return [ManualEntry(label, question, question_page(question, label)) for label, question in named]


def _chosen(findings: Sequence[ManualEntry], name: str) -> ManualEntry:
    for finding in findings:
        if slug(name) == slug(finding.label):
            return finding
    raise unknown("question", name, [finding.label for finding in findings], "in these studies")


def _compact(page: Page) -> TextGrid:
    """A sweep's first table. If it is one measure by a setting and the player count, the counts become columns."""
    grid = page.grids[0]
    if len(grid.header) != 3 or grid.header[1] != tr("number of players"):
        return grid
    cells = {(value, count): cell for value, count, cell in grid.rows}
    values, counts = (dict.fromkeys(each) for each in zip(*cells, strict=True))
    rows = [[value, *(cells.get((value, count), "-") for count in counts)] for value in values]
    return TextGrid(grid.title, [grid.header[0], *(player_count(int(count)) for count in counts)], rows)


def _entry_blocks(entry: AnsweredEntry, is_aside: bool) -> Iterator[str]:
    for page in entry_pages(entry):
        title = tr("Also: {title}", title=page.title) if is_aside else page.title
        is_claim = entry["kind"] == "claim"
        found = joined(outcome(entry, says_where=False), *turning_points(entry)) if is_claim else page.finding
        yield f"*{escaped(sentence(title))}* {escaped(found)}"
        if is_claim:
            yield markdown.table(claim_sentences.figures_grid(entry))
            yield escaped(joined(*how_often(entry)))
        elif entry["kind"] == "sweep" and len((grid := _compact(page)).rows) <= _MOST_ROWS:
            yield escaped(sentence(grid.title)) * bool(page.tables["effects"])  # it explains the stars
            yield markdown.table(replace(grid, header=list(map(capital, grid.header))))
    yield from map(escaped, map(tr, entry["notes"]))


def _small_print(finding: ManualEntry) -> str:
    entries = finding.question["entries"]
    results = [version["result"] for entry in entries if not entry["is_footnote"] for version in entry["versions"]]
    untrained = dict.fromkeys(line.fact for result in results for line in wording.untrained(result))
    said = msg("About the same means that the whole interval lies within {margin} of no change.")
    level = [case for case in cases_of(*finding.tests) if case.row["verdict"] == EQUAL]
    margins = [tr(said, margin=claim_parts.margin(case.claim)) for case in level]
    return joined(*dict.fromkeys(margins), robustness(finding.tests), *untrained, *yardsticks(entries))


def _blocks(finding: ManualEntry, with_chart: bool) -> Iterator[str]:
    question, page = finding.question, finding.page
    yield f"### {escaped(finding.label or finding.wording)}"
    yield f"> **{escaped(finding.wording)}**"
    verdict = f"**{escaped(tr('Verdict: {verdict}.', verdict=finding.verdict))}** " * (page.verdict != MEASURED)
    own = tr("This is our own question.") * (not question["source"])
    needs = question["needs"] or "all" * (len(finding.tests) == 1)
    where = by_table(finding.tests, needs) if needs and page.verdict == DEPENDS else ""
    yield (verdict + escaped(where)).strip()
    yield from map(escaped, [own, tr(question["cannot_decide"]), *question_notes(question)])
    for entry in finding.tests:
        yield from _entry_blocks(entry, False)
    yield escaped(joined(*claim_sentences.reversals(question["entries"])))
    for entry in question["entries"]:
        if not entry["decides"] and not entry["is_footnote"]:
            yield from _entry_blocks(entry, bool(finding.tests))
    yield from (f"> **{tr('Warning')}:** {escaped(warning)}" for warning in page.warnings)
    if with_chart:
        yield from finding.pictures()
    if small_print := _small_print(finding):
        yield f"<sub>{escaped(small_print)}</sub>"


def _study_blocks(study: StudyResult, findings: Sequence[ManualEntry], charted: Sequence[ManualEntry]) -> Iterator[str]:
    yield f"## {escaped(tr(study['title']))}"
    yield from map(escaped, map(tr, study["notes"]))
    head = markdown.table(TextGrid("", [tr("Id"), tr("Claim or question"), tr("Verdict")], [], 3))
    rows = [
        f"| [{escaped(each.label)}]({each.link}) | {escaped(each.wording)} | {escaped(each.verdict)} |"
        for each in findings
    ]
    yield "\n".join([head, *rows])
    yield tr("This took {games:,} games. For the report, with every chart and interval:", games=study["games"])
    yield markdown.fenced([f"{study['command']} --out DIR"])
    for finding in findings:
        yield from _blocks(finding, finding in charted)


def _page(
    studies: Sequence[StudyResult], by_study: Sequence[Sequence[ManualEntry]], charted: Sequence[ManualEntry]
) -> Iterator[str]:
    yield f"# {tr('Findings')}"
    origin = tr("`make findings` writes this page from the built-in studies. Do not edit it.")
    yield joined(origin, wording.translation_note())
    yield "\n".join(f"- {tr(line)}" for line in _HOW_TO_READ)
    for study, findings in zip(studies, by_study, strict=True):
        yield from _study_blocks(study, findings, charted)


def _readme_part(featured: Sequence[ManualEntry], manual: str) -> Iterator[str]:
    """The Markdown blocks of the README's featured answers. Only the first answer has a chart."""
    for each in featured:
        yield f"> {escaped(each.wording)}\n\n{markdown.answer(each.page)}"
        if each is featured[0]:
            yield each.pictures(f"{manual}/")[0]


def _write(
    studies: Sequence[StudyResult], readme: Path, manual: str, featured: Sequence[str], charts: Sequence[str]
) -> None:
    by_study, folder = list(map(_entries_of, studies)), readme.parent / manual
    every = [finding for findings in by_study for finding in findings]
    charted, shown = ([_chosen(every, name) for name in names] for names in ([*featured[:1], *charts], featured))
    if featured:
        if not _README_PART.search(text := readme.read_text("utf-8")):
            raise InputError(f"{readme.name} needs the lines <!-- findings --> and <!-- /findings -->")
        part = "\n\n".join(_readme_part(shown, manual))
        write_file(readme, _README_PART.sub(lambda marks: f"{marks[1]}\n{part}\n\n{marks[2]}", text))
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for each in charted:
        for name, chart in each.images.items():
            write_file(folder / name, images(chart, footnotes(each.charted), ["png"], _CHART_DPI)["png"])
    write_file(folder / "findings.md", "\n\n".join(filter(None, _page(studies, by_study, charted))) + "\n")


def write_findings(results: Sequence[AnyResult], root: Path, featured: Sequence[str], charts: Sequence[str]) -> None:
    """Writes the findings in every language. `featured` are the README's ids, and `charts` those that are drawn."""
    studies = [each for each in results if each["kind"] == "study" and not (each["partial"] or each["quick"])]
    if len(studies) < len(results):
        raise InputError("findings come from whole studies: not from a quick look, nor from an interrupted one")
    for code, (readme, manual) in HOMES.items():
        with speaking(code):
            _write(studies, root / readme, manual, featured, charts)


def main() -> None:
    """Writes the findings of the stored studies that the command line names."""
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
