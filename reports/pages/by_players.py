"""What the pages of results at several player counts share: the counts as a dimension, and who leads at each."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from montecard.analyses.results import ByPlayers, OneCount
from montecard.analyses.results.shared import Figure, SharedConditions
from montecard.reports.charts import Axis, Level, Point, Reading, Readings
from montecard.reports.charts.grammar import PLAYERS, level
from montecard.reports.numbers import RATE, in_full, is_above, known, side_by_side, span, widened
from montecard.reports.page import Finding, Page, TextGrid, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital
from montecard.sim.language import msg, tr

MOST_LEADERS_IN_A_TITLE = 2


class Contender(NamedTuple):
    """A strategy or a seat: its name, its name within a sentence, and its win rate."""

    name: str
    in_sentence: str
    rate: Figure


class Standings(NamedTuple):
    """The contenders at one player count."""

    players: int
    contenders: Sequence[Contender]
    fair_share: float | None


def dimension() -> dict[str, str]:
    """The player count, as a dimension of a chart."""
    return {PLAYERS: tr("Number of players")}


def level_of(count: int) -> Level:
    """A player count, as a level of that dimension."""
    return Level(count, wording.player_count(count))


def counts_in_words(counts: Iterable[int]) -> str:
    """Some player counts, such as "2 or 3 players" or "2 to 6 players"."""
    first, *others = every = list(counts)
    return (
        tr("{players} players", players=wording.counts_listed(every, "or")) if others else wording.player_count(first)
    )


def headings(parts: Sequence[SharedConditions] | Sequence[OneCount]) -> list[str]:
    """The headings of a table that has a column for each player count."""
    return [tr("{players} players", players=part["player_count"]) for part in parts]


def at_count(part: OneCount, finding: Finding) -> Finding:
    """A finding, after the player count at which it holds."""
    return Finding(wording.labelled(headings([part])[0], finding), finding.codes)


def grouped(verdicts: Mapping[int, Finding]) -> list[Finding]:
    """One sentence for each set of player counts that share a verdict. Empty verdicts are left out."""
    counts_of: dict[Finding, list[int]] = {}
    for count, verdict in verdicts.items():
        counts_of.setdefault(verdict, []).append(count)
    return [
        Finding(
            tr("With {counts}, {sentence}", counts=counts_in_words(counts), sentence=each[:1].lower() + each[1:]),
            each.codes,
        )
        for each, counts in counts_of.items()
        if each
    ]


def win_readings(standings: Sequence[Standings], name: str, label: str) -> Readings:
    """Win rates for a chart, by the player count and by the contenders, whose dimension has that name and label."""
    axis = Axis(tr("Win rate"), percent=True)
    items = [
        Reading({PLAYERS: level_of(count), name: level(each.name)}, axis, Point(None, **each.rate, share=share))
        for count, contenders, share in standings
        for each in contenders
    ]
    return Readings((dimension() if standings[1:] else {}) | {name: label}, items)


def win_grid(standings: Sequence[Standings], label: str, title: str = "") -> TextGrid:
    """A table of win rates, with a row for each contender and a column for each player count."""
    columns = [{each.name: in_full(RATE, each.rate) for each in contenders} for _, contenders, _ in standings]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(column.get(name, "") for column in columns)] for name in names]
    header = [label, *(wording.player_count(each.players) for each in standings)]
    return TextGrid(title or tr("Win rates, with 95% intervals"), header, rows)


def _leader(contenders: Sequence[Contender], comparisons: int) -> str:
    """Who is ahead of all others, even with intervals so wide that they allow for so many comparisons."""
    best, *others = sorted(contenders, key=lambda each: -known(each.rate["value"]))
    is_ahead = [is_above(widened(best.rate, comparisons), widened(each.rate, comparisons)) for each in others]
    return best.in_sentence if others and all(is_ahead) else ""


def leaders(standings: Sequence[Standings], are_seats: bool = False) -> Finding:
    """The sentences on who wins most often at each player count, by the contenders' own intervals."""
    comparisons = sum(math.comb(len(each.contenders), 2) for each in standings)
    found = who_leads({count: _leader(contenders, comparisons) for count, contenders, _ in standings}, are_seats)
    if found.code != "leader":
        return found
    bests = [max((each.rate for each in own), key=lambda rate: known(rate["value"])) for _, own, _ in standings]
    least, *_, most = side_by_side(sorted(bests, key=lambda rate: known(rate["value"])), True)
    return paragraph(found, tr("Its win rate is {rate}.", rate=least if least == most else span(least, most)))


def who_leads(leader_at: Mapping[int, str], are_seats: bool = False) -> Finding:
    """The sentences that name the leader at each player count. Where none is clear, the name is empty."""
    counts_of: dict[str, list[int]] = {}
    for count, leader in leader_at.items():
        counts_of.setdefault(leader, []).append(count)
    level_at = counts_of.pop("", [])
    if not counts_of:
        said = msg("No strategy is clearly ahead of all others at any player count.")
        return say(
            "none_ahead", msg("No seat is clearly ahead of all others at any player count.") if are_seats else said
        )
    (name, counts), *others = counts_of.items()
    if not (others or level_at):
        return say("leader", "{name} wins most often at every player count.", name=capital(name))
    rest = [tr("{name} with {counts}", name=other, counts=counts_in_words(own)) for other, own in others]
    said = (
        msg("{name} wins most often with {counts}, and {others}.")
        if rest
        else msg("{name} wins most often with {counts}.")
    )
    found = say("leaders", said, name=capital(name), counts=counts_in_words(counts), others=tr(", ").join(rest))
    if len(counts_of) > MOST_LEADERS_IN_A_TITLE:
        found = paragraph(say("depends", "Who wins most often depends on the number of players."), found)
    return paragraph(
        found, (level_at and tr("With {counts}, none is clearly first.", counts=counts_in_words(level_at))) or ""
    )


def joined_pages(data: ByPlayers[OneCount], page: Callable[[OneCount], Page], who: str = "") -> Page:
    """A page with the conditions, and with the warnings, method and tables of each count's own `page`."""
    pages, warnings = [(part, page(part)) for part in data["by_players"]], wording.warnings(data)
    for part, own in pages:
        is_everywhere = {each: all(each in other.warnings for _, other in pages) for each in own.warnings}
        warnings += [
            each if is_everywhere[each] else at_count(part, each) for each in own.warnings if each.code != "partial"
        ]
    tables = {
        name: [{"player_count": part["player_count"], **row} for part, own in pages for row in own.tables.get(name, ())]
        for name in dict.fromkeys(name for _, own in pages for name in own.tables)
    }
    method = list(dict.fromkeys(line for _, own in pages for line in own.method))
    conditions = wording.conditions(data, who)
    return Page("", warnings=list(dict.fromkeys(warnings)), tables=tables, conditions=conditions, method=method)
