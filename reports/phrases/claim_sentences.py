"""Sentences on claims' results: where they hold, against fixed baselines (yardsticks), and under other rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from montecard.analyses.claim.turning_point import shown_verdicts
from montecard.analyses.results import AnsweredEntry, VerdictChange
from montecard.analyses.results.claim import EQUAL, REFUTED, SUPPORTED, UNDECIDED, ClaimResult
from montecard.analyses.results.shared import Values
from montecard.analyses.study.verdicts import CHANGES, CLOSE, HOLDS, only_measures, settling_rows
from montecard.reports.numbers import known
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.phrases import claim_parts
from montecard.reports.phrases.claim_parts import Cases, ReportedCase, by_verdict, cases_of, exact_place, place, spread
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import (
    fitting,
    listed,
    rules_in_words,
    sentence,
)
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, msg, tr

MOST_FIGURES_LISTED = 4
VERDICTS = (  # marked for translation, since a result has them in English
    msg("supported"), msg("refuted"), msg("no practical difference"), msg("undecided"), msg("depends"),
    msg("measured"), msg("beyond simulation"), msg("supported or no effect"), msg("refuted or no effect"),
)  # fmt: skip
CAUSES = {
    "version": msg("which version is played"),
    "field": msg("the opponents"),
    "players": msg("the number of players"),
    "club": msg("what your club is like"),
    "training": msg("how the strong players happened to be trained"),
}
# What is said of each outcome: beside a figure, as a sentence alone, of some cases among others, and with its size.
_NOTES = {
    "wins_more": msg("wins more"),
    "wins_less": msg("wins less"),
    "higher": msg("higher"),
    "lower": msg("lower"),
    "same": msg("about the same"),
    "unclear": msg("too close to call"),
    "as_claimed": msg("as claimed"),
    "not_as_claimed": msg("not as claimed"),
    "too_low": msg("too low"),
    "too_high": msg("too high"),
    "at_bound": msg("about at the bound"),
    "near_limit": msg("too close to call"),
}
_ALONE = {
    "wins_more": msg("It raises the win rate."),
    "wins_less": msg("It lowers the win rate."),
    "higher": msg("It is higher."),
    "lower": msg("It is lower."),
    "same": msg("It makes no real difference."),
    "unclear": msg("It is too close to call."),
    "as_claimed": msg("It is {claimed}."),
    "not_as_claimed": msg("It is not {claimed}."),
    "too_low": msg("It is too low for the claim that it is {claimed}."),
    "too_high": msg("It is too high for the claim that it is {claimed}."),
    "at_bound": msg("It is about at the bound."),
    "near_limit": msg("It is too close to the limit of the claim to call."),
    "on_margin": msg("It sits on the margin, the smallest difference that matters."),
    "never_applied": msg("It never applied, and so gets no verdict."),
    "seldom": msg("It seldom arises."),
    "twins_disagree": msg("No verdict holds for both of the strong players, which were trained separately."),
}
_SOMEWHERE = {
    "wins_more": msg("It raises the win rate by {size} {where}."),
    "wins_less": msg("It lowers the win rate by {size} {where}."),
    "higher": msg("It is higher by {size} {where}."),
    "lower": msg("It is lower by {size} {where}."),
    "same": msg("It makes no real difference {where}."),
    "unclear": msg("It is too close to call {where} ({figure})."),
    "as_claimed": msg("It comes to {figure} {where}, as claimed ({claimed})."),
    "not_as_claimed": msg("It is not {claimed} {where} ({figure})."),
    "too_low": msg("It comes to {figure} {where}, too low for the claim that it is {claimed}."),
    "too_high": msg("It comes to {figure} {where}, too high for the claim that it is {claimed}."),
    "at_bound": msg("It is about at the bound {where} ({figure})."),
    "near_limit": msg("It comes to {figure} {where}, too close to the limit of the claim to call."),
    "on_margin": msg("It sits on the margin {where} ({figure})."),
    "never_applied": msg("It never applied {where}."),
    "seldom": msg("It seldom arises {where}."),
    "twins_disagree": msg("No verdict holds for both of the strong players {where}: they give {twins}."),
}
_WITH_SIZE = {
    "wins_more": msg("It raises the win rate by {size}."),
    "wins_less": msg("It lowers the win rate by {size}."),
    "higher": msg("It is higher by {size}."),
    "lower": msg("It is lower by {size}."),
    "as_claimed": msg("It comes to {figure}, as claimed ({claimed})."),
    "too_low": msg("It comes to {figure}, too low for the claim that it is {claimed}."),
    "too_high": msg("It comes to {figure}, too high for the claim that it is {claimed}."),
    "never_applied": _ALONE["never_applied"],
    "seldom": _ALONE["seldom"],
    "twins_disagree": msg("No verdict holds for both of the strong players: they give {twins}."),
}
_WITHOUT_VERDICT = {
    claim_parts.ON_MARGIN: "on_margin",
    claim_parts.NEVER_APPLIED: "never_applied",
    claim_parts.SELDOM_ARISES: "seldom",
    claim_parts.TWINS_DISAGREE: "twins_disagree",
}
_TELLING = {  # for advice: the code, what to do, and why
    SUPPORTED: ("follow", msg("Follow this advice {where}."), msg("It raises the win rate there by {size}.")),
    REFUTED: (
        "do_not_follow",
        msg("Do not follow this advice {where}."),
        msg("It lowers the win rate there by {size}."),
    ),
}
_TITLES = {
    SUPPORTED: msg("{test}: the win rate rises by {size} {where}."),
    REFUTED: msg("{test}: the win rate falls by {size} {where}."),
}
_HOLDS = {
    SUPPORTED: ("holds", msg("It holds {where}.")),
    REFUTED: ("fails", msg("It fails {where}.")),
    EQUAL: ("same", _SOMEWHERE["same"]),
    UNDECIDED: ("unclear", msg("It is too close to call {where}.")),
}
_OF_TESTS = {
    SUPPORTED: ("holds_as", msg("It holds when it is tested as {tests}.")),
    REFUTED: ("fails_as", msg("It fails when it is tested as {tests}.")),
    EQUAL: ("same_as", msg("It makes no real difference when it is tested as {tests}.")),
}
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


def _is_about_direction(claim: ClaimResult) -> bool:
    """Whether a claim compares two sides, and says only which is the higher."""
    return claim_parts.is_paired(claim) and {claim["above"], claim["below"]} == {0, None}


def claimed(claim: ClaimResult) -> str:
    """A claim's bounds, such as "between 45% and 55%"."""
    above, below = (None if end is None else claim_parts.bound(claim, end) for end in (claim["above"], claim["below"]))
    if above and below:
        return tr("between {low} and {high}", low=above, high=below)
    return tr("over {bound}", bound=above) if above else tr("under {bound}", bound=below)


