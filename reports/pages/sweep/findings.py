"""The sentences that say what a sweep found. They rest on paired confidence intervals."""

from collections.abc import Sequence
from statistics import fmean

from montecard.analyses.experiment.varying import filled
from montecard.analyses.results.shared import Figure, MeasureInfo, Values
from montecard.analyses.results.tuning import DoNothing, Extremes, SweepResult, SweepRow, Varied
from montecard.reports.numbers import briefly, is_clear, known, number, side_by_side, side_of, significant, span
from montecard.reports.page import NOTHING, Finding, paragraph, say
from montecard.reports.pages import by_players
from montecard.reports.pages.by_players import counts_in_words
from montecard.reports.phrases import measured, trends
from montecard.reports.phrases.grammar import in_digits, quantity, spelled
from montecard.reports.phrases.lengths import in_units, is_length
from montecard.reports.phrases.lexicon import entry
from montecard.reports.phrases.measured import setting_name, settings_in_words
from montecard.reports.phrases.names import added_rules, capital, parsed
from montecard.reports.phrases.wording import is_cooperative, listed
from montecard.sim.language import msg, tr, tr_in, tr_n

MOST_NAMED = 3
SAME_SLOPE = 1.25  # the most by which slopes may differ, as a ratio, to be given as one


def moving(data: SweepResult) -> list[Varied]:
    """The settings that have more than one value, with the player count last."""
    varied = [setting for setting in data["varied"] if len(setting["values"]) > 1]
    return sorted(varied, key=lambda setting: setting["kind"] == "players")


def point_name(data: SweepResult, row: SweepRow) -> str:
    """A point's settings in words. The player count is among them only if nothing else moves."""
    names = [setting["name"] for setting in measured.besides_players(moving(data)) or moving(data)]
    return settings_in_words(data, {name: row["values"][name] for name in names})


def _groups(data: SweepResult, measure: MeasureInfo) -> list[Extremes]:
    return [each for each in data["extremes"] if each["measure"] == measure["name"] and each["highest"]]


def differing(data: SweepResult, measure: MeasureInfo) -> list[Extremes]:
    """A measure's extremes, at the player counts where two points clearly differ in it."""
    return [each for each in _groups(data, measure) if each["differ"]]


def gap(data: SweepResult, measure: MeasureInfo, group: Extremes) -> float:
    """How far the highest point of a group lies above the lowest."""
    low, high = (data["rows"][group[end][0]]["measures"][measure["name"]] for end in ("lowest", "highest"))
    return known(high["value"]) - known(low["value"])


def is_across_counts(data: SweepResult, measure: MeasureInfo) -> bool:
    """Whether a measure is compared as a multiple of the fair share (1 / players), as only the count varies."""
    has_share = bool(measure.get("per_share")) and not is_cooperative(data)
    return has_share and [each["kind"] for each in moving(data)] == ["players"]


def doing_nothing(data: SweepResult, count: int | None) -> DoNothing | None:
    """What the first player gets at a player count without the rules or parameters that vary, if that was played."""
    return next((each for each in data["do_nothing"] if each["players"] == count), None)


def _is_no_gain(data: SweepResult, measure: MeasureInfo, group: Extremes) -> bool:
    idle = doing_nothing(data, group["players"])
    return bool(idle and side_of(idle["gains"][measure["name"]]) <= 0)


def _edge(data: SweepResult, group: Extremes) -> int:
    """1 if the highest point has the largest value of a sole numeric setting, -1 if the smallest, and else 0."""
    if not (setting := measured.sole_setting(data, moving(data))):
        return 0
    value = data["rows"][group["highest"][0]]["values"][setting["name"]]
    return int(value == max(setting["values"])) - int(value == min(setting["values"]))


def best_places(data: SweepResult, measure: MeasureInfo) -> set[int]:
    """The rows with the highest win rate, but for any at the edge of the range or no better than doing nothing."""
    groups = differing(data, measure) if measure["name"] == "win_rate" and not is_across_counts(data, measure) else []
    if len(groups) > 1 and not measured.sole_setting(data, moving(data)):
        return set()  # the highest line shows itself
    return {each["highest"][0] for each in groups if not (_edge(data, each) or _is_no_gain(data, measure, each))}


