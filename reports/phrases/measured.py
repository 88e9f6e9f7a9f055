"""Labels, sentences and chart axes for measures and settings, shared by the pages of sweeps, tunings and searches."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from montecard.analyses.results.play import RunFigures
from montecard.analyses.results.players import ReplyResult
from montecard.analyses.results.shared import Figure, GameNaming, MeasureInfo, Values
from montecard.analyses.results.tuning import SkippedPoint, SweepResult, SweepRow, TriedPoint, TuneResult, Varied
from montecard.analyses.stats.intervals import win_rate_margin
from montecard.reports.charts import Axis
from montecard.reports.numbers import flat_figure, in_points, known, percent, significant, span, with_detail
from montecard.reports.page import NOTHING, Finding, say, say_n
from montecard.reports.phrases.grammar import phrase, quantity
from montecard.reports.phrases.lexicon import entries, entry, filled_in, seat_name
from montecard.reports.phrases.metrics import metric_name
from montecard.reports.phrases.names import (
    capital,
    display_name,
    field_name,
    placeholder_name,
    player_name,
    the_player,
    value_name,
    varied_option,
)
from montecard.reports.phrases.wording import labelled, listed, player_count, rules_in_words, settings, sides, win_axis
from montecard.sim.language import msg, tr
from montecard.sim.parsing.values import format_value

Varying = SweepResult | TuneResult
MOST_SKIPPED_NAMED = 6
WIDE_RANGE = 0.1  # of shares of games: a wider one is given with the points at its ends


def _is_a_metric(measure: MeasureInfo) -> bool:
    """Whether a measure's label is just its name, as for a game's metric or a ratio of metrics."""
    return measure["label"].replace(" ", "") == measure["name"].replace(" ", "")


def label(data: GameNaming, measure: MeasureInfo) -> str:
    """A measure's label in the reader's words, for a heading or an axis."""
    if measure.get("is_named"):
        return measure["label"]
    if _is_a_metric(measure):
        return metric_name(data, measure["label"])
    metric = "metric" in measure and metric_name(data, measure["metric"])
    if metric and measure["name"] == "length":
        return tr("Length ({metric})", metric=metric)
    if metric and measure["name"] == "length_spread":
        return tr("Spread of length ({metric})", metric=metric)
    return tr(measure["label"])


def noun(data: GameNaming, measure: MeasureInfo) -> str:
    """A measure's name within a sentence."""
    return label(data, measure) if _is_a_metric(measure) or measure.get("is_named") else label(data, measure).lower()


def the_measure(data: GameNaming, measure: MeasureInfo) -> str:
    """A measure as the subject of a sentence, such as "the length of the game"."""
    own = "" if measure.get("is_named") else entry(data, "subject", measure["name"])
    return own or quantity(noun(data, measure), measure["percent"])


def strategies(data: Varying) -> str:
    """The strategies at the table, as a list in words."""
    return listed(dict.fromkeys(player_name(data, each) for each in data["strategies"]))


def line_up(data: Varying) -> str:
    """The sentence on who plays against whom, for a chart. Empty if all seats play alike."""
    first, *others = data["strategies"] + (data["against"] if data["kind"] == "tune" else [])
    fields = listed(dict.fromkeys(field_name(data, each) for each in others))
    return tr("{players} plays against {field}.", players=the_player(data, first, True), field=fields) if others else ""


def setting_name(data: GameNaming, setting: Varied) -> str:
    """A setting's display name. A `{placeholder}` is named after what it stands for."""
    if setting["kind"] == "placeholder":
        return placeholder_name(data, setting["name"])
    if setting["kind"] == "game":
        return phrase("game")
    return display_name(data, "parameter" if setting["kind"] == "parameter" else "option", setting["name"])


