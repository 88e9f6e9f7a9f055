"""Sequential sampling: plays more blocks until an estimate is precise enough, or a race has dropped its losers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from montecard.sim.engine.moments import Tally
from montecard.sim.parallel.runner import BlockRange, Played, Runner, Task

SomeTask = TypeVar("SomeTask", bound=Task)
SampledTask = TypeVar("SampledTask", bound=Task, covariant=True)
Entrant = TypeVar("Entrant")


@dataclass(eq=False)
class BlockSample(Generic[SampledTask]):
    """A task, with the sums of all its blocks that have been played so far."""

    task: SampledTask
    played: Played = field(default_factory=Played, kw_only=True)

    @property
    def blocks(self) -> int:
        return self.played.blocks

    @property
    def games(self) -> int:
        return self.played.blocks * self.task.games_per_block

    @property
    def tally(self) -> Tally:
        return self.played.tally


SomeSample = TypeVar("SomeSample", bound=BlockSample)
Goals = dict[BlockSample, int]  # the count of blocks that each sample is to have


def extend(runner: Runner, goals: Mapping[SomeSample, int]) -> None:
    """Plays the blocks that each sample lacks of its goal, or fewer if the user interrupts."""
    short = [sample for sample, blocks in goals.items() if blocks > sample.blocks]
    parts = runner.play([BlockRange(sample.task, sample.blocks, goals[sample]) for sample in short])
    for sample, part in zip(short, parts, strict=True):
        sample.played.add(part)


def sample_of(runner: Runner, task: SomeTask, blocks: int) -> BlockSample[SomeTask]:
    """Plays a task's first blocks. If the user interrupts before any is done, it raises KeyboardInterrupt."""
    sample = BlockSample(task)
    extend(runner, {sample: blocks})
    if not sample.blocks:
        raise KeyboardInterrupt
    return sample


def play_until_precise(
    runner: Runner,
    goals: Mapping[SomeSample, int],
    blocks_needed: Callable[[SomeSample], int],
    most_extensions: float = math.inf,
) -> None:
    """Plays up to the first goals, and extends each sample again for as long as it needs more blocks than it has.

    After Ctrl-C, `blocks_needed` gets a last look at each sample that has any.
    """
    extend(runner, goals)
    while most_extensions > 0:
        needs = {sample: blocks_needed(sample) for sample in goals if sample.blocks}
        goals = {sample: blocks for sample, blocks in needs.items() if blocks > sample.blocks}
        if runner.interrupted or not goals:
            return
        extend(runner, goals)
        most_extensions -= 1


class Race(ABC, Generic[Entrant]):
    """Entrants play the same deals in rounds, and after each round the weaker drop out.

    A subclass says how many games a round has, and who survives it. It may end the race early, by lowering `rounds`.
    """

    def __init__(self, entrants: Iterable[Entrant], rounds: int) -> None:
        self.standing, self.rounds = list(entrants), rounds

    @abstractmethod
    def goals(self, number: int) -> Goals:
        """What is to be played in a round, counted from 0."""

    @abstractmethod
    def survivors(self, number: int) -> list[Entrant]:
        """The entrants that go on from a round, best first. Ctrl-C may have cut it short."""


def run_races(runner: Runner, races: Sequence[Race[Entrant]]) -> None:
    """Plays some races side by side, so that small ones keep all the workers busy."""
    number = 0
    while running := [race for race in races if number < race.rounds]:
        extend(runner, {sample: blocks for race in running for sample, blocks in race.goals(number).items()})
        for race in running:
            race.standing = race.survivors(number)
        if runner.interrupted:
            return
        number += 1