def _causes(data: SweepResult) -> str:
    """The varied settings' names, joined by "or", since a difference does not show which of them matters."""
    names = [quantity(setting_name(data, each)) for each in measured.besides_players(moving(data))]
    return tr("these settings") if names[MOST_NAMED:] else listed(names, "or") or tr("the number of players")


def _subject(data: SweepResult, measure: MeasureInfo) -> str:
    subject = measured.the_measure(data, measure)
    return tr("{measure} relative to the fair share", measure=subject) if is_across_counts(data, measure) else subject


def no_effect(data: SweepResult, measures: Sequence[MeasureInfo]) -> Finding:
    """The sentence for measures in which no two points clearly differ."""
    told = {"causes": _causes(data), "measures": listed((_subject(data, each) for each in measures), "or")}
    if all(measured.is_never_seen(each, data["rows"]) for each in measures):
        return say("never_seen", "No clear effect of {causes} on {measures}: never seen at any point.", **told)
    return say("no_effect", "No clear effect of {causes} on {measures}.", **told)


def _levels(data: SweepResult, measure: MeasureInfo, places: Sequence[int]) -> list[str]:
    """A measure at some rows, with as many digits as matter."""
    rows = [data["rows"][place] for place in places]
    figures, levels = [row["measures"][measure["name"]] for row in rows], []
    for row, figure, text in zip(rows, figures, side_by_side(figures, measure["percent"]), strict=True):
        levels.append(measured.with_seats(text, measure, figure, [row]))
        if is_across_counts(data, measure):
            times = number(known(figure["value"]) * row["player_count"], 1)
            levels[-1] = tr("{level}, or {times} times the fair share", level=levels[-1], times=times)
    return levels


def _values(values: Sequence[float]) -> str:
    """Some values in order, or the ends of their range if they are many."""
    if len(values) <= MOST_NAMED:
        return listed(map(in_digits, values), "or")
    return span(in_digits(values[0]), in_digits(values[-1]))


def _points(data: SweepResult, places: Sequence[int]) -> str:
    """The point at which a measure is at its extreme, and the points that may equal it."""
    setting, *more = moving(data)
    if measured.is_numeric(setting) and not measured.besides_players(more):
        values = sorted(data["rows"][place]["values"][setting["name"]] for place in places)
        return counts_in_words(values) if setting["kind"] == "players" else _values(values)
    first, *others = (point_name(data, data["rows"][place]) for place in places)
    if len(places) > MOST_NAMED or (others and len(measured.besides_players(moving(data))) > 1):
        others = [tr_n("{n:,} other too close to call", "{n:,} others too close to call", len(others))]
    return listed([first, *others], "or")


def _widest(data: SweepResult, measure: MeasureInfo) -> Extremes:
    """A measure's extremes at the player count where they lie furthest apart."""

    def width(group: Extremes) -> float:
        return gap(data, measure, group) * ((group["players"] or 1) if measure.get("per_share") else 1)

    return max(differing(data, measure), key=width)


def _extent(data: SweepResult, measure: MeasureInfo, has_trend: bool) -> list[Finding]:
    """The sentences on how far a measure ranges and, unless a trend says so, on where it is highest and lowest."""
    group = _widest(data, measure)
    least, most = _levels(data, measure, [group["lowest"][0], group["highest"][0]])
    told = {"measure": _subject(data, measure), "least": least, "most": most}
    ranges = say("runs_from", "{measure} runs from {least} to {most}.", **told | {"measure": capital(told["measure"])})
    where = {"high": _points(data, group["highest"]), "low": _points(data, group["lowest"])}
    said = msg("It is highest at {high}, and lowest at {low}.")
    if not measured.sole_setting(data, moving(data)):
        said = msg("It is highest with {high}, and lowest with {low}.")
    ends = NOTHING if has_trend else say("highest_and_lowest", said, **where)
    has_counts = len(_groups(data, measure)) > 1
    return [*(by_players.grouped({known(group["players"]): ranges}) if has_counts else [ranges]), ends]


