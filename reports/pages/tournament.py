"""The report page of `tournament`, which ranks strategies and plays each alone against a table of each other."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from montecard.analyses.results import ByPlayers
from montecard.analyses.results.play import PairingRow, RankRow, TournamentResult
from montecard.reports.charts import Axis, Chart, Point, Reading, Readings, Titled
from montecard.reports.charts.grammar import PLAYERS, arranged, heat_map, level
from montecard.reports.numbers import RATE, briefly, figure_cells, number, percent, span, wins
from montecard.reports.page import Finding, Page, TextGrid, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.pages.by_players import Contender, Standings, win_readings
from montecard.reports.pages.run import win_header
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital, field_name, player_name, the_player
from montecard.sim.language import msg, tr, tr_n

MOST_NAMED = 3
_MARKS = {"above": " +", "below": " -", "even": " =", "unclear": " ?"}
_STATUSES = {"beaten": msg("beaten"), "unbeaten": msg("unbeaten"), "undecided": msg("undecided")}


def _rank(row: RankRow) -> str:
    return str(row["rank"]) if row["rank"] == row["worst_rank"] else span(row["rank"], row["worst_rank"])


def _some(names: list[str], joint: str = "and") -> str:
    shown = names if len(names) <= MOST_NAMED else [names[0], tr("{n:,} others", n=len(names) - 1)]
    return wording.listed(shown, joint)


def _leaders(data: TournamentResult) -> Finding:
    best, *others = data["ranking"]
    level = {pair["second"] for pair in data["differences"] if pair["first"] == best["name"] and pair["tie"]}
    if tied := [row for row in others if row["name"] in level]:
        names = _some([player_name(data, row["name"]) for row in (best, *tied)])
        return say("tie", "{names} are too close to call for first place.", names=capital(names))
    told = {"name": the_player(data, best["name"], first=True), "rate": briefly(RATE, wins(best))}
    return say("leader", "{name} wins most often, {rate} of its games.", **told)


def _fields(data: TournamentResult) -> Finding:
    unbeaten, undecided = (
        _some([field_name(data, row["name"]) for row in data["fields"] if row["status"] == status], "or")
        for status in ("unbeaten", "undecided")
    )
    if unbeaten:
        return say("unbeaten", "No other entrant, playing alone, beats a field of {names}.", names=unbeaten)
    if undecided:
        said = msg("These games do not show whether a lone newcomer can beat a field of {names}.")
        return say("perhaps_unbeaten", said, names=undecided)
    return say("all_beaten", "Every field can be beaten by a lone newcomer.")


def _pairings(data: TournamentResult) -> list[list[PairingRow]]:
    """The pairings as a matrix in rank order: a row for each lone player, and a column for its opponents."""
    found = {(row["strategy"], row["against"]): row for row in data["pairings"]}
    return [[found[lone["name"], field["name"]] for field in data["ranking"]] for lone in data["ranking"]]


def _standings(data: TournamentResult) -> Standings:
    """The entrants' win rates at mixed tables, in the order in which they were entered."""
    rates = {row["name"]: wins(row) for row in data["ranking"]}
    entrants = [Contender(player_name(data, name), the_player(data, name), rates[name]) for name in data["strategies"]]
    return Standings(data["player_count"], entrants, wording.share_of(data, data["player_count"]))


def _ranking_chart(parts: Sequence[TournamentResult], title: str) -> Chart:
    heading = Titled(
        "ranking", title, subtitle=tr("The strategies are mixed at each table, and take turns in the seats.")
    )
    return arranged(heading, win_readings(list(map(_standings, parts)), "strategy", tr("Strategy")))


def _pairings_chart(parts: Sequence[TournamentResult], title: str) -> Chart:
    items, axis = [], Axis(tr("Win rate"), percent=True)
    for part in parts:
        count, share = part["player_count"], wording.share_of(part, part["player_count"])
        for row in itertools.chain(*_pairings(part)):
            lone, field = level(player_name(part, row["strategy"])), level(player_name(part, row["against"]))
            point = Point(None, row["win_rate"], row["win_low"], row["win_high"], row["standing"] == "above", "", share)
            items.append(
                Reading({"strategy": lone, "against": field, PLAYERS: by_players.level_of(count)}, axis, point)
            )
    dimensions = {**by_players.dimension(), "strategy": tr("Lone player"), "against": tr("Against")}
    heading = Titled("pairings", title, subtitle=tr("Each row plays alone against a table of each column."))
    return heat_map(heading, Readings(dimensions, items), "strategy", "against", tr("clearly above the fair share"))


