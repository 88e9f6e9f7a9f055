"""The report page of `run`, which plays many games and measures win rates, scores and metrics."""

from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.results import ByPlayers
from montecard.analyses.results.play import RunResult, WinsAndScore
from montecard.reports.charts import Chart, Titled
from montecard.reports.charts.grammar import arranged
from montecard.reports.numbers import (
    RATE,
    figure_cells,
    is_above,
    number,
    side_by_side,
    wins,
    with_detail,
    with_interval,
)
from montecard.reports.page import NOTHING, Finding, Page, Rows, TextGrid, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.pages.by_players import Contender, Standings, win_readings
from montecard.reports.phrases import seat_name, wording
from montecard.reports.phrases.names import capital, display_name, field_name, player_name, the_player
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
    names = [with_detail(name, wording.rules_in_words(data, row["handicap"])) for name, row in rows]
    rows = zip(names, data["players"], strict=True)
    return [with_detail(name, player_name(data, row["strategy"]) * (names.count(name) > 1)) for name, row in rows]


def _player_names(data: RunResult) -> list[str]:
    return _told_apart(data, [player_name(data, row["name"]) for row in data["players"]])


def _rows(data: RunResult, key: str) -> Sequence[WinsAndScore]:
    return data["seats"] if key == "seats" else data["players"]


def _in_sentence(data: RunResult, key: str, first: bool) -> list[str]:
    """The names of the seats or the players, as they stand `first` in a sentence or within it."""
    if key == "seats":
        names = [seat_name(row["seat"]) for row in data["seats"]]
        names = [tr("the team of {seat}", seat=name) for name in names] if "teams" in data else names
        return list(map(capital, names)) if first else names
    return _told_apart(data, [the_player(data, row["name"], first) for row in data["players"]])


def _team(data: RunResult, seat: int) -> int:
    return data["teams"][seat] if "teams" in data else seat


def _team_wins(data: RunResult) -> Finding:
    """The sentence on how often a cooperative game is won."""
    rate, interval = figure_cells(RATE, wins(data["seats"][0]))
    said = msg("The game is won {rate} of the time (95% interval: {interval}), with a mean score of {score}.")
    return say("team_wins", said, rate=rate, interval=interval, score=number(data["seats"][0]["score"]))


def _standing(data: RunResult, key: str) -> Finding:
    """The sentence on who wins most: a leader that is clearly ahead of all others, else the widest clear gap."""
    rows, names = _rows(data, key), _in_sentence(data, key, first=True)
    if wording.is_cooperative(data):
        return _team_wins(data)
    rates = side_by_side([wins(row) for row in rows], as_percent=True)
    leader, *others = places = sorted(range(len(rows)), key=lambda place: -rows[place]["win_rate"])
    others = [place for place in others if key != "seats" or _team(data, place) != _team(data, leader)]
    apart = [[a, b] for a in places for b in places if is_above(wins(rows[a]), wins(rows[b]))]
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


def _standings(data: RunResult, key: str) -> Standings:
    names = _in_sentence(data, key, first=True) if key == "seats" else _player_names(data)
    rates = zip(names, _in_sentence(data, key, first=False), map(wins, _rows(data, key)), strict=True)
    count = data["player_count"]
    return Standings(count, [Contender(*each) for each in rates], wording.share_of(data, count))


def _chart(parts: Sequence[RunResult], key: str, title: str) -> Chart:
    dimension = ("seat", tr("Seat")) if key == "seats" else ("strategy", tr("Strategy"))
    readings = win_readings([_standings(part, key) for part in parts], *dimension)
    if key == "seats":
        return arranged(Titled(key, title), replace(readings, is_ordered=True))
    return arranged(Titled(key, title, subtitle=_line_up(parts[-1])), readings)


