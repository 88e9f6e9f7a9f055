"""The report page of `sweep`, which measures every combination (point) of some settings' values."""

import math
from collections.abc import Iterator, Mapping, Sequence

from montecard.analyses.results.shared import Figure, MeasureInfo
from montecard.analyses.results.tuning import SweepResult, Varied
from montecard.reports.numbers import alone, figure_cells, in_full, is_clear, is_exact
from montecard.reports.page import Finding, Page, Rows, TextGrid, non_empty, paragraph, say
from montecard.reports.pages.sweep.charts import charts_of
from montecard.reports.pages.sweep.findings import differing, finding, gap, moving, no_effect, point_name
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.measured import is_numeric, label, setting_name, with_seats
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.sim.language import msg, tr

MOST_LINES = 320
MOST_MEASURES_WITH_INTERVALS = 2
MOST_COMMON_WARNINGS = 5  # each point may have a rule of its own that never applied


def _labels(data: SweepResult) -> list[str]:
    return [label(data, each) for each in data["measures"]]


def _one_point(data: SweepResult) -> TextGrid:
    rows = []
    for measure in data["measures"]:
        value, interval = figure_cells(measure, figure := data["rows"][0]["measures"][measure["name"]])
        rows.append([label(data, measure), with_seats(value, measure, figure, data["rows"][:1]), interval])
    return TextGrid(tr("Measures"), [tr("Measure"), tr("Value"), tr("95% interval")], rows)


def _in_brief(measure: MeasureInfo, figure: Figure) -> str:
    """A figure with its half-width, unless that would seem to reach beyond what is possible."""
    value, low, high = figure["value"], figure["low"], figure["high"]
    if value is None or low is None or high is None or low == high:
        return in_full(measure, figure)
    if value == low == 0:
        return tr("{figure} at most", figure=alone(measure, figure | {"value": high}))
    half_width = max(high - value, value - low)
    if half_width > value >= low >= 0 or (measure["percent"] and value > 1 - half_width):
        return in_full(measure, figure)
    return f"{alone(measure, figure)} ±{alone(measure, figure | {'value': half_width})}"


def _points(data: SweepResult) -> TextGrid:
    varied, rows = moving(data), []
    written = _in_brief if len(data["measures"]) > MOST_MEASURES_WITH_INTERVALS else in_full
    for row in data["rows"][:MOST_LINES]:
        cells = [value_name(data, each["name"], row["values"][each["name"]]) for each in varied]
        for measure in data["measures"]:
            figure = row["measures"][measure["name"]]
            cells.append(with_seats(written(measure, figure), measure, figure, [row]))
        rows.append(cells)
    title = msg("Points, with 95% intervals")
    if len(rows) < len(data["rows"]):
        title = msg("The first {shown} of {n:,} points (--json and --out give all)")
    header = [*(setting_name(data, each) for each in varied), *_labels(data)]
    return TextGrid(tr(title, shown=len(rows), n=len(data["rows"])), header, rows, len(varied))


def _starred(data: SweepResult, changes: Mapping[str, Figure]) -> list[str]:
    figures = [(each, changes[each["name"]]) for each in data["measures"]]
    return [alone(each, change, is_change=True) + ("*" if is_clear(change) else " ") for each, change in figures]


def _named_changes(data: SweepResult) -> list[TextGrid]:
    """The table of changes from the first value, if one non-numeric setting varies, such as a list of variants."""
    varied = measured.besides_players(moving(data))
    if len(varied) != 1 or is_numeric(varied[0]) or data["effects"]:
        return []
    name, changed = varied[0]["name"], [row for row in data["rows"] if row["changes"]][:MOST_LINES]
    rows = [
        [str(row["player_count"]), value_name(data, name, row["values"][name]), *_starred(data, row["changes"])]
        for row in changed
    ]
    first = point_name(data, data["rows"][0])
    title = tr("Change from {first} (* clear, allowing for all these comparisons)", first=first)
    return non_empty(TextGrid(title, [tr("Players"), setting_name(data, varied[0]), *_labels(data)], rows, 2))


def _effects(data: SweepResult) -> list[TextGrid]:
    lines: dict[tuple[int, str, str], dict[str, Figure]] = {}
    for row in data["effects"]:
        lines.setdefault((row["players"], row["switch"], row["with"]), {})[row["measure"]] = row
    rows = []
    for (count, switch, other), found in lines.items():
        if not other or any(map(is_clear, found.values())):
            switches = " × ".join(display_name(data, "option", each) for each in (switch, other) if each)
            rows.append([str(count), switches, *_starred(data, found)])
    title = tr(
        "What switching each on changes, and the pairs that interact (* clear, allowing for all these comparisons)"
    )
    return non_empty(TextGrid(title, [tr("Players"), tr("Switch"), *_labels(data)], rows, 2))


def _tables(data: SweepResult) -> dict[str, Rows]:
    points = [measured.flat_point(data, row["values"], row["measures"], games=row["games"]) for row in data["rows"]]
    names = [wording.settings(row["values"]) for row in data["rows"]]
    changes = [
        {"point": point, "from": names[row["baseline"]], "measure": name, **change}
        for point, row in zip(names, data["rows"], strict=True)
        for name, change in row["changes"].items()
    ]
    return {"points": points, "changes": changes, "effects": data["effects"]}


