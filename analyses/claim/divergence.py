"""The effect where advice applies: in the games in which the first strategy makes a move that the second would not.

A claim's own games cannot show which those are. A rule that draws a random number, or spares its base one, shifts all
the luck that follows. So some games are played again with fresh luck for each decision, the same for both strategies,
while the second looks on. Games that never part are then the very same, and all the difference lies in the others.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import FIRST_LOOK, UNDECIDED, Bounds, SequentialTest
from montecard.analyses.experiment.question import Data, digest
from montecard.analyses.metrics.expressions import Expression, Term
from montecard.analyses.metrics.terms import TermTask, count_strays, term_games, term_rows
from montecard.analyses.stats.intervals import LEAST_SEEN, ConfidenceInterval, critical_value
from montecard.sim.engine.driver import FIRST_SEAT_STREAM, SEATING, block_key
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import WORD, Record, RecordField, address_of, nested, record_at, whole
from montecard.sim.kernel.streams import Stream, mix, subkey
from montecard.sim.model.game import BaseView, Game
from montecard.sim.model.programs import FAILED, Link, Nothing, Program, ask, layered
from montecard.sim.parallel.runner import BlockRange, Runner
from montecard.strategies.contract import Overlay, Plan
from montecard.strategies.crowd.draws import Drawn
from montecard.strategies.spec import Player
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.plan import TextPlan

# It plays as many blocks as the claim did, unless fewer give both of these.
ENOUGH_DIVERGENCES, ENOUGH_DECISIONS = 2000, 1_000_000
_NO_FIGURES = dict.fromkeys(("estimate", "low", "high", "value", "baseline"))
NEVER_PARTS: Data = {
    "applies": 0.0,
    "when_applies": {**_NO_FIGURES, "verdict": UNDECIDED, "too_rare": True, "parted": 0, "games": 0},
}


class DecisionStream(Record):
    """A stream that knows where the present decision's luck begins."""

    stream: Stream = nested(Stream)
    start: int = whole()


class ShadowParams(Record):
    player: Link = nested(Link)
    shadow: Link = nested(Link)
    keys: int = whole("the address of the sorted keys of all seats in the games being played; 0 with no onlooker")
    count: int = whole("of keys. A flag for each follows them")


class ShadowMemory(Record):
    rng: DecisionStream = nested(DecisionStream)
    decisions: int = whole()
    parted: int = whole()


class RewindParams(Record):
    base: Link = nested(Link)
    label: int = whole()


class KeyCell(Record):
    value: int = whole()


@kernel
def _flag(params: ShadowParams, key: int) -> None:
    """A strategy is not told which game it is in, but its stream's key names the block and the seat."""
    low, high = 0, params.count - 1
    while low < high:
        middle = (low + high) // 2
        if record_at(KeyCell, params.keys + middle * WORD).value < key:
            low = middle + 1
        else:
            high = middle
    if record_at(KeyCell, params.keys + low * WORD).value == key:
        record_at(KeyCell, params.keys + (params.count + low) * WORD).value = 1


def _play_shadowed(view: BaseView, params: ShadowParams, memory: ShadowMemory, rng: Stream) -> int:
    luck = memory.rng
    memory.decisions += 1
    luck.stream.key = rng.key
    luck.stream.position = luck.start = subkey(mix(rng.key), memory.decisions)
    move = ask(params.player, view, memory, 0, luck.stream)
    if params.keys and not memory.parted and move != FAILED:
        luck.stream.position = luck.start
        if ask(params.shadow, view, memory, 0, luck.stream) != move:
            memory.parted = 1
            _flag(params, rng.key)
    return move


def _rewind(view: BaseView, own: RewindParams, memory: Nothing, rng: Stream) -> int:
    start = record_at(DecisionStream, address_of(rng)).start
    rng.position = subkey(start, own.label) if own.label else start
    return ask(own.base, view, memory, 0, rng)


def _seat_keys(seed: int, first_block: int, keys: np.ndarray) -> None:
    for block in range(len(keys)):
        for seat in range(keys.shape[1]):
            keys[block, seat] = subkey(block_key(seed, first_block + block), FIRST_SEAT_STREAM + seat)


