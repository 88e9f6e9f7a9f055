"""The report page of `run`, which plays many games and measures win rates, scores and metrics."""

from collections.abc import Sequence

from montecard.analyses.results.play import RunResult, WinsAndScore
from montecard.reports.charts import Forest
from montecard.reports.numbers import RATE, alone, figure_cells, number, wins, with_detail, with_interval
from montecard.reports.page import Finding, Page, Rows, TextGrid, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name, player_name, the_player
from montecard.sim.language import msg, tr


def win_cells(row: WinsAndScore) -> list[str]:
    """A win rate, its interval and the mean score, as three cells."""
    return [*figure_cells(RATE, wins(row)), number(row["score"])]


def win_header() -> list[str]:
    """The column headings for `win_cells`."""
    return [tr("Win rate"), tr("95% interval"), tr("Score")]


def _told_apart(data: RunResult, names: Sequence[str]) -> list[str]:
    """The players' names, with whatever is needed to tell them apart."""
    rows = zip(names, data["players"], strict=True)
    names = [f"{name} ({wording.settings(row['handicap'])})" if row["handicap"] else name for name, row in rows]
    rows = zip(names, data["players"], strict=True)
    return [f"{name} ({row['strategy']})" if names.count(name) > 1 else name for name, row in rows]


def _player_names(data: RunResult) -> list[str]:
    return _told_apart(data, [player_name(data, row["name"]) for row in data["players"]])


def _rows(data: RunResult, key: str) -> Sequence[WinsAndScore]:
    return data["seats"] if key == "seats" else data["players"]


def _in_sentence(data: RunResult, key: str, first: bool) -> list[str]:
    """The names of the seats or the players, as they stand `first` in a sentence or within it."""
    if key == "seats":
        return [tr(msg("Seat {seat}") if first else msg("seat {seat}"), seat=row["seat"]) for row in data["seats"]]
    return _told_apart(data, [the_player(data, row["name"], first) for row in data["players"]])


def _is_apart(upper: WinsAndScore, lower: WinsAndScore) -> bool:
    return upper["win_low"] is not None and lower["win_high"] is not None and upper["win_low"] > lower["win_high"]


def _standing(data: RunResult, key: str) -> Finding:
    """The sentence on who wins most: a leader that is clearly ahead of all others, else the widest clear gap."""
    rows, names = _rows(data, key), _in_sentence(data, key, first=True)
    rates = [alone(RATE, wins(row)) for row in rows]
    leader, *others = places = sorted(range(len(rows)), key=lambda place: -rows[place]["win_rate"])
    apart = [[a, b] for a in places for b in places if _is_apart(rows[a], rows[b])]
    ahead = data["ahead"][key] if data["ahead"] else apart
    if all([leader, other] in ahead for other in others):
        return say("leader", "{name} wins most often, {rate} of its games.", name=names[leader], rate=rates[leader])
    if not ahead + apart and key == "seats":
        return say("none_ahead", "No seat is clearly ahead of another.")
    if not ahead + apart:
        return say("none_ahead", "No player is clearly ahead of another.")
    a, b = max(ahead or apart, key=lambda pair: rows[pair[0]]["win_rate"] - rows[pair[1]]["win_rate"])
    told = {"name": names[a], "other": _in_sentence(data, key, first=False)[b], "rate": rates[a], "less": rates[b]}
    if ahead:
        return say("ahead", "{name} wins more often than {other}: {rate} against {less}.", **told)
    said = msg("{name} may win more often than {other} ({rate} against {less}), but that could be luck.")
    return say("perhaps_ahead", said, **told)


def _forest(data: RunResult, key: str) -> Forest:
    names = _in_sentence(data, key, first=True) if key == "seats" else _player_names(data)
    points = list(map(wording.point_at, names, map(wins, _rows(data, key))))
    axis = wording.win_axis(tr("Win rate"), data["player_count"])
    return Forest(key, _standing(data, key).removesuffix("."), axis, points)


def player_grid(data: RunResult) -> TextGrid:
    """The display table of a run's players."""
    named = zip(_player_names(data), data["players"], strict=True)
    rows = [[name, str(row["count"]), *win_cells(row)] for name, row in named]
    return TextGrid(tr("Players, for each seat held"), [tr("Player"), tr("Seats"), *win_header()], rows)


def player_table(data: RunResult) -> Rows:
    """The data rows of a run's players, for export."""
    return [{**row, "handicap": wording.settings(row["handicap"])} for row in data["players"]]


def page(data: RunResult) -> Page:
    """Builds the page of a run: which player wins most often or, if all play alike, which seat does."""
    keys, names = ["players", "seats"] if len(data["players"]) > 1 else ["seats"], _player_names(data)
    metrics, metric_rows = [], []
    for name, mean in data["metrics"].items():
        (low, high), said = data["metric_intervals"][name], display_name(data, "metric", name)
        metrics.append({"metric": name, "mean": mean, "low": low, "high": high})
        cells = ("0", tr("never seen")) if mean == low == 0 else with_interval(mean, low, high)
        metric_rows.append([name if said == name else with_detail(said, name), *cells])  # commands take the code name
    finding = [_standing(data, keys[0]), wording.fair_share(data["player_count"])]
    if data.get("trained_on_demand") and keys == ["seats"]:
        said = msg(
            "Training can favour a seat, so check this with another: learned(seed=2), or crowd(base=learned(seed=2))."
        )
        finding.append(say("training_may_favour_seat", said))
    seat_rows = [[str(row["seat"]), *win_cells(row)] for row in data["seats"]]
    return Page(
        title=wording.labelled(tr(data["game_title"]), wording.listed(names)),
        finding=paragraph(*finding),
        warnings=wording.warnings(data, data["firings"]),
        grids=[
            player_grid(data),
            TextGrid(tr("By seat"), [tr("Seat"), *win_header()], seat_rows),
            TextGrid(tr("Metrics, for one game"), [tr("Metric"), tr("Mean"), tr("95% interval")], metric_rows),
            *wording.firing_grids(data["firings"]),
        ],
        charts=[_forest(data, key) for key in keys],
        tables={"players": player_table(data), "seats": data["seats"], "metrics": metrics, "firings": data["firings"]},
        conditions=wording.conditions(data, names[0] if len(keys) == 1 else ""),
    )