def _line_up(data: RunResult) -> str:
    """The sentence on who sits at the table, if one strategy fills several seats."""
    *firsts, last = data["players"]
    if last["count"] == 1 or any(row["count"] > 1 for row in firsts):
        return ""
    alone = wording.listed(the_player(data, row["name"]) for row in firsts)
    said = (
        msg("{players} have one seat each, against {field}.")
        if firsts[1:]
        else msg("{players} plays alone against {field}.")
    )
    return tr(said, players=capital(alone), field=field_name(data, last["name"]))


def _keys(data: RunResult) -> list[str]:
    """What is compared, with what matters most first: the players, unless all play alike, and the seats."""
    if wording.is_cooperative(data):
        return ["players"]
    return ["players", "seats"] if len(data["players"]) > 1 else ["seats"]


def _training_doubt(data: RunResult) -> Finding:
    said = msg(
        "Training can favour a seat, so check this with another: learned(seed=2), or crowd(base=learned(seed=2))."
    )
    is_in_doubt = data.get("trained_on_demand") and not data.get("twins") and _keys(data) == ["seats"]
    return say("training_may_favour_seat", said) if is_in_doubt else NOTHING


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
    keys, names = _keys(data), _player_names(data)
    metrics, metric_rows = [], []
    for name, mean in data["metrics"].items():
        (low, high), said = data["metric_intervals"][name], display_name(data, "metric", name)
        metrics.append({"metric": name, "mean": mean, "low": low, "high": high})
        cells = ("0", tr("never seen")) if mean == low == 0 else with_interval(mean, low, high)
        metric_rows.append([name if said == name else with_detail(said, name), *cells])  # commands take the code name
    seat_rows = [[capital(seat_name(row["seat"])), *win_cells(row)] for row in data["seats"]]
    return Page(
        title=wording.labelled(tr(data["game_title"]), wording.listed(names)),
        finding=paragraph(_standing(data, keys[0]), wording.fair_share(data["player_count"], data)),
        warnings=wording.warnings(data, data["firings"]),
        notes=list(filter(None, [_training_doubt(data)])),
        grids=[
            player_grid(data),
            *[TextGrid(tr("By seat"), [tr("Seat"), *win_header()], seat_rows)] * ("seats" in keys),
            TextGrid(tr("Metrics, for one game"), [tr("Metric"), tr("Mean"), tr("95% interval")], metric_rows),
            *wording.firing_grids(data["firings"], data),
        ],
        charts=[_chart([data], key, _standing(data, key)) for key in keys],
        tables={"players": player_table(data), "seats": data["seats"], "metrics": metrics, "firings": data["firings"]},
        conditions=wording.conditions(data, names[0] if len(names) == 1 else ""),
    )


def _metrics_by_count(parts: Sequence[RunResult]) -> TextGrid:
    rows = []
    for name in parts[0]["metrics"]:
        means = [number(part["metrics"][name], 2) for part in parts]
        rows.append([display_name(parts[0], "metric", name), *means])
    return TextGrid(tr("Metrics, for one game"), [tr("Metric"), *by_players.headings(parts)], rows)


def page_by_players(data: ByPlayers[RunResult]) -> Page:
    """Builds the page of a run at several player counts: which player, or which seat, wins most often at each."""
    parts, charts, grids, findings = data["by_players"], [], [], []
    keys, names = _keys(parts[-1]), _player_names(parts[-1])
    for key in keys:
        standings = [_standings(part, key) for part in parts]
        if wording.is_cooperative(data):
            findings.append(paragraph(*(by_players.at_count(part, _team_wins(part)) for part in parts)))
        else:
            findings.append(by_players.leaders(standings, are_seats=key == "seats"))
        charts.append(_chart(parts, key, findings[-1]))
        label, title = (tr("Seat"), tr("By seat")) if key == "seats" else (tr("Player"), "")
        grids.append(by_players.win_grid(standings, label, title))
    return replace(
        by_players.joined_pages(data, page, names[0] if len(names) == 1 else ""),
        title=wording.labelled(tr(data["game_title"]), wording.listed(names)),
        finding=findings[0],
        notes=list(filter(None, [_training_doubt(parts[-1])])),
        grids=[*grids, _metrics_by_count(parts)],
        charts=charts,
    )
