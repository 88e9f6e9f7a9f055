"""The small print of a study's claims: what the yardsticks gave, and whether a verdict holds under other rules."""

from collections.abc import Iterator, Sequence

from montecard.analyses.results.claim import REFUTED, SUPPORTED, UNDECIDED
from montecard.analyses.results.shared import Values
from montecard.analyses.results.study import AnsweredEntry, VerdictChange
from montecard.analyses.study.verdicts import CHANGES, CLOSE, HOLDS
from montecard.reports.page import Finding, paragraph, say
from montecard.reports.phrases.claim_cases import ReportedCase, all_of, by_verdict, cases_of, place, spread
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import listed, rules_in_words
from montecard.sim.language import msg, tr

_REVERSED = {
    SUPPORTED: ("yardstick_holds", msg("Not every table agrees: {where}, the claim holds ({figure}).")),
    REFUTED: ("yardstick_fails", msg("Not every table agrees: {where}, the claim fails ({figure}).")),
}
_UNDER = {  # the gravest first
    CHANGES: ("rules_change_result", msg("Under other rules ({rules}), a result changes: {turns}.")),
    CLOSE: ("rules_change_close_call", msg("Under other rules ({rules}), a close call changes: {turns}.")),
    UNDECIDED: (
        "rules_not_compared",
        msg(
            "Under other rules ({rules}), {some} of {count} tests lack the games to be compared, and no other changes."
        ),
    ),
    HOLDS: ("rules_change_nothing", msg("No result changes under other rules ({rules}).")),
}


def yardsticks(entries: Sequence[AnsweredEntry]) -> Iterator[Finding]:
    """A sentence for each footnote among the entries."""
    for entry in (each for each in entries if each["is_footnote"]):
        cases, figures = cases_of(entry), []
        for case in cases:
            said = msg("{name}, no change") if case.row["blocks_differed"] == 0 else msg("{name}, {figure}")
            figures.append(tr(said, name=place([case], cases) or case.field, figure=spread([case])))
        said = msg("Yardsticks, with {players} players: {figures}.")
        if len(entries) > 2 and entry["title"]:
            said = msg("Yardsticks for “{test}”, with {players} players: {figures}.")
        players = cases[0].row["players"]
        yield say("yardsticks", said, test=tr(entry["title"]), players=players, figures=tr("; ").join(figures))


def reversals(entries: Sequence[AnsweredEntry]) -> Iterator[Finding]:
    """The yardsticks that go the way that no deciding test of their size does: too much to leave to a footnote."""
    decided = cases_of(*(entry for entry in entries if entry["decides"]))

    def is_alone(case: ReportedCase) -> bool:
        alike = [each for each in decided if each.row["players"] == case.row["players"]] or decided
        return case.row["verdict"] in _REVERSED.keys() - {each.row["verdict"] for each in alike}

    for entry in (each for each in entries if each["is_footnote"]):
        for verdict, own in by_verdict(list(filter(is_alone, cases_of(entry)))).items():
            yield say(*_REVERSED[verdict], where=all_of(place([case]) for case in own), figure=spread(own))


def varied_cases(*entries: AnsweredEntry) -> list[tuple[Values, ReportedCase, VerdictChange]]:
    """Each row of each variation: its rules, its case, and how its verdict compares."""
    return [
        (each["rules"], ReportedCase(each["result"], row, version["values"], entry), comparison)
        for entry in entries
        for version in entry["versions"]
        for each in version["variations"]
        for row, comparison in zip(each["result"]["fields"], each["compared"], strict=True)
    ]


def sensitivity(entries: Sequence[AnsweredEntry]) -> str:
    """The rules whose variation clearly changes the verdict of some test, in a player's words."""
    names = [name for rules, _, how in varied_cases(*entries) if how["standing"] == CHANGES for name in rules]
    return listed(display_name(cases_of(*entries)[0].claim, "option", name) for name in dict.fromkeys(names))


def _under_variation(tests: Sequence[tuple[ReportedCase, VerdictChange]]) -> tuple[str, int, int, str]:
    """The gravest thing that one variation does, in how many of how many tests, and how their verdicts turn."""
    standing = next(each for each in _UNDER if any(how["standing"] == each for _, how in tests))
    if standing == HOLDS:
        return HOLDS, 0, 0, ""
    said = msg("{where}, {was} becomes {now}")
    turns = [
        tr(said, where=place([case]), was=tr(how["was"] or UNDECIDED), now=tr(case.row["verdict"]))
        for case, how in tests
        if how["standing"] == standing
    ]
    return standing, len(turns), len(tests), tr("; ").join(dict.fromkeys(turns))


def robustness(entries: Sequence[AnsweredEntry]) -> Finding:
    """Whether the verdicts hold under the variations. Empty if there are none."""
    by_rules: dict[str, list[tuple[ReportedCase, VerdictChange]]] = {}
    for rules, case, how in varied_cases(*entries):
        by_rules.setdefault(rules_in_words(case.claim, rules), []).append((case, how))
    alike: dict[tuple[str, int, int, str], list[str]] = {}
    for name, tests in by_rules.items():
        alike.setdefault(_under_variation(tests), []).append(name)
    sentences = [
        say(*_UNDER[standing], rules=tr("; ").join(names), some=some, count=count, turns=turns)
        for (standing, some, count, turns), names in sorted(alike.items(), key=lambda each: each[0][0] != HOLDS)
    ]
    tried = sorted({case.row["players"] for tests in by_rules.values() for case, _ in tests})
    if tried and any(case.row["players"] not in tried for case in cases_of(*entries)):
        said = msg("Those rules were tried only with {players} players.")
        sentences.append(say("rules_tried_in_part", said, players=listed(tried)))
    return paragraph(*sentences)
