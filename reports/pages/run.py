"""The page of a run."""

from collections.abc import Sequence

from montecard.reports.charts import Axis, Forest, Point
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data, number, percent, with_interval


def _win(row: Data) -> tuple[str, str]:
    if row["win_low"] == row["win_high"]:
        return percent(row["win_rate"]), "exact"
    return with_interval(row["win_rate"], row["win_low"], row["win_high"], as_percent=True)


def _mean(row: Data) -> tuple[str, str]:
    return (
        ("0", "never seen") if row["mean"] == row["low"] == 0 else with_interval(row["mean"], row["low"], row["high"])
    )


def _standing(names: Sequence[str], data: Data, key: str, nobody: str) -> str:
    """Names a leader only if it is shown to be ahead of all the others, and else the widest gap that is shown."""
    rows = data[key]
    places = sorted(range(len(rows)), key=lambda place: -rows[place]["win_rate"])
    apart = [[a, b] for a in places for b in reversed(places) if rows[a]["win_low"] > rows[b]["win_high"]]
    ahead = data["ahead"][key] if "ahead" in data else apart
    if all([places[0], other] in ahead for other in places[1:]):
        return f"{names[places[0]]} wins most often, {_win(rows[places[0]])[0]} of its games"
    if not ahead + apart:
        return nobody
    a, b = max(ahead or apart, key=lambda pair: rows[pair[0]]["win_rate"] - rows[pair[1]]["win_rate"])
    other, rates = f"seat {b}" if key == "seats" else names[b], f"{_win(rows[a])[0]} against {_win(rows[b])[0]}"
    if ahead:
        return f"{names[a]} wins more often than {other}: {rates}"
    return f"{names[a]} may win more often than {other} ({rates}), but among so many pairs that could be luck"


def _forest(name: str, title: str, names: Sequence[str], rows: Sequence[Data], fair: float) -> Forest:
    points = [
        Point(label, row["win_rate"], row["win_low"], row["win_high"]) for label, row in zip(names, rows, strict=True)
    ]
    return Forest(name, title, Axis("Win rate", percent=True, reference=fair, reference_label="fair share"), points)


def player_grid(data: Data) -> Grid:
    rows = [
        [name, str(row["count"]), *_win(row), number(row["score"])]
        for name, row in zip(wording.player_names(data["players"]), data["players"], strict=True)
    ]
    return Grid("Players, for each seat held", ["Player", "Seats", "Win rate", "95% interval", "Score"], rows)


def tables(data: Data) -> dict[str, Rows]:
    players = [{**row, "handicap": wording.settings(row["handicap"])} for row in data["players"]]
    metrics = [
        {"metric": name, "mean": mean, **dict(zip(("low", "high"), data["metric_intervals"][name], strict=True))}
        for name, mean in data["metrics"].items()
    ]
    return {"players": players, "seats": data["seats"], "metrics": metrics, "firings": data["firings"]}


def page(data: Data) -> Page:
    players, seats, fair = data["players"], data["seats"], 1 / data["player_count"]
    names, seat_names = wording.player_names(players), [f"Seat {row['seat']}" for row in seats]
    by_seat = _standing(seat_names, data, "seats", "No seat is clearly ahead of another")
    charts = [_forest("seats", by_seat, seat_names, seats, fair)]
    if len(players) > 1:
        by_player = _standing(names, data, "players", "No player is clearly ahead of another")
        charts.insert(0, _forest("players", by_player, names, players, fair))
    figures = tables(data)
    seat_rows = [[str(row["seat"]), *_win(row), number(row["score"])] for row in seats]
    metric_rows = [[row["metric"], *_mean(row)] for row in figures["metrics"]]
    return Page(
        title=f"{data['game_title']}: {wording.listed(names)}",
        finding=f"{charts[0].title}. A fair share is {percent(fair)}.",
        warnings=wording.warnings(data),
        grids=[
            player_grid(data),
            Grid("Seats", ["Seat", "Win rate", "95% interval", "Score"], seat_rows),
            Grid("Metrics, for one game", ["Metric", "Mean", "95% interval"], metric_rows),
            *wording.firing_grids(data["firings"]),
        ],
        charts=charts,
        tables=figures,
        conditions=wording.conditions(data, names[0] if len(names) == 1 else ""),
        command=data["command"],
    )