def _outcomes(claim: ClaimResult) -> dict[str, str]:
    """The outcome that each verdict means for this claim's figure."""
    if not _is_about_direction(claim):
        return {SUPPORTED: "as_claimed", REFUTED: "not_as_claimed", EQUAL: "at_bound", UNDECIDED: "near_limit"}
    said, opposite = ("higher", "lower") if claim["below"] is None else ("lower", "higher")
    if claim_parts.is_about_winning(claim):
        said, opposite = "wins_more", "wins_less"
    return {SUPPORTED: said, REFUTED: opposite, EQUAL: "same", UNDECIDED: "unclear"}


def verdict_note(case: ReportedCase) -> str:
    """What a case's verdict says of its figure, in a word or two."""
    return tr(_NOTES[_outcomes(case.claim)[case.status]] if case.status == case.row["verdict"] else case.status)


def _outcome_of(cases: Cases) -> str:
    """The outcome of cases that share a verdict. Figures that miss their bounds are too low or too high, if all are."""
    claim, (status, *others) = cases[0].claim, {case.status for case in cases}
    if not others and status in _WITHOUT_VERDICT:
        return _WITHOUT_VERDICT[status]
    if (found := _outcomes(claim)[cases[0].row["verdict"]]) != "not_as_claimed":
        return found
    are_low = {claim["above"] is not None and known(case.row["estimate"]) <= claim["above"] for case in cases}
    return found if len(are_low) > 1 else "too_low" if are_low.pop() else "too_high"


def _said(message: str, cases: Cases, every: Cases = (), **more: str) -> Finding:
    """A message about cases of one verdict, filled in with their figures and, among `every`, their place."""
    figures = {"claimed": claimed(cases[0].claim), "figure": spread(cases), "size": spread(cases, signed=False)}
    figures["twins"] = tr("; ").join(case.twins for case in cases if "twins" in case.row)
    code = "unclear" if _outcome_of(cases) == "near_limit" else _outcome_of(cases)
    return say(code, message, **figures, where=exact_place(cases, every) if every else "", **more)