def _rule_at(data: SweepResult, values: Values) -> str:
    """The first player's one added rule with any of a point's values in it, if it is that rule that varies."""
    spec, layers = data["strategies"][0], parsed(data["strategies"][0]).layers
    rules = added_rules(data, parsed(filled(spec, values)).layers)
    is_varied = parsed(filled(spec, data["rows"][0]["values"])).layers != layers
    return capital(rules[0]) if len(rules) == 1 and is_varied else ""


def _best(data: SweepResult, measure: MeasureInfo, group: Extremes) -> Finding:
    """Which choice wins most often at one player count."""
    rows, setting = (
        [data["rows"][place] for place in sorted(group["highest"])],
        measured.sole_setting(data, moving(data)),
    )
    if not group["differ"] and not (doing_nothing(data, group["players"]) and _is_no_gain(data, measure, group)):
        return no_effect(data, [measure])
    if _is_no_gain(data, measure, group):
        said = msg("Nothing that was tried clearly beats doing nothing.")
        if rule := _rule_at(data, {}):
            said = msg('No version of "{rule}" clearly beats doing nothing.')
        return say("no_gain", said, rule=rule)
    if not setting:
        return say("highest", "The best is {points}.", points=_points(data, group["highest"]))
    name, values = quantity(setting_name(data, setting)), _points(data, group["highest"])
    if edge := _edge(data, group):
        said = msg("The win rate is highest when {setting} is {value}, the most that was tried.")
        if edge < 0:
            said = msg("The win rate is highest when {setting} is {value}, the least that was tried.")
        return say("best_at_edge", said, setting=name, value=in_digits((max if edge > 0 else min)(setting["values"])))
    if len(rows) == 1 and (rule := _rule_at(data, rows[0]["values"])):
        return say("best_values", 'The best rule is "{rule}".', rule=rule, values=values)
    return say("best_values", "The win rate is highest when {setting} is {values}.", setting=name, values=values)


def _worth(data: SweepResult, measure: MeasureInfo, group: Extremes) -> str:
    """The sentence on what the best choice wins, beside doing nothing."""
    best, idle = data["rows"][group["highest"][0]]["measures"][measure["name"]], doing_nothing(data, group["players"])
    if not idle:
        return tr("It wins {rate}.", rate=briefly(measure, best))
    rate, nothing = side_by_side([best, idle["measures"][measure["name"]]], as_percent=True)
    return tr("The best that was tried wins {rate}, and doing nothing wins {nothing}.", rate=rate, nothing=nothing)


def _choices(data: SweepResult, measure: MeasureInfo) -> Finding:
    """The finding on the win rate: which choice is best, at each player count."""
    first, *others = groups = _groups(data, measure)
    verdicts = {known(each["players"]): _best(data, measure, each) for each in groups}
    if not others:
        return paragraph(*verdicts.values(), _worth(data, measure, first))
    if {each.code for each in verdicts.values()} <= {"highest", "no_effect"} and not measured.sole_setting(
        data, moving(data)
    ):
        alone = {known(each["players"]): each["differ"] and not each["highest"][1:] for each in groups}
        tops = {known(each["players"]): _points(data, each["highest"][:1]) for each in groups}
        return by_players.who_leads({count: top * alone[count] for count, top in tops.items()})
    if len(set(verdicts.values())) == 1:
        return paragraph(verdicts[known(first["players"])], tr("That holds at every player count."))
    rivals = [{point_name(data, data["rows"][place]) for place in each["highest"]} for each in groups]
    lead = say("best_depends", "The best choice depends on the number of players.")
    if set.intersection(*rivals):
        lead = _trend(data, measure) or say(
            "win_rate_depends", "The win rate depends on {causes}.", causes=_causes(data)
        )
    return paragraph(lead, *by_players.grouped(verdicts))


