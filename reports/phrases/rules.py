"""A guide's rules in plain words.

A game's `names.toml` has these tables for them:

    [condition]          a test, by the whole test or by its feature. `*` is any feature without a name, and
                         `card|cards` the word for one and for any other number
    [highest] [lowest]   a preference
    [order]              an action: alone, with one test ("lay a fat mouse"), or with `*` for a preference
    [term]               by feature, a sentence that explains a word
"""

import re

from montecard.analyses.results.players import GuidePreference, GuideResult, GuideRule, GuideTest
from montecard.reports.page import Finding, say
from montecard.reports.phrases.names import capital, display_name, names_in
from montecard.sim.language import joined, msg, tr, tr_in
from montecard.sim.parsing.values import format_value

_NUMBERED = re.compile(r"(\w+)\|(\w+)")


def _amount(test: GuideTest, is_count: bool) -> str:
    sign, number = test["sign"], format_value(test["value"])
    if test["label"] or sign == "!=":
        label = tr(test["label"].replace("_", " ")) if test["label"] else number
        return label if sign == "==" else tr_in("amount", "not {label}", label=label)
    if sign == ">=":
        return tr_in("amount", "at least {number}", number=number)
    if is_count and test["value"] == 0:
        return tr_in("amount", "no")
    if sign == "<=":
        return tr_in("amount", "at most {number}", number=number)
    return tr_in("amount", "exactly {number}", number=number) if is_count else number


def has_name(data: GuideResult, word: str) -> bool:
    """Whether an action or a feature has a display name."""
    return any(word in names_in(data["game"])[kind] for kind in ("action", "feature"))


def _text(test: GuideTest) -> str:
    return f"{test['feature']} {test['sign']} {test['label'] or format_value(test['value'])}"


def _condition(data: GuideResult, test: GuideTest) -> str:
    phrases, feature = names_in(data["game"])["condition"], test["feature"]
    if whole := phrases.get(_text(test)):
        return tr(whole)
    if not has_name(data, feature) and (whole := phrases.get(f"* {test['sign']} {format_value(test['value'])}")):
        return tr(whole, feature=feature)
    if feature not in phrases:
        return tr("{feature} is {amount}", feature=display_name(data, "feature", feature), amount=_amount(test, False))
    words = tr(phrases[feature], amount=_amount(test, "|" in phrases[feature]))
    return _NUMBERED.sub(r"\1" if test["value"] == 1 else r"\2", words)


def _conditions(data: GuideResult, tests: list[GuideTest]) -> str:
    if not tests:
        return ""
    first, *others = (_condition(data, test) for test in tests)
    if len(others) > 1:
        return tr_in("conditions", "{first}, {second} and {third}", first=first, second=others[0], third=others[1])
    return tr_in("conditions", "{first} and {second}", first=first, second=others[0]) if others else first


def _preference(data: GuideResult, preference: GuidePreference) -> str:
    feature, is_lowest = preference["feature"], preference["lowest"]
    if words := names_in(data["game"])["lowest" if is_lowest else "highest"].get(feature):
        return tr(words)
    name = display_name(data, "feature", feature)
    return tr("the lowest {feature}", feature=name) if is_lowest else tr("the highest {feature}", feature=name)


def _plain_order(data: GuideResult, action: str) -> str:
    if order := names_in(data["game"])["order"].get(action):
        return tr(order)
    if has_name(data, action):
        return display_name(data, "action", action)
    return tr_in("an order to make a move", "{action}", action=action)


def _order(data: GuideResult, rule: GuideRule) -> tuple[str, list[GuideTest], list[str]]:
    """A rule's instruction in words, with the tests and preferences that the instruction does not express."""
    orders, action, tests = names_in(data["game"])["order"], rule["action"], rule["tests"]
    wishes = [_preference(data, each) for each in rule["prefer"]]
    for test in tests:
        if order := orders.get(f"{action} {_text(test)}"):
            return tr(order), [each for each in tests if each is not test], wishes
    # A wish for a yes or a no is no order: "lay a marked card" would not say what to do without one.
    is_ranking = wishes and f"{rule['prefer'][0]['feature']} == 0" not in names_in(data["game"])["condition"]
    if is_ranking and f"{action} *" in orders:
        return tr(orders[f"{action} *"], choice=wishes[0]), tests, wishes[1:]
    return _plain_order(data, action), tests, wishes


def _sentence(rule: GuideRule, last: GuideRule | None, order: str, when: str) -> str:
    """An instruction as a sentence. `last` is the previous rule, if that is for the same kind of decision."""
    if when:
        return tr("If {conditions}, {order}.", conditions=when, order=order)
    if last and last["mode"] != "never":
        is_struck = last["mode"] == "only" and last["action"] == rule["action"]
        return tr("If you must, {order}.", order=order) if is_struck else tr("Otherwise, {order}.", order=order)
    return tr_in("an order as a sentence", "{order}.", order=order)


def _in_words(data: GuideResult, rule: GuideRule, last: GuideRule | None) -> str:
    order, tests, wishes = _order(data, rule)
    is_choosing = len(wishes) < len(rule["prefer"])
    when, which = (_conditions(data, [test for test in tests if test["narrows"] == at]) for at in (False, True))
    if when and which and not is_choosing:  # one "if" is enough
        when, which = "", _conditions(data, tests)
    if rule["mode"] == "never":
        order = tr("do not {order}", order=order) if tests else tr("never {order}", order=order)
    elif not (rule["has_rivals"] or rule["prefer"] or any(test["narrows"] for test in rule["tests"])):
        order = tr("{order} as usual", order=order)
    elif not tests and (not last or last["mode"] == "never") and (rule["has_rivals"] or rule["tests"]):
        order = tr("whenever you can, {order}", order=order)
    if which:
        said = msg("{order}, as long as {conditions}") if is_choosing else msg("{order} if {conditions}")
        order = tr(said, order=order, conditions=which)
    sentences = [capital(_sentence(rule, last, order, when))]
    if wishes and not is_choosing:
        sentences.append(tr("Go for {wish}.", wish=wishes.pop(0)))
    sentences += [tr("In a tie, go for {wish}.", wish=wish) for wish in wishes]
    if rule["mode"] == "only":
        plain = _plain_order(data, rule["action"])
        sentences.append(tr("In any other case, do not {order} unless you must.", order=plain))
    return joined(*sentences)


def gist(data: GuideResult, rule: GuideRule) -> str:
    """A few words that tell a rule from the others, for a chart."""
    order = _order(data, rule)[0]
    return tr("do not {order}", order=order) if rule["mode"] == "never" else order


def in_words(data: GuideResult) -> list[str]:
    """Each rule of a guide, in plain words."""
    rules = data["advice"]
    return [
        _in_words(data, rule, last if last and last["decision"] == rule["decision"] else None)
        for last, rule in zip([None, *rules], rules, strict=False)
    ]


def terms(data: GuideResult) -> list[Finding]:
    """Sentences that explain the words in a guide's rules."""
    known = names_in(data["game"])["term"]
    return list(dict.fromkeys(say("term", known[word]) for word in data["meanings"] if word in known))
