"""Phrases for a claim's statement, its figures and its cases (rows), shared by the pages of claims and studies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from montecard.analyses.metrics.expressions import split_name
from montecard.analyses.results import AnsweredEntry
from montecard.analyses.results.claim import (
    EQUAL,
    REFUTED,
    SUPPORTED,
    UNDECIDED,
    ClaimResult,
    ClaimRow,
    Effect,
    seldom_arises,
    twins_disagree,
)
from montecard.analyses.results.shared import Figure, Values
from montecard.analyses.study.outline import TABLE
from montecard.reports import numbers
from montecard.reports.numbers import known, number, percent, span, with_detail
from montecard.reports.phrases.grammar import phrase
from montecard.reports.phrases.lexicon import entry
from montecard.reports.phrases.metrics import metric_name, the_metric
from montecard.reports.phrases.names import (
    MOST_RULES_NAMED,
    added_rules,
    base_of,
    capital,
    display_name,
    field_name,
    game_name,
    parsed,
    player_name,
    the_player,
    value_name,
)
from montecard.reports.phrases.rules import OTHERWISE, rule_name
from montecard.reports.phrases.wording import listed, rules_in_words, settings
from montecard.sim.language import msg, speaking, tr, tr_in
from montecard.strategies.spec_syntax import split_label

MOST_PLACES_NAMED = 3
SMALLEST_ROUNDED = 0.001  # a smaller figure keeps all its digits, lest it read as 0
ON_BOUND, ON_MARGIN, NEVER_APPLIED = msg("on the bound"), msg("on the margin"), msg("never applied")
SELDOM_ARISES, TWINS_DISAGREE = msg("seldom arises"), msg("the twins disagree")


def as_shown(claim: ClaimResult) -> ClaimResult:
    """A claim whose figures are percentages if its metric is a ratio that the game calls a share."""
    with speaking("en"):
        is_share = metric_name(claim, split_name(claim["metric"])[1]).startswith("share of ")
    return claim | {"is_rate": True} if is_share and "/" in claim["metric"] and "*" not in claim["metric"] else claim


def is_paired(claim: ClaimResult) -> bool:
    """Whether a claim compares two sides on the same deals."""
    return bool(claim["beats"] or claim["versus_rules"] or claim["versus_game"])


def has_zones(claim: ClaimResult) -> bool:
    """Whether the claim is a one-sided comparison, in which an effect within the margin is too small to matter."""
    return is_paired(claim) and None in (claim["above"], claim["below"])


def is_plain_comparison(claim: ClaimResult) -> bool:
    """Whether a claim says no more than that the first strategy is the better."""
    better = (None, 0) if claim["lower_is_better"] else (0, None)
    return bool(claim["beats"]) and (claim["above"], claim["below"]) == better


def is_about_winning(claim: ClaimResult) -> bool:
    """Whether a claim says no more than that the first strategy wins more often."""
    return is_plain_comparison(claim) and claim["metric"] == "win_rate"


def is_advice(claim: ClaimResult) -> bool:
    """Whether a claim says that some rules make a strategy win more, or score better."""
    return bool(claim["is_advice"]) and is_plain_comparison(claim) and claim["metric"] in ("win_rate", "score")


def advised_rules(claim: ClaimResult) -> list[str]:
    """The rules that advice lays over the other strategy, as sentences. Those of a file are known by their firings."""
    own, other = claim["strategy"], claim["beats"]
    if not (other and is_advice(claim)):
        return []
    if base_of(own) == base_of(other):
        return list(map(capital, added_rules(claim, parsed(own).layers[len(parsed(other).layers) :])))
    fired = {name: [row["rule"] for row in claim["firings"] if row["player"] == name] for name in (own, other)}
    texts = [rule for rule in fired[own] if rule not in fired[other] and not rule.endswith(OTHERWISE)]
    return [rule_name(claim, rule, claim.get("parameters", {}).get(own)) for rule in texts]


def advice_name(claim: ClaimResult) -> str:
    """Advice in quotation marks: its rules if they are few, or else its label or file. Empty if it is no advice."""
    rules = advised_rules(claim)
    if 0 < len(rules) <= MOST_RULES_NAMED:
        return phrase("“{name}”", name=phrase("; ").join(rules))
    if rules and base_of(claim["strategy"]) == base_of(known(claim["beats"])):
        return tr("“{rule}” with {count} more rules", rule=rules[0], count=len(rules) - 1)
    name = player_name(claim, claim["strategy"])
    return "" if not rules else phrase("“{name}”", name=name) if name == claim["strategy"] else name


def measure(claim: ClaimResult) -> str:
    """What a claim measures, such as "the win rate"."""
    metric, player = claim["metric"], the_player(claim, claim["strategy"])
    if metric == "win_rate":
        return tr("the win rate") if claim["beats"] else tr("the win rate of {player}", player=player)
    if metric == "score":
        return tr("the score") if claim["beats"] else tr("the score of {player}", player=player)
    return the_metric(claim, metric, claim["is_rate"])


def _rules_set(claim: ClaimResult, values: Values) -> str:
    """Rules as they follow "with", such as "Copy Cat on"."""
    words = []
    for name, value in values.items():
        told = {"rule": display_name(claim, "option", name), "value": value_name(claim, name, value)}
        if isinstance(value, bool):
            words.append(tr("{rule} {value}", **told))
        elif value is not None:
            words.append(entry(claim, "rule", settings({name: value})) or tr("{rule} set to {value}", **told))
    return listed(words)


def sides(claim: ClaimResult) -> dict[str, str]:
    """The names of a comparison's two sides, as `own` and `other`."""
    if claim["beats"]:
        return {"own": the_player(claim, claim["strategy"]), "other": the_player(claim, claim["beats"])}
    changed = _rules_set(claim, claim["versus_rules"])
    if games := claim["versus_game"]:
        own, other = game_name(games["own"]), game_name(games["other"])
        return {"own": own, "other": with_detail(games["other"] if own == other else other, changed)}
    own = _rules_set(claim, {name: claim["rules"].get(name) for name in claim["versus_rules"]})
    return {"own": own or tr("the default"), "other": changed or tr("the default")}


