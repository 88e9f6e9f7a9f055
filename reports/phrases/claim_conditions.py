"""Words for when a claim holds: where its advice applies, at which tables it turns, and for which club."""

from collections.abc import Callable
from dataclasses import replace

from montecard.reports.charts import Axis, Curves, Panel, Point, Series
from montecard.reports.numbers import percent, significant
from montecard.reports.phrases.wording import Data, counted, listed

Figures = Callable[[Data], tuple[str, str]]  # a row's estimate and its interval


def often(share: float) -> str:
    """A share of games."""
    return f"1 game in {significant(1 / share, 2)}" if share < 0.02 else f"{percent(share, 0)} of games"


def where_it_applies(row: Data, figures: Figures, unit: str) -> str:
    if not (found := row.get("when_applies")):
        return ""
    if not found["games"]:
        return "The two strategies are the same, and never make a different move."
    games = found["games"] // 2
    if not found["parted"]:
        return f"The first strategy never changed a move, in {counted(games, 'game')}."
    if found["too_rare"]:
        return f"It changed a move in only {found['parted']:,} of {counted(games, 'game')}: too rare to judge."
    value, interval = figures(found)
    ending = ", which is too close to call" if found["verdict"] == "undecided" else ""
    return (
        f"It changes a move in {often(row['applies'])}, and in those the difference is {value}{unit} "
        f"(95% interval {interval}){ending}."
    )


def _one_in(share: float) -> str:
    return f"1 in {significant(round(1 / share), 2)}" if 0 < share < 0.3 else percent(share, 0)


def _level(turn: Data, value: float) -> str:
    return percent(value, int(0 < value < 0.1)) if turn["habit"] else significant(value, 3)


def _ends(turn: Data) -> list[str]:
    """Of the interval, in what can be counted if there is such a thing."""
    ends = turn["share"] if turn["habit"] else turn
    return [_level(turn, value) for value in sorted((ends["low"], ends["high"]))]


def _condition(turn: Data, amount: str) -> str:
    if turn["habit"]:
        return str(turn["habit"].format(share=amount))
    return f"the opponents' {turn['trait']} is {amount}"


def _places(turn: Data) -> list[float]:
    return [row["share" if turn["habit"] else "level"] for row in turn["curve"]]


def turning(turn: Data) -> str:
    """One sentence, which is also the chart's title."""
    places = _places(turn)
    span = f"anywhere from {_level(turn, min(places))} to {_level(turn, max(places))}"
    if turn["status"] == "steady":
        verb = "holds" if turn["holds"] == "everywhere" else "fails"
        return f"There is no turning point in {turn['trait']}: the claim {verb} if {_condition(turn, span)}"
    if turn["status"] == "unclear":
        if (turn["low"], turn["high"]) == (turn["curve"][0]["level"], turn["curve"][-1]["level"]):
            return (
                f"No turning point was shown in {turn['trait']}: the claim is too close to call over most of its range"
            )
        unsure = _condition(turn, "from {} to {}".format(*_ends(turn)))
        return f"No turning point was shown in {turn['trait']}, but the claim is too close to call if {unsure}"
    is_more = (turn["holds"] == "above") == (places[-1] > places[0])
    at = _one_in(turn["share"]["estimate"]) if turn["habit"] else significant(turn["estimate"], 2)
    condition = _condition(turn, f"{'more' if is_more else 'less'} than about {at}")
    ending = "though it turns once more: see the chart" if turn["turns_again"] else "and fails otherwise"
    return "The claim holds if {} (95% interval {} to {}), {}".format(condition, *_ends(turn), ending)


def turning_note(turn: Data) -> str:
    trait, others = turn["trait"], [name for name in turn["traits"] if name != turn["trait"]]
    start = ""
    if others and turn["matters"]:
        start = f"Of the opponents' traits, {trait} seemed to change the result most, ahead of {listed(others)}. "
    elif others:
        start = f"None of the opponents' traits was shown to change the result, and {trait} came nearest. "
    where = f" It turns at {trait}={significant(turn['estimate'], 2)}." if turn["status"] == "turns" else ""
    return f"{start}The curve is from fresh games, with {trait} the same for all opponents.{where}"


def turning_chart(name: str, turn: Data, axis: Axis, where: str) -> Curves:
    scale = 100 if turn["habit"] else 1
    points = [
        Point(scale * at, row["estimate"], row["low"], row["high"])
        for at, row in zip(_places(turn), turn["curve"], strict=True)
    ]
    if turn["status"] == "turns":
        at = turn["share"]["estimate"] if turn["habit"] else turn["estimate"]
        before, after = sorted(points, key=lambda point: abs(point.at - scale * at))[:2]
        reach = sum((each.high or 0) - (each.low or 0) for each in (before, after)) / 4
        level = axis.reference or 0.0
        points.append(Point(scale * at, level, level - reach, level + reach, marked=True))
    label = _condition(turn, "this percentage") if turn["habit"] else f"{turn['trait']}, of all the opponents"
    panel = Panel(replace(axis, band=None, band_label=""), [Series("", sorted(points, key=lambda p: p.at))], where)
    return Curves(name, turning(turn), label[0].upper() + label[1:] if turn["habit"] else label, [panel])


def between_clubs(row: Data, figures: Figures, unit: str) -> str:
    value, interval = figures(row["clubs"])
    return (
        f"Your notes fit many clubs. On average over them the figure is {value}{unit} ({interval}). The interval above "
        "is for your own club, whichever that is. More simulated games cannot narrow it much, but more notes can."
    )