def _lines(data: SweepResult, measure: MeasureInfo, setting: Varied) -> list[tuple[list[float], list[Figure]]]:
    """A numeric setting's values with a measure's figures, for each choice of the other settings."""
    lines: dict[str, tuple[list[float], list[Figure]]] = {}
    for row in sorted(data["rows"], key=lambda row: row["values"][setting["name"]]):
        values, figures = lines.setdefault(str(row["values"] | {setting["name"]: None}), ([], []))
        values.append(row["values"][setting["name"]])
        figures.append(row["measures"][measure["name"]])
    return list(lines.values())


def _per_step(data: SweepResult, measure: MeasureInfo, setting: Varied) -> Finding:
    """The sentence on what each step of a whole-numbered setting adds, if that is about the same all along."""
    slopes = [trends.slope(*line) for line in _lines(data, measure, setting)]
    steps = [slope for slope in slopes if slope is not None]
    if len(steps) < len(slopes) or not all(isinstance(value, int) for value in setting["values"]):
        return NOTHING
    if not 1 / SAME_SLOPE <= min(steps) / max(steps) <= SAME_SLOPE:
        return NOTHING
    step = entry(data, "step", setting["name"]) or tr(
        "step of 1 in {setting}", setting=quantity(setting_name(data, setting))
    )
    size = abs(fmean(steps))
    rough = round(size) if abs(size - round(size)) <= 0.1 * size else float(significant(size, 2).replace(",", ""))
    if amount := in_units(data, measure, rough):
        said = (
            msg("Each {step} adds about {amount}.")
            if steps[0] > 0
            else msg("Each {step} shortens the game by about {amount}.")
        )
    else:
        amount = measured.amount(measure, size)
        said = (
            msg("Each {step} raises {measure} by about {amount}.")
            if steps[0] > 0
            else msg("Each {step} lowers {measure} by about {amount}.")
        )
    return say("per_step", said, step=step, amount=amount, measure=_subject(data, measure), slope=fmean(steps))


def _trend(data: SweepResult, measure: MeasureInfo) -> Finding:
    """The sentence on the first numeric setting along which a measure rises, or falls, whatever the others are."""
    settings = [] if is_across_counts(data, measure) else measured.besides_players(moving(data)) or moving(data)
    for setting in filter(measured.is_numeric, settings):
        directions = {trends.direction(figures) for _, figures in _lines(data, measure, setting)}
        told = {"measure": capital(_subject(data, measure)), "setting": quantity(setting_name(data, setting))}
        if directions == {1}:
            return _per_step(data, measure, setting) or say("rises", "{measure} rises with {setting}.", **told)
        if directions == {-1}:
            return _per_step(data, measure, setting) or say("falls", "{measure} falls as {setting} rises.", **told)
    return NOTHING


def finding(data: SweepResult, measure: MeasureInfo) -> Finding:
    """What a sweep shows about one measure. The first sentence can stand alone, as a chart's title."""
    groups, clear = _groups(data, measure), differing(data, measure)
    is_choice = measure["name"] == "win_rate" and not is_across_counts(data, measure) and groups
    if is_choice and (clear or data["do_nothing"]):
        return _choices(data, measure)
    if not clear:
        return no_effect(data, [measure])
    told = {"measure": capital(_subject(data, measure)), "causes": _causes(data)}
    if is_across_counts(data, measure):
        lead = say("highest", "{measure} is highest with {top}.", top=_points(data, clear[0]["highest"]), **told)
        return paragraph(lead, _at_each_end(data, measure, clear[0]))
    if len(clear) < len(groups):
        counts = counts_in_words(known(each["players"]) for each in clear)
        lead = say("changes_at_some_counts", "{measure} depends on {causes} with {counts}.", counts=counts, **told)
        return paragraph(lead, *_extent(data, measure, False))
    trend = _trend(data, measure)
    return paragraph(trend, *_extent(data, measure, bool(trend) and len(measured.besides_players(moving(data))) < 2))