@functools.cache
def _compiled() -> tuple[int, int, Callable[..., None]]:
    from montecard.sim.compiler.graph import compiled, compiled_address

    params = compiled_address(_play_shadowed, (BaseView, ShadowParams, ShadowMemory, Stream))
    return params, compiled_address(_rewind, (BaseView, RewindParams, Nothing, Stream)), compiled(_seat_keys)


@dataclass(frozen=True)
class _Rewound(Overlay):
    """Its base gets the decision's luck from the start, or with a `label` other luck. It needs `_Shadowed`."""

    base: Plan
    label: int = 0

    @property
    def identity(self) -> Any:
        return self.base.identity

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.base.parameters

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        return {name: [RewindParams.nbytes + at for at in places] for name, places in self.base.places(game).items()}

    def over(self, game: Game, base: Program) -> Program:
        own = RewindParams()
        own.label = self.label
        return layered(Program(_compiled()[1], bytes(own), 0), 0, base)


def _with_common_rng(plan: Plan) -> Plan:
    """The plan, with luck of their own for any rules that draw before their base is asked."""
    if not isinstance(plan, TextPlan | Drawn):
        return plan
    base = _with_common_rng(plan.base)
    rules = plan.script.rules if isinstance(plan, TextPlan) and not plan.asked_always else ()
    if isinstance(plan, TextPlan) and any(node[:2] == ("call", "chance") for rule in rules for node in rule.nodes):
        return _Rewound(replace(plan, base=_Rewound(base)), plan.rule_count)
    return replace(plan, base=base)


@dataclass(frozen=True, eq=False)
class _Shadowed(Overlay):
    """`log` has a row of sorted keys, and a row that flags those of the games in which the shadow differed."""

    base: Plan
    shadow: Plan | None = None
    log: np.ndarray | None = None

    @property
    def identity(self) -> Any:
        return {"watched": self.base.identity}

    def over(self, game: Game, base: Program) -> Program:
        params = ShadowParams()
        if self.log is not None:
            params.keys, params.count = self.log.ctypes.data, self.log.shape[1]
        program = layered(Program(_compiled()[0], bytes(params), ShadowMemory.nbytes, {}, (self.log,)), 0, base)
        return layered(program, Link.nbytes, self.shadow.program(game)) if self.shadow else program


def _only(outcomes: Outcomes, kept: np.ndarray) -> Outcomes:
    """The other games are left with no winner, score, metric or event."""
    rows = outcomes.rows * kept[:, None]
    rows[:, SEATING] = outcomes.rows[:, SEATING]
    return replace(outcomes, rows=rows, trace=outcomes.trace[kept[outcomes.trace[:, 1]]])


