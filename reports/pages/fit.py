"""The page of a fit."""

from collections.abc import Iterator
from pathlib import PureWindowsPath  # which takes either kind of slash

from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.numbers import span
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.wording import Data, listed, number, with_interval
from montecard.sim.language import joined, msg, tr, tr_in

STATES = {"fixed": msg("fixed"), "narrowed": msg("narrowed"), "open": msg("not fixed"), "misfit": msg("no fit")}
METHOD = msg(
    "Clubs are played in waves, each nearer to the notes than the last, and a polynomial in the dials stands for the "
    "mean of each metric. The intervals are those of the posterior, for a dial's mean over the club's members. Before "
    "the notes are read, each dial is taken to lie within the spread of crowd nine times in ten."
)


def _named(data: Data, state: str) -> str:
    return listed(display_name(data, "parameter", row["name"]) for row in data["dials"] if row["state"] == state)


def _learnt(data: Data) -> str:
    if not data["fits"]:
        return tr("Nothing can be said about how your players play.")
    if fixed := _named(data, "fixed"):
        return tr("The notes pin down your players' {dials}.", dials=fixed)
    if narrowed := _named(data, "narrowed"):
        return tr("The notes give only a rough idea of your players' {dials}.", dials=narrowed)
    return tr("The notes say little about how your players play.")


def _verdict(data: Data) -> str:
    if data["fits"]:
        return tr("Simulated people match what you counted in {games:,} games.", games=data["noted_games"])
    if missed := dict.fromkeys(
        display_name(data, "metric", row["metric"]) for row in data["metrics"] if not row["agrees"]
    ):
        return tr("No crowd fits these notes: the nearest misses {metrics}.", metrics=listed(missed))
    return tr("No crowd fits these notes: the nearest matches each count, but not all of them together.")


def _warnings(data: Data) -> Iterator[str]:
    if not data["fits"]:
        yield tr(
            "No command takes the saved clubs, since they do not describe your players. Check the number of players, "
            "any house rule (--rule), and that each column counts what its metric means. If a row adds up several "
            "games, say how many in a column headed games."
        )
    if data["players_assumed"]:
        yield tr("The notes do not say how many played, so {n} were assumed: see --players.", n=data["player_count"])


def _notes(data: Data) -> Iterator[str]:
    if dials := _named(data, "open"):
        yield tr(
            "The notes cannot fix {dials}, so the saved clubs cover a wide range, which is our assumption. More games, "
            "or counts of other things, may help.",
            dials=dials,
        )
    if ignored := data["ignored_columns"]:
        yield tr("These columns were not used: {columns}.", columns=", ".join(ignored))
    if data["fits"]:
        saved = msg("{n} clubs are saved in this file. Give it wherever a strategy goes, as after --against:")
        yield tr(saved, n=data["clubs"])


def _metric_grid(data: Data) -> Grid:
    rows = []
    for row in data["metrics"]:
        observed, interval = with_interval(row["observed"], row["observed_low"], row["observed_high"])
        figures = [f"{row['games']:,}", observed, interval, number(row["simulated"], len(observed.partition(".")[2]))]
        name = capital(display_name(data, "metric", row["metric"]))
        rows.append([name, str(row["players"]), *figures, tr("yes") if row["agrees"] else tr("no")])
    header = [tr("Metric"), tr_in("count", "Players"), tr("Games noted"), tr("Observed"), tr("95% interval")]
    return Grid(tr("Observed and simulated, for one game"), [*header, tr("Simulated"), tr("Agree")], rows)


def _dial(data: Data, row: Data) -> str:
    """With the name that `person` knows it by."""
    name = display_name(data, "parameter", row["name"])
    return capital(name if name == row["name"] else tr("{name} ({detail})", name=name, detail=row["name"]))


def _dial_grid(data: Data) -> Grid:
    rows = [
        [
            *(_dial(data, row), tr(STATES[row["state"]]), number(row["estimate"])),
            *(span(number(row["low"]), number(row["high"])), span(f"{row['crowd_low']:g}", f"{row['crowd_high']:g}")),
        ]
        for row in data["dials"]
    ]
    return Grid(
        tr("Dials"), [tr("Dial"), tr("By the notes"), tr("Estimate"), tr("95% interval"), tr("In crowd")], rows, 2
    )


def _panel(data: Data, metric: str) -> Panel:
    rows = [(str(row["players"]), row) for row in data["metrics"] if row["metric"] == metric]
    noted = [Point(at, row["observed"], row["observed_low"], row["observed_high"]) for at, row in rows]
    simulated = [Point(at, row["simulated"]) for at, row in rows]
    return Panel(
        Axis(display_name(data, "metric", metric)), [Series(tr("Observed"), noted), Series(tr("Simulated"), simulated)]
    )


def _charts(data: Data) -> list[Chart]:
    points = [
        Point(_dial(data, row), row["estimate"], row["low"], row["high"], note=tr(STATES[row["state"]]))
        for row in data["dials"]
    ]
    panels = [_panel(data, metric) for metric in dict.fromkeys(row["metric"] for row in data["metrics"])]
    dials = Forest("dials", _learnt(data).rstrip(".。"), Axis(tr("The club's average, from 0 to 1")), points)
    metrics = Curves("metrics", _verdict(data).rstrip(".。"), tr_in("count", "Players"), panels)
    return [dials, metrics] if data["fits"] else [metrics]


def page(data: Data) -> Page:
    return Page(
        title=tr(
            "{game}: the people behind {file}", game=tr(data["game_title"]), file=PureWindowsPath(data["results"]).name
        ),
        finding=joined(_verdict(data), _learnt(data)),
        warnings=list(_warnings(data)),
        notes=list(_notes(data)),
        lines=[data["strategy"]] * data["fits"],
        grids=[_metric_grid(data), *[_dial_grid(data)] * data["fits"]],
        charts=_charts(data),
        tables={"dials": data["dials"], "metrics": data["metrics"]},
        conditions=wording.conditions(data),
        command=data["command"],
        method=[tr(METHOD), *(f"{row['name']}: {tr(row['about'])}" for row in data["dials"])],
    )
