"""Short sentences about a study's claims: what was found, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from montecard.analyses.claim.sequential import EQUAL, REFUTED, SUPPORTED, UNDECIDED
from montecard.analyses.study.outline import TABLE
from montecard.analyses.study.verdicts import rows_of, settling_rows, shown_by_turning
from montecard.reports.numbers import points, span
from montecard.reports.page import Grid
from montecard.reports.phrases import claim_conditions, claim_parts, wording
from montecard.reports.phrases.claim_parts import is_paired
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.wording import Data, listed
from montecard.sim.language import joined, msg, tr, tr_in, tr_n

MOST_PLACES_NAMED, MOST_FIGURES_LISTED = 3, 4
VERDICTS = (  # beside a single claim's
    msg("measured"), msg("beyond simulation"), msg("supported or no effect"), msg("refuted or no effect"),
)  # fmt: skip


class Words(NamedTuple):
    """What one verdict says: beside a figure, as a sentence of its own, and of some tests among others.

    Some also have a sentence of their own `with_size`.
    """

    note: str
    alone: str
    somewhere: str
    with_size: str = ""


_UNCLEAR = Words(
    msg("too close to call"), msg("It is too close to call."), msg("It is too close to call {where} ({figure}).")
)
_WINS = {
    SUPPORTED: Words(
        msg("wins more"),
        msg("It raises the win rate."),
        msg("It raises the win rate by {size} {where}."),
        msg("It raises the win rate by {size}."),
    ),
    REFUTED: Words(
        msg("wins less"),
        msg("It lowers the win rate."),
        msg("It lowers the win rate by {size} {where}."),
        msg("It lowers the win rate by {size}."),
    ),
    EQUAL: Words(
        msg("about the same"), msg("It makes no real difference."), msg("It makes no real difference {where}.")
    ),
    UNDECIDED: _UNCLEAR,
}
_HIGHER = Words(
    msg("higher"), msg("It is higher."), msg("It is higher by {size} {where}."), msg("It is higher by {size}.")
)
_LOWER = Words(msg("lower"), msg("It is lower."), msg("It is lower by {size} {where}."), msg("It is lower by {size}."))
_BOUNDED = {
    SUPPORTED: Words(
        msg("as claimed"),
        msg("It is {claimed}."),
        msg("It comes to {figure} {where}, as claimed ({claimed})."),
        msg("It comes to {figure}, as claimed ({claimed})."),
    ),
    REFUTED: Words(msg("not as claimed"), msg("It is not {claimed}."), msg("It is not {claimed} {where} ({figure}).")),
    EQUAL: Words(
        msg("about at the bound"), msg("It is about at the bound."), msg("It is about at the bound {where} ({figure}).")
    ),
    UNDECIDED: Words(
        msg("too close to call"),
        msg("It is too close to the limit of the claim to call."),
        msg("It comes to {figure} {where}, too close to the limit of the claim to call."),
    ),
}
_TOO_LOW = Words(
    msg("too low"),
    msg("It is too low for the claim that it is {claimed}."),
    msg("It comes to {figure} {where}, too low for the claim that it is {claimed}."),
    msg("It comes to {figure}, too low for the claim that it is {claimed}."),
)
_TOO_HIGH = Words(
    msg("too high"),
    msg("It is too high for the claim that it is {claimed}."),
    msg("It comes to {figure} {where}, too high for the claim that it is {claimed}."),
    msg("It comes to {figure}, too high for the claim that it is {claimed}."),
)
_ON_MARGIN = Words(
    msg("on the margin"),
    msg("It sits on the margin, the smallest difference that matters."),
    msg("It sits on the margin {where} ({figure})."),
)
_NEVER_APPLIED = Words(
    msg("never applied"),
    msg("It never applied, and so gets no verdict."),
    msg("It never applied {where}."),
    msg("It never applied, and so gets no verdict."),
)
_SLIGHT = {1: msg("wins slightly more"), -1: msg("wins slightly less")}
_TELLING = {SUPPORTED: msg("Follow this advice {where}."), REFUTED: msg("Do not follow this advice {where}.")}
_THERE = {
    SUPPORTED: msg("It raises the win rate there by {size}."),
    REFUTED: msg("It lowers the win rate there by {size}."),
}
_TITLES = {
    SUPPORTED: msg("{test}: the win rate rises by {size} {where}."),
    REFUTED: msg("{test}: the win rate falls by {size} {where}."),
}
_HOLDS = {
    SUPPORTED: msg("It holds {where}."),
    REFUTED: msg("It fails {where}."),
    EQUAL: _WINS[EQUAL].somewhere,
    UNDECIDED: msg("It is too close to call {where}."),
}
_CAUSES = (
    msg("how it is tested"), msg("which version is played"), msg("the opponents"), msg("the number of players"),
)  # fmt: skip


@dataclass(frozen=True)
class Case:
    """One row of a claim: a version, a field and a player count."""

    values: Data
    claim: Data
    row: Data
    test: str = ""  # its entry's title

    @property
    def is_paired(self) -> bool:
        return is_paired(self.claim)

    @property
    def is_among_equals(self) -> bool:
        """Advice aside."""
        return bool((self.claim["beats"] or self.claim["strategy"]).partition(" but ")[0] == self.row["against"])

    @property
    def version(self) -> str:
        """Empty where the field says it all."""
        field = self.row["against"]
        return tr(", ").join(
            self._in_words(name, value)
            for name, value in self.values.items()
            if not ((self.is_among_equals or name == TABLE) and field in (value, str(value).partition("=")[0]))
        )

    def _in_words(self, name: str, value: object) -> str:
        if not isinstance(value, str):
            return wording.rules_in_words(self.claim, {name: value})
        return tr(
            self.claim["game_title"] if value == self.claim.get("game") else display_name(self.claim, "strategy", value)
        )

    @property
    def field(self) -> str:
        return tr(display_name(self.claim, "field", self.row["against"]))

    @property
    def company(self) -> str:
        """Such as "among masters"."""
        return (
            tr("among {field}", field=self.field) if self.is_among_equals else tr("against {field}", field=self.field)
        )

    def figures(self) -> tuple[str, str]:
        """The estimate and its interval. A difference of rates is in percentage points."""
        row, paired = self.row, self.is_paired
        if row["estimate"] is None:
            return "-", tr("no value")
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
    """None, unless it is a claim."""
    versions, title = entry["versions"] if entry.get("kind", "claim") == "claim" else [], entry.get("title", "")
    return [Case(each["values"], each["result"], row, title) for each in versions for row in each["result"]["fields"]]


Aspect = Callable[[Case], str]
_ASPECTS: tuple[Aspect, ...] = (
    lambda case: case.version,
    lambda case: case.field,
    lambda case: str(case.row["players"]),
)


def place(cases: Sequence[Case], every: Sequence[Case] = ()) -> str:
    """The versions, fields and player counts of some cases, leaving out whatever does not set them apart in `every`."""
    version, field, players = (
        listed(own) if len(own := dict.fromkeys(map(aspect, cases))) != len(set(map(aspect, every))) else ""
        for aspect in _ASPECTS
    )
    if players and every:
        players = listed(dict.fromkeys(str(case.row["players"]) for case in cases), "or")
    if field and players and all(case.is_among_equals for case in cases):
        where = tr("among {field} with {players} players", field=field, players=players)
    elif field and players:
        where = tr("against {field} with {players} players", field=field, players=players)
    elif field and all(case.is_among_equals for case in cases):
        where = tr("among {field}", field=field)
    elif field:
        where = tr_in("place", "against {field}", field=field)
    else:
        where = tr("with {players} players", players=players) if players else ""
    if version and every:
        return (
            tr("{where} for {version}", where=where, version=version) if where else tr("for {version}", version=version)
        )
    return where


def _is_block(cases: Sequence[Case], every: Sequence[Case]) -> bool:
    """Whether their versions, fields and player counts, each with each, make no other test."""
    return len(cases) == sum(all(aspect(case) in set(map(aspect, cases)) for aspect in _ASPECTS) for case in every)


def _grouped(cases: Sequence[Case], aspect: Aspect) -> list[list[Case]]:
    """By one aspect, with those of its values together that are alike in the others. The largest group is first."""
    groups: dict[frozenset[tuple[str, ...]], list[Case]] = {}
    for key in dict.fromkeys(map(aspect, cases)):
        own = [case for case in cases if aspect(case) == key]
        rest = frozenset(tuple(each(case) for each in _ASPECTS if each is not aspect) for case in own)
        groups.setdefault(rest, []).extend(own)
    return sorted(groups.values(), key=len, reverse=True)


def _where(cases: Sequence[Case], every: Sequence[Case]) -> str:
    """By name if that is exact and short, and else by number."""
    ways = [_grouped(cases, aspect) for aspect in _ASPECTS[::-1]] + [[[case] for case in cases]] * (len(cases) == 2)
    exact = [groups for groups in ways if all(_is_block(each, every) for each in groups)]
    if 0 < len(groups := min(exact, key=len, default=[])) <= MOST_PLACES_NAMED:
        return tr_in("places", ", and ").join(place(each, every) for each in groups) or place(cases)
    return tr("in {some} of {count} tests", some=len(cases), count=len(every))


def figures_of(cases: Sequence[Case], signed: bool = True) -> str:
    """Without their signs, the figures are sizes, of changes that all go one way."""
    known = [case for case in cases if case.row["estimate"] is not None]
    ranked = sorted(known, key=lambda case: case.row["estimate"] if signed else abs(case.row["estimate"]))
    ends = [case.rounded() if signed else case.rounded().lstrip("+-") for case in (*ranked[:1], *ranked[-1:])]
    if not ends:
        return tr("no value")
    figure = span(*ends) if ends[0] != ends[1] else ends[0]
    return points(figure) if cases[0].is_paired and cases[0].claim["is_rate"] else figure


def _is_about_winning(claim: Data) -> bool:
    return bool(claim["beats"]) and (claim["metric"], claim["above"], claim["below"]) == ("win_rate", 0, None)


def _is_about_direction(claim: Data) -> bool:
    """Whether it compares two sides, and says only which is the higher."""
    return is_paired(claim) and {claim["above"], claim["below"]} == {0, None}


def _claimed(claim: Data) -> str:
    """The bounds, such as "between 45% and 55%"."""
    above, below = (None if claim[end] is None else claim_parts.bound(claim, claim[end]) for end in ("above", "below"))
    if above and below:
        return tr("between {low} and {high}", low=above, high=below)
    return tr("over {bound}", bound=above) if above else tr("under {bound}", bound=below)


def _words(claim: Data) -> dict[str, Words]:
    if _is_about_winning(claim):
        return _WINS
    if not _is_about_direction(claim):
        return _BOUNDED
    said, opposite = (_HIGHER, _LOWER) if claim["below"] is None else (_LOWER, _HIGHER)
    return _WINS | {SUPPORTED: said, REFUTED: opposite}


def verdict_words(claim: Data) -> dict[str, str]:
    """What each verdict says of this claim's figure."""
    return {verdict: tr(words.note) for verdict, words in _words(claim).items()}


