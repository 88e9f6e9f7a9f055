"""The conditional effect of advice: its worth in the games in which it changes a move, where two strategies diverge.

A claim's own games cannot show which games those are. A rule that draws a random number, or spares its base strategy
one, shifts all the random numbers that follow. So some games are played again with a fresh random stream for each
decision, the same for both strategies, while the second strategy is asked what it would do (it shadows the first).
Games that never diverge are then identical on both sides.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import FIRST_LOOK, Bounds, SequentialTest
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics.expressions import Expression, Term
from montecard.analyses.metrics.terms import TermTask, count_strays, term_games, term_rows
from montecard.analyses.play.recorder import DecisionRecorder, with_first
from montecard.analyses.results.claim import UNDECIDED, WhenApplies
from montecard.analyses.stats.blocks import compiled_once
from montecard.analyses.stats.intervals import LEAST_SEEN, ConfidenceInterval, critical_value
from montecard.analyses.stats.sampling import BlockSample, play_until_precise
from montecard.sim.engine.driver import FIRST_SEAT_STREAM, SEATING, block_key
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import WORD, Record, RecordField, address_of, nested, record_at, whole
from montecard.sim.kernel.streams import Stream, mix, subkey
from montecard.sim.model.game import BaseView, Game
from montecard.sim.model.programs import FAILED, CompiledPolicy, Link, Nothing, ask, layered
from montecard.sim.parallel.runner import Runner
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.crowd.draws import Drawn
from montecard.strategies.text.expressions import Node
from montecard.strategies.text.policy import TextPolicy

# It plays as many blocks as the claim did, unless fewer give both of these.
ENOUGH_DIVERGENCES, ENOUGH_DECISIONS = 2000, 1_000_000


class DecisionStream(Record):
    """A random stream that remembers the position at which the present decision's numbers begin."""

    stream: Stream = nested(Stream)
    start: int = whole()


class ShadowParams(Record):
    """The parameters of a player who is shadowed by another strategy."""

    player: Link = nested(Link)
    shadow: Link = nested(Link)
    keys: int = whole("the address of the sorted keys of all seats in the games being played; 0 with no shadow")
    count: int = whole("of keys. A flag for each follows them")


class ShadowMemory(Record):
    """A shadowed player's memory of one game."""

    rng: DecisionStream = nested(DecisionStream)
    decisions: int = whole()
    diverged: int = whole()


class RewindParams(Record):
    """The parameters of a layer that rewinds the random stream to the start of the decision."""

    base: Link = nested(Link)
    label: int = whole()


class KeyCell(Record):
    """One word of the table of keys and flags."""

    value: int = whole()


@kernel
def _flag(params: ShadowParams, key: int) -> None:
    """Flags a game as diverged. A strategy is not told its game, but its stream's key names the block and seat."""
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
    if params.keys and not memory.diverged and move != FAILED:
        luck.stream.position = luck.start
        if ask(params.shadow, view, memory, 0, luck.stream) != move:
            memory.diverged = 1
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
def _address(choose: Callable[..., int], params: type[Record], memory: type[Record]) -> int:
    from montecard.sim.compiler.graph import compiled_address

    return compiled_address(choose, (BaseView, params, memory, Stream))


@dataclass(frozen=True)
class _Rewound(PolicyWrapper):
    """Restarts the decision's random numbers for its base, or with a `label` gives others. It needs `_shadowed`."""

    base: Policy
    label: int = 0

    @property
    def identity(self) -> object:
        return self.base.identity

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.base.parameters

    def places(self, game: Game) -> Mapping[str, Sequence[int]]:
        return {name: [RewindParams.nbytes + at for at in places] for name, places in self.base.places(game).items()}

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        own = RewindParams()
        own.label = self.label
        return layered(CompiledPolicy(_address(_rewind, RewindParams, Nothing), bytes(own), 0), 0, base)


def _with_common_rng(policy: Policy) -> Policy:
    """The policy, with separate random numbers for any rules that call `chance` before their base is asked."""
    if not isinstance(policy, TextPolicy | Drawn):
        return policy
    base = _with_common_rng(policy.base)
    rules = policy.script.rules if isinstance(policy, TextPolicy) and not policy.asked_always else ()
    if isinstance(policy, TextPolicy) and any(node[:2] == ("call", "chance") for rule in rules for node in rule.nodes):
        return _Rewound(replace(policy, base=_Rewound(base)), policy.rule_count)
    return replace(policy, base=base)


def _shadowed(setup: Setup, shadow: Policy | None = None, flags: np.ndarray | None = None) -> Setup:
    """The set-up with a fresh random stream for each of its first player's decisions.

    `flags` has a row of sorted keys, and a row that marks those of the games in which the shadow would have differed.
    """
    params = ShadowParams()
    if flags is not None:
        params.keys, params.count = flags.ctypes.data, flags.shape[1]
    program = CompiledPolicy(_address(_play_shadowed, ShadowParams, ShadowMemory), bytes(params), ShadowMemory.nbytes)
    consulted = [_with_common_rng(shadow)] if shadow else []
    return with_first(setup, DecisionRecorder(_with_common_rng(setup.players[0].policy), lambda _: program, consulted))


def _only(outcomes: Outcomes, kept: np.ndarray) -> Outcomes:
    """The outcomes, with the winners, scores, metrics and events of the games that are not `kept` cleared."""
    rows = outcomes.rows * kept[:, None]
    rows[:, SEATING] = outcomes.rows[:, SEATING]
    return replace(outcomes, rows=rows, trace=outcomes.trace[kept[outcomes.trace[:, 1]]])


