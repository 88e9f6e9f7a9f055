"""The policy of a text strategy: its rules decide first, and another strategy (its base) decides the rest."""

import contextlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.errors import InputError, PlayError, quoted, refusal
from montecard.sim.kernel.records import WORD, RecordField, address_of, record_at
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, CompiledPolicy, callback, layered
from montecard.strategies.built_in import ScriptedPolicy, strategies_of
from montecard.strategies.contract import Policy
from montecard.strategies.text.assemble import Assembly, assemble
from montecard.strategies.text.possible import can_hold
from montecard.strategies.text.rules import MAX_RULES, Script, TextRule, blaming, check_numbers
from montecard.strategies.text.tokens import LARGEST_NUMBER


@dataclass(frozen=True)
class TextPolicy(Policy):
    """Text rules laid over a base. `text` is their SPEC, and `values` has every parameter."""

    text: str
    script: Script
    values: Mapping[str, float]
    base: Policy

    def __post_init__(self) -> None:
        check_numbers(self.script, self.values)
        if self.rule_count > MAX_RULES:
            raise refusal(
                "over_limit",
                "{text} and its base have more than {max_rules} rules, the limit",
                text=quoted(self.text),
                max_rules=MAX_RULES,
            )

    @property
    def rule_count(self) -> int:
        own = len(self.script.statements) - len(self.script.params)
        return own + (self.base.rule_count if isinstance(self.base, TextPolicy) else 0)

    @property
    def spec(self) -> str:
        return self.text

    @property
    def identity(self) -> Any:
        return {"rules": list(self.script.statements), "params": dict(self.values), "base": self.base.identity}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.script.params

    @property
    def asked_always(self) -> bool:
        return self.base.asked_always

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        """Finds each parameter's byte offsets, by assembling the rules with marker values that no rule can have."""
        marks = {name: LARGEST_NUMBER * (2 + number) for number, name in enumerate(self.values)}
        words = np.frombuffer(self._assembled(game, marks).params if self.script.rules else b"", np.float64)
        return {name: (WORD * np.flatnonzero(words == mark)).tolist() for name, mark in marks.items()}

    def program(self, game: Game) -> CompiledPolicy:
        return self._over(game, self.base.program(game))

    def uncompiled_program(self, game: Game, on_failure: Callable[[str], None]) -> CompiledPolicy:
        """The same rules, run as plain Python."""
        assembly = self._assembled(game, self.values)

        def choose(view: int, params: int, memory: int, rng: int) -> int:
            try:
                return assembly.kernel.choose(*map(record_at, assembly.kernel.layouts, (view, params, memory, rng)))
            except Exception as error:
                on_failure(self._failure(error, assembly, params))
                return FAILED

        return self._over(game, self.base.program(game), callback(choose))

    def explain_failure(self, game: Game, replay: Callable[[CompiledPolicy], None]) -> str | None:
        failures: list[str] = []
        if self.script.rules:
            with contextlib.suppress(PlayError):
                replay(self.uncompiled_program(game, failures.append))
        return failures[0] if failures else self.base.explain_failure(game, lambda base: replay(self._over(game, base)))

    def _assembled(self, game: Game, values: Mapping[str, float]) -> Assembly:
        built_in = strategies_of(game)[self.base.name] if isinstance(self.base, ScriptedPolicy) else None
        return assemble(game, self.script.rules, values, built_in, self.asked_always)

    def _over(self, game: Game, base: CompiledPolicy, entry: tuple[int, Any] | None = None) -> CompiledPolicy:
        if not self.script.rules:
            return base
        assembly = self._assembled(game, self.values)
        address, owner = entry or (assembly.kernel.address, None)
        counters = dict(zip(counter_names(self.script.rules, base), assembly.offsets, strict=True))
        return layered(CompiledPolicy(address, assembly.params, 0, counters, (owner,), fusible=True), 0, base)

    def _failure(self, error: Exception, assembly: Assembly, params: int) -> str:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "rule"]
        cause = f"{type(error).__name__}: {error}"
        if not frames:
            return tr("the game could not list its moves ({cause})", cause=cause)
        rule = self.script.rules[assembly.offsets.index(address_of(frames[0].f_locals["own"]) - params)]
        if isinstance(error, ZeroDivisionError) and not error.args:
            cause = tr('this divided by zero. Test the divisor first ("x > 0 and y / x > 2"), or divide by max(x, 1)')
        return f"{rule.line.place}: {cause}"


def _rules_in(policy: Policy) -> dict[str, tuple[TextRule, Mapping[str, float]]]:
    """The rules of all a strategy's layers, by their text, each with its layer's parameters."""
    if not isinstance(policy, TextPolicy):
        return {}
    return _rules_in(policy.base) | {rule.name: (rule, policy.values) for rule in policy.script.rules}


def refuse_idle_advice(game: Game, first: Policy, second: Policy, counts: Sequence[int]) -> None:
    """Refuses a comparison of two strategies whose difference can never apply.

    There are two cases: a rule that only one of them has contradicts itself, or they differ by one layer of rules, none
    of which can apply at these player counts. Other commands let these pass, since a sweep over a rule's numbers may
    well include such a point.
    """
    for own, other in ((first, second), (second, first)):
        theirs = _rules_in(other)
        added = [each for name, each in _rules_in(own).items() if name not in theirs]
        for rule, _ in added:
            if rule.condition and not can_hold(game, rule.condition):
                with blaming(rule.line):
                    raise refusal(
                        "never_applies", "this rule can never apply, since its condition is false whatever the cards"
                    )
        is_layer = isinstance(own, TextPolicy) and own.base.identity == other.identity
        is_live = (not rule.condition or can_hold(game, rule.condition, values, counts) for rule, values in added)
        if added and is_layer and not any(is_live):
            with blaming(added[0][0].line):
                message = tr("this rule can never apply with {players} players", players=", ".join(map(str, counts)))
                rule, values = added[0]
                if rule.condition and not can_hold(game, rule.condition, values):
                    message = tr("this rule can never apply with these values of its parameters")
                raise InputError(message, code="never_applies")


def counter_names(rules: tuple[TextRule, ...], base: CompiledPolicy) -> list[str]:
    """Each rule's text, numbered if it is there more than once."""
    taken, names = set(base.counters), []
    for rule in rules:
        name, number = rule.name, 1
        while name in taken:
            number += 1
            name = f"{rule.name} #{number}"
        taken.add(name)
        names.append(name)
    return names