def _words_for(cases: Sequence[Case]) -> Words:
    """For cases of one verdict. Figures that miss their bounds are said to be too low or too high, if all are."""
    claim, words = cases[0].claim, _words(cases[0].claim)[cases[0].row["verdict"]]
    if all(case.row.get("never_applied") for case in cases):
        return _NEVER_APPLIED
    if all(case.row.get("on_edge") for case in cases) and claim_parts.has_zones(claim):
        return _ON_MARGIN
    if words is not _BOUNDED[REFUTED]:
        return words
    are_low = {claim["above"] is not None and case.row["estimate"] <= claim["above"] for case in cases}
    return words if len(are_low) > 1 else _TOO_LOW if are_low.pop() else _TOO_HIGH


def _said(sentence: str, cases: Sequence[Case], **more: str) -> str:
    return tr(
        sentence, claimed=_claimed(cases[0].claim), figure=figures_of(cases), size=figures_of(cases, False), **more
    )


def by_verdict(cases: Sequence[Case]) -> dict[str, list[Case]]:
    return {verdict: own for verdict in _WINS if (own := [case for case in cases if case.row["verdict"] == verdict])}


def _unsettled(cases: Sequence[Case]) -> str:
    is_split = len(by_verdict(cases).keys() - {UNDECIDED}) > 1
    return tr("The tests do not all agree.") if is_split else tr("Some of the tests are too close to call.")