def _idle_values(data: SweepResult, setting: Varied) -> Iterator[Finding]:
    """Warns of an option's values that gave the very same figures as its first, since it was then never used."""
    name, (first, *others) = setting["name"], setting["values"]
    figures: dict[object, dict[object, object]] = {value: {} for value in setting["values"]}
    for row in data["rows"]:
        rest = tuple(value for other, value in row["values"].items() if other != name)
        figures[row["values"][name]][rest] = row["games"], row["metrics"], row["seats"]
    idle = [value for value in others if figures[value] and figures[value] == figures[first]]
    if idle and (idle == others or not is_numeric(setting)):
        what = setting_name(data, setting)
        if idle != others:
            what = wording.labelled(what, wording.listed((value_name(data, name, each) for each in idle), "or"))
        said = msg("With {players}, {what} changed no game at all. It may matter to players who make use of it.")
        yield say("idle_setting", said, players=measured.strategies(data), what=what)


def _training_noise(data: SweepResult, measure: MeasureInfo) -> Iterator[Finding]:
    """The warning for a measure that differs between points by no more than twice what training again moved it."""
    noise = data["training_noise"].get(measure["name"])
    gaps = [gap(data, measure, each) for each in differing(data, measure)]
    if noise and gaps and max(gaps) <= 2 * noise:
        yield say(
            "training_noise",
            "Training the players again moved {measure} by {noise}, and the points differ by {effect} at most. "
            "So the effect may be only the noise of training.",
            measure=measured.noun(data, measure),
            noise=measured.amount(measure, noise),
            effect=measured.amount(measure, max(gaps)),
        )


def _warnings(data: SweepResult) -> Iterator[Finding]:
    rows, points = data["rows"], math.prod(len(each["values"]) for each in data["varied"]) - len(data["skipped"])
    yield from wording.warnings(data, (firing for row in rows for firing in row["firings"]))[:MOST_COMMON_WARNINGS]
    if len(rows) != points:
        said = msg("Only {played:,} of the {n:,} points were played, and the findings cover no others.")
        yield say("points_unplayed", said, played=len(rows), n=points)
    if (
        "win_rate" in rows[0]["measures"]
        and all(len(row["players"]) == 1 for row in rows)
        and not wording.is_cooperative(data)
    ):
        said = msg("All seats play alike, so the win rate is always the fair share. Name opponents with a second -p.")
        yield say("all_alike", said)
    for setting in moving(data):
        if setting["kind"] == "rule":
            yield from _idle_values(data, setting)
    for measure in data["measures"]:
        yield from _training_noise(data, measure)
    yield from measured.skipped_warnings(data["skipped"])


def _other_findings(data: SweepResult, headline: str) -> list[Finding]:
    """A sentence for each measure that the headline is not about, unless a grid of changes says it better."""
    if data["effects"] or _named_changes(data) or len(data["rows"]) < 2:
        return []
    others = [measure for measure in data["measures"] if headline != finding(data, measure)]
    sentences = [finding(data, measure) for measure in others if differing(data, measure)]
    if unmoved := [measure for measure in others if not differing(data, measure)]:
        sentences.append(no_effect(data, unmoved))
    return [paragraph(*sentences)] if sentences else []


def further_findings(data: SweepResult) -> Sequence[str]:
    """The sentences on the measures that the page's main finding leaves out."""
    drawn = charts_of(data)
    titles = [chart.title for chart in drawn if chart.name.endswith("_effects")]
    return titles[1:] or _other_findings(data, drawn[0].title if drawn else "")


def _sole_point(data: SweepResult) -> Finding:
    """The finding where nothing was varied. A mean that is exactly a whole number did not vary, and is passed over."""
    figures = data["rows"][0]["measures"]
    telling = (each for each in data["measures"] if (figures[each["name"]]["value"] or 0) % 1)
    measure = next((each for each in telling if not is_exact(figures[each["name"]])), data["measures"][0])
    level = with_seats(in_full(measure, figures[measure["name"]]), measure, figures[measure["name"]], data["rows"][:1])
    found = say("one_point", "{what} is {value}.", what=capital(measured.the_measure(data, measure)), value=level)
    return paragraph(found, wording.fair_share(data["rows"][0]["player_count"], data) if measure["share"] else "")


def page(data: SweepResult) -> Page:
    """Builds the page of a sweep. The first chart's title is the finding."""
    drawn, who = charts_of(data), measured.strategies(data)
    names = wording.listed(setting_name(data, each) for each in moving(data))
    headline, fair = drawn[0].title if drawn else _sole_point(data), ""
    if drawn and drawn[0].name in ("win_rate", "win_rate_map") and isinstance(data["player_count"], int):
        fair = wording.fair_share(data["player_count"], data)
    title = msg("{game}: {players}, by {settings}") if names else msg("{game}: {players}")
    return Page(
        title=tr(title, game=tr(data["game_title"]), players=who, settings=names),
        finding=paragraph(headline, fair, measured.limit_reached(data)),
        warnings=list(_warnings(data)),
        notes=[*_other_findings(data, headline), *measured.notes(data)],
        grids=[*_effects(data), *_named_changes(data), _points(data)] if names else [_one_point(data)],
        charts=drawn,
        tables=_tables(data),
        conditions=wording.conditions(data, "" if drawn and measured.line_up(data) else who),
    )
