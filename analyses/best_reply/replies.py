"""The candidates of a search, or replies: a strategy with changed parameters and simple text rules on top.

`RulesPolicy` plays such rules without waiting for the compiler.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from montecard.analyses.best_reply.decision_log import MOVES
from montecard.analyses.comparison.space import is_bounded
from montecard.sim.engine.moments import Tally
from montecard.sim.kernel.records import RecordField
from montecard.sim.model.game import Game
from montecard.sim.model.parts import FieldFeature
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parsing.values import format_value
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.text.interpreter import encode, interpreted_program
from montecard.strategies.text.policy import TextPolicy
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.vocabulary import features_of, labels_of

MOST_RULES, MOST_TESTS = 8, 3
DO, ONLY, NEVER = "do", "only", "never"

FEW_VALUES, FEW_TESTS = 6, 24
LARGEST_FIELD = 100_000
CUTS = (0.03, 0.15, 0.35, 0.5, 0.65, 0.85, 0.97)  # the quantiles at which a feature with more values is first cut
MOST_LEVELS = 40
LEADS = (10, 100, 1000)


class FeatureTest(NamedTuple):
    """A comparison of one feature with a value. `sign` is >=, <=, == or !=."""

    feature: str
    sign: str
    value: float

    def label(self, game: Game) -> str | None:
        names = {value: word for word, value in labels_of(game).get(self.feature, {}).items() if word.isidentifier()}
        return names.get(int(self.value))

    def text(self, game: Game) -> str:
        return f"{self.feature} {self.sign} {self.label(game) or format_value(self.value)}"


class SimpleRule(NamedTuple):
    """A text rule with a few tests. Of moves that pass, it prefers a high value of `prefer`, or a low one if `low`.

    The feature `then` breaks ties. For that, `prefer` counts `lead` times as much.
    """

    action: str
    mode: str = DO
    tests: tuple[FeatureTest, ...] = ()
    prefer: str = ""
    low: bool = False
    then: str = ""
    then_low: bool = False
    lead: int = 1

    @property
    def weights(self) -> list[tuple[str, int]]:
        """The features in its preference, each with its weight."""
        both = (self.prefer, -self.lead if self.low else self.lead), (self.then, -1 if self.then_low else 1)
        return [each for each in both if each[0]]

    def tests_in_order(self, game: Game) -> list[FeatureTest]:
        """The tests, with those of the view first, so that they are evaluated once and not for each move."""
        return sorted(self.tests, key=lambda test: bool(features_of(game)[test.feature].actions))

    def text(self, game: Game) -> str:
        condition = " and ".join(test.text(game) for test in self.tests_in_order(game))
        when = f" {'only ' * (self.mode == ONLY)}when {condition}" if condition else ""
        prefer = f" prefer {'-' * self.low}{self.prefer}" if self.prefer else ""
        if self.then:
            prefer = f" prefer {self.weights[0][1]} * {self.prefer} {'-' if self.then_low else '+'} {self.then}"
        return f"{'never ' * (self.mode == NEVER)}{self.action}{when}{prefer}"


@functools.lru_cache(maxsize=16_384)
def _encoded(game: Game, rule: SimpleRule) -> bytes:
    """A rule for the interpreter. It is read from its text, so that the search judges just what it will print."""
    return b"".join(encode(game, each, {}) for each in read_script(game, rule.text(game)).rules)


@dataclass(frozen=True)
class RulesPolicy(PolicyWrapper):
    """Interpreted rules over a base strategy, for a search's own use. Its `spec` omits the rules."""

    rules: tuple[SimpleRule, ...]
    base: Policy

    @property
    def identity(self) -> object:
        asking = {"asked_always": True} if self.asked_always else {}
        return {"table": repr(self.rules), "base": self.base.identity, **asking}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        return interpreted_program(game, b"".join(_encoded(game, rule) for rule in self.rules), base, self.asked_always)


def text_policy(game: Game, rules: Sequence[SimpleRule], base: Policy) -> Policy:
    """The rules over a base as a text strategy, which is what a user gets."""
    text = "; ".join(rule.text(game) for rule in rules)
    return TextPolicy(f"{base.spec} but {text}", read_script(game, text), {}, base) if text else base