def change(claim: ClaimResult) -> str:
    """What a comparison measures, such as "the change in the score from A to B"."""
    if is_advice(claim):
        return tr("the change in {measure} from following the advice", measure=measure(claim))
    return tr("the change in {measure} from {other} to {own}", **sides(claim), measure=measure(claim))


def with_unit(claim: ClaimResult, figure: str) -> str:
    """A written figure with its unit, which for a difference of rates is percentage points."""
    return numbers.points(figure) if claim["is_rate"] and is_paired(claim) else figure


def sole_bound(claim: ClaimResult) -> float:
    """The value that a one-sided claim says its figure lies above, or below."""
    return known(claim["below"] if claim["above"] is None else claim["above"])


def bound(claim: ClaimResult, value: float) -> str:
    """A bound or a margin, written exactly."""
    if not claim["is_rate"] or (value == 0 and is_paired(claim)):
        return f"{value:,.10g}"
    return with_unit(claim, f"{100 * value:,.10g}%")


def margin(claim: ClaimResult) -> str:
    """The margin (the smallest difference that matters) as text: a range, if the claim's rows differ in it."""
    own = sorted({float(f"{row['margin']:.3g}") for row in claim["fields"]})
    if len(own) == 1:
        return bound(claim, own[0])
    ends = [f"{(100 if claim['is_rate'] else 1) * each:,.10g}" for each in (own[0], own[-1])]
    return with_unit(claim, span(*ends))


def lean(claim: ClaimResult, effect: Effect) -> int:
    """1 if an interval lies wholly on the claim's side of its one bound, -1 if on the other side, and else 0."""
    return (
        -numbers.side_of(effect, known(claim["below"]))
        if claim["above"] is None
        else numbers.side_of(effect, claim["above"])
    )