@dataclass(frozen=True)
class DivergenceTask(TermTask):
    """Each term is added up over the games that parted alone, and the last term counts those."""

    @cached_property
    def key(self) -> str:
        return digest(["parting", super().key])

    @property
    def games_per_block(self) -> int:
        return 2 * len(self.setups[0].players)

    def sides(self, first_block: int, blocks: int, tally: Tally) -> list[np.ndarray]:
        seats, terms = len(self.setups[0].players), self.expression.terms[:-1]
        keys = np.zeros((blocks, seats), np.int64)
        _compiled()[2](self.setups[0].seed, first_block, keys)
        log = np.stack([np.sort(keys, axis=None), np.zeros(keys.size, np.int64)])
        own, rival = (_with_common_rng(setup.players[0].plan) for setup in self.setups)
        setups = [
            replace(setup, players=(Player(setup.players[0].name, plan), *setup.players[1:]))
            for setup, plan in zip(self.setups, (_Shadowed(own, rival, log), _Shadowed(rival)), strict=True)
        ]
        parts: list[list[np.ndarray]] = [[], []]
        for both in zip(*(term_games(setup, terms, first_block, blocks) for setup in setups), strict=True):
            games = sum(map(len, parts[0])) * seats + np.arange(len(both[0].rows))
            own_keys = keys[games // seats, both[0].seating.argmin(axis=1)]
            parted = log[1, np.searchsorted(log[0], own_keys)].astype(bool)
            for setup, outcomes, part in zip(setups, both, parts, strict=True):
                rows, singles = term_rows(setup, terms, _only(outcomes, parted))
                part.append(np.column_stack([rows[:, -len(terms) :], parted.reshape(-1, seats).sum(axis=1)]))
                count_strays(tally, [*singles, parted])
            add_to(tally, {"parted": [int(parted.sum())], "decisions": [int(both[0].metric("decisions").sum())]})
        return [np.vstack(part) for part in parts]


def _given_divergence(expression: Expression) -> Expression:
    """Each mean for one game becomes a mean for one game that parted."""
    parted = Node("term", len(expression.terms))

    def divided(node: Node) -> Node:
        if node.kind == "term":
            return Node("arithmetic", ("/",), (node, parted))
        return node if node.kind == "mean" else node._replace(parts=tuple(map(divided, node.parts)))

    return Expression(expression.text, divided(expression.tree), (*expression.terms, Term("parted", 0, yes_or_no=True)))


def _sharper(direct: ConfidenceInterval, test: SequentialTest, applies: float, reach: float) -> ConfidenceInterval:
    """A plain mean differs only in games that part, so the claim's own games, which may be far more, measure it too.

    `reach` is the half-width of the interval of `applies`, as a share of it.
    """
    whole = test.estimate
    if test.task.expression.tree.kind != "term" or not whole or whole.low is None or whole.high is None:
        return direct
    value = whole.value / applies
    low, high = whole.low / applies, whole.high / applies
    # Each end is moved only as a share of itself, so that it keeps its sign.
    low, high = min(low * (1 - reach), low * (1 + reach)), max(high * (1 - reach), high * (1 + reach))
    is_narrower = direct.low is not None and direct.high is not None and high - low < direct.high - direct.low
    return ConfidenceInterval(value, low, high) if is_narrower and reach < 1 else direct


def conditional_effect(runner: Runner, test: SequentialTest, bounds: Bounds, confidence: float) -> Data:
    """`applies` and `when_applies`, for a comparison of strategies that has been played."""
    task = DivergenceTask(test.task.setups, _given_divergence(test.task.expression), is_kept=False)
    (played,) = runner.play([BlockRange(task, 0, min(FIRST_LOOK, test.played.blocks))])
    while played.blocks and not runner.interrupted:
        (parted,), (decisions,) = played.tally["parted"], played.tally["decisions"]
        enough = max(ENOUGH_DIVERGENCES / max(parted, 1), ENOUGH_DECISIONS / max(decisions, 1))
        if (blocks := min(math.ceil(enough * played.blocks), test.played.blocks)) < 1.1 * played.blocks:
            break
        played.add(*runner.play([BlockRange(task, played.blocks, blocks)]))
    if runner.interrupted:
        return {"applies": None, "when_applies": None}
    (parted,), parted_blocks = played.tally["parted"], played.tally["filled"][-1]
    seats = len(task.setups[0].players)
    # Of a block's games, only those that part can add anything.
    sample = DeltaMethod(task, played.tally, parted / max(parted_blocks, 1) / seats)
    found, applies = sample.estimate(confidence), 2 * parted / sample.games
    effect = NEVER_PARTS["when_applies"] | {"parted": parted, "games": sample.games}
    if parted >= LEAST_SEEN and found and found.low is not None:
        reach = critical_value(confidence) * math.sqrt((1 - applies) * seats / parted)  # as if blocks parted whole
        best = _sharper(found, test, applies, reach).within(*test.sample.limits)
        (value, baseline), shift = sample.levels, (best.value - found.value) / 2
        effect |= dict(
            zip(_NO_FIGURES, (best.value, best.low, best.high, value + shift, baseline - shift), strict=True)
        )
        effect |= {"verdict": bounds.verdict(best, test.margin, True), "too_rare": False}
    return {"applies": applies, "when_applies": effect}
