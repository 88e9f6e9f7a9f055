"""The sentences that say what a tuning found."""

import re
from collections.abc import Sequence
from decimal import ROUND_UP, Context

from montecard.analyses.results.shared import MeasureInfo, Values
from montecard.analyses.results.tuning import PassedOver, TunedPick, TuneResult, Varied
from montecard.reports.numbers import NO_FIGURE, in_full, in_points, known, side_of
from montecard.reports.page import NOTHING, Finding, paragraph, say, say_n
from montecard.reports.pages.by_players import counts_in_words
from montecard.reports.phrases import difficulty, measured
from montecard.reports.phrases.grammar import in_digits, quantity
from montecard.reports.phrases.lengths import in_units
from montecard.reports.phrases.measured import is_numeric
from montecard.reports.phrases.wording import listed
from montecard.sim.language import msg, tr

MET = ("best", "reached", "nearest")  # the outcomes with a pick to recommend
MOST_NAMED = 3
MOST_ROWS = 8  # of runners-up


def searched(data: TuneResult) -> list[Varied]:
    """The settings whose values were to be chosen."""
    return measured.besides_players(data["varied"])


def varies_one_seat(data: TuneResult) -> bool:
    """Whether a parameter of the first player alone was searched."""
    return any(setting["kind"] == "parameter" for setting in data["varied"])


def choice_name(data: TuneResult, values: Values, otherwise: str = "") -> str:
    """The searched settings' values in words, or `otherwise` if given and there are over three."""
    if otherwise and len(searched(data)) > MOST_NAMED:
        return otherwise
    return measured.settings_in_words(data, {setting["name"]: values[setting["name"]] for setting in searched(data)})


def aimed_noun(data: TuneResult) -> str:
    """The name of the measure that is being optimised."""
    return measured.noun(data, data["measures"][0])


def room_to_improve(measure: MeasureInfo, precision: float) -> str:
    """The most by which another value could beat the pick, as text, rounded up to two significant digits."""
    bound = Context(2, ROUND_UP).create_decimal(f"{precision * (100 if measure['percent'] else 1):.10g}")
    return in_points(measure, f"{bound:,f}")


def aimed_measures(data: TuneResult) -> list[MeasureInfo]:
    """The measure that is being optimised, or all those that have targets."""
    return data["measures"][: max(len(data["answers"][0]["targets"]), 1)]


def _target(data: TuneResult, measure: MeasureInfo) -> str:
    target, *others = {answer["targets"][measure["name"]] for answer in data["answers"]}
    if others:
        return tr("a fair share")
    return f"{100 * target:.4g}%" if measure["percent"] else f"{target:,.10g}"


def _target_aim(data: TuneResult, measure: MeasureInfo) -> str:
    amount = in_units(data, measure, data["answers"][0]["targets"][measure["name"]])
    said = msg("a game of {amount}") if amount else msg("{measure} nearest to {target}")
    return tr(said, measure=measured.the_measure(data, measure), target=_target(data, measure), amount=amount)


def _aim(data: TuneResult) -> str:
    if data["aim"] == "target":
        return listed(_target_aim(data, measure) for measure in aimed_measures(data))
    said = msg("the lowest {measure}") if data["aim"] == "minimize" else msg("the highest {measure}")
    return tr(said, measure=aimed_noun(data))


def requirement_name(data: TuneResult, text: str) -> str:
    """A requirement in words, from its text in a result: NAME<=HIGH, NAME>=LOW or NAME=LOW:HIGH."""
    name, sign, bounds = known(re.fullmatch(r"(.+?)([<>]?=)([^=]+)", text)).groups()
    measure = next(each for each in data["measures"] if each["name"] == name)
    ends = [
        f"{in_digits(100 * end)}%" if measure["percent"] else in_digits(end) for end in map(float, bounds.split(":"))
    ]
    said = {"<=": msg("{measure} is at most {high}"), ">=": msg("{measure} is at least {low}")}
    told = {"measure": measured.the_measure(data, measure), "low": ends[0], "high": ends[-1]}
    return tr(said.get(sign, msg("{measure} is from {low} to {high}")), **told)


def passed_over(data: TuneResult, answer: TunedPick, met: bool | None) -> tuple[PassedOver | None, str]:
    """The best value that beats the pick but breaks (`met=False`) or may break (None) requirements, and which."""
    for row in answer.get("passed_over", ()):
        verdicts = [each["met"] for each in row["requirements"]]
        if (False in verdicts) == (met is False):
            return row, listed(
                requirement_name(data, each["requirement"]) for each in row["requirements"] if each["met"] is met
            )
    return None, ""


def _out_of_reach(data: TuneResult, answers: Sequence[TunedPick]) -> Finding:
    """The sentence on why the target was missed. It names a closer value that a requirement ruled out, if any."""
    amount = in_units(data, data["measures"][0], known(answers[0]["target"]))
    told = {"measure": measured.the_measure(data, data["measures"][0]), "target": _target(data, data["measures"][0])}
    aim = amount or tr("{target} for {measure}", **told)
    for answer in answers:
        row, broken = passed_over(data, answer, False)
        if row:
            said = msg(
                "With {players} players, {choice} comes closest to {aim}, but breaks the requirement that {broken}."
            )
            if row["reaches"]:
                said = msg("With {players} players, {choice} reaches {aim}, but breaks the requirement that {broken}.")
            where = {"players": answer["players"], "choice": choice_name(data, row["values"])}
            return say("blocked_by_requirement", said, aim=aim, broken=broken, reaches=row["reaches"], **where)
    counts = listed(each["players"] for each in answers)
    return say("out_of_reach", "No value tried reaches {aim} with {players} players.", aim=aim, players=counts)


