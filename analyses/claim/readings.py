"""Gives advice its best reading, where it rules out the player's own move and leaves several others open.

"Challenge when pile >= 5" does not say which trait to name, nor "never pass" which card to play. Chance would decide,
and a verdict against the advice might be one against the coin. So simple ways of choosing, such as "play prefer truth",
race on fixed deals, and the claim tests the winner. A reading decides nothing but what chance would have.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, cast

from montecard.analyses.claim.sequential import FIRST_LOOK, PILOT_SEED
from montecard.analyses.experiment.family import Family
from montecard.analyses.experiment.question import derived_seed, digest
from montecard.analyses.experiment.setup import Setup, watching
from montecard.analyses.metrics.expressions import Expression
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.stats.sampling import BlockSample, Goals, Race, extend, run_races
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.parallel.runner import Runner
from montecard.strategies.spec import Player
from montecard.strategies.text.interpreter import OPEN, encode, interpreted_program
from montecard.strategies.text.policy import TextPolicy, counter_names
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of, word_for

METRICS = ("win_rate", "score")
ROUNDS, THINNING = 3, 3
ROUND_BLOCKS = 2_000  # shared among the readings of a round
FEWEST_BLOCKS = 64  # for one reading
MOST_READINGS = 60


@dataclass(frozen=True)
class ReadPolicy(TextPolicy):
    """Text rules with a `reading`: one more rule, which picks wherever they leave several moves to chance.

    With none, it plays as the rules do, and counts how often each action's moves are left to chance.
    """

    reading: str = ""

    @property
    def identity(self) -> Any:
        return {**super().identity, "reading": self.reading}

    def program(self, game: Game) -> CompiledPolicy:
        base, rules = self.base.program(game), [encode(game, rule, self.values) for rule in self.script.rules]
        reading = encode(game, read_script(game, self.reading).rules[0], {}) if self.reading else b""
        offsets = accumulate(map(len, rules[:-1]), initial=0)
        firings = dict(zip(counter_names(self.script.rules, base), offsets, strict=True))
        return interpreted_program(game, b"".join(rules), base, self.asked_always, reading, firings)


def read_as(setup: Setup, reading: str) -> Setup:
    """The set-up whose first player follows its rules with a reading."""
    first, *others = setup.players
    own = cast(TextPolicy, first.policy)
    policy = ReadPolicy(own.text, own.script, own.values, own.base, reading)
    return replace(setup, players=(Player(first.name, policy), *others))


def _ways(game: Game, action: str) -> Iterator[str]:
    """The simple ways of choosing among an action's moves, as rules."""
    for word, feature in features_of(game).items():
        if action in map(word_for, feature.actions):
            labels = [label for label in labels_of(game).get(word, ()) if label.isidentifier()]
            yield from (f"{action} when {word} == {label}" for label in labels)
            yield from (f"{action} prefer {sign}{word}" for sign in ("", "-") if not feature.labels)


@dataclass(frozen=True)
class _GainsTask(TermTask):
    """Plays set-ups as one family. `gain N` has the sum of set-up N's term less the first's, and of its squares."""

    @cached_property
    def key(self) -> str:
        return digest(["readings", super().key])

    @cached_property
    def _family(self) -> Family:
        return Family(self.setups)

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        with watching(lambda *_: None):
            for forked in self._family.batches(first_block, blocks, (), False):
                first, *others = (self.side_rows(side, each.outcomes, tally)[:, 0] for side, each in enumerate(forked))
                for side, own in enumerate(others, 1):
                    gains = (own - first).tolist()
                    add_to(tally, {f"gain {side}": [sum(gains), sum(gain * gain for gain in gains)]})
        return tally


class ReadingRace(Race[str]):
    """The readings of some advice at one table. Each round is on new deals, and a third of them go on.

    `sign` is -1 if a lower value of the expression is the better, and else 1. `effort` multiplies the games.
    """

    def __init__(self, setup: Setup, expression: Expression, sign: int, effort: float, most_blocks: int) -> None:
        super().__init__([], ROUNDS)
        self.setup, self.expression, self.sign = setup, expression, sign
        self.blocks = min(int(ROUND_BLOCKS * effort), most_blocks)
        self.sums: dict[str, tuple[int, int]] = {}  # by reading, its gains over chance and their squares
        self.sample = self._sample("probe")

    def _sample(self, deals: str) -> BlockSample[_GainsTask]:
        setup = replace(self.setup, seed=derived_seed(PILOT_SEED, f"readings {deals}"), paired_luck=True)
        setups = tuple(read_as(setup, reading) for reading in ("", *self.standing))
        return BlockSample(_GainsTask(setups, self.expression, is_kept=False))

    def enter(self) -> None:
        """Enters the readings of each action whose moves the first sample has left to chance."""
        game, counts = self.setup.game, self.sample.task.setups[0].firings(self.sample.tally, 1, "0 ")
        open_ones = {row["rule"] for row in counts if row["count"]}
        ways = [way for action in actions_of(game) if OPEN + action in open_ones for way in _ways(game, action)]
        self.standing = ways[:MOST_READINGS]
        self.rounds *= bool(ways)

    def goals(self, number: int) -> Goals:
        self.sample = self._sample(str(number))
        return {self.sample: min(max(self.blocks // len(self.standing), FEWEST_BLOCKS), self.blocks)}

    def survivors(self, number: int) -> list[str]:
        for side, reading in enumerate(self.standing, 1):
            total, squares = self.sums.get(reading, (0, 0))
            more, further = self.sample.tally.get(f"gain {side}", (0, 0))
            self.sums[reading] = total + self.sign * more, squares + further
        # Readings with the same sums have made the same moves.
        distinct = {self.sums[reading]: reading for reading in reversed(self.standing) if self.sums[reading][1]}
        ranked = [distinct[sums] for sums in sorted(distinct, reverse=True)]
        self.rounds *= bool(ranked)
        return ranked[: max(len(ranked) // THINNING, 2)]

    @property
    def winner(self) -> str:
        """The best reading, or nothing unless it gains more than its standard error over chance."""
        total, squares = self.sums[self.standing[0]] if self.standing else (0, 0)
        return self.standing[0] if total > math.sqrt(squares) else ""


def may_leave_a_choice(setup: Setup) -> bool:
    """Whether the first player has a rule that prefers no move, in a game whose moves can be told apart."""
    game, policy = setup.game, setup.players[0].policy
    is_open = isinstance(policy, TextPolicy) and not all(rule.preference for rule in policy.script.rules)
    return is_open and any(any(_ways(game, action)) for action in actions_of(game))


def find_readings(runner: Runner, races: Sequence[ReadingRace]) -> None:
    """Runs the races side by side."""
    extend(runner, {race.sample: min(FIRST_LOOK, race.blocks) for race in races})
    for race in races:
        race.enter()
    run_races(runner, races)
    if runner.interrupted:
        raise KeyboardInterrupt
