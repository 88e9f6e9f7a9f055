"""The report page of `tune`, a search for settings that minimise, maximise or hit a target for a measure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_UP, Context

from montecard.analyses.results.shared import MeasureInfo, Values
from montecard.analyses.results.tuning import PassedOver, TunedPick, TuneResult, Varied
from montecard.reports.charts import Axis, Curves, Forest, Series
from montecard.reports.numbers import NO_FIGURE, in_full, in_points, known
from montecard.reports.page import NOTHING, Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.pages.run import win_cells, win_header
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.measured import is_numeric
from montecard.reports.phrases.names import field_name
from montecard.reports.phrases.wording import listed, player_count, point_at
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import format_value

MOST_NAMED = 3
MOST_ROWS = 8
OUTCOMES = (  # marked for translation, since a result has them in English
    msg("best"), msg("reached"), msg("nearest"), msg("out of reach"), msg("requirements not met"), msg("undefined"),
    msg("unchecked"),
)  # fmt: skip


def _searched(data: TuneResult) -> list[Varied]:
    return measured.besides_players(data["varied"])


def _varies_one_seat(data: TuneResult) -> bool:
    return any(setting["kind"] == "parameter" for setting in data["varied"])


def _choice(data: TuneResult, values: Values, otherwise: str = "") -> str:
    """The searched settings' values in command-line form, or `otherwise` if given and there are over three."""
    if otherwise and len(_searched(data)) > MOST_NAMED:
        return otherwise
    return wording.settings({setting["name"]: values[setting["name"]] for setting in _searched(data)})


def _noun(data: TuneResult) -> str:
    """The name of the measure that is being optimised."""
    return measured.noun(data, data["measures"][0])


def _room(measure: MeasureInfo, precision: float) -> str:
    """The most by which another value could beat the pick, as text, rounded up to two significant digits."""
    bound = Context(2, ROUND_UP).create_decimal(f"{precision * (100 if measure['percent'] else 1):.10g}")
    return in_points(measure, f"{bound:,f}")


def _target(data: TuneResult) -> str:
    target, *others = {known(answer["target"]) for answer in data["answers"]}
    if others:
        return tr("a fair share")
    return f"{100 * target:.4g}%" if data["measures"][0]["percent"] else f"{target:,.10g}"


def _aim(data: TuneResult) -> str:
    if data["aim"] == "target":
        return tr("{measure} nearest to {target}", measure=_noun(data), target=_target(data))
    said = msg("the lowest {measure}") if data["aim"] == "minimize" else msg("the highest {measure}")
    return tr(said, measure=_noun(data))


def _passed_over(answer: TunedPick, met: bool | None) -> tuple[PassedOver | None, str]:
    """The best value that beats the pick but breaks (`met=False`) or may break (None) requirements, and which."""
    for row in answer.get("passed_over", ()):
        verdicts = [each["met"] for each in row["requirements"]]
        if (False in verdicts) == (met is False):
            return row, listed(each["requirement"] for each in row["requirements"] if each["met"] is met)
    return None, ""


def _out_of_reach(data: TuneResult, answers: Sequence[TunedPick]) -> Finding:
    """The sentence on why the target was missed. It names a closer value that a requirement ruled out, if any."""
    aim = f"{_noun(data)} = {_target(data)}"
    for answer in answers:
        row, broken = _passed_over(answer, False)
        if row:
            said = msg("With {players} players, {choice} comes closest to {aim}, but breaks the requirement {broken}.")
            if row["reaches"]:
                said = msg("With {players} players, {choice} reaches {aim}, but breaks the requirement {broken}.")
            told = {"players": answer["players"], "choice": _choice(data, row["values"]), "reaches": row["reaches"]}
            return say("blocked_by_requirement", said, aim=aim, broken=broken, **told)
    counts = listed(each["players"] for each in answers)
    return say("out_of_reach", "No value tried reaches {aim} with {players} players.", aim=aim, players=counts)


def _failure(data: TuneResult) -> Finding:
    """The sentence on why some player counts have no recommendation. Empty if all of them have one."""
    for outcome in ("requirements not met", "undefined", "out of reach"):
        if not (answers := [each for each in data["answers"] if each["outcome"] == outcome]):
            continue
        told = {"players": listed(each["players"] for each in answers), "measure": _noun(data)}
        if outcome == "undefined":
            said = msg("With {players} players, {measure} has no value: what it divides by never happened.")
            return say("no_value", said, **told)
        if outcome == "out of reach":
            return _out_of_reach(data, answers)
        if any(each.get("others_may_meet") for each in answers):
            said = msg("With {players} players, the pick breaks a requirement, though another value may not.")
            return say("pick_breaks_requirement", said, **told)
        return say("requirements_not_met", "No value found meets the requirements with {players} players.", **told)
    if all(each["tried"] and measured.is_never_seen(data["measures"][0], each["tried"]) for each in data["answers"]):
        return say("never_seen", "Never seen at any value tried: {measure}.", measure=_noun(data))
    return NOTHING


def _is_open(data: TuneResult, answer: TunedPick) -> bool:
    """Whether all values were compared (a race) and none was ruled out, so that the pick may be due to chance."""
    return data["method"] == "race" and 0 < answer["as_good"] == len(answer["tried"]) - 1


