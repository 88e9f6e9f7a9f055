"""A candidate: one choice of settings, with its games so far at each set-up (an arm) that its measures need."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from montecard.analyses.commands import SweepRequest
from montecard.analyses.comparison.batch_means import BatchMeans, BatchMeansTask, Estimate, average
from montecard.analyses.comparison.measures import Measure, SeatAdvantage
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import Setup, player_from
from montecard.analyses.play.run import summarise
from montecard.analyses.stats.blocks import columns_of
from montecard.analyses.stats.intervals import ConfidenceInterval
from montecard.analyses.training.on_demand import trained_anew
from montecard.sim.errors import refusal
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import BlockRange, Played, Runner
from montecard.strategies.built_in import strategies_of
from montecard.strategies.learned.plan import ToTrain
from montecard.strategies.spec import Player

STRONGER, WEAKER = "expert", "casual"


@dataclass(frozen=True)
class MeasureSet:
    """What is measured, and who sits at the skill gap's table: the stronger player, then the weaker."""

    measures: Sequence[Measure]
    rivals: tuple[Player, ...] = ()

    def about(self) -> Data:
        stronger, weaker = [player.spec for player in self.rivals] or (None, None)
        return {"measures": [measure.about() for measure in self.measures], "stronger": stronger, "weaker": weaker}

    def options(self, chosen: Sequence[Measure]) -> Data:
        """As a command takes them, with the measures that the user chose."""
        rivals = dict(zip(("stronger", "weaker"), (player.spec for player in self.rivals), strict=False))
        return {"measures": [measure.name for measure in chosen], **rivals}

    @property
    def identity(self) -> Any:
        return [[measure.name for measure in self.measures], [player.plan.identity for player in self.rivals]]


def has_rivals(game: Game) -> bool:
    return {STRONGER, WEAKER} <= strategies_of(game).keys()


def measure_set(game: Game, measures: Sequence[Measure], stronger: Any = None, weaker: Any = None) -> MeasureSet:
    if not any(measure.skill for measure in measures):
        if stronger is not None or weaker is not None:
            raise refusal(
                "conflicting_options", "--stronger and --weaker are for the skill gap: add --measure skill_gap"
            )
        return MeasureSet(measures)
    if None in (stronger, weaker) and not has_rivals(game):
        raise refusal(
            "game_lacks_part",
            "{game} has no {stronger} and {weaker}: for skill_gap, give --stronger and --weaker",
            game=game.name,
            stronger=STRONGER,
            weaker=WEAKER,
        )
    return MeasureSet(measures, (player_from(game, stronger or STRONGER), player_from(game, weaker or WEAKER)))


class _Arm:
    def __init__(self, setup: Setup, measures: Sequence[Measure]) -> None:
        self.layout, self.played = columns_of(setup), Played()
        terms = tuple(dict.fromkeys(term for measure in measures for term in measure.terms))
        columns = sorted({column for measure in measures for column in measure.columns(self.layout)})
        columns += range(self.layout.width, self.layout.width + len(terms))
        self.task = BatchMeansTask(setup, any(measure.leads for measure in measures), tuple(columns), terms)
        self._sample: BatchMeans | None = None

    def add(self, played: Played) -> None:
        self.played.add(played)
        self._sample = None

    @property
    def sample(self) -> BatchMeans:
        self._sample = self._sample or BatchMeans(self.task, self.played)
        return self._sample


