"""The report page of `guide`, which finds a few rules that a person can follow to play better."""

from collections.abc import Iterator

from montecard.analyses.results.players import GuideGain, GuideResult, GuideRule
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Chart, Forest
from montecard.reports.numbers import (
    alone,
    briefly,
    figure_cells,
    flat_figure,
    is_above,
    known,
    percent,
    side_by_side,
    side_of,
    span,
)
from montecard.reports.page import Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.phrases import measured, wording
from montecard.reports.phrases.conditions import Speaker
from montecard.reports.phrases.grammar import phrase
from montecard.reports.phrases.lexicon import entries
from montecard.reports.phrases.names import capital, display_name, field_name, player_name
from montecard.reports.phrases.rules import parse_rules, rule_words
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, msg, tr
from montecard.strategies.crowd.person import CROWD


def _instruction(data: GuideResult, rule: GuideRule, last: GuideRule | None) -> str:
    """One rule in words. `last` is the rule above it, if that is for the same kind of decision."""
    (parsed,), speaker = known(parse_rules(rule["text"])), Speaker(data)
    is_open = rule["mode"] == "never" or rule["prefer"] or any(test["narrows"] for test in rule["tests"])
    words = rule_words(speaker, parsed, insists=False)
    if not (is_open or rule["has_rivals"]):
        return phrase("{order} as usual", order=words)
    if rule["mode"] == "never" or any(not test["narrows"] for test in rule["tests"]):
        return words
    if not last or last["mode"] == "never":
        return rule_words(speaker, parsed, insists=rule["has_rivals"] or bool(rule["tests"]))
    if last["mode"] == "only" and last["action"] == rule["action"]:
        return phrase("if you must, {order}", order=words)
    return phrase("otherwise, {order}", order=words)


def in_words(data: GuideResult) -> list[str]:
    """Each rule of a guide as a sentence, which may follow on from the one above it."""
    rules = data["advice"]
    return [
        wording.sentence(
            capital(_instruction(data, rule, last if last and last["decision"] == rule["decision"] else None))
        )
        for last, rule in zip([None, *rules], rules, strict=False)
    ]


def terms(data: GuideResult) -> list[Finding]:
    """Sentences that explain the words in a guide's rules."""
    explained = entries(data, "term")
    return list(dict.fromkeys(say("term", explained[word]) for word in data["meanings"] if word in explained))


def _names(data: GuideResult) -> dict[str, str]:
    start = tr("ordinary player") if data["start"] == CROWD else player_name(data, data["start"])
    return {"start": start, "teacher": player_name(data, data["teacher"]), "field": field_name(data, data["against"])}


def _figures(data: GuideResult) -> dict[str, Figure]:
    """The figures of the starting strategy, the guide and its teacher, for a guide that was measured."""
    figures = {"start": data["start_figure"], "guide": data["guide_figure"], "teacher": data["teacher_figure"]}
    return {name: known(figure) for name, figure in figures.items()}


def _briefly(data: GuideResult) -> list[str]:
    return side_by_side(list(_figures(data).values()), data["metric"]["percent"])


def _fields(data: GuideResult) -> list[GuideGain]:
    """The guide's gain against the opponents that it was made for, and then against other opponents."""
    start, guide, _ = _figures(data).values()
    own = GuideGain(field=data["against"], start_figure=start, guide_figure=guide, gain=known(data["gain"]))
    return [own, *data["elsewhere"]]


def _change_cells(data: GuideResult, gain: Figure) -> tuple[str, str]:
    return alone(data["metric"], gain, is_change=True), figure_cells(data["metric"], gain, is_change=True)[1]


