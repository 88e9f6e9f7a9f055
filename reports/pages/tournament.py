"""The report page of `tournament`, which ranks strategies and plays each alone against a table of each other."""

from collections.abc import Iterator

from montecard.analyses.results.play import PairingRow, RankRow, TournamentResult
from montecard.reports.charts import Chart, Forest, HeatMap, HeatSheet, Point
from montecard.reports.numbers import RATE, alone, figure_cells, number, percent, span, wins
from montecard.reports.page import Finding, Page, TextGrid, paragraph, say
from montecard.reports.pages.run import win_header
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import field_name, player_name, the_player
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
        return say("tie", "{names} tie for first place at mixed tables, as far as these games can tell.", names=names)
    told = {"name": the_player(data, best["name"], first=True), "rate": alone(RATE, wins(best))}
    return say("leader", "{name} ranks first at mixed tables, winning {rate} of its games.", **told)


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


def _charts(data: TournamentResult, names: list[str]) -> Iterator[Chart]:
    axis = wording.win_axis(tr("Win rate"), data["player_count"])
    cells = [
        [Point(None, row["win_rate"], row["win_low"], row["win_high"], row["standing"] == "above") for row in line]
        for line in _pairings(data)
    ]
    title, marked = _fields(data).removesuffix("."), tr("clearly above the fair share")
    yield HeatMap("pairings", title, axis, tr("Lone player"), names, tr("Against"), names, [HeatSheet(cells)], marked)
    ranked = zip(names, data["ranking"], strict=True)
    points = [wording.point_at(name, wins(row), note=tr("rank {rank}", rank=_rank(row))) for name, row in ranked]
    yield Forest("ranking", _leaders(data).removesuffix("."), axis, points)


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
        chain = " > ".join(player_name(data, name) for name in (*cycle, cycle[0]))
        yield say("cycle", "A cycle, in which each beats the next: {chain}.", chain=chain)


def page(data: TournamentResult) -> Page:
    """Builds the page of a tournament: who ranks first, and which strategies a lone newcomer can beat."""
    names = [player_name(data, row["name"]) for row in data["ranking"]]
    return Page(
        title=tr("{game}: a tournament of {n} strategies", game=tr(data["game_title"]), n=len(names)),
        finding=paragraph(_leaders(data), wording.fair_share(data["player_count"]), _fields(data)),
        warnings=wording.warnings(data, data["firings"]),
        notes=list(_cycles(data)),
        grids=[*_grids(data, names), *wording.firing_grids(data["firings"])],
        charts=list(_charts(data, names)),
        tables={name: data[name] for name in ("ranking", "differences", "pairings", "fields", "firings")},
        conditions=wording.conditions(data),
    )