def statement(claim: ClaimResult) -> str:
    """What was claimed, as a clause."""
    above, below, what, named = claim["above"], claim["below"], measure(claim), sides(claim)
    if rules := advice_name(claim):
        if claim["metric"] == "win_rate":
            return tr("{rules} helps {other} to win", rules=rules, **named)
        return tr("{rules} gives {other} a better score", rules=rules, **named)
    if is_about_winning(claim):
        return tr("{own} beats {other}", **named)
    if is_plain_comparison(claim) and claim["metric"] == "score":
        if claim["lower_is_better"]:
            return tr("{own} gets a better (lower) score than {other}", **named)
        return tr("{own} scores more than {other}", **named)
    if is_paired(claim):
        if (above, below) == (0, None):
            return tr("{measure} is higher with {own} than with {other}", **named, measure=what)
        if (above, below) == (None, 0):
            return tr("{measure} is lower with {own} than with {other}", **named, measure=what)
        what = change(claim)
    if above is None:
        return tr("{measure} is below {bound}", measure=what, bound=bound(claim, known(below)))
    if below is None:
        return tr("{measure} is above {bound}", measure=what, bound=bound(claim, above))
    return tr("{measure} is between {low} and {high}", measure=what, low=bound(claim, above), high=bound(claim, below))


def as_figure(effect: Effect) -> Figure:
    """A claim's estimate and interval, under the keys that other results have."""
    return {"value": effect["estimate"], "low": effect["low"], "high": effect["high"]}


def effect_cells(claim: ClaimResult, effect: Effect) -> tuple[str, str]:
    """An estimate and its interval, as two cells. A difference of rates is in percentage points."""
    if effect["estimate"] is None:
        return "-", tr("no value")
    if is_paired(claim) and effect["low"] == effect["high"] == 0:
        return "0", tr("exact")
    return numbers.figure_cells({"percent": claim["is_rate"]}, as_figure(effect), is_paired(claim))


def effect_header(claim: ClaimResult) -> list[str]:
    """The column headings for `effect_cells`."""
    difference = tr("Difference (points)") if claim["is_rate"] else tr("Difference")
    return [difference if is_paired(claim) else tr("Estimate"), tr("95% interval")]


def effect_in_full(claim: ClaimResult, effect: Effect) -> str:
    """An estimate in a sentence, such as "+1.2 points (95% interval +0.8 to +1.6)"."""
    value, interval = effect_cells(claim, effect)
    if effect["low"] is None or numbers.is_exact(effect):
        return with_detail(with_unit(claim, value), interval)
    return tr("{value} (95% interval {interval})", value=with_unit(claim, value), interval=interval)


@dataclass(frozen=True)
class ReportedCase:
    """One row of a claim: its opponents (the field) and a player count. In a study, also its version and entry."""

    claim: ClaimResult
    row: ClaimRow
    values: Values
    entry: AnsweredEntry | None = None

    @property
    def status(self) -> str:
        """The row's verdict, or the reason that it has none, or that its verdict says little."""
        if seldom_arises(self.row):
            return SELDOM_ARISES
        if twins_disagree(self.row):
            return TWINS_DISAGREE
        if self.row["never_applied"]:
            return NEVER_APPLIED
        if self.row["on_edge"]:
            return ON_MARGIN if has_zones(self.claim) else ON_BOUND
        return self.row["verdict"]

    @property
    def is_among_equals(self) -> bool:
        """Whether the opponents play the tested strategy. In a study's comparison, the baseline counts instead."""
        if not self.entry:
            return not self.claim["beats"] and self.claim["strategy"] == self.row["against"]
        own, against = self.claim["beats"] or self.claim["strategy"], self.row["against"]
        return own == against or base_of(own) == parsed(against)

    @property
    def version(self) -> str:
        """The study version's values in words, except those that the opponents' name already gives."""
        words = []
        for name, value in self.values.items():
            is_field = self.row["against"] in (value, split_label(str(value), ())[0])
            if is_field and (self.is_among_equals or name == TABLE):
                continue
            if not isinstance(value, str):
                words.append(rules_in_words(self.claim, {name: value}))
            elif value == self.claim["game"]:
                words.append(tr(self.claim["game_title"]))
            else:
                words.append(tr(player_name(self.claim, value)))
        return tr(", ").join(words)

    @property
    def field(self) -> str:
        """The opponents' name. A built-in study's labels have translations too."""
        return tr(field_name(self.claim, self.row["against"]))

    @property
    def company(self) -> str:
        """The opponents in a phrase, such as "among masters"."""
        return tr(msg("among {field}") if self.is_among_equals else msg("against {field}"), field=self.field)

    @property
    def estimate(self) -> str:
        """The estimate as it stands in a sentence. Tables have more digits."""
        row, paired = self.row, is_paired(self.claim)
        if not self.entry and row["estimate"] and abs(row["estimate"]) < SMALLEST_ROUNDED:
            return effect_cells(self.claim, row)[0]
        if self.claim["is_rate"]:
            return percent(row["estimate"], 1, paired).removesuffix("%" * paired)
        places = numbers.decimals(row["low"], row["high"], least=1, most=1 if abs(row["estimate"] or 0) >= 0.5 else 4)
        return number(row["estimate"], places, paired)

    @property
    def twins(self) -> str:
        """The estimates of two twin players, as they stand in a sentence."""
        ends = (self.row["twins"]["low"], self.row["twins"]["high"])
        return with_unit(self.claim, listed(replace(self, row=self.row | {"estimate": end}).estimate for end in ends))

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
    for answered in entries:
        for version in answered["versions"]:
            if version["result"]["kind"] == "claim":
                claim = as_shown(version["result"])
                cases += [ReportedCase(claim, row, version["values"], answered) for row in claim["fields"]]
    return cases