def _headline(data: GuideResult) -> Finding:
    if not data["advice"]:
        return say("no_rule", "No rule was found that helps the {start} against {field}.", **_names(data))
    if side_of(known(data["gain"])) <= 0:
        said = msg("On fresh deals, these rules were not shown to help the {start} against {field}.")
        return say("no_gain", said, **_names(data))
    before, after, _ = _briefly(data)
    told = {"metric": display_name(data, "metric", data["metric"]["name"]), "before": before, "after": after}
    return say_n(
        "gain",
        "One rule takes the {start}'s {metric} from {before} to {after} against {field}.",
        "{n} rules take the {start}'s {metric} from {before} to {after} against {field}.",
        len(data["advice"]),
        **told | _names(data),
    )


def _gap(data: GuideResult) -> Finding:
    told = {"teacher": _names(data)["teacher"], "figure": _briefly(data)[2]}
    if _headline(data).code != "gain":
        return say("teacher", "The {teacher} reaches {figure}.", **told)
    if (share := data["gap_closed"]) is None:
        said = msg("The {teacher} reaches {figure}, which is no clear gain, so there is no gap to close.")
        return say("no_gap", said, **told)
    told |= {"share": percent(share["value"], 0), "interval": span(percent(share["low"], 0), percent(share["high"], 0))}
    return say("gap_closed", "That closes {share} ({interval}) of the gap to the {teacher}, at {figure}.", **told)


def _steps(data: GuideResult) -> list[str]:
    """Each rule in plain words, with its worth."""
    return [
        joined(
            words,
            tr("({worth})", worth=briefly(data["metric"], rule["worth"], is_change=True)) if rule["worth"] else "",
        )
        for words, rule in zip(in_words(data), data["advice"], strict=True)
    ]


def _warnings(data: GuideResult) -> Iterator[Finding]:
    for place, rule in enumerate(data["advice"], 1):
        if rule["worth"] and side_of(rule["worth"]) <= 0:
            yield say("rule_unproven", "Rule {n} was not shown to help on fresh deals.", n=place)
    for row in data["elsewhere"]:
        if side_of(row["gain"], -measured.margin_of(data)) < 0:
            told = {"field": field_name(data, row["field"]), "loss": _change_cells(data, row["gain"])[0]}
            yield say("harms_elsewhere", "Against {field}, these rules do harm: {loss}.", **told)


def leaning(data: GuideResult) -> Iterator[Finding]:
    """A sentence on each rule that is clearly worth more than the whole guide."""
    for place, rule in enumerate(data["advice"], 1):
        if rule["worth"] and is_above(rule["worth"], known(data["gain"])):
            said = msg("Rule {n} is worth more than the whole guide, because the others do harm without it.")
            yield say("others_lean_on", said, n=place)


def _notes(data: GuideResult) -> list[Finding]:
    if not data["advice"]:
        said = msg("A larger --budget finds smaller gains. Rules can use only the features that the game declares.")
        return [say("try_larger_budget", said)]
    how = msg("Follow the first rule that fits. Whatever the rules leave open, play as the {start} would.")
    if data["start"] == CROWD:
        how = msg("Follow the first rule that fits. Whatever the rules leave open, play as you usually do.")
    worth = tr("After each rule stands its worth: what you lose if you forget that one alone.") if data["check"] else ""
    as_strategy = say("as_strategy", "The same rules as a strategy that -p takes:")
    return [*terms(data), paragraph(say("how_to_follow", how, **_names(data)), worth, *leaning(data)), as_strategy]


def _grids(data: GuideResult) -> Iterator[TextGrid]:
    metric, interval = data["metric"], tr("95% interval")
    if data["advice"] and data["check"]:
        rules = enumerate(zip(in_words(data), data["advice"], strict=True), 1)
        rows = [[str(at), said, *_change_cells(data, known(rule["worth"]))] for at, (said, rule) in rules]
        yield TextGrid(tr("What each rule is worth"), ["", tr("Rule"), tr("Worth"), interval], rows, 2)
        rows = []
        for row in _fields(data):
            levels = alone(metric, row["start_figure"]), alone(metric, row["guide_figure"])
            rows.append([field_name(data, row["field"]), *levels, *_change_cells(data, row["gain"])])
        title = capital(tr("{metric} at other tables", metric=display_name(data, "metric", metric["name"])))
        header = [tr("Opponents"), tr("Without the rules"), tr("With the rules"), tr("Gain"), interval]
        yield TextGrid(title, header, rows)
    named = {*entries(data, "action"), *entries(data, "feature"), *entries(data, "condition")}
    meanings = {word: doc for word, doc in data["meanings"].items() if doc and word not in named}
    unnamed = [[capital(display_name(data, "feature", word)), tr(doc)] for word, doc in meanings.items()]
    yield from non_empty(TextGrid(tr("What the words mean"), [tr("Word"), tr("Meaning")], unnamed, 2))


