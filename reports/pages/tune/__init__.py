"""The report page of `tune`, a search for settings that minimise, maximise or hit a target for a measure."""

from collections.abc import Iterator

from montecard.analyses.results.tuning import TunedPick, TuneResult
from montecard.reports.numbers import NO_FIGURE, RATE, in_full, known
from montecard.reports.page import Finding, Page, Rows, TextGrid, non_empty, paragraph, say
from montecard.reports.pages.run import win_cells, win_header
from montecard.reports.pages.tune import cards
from montecard.reports.pages.tune.charts import charts_of
from montecard.reports.pages.tune.findings import (
    MOST_NAMED,
    MOST_ROWS,
    aimed_noun,
    choice_name,
    finding,
    fresh_figure,
    is_no_gain,
    passed_over,
    raced_number,
    requirement_name,
    room_to_improve,
    searched,
    varies_one_seat,
)
from montecard.reports.phrases import difficulty, measured, wording
from montecard.reports.phrases.names import field_name, value_name
from montecard.reports.phrases.wording import listed, player_count
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import format_value

OUTCOMES = (  # marked for translation, since a result has them in English
    msg("best"), msg("reached"), msg("nearest"), msg("out of reach"), msg("requirements not met"), msg("undefined"),
    msg("unchecked"),
)  # fmt: skip


def _picks(data: TuneResult) -> Iterator[TextGrid]:
    """The grid of picks. Too many settings for a column have a grid of their own."""
    measures, answers, in_column = data["measures"], data["answers"], len(searched(data)) <= MOST_NAMED
    rows = [
        [str(each["players"]), *[choice_name(data, each["best"])] * in_column, tr(each["outcome"])]
        + [fresh_figure(measure, each) for measure in measures]
        + [tr("unknown") if each["precision"] is None else room_to_improve(measures[0], each["precision"])]
        for each in answers
    ]
    header = [tr("Players"), *[tr("Pick")] * in_column, tr("Outcome")]
    header += [*(measured.label(data, each) for each in measures), tr("Room to improve")]
    yield TextGrid(tr("The pick, on fresh seeds, with 95% intervals"), header, rows, 2 + in_column)
    if not in_column:
        rows = [
            [
                measured.setting_name(data, setting),
                *(value_name(data, setting["name"], each["best"][setting["name"]]) for each in answers),
            ]
            for setting in searched(data)
        ]
        yield TextGrid(tr("Values"), [tr("Setting"), *(player_count(each["players"]) for each in answers)], rows)


def _runners_up(data: TuneResult) -> TextGrid:
    measure, rows = data["measures"][0], []
    for answer in data["answers"]:
        count = str(answer["players"])
        for row in answer["runners_up"][:MOST_ROWS]:
            figure = in_full(measure, row["measures"][measure["name"]])
            rows.append([count, choice_name(data, row["values"]), figure, f"{row['games']:,}"])
        if answer["as_good"] > MOST_ROWS:
            rows.append([count, tr("and {n:,} more", n=answer["as_good"] - MOST_ROWS), "", ""])
    title = tr("Runners-up that may be as good, with their figures from the search")
    return TextGrid(title, [tr("Players"), tr("Values"), measured.label(data, measure), tr("Games")], rows, 2)


def _fields(data: TuneResult) -> TextGrid:
    rows = [
        [str(answer["players"]), field_name(data, field), *win_cells(run["players"][0])]
        for answer in data["answers"]
        for field, run in zip(data["against"], answer["checks"], strict=False)
        if len(data["against"]) > 1
    ]
    return TextGrid(tr("Against each field"), [tr("Players"), tr("Against"), *win_header()], rows, 2)


def _teams(data: TuneResult) -> TextGrid:
    rows = [
        [str(each["players"]), *(in_full(RATE, each["teams"].get(name, NO_FIGURE)) for name in difficulty.TEAMS)]
        for each in data["answers"]
        if each["teams"]
    ]
    return TextGrid(tr("How often teams win with the pick"), [tr("Players"), *map(tr, difficulty.TEAMS.values())], rows)


def _untried_gap(data: TuneResult, answer: TunedPick) -> Iterator[Finding]:
    """Warns if the target lies between the pick and a neighbouring value that is more than 1 away."""
    if answer["outcome"] != "nearest" or len(answer["targets"]) > 1 or not (setting := raced_number(data)):
        return
    name, measure, target = setting["name"], data["measures"][0]["name"], known(answer["target"])
    pick, miss = answer["best"][name], known(answer["measures"][measure]["value"]) - target
    found = {row["values"][name]: row["measures"][measure]["value"] for row in answer["tried"]}
    values = sorted(setting["values"])
    place = values.index(pick)
    for other in (*values[:place][-1:], *values[place + 1 :][:1]):
        if abs(other - pick) > 1 and (level := found.get(other)) is not None and (level - target) * miss < 0:
            said = msg(
                "The target lies between {low} and {high}, and nothing between them was tried. For that, give "
                "--vary {name}={low}:{high}"
            )
            low, high = map(format_value, sorted([pick, other]))
            yield say("untried_gap", said, name=name, low=low, high=high)
            return


