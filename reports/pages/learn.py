"""The report page of `learn`, which trains a neural-network player."""

from montecard.analyses.results.play import PlayerRow, RunResult
from montecard.analyses.results.players import LearnResult
from montecard.reports.charts import Axis, Curves, Panel, Point, Series
from montecard.reports.numbers import RATE, briefly, figure_cells, percent, side_by_side, wins, with_interval
from montecard.reports.page import NOTHING, Finding, Page, paragraph, say
from montecard.reports.pages.run import player_grid, player_table
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name, field_name, the_player
from montecard.sim.language import msg, tr


def _score(row: PlayerRow) -> tuple[str, str]:
    return with_interval(row["score"], row["score_low"], row["score_high"])


def _finding(data: LearnResult, check: RunResult | None) -> Finding:
    if not check:
        return say("unmeasured", "This is the player so far. It was not measured on fresh seeds.")
    field, player, count = field_name(data, data["field"]), check["players"][0], check["player_count"]
    score, interval = _score(player)
    if wording.is_cooperative(data) and data["metric"] != "score":
        rate, interval = briefly(RATE, wins(player)), figure_cells(RATE, wins(player))[1]
        said = msg("Its team wins {rate} of its games ({interval}), with a mean score of {score}.")
        return say("team_wins", said, rate=rate, interval=interval, score=score)
    if count == 1:
        return say("scores", "The player scores {score} a game ({interval}).", score=score, interval=interval)
    if data["metric"] == "score":
        said = msg("Against {field}, the player scores {score} a game ({interval}).")
        others = tr("Each opponent scores {score}.", score=_score(check["players"][-1])[0])
        return paragraph(say("scores", said, field=field, score=score, interval=interval), others)
    rate, interval = briefly(RATE, wins(player)), figure_cells(RATE, wins(player))[1]
    said = msg("Against {field}, the player wins {rate} of its games ({interval}).")
    fair = tr(
        "With {count} players, a fair share is {fair}.", count=count, fair=percent(1 / wording.sides(data, count))
    )
    return paragraph(say("wins", said, field=field, rate=rate, interval=interval), fair)


def _one_line(data: LearnResult) -> Finding:
    """The sentence on how the player does against the best one-line rule."""
    if not (found := data.get("one_line")):
        return NOTHING
    rule = the_player(data, found["strategy"])
    if found["is_stronger"]:
        said = msg("It loses to the best one-line rule that a quick search found, {rule}, and needs more --games.")
        return say("loses_to_one_line", said, rule=rule)
    if (high := found["gain"]["high"]) is not None and high < 0:
        return say("beats_one_line", "It beats the best one-line rule that a quick search found, {rule}.", rule=rule)
    said = msg("The best one-line rule that a quick search found, {rule}, does about as well.")
    return say("like_one_line", said, rule=rule)


def _curve(data: LearnResult) -> Curves:
    series: dict[str, list[Point]] = {}
    for row in data["curve"]:
        series.setdefault(row["field"], []).append(wording.point_at(row["games"], row))
    field, count, points = field_name(data, data["field"]), data["curve_players"], series[data["field"]]
    if data["metric"] == "win_rate":
        sign, axis = 1, wording.win_axis(tr("Win rate with {count} players", count=count), count, data)
    else:
        sign, axis = data["score_sign"], Axis(tr("Score with {count} players", count=count))
    before, after = side_by_side([points[0].figure, points[-1].figure], axis.percent)
    measure = display_name(data, "metric", "win_rate" if axis.percent else "score")
    worse, better = (points[0], points[-1])[::sign]
    if worse.high is not None and better.low is not None and better.low > worse.high:
        title = tr("Training took the {measure} from {before} to {after}", measure=measure, before=before, after=after)
    else:
        title = tr("Training did not make the player clearly better")
    if wording.is_cooperative(data) and not data["against"]:
        return Curves("curve", title, tr("Games of training"), [Panel(axis, [Series(measure, points)])])
    curves = [Series(tr("against {field}", field=field_name(data, name)), each) for name, each in series.items()]
    return Curves(
        "curve",
        title,
        tr("Games of training"),
        [Panel(axis, curves)],
        subtitle=tr("That is against {field}.", field=field),
    )


def _note(data: LearnResult) -> Finding:
    if not data["finished"]:
        said = msg("It has had {games:,} of its {budget:,} games. The same command goes on from here.")
        return say("unfinished", said, games=data["games"], budget=data["budget"])
    checked = tr("It was checked on deals that it never trained on.") if data["check"] else ""
    if wording.is_cooperative(data):
        return paragraph(checked)
    if not data["against"]:
        said = msg("To see how far it can be beaten, learn a reply with --against {file}.")
        return paragraph(checked, say("try_a_reply", said, file=data["strategy"]))
    fields = wording.listed(field_name(data, name) for name in data["against"])
    return paragraph(
        checked,
        say("only_a_reply", "It learned to beat {fields}, and may play badly against others.", fields=fields),
        tr("A better reply may exist: this one shows only that they can lose at least so much."),
    )


def page(data: LearnResult) -> Page:
    """Builds the page of a training: how the player does on fresh seeds, and its learning curve."""
    check = data["check"]
    return Page(
        title=tr("{game}: a learned player", game=tr(data["game_title"])),
        finding=paragraph(_finding(data, check), _one_line(data)),
        warnings=wording.warnings(data),
        notes=[paragraph(say("saved", "It is saved as {file}.", file=data["strategy"]), _note(data))],
        grids=[player_grid(check)] if check else [],
        charts=[_curve(data)],
        tables={"curve": data["curve"], **({"players": player_table(check)} if check else {})},
        conditions=wording.conditions(data),
    )
