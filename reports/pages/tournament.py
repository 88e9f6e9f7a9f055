"""The page of a tournament."""

from montecard.reports.charts import Axis, Forest, HeatMap, Point, Sheet
from montecard.reports.numbers import span
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name, the_player
from montecard.reports.phrases.wording import Data, listed, number, percent, with_interval
from montecard.sim.language import joined, msg, tr, tr_n

MOST_NAMED = 3
_MARKS = {"above": " +", "below": " -", "even": " =", "unclear": " ?"}
_STATUSES = {"beaten": msg("beaten"), "unbeaten": msg("unbeaten"), "undecided": msg("undecided")}


def _rank(row: Data) -> str:
    return str(row["rank"]) if row["rank"] == row["worst_rank"] else span(row["rank"], row["worst_rank"])


def _win(row: Data) -> tuple[str, str]:
    return with_interval(row["win_rate"], row["win_low"], row["win_high"], as_percent=True)


def _name(data: Data, name: str) -> str:
    return display_name(data, "strategy", name)


def _some(names: list[str], joint: str = "and") -> str:
    return listed(names if len(names) <= MOST_NAMED else [names[0], tr("{n:,} others", n=len(names) - 1)], joint)


def _leaders(data: Data) -> str:
    best, *others = data["ranking"]
    level = {pair["second"] for pair in data["differences"] if pair["first"] == best["name"] and pair["tie"]}
    if tied := [row for row in others if row["name"] in level]:
        names = _some([_name(data, row["name"]) for row in (best, *tied)])
        return tr("{names} tie for first place at mixed tables, as far as these games can tell.", names=names)
    name = the_player(data, best["name"], first=True)
    return tr("{name} ranks first at mixed tables, winning {rate} of its games.", name=name, rate=_win(best)[0])


def _fields(data: Data) -> str:
    unbeaten, undecided = (
        _some([display_name(data, "field", row["name"]) for row in data["fields"] if row["status"] == status], "or")
        for status in ("unbeaten", "undecided")
    )
    if unbeaten:
        return tr("No other entrant, playing alone, beats a field of {names}.", names=unbeaten)
    if undecided:
        return tr("These games do not show whether a lone newcomer can beat a field of {names}.", names=undecided)
    return tr("Every field can be beaten by a lone newcomer.")


def _heat_map(data: Data, axis: Axis, names: list[str]) -> HeatMap:
    pairing = {(row["strategy"], row["against"]): row for row in data["pairings"]}
    cells = [
        [
            Point(None, row["win_rate"], row["win_low"], row["win_high"], row["standing"] == "above")
            for row in (pairing[lone, field] for field in names)
        ]
        for lone in names
    ]
    title, shown = _fields(data).removesuffix("."), [_name(data, name) for name in names]
    return HeatMap(
        "pairings",
        title,
        axis,
        tr("Lone player"),
        shown,
        tr("Against"),
        shown,
        [Sheet(cells)],
        tr("clearly above the fair share"),
    )


def _grids(data: Data, names: list[str]) -> list[Grid]:
    ranks = [[_rank(row), _name(data, row["name"]), *_win(row), number(row["score"])] for row in data["ranking"]]
    cells = {
        (row["strategy"], row["against"]): percent(row["win_rate"]) + _MARKS[row["standing"]]
        for row in data["pairings"]
    }
    fields = [
        [
            _name(data, row["name"]),
            tr(_STATUSES[row["status"]]),
            _name(data, row["best_newcomer"]),
            percent(row["win_rate"]),
        ]
        for row in data["fields"]
    ]
    ranking = tr_n("Ranking, at {n:,} mixed table", "Ranking, at {n:,} mixed tables", len(data["mixed_tables"]))
    pairings = tr(
        "Win rate of one player (row) against a field (column): + above the fair share, - below it, = equal to it, "
        "? too close to tell"
    )
    return [
        Grid(ranking, [tr("Rank"), tr("Strategy"), tr("Win rate"), tr("95% interval"), tr("Score")], ranks, 2),
        Grid(
            pairings,
            [tr("Player"), *(_name(data, name) for name in names)],
            [[_name(data, lone), *(cells[lone, field] for field in names)] for lone in names],
        ),
        Grid(
            tr("Against each field"), [tr("Against"), tr("Status"), tr("Best newcomer"), tr("Its win rate")], fields, 3
        ),
    ]


def _cycles(data: Data) -> list[str]:
    if not data["cycles"]:
        return [tr("No cycle (A beats B beats C beats A) was found.")] * (len(data["ranking"]) > 2)
    chains = [" > ".join(_name(data, name) for name in (*cycle, cycle[0])) for cycle in data["cycles"]]
    return [tr("A cycle, in which each beats the next: {chain}.", chain=chain) for chain in chains]


def page(data: Data) -> Page:
    names, fair = [row["name"] for row in data["ranking"]], 1 / data["player_count"]
    axis = Axis(tr("Win rate"), percent=True, reference=fair, reference_label=tr("fair share"))
    points = [
        Point(
            _name(data, row["name"]),
            row["win_rate"],
            row["win_low"],
            row["win_high"],
            note=tr("rank {rank}", rank=_rank(row)),
        )
        for row in data["ranking"]
    ]
    return Page(
        title=tr("{game}: a tournament of {n} strategies", game=tr(data["game_title"]), n=len(names)),
        finding=joined(_leaders(data), tr("A fair share is {share}.", share=percent(fair)), _fields(data)),
        warnings=wording.warnings(data),
        notes=_cycles(data),
        grids=[*_grids(data, names), *wording.firing_grids(data["firings"])],
        charts=[_heat_map(data, axis, names), Forest("ranking", _leaders(data).removesuffix("."), axis, points)],
        tables={name: data[name] for name in ("ranking", "differences", "pairings", "fields", "firings")},
        conditions=wording.conditions(data),
        command=data["command"],
    )