def _failure(data: TuneResult) -> Finding:
    """The sentence on why some player counts have no recommendation. Empty if all of them have one."""
    for outcome in ("requirements not met", "undefined", "out of reach"):
        if not (answers := [each for each in data["answers"] if each["outcome"] == outcome]):
            continue
        told = {"players": listed(each["players"] for each in answers), "measure": aimed_noun(data)}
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
        return say("never_seen", "Never seen at any value tried: {measure}.", measure=aimed_noun(data))
    return NOTHING


def is_open(data: TuneResult, answer: TunedPick) -> bool:
    """Whether all values were compared (a race) and none was ruled out, so that the pick may be due to chance."""
    return data["method"] == "race" and 0 < answer["as_good"] == len(answer["tried"]) - 1


def is_no_gain(data: TuneResult, answer: TunedPick) -> bool:
    """Whether the pick, in new games, is not shown to serve the aim better than doing nothing does."""
    idle, better = answer["do_nothing"], -1 if data["aim"] == "minimize" else 1
    return bool(idle and side_of(idle["gains"][data["measures"][0]["name"]]) != better)


def _recommendation(data: TuneResult, aim: str, is_brief: bool) -> Finding:
    """The pick: a value of one numeric setting, the range of such values over the player counts, or any other."""
    setting, answers, counts_of = measured.sole_setting(data, data["varied"]), data["answers"], dict[str, list[int]]()
    for each in answers:
        pick = in_digits(each["best"][setting["name"]]) if setting else choice_name(data, each["best"])
        counts_of.setdefault(pick, []).append(each["players"])
    picks = [tr("{name} with {counts}", name=pick, counts=counts_in_words(own)) for pick, own in counts_of.items()]
    told = {"aim": aim, "pick": listed(picks if answers[1:] else counts_of)}
    # A player's own win rate or score is plainly about that player's parameters. A measure of the whole table is not.
    if varies_one_seat(data) and data["measures"][0]["name"] not in ("win_rate", "score"):
        name = choice_name(data, answers[0]["best"]) if len(counts_of) == 1 else told["pick"]
        return say(
            "pick_for_one_seat", "For {aim}, the pick is {pick} for the first player alone.", **told | {"pick": name}
        )
    if not setting:
        return say("pick", "For {aim}, the pick is {pick}.", **told)
    told["setting"] = quantity(measured.setting_name(data, setting))
    if len(counts_of) == 1:
        return say("pick", "For {aim}, set {setting} to {pick}.", **told)
    values = [each["best"][setting["name"]] for each in answers]
    ends = {"low": in_digits(min(values)), "high": in_digits(max(values))}
    overall = say("pick", "For {aim}, set {setting} between {low} and {high}.", **told, **ends)
    return overall if is_brief else paragraph(overall, tr("That is {pick}.", **told))


def headline(data: TuneResult, is_brief: bool = False) -> Finding:
    """The picks of the player counts that have one, and why the others have none. If brief, it gives their range."""
    met, failure = [each for each in data["answers"] if each["outcome"] in MET], _failure(data)
    if not failure:
        return _picks(data, _aim(data), is_brief)
    if not met or failure.code == "never_seen":
        return failure
    aim = tr("{aim} with {counts}", aim=_aim(data), counts=counts_in_words([each["players"] for each in met]))
    return paragraph(_picks({**data, "answers": met}, aim, is_brief), failure)


def _picks(data: TuneResult, aim: str, is_brief: bool) -> Finding:
    answers, settings = data["answers"], searched(data)
    if counts := listed(each["players"] for each in answers if each["outcome"] == "unchecked"):
        said = msg("The search for {aim} was interrupted before it had an answer for {players} players.")
        return say("interrupted", said, aim=aim, players=counts)
    if all(is_no_gain(data, each) for each in answers):
        return say("no_gain", "For {aim}, nothing that was tried does clearly better than doing nothing.", aim=aim)
    if all(is_open(data, each) for each in answers):
        return say("cannot_tell", "For {aim}, these games cannot tell the values tried apart.", aim=aim)
    if len(settings) > MOST_NAMED or (len(settings) > 1 and len(answers) > 1):
        return say("picks_below", "These are the best values found for {aim}.", aim=aim)
    return _recommendation(data, aim, is_brief)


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
        room=room_to_improve(data["measures"][0], answer["precision"]),
    )


def fresh_figure(measure: MeasureInfo, answer: TunedPick) -> str:
    """The pick's figure for a measure, from new games on fresh seeds, as text."""
    figure = answer["measures"].get(measure["name"], NO_FIGURE)
    return measured.with_seats(in_full(measure, figure), measure, figure, answer["checks"])


def finding(data: TuneResult) -> Finding:
    """The headline and, at one player count, the pick's figure in new games and how sure it is."""
    (answer, *others), lead = data["answers"], headline(data)
    if others or not answer["measures"] or answer["outcome"] == "undefined":
        return lead
    named = lead.code == "pick"
    said = (
        msg("In new games, that gives {figure}.") if named else msg("In new games, the pick ({pick}) gives {figure}.")
    )
    figures = {measured.noun(data, each): fresh_figure(each, answer) for each in aimed_measures(data)}
    named_figures = [tr("{target} for {measure}", target=figure, measure=name) for name, figure in figures.items()]
    figure = listed(named_figures if len(figures) > 1 else figures.values())
    fresh = say("on_fresh_seeds", said, pick=choice_name(data, answer["best"], tr("below")), figure=figure)
    return paragraph(lead, fresh, difficulty.team_rates(answer["teams"], answer["players"]), _rivals(data, answer))


def raced_number(data: TuneResult) -> Varied | None:
    """The searched setting, if it is the only one, is numeric, and had all its values compared (a race)."""
    setting, *others = searched(data)
    return setting if data["method"] == "race" and not others and is_numeric(setting) else None