@dataclass(frozen=True)
class Reply:
    """What a search has changed in its starting strategy: some parameters, and the rules laid over it."""

    parameters: tuple[tuple[str, float], ...] = ()
    rules: tuple[SimpleRule, ...] = ()

    @property
    def size(self) -> int:
        """The reply's complexity: a weighted count of its parameters, rules, tests and preferences."""
        sizes = [2 + len(rule.tests) + len(rule.weights) + (rule.mode == ONLY) for rule in self.rules]
        return len(self.parameters) + sum(sizes)

    def with_rule(self, place: int, *rules: SimpleRule) -> "Reply":
        """The reply with the rule at index `place` replaced by `rules`, or removed if none are given."""
        return replace(self, rules=(*self.rules[:place], *rules, *self.rules[place + 1 :]))


def simpler(reply: Reply) -> Iterator[Reply]:
    """Each variant of a reply that lacks one of its parts."""
    for left_out in reply.parameters:
        yield replace(reply, parameters=tuple(each for each in reply.parameters if each != left_out))
    for place, rule in enumerate(reply.rules):
        yield reply.with_rule(place)
        for test in rule.tests:
            tests = tuple(each for each in rule.tests if each != test)
            mode = DO if rule.mode == ONLY and not tests else rule.mode
            yield reply.with_rule(place, rule._replace(tests=tests, mode=mode))
        if rule.then:
            one = rule._replace(then="", then_low=False, lead=1)
            yield reply.with_rule(place, one)
            yield reply.with_rule(place, one._replace(prefer=rule.then, low=rule.then_low))
        elif rule.prefer:
            yield reply.with_rule(place, rule._replace(prefer="", low=False))
        if rule.mode == ONLY:
            yield reply.with_rule(place, rule._replace(mode=DO))


def _quantiles(counts: Mapping[float, int], shares: Sequence[float]) -> list[float]:
    values = sorted(counts)
    below = np.cumsum([counts[value] for value in values])
    return sorted({values[place] for place in np.searchsorted(below, np.array(shares) * below[-1])})


def _nearby(field: RecordField, value: float) -> list[float]:
    """Other values for a parameter, near and far."""
    if field.item is np.int64 or not is_bounded(field):
        others = [value - 2, value - 1, value + 1, value + 2, value / 2, value * 2, value * 0.8, value * 1.25, 0]
    else:
        others = [value + share * (field.high - field.low) for share in (-0.4, -0.15, -0.05, 0.05, 0.15, 0.4)]
    rounded = [round(other) if field.item is np.int64 else float(f"{other:.2g}") for other in others]
    return sorted({min(max(other, field.low), field.high) for other in rounded} - {value})


def _tells(game: Game, feature: str, counts: Mapping[float, int]) -> bool:
    """Whether a feature is worth testing. A field of the view that gets very large is a set of bits, and is not."""
    is_set = isinstance(features_of(game)[feature], FieldFeature) and max(map(abs, counts)) > LARGEST_FIELD
    return len(counts) > 1 and not is_set