def _grids(data: TournamentResult, names: list[str]) -> Iterator[TextGrid]:
    ranked = zip(names, data["ranking"], strict=True)
    rows = [[_rank(row), name, *figure_cells(RATE, wins(row)), number(row["score"])] for name, row in ranked]
    title = tr_n("Ranking, at {n:,} mixed table", "Ranking, at {n:,} mixed tables", len(data["mixed_tables"]))
    yield TextGrid(title, [tr("Rank"), tr("Strategy"), *win_header()], rows, 2)
    paired = zip(names, _pairings(data), strict=True)
    rows = [[name, *(percent(row["win_rate"]) + _MARKS[row["standing"]] for row in line)] for name, line in paired]
    title = tr(
        "Win rate of one player (row) against a field (column): + above the fair share, - below it, = equal to it, "
        "? too close to tell"
    )
    yield TextGrid(title, [tr("Player"), *names], rows)
    rows = []
    for row in data["fields"]:
        field, newcomer = player_name(data, row["name"]), player_name(data, row["best_newcomer"])
        rows.append([field, tr(_STATUSES[row["status"]]), newcomer, percent(row["win_rate"])])
    header = [tr("Against"), tr("Status"), tr("Best newcomer"), tr("Its win rate")]
    yield TextGrid(tr("Against each field"), header, rows, 3)


def _cycles(data: TournamentResult) -> Iterator[Finding]:
    if not data["cycles"] and len(data["ranking"]) > 2:
        yield say("no_cycle", "No cycle (A beats B beats C beats A) was found.")
    for cycle in data["cycles"]:
        chain = tr(", ").join(player_name(data, name) for name in (*cycle, cycle[0]))
        yield say("cycle", "A cycle, in which each beats the next: {chain}.", chain=chain)


def _title(data: TournamentResult) -> str:
    return tr("{game}: a tournament of {n} strategies", game=tr(data["game_title"]), n=len(data["strategies"]))


def page(data: TournamentResult) -> Page:
    """Builds the page of a tournament: who ranks first, and which strategies a lone newcomer can beat."""
    names = [player_name(data, row["name"]) for row in data["ranking"]]
    return Page(
        title=_title(data),
        finding=paragraph(_leaders(data), wording.fair_share(data["player_count"], data), _fields(data)),
        warnings=wording.warnings(data, data["firings"]),
        notes=list(_cycles(data)),
        grids=[*_grids(data, names), *wording.firing_grids(data["firings"], data)],
        charts=[_ranking_chart([data], _leaders(data)), _pairings_chart([data], _fields(data))],
        tables={name: data[name] for name in ("ranking", "differences", "pairings", "fields", "firings")},
        conditions=wording.conditions(data),
    )


def page_by_players(data: ByPlayers[TournamentResult]) -> Page:
    """Builds the page of a tournament at several player counts: who wins most often at each."""
    parts = data["by_players"]
    standings = list(map(_standings, parts))
    finding, unbeaten = by_players.leaders(standings), set.intersection(*(set(part["unbeaten"]) for part in parts))
    alone = say("all_beaten", "No strategy is shown to be safe from a lone newcomer at every player count.")
    if names := _some([field_name(data, name) for name in parts[0]["strategies"] if name in unbeaten], "or"):
        alone = say("unbeaten", "No other entrant, playing alone, beats a field of {names}.", names=names)
    cycles = [by_players.at_count(part, each) for part in parts if part["cycles"] for each in _cycles(part)]
    return replace(
        by_players.joined_pages(data, page),
        title=_title(parts[0]),
        finding=finding,
        notes=[alone, *cycles],
        grids=[by_players.win_grid(standings, tr("Strategy"))],
        charts=[_ranking_chart(parts, finding), _pairings_chart(parts, alone)],
    )
