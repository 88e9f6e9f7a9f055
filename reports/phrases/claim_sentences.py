"""Short sentences about a study's claims: what was found where, and whether it holds under other rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from montecard.analyses.claim.sequential import EQUAL, REFUTED, SUPPORTED, UNDECIDED
from montecard.analyses.study.verdicts import CHANGES, CLOSE, HOLDS, rows_of, settling_rows
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data, listed

MOST_PLACES_NAMED, MOST_FIGURES_LISTED = 2, 4
_WINS = {SUPPORTED: "wins more", REFUTED: "wins less", EQUAL: "wins about as often", UNDECIDED: "is too close to call"}


@dataclass(frozen=True)
class Case:
    """One row of a claim: a version, a field and a player count."""

    values: Data
    claim: Data
    row: Data

    @property
    def is_paired(self) -> bool:
        return bool(self.claim["beats"] or self.claim["versus_rules"])

    @property
    def is_among_equals(self) -> bool:
        return not self.claim["beats"] and self.claim["strategy"] == self.row["against"]

    @property
    def version(self) -> str:
        """Empty where the field says it all."""
        words = [value if isinstance(value, str) else f"{name}={value}" for name, value in self.values.items()]
        return ", ".join(word for word in words if not (self.is_among_equals and word == self.row["against"]))

    def figures(self) -> tuple[str, str]:
        """The estimate and its interval. A difference of rates is in percentage points."""
        row, paired = self.row, self.is_paired
        if row["estimate"] is None:
            return "-", "no value"
        value, interval = wording.with_interval(row["estimate"], row["low"], row["high"], self.claim["is_rate"], paired)
        return (value.replace("%", ""), interval.replace("%", "")) if paired else (value, interval)

    def rounded(self) -> str:
        """The estimate as it stands in a sentence."""
        row = self.row
        if self.claim["is_rate"]:
            return wording.percent(row["estimate"], 1, self.is_paired).removesuffix("%" * self.is_paired)
        places = wording.decimals(row["low"], row["high"], least=1, most=1 if abs(row["estimate"]) >= 0.5 else 4)
        return wording.number(row["estimate"], places, self.is_paired)


def cases_of(entry: Data) -> list[Case]:
    return [Case(each["values"], each["result"], row) for each in entry["versions"] for row in each["result"]["fields"]]


Aspect = Callable[[Case], str]
_ASPECTS: tuple[Aspect, ...] = (
    lambda case: case.version,
    lambda case: case.row["against"],
    lambda case: str(case.row["players"]),
)


def place(cases: Sequence[Case], every: Sequence[Case]) -> str:
    """The versions, fields and player counts of some cases, leaving out whatever does not set them apart."""
    fields = "at {} tables" if all(case.is_among_equals for case in cases) else "against {}"
    words = []
    for aspect, form in zip(_ASPECTS, ("for {}", fields, "with {} players"), strict=True):
        own = dict.fromkeys(map(aspect, cases))
        if len(own) < len(set(map(aspect, every))) and any(own):
            words.append(form.format(listed(own)))
    return " ".join(words)


def _where(cases: Sequence[Case], every: Sequence[Case]) -> str:
    """By name if that is exact and short, and else by number."""
    covered = [case for case in every if all(aspect(case) in set(map(aspect, cases)) for aspect in _ASPECTS)]
    if len(covered) == len(cases):
        return place(cases, every) or f"in all {len(cases)} tests" * (len(cases) > 2)
    if len(cases) <= MOST_PLACES_NAMED:
        return " and ".join(place([case], every) for case in cases)
    return f"in {len(cases)} of {len(every)} tests"


def _span(cases: Sequence[Case]) -> str:
    ranked = sorted((case for case in cases if case.row["estimate"] is not None), key=lambda case: case.row["estimate"])
    ends = dict.fromkeys(case.rounded() for case in (*ranked[:1], *ranked[-1:]))
    return " to ".join(ends) + " points" * (cases[0].is_paired and cases[0].claim["is_rate"]) if ends else "no value"


def _is_about_winning(claim: Data) -> bool:
    return bool(claim["beats"]) and (claim["metric"], claim["above"], claim["below"]) == ("win_rate", 0, None)


def _is_about_direction(claim: Data) -> bool:
    """Whether it compares two sides, and says only which is the higher."""
    return bool(claim["beats"] or claim["versus_rules"]) and {claim["above"], claim["below"]} == {0, None}


def claimed(claim: Data) -> str:
    """The bounds, such as "within 45% to 55%"."""
    if _is_about_direction(claim):
        return "higher" if claim["below"] is None else "lower"
    scale, unit = (100, " points" if claim["beats"] or claim["versus_rules"] else "%") if claim["is_rate"] else (1, "")
    above, below = (None if claim[end] is None else f"{claim[end] * scale:,.6g}{unit}" for end in ("above", "below"))
    return f"within {above} to {below}" if above and below else f"over {above}" if above else f"under {below}"


def verdict_words(claim: Data) -> dict[str, str]:
    """What each verdict says of this claim's figure."""
    if _is_about_winning(claim):
        return _WINS
    opposite, equal = f"not {claimed(claim)}", "about at the bound"
    if _is_about_direction(claim):
        opposite, equal = "lower" if claim["below"] is None else "higher", "about the same"
    return {SUPPORTED: claimed(claim), REFUTED: opposite, EQUAL: equal, UNDECIDED: "too close to call"}