@dataclass(frozen=True)
class DivergenceTask(TermTask):
    """Adds up each term over only the games that diverged. The last term counts those games."""

    @cached_property
    def key(self) -> str:
        return digest(["parting", super().key])

    @property
    def games_per_block(self) -> int:
        return 2 * len(self.setups[0].players)

    def sides(self, first_block: int, blocks: int, tally: Tally) -> list[np.ndarray]:
        seats, terms = len(self.setups[0].players), self.expression.terms[:-1]
        keys = np.zeros((blocks, seats), np.int64)
        compiled_once(_seat_keys)(self.setups[0].seed, first_block, keys)
        flags = np.stack([np.sort(keys, axis=None), np.zeros(keys.size, np.int64)])
        own, rival = self.setups
        setups = [_shadowed(own, rival.players[0].policy, flags), _shadowed(rival)]
        parts: list[list[np.ndarray]] = [[], []]
        for both in zip(*(term_games(setup, terms, first_block, blocks) for setup in setups), strict=True):
            games = sum(map(len, parts[0])) * seats + np.arange(len(both[0].rows))
            own_keys = keys[games // seats, both[0].seating.argmin(axis=1)]
            diverged = flags[1, np.searchsorted(flags[0], own_keys)].astype(bool)
            for setup, outcomes, part in zip(setups, both, parts, strict=True):
                rows, singles = term_rows(setup, terms, _only(outcomes, diverged))
                part.append(np.column_stack([rows[:, -len(terms) :], diverged.reshape(-1, seats).sum(axis=1)]))
                count_strays(tally, [*singles, diverged])
            add_to(tally, {"parted": [int(diverged.sum())], "decisions": [int(both[0].metric("decisions").sum())]})
        return [np.vstack(part) for part in parts]


def _given_divergence(expression: Expression) -> Expression:
    """The expression with each mean per game turned into a mean per game that diverged."""
    diverged = Node("term", len(expression.terms))

    def divided(node: Node) -> Node:
        if node.kind == "term":
            return Node("arithmetic", ("/",), (node, diverged))
        return node if node.kind == "mean" else node._replace(parts=tuple(map(divided, node.parts)))

    return Expression(expression.text, divided(expression.tree), (*expression.terms, Term("parted", 0, yes_or_no=True)))


def _sharper(direct: ConfidenceInterval, test: SequentialTest, applies: float, doubt: float) -> ConfidenceInterval:
    """The narrower of `direct` and the claim's own interval divided by `applies`, the share of games that diverge.

    A plain mean differs only in games that diverge, so the claim's own games, which may be far more, measure it too.
    `doubt` is the half-width of the interval of `applies`, as a share of it.
    """
    whole = test.interval
    if test.task.expression.tree.kind != "term" or not whole.has_ends:
        return direct
    low, high = whole.low / applies, whole.high / applies
    # Each end is moved only as a share of itself, so that it keeps its sign.
    low, high = min(low * (1 - doubt), low * (1 + doubt)), max(high * (1 - doubt), high * (1 + doubt))
    derived = ConfidenceInterval(whole.value / applies, low, high)
    return derived if derived.half_width < direct.half_width and doubt < 1 else direct


def too_rare(diverged: int, games: int) -> WhenApplies:
    """The conditional effect where too few of so many games diverged to measure it."""
    return {
        **ConfidenceInterval().effect(),
        "value": None,
        "baseline": None,
        "verdict": UNDECIDED,
        "too_rare": True,
        "parted": diverged,
        "games": games,
    }


def conditional_effect(
    runner: Runner, test: SequentialTest, bounds: Bounds, confidence: float
) -> tuple[float | None, WhenApplies | None]:
    """The share of games that diverge and the effect in those, for two strategies whose test has been played."""

    def blocks_needed(sample: BlockSample[DivergenceTask]) -> int:
        (diverged,), (decisions,) = sample.tally["parted"], sample.tally["decisions"]
        enough = max(ENOUGH_DIVERGENCES / max(diverged, 1), ENOUGH_DECISIONS / max(decisions, 1))
        blocks = min(math.ceil(enough * sample.blocks), test.blocks)
        return blocks if blocks >= 1.1 * sample.blocks else 0

    sample = BlockSample(DivergenceTask(test.task.setups, _given_divergence(test.task.expression), is_kept=False))
    play_until_precise(runner, {sample: min(FIRST_LOOK, test.blocks)}, blocks_needed)
    if runner.interrupted:
        return None, None
    (diverged,), diverged_blocks = sample.tally["parted"], sample.tally["filled"][-1]
    seats = len(test.task.setups[0].players)
    # Of a block's games, only those that diverge can add anything.
    sums = DeltaMethod(sample.task, sample.tally, diverged / max(diverged_blocks, 1) / seats)
    direct, applies = sums.interval(confidence), 2 * diverged / sample.games
    if diverged < LEAST_SEEN or not direct.has_ends:
        return applies, too_rare(diverged, sample.games)
    doubt = critical_value(confidence) * math.sqrt((1 - applies) * seats / diverged)  # as if blocks diverged whole
    best = _sharper(direct, test, applies, doubt).within(*test.sums.limits)
    (value, baseline), shift = sums.levels, (best.value - direct.value) / 2
    return applies, {
        **best.effect(),
        "value": value + shift,
        "baseline": baseline - shift,
        "verdict": bounds.verdict(best, test.margin, True),
        "too_rare": False,
        "parted": diverged,
        "games": sample.games,
    }