def _causes(cases: Sequence[Case]) -> str:
    """Whatever changes the verdict when all else stays the same."""
    aspects: tuple[Aspect, ...] = (lambda case: case.test, *_ASPECTS)

    def matters(aspect: Aspect) -> bool:
        alike = [(tuple(each(case) for each in aspects if each is not aspect), case.row["verdict"]) for case in cases]
        decided = {each for each in alike if each[1] != UNDECIDED}
        return len(decided) > len(dict(decided))

    traits = [
        tr("the opponents' {trait}", trait=display_name(case.claim, "parameter", case.row["turning_point"]["trait"]))
        for case in cases
        if shown_by_turning(case.row) - {case.row["verdict"]}
    ]
    found = [tr(cause) for aspect, cause in zip(aspects, _CAUSES, strict=True) if matters(aspect)]
    return listed(dict.fromkeys([*found, *traits]))


def _settling(entries: Sequence[Data], needs: str) -> list[Case]:
    """For a claim that needs all its tests, or any one, the case that counts at each table."""
    cases = [Case({}, case.claim, case.row) for entry in entries for case in cases_of(entry)]
    settling = [id(row) for row in settling_rows([row for entry in entries for row in rows_of(entry)], needs)]
    return [case for case in cases if id(case.row) in settling]