def outcome(entry: Data, figures: bool = True) -> str:
    """Such as "wins more against a (+2.1 to +6.0 points); wins less against b (-1.5 points)"."""
    cases = cases_of(entry)
    if not (entry["decides"] or cases[0].is_paired) and 1 < len(cases) <= MOST_FIGURES_LISTED:
        return listed(f"{_span([case])} {place([case], cases)}" for case in cases)
    words, clauses = verdict_words(cases[0].claim), list[str]()
    groups = {verdict: own for verdict in words if (own := [case for case in cases if case.row["verdict"] == verdict])}
    has_bounds = not _is_about_direction(cases[0].claim)
    if has_bounds and len(groups) == 1:
        is_plain = SUPPORTED in groups and (cases[0].claim["above"], cases[0].claim["below"]) == (0, None)
        return _span(cases) + f", which is {words[next(iter(groups))]}" * (not is_plain)
    for verdict, own in groups.items():
        is_contrast = has_bounds and verdict == REFUTED and SUPPORTED in groups
        start = ", but not" if is_contrast else "; " * bool(clauses) + words[verdict]
        shown = figures and (verdict != EQUAL or len(groups) == 1)
        clauses.append(" ".join(filter(None, [start, _where(own, cases), f"({_span(own)})" * shown])))
    return "".join(clauses)


def by_table(entries: Sequence[Data], needs: str) -> str:
    """Where a claim that needs all its tests, or any one, holds and fails."""
    cases = [Case({}, case.claim, case.row) for entry in entries for case in cases_of(entry)]
    settling = [id(row) for row in settling_rows([row for entry in entries for row in rows_of(entry)], needs)]
    tables = [case for case in cases if id(case.row) in settling]
    words = {SUPPORTED: "holds", REFUTED: "fails", EQUAL: "makes no real difference", UNDECIDED: "is too close to call"}
    groups = {word: [case for case in tables if case.row["verdict"] == verdict] for verdict, word in words.items()}
    return f"It {'; '.join(f'{word} {_where(own, tables)}' for word, own in groups.items() if own)}."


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


def _under_variation(tests: Sequence[tuple[Case, Data]]) -> str:
    """The gravest thing that one variation does."""
    found = {how["standing"] for _, how in tests}
    standing = next(each for each in (CHANGES, CLOSE, UNDECIDED, HOLDS) if each in found)
    moved = [(case, how) for case, how in tests if how["standing"] == standing]
    share = f"{len(moved)} of {wording.counted(len(tests), 'test')}"
    turns = "; ".join(dict.fromkeys(f"{how['was']} becomes {case.row['verdict']}" for case, how in moved))
    return {
        HOLDS: HOLDS,
        UNDECIDED: f"{share} cannot be compared for want of games, and no other changes",
        CLOSE: f"a close call falls the other way in {share} ({turns})",
        CHANGES: f"the verdict changes in {share} ({turns})",
    }[standing]


def robustness(entries: Sequence[Data]) -> str:
    """Whether the verdicts hold under the variations. Empty if there are none."""
    by_rules: dict[str, list[tuple[Case, Data]]] = {}
    for rules, case, how in (each for entry in entries for each in varied_cases(entry)):
        by_rules.setdefault(wording.settings(rules), []).append((case, how))
    by_words: dict[str, list[str]] = {}
    for name, tests in by_rules.items():
        by_words.setdefault(_under_variation(tests), []).append(name)
    holding = by_words.pop(HOLDS, [])
    others = [f"With {listed(names, 'or')}, {words}." for words, names in by_words.items()]
    tried = sorted({case.row["players"] for tests in by_rules.values() for case, _ in tests})
    is_narrower = bool(tried) and any(row["players"] not in tried for entry in entries for row in rows_of(entry))
    where = [f"This was tried with {listed(tried)} players."] * is_narrower
    return " ".join([f"The verdict holds with {listed(holding)}."] * bool(holding) + others + where)
