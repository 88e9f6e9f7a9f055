"""The page of a tuning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_UP, Context

from montecard.reports.charts import Axis, Chart, Curves, Forest, Series
from montecard.reports.page import Grid, Page, Rows
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.measured import (
    axis_for,
    flat_figures,
    flat_values,
    in_full,
    in_sentence,
    is_numeric,
    player_count,
    point_at,
)
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, msg, tr, tr_n
from montecard.sim.parsing.values import format_value

MOST_NAMED = 3
MOST_ROWS = 8
_OUTCOMES = {
    "best": msg("best"),
    "reached": msg("reached"),
    "nearest": msg("nearest"),
    "out of reach": msg("out of reach"),
    "requirements not met": msg("requirements not met"),
    "undefined": msg("undefined"),
    "unchecked": msg("unchecked"),
}


def _searched(data: Data) -> list[Data]:
    return [setting for setting in data["varied"] if setting["kind"] != "players"]


def _choice(data: Data, values: Data) -> str:
    return wording.settings({setting["name"]: values[setting["name"]] for setting in _searched(data)})


def _level(measure: Data, value: float) -> str:
    return f"{100 * value:.4g}%" if measure["percent"] else f"{value:,.10g}"


def _room(measure: Data, precision: float) -> str:
    """Rounded up to two digits, since it is a bound."""
    bound = Context(2, ROUND_UP).create_decimal(f"{precision * (100 if measure['percent'] else 1):.10g}")
    return measured.in_points(measure, f"{bound:,f}")


def _target(data: Data) -> str:
    targets = {answer["target"] for answer in data["answers"]}
    return tr("a fair share") if len(targets) > 1 else _level(data["measures"][0], targets.pop())


def _aim(data: Data) -> str:
    name = in_sentence(data["measures"][0])
    if data["aim"] == "target":
        return tr("{measure} nearest to {target}", measure=name, target=_target(data))
    return (
        tr("the lowest {measure}", measure=name)
        if data["aim"] == "minimize"
        else tr("the highest {measure}", measure=name)
    )


def _pick_name(data: Data, answer: Data) -> str:
    return _choice(data, answer["best"]) if len(_searched(data)) <= MOST_NAMED else tr("the pick")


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
        counts = wording.listed(each["players"] for each in answers)
        return tr("No value tried reaches {aim} with {players} players.", aim=aim, players=counts)
    row, broken = _passed_over(blocked, False)
    values = {"players": blocked["players"], "choice": _choice(data, row["values"]), "aim": aim, "broken": broken}
    if row["reaches"]:
        return tr("With {players} players, {choice} reaches {aim}, but breaks the requirement {broken}.", **values)
    return tr("With {players} players, {choice} comes closest to {aim}, but breaks the requirement {broken}.", **values)


def _failure(data: Data) -> str:
    """Why there is nothing to recommend, at some player counts. Empty if there is at all of them."""
    measure = data["measures"][0]
    for outcome in ("requirements not met", "undefined", "out of reach"):
        if not (answers := [each for each in data["answers"] if each["outcome"] == outcome]):
            continue
        values = {"players": wording.listed(each["players"] for each in answers), "measure": in_sentence(measure)}
        if outcome == "undefined":
            return tr("With {players} players, {measure} has no value: what it divides by never happened.", **values)
        if outcome == "out of reach":
            return _out_of_reach(data, answers)
        if any(each.get("others_may_meet") for each in answers):
            return tr("With {players} players, the pick breaks a requirement, though another value may not.", **values)
        return tr("No value found meets the requirements with {players} players.", **values)
    if all(each["tried"] and measured.is_never_seen(measure, each["tried"]) for each in data["answers"]):
        return tr("Never seen at any value tried: {measure}.", measure=in_sentence(measure))
    return ""


def _is_open(data: Data, answer: Data) -> bool:
    """Whether a race ruled out no value at all, so that its pick may be luck."""
    return data["method"] == "race" and 0 < answer["as_good"] == len(answer["tried"]) - 1


def _headline(data: Data) -> str:
    answers, settings, aim = data["answers"], _searched(data), _aim(data)
    if failure := _failure(data):
        return failure
    if counts := wording.listed(each["players"] for each in answers if each["outcome"] == "unchecked"):
        return tr(
            "The search for {aim} was interrupted before it had an answer for {players} players.",
            aim=aim,
            players=counts,
        )
    if all(_is_open(data, each) for each in answers):
        return tr("For {aim}, these games cannot tell the values tried apart.", aim=aim)
    if len(settings) > MOST_NAMED or (len(settings) > 1 and len(answers) > 1):
        return tr("These are the best values found for {aim}.", aim=aim)
    named = measured.sole_setting(data, settings)
    picks = [format_value(each["best"][named["name"]]) if named else _choice(data, each["best"]) for each in answers]
    if len(answers) > 1:
        counts_of: dict[str, list[int]] = {}
        for pick, each in zip(picks, answers, strict=True):
            counts_of.setdefault(pick, []).append(each["players"])
        picks = [
            tr("{name} with {players} players", name=pick, players=wording.listed(alike))
            for pick, alike in counts_of.items()
        ]
    # A player's own win rate or score is plainly about that player's parameters. A measure of the whole table is not.
    if measured.varies_one_seat(data) and data["measures"][0]["name"] not in ("win_rate", "score"):
        return tr("For {aim}, the pick is {pick} for the first player alone.", aim=aim, pick=wording.listed(picks))
    pick, setting = wording.listed(picks), named and measured.setting_name(data, named)
    if data["aim"] == "target":
        goal = {"measure": in_sentence(data["measures"][0]), "target": _target(data), "pick": pick}
        if setting:
            return tr(
                "To bring the {measure} nearest to {target}, set the {setting} to {pick}.", **goal, setting=setting
            )
        return tr("To bring the {measure} nearest to {target}, choose {pick}.", **goal)
    if setting:
        return tr("For {aim}, the best {setting} is {pick}.", aim=aim, setting=setting, pick=pick)
    return tr("For {aim}, the pick is {pick}.", aim=aim, pick=pick)


def _rivals(data: Data, answer: Data) -> str:
    """How sure the pick is, in words."""
    count = answer["as_good"]
    if _failure(data) or (not count and len(answer["tried"]) < 2):
        return ""
    if not count:
        is_race = data["method"] == "race"
        return tr("Every other value tried was ruled out.") if is_race else tr("Every other finalist was ruled out.")
    if answer["precision"] is None:
        return tr("There were too few games to tell whether other values are as good.")
    return tr_n(
        "{n:,} other value was not ruled out, but it cannot be better by more than {room}.",
        "{n:,} other values were not ruled out, but none can be better by more than {room}.",
        count,
        room=_room(data["measures"][0], answer["precision"]),
    )


def _fresh(measure: Data, answer: Data) -> str:
    figures = {measure["name"]: measured.NO_FIGURE, **answer["measures"]}
    return measured.with_seats(in_full(measure, figures[measure["name"]]), measure, figures, answer["checks"])


def _finding(data: Data) -> str:
    (answer, *others), measure = data["answers"], data["measures"][0]
    if others or not answer["measures"] or answer["outcome"] == "undefined":
        return _headline(data)
    named = measured.sole_setting(data, _searched(data)) and not _failure(data) and not _is_open(data, answer)
    said = msg("In new games, that gives {figure}.") if named else msg("On fresh seeds, {pick} gives {figure}.")
    fresh = tr(said, pick=_pick_name(data, answer), figure=_fresh(measure, answer))
    return joined(_headline(data), fresh, _rivals(data, answer))


def _picks(data: Data) -> Grid:
    measures, in_columns = data["measures"], len(_searched(data)) <= MOST_NAMED
    rows = [
        [str(each["players"]), *[_choice(data, each["best"])] * in_columns, tr(_OUTCOMES[each["outcome"]])]
        + [_fresh(measure, each) for measure in measures]
        + [tr("unknown") if each["precision"] is None else _room(measures[0], each["precision"])]
        for each in data["answers"]
    ]
    header = [tr("Players"), *[tr("Pick")] * in_columns, tr("Outcome"), *(measure["label"] for measure in measures)]
    return Grid(
        tr("The pick, on fresh seeds, with 95% intervals"), [*header, tr("Room to improve")], rows, 2 + in_columns
    )


def _values(data: Data) -> list[Grid]:
    settings, answers = _searched(data), data["answers"]
    rows = [[each["name"], *(format_value(answer["best"][each["name"]]) for answer in answers)] for each in settings]
    header = [tr("Setting"), *(player_count(answer["players"]) for answer in answers)]
    return [Grid(tr("Values"), header, rows)] if len(settings) > MOST_NAMED else []


def _runners_up(data: Data) -> list[Grid]:
    measure, rows = data["measures"][0], []
    for answer in data["answers"]:
        count = str(answer["players"])
        for row in answer["runners_up"][:MOST_ROWS]:
            figure = in_full(measure, row["measures"][measure["name"]])
            rows.append([count, _choice(data, row["values"]), figure, f"{row['games']:,}"])
        if answer["as_good"] > MOST_ROWS:
            rows.append([count, tr("and {n:,} more", n=answer["as_good"] - MOST_ROWS), "", ""])
    title = tr("Runners-up that may be as good, with their figures from the search")
    return [Grid(title, [tr("Players"), tr("Values"), measure["label"], tr("Games")], rows, 2)] if rows else []


def _fields(data: Data) -> list[Grid]:
    rows = []
    for answer in data["answers"] if len(data["against"]) > 1 else ():
        for field, run in zip(data["against"], answer["checks"], strict=False):
            first = run["players"][0]
            win = wording.with_interval(first["win_rate"], first["win_low"], first["win_high"], as_percent=True)
            rows.append(
                [str(answer["players"]), display_name(data, "field", field), *win, wording.number(first["score"])]
            )
    header = [tr("Players"), tr("Against"), tr("Win rate"), tr("95% interval"), tr("Score")]
    return [Grid(tr("Against each field"), header, rows, 2)] if rows else []


def _axis(data: Data, measure: Data) -> Axis:
    axis, targets = (
        axis_for(measure, [each["players"] for each in data["answers"]]),
        {each["target"] for each in data["answers"]},
    )
    if measure is data["measures"][0] and data["aim"] == "target" and len(targets) == 1:
        return replace(axis, reference=targets.pop(), reference_label=tr("target"))
    return axis


def _curves(data: Data, setting: Data) -> Curves:
    def series(answer: Data, name: str) -> Series:
        rows = sorted(answer["tried"], key=lambda row: row["values"][setting["name"]])
        points = [
            point_at(row["values"][setting["name"]], row["measures"][name], row["values"] == answer["best"])
            for row in rows
        ]
        return Series(player_count(answer["players"]), points)

    panels = [
        measured.panel(each, _axis(data, each), [series(answer, each["name"]) for answer in data["answers"]])
        for each in data["measures"]
    ]
    return Curves("search", _headline(data).removesuffix("."), measured.x_label(data, setting), panels, tr("the pick"))


def _forest(data: Data) -> Forest:
    measure, points = data["measures"][0], []
    for answer in data["answers"]:
        count = f", {player_count(answer['players'])}" * (len(data["answers"]) > 1)
        figure = answer["measures"].get(measure["name"], measured.NO_FIGURE)
        points.append(point_at(_pick_name(data, answer) + count, figure, True, tr("on fresh seeds")))
        for place, row in enumerate(answer["runners_up"][:MOST_ROWS], 1):
            name = (
                _choice(data, row["values"])
                if len(_searched(data)) <= MOST_NAMED
                else tr("runner-up {place}", place=place)
            )
            points.append(point_at(name + count, row["measures"][measure["name"]]))
    return Forest("picks", _headline(data).removesuffix("."), _axis(data, measure), points, tr("the pick"))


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


def _doubts(data: Data, answer: Data) -> Iterator[str]:
    """About one player count's pick."""
    measure, outcome = data["measures"][0], answer["outcome"]
    if outcome == "unchecked":
        yield tr("The pick is only the leader so far, and was not measured on fresh seeds.")
    is_blocked = bool(_passed_over(answer, False)[0]) and outcome == "out of reach"
    if answer["at_edge"] and outcome not in ("reached", "nearest") and not is_blocked:
        yield tr(
            "The pick is at the end of the range of {names}: try a wider one.", names=wording.listed(answer["at_edge"])
        )
    if gap := _untried_gap(data, answer):
        yield tr(
            "The target lies between {low} and {high}, and nothing between them was tried. For that, give "
            "--vary {name}={low}:{high}",
            name=_searched(data)[0]["name"],
            low=format_value(gap[0]),
            high=format_value(gap[1]),
        )
    for each in answer["requirements"]:
        if each["met"] is None:
            yield tr("The requirement {text} is too close to call. Try more --games.", text=each["requirement"])
        elif not each["met"]:
            yield tr("The requirement {text} is not met.", text=each["requirement"])
    for met in (None, False):
        row, text = _passed_over(answer, met)
        if row and (met is None or (row["reaches"] and outcome == "nearest")):
            values = {
                "choice": _choice(data, row["values"]),
                "figure": in_full(measure, row["measures"][measure["name"]]),
            }
            if met is None:
                yield tr("{choice} does better, with {figure}, but may break {text}.", **values, text=text)
            else:
                yield tr("{choice} does better, with {figure}, but breaks {text}.", **values, text=text)
    if (noise := answer.get("training_noise")) and answer["lead"] is not None and answer["lead"] <= 2 * noise:
        yield tr(
            "Training the players again moved {measure} by {noise}, and the pick leads the next value by {lead}. So "
            "the noise of training may have chosen it.",
            measure=in_sentence(measure),
            noise=measured.amount(measure, noise),
            lead=measured.amount(measure, max(answer["lead"], 0)),
        )