def _recommendation(data: TuneResult) -> Finding:
    """The pick for each player count, by the setting's own name if it has one."""
    named, counts_of = measured.sole_setting(data, data["varied"]), dict[str, list[int]]()
    for each in data["answers"]:
        pick = format_value(each["best"][named["name"]]) if named else _choice(data, each["best"])
        counts_of.setdefault(pick, []).append(each["players"])
    picks = list(counts_of)
    if len(data["answers"]) > 1:
        picks = [tr("{name} with {players} players", name=pick, players=listed(counts_of[pick])) for pick in picks]
    told = {"aim": _aim(data), "pick": listed(picks), "setting": named and measured.setting_name(data, named)}
    # A player's own win rate or score is plainly about that player's parameters. A measure of the whole table is not.
    if _varies_one_seat(data) and data["measures"][0]["name"] not in ("win_rate", "score"):
        return say("pick_for_one_seat", "For {aim}, the pick is {pick} for the first player alone.", **told)
    if data["aim"] != "target":
        said = msg("For {aim}, the best {setting} is {pick}.") if named else msg("For {aim}, the pick is {pick}.")
        return say("pick", said, **told)
    said = msg("To bring the {measure} nearest to {target}, choose {pick}.")
    if named:
        said = msg("To bring the {measure} nearest to {target}, set the {setting} to {pick}.")
    return say("pick", said, measure=_noun(data), target=_target(data), **told)


def _headline(data: TuneResult) -> Finding:
    answers, settings, aim = data["answers"], _searched(data), _aim(data)
    if failure := _failure(data):
        return failure
    if counts := listed(each["players"] for each in answers if each["outcome"] == "unchecked"):
        said = msg("The search for {aim} was interrupted before it had an answer for {players} players.")
        return say("interrupted", said, aim=aim, players=counts)
    if all(_is_open(data, each) for each in answers):
        return say("cannot_tell", "For {aim}, these games cannot tell the values tried apart.", aim=aim)
    if len(settings) > MOST_NAMED or (len(settings) > 1 and len(answers) > 1):
        return say("picks_below", "These are the best values found for {aim}.", aim=aim)
    return _recommendation(data)


def _rivals(data: TuneResult, answer: TunedPick) -> Finding:
    """The sentence on how many other values may be as good as the pick, and how much better they could be."""
    count = answer["as_good"]
    if _failure(data) or (not count and len(answer["tried"]) < 2):
        return NOTHING
    if not count and data["method"] == "race":
        return say("others_ruled_out", "Every other value tried was ruled out.")
    if not count:
        return say("others_ruled_out", "Every other finalist was ruled out.")
    if answer["precision"] is None:
        return say("too_few_games", "There were too few games to tell whether other values are as good.")
    return say_n(
        "others_as_good",
        "{n:,} other value was not ruled out, but it cannot be better by more than {room}.",
        "{n:,} other values were not ruled out, but none can be better by more than {room}.",
        count,
        room=_room(data["measures"][0], answer["precision"]),
    )


def _fresh(measure: MeasureInfo, answer: TunedPick) -> str:
    """The pick's figure for a measure, from new games on fresh seeds, as text."""
    figure = answer["measures"].get(measure["name"], NO_FIGURE)
    return measured.with_seats(in_full(measure, figure), measure, figure, answer["checks"])


def _finding(data: TuneResult) -> Finding:
    (answer, *others), measure, headline = data["answers"], data["measures"][0], _headline(data)
    if others or not answer["measures"] or answer["outcome"] == "undefined":
        return headline
    named = measured.sole_setting(data, data["varied"]) and not _failure(data) and not _is_open(data, answer)
    said = msg("In new games, that gives {figure}.") if named else msg("On fresh seeds, {pick} gives {figure}.")
    told = {"pick": _choice(data, answer["best"], tr("the pick")), "figure": _fresh(measure, answer)}
    return paragraph(headline, say("on_fresh_seeds", said, **told), _rivals(data, answer))


def _picks(data: TuneResult) -> Iterator[TextGrid]:
    """The grid of picks. Too many settings for a column have a grid of their own."""
    measures, answers, in_column = data["measures"], data["answers"], len(_searched(data)) <= MOST_NAMED
    rows = [
        [str(each["players"]), *[_choice(data, each["best"])] * in_column, tr(each["outcome"])]
        + [_fresh(measure, each) for measure in measures]
        + [tr("unknown") if each["precision"] is None else _room(measures[0], each["precision"])]
        for each in answers
    ]
    header = [tr("Players"), *[tr("Pick")] * in_column, tr("Outcome")]
    header += [*(measured.label(data, each) for each in measures), tr("Room to improve")]
    yield TextGrid(tr("The pick, on fresh seeds, with 95% intervals"), header, rows, 2 + in_column)
    if not in_column:
        names = [setting["name"] for setting in _searched(data)]
        rows = [[name, *(format_value(each["best"][name]) for each in answers)] for name in names]
        yield TextGrid(tr("Values"), [tr("Setting"), *(player_count(each["players"]) for each in answers)], rows)