def by_verdict(cases: Cases) -> dict[str, list[ReportedCase]]:
    """The cases that have each verdict, from supported to undecided."""
    order = (SUPPORTED, REFUTED, EQUAL, UNDECIDED)
    return {verdict: own for verdict in order if (own := [case for case in cases if case.row["verdict"] == verdict])}


def place(cases: Cases, every: Cases = ()) -> str:
    """A phrase for some cases' versions, opponents and player counts, omitting any that cover all of `every`."""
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
    """Joins several `place` phrases, each of which may contain a list, into one."""
    return tr_in("places", ", and ").join(places)


def _is_block(cases: Cases, every: Cases) -> bool:
    """Whether `cases` has every case of `every` that combines their versions, opponents and player counts."""
    return len(cases) == sum(all(aspect(case) in set(map(aspect, cases)) for aspect in ASPECTS) for case in every)


def _grouped(cases: Cases, aspect: Aspect) -> list[list[ReportedCase]]:
    """Groups cases by one aspect, merging its values whose cases match in the other aspects. Largest first."""
    groups: dict[frozenset[tuple[str, ...]], list[ReportedCase]] = {}
    for key in dict.fromkeys(map(aspect, cases)):
        own = [case for case in cases if aspect(case) == key]
        rest = frozenset(tuple(each(case) for each in ASPECTS if each is not aspect) for case in own)
        groups.setdefault(rest, []).extend(own)
    return sorted(groups.values(), key=len, reverse=True)


def exact_place(cases: Cases, every: Cases) -> str:
    """A phrase that picks `cases` out of `every`: by name if that is exact and short, else as a count."""
    ways = [_grouped(cases, aspect) for aspect in ASPECTS[::-1]] + [[[case] for case in cases]] * (len(cases) == 2)
    exact = [groups for groups in ways if all(_is_block(each, every) for each in groups)]
    if 0 < len(groups := min(exact, key=len, default=[])) <= MOST_PLACES_NAMED:
        return all_of(place(each, every) for each in groups) or place(cases)
    return tr("in {some} of {count} tests", some=len(cases), count=len(every))


def spread(cases: Cases, signed: bool = True) -> str:
    """The range of some cases' estimates, as text. Use `signed=False` for the sizes of changes of one sign."""
    estimates = [(value, case.estimate) for case in cases if (value := case.row["estimate"]) is not None]
    if not signed:
        estimates = [(abs(value), text.lstrip("+-")) for value, text in estimates]
    if not estimates:
        return tr("no value")
    least, most = min(estimates)[1], max(estimates)[1]
    return with_unit(cases[0].claim, least if least == most else span(least, most))