def _doubts(data: TuneResult, answer: TunedPick) -> Iterator[Finding]:
    """The warnings about one player count's pick."""
    measure, outcome = data["measures"][0], answer["outcome"]
    if outcome == "unchecked":
        yield say("unmeasured", "The pick is only the leader so far, and was not measured on fresh seeds.")
    is_blocked = passed_over(data, answer, False)[0] and outcome == "out of reach"
    if (
        (
            names := listed(
                measured.setting_name(data, each) for each in searched(data) if each["name"] in answer["at_edge"]
            )
        )
        and outcome not in ("reached", "nearest")
        and not is_blocked
    ):
        yield say("pick_at_edge", "The pick is at the end of the range of {names}: try a wider one.", names=names)
    yield from _untried_gap(data, answer)
    for each in answer["requirements"]:
        text = requirement_name(data, each["requirement"])
        if each["met"] is None:
            said = msg("Whether {text} is too close to call. Try more --games.")
            yield say("requirement_unclear", said, text=text)
        elif not each["met"]:
            yield say("requirement_not_met", "The requirement that {text} is not met.", text=text)
    if is_no_gain(data, answer) and not all(is_no_gain(data, each) for each in data["answers"]):
        yield say("no_gain", "The pick does not do clearly better than doing nothing.")
    for met in (None, False):
        row, text = passed_over(data, answer, met)
        if row and (met is None or (row["reaches"] and outcome == "nearest")):
            said = msg("{choice} does better, with {figure}, but breaks the requirement that {text}.")
            if met is None:
                said = msg("{choice} does better, with {figure}, but may break the requirement that {text}.")
            figure = in_full(measure, row["measures"][measure["name"]])
            yield say("passed_over", said, choice=choice_name(data, row["values"]), figure=figure, text=text, met=met)
    if (noise := answer["training_noise"]) and answer["lead"] is not None and answer["lead"] <= 2 * noise:
        yield say(
            "training_noise",
            "Training the players again moved {measure} by {noise}, and the pick leads the next value by {lead}. So "
            "the noise of training may have chosen it.",
            measure=aimed_noun(data),
            noise=measured.amount(measure, noise),
            lead=measured.amount(measure, max(answer["lead"], 0)),
        )


def _warnings(data: TuneResult) -> Iterator[Finding]:
    answers = data["answers"]
    firings = (firing for each in answers for run in each["checks"] for firing in run["firings"])
    yield from wording.warnings(data, firings)
    yield from measured.skipped_warnings(data["skipped"])
    for answer in answers:
        for doubt in _doubts(data, answer):
            labelled = Finding(wording.labelled(player_count(answer["players"]), doubt), doubt.codes)
            yield labelled if len(answers) > 1 else doubt
    if data["lowest_wins"] and (data["aim"], data["measures"][0]["name"]) == ("maximize", "score"):
        said = msg("The lowest score wins this game, so the highest is the worst. Did you mean --minimize score?")
        yield say("lowest_wins", said)


def _notes(data: TuneResult) -> Iterator[Finding]:
    room = msg("Room to improve is the most by which another value could still beat the pick, with 95% confidence.")
    missed = msg("There were too many values to try all: an optimiser chose the finalists, and may have missed one.")
    yield paragraph(say("room_defined", room), say("optimised", missed) if data["method"] != "race" else "")
    if len(data["answers"][0]["targets"]) > 1:
        said = msg(
            "Each miss counts as a share of its target, and room to improve is their sum, in units of {measure}."
        )
        yield say("targets_weighed", said, measure=aimed_noun(data))
    if data["answers"][0]["teams"]:
        yield difficulty.teams_defined()
    for each in data["answers"]:
        if varies_one_seat(data):
            said = msg("The pick for {players} players, for the first -p: {spec}")
            yield say("as_strategy", said, players=each["players"], spec=each["strategy"])
        for command in each.get("commands", ()):
            said = msg("To see the pick for {players} players: {command}")
            yield say("command", said, players=each["players"], command=command)
    yield from measured.notes(data)


def _tables(data: TuneResult) -> dict[str, Rows]:
    picks, tried = [], []
    for answer in data["answers"]:
        count, about = {"players": answer["players"]}, {key: answer[key] for key in ("outcome", "precision", "games")}
        picks.append(count | measured.flat_point(data, answer["best"], answer["measures"], **about))
        for row in answer["tried"]:
            tried.append(count | measured.flat_point(data, row["values"], row["measures"], games=row["games"]))
    return {"picks": picks, "tried": tried}


def page(data: TuneResult) -> Page:
    """Builds the page of a tuning: the pick for each player count, its figure on fresh seeds, and its certainty."""
    if data["method"] == "steer":
        return cards.page(data, list(_warnings(data)), _tables(data))
    settings, who = searched(data), measured.strategies(data)
    names = listed(measured.setting_name(data, each) for each in settings)
    if len(settings) > MOST_NAMED:
        names = tr("{n:,} settings", n=len(settings))
    if fields := listed(dict.fromkeys(field_name(data, each) for each in data["against"])):
        who = tr("{players} against {field}", players=who, field=fields)
    return Page(
        title=tr("{game}: tuning {settings}, for {players}", game=tr(data["game_title"]), settings=names, players=who),
        finding=paragraph(finding(data), measured.limit_reached(data)),
        warnings=list(_warnings(data)),
        notes=list(_notes(data)),
        grids=non_empty(*_picks(data), _teams(data), _fields(data), _runners_up(data)),
        charts=charts_of(data),
        tables=_tables(data),
        conditions=wording.conditions(data, "" if measured.line_up(data) else who),
    )