def verdicts_by_place(cases: Cases) -> dict[str, Finding]:
    """What was found and where, for each verdict that some cases have. Reasons for having none are told apart."""
    found = {}
    for verdict, own in by_verdict(cases).items():
        groups: dict[str, list[ReportedCase]] = {}
        for case in own:
            groups.setdefault(case.status if case.status in _WITHOUT_VERDICT else verdict, []).append(case)
        found[verdict] = paragraph(*(_said(_SOMEWHERE[_outcome_of(each)], each, cases) for each in groups.values()))
    return found


def _causes(cases: Cases) -> str:
    """Names the factors, such as the opponents or the player count, that change the verdict on their own."""
    aspects: tuple[claim_parts.Aspect, ...] = (*claim_parts.ASPECTS, lambda case: str(id(case.entry)))
    found = []
    for aspect, cause in zip(claim_parts.ASPECTS, CAUSES.values(), strict=False):
        alike = [(tuple(each(case) for each in aspects if each is not aspect), case.row["verdict"]) for case in cases]
        decided = {each for each in alike if each[1] != UNDECIDED}
        if len(decided) > len(dict(decided)):
            found.append(tr(cause))
    for case in cases:
        if (turn := case.row["turning_point"]) and shown_verdicts(turn) - {case.row["verdict"]}:
            found.append(tr("the opponents' {trait}", trait=display_name(case.claim, "parameter", turn["trait"])))
    found += [tr(CAUSES["training"]) for case in cases if case.status == claim_parts.TWINS_DISAGREE]
    return listed(dict.fromkeys(found))


def _settling(entries: Sequence[AnsweredEntry], needs: str) -> list[ReportedCase]:
    """The case that counts at each table, for a claim that needs all its tests, or any one."""
    cases = cases_of(*entries)
    settling = [id(row) for row in settling_rows([case.row for case in cases], needs)]
    return [replace(case, values={}, entry=entries[0]) for case in cases if id(case.row) in settling]


def causes(entries: Sequence[AnsweredEntry], needs: str = "") -> str:
    """What the verdict of these claims depends on, in words. Empty if no one thing sets their tests apart."""
    return _causes(_settling(entries, needs) if needs else cases_of(*entries))


def by_test(entries: Sequence[AnsweredEntry]) -> Finding:
    """Which of a question's tests support it and which do not, if each has one verdict and they differ."""
    verdicts = {entry["verdict"] for entry in entries}
    if len(verdicts) < 2 or not verdicts <= _OF_TESTS.keys():
        return NOTHING
    names: dict[str, list[str]] = {}
    for entry in entries:
        name = tr(entry["title"]) or claim_parts.statement(cases_of(entry)[0].claim)
        names.setdefault(entry["verdict"], []).append(tr("“{name}”", name=unstopped(name)))
    return paragraph(*(say(*_OF_TESTS[verdict], tests=listed(own)) for verdict, own in names.items()))


def by_table(entries: Sequence[AnsweredEntry], needs: str) -> Finding:
    """The tables at which a claim that needs all its tests, or any one, holds and fails."""
    tables = _settling(entries, needs)
    sentences = [say(*_HOLDS[verdict], where=exact_place(own, tables)) for verdict, own in by_verdict(tables).items()]
    return paragraph(*sentences)


def _is_measurement(entry: AnsweredEntry, cases: Cases) -> bool:
    """Whether an entry only measures a figure, so that its verdict against the bound is of no interest."""
    claim = cases[0].claim
    is_above_0 = (claim["above"], claim["below"]) == (0, None) and set(by_verdict(cases)) == {SUPPORTED}
    return only_measures(entry) or (not claim_parts.is_paired(claim) and (is_above_0 or not entry["decides"]))


