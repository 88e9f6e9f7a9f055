"""The page of a run."""

from collections.abc import Sequence

from montecard.reports.charts import Axis, Forest, Point
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name, the_player
from montecard.reports.phrases.wording import Data, number, percent, with_interval
from montecard.sim.language import joined, msg, tr


def _win(row: Data) -> tuple[str, str]:
    if row["win_low"] == row["win_high"]:
        return percent(row["win_rate"]), tr("exact")
    return with_interval(row["win_rate"], row["win_low"], row["win_high"], as_percent=True)


def _mean(row: Data) -> tuple[str, str]:
    return (
        ("0", tr("never seen"))
        if row["mean"] == row["low"] == 0
        else with_interval(row["mean"], row["low"], row["high"])
    )


def _standing(data: Data, key: str) -> str:
    """Names a leader only if it is shown to be ahead of all the others, and else the widest gap that is shown."""
    rows = data[key]
    if key == "seats":
        names, others = (
            [tr(said, seat=row["seat"]) for row in rows] for said in (msg("Seat {seat}"), msg("seat {seat}"))
        )
    else:
        names, others = (
            wording.player_names([{**row, "name": the_player(data, row["name"], first)} for row in rows])
            for first in (True, False)
        )
    places = sorted(range(len(rows)), key=lambda place: -rows[place]["win_rate"])
    apart = [[a, b] for a in places for b in places if rows[a]["win_low"] > rows[b]["win_high"]]
    ahead = data["ahead"][key] if data["ahead"] else apart
    if all([places[0], other] in ahead for other in places[1:]):
        return tr("{name} wins most often, {rate} of its games.", name=names[places[0]], rate=_win(rows[places[0]])[0])
    if not ahead + apart:
        return (
            tr("No seat is clearly ahead of another.")
            if key == "seats"
            else tr("No player is clearly ahead of another.")
        )
    a, b = max(ahead or apart, key=lambda pair: rows[pair[0]]["win_rate"] - rows[pair[1]]["win_rate"])
    values = {"name": names[a], "other": others[b], "rate": _win(rows[a])[0], "less": _win(rows[b])[0]}
    if ahead:
        return tr("{name} wins more often than {other}: {rate} against {less}.", **values)
    return tr("{name} may win more often than {other} ({rate} against {less}), but that could be luck.", **values)


def _forest(names: Sequence[str], data: Data, key: str) -> Forest:
    rows = zip(names, data[key], strict=True)
    points = [Point(name, row["win_rate"], row["win_low"], row["win_high"]) for name, row in rows]
    axis = Axis(tr("Win rate"), percent=True, reference=1 / data["player_count"], reference_label=tr("fair share"))
    return Forest(key, _standing(data, key).removesuffix("."), axis, points)


def _names(data: Data) -> list[str]:
    return wording.player_names(
        [{**row, "name": display_name(data, "strategy", row["name"])} for row in data["players"]]
    )


def player_grid(data: Data) -> Grid:
    rows = [
        [name, str(row["count"]), *_win(row), number(row["score"])]
        for name, row in zip(_names(data), data["players"], strict=True)
    ]
    header = [tr("Player"), tr("Seats"), tr("Win rate"), tr("95% interval"), tr("Score")]
    return Grid(tr("Players, for each seat held"), header, rows)


def tables(data: Data) -> dict[str, Rows]:
    players = [{**row, "handicap": wording.settings(row["handicap"])} for row in data["players"]]
    metrics = [
        {"metric": name, "mean": mean, **dict(zip(("low", "high"), data["metric_intervals"][name], strict=True))}
        for name, mean in data["metrics"].items()
    ]
    return {"players": players, "seats": data["seats"], "metrics": metrics, "firings": data["firings"]}


def _metric_name(data: Data, name: str) -> str:
    """With its code name, which commands take."""
    return (
        name
        if (own := display_name(data, "metric", name)) == name
        else tr("{value} ({remark})", value=own, remark=name)
    )


def page(data: Data) -> Page:
    names = {"players": _names(data), "seats": [tr("Seat {seat}", seat=row["seat"]) for row in data["seats"]]}
    keys, figures = ["players", "seats"] if len(data["players"]) > 1 else ["seats"], tables(data)
    seat_rows = [[str(row["seat"]), *_win(row), number(row["score"])] for row in data["seats"]]
    metric_rows = [[_metric_name(data, row["metric"]), *_mean(row)] for row in figures["metrics"]]
    fair = tr("A fair share is {share}.", share=percent(1 / data["player_count"]))
    doubt = tr(
        "Training can favour a seat, so check this with another: learned(seed=2), or crowd(base=learned(seed=2))."
    )
    doubts = [doubt] if data.get("trained_on_demand") and keys == ["seats"] else []
    return Page(
        title=tr("{game}: {players}", game=tr(data["game_title"]), players=wording.listed(names["players"])),
        finding=joined(_standing(data, keys[0]), fair, *doubts),
        warnings=wording.warnings(data),
        grids=[
            player_grid(data),
            Grid(tr("By seat"), [tr("Seat"), tr("Win rate"), tr("95% interval"), tr("Score")], seat_rows),
            Grid(tr("Metrics, for one game"), [tr("Metric"), tr("Mean"), tr("95% interval")], metric_rows),
            *wording.firing_grids(data["firings"]),
        ],
        charts=[_forest(names[key], data, key) for key in keys],
        tables=figures,
        conditions=wording.conditions(data, names["players"][0] if len(keys) == 1 else ""),
        command=data["command"],
    )
