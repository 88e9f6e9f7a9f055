"""A study's pieces of advice: what each is worth at each table, in a player's words and as a chart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from montecard.analyses.results import AnsweredQuestion, StudyResult
from montecard.analyses.results.claim import DEPENDS, EQUAL, REFUTED, SUPPORTED
from montecard.analyses.results.shared import Values
from montecard.analyses.study.verdicts import CHANGES
from montecard.reports.charts import Axis, Forest
from montecard.reports.numbers import known, number, points, side_of, significant, span
from montecard.reports.pages.study import labels
from montecard.reports.phrases import claim_parts, wording
from montecard.reports.phrases.claim_conditions import best_readings
from montecard.reports.phrases.claim_parts import Cases, ReportedCase, as_figure, cases_of
from montecard.reports.phrases.claim_sentences import varied_cases
from montecard.reports.phrases.names import capital
from montecard.reports.phrases.wording import listed, player_count
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, msg, tr
from montecard.strategies.learned.policy import MASTER

GOOD, BAD, MIXED, SLIGHT = "good", "bad", "mixed", "slight"
_BY_SIZE = {  # by verdict, or else by the side of 0 on which the interval lies
    SUPPORTED: msg("It gains {sizes}."),
    REFUTED: msg("It costs {sizes}."),
    1: msg("It gains {sizes}, which may be too little to matter."),
    -1: msg("It costs {sizes}, which may be too little to matter."),
}
_BY_COUNT = {
    EQUAL: msg("It makes no real difference with {players} players."),
    claim_parts.NEVER_APPLIED: msg("It hardly ever changes a move with {players} players."),
    0: msg("It is too close to call with {players} players."),
}
_SELDOM = {  # by the side of 0 on which its worth lies when it does arise
    1: msg("With {players} players it seldom arises: once in {odds} games, when it gains about {size}."),
    -1: msg("With {players} players it seldom arises: once in {odds} games, when it costs about {size}."),
    0: msg("With {players} players it seldom arises: once in {odds} games, when its worth is unclear ({size})."),
}
_NOTED = (claim_parts.SELDOM_ARISES, claim_parts.NEVER_APPLIED, claim_parts.TWINS_DISAGREE)  # beside a chart's row
_OVERALL = {
    SUPPORTED: msg("With {players} players it raises your chance of winning, by up to {size} percentage points."),
    REFUTED: msg("With {players} players it lowers your chance of winning, by up to {size} percentage points."),
    EQUAL: msg("With {players} players it makes no real difference, or seldom arises."),
    DEPENDS: msg("With {players} players no one verdict holds at every table."),
}


def _outcome(case: ReportedCase) -> str | int:
    """A case's status or, if that is only undecided, the side of 0 on which its interval lies."""
    if case.status == claim_parts.SELDOM_ARISES and known(case.row["when_applies"])["too_rare"]:
        return claim_parts.NEVER_APPLIED
    # A crowd makes some of a master's moves, and so has twins too, of which its readers need not hear.
    of_masters = case.status == claim_parts.TWINS_DISAGREE and case.row["against"] == MASTER
    if of_masters and side_of(case.row):  # twins that are near each other agree that it is close to the margin
        of_masters = case.row["twins"]["high"] - case.row["twins"]["low"] > case.row["margin"]
    is_named = of_masters or case.status in (*_BY_SIZE, *_BY_COUNT, claim_parts.SELDOM_ARISES)
    return case.status if is_named else side_of(case.row)


def company(case: ReportedCase) -> str:
    """The opponents in a phrase, such as "among masters", whoever it is that follows the advice."""
    return tr("among {field}", field=case.field)


def _estimate(case: ReportedCase) -> float:
    return known(case.row["estimate"])


def _figure(case: ReportedCase, signed: bool = False) -> str:
    return number(100 * (_estimate(case) if signed else abs(_estimate(case))), 1, signed)


def _sized(case: ReportedCase, signed: bool = False) -> str:
    return tr("{size} with {players} players", size=points(_figure(case, signed)), players=case.row["players"])


def _sizes(cases: Cases) -> str:
    said = msg("{size} with {players}")
    return listed(
        [_sized(cases[0]), *(tr(said, size=_figure(case), players=case.row["players"]) for case in cases[1:])]
    )


