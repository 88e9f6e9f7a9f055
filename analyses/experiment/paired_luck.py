"""Paired luck: fresh random numbers for each of a player's decisions, for comparing strategies on the same deals.

In a run, a rule that draws a random number, or spares its base one, shifts all of that seat's numbers from then on. Two
strategies would then move differently by luck alone. With paired luck they differ only where their choices do, and
their games tend to come together again afterwards. Each strategy makes each move just as often as it does in a run.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from montecard.sim.compiler.lazy import address_once
from montecard.sim.engine.forking import WholeWord
from montecard.sim.kernel.records import Record, RecordField, address_of, nested, record_at, whole
from montecard.sim.kernel.streams import Stream, mix, subkey
from montecard.sim.model.game import BaseView, Game
from montecard.sim.model.programs import CompiledPolicy, Link, Nothing, ask, layered
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.crowd.draws import Drawn
from montecard.strategies.text.policy import TextPolicy

ROUND = "round"  # the field of a view, if it has one, with which the count of decisions starts afresh


class DecisionStream(Record):
    """A random stream that remembers the position at which the present decision's numbers begin."""

    stream: Stream = nested(Stream)
    start: int = whole()


class PairedMemory(Record):
    """The memory of the layer that gives each decision its own random numbers."""

    luck: DecisionStream = nested(DecisionStream)
    label: int = whole("of the last decision. It only ever rises, so that no numbers are used twice")


class LuckParams(Record):
    """The parameters of either layer of this module."""

    base: Link = nested(Link)
    number: int = whole("the offset of the view's round, or the label of the numbers to rewind to; 0 for none")


def _decide(view: BaseView, own: LuckParams, memory: PairedMemory, rng: Stream) -> int:
    # Games that differed in one round are in step again in the next, however many decisions that round took.
    this_round = record_at(WholeWord, address_of(view) + own.number).value & 0xFFFFFF if own.number else 0
    luck, memory.label = memory.luck, max(memory.label + 1, this_round << 32)
    luck.stream.key = rng.key
    luck.stream.position = luck.start = subkey(mix(rng.key), memory.label)
    return ask(own.base, view, memory, 0, luck.stream)


def _rewind(view: BaseView, own: LuckParams, memory: Nothing, rng: Stream) -> int:
    start = record_at(DecisionStream, address_of(rng)).start
    rng.position = subkey(start, own.number) if own.number else start
    return ask(own.base, view, memory, 0, rng)


def _layer(choose: Callable[..., int], memory: Any, number: int, base: CompiledPolicy) -> CompiledPolicy:
    own = LuckParams()
    own.number = number
    address = address_once(choose, BaseView, LuckParams, memory, Stream)
    return layered(CompiledPolicy(address, bytes(own), memory.nbytes), 0, base)


@dataclass(frozen=True)
class _Rewound(PolicyWrapper):
    """Restarts the decision's random numbers for its base, or with a `label` gives others. It needs `PairedLuck`."""

    base: Policy
    label: int = 0

    @property
    def identity(self) -> object:
        return {"rewound": self.label, "base": self.base.identity}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.base.parameters

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        return {name: [LuckParams.nbytes + at for at in places] for name, places in self.base.places(game).items()}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        return _layer(_rewind, Nothing, self.label, base)


@dataclass(frozen=True)
class PairedLuck(PolicyWrapper):
    """Gives its base a fresh random stream at each decision."""

    base: Policy

    @property
    def identity(self) -> object:
        return {"paired luck": self.base.identity}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        field = game.view.layout.get(ROUND)
        offset = field.offset if field and field.item is np.int64 and field.length is None else 0
        return _layer(_decide, PairedMemory, offset, base)


def _with_rules_apart(policy: Policy) -> Policy:
    """The policy, with separate random numbers for any rules that call `chance` before their base is asked."""
    if not isinstance(policy, TextPolicy | Drawn):
        return policy
    base = _with_rules_apart(policy.base)
    rules = policy.script.rules if isinstance(policy, TextPolicy) and not policy.asked_always else ()
    if isinstance(policy, TextPolicy) and any(node[:2] == ("call", "chance") for rule in rules for node in rule.nodes):
        return _Rewound(replace(policy, base=_Rewound(base)), policy.rule_count)
    return replace(policy, base=base)


def with_paired_luck(policy: Policy) -> Policy:
    """The policy as it plays in a set-up with paired luck."""
    return PairedLuck(_with_rules_apart(policy))