class Neighbourhood:
    """The changes to a reply that are worth trying, from a survey of the values that each action's features take."""

    def __init__(
        self,
        game: Game,
        survey: Tally,
        parameters: Mapping[str, tuple[RecordField, float]],
        most_rules: int = MOST_RULES,
    ) -> None:
        self.game, self.parameters, self.most_rules = game, parameters, most_rules
        seen: dict[str, dict[str, dict[float, int]]] = {}
        for key in sorted(survey.keys() - {"decisions"}):
            action, feature, value = key.split(" ")
            if math.isfinite(float(value)):
                seen.setdefault(action, {}).setdefault(feature, {})[float(value) + 0.0] = survey[key][0]
        has_choice = {action: max(features.pop(MOVES)) > 1 for action, features in seen.items()}
        self.seen = {
            action: {feature: counts for feature, counts in features.items() if _tells(game, feature, counts)}
            for action, features in seen.items()
        }
        self.tests = {
            action: [test for each in features.items() for test in self._cuts(*each)]
            for action, features in self.seen.items()
        }
        self.preferences = {
            action: [(word, low) for word in features if features_of(game)[word].actions for low in (False, True)]
            * has_choice[action]
            for action, features in self.seen.items()
        }

    def _cuts(self, feature: str, counts: Mapping[float, int]) -> list[FeatureTest]:
        values = sorted(counts)
        if features_of(self.game)[feature].labels or len(values) == 2:
            return [FeatureTest(feature, sign, value) for value in values for sign in ("==", "!=")[: len(values) - 1]]
        few = len(values) <= FEW_VALUES
        places = sorted({max(values.index(cut), 1) for cut in (values if few else _quantiles(counts, CUTS))})
        tests = [FeatureTest(feature, ">=", values[at]) for at in places]
        tests += [FeatureTest(feature, "<=", values[at - 1]) for at in places]
        return tests + [FeatureTest(feature, "==", value) for value in values[1:-1] if few]

    def new_rules(self) -> list[SimpleRule]:
        """The rules to start from. Each has one test or preference at most; or two tests, where an action has few."""
        rules = []
        for action, tests in self.tests.items():
            rules += [SimpleRule(action, DO), SimpleRule(action, NEVER)]
            rules += [SimpleRule(action, DO, (), *preference) for preference in self.preferences[action]]
            pairs = itertools.combinations(sorted(tests), 2) if len(tests) <= FEW_TESTS else ()
            conditions = [*((test,) for test in tests), *((a, b) for a, b in pairs if a.feature != b.feature)]
            rules += [SimpleRule(action, mode, condition) for condition in conditions for mode in (DO, ONLY, NEVER)]
        return rules

    def with_new_rule(self, reply: Reply, rules: Sequence[SimpleRule]) -> list[Reply]:
        fresh = [rule for rule in rules if rule not in reply.rules and len(reply.rules) < self.most_rules]
        return [replace(reply, rules=(rule, *reply.rules)) for rule in fresh]

    def narrowed(self, reply: Reply) -> Iterator[Reply]:
        """The replies with one more test in one rule."""
        for place, rule in enumerate(reply.rules):
            yield from (reply.with_rule(place, other) for other in self.with_one_more_test(rule))

    def with_one_more_test(self, rule: SimpleRule) -> Iterator[SimpleRule]:
        taken = {(test.feature, test.sign) for test in rule.tests}
        for test in self.tests[rule.action] if len(rule.tests) < MOST_TESTS else ():
            if (test.feature, test.sign) not in taken and (test.feature, "==") not in taken:
                yield rule._replace(tests=tuple(sorted([*rule.tests, test])))

    def lead(self, action: str, first: str, second: str) -> int:
        """A power of ten by which one feature outweighs any difference in another; 0 if none up to 1000 does."""
        major, minor = (sorted(self.seen[action].get(word, ())) for word in (first, second))
        if len(major) < 2:
            return 0
        least = 2 * (minor[-1] - minor[0]) / min(np.diff(major))
        return next((lead for lead in LEADS if lead > least), 0)

    def adjusted(self, reply: Reply) -> Iterator[Reply]:
        """The replies with another value for one parameter, test or preference, or one rule moved or made stricter."""
        for name, (field, usual) in self.parameters.items():
            changed = dict(reply.parameters)
            for value in _nearby(field, changed.pop(name, usual)):
                parameters = changed if value == usual else changed | {name: value}
                yield replace(reply, parameters=tuple(sorted(parameters.items())))
        for place, rule in enumerate(reply.rules):
            yield from (reply.with_rule(place, other) for other in self._variants(rule))
            rest = reply.with_rule(place).rules
            yield from (replace(reply, rules=rules) for rules in ((rule, *rest), (*rest, rule)))

    def shifted(self, rule: SimpleRule, steps: int) -> Iterator[SimpleRule]:
        """Variants of a rule with one test's number moved by up to `steps` of the values that its feature takes."""
        for test in rule.tests:
            counts = self.seen.get(rule.action, {}).get(test.feature, {})
            shares = np.linspace(0, 1, MOST_LEVELS).tolist()
            levels = sorted(counts) if len(counts) <= MOST_LEVELS else _quantiles(counts, shares)
            lower = [each for each in levels if each < test.value]
            higher = [each for each in levels if each > test.value]
            for value in (*lower[-steps:], *higher[:steps]):
                tests = tuple(each._replace(value=value) if each == test else each for each in rule.tests)
                yield rule._replace(tests=tests)

    def _variants(self, rule: SimpleRule) -> Iterator[SimpleRule]:
        yield from self.shifted(rule, 3)
        if rule.mode != NEVER:
            yield from (rule._replace(prefer=word, low=low) for word, low in self.preferences[rule.action])
        if rule.mode == DO and rule.tests:
            yield rule._replace(mode=ONLY)