def settings_in_words(data: Varying, values: Values) -> str:
    """One choice of the varied settings, such as "depth of the end card: 30, with Copy Cat"."""
    words = []
    for setting in (each for each in data["varied"] if each["name"] in values):
        value = values[setting["name"]]
        if setting["kind"] == "players":
            words.append(player_count(value))
        elif setting["kind"] == "rule":
            words.append(rules_in_words(data, {setting["name"]: value}))
        else:
            said = value_name(data, setting["name"], value)
            words.append(said if isinstance(value, str) else labelled(setting_name(data, setting), said))
    return tr(", ").join(words)


def besides_players(varied: Iterable[Varied]) -> list[Varied]:
    """The settings other than the player count."""
    return [setting for setting in varied if setting["kind"] != "players"]


def is_numeric(setting: Varied) -> bool:
    """Whether all of a setting's values are numbers."""
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in setting["values"])


def sole_setting(data: GameNaming, varied: Iterable[Varied]) -> Varied | None:
    """The only varied setting besides the player count, if it is numeric; else None."""
    own = besides_players(varied)
    return own[0] if len(own) == 1 and is_numeric(own[0]) else None


def with_seats(text: str, measure: MeasureInfo, figure: Figure, runs: Sequence[RunFigures]) -> str:
    """Adds "for the first seat over the third seat" to a seat advantage that is not 0, and to nothing else."""
    if measure["name"] != "seat_advantage" or not figure["value"]:
        return text
    rates = [sum(seat["win_rate"] for seat in seats) for seats in zip(*(run["seats"] for run in runs), strict=True)]
    best, worst = rates.index(max(rates)), rates.index(min(rates))
    return tr("{figure} for {best} over {worst}", figure=text, best=seat_name(best), worst=seat_name(worst))


def amount(measure: MeasureInfo, size: float) -> str:
    """The size of a change or a gap, as text with two significant digits and its unit."""
    return in_points(measure, significant(size * (100 if measure["percent"] else 1), 2))


def is_never_seen(measure: MeasureInfo, rows: Sequence[SweepRow | TriedPoint]) -> bool:
    """Whether a measure was 0 at every point. False for a seat advantage, whose 0 only means "not significant"."""
    figures = [row["measures"][measure["name"]] for row in rows]
    return measure["name"] != "seat_advantage" and all(each["value"] == each["low"] == 0 for each in figures)


def margin_of(data: ReplyResult) -> float:
    """The smallest gain that matters: the usual win-rate margin for a share of wins, and otherwise 0."""
    return win_rate_margin(sides(data, data["player_count"])) if data["metric"]["share"] else 0.0


def slight_gain(data: ReplyResult) -> Finding:
    """The sentence for a search's gain that is real, and yet not shown to pass the margin."""
    gain, margin = known(data["gain"]), margin_of(data)
    if gain["low"] is None or not 0 < gain["low"] <= margin:
        return NOTHING
    if known(gain["high"]) <= margin:
        said = msg("That makes no practical difference: it is less than the margin of {margin}.")
        return say("gain_within_margin", said, margin=amount(data["metric"], margin))
    said = msg("That gain is too close to the margin of {margin} to say that it matters.")
    return say("gain_near_margin", said, margin=amount(data["metric"], margin))


def axis_for(data: GameNaming, measure: MeasureInfo, counts: Sequence[int]) -> Axis:
    """A measure's axis, with the fair share marked for a win rate at one player count."""
    if measure["share"] and len(set(counts)) == 1:
        return win_axis(label(data, measure), counts[0], data)
    return Axis(label(data, measure), measure["percent"])


def x_label(data: Varying, setting: Varied) -> str:
    """A setting's axis label."""
    name = capital(setting_name(data, setting))
    return tr("{setting}, of the first player alone", setting=name) if setting["kind"] == "parameter" else name


def flat_point(data: Varying, values: Values, figures: Mapping[str, Figure], **more: object) -> dict[str, object]:
    """One table row of settings and figures, one type a column. A measure with a setting's name gets `mean_`."""
    cells: dict[str, object] = {}
    for setting in data["varied"]:
        value, kinds = values[setting["name"]], {type(each) for each in setting["values"]}
        if len(kinds) > 1:
            value = float(value) if kinds == {int, float} else format_value(value)
        cells[setting["name"]] = value
    taken, cells = set(cells), cells | more
    for name, figure in figures.items():
        cells |= flat_figure(f"mean_{name}" if name in taken else name, figure)
    return cells


