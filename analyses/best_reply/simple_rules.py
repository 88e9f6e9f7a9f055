"""The text rules that a search for a reply can write, and a policy that plays them without waiting for the compiler."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parsing.values import format_value
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.text.interpreter import encode, interpreted_program
from montecard.strategies.text.policy import TextPolicy
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.vocabulary import features_of, labels_of

MOST_RULES, MOST_TESTS = 8, 3
DO, ONLY, NEVER = "do", "only", "never"


class FeatureTest(NamedTuple):
    """A test of one feature. `sign` is >=, <=, == or !=."""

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
        """Its tests, with those of the view first, where they are made once and not for each move."""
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
    """Rules over a base, for a search's own use: its `spec` leaves them out."""

    rules: tuple[SimpleRule, ...]
    base: Policy

    @property
    def identity(self) -> object:
        return {"table": repr(self.rules), "base": self.base.identity}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        return interpreted_program(game, b"".join(_encoded(game, rule) for rule in self.rules), base)


def text_policy(game: Game, rules: Sequence[SimpleRule], base: Policy) -> Policy:
    """The rules over a base as a text strategy, which is what a user gets."""
    text = "; ".join(rule.text(game) for rule in rules)
    return TextPolicy(f"{base.spec} but {text}", read_script(game, text), {}, base) if text else base