def _at_each_end(data: SweepResult, measure: MeasureInfo, group: Extremes) -> Finding:
    """The sentence on a measure at the player counts where it is highest and lowest."""
    places = [group["highest"][0], group["lowest"][0]]
    (most, least), (high, low) = _levels(data, measure, places), (_points(data, [place]) for place in places)
    said = msg("With {high} it is {most}, and with {low} it is {least}.")
    return say("highest_and_lowest", said, high=high, most=most, low=low, least=least)


def _one_move(data: SweepResult, measure: MeasureInfo, name: str, change: Figure) -> Finding:
    """The sentence on what one switch or one value does."""
    size, is_up = briefly(measure, change, is_change=True).lstrip("+-"), known(change["value"]) > 0
    told = {"name": capital(name), "measure": _subject(data, measure), "size": size}
    if is_length(data, measure):
        told["size"] = in_units(data, measure, float(size.replace(",", ""))) or size
        said = msg("{name} lengthens the game by {size}.") if is_up else msg("{name} shortens the game by {size}.")
    else:
        said = msg("{name} raises {measure} by {size}.") if is_up else msg("{name} lowers {measure} by {size}.")
    return say("largest_change", said, **told)


def _tally(data: SweepResult, measure: MeasureInfo, things: str, up: int, down: int) -> str:
    """The clause on how many of some `things` raise a measure and how many lower it. The larger number comes first."""
    more, fewer = max(up, down), min(up, down)
    told = {"count": spelled(more), "things": things, "measure": _subject(data, measure), "fewer": spelled(fewer)}
    if is_length(data, measure) and up >= down:
        first, second = (
            tr("{count} {things} lengthen the game", **told),
            tr_n("{fewer} shortens it", "{fewer} shorten it", fewer, **told),
        )
    elif is_length(data, measure):
        first, second = (
            tr("{count} {things} shorten the game", **told),
            tr_n("{fewer} lengthens it", "{fewer} lengthen it", fewer, **told),
        )
    elif up >= down:
        first, second = (
            tr("{count} {things} raise {measure}", **told),
            tr_n("{fewer} lowers it", "{fewer} lower it", fewer, **told),
        )
    else:
        first, second = (
            tr("{count} {things} lower {measure}", **told),
            tr_n("{fewer} raises it", "{fewer} raise it", fewer, **told),
        )
    return tr_in("clauses", "{first} and {second}", first=first, second=second) if fewer else first


def moves(data: SweepResult, measure: MeasureInfo, changes: Sequence[tuple[str, int, Figure]], things: str) -> Finding:
    """What some switches or values do to a measure, given each one's name, player count and change.

    `things` is what several of them are called. The finding is empty if no change is clear.
    """
    clear = [(name, count, change) for name, count, change in changes if is_clear(change)]
    if not clear:
        return NOTHING
    name, count, change = max(clear, key=lambda each: abs(known(each[2]["value"])))
    named = (
        name
        if len({each[1] for each in changes}) == 1
        else tr("with {players} players, {name}", name=name, players=count)
    )
    largest, signs = _one_move(data, measure, named, change), dict[str, set[int]]()
    for other, _, figure in clear:
        signs.setdefault(other, set()).add(side_of(figure))
    up, down = (list(signs.values()).count({sign}) for sign in (1, -1))
    turning = [other for other, own in signs.items() if len(own) > 1]
    both = tr("The direction depends on the number of players for: {names}.", names=listed(turning)) * bool(turning)
    if max(up, down) < 2:
        rivals = [each for each in clear if each[0] != name][:1]
        return paragraph(
            largest, *(_one_move(data, measure, each[0], each[2]) for each in rivals if named == name), both
        )
    least = min(abs(known(change["low"])), abs(known(change["high"])))
    is_most = all(
        least > max(abs(each[2]["low"] or 0), abs(each[2]["high"] or 0)) for each in changes if each[0] != name
    )
    said = msg("{tally}, {name} most.") if is_most else msg("{tally}.")
    return paragraph(
        say("tally", said, tally=capital(_tally(data, measure, things, up, down)), name=name, up=up, down=down),
        largest,
        both,
    )