def _at_answers(data: Varying) -> list[tuple[Values, RunFigures]]:
    """The games behind each point of a sweep, or behind each pick of a tuning."""
    if data["kind"] == "sweep":
        return [(row["values"], row) for row in data["rows"]]
    return [({"players": each["players"]}, run) for each in data["answers"] for run in each["checks"]]


def limit_reached(data: Varying) -> Finding:
    """How often a varied limit on the game's length, such as an end card, is what ends it. A game's `reached` table
    has the sentence, under the option and the metric that says so."""
    for setting in data["varied"]:
        option = varied_option(data, setting["name"]) if setting["kind"] == "placeholder" else setting["name"]
        for key in (key for key in entries(data, "reached") if key.partition(" ")[0] == option):
            metric = key.partition(" ")[2]
            shares = [(run["metrics"][metric], at) for at, run in _at_answers(data) if metric in run["metrics"]]
            if not shares:
                continue
            (least, low_at), (most, high_at) = (pick(shares, key=lambda each: each[0]) for pick in (min, max))
            if most - least < WIDE_RANGE:
                low, high = (_share_of_games(each) for each in (least, most))
            else:
                low, high = (
                    with_detail(_share_of_games(each), settings_in_words(data, at))
                    for each, at in ((least, low_at), (most, high_at))
                )
            said = filled_in(entry(data, "reached", key), share=low if low == high else span(low, high))
            return Finding(said, {"limit_reached": {"metric": metric, "least": least, "most": most}})
    return NOTHING


def _share_of_games(share: float) -> str:
    """A whole percentage, with as many places as keep it from reading as all or none."""
    gap = min(share, 1 - share)
    return percent(share, math.ceil(-math.log10(100 * gap)) if 0 < gap < 0.01 else 0)


def notes(data: Varying) -> Iterator[Finding]:
    """What a reader must know about the measures in a result."""
    names = [measure["name"] for measure in data["measures"]]
    if "seat_advantage" in names:
        said = msg("Seat advantage is the best seat's win rate less the worst's, and 0 where no seat is shown ahead.")
        yield say("seat_advantage_defined", said)
    if parameters := [setting["name"] for setting in data["varied"] if setting["kind"] == "parameter"]:
        yield say(
            "one_seat_varied",
            "Only the first player's {names} varied, and the other seats played as given. To vary every seat, give "
            "one -p with {example} after its name, and --vary x=...",
            names=listed(parameters),
            example=f"({parameters[0]}={{x}})",
        )
    if "skill_gap" in names:
        stronger, weaker = player_name(data, known(data["stronger"])), field_name(data, known(data["weaker"]))
        said = msg("The skill gap is the win rate of one {stronger} among {weaker}.")
        yield say("skill_gap_defined", said, stronger=stronger, weaker=weaker)
    if any(each["kind"] == "rule" and each["values"][1:] for each in data["varied"]) and not data["adapts"]:
        yield say("not_adapted", "The strategies did not adapt to the rules that were varied. Without -p, they do.")


def skipped_warnings(skipped: Sequence[SkippedPoint]) -> Iterator[Finding]:
    """The warning about the points that cannot be played, if there are any."""
    if skipped:
        named = [settings(each["values"]) for each in skipped[:MOST_SKIPPED_NAMED]]
        yield say_n(
            "points_skipped",
            "Left out {n:,} point that cannot be played ({named}). It fails {reason}",
            "Left out {n:,} points that cannot be played ({named}). The first fails {reason}",
            len(skipped),
            named="; ".join([*named, "..."] if len(named) < len(skipped) else named),
            reason=skipped[0]["reason"],
        )
