"""The report page of `fit`, which fits simulated players' parameters (dials) to a real group's game records."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath  # which takes either kind of slash

from montecard.analyses.results.players import FitResult, FittedDial
from montecard.reports.charts import Axis, Chart, Curves, Forest, Panel, Point, Series
from montecard.reports.numbers import decimals_in, number, percent, span, with_detail, with_interval
from montecard.reports.page import NOTHING, Finding, Page, TextGrid, paragraph, say
from montecard.reports.phrases.grammar import phrase
from montecard.reports.phrases.names import capital, display_name
from montecard.reports.phrases.wording import conditions, fitting, listed
from montecard.sim.language import msg, tr, tr_in

STATES = {"fixed": msg("fixed"), "narrowed": msg("narrowed"), "open": msg("not fixed"), "misfit": msg("no fit")}
METHOD = msg(
    "Clubs are played in waves, each nearer to the notes than the last, and a polynomial in the dials stands for the "
    "mean of each metric. The intervals are those of the posterior, for a dial's mean over the club's members. Before "
    "the notes are read, each dial is taken to lie within the spread of crowd nine times in ten."
)


def _named(data: FitResult, state: str) -> str:
    return listed(display_name(data, "parameter", row["name"]) for row in data["dials"] if row["state"] == state)


def _learnt(data: FitResult) -> Finding:
    if not data["fits"]:
        return say("nothing_learnt", "Nothing can be said about how your players play.")
    if fixed := _named(data, "fixed"):
        return say("dials_fixed", "The notes pin down your players' {dials}.", dials=fixed)
    if narrowed := _named(data, "narrowed"):
        return say("dials_narrowed", "The notes give only a rough idea of your players' {dials}.", dials=narrowed)
    return say("little_learnt", "The notes say little about how your players play.")


def _estimates(data: FitResult) -> Finding:
    """The figures that the notes pin down."""
    fixed = [row for row in data["dials"] if row["state"] == "fixed" and data["fits"]]
    figures = listed(
        phrase(
            "{parameter} {value}",
            parameter=display_name(data, "parameter", row["name"]),
            value=percent(row["estimate"], 0),
        )
        for row in fixed
    )
    return say("dial_estimates", "On average they come to {figures}.", figures=figures) if fixed else NOTHING


def _verdict(data: FitResult) -> Finding:
    if data["fits"]:
        return say("fits", "Simulated people match what you counted in {games:,} games.", games=data["noted_games"])
    missed = [display_name(data, "metric", row["metric"]) for row in data["metrics"] if not row["agrees"]]
    if metrics := listed(dict.fromkeys(missed)):
        return say("no_fit", "No crowd fits these notes: the nearest misses {metrics}.", metrics=metrics)
    return say("no_fit", "No crowd fits these notes: the nearest matches each count, but not all of them together.")


def _warnings(data: FitResult) -> Iterator[Finding]:
    if not data["fits"]:
        yield say(
            "clubs_unusable",
            "No command takes the saved clubs, since they do not describe your players. Check the number of players, "
            "any house rule (--rule), and that each column counts what its metric means. If a row adds up several "
            "games, say how many in a column headed games.",
        )
    if data["players_assumed"]:
        said = msg("The notes do not say how many played, so {n} were assumed: see --players.")
        yield say("players_assumed", said, n=data["player_count"])


def _notes(data: FitResult) -> Iterator[Finding]:
    if dials := _named(data, "open"):
        yield say(
            "dials_open",
            "The notes cannot fix {dials}, so the saved clubs cover a wide range, which is our assumption. More games, "
            "or counts of other things, may help.",
            dials=dials,
        )
    if ignored := data["ignored_columns"]:
        yield say("columns_ignored", "These columns were not used: {columns}.", columns=", ".join(ignored))
    if data["fits"]:
        said = msg("{n} clubs are saved in this file. Give it wherever a strategy goes, as after --against:")
        yield say("clubs_saved", said, n=data["clubs"])


def _metric_grid(data: FitResult) -> TextGrid:
    rows = []
    for row in data["metrics"]:
        observed, interval = with_interval(row["observed"], row["observed_low"], row["observed_high"])
        figures = [f"{row['games']:,}", observed, interval, number(row["simulated"], decimals_in(observed))]
        name = capital(display_name(data, "metric", row["metric"]))
        rows.append([name, str(row["players"]), *figures, tr("yes") if row["agrees"] else tr("no")])
    header = [tr("Metric"), tr_in("count", "Players"), tr("Games noted"), tr("Observed"), tr("95% interval")]
    return TextGrid(tr("Observed and simulated, for one game"), [*header, tr("Simulated"), tr("Agree")], rows)


def _dial(data: FitResult, row: FittedDial) -> str:
    """A parameter's display name, with the name that `person` takes in brackets if that differs."""
    name = display_name(data, "parameter", row["name"])
    return capital(name if name == row["name"] else with_detail(name, row["name"]))


