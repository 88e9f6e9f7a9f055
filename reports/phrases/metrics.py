"""Puts a metric expression, such as `challenges_won / challenges`, into words."""

from montecard.analyses.metrics.expressions import EVENT_FUNCTIONS, over_events, parse_metric, split_name
from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases.comparisons import CONDITIONS, as_tests, conjuncts, joining, settled
from montecard.reports.phrases.conditions import Speaker, worked_out
from montecard.reports.phrases.grammar import in_digits, phrase, quantity
from montecard.reports.phrases.lexicon import entries, entry, name_of, seat_name, spaced
from montecard.sim.errors import InputError
from montecard.sim.language import ordinal, tr
from montecard.strategies.text.expressions import Node


def event_name(data: GameNaming, event: str, where: str = "") -> str:
    """What events of one kind are called, such as "challenges", with a clause that says which."""
    events = entry(data, "event", event) or tr("{event} events", event=spaced(event))
    return phrase("{events} in which {condition}", events=events, condition=where) if where else events


def _over_events(data: GameNaming, node: Node) -> str:
    event, value, condition = over_events(node)
    speaker, tests = Speaker(data, event), conjuncts(condition and as_tests(settled(condition, {})))
    value = value and settled(value, {})
    is_yes_or_no = value is not None and (value.kind in CONDITIONS or speaker.is_yes_or_no(value))
    if value and is_yes_or_no and node.value == "sum":
        tests.append(as_tests(value))
        value = None
    where = speaker.condition(joining(True, tests)) if tests else ""
    if not value:
        return phrase("number of {events}", events=event_name(data, event, where))
    if is_yes_or_no:
        share = phrase("share of {events}", events=event_name(data, event, speaker.condition(as_tests(value))))
        return phrase("{share}, among those in which {condition}", share=share, condition=where) if where else share
    told = {"amount": speaker.noun(value).removeprefix("the "), "events": event_name(data, event, where)}
    if node.value == "sum":
        return phrase("total {amount} over {events}", **told)
    return phrase("average {amount} over {events}", **told)


def _of_one(node: Node) -> str:
    """The name of one seat's or one player's win rate or score."""
    place = int(node.parts[0].value)
    who = (
        seat_name(place)
        if node.value.startswith("seat_")
        else phrase("the {nth} player listed", nth=ordinal(place + 1))
    )
    return phrase("score of {who}", who=who) if node.value.endswith("score") else phrase("win rate of {who}", who=who)


def _name(data: GameNaming, node: Node, is_nested: bool = False) -> str:
    for text, words in entries(data, "metric").items():
        if not text.isidentifier() and parse_metric(text) == node:
            return tr(words)
    if node.kind == "number":
        return in_digits(node.value)
    if node.kind == "word":
        return name_of(data, "option" if node.value == "players" else "metric", node.value)
    if node.kind == "call":
        return _over_events(data, node) if node.value in EVENT_FUNCTIONS else _of_one(node)
    if node.kind == "arithmetic" and node.value[0] == "*" and node.parts[0] == Node("number", 100.0):
        rest = node._replace(value=node.value[1:], parts=node.parts[1:]) if node.value[1:] else node.parts[1]
        if not is_nested:
            return phrase("{metric}, times 100", metric=_name(data, rest))
    parts = [_name(data, part, True) for part in node.parts]
    if node.value == ("/",) and not is_nested and all(part.kind != "number" for part in node.parts):
        if node.parts[1].kind == "word" and (unit := entry(data, "each", node.parts[1].value)):
            return phrase("{metric} per {unit}", metric=parts[0], unit=unit)
        return phrase("ratio of {first} to {second}", first=parts[0], second=parts[1])
    return worked_out(node, parts, is_nested)


def metric_name(data: GameNaming, text: str) -> str:
    """What a metric or an expression over metrics is called, with no article. Other text stays as it is."""
    try:
        return split_name(text)[0] or entry(data, "metric", text) or _name(data, parse_metric(text))
    except (InputError, LookupError, TypeError, ValueError):
        return text


def the_metric(data: GameNaming, text: str, is_rate: bool) -> str:
    """A metric's name as the subject of a sentence, such as "the number of cards played"."""
    name = split_name(text)[0]
    return phrase("“{name}”", name=name) if name else quantity(metric_name(data, text), is_rate)
