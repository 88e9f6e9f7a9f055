"""The page of a tournament."""

from montecard.reports.charts import MOST_NUMBERED_CELLS, Axis, Forest, HeatMap, Point, Sheet
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data, listed, number, percent, with_interval

MOST_NAMED = 3
_MARKS = {"above": " +", "below": " -", "even": " =", "unclear": " ?"}
_KEY = "+ above the fair share, - below it, = equal to it, ? too close to tell"


def _rank(row: Data) -> str:
    return str(row["rank"]) if row["rank"] == row["worst_rank"] else f"{row['rank']} to {row['worst_rank']}"


def _win(row: Data) -> tuple[str, str]:
    return with_interval(row["win_rate"], row["win_low"], row["win_high"], as_percent=True)


def _some(names: list[str], joint: str = "and") -> str:
    return listed(names if len(names) <= MOST_NAMED else [names[0], f"{len(names) - 1} others"], joint)


def _leaders(data: Data) -> str:
    best, *others = data["ranking"]
    level = {pair["second"] for pair in data["differences"] if pair["first"] == best["name"] and pair["tie"]}
    if tied := [row for row in others if row["name"] in level]:
        names = _some([row["name"] for row in (best, *tied)])
        return f"{names} tie for first place at mixed tables, as far as these games can tell"
    return f"{best['name']} ranks first at mixed tables, winning {_win(best)[0]} of its games"


def _fields(data: Data) -> str:
    if data["unbeaten"]:
        return f"No other entrant, playing alone, beats a field of {_some(data['unbeaten'], 'or')}"
    if undecided := [row["name"] for row in data["fields"] if row["status"] == "undecided"]:
        return f"These games do not show whether a lone newcomer can beat a field of {_some(undecided, 'or')}"
    return "Every field can be beaten by a lone newcomer"


def _heat_map(data: Data, axis: Axis, names: list[str]) -> HeatMap:
    pairing = {(row["strategy"], row["against"]): row for row in data["pairings"]}
    cells = [
        [
            Point(None, row["win_rate"], row["win_low"], row["win_high"], row["standing"] == "above")
            for row in (pairing[lone, field] for field in names)
        ]
        for lone in names
    ]
    has_bold = len(names) <= MOST_NUMBERED_CELLS and any(cell.marked for row in cells for cell in row)
    across = "Field (bold: clearly above the fair share)" if has_bold else "Field"
    return HeatMap("pairings", _fields(data), axis, "Lone player", names, across, names, [Sheet(cells)])


def _grids(data: Data, names: list[str]) -> list[Grid]:
    ranks = [[_rank(row), row["name"], *_win(row), number(row["score"])] for row in data["ranking"]]
    cells = {
        (row["strategy"], row["against"]): percent(row["win_rate"]) + _MARKS[row["standing"]]
        for row in data["pairings"]
    }
    fields = [[row["name"], row["status"], row["best_newcomer"], percent(row["win_rate"])] for row in data["fields"]]
    tables = wording.counted(len(data["mixed_tables"]), "mixed table")
    return [
        Grid(f"Ranking, at {tables}", ["Rank", "Strategy", "Win rate", "95% interval", "Score"], ranks, 2),
        Grid(
            f"Win rate of one player (row) against a field (column): {_KEY}",
            ["Player", *names],
            [[lone, *(cells[lone, field] for field in names)] for lone in names],
        ),
        Grid("Fields", ["Field", "Status", "Best newcomer", "Its win rate"], fields, 3),
    ]


def page(data: Data) -> Page:
    names, fair = [row["name"] for row in data["ranking"]], 1 / data["player_count"]
    axis = Axis("Win rate", percent=True, reference=fair, reference_label="fair share")
    points = [
        Point(row["name"], row["win_rate"], row["win_low"], row["win_high"], note=f"rank {_rank(row)}")
        for row in data["ranking"]
    ]
    circles = [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in data["cycles"]]
    return Page(
        title=f"{data['game_title']}: a tournament of {len(names)} strategies",
        finding=f"{_leaders(data)}. A fair share is {percent(fair)}. {_fields(data)}.",
        warnings=wording.warnings(data),
        notes=circles or ["No cycle (A beats B beats C beats A) was found."] * (len(names) > 2),
        grids=[*_grids(data, names), *wording.firing_grids(data["firings"])],
        charts=[_heat_map(data, axis, names), Forest("ranking", _leaders(data), axis, points)],
        tables={name: data[name] for name in ("ranking", "differences", "pairings", "fields", "firings")},
        conditions=wording.conditions(data),
        command=data["command"],
    )
