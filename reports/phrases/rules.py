"""Puts a text rule into one sentence, such as "Challenge the leader once the pile holds three cards".

Only the rule's text and a game's names are needed, so a stored result is worded without loading its game.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from montecard.analyses.results.shared import GameNaming
from montecard.reports.phrases import lexicon
from montecard.reports.phrases.comparisons import CONDITIONS, HOLE, as_tests, conjuncts, joining, settled, with_holes
from montecard.reports.phrases.conditions import Speaker
from montecard.reports.phrases.grammar import capital, phrase
from montecard.reports.phrases.lexicon import entries, entry, filled_in
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.strategies.text.expressions import Node, take_expression
from montecard.strategies.text.scope import KEYWORDS
from montecard.strategies.text.tokens import END, NARROW, Tokens

USUAL_SPAN = 99  # how far a feature is taken to vary, if the game gives no bounds for it
OTHERWISE = " (otherwise never)"  # ends the name under which an `only when` counts the moves that it struck out


@dataclass(frozen=True)
class ParsedRule:
    """A rule as it is said. `mode` is "do", "only" or "never", and the condition is made of tests."""

    mode: str
    action: str
    condition: Node | None
    preference: Node | None


def parse_rules(text: str, values: Mapping[str, float] | None = None) -> list[ParsedRule] | None:
    """The rules in a text, with its own parameters and those in `values` filled in. None if it is not made of rules."""
    lines = (line.partition("#")[0] for line in with_holes(text).translate(NARROW).splitlines())
    try:
        statements = [Tokens(each) for line in lines for each in line.split(";") if each.strip()]
        known = dict(_parameters(statements)) | dict(values or {})
        rules = [_rule(tokens, known) for tokens in statements if tokens.next is not END]
    except InputError:
        return None
    return None if None in rules else [rule for rule in rules if rule]


def _parameters(statements: list[Tokens]) -> Iterator[tuple[str, float]]:
    """Reads each `param` statement to its end, and gives its default."""
    for tokens in statements:
        if tokens.skip("param"):
            name, _ = tokens.take().text, tokens.take()
            if (default := settled(take_expression(tokens, ("from", "to")), {})).kind == "number":
                yield name, default.value
            while tokens.take() is not END:
                pass


def _rule(tokens: Tokens, values: Mapping[str, float]) -> ParsedRule | None:
    is_never, action = tokens.skip("never"), tokens.take()
    mode = "never" if is_never else "only" if tokens.skip("only") else "do"
    condition = as_tests(settled(take_expression(tokens, KEYWORDS), values)) if tokens.skip("when") else None
    preference = settled(take_expression(tokens, KEYWORDS), values) if tokens.skip("prefer") else None
    is_rule = action.kind == "word" and tokens.next is END
    return ParsedRule(mode, action.text, condition, preference) if is_rule else None


def _weighted(node: Node) -> list[tuple[float, Node]]:
    """The terms of a sum, each with its weight."""
    if node.kind == "minus":
        return [(-weight, term) for weight, term in _weighted(node.parts[0])]
    if node.kind == "arithmetic" and node.value[0] in "+-":
        signed = zip(("+", *node.value), node.parts, strict=True)
        return [(-weight if sign == "-" else weight, term) for sign, part in signed for weight, term in _weighted(part)]
    if node.kind == "arithmetic" and node.value == ("*",):
        for factor, term in (node.parts, node.parts[::-1]):
            if factor.kind == "number":
                return [(factor.value * weight, inner) for weight, inner in _weighted(term)]
    return [] if node.kind == "number" else [(1.0, node)]


def _priorities(speaker: Speaker, preference: Node) -> list[tuple[Node, bool]]:
    """What is preferred, first to last, and whether low. A weight that outweighs all that follows is a priority."""

    def span(node: Node) -> float:
        if node.kind in CONDITIONS or speaker.is_yes_or_no(node):
            return 1
        low, high = entries(speaker.data, "bounds").get(node.value, (0, USUAL_SPAN))
        return float(high - low)

    terms = sorted((each for each in _weighted(preference) if each[0]), key=lambda each: -abs(each[0]))
    if terms and all(abs(first) > abs(weight) * span(term) for (first, _), (weight, term) in pairwise(terms)):
        return [(term, weight < 0) for weight, term in terms]
    return [(preference.parts[0], True)] if preference.kind == "minus" else [(preference, False)]


def wish(speaker: Speaker, node: Node, is_lowest: bool) -> str:
    """The move that has the highest or the lowest of a number, such as "the truest card"."""
    if node.kind == "word" and (words := entry(speaker.data, "lowest" if is_lowest else "highest", node.value)):
        return words
    if node.kind in CONDITIONS or speaker.is_yes_or_no(node):
        return phrase("a move where {condition}", condition=speaker.condition(as_tests(node, is_lowest)))
    if is_lowest:
        return phrase("the move where {number} is lowest", number=speaker.noun(node))
    return phrase("the move where {number} is highest", number=speaker.noun(node))


def plain_order(data: GameNaming, action: str) -> str:
    """An action as an order, such as "play a card"."""
    if action.startswith(HOLE):
        return phrase("make the chosen move")
    known = entry(data, "order", action) or entry(data, "action", action)
    return known or phrase("{action}", action=lexicon.spaced(action))


def _with_object(speaker: Speaker, action: str, test: Node) -> str:
    """An order that says a test too, such as "play a wild" or "challenge the leader". Empty if there is none."""
    orders = entries(speaker.data, "order")
    if key := speaker.key_for(test, orders, f"{action} "):
        return tr(orders[key])
    if test.kind == "test" and all(map(speaker.is_seat, test.parts)):
        for role, other in (test.parts, test.parts[::-1]):
            if words := entry(speaker.data, "order", f"{action} {role.value} {test.value} *"):
                return filled_in(words, who=speaker.seats(other.value))
    return ""


def _is_about_the_move(data: GameNaming, test: Node) -> bool:
    """Whether a test may tell an action's moves apart. Of a game's features, all such have a `highest`, or labels."""
    words = [node.value for node in test.walk() if node.kind == "word"]
    return any(
        word in entries(data, "highest") or word not in entries(data, "condition").keys() | entries(data, "feature")
        for word in words
    )


def _timed(speaker: Speaker, order: str, tests: list[Node], is_only: bool) -> str:
    if len(tests) == 1 and (reached := speaker.growing(tests[0])):
        if is_only:
            return phrase("{order} only once {condition}", order=order, condition=reached)
        return phrase("{order} once {condition}", order=order, condition=reached)
    condition = speaker.condition(joining(True, tests))
    if is_only:
        return phrase("{order} only when {condition}", order=order, condition=condition)
    return phrase("{order} when {condition}", order=order, condition=condition)


def _order(speaker: Speaker, rule: ParsedRule, tests: list[Node], wishes: list[str]) -> tuple[str, bool]:
    """A rule's order, which takes from the lists what it says itself, and whether that was the first wish."""
    for test in tests * (rule.mode != "only"):  # "only" must cover every test
        if order := _with_object(speaker, rule.action, test):
            tests.remove(test)
            return order, False
    order = entry(speaker.data, "order", f"{rule.action} *")
    if order and rule.preference and not any(_is_about_the_move(speaker.data, test) for test in tests):
        first, _ = _priorities(speaker, rule.preference)[0]
        # A wish for a yes or a no is no order: "lay a marked card" would not say what to do without one.
        if first.kind == "word" and not speaker.is_yes_or_no(first) and first.value in entries(speaker.data, "highest"):
            return filled_in(order, choice=wishes.pop(0)), True
    return plain_order(speaker.data, rule.action), False