def _warnings(data: Data) -> list[str]:
    firings = [firing for answer in data["answers"] for run in answer["checks"] for firing in run["firings"]]
    found = wording.warnings({**data, "firings": firings}) + measured.skipped_warnings(data["skipped"])
    for answer in data["answers"]:
        where = player_count(answer["players"])
        found += [
            tr("{where}: {text}", where=where, text=text) if data["answers"][1:] else text
            for text in _doubts(data, answer)
        ]
    if data.get("lowest_wins") and (data["aim"], data["measures"][0]["name"]) == ("maximize", "score"):
        found.append(tr("The lowest score wins this game, so the highest is the worst. Did you mean --minimize score?"))
    return found


def _notes(data: Data) -> list[str]:
    notes = [tr("Room to improve is the most by which another value could still beat the pick, with 95% confidence.")]
    if data["method"] != "race":
        missed = tr("There were too many values to try all: an optimiser chose the finalists, and may have missed one.")
        notes[0] = joined(notes[0], missed)
    for each in data["answers"]:
        if measured.varies_one_seat(data):
            notes.append(
                tr(
                    "The pick for {players} players, for the first -p: {spec}",
                    players=each["players"],
                    spec=each["strategy"],
                )
            )
        for command in each.get("commands", [run["command"] for run in each["checks"]]):
            notes.append(
                tr("To see the pick for {players} players: {command}", players=each["players"], command=command)
            )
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
    data, settings = measured.with_human_labels(data), _searched(data)
    names, who = wording.listed(measured.setting_name(data, each) for each in settings), measured.strategies(data)
    if len(settings) > MOST_NAMED:
        names = tr("{n:,} settings", n=len(settings))
    if data["against"]:
        who = tr("{players} against {field}", players=who, field=measured.strategies(data, "against"))
    return Page(
        title=tr("{game}: tuning {settings}, for {players}", game=tr(data["game_title"]), settings=names, players=who),
        finding=_finding(data),
        warnings=_warnings(data),
        notes=_notes(data),
        grids=[_picks(data), *_values(data), *_fields(data), *_runners_up(data)],
        charts=_charts(data),
        tables=_tables(data),
        conditions=wording.conditions(data, who),
        command=data["command"],
    )