def _runners_up(data: TuneResult) -> TextGrid:
    measure, rows = data["measures"][0], []
    for answer in data["answers"]:
        count = str(answer["players"])
        for row in answer["runners_up"][:MOST_ROWS]:
            figure = in_full(measure, row["measures"][measure["name"]])
            rows.append([count, _choice(data, row["values"]), figure, f"{row['games']:,}"])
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


def _axis(data: TuneResult, measure: MeasureInfo) -> Axis:
    axis = measured.axis_for(data, measure, [each["players"] for each in data["answers"]])
    targets = {each["target"] for each in data["answers"]}
    if measure is data["measures"][0] and data["aim"] == "target" and len(targets) == 1:
        return replace(axis, reference=targets.pop(), reference_label=tr("target"))
    return axis


def _curves(data: TuneResult, setting: Varied) -> Curves:
    def series(answer: TunedPick, name: str) -> Series:
        points = [
            point_at(row["values"][setting["name"]], row["measures"][name], row["values"] == answer["best"])
            for row in answer["tried"]
        ]
        return Series(player_count(answer["players"]), sorted(points, key=lambda point: point.at))

    panels = [
        measured.panel(each, _axis(data, each), [series(answer, each["name"]) for answer in data["answers"]])
        for each in data["measures"]
    ]
    return Curves("search", _headline(data).removesuffix("."), measured.x_label(data, setting), panels, tr("the pick"))


def _forest(data: TuneResult) -> Forest:
    """A forest plot of the pick and the runners-up."""
    measure, points = data["measures"][0], []
    for answer in data["answers"]:
        count = f", {player_count(answer['players'])}" if len(data["answers"]) > 1 else ""
        name, figure = _choice(data, answer["best"], tr("the pick")), answer["measures"].get(measure["name"], NO_FIGURE)
        points.append(point_at(name + count, figure, True, tr("on fresh seeds")))
        for place, row in enumerate(answer["runners_up"][:MOST_ROWS], 1):
            name = _choice(data, row["values"], tr("runner-up {place}", place=place))
            points.append(point_at(name + count, row["measures"][measure["name"]]))
    return Forest("picks", _headline(data).removesuffix("."), _axis(data, measure), points, tr("the pick"))


def _raced_number(data: TuneResult) -> Varied | None:
    """The searched setting, if it is the only one, is numeric, and had all its values compared (a race)."""
    setting, *others = _searched(data)
    return setting if data["method"] == "race" and not others and is_numeric(setting) else None


def _untried_gap(data: TuneResult, answer: TunedPick) -> Iterator[Finding]:
    """Warns if the target lies between the pick and a neighbouring value that is more than 1 away."""
    if answer["outcome"] != "nearest" or not (setting := _raced_number(data)):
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
    is_blocked = _passed_over(answer, False)[0] and outcome == "out of reach"
    if (names := listed(answer["at_edge"])) and outcome not in ("reached", "nearest") and not is_blocked:
        yield say("pick_at_edge", "The pick is at the end of the range of {names}: try a wider one.", names=names)
    yield from _untried_gap(data, answer)
    for each in answer["requirements"]:
        text = each["requirement"]
        if each["met"] is None:
            said = msg("The requirement {text} is too close to call. Try more --games.")
            yield say("requirement_unclear", said, text=text)
        elif not each["met"]:
            yield say("requirement_not_met", "The requirement {text} is not met.", text=text)
    for met in (None, False):
        row, text = _passed_over(answer, met)
        if row and (met is None or (row["reaches"] and outcome == "nearest")):
            said = msg("{choice} does better, with {figure}, but breaks {text}.")
            if met is None:
                said = msg("{choice} does better, with {figure}, but may break {text}.")
            figure = in_full(measure, row["measures"][measure["name"]])
            yield say("passed_over", said, choice=_choice(data, row["values"]), figure=figure, text=text, met=met)
    if (noise := answer["training_noise"]) and answer["lead"] is not None and answer["lead"] <= 2 * noise:
        yield say(
            "training_noise",
            "Training the players again moved {measure} by {noise}, and the pick leads the next value by {lead}. So "
            "the noise of training may have chosen it.",
            measure=_noun(data),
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
    for each in data["answers"]:
        if _varies_one_seat(data):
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
    settings, who, number = _searched(data), measured.strategies(data), _raced_number(data)
    names = listed(measured.setting_name(data, each) for each in settings)
    if len(settings) > MOST_NAMED:
        names = tr("{n:,} settings", n=len(settings))
    if fields := listed(dict.fromkeys(field_name(data, each) for each in data["against"])):
        who = tr("{players} against {field}", players=who, field=fields)
    return Page(
        title=tr("{game}: tuning {settings}, for {players}", game=tr(data["game_title"]), settings=names, players=who),
        finding=_finding(data),
        warnings=list(_warnings(data)),
        notes=list(_notes(data)),
        grids=non_empty(*_picks(data), _fields(data), _runners_up(data)),
        charts=[_curves(data, number) if number else _forest(data)],
        tables=_tables(data),
        conditions=wording.conditions(data, who),
    )
