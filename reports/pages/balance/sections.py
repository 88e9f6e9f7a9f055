"""The sections of the `balance` page that have a row for each player count."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from montecard.analyses.results.balance import BalanceResult, Yardstick
from montecard.analyses.results.play import SeatRow
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Curves, Forest, Panel, Point, Series
from montecard.reports.numbers import (
    NO_FIGURE,
    RATE,
    briefly,
    known,
    number,
    percent,
    side_of,
    span,
    with_detail,
)
from montecard.reports.page import NOTHING, Finding, Page, TextGrid, non_empty, paragraph, say
from montecard.reports.pages.balance.flags import plan_in_words, tables_of, usage_name
from montecard.reports.phrases import difficulty, wording
from montecard.reports.phrases.lexicon import seat_name
from montecard.reports.phrases.names import capital
from montecard.sim.language import msg, tr

Cell = Callable[[BalanceResult], str]
# The measures that can be compared between versions: each one's label, and whether it is a rate.
MEASURES = {
    "minutes": (msg("Minutes"), False),
    "seat_advantage": (msg("Seat advantage"), True),
    "ties": (msg("Ties"), True),
    "among_ordinary": (msg("Skill, among ordinary players"), False),
    "among_random": (msg("Skill, among random players"), False),
    "deal": (msg("The deal"), False),
    **{name: (label, True) for name, label in difficulty.TEAMS.items()},
    "leader_wins": (msg("The leader at half time wins"), True),
    "lead_changes": (msg("Lead changes"), False),
    "choices_that_matter": (msg("Choices that matter"), False),
    "plan_reach": (msg("How far the plan gets from random to strong play"), True),
    "card_spread": (msg("Spread of the cards' worths"), True),
}
SKILLS = ("among_ordinary", "among_random", "deal")
SEATS, STRONG_SEATS = "seat_advantage", "strong_seat_advantage"
RARELY = 0.25  # moves that are used in more games than this are not listed


def _roughly(value: float) -> str:
    return number(value, 0 if value >= 3 else 1)


def _times(figure: Figure | None) -> str:
    return number(figure and figure["value"], 2) + "×" * bool(figure and figure["value"] is not None)


def _give_or_take(figure: Figure, is_rate: bool, places: int = 1) -> str:
    value, low, high = figure["value"], figure["low"], figure["high"]
    text = percent(value, places) if is_rate else number(value, places)
    if value is None or low is None or high is None:
        return text
    width = number(max(high - value, value - low) * (100 if is_rate else 1), places)
    return text if float(width.replace(",", "")) == 0 else f"{text} ±{width}"


def _column(name: str, places: int = 1) -> dict[str, Cell]:
    label, is_rate = MEASURES[name]
    return {tr(label): lambda table: _give_or_take(table["measures"].get(name, NO_FIGURE), is_rate, places)}


def _grid(data: BalanceResult, columns: Mapping[str, Cell], title: str = "") -> TextGrid:
    rows = [[str(table["players"]), *(cell(table) for cell in columns.values())] for table in tables_of(data)]
    return TextGrid(title or tr("At each player count"), [tr("Players"), *columns], rows)


def _varies(table: BalanceResult) -> bool:
    """Whether the minutes differ from game to game by enough to show."""
    return len(set(map(_roughly, table["minutes_range"]))) > 1


def _usual_minutes(table: BalanceResult) -> str:
    low, high = map(_roughly, table["minutes_range"])
    return span(low, high) if _varies(table) else low


def _length(data: BalanceResult) -> Finding:
    minutes = known(data["measures"]["minutes"]["value"])
    said = msg("With {players} players a game takes {minutes} minutes, and eight games in ten take {usual}.")
    if not _varies(data):
        said = msg("With {players} players a game takes {minutes} minutes.")
    told = {"minutes": _roughly(minutes), "usual": _usual_minutes(data)}
    return say("length", said, players=data["players"], **told)


def _seat_gap(table: BalanceResult, name: str) -> str:
    figure = table["measures"][name]
    if figure["value"] or figure["high"] is None:
        return number(100 * known(figure["value"]), 1)
    return tr("{figure} at most", figure=number(100 * figure["high"], 1))


def _seats(table: BalanceResult, measure: str) -> list[SeatRow]:
    return table["strong_seats"] if measure == STRONG_SEATS else table["seats"]


def _seat_finding(data: BalanceResult, measure: str) -> Finding:
    """The sentence on the seats among ordinary or among strong players, if they clearly differ at some count."""

    def surely(table: BalanceResult) -> float:
        return (table["measures"][measure]["low"] or 0) / known(table["fair_share"])

    if not surely(table := max(tables_of(data), key=surely)):
        return NOTHING
    worst, *_, best = sorted(_seats(table, measure), key=lambda seat: seat["win_rate"])
    said = msg(
        "Among ordinary players, seats differ most with {players} players: {best} wins {high}, and {worst} {low}."
    )
    if measure == STRONG_SEATS:
        said = msg(
            "Among strong players, seats differ most with {players} players: {best} wins {high}, and {worst} {low}."
        )
    told = {"best": seat_name(best["seat"]), "high": percent(best["win_rate"])}
    told |= {"worst": seat_name(worst["seat"]), "low": percent(worst["win_rate"])}
    return say("strong_seats" if measure == STRONG_SEATS else "seats", said, players=table["players"], **told)


def _seat_chart(data: BalanceResult, measure: str) -> Curves:
    def series(table: BalanceResult) -> Series:
        share, seats = known(table["fair_share"]), _seats(table, measure)
        scaled = [
            [end and end / share for end in (seat["win_rate"], seat["win_low"], seat["win_high"])] for seat in seats
        ]
        # Seats are names and not a scale, so they get bars and no curve.
        dots = [Point(str(at), value, low, high) for at, (value, low, high) in enumerate(scaled, 1)]
        return Series(wording.player_count(table["players"]), dots)

    axis = Axis(tr("Wins, as a multiple of the fair share"), False, 1, tr("fair share"), times=True)
    half = data["thresholds"]["favoured_seat"] / 2  # the band keeps a chart of mere noise from looking steep
    axis = replace(axis, band=(1 - half, 1 + half), band_label=tr("too even for a flag"))
    panel = Panel(axis, [series(table) for table in tables_of(data)])
    name, title = "seats", tr("Wins by seat, among ordinary players")
    if measure == STRONG_SEATS:
        name, title = "strong seats", tr("Wins by seat, among strong players")
    return Curves(name, title, tr("Seat, in the order of play"), [panel])


def seats_and_length(data: BalanceResult) -> Page:
    """The section on seats, ties and length. A cooperative game has only a length."""
    length = _column("minutes")
    if any(map(_varies, tables_of(data))):
        length[tr("Minutes, in 8 games of 10")] = _usual_minutes
    if not data["fair_share"]:
        return Page(tr("Length"), _length(data), grids=[_grid(data, length)])
    columns: dict[str, Cell] = {
        tr("Seat advantage"): lambda table: _seat_gap(table, SEATS),
        tr("Among strong players"): lambda table: _seat_gap(table, STRONG_SEATS),
    }
    defined = msg("Seat advantage is the best seat's chance of winning less the worst seat's, in percentage points.")
    alike = say("seats_alike", "No seat is shown to win more than another among ordinary players.")
    ordinary, strong = _seat_finding(data, SEATS) or alike, _seat_finding(data, STRONG_SEATS)
    ties = say("ties", "The win is shared in {share} of the games.", share=briefly(RATE, data["measures"]["ties"]))
    return Page(
        tr("Seats, ties and length"),
        paragraph(ordinary, strong, _length(data), ties),
        notes=[say("seat_gap_defined", defined)],
        grids=[_grid(data, columns | _column("ties") | length)],
        charts=[_seat_chart(data, name) for name in (SEATS, STRONG_SEATS)[: 1 + bool(strong)]],
    )


def _yardstick_name(data: BalanceResult, row: Yardstick) -> str:
    return with_detail(
        tr(row["title"]), "" if row["players"] == data["players"] else wording.player_count(row["players"])
    )


def _beside_others(data: BalanceResult, name: str, title: str, others: Sequence[Yardstick]) -> Forest:
    dots = [wording.point_at(tr(data["game_title"]), data["measures"][name], marked=True)]
    dots += [wording.point_at(_yardstick_name(data, row), row[name]) for row in others]  # type: ignore[literal-required]
    axis = Axis(tr("Wins, as a multiple of the fair share"), False, 1, tr("fair share"), times=True)
    return Forest(
        name, wording.fitting(title), axis, dots, tr("this game"), subtitle=wording.player_count(data["players"])
    )


def skill_and_deal(data: BalanceResult) -> Page:
    """The section on what skill and the deal are worth, or on how often teams of three strengths win."""
    measures = data["measures"]
    if not data["fair_share"]:
        found = difficulty.team_rates(data["skill"]["teams"], data["players"])
        columns = {label: cell for name in difficulty.TEAMS for label, cell in _column(name).items()}
        return Page(tr("Difficulty"), paragraph(found, difficulty.teams_defined()), grids=[_grid(data, columns)])
    is_built_in = not data["changed_rules"] and "descriptions" not in data
    others = [row for row in data["skill"]["yardsticks"] if not (is_built_in and row["game"] == data["game"])]
    said = msg("A strong player among ordinary ones wins {times} the fair share.")
    skill = say("skill", said, times=_times(measures["among_ordinary"]))
    said = msg("Whoever won a deal wins {times} the fair share when it is played again.")
    deal = say("deal", said, times=_times(measures["deal"]))
    said = msg("That is with {players} players: 1× would mean that it counts for nothing, and {most}× that it decides.")
    scale = say("skill_scale", said, players=data["players"], most=round(1 / data["fair_share"]))
    labels = [tr(MEASURES[name][0]) for name in SKILLS]
    rows = [
        [_yardstick_name(data, row), *map(_times, (row["among_ordinary"], row["among_random"], row["deal"]))]
        for row in others
    ]
    columns = {label: cell for name in SKILLS for label, cell in _column(name, 2).items()}
    return Page(
        tr("Skill and the deal"),
        paragraph(skill, deal, scale),
        grids=non_empty(
            _grid(data, columns, tr("Wins, as a multiple of the fair share")),
            TextGrid(tr("The built-in games, for comparison"), [tr("Game"), *labels], rows),
        ),
        charts=[
            _beside_others(data, "among_ordinary", tr("What skill is worth"), others),
            _beside_others(data, "deal", tr("What the deal is worth"), others),
        ],
    )


def leaders_and_decisions(data: BalanceResult) -> Page:
    """The section on comebacks, and on how many decisions matter."""
    decisions, leader = data["decisions"], data["measures"].get("leader_wins", NO_FIGURE)
    said = msg(
        "With {players} players, each has {choices} choices in a game, and a win rests on {matter} of them: a random "
        "move at any one of those would have lost it."
    )
    if side_of(decisions["matter"]) <= 0:
        said = msg("With {players} players, each has {choices} choices in a game, and none is shown to matter.")
    told = {"choices": _roughly(decisions["choices"]), "matter": number(decisions["matter"]["value"], 1)}
    found = [say("decisions", said, players=data["players"], **told)]
    columns: dict[str, Cell] = {tr("Choices"): lambda table: number(table["decisions"]["choices"], 1)}
    columns |= _column("choices_that_matter")
    if leader["value"] is not None:
        said = msg("The leader at half time wins {share} of the games, and in the other {rest} someone comes back.")
        found.append(say("leaders", said, share=percent(leader["value"], 0), rest=percent(1 - leader["value"], 0)))
        columns |= _column("leader_wins") | _column("lead_changes")
    title = msg("Decisions and comebacks") if found[1:] else msg("Decisions")
    return Page(tr(title), paragraph(*found), grids=[_grid(data, columns)])


def moves_and_endings(data: BalanceResult) -> list[Page]:
    """The section on the moves that strong players seldom make, and on how their games end."""
    shares = [{(row["kind"], row["name"]): row["value"] for row in table["usage"]} for table in tables_of(data)]
    if not (every := dict.fromkeys(key for own in shares for key in own)):
        return []
    listed = [key for key in every if key[0] != "move" or any((own.get(key) or 0) < RARELY for own in shares)]
    rows = [
        [capital(usage_name(data, key[1], key[0] == "ending")), *(percent(own.get(key)) for own in shares)]
        for key in listed
    ]
    unused = [each for each in data["flags"] if each["code"].startswith("unused")]
    names = [usage_name(data, each["subject"], each["code"] == "unused_ending") for each in unused]
    found = say("all_used", "Strong players have a use for every move and ending.")
    if unused:
        found = say("unused", "Strong players have hardly any use for: {names}.", names=wording.listed(names))
    header = [tr("Move or ending"), *(wording.player_count(table["players"]) for table in tables_of(data))]
    title = tr("The share of their games that have it, of those in which it was possible")
    return [Page(tr("Moves and endings"), found, grids=non_empty(TextGrid(title, header, rows)))]


def simple_plan(data: BalanceResult) -> list[Page]:
    """The section on the best one-line plan."""
    if not (table := next((each for each in (data, *tables_of(data)) if each["plan"]), None)):
        return []
    plan = known(table["plan"])
    found = say("plan_falls_short", "No simple plan was shown to do as well as a strong player.")
    if any(each["code"] == "simple_plan" for each in data["flags"]):
        found = say("plan_holds", "A simple plan does about as well as a strong player.")
    rule = tr('The best plan that was found is: "{plan}".', plan=plan_in_words(data, plan["strategy"]))
    said = msg("With {players} players it wins {wins}, where random play wins {random} and a strong player {strong}.")
    if data["fair_share"]:
        said = msg(
            "In a game of {players} in which all the others are strong players, it wins {wins}. In its place, random "
            "play wins {random} and a strong player {strong}."
        )
    rates = {"wins": plan["win_rate"], "random": plan["random_win_rate"], "strong": plan["strong_win_rate"]}
    told = {name: briefly(RATE, figure) for name, figure in rates.items()}
    best = paragraph(
        rule, tr("It makes every other choice at random."), say("plan", said, players=table["players"], **told)
    )
    columns: dict[str, Cell] = {
        tr("The plan wins"): lambda each: _give_or_take(each["plan"]["win_rate"], True) if each["plan"] else "-",
        tr("Random play wins"): lambda each: percent(each["plan"] and each["plan"]["random_win_rate"]["value"]),
        tr("A strong player wins"): lambda each: percent(each["plan"] and each["plan"]["strong_win_rate"]["value"]),
    }
    title = tr("Among strong players") if data["fair_share"] else ""
    return [
        Page(
            tr("A simple plan"), paragraph(found, best), grids=[_grid(data, columns | _column("plan_reach", 0), title)]
        )
    ]
