"""The page of a training."""

from montecard.reports.charts import Axis, Curves, Panel, Point, Series
from montecard.reports.page import Page
from montecard.reports.pages.run import player_grid, tables
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import Data, percent, with_interval
from montecard.sim.language import joined, tr


def _score(row: Data) -> tuple[str, str]:
    return with_interval(row["score"], row["score_low"], row["score_high"])


def _finding(data: Data) -> str:
    check, field = data["check"], display_name(data, "field", data["field"])
    player, count = check["players"][0], check["player_count"]
    score, interval = _score(player)
    if count == 1:
        return tr("The player scores {score} a game ({interval}).", score=score, interval=interval)
    if data["metric"] == "score":
        return joined(
            tr(
                "Against {field}, the player scores {score} a game ({interval}).",
                field=field,
                score=score,
                interval=interval,
            ),
            tr("Each opponent scores {score}.", score=_score(check["players"][-1])[0]),
        )
    rate, interval = with_interval(player["win_rate"], player["win_low"], player["win_high"], as_percent=True)
    return joined(
        tr(
            "Against {field}, the player wins {rate} of its games ({interval}).",
            field=field,
            rate=rate,
            interval=interval,
        ),
        tr("With {count} players, a fair share is {fair}.", count=count, fair=percent(1 / count)),
    )


def _curve(data: Data) -> Curves:
    series: dict[str, list[Point]] = {}
    for row in data["curve"]:
        series.setdefault(row["field"], []).append(Point(row["games"], row["value"], row["low"], row["high"]))
    field, count, points = display_name(data, "field", data["field"]), data["curve_players"], series[data["field"]]
    if data["metric"] == "win_rate":
        sign, axis = 1, Axis(tr("Win rate with {count} players", count=count), True, 1 / count, tr("fair share"))
    else:
        sign, axis = data["score_sign"], Axis(tr("Score with {count} players", count=count))
    worse, better = (points[0], points[-1])[::sign]
    if worse.high is not None and better.low is not None and better.low > worse.high:
        title = tr("Training made the player better against {field}", field=field)
    else:
        title = tr("Training did not make the player clearly better against {field}", field=field)
    curves = [
        Series(tr("against {field}", field=display_name(data, "field", name)), each) for name, each in series.items()
    ]
    return Curves("curve", title, tr("Games of training"), [Panel(axis, curves)])


def _notes(data: Data) -> list[str]:
    if not data["finished"]:
        return [
            tr(
                "It has had {games:,} of its {budget:,} games. The same command goes on from here.",
                games=data["games"],
                budget=data["budget"],
            )
        ]
    notes = [tr("It was checked on deals that it never trained on.")] if data["check"] else []
    if data["against"]:
        fields = wording.listed(display_name(data, "field", name) for name in data["against"])
        notes += [
            tr("It learned to beat {fields}, and may play badly against others.", fields=fields),
            tr("A better reply may exist: this one shows only that they can lose at least so much."),
        ]
    else:
        notes += [tr("To see how far it can be beaten, learn a reply with --against {file}.", file=data["strategy"])]
    return [joined(*notes)]


def page(data: Data) -> Page:
    check = data["check"]
    return Page(
        title=tr("{game}: a learned player, saved as {file}", game=tr(data["game_title"]), file=data["strategy"]),
        finding=_finding(data) if check else tr("This is the player so far. It was not measured on fresh seeds."),
        warnings=wording.warnings(data),
        notes=_notes(data),
        grids=[player_grid(check)] if check else [],
        charts=[_curve(data)],
        tables={"curve": data["curve"], **({"players": tables(check)["players"]} if check else {})},
        conditions=wording.conditions(data),
        command=data["command"],
    )
