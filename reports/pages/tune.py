"""The page of a tuning."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_UP, Context

from montecard.reports.charts import Axis, Chart, Curves, Forest, Series
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.measured import (
    axis_for,
    favoured,
    flat_figures,
    flat_values,
    in_full,
    in_sentence,
    is_numeric,
    point_at,
)
from montecard.reports.phrases.wording import Data
from montecard.sim.parsing.values import written

MOST_NAMED = 3
MOST_ROWS = 8
ROOM = "Room to improve"


def _searched(data: Data) -> list[Data]:
    return [setting for setting in data["varied"] if setting["kind"] != "players"]


def _choice(data: Data, values: Data) -> str:
    return wording.settings({setting["name"]: values[setting["name"]] for setting in _searched(data)})


def _level(measure: Data, value: float) -> str:
    return f"{100 * value:.4g}%" if measure["percent"] else f"{value:,.10g}"


def _room(measure: Data, precision: float) -> str:
    """Rounded up to two digits, since it is a bound."""
    bound = Context(2, ROUND_UP).create_decimal(f"{precision * (100 if measure['percent'] else 1):.10g}")
    return f"{bound:,f}" + " points" * measure["percent"]


def _target(data: Data) -> str:
    targets = {answer["target"] for answer in data["answers"]}
    return "a fair share" if len(targets) > 1 else _level(data["measures"][0], targets.pop())


def _aim(data: Data) -> str:
    name = in_sentence(data["measures"][0])
    if data["aim"] == "target":
        return f"{name} nearest to {_target(data)}"
    return f"the {'lowest' if data['aim'] == 'minimize' else 'highest'} {name}"


def _pick_name(data: Data, answer: Data) -> str:
    return _choice(data, answer["best"]) if len(_searched(data)) <= MOST_NAMED else "the pick"


def _passed_over(answer: Data, met: bool | None) -> tuple[Data, str]:
    """The best value that serves the aim better and breaks requirements (or, for None, may), and those requirements."""
    for row in answer.get("passed_over", ()):
        verdicts = [each["met"] for each in row["requirements"]]
        if (False in verdicts) == (met is False):
            return row, wording.listed(each["requirement"] for each in row["requirements"] if each["met"] is met)
    return {}, ""


def _out_of_reach(data: Data, answers: Sequence[Data]) -> str:
    """A value that reaches the target, and is ruled out by a requirement, must not go unmentioned."""
    aim = f"{in_sentence(data['measures'][0])} = {_target(data)}"
    blocked = next((each for each in answers if _passed_over(each, False)[0]), None)
    if blocked is None:
        return f"No value tried reaches {aim} with {wording.listed(each['players'] for each in answers)} players"
    (row, broken), start = _passed_over(blocked, False), f"With {blocked['players']} players"
    if row["reaches"]:
        return f"{start}, {_choice(data, row['values'])} reaches {aim}, but breaks the requirement {broken}"
    return f"{start}, {_choice(data, row['values'])} comes closest to {aim}, but breaks the requirement {broken}"


def _failure(data: Data) -> str:
    """Why there is nothing to recommend, at some player counts. Empty if there is at all of them."""
    measure = data["measures"][0]
    for outcome in ("requirements not met", "undefined", "out of reach"):
        answers = [each for each in data["answers"] if each["outcome"] == outcome]
        if counts := wording.listed(each["players"] for each in answers):
            if outcome == "undefined":
                return f"With {counts} players, {in_sentence(measure)} has no value: what it divides by never happened"
            if outcome == "out of reach":
                return _out_of_reach(data, answers)
            if any(each.get("others_may_meet") for each in answers):
                return f"With {counts} players the pick breaks a requirement on fresh seeds, though another may not"
            return f"No value found meets the requirements with {counts} players"
    if all(each["tried"] and measured.is_never_seen(measure, each["tried"]) for each in data["answers"]):
        return f"Never seen at any value tried: {in_sentence(measure)}"
    return ""


def _is_open(data: Data, answer: Data) -> bool:
    """Whether a race ruled out no value at all, so that its pick may be luck."""
    return data["method"] == "race" and 0 < answer["as_good"] == len(answer["tried"]) - 1


def _whose(data: Data) -> str:
    """A player's own win rate or score is plainly about that player's parameters. A measure of the table is not."""
    is_own = data["measures"][0]["name"] in ("win_rate", "score")
    return " for the first player alone" if measured.varies_one_seat(data) and not is_own else ""


def _headline(data: Data) -> str:
    answers, settings = data["answers"], _searched(data)
    if failure := _failure(data):
        return failure
    if counts := wording.listed(each["players"] for each in answers if each["outcome"] == "unchecked"):
        return f"The search for {_aim(data)} was interrupted before it had an answer for {counts} players"
    if all(_is_open(data, each) for each in answers):
        return f"For {_aim(data)}, these games cannot tell the values tried apart"
    if len(settings) > MOST_NAMED or (len(settings) > 1 and len(answers) > 1):
        return f"The best values found for {_aim(data)}"
    if len(answers) == 1:
        return f"For {_aim(data)}, the pick is {_choice(data, answers[0]['best'])}{_whose(data)}"
    values = [written(each["best"][settings[0]["name"]]) for each in answers]
    picks = [f"{value} with {each['players']}" for value, each in zip(values, answers, strict=True)]
    name = settings[0]["name"] + _whose(data)
    return f"For {_aim(data)}, set {name} to {wording.listed([f'{picks[0]} players', *picks[1:]])}"


def _rivals(data: Data, answer: Data) -> str:
    """How sure the pick is, in words."""
    noun, count = "value" if data["method"] == "race" else "finalist", answer["as_good"]
    if _failure(data) or (not count and len(answer["tried"]) < 2):
        return ""
    if not count:
        return f" Every other {noun} tried was ruled out."
    start = f" {wording.counted(count, f'other {noun}')} may be as good"
    if answer["precision"] is None:
        return f"{start}: there were too few games to tell."
    return f"{start}, but not better by more than {_room(data['measures'][0], answer['precision'])}."


def _fresh(measure: Data, answer: Data) -> str:
    figures = {measure["name"]: measured.NO_FIGURE, **answer["measures"]}
    return in_full(measure, figures[measure["name"]]) + favoured(measure, figures, answer["checks"])


def _finding(data: Data) -> str:
    (answer, *others), measure = data["answers"], data["measures"][0]
    if others or not answer["measures"] or answer["outcome"] == "undefined":
        return f"{_headline(data)}."
    figure = _fresh(measure, answer)
    is_unnamed = _failure(data) or _is_open(data, answer) or len(_searched(data)) > MOST_NAMED
    name = _pick_name(data, answer) if is_unnamed else "it"
    return f"{_headline(data)}. On fresh seeds, {name} gives {figure}.{_rivals(data, answer)}"


def _picks(data: Data) -> Grid:
    measures, in_columns = data["measures"], len(_searched(data)) <= MOST_NAMED
    rows = [
        [str(each["players"]), *[_choice(data, each["best"])] * in_columns, each["outcome"]]
        + [_fresh(measure, each) for measure in measures]
        + ["unknown" if each["precision"] is None else _room(measures[0], each["precision"])]
        for each in data["answers"]
    ]
    header = ["Players", *["Pick"] * in_columns, "Outcome", *(measure["label"] for measure in measures), ROOM]
    return Grid("The pick, on fresh seeds, with 95% intervals", header, rows, 2 + in_columns)


def _values(data: Data) -> list[Grid]:
    settings, answers = _searched(data), data["answers"]
    rows = [[each["name"], *(written(answer["best"][each["name"]]) for answer in answers)] for each in settings]
    header = ["Setting", *(f"{answer['players']} players" for answer in answers)]
    return [Grid("Values", header, rows)] if len(settings) > MOST_NAMED else []


def _runners_up(data: Data) -> list[Grid]:
    measure, rows = data["measures"][0], []
    for answer in data["answers"]:
        count = str(answer["players"])
        for row in answer["runners_up"][:MOST_ROWS]:
            figure = in_full(measure, row["measures"][measure["name"]])
            rows.append([count, _choice(data, row["values"]), figure, f"{row['games']:,}"])
        if answer["as_good"] > MOST_ROWS:
            rows.append([count, f"and {answer['as_good'] - MOST_ROWS:,} more", "", ""])
    title = "Runners-up that may be as good, with their figures from the search"
    return [Grid(title, ["Players", "Values", measure["label"], "Games"], rows, 2)] if rows else []


def _fields(data: Data) -> list[Grid]:
    rows = []
    for answer in data["answers"] if len(data["against"]) > 1 else ():
        for field, run in zip(data["against"], answer["checks"], strict=False):
            first = run["players"][0]
            win = wording.with_interval(first["win_rate"], first["win_low"], first["win_high"], as_percent=True)
            rows.append([str(answer["players"]), field, *win, wording.number(first["score"])])
    return (
        [Grid("Against each field", ["Players", "Field", "Win rate", "95% interval", "Score"], rows, 2)] if rows else []
    )


def _axis(data: Data, measure: Data) -> Axis:
    axis, targets = (
        axis_for(measure, [each["players"] for each in data["answers"]]),
        {each["target"] for each in data["answers"]},
    )
    if measure is data["measures"][0] and data["aim"] == "target" and len(targets) == 1:
        return replace(axis, reference=targets.pop(), reference_label="target")
    return axis


def _curves(data: Data, setting: Data) -> Curves:
    def series(answer: Data, name: str) -> Series:
        rows = sorted(answer["tried"], key=lambda row: row["values"][setting["name"]])
        points = [
            point_at(row["values"][setting["name"]], row["measures"][name], row["values"] == answer["best"])
            for row in rows
        ]
        return Series(f"{answer['players']} players", points)

    panels = [
        measured.panel(each, _axis(data, each), [series(answer, each["name"]) for answer in data["answers"]])
        for each in data["measures"]
    ]
    return Curves("search", _headline(data), measured.x_label(data, setting), panels)


def _forest(data: Data) -> Forest:
    measure, points = data["measures"][0], []
    for answer in data["answers"]:
        count = f", {answer['players']} players" * (len(data["answers"]) > 1)
        figure = answer["measures"].get(measure["name"], measured.NO_FIGURE)
        points.append(point_at(_pick_name(data, answer) + count, figure, True, "on fresh seeds"))
        for place, row in enumerate(answer["runners_up"][:MOST_ROWS], 1):
            name = _choice(data, row["values"]) if len(_searched(data)) <= MOST_NAMED else f"runner-up {place}"
            points.append(point_at(name + count, row["measures"][measure["name"]]))
    return Forest("picks", _headline(data), _axis(data, measure), points)


def _charts(data: Data) -> list[Chart]:
    setting, *others = _searched(data)
    return [
        _curves(data, setting) if data["method"] == "race" and not others and is_numeric(setting) else _forest(data)
    ]


def _untried_gap(data: Data, answer: Data) -> list[float]:
    """The pick and its neighbour, if the target lies between them and so do whole numbers that were not tried."""
    (setting, *others), name = _searched(data), data["measures"][0]["name"]
    if others or answer["outcome"] != "nearest" or data["method"] != "race" or not is_numeric(setting):
        return []
    pick, miss = answer["best"][setting["name"]], answer["measures"][name]["value"] - answer["target"]
    found = {row["values"][setting["name"]]: row["measures"][name]["value"] for row in answer["tried"]}
    values = sorted(setting["values"])
    place = values.index(pick)
    for other in (*values[:place][-1:], *values[place + 1 :][:1]):
        if abs(other - pick) > 1 and found.get(other) is not None and (found[other] - answer["target"]) * miss < 0:
            return sorted([pick, other])
    return []


def _warnings(data: Data) -> list[str]:
    firings = [firing for answer in data["answers"] for run in answer["checks"] for firing in run["firings"]]
    found = wording.warnings({**data, "firings": firings}) + measured.skipped_warnings(data["skipped"])
    for answer in data["answers"]:
        start = f"With {answer['players']} players,"
        if answer["outcome"] == "unchecked":
            found.append(f"{start} the pick is only the leader so far, and was not measured on fresh seeds.")
        is_blocked = bool(_passed_over(answer, False)[0]) and answer["outcome"] == "out of reach"
        if answer["at_edge"] and answer["outcome"] not in ("reached", "nearest") and not is_blocked:
            found.append(f"{start} {wording.listed(answer['at_edge'])} is at the end of its range: try a wider one.")
        if gap := _untried_gap(data, answer):
            found.append(
                f"{start} the target lies between {wording.listed(map(written, gap))}, and nothing between them was "
                f"tried. For that, give --vary {_searched(data)[0]['name']}={':'.join(map(written, gap))}"
            )
        for each in answer["requirements"]:
            if each["met"] is None:
                found.append(f"{start} the requirement {each['requirement']} is too close to call. Try more --games.")
            elif not each["met"]:
                found.append(f"{start} the requirement {each['requirement']} is not met.")
        for met, words in ((None, "may break"), (False, "breaks")):
            row, requirements = _passed_over(answer, met)
            if row and (met is None or (row["reaches"] and answer["outcome"] == "nearest")):
                figure = in_full(data["measures"][0], row["measures"][data["measures"][0]["name"]])
                choice = _choice(data, row["values"])
                found.append(f"{start} {choice} does better, with {figure}, but {words} {requirements}.")
    if data.get("lowest_wins") and (data["aim"], data["measures"][0]["name"]) == ("maximize", "score"):
        found.append("The lowest score wins this game, so the highest is the worst. Did you mean --minimize score?")
    return found


def _notes(data: Data) -> list[str]:
    noun, name = "value" if data["method"] == "race" else "finalist", in_sentence(data["measures"][0])
    better = "come closer to the target" if data["aim"] == "target" else f"improve {name}"
    notes = [f"{ROOM} is the most by which another {noun} could still {better}, with 95% confidence."]
    if data["method"] != "race":
        notes[0] += " There were too many values to try all: an optimiser chose the finalists, and may have missed one."
    for each in data["answers"]:
        if measured.varies_one_seat(data):
            notes.append(f"The pick for {each['players']} players, for the first -p: {each['strategy']}")
        commands = each.get("commands", [run["command"] for run in each["checks"]])
        notes += [f"To see the pick for {each['players']} players: {command}" for command in commands]
    return notes + measured.notes(data)


def _tables(data: Data) -> dict[str, Rows]:
    picks, tried = [], []
    for answer in data["answers"]:
        count, about = {"players": answer["players"]}, {key: answer[key] for key in ("outcome", "precision", "games")}
        picks.append(count | flat_values(data, answer["best"]) | about | flat_figures(data, answer["measures"]))
        tried += [
            count | flat_values(data, row["values"]) | {"games": row["games"]} | flat_figures(data, row["measures"])
            for row in answer["tried"]
        ]
    return {"picks": picks, "tried": tried}


def page(data: Data) -> Page:
    settings = _searched(data)
    names = (
        wording.listed(each["name"] for each in settings)
        if len(settings) <= MOST_NAMED
        else f"{len(settings)} settings"
    )
    against = f" against {wording.listed(data['against'])}" * bool(data["against"])
    return Page(
        title=f"{data['game_title']}: tuning {names}, for {wording.listed(data['strategies'])}{against}",
        finding=_finding(data),
        warnings=_warnings(data),
        notes=_notes(data),
        grids=[_picks(data), *_values(data), *_fields(data), *_runners_up(data)],
        charts=_charts(data),
        tables=_tables(data),
        conditions=wording.conditions(data, wording.listed(data["strategies"]) + against),
        command=data["command"],
    )
