"""A guide's rules in plain words.

A game's `names.toml` words its tests under [condition], by the whole test or by its feature, and its preferences under
[highest] and [lowest]. `*` is any feature without a name, and `card|cards` the word for one and for any other number.
"""

import re

from montecard.reports.phrases.names import capital, human, names_in
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, tr, tr_in
from montecard.sim.parsing.values import written

_NUMBERED = re.compile(r"(\w+)\|(\w+)")


def _amount(test: Data, is_count: bool) -> str:
    sign, number = test["sign"], written(test["value"])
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


def has_name(data: Data, word: str) -> bool:
    return any(word in names_in(data["game"]).get(kind, {}) for kind in ("action", "feature"))


def _condition(data: Data, test: Data) -> str:
    phrases, feature = names_in(data["game"]).get("condition", {}), test["feature"]
    if whole := phrases.get(f"{feature} {test['sign']} {test['label'] or written(test['value'])}"):
        return tr(whole)
    if not has_name(data, feature) and (whole := phrases.get(f"* {test['sign']} {written(test['value'])}")):
        return tr(whole, feature=feature)
    if feature not in phrases:
        return tr("{feature} is {amount}", feature=human(data, "feature", feature), amount=_amount(test, False))
    words = tr(phrases[feature], amount=_amount(test, "|" in phrases[feature]))
    return _NUMBERED.sub(r"\1" if test["value"] == 1 else r"\2", words)


def _conditions(data: Data, tests: list[Data]) -> str:
    first, *others = (_condition(data, test) for test in tests)
    if len(others) > 1:
        return tr_in("conditions", "{first}, {second} and {third}", first=first, second=others[0], third=others[1])
    return tr_in("conditions", "{first} and {second}", first=first, second=others[0]) if others else first


def _preference(data: Data, preference: Data) -> str:
    feature, is_lowest = preference["feature"], preference["lowest"]
    if words := names_in(data["game"]).get("lowest" if is_lowest else "highest", {}).get(feature):
        return tr(words)
    name = human(data, "feature", feature)
    return tr("the lowest {feature}", feature=name) if is_lowest else tr("the highest {feature}", feature=name)


def _order(action: str, mode: str, conditions: str) -> str:
    if not conditions:
        return (
            tr("Never {action}.", action=action)
            if mode == "never"
            else tr("Always {action} if you can.", action=action)
        )
    words = {"action": action, "conditions": conditions}
    if mode == "never":
        return tr("Do not {action} if {conditions}.", **words)
    if mode == "only":
        return tr("If {conditions}, {action}, and otherwise do not.", **words)
    return tr("If {conditions}, {action}.", **words)


def in_words(data: Data, rule: Data) -> str:
    """`rule` is an entry of a guide's `advice`."""
    action, wishes = human(data, "action", rule["action"]), [_preference(data, each) for each in rule["prefer"]]
    wish = tr("{first}, and then {second}", first=wishes[0], second=wishes[1]) if wishes[1:] else "".join(wishes)
    if wish and not rule["tests"] and not rule["has_rivals"]:
        return tr("When you {action}, go for {wish}.", action=action, wish=wish)
    if rule["mode"] == "do" and rule["tests"] and not (rule["has_rivals"] or rule["narrows"]):
        return capital(
            tr("If {conditions}, {action} as usual.", conditions=_conditions(data, rule["tests"]), action=action)
        )
    order = _order(action, rule["mode"], _conditions(data, rule["tests"]) if rule["tests"] else "")
    return capital(joined(order, tr("Go for {wish}.", wish=wish) if wish else ""))
