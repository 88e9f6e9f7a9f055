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


def _standing(names: Sequence[str], rows: Sequence[Data], nobody: str) -> str:
    """Names a leader only if its interval lies above all the others."""
    (name, best), *others = sorted(zip(names, rows, strict=True), key=lambda pair: -pair[1]["win_rate"])
    if all(best["win_low"] > row["win_high"] for _, row in others):
        return f"{name} wins most often, {_win(best)[0]} of its games"
    return nobody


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
    by_seat = _standing(seat_names, seats, "No one seat is clearly ahead")
    charts = [_forest("seats", by_seat, seat_names, seats, fair)]
    if len(players) > 1:
        charts.insert(
            0, _forest("players", _standing(names, players, "No one player is clearly ahead"), names, players, fair)
        )
    figures = tables(data)
    seat_rows = [[str(row["seat"]), *_win(row), number(row["score"])] for row in seats]
    metric_rows = [[row["metric"], *with_interval(row["mean"], row["low"], row["high"])] for row in figures["metrics"]]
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
