"""The rows of claims, for a claim's page and a study's alike: where each was played, and the range of their figures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from montecard.analyses.results.claim import EQUAL, REFUTED, SUPPORTED, UNDECIDED, ClaimResult, ClaimRow
from montecard.analyses.results.shared import Values
from montecard.analyses.results.study import AnsweredEntry
from montecard.analyses.study.outline import TABLE
from montecard.reports.numbers import decimals, number, percent, span
from montecard.reports.phrases.claim_parts import effect_cells, has_zones, is_paired, with_unit
from montecard.reports.phrases.names import base_of, field_name, parsed, player_name
from montecard.reports.phrases.wording import listed, rules_in_words
from montecard.sim.language import msg, tr, tr_in
from montecard.strategies.spec_syntax import split_label

MOST_PLACES_NAMED = 3
ON_BOUND, ON_MARGIN, NEVER_APPLIED = msg("on the bound"), msg("on the margin"), msg("never applied")


@dataclass(frozen=True)
class ReportedCase:
    """One row of a claim: a field and a player count. In a study it also has its version's values, and its entry."""

    claim: ClaimResult
    row: ClaimRow
    values: Values
    entry: AnsweredEntry | None = None

    @property
    def status(self) -> str:
        """The row's verdict, or the reason that it has none."""
        if self.row["never_applied"]:
            return NEVER_APPLIED
        if self.row["on_edge"]:
            return ON_MARGIN if has_zones(self.claim) else ON_BOUND
        return self.row["verdict"]

    @property
    def is_among_equals(self) -> bool:
        """Whether the field plays the player's own strategy. In a study, the strategy that it is to beat counts."""
        if not self.entry:
            return not self.claim["beats"] and self.claim["strategy"] == self.row["against"]
        own, against = self.claim["beats"] or self.claim["strategy"], self.row["against"]
        return own == against or base_of(own) == parsed(against)

    @property
    def version(self) -> str:
        """The version's values in words, but for those that the field already says."""
        words = []
        for name, value in self.values.items():
            is_field = self.row["against"] in (value, split_label(str(value), ())[0])
            if is_field and (self.is_among_equals or name == TABLE):
                continue
            if not isinstance(value, str):
                words.append(rules_in_words(self.claim, {name: value}))
            else:
                words.append(
                    tr(self.claim["game_title"] if value == self.claim["game"] else player_name(self.claim, value))
                )
        return tr(", ").join(words)

    @property
    def field(self) -> str:
        """The opponents' name. A built-in study's labels have translations too."""
        return tr(field_name(self.claim, self.row["against"]))

    @property
    def company(self) -> str:
        """The field in a phrase, such as "among masters"."""
        return tr(msg("among {field}") if self.is_among_equals else msg("against {field}"), field=self.field)

    @property
    def estimate(self) -> str:
        """The estimate as it stands in a sentence. A study has so many that it rounds them further."""
        row, paired = self.row, is_paired(self.claim)
        if not self.entry:
            return effect_cells(self.claim, row)[0]
        if self.claim["is_rate"]:
            return percent(row["estimate"], 1, paired).removesuffix("%" * paired)
        places = decimals(row["low"], row["high"], least=1, most=1 if abs(row["estimate"] or 0) >= 0.5 else 4)
        return number(row["estimate"], places, paired)

    def cells(self, *levels: str) -> list[str]:
        """The row in a grid: its field, status and players, then any `levels`, then its figures and games."""
        about = [self.field, tr(self.status), str(self.row["players"])]
        return [*about, *levels, *effect_cells(self.claim, self.row), f"{self.row['games']:,}"]


Cases = Sequence[ReportedCase]
Aspect = Callable[[ReportedCase], str]
ASPECTS: tuple[Aspect, ...] = (
    lambda case: case.version,
    lambda case: case.field,
    lambda case: str(case.row["players"]),
)


def cases_of(*entries: AnsweredEntry) -> list[ReportedCase]:
    """The rows of those of a study's entries that are claims, in all their versions."""
    cases = []
    for entry in entries:
        for version in entry["versions"]:
            claim = version["result"]
            if claim["kind"] == "claim":
                cases += [ReportedCase(claim, row, version["values"], entry) for row in claim["fields"]]
    return cases


def by_verdict(cases: Cases) -> dict[str, list[ReportedCase]]:
    """The cases that have each verdict, from supported to undecided."""
    order = (SUPPORTED, REFUTED, EQUAL, UNDECIDED)
    return {verdict: own for verdict in order if (own := [case for case in cases if case.row["verdict"] == verdict])}


def place(cases: Cases, every: Cases = ()) -> str:
    """The versions, fields and player counts of some cases, leaving out whatever does not set them apart in `every`."""
    version, field, players = (
        listed(own) if len(own := dict.fromkeys(map(aspect, cases))) != len(set(map(aspect, every))) else ""
        for aspect in ASPECTS
    )
    if players and every:
        players = listed(dict.fromkeys(case.row["players"] for case in cases), "or")
    among = all(case.is_among_equals for case in cases)
    if field and players:
        said = msg("among {field} with {players} players") if among else msg("against {field} with {players} players")
        where = tr(said, field=field, players=players)
    elif field:
        where = tr("among {field}", field=field) if among else tr_in("place", "against {field}", field=field)
    else:
        where = tr("with {players} players", players=players) if players else ""
    if version and every:
        return tr(msg("{where} for {version}") if where else msg("for {version}"), where=where, version=version)
    return where


def all_of(places: Iterable[str]) -> str:
    """Several places, each of which may hold a list of its own, in one phrase."""
    return tr_in("places", ", and ").join(places)


def _is_block(cases: Cases, every: Cases) -> bool:
    """Whether the cases' versions, fields and player counts, each with each, make no other case."""
    return len(cases) == sum(all(aspect(case) in set(map(aspect, cases)) for aspect in ASPECTS) for case in every)


def _grouped(cases: Cases, aspect: Aspect) -> list[list[ReportedCase]]:
    """Cases by one aspect, with those of its values together that are alike in the others. The largest is first."""
    groups: dict[frozenset[tuple[str, ...]], list[ReportedCase]] = {}
    for key in dict.fromkeys(map(aspect, cases)):
        own = [case for case in cases if aspect(case) == key]
        rest = frozenset(tuple(each(case) for each in ASPECTS if each is not aspect) for case in own)
        groups.setdefault(rest, []).extend(own)
    return sorted(groups.values(), key=len, reverse=True)


def exact_place(cases: Cases, every: Cases) -> str:
    """Which of `every` some cases are: by name if that is exact and short, and else by number."""
    ways = [_grouped(cases, aspect) for aspect in ASPECTS[::-1]] + [[[case] for case in cases]] * (len(cases) == 2)
    exact = [groups for groups in ways if all(_is_block(each, every) for each in groups)]
    if 0 < len(groups := min(exact, key=len, default=[])) <= MOST_PLACES_NAMED:
        return all_of(place(each, every) for each in groups) or place(cases)
    return tr("in {some} of {count} tests", some=len(cases), count=len(every))


def spread(cases: Cases, signed: bool = True) -> str:
    """The range of some cases' estimates. Without their signs they are sizes, of changes that all go one way."""
    estimates = [(value, case.estimate) for case in cases if (value := case.row["estimate"]) is not None]
    if not signed:
        estimates = [(abs(value), text.lstrip("+-")) for value, text in estimates]
    if not estimates:
        return tr("no value")
    least, most = min(estimates)[1], max(estimates)[1]
    return with_unit(cases[0].claim, least if least == most else span(least, most))