class Candidate:
    """`setups` has one set-up for each field of opponents, and a measure is their average. `label` is the caller's."""

    def __init__(self, label: Any, setups: Sequence[Setup], measured: MeasureSet) -> None:
        self.label, self.setups, self.measured = label, setups, measured
        own = [measure for measure in measured.measures if not measure.skill]
        self.own, self.skill = [_Arm(setup, own) for setup in setups], []
        if measured.rivals:
            stronger, weaker = measured.rivals
            setup = replace(setups[0], players=(stronger, *[weaker] * (len(setups[0].players) - 1)))
            self.skill = [_Arm(setup, [measure for measure in measured.measures if measure.skill])]
        self.arms = self.own + self.skill

    @property
    def games(self) -> int:
        """At all its arms."""
        return sum(arm.played.blocks * arm.task.games_per_block for arm in self.arms)

    @property
    def seconds(self) -> float:
        return sum(arm.played.seconds for arm in self.arms)

    @property
    def has_played(self) -> bool:
        return all(arm.played.blocks for arm in self.arms)

    def read(self, measure: Measure) -> Estimate:
        measure = next((own for own in self.measured.measures if own.name == measure.name), measure)  # in its own game
        return average([measure.read(arm.sample, arm.layout) for arm in self._arms_for(measure)])

    def estimate(self, measure: Measure) -> ConfidenceInterval:
        each = [measure.estimate(arm.sample, arm.layout) for arm in self._arms_for(measure)]
        if len(each) == 1:
            return each[0]
        if isinstance(measure, SeatAdvantage):
            return ConfidenceInterval(
                *(sum(getattr(one, end) for one in each) / len(each) for end in ("value", "low", "high"))
            )
        return self.read(measure).estimate()

    def figures(self) -> Data:
        return {measure.name: figure(self.estimate(measure)) for measure in self.measured.measures}

    def runs(self) -> list[Data]:
        """The figures of a run, for each field."""
        return [summarise(arm.task, arm.played) for arm in self.own]

    def checks(self, games: int) -> list[Data]:
        """The same as whole results of `run`, which was to play so many games."""
        return [
            {"kind": "run", **run, "partial": run["games"] < games, "command": setup.run_command(run["games"])}
            for setup, run in zip(self.setups, self.runs(), strict=True)
        ]

    def commands(self, measure: Measure) -> list[str]:
        """For each field, the command that plays these games again and shows the measure."""
        arms = self._arms_for(measure)
        games = [arm.played.blocks * arm.task.games_per_block for arm in arms]
        if measure.in_run:
            return [arm.task.setup.run_command(count) for arm, count in zip(arms, games, strict=True)]
        options = self.measured.options([measure]) if measure.skill else {"measures": measure.name}
        return [
            SweepRequest(**arm.task.setup.table, **options, games=count).command
            for arm, count in zip(arms, games, strict=True)
        ]

    def _arms_for(self, measure: Measure) -> list[_Arm]:
        return self.skill if measure.skill else self.own


def figure(estimate: ConfidenceInterval) -> Data:
    return {"value": None if math.isnan(estimate.value) else estimate.value, "low": estimate.low, "high": estimate.high}


def play_up_to(runner: Runner, candidates: Iterable[Candidate], games: int) -> None:
    """Brings every arm of the candidates up to so many games."""
    wanted = [(arm, arm.task.setup.blocks_for(games)) for candidate in candidates for arm in candidate.arms]
    wanted = [(arm, blocks) for arm, blocks in wanted if blocks > arm.played.blocks]
    requests = [BlockRange(arm.task, arm.played.blocks, blocks) for arm, blocks in wanted]
    for (arm, _), played in zip(wanted, runner.play(requests), strict=True):
        arm.add(played)


def _is_learned(player: Player) -> bool:
    return isinstance(player.plan, ToTrain) and player.plan.master is None


def _retrained(setup: Setup) -> Setup:
    return replace(setup, players=tuple(Player(player.name, trained_anew(player.plan)) for player in setup.players))


def played_again(runner: Runner, candidates: Sequence[Candidate], games: int) -> dict[Candidate, Candidate]:
    """For each that seats `learned` itself, a twin on the same deals whose players were trained on another seed."""
    twins = {
        each: Candidate(each.label, list(map(_retrained, each.setups)), each.measured)
        for each in candidates
        if any(_is_learned(player) for setup in each.setups for player in setup.players)
    }
    play_up_to(runner, twins.values(), games)
    return {each: twin for each, twin in twins.items() if twin.has_played}


def training_noise(twins: dict[Candidate, Candidate], measure: Measure) -> float | None:
    """The most by which training again moved a measure."""
    moves = [abs(twin.read(measure).value - each.read(measure).value) for each, twin in twins.items()]
    return max((move for move in moves if not math.isnan(move)), default=None)