def causes(entries: Sequence[Data], needs: str = "") -> str:
    """What the verdict of these claims depends on, in words. Empty if no one thing sets their tests apart."""
    return _causes(_settling(entries, needs) if needs else [case for entry in entries for case in cases_of(entry)])


def _depends(cases: Sequence[Case]) -> str:
    return tr("It depends on {causes}.", causes=found) if (found := _causes(cases)) else _unsettled(cases)


def _is_measurement(entry: Data, cases: Sequence[Case]) -> bool:
    """Whether its bound says nothing, and its figure all."""
    bounds = (cases[0].claim["above"], cases[0].claim["below"])
    return not cases[0].is_paired and (
        not entry["decides"] or (bounds == (0, None) and set(by_verdict(cases)) == {SUPPORTED})
    )


def headline(entry: Data) -> str:
    """One short sentence, whose "it" is what the entry's title names."""
    cases = cases_of(entry)
    groups, claim = set(by_verdict(cases)).union(*(shown_by_turning(case.row) for case in cases)), cases[0].claim
    if _is_measurement(entry, cases):
        return tr("It comes to {figure}.", figure=figures_of(cases))
    if len(groups) == 1:
        return _said(_words_for(cases).alone, cases)
    if _is_about_winning(claim) and groups == {SUPPORTED, EQUAL}:
        return tr("It helps at some of the tables tried, and hurts at none.")
    if _is_about_winning(claim) and groups == {REFUTED, EQUAL}:
        return tr("It hurts at some of the tables tried, and helps at none.")
    return _depends(cases)


def _parts(cases: Sequence[Case]) -> dict[str, str]:
    """For each verdict, a sentence on where it was found."""
    groups = by_verdict(cases).items()
    return {verdict: _said(_words_for(own).somewhere, own, where=_where(own, cases)) for verdict, own in groups}


def outcome(entry: Data, says_where: bool = True) -> str:
    """The headline, then the size of the effect, and where it was found, unless a grid follows to say that."""
    cases = cases_of(entry)
    groups = by_verdict(cases)
    where = tr("This was tested {where}.", where=place(cases)) * says_where
    if _is_measurement(entry, cases):
        if not (says_where and 1 < len(cases) <= MOST_FIGURES_LISTED):
            return joined(headline(entry), where)
        each = [tr("It is {figure} {where}.", figure=figures_of([case]), where=place([case], cases)) for case in cases]
        return joined(headline(entry), *each)
    if len(groups) == 1 and (said := _words_for(cases).with_size):
        return joined(_said(said, cases), where)
    if len(groups) == 1:
        size = (
            msg("The difference is {figure}.") if _is_about_direction(cases[0].claim) else msg("It comes to {figure}.")
        )
        return joined(headline(entry), tr(size, figure=figures_of(cases)), where)
    parts, is_split = _parts(cases), headline(entry) == _depends(cases)
    if is_split and cases[0].claim.get("is_advice") and _is_about_winning(cases[0].claim):
        for verdict in _TELLING.keys() & groups.keys():
            telling = tr(_TELLING[verdict], where=_where(groups[verdict], cases))
            parts[verdict] = joined(telling, _said(_THERE[verdict], groups[verdict]))
        says_where &= not _TELLING.keys() & groups.keys()
    return joined(headline(entry) * says_where, *parts.values())