def _headline(entry: AnsweredEntry, cases: Cases) -> Finding:
    """One short sentence, whose "it" is what the entry's title names."""
    verdicts = set(by_verdict(cases)).union(*(shown_verdicts(case.row["turning_point"]) for case in cases))
    if _is_measurement(entry, cases):
        return say("comes_to", "It comes to {figure}.", figure=spread(cases))
    if len(verdicts) == 1 and len({case.status for case in cases}) > 1 and EQUAL in verdicts:
        return say("seldom_or_same", "It seldom arises at some of the tables tried, and hardly matters at the rest.")
    if len(verdicts) == 1:
        return _said(_ALONE[_outcome_of(cases)], cases)
    if claim_parts.is_about_winning(cases[0].claim) and verdicts == {SUPPORTED, EQUAL}:
        return say("never_hurts", "It helps at some of the tables tried, and hurts at none.")
    if claim_parts.is_about_winning(cases[0].claim) and verdicts == {REFUTED, EQUAL}:
        return say("never_helps", "It hurts at some of the tables tried, and helps at none.")
    if found := _causes(cases):
        return say("depends", "It depends on {causes}.", causes=found)
    if len(by_verdict(cases).keys() - {UNDECIDED}) > 1:
        return say("tests_disagree", "The tests do not all agree.")
    return say("some_unclear", "Some of the tests are too close to call.")


def outcome(entry: AnsweredEntry) -> Finding:
    """An entry's headline, the size of its effect, and where that was found."""
    cases = cases_of(entry)
    claim, groups, headline = cases[0].claim, by_verdict(cases), _headline(entry, cases)
    where = say("tested_at", "This was tested {where}.", where=place(cases))
    if _is_measurement(entry, cases):
        if not 1 < len(cases) <= MOST_FIGURES_LISTED:
            return paragraph(headline, where)
        each = [tr("It is {figure} {where}.", figure=spread([case]), where=place([case], cases)) for case in cases]
        return paragraph(headline, *each)
    if len(groups) == 1 and len({case.status for case in cases}) > 1:
        return paragraph(*verdicts_by_place(cases).values())
    if len(groups) == 1 and (said := _WITH_SIZE.get(_outcome_of(cases))):
        return paragraph(_said(said, cases), where)
    if len(groups) == 1:
        size = msg("The difference is {figure}.") if _is_about_direction(claim) else msg("It comes to {figure}.")
        return paragraph(headline, say("comes_to", size, figure=spread(cases)), where)
    parts = verdicts_by_place(cases)
    if (
        claim["is_advice"]
        and claim_parts.is_about_winning(claim)
        and headline.code not in ("never_hurts", "never_helps")
    ):
        for verdict in _TELLING.keys() & groups.keys():
            (code, telling, reason), own = _TELLING[verdict], groups[verdict]
            parts[verdict] = paragraph(say(code, telling, where=exact_place(own, cases)), _said(reason, own))
            headline = NOTHING
    return paragraph(headline, *parts.values())


def gist(entry: AnsweredEntry, test: str) -> str:
    """A chart's title: the test, and where it came out clearly if the tables split, or else the headline."""
    cases = cases_of(entry)
    parts = verdicts_by_place(cases) if len(by_verdict(cases)) > 1 and not _is_measurement(entry, cases) else {}
    clear = [verdict for verdict in _TITLES if verdict in parts]
    if len(clear) == 1 and claim_parts.is_about_winning(cases[0].claim):
        whole = _said(_TITLES[clear[0]], by_verdict(cases)[clear[0]], cases, test=unstopped(test))
        if fitting(whole, ""):
            return whole
    return joined(sentence(test), joined(*(parts[verdict] for verdict in clear)) or _headline(entry, cases))


def yardsticks(entries: Sequence[AnsweredEntry]) -> Iterator[Finding]:
    """A sentence for each entry that is a footnote: a test against fixed baseline strategies."""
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
    """Sentences on baseline tests whose clear verdict no deciding test with as many players shares."""
    decided = cases_of(*(entry for entry in entries if entry["decides"]))

    def is_alone(case: ReportedCase) -> bool:
        alike = [each for each in decided if each.row["players"] == case.row["players"]] or decided
        return case.row["verdict"] in _REVERSED.keys() - {each.row["verdict"] for each in alike}

    for entry in (each for each in entries if each["is_footnote"]):
        for verdict, own in by_verdict(list(filter(is_alone, cases_of(entry)))).items():
            yield say(*_REVERSED[verdict], where=claim_parts.all_of(place([case]) for case in own), figure=spread(own))


def varied_cases(*entries: AnsweredEntry) -> list[tuple[Values, ReportedCase, VerdictChange]]:
    """Each row of each variation: its rules, its case, and how its verdict compares."""
    return [
        (each["rules"], ReportedCase(claim_parts.as_shown(each["result"]), row, version["values"], entry), comparison)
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
    """A rule variation's most serious effect on verdicts, in how many of how many tests, and the changes as text."""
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