def _dial_grid(data: FitResult) -> TextGrid:
    rows = []
    for row in data["dials"]:
        spans = span(number(row["low"]), number(row["high"])), span(f"{row['crowd_low']:g}", f"{row['crowd_high']:g}")
        rows.append([_dial(data, row), tr(STATES[row["state"]]), number(row["estimate"]), *spans])
    header = [tr("Dial"), tr("By the notes"), tr("Estimate"), tr("95% interval"), tr("In crowd")]
    return TextGrid(tr("Dials"), header, rows, 2)


def _has_one_count(data: FitResult) -> bool:
    return len({row["players"] for row in data["metrics"]}) == 1


def _panel(data: FitResult, metric: str) -> Panel:
    rows = [(str(row["players"]), row) for row in data["metrics"] if row["metric"] == metric]
    noted = [Point(at, row["observed"], row["observed_low"], row["observed_high"]) for at, row in rows]
    series = [Series(tr("Observed"), noted), Series(tr("Simulated"), [Point(at, row["simulated"]) for at, row in rows])]
    if _has_one_count(data):
        series = [Series("", [replace(each.points[0], at=each.name) for each in series])]
    return Panel(Axis(capital(display_name(data, "metric", metric))), series)


def _charts(data: FitResult) -> list[Chart]:
    points = [
        Point(
            capital(display_name(data, "parameter", row["name"])),
            row["estimate"],
            row["low"],
            row["high"],
            note=tr(STATES[row["state"]]),
        )
        for row in data["dials"]
    ]
    panels = [_panel(data, metric) for metric in dict.fromkeys(row["metric"] for row in data["metrics"])]
    x_label = "" if _has_one_count(data) else tr("Number of players")
    axis = Axis(tr("The average of your players"), percent=True)
    dials = Forest("dials", fitting(_learnt(data), tr("What the notes say about your players")), axis, points)
    metrics = Curves("metrics", fitting(_verdict(data), tr("No crowd fits these notes")), x_label, panels)
    return [dials, metrics] if data["fits"] else [metrics]


def page(data: FitResult) -> Page:
    """Builds the page of a fit: whether simulated players match the records, and the estimated parameters."""
    file = PureWindowsPath(data["results"]).name
    return Page(
        title=tr("{game}: how your players play", game=tr(data["game_title"])),
        finding=paragraph(_verdict(data), _learnt(data), _estimates(data)),
        warnings=list(_warnings(data)),
        notes=[say("notes_file", "The notes are those in {file}.", file=file), *_notes(data)],
        lines=[data["strategy"]] if data["fits"] else [],
        grids=[_metric_grid(data), _dial_grid(data)] if data["fits"] else [_metric_grid(data)],
        charts=_charts(data),
        tables={"dials": data["dials"], "metrics": data["metrics"]},
        conditions=conditions(data),
        method=[tr(METHOD), *(f"{row['name']}: {tr(row['about'])}" for row in data["dials"])],
    )