def rule_words(speaker: Speaker, rule: ParsedRule, insists: bool = True) -> str:
    """A rule as an instruction, in lower case. With `insists`, one with no condition says "whenever you can"."""
    tests = [test for test in conjuncts(rule.condition) if test != Node("number", 1.0)]
    wishes = [wish(speaker, *each) for each in _priorities(speaker, rule.preference)] if rule.preference else []
    draw = next((test for test in tests if test.kind == "call" and rule.mode != "never"), None)
    tests = [test for test in tests if test is not draw]
    words, is_choosing = _order(speaker, rule, tests, wishes)
    share, is_only = speaker.share(draw.parts[0]) if draw else "", rule.mode == "only"
    if rule.mode == "never":
        words = phrase("never {order}", order=words)
    elif share and is_only and not tests:
        words = phrase("{order} only {share} of the time", order=words, share=share)
    elif share and not is_only:
        words = phrase("{order} {share} of the time", order=words, share=share)
    elif insists and not tests:
        words = phrase("{order} whenever you can", order=words)
    if tests:
        words = _timed(speaker, words, tests, is_only)
    if tests and share and is_only:
        words = phrase("{rule}, and then {share} of the time", rule=words, share=share)
    if not wishes:
        return words
    wanted = wishes[0]
    for each in wishes[1:]:
        wanted = phrase("{first} and then {second}", first=wanted, second=each)
    if is_choosing:
        return phrase("{rule}, and in a tie go for {wish}", rule=words, wish=wanted)
    return phrase("{rule}, going for {wish}", rule=words, wish=wanted)


def are_rules(data: GameNaming, rules: list[ParsedRule] | None) -> bool:
    """Whether parsed text is made of a game's rules, and is not a label that only looks so."""

    def is_rule(rule: ParsedRule) -> bool:
        is_action = (
            rule.action in entries(data, "action") or lexicon.description(data, "action", rule.action) is not None
        )
        return is_action or rule.action.startswith(HOLE) or bool(rule.condition or rule.preference or rule.mode != "do")

    return bool(rules) and all(map(is_rule, rules or ()))


def rule_list(data: GameNaming, text: str, values: Mapping[str, float] | None = None) -> list[str]:
    """Each rule of a text as an instruction, in lower case. Empty if the text is not made of rules."""
    rules, speaker = parse_rules(text, values), Speaker(data)
    if not rules or not are_rules(data, rules):
        return []
    return [
        phrase("the rule that is varied")
        if rule == ParsedRule("do", rule.action, None, None) and rule.action.startswith(HOLE)
        else rule_words(speaker, rule)
        for rule in rules
    ]


def rule_name(data: GameNaming, text: str, values: Mapping[str, float] | None = None) -> str:
    """One or more text rules as a sentence without its full stop. Text that is no rule stays as it is.

    It also takes the names under which firings are counted. `values` has those of the rules' parameters.
    """
    rule, _, number = text.partition(" #")
    if not (said := rule_list(data, rule.removesuffix(OTHERWISE), values)):
        return text
    words = capital(phrase("; ").join(said))
    if rule.endswith(OTHERWISE):
        words = phrase("{rule} (times that it forbade the move)", rule=words)
    return phrase("{rule} (copy {number})", rule=words, number=number) if number.isdigit() else words