def _counts(cases: Cases) -> str:
    return listed(dict.fromkeys(case.row["players"] for case in cases), "or")


def _shared_verdict(cases: Cases) -> str:
    """That advice helps or hurts, if it clearly does at one table and leans that way at all; or neither."""
    verdicts, sides = {case.row["verdict"] for case in cases}, {side_of(case.row) for case in cases}
    if len(sides) == 1 and (clear := verdicts & {SUPPORTED, REFUTED}):
        return clear.pop()
    return EQUAL if verdicts == {EQUAL} else DEPENDS


def _between(values: Iterable[float], write: Callable[[float], str]) -> str:
    least, *_, most = map(write, sorted(2 * list(values)))
    return least if least == most else span(least, most)


def _seldom(cases: Cases) -> str:
    """How seldom advice arises at some tables, and its worth when it does."""
    odds = _between((1 / known(case.row["applies"]) for case in cases), lambda each: significant(each, 2))
    found = [known(case.row["when_applies"]) for case in cases]
    side, *others = set(map(side_of, found))
    side *= not others
    figures = [abs(known(each["estimate"])) for each in found]
    if not side:
        figures = [known(end) for each in found for end in (each["low"], each["high"])]
    size = _between(figures, lambda each: number(100 * each, 0, signed=not side))
    return tr(_SELDOM[side], players=_counts(cases), odds=odds, size=points(size))