def _charts(data: GuideResult) -> Iterator[Chart]:
    metric, headline, names = data["metric"], _headline(data), _names(data)
    names["guide"] = tr("{start}, with the rules", start=names["start"])
    shown = {key: figure for key, figure in _figures(data).items() if data["advice"] or key != "guide"}
    players = [wording.point_at(capital(names[key]), figure, key == "guide") for key, figure in shown.items()]
    short = tr("No rule was shown to help")
    if told := headline.codes.get("gain"):
        short = tr("These rules take the {metric} from {before} to {after}", **told)
    axis, against = measured.axis_for(data, metric, [data["player_count"]]), tr("Each plays against {field}.", **names)
    title = wording.fitting(headline, short)
    yield Forest("guide", title, axis, players, subtitle=against * (title == short))
    if data["advice"]:
        rules = enumerate(zip(in_words(data), data["advice"], strict=True), 1)
        points = [wording.point_at(f"{at}. {unstopped(said)}", known(rule["worth"])) for at, (said, rule) in rules]
        best, *others = sorted(points, key=lambda point: -known(point.value))
        title = tr("What each rule is worth")
        if others and all(side_of(best.figure, each.high or 0) > 0 for each in others):
            said = msg("Rule {number} matters most: it is worth {worth}")
            title = tr(said, number=points.index(best) + 1, worth=briefly(metric, best.figure, True).lstrip("+"))
        lost = tr("A rule's worth is what the {start} loses by forgetting that one alone.", **names)
        lost = joined(tr("Follow the first rule that fits."), lost)
        yield Forest(
            "worth",
            title,
            Axis(tr("Worth"), metric["percent"], 0, change=True),
            points,
            keeps_order=True,
            subtitle=lost,
        )


def _tables(data: GuideResult) -> dict[str, Rows]:
    worded = zip(in_words(data), data["advice"], strict=True)
    advice = [{"rule": each["text"], "words": words, **flat_figure("worth", each["worth"])} for words, each in worded]
    if not data["check"]:
        return {"worths": advice}
    figures = [{"name": name, **figure} for name, figure in _figures(data).items()]
    fields = [{"field": row["field"], **flat_figure("gain", row["gain"])} for row in _fields(data)]
    return {"worths": advice, "figures": figures, "fields": fields}


def page(data: GuideResult) -> Page:
    """Builds the page of a guide: its rules as numbered steps, and what they gain."""
    unmeasured = say("unmeasured", "These are the rules so far. They were not measured on fresh seeds.")
    method = msg(
        "Rules were proposed by how well they agree with the {teacher}, and kept if games bore them out. "
        "All figures are from fresh deals, which the search never saw."
    )
    return Page(
        title=tr("{game}: how to play", game=tr(data["game_title"])),
        finding=paragraph(_headline(data), measured.slight_gain(data), _gap(data)) if data["check"] else unmeasured,
        warnings=[*wording.warnings(data), *_warnings(data)],
        steps=_steps(data),
        notes=_notes(data),
        lines=[data["strategy"]] if data["advice"] else [],
        grids=list(_grids(data)),
        charts=list(_charts(data)) if data["check"] else [],
        tables=_tables(data),
        conditions=wording.conditions(data),
        method=[tr(method, **_names(data))],
    )
