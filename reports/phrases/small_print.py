"""The small print of a study's claims: what the yardsticks gave, and whether a verdict holds under other rules."""

from collections.abc import Sequence

from montecard.analyses.claim.sequential import REFUTED, SUPPORTED, UNDECIDED
from montecard.analyses.study.verdicts import CHANGES, CLOSE, HOLDS, rows_of
from montecard.reports.phrases import wording
from montecard.reports.phrases.claim_sentences import Case, by_verdict, cases_of, figures_of, place
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import Data, listed
from montecard.sim.language import joined, msg, tr, tr_in

_REVERSED = {
    SUPPORTED: msg("Not every table agrees: {where}, the claim holds ({figure})."),
    REFUTED: msg("Not every table agrees: {where}, the claim fails ({figure})."),
}


def yardsticks(entries: Sequence[Data]) -> list[str]:
    """A sentence for each footnote among the entries."""
    footnotes, sentences = [entry for entry in entries if entry.get("is_footnote")], []
    for entry in footnotes:
        cases = cases_of(entry)
        figures = tr("; ").join(
            tr("{name}, {figure}", name=place([case], cases) or case.field, figure=figures_of([case]))
            if case.row.get("blocks_differed") != 0
            else tr("{name}, no change", name=place([case], cases) or case.field)
            for case in cases
        )
        said = msg("Yardsticks, with {players} players: {figures}.")
        if len(entries) > 2 and entry["title"]:
            said = msg("Yardsticks for “{test}”, with {players} players: {figures}.")
        sentences.append(tr(said, test=tr(entry["title"]), players=cases[0].row["players"], figures=figures))
    return sentences


def reversals(entries: Sequence[Data]) -> list[str]:
    """Where a yardstick goes the way that no deciding test of its size does: too much to leave to a footnote."""
    decided = [case for entry in entries if entry["decides"] for case in cases_of(entry)]

    def is_alone(case: Case) -> bool:
        alike = [each for each in decided if each.row["players"] == case.row["players"]] or decided
        return case.row["verdict"] in _REVERSED.keys() - {each.row["verdict"] for each in alike}

    return [
        tr(
            _REVERSED[verdict],
            where=tr_in("places", ", and ").join(place([case]) for case in own),
            figure=figures_of(own),
        )
        for entry in entries
        if entry.get("is_footnote")
        for verdict, own in by_verdict(list(filter(is_alone, cases_of(entry)))).items()
    ]


def varied_cases(entry: Data) -> list[tuple[Data, Case, Data]]:
    """For each row of each variation: its rules, its case, and how its verdict compares."""
    return [
        (each["rules"], Case(version["values"], each["result"], row), comparison)
        for version in entry["versions"]
        for each in version["variations"]
        for row, comparison in zip(each["result"]["fields"], each["compared"], strict=True)
    ]


def sensitive_to(entries: Sequence[Data]) -> list[str]:
    """The rules whose variation clearly changes the verdict of some test."""
    varied = [each for entry in entries for each in varied_cases(entry)]
    return list(dict.fromkeys(name for rules, _, how in varied if how["standing"] == CHANGES for name in rules))


def sensitivity(entries: Sequence[Data]) -> str:
    """The same in a player's words."""
    return listed(display_name(cases_of(entries[0])[0].claim, "option", name) for name in sensitive_to(entries))


_UNDER = {
    CHANGES: msg("Under other rules ({rules}), a result changes: {turns}."),
    CLOSE: msg("Under other rules ({rules}), a close call changes: {turns}."),
    UNDECIDED: msg(
        "Under other rules ({rules}), {some} of {count} tests lack the games to be compared, and no other changes."
    ),
    HOLDS: msg("No result changes under other rules ({rules})."),
}


def _under_variation(tests: Sequence[tuple[Case, Data]]) -> tuple[str, int, int, str]:
    """The gravest thing that one variation does, in how many of how many tests, and how their verdicts turn."""
    standing = next(each for each in _UNDER if any(how["standing"] == each for _, how in tests))
    moved = [(case, how) for case, how in tests if how["standing"] == standing]
    if standing == HOLDS:
        return HOLDS, 0, 0, ""
    said = msg("{where}, {was} becomes {now}")
    turns = (
        tr(said, where=place([case]), was=tr(how["was"] or UNDECIDED), now=tr(case.row["verdict"]))
        for case, how in moved
    )
    return standing, len(moved), len(tests), tr("; ").join(dict.fromkeys(turns))


def robustness(entries: Sequence[Data]) -> str:
    """Whether the verdicts hold under the variations. Empty if there are none."""
    by_rules: dict[str, list[tuple[Case, Data]]] = {}
    for rules, case, how in (each for entry in entries for each in varied_cases(entry)):
        by_rules.setdefault(wording.rules_in_words(case.claim, rules), []).append((case, how))
    alike: dict[tuple[str, int, int, str], list[str]] = {}
    for name, tests in by_rules.items():
        alike.setdefault(_under_variation(tests), []).append(name)
    sentences = [
        tr(_UNDER[standing], rules=tr("; ").join(names), some=some, count=count, turns=turns)
        for (standing, some, count, turns), names in sorted(alike.items(), key=lambda each: each[0][0] != HOLDS)
    ]
    tried = sorted({case.row["players"] for tests in by_rules.values() for case, _ in tests})
    is_narrower = bool(tried) and any(row["players"] not in tried for entry in entries for row in rows_of(entry))
    return joined(
        *sentences, tr("Those rules were tried only with {players} players.", players=listed(tried)) * is_narrower
    )