@dataclass(frozen=True)
class Advice:
    """A question that asks whether something wins more. Its first field is the one that it is judged by."""

    label: str
    question: AnsweredQuestion

    @property
    def title(self) -> str:
        return unstopped(tr(self.question["title"]))

    @cached_property
    def cases(self) -> list[ReportedCase]:
        """A case for each table. Of several tests there, that of the best reading counts."""
        tables: dict[tuple[str, int], list[ReportedCase]] = {}
        for case in cases_of(*(entry for entry in self.question["entries"] if entry["decides"])):
            tables.setdefault((case.row["against"], case.row["players"]), []).append(case)
        return [max(own, key=_estimate) for own in tables.values()]

    @cached_property
    def by_field(self) -> list[list[ReportedCase]]:
        fields = dict.fromkeys(case.field for case in self.cases)
        return [[case for case in self.cases if case.field == field] for field in fields]

    @property
    def kind(self) -> str:
        verdicts = {case.row["verdict"] for case in self.by_field[0]}
        helps, hurts = SUPPORTED in verdicts, REFUTED in verdicts
        return MIXED if helps and hurts else GOOD if helps else BAD if hurts else SLIGHT

    @property
    def telling(self) -> ReportedCase:
        """The table of the first field at which the advice matters most."""
        clear = [case for case in self.by_field[0] if case.row["verdict"] in (SUPPORTED, REFUTED)]
        return max(clear or self.by_field[0], key=lambda case: abs(_estimate(case)))

    @property
    def worth(self) -> float:
        return _estimate(self.telling)

    @property
    def summary(self) -> str:
        """What it gains or costs where it matters most, such as "+3.4 points with 2 players"."""
        varied = [case for _, case in self._changes() if case.field == self.telling.field]
        is_for_expert = self.telling.claim["strategy"].startswith("expert")
        costs_masters = any(case.row["against"] == MASTER and case.row["verdict"] == REFUTED for case in self.cases)
        caveats = {
            tr("measured with an expert"): is_for_expert,
            tr("it can cost a master"): costs_masters and self.kind == GOOD,
            tr("other rules change this"): bool(varied),
        }
        return tr("; ").join([_sized(self.telling, signed=True), *(said for said, holds in caveats.items() if holds)])

    def _changes(self) -> Iterator[tuple[Values, ReportedCase]]:
        """The other rules under which a table's verdict clearly changes, each with its case."""
        counted = {(id(case.entry), case.field, case.row["players"]) for case in self.cases}
        for rules, case, how in varied_cases(*self.question["entries"]):
            if how["standing"] == CHANGES and (id(case.entry), case.field, case.row["players"]) in counted:
                yield rules, case

    def answer(self, cases: Cases) -> str:
        """What the advice does against one field, at each player count."""
        outcomes: dict[str | int, list[ReportedCase]] = {}
        for case in cases:
            # A sure gain that comes near the margin is not called none, beside a figure of much the same size.
            is_slight = case.status == EQUAL and side_of(case.row) and abs(_estimate(case)) > case.row["margin"] / 2
            outcomes.setdefault(side_of(case.row) if is_slight else _outcome(case), []).append(case)
        return joined(*(said for outcome, own in outcomes.items() for said in self._sentences(outcome, own)))

    def _sentences(self, outcome: str | int, cases: Cases) -> Iterator[str]:
        if outcome in _BY_SIZE:
            yield tr(_BY_SIZE[outcome], sizes=_sizes(cases))
        elif outcome in _BY_COUNT:
            yield tr(_BY_COUNT[outcome], players=_counts(cases))
        elif outcome == claim_parts.SELDOM_ARISES:
            yield _seldom(cases)
        else:
            said = msg("With {players} players the two masters disagree: they give {twins}.")
            yield from (tr(said, players=case.row["players"], twins=case.twins) for case in cases)

    def remarks(self) -> Iterator[str]:
        """What exactly was tested, and any other rules under which the answer clearly changes."""
        yield from map(tr, self.question["notes"])
        if self.kind != SLIGHT and self.question["needs"]:
            best = tr(known(self.telling.entry)["title"])
            yield tr("The better way {company}: {test}.", company=company(self.telling), test=best)
        elif self.kind != SLIGHT and len({case.row.get("reading") for case in self.by_field[0]}) == 1:
            yield from best_readings(self.by_field[0])  # of several, the report has each
        for entry in self.question["entries"]:
            own = [case for case in cases_of(entry) if case.field == self.cases[0].field]
            worse = [case for case in own if case.row["verdict"] == REFUTED and case not in self.cases]
            if worse and self.kind != BAD:
                said = msg("{player} does worse, and loses {sizes} {company}.")
                yield tr(said, player=tr(entry["title"]), sizes=_sizes(worse), company=company(worse[0]))
        changed: dict[str, list[str]] = {}
        for rules, case in self._changes():
            figure = tr("{sizes} {company}", sizes=_sized(case, signed=True), company=company(case))
            changed.setdefault(wording.rules_in_words(case.claim, rules), []).append(figure)
        for name, figures in changed.items():
            yield tr("Under other rules ({rules}) it comes to {figures}.", rules=name, figures=listed(figures))

    def in_brief(self) -> list[str]:
        """The whole answer, in a sentence for each group of player counts at which all the fields agree."""
        groups: dict[str, list[ReportedCase]] = {verdict: [] for verdict in _OVERALL}
        for count in dict.fromkeys(case.row["players"] for case in self.cases):
            own = [case for case in self.cases if case.row["players"] == count]
            groups[_shared_verdict(own)] += own
        return [
            tr(_OVERALL[verdict], players=_counts(own), size=_figure(max(own, key=lambda case: abs(_estimate(case)))))
            for verdict, own in groups.items()
            if own
        ]

    def chart(self) -> Forest:
        """The change in the chance of winning at each table, with the second field in a colour of its own."""
        dots = []
        for case in self.cases:
            name = capital(tr(", ").join([company(case), player_count(case.row["players"])]))
            is_plain = _outcome(case) not in _NOTED
            is_other = case.field != self.cases[0].field
            dots.append(wording.point_at(name, as_figure(case.row), is_other, "" if is_plain else tr(case.status)))
        axis = Axis(tr("Change in your chance of winning"), percent=True, reference=0, change=True)
        title = tr("What this advice is worth: “{advice}”", advice=self.title)
        keys = {tr("estimate and 95% interval"): tr("{company}, with its 95% interval", company=company(self.cases[0]))}
        return Forest(self.label, title, axis, dots, company(self.cases[-1]), keeps_order=True, key_names=keys)


def advice_in(study: StudyResult) -> Sequence[Advice]:
    """A study's advice, from what gains most to what costs most."""
    every = map(Advice, labels(study["questions"]), study["questions"])
    found = [
        each for each in every if each.cases and all(claim_parts.is_about_winning(case.claim) for case in each.cases)
    ]
    return sorted(found, key=lambda each: -each.worth)
