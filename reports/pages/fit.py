"""The page of a fit."""

from collections.abc import Iterator

from montecard.reports.charts import Axis, Curves, Forest, Panel, Point, Series
from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data, listed, number, with_interval

STATES = {"fixed": "fixed", "narrowed": "narrowed", "open": "not fixed", "misfit": "no fit"}
METHOD = (
    "Clubs are played in waves, each nearer to the notes than the last, and a polynomial in the dials stands for the "
    "mean of each metric. The intervals are those of the posterior, for a dial's mean over the club's members. Before "
    "the notes are read, each dial is taken to lie within the spread of crowd nine times in ten."
)


def _named(data: Data, *states: str) -> str:
    return listed(row["name"] for row in data["dials"] if row["state"] in states)


def _learnt(data: Data) -> str:
    if _named(data, "fixed"):
        return f"The notes fix {_named(data, 'fixed')}"
    return f"The notes only narrow {_named(data, 'narrowed')}" if _named(data, "narrowed") else "The notes fix no dial"


def _misses(data: Data) -> str:
    return listed(dict.fromkeys(row["metric"] for row in data["metrics"] if not row["agrees"]))


def _verdict(data: Data) -> str:
    if data["fits"]:
        return f"Simulated people reproduce what was counted in {data['noted_games']:,} games"
    if _misses(data):
        return f"No crowd fits these notes: the nearest misses {_misses(data)}"
    return "No crowd fits these notes: the nearest matches each count, but not all of them together"


def _warnings(data: Data) -> Iterator[str]:
    if not data["fits"]:
        yield (
            "The saved clubs are only the nearest, and their dials do not describe your players. Check the number of "
            "players, any house rule (--rule), and that each column counts what its metric means."
        )
    if data["players_assumed"]:
        yield f"The notes do not say how many played, so {data['player_count']} were assumed: see --players."


def _notes(data: Data) -> Iterator[str]:
    if _named(data, "open"):
        yield (
            f"The notes cannot fix {_named(data, 'open')}. The saved clubs differ widely there, by assumption and not "
            "from data. More games, or counts of other metrics, may help."
        )
    if data["ignored_columns"]:
        yield f"These columns are not metrics, and were not used: {', '.join(data['ignored_columns'])}."
    yield f"{data['clubs']} clubs are saved in this file. Give it wherever a strategy goes, as after --against:"


def _metric_row(row: Data) -> list[str]:
    observed, interval = with_interval(row["observed"], row["observed_low"], row["observed_high"])
    figures = [f"{row['games']:,}", observed, interval, number(row["simulated"], len(observed.partition(".")[2]))]
    return [row["metric"], str(row["players"]), *figures, "yes" if row["agrees"] else "no"]


def _dial_row(row: Data) -> list[str]:
    spread = f"{row['crowd_low']:g} to {row['crowd_high']:g}"
    interval = f"{number(row['low'])} to {number(row['high'])}"
    return [row["name"], STATES[row["state"]], number(row["estimate"]), interval, spread]


def _panel(data: Data, metric: str) -> Panel:
    rows = [(str(row["players"]), row) for row in data["metrics"] if row["metric"] == metric]
    noted = [Point(at, row["observed"], row["observed_low"], row["observed_high"]) for at, row in rows]
    simulated = [Point(at, row["simulated"]) for at, row in rows]
    return Panel(Axis(metric), [Series("Observed", noted), Series("Simulated", simulated)])


def page(data: Data) -> Page:
    dials, metrics = data["dials"], data["metrics"]
    points = [
        Point(row["name"], row["estimate"], row["low"], row["high"], row["state"] == "fixed", STATES[row["state"]])
        for row in dials
    ]
    panels = [_panel(data, metric) for metric in dict.fromkeys(row["metric"] for row in metrics)]
    charts = [
        Forest(
            "dials",
            _learnt(data) if data["fits"] else "The nearest clubs, which do not fit",
            Axis("The club's mean setting"),
            points,
        ),
        Curves("metrics", _verdict(data), "Players", panels),
    ]
    header = ["Metric", "Players", "Games", "Observed", "95% interval", "Simulated", "Agree"]
    return Page(
        title=f"{data['game_title']}: the people behind {data['results']}",
        finding=f"{_verdict(data)}. {_learnt(data)}." if data["fits"] else f"{_verdict(data)}.",
        warnings=list(_warnings(data)),
        notes=list(_notes(data)),
        lines=[data["strategy"]],
        grids=[
            Grid("Observed and simulated, for one game", header, list(map(_metric_row, metrics))),
            Grid(
                "Dials",
                ["Dial", "By the notes", "Estimate", "95% interval", "In crowd"],
                list(map(_dial_row, dials)),
                2,
            ),
        ],
        charts=charts if data["fits"] else charts[::-1],
        tables={"dials": dials, "metrics": metrics},
        conditions=wording.conditions(data),
        command=data["command"],
        method=[METHOD, *(f"{row['name']} is {row['about']}." for row in dials)],
    )
