"""The report page of `advise` on a recorded game: the costliest choices, and the chances over time."""

from collections.abc import Iterator

from montecard.analyses.results.advice import JudgedChoice, ReviewResult
from montecard.reports.charts import (
    Curves,
    Panel,
    Series,
)
from montecard.reports.numbers import (
    alone,
    known,
)
from montecard.reports.page import Finding, Page, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.phrases import advice, seat_name, wording
from montecard.reports.phrases.measured import axis_for
from montecard.reports.phrases.wording import point_at
from montecard.reports.sentences import first_sentence
from montecard.sim.language import msg, tr

FEWEST_LISTED, COURSE_STEPS, BAD_FITS = 8, 8, 0.25


def _finding(data: ReviewResult, has_lines: bool) -> Iterator[Finding]:
    told = {"seat": seat_name(data["seat"]), "count": data["situations"]}
    if mistakes := [each for each in data["choices"] if each["is_mistake"]]:
        worst, said = mistakes[0], msg('The costliest choice was "{move}" (choice {number}, at line {line}).')
        said = said if has_lines else msg('The costliest choice was "{move}" (choice {number}).')
        yield say(
            "costliest",
            said,
            move=advice.named(data, worst.get("told", worst["name"])),
            number=worst["number"],
            line=worst["line"],
        )
        better, loss = (
            advice.named(data, worst.get("other_told", worst["other"])),
            advice.amount(data["metric"], worst["loss"]),
        )
        yield say("better_move", '"{move}" was better by {amount}.', move=better, amount=loss)
        yield say_n(
            "mistakes",
            "There was {n} clear mistake among the {count} choices of {seat}.",
            "There were {n} clear mistakes among the {count} choices of {seat}.",
            len(mistakes),
            **told,
        )
    else:
        yield say("no_mistake", "None of the {count} choices of {seat} was clearly a mistake.", **told)
    if data["not_judged"] and not has_lines:
        yield say("not_judged", "The later choices are not judged: the game is too long to weigh the others' play.")
    elif data["not_judged"]:
        yield say(
            "not_judged",
            "From line {line} on, no choice is judged: the game has no take_back, and is too long to weigh the others' "
            "play without one.",
            line=data["not_judged"][0],
        )


def _heading(has_lines: bool) -> str:
    return tr("Line") if has_lines else tr("Choice no.")


def _costliest(data: ReviewResult, has_lines: bool) -> TextGrid:
    metric, rows = data["metric"], []
    for place, each in enumerate(each for each in data["choices"] if known(each["loss"]["value"]) > 0):
        if place < FEWEST_LISTED or each["is_mistake"]:
            moves = (
                advice.named(data, each.get("told", each["name"])),
                advice.named(data, each.get("other_told", each["other"]), each["is_mistake"]),
            )
            figures = alone(metric, each), alone(metric, each["other_value"])
            rows.append([str(each["line"]), *moves, *figures, *advice.change_cells(metric, each["loss"])])
    header = [_heading(has_lines), tr("Your move"), tr("Better move"), tr(metric["label"]), tr("With the better")]
    return TextGrid(tr("The costliest choices"), [*header, tr("It gains"), tr("95% interval")], rows, 3)


def _course(data: ReviewResult, in_order: list[JudgedChoice], has_lines: bool) -> TextGrid:
    """A small table of the seat's prospects over the game, which stands in for the chart in a terminal."""
    places = sorted({round(step * (len(in_order) - 1) / (COURSE_STEPS - 1)) for step in range(COURSE_STEPS)})
    figures = [alone(data["metric"], in_order[place]) for place in places]
    header = [_heading(has_lines), *(str(in_order[place]["line"]) for place in places)]
    return TextGrid(tr("Over the game"), header, [[tr(data["metric"]["label"]), *figures]])


def _course_chart(data: ReviewResult, in_order: list[JudgedChoice], has_lines: bool) -> Curves:
    lines, counts = [each["line"] for each in in_order], data["player_count"]
    # Several choices on one line are spread over it.
    ats = [line + lines[:place].count(line) / lines.count(line) for place, line in enumerate(lines)]
    points = [point_at(at, each, each["is_mistake"]) for at, each in zip(ats, in_order, strict=True)]
    title = first_sentence(paragraph(*_finding(data, has_lines)))[0]
    subtitle = tr("The line follows {seat} after each of its choices.", seat=seat_name(data["seat"]))
    axis = axis_for(data, data["metric"], counts if isinstance(counts, list) else [counts])
    panel = Panel(axis, [Series(axis.label, points)])
    along = tr("Line of the record") if has_lines else _heading(has_lines)
    return Curves("game", title, along, [panel], tr("clear mistake"), subtitle=subtitle)


def _warnings(data: ReviewResult, in_order: list[JudgedChoice], has_lines: bool) -> Iterator[Finding]:
    if few := wording.listed(dict.fromkeys(each["line"] for each in in_order if each["worlds"]["are_few"])):
        said = msg("Few worlds carry the weight at these lines: {lines}. The intervals allow for that.")
        if not has_lines:
            said = msg("Few worlds carry the weight at these choices: {lines}. The intervals allow for that.")
        yield say("few_worlds", said, lines=few)
    if not data["can_weigh"]:
        yield say("unweighed", "This game has no take_back, so hidden cards are not weighed by how the others played.")
    if sum(each["worlds"]["fit_badly"] for each in in_order) > BAD_FITS * len(in_order):
        yield say("bad_fit", advice.BAD_FIT)


def _horizon_note(data: ReviewResult) -> Iterator[Finding]:
    if horizons := [each["horizon"] for each in data["choices"] if each["horizon"]]:
        said = msg(
            "The game is long, so {count} of the choices were played on for {decisions} moves, and then judged by the "
            "scores. Any that seemed to lose much was played on to the end."
        )
        yield say("horizon", said, count=len(horizons), decisions=horizons[0])


def page(data: ReviewResult, has_lines: bool = True) -> Page:
    """Builds the page that reviews a recorded game: the costliest choice, and the seat's chances over time.

    For a reader who has not seen the record's lines, choices go by their numbers alone.
    """
    rows = [advice.flat({**each, "worlds": each["worlds"]["count"]}) for each in data["choices"]]
    if not has_lines:
        data = {**data, "choices": [{**each, "line": each["number"]} for each in data["choices"]]}
    in_order = sorted(data["choices"], key=lambda each: each["number"])
    note = say("no_hindsight", "Each choice is judged by what the seat could know then, and not by how the cards fell.")
    return Page(
        title=tr("{game}: the review of {seat}", game=tr(data["game_title"]), seat=seat_name(data["seat"])),
        finding=paragraph(*_finding(data, has_lines)),
        warnings=[*wording.warnings(data), *_warnings(data, in_order, has_lines)],
        notes=[note, *_horizon_note(data)],
        grids=non_empty(_costliest(data, has_lines), _course(data, in_order, has_lines)),
        charts=[_course_chart(data, in_order, has_lines)],
        tables={"choices": rows, "options": [*map(advice.flat, data["options"])]},
        conditions=advice.conditions(data),
        method=[tr(advice.WORLDS_METHOD), tr("A mistake is clear if it stands out even among so many choices.")],
    )