def gist(entry: Data, test: str) -> str:
    """A chart's title: the test, and where it came out clearly if the tables split, or else the headline."""
    cases = cases_of(entry)
    parts = _parts(cases) if len(by_verdict(cases)) > 1 and not _is_measurement(entry, cases) else {}
    clear = [verdict for verdict in _TITLES if verdict in parts]
    if len(clear) == 1 and _is_about_winning(cases[0].claim):
        own = by_verdict(cases)[clear[0]]
        return _said(_TITLES[clear[0]], own, test=test.rstrip(".。"), where=_where(own, cases))
    return joined(wording.sentence(test), joined(*(parts[verdict] for verdict in clear)) or headline(entry))


def _cell(case: Case, is_judged: bool) -> str:
    row, claim = case.row, case.claim
    if row["low"] is None:
        return "-"
    scale, figure = 100 if claim["is_rate"] else 1, case.rounded()
    reach = wording.number(scale * (row["high"] - row["low"]) / 2, len(figure.removesuffix("%").partition(".")[2]))
    figure = f"{figure} ±{reach}"
    if case.is_paired and claim["is_rate"]:
        change = f"{wording.percent(row['baseline'])} → {wording.percent(row['value'])}"
        figure = tr("{value} ({remark})", value=change, remark=figure)
    words = _words_for([case]).note
    if _is_about_winning(claim) and row["verdict"] == EQUAL:
        words = _SLIGHT.get(claim_parts.lean(claim, row), words)
    return tr("{name}: {text}", name=tr(words), text=figure) if is_judged else figure


def figures_grid(entry: Data) -> Grid:
    """A column for each field, and a row for each version and player count."""
    cases, cells = cases_of(entry), dict[str, dict[str, str]]()
    for case in cases:
        count = tr_n("{n} player", "{n} players", case.row["players"])
        row = cells.setdefault(tr(", ").join(filter(None, [case.version, count])), {})
        row[case.company] = _cell(case, not _is_measurement(entry, cases))
    fields = list(dict.fromkeys(case.company for case in cases))
    rows = [[name, *(row.get(field, "-") for field in fields)] for name, row in cells.items()]
    return Grid("", ["", *map(capital, fields)], rows, 1 + len(fields))


def _turning(case: Case, turn: Data) -> str:
    """With its size at both ends, since beside the average a turn alone would seem to contradict it."""
    ends = [Case({}, case.claim, turn["curve"][end]) for end in (0, -1)]
    first, last = (claim_conditions.at_level(case.claim, turn, each.row) for each in ends)
    told = tr(
        "{where}, it runs from {start} where {first} to {end} where {last}.",
        where=place([case]),
        start=figures_of(ends[:1]),
        first=first,
        end=figures_of(ends[1:]),
        last=last,
    )
    near = sorted(turn["curve"], key=lambda point: abs(point["level"] - (turn.get("estimate") or 0)))[:2]
    margin = case.row.get("margin", case.claim["margin"])
    is_gentle = turn["status"] == "turns" and all(abs(point["estimate"]) < margin for point in near)
    return joined(
        tr("That is an average over all sorts of table."),
        capital(told),
        claim_conditions.turning(case.claim, turn),
        tr("Close to that point, it matters little either way.") * is_gentle,
    )


def turning_points(entry: Data) -> list[str]:
    """Of a claim that was asked to explain itself."""
    return [_turning(case, turn) for case in cases_of(entry) if (turn := case.row.get("turning_point"))]


def how_often(entry: Data) -> list[str]:
    """How often its advice applies, which may be why it makes no difference."""
    return [
        capital(
            tr(
                "{where}, the advice changes a move in {share} of the games.",
                where=place([case]),
                share=wording.percent(case.row["applies"], 0),
            )
        )
        for case in cases_of(entry)
        if case.row.get("applies") is not None and case.row["verdict"] == EQUAL
    ]


def by_table(entries: Sequence[Data], needs: str) -> str:
    """Where a claim that needs all its tests, or any one, holds and fails."""
    tables = _settling(entries, needs)
    return joined(*(tr(_HOLDS[verdict], where=_where(own, tables)) for verdict, own in by_verdict(tables).items()))
